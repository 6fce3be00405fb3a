//! Vector-matrix products, pushed and pulled.

use super::Cpu;
use super::bits::{self, HostMask, bit, is_set, ones};
use super::passes::SharedVector;
use super::rows::{HostRows, span};
use super::storage::list_new_indices;
use super::tasks::{self, TASK};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{MonoidKind, Ring, Scalar};
use crate::backend::Store;
use crate::backend::matrix::Pattern;
use crate::backend::seam::{Onto, Product, Products, Survey};
use crate::backend::vector::{Support, VectorData, words_for};
use std::ops::Range;

/// The number of entries in some rows.
pub(super) fn entries_in(rows: &[u32], offsets: &[u32]) -> usize {
    let sum = |rows: &[u32]| rows.iter().map(|&row| span(offsets, row as usize).len()).sum();
    if rows.len() <= TASK {
        return sum(rows);
    }
    tasks::map_ranges(rows.len(), TASK, &|part| sum(&rows[part])).into_iter().sum()
}

impl Products for Cpu {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        let rows = bits::indices(selected);
        let entries = entries_in(&rows, pattern.offsets.host());
        Ok(Survey { rows: rows.len(), entries, work: Store::Host(rows) })
    }

    fn push<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        survey: &Survey,
    ) -> Result<()> {
        let (ring, matrix, rows) = (product.ring, product.matrix.on_host(), survey.work.host());
        let (mask, vector) = (HostMask::new(product.mask), product.vector.values.host());
        let (first_wins, lists) =
            (ring.add.kind == MonoidKind::Any, out.support.listed().is_some());
        let target = SharedVector::new(out);
        let term =
            |slot: usize, at| ring.product(|| vector[rows[slot] as usize], || matrix.value(at));

        // An absent value is garbage, so whoever claims an index starts it before anyone adds.
        let claim = |claimed: &mut Vec<u32>, slot, span| {
            for (at, column) in matrix.columns(span) {
                if mask.allows(column) && target.bits.claim_bit(column) {
                    let start = if first_wins { term(slot, at) } else { ring.add.identity };
                    target.values.set(column, start);
                    claimed.extend(lists.then_some(column as u32));
                }
            }
        };
        let claimed = tasks::spread(rows, matrix.offsets, survey.entries, claim);
        if !first_wins {
            tasks::spread(rows, matrix.offsets, survey.entries, |(): &mut (), slot, span| {
                for (at, column) in matrix.columns(span).filter(|&(_, column)| mask.allows(column))
                {
                    let term = term(slot, at);
                    target.values.update(column, |total| ring.add.combine.apply(total, term));
                }
            });
        }
        list_new_indices(&mut out.support, claimed.into_iter().flatten());
        Ok(())
    }

    fn pull<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        let gather = Gather {
            ring: product.ring,
            matrix: product.matrix.on_host(),
            values: product.vector.values.host(),
            bits: product.vector.support.bits.host(),
            is_plain_sum: product.vector.support.is_full() && !product.ring.add.exits_early(),
        };
        let (len, mask) = (out.support.len, HostMask::new(product.mask));
        let out = SharedVector::new(out);
        tasks::map_rows(gather.matrix.offsets, &|rows| {
            for word in rows.start / 32..words_for(rows.end) {
                let mut found = 0;
                for row in ones(word, mask.word(word, len)) {
                    let value = match (gather.row(row), onto) {
                        (Some(total), Onto::Nothing) => total,
                        (Some(total), Onto::Old(node)) => node.apply(out.values.get(row), total),
                        (Some(total), Onto::Constant(start)) => {
                            gather.ring.add.combine.apply(start, total)
                        }
                        (None, Onto::Constant(start)) => start,
                        (None, _) => continue,
                    };
                    out.values.set(row, value);
                    found |= bit(row);
                }
                out.bits.set(word, out.bits.get(word) | found);
            }
        });
        Ok(())
    }
}

/// A long row is summed in blocks of this many entries, which keeps rounding errors small.
const BLOCK: usize = 128;

struct Gather<'a, C: Node, M, X, A> {
    ring: Ring<C, M>,
    matrix: HostRows<'a, A>,
    values: &'a [X],
    bits: &'a [u32],
    /// Every entry of a row has a product, and all are needed.
    is_plain_sum: bool,
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, X: Scalar, A: Scalar> Gather<'_, C, M, X, A> {
    #[inline(always)]
    fn row(&self, row: usize) -> Option<T> {
        let span = self.matrix.span(row);
        if span.len() <= BLOCK { self.fold(span) } else { self.fold_long(span) }
    }

    fn fold_blocks(&self, span: Range<usize>) -> Option<T> {
        let (add, mut total) = (&self.ring.add, None);
        for start in span.clone().step_by(BLOCK) {
            total = add.join(total, self.fold(start..span.end.min(start + BLOCK)));
            if total.is_some_and(|total| add.is_final(total)) {
                break;
            }
        }
        total
    }

    #[inline(never)]
    fn fold_long(&self, span: Range<usize>) -> Option<T> {
        let (add, rest) = (&self.ring.add, span.end.min(span.start + TASK));
        let head = self.fold_blocks(span.start..rest);
        if head.is_some_and(|total| add.is_final(total)) {
            return head;
        }
        let piece = |part: Range<usize>| self.fold_blocks(rest + part.start..rest + part.end);
        add.join(head, add.join_all(tasks::map_ranges(span.end - rest, TASK, &piece)))
    }

    #[inline(always)]
    fn fold(&self, span: Range<usize>) -> Option<T> {
        let add = &self.ring.add;
        let term = |(at, column): (usize, usize)| {
            self.ring.product(|| self.values[column], || self.matrix.value(at))
        };
        let entries = self.matrix.columns(span.clone());
        if self.is_plain_sum {
            let total = entries.map(term).fold(add.identity, |a, b| add.combine.apply(a, b));
            return (!span.is_empty()).then_some(total);
        }
        let mut total = None;
        for entry in entries.filter(|&(_, column)| is_set(self.bits, column)) {
            total = add.join(total, Some(term(entry)));
            if total.is_some_and(|total| add.is_final(total)) {
                break;
            }
        }
        total
    }
}
