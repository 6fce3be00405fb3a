//! The rows of a list, and their cells.

use super::columns::{are_usual_names, is_usual_name};
use super::lines::{Line, quoted};
use super::records::{self, OpenRecord};
use super::{ReadOptions, matrix_market};
use crate::{Error, Result};
use std::borrow::Cow;
use std::fmt;

/// Whether a line of a list is a comment, or an empty row of a spreadsheet.
pub fn is_skipped(line: Line) -> Result<bool> {
    if matrix_market::is_banner(line.text) && line.number > 1 {
        return Err(line.error("a Matrix Market banner must be the first line"));
    }
    Ok(line.starts_with(&['#', '%']) || line.text.bytes().all(|byte| b",; \t\"".contains(&byte)))
}

/// Whether this is the dictionary that NetworkX ends a row with, which is one cell.
pub fn is_attributes(text: &str) -> bool {
    text == "{}" || text.starts_with("{'") && text.ends_with('}')
}

/// The cell itself, or the weight among its attributes. An edge without any weighs 1.
pub fn weight_in<'a>(cell: &'a str) -> &'a str {
    if !is_attributes(cell) {
        return cell;
    }
    let mut entries = cell[1..cell.len() - 1].split(", ");
    // NumPy 2 shows a number with its type, as in `np.float64(2.5)`.
    let number_in = |typed: &'a str| typed.strip_prefix("np.")?.strip_suffix(')')?.split_once('(');
    let weight = entries.find_map(|entry| entry.strip_prefix("'weight': "));
    let weight = weight.map(|weight| number_in(weight).map_or(weight, |(_, number)| number));
    weight.unwrap_or(if cell == "{}" { "1" } else { cell })
}

/// A cell takes some tens of bytes in memory and may take one in a file, so a row is never held
/// whole. This is 64 times the width of a spreadsheet.
const MOST_SAMPLED: usize = 1 << 20;

/// What the guesses about a file go by, of one row.
#[derive(Default)]
pub struct Sample<'a> {
    /// The first cells.
    pub cells: Vec<Cow<'a, str>>,
    pub count: usize,
    /// The cells up to the last that is not empty.
    pub used: usize,
    /// A later column, from 1, that has one of the usual names.
    pub late_name: Option<usize>,
}

/// What stands between cells. A space means any run of white space.
#[derive(Clone, Copy, PartialEq)]
pub struct Separator(pub char);

impl fmt::Display for Separator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            '\t' => f.write_str("tabs"),
            ';' => f.write_str("semicolons"),
            ',' => f.write_str("commas"),
            ' ' => f.write_str("spaces"),
            other => write!(f, "{other:?}"),
        }
    }
}

impl Separator {
    pub const SPACE: Self = Self(' ');
    /// In the order of their precedence.
    pub const USUAL: [Self; 4] = [Self('\t'), Self(';'), Self(','), Self::SPACE];

    /// The user's choice, or else the first usual one that a row has outside quotes.
    pub fn of(row: Line, options: &ReadOptions) -> Result<Self> {
        let unquoted = || row.text.trim().split('"').step_by(2);
        let has = |Self(mark): &Self| unquoted().any(|part| part.contains(*mark));
        let before_attributes = || {
            let ids =
                &row.text[..row.text.find('{').filter(|&at| is_attributes(&row.text[at..]))?];
            Self::USUAL.into_iter().find(|Self(mark)| ids.ends_with(*mark))
        };
        match options.separator {
            None => {
                Ok(before_attributes().or(Self::USUAL.into_iter().find(has)).unwrap_or(Self::SPACE))
            }
            Some(mark) if mark.is_alphanumeric() || "\"\r\n".contains(mark) => {
                Err(Error::invalid("separator", format!("{mark:?} cannot stand between cells")))
            }
            Some(mark) => Ok(Self(mark)),
        }
    }

    /// The text before the first separator, and that after it.
    #[inline(always)]
    fn split_once(self, text: &str) -> Option<(&str, &str)> {
        let at = match self.0 {
            ' ' => text.bytes().position(|byte| byte.is_ascii_whitespace()),
            mark if mark.is_ascii() => text.bytes().position(|byte| byte == mark as u8),
            mark => text.find(mark),
        }?;
        Some((&text[..at], &text[at + self.0.len_utf8()..]))
    }

    /// Calls `visit` with each cell, trimmed and without its quotes.
    #[inline(always)]
    pub fn split<'a>(
        self,
        line: Line<'a>,
        mut visit: impl FnMut(Cow<'a, str>) -> Result<()>,
    ) -> Result<()> {
        let Some(rest) = self.split_while_regular(line.text, &mut visit)? else { return Ok(()) };
        let cells = self.as_byte().and_then(|separator| records::cells(separator, rest));
        let cells = cells.ok_or_else(|| match unquote(rest) {
            Some(_) if self.as_byte().is_none() => line.error("text follows a closing quote"),
            _ => line.error("a quote is not closed"),
        })?;
        cells.into_iter().try_for_each(|cell| visit(cell.trim().to_owned().into()))
    }

    /// The separator, if the rows are CSV with it.
    fn as_byte(self) -> Option<u8> {
        (self.0.is_ascii() && self != Self::SPACE).then_some(self.0 as u8)
    }

    /// The row that starts on this line, if a quoted cell goes on past its end.
    pub fn open_record(self, line: Line) -> Option<OpenRecord> {
        if !line.text.contains('"') || line.starts_with(&['#', '%']) {
            return None;
        }
        let rest = self.split_while_regular(line.text, &mut |_| Ok(())).ok()??;
        OpenRecord::after(self.as_byte()?, rest)
    }

    /// The first cell and any text after it, if that cell plainly has nothing to trim or unquote.
    #[inline(always)]
    fn bare_cell(self, text: &str) -> Option<(&str, Option<&str>)> {
        text.as_bytes().first().filter(|byte| byte.is_ascii_alphanumeric())?;
        let (cell, later) =
            self.split_once(text).map_or((text, None), |(cell, later)| (cell, Some(later)));
        cell.as_bytes().last()?.is_ascii_graphic().then_some((cell, later))
    }

    /// The fast path. It stops at a cell whose quotes do not enclose it, and returns the rest from there.
    #[inline(always)]
    fn split_while_regular<'a>(
        self,
        text: &'a str,
        visit: &mut impl FnMut(Cow<'a, str>) -> Result<()>,
    ) -> Result<Option<&'a str>> {
        let is_padding = |c: char| c.is_whitespace() && (self == Self::SPACE || c != self.0);
        let mut unread = Some(text);
        while let Some(text) = unread {
            if let Some((cell, later)) = self.bare_cell(text) {
                visit(cell.into())?;
                unread = later;
                continue;
            }
            let text = text.trim_start_matches(is_padding);
            let (in_quotes, rest) = match text.starts_with('"').then(|| unquote(text)) {
                Some(Some((cell, rest))) => (Some(cell), rest),
                Some(None) => return Ok(Some(text)),
                None if is_attributes(text) => return visit(text.into()).map(|()| None),
                None => (None, text),
            };
            let parts = self.split_once(rest);
            let bare = parts.map_or(rest, |(bare, _)| bare).trim();
            unread = parts.map(|(_, later)| later);
            visit(match in_quotes {
                None => bare.into(),
                Some(cell) if bare.is_empty() => cell,
                Some(_) => return Ok(Some(text)),
            })?;
        }
        Ok(None)
    }

    /// Refuses a label that is rather several cells with another separator, as in `1 2 0,5`.
    pub fn check_label(self, line: Line, label: &str) -> Result<()> {
        let splits = |other: &Self| {
            let mut parts = label.split(other.0).filter(|part| !part.is_empty());
            let two = [(); 2].map(|()| parts.next().unwrap_or_default().trim());
            two.iter().all(|part| part.parse::<u64>().is_ok()) || are_usual_names(two)
        };
        match Self::USUAL.into_iter().filter(|&other| other != self).find(splits) {
            Some(other) => Err(line.error(format!(
                "the cells may be separated by {self} or by {other}, as in {}; pass --separator",
                quoted(label)
            ))),
            None => Ok(()),
        }
    }

    /// The start of a row, and its size.
    pub fn sample(self, line: Line<'_>) -> Result<Sample<'_>> {
        let mut sample = Sample::default();
        self.split(line, |cell| {
            sample.count += 1;
            if !cell.is_empty() {
                sample.used = sample.count;
            }
            if sample.count <= MOST_SAMPLED {
                sample.cells.push(cell);
            } else if !cell.is_empty() && is_usual_name(&cell) {
                sample.late_name.get_or_insert(sample.count);
            }
            Ok(())
        })?;
        Ok(sample)
    }
}

/// The quoted cell at the start of `text`, in which two quotes mean one, and what follows it.
fn unquote(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += 2 + text[end + 1..].find('"')?;
    }
    let cell = text[1..end - 1].trim();
    let cell = if cell.contains('"') { cell.replace("\"\"", "\"").into() } else { cell.into() };
    Some((cell, &text[end..]))
}
