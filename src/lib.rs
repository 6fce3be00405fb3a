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

// The algorithms name the crate as its users do.
extern crate self as semira;

pub mod algebra;
#[path = "../algorithms/mod.rs"]
pub mod algorithms;
mod backend;
mod cancellation;
mod context;
#[path = "../datasets/mod.rs"]
pub mod datasets;
mod device;
mod error;
mod graph;
pub mod interop;
mod io;
mod mask;
mod matrix;
mod ops;
mod serial;
mod vector;

pub use algorithms::{
    betweenness, bfs, clustering, communities, components, cores, pagerank, spanning_forest, sssp,
    triangle_count, vertex_triangles,
};
pub use backend::opencl::{
    Activity, DeviceInfo, DeviceKind, DeviceMemory, KernelTime, set_device_memory_limit,
};
pub use cancellation::Cancellation;
pub use context::Context;
pub use device::{Device, devices, driver_problems};
pub use error::{Error, Result};
pub use graph::{
    Graph, IdKind, Orientation, Repeats, VertexId, VertexValues, Weight, WeightRange, Work,
};
pub use io::{
    Column, Columns, Compression, DecimalMark, Format, Hint, Progress, ReadOptions, ReadReport,
    WriteOptions, WriteReport,
};
pub use mask::{Mask, MatrixMask};
pub use matrix::{Matrix, Operand};
pub use ops::{
    Accumulate, Direction, Elementwise, Fixpoint, Fused, MaskedProduct, MatrixTarget, Overwrite,
    Pending, Target, WriteMode, mxm,
};
/// The version whose graphs [`Graph`] converts from and to.
pub use petgraph;
pub use vector::{HostVector, Vector};

#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;
