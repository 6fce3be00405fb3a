//! Small rounds in which every new index gets the same value.
//!
//! A round takes two passes. The first gives the frontier its value and copies its neighbours, and
//! the second admits those that are new.

use super::state::{AHEAD, FITS_THE_CACHE, SLACK, State};
use crate::backend::seam::operations::Round;
use crate::host::bits::{bit, is_set, ones, pack};
use crate::host::memory::prefetch;
use crate::host::quads::{Padded, QUAD};
use crate::host::rows::span;

/// A row of up to this many entries is copied whole, with whatever follows it.
const SHORT: usize = 2 * QUAD;
/// The entries of a long row that are sifted at a time.
const PIECE: usize = SLACK;
/// A round is dense if it has an entry for each so many columns. Marking them then takes about
/// half the time of a push.
const COLUMNS_PER_ENTRY_WHEN_DENSE: usize = 8;

/// The frontier has `value`, and each new one gets the `next`.
#[inline(always)]
pub fn run<T: Copy, const PREFETCHES: bool>(
    state: &mut State<T>,
    mut value: T,
    next: impl Fn(T) -> T,
    goes_on: &mut impl FnMut(Round) -> bool,
) {
    let padded = Padded::new(state.indices);
    // A byte for each column, from the first round that is dense.
    let mut marks = Vec::new();
    let columns = state.values.len();
    let mut count = state.count;
    loop {
        let copied = write_and_copy::<T, PREFETCHES>(state, count, value, &padded);
        let length = |&row: &u32| span(state.offsets, row as usize).len();
        let entries =
            copied.columns + state.long_rows[..copied.long_rows].iter().map(length).sum::<usize>();
        let is_dense = columns < FITS_THE_CACHE && entries > columns / COLUMNS_PER_ENTRY_WHEN_DENSE;
        let cost = if is_dense { entries / 2 } else { entries };
        if count == 0 || !goes_on(Round { rows: count, entries, cost }) {
            state.count = count;
            return;
        }
        count = match is_dense {
            true => admit_by_marking(state, copied, &mut marks),
            false => admit_in_turn(state, copied),
        };
        value = next(value);
        state.advance(count);
    }
}

/// How much of the state's scratch a frontier has filled.
#[derive(Clone, Copy)]
struct Copied {
    /// Those of the short rows. They are all there unless the round is too large.
    columns: usize,
    long_rows: usize,
}

/// The loop calls nothing, so that its counters can stay in registers.
#[inline(always)]
fn write_and_copy<T: Copy, const PREFETCHES: bool>(
    state: &mut State<T>,
    count: usize,
    value: T,
    padded: &Padded<u32>,
) -> Copied {
    let State { offsets, indices, .. } = *state;
    let rows = &state.rows[..count];
    let values = &mut *state.values;
    let neighbours = &mut *state.columns;
    let long_rows = &mut *state.long_rows;
    let mut end = 0;
    let mut long_count = 0;
    for (slot, &row) in rows.iter().enumerate() {
        if PREFETCHES && slot + 2 * AHEAD < count {
            let near = rows[slot + AHEAD] as usize;
            let far = rows[slot + 2 * AHEAD] as usize;
            prefetch(offsets.as_ptr(), far);
            prefetch(values.as_ptr(), far);
            prefetch(indices.as_ptr(), offsets[near] as usize);
            prefetch(indices.as_ptr(), offsets[near] as usize + SHORT - 1);
        }
        values[row as usize] = value;
        let span = span(offsets, row as usize);
        let len = span.end - span.start;
        if len > SHORT {
            long_rows[long_count] = row;
            long_count += 1;
            continue;
        }
        if let Some(room) = neighbours.get_mut(end..end + SHORT) {
            room.copy_from_slice(padded.from::<SHORT>(span.start));
        }
        end += len;
    }
    Copied { columns: end, long_rows: long_count }
}

/// Makes the new neighbours the frontier, and returns their number.
#[inline(always)]
fn admit_in_turn<T>(state: &mut State<T>, copied: Copied) -> usize {
    let seen = &mut *state.seen;
    let mut count = admit(state.rows, 0, seen, &state.columns[..copied.columns]);
    // Most of a long row has been seen, and reading alone finds that faster.
    let sifted = &mut state.columns[..PIECE];
    let mut kept = 0;
    for &row in &state.long_rows[..copied.long_rows] {
        for piece in state.indices[span(state.offsets, row as usize)].chunks(PIECE / 2) {
            for &column in piece {
                sifted[kept % PIECE] = column;
                kept += usize::from(!is_set(seen, column as usize));
            }
            if kept >= PIECE / 2 {
                count = admit(state.rows, count, seen, &sifted[..std::mem::take(&mut kept)]);
            }
        }
    }
    admit(state.rows, count, seen, &sifted[..kept])
}

/// The same for a dense round. Writing a byte waits for nothing, and the frontier comes sorted.
#[inline(always)]
fn admit_by_marking<T>(state: &mut State<T>, copied: Copied, marks: &mut Vec<[u8; 32]>) -> usize {
    marks.resize(state.seen.len(), [0; 32]);
    let bytes = marks.as_flattened_mut();
    let long_rows = state.long_rows[..copied.long_rows]
        .iter()
        .map(|&row| &state.indices[span(state.offsets, row as usize)]);
    for columns in long_rows.chain([&state.columns[..copied.columns]]) {
        let mut mark = |column: u32| bytes[column as usize] = u8::MAX;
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
    let rows = &mut *state.rows;
    let mut count = 0;
    for (word, (seen, marks)) in state.seen.iter_mut().zip(&*marks).enumerate() {
        let new = pack(marks) & !*seen;
        *seen |= new;
        for column in ones(word, new) {
            rows[count] = column as u32;
            count += 1;
        }
    }
    count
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
