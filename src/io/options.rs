//! How to read a graph.

use super::{Columns, Format};
use crate::graph::{EdgeList, Unreadable, WeightColumn};
use crate::processes;
use crate::{Error, Graph, IdKind, Orientation, Repeats, Result};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::io::{self, Read};
use std::ops::Not;
use std::sync::Arc;

/// What stands before a weight's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// How far a load has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A dataset is on its way into the cache.
    Downloading {
        /// The bytes so far.
        bytes: u64,
        /// The bytes in all, if that is known.
        total: Option<u64>,
    },
    /// A file is being read. Bytes count before they are unpacked.
    Reading {
        /// The bytes so far.
        bytes: u64,
        /// The bytes in all, if that is known.
        total: Option<u64>,
    },
    /// The edges are being sorted into a graph.
    Building,
}

#[derive(Clone)]
struct Observer(Arc<dyn Fn(Progress) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// How to read a graph. Whatever is not set is taken from the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) orientation: Option<Orientation>,
    pub(crate) repeats: Repeats,
    pub(crate) columns: Option<Columns>,
    pub(crate) separator: Option<char>,
    pub(crate) header: Option<bool>,
    pub(crate) ids: Option<IdKind>,
    pub(crate) decimal_mark: Option<DecimalMark>,
    #[serde(rename = "bipartite", with = "named_flag", skip_serializing_if = "Not::not")]
    pub(crate) is_bipartite: bool,
    #[serde(rename = "skip_nulls", with = "named_flag", skip_serializing_if = "Not::not")]
    pub(crate) skips_nulls: bool,
    #[serde(rename = "skip_weights", with = "named_flag", skip_serializing_if = "Not::not")]
    pub(crate) skips_weights: bool,
    #[serde(skip)]
    observer: Option<Observer>,
}

/// A flag that is stored only where it is set. A binary format may know its fields by position alone,
/// and what is stored in one must still open, so there it has no place.
mod named_flag {
    use serde::{Deserialize, Deserializer, Serializer, ser::Error};

    pub fn serialize<S: Serializer>(is_set: &bool, to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable() {
            true => to.serialize_bool(*is_set),
            false => Err(Error::custom(
                "bipartite, skip_nulls and skip_weights can be stored only in a text format",
            )),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        if from.is_human_readable() { bool::deserialize(from) } else { Ok(false) }
    }
}

impl ReadOptions {
    /// Overrides the guess from the file's start and its name.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Overrides the default, which is directed unless the format or the catalogue says otherwise.
    pub fn orientation(self, orientation: Orientation) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Chooses the weight of a repeated edge.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Chooses an edge list's columns.
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Chooses what stands between a list's cells. A space means any run of spaces and tabs.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// Says whether an edge list's first row names its columns.
    pub fn header(self, is_there: bool) -> Self {
        Self { header: Some(is_there), ..self }
    }

    /// Says what a list's ids are. As numbers, `007` and `7` are then the same.
    pub fn ids(self, kind: IdKind) -> Self {
        Self { ids: Some(kind), ..self }
    }

    /// Says how an edge list writes fractions. The other mark may then group thousands.
    pub fn decimal_mark(self, mark: DecimalMark) -> Self {
        Self { decimal_mark: Some(mark), ..self }
    }

    /// Keeps the ids of a list's two columns apart, so that user 1 and film 1 are two vertices. Each
    /// vertex then has a [`Side`](crate::Side).
    pub fn bipartite(self) -> Self {
        Self { is_bipartite: true, ..self }
    }

    /// Leaves out the rows of a Parquet or Arrow file that have a null in a column that is read. The
    /// report [counts them](super::ReadReport::rows_skipped).
    pub fn skip_nulls(self) -> Self {
        Self { skips_nulls: true, ..self }
    }

    /// Leaves the weights out, which saves their time and memory. Whatever needs them is then an
    /// error. A snapshot's are not even read.
    pub fn skip_weights(self) -> Self {
        Self { skips_weights: true, ..self }
    }

    /// What a reader pushes its weights onto. If they are skipped, it keeps none.
    pub(super) fn empty_weights(&self) -> WeightColumn {
        match self.skips_weights {
            true => WeightColumn::Unreadable(Unreadable::Skipped),
            false => WeightColumn::None,
        }
    }

    /// Among several processes, the edges are this one's share.
    pub(crate) fn build(&self, mut edges: EdgeList) -> Result<Graph> {
        if self.skips_weights {
            edges.weights = self.empty_weights();
        }
        let group = processes::several();
        if let Some(group) = &group {
            edges = edges.with_all_ids(group)?;
        }
        if self.is_bipartite {
            edges = edges.with_sides_apart(group.as_deref())?;
        }
        edges.build_among(group.as_deref(), self.orientation, self.repeats)
    }

    /// Has `observe` called, often, on the loading thread.
    pub fn on_progress(self, observe: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Observer(Arc::new(observe))), ..self }
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.observer.iter().for_each(|Observer(observe)| observe(progress));
    }

    pub(super) fn watched(&self, source: impl Read, total: Option<u64>) -> impl Read {
        Watched { source, bytes: 0, total, options: self }
    }

    /// Refuses an option that `format` has no use for.
    pub(super) fn check_for(&self, format: Format) -> Result<()> {
        let applies = |option| match format {
            Format::EdgeList => option != "skip-nulls",
            Format::Graphalytics => !matches!(option, "skip-nulls" | "bipartite"),
            Format::AdjacencyList | Format::Sif => matches!(option, "format" | "separator" | "ids"),
            Format::Parquet | Format::Arrow => {
                !matches!(option, "separator" | "header" | "decimal")
            }
            Format::Graphml | Format::Gml | Format::Pajek => {
                matches!(option, "format" | "ids") || option == "columns" && format != Format::Pajek
            }
            _ => option == "format",
        };
        self.refuse_unless(applies, format_args!("the {format} format"))
    }

    /// Refuses every option that is about a file.
    pub(crate) fn check_for_generator(&self, name: &str) -> Result<()> {
        self.refuse_unless(|_| false, name)
    }

    fn refuse_unless(
        &self,
        applies: impl Fn(&'static str) -> bool,
        source: impl fmt::Display,
    ) -> Result<()> {
        let options = [
            ("format", self.format.is_some()),
            ("columns", self.columns.is_some()),
            ("separator", self.separator.is_some()),
            ("header", self.header.is_some()),
            ("ids", self.ids.is_some()),
            ("decimal", self.decimal_mark.is_some()),
            ("bipartite", self.is_bipartite),
            ("skip-nulls", self.skips_nulls),
        ];
        match options.into_iter().find(|&(option, is_set)| is_set && !applies(option)) {
            Some(("skip-nulls", _)) => Err(Error::invalid(
                "option",
                format!("--skip-nulls applies to Parquet and Arrow, not to {source}"),
            )),
            Some((option, _)) => Err(Error::invalid(
                "option",
                format!("--{option} applies to an edge list or a table of edges, not to {source}"),
            )),
            None => Ok(()),
        }
    }
}

struct Watched<'a, R> {
    source: R,
    bytes: u64,
    total: Option<u64>,
    options: &'a ReadOptions,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        self.bytes += len as u64;
        self.options.report(Progress::Reading { bytes: self.bytes, total: self.total });
        Ok(len)
    }
}
