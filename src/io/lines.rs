//! A file's lines that are not blank, and errors that name them.

use crate::graph::{Unreadable, WeightColumn};
use crate::{Error, Result};
use std::io::{BufRead, BufReader, Read};
use std::mem::take;
use std::num::IntErrorKind;
use std::path::Path;

pub struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    pub path: &'a Path,
    bytes: Vec<u8>,
    /// Of the line last read.
    pub number: u64,
    /// That line has only been peeked at.
    is_pending: bool,
}

/// A line's text, without the white space at its end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
    path: &'a Path,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a, path: &'a Path) -> Self {
        let source = BufReader::with_capacity(1 << 16, Box::new(source) as Box<dyn Read>);
        Self { source, path, bytes: Vec::new(), number: 0, is_pending: false }
    }

    /// An error at the line last read.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Line { text: "", number: self.number.max(1), path: self.path }.error(cause)
    }

    pub fn peek(&mut self) -> Result<Option<&str>> {
        self.is_pending = self.next()?.is_some();
        Ok(self.is_pending.then_some(self.current()?.text))
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        while !take(&mut self.is_pending) {
            let mut bytes = take(&mut self.bytes);
            if !self.read_whole_lines(0, &mut bytes)? {
                return Ok(None);
            }
            (self.bytes, self.number) = (bytes, self.number + 1);
            self.is_pending = !self.current()?.text.is_empty();
        }
        self.current().map(Some)
    }

    fn current(&self) -> Result<Line<'_>> {
        Line::new(&self.bytes, self.number, self.path)
    }

    /// Reads `least` bytes and the rest of a line in place of `bytes`, and says if there were any.
    pub fn read_whole_lines(&mut self, least: usize, bytes: &mut Vec<u8>) -> Result<bool> {
        bytes.clear();
        (self.source.by_ref().take(least as u64).read_to_end(bytes))
            .and_then(|_| self.source.read_until(b'\n', bytes))
            .map_err(|cause| Error::Io { path: self.path.into(), cause })?;
        Ok(!bytes.is_empty())
    }
}

/// A cell for a message: quoted, escaped and of bounded length.
pub fn quoted(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}

impl<'a> Line<'a> {
    pub fn new(bytes: &'a [u8], number: u64, path: &'a Path) -> Result<Self> {
        let blank = Self { text: "", number, path };
        let text = str::from_utf8(bytes).map_err(|_| {
            blank.error("this is not UTF-8 text; only a file named .gz is unzipped")
        })?;
        let text = text.trim_start_matches('\u{feff}').trim_end();
        // Otherwise a file of such lines would pass for one long comment, or for one edge.
        if text.contains('\r') {
            return Err(blank.error("lines end in CR alone, where LF or CRLF is needed"));
        }
        Ok(Self { text, ..blank })
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::Malformed { path: self.path.into(), line: self.number, cause: cause.into() }
    }

    pub fn starts_with(&self, marks: &[char]) -> bool {
        self.text.trim_start().starts_with(marks)
    }

    pub fn whole_number(&self, what: &str, cell: Option<&str>) -> Result<u64> {
        let cell = cell.ok_or_else(|| self.error(format!("the {what} is missing")))?;
        cell.parse().map_err(|_| {
            self.error(format!(
                "the {what} {} is not a whole number from 0 to 2^64 - 1",
                quoted(cell)
            ))
        })
    }

    /// Makes a column's first flaw the error for whoever needs its weights.
    pub fn spoil(&self, weights: &mut WeightColumn, cause: String) {
        if !matches!(weights, WeightColumn::Unreadable(_)) {
            let (path, line) = (self.path.into(), self.number);
            *weights = WeightColumn::Unreadable(Unreadable { path, line, cause });
        }
    }
}

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

impl Number {
    /// Fails with the cause, for a message.
    pub fn weight(cell: Option<&str>) -> Result<Self, String> {
        let text = cell.unwrap_or_default();
        match text.parse::<i64>() {
            Ok(integer) => Ok(Self::Integer(integer)),
            // As a real it would be rounded, and integer weights promise exact distances.
            Err(error)
                if matches!(
                    error.kind(),
                    IntErrorKind::PosOverflow | IntErrorKind::NegOverflow
                ) && !text.contains(['.', 'e', 'E']) =>
            {
                Err(format!("the weight {} does not fit a 64-bit integer", quoted(text)))
            }
            Err(_) => Self::real(cell),
        }
    }

    /// Like [`weight`](Self::weight), for a file that declares its weights real.
    pub fn real(cell: Option<&str>) -> Result<Self, String> {
        let cell = cell.filter(|cell| !cell.is_empty()).ok_or("the weight is missing")?;
        match cell.parse::<f64>() {
            Ok(real) if real.is_finite() => Ok(Self::Real(real)),
            _ => Err(format!("the weight {} is not a finite number", quoted(cell))),
        }
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Integer(integer) => integer.checked_neg().map(Self::Integer),
            Self::Real(real) => Some(Self::Real(-real)),
        }
    }

    #[inline(always)]
    pub fn push_onto(self, weights: &mut WeightColumn) {
        match self {
            Self::Integer(integer) => weights.push_integer(integer),
            Self::Real(real) => weights.push_real(real),
        }
    }
}
