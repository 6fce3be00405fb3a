//! Numbering the rounds of a visit on one thread, while they are too small to share.
//!
//! A round takes two passes over scratch that the rounds share. The first numbers the frontier and
//! copies its neighbours, and the second admits those that are new.

use super::bits::{bit, is_set, ones, pack};
use super::memory::{HostArray, prefetch};
use super::quads::{Padded, QUAD};
use super::rows::{span, stays_in_cache};
use super::storage::insert_each;
use super::{Cpu, accelerated};
use crate::Result;
use crate::backend::matrix::Pattern;
use crate::backend::vector::{Form, VectorData};
use std::ops::Range;

/// A row of up to this many entries is copied whole, with whatever follows it.
const SHORT: usize = 2 * QUAD;
/// The rows by which loading runs ahead.
const AHEAD: usize = 12;
/// The entries of a long row that are sifted at a time.
const PIECE: usize = 256;
/// With fewer indices, a vector stays in the cache.
const FITS_THE_CACHE: usize = 1 << 19;

/// A round that is about to be pushed.
#[derive(Clone, Copy)]
pub struct Round {
    pub rows: usize,
    pub entries: usize,
    /// The entries that an ordinary push would take as long for.
    pub cost: usize,
}

impl Cpu {
    /// Advances a listed `frontier`, which `out` holds as `number`, and gives each new one the next
    /// number, for as long as the rounds are small and `goes_on` accepts them.
    pub fn number_rounds(
        &self,
        (out, frontier): (&mut VectorData<u32>, &mut VectorData<u32>),
        pattern: &Pattern,
        number: u32,
        goes_on: &mut dyn FnMut(Round) -> bool,
    ) -> Result<()> {
        let most = most_entries_in_a_small_round(pattern.rows).min(pattern.entries);
        let seeds = frontier.support.list.host();
        if seeds.len() > most {
            return Ok(());
        }
        let mut scratch = HostArray::unspecified("vector entries", 2 * (most + PIECE))?;
        let (rows, neighbours) = scratch.split_at_mut(most + PIECE);
        rows[..seeds.len()].copy_from_slice(seeds);
        out.support.change_to(Form::Bitmap);
        assert!(out.support.len == pattern.columns);
        let mut search = Search {
            offsets: pattern.offsets.host(),
            indices: pattern.indices.host(),
            numbers: out.values.host_mut(),
            seen: out.support.bits.host_mut(),
            rows,
            neighbours,
            long_rows: Vec::new(),
            marks: Vec::new(),
        };
        let (start, goes_on) =
            ((seeds.len(), number), &mut |round: Round| round.entries <= most && goes_on(round));
        let (count, has_advanced) = match stays_in_cache(pattern.offsets.host()) {
            true => accelerated(
                #[inline(always)]
                || search.run::<false>(start, goes_on),
            ),
            false => accelerated(
                #[inline(always)]
                || search.run::<true>(start, goes_on),
            ),
        };
        if has_advanced {
            frontier.support.reset(false)?;
            frontier.support.change_to(frontier.support.form_for(count));
            insert_each(frontier, scratch[..count].iter().map(|&row| (row, 1)));
        }
        Ok(())
    }
}

/// A larger round is worth sharing among the threads, or keeping as a bitmap, whose indices come
/// in order. That order matters less while the vectors fit the cache.
fn most_entries_in_a_small_round(rows: usize) -> usize {
    let for_one_thread = if rows < FITS_THE_CACHE { 1 << 21 } else { 1 << 18 };
    (for_one_thread / rayon::current_num_threads()).max(1 << 15)
}

struct Search<'a> {
    offsets: &'a [u32],
    indices: &'a [u32],
    numbers: &'a mut [u32],
    seen: &'a mut [u32],
    /// The frontier.
    rows: &'a mut [u32],
    /// The columns of its short rows.
    neighbours: &'a mut [u32],
    long_rows: Vec<Range<usize>>,
    /// A byte for each column, from the first round that is dense.
    marks: Vec<[u8; 32]>,
}

impl Search<'_> {
    /// Returns the size of the last frontier, and whether that is a new one.
    #[inline(always)]
    fn run<const PREFETCHES: bool>(
        &mut self,
        (mut count, mut number): (usize, u32),
        goes_on: &mut impl FnMut(Round) -> bool,
    ) -> (usize, bool) {
        let (padded, mut has_advanced) = (Padded::new(self.indices), false);
        loop {
            let short = self.number_and_copy::<PREFETCHES>(count, number, &padded);
            let entries = short + self.long_rows.iter().map(Range::len).sum::<usize>();
            let columns = self.numbers.len();
            let is_dense = columns < FITS_THE_CACHE && entries > columns / 8;
            let cost = if is_dense { entries / 2 } else { entries };
            if count == 0 || !goes_on(Round { rows: count, entries, cost }) {
                return (count, has_advanced);
            }
            count = if is_dense { self.admit_by_marking(short) } else { self.admit_in_turn(short) };
            (number, has_advanced) = (number.saturating_add(1), true);
        }
    }

    /// Makes the new neighbours the frontier, and returns their number.
    #[inline(always)]
    fn admit_in_turn(&mut self, short: usize) -> usize {
        let mut count = admit(self.rows, 0, self.seen, &self.neighbours[..short]);
        // Most of a long row has been seen, and reading alone finds that faster.
        let (sifted, seen) = (&mut self.neighbours[..PIECE], &mut *self.seen);
        let mut kept = 0;
        for span in self.long_rows.drain(..) {
            for piece in self.indices[span].chunks(PIECE / 2) {
                for &column in piece {
                    sifted[kept % PIECE] = column;
                    kept += usize::from(!is_set(seen, column as usize));
                }
                if kept >= PIECE / 2 {
                    count = admit(self.rows, count, seen, &sifted[..std::mem::take(&mut kept)]);
                }
            }
        }
        admit(self.rows, count, seen, &sifted[..kept])
    }

    /// The same for a dense round. Writing a byte waits for nothing, and the frontier comes sorted.
    #[inline(always)]
    fn admit_by_marking(&mut self, short: usize) -> usize {
        self.marks.resize(self.seen.len(), [0; 32]);
        let marks = self.marks.as_flattened_mut();
        let long_rows = self.long_rows.drain(..).map(|span| &self.indices[span]);
        for columns in long_rows.chain([&self.neighbours[..short]]) {
            let mut mark = |column: u32| marks[column as usize] = u8::MAX;
            // A mark may be made twice, so the last eight can overlap those before.
            let Some(&last) = columns.last_chunk::<SHORT>() else {
                columns.iter().copied().for_each(mark);
                continue;
            };
            for &eight in columns.as_chunks::<SHORT>().0 {
                eight.into_iter().for_each(&mut mark);
            }
            last.into_iter().for_each(mark);
        }
        // Old marks stay, since they have all been seen.
        let mut count = 0;
        for (word, (seen, marks)) in self.seen.iter_mut().zip(&self.marks).enumerate() {
            let new = pack(marks) & !*seen;
            *seen |= new;
            for column in ones(word, new) {
                self.rows[count] = column as u32;
                count += 1;
            }
        }
        count
    }

    /// Returns the number of entries in the short rows. They are all copied unless the round is
    /// too large.
    #[inline(always)]
    fn number_and_copy<const PREFETCHES: bool>(
        &mut self,
        count: usize,
        number: u32,
        padded: &Padded<u32>,
    ) -> usize {
        let (offsets, rows, numbers) = (self.offsets, &self.rows[..count], &mut *self.numbers);
        let (neighbours, mut end) = (&mut *self.neighbours, 0);
        for (slot, &row) in rows.iter().enumerate() {
            if PREFETCHES && slot + 2 * AHEAD < count {
                let (near, far) = (rows[slot + AHEAD] as usize, rows[slot + 2 * AHEAD] as usize);
                prefetch(offsets.as_ptr(), far);
                prefetch(numbers.as_ptr(), far);
                prefetch(self.indices.as_ptr(), offsets[near] as usize);
                prefetch(self.indices.as_ptr(), offsets[near] as usize + SHORT - 1);
            }
            numbers[row as usize] = number;
            let span = span(offsets, row as usize);
            let len = span.end - span.start;
            if len > SHORT {
                self.long_rows.push(span);
                continue;
            }
            if let Some(room) = neighbours.get_mut(end..end + SHORT) {
                room.copy_from_slice(padded.from::<SHORT>(span.start));
            }
            end += len;
        }
        end
    }
}

/// Adds the `columns` that are not yet `seen` to the first `count` of `rows`, and returns the new
/// count.
#[inline(always)]
fn admit(rows: &mut [u32], mut count: usize, seen: &mut [u32], columns: &[u32]) -> usize {
    assert!(count + columns.len() <= rows.len());
    for &column in columns {
        // SAFETY: the count grows by at most one a column, and `seen` has a bit for every column.
        let (slot, word) = unsafe {
            (rows.get_unchecked_mut(count), seen.get_unchecked_mut(column as usize / 32))
        };
        count += usize::from(*word & bit(column as usize) == 0);
        *word |= bit(column as usize);
        *slot = column;
    }
    count
}
