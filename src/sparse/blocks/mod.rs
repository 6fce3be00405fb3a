//! Matrices in blocks of rows, which may pass 2^32 entries, a device's largest buffer, or one process.
//!
//! A block is an ordinary matrix of the full shape that has entries only in its own rows. So the
//! blocks add up to the matrix, and an operator sees the true indices.
//! That costs each block an offset for every row, which is little beside a billion entries.

mod cut;
mod data;
mod host;
mod packet;
mod pieces;
mod sharing;
mod spread;
mod transpose;

pub use cut::{Cut, block_count, equal_parts, needed_blocks};
pub use data::{Blocks, Structure};
pub use host::{HostBlock, Slices, host_block};
pub use spread::{Spread, balanced_ends};
