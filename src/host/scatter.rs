//! Sorting arcs into their rows, in parallel.
//!
//! Each thread scans every arc and keeps those of its own rows. Scanning is cheap beside
//! scattering, and this way needs no atomics and keeps a row's arcs in their order.

use super::shared::Shared;
use super::tasks::{self, TASK};
use crate::algebra::Scalar;
use std::ops::Range;

/// The arcs whose writes are started together.
const BATCH: usize = 256;

/// Arcs as a row, a column and a value, in the same order on every pass.
pub trait Arcs<W>: Sync {
    /// About how many there are.
    fn estimate(&self) -> usize;
    fn for_each(&self, visit: impl FnMut(u32, u32, W));
}

fn owners<W>(arcs: &impl Arcs<W>) -> usize {
    // Every owner scans every arc, so it takes more than one task's worth to repay another.
    const ARCS_PER_OWNER: usize = 4 * TASK;
    tasks::threads().min(arcs.estimate() / ARCS_PER_OWNER + 1)
}

/// Calls `visit` with batches of the arcs out of `own`, whose rows count from its start.
#[inline(always)]
fn for_owned<W: Scalar>(
    arcs: &impl Arcs<W>,
    own: Range<usize>,
    mut visit: impl FnMut(&mut [(u32, u32, W)]),
) {
    let mut batch = [(0, 0, W::ZERO); BATCH];
    let mut len = 0;
    let first = own.start as u32;
    let rows = own.len() as u32;
    arcs.for_each(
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
    visit(&mut batch[..len]);
}

/// Adds each row's arcs to its count.
pub fn count<W: Scalar>(arcs: &impl Arcs<W>, counts: &mut [u32]) {
    tasks::for_chunks(counts, counts.len().div_ceil(owners(arcs)), &|start, counts| {
        for_owned(arcs, start..start + counts.len(), |batch| {
            batch.iter().for_each(|&(row, ..)| counts[row as usize] += 1);
        });
    });
}

/// Writes each row's arcs from the position `start(row)` on. `shares` has the running total of
/// the arcs by row, from zero.
pub fn place<W: Scalar>(
    arcs: &impl Arcs<W>,
    shares: &[u32],
    start: impl Fn(usize) -> u32 + Sync,
    columns: Shared<u32>,
    values: Option<Shared<W>>,
) {
    tasks::map_row_shares(shares, owners(arcs), &|own| {
        let mut cursors: Vec<u32> = own.clone().map(&start).collect();
        for_owned(arcs, own, |batch| {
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
    });
}
