//! Products with dense rows, and updating such rows.

use super::Cpu;
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Ring, Scalar};
use crate::backend::seam::operations::{DenseProduct, DenseRows, PIECE};
use crate::backend::seam::{Array, VectorData};
use crate::base::processor::accelerated;
use crate::host::bits::ones;
use crate::host::memory::prefetch;
use crate::host::rows::HostRows;
use crate::host::tasks::{self, STREAM_TASK};
use std::ops::Range;

/// The entries by which loading their dense rows runs ahead.
const ENTRIES_AHEAD: usize = 8;
const CACHE_LINE: usize = 64;

#[derive(Clone, Copy)]
struct Multiplier<'a, C: Node, M, A, B> {
    ring: Ring<C, M>,
    left: HostRows<'a, A>,
    right: &'a [B],
    width: usize,
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, A: Scalar, B: Scalar>
    Multiplier<'_, C, M, A, B>
{
    /// The sums of some entries in `N` columns, which stay in registers.
    #[inline(always)]
    fn sums<const N: usize>(&self, entries: Range<usize>, first_column: usize) -> [T; N] {
        let Self { ring, left, right, width } = *self;
        let mut sums = [ring.add.identity; N];
        for (at, k) in left.columns(entries) {
            if let Some(&ahead) = left.indices.get(at + ENTRIES_AHEAD) {
                let start = ahead as usize * width + first_column;
                for line in (0..N).step_by(CACHE_LINE / size_of::<B>()) {
                    prefetch(right.as_ptr(), start + line);
                }
            }
            let weight = if ring.reads_left() { left.value(at) } else { A::ZERO };
            let values = &right[k * width + first_column..][..N];
            for column in 0..N {
                let term = ring.product(|| weight, || values[column], k);
                sums[column] = ring.add.combine.apply(sums[column], term);
            }
        }
        sums
    }

    /// Takes the columns from `first_column` on in blocks of `N`, and returns where those end.
    #[inline(always)]
    fn add_blocks<const N: usize>(
        &self,
        out: &mut [T],
        piece: Range<usize>,
        is_first: bool,
        mut first_column: usize,
    ) -> usize {
        while let Some(block) = out[first_column..].first_chunk_mut::<N>() {
            let sums = self.sums::<N>(piece.clone(), first_column);
            if is_first {
                *block = sums;
            } else {
                for (total, sum) in block.iter_mut().zip(sums) {
                    *total = self.ring.add.combine.apply(*total, sum);
                }
            }
            first_column += N;
        }
        first_column
    }

    #[inline(always)]
    fn multiply_row(&self, out: &mut [T], row: usize) {
        let span = self.left.span(row);
        let mut start = span.start;
        loop {
            let end = if span.len() <= PIECE { span.end } else { (start / PIECE + 1) * PIECE };
            let piece = start..end.min(span.end);
            let is_first = start == span.start;
            // The widest block fills half of AVX2's registers.
            let done = match size_of::<T>() {
                8 => self.add_blocks::<32>(out, piece.clone(), is_first, 0),
                _ => self.add_blocks::<64>(out, piece.clone(), is_first, 0),
            };
            let done = self.add_blocks::<16>(out, piece.clone(), is_first, done);
            let done = self.add_blocks::<4>(out, piece.clone(), is_first, done);
            self.add_blocks::<1>(out, piece, is_first, done);
            if end >= span.end {
                return;
            }
            start = end;
        }
    }
}

impl DenseRows for Cpu {
    fn multiply_dense<T: Scalar>(
        &self,
        out: &mut Array<T>,
        product: &DenseProduct<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<()> {
        // Rows differ much in length, so a task takes few, and threads take over each other's.
        const VALUES_PER_TASK: usize = 1 << 12;

        let DenseProduct { ring, width, .. } = *product;
        let left = product.left.on_host();
        let multiplier = Multiplier { ring, left, right: product.right.host(), width };
        let chosen = product.chosen.map(|(rows, _)| &rows.host()[..]);
        let per_task = VALUES_PER_TASK.next_multiple_of(width);
        tasks::for_chunks(out.host_mut(), per_task, &|start, chunk| {
            accelerated(
                #[inline(always)]
                move || {
                    for (out, slot) in chunk.chunks_exact_mut(width).zip(start / width..) {
                        let row = chosen.map_or(slot, |rows| rows[slot] as usize);
                        multiplier.multiply_row(out, row);
                    }
                },
            );
        });
        Ok(())
    }

    fn update_rows<T: Scalar>(
        &self,
        values: &mut Array<T>,
        width: usize,
        keys: &VectorData<impl Scalar>,
        operator: impl Node<Out = T>,
    ) -> Result<()> {
        let bits = &keys.support.bits.host()[..];
        let row_keys = &keys.values.host()[..];
        let update = |row: &mut [T], key: u64| {
            accelerated(
                #[inline(always)]
                move || {
                    for (column, value) in (0u32..).zip(row) {
                        *value = operator.eval(&[value.to_word(), key, column.into()]);
                    }
                },
            );
        };
        if keys.support.listed().is_some_and(|rows| rows * width <= STREAM_TASK) {
            for row in keys.support.list.host().iter().map(|&row| row as usize) {
                update(&mut values.host_mut()[row * width..][..width], row_keys[row].to_word());
            }
            return Ok(());
        }
        let per_word = 32 * width;
        let per_task = STREAM_TASK.next_multiple_of(per_word);
        tasks::for_chunks(values.host_mut(), per_task, &|start, chunk| {
            for (rows, word) in chunk.chunks_mut(per_word).zip(start / per_word..) {
                for row in ones(word, bits[word]) {
                    update(&mut rows[row % 32 * width..][..width], row_keys[row].to_word());
                }
            }
        });
        Ok(())
    }
}
