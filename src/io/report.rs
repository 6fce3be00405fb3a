//! How a file was read.

use super::{Compression, Format, Hint};
use crate::Graph;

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

impl Graph {
    /// How the graph was read, if it came from a file.
    pub fn read_report(&self) -> Option<&ReadReport> {
        self.report.as_ref()?.downcast_ref()
    }

    pub(crate) fn read_report_mut(&mut self) -> Option<&mut ReadReport> {
        self.report.as_mut()?.downcast_mut()
    }

    pub(super) fn with_report(mut self, report: ReadReport) -> Self {
        self.report = Some(Box::new(report));
        self
    }
}
