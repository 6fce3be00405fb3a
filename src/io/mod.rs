//! Reading and writing graphs. Each text format's reader feeds the one graph builder.

mod adjacency_list;
#[cfg(feature = "arrow")]
pub mod arrow;
mod blocks;
mod cells;
mod columns;
mod compression;
mod dealer;
mod declared;
mod described;
mod dimacs;
pub mod draft;
mod edge_list;
mod edge_rows;
mod foreign;
mod format;
mod gml;
mod graphalytics;
pub mod graphml;
mod hints;
mod lines;
mod lists;
mod matrix_market;
mod metis;
mod names;
mod numbers;
mod opening;
mod options;
mod pajek;
mod parallel_file;
mod records;
mod register;
mod relay;
mod report;
mod shape;
mod shares;
mod snapshot;
mod write;

pub use columns::{Column, Columns};
pub use compression::Compression;
pub use format::Format;
pub use hints::Hint;
pub use options::{DecimalMark, Progress, ReadOptions};
pub use report::ReadReport;
pub use write::{WriteOptions, WriteReport};

use crate::graph::{BothWays, EdgeList, Unreadable, Weights};
use crate::{Error, Graph, Result, processes};
use dealer::{Dealer, Next};
use edge_list::Share;
use lines::Lines;
use parallel_file::ParallelFile;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A log of messages has a few rows to an edge. Columns such as an airline and its code have hundreds.
const ROWS_TO_AN_EDGE_IF_MISREAD: u64 = 20;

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
        match processes::several() {
            Some(group) => shares::read_file(&group, path, options),
            None => read_file(path, options, None)?.into_graph(options),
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

#[cfg(feature = "arrow")]
impl Graph {
    /// Reads a table of edges from [Arrow's C stream], as it would a Parquet file. That interface is
    /// the same in every version of every Arrow library. The stream is taken over, and left released.
    ///
    /// [Arrow's C stream]: https://arrow.apache.org/docs/format/CStreamInterface.html
    ///
    /// # Errors
    /// [`Error::Table`], or an option is not about tables.
    ///
    /// # Safety
    /// `stream` must point to an `ArrowArrayStream` that keeps to that specification.
    pub unsafe fn from_arrow_stream(
        stream: *mut std::ffi::c_void,
        options: &ReadOptions,
    ) -> Result<Self> {
        use arrow_array::ffi_stream::RecordBatchStreamReader;

        let path = Path::new("the table");
        // SAFETY: the caller vouches for the stream.
        let batches = unsafe { RecordBatchStreamReader::from_raw(stream.cast()) };
        let batches = batches
            .map_err(|cause| Error::Table { path: path.into(), cause: cause.to_string() })?;
        read_once(path, options, |dealer| {
            options.check_for(Format::Arrow)?;
            let mut report = ReadReport::of(Format::Arrow, None);
            Ok(Contents::Edges(
                arrow::read_batches(batches, path, options, &mut report, dealer)?,
                Some(report),
            ))
        })
    }
}

/// What a file holds.
enum Contents {
    /// A process that did not read them has no report.
    Edges(EdgeList, Option<ReadReport>),
    Graph(Graph),
}

impl Contents {
    fn into_graph(self, options: &ReadOptions) -> Result<Graph> {
        match self {
            Self::Edges(edges, report) => build(edges, report, options),
            Self::Graph(graph) => Ok(graph),
        }
    }
}

/// Of several processes, only the first calls `read`.
fn read_once(
    path: &Path,
    options: &ReadOptions,
    read: impl FnOnce(Option<&mut Dealer>) -> Result<Contents>,
) -> Result<Graph> {
    match processes::several() {
        Some(group) => shares::read_on_first(&group, path, options, read),
        None => read(None)?.into_graph(options),
    }
}

fn read_stream(source: &mut dyn Read, name: &Path, options: &ReadOptions) -> Result<Graph> {
    read_once(name, options, |dealer| {
        read(Lines::new(options.watched(source, None), name)?, None, options, dealer)
    })
}

fn read_file(path: &Path, options: &ReadOptions, dealer: Option<&mut Dealer>) -> Result<Contents> {
    if options.format.or(Format::of_name(path)) == Some(Format::Graphalytics) {
        let (edges, report) = graphalytics::read(path, options, dealer)?;
        return Ok(Contents::Edges(edges, Some(report)));
    }
    let (file, size) = open_file(path)?;
    let source = options.watched(ParallelFile::new(&file, size), size);
    read(Lines::new(source, path)?, size.map(|_| &file), options, dealer)
}

fn open<'a>(path: &'a Path, options: &'a ReadOptions) -> Result<Lines<'a>> {
    let (file, size) = open_file(path)?;
    Lines::new(options.watched(file, size), path)?.with_any_line_ends()
}

/// With its size, if it is a regular file.
fn open_file(path: &Path) -> Result<(File, Option<u64>)> {
    let file = File::open(path).map_err(|cause| Error::Io { path: path.into(), cause })?;
    let size = file.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    Ok((file, size))
}

/// Finds a file's format, and makes its lines ready for that.
fn recognised<'a>(lines: Lines<'a>, options: &ReadOptions) -> Result<(Format, Lines<'a>)> {
    let known = options.format.or_else(|| Format::of_start(lines.head()));
    let lines = if known.is_none_or(Format::is_text) { lines.with_any_line_ends()? } else { lines };
    let format = known.map_or_else(|| Format::guess(&lines), Ok)?;
    options.check_for(format).map(|()| (format, lines))
}

/// `file` is what `lines` come from, if that is a regular file.
fn read(
    lines: Lines,
    file: Option<&File>,
    options: &ReadOptions,
    dealer: Option<&mut Dealer>,
) -> Result<Contents> {
    let (format, lines) = recognised(lines, options)?;
    let mut report = ReadReport::of(format, lines.compression);
    let edges = match format {
        Format::EdgeList => {
            edge_list::read(lines, options, &mut report, dealer.map_or(Share::All, Share::Dealt))?
        }
        Format::AdjacencyList | Format::Sif => {
            adjacency_list::read(lines, options, &mut report, dealer)?
        }
        Format::MatrixMarket => matrix_market::read(lines, dealer)?,
        Format::Dimacs => dimacs::read(lines, dealer)?,
        Format::Metis => metis::read(lines, dealer)?,
        Format::Pajek => pajek::read(lines, options, dealer)?,
        Format::Gml => gml::read(lines, options, dealer)?,
        #[cfg(feature = "graphml")]
        Format::Graphml => graphml::read(lines, options, dealer)?,
        #[cfg(not(feature = "graphml"))]
        Format::Graphml => return Err(format.missing_feature("graphml")),
        #[cfg(feature = "arrow")]
        Format::Parquet | Format::Arrow => {
            let container = match format {
                Format::Parquet => arrow::Container::Parquet,
                _ => arrow::Container::Arrow,
            };
            arrow::read(container, lines, file.is_some(), options, &mut report, dealer)?
        }
        #[cfg(not(feature = "arrow"))]
        Format::Parquet | Format::Arrow => return Err(format.missing_feature("arrow")),
        Format::Snapshot => {
            let graph = match dealer {
                Some(dealer) => {
                    dealer.announce(Next::Snapshot)?;
                    shares::read_relayed_snapshot(dealer.group, lines, options)?
                }
                None => read_snapshot(lines, file, options, None)?,
            };
            return Ok(Contents::Graph(graph));
        }
        Format::Graphalytics => {
            return Err(Error::invalid("format", "Graphalytics needs a pair of files, by path"));
        }
    };
    Ok(Contents::Edges(edges, Some(report)))
}

/// In a group, each process reads its own blocks.
fn read_snapshot(
    lines: Lines,
    file: Option<&File>,
    options: &ReadOptions,
    group: Option<&processes::Group>,
) -> Result<Graph> {
    let report = ReadReport::of(Format::Snapshot, lines.compression);
    let mut graph = snapshot::read(lines, file, options, group)?;
    if options.skips_weights {
        graph.weights = Weights::Unreadable(Unreadable::Skipped);
    }
    Ok(graph.reoriented(options.orientation, options.repeats)?.with_report(report))
}

fn build(edges: EdgeList, report: Option<ReadReport>, options: &ReadOptions) -> Result<Graph> {
    options.report(Progress::Building);
    // Each process has numbered its own ids so far, but in their order.
    let has_edge_that = |leads: fn(&u32, &u32) -> bool| {
        let has_own = edges.ends.iter().any(|[source, target]| leads(source, target));
        processes::several().map_or(Ok(has_own), |group| group.any("directions", has_own))
    };
    let looks_undirected =
        options.orientation.is_none() && !has_edge_that(u32::gt)? && has_edge_that(u32::lt)?;
    let leads_one_way = edges.both_ways == BothWays::None;
    let graph = options.build(edges)?;
    let Some(mut report) = report else { return Ok(graph) };

    let is_hinted = report.hints.iter().any(|hint| matches!(hint, Hint::SaysUndirected { .. }));
    let says_its_direction = matches!(report.format, Format::Graphml | Format::Gml | Format::Pajek)
        || options.is_bipartite;
    if looks_undirected && !is_hinted && !says_its_direction && leads_one_way {
        report.hints.push(Hint::MayBeUndirected);
    }
    let listed = graph.edge_count() + graph.merged_count();
    let is_wide_guess =
        report.column_count > Some(3) && report.id_names.is_none() && options.columns.is_none();
    if is_wide_guess && graph.edge_count() * ROWS_TO_AN_EDGE_IF_MISREAD < listed {
        report.hints.push(Hint::MostlyRepeats);
    }
    Ok(graph.with_report(report))
}
