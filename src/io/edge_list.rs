//! Edge lists: an edge a line, as SNAP publishes them or as a spreadsheet saves them.

use super::blocks::{Rows, Spelling};
use super::columns::{Columns, Layout};
use super::lines::{Line, Lines, Number};
use super::{Format, ReadReport};
use crate::Result;
use crate::graph::{EdgeList, IdPairs, WeightColumn};
use std::ops::RangeInclusive;

/// The first of tab, semicolon and comma that a row has outside quotes, or else white space.
#[derive(Clone, Copy)]
struct Separator(Option<u8>);

impl Separator {
    fn of(row: &str) -> Self {
        let has =
            |&mark: &u8| row.trim().split('"').step_by(2).any(|part| part.contains(mark as char));
        Self([b'\t', b';', b','].into_iter().find(has))
    }

    /// Calls `visit` with each cell, trimmed and without its quotes.
    fn split<'a>(self, line: Line<'a>, mut visit: impl FnMut(&'a str)) -> Result<()> {
        let (mut start, mut in_quotes) = (0, false);
        let mut finish = |cell: &'a str| {
            let cell = cell.trim();
            if self.0.is_some() || !cell.is_empty() {
                visit(
                    cell.strip_prefix('"')
                        .and_then(|rest| rest.strip_suffix('"'))
                        .unwrap_or(cell)
                        .trim(),
                );
            }
        };
        for (at, byte) in line.text.bytes().enumerate() {
            if byte == b'"' {
                in_quotes = !in_quotes;
            } else if !in_quotes && self.0.map_or(byte.is_ascii_whitespace(), |mark| byte == mark) {
                finish(&line.text[start..at]);
                start = at + 1;
            }
        }
        finish(&line.text[start..]);
        if in_quotes { Err(line.error("a quote is not closed")) } else { Ok(()) }
    }
}

/// What the first row settles for all.
struct Shape {
    separator: Separator,
    layout: Layout,
    /// A row with more or fewer cells, as a decimal comma makes, casts doubt on its weight.
    cell_counts: RangeInclusive<usize>,
    is_header: bool,
}

impl Shape {
    fn of(line: Line, columns: Option<&Columns>) -> Result<Self> {
        let (separator, mut cells) = (Separator::of(line.text), Vec::new());
        separator.split(line, |cell| cells.push(cell))?;
        let layout = columns
            .map_or_else(|| Layout::usual(&cells), |columns| Layout::chosen(&cells, columns));
        let layout = layout.map_err(|cause| line.error(cause))?;
        let is_word =
            |cell: &&str| cell.starts_with(char::is_alphabetic) && cell.parse::<f64>().is_err();
        let are_words =
            [layout.source, layout.target].iter().all(|&at| cells.get(at).is_some_and(is_word));
        let is_header = layout.is_named || are_words;
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let cell_counts = match (columns, layout.weight) {
            (Some(_), None) => 0..=usize::MAX,
            (None, None) => 0..=used,
            _ if is_header => 0..=cells.len(),
            (None, Some(_)) => used..=cells.len(),
            (Some(_), Some(_)) => 0..=usize::MAX,
        };
        Ok(Self { separator, layout, cell_counts, is_header })
    }

    /// Plain rows need the usual columns and no others.
    fn spelling(&self) -> Option<Spelling> {
        let Layout { source: 0, target: 1, weight: weight @ (None | Some(2)), .. } = self.layout
        else {
            return None;
        };
        let (separator, has_weight) = (self.separator.0.unwrap_or(b' '), weight.is_some());
        let is_regular = self.cell_counts.contains(&(2 + usize::from(has_weight)));
        is_regular.then_some(Spelling { prefix: None, separator, has_weight })
    }

    fn parse(&self, line: Line, weights: &mut WeightColumn) -> Result<[u64; 2]> {
        let Layout { source, target, weight, .. } = self.layout;
        let (mut picked, mut index, mut used) = ([None; 3], 0, 0);
        self.separator.split(line, |cell| {
            for (slot, wanted) in picked.iter_mut().zip([Some(source), Some(target), weight]) {
                *slot = slot.or((wanted == Some(index)).then_some(cell));
            }
            index += 1;
            used = if cell.is_empty() { used } else { index };
        })?;
        let ends =
            [line.whole_number("source", picked[0])?, line.whole_number("target", picked[1])?];
        let is_regular = index >= *self.cell_counts.start() && used <= *self.cell_counts.end();
        match weight.map(|_| Number::weight(picked[2])) {
            Some(Err(cause)) => line.spoil(weights, cause),
            _ if !is_regular => line.spoil(
                weights,
                format!("this row has {used} cells, unlike the first, so its weight is unclear"),
            ),
            Some(Ok(number)) => number.push_onto(weights),
            None => {}
        }
        Ok(ends)
    }
}

fn is_skipped(line: Line) -> Result<bool> {
    if super::matrix_market::is_banner(line.text) {
        return Err(line.error("a Matrix Market banner must be the first line"));
    }
    Ok(line.starts_with(&['#', '%']) || line.text.bytes().all(|byte| b",; \t".contains(&byte)))
}

/// The edges of some rows.
struct Part<'a> {
    shape: &'a Shape,
    edges: IdPairs,
    weights: WeightColumn,
}

impl Rows for Part<'_> {
    #[inline(always)]
    fn plain(&mut self, ends: [u64; 2], weight: Option<Number>) -> bool {
        self.edges.push(ends);
        weight.inspect(|weight| weight.push_onto(&mut self.weights));
        true
    }

    fn line(&mut self, line: Line) -> Result<()> {
        if !is_skipped(line)? {
            self.edges.push(self.shape.parse(line, &mut self.weights)?);
        }
        Ok(())
    }
}

pub fn read(mut lines: Lines, columns: Option<&Columns>) -> Result<(EdgeList, ReadReport)> {
    let mut report = ReadReport::of(Format::EdgeList);
    let first = loop {
        match lines.next()? {
            Some(line) if is_skipped(line)? => {}
            Some(line) => break line,
            None => {
                return Ok((EdgeList::by_id(IdPairs::default(), &[], WeightColumn::None)?, report));
            }
        }
    };
    let shape = &Shape::of(first, columns)?;
    report.weight_column = shape.layout.weight.map(|index| index + 1);
    report.header_line = shape.is_header.then_some(first.number);
    let empty = || Part { shape, edges: IdPairs::default(), weights: WeightColumn::None };
    let (mut all, mut unconfirmed_header) = (empty(), Ok(()));
    if !shape.is_header {
        all.line(first)?;
    } else if !shape.layout.is_named {
        unconfirmed_header = empty().line(first);
    }

    lines.parse_rest(&|block| block.parse(shape.spelling(), empty()), &mut |_, part| {
        all.weights.append(part.weights)?;
        all.edges.append(&part.edges)
    })?;
    // Words are a header only above numbers.
    if all.edges.is_empty() {
        unconfirmed_header?;
    }
    Ok((EdgeList::by_id(all.edges, &[], all.weights)?, report))
}
