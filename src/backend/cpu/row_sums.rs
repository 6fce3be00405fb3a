//! Products that are consumed by row.

use super::row_products::map_row_shares;
use super::tally::Tally;
use super::vectors::{Entries, SharedVector};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::scalar::Primitive;
use crate::algebra::{Fold, Scalar};
use crate::backend::seam::VectorData;
use crate::backend::seam::operations::{Compacted, Keys, RowSums, nan_last};
use crate::host::bits::bit;
use crate::host::memory::prefetch;
use crate::host::rows::accumulate_in_place;
use std::cmp::Ordering;
use std::ops::Range;

/// The entries of the left matrix by which loading the right one runs ahead.
const ENTRIES_AHEAD: usize = 24;

/// Calls `visit` with each of some rows that has entries, and with their columns and scores.
fn for_each_row<C: Node, U: Scalar, K: Scalar, L: Scalar>(
    sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
    keys: Option<Keys<K, L>>,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, &mut [(u32, U)]),
) {
    let ring = sums.ring;
    let left = sums.left.on_host();
    let right = sums.right.on_host();
    let sizes = sums.sizes.host();
    let is_selection = sums.right.pattern.has_one_entry_a_row();
    let row_keys = keys.map(|keys| Entries::of(keys.by_row));
    let column_keys = keys.map(|keys| Entries::of(keys.by_column));
    let mut tally = Tally::new(ring.add.identity);
    let mut scores = Vec::new();
    for row in rows.filter(|&row| sizes[row] > 0) {
        let Some(row_key) = row_keys.map_or(Some(K::ZERO), |keys| keys.get(row)) else { continue };
        let mut totals = tally.row(sizes[row] as usize);
        for (l, k) in left.columns(left.span(row)) {
            if is_selection && let Some(&ahead) = left.indices.get(l + ENTRIES_AHEAD) {
                prefetch(right.indices.as_ptr(), ahead as usize);
            }
            for r in if is_selection { k..k + 1 } else { right.span(k) } {
                let term = ring.product(|| left.value(l), || right.value(r), k);
                totals.update(right.indices[r], |total| ring.add.combine.apply(total, term));
            }
        }
        scores.clear();
        totals.drain(|column, total| {
            if let Some(key) = column_keys.map_or(Some(L::ZERO), |keys| keys.get(column as usize)) {
                let arguments =
                    [row as u64, column.into(), total.to_word(), row_key.to_word(), key.to_word()];
                scores.push((column, sums.score.eval(&arguments)));
            }
        });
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
        for_each_row(sums, None::<Keys<u32, u32>>, rows, |row, scores| {
            let add = |total, &(_, score): &(u32, U)| fold.combine.apply(total, score);
            out.values.set(row, scores.iter().fold(fold.identity, add));
            out.bits.set(row / 32, out.bits.get(row / 32) | bit(row));
        });
    })?;
    Ok(())
}

pub fn best<C: Node, U: Scalar>(
    sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
    keys: Option<Keys<impl Scalar, impl Scalar>>,
    count: usize,
) -> Result<Compacted<U>> {
    let parts = map_row_shares(sums.left.pattern, &|rows| {
        let mut kept = Vec::new();
        for_each_row(sums, keys, rows, |row, mut scores| {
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
