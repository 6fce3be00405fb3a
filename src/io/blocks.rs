//! The body of a file, parsed in parallel in blocks of whole lines.

use super::lines::{LONGEST_LINE, Line, Lines};
use super::numbers::Number;
use super::records::OpenRecord;
use crate::Result;
use crate::base::cancellation;
use crate::host::tasks;
use atoi_simd::parse_prefix_pos;
use memchr::{memchr, memchr_iter};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const BLOCK_BYTES: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// From its start to the end of its batch, since a quoted cell may go on past its own end.
    bytes: &'a [u8],
    len: usize,
    first_line: u64,
    path: &'a Path,
    /// Set by parsing: the bytes of its rows. They are fewer than `len` if the batch ends inside one.
    parsed: &'a AtomicUsize,
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

impl Lines<'_> {
    /// Parses the rest of the file, and gives each block's result to `absorb` in order.
    pub fn parse_rest<P: Send>(
        &mut self,
        parse: &(dyn Fn(Block) -> Result<P> + Sync),
        absorb: &mut dyn FnMut(Block, P) -> Result<()>,
    ) -> Result<()> {
        let mut text = Vec::new();
        // The start of a row that the last batch ended in.
        let mut unfinished = Vec::new();
        let batch = 8 * BLOCK_BYTES * rayon::current_num_threads().min(16);
        // Reading ever more keeps a row that never ends from being scanned ever again.
        while unfinished.len() <= LONGEST_LINE
            && self.read_whole_lines(batch.max(unfinished.len()), &mut text)?
        {
            cancellation::check()?;
            if !text.ends_with(b"\n") {
                text.push(b'\n');
            }
            self.number -= count_lines(&unfinished);
            text.splice(..0, unfinished);
            let done = self.parse_batch(&text, parse, absorb)?;
            unfinished = text[done..].to_vec();
        }
        if !unfinished.is_empty() {
            let line = Line::blank(self.number + 1 - count_lines(&unfinished), self.path);
            return Err(line.error("a quote is not closed"));
        }
        Ok(())
    }

    /// Returns the bytes of the rows that end in this text.
    fn parse_batch<P: Send>(
        &mut self,
        text: &[u8],
        parse: &(dyn Fn(Block) -> Result<P> + Sync),
        absorb: &mut dyn FnMut(Block, P) -> Result<()>,
    ) -> Result<usize> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let least = text.len().min(start + BLOCK_BYTES);
            let end = memchr(b'\n', &text[least..]).map_or(text.len(), |at| least + at + 1);
            spans.push(std::mem::replace(&mut start, end)..end);
        }
        let lines = tasks::map(spans.len(), &|number| count_lines(&text[spans[number].clone()]));
        let parsed: Vec<_> = spans.iter().map(|_| AtomicUsize::new(0)).collect();
        let mut blocks = Vec::new();
        for ((span, lines), parsed) in spans.iter().zip(lines).zip(&parsed) {
            blocks.push(Block {
                bytes: &text[span.start..],
                len: span.len(),
                first_line: self.number + 1,
                path: self.path,
                parsed,
            });
            self.number += lines;
        }

        // Each block is parsed as if it started with a row. One that starts inside a cell is parsed again.
        let parts = tasks::map(blocks.len(), &|number| parse(blocks[number]));
        let mut done = 0;
        for ((mut block, mut part), span) in blocks.into_iter().zip(parts).zip(spans) {
            if done >= span.end {
                continue;
            }
            if done > span.start {
                let first_line = block.first_line + count_lines(&text[span.start..done]);
                block = Block { bytes: &text[done..], len: span.end - done, first_line, ..block };
                part = parse(block);
            }
            absorb(block, part?)?;
            done += block.parsed.load(Relaxed);
            if done < span.end {
                break;
            }
        }
        Ok(done)
    }
}

/// How the plainest rows of a file are spelt: a prefix, two ids and perhaps a weight, with one
/// separator between them and nothing else.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub prefix: Option<&'static [u8; 2]>,
    pub separator: u8,
    pub has_weight: bool,
}

impl Spelling {
    /// The row at the start of `bytes`, if it is plain, and what follows its line.
    #[inline(always)]
    fn parse(self, bytes: &[u8]) -> Option<([u64; 2], Option<Number>, &[u8])> {
        #[inline(always)]
        fn digits(bytes: &[u8]) -> Option<(u64, &[u8])> {
            let (number, len) = parse_prefix_pos::<u64, false>(bytes).ok()?;
            // What a leading zero means is the format's to say.
            ((len == 1) | (bytes[0] != b'0')).then(|| (number, &bytes[len..]))
        }
        #[inline(always)]
        fn next_line(bytes: &[u8]) -> Option<&[u8]> {
            bytes.strip_prefix(b"\n").or_else(|| bytes.strip_prefix(b"\r\n"))
        }
        let (source, rest) =
            digits(self.prefix.map_or(Some(bytes), |mark| bytes.strip_prefix(mark))?)?;
        let (target, rest) = digits(rest.strip_prefix(&[self.separator])?)?;
        if !self.has_weight {
            return Some(([source, target], None, next_line(rest)?));
        }
        let cell = rest.strip_prefix(&[self.separator])?;
        if let Some((whole, rest)) = digits(cell)
            && let (Ok(integer), Some(rest)) = (whole.try_into(), next_line(rest))
        {
            return Some(([source, target], Some(Number::Integer(integer)), rest));
        }
        let (cell, rest) = cell.split_at(memchr::memchr2(b'\n', b'\r', cell)?);
        let weight = Number::weight(Some(str::from_utf8(cell).ok()?)).ok()?;
        Some(([source, target], Some(weight), next_line(rest)?))
    }
}

/// What a format makes of a block's rows.
pub trait Rows {
    /// Takes a plain row, or leaves it to [`line`](Self::line), which alone reports errors.
    fn plain(&mut self, ends: [u64; 2], weight: Option<Number>) -> bool;
    fn line(&mut self, line: Line) -> Result<()>;
    /// The row that starts on this line, if it goes on past it.
    fn open_record(&self, _line: Line) -> Option<OpenRecord> {
        None
    }
}

impl Block<'_> {
    /// Gives `rows` each line that is not blank. Those that are plain take a shortcut.
    pub fn parse<R: Rows>(self, spelling: Option<Spelling>, mut rows: R) -> Result<R> {
        let mut rest = self.bytes;
        let mut number = self.first_line;
        let beyond = self.bytes.len() - self.len;
        while rest.len() > beyond {
            if let Some(spelling) = spelling
                && let Some((ends, weight, after)) = spelling.parse(rest)
                && rows.plain(ends, weight)
            {
                rest = after;
            } else {
                let mut end = memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
                let mut line = Line::new(&rest[..end], number, self.path)?;
                if let Some(mut record) = rows.open_record(line) {
                    let Some(more) = record.end_in(&rest[end..]) else { break };
                    line = Line::new(&rest[..end + more], number, self.path)?;
                    number += count_lines(&rest[end..end + more]);
                    end += more;
                }
                if !line.text.is_empty() {
                    rows.line(line)?;
                }
                rest = &rest[end..];
            }
            number += 1;
        }
        self.parsed.store(self.bytes.len() - rest.len(), Relaxed);
        Ok(rows)
    }
}
