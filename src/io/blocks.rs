//! The body of a file, parsed in parallel in blocks of whole lines.

use super::lines::{Line, Lines};
use super::numbers::Number;
use crate::Result;
use crate::host::tasks;
use atoi_simd::parse_prefix_pos;
use memchr::{memchr, memchr_iter};
use std::path::Path;

const BLOCK_BYTES: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Block<'a> {
    bytes: &'a [u8],
    first_line: u64,
    path: &'a Path,
}

impl Lines<'_> {
    /// Parses the rest of the file, and gives each block's result to `absorb` in order.
    pub fn parse_rest<P: Send>(
        &mut self,
        parse: &(dyn Fn(Block) -> Result<P> + Sync),
        absorb: &mut dyn FnMut(Block, P) -> Result<()>,
    ) -> Result<()> {
        let mut text = Vec::new();
        let batch = 8 * BLOCK_BYTES * rayon::current_num_threads().min(16);
        while self.read_whole_lines(batch, &mut text)? {
            let mut rest = &text[..];
            let mut blocks = Vec::new();
            while !rest.is_empty() {
                let least = rest.len().min(BLOCK_BYTES);
                let end = memchr(b'\n', &rest[least..]).map_or(rest.len(), |at| least + at + 1);
                let bytes = rest.split_off(..end).expect("within the rest");
                blocks.push(Block { bytes, first_line: self.number + 1, path: self.path });
                let lines =
                    memchr_iter(b'\n', bytes).count() + usize::from(!bytes.ends_with(b"\n"));
                self.number += lines as u64;
            }
            let parts = tasks::map(blocks.len(), &|number| parse(blocks[number]));
            blocks.into_iter().zip(parts).try_for_each(|(block, part)| absorb(block, part?))?;
        }
        Ok(())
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
}

impl Block<'_> {
    /// Gives `rows` each line that is not blank. Those that are plain take a shortcut.
    pub fn parse<R: Rows>(self, spelling: Option<Spelling>, mut rows: R) -> Result<R> {
        let mut rest = self.bytes;
        let mut number = self.first_line;
        while !rest.is_empty() {
            if let Some(spelling) = spelling
                && let Some((ends, weight, after)) = spelling.parse(rest)
                && rows.plain(ends, weight)
            {
                rest = after;
            } else {
                let end = memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
                let line = Line::new(&rest[..end], number, self.path)?;
                if !line.text.is_empty() {
                    rows.line(line)?;
                }
                rest = &rest[end..];
            }
            number += 1;
        }
        Ok(rows)
    }
}
