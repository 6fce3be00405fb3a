//! What an edge list's first two rows settle for all: the separator, the header, the columns and
//! the kind of the ids.

use super::ReadOptions;
use super::blocks::Spelling;
use super::cells::Separator;
use super::columns::{Layout, are_usual_names};
use super::lines::{Line, quoted};
use super::names::Naming;
use crate::Result;
use std::ops::RangeInclusive;

pub struct Shape {
    pub separator: Separator,
    pub layout: Layout,
    /// The first row's cells, if it is a header.
    pub header: Option<Vec<String>>,
    pub naming: Naming,
    /// A row with more or fewer cells, as a stray separator makes, may have them out of place.
    pub cell_counts: RangeInclusive<usize>,
    pub first_line: u64,
}

fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(f64::is_finite)
}

fn is_word(cell: &str) -> bool {
    !cell.is_empty() && !is_number(cell)
}

/// The cells up to the last that is not empty.
fn used(cells: &[&str]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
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

/// Refuses a label that is rather a whole row with another separator, as in `1 2 0,5`.
fn check_separator(line: Line, separator: Separator, label: &str) -> Result<()> {
    let splits = |other: &Separator| {
        let mut parts = label.split(other.0).filter(|part| !part.is_empty());
        let two = [(); 2].map(|()| parts.next().unwrap_or_default().trim());
        two.iter().all(|part| part.parse::<u64>().is_ok()) || are_usual_names(two)
    };
    match Separator::USUAL.into_iter().filter(|&other| other != separator).find(splits) {
        Some(other) => Err(line.error(format!(
            "the cells may be separated by {separator} or by {other}, as in {}; pass --separator",
            quoted(label)
        ))),
        None => Ok(()),
    }
}

impl Shape {
    pub fn of(first: Line, second: Option<Line>, options: &ReadOptions) -> Result<Self> {
        let separator = Separator::of(first, options)?;
        let upper = separator.cells(first)?;
        let lower = second.map(|line| separator.cells(line)).transpose()?.unwrap_or_default();
        let [upper, lower] = [&upper, &lower].map(|row| row.iter().map(|cell| &**cell).collect());
        let [upper, lower]: [&Vec<&str>; 2] = [&upper, &lower];

        let layout = match (&options.columns, options.header) {
            (Some(columns), _) => Layout::chosen(upper, columns),
            (None, Some(false)) => Ok(Layout::by_position(upper)),
            (None, _) => Layout::usual(upper),
        };
        let layout = layout.map_err(|cause| first.error(cause))?;
        let is_named = layout.is_named || are_usual_names(ends(layout, upper));
        let has_header = match options.header {
            Some(false) if layout.is_named => {
                return Err(first.error("--columns goes by names, which --no-header rules out"));
            }
            Some(is_there) => is_there,
            None => is_named || is_text_above_numbers(layout, upper, lower),
        };

        let first_edge = ends(layout, if has_header { lower } else { upper });
        let naming = Naming::of(options.ids, first_edge.into_iter().filter(|id| !id.is_empty()));
        if options.separator.is_none() && options.ids.is_none() && !has_header {
            check_separator(first, separator, upper[0])?;
        }
        let cell_counts = match (&options.columns, layout.weight) {
            (Some(_), _) if !layout.is_named => 0..=usize::MAX,
            (None, None) => 0..=used(upper),
            _ if has_header => 0..=upper.len(),
            _ => used(upper)..=upper.len(),
        };
        // R leaves the column of row numbers without a name, unless it writes commas.
        if let Some(line) = second.filter(|_| has_header && separator != Separator(','))
            && used(lower) > *cell_counts.end()
            && used(upper) > 1
        {
            return Err(line.error(format!(
                "this row has {} cells, but the header on line {} has {}; \
                 choose the columns by position with --columns",
                used(lower),
                first.number,
                used(upper),
            )));
        }
        let header = has_header.then(|| upper.iter().map(|&cell| cell.into()).collect());
        Ok(Self { separator, layout, header, naming, cell_counts, first_line: first.number })
    }

    /// Plain rows need numbers in the usual columns, and no other columns.
    pub fn spelling(&self) -> Option<Spelling> {
        let Layout { source: 0, target: 1, weight: weight @ (None | Some(2)), .. } = self.layout
        else {
            return None;
        };
        let has_weight = weight.is_some();
        let is_plain = self.naming != Naming::Labels
            && Separator::USUAL.contains(&self.separator)
            && self.cell_counts.contains(&(2 + usize::from(has_weight)));
        is_plain.then_some(Spelling { prefix: None, separator: self.separator.0 as u8, has_weight })
    }
}
