//! What an edge list's first two rows settle for all: the separator, the header, the columns and
//! the kind of the ids.

use super::ReadOptions;
use super::blocks::Spelling;
use super::cells::{Separator, is_attributes};
use super::columns::{Layout, are_usual_names};
use super::lines::Line;
use super::names::Naming;
use crate::Result;
use std::ops::RangeInclusive;

pub struct Shape {
    pub separator: Separator,
    pub layout: Layout,
    /// The columns' names, if the first row is a header. One that is too short names none.
    pub header: Option<Vec<String>>,
    pub naming: Naming,
    /// A row with more or fewer cells, as a stray separator makes, may have them out of place.
    pub cell_counts: RangeInclusive<usize>,
    pub first_line: u64,
    /// The cells of the first row.
    pub width: usize,
    /// Gephi's column that says whether each edge is directed, unless the user has said so.
    pub type_column: Option<usize>,
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(f64::is_finite)
}

fn is_word(cell: &str) -> bool {
    !cell.is_empty() && !is_number(cell)
}

fn ends<'a>(layout: Layout, cells: &[&'a str]) -> [&'a str; 2] {
    [layout.source, layout.target].map(|at| cells.get(at).copied().unwrap_or_default())
}

/// Words for both ids, above two numbers or beside a word that is above a number.
fn is_text_above_numbers(layout: Layout, upper: &[&str], lower: &[&str]) -> bool {
    let is_further = |at: &usize| ![layout.source, layout.target].contains(at);
    let mut further = (0..upper.len().min(lower.len())).filter(is_further);
    ends(layout, upper).into_iter().all(is_word)
        && (ends(layout, lower).into_iter().all(is_number)
            || further.any(|at| is_word(upper[at]) && is_number(lower[at])))
}

impl Shape {
    pub fn of(first: Line, second: Option<Line>, options: &ReadOptions) -> Result<Self> {
        let separator = Separator::of(first, options)?;
        let first_row = separator.sample(first)?;
        let second_row = second.map(|line| separator.sample(line)).transpose()?.unwrap_or_default();
        let upper: &[&str] = &Vec::from_iter(first_row.cells.iter().map(|cell| &**cell));
        let lower: &[&str] = &Vec::from_iter(second_row.cells.iter().map(|cell| &**cell));

        let layout = match (&options.columns, options.header) {
            (Some(columns), _) => {
                Layout::chosen(upper, first_row.count.max(second_row.count), columns)
            }
            (None, Some(false)) => Ok(Layout::by_position(upper)),
            (None, _) => match first_row.late_name {
                None => Layout::usual(upper),
                Some(column) => Err(format!(
                    "column {column} is too far out to be found by its name; \
                     choose the columns by position with --header --columns"
                )),
            },
        };
        let layout = layout.map_err(|cause| first.error(cause))?;
        let is_named = layout.is_named || are_usual_names(ends(layout, upper));
        let has_header = match options.header {
            Some(false) if layout.is_named => {
                return Err(first.error("--columns goes by names, which --no-header rules out"));
            }
            // Only a header is let through as a comment.
            _ if first.starts_with(&['#']) => true,
            Some(is_there) => is_there,
            None => is_named || is_text_above_numbers(layout, upper, lower),
        };

        let first_edge = ends(layout, if has_header { lower } else { upper });
        let naming = Naming::of(options.ids, first_edge.into_iter().filter(|id| !id.is_empty()));
        if options.separator.is_none() && options.ids.is_none() && !has_header {
            upper.iter().take(2).try_for_each(|label| separator.check_label(first, label))?;
        }
        if options.columns.is_none() && upper.iter().skip(3).any(|cell| is_attributes(cell)) {
            return Err(first.error(format!(
                "more than two cells stand before the attributes; \
                 quote any label that has {separator} in it, or pass --columns"
            )));
        }
        let cell_counts = match (&options.columns, layout.weight) {
            (Some(_), _) if !layout.is_named => 0..=usize::MAX,
            (None, None) => 0..=first_row.used,
            _ if has_header => 0..=first_row.count,
            _ => first_row.used..=first_row.count,
        };
        // R leaves its column of row names out of the header.
        let is_shifted = has_header && first_row.used > 1 && second_row.used > first_row.count;
        if let Some(line) = second.filter(|_| is_shifted && *cell_counts.end() < usize::MAX) {
            return Err(line.error(format!(
                "this row has {} cells, but the header on line {} has {}; put a # before a title, \
                 quote any label that has {separator} in it, or pass --header --columns 2,3 if \
                 each row starts with its name",
                second_row.used, first.number, first_row.used,
            )));
        }
        let names = upper.iter().filter(|_| !is_shifted).map(|&cell| cell.into());
        let header = has_header.then(|| names.collect());
        let type_column = upper.iter().position(|name| name.eq_ignore_ascii_case("type"));
        let type_column =
            type_column.filter(|_| has_header && !is_shifted && options.orientation.is_none());
        Ok(Self {
            separator,
            layout,
            header,
            naming,
            cell_counts,
            first_line: first.number,
            width: first_row.used,
            type_column,
        })
    }

    /// Plain rows need numbers in the usual columns, and no other columns.
    pub fn spelling(&self) -> Option<Spelling> {
        let Layout { source: 0, target: 1, weight: weight @ (None | Some(2)), .. } = self.layout
        else {
            return None;
        };
        let has_weight = weight.is_some();
        let is_plain = self.naming != Naming::Labels
            && self.type_column.is_none()
            && Separator::USUAL.contains(&self.separator)
            && self.cell_counts.contains(&(2 + usize::from(has_weight)));
        is_plain.then_some(Spelling { prefix: None, separator: self.separator.0 as u8, has_weight })
    }
}
