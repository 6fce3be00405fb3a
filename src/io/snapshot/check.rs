//! What the arrays of a snapshot must satisfy.

use crate::algebra::Scalar;
use crate::base::processor::accelerated;
use crate::host::rows::for_batches_in;
use crate::host::scatter::SortedArcs;
use crate::host::tasks::{self, STREAM_TASK};
use std::hash::{BuildHasher, RandomState};

/// The keys of the hash that finds an arc without its reverse. A file cannot know them.
pub type Keys = [u64; 3];

pub fn random_keys() -> Keys {
    [0, 1, 2].map(|number| RandomState::new().hash_one(number))
}

/// What a block adds to its matrix.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub loops: u64,
    /// Over all blocks of a symmetric matrix, it wraps to zero.
    pub balance: u64,
}

impl Totals {
    pub fn plus(self, other: Self) -> Self {
        Self { loops: self.loops + other.loops, balance: self.balance.wrapping_add(other.balance) }
    }
}

/// It fails with the cause, for a message. There are `keys` if the matrix is to be symmetric.
pub fn block<W: Scalar>(
    SortedArcs { offsets, columns, values }: &SortedArcs<W>,
    keys: Option<Keys>,
) -> Result<Totals, &'static str> {
    let rows = offsets.len() - 1;
    if offsets[0] != 0 || !offsets.is_sorted() || offsets[rows] as usize != columns.len() {
        return Err("its offsets are out of order");
    }
    if W::KIND.is_real() && !values.iter().all(|value| value.cast::<f64>().is_finite()) {
        return Err("a weight is not finite");
    }
    let parts = tasks::map_ranges(columns.len(), STREAM_TASK, &|positions| {
        let mut is_sound = true;
        let mut balance = 0u64;
        let mut loops = 0u64;
        for_batches_in(offsets, positions, |start, batch| {
            let own = &columns[start..start + batch.len()];
            is_sound &= start == offsets[batch[0] as usize] as usize || columns[start - 1] < own[0];
            accelerated(
                #[inline(always)]
                || {
                    is_sound &= are_ascending(batch, own, rows as u32);
                    let on_diagonal = batch.iter().zip(own).map(|(row, column)| row == column);
                    loops += u64::from(on_diagonal.map(u32::from).sum::<u32>());
                    if let Some(keys) = keys {
                        let values = values.get(start..).unwrap_or_default();
                        balance = balance.wrapping_add(imbalance(batch, own, values, keys));
                    }
                },
            );
        });
        is_sound.then_some(Totals { loops, balance })
    });
    let parts: Option<Vec<_>> = parts.into_iter().collect();
    let parts = parts.ok_or("a row's columns are out of order or out of range")?;
    Ok(parts.into_iter().fold(Totals::default(), Totals::plus))
}

#[inline(always)]
fn are_ascending(rows: &[u32], columns: &[u32], bound: u32) -> bool {
    let steps = rows.iter().zip(&rows[1..]).zip(columns.iter().zip(&columns[1..]));
    steps.fold(true, |all, ((row, next_row), (a, b))| all & ((row != next_row) | (a < b)))
        & columns.iter().fold(true, |all, &column| all & (column < bound))
}

/// A keyed hash of each arc, added above the diagonal and subtracted below it. Over a symmetric
/// matrix that sums to zero, and it takes none of the random reads that finding each reverse would.
#[inline(always)]
fn imbalance<W: Scalar>(rows: &[u32], columns: &[u32], values: &[W], keys: [u64; 3]) -> u64 {
    let term = |(&row, &column): (&u32, &u32), value: u64| {
        let ends = u64::from(row.min(column)) << 32 | u64::from(row.max(column));
        let product = u128::from(ends ^ keys[0]) * u128::from(value ^ keys[1]);
        let hash = product as u64 ^ (product >> 64) as u64 ^ keys[2];
        hash.wrapping_mul((i64::from(row < column) - i64::from(row > column)) as u64)
    };
    let arcs = rows.iter().zip(columns);
    match values {
        [] => arcs.map(|arc| term(arc, 0)).fold(0, u64::wrapping_add),
        _ => arcs.zip(values).map(|(arc, w)| term(arc, w.to_word())).fold(0, u64::wrapping_add),
    }
}
