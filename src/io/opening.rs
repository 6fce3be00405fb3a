//! The start of an edge list: any title, and its first two rows.

use super::ReadOptions;
use super::cells::{Separator, is_skipped};
use super::columns::{Layout, named_ends};
use super::lines::{KeptLine, Line, Lines};
use crate::Result;

/// A header is looked for below at most this many rows.
const MOST_TITLE_ROWS: usize = 8;

pub struct Opening<'a> {
    /// With the separator that Excel's line `sep=;` names.
    pub options: ReadOptions,
    pub title_line: Option<u64>,
    /// The header, if there is one.
    pub first: Option<KeptLine<'a>>,
    pub second: Option<KeptLine<'a>>,
}

/// A row's number of cells, if it has the names that were asked for, or else known ones.
fn width_as_header(line: Line, options: &ReadOptions) -> Option<usize> {
    let row = Separator::of(line, options).ok()?.sample(line).ok()?;
    let names: Vec<&str> = row.cells.iter().map(|cell| &**cell).collect();
    let is_chosen =
        |columns| Layout::chosen(&names, row.count, columns).is_ok_and(|layout| layout.is_named);
    let is_header = options.header != Some(false)
        && (named_ends(&names).is_some() || options.columns.as_ref().is_some_and(is_chosen));
    is_header.then_some(row.used)
}

/// The line of a header that has only a title above it.
fn header_below_title(rows: &[Line], options: &ReadOptions) -> Option<u64> {
    let (count, width) =
        (0..).zip(rows).find_map(|(at, &row)| Some((at, width_as_header(row, options)?)))?;
    let separator = Separator::of(rows[count], options).ok()?;
    let is_title = |&row: &Line| {
        let has_words = row.text.contains(char::is_alphabetic);
        // Words are cells if spaces separate those, so a title may then have any number.
        let cells = separator.sample(row).map_or(0, |row| row.used);
        has_words && (cells < width || separator == Separator::SPACE && cells > width)
    };
    (count > 0 && rows[..count].iter().all(is_title)).then_some(rows[count].number)
}

/// The line of a header such as `#node1 node2`, right above the first row. With a space after its
/// mark, it stays a comment.
fn header_in_comment(lines: &Lines, first_row: Line, options: &ReadOptions) -> Option<u64> {
    let above = lines.first_lines().take_while(|line| line.number < first_row.number).last()?;
    above.text.strip_prefix('#').filter(|names| !names.starts_with(char::is_whitespace))?;
    let width = width_as_header(above, options)?;
    let below = Separator::of(above, options).ok()?.sample(first_row).ok()?;
    (width_as_header(first_row, options).is_none() && (below.used..=below.count).contains(&width))
        .then_some(above.number)
}

impl<'a> Opening<'a> {
    pub fn read(lines: &mut Lines<'a>, options: &ReadOptions) -> Result<Self> {
        let mut options = options.clone();
        // A line comes without the white space at its end, so a tab is left to the usual guess.
        let named_by = |line: Line| {
            let mark = line.text.strip_prefix("sep=")?;
            (mark.chars().count() <= 1).then(|| mark.chars().next())
        };
        let named = lines.first_lines().next().and_then(named_by);
        options.separator = options.separator.or(named.flatten());

        let rows = lines.first_lines().skip(usize::from(named.is_some()));
        let rows: Vec<_> = rows
            .filter(|&line| matches!(is_skipped(line), Ok(false)))
            .take(MOST_TITLE_ROWS + 1)
            .collect();
        let below_title = header_below_title(&rows, &options);
        let title_line = below_title.map(|_| rows[0].number);
        let header_line =
            below_title.or_else(|| header_in_comment(lines, *rows.first()?, &options));

        if named.is_some() {
            lines.next()?;
        }
        let mut first = match header_line {
            Some(number) => lines.next_kept(|line| Ok(line.number < number))?,
            None => lines.next_kept(is_skipped)?,
        };
        let Some(row) = &mut first else {
            return Ok(Self { options, title_line, first, second: None });
        };
        // If the first cell spans lines, its first line shows no separator, and any finds its end.
        let shown = Separator::of(row.line(), &options)?;
        let has_odd_quote = row.line().text.matches('"').count() % 2 == 1;
        let shows_none = options.separator.is_none() && shown == Separator::SPACE && has_odd_quote;
        let record = if shows_none { Separator(',') } else { shown }.open_record(row.line());
        lines.finish_record(row, record)?;
        let separator = Separator::of(row.line(), &options)?;
        let mut second = lines.next_kept(is_skipped)?;
        if let Some(row) = &mut second {
            let record = separator.open_record(row.line());
            lines.finish_record(row, record)?;
        }
        Ok(Self { options, title_line, first, second })
    }
}
