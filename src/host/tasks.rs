//! Splitting work into tasks. They take `dyn` closures, so that this is compiled once and not once
//! for each operator. Task boundaries never depend on the thread count, so neither do sums.

use super::memory::{append, make_room, with_own_pool};
use super::rows::{prefetch_ahead, span};
use super::{crew, lock};
use crate::Result;
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// The elements or entries that repay a fork.
pub const TASK: usize = 1 << 14;
pub const WORDS_PER_TASK: usize = TASK / 32;
/// The same for a pass that only streams through arrays.
pub const STREAM_TASK: usize = 4 * TASK;
/// Finding a share of rows takes a binary search, and this many keep any processor's threads even.
const MOST_SHARES: usize = 512;

thread_local! {
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// The threads that work from this one may be shared among.
pub fn threads() -> usize {
    if IS_ALONE.get() { 1 } else { rayon::current_num_threads() }
}

/// Runs `work` without sharing any of it, since the other threads have work of their own.
pub fn alone<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ALONE.set(self.0);
        }
    }
    let _restore = Restore(IS_ALONE.replace(true));
    with_own_pool(work)
}

/// The words of a bitmap for each task of a pass whose result does not depend on where tasks end. A
/// pass that is worth a fork at all gets enough tasks to keep every thread busy.
pub fn words_per_free_task(len: usize) -> usize {
    let even = if len <= TASK { TASK } else { len / (4 * threads()) };
    even.clamp(TASK / 4, STREAM_TASK) / 32
}

/// Numbered tasks, of which each seat has a run. A seat that takes the same ones in every step
/// finds their data in its cache.
pub struct Shares(Vec<Run>);

/// On cache lines of its own.
#[repr(align(128))]
struct Run {
    next: AtomicUsize,
    end: usize,
}

impl Shares {
    /// `ends` has the number that follows each seat's last task.
    pub fn new(ends: impl IntoIterator<Item = usize>) -> Self {
        let mut start = 0;
        let run = |end| Run { next: std::mem::replace(&mut start, end).into(), end };
        Self(ends.into_iter().map(run).collect())
    }

    /// Claims a seat's own tasks, and then whatever the others have left.
    pub fn claims(&self, seat: usize) -> impl Iterator<Item = usize> {
        let (before, from) = self.0.split_at(seat % self.0.len());
        from.iter().chain(before).flat_map(|Run { next, end }| {
            std::iter::from_fn(move || {
                let number = (next.load(Relaxed) < *end).then(|| next.fetch_add(1, Relaxed));
                number.filter(|number| number < end)
            })
        })
    }
}

pub fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let seats = if count > 1 { threads().min(count) } else { 1 };
    if seats == 1 {
        return (0..count).for_each(task);
    }
    let shares = Shares::new((1..=seats).map(|seat| count * seat / seats));
    crew::run(seats, &|seat| shares.claims(seat).for_each(task));
}

/// Calls `task` with each item and its number.
pub fn for_items<I: Send>(items: impl Iterator<Item = I>, task: &(dyn Fn(usize, I) + Sync)) {
    let items: Vec<_> = items.map(|item| Mutex::new(Some(item))).collect();
    for_each(items.len(), &|number| {
        let item = lock(&items[number]).take();
        if let Some(item) = item {
            task(number, item);
        }
    });
}

pub fn map<R: Send>(count: usize, task: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
    if count <= 1 {
        return (0..count).map(task).collect();
    }
    let mut results: Vec<_> = (0..count).map(|_| None).collect();
    for_items(results.iter_mut(), &|number, result| *result = Some(task(number)));
    results.into_iter().flatten().collect()
}

pub fn map_ranges<R: Send>(
    len: usize,
    per_task: usize,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<R> {
    map(len.div_ceil(per_task), &|number| task(number * per_task..len.min((number + 1) * per_task)))
}

/// Calls `task` with each chunk of a slice and the index at which it starts.
pub fn for_chunks<T: Send>(
    slice: &mut [T],
    per_task: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    if slice.len() <= per_task {
        return task(0, slice);
    }
    for_items(slice.chunks_mut(per_task), &|number, chunk| task(number * per_task, chunk));
}

/// Cuts a slice into consecutive parts that stop at `ends`.
pub fn cut<T>(
    mut slice: &mut [T],
    ends: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    let mut start = 0;
    ends.map(move |end| {
        let len = end - std::mem::replace(&mut start, end);
        slice.split_off_mut(..len).expect("the ends are within the slice")
    })
}

/// Extends a list by some parts. Most of the time goes to the new memory's first use, which threads share.
pub fn append_all<T: Copy + Send + Sync>(
    what: &'static str,
    list: &mut Vec<T>,
    parts: &[&[T]],
) -> Result<()> {
    let more = parts.iter().map(|part| part.len()).sum();
    if more <= STREAM_TASK {
        return parts.iter().try_for_each(|part| append(what, list, part));
    }
    make_room(what, list, more)?;
    let mut room = list.spare_capacity_mut();
    let places = parts.iter().map(|part| room.split_off_mut(..part.len()).expect("there is room"));
    for_items(places, &|number, place| _ = place.write_copy_of_slice(parts[number]));
    // SAFETY: the places are the first `more` spare elements, and `for_items` has filled each.
    unsafe { list.set_len(list.len() + more) };
    Ok(())
}

/// Fills a slice with a function of the index.
pub fn tabulate<T: Send>(slice: &mut [T], value: impl Fn(usize) -> T + Sync) {
    for_chunks(slice, TASK, &|start, chunk| {
        chunk.iter_mut().zip(start..).for_each(|(element, index)| *element = value(index));
    });
}

/// The first row at which the work so far is at least `work`. An entry is one unit of it.
fn row_at(offsets: &[u32], work_per_row: u64, work: u64) -> usize {
    let mut low = 0;
    let mut high = offsets.len() - 1;
    while low < high {
        let middle = low + (high - low) / 2;
        let so_far = middle as u64 * work_per_row + u64::from(offsets[middle]);
        if so_far < work { low = middle + 1 } else { high = middle }
    }
    low
}

/// Each share starts at a multiple of `alignment`.
fn map_shares_of_work<R: Send>(
    offsets: &[u32],
    work_per_row: u64,
    count: usize,
    alignment: usize,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    let rows = offsets.len() - 1;
    let work = rows as u64 * work_per_row + u64::from(offsets[rows]);
    let share = work.div_ceil(count.max(1) as u64);
    let start = |number: usize| {
        row_at(offsets, work_per_row, number as u64 * share).next_multiple_of(alignment).min(rows)
    };
    map(count, &|number| Some(start(number)..start(number + 1)).filter(|r| !r.is_empty()).map(task))
}

/// Runs `task` on `count` ranges of rows with about equal rows and entries. Each starts at a
/// multiple of 32, and so owns its words of a bitmap.
pub fn map_row_shares<R: Send>(
    offsets: &[u32],
    count: usize,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    map_shares_of_work(offsets, 1, count, 32, task)
}

/// Where `count` ranges of rows end that have about equal rows and entries.
pub fn row_share_ends(offsets: &[u32], count: usize) -> Vec<usize> {
    let rows = offsets.len() - 1;
    let share = (rows as u64 + u64::from(offsets[rows])).div_ceil(count as u64);
    (1..=count as u64).map(|number| row_at(offsets, 1, number * share)).collect()
}

/// [`map_row_shares`] with shares of one task's size, or larger ones for a large matrix.
pub fn map_rows<R: Send>(
    offsets: &[u32],
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    map_costly_rows(offsets, 1, task)
}

/// The same for work in which a row costs as much as `work_per_row` entries.
pub fn map_costly_rows<R: Send>(
    offsets: &[u32],
    work_per_row: u64,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    // Work that repays a fork at all gets smaller shares, until there are this many.
    const WANTED_SHARES: usize = 32;

    let rows = offsets.len() - 1;
    let tasks = (rows + offsets[rows] as usize).div_ceil(TASK);
    let count =
        if tasks <= 2 { tasks } else { tasks.max(WANTED_SHARES.min(4 * tasks)).min(MOST_SHARES) };
    map_shares_of_work(offsets, work_per_row, count, 32, task)
}

/// The same for work in which an entry costs several times as much as in a product. The shares are
/// smaller, and start at any row, since the first 32 may be hubs that hold most of the entries.
pub fn map_fine_rows<R: Send>(
    offsets: &[u32],
    work_per_row: u64,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Vec<Option<R>> {
    let rows = offsets.len() - 1;
    let count = (rows + offsets[rows] as usize).div_ceil(TASK / 4).min(MOST_SHARES);
    map_shares_of_work(offsets, work_per_row, count, 1, task)
}

/// Scratch that a task borrows, so that there is only one for each thread at work.
pub struct Spares<S>(Mutex<Vec<S>>);

impl<S> Spares<S> {
    pub fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn with<R>(&self, make: impl FnOnce() -> S, work: impl FnOnce(&mut S) -> R) -> R {
        let spare = lock(&self.0).pop();
        let mut spare = spare.unwrap_or_else(make);
        let result = work(&mut spare);
        lock(&self.0).push(spare);
        result
    }

    pub fn into_all(self) -> Vec<S> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Calls `visit` with a thread's state, a position in `rows`, and some of that row's entries, and
/// returns the states. Long rows are split between tasks. `entries` is the rows' total.
pub fn spread<S: Send>(
    (rows, entries): (&[u32], usize),
    (offsets, indices): (&[u32], &[u32]),
    make: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, usize, Range<usize>) + Sync,
) -> Vec<S> {
    const SHARE: usize = TASK / 2;
    let states = Spares::new();
    let rows_per_task = rows.len().div_ceil((entries / SHARE).max(1));
    let pieces = map_ranges(rows.len(), rows_per_task.max(1), &|slots| {
        let mut pieces = Vec::new();
        states.with(&make, |state| {
            for (slot, span) in slots.map(|slot| (slot, span(offsets, rows[slot] as usize))) {
                prefetch_ahead(rows, slot, offsets, indices);
                if span.len() <= 2 * SHARE {
                    visit(state, slot, span);
                } else {
                    let piece = |start: usize| (slot, start..span.end.min(start + SHARE));
                    pieces.extend(span.clone().step_by(SHARE).map(piece));
                }
            }
        });
        pieces
    });
    let pieces = pieces.concat();
    for_each(pieces.len(), &|number| {
        let (slot, piece) = pieces[number].clone();
        states.with(&make, |state| visit(state, slot, piece));
    });
    states.into_all()
}
