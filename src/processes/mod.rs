//! Processes that share a graph, and what they say to each other.
//!
//! All run the same program, and each has every vector. So they meet at the same steps, in the same
//! order, and one that has failed says so at the next meeting.

#![cfg_attr(not(feature = "mpi"), allow(dead_code, reason = "only MPI starts a group"))]

mod arrays;
#[cfg(feature = "mpi")]
pub mod distributed;
mod group;
mod link;
#[cfg(feature = "mpi")]
mod mpi_link;

pub use arrays::part;
pub use group::{Group, Run, several};
