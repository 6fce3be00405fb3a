//! How a file was read.

use super::columns::{Layout, name_two_kinds};
use super::{Compression, Format, Hint, ReadOptions};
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
    /// The columns of a list's first row, or of a table.
    pub column_count: Option<usize>,
    /// The names of the sources' and the targets' columns, if there is a header.
    pub id_names: Option<[String; 2]>,
    /// The first line of a title above the header, which was passed over.
    pub title_line: Option<u64>,
    /// The rows that were [left out for a null](ReadOptions::skip_nulls).
    pub rows_skipped: u64,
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
            column_count: None,
            id_names: None,
            title_line: None,
            rows_skipped: 0,
        }
    }

    /// Notes which of `count` columns are read, with a hint if that is a guess.
    pub(super) fn note_columns(
        &mut self,
        layout: Layout,
        names: Option<&[&str]>,
        count: usize,
        options: &ReadOptions,
    ) {
        let name = |at: usize| Some(names?.get(at)?.to_string());
        self.column_count = Some(count);
        self.id_columns = Some([layout.source + 1, layout.target + 1]);
        self.weight_column = layout.weight.map(|index| index + 1);
        self.weight_name = layout.weight.and_then(name);
        self.id_names = name(layout.source).zip(name(layout.target)).map(Into::into);
        let Some(ends) = self.id_names.clone().filter(|_| options.columns.is_none()) else {
            return;
        };
        if !options.is_bipartite
            && name_two_kinds(ends.each_ref().map(String::as_str), layout.is_named)
        {
            self.hints.push(Hint::MayBeBipartite { names: ends.clone() });
        }
        if layout.is_named {
            let rival = layout.rival_in(names.unwrap_or_default(), !options.skips_weights);
            self.hints.extend(rival.map(|name| Hint::UnusedColumn { name: name.into() }));
        } else if count > 2 {
            self.hints.push(Hint::GuessedColumns { names: ends });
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
