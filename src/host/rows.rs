//! A matrix as slices on the host.

use super::memory::{prefetch, zeroed};
use super::quads::{Padded, Quads};
use crate::Result;
use crate::algebra::Scalar;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct HostRows<'a, T> {
    pub offsets: &'a [u32],
    pub indices: &'a [u32],
    pub values: &'a [T],
    /// And-ed with an entry's position to find its value: zero for a uniform matrix.
    pub value_mask: usize,
}

/// Turns counts into running totals.
pub fn accumulate_in_place(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// The positions of a row's entries.
#[inline(always)]
pub fn span(offsets: &[u32], row: usize) -> Range<usize> {
    let ends = &offsets[row..row + 2];
    ends[0] as usize..ends[1] as usize
}

/// How many of some sorted elements are below `key`, in time that follows the answer's logarithm.
#[inline(always)]
pub fn count_below(sorted: &[u32], key: u32) -> usize {
    // Counting among a few takes no branch.
    const NEAR: usize = 8;
    let Some(near) = sorted.first_chunk::<NEAR>() else {
        return sorted.iter().filter(|&&element| element < key).count();
    };
    if near[NEAR - 1] >= key {
        return near.iter().filter(|&&element| element < key).count();
    }
    let mut end = 2 * NEAR;
    while end < sorted.len() && sorted[end - 1] < key {
        end *= 2;
    }
    end / 2 + sorted[end / 2..end.min(sorted.len())].partition_point(|&element| element < key)
}

/// Whether a matrix is so small that prefetching it is wasted.
pub fn stays_in_cache(offsets: &[u32]) -> bool {
    // That many rows and entries take 512 KiB, which fits a core's second-level cache.
    const WORDS_THAT_FIT: usize = 1 << 17;
    offsets.len() + (offsets[offsets.len() - 1] as usize) < WORDS_THAT_FIT
}

/// For a loop over scattered `rows` that has come to `slot`, starts to load those that follow.
#[inline(always)]
pub fn prefetch_ahead(rows: &[u32], slot: usize, offsets: &[u32], indices: &[u32]) {
    const AHEAD: usize = 12;
    if let Some(&[near, .., far]) = rows.get(slot + AHEAD..=slot + 2 * AHEAD) {
        prefetch(offsets.as_ptr(), far as usize);
        let start = offsets[near as usize] as usize;
        prefetch(indices.as_ptr(), start);
        prefetch(indices.as_ptr(), start + 15);
    }
}

pub const BATCH: usize = 1024;

/// Calls `visit` with batches of `positions`: the first of each, and the row of every entry in it.
/// A batch starts a whole number of words after the first.
#[inline(always)]
pub fn for_batches_in(
    offsets: &[u32],
    positions: Range<usize>,
    mut visit: impl FnMut(usize, &[u32]),
) {
    for_keyed_batches_in(offsets, positions, |_| (), |start, rows, _| visit(start, rows));
}

/// [`for_batches_in`], which also gives each entry the key of its row.
#[inline(always)]
pub fn for_keyed_batches_in<K: Copy>(
    offsets: &[u32],
    positions: Range<usize>,
    key: impl Fn(usize) -> K,
    mut visit: impl FnMut(usize, &[u32], &[K]),
) {
    // A row writes this many places at once, and the next overwrites what is too much.
    const STRIDE: usize = 4;
    if positions.is_empty() {
        return;
    }
    let mut last = offsets.partition_point(|&offset| offset as usize <= positions.start) - 1;
    let mut rows = [0; BATCH + STRIDE];
    let mut keys = [key(last); BATCH + STRIDE];
    for start in positions.clone().step_by(BATCH) {
        let len = BATCH.min(positions.end - start);
        let mut at = 0;
        for (row, &end) in (last..).zip(&offsets[last + 1..]) {
            let end = (end as usize - start).min(len);
            let key = key(row);
            loop {
                rows[at % BATCH..][..STRIDE].fill(row as u32);
                keys[at % BATCH..][..STRIDE].fill(key);
                at += STRIDE;
                if at >= end {
                    break;
                }
            }
            (at, last) = (end, row);
            if end == len {
                break;
            }
        }
        visit(start, &rows[..len], &keys[..len]);
    }
}

/// Calls `visit` with each row that has entries in a range of positions, and with those positions.
#[inline(always)]
pub fn for_rows_in(
    offsets: &[u32],
    positions: Range<usize>,
    mut visit: impl FnMut(usize, Range<usize>),
) {
    let first = offsets.partition_point(|&offset| offset as usize <= positions.start) - 1;
    for row in (first..offsets.len() - 1).take_while(|&row| (offsets[row] as usize) < positions.end)
    {
        let span = span(offsets, row);
        if !span.is_empty() {
            visit(row, span.start.max(positions.start)..span.end.min(positions.end));
        }
    }
}

/// Calls `visit` with each of some positions of one pattern, the first position of the other that
/// is not before it, and whether the two are the same. A pattern is its offsets and its indices.
#[inline(always)]
pub fn for_each_beside(
    (offsets, columns): (&[u32], &[u32]),
    (other_offsets, other_columns): (&[u32], &[u32]),
    positions: Range<usize>,
    mut visit: impl FnMut(usize, usize, bool),
) {
    for_rows_in(offsets, positions, |row, positions| {
        let mut rest = span(other_offsets, row);
        for at in positions {
            rest.start += count_below(&other_columns[rest.clone()], columns[at]);
            visit(at, rest.start, other_columns[rest.clone()].first() == Some(&columns[at]));
        }
    });
}

impl<'a, T: Scalar> HostRows<'a, T> {
    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<usize> {
        span(self.offsets, row)
    }

    pub fn structure(&self) -> (&'a [u32], &'a [u32]) {
        (self.offsets, self.indices)
    }

    /// Each entry's position and column.
    #[inline(always)]
    pub fn columns(&self, span: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        span.clone().zip(self.indices[span].iter().map(|&column| column as usize))
    }

    #[inline(always)]
    pub fn value(&self, position: usize) -> T {
        self.values[position & self.value_mask]
    }

    pub fn quads(&self) -> Quads<'a, T> {
        let columns = Padded::new(self.indices);
        let values = Padded::new(self.values);
        Quads { columns, values, value_mask: self.value_mask }
    }

    #[inline(always)]
    pub fn prefetch_value(&self, position: usize) {
        prefetch(self.values.as_ptr(), position & self.value_mask);
    }

    /// The position of a column within a span.
    #[inline(always)]
    pub fn find(&self, span: Range<usize>, column: usize) -> Option<usize> {
        self.indices[span.clone()].binary_search(&(column as u32)).ok().map(|at| span.start + at)
    }
}

/// The sum before each count, and then the total.
pub fn totals_before(counts: &[u32]) -> Result<Vec<u64>> {
    let mut totals = zeroed::<u64>("rows", counts.len() + 1)?;
    for (at, &count) in counts.iter().enumerate() {
        totals[at + 1] = totals[at] + u64::from(count);
    }
    Ok(totals)
}
