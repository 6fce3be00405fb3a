//! The file formats, and telling them apart.

use super::compression::inner_extension;
use super::lines::Lines;
use super::{dimacs, matrix_market, snapshot};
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
        })
    }
}

/// How files start, in lower case, that could otherwise pass for edges between labels.
const FOREIGN: &[(&str, &[&str])] = &[
    ("a web page", &["<!doctype", "<html", "<head", "<body", "<!--", "404: not found"]),
    ("XML", &["<?xml", "<graphml", "<gexf"]),
    ("JSON", &["{\"", "[{", "[[", "[\"", "{\n", "[\n"]),
    ("a Git LFS pointer", &["version https://git-lfs"]),
    ("a Pajek network", &["*vertices", "*network"]),
    ("GML", &["graph [", "graph\n", "creator \""]),
    ("DOT", &["digraph ", "digraph{", "strict digraph", "strict graph", "graph {", "graph g {"]),
];

impl Format {
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        match &*inner_extension(path) {
            "mtx" => Some(Self::MatrixMarket),
            "gr" => Some(Self::Dimacs),
            "adjlist" | "adj" => Some(Self::AdjacencyList),
            "e" | "v" => Some(Self::Graphalytics),
            "semira" => Some(Self::Snapshot),
            _ => None,
        }
    }

    /// By the file's start, and then by its name.
    pub(super) fn guess(lines: &Lines) -> Result<Self> {
        if lines.head().starts_with(snapshot::MAGIC) {
            return Ok(Self::Snapshot);
        }
        let rows = || lines.first_lines();
        if let Some(first) = rows().next() {
            let start = first.text.trim_start().to_lowercase() + "\n";
            let is_it = |starts: &[&str]| starts.iter().any(|known| start.starts_with(known));
            if let Some((what, _)) = FOREIGN.iter().find(|(_, starts)| is_it(starts)) {
                return Err(first.error(format!(
                    "this is {what}, not a graph in a known format; \
                     if it does list edges, pass --format edges"
                )));
            }
            if matrix_market::is_banner(first.text) {
                return Ok(Self::MatrixMarket);
            }
        }
        let unnamed = if dimacs::starts(rows()) { Self::Dimacs } else { Self::EdgeList };
        Ok(Self::of_name(lines.path).unwrap_or(unnamed))
    }
}
