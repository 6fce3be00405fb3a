//! How a file was read.

use super::{Compression, Format};
use std::fmt;

/// How a file was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadReport {
    /// The format.
    pub format: Format,
    /// What it was packed in.
    pub compression: Option<Compression>,
    /// What stands between a list's cells. A space means any run of spaces and tabs.
    pub separator: Option<char>,
    /// The line of the header row that was skipped.
    pub header_line: Option<u64>,
    /// The columns of an edge list's sources and targets, counted from 1.
    pub id_columns: Option<[usize; 2]>,
    /// The column that an edge list's weights come from, counted from 1.
    pub weight_column: Option<usize>,
    /// That column's name in the header.
    pub weight_name: Option<String>,
    /// Signs that the file may be meant otherwise. They are worth showing to a user.
    pub hints: Vec<Hint>,
}

impl ReadReport {
    pub(super) fn of(format: Format, compression: Option<Compression>) -> Self {
        Self {
            format,
            compression,
            separator: None,
            header_line: None,
            id_columns: None,
            weight_column: None,
            weight_name: None,
            hints: Vec::new(),
        }
    }
}

/// A sign that a file may be meant otherwise than it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields hold")]
pub enum Hint {
    /// It was read as directed, and every edge leads from the lower id to the higher.
    MayBeUndirected,
    /// The first row was read as an edge between two labels that occur nowhere else.
    MayHaveHeader { line: u64 },
    /// A dataset has another number of vertices than its publisher gives.
    UnlikePublished { vertices: u64 },
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MayBeUndirected => f.write_str(
                "every edge leads from the lower id to the higher; \
                 pass --undirected if they lead both ways",
            ),
            Self::MayHaveHeader { line } => write!(
                f,
                "line {line} was read as an edge, but its ids occur nowhere else; \
                 pass --header if it names the columns"
            ),
            Self::UnlikePublished { vertices } => {
                write!(f, "SNAP gives {vertices} vertices for this graph")
            }
        }
    }
}
