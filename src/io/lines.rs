//! A file's lines that are not blank, and errors that name them.

use super::Compression;
use super::records::OpenRecord;
use crate::graph::Unreadable;
use crate::host::memory::zeroed;
use crate::host::tasks;
use crate::{Error, Result};
use memchr::{memchr, memchr_iter};
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::mem::take;
use std::path::Path;

/// It holds the neighbours of any published graph's hub.
pub const LONGEST_LINE: usize = 256 << 20;
const BUFFER: usize = 1 << 16;
pub const NOT_UTF8: &str = "this is not UTF-8 text; save it as UTF-8";

/// A source's first bytes, and then the rest.
type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

pub struct Lines<'a> {
    /// The unpacked bytes.
    pub source: BufReader<Peeked<Box<dyn Read + 'a>>>,
    pub path: &'a Path,
    pub compression: Option<Compression>,
    bytes: Vec<u8>,
    /// Of the line last read.
    pub number: u64,
}

/// A line's text, without the white space at its end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
    path: &'a Path,
}

/// A line that is held while later ones are read.
pub struct KeptLine<'a> {
    text: String,
    place: Line<'a>,
}

impl KeptLine<'_> {
    pub fn line(&self) -> Line<'_> {
        Line { text: &self.text, ..self.place }
    }
}

impl<'a> Lines<'a> {
    pub fn new(mut source: impl Read + 'a, path: &'a Path) -> Result<Self> {
        let mut start = Vec::new();
        let failed = |cause| Error::Io { path: path.into(), cause };
        source.by_ref().take(4).read_to_end(&mut start).map_err(failed)?;
        if let (Some(named), []) = (Compression::of_name(path), &start[..]) {
            let cause = format!("the file is empty, which no {named} file is; get it again");
            return Err(Line::blank(1, path).error(cause));
        }
        let compression = Compression::of_start(&start);
        let source = Cursor::new(start).chain(source);
        let unpacked = match compression {
            Some(compression) => compression.unpack(source).map_err(failed)?,
            None => Box::new(source),
        };
        Self::unpacked(unpacked, path, compression)
    }

    /// For a part of a text that is not packed.
    pub fn of_text(source: impl Read + 'a, path: &'a Path) -> Result<Self> {
        Self::unpacked(Box::new(source), path, None)?.with_any_line_ends()
    }

    /// For bytes that were packed this way, and are no longer.
    pub fn unpacked(
        source: Box<dyn Read + 'a>,
        path: &'a Path,
        compression: Option<Compression>,
    ) -> Result<Self> {
        let source = BufReader::with_capacity(BUFFER, Cursor::default().chain(source));
        let mut lines = Self { source, path, compression, bytes: Vec::new(), number: 0 };
        let (head, rest) = lines.source.get_mut().get_mut();
        match rest.take(BUFFER as u64).read_to_end(head.get_mut()) {
            Ok(_) => Ok(lines),
            Err(cause) => Err(lines.failure(cause, lines.head())),
        }
    }

    /// For text. A CR alone then ends a line too. Nothing must have been read yet.
    pub fn with_any_line_ends(self) -> Result<Self> {
        let source = Box::new(LineEnds(self.source));
        Self::unpacked(source, self.path, self.compression)
    }

    /// The first bytes, which stay to be read.
    pub fn head(&self) -> &[u8] {
        self.source.get_ref().get_ref().0.get_ref()
    }

    /// The sound lines at the start of the [`head`](Self::head).
    pub fn first_lines(&self) -> impl Iterator<Item = Line<'_>> {
        let numbered = self.head().split(|&byte| byte == b'\n').zip(1..);
        let lines = numbered.map_while(|(bytes, number)| Line::new(bytes, number, self.path).ok());
        lines.filter(|line| !line.text.is_empty())
    }

    /// An error at the line last read.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Line::blank(self.number.max(1), self.path).error(cause)
    }

    /// The line that goes on after `bytes`, which follow the line last read.
    fn line_after(&self, bytes: &[u8]) -> Line<'a> {
        Line::blank(self.number + 1 + memchr_iter(b'\n', bytes).count() as u64, self.path)
    }

    /// `bytes` were read before it, after the line last read.
    pub fn failure(&self, cause: io::Error, bytes: &[u8]) -> Error {
        let is_the_systems =
            cause.raw_os_error().is_some() || cause.kind() == io::ErrorKind::OutOfMemory;
        match self.compression {
            Some(compression) if !is_the_systems => self.line_after(bytes).error(format!(
                "the {compression} data is cut short or damaged ({cause}); get the file again"
            )),
            _ => Error::Io { path: self.path.into(), cause },
        }
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        while let Some(line) = self.next_even_if_blank()? {
            if !line.text.is_empty() {
                return self.current().map(Some);
            }
        }
        Ok(None)
    }

    pub fn next_even_if_blank(&mut self) -> Result<Option<Line<'_>>> {
        let mut bytes = take(&mut self.bytes);
        if !self.read_whole_lines(0, &mut bytes)? {
            return Ok(None);
        }
        self.bytes = bytes;
        self.number += 1;
        self.current().map(Some)
    }

    /// Completes the line last read, which `kept` is, if it ends inside quotes.
    pub fn finish_record(&mut self, kept: &mut KeptLine, record: Option<OpenRecord>) -> Result<()> {
        let Some(mut record) = record else { return Ok(()) };
        let mut bytes = self.bytes.clone();
        while bytes.len() <= LONGEST_LINE && self.next_even_if_blank()?.is_some() {
            bytes.extend(&self.bytes);
            if record.end_in(&self.bytes).or_else(|| record.end_in(b"\n")).is_some() {
                kept.text = Line::new(&bytes, kept.place.number, self.path)?.text.into();
                return Ok(());
            }
        }
        Err(kept.place.error("a quote is not closed"))
    }

    /// Appends the next lines to a text, and says if there were any.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        let mut bytes = take(&mut self.bytes);
        let has_more = self.read_whole_lines(BUFFER, &mut bytes)?;
        let more = str::from_utf8(&bytes)
            .map_err(|error| self.line_after(&bytes[..error.valid_up_to()]).error(NOT_UTF8))?;
        text.push_str(more);
        self.number += memchr_iter(b'\n', &bytes).count() as u64;
        self.bytes = bytes;
        Ok(has_more)
    }

    /// The next line that `skips` does not rule out.
    pub fn next_kept(
        &mut self,
        skips: impl Fn(Line) -> Result<bool>,
    ) -> Result<Option<KeptLine<'a>>> {
        let path = self.path;
        while let Some(line) = self.next()? {
            if !skips(line)? {
                let place = Line::blank(line.number, path);
                return Ok(Some(KeptLine { text: line.text.into(), place }));
            }
        }
        Ok(None)
    }

    fn current(&self) -> Result<Line<'_>> {
        Line::new(&self.bytes, self.number, self.path)
    }

    /// Reads in place of `bytes`. Unlike `read_to_end`, it asks for all at once, and writes no zeros.
    fn read_up_to(&mut self, most: usize, bytes: &mut Vec<u8>) -> Result<()> {
        if bytes.len() < most {
            *bytes = zeroed("bytes", most + 2 * BUFFER)?;
        }
        bytes.truncate(most);
        let mut len = 0;
        while len < most {
            match self.source.read(&mut bytes[len..]) {
                Ok(0) => break,
                Ok(more) => len += more,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(self.failure(cause, &bytes[..len])),
            }
        }
        bytes.truncate(len);
        Ok(())
    }

    /// Reads `least` bytes and the rest of a line in place of `bytes`, and says if there were any.
    pub fn read_whole_lines(&mut self, least: usize, bytes: &mut Vec<u8>) -> Result<bool> {
        self.read_up_to(least, bytes)?;
        let line_start = memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1);
        loop {
            let count = bytes.len() as u64;
            bytes.try_reserve(BUFFER).map_err(|_| Error::OutOfMemory { what: "bytes", count })?;
            let outcome = self.source.by_ref().take(BUFFER as u64).read_until(b'\n', bytes);
            let len = outcome.map_err(|cause| self.failure(cause, bytes))?;
            if bytes.len() - line_start > LONGEST_LINE {
                let cause = format!("it is longer than the limit of {} MiB", LONGEST_LINE >> 20);
                return Err(self.line_after(&bytes[..line_start]).error(cause));
            }
            if len == 0 || bytes.ends_with(b"\n") {
                return Ok(!bytes.is_empty());
            }
        }
    }
}

/// Turns each CR that no LF follows into an LF.
struct LineEnds<R>(R);

impl<R: BufRead> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const BYTES_PER_TASK: usize = 1 << 20;

        let len = self.0.read(buffer)?;
        let bytes = &mut buffer[..len];
        let mut followers: Vec<_> =
            bytes.iter().copied().step_by(BYTES_PER_TASK).skip(1).map(Some).collect();
        followers.push(if bytes.ends_with(b"\r") {
            self.0.fill_buf()?.first().copied()
        } else {
            None
        });
        tasks::for_chunks(bytes, BYTES_PER_TASK, &|start, piece| {
            let mut next = 0;
            while let Some(found) = memchr(b'\r', &piece[next..]) {
                next += found + 1;
                if piece.get(next).copied().or(followers[start / BYTES_PER_TASK]) != Some(b'\n') {
                    piece[next - 1] = b'\n';
                }
            }
        });
        Ok(len)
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
    pub fn blank(number: u64, path: &'a Path) -> Self {
        Self { text: "", number, path }
    }

    pub fn new(bytes: &'a [u8], number: u64, path: &'a Path) -> Result<Self> {
        let blank = Self::blank(number, path);
        // With its zeros, UTF-16 would pass for labels.
        let text = str::from_utf8(bytes).ok().filter(|_| memchr(0, bytes).is_none());
        let text = text.ok_or_else(|| {
            blank.error(
                "this is not UTF-8 text; save it as UTF-8, \
                 or unpack it if it is an archive other than gzip or zstd",
            )
        })?;
        let text = text.trim_start_matches('\u{feff}').trim_end();
        Ok(Self { text, ..blank })
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::Malformed { path: self.path.into(), line: self.number, cause: cause.into() }
    }

    /// An error that waits until weights are needed.
    pub fn flaw(&self, cause: String) -> Unreadable {
        Unreadable::Flawed { path: self.path.into(), line: self.number, cause }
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
}
