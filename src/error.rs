//! The one error type.

use crate::VertexId;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and stands on its own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields hold")]
pub enum Error {
    /// A file could not be opened or read.
    #[error("cannot read {}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },

    /// A graph could not be written. There is a path if it was going to a file.
    #[error("cannot write {}: {cause}", path.as_deref().unwrap_or("the graph".as_ref()).display())]
    Write { path: Option<PathBuf>, cause: std::io::Error },

    /// A snapshot is damaged, or of a later version.
    #[error("{} is not a usable snapshot: {cause}", path.display())]
    Snapshot { path: PathBuf, cause: String },

    /// The catalogue has no such dataset. `near` has names like it.
    #[error("the catalogue has no dataset {name:?}; {}", match &near[..] {
        [] => "`semira datasets` lists what it has".into(),
        near => format!("did you mean {}?", near.join(" or ")),
    })]
    UnknownDataset { name: String, near: Vec<String> },

    /// A dataset is not in the cache, and could not be fetched.
    #[error("cannot download {url}: {cause}; get that file another way, and save it as {}", path.display())]
    Download { url: String, path: PathBuf, cause: String },

    /// A line of a file breaks its format. Lines count from 1.
    #[error("{}, line {line}: {cause}", path.display())]
    Malformed { path: PathBuf, line: u64, cause: String },

    /// The graph has no vertex with this id.
    #[error("the graph has no vertex {id:?}")]
    UnknownVertex { id: VertexId },

    /// An argument or option is outside what it may be.
    #[error("invalid {name}: {cause}")]
    InvalidArgument { name: &'static str, cause: String },

    /// Two operands differ in a dimension that they must share.
    #[error("mismatched shapes: {what} is {found}, where {expected} is needed")]
    ShapeMismatch { what: &'static str, expected: usize, found: usize },

    /// An index is past the end of its vector or matrix.
    #[error("index {index} is out of bounds for a dimension of {len}")]
    IndexOutOfBounds { index: u32, len: usize },

    /// The operands of one operation live on different devices.
    #[error("operands are on two devices, {first} and {second}; copy one with `to_context`")]
    ContextMismatch { first: String, second: String },

    /// A size is past one of the engine's limits.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge { what: &'static str, found: u64, limit: u64 },

    /// The host has not enough memory.
    #[error("not enough memory for {count} {what}")]
    OutOfMemory { what: &'static str, count: u64 },

    /// The device that was asked for is not there.
    #[error("no such device \"{wanted}\": {cause}")]
    NoSuchDevice { wanted: String, cause: String },

    /// The device lacks a feature that the operation needs.
    #[error("{device} does not support {feature}")]
    Unsupported { device: String, feature: &'static str },

    /// The OpenCL driver reported a failure.
    #[error("the OpenCL call {call} failed: {cause}")]
    Driver { call: &'static str, cause: String },

    /// Shortest paths do not exist, since a cycle of negative weight can be reached.
    #[error("a negative cycle is reachable from the source, so shortest paths do not exist")]
    NegativeCycle,

    /// Two vertices have more shortest paths between them than `f64` can count.
    #[error("two vertices have more than 1e300 shortest paths between them, too many to count")]
    PathCountOverflow,

    /// A distance or a total weight is too large for its type.
    #[error("a sum of weights overflows {scalar}")]
    DistanceOverflow { scalar: &'static str },
}

impl Error {
    pub(crate) fn invalid(name: &'static str, cause: impl Into<String>) -> Self {
        Self::InvalidArgument { name, cause: cause.into() }
    }
}
