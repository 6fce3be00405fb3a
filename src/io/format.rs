//! The file formats, and telling them apart.

use super::compression::inner_extension;
use super::foreign;
use super::lines::{Line, Lines};
use super::{dimacs, matrix_market, metis, snapshot};
use crate::Result;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// An edge a line, as SNAP publishes them, or as CSV.
    EdgeList,
    /// A vertex a line, followed by its neighbours.
    AdjacencyList,
    /// Matrix Market, as coordinates or as an array.
    MatrixMarket,
    /// The `.gr` format of the 9th DIMACS challenge.
    Dimacs,
    /// LDBC Graphalytics: an edge list `.e`, beside the list of vertices `.v`.
    Graphalytics,
    /// This crate's own binary format, which opens fastest.
    Snapshot,
    /// Apache Parquet, with the feature `arrow`.
    Parquet,
    /// An Arrow IPC file or stream, and so Feather, with the feature `arrow`.
    Arrow,
    /// GraphML. Reading it needs the feature `graphml`.
    Graphml,
    /// The Graph Modelling Language.
    Gml,
    /// The graphs of METIS and of the 10th DIMACS challenge.
    Metis,
    /// A Pajek network.
    Pajek,
    /// Cytoscape's simple interaction format.
    Sif,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::EdgeList => "edge list",
            Self::AdjacencyList => "adjacency list",
            Self::MatrixMarket => "Matrix Market",
            Self::Dimacs => "DIMACS",
            Self::Graphalytics => "Graphalytics",
            Self::Snapshot => "snapshot",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow",
            Self::Graphml => "GraphML",
            Self::Gml => "GML",
            Self::Metis => "METIS",
            Self::Pajek => "Pajek",
            Self::Sif => "SIF",
        })
    }
}

impl Format {
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        match &*inner_extension(path) {
            "mtx" => Some(Self::MatrixMarket),
            "gr" => Some(Self::Dimacs),
            "adjlist" | "adj" => Some(Self::AdjacencyList),
            "e" | "v" => Some(Self::Graphalytics),
            "semira" => Some(Self::Snapshot),
            "parquet" | "pq" => Some(Self::Parquet),
            "arrow" | "arrows" | "feather" | "ipc" => Some(Self::Arrow),
            "graphml" => Some(Self::Graphml),
            "gml" => Some(Self::Gml),
            "graph" | "metis" => Some(Self::Metis),
            "sif" => Some(Self::Sif),
            _ => None,
        }
    }

    /// Whether it holds edges alone, with neither a direction nor vertices of their own.
    pub(super) fn lists_edges(self) -> bool {
        matches!(self, Self::EdgeList | Self::Parquet | Self::Arrow)
    }

    pub(super) fn is_text(self) -> bool {
        !matches!(self, Self::Snapshot | Self::Parquet | Self::Arrow)
    }

    #[cfg(not(all(feature = "arrow", feature = "graphml")))]
    pub(super) fn missing_feature(self, feature: &str) -> crate::Error {
        crate::Error::invalid("format", format!("{self} needs semira's feature `{feature}`"))
    }

    /// The format that is not text and starts with these bytes.
    pub(super) fn of_start(head: &[u8]) -> Option<Self> {
        match head {
            _ if head.starts_with(snapshot::MAGIC) => Some(Self::Snapshot),
            // A label may start with these letters, but no control character follows them there.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                Some(Self::Arrow)
            }
            _ => None,
        }
    }

    /// By the file's first lines, and then by its name.
    pub(super) fn guess(lines: &Lines) -> Result<Self> {
        let rows = || lines.first_lines();
        if rows().next().is_some_and(|first| matrix_market::is_banner(first.text)) {
            return Ok(Self::MatrixMarket);
        }
        let first = rows().find(|line| !line.starts_with(&['%', '#']));
        let start =
            first.map_or(String::new(), |first| first.text.trim_start().to_lowercase() + "\n");
        let starts_with = |starts: &[&str]| starts.iter().any(|known| start.starts_with(known));
        if start.starts_with('<') && memchr::memmem::find(lines.head(), b"<graphml").is_some() {
            return Ok(Self::Graphml);
        }
        let declares_vertices =
            |line: Line| line.text.trim_start().to_lowercase().starts_with("*vertices");
        if starts_with(&["*vertices ", "*vertices\t", "*network"])
            || inner_extension(lines.path) == "net" && rows().any(declares_vertices)
        {
            return Ok(Self::Pajek);
        }
        if starts_with(&["graph [", "graph[", "graph\n", "creator \""]) {
            return Ok(Self::Gml);
        }
        foreign::refuse(lines)?;
        Ok(match Self::of_name(lines.path) {
            Some(Self::Metis) if metis::lists_edges(rows()) => Self::EdgeList,
            Some(named) => named,
            None if dimacs::starts(rows()) => Self::Dimacs,
            None => Self::EdgeList,
        })
    }
}
