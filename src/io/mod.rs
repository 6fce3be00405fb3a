//! Reading and writing graphs. Each format's reader feeds the one graph builder.

mod blocks;
mod columns;
mod declared;
mod dimacs;
mod edge_list;
mod lines;
mod matrix_market;
mod write;

pub use columns::{Column, Columns};

use crate::{Error, Graph, Orientation, Repeats, Result};
use flate2::read::MultiGzDecoder;
use lines::Lines;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An edge a line, as SNAP publishes them, or as CSV.
    EdgeList,
    /// Matrix Market, in coordinate form.
    MatrixMarket,
    /// The `.gr` format of the 9th DIMACS challenge.
    Dimacs,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::EdgeList => "edge list",
            Self::MatrixMarket => "Matrix Market",
            Self::Dimacs => "DIMACS",
        })
    }
}

/// How to read a graph.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(crate) orientation: Option<Orientation>,
    pub(crate) repeats: Repeats,
    pub(crate) columns: Option<Columns>,
}

impl ReadOptions {
    /// Overrides the default, which is directed unless the format says that it is symmetric.
    #[must_use]
    pub fn orientation(self, orientation: Orientation) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Chooses the weight of a repeated edge.
    #[must_use]
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Chooses an edge list's columns.
    #[must_use]
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns: Some(columns), ..self }
    }

    pub(crate) fn refuse_columns(&self, source: impl fmt::Display) -> Result<()> {
        match self.columns {
            Some(_) => Err(Error::invalid(
                "columns",
                format!("they apply to an edge list, not to {source}"),
            )),
            None => Ok(()),
        }
    }
}

/// How a file was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadReport {
    /// The format.
    pub format: Format,
    /// The line of the header row that was skipped.
    pub header_line: Option<u64>,
    /// The column that an edge list's weights come from, counted from 1.
    pub weight_column: Option<usize>,
}

impl ReadReport {
    fn of(format: Format) -> Self {
        Self { format, header_line: None, weight_column: None }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Graph {
    /// Reads a UTF-8 file: Matrix Market if it has that banner or ends in `.mtx`, DIMACS if it ends
    /// in `.gr`, and otherwise an edge list. Any of them may be gzipped and end in `.gz`.
    ///
    /// # Errors
    /// [`Error::Io`], or [`Error::Malformed`] with the line. A bad weight in an edge list is an
    /// error only once weights are needed.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// [`read`](Self::read) with options.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
        Self::read_from(file, path, options)
    }

    /// Reads from any source. `name` stands for the path, in choosing the format and in errors.
    pub fn read_from(
        source: impl Read,
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let name = name.as_ref();
        let (mut lines, unzipped_name) = match has_extension(name, "gz") {
            true => (Lines::new(MultiGzDecoder::new(source), name), name.with_extension("")),
            false => (Lines::new(source, name), name.into()),
        };
        let has_banner = lines.peek()?.is_some_and(matrix_market::is_banner);
        let (edges, report) = if has_banner || has_extension(&unzipped_name, "mtx") {
            options.refuse_columns(Format::MatrixMarket)?;
            (matrix_market::read(lines)?, ReadReport::of(Format::MatrixMarket))
        } else if has_extension(&unzipped_name, "gr") {
            options.refuse_columns(Format::Dimacs)?;
            (dimacs::read(lines)?, ReadReport::of(Format::Dimacs))
        } else {
            edge_list::read(lines, options.columns.as_ref())?
        };
        let mut graph = edges.build(options.orientation, options.repeats)?;
        graph.report = Some(report);
        Ok(graph)
    }
}
