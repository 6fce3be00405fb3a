//! Writing a graph.

mod text;

use super::compression::inner_extension;
use super::names::exact_number;
use super::{Compression, Format, draft, graphml, snapshot};
use crate::graph::{Edge, is_label};
use crate::{Error, Graph, IdKind, Result, Side};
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
    Graphml,
    Parquet,
    Arrow,
}

impl Style {
    fn format(self) -> Format {
        match self {
            Self::Snap | Self::Csv | Self::Tsv => Format::EdgeList,
            Self::MatrixMarket => Format::MatrixMarket,
            Self::Snapshot => Format::Snapshot,
            Self::Graphml => Format::Graphml,
            Self::Parquet => Format::Parquet,
            Self::Arrow => Format::Arrow,
        }
    }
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
    /// | `.graphml` | GraphML |
    /// | `.parquet`, `.arrow`, `.feather` | a table of edges, with the feature `arrow` |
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
            "graphml" => Style::Graphml,
            "parquet" => Style::Parquet,
            "arrow" | "feather" => Style::Arrow,
            _ => {
                let endings = ".txt, .csv, .tsv, .mtx, .graphml, .parquet, .arrow or .semira, and perhaps .gz or .zst";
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
    /// The graph is bipartite, which a reader of a list or a table must be told. GraphML has each side
    /// in the id.
    pub loses_sides: bool,
}

impl Graph {
    /// Writes the graph in the format that [the name asks for](WriteOptions::for_name). Any old
    /// file stays until the new one is whole.
    ///
    /// # Errors
    /// The name has no known ending, the weight column could not be read, an edge list would change
    /// a label, or [`Error::Write`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<WriteReport> {
        let path = path.as_ref();
        let options = WriteOptions::for_name(path)?;
        self.check_writing(&options)?;
        let write = || {
            let mut file = draft::of(path)?;
            let report = self.write_packed(&mut file, &options)?;
            file.commit().map(|()| report)
        };
        write().map_err(|cause| Error::Write { path: Some(path.into()), cause })
    }

    /// Like [`write`](Self::write), to any destination.
    pub fn write_to(&self, mut out: impl Write, options: &WriteOptions) -> Result<WriteReport> {
        self.check_writing(options)?;
        self.write_packed(&mut out, options).map_err(|cause| Error::Write { path: None, cause })
    }

    fn check_writing(&self, options: &WriteOptions) -> Result<()> {
        self.weight_range()?;
        self.adjacency.check_is_local("writing a graph")?;
        let format = options.style.format();
        if format == Format::Graphml {
            return graphml::check(self);
        }
        let side = |position| self.ids.sorted.locate(position).0;
        let leads_across =
            |edge: Edge| edge.ends.map(side) == [Some(Side::Source), Some(Side::Target)];
        if format.lists_edges() && self.is_bipartite() && !self.sorted_edges().all(leads_across) {
            let cause = "a list of edges shows an id's side only if each leads from the sources' side to \
                the targets'; write a snapshot instead";
            return Err(Error::invalid("graph", cause));
        }
        if format == Format::EdgeList
            && let Some(id) =
                self.vertices().find(|id| id.as_text().is_some_and(|text| !is_label(text)))
        {
            let cause = format!(
                "an edge list cannot hold the label {id:?}, which is empty, has a line end or a NUL, \
                 or starts or ends in a space; write a snapshot instead"
            );
            return Err(Error::invalid("graph", cause));
        }
        Ok(())
    }

    /// Parquet's writer needs a destination that can be sent to another thread, so this goes through memory.
    #[cfg(feature = "arrow")]
    fn write_table(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        use super::arrow::{Container, write_edges};
        let mut bytes = Vec::new();
        let container =
            if format == Format::Parquet { Container::Parquet } else { Container::Arrow };
        write_edges(self, container, &mut bytes)?;
        out.write_all(&bytes)
    }

    #[cfg(not(feature = "arrow"))]
    fn write_table(&self, format: Format, _: &mut dyn Write) -> io::Result<()> {
        Err(io::Error::other(format.missing_feature("arrow")))
    }

    fn write_packed(&self, out: &mut dyn Write, options: &WriteOptions) -> io::Result<WriteReport> {
        let format = options.style.format();
        let is_list = format.lists_edges();
        let vertices_left_out = if is_list { self.isolated_count() } else { 0 };
        let write = |out: &mut dyn Write| match options.style {
            Style::Snap => text::snap(self, out, vertices_left_out),
            Style::Csv => text::table(self, out, ','),
            Style::Tsv => text::table(self, out, '\t'),
            Style::MatrixMarket => text::matrix_market(self, out),
            Style::Snapshot => snapshot::write(self, out),
            Style::Graphml => graphml::write(self, Default::default(), out),
            Style::Parquet | Style::Arrow => self.write_table(format, out),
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
            loses_id_kind: match format {
                Format::EdgeList => text::labels_pass_for_numbers(self),
                Format::Graphml => {
                    self.id_kind() == IdKind::Text
                        && self.vertices().all(|id| exact_number(&id.to_string()).is_some())
                }
                _ => false,
            },
            loses_sides: self.is_bipartite() && format != Format::Snapshot,
            changes_ids: format == Format::MatrixMarket
                && self.vertices().zip(1u64..).any(|(id, number)| id != number.into()),
        })
    }
}
