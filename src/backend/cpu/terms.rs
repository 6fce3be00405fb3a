//! Counting the terms of masked dot products by each of their three indices.

use super::sieve::Sieve;
use crate::Result;
use crate::backend::seam::{Array, Pattern, Store};
use crate::base::cancellation::Watch;
use crate::base::processor::accelerated;
use crate::host::bits::{bit, words_for};
use crate::host::memory::HostArray;
use crate::host::rows::{BATCH, count_below, for_batches_in, prefetch_ahead, span};
use crate::host::shared::Shared;
use crate::host::tasks::{self, STREAM_TASK, Spares, TASK};

/// An entry of the mask is a whole intersection, so a task takes few.
pub const ENTRIES_PER_TASK: usize = TASK / 4;
/// Searching a row beats scanning it once it is this many times the longer.
pub const SEARCH_RATIO: usize = 16;
/// A graph keeps its hubs at low indices. Each thread counts those by itself, since all would
/// otherwise wait for the same cache lines.
const LOW_INDICES: usize = 1 << 15;
/// The columns that are probed before their hits are counted.
const PROBES: usize = 256;

/// One thread's access to some totals.
struct Tally<'a> {
    totals: Shared<'a, u64>,
    low: Vec<u64>,
}

impl<'a> Tally<'a> {
    fn new(totals: Shared<'a, u64>) -> Self {
        Self { totals, low: vec![0; LOW_INDICES.min(totals.bytes() / size_of::<u64>())] }
    }

    #[inline(always)]
    fn add(&mut self, index: u32, amount: u64) {
        match self.low.get_mut(index as usize) {
            Some(own) => *own += amount,
            None => self.totals.add(index as usize, amount),
        }
    }

    fn hand_in(&self) {
        self.low.iter().enumerate().for_each(|(index, &amount)| self.totals.add(index, amount));
    }
}

/// One thread's scratch.
struct Counter<'a> {
    by_row: Tally<'a>,
    by_column: Tally<'a>,
    by_inner: Tally<'a>,
    /// A bit for each of the `marked` columns. Its length is a power of two.
    marks: Vec<u32>,
    marked: &'a [u32],
    /// The hits on each marked column so far. No more than a task has entries.
    hits: Vec<u16>,
}

impl<'a> Counter<'a> {
    /// Hands on the hits of the marked columns, and marks others.
    fn mark(&mut self, columns: &'a [u32]) {
        for &k in std::mem::replace(&mut self.marked, columns) {
            self.marks[k as usize / 32] = 0;
            let hits = std::mem::take(&mut self.hits[k as usize]);
            if hits > 0 {
                self.by_inner.add(k, hits.into());
            }
        }
        columns.iter().for_each(|&k| self.marks[k as usize / 32] |= bit(k as usize));
    }

    /// How many of these columns are marked. Each is listed, and the next overwrites one that is
    /// not marked, so that no branch depends on a probe.
    #[inline(always)]
    fn scan(&mut self, columns: &[u32], found: &mut [u32; PROBES]) -> u64 {
        let last = self.marks.len() - 1;
        let marks = &self.marks[..=last];
        let mut total = 0;
        for part in columns.chunks(PROBES) {
            let mut count = 0;
            for &k in part {
                found[count % PROBES] = k;
                count += (marks[(k as usize / 32) & last] >> (k % 32) & 1) as usize;
            }
            found[..count].iter().for_each(|&k| self.hits[k as usize] += 1);
            total += count as u64;
        }
        total
    }

    fn search(&mut self, few: &[u32], mut many: &[u32]) -> u64 {
        let mut total = 0;
        for &k in few {
            many = &many[count_below(many, k)..];
            if many.first() == Some(&k) {
                self.by_inner.add(k, 1);
                total += 1;
            }
        }
        total
    }
}

fn zeros(len: usize) -> Result<HostArray<u64>> {
    let mut totals = HostArray::unspecified("vector entries", len)?;
    tasks::for_chunks(&mut totals, STREAM_TASK, &|_, chunk| chunk.fill(0));
    Ok(totals)
}

fn row_of(pattern: &Pattern, row: u32) -> &[u32] {
    &pattern.indices.host()[span(pattern.offsets.host(), row as usize)]
}

pub fn count_terms([mask, left, right]: [&Pattern; 3]) -> Result<[Array<u64>; 3]> {
    const { assert!(ENTRIES_PER_TASK <= u16::MAX as usize) };
    let mut totals = [zeros(mask.rows)?, zeros(mask.columns)?, zeros(left.columns)?];
    let [by_row, by_column, by_inner] = totals.each_mut().map(|totals| Shared::new(totals));
    let new_counter = || Counter {
        by_row: Tally::new(by_row),
        by_column: Tally::new(by_column),
        by_inner: Tally::new(by_inner),
        marks: vec![0; words_for(left.columns).next_power_of_two()],
        marked: &[],
        hits: vec![0; left.columns],
    };
    let sieve = Sieve::new(mask, [left, right])?;
    let counters = Spares::new();
    let watch = Watch::current();
    tasks::map_ranges(mask.entries, ENTRIES_PER_TASK, &|positions| {
        counters.with(new_counter, |counter| {
            let mut candidates = std::array::from_fn::<_, BATCH, _>(|slot| slot as u16);
            let mut found = [0; PROBES];
            for_batches_in(mask.offsets.host(), positions, |start, rows| {
                if watch.check().is_err() {
                    return;
                }
                let columns = &mask.indices.host()[start..start + rows.len()];
                let sift = |sieve: &Sieve| sieve.sift(&mut candidates, rows, columns);
                let count = sieve.as_ref().map_or(rows.len(), sift);
                for same in
                    candidates[..count].chunk_by(|&a, &b| rows[a as usize] == rows[b as usize])
                {
                    let row = rows[usize::from(same[0])];
                    let mine = row_of(left, row);
                    let repays_marks = mine.len() <= row_of(mask, row).len() * SEARCH_RATIO;
                    if repays_marks && !std::ptr::eq(counter.marked, mine) {
                        counter.mark(mine);
                    }
                    let mut in_row = 0;
                    for slot in same.iter().map(|&slot| usize::from(slot)) {
                        prefetch_ahead(columns, slot, right.offsets.host(), right.indices.host());
                        let theirs = row_of(right, columns[slot]);
                        let terms = if repays_marks && theirs.len() <= mine.len() * SEARCH_RATIO {
                            accelerated(
                                #[inline(always)]
                                || counter.scan(theirs, &mut found),
                            )
                        } else if mine.len() <= theirs.len() {
                            counter.search(mine, theirs)
                        } else {
                            counter.search(theirs, mine)
                        };
                        if terms > 0 {
                            counter.by_column.add(columns[slot], terms);
                            in_row += terms;
                        }
                    }
                    counter.by_row.add(row, in_row);
                }
            });
            counter.mark(&[]);
        });
    });
    watch.check()?;
    for counter in counters.into_all() {
        [counter.by_row, counter.by_column, counter.by_inner].iter().for_each(Tally::hand_in);
    }
    Ok(totals.map(Store::Host))
}
