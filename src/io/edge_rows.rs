//! The rows of an edge list, once its shape is known.

use super::blocks::Rows;
use super::cells::{Separator, is_skipped, weight_in};
use super::columns::{Layout, are_usual_names};
use super::lines::Line;
use super::names::{Mentions, Naming};
use super::numbers::{Marks, Number};
use super::records::OpenRecord;
use super::shape::Shape;
use super::{Hint, ReadOptions};
use crate::Result;
use crate::graph::WeightColumn;
use std::borrow::Cow;

const OTHER_COLUMNS: &str = "choose other columns, or only two, with --columns";

/// The edges of some rows.
pub struct Part<'a> {
    shape: &'a Shape,
    options: &'a ReadOptions,
    pub mentions: Mentions,
    pub weights: WeightColumn,
    pub marks: Marks,
    pub hints: Vec<Hint>,
    /// The edges, by their number, that Gephi's column of types calls undirected.
    pub both_ways: Vec<usize>,
}

/// The cells of a row that matter, empty if it lacks them.
#[derive(Default)]
struct Row<'a> {
    picked: [Cow<'a, str>; 3],
    count: usize,
    /// The cells up to the last that is not empty.
    used: usize,
    is_undirected: bool,
}

impl<'a> Part<'a> {
    pub fn new(shape: &'a Shape, options: &'a ReadOptions) -> Self {
        let marks = Marks::new(options.decimal_mark, shape.separator.0);
        let mentions = Mentions::new(shape.naming);
        Self {
            shape,
            options,
            mentions,
            weights: options.empty_weights(),
            marks,
            hints: Vec::new(),
            both_ways: Vec::new(),
        }
    }

    #[inline(always)]
    fn row<'l>(&self, line: Line<'l>) -> Result<Row<'l>> {
        let Layout { source, target, weight, .. } = self.shape.layout;
        let mut row = Row::default();
        self.shape.separator.split(
            line,
            #[inline(always)]
            |cell| {
                let column = row.count;
                row.is_undirected |= self.shape.type_column == Some(column)
                    && cell.eq_ignore_ascii_case("undirected");
                row.count += 1;
                row.used = if cell.is_empty() { row.used } else { row.count };
                if weight == Some(column) {
                    row.picked[2] = cell.clone();
                }
                if column == source {
                    row.picked[0] = cell;
                } else if column == target {
                    row.picked[1] = cell;
                }
                Ok(())
            },
        )?;
        Ok(row)
    }

    /// Says why a row may lack an id.
    fn missing(&self, line: Line, what: &str) -> crate::Error {
        let Shape { separator, first_line, .. } = *self.shape;
        line.error(match Separator::of(line, self.options) {
            Ok(own) if own != separator && line.text.contains(own.0) => format!(
                "the {what} is missing, since line {first_line} separates cells by {separator}; \
                 put a # before that line if it is a title, or pass --separator"
            ),
            _ if line.number == first_line && line.text.starts_with([separator.0, '"']) => format!(
                "the {what} is missing; if this is a header above a column of row names, \
                 pass --header --columns 2,3"
            ),
            _ if line.number == first_line => format!(
                "the {what} is missing; put a # before this line if it is a title, \
                 or pass --separator or --columns"
            ),
            _ => format!("the {what} is missing"),
        })
    }

    /// Any text is a label, so these flaws would not show later.
    fn check_labels(&self, line: Line, row: &Row) -> Result<()> {
        let Shape { separator, cell_counts, first_line, .. } = self.shape;
        let used = row.used;
        let [source, target, weight] = row.picked.each_ref().map(|cell| &**cell);
        if self.options.header.is_none()
            && are_usual_names([source, target])
            && weight.parse::<f64>().is_err()
        {
            return Err(line.error(format!(
                "this looks like a header, but line {first_line} is the first row; put a # before \
                 what is no edge, or pass --header or --no-header to read this row as one"
            )));
        }
        let is_short = *separator == Separator::SPACE && used < *cell_counts.start();
        if is_short || used > *cell_counts.end() {
            return Err(line.error(format!(
                "this row has {used} cells, unlike line {first_line}; quote any label that has \
                 {separator} in it, or choose the columns by position with --columns"
            )));
        }
        Ok(())
    }

    /// A label such as a hashtag makes its row a comment.
    pub fn review_comment(&mut self, line: Line) {
        let is_edge = |row: Row| {
            let [source, target, _] = row.picked.each_ref().map(|cell| &**cell);
            let name = source.trim_start_matches(['#', '%']);
            name.starts_with(char::is_alphanumeric)
                && !target.is_empty()
                && self.shape.cell_counts.contains(&row.used)
                && !are_usual_names([name, target])
        };
        // Where the ids are numbers, the mark may start another column's cell, such as an order's number.
        let Layout { source, target, .. } = self.shape.layout;
        let may_start_a_cell = self.shape.naming == Naming::Labels || source.min(target) > 0;
        if may_start_a_cell && self.row(line).is_ok_and(is_edge) {
            Hint::MayBeEdge { line: line.number }.add_to(&mut self.hints);
        }
    }

    fn push_weight(&mut self, line: Line, row: &Row) {
        let Shape { layout, cell_counts, header, .. } = self.shape;
        let used = row.used;
        let is_regular = row.count >= *cell_counts.start() && used <= *cell_counts.end();
        if !is_regular && header.is_none() && self.options.columns.is_none() {
            Hint::MayBeAdjacencyList { line: line.number }.add_to(&mut self.hints);
        }
        if matches!(self.weights, WeightColumn::Unreadable(_)) {
            return;
        }
        let weight = |_| self.marks.weight(line, weight_in(&row.picked[2]));
        let cause = match layout.weight.map(weight) {
            Some(Err(cause)) => cause,
            _ if !is_regular && (layout.weight.is_some() || self.options.columns.is_none()) => {
                format!("this row has {used} cells, unlike the first, so its weight is unclear")
            }
            Some(Ok(number)) => return number.push_onto(&mut self.weights),
            None => return,
        };
        self.weights.spoil(line.flaw(format!("{cause}; {OTHER_COLUMNS}")));
    }
}

impl Rows for Part<'_> {
    #[inline(always)]
    fn plain(&mut self, ends: [u64; 2], weight: Option<Number>) -> bool {
        if matches!(weight, Some(Number::Real(_))) && !self.marks.accepts_point() {
            return false;
        }
        self.mentions.edges.push(ends);
        weight.inspect(|weight| weight.push_onto(&mut self.weights));
        true
    }

    fn open_record(&self, line: Line) -> Option<OpenRecord> {
        self.shape.separator.open_record(line)
    }

    fn line(&mut self, line: Line) -> Result<()> {
        if is_skipped(line)? {
            self.review_comment(line);
            return Ok(());
        }
        let row = self.row(line)?;
        let [source, target, _] = &row.picked;
        if source.is_empty() || target.is_empty() {
            return Err(self.missing(line, if source.is_empty() { "source" } else { "target" }));
        }
        if self.shape.naming == Naming::Labels {
            self.check_labels(line, &row)?;
        }
        let source = self.mentions.id(line, "source", source)?;
        let target = self.mentions.id(line, "target", target)?;
        if row.is_undirected {
            self.both_ways.push(self.mentions.edges.count());
        }
        self.mentions.edges.push([source, target]);
        self.push_weight(line, &row);
        Ok(())
    }
}
