//! Graph analytics on sparse linear algebra, on any OpenCL device and on the CPU.
//!
//! ```
//! use semira::{bfs, datasets, pagerank, triangle_count};
//!
//! let graph = datasets::load("karate")?; // or Graph::read("wiki-Vote.txt.gz")
//! assert_eq!(bfs(&graph, 1)?.get(34), Some(2));
//! assert_eq!(pagerank(&graph)?.top(1)[0].0, 34.into());
//! assert_eq!(triangle_count(&graph)?, 45);
//! # Ok::<(), semira::Error>(())
//! ```
//!
//! The [`algorithms`] are short programs on a public core: a [`Matrix`] and a [`Vector`] on a
//! [`Context`], written through a [`Target`] or a [`Fixpoint`] with operators from [`algebra`].
//! [`analysis`] has what they share, and what an algorithm of your own needs to join them.

// The algorithms name the crate as its users do.
extern crate self as semira;

pub mod algebra;
#[path = "../algorithms/mod.rs"]
pub mod algorithms;
pub mod analysis;
mod backend;
mod base;
#[path = "../datasets/mod.rs"]
pub mod datasets;
mod graph;
mod host;
mod io;
mod processes;
mod sparse;

pub use algorithms::plain_calls::*;
pub use algorithms::run;
pub use analysis::Work;
pub use backend::opencl::{
    Activity, DeviceInfo, DeviceKind, DeviceMemory, KernelTime, set_device_memory_limit,
};
pub use base::cancellation::Cancellation;
pub use base::error::{Error, Result};
pub use base::vertex_id::{Side, VertexId};
pub use graph::{
    EdgeColumns, Edits, Graph, Id, IdKind, Orientation, PairKind, PairValues, Repeats,
    VertexValues, Weight, WeightRange,
};
pub use io::{
    Column, Columns, Compression, DecimalMark, Format, Hint, Progress, ReadOptions, ReadReport,
    WriteOptions, WriteReport,
};
/// The version whose graphs [`Graph`] converts from and to.
pub use petgraph;
#[cfg(feature = "mpi")]
pub use processes::distributed;
pub use sparse::context::Context;
pub use sparse::device::{Device, devices, driver_problems};
pub use sparse::host_vector::HostVector;
pub use sparse::interop;
pub use sparse::mask::{Mask, MatrixMask};
pub use sparse::matrix::{Matrix, Operand};
pub use sparse::ops::{
    Accumulate, BestGroups, Convergence, Dense, Direction, Elementwise, Fixpoint, Fused, Iteration,
    KeyedOperator, Layers, LeastEntries, MaskedProduct, MatrixTarget, Overwrite, Peel, Pending,
    RowProduct, Sweep, Target, TermCounts, Trees, WriteMode, mxm, mxm_by_row,
};
pub use sparse::vector::Vector;

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;
