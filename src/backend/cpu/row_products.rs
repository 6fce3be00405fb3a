//! Products row by row (Gustavson, 1978).

use super::Cpu;
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Dots, Factors, RowProducts};
use crate::backend::seam::{Array, Pattern};
use crate::base::cancellation::Watch;
use crate::host::bits::{bit, is_set, words_for};
use crate::host::memory::zeroed;
use crate::host::rows::{accumulate_in_place, count_below, span};
use crate::host::shared::Shared;
use crate::host::tasks::{self, Spares};
use std::ops::Range;

/// An entry stands for a whole row of products, so a task takes few.
pub fn map_row_shares<R: Send>(
    left: &Pattern,
    task: &(dyn Fn(Range<usize>) -> R + Sync),
) -> Result<Vec<R>> {
    const ENTRIES_PER_TASK: usize = 1024;
    const MOST_TASKS: usize = 1024;

    let watch = Watch::current();
    let count = (left.rows + left.entries).div_ceil(ENTRIES_PER_TASK).min(MOST_TASKS);
    let unless_cancelled = |rows| watch.check().map(|()| task(rows));
    let results = tasks::map_row_shares(left.offsets.host(), count, &unless_cancelled);
    results.into_iter().flatten().collect()
}

/// Calls `visit` with each row of a product, and its distinct columns in no order.
fn for_each_row(
    Factors { left, right, excluded }: Factors,
    visit: &(dyn Fn(usize, &mut [u32]) + Sync),
) -> Result<()> {
    fn row(pattern: &Pattern, row: usize) -> &[u32] {
        &pattern.indices.host()[span(pattern.offsets.host(), row)]
    }
    let spares = Spares::new();
    let scratch = || (vec![0; words_for(right.columns)], Vec::new());
    map_row_shares(left, &|rows| {
        spares.with(scratch, |(marks, columns)| {
            for number in rows {
                for &column in row(left, number).iter().flat_map(|&k| row(right, k as usize)) {
                    if !is_set(marks, column as usize) {
                        marks[column as usize / 32] |= bit(column as usize);
                        columns.push(column);
                    }
                }
                columns.iter().for_each(|&column| marks[column as usize / 32] = 0);
                if let Some(excluded) = excluded {
                    columns.retain(|column| row(excluded, number).binary_search(column).is_err());
                }
                visit(number, columns);
                columns.clear();
            }
        });
    })?;
    Ok(())
}

impl RowProducts for Cpu {
    fn product_lengths(&self, factors: Factors) -> Result<Array<u32>> {
        let mut lengths = zeroed("rows", factors.left.rows)?;
        let shared = Shared::new(&mut lengths);
        for_each_row(factors, &|row, columns| shared.set(row, columns.len() as u32))?;
        Ok(lengths.into())
    }

    fn product_pattern(
        &self,
        factors: Factors,
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        let mut offsets = zeroed("rows", factors.left.rows + 1)?;
        offsets[1..].copy_from_slice(lengths.host());
        accumulate_in_place(&mut offsets);
        let mut indices = zeroed("matrix entries", entries)?;
        let shared = Shared::new(&mut indices);
        for_each_row(factors, &|row, columns| {
            columns.sort_unstable();
            span(&offsets, row).zip(columns).for_each(|(at, column)| shared.set(at, *column));
        })?;
        Ok((offsets.into(), indices.into()))
    }

    fn product_values<T: Scalar>(
        &self,
        product: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Array<T>> {
        let ring = product.ring;
        let left = product.left.on_host();
        let right = product.right.on_host();
        let offsets = product.mask.offsets.host();
        let indices = product.mask.indices.host();
        let mut values = zeroed("matrix entries", product.mask.entries)?;
        let sums = Shared::new(&mut values);
        map_row_shares(product.left.pattern, &|rows| {
            for row in rows {
                let whole = span(offsets, row);
                whole.clone().for_each(|at| sums.set(at, ring.add.identity));
                for (l, k) in left.columns(left.span(row)) {
                    let mut at = whole.start;
                    for (r, column) in right.columns(right.span(k)) {
                        at += count_below(&indices[at..whole.end], column as u32);
                        if at == whole.end || indices[at] != column as u32 {
                            continue;
                        }
                        let term = ring.product(|| left.value(l), || right.value(r), k);
                        sums.set(at, ring.add.combine.apply(sums.get(at), term));
                    }
                }
            }
        })?;
        Ok(values.into())
    }
}
