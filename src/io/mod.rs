//! Reading and writing graphs. Each text format's reader feeds the one graph builder.

mod adjacency_list;
mod blocks;
mod cells;
mod columns;
mod compression;
mod declared;
mod dimacs;
pub mod draft;
mod edge_list;
mod format;
mod graphalytics;
mod hints;
mod lines;
mod lists;
mod matrix_market;
mod names;
mod numbers;
mod options;
mod report;
mod shape;
mod snapshot;
mod write;

pub use columns::{Column, Columns};
pub use compression::Compression;
pub use format::Format;
pub use hints::Hint;
pub use options::{DecimalMark, Progress, ReadOptions};
pub use report::ReadReport;
pub use write::{WriteOptions, WriteReport};

use crate::graph::EdgeList;
use crate::{Error, Graph, Result};
use lines::Lines;
use std::fs::File;
use std::io::Read;
use std::path::Path;

impl Graph {
    /// Reads an edge list, or any other [`Format`], plain or in gzip or zstd. `docs/formats.md` has
    /// the rules.
    ///
    /// # Errors
    /// [`Error::Io`], [`Error::Malformed`] with the line, or [`Error::Snapshot`]. A bad weight in
    /// an edge list is an error only once weights are needed.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &ReadOptions::default())
    }

    /// [`read`](Self::read) with options.
    pub fn read_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        match options.format.or(Format::of_name(path)) {
            Some(Format::Graphalytics) => build(graphalytics::read(path, options)?, options),
            _ => read(open(path, options)?, options),
        }
    }

    /// Reads from any source. `name` stands for the path, in choosing the format and in errors.
    ///
    /// ```
    /// use semira::{Graph, ReadOptions, sssp};
    ///
    /// let text = "from,to,km\nLima,Quito,1300\nQuito,Bogotá,730\n";
    /// let graph = Graph::read_from(text.as_bytes(), "flights.csv", &ReadOptions::default())?;
    /// assert_eq!(sssp(&graph, "Lima")?.get("Bogotá").map(|km| km.to_f64()), Some(2030.0));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn read_from(
        mut source: impl Read,
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self> {
        read_stream(&mut source, name.as_ref(), options)
    }
}

fn read_stream(source: &mut dyn Read, name: &Path, options: &ReadOptions) -> Result<Graph> {
    read(Lines::new(options.watched(source, None), name)?, options)
}

fn open<'a>(path: &'a Path, options: &'a ReadOptions) -> Result<Lines<'a>> {
    let file = File::open(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
    let size = file.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    Lines::new(options.watched(file, size), path)
}

fn read(lines: Lines, options: &ReadOptions) -> Result<Graph> {
    let format = options.format.map_or_else(|| Format::guess(&lines), Ok)?;
    options.check_for(format)?;
    let mut report = ReadReport::of(format, lines.compression);
    let edges = match format {
        Format::EdgeList => edge_list::read(lines, options, &mut report)?,
        Format::AdjacencyList => adjacency_list::read(lines, options, &mut report)?,
        Format::MatrixMarket => matrix_market::read(lines)?,
        Format::Dimacs => dimacs::read(lines)?,
        Format::Snapshot => {
            let graph = snapshot::read(lines)?.reoriented(options.orientation, options.repeats)?;
            return Ok(graph.with_report(report));
        }
        Format::Graphalytics => {
            return Err(Error::invalid("format", "Graphalytics needs a pair of files, by path"));
        }
    };
    build((edges, report), options)
}

fn build((edges, mut report): (EdgeList, ReadReport), options: &ReadOptions) -> Result<Graph> {
    options.report(Progress::Building);
    let is_hinted = report.hints.iter().any(|hint| matches!(hint, Hint::SaysUndirected { .. }));
    if options.orientation.is_none() && !is_hinted && !edges.symmetric && edges.all_ascend() {
        report.hints.push(Hint::MayBeUndirected);
    }
    Ok(edges.build(options.orientation, options.repeats)?.with_report(report))
}
