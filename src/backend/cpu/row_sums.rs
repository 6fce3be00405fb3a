//! Products that are consumed by row. A row is summed in a small hash table, which stays in the
//! cache where an array with a place for every column would not.

use super::row_products::map_row_shares;
use super::vectors::SharedVector;
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::scalar::Primitive;
use crate::algebra::{Fold, Scalar};
use crate::backend::seam::VectorData;
use crate::backend::seam::operations::{Compacted, RowSums, nan_last};
use crate::host::bits::bit;
use crate::host::memory::prefetch;
use crate::host::rows::accumulate_in_place;
use std::cmp::Ordering;
use std::ops::Range;

/// No column is as great.
const VACANT: u32 = u32::MAX;
/// So many slots a column make a collision rare enough for the processor to predict none.
const SLOTS_PER_COLUMN: usize = 4;
/// The entries of the left matrix by which loading the right one runs ahead.
const ENTRIES_AHEAD: usize = 24;

/// Calls `visit` with each of some rows that has entries, and with their columns and scores.
fn for_each_row<C: Node, U: Scalar>(
    sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, &mut [(u32, U)]),
) {
    let ring = sums.ring;
    let left = sums.left.on_host();
    let right = sums.right.on_host();
    let sizes = sums.sizes.host();
    let is_selection = sums.right.pattern.has_one_entry_a_row();
    let vacant = (VACANT, ring.add.identity);
    let mut table = Vec::new();
    let mut taken = Vec::new();
    let mut scores = Vec::new();
    for row in rows.filter(|&row| sizes[row] > 0) {
        let size = sizes[row] as usize;
        let slots = (SLOTS_PER_COLUMN * size).next_power_of_two();
        table.resize(slots.max(table.len()), vacant);
        taken.resize((size + 1).max(taken.len()), 0);
        let table = &mut table[..slots];
        let mut count = 0;
        for (l, k) in left.columns(left.span(row)) {
            if is_selection && let Some(&ahead) = left.indices.get(l + ENTRIES_AHEAD) {
                prefetch(right.indices.as_ptr(), ahead as usize);
            }
            for r in if is_selection { k..k + 1 } else { right.span(k) } {
                let column = right.indices[r];
                let hash = u64::from(column).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let mut slot = (hash >> (64 - slots.ilog2())) as usize;
                while (table[slot].0 != column) & (table[slot].0 != VACANT) {
                    slot = (slot + 1) & (slots - 1);
                }
                let (owner, total) = table[slot];
                let term = ring.product(|| left.value(l), || right.value(r), k);
                table[slot] = (column, ring.add.combine.apply(total, term));
                taken[count] = slot;
                count += usize::from(owner == VACANT);
            }
        }
        scores.clear();
        scores.extend(taken[..count].iter().map(|&slot| {
            let (column, total) = std::mem::replace(&mut table[slot], vacant);
            (column, sums.score.eval(&[row as u64, column.into(), total.to_word()]))
        }));
        visit(row, &mut scores);
    }
}

pub fn reduce<C: Node, U: Scalar>(
    out: &mut VectorData<U>,
    sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
    fold: &Fold<impl Node<Out = U>>,
) -> Result<()> {
    let out = SharedVector::new(out);
    map_row_shares(sums.left.pattern, &|rows| {
        for_each_row(sums, rows, |row, scores| {
            let add = |total, &(_, score): &(u32, U)| fold.combine.apply(total, score);
            out.values.set(row, scores.iter().fold(fold.identity, add));
            out.bits.set(row / 32, out.bits.get(row / 32) | bit(row));
        });
    })?;
    Ok(())
}

pub fn best<C: Node, U: Scalar>(
    sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
    count: usize,
) -> Result<Compacted<U>> {
    let parts = map_row_shares(sums.left.pattern, &|rows| {
        let mut kept = Vec::new();
        for_each_row(sums, rows, |row, mut scores| {
            if count < scores.len() {
                let better_first = |a: &(u32, U), b: &(u32, U)| {
                    nan_last(a.1, b.1, Ordering::reverse).then(a.0.cmp(&b.0))
                };
                scores = scores.select_nth_unstable_by(count, better_first).0;
            }
            scores.sort_unstable_by_key(|&(column, _)| column);
            kept.extend(scores.iter().map(|&(column, score)| (row as u32, column, score)));
        });
        kept
    })?;
    let kept = || parts.iter().flatten();
    let mut offsets = vec![0; sums.left.pattern.rows + 1];
    kept().for_each(|&(row, ..)| offsets[row as usize + 1] += 1);
    accumulate_in_place(&mut offsets);
    let (indices, values): (Vec<_>, Vec<_>) =
        kept().map(|&(_, column, score)| (column, score)).unzip();
    Ok(Compacted {
        entries: indices.len(),
        offsets: offsets.into(),
        indices: indices.into(),
        values: Some(values.into()),
    })
}
