//! The arguments that say which graph to read, and how.

use clap::{Args, ValueEnum};
use semira::{Columns, DecimalMark, Format, IdKind, Orientation, ReadOptions, Repeats};
use std::num::NonZeroU16;
use std::path::PathBuf;

const READING: &str = "Reading the graph";

#[derive(Args)]
pub struct Input {
    /// A file, - for standard input, snap:NAME, karate, kron:S, urand:S or road:K
    pub graph: PathBuf,
    /// Threads on the host [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Edges lead from source to target [default, unless the format or the catalogue differs]
    #[arg(long, conflicts_with = "undirected", help_heading = READING)]
    directed: bool,
    /// Edges lead both ways
    #[arg(long, help_heading = READING)]
    undirected: bool,
    /// The file's format [default: by its start and its name]
    #[arg(long, help_heading = READING)]
    format: Option<FormatName>,
    /// An edge list's columns, by header name or by position from 1
    #[arg(long, value_name = "SOURCE,TARGET[,WEIGHT]", help_heading = READING)]
    columns: Option<Columns>,
    /// tab, semicolon, comma, space or one character [default: the first of these in the first row]
    #[arg(long, value_parser = separator, help_heading = READING)]
    separator: Option<char>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header", help_heading = READING)]
    header: bool,
    /// The first row is an edge
    #[arg(long, help_heading = READING)]
    no_header: bool,
    /// What the ids are [default: what the first edge's are]
    #[arg(long, help_heading = READING)]
    ids: Option<Ids>,
    /// The mark before a weight's fraction; the other may group thousands
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<Decimal>,
    /// The weight of an edge that is listed more than once; sum counts those without weights [default: least]
    #[arg(long, value_name = "RULE", help_heading = READING)]
    merge: Option<Merge>,
    /// The two columns' ids are different things, so that user 1 and film 1 are two vertices
    #[arg(long, help_heading = READING)]
    bipartite: bool,
    /// Leave out the rows of a Parquet or Arrow file that have a null, and count them
    #[arg(long, help_heading = READING)]
    skip_nulls: bool,
}

pub const SEPARATORS: [(&str, char); 4] =
    [("tab", '\t'), ("semicolon", ';'), ("comma", ','), ("space", ' ')];

fn separator(text: &str) -> Result<char, &'static str> {
    let mut names = SEPARATORS.into_iter().chain([("\\t", '\t')]);
    let named = names.find(|&(name, _)| name == text).map(|(_, mark)| mark);
    named.or(text.parse().ok()).ok_or("it must be tab, semicolon, comma, space or one character")
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(aliases = ["edge-list", "edgelist", "csv", "tsv", "txt"])]
    Edges,
    #[value(alias = "adjacency-list")]
    Adjlist,
    #[value(alias = "matrix-market")]
    Mtx,
    #[value(alias = "gr")]
    Dimacs,
    Graphalytics,
    #[value(alias = "semira")]
    Snapshot,
    Parquet,
    #[value(aliases = ["feather", "ipc"])]
    Arrow,
    Graphml,
    Gml,
    Metis,
    Pajek,
    Sif,
}

#[derive(Clone, Copy, ValueEnum)]
enum Ids {
    #[value(alias = "number")]
    Numbers,
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum Merge {
    Least,
    Greatest,
    Sum,
    First,
}

impl Input {
    fn repeats(&self) -> Repeats {
        match self.merge {
            None | Some(Merge::Least) => Repeats::Least,
            Some(Merge::Greatest) => Repeats::Greatest,
            Some(Merge::Sum) => Repeats::Sum,
            Some(Merge::First) => Repeats::First,
        }
    }

    pub fn chooses_repeats(&self) -> bool {
        self.merge.is_some()
    }

    /// The options that were given, and that are only about weights.
    pub fn options_about_weights(&self) -> impl Iterator<Item = &'static str> {
        self.merge.map(|_| "--merge").into_iter().chain(self.decimal.map(|_| "--decimal"))
    }

    pub fn read_options(&self) -> ReadOptions {
        let orientation = (self.directed.then_some(Orientation::Directed))
            .or(self.undirected.then_some(Orientation::Undirected));
        let format = self.format.map(|name| match name {
            FormatName::Edges => Format::EdgeList,
            FormatName::Adjlist => Format::AdjacencyList,
            FormatName::Mtx => Format::MatrixMarket,
            FormatName::Dimacs => Format::Dimacs,
            FormatName::Graphalytics => Format::Graphalytics,
            FormatName::Snapshot => Format::Snapshot,
            FormatName::Parquet => Format::Parquet,
            FormatName::Arrow => Format::Arrow,
            FormatName::Graphml => Format::Graphml,
            FormatName::Gml => Format::Gml,
            FormatName::Metis => Format::Metis,
            FormatName::Pajek => Format::Pajek,
            FormatName::Sif => Format::Sif,
        });
        let header = (self.header || self.no_header).then_some(self.header);
        let ids = self.ids.map(|ids| match ids {
            Ids::Numbers => IdKind::Numbers,
            Ids::Text => IdKind::Text,
        });
        let decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => DecimalMark::Point,
            Decimal::Comma => DecimalMark::Comma,
        });
        let mut options = ReadOptions::default().repeats(self.repeats());
        if self.bipartite {
            options = options.bipartite();
        }
        if self.skip_nulls {
            options = options.skip_nulls();
        }
        if let Some(orientation) = orientation {
            options = options.orientation(orientation);
        }
        if let Some(format) = format {
            options = options.format(format);
        }
        if let Some(columns) = &self.columns {
            options = options.columns(columns.clone());
        }
        if let Some(separator) = self.separator {
            options = options.separator(separator);
        }
        if let Some(header) = header {
            options = options.header(header);
        }
        if let Some(ids) = ids {
            options = options.ids(ids);
        }
        if let Some(mark) = decimal {
            options = options.decimal_mark(mark);
        }
        options
    }
}
