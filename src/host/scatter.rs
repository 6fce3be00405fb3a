//! Sorting arcs into their rows, in parallel.
//!
//! It is a counting sort, which needs no atomics and keeps a row's arcs in their order. The arcs are
//! cut into parts that each have a count for every row. Where the rows are too many for a part to each
//! thread, several threads scan the same part, and each keeps the arcs of its own rows.

use super::memory::zeroed;
use super::rows::accumulate_in_place;
use super::shared::Shared;
use super::tasks::{self, STREAM_TASK, TASK};
use crate::Result;
use crate::algebra::Scalar;
use crate::base::cancellation::Watch;
use crate::base::checks::check_len;
use std::ops::Range;

/// The arcs whose writes are started together.
const BATCH: usize = 256;
/// Some milliseconds' worth, after which a thread looks whether it has been cancelled.
const ORIGINS_PER_LOOK: usize = 1 << 18;

/// Arcs as a row, a column and a value, in the same order on every pass.
pub trait Arcs<W>: Sync {
    /// How many things they come from. Each gives about one arc.
    fn origins(&self) -> usize;
    fn for_each(&self, origins: Range<usize>, visit: impl FnMut(u32, u32, W));
}

/// Calls `visit` with batches of the arcs out of `own`, whose rows count from its start. It stops
/// early if it is cancelled.
#[inline(always)]
fn for_owned<W: Scalar>(
    arcs: &impl Arcs<W>,
    origins: Range<usize>,
    own: Range<usize>,
    watch: &Watch,
    mut visit: impl FnMut(&mut [(u32, u32, W)]),
) {
    let mut batch = [(0, 0, W::ZERO); BATCH];
    let mut len = 0;
    let first = own.start as u32;
    let rows = own.len() as u32;
    for start in origins.clone().step_by(ORIGINS_PER_LOOK).take_while(|_| watch.check().is_ok()) {
        arcs.for_each(
            start..origins.end.min(start + ORIGINS_PER_LOOK),
            #[inline(always)]
            |row, column, value| {
                let row = row.wrapping_sub(first);
                batch[len % BATCH] = (row, column, value);
                len += usize::from(row < rows);
                if len == BATCH {
                    visit(&mut batch);
                    len = 0;
                }
            },
        );
    }
    visit(&mut batch[..len]);
}

/// Arcs that have been counted, and can now be placed.
pub struct Counted {
    parts: Vec<Part>,
    /// The threads that share each part.
    owners: usize,
}

struct Part {
    origins: Range<usize>,
    /// For each row, its arcs in the parts before this one. The first part has none.
    earlier: Vec<u32>,
}

/// The number of parts, and the threads that share each.
fn parts_and_owners(origins: usize, rows: usize) -> (usize, usize) {
    // A thread also has counts to clear or others' arcs to scan, so one task's worth does not repay it.
    const ARCS_PER_THREAD: usize = 4 * TASK;

    let threads = tasks::threads().min(origins / ARCS_PER_THREAD + 1);
    // All the counts then take no more room than the arcs' columns.
    let most_parts = threads.min(origins / rows.max(1));
    let parts = (1..=most_parts).rfind(|&parts| threads.is_multiple_of(parts)).unwrap_or(1);
    (parts, threads / parts)
}

/// Counts each row's arcs. `counts` starts as zeros.
pub fn count<W: Scalar>(arcs: &impl Arcs<W>, counts: &mut [u32]) -> Result<Counted> {
    let rows = counts.len();
    let (part_count, owners) = parts_and_owners(arcs.origins(), rows);
    let start = |part: usize| (arcs.origins() as u64 * part as u64 / part_count as u64) as usize;
    let part = |part: usize| {
        let earlier = zeroed("vertices", if part == 0 { 0 } else { rows })?;
        Ok(Part { origins: start(part)..start(part + 1), earlier })
    };
    let mut parts = (0..part_count).map(part).collect::<Result<Vec<_>>>()?;

    let watch = Watch::current();
    let own_counts =
        [&mut *counts].into_iter().chain(parts[1..].iter_mut().map(|part| &mut *part.earlier));
    tasks::for_items(own_counts, &|part, counts| {
        tasks::for_chunks(counts, rows.div_ceil(owners), &|first_row, counts| {
            let own = first_row..first_row + counts.len();
            for_owned(arcs, start(part)..start(part + 1), own, &watch, |batch| {
                batch.iter().for_each(|&(row, ..)| counts[row as usize] += 1);
            });
        });
    });
    watch.check()?;
    if part_count > 1 {
        sum_over_parts(counts, &mut parts[1..]);
    }
    Ok(Counted { parts, owners })
}

/// Adds the later parts' counts to the first's, and leaves each with the sum of those before it.
fn sum_over_parts(totals: &mut [u32], later: &mut [Part]) {
    let later: Vec<_> = later.iter_mut().map(|part| Shared::new(&mut part.earlier)).collect();
    tasks::for_chunks(totals, STREAM_TASK, &|first_row, totals| {
        for counts in &later {
            for (total, row) in totals.iter_mut().zip(first_row..) {
                let own = counts.get(row);
                counts.set(row, *total);
                *total += own;
            }
        }
    });
}

impl Counted {
    /// Writes each row's arcs from the position `start(row)` on. The arcs are those that were counted,
    /// with any values. `shares` has their running total by row, from zero.
    pub fn place<W: Scalar>(
        self,
        arcs: &impl Arcs<W>,
        shares: &[u32],
        start: impl Fn(usize) -> u32 + Sync,
        columns: Shared<u32>,
        values: Option<Shared<W>>,
    ) -> Result<()> {
        let watch = Watch::current();
        let place_own = |origins, own: Range<usize>, cursors: &mut [u32]| {
            cursors.iter_mut().zip(own.clone()).for_each(|(cursor, row)| *cursor += start(row));
            for_owned(arcs, origins, own, &watch, |batch| {
                for (row_then_position, ..) in batch.iter_mut() {
                    let cursor = &mut cursors[*row_then_position as usize];
                    *row_then_position = *cursor;
                    columns.prefetch(*cursor as usize);
                    values.inspect(|values| values.prefetch(*cursor as usize));
                    *cursor += 1;
                }
                for &(at, column, value) in &*batch {
                    columns.set(at as usize, column);
                    values.inspect(|values| values.set(at as usize, value));
                }
            });
        };
        let ends = tasks::row_share_ends(shares, self.owners);
        tasks::for_items(self.parts.into_iter(), &|_, Part { origins, earlier }| {
            let mut cursors = if earlier.is_empty() { vec![0; shares.len() - 1] } else { earlier };
            tasks::for_items(tasks::cut(&mut cursors, ends.iter().copied()), &|owner, cursors| {
                place_own(origins.clone(), ends[owner] - cursors.len()..ends[owner], cursors);
            });
        });
        watch.check()
    }
}

/// Arcs whose rows count from another start. Those before it wrap around, and so are passed over.
struct Shifted<'a, A>(&'a A, u32);

impl<W, A: Arcs<W>> Arcs<W> for Shifted<'_, A> {
    fn origins(&self) -> usize {
        self.0.origins()
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, W)) {
        self.0
            .for_each(origins, |row, column, value| visit(row.wrapping_sub(self.1), column, value));
    }
}

/// Compressed rows, each in the order in which its arcs came.
pub struct SortedArcs<W> {
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
    /// It may be empty.
    pub values: Vec<W>,
}

impl<W: Scalar> SortedArcs<W> {
    pub fn shared(&mut self) -> (&[u32], Shared<'_, u32>, Option<Shared<'_, W>>) {
        let values = (!self.values.is_empty()).then(|| Shared::new(&mut self.values));
        (&self.offsets, Shared::new(&mut self.columns), values)
    }
}

/// The arcs out of some rows, of which the first becomes row 0.
pub fn sorted<W: Scalar>(
    arcs: &impl Arcs<W>,
    rows: Range<usize>,
    has_values: bool,
) -> Result<SortedArcs<W>> {
    let arcs = Shifted(arcs, rows.start as u32);
    let mut offsets = zeroed::<u32>("vertices", rows.len() + 1)?;
    let counted = count(&arcs, &mut offsets[1..])?;
    let total = offsets.iter().map(|&length| length as usize).sum();
    check_len("arcs in a block", total)?;
    accumulate_in_place(&mut offsets);
    let values = zeroed("arcs", if has_values { total } else { 0 })?;
    let mut sorted = SortedArcs { offsets, columns: zeroed("arcs", total)?, values };
    let (offsets, columns, values) = sorted.shared();
    counted.place(&arcs, offsets, |row| offsets[row], columns, values)?;
    Ok(sorted)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An arc from the row at each index, to that index.
    impl Arcs<bool> for Vec<u32> {
        fn origins(&self) -> usize {
            self.len()
        }

        fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, bool)) {
            origins.for_each(|at| visit(self[at], at as u32, true));
        }
    }

    #[test]
    fn a_rows_arcs_keep_their_order_however_the_work_is_shared() {
        const ARCS: u32 = 400_000;

        let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build().unwrap();
        for (rows, sharing) in [(1, (6, 1)), (1000, (6, 1)), (ARCS / 4, (3, 2)), (2 * ARCS, (1, 6))]
        {
            let arcs: Vec<u32> = (0..ARCS).map(|at| at.wrapping_mul(at) % rows).collect();
            let mut offsets = vec![0; rows as usize + 1];
            let mut placed = vec![0; arcs.len()];
            pool.install(|| {
                let counted = count(&arcs, &mut offsets[1..]).unwrap();
                assert_eq!((counted.parts.len(), counted.owners), sharing);
                accumulate_in_place(&mut offsets);
                counted
                    .place(&arcs, &offsets, |row| offsets[row], Shared::new(&mut placed), None)
                    .unwrap();
            });
            let mut sorted: Vec<u32> = (0..ARCS).collect();
            sorted.sort_by_key(|&at| arcs[at as usize]);
            assert!(placed == sorted, "{rows} rows");
        }
    }
}
