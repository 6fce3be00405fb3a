//! Writing a graph.

mod text;

use super::compression::inner_extension;
use super::{Compression, Format, draft, snapshot};
use crate::{Error, Graph, Result};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Style {
    /// Tabs, under comments.
    Snap,
    Csv,
    Tsv,
    MatrixMarket,
    Snapshot,
}

/// How to write a graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WriteOptions {
    style: Style,
    compression: Option<Compression>,
}

impl WriteOptions {
    /// What a file's name asks for. A further `.gz` or `.zst` packs it.
    ///
    /// | ending | format |
    /// |---|---|
    /// | `.txt`, `.edges`, `.edgelist`, `.el` | an edge list as SNAP writes them |
    /// | `.csv`, `.tsv` | an edge list with a header |
    /// | `.mtx` | Matrix Market |
    /// | `.semira` | a snapshot |
    ///
    /// # Errors
    /// The name has another ending.
    pub fn for_name(name: impl AsRef<Path>) -> Result<Self> {
        let name = name.as_ref();
        let style = match &*inner_extension(name) {
            "txt" | "edges" | "edgelist" | "el" => Style::Snap,
            "csv" => Style::Csv,
            "tsv" => Style::Tsv,
            "mtx" => Style::MatrixMarket,
            "semira" => Style::Snapshot,
            _ => {
                let endings = ".txt, .csv, .tsv, .mtx or .semira, and perhaps .gz or .zst";
                let cause = format!("{} must end in {endings}", name.display());
                return Err(Error::invalid("file name", cause));
            }
        };
        Ok(Self { style, compression: Compression::of_name(name) })
    }
}

/// What a format could not hold of a graph. A snapshot holds everything.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteReport {
    /// The format.
    pub format: Format,
    /// The vertices without edges, which an edge list leaves out.
    pub vertices_left_out: usize,
    /// The graph is undirected, which a reader of an edge list must be told.
    pub loses_orientation: bool,
    /// The ids are text that looks like numbers, which a reader of an edge list must be told.
    pub loses_id_kind: bool,
    /// Matrix Market numbers the vertices from 1, and has the old ids only in comments.
    pub changes_ids: bool,
}

impl Graph {
    /// Writes the graph in the format that [the name asks for](WriteOptions::for_name). Any old
    /// file stays until the new one is whole.
    ///
    /// # Errors
    /// The name has no known ending, the weight column could not be read, or [`Error::Write`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<WriteReport> {
        let path = path.as_ref();
        let options = WriteOptions::for_name(path)?;
        self.weight_range()?;
        let write = || {
            let mut file = draft::of(path)?;
            let report = self.write_packed(&mut file, &options)?;
            file.commit().map(|()| report)
        };
        write().map_err(|cause| Error::Write { path: Some(path.into()), cause })
    }

    /// Like [`write`](Self::write), to any destination.
    pub fn write_to(&self, mut out: impl Write, options: &WriteOptions) -> Result<WriteReport> {
        self.weight_range()?;
        self.write_packed(&mut out, options).map_err(|cause| Error::Write { path: None, cause })
    }

    fn write_packed(&self, out: &mut dyn Write, options: &WriteOptions) -> io::Result<WriteReport> {
        let format = match options.style {
            Style::Snap | Style::Csv | Style::Tsv => Format::EdgeList,
            Style::MatrixMarket => Format::MatrixMarket,
            Style::Snapshot => Format::Snapshot,
        };
        let is_list = format == Format::EdgeList;
        let vertices_left_out = if is_list { self.isolated_count() } else { 0 };
        let write = |out: &mut dyn Write| match options.style {
            Style::Snap => text::snap(self, out, vertices_left_out),
            Style::Csv => text::table(self, out, ','),
            Style::Tsv => text::table(self, out, '\t'),
            Style::MatrixMarket => text::matrix_market(self, out),
            Style::Snapshot => snapshot::write(self, out),
        };
        match options.compression {
            Some(compression) => compression.pack(out, write)?,
            None => write(out)?,
        }
        out.flush()?;
        Ok(WriteReport {
            format,
            vertices_left_out,
            loses_orientation: is_list && !self.is_directed(),
            loses_id_kind: is_list && text::labels_pass_for_numbers(self),
            changes_ids: format == Format::MatrixMarket
                && self.vertices().zip(1..).any(|(id, number)| id.as_number() != Some(number)),
        })
    }
}
