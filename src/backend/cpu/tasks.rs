//! Splitting work into tasks. They take `dyn` closures, so that rayon is compiled once and not
//! once for each operator. Task boundaries never depend on the thread count, so neither do sums.

use rayon::prelude::*;
use std::ops::Range;

/// The elements or entries that repay a fork.
pub const TASK: usize = 1 << 14;
pub const WORDS_PER_TASK: usize = TASK / 32;

pub fn map<R: Send>(count: usize, task: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
    match count {
        0 | 1 => (0..count).map(task).collect(),
        // Left to itself, rayon would run long stretches of costly tasks on one thread.
        _ => (0..count).into_par_iter().with_max_len(1).map(task).collect(),
    }
}

pub fn map_ranges<R: Send>(
    len: usize,
    per_task: usize,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<R> {
    map(len.div_ceil(per_task), &|number| task(number * per_task..len.min((number + 1) * per_task)))
}

/// Calls `task` with each chunk of a slice and the index at which it starts.
pub fn for_chunks<T: Send>(slice: &mut [T], task: &(dyn Fn(usize, &mut [T]) + Sync)) {
    if slice.len() <= TASK {
        return task(0, slice);
    }
    slice.par_chunks_mut(TASK).enumerate().for_each(|(number, chunk)| task(number * TASK, chunk));
}

/// Fills a slice with a function of the index.
pub fn tabulate<T: Send>(slice: &mut [T], value: impl Fn(usize) -> T + Sync) {
    for_chunks(slice, &|start, chunk| {
        chunk.iter_mut().zip(start..).for_each(|(element, index)| *element = value(index));
    });
}

/// The first row at which the rows and entries so far number at least `work`.
fn row_at(offsets: &[u32], work: usize) -> usize {
    let (mut low, mut high) = (0, offsets.len() - 1);
    while low < high {
        let middle = low + (high - low) / 2;
        if middle + (offsets[middle] as usize) < work { low = middle + 1 } else { high = middle }
    }
    low
}

/// Runs `task` on `count` ranges of rows with about equal rows and entries. Each starts at a
/// multiple of 32, and so owns its words of a bitmap.
pub fn map_row_shares<R: Send>(
    offsets: &[u32],
    count: usize,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    let rows = offsets.len() - 1;
    let share = (rows + offsets[rows] as usize).div_ceil(count.max(1));
    let start = |number: usize| row_at(offsets, number * share).next_multiple_of(32).min(rows);
    map(count, &|number| Some(start(number)..start(number + 1)).filter(|r| !r.is_empty()).map(task))
}

/// [`map_row_shares`] with shares of one task's size.
pub fn map_rows<R: Send>(
    offsets: &[u32],
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    let rows = offsets.len() - 1;
    map_row_shares(offsets, (rows + offsets[rows] as usize).div_ceil(TASK), task)
}

/// Calls `visit` with a task's state, a position in `rows`, and some of that row's entries. Long
/// rows are split between tasks. `entries` is the rows' total.
pub fn spread<S: Default + Send>(
    rows: &[u32],
    offsets: &[u32],
    entries: usize,
    visit: impl Fn(&mut S, usize, Range<usize>) + Sync,
) -> Vec<S> {
    const SHARE: usize = TASK / 4;
    let span = |slot: usize| {
        offsets[rows[slot] as usize] as usize..offsets[rows[slot] as usize + 1] as usize
    };
    let rows_per_task = rows.len().div_ceil((entries / SHARE).max(1)).max(1);
    let first_wave = map_ranges(rows.len(), rows_per_task, &|slots| {
        let (mut state, mut pieces) = (S::default(), Vec::new());
        for (slot, span) in slots.map(|slot| (slot, span(slot))) {
            if span.len() <= 2 * SHARE {
                visit(&mut state, slot, span);
            } else {
                let piece = |start: usize| (slot, start..span.end.min(start + SHARE));
                pieces.extend(span.clone().step_by(SHARE).map(piece));
            }
        }
        (state, pieces)
    });
    let (mut states, pieces): (Vec<S>, Vec<_>) = first_wave.into_iter().unzip();
    let pieces = pieces.concat();
    states.extend(map(pieces.len(), &|number| {
        let (mut state, (slot, piece)) = (S::default(), pieces[number].clone());
        visit(&mut state, slot, piece);
        state
    }));
    states
}
