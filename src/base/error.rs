//! The one error type.

use crate::VertexId;
use bytesize::ByteSize;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and stands on its own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened or read.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: std::io::Error,
    },

    /// A graph could not be written. There is a path if it was going to a file.
    #[error("cannot write {}: {cause}", path.as_deref().unwrap_or("the graph".as_ref()).display())]
    Write {
        /// The file.
        path: Option<PathBuf>,
        /// What the system reported.
        cause: std::io::Error,
    },

    /// A snapshot is damaged, or of a later version.
    #[error("{} is not a usable snapshot: {cause}", path.display())]
    Snapshot {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },

    /// The catalogue has no such dataset.
    #[error("the catalogue has no dataset {name:?}; {}", match &near[..] {
        [] => "`semira datasets` lists what it has".into(),
        near => format!("did you mean {}?", near.join(" or ")),
    })]
    UnknownDataset {
        /// The name that was asked for.
        name: String,
        /// Names like it.
        near: Vec<String>,
    },

    /// A dataset is not in the cache, and could not be fetched.
    #[error("cannot download {url}: {cause}; get that file another way, and save it as {}", path.display())]
    Download {
        /// Its address.
        url: String,
        /// Its place in the cache.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },

    /// A line of a file breaks its format.
    #[error("{}, line {line}: {cause}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: u64,
        /// What is wrong there.
        cause: String,
    },

    /// The graph has no vertex with this id.
    #[error("the graph has no vertex {id:?}")]
    UnknownVertex {
        /// The id.
        id: VertexId,
    },

    /// An argument or option is outside what it may be.
    #[error("invalid {name}: {cause}")]
    InvalidArgument {
        /// What it stands for.
        name: &'static str,
        /// What is wrong with it.
        cause: String,
    },

    /// Two operands differ in a dimension that they must share.
    #[error("mismatched shapes: {what} is {found}, where {expected} is needed")]
    ShapeMismatch {
        /// The dimension.
        what: &'static str,
        /// What it must be.
        expected: usize,
        /// What it is.
        found: usize,
    },

    /// An index is past the end of its vector or matrix.
    #[error("index {index} is out of bounds for a dimension of {len}")]
    IndexOutOfBounds {
        /// The index.
        index: u32,
        /// The dimension.
        len: usize,
    },

    /// The operands of one operation live on different devices.
    #[error("operands are on two devices, {first} and {second}; copy one with `to_context`")]
    ContextMismatch {
        /// One device's name.
        first: String,
        /// The other's.
        second: String,
    },

    /// A size is past one of the engine's limits.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// How many there are.
        found: u64,
        /// How many there may be.
        limit: u64,
    },

    /// The host has not enough memory.
    #[error("not enough memory for {count} {what}")]
    OutOfMemory {
        /// What is counted.
        what: &'static str,
        /// How many were wanted.
        count: u64,
    },

    /// An OpenCL device has not enough memory, or no buffer that is large enough.
    #[error("not enough memory on {device}: {what} needs {}, and the limit is {}", size(*needed), size(*limit))]
    OutOfDeviceMemory {
        /// The device's name.
        device: String,
        /// What did not fit.
        what: &'static str,
        /// The bytes that it needs at least.
        needed: u64,
        /// The bytes that it may have.
        limit: u64,
    },

    /// The device that was asked for is not there.
    #[error("no such device \"{wanted}\": {cause}")]
    NoSuchDevice {
        /// The device, as it was named.
        wanted: String,
        /// What there is instead.
        cause: String,
    },

    /// The device lacks a feature that the operation needs.
    #[error("{device} does not support {feature}")]
    Unsupported {
        /// The device's name.
        device: String,
        /// The feature.
        feature: &'static str,
    },

    /// The OpenCL driver reported a failure.
    #[error("the OpenCL call {call} failed: {cause}")]
    Driver {
        /// The OpenCL function.
        call: &'static str,
        /// The error code that it returned.
        code: i32,
        /// The code's name, and any log.
        cause: String,
    },

    /// The call ran under a [`Cancellation`](crate::Cancellation) that was cancelled.
    #[error("the computation was cancelled")]
    Cancelled,

    /// Shortest paths do not exist, since a cycle of negative weight can be reached.
    #[error("a negative cycle is reachable from the source, so shortest paths do not exist")]
    NegativeCycle,

    /// Two vertices have more shortest paths between them than `f64` can count. No algorithm of
    /// this crate returns it: betweenness then counts in logarithms.
    #[error("two vertices have more than 1e300 shortest paths between them, too many to count")]
    PathCountOverflow,

    /// A distance or a total weight is too large for its type.
    #[error("a sum of weights overflows {scalar}")]
    DistanceOverflow {
        /// The type's name.
        scalar: &'static str,
    },

    /// [`Device::Auto`](crate::Device::Auto) does not use a GPU that has failed its self-test.
    #[error("{device} failed its self-test: {cause}")]
    FailedSelfTest {
        /// The device's name.
        device: String,
        /// What went wrong.
        cause: String,
    },

    /// There is no topological order, since the graph has a cycle.
    #[error("the graph has a cycle, so it has no topological order: {}", round(vertices))]
    Cycle {
        /// Each has an edge to the next, and the last to the first. For a matrix they are its rows.
        vertices: Vec<VertexId>,
    },

    /// A Parquet or Arrow file is damaged, or is no table of edges.
    #[error("{}: {cause}", path.display())]
    Table {
        /// The file.
        path: PathBuf,
        /// What is wrong, with the row if there is one.
        cause: String,
    },

    /// An operation does not work on blocks, and the matrix cannot be had in one.
    #[error("{operation} needs a matrix in one piece, and this one {obstacle}")]
    NeedsWholeMatrix {
        /// The operation.
        operation: &'static str,
        /// What keeps the matrix in blocks.
        obstacle: &'static str,
    },

    /// Another of the processes that share a graph has failed, or they disagree.
    #[error("{}{cause}", process.map(|number| format!("process {number}: ")).unwrap_or_default())]
    Processes {
        /// The rank of the one that failed first.
        process: Option<usize>,
        /// Its message, or what they disagree on.
        cause: String,
    },
}

fn round(cycle: &[VertexId]) -> String {
    const MOST_SHOWN: usize = 50;

    let mut shown: Vec<_> = cycle.iter().take(MOST_SHOWN).map(|id| format!("{id:?}")).collect();
    if cycle.len() > MOST_SHOWN {
        shown.push(format!("({} more)", cycle.len() - MOST_SHOWN));
    }
    shown.extend(shown.first().cloned());
    shown.join(" -> ")
}

fn size(bytes: u64) -> String {
    format!("{} ({bytes} bytes)", ByteSize(bytes))
}

impl Error {
    /// Whether the cause lies with a device or its driver, so that another device might succeed.
    pub fn is_device_failure(&self) -> bool {
        matches!(
            self,
            Self::OutOfDeviceMemory { .. }
                | Self::Unsupported { .. }
                | Self::Driver { .. }
                | Self::FailedSelfTest { .. }
        )
    }

    pub(crate) fn invalid(name: &'static str, cause: impl Into<String>) -> Self {
        Self::InvalidArgument { name, cause: cause.into() }
    }
}
