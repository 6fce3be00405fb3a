//! Pulled products: each row of the transpose folds the vector's values at its entries.

use super::batches::{BATCH, Operands, Sums};
use super::masks::HostMask;
use super::vectors::SharedVector;
use crate::algebra::node::Node;
use crate::algebra::{Ring, Scalar};
use crate::backend::seam::operations::{Onto, Product};
use crate::backend::seam::{Rows, VectorData};
use crate::base::processor::accelerated;
use crate::host::bits::{bit, is_set, list_ones, words_for};
use crate::host::memory::prefetch;
use crate::host::quads::{QUAD, Quads, blend, live};
use crate::host::rows::{HostRows, prefetch_ahead};
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK};
use std::iter::{once, zip};
use std::mem::take;
use std::ops::Range;

/// A long row is summed in blocks of this many entries, which keeps rounding errors small.
const BLOCK: usize = 256;
/// How far loading a row's columns runs ahead.
const ENTRIES_AHEAD: usize = 256;
/// A row that exits early costs about the same whatever its length, so tasks get about equal rows.
/// Entries still count a little, in case few rows exit. On 16 cores, this takes a search of
/// `kron:19` from 2.0 ms to 1.7.
const ENTRIES_PER_ROW_THAT_EXITS: u64 = 64;

pub fn pull<T: Scalar>(
    out: &mut VectorData<T>,
    product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
    block: Rows<impl Scalar>,
    onto: Onto<T, impl Node<Out = T>>,
) {
    let gather = Gather {
        ring: product.ring,
        matrix: block.on_host(),
        quads: block.on_host().quads(),
        values: product.vector.values.host(),
        bits: product.vector.support.bits.host(),
        is_plain_sum: product.vector.support.is_full() && !product.ring.add.exits_early(),
    };
    assert_eq!(gather.values.len(), block.pattern.columns);
    let len = out.support.len;
    let mask = HostMask::new(product.mask);
    let (offsets, indices) = gather.matrix.structure();
    let out = SharedVector::new(out);
    let work_per_row = if gather.ring.add.exits_early() { ENTRIES_PER_ROW_THAT_EXITS } else { 1 };
    let mut occupied = block.pattern.occupied_rows();
    if !matches!(onto, Onto::Constant(_)) {
        // A graph's rows without entries come last, and may be half of all.
        let entries = indices.len() as u32;
        occupied.end =
            occupied.start + offsets[occupied.clone()].partition_point(|&start| start < entries);
    }
    let first = occupied.start / 32 * 32;
    tasks::map_costly_rows(&offsets[first..=occupied.end], work_per_row, &|rows| {
        let rows = first + rows.start..first + rows.end;
        // A task's own copies can stay in registers, where the captured ones would be read anew.
        let (gather, out) = (gather, out);
        let in_batches = gather.works_in_batches();
        if let (Onto::Constant(start), false) = (onto, in_batches) {
            let rows = rows.start.max(occupied.start)..rows.end;
            return accelerated(
                #[inline(always)]
                move || gather.sum_onto(start, rows, out.values),
            );
        }
        let mut allowed = Vec::with_capacity(rows.len());
        for word in rows.start / 32..words_for(rows.end) {
            list_ones(&mut allowed, word, mask.word(word, len));
        }
        if occupied.len() < len && matches!(onto, Onto::Constant(_)) {
            allowed.retain(|&row| occupied.contains(&(row as usize)));
        }
        let ready = if in_batches { gather.fold_rows_in_batches(&allowed) } else { Vec::new() };
        for (slot, row) in allowed.iter().map(|&row| row as usize).enumerate() {
            let total = if in_batches {
                ready[slot]
            } else {
                prefetch_ahead(&allowed, slot, offsets, indices);
                let span = gather.matrix.span(row);
                if span.len() <= BLOCK { gather.fold(span) } else { gather.fold_long(span) }
            };
            match (total, onto) {
                (_, Onto::Constant(start)) if in_batches => {
                    let add = |total| gather.ring.add.combine.apply(start, total);
                    out.values.set(row, total.map_or(start, add))
                }
                (Some(total), Onto::Old(node)) => {
                    out.values.set(row, node.apply(out.values.get(row), total))
                }
                (Some(total), _) => {
                    out.values.set(row, total);
                    out.bits.set(row / 32, out.bits.get(row / 32) | bit(row));
                }
                (None, _) => {}
            }
        }
    });
}

#[derive(Clone, Copy)]
struct Gather<'a, C: Node, M, X, A> {
    ring: Ring<C, M>,
    matrix: HostRows<'a, A>,
    quads: Quads<'a, A>,
    values: &'a [X],
    bits: &'a [u32],
    /// Every entry of a row has a product, and all are needed.
    is_plain_sum: bool,
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, X: Scalar, A: Scalar> Gather<'_, C, M, X, A> {
    /// Gives each row its plain sum, added to `start`.
    #[inline(always)]
    fn sum_onto(&self, start: T, rows: Range<usize>, out: Shared<T>) {
        let add = |sum| self.ring.add.combine.apply(start, sum);
        for (row, ends) in rows.clone().zip(self.matrix.offsets[rows.start..].windows(2)) {
            let span = ends[0] as usize..ends[1] as usize;
            let total = match span.len() {
                0 => start,
                1..=QUAD => add(self.sum_short(span)),
                len if len <= BLOCK => add(self.sum(span)),
                _ => self.fold_long(span).map_or(start, add),
            };
            out.set(row, total);
        }
    }

    fn fold_blocks(&self, span: Range<usize>) -> Option<T> {
        let add = &self.ring.add;
        let mut total = None;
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
        let add = &self.ring.add;
        let rest = span.end.min(span.start + TASK);
        let head = self.fold_blocks(span.start..rest);
        if rest == span.end || head.is_some_and(|total| add.is_final(total)) {
            return head;
        }
        let piece = |part: Range<usize>| self.fold_blocks(rest + part.start..rest + part.end);
        add.join(head, add.join_all(tasks::map_ranges(span.end - rest, TASK, &piece)))
    }

    #[inline(always)]
    fn fold(&self, span: Range<usize>) -> Option<T> {
        if self.is_plain_sum {
            return (!span.is_empty()).then(|| self.sum(span));
        }
        let add = &self.ring.add;
        let mut total = None;
        for (at, column) in self.matrix.columns(span).filter(|&(_, k)| is_set(self.bits, k)) {
            let term = self.ring.product(|| self.values[column], || self.matrix.value(at), column);
            total = add.join(total, Some(term));
            if total.is_some_and(|total| add.is_final(total)) {
                break;
            }
        }
        total
    }

    #[inline(always)]
    fn works_in_batches(&self) -> bool {
        (M::IS_INTERPRETED || C::IS_INTERPRETED) && !self.ring.add.exits_early()
    }

    /// The totals of some rows. As in [`fold_long`](Self::fold_long), threads share a long one.
    fn fold_rows_in_batches(&self, rows: &[u32]) -> Vec<Option<T>> {
        let spans = || rows.iter().map(|&row| self.matrix.span(row as usize));
        let head = |span: Range<usize>| span.start..span.end.min(span.start + TASK);
        let mut totals = self.fold_in_batches(&mut spans().map(head));
        for (total, span) in totals.iter_mut().zip(spans()).filter(|(_, span)| span.len() > TASK) {
            let rest = span.start + TASK;
            let piece = |part: Range<usize>| {
                self.fold_in_batches(&mut once(rest + part.start..rest + part.end))[0]
            };
            let pieces = tasks::map_ranges(span.end - rest, TASK, &piece);
            *total = self.ring.add.join(*total, self.ring.add.join_all(pieces));
        }
        totals
    }

    #[inline(never)]
    fn fold_in_batches(&self, spans: &mut dyn Iterator<Item = Range<usize>>) -> Vec<Option<T>> {
        let Ring { add, multiply } = &self.ring;
        let mut operands = Operands::default();
        operands.make_room(BATCH);
        let mut count = 0;
        // In a plain sum every entry has a product, so neighbouring rows are loaded as one span.
        let mut unloaded = 0..0;
        let catch_up = |unloaded: &mut Range<usize>, operands: &mut Operands, count| {
            let span = take(unloaded);
            self.load_all(span.clone(), operands, count - span.len());
        };
        let mut sums = Sums::default();
        for span in spans {
            for start in span.clone().step_by(BLOCK) {
                let block = start..span.end.min(start + BLOCK);
                if count + block.len() > BATCH {
                    catch_up(&mut unloaded, &mut operands, count);
                    sums.add(add, operands.multiply(multiply, take(&mut count)));
                }
                let len = if self.is_plain_sum {
                    if unloaded.end != start {
                        catch_up(&mut unloaded, &mut operands, count);
                        unloaded.start = start;
                    }
                    unloaded.end = block.end;
                    block.len()
                } else {
                    self.load_present(block, &mut operands, count)
                };
                sums.expect(len);
                count += len;
            }
            sums.start_next();
        }
        catch_up(&mut unloaded, &mut operands, count);
        sums.add(add, operands.multiply(multiply, count));
        sums.finish()
    }

    /// Writes the operands of all of a span's entries, from a place on.
    #[inline(never)]
    fn load_all(&self, span: Range<usize>, operands: &mut Operands, place: usize) {
        // The entries of a cache line, at the widest.
        const LINE: usize = 8;

        let HostRows { indices, values: weights, value_mask, .. } = self.matrix;
        let columns = &indices[span.clone()];
        let places = place..place + columns.len();
        let lines = operands.lefts[places.clone()].chunks_mut(LINE).zip(columns.chunks(LINE));
        for (line, (lefts, columns)) in lines.enumerate() {
            // The next batch arrives while this one is worked on.
            let ahead = span.start + line * LINE + BATCH;
            prefetch(indices.as_ptr(), ahead);
            prefetch(weights.as_ptr(), ahead & value_mask);
            for (left, &column) in lefts.iter_mut().zip(columns) {
                *left = self.values[column as usize].to_word();
            }
        }
        accelerated(
            #[inline(always)]
            || {
                let rights = &mut operands.rights[places.clone()];
                match value_mask {
                    0 => rights.fill(weights.first().map_or(0, |weight| weight.to_word())),
                    _ => zip(rights, &weights[span])
                        .for_each(|(word, weight)| *word = weight.to_word()),
                }
                zip(&mut operands.indices[places], columns).for_each(|(word, &k)| *word = k.into());
            },
        )
    }

    /// The same for the entries that have a product. It returns their number.
    #[inline(always)]
    fn load_present(&self, span: Range<usize>, operands: &mut Operands, place: usize) -> usize {
        let mut lane = place;
        for (at, column) in self.matrix.columns(span) {
            // The next entry overwrites one that has no product.
            operands.lefts[lane] = self.values[column].to_word();
            operands.rights[lane] = self.matrix.value(at).to_word();
            operands.indices[lane] = column as u64;
            lane += usize::from(is_set(self.bits, column));
        }
        lane - place
    }

    /// The products of a quad that starts at an entry.
    #[inline(always)]
    fn terms(&self, start: usize) -> [T; QUAD] {
        let (columns, weights) = self.quads.at(start, self.ring.reads_right());
        // SAFETY: every column, the padding's too, is below the vector's length.
        let value = |k: usize| unsafe { *self.values.get_unchecked(columns[k] as usize) };
        std::array::from_fn(|k| self.ring.product(|| value(k), || weights[k], columns[k] as usize))
    }

    /// The same for the end of a row, with the identity beyond it.
    #[inline(always)]
    fn last_terms(&self, Range { start, end }: Range<usize>) -> [T; QUAD] {
        let terms = self.terms(start);
        let live = live(end - start);
        std::array::from_fn(|k| blend(live[k], terms[k], self.ring.add.identity))
    }

    #[inline(always)]
    fn total(&self, [a, b, c, d]: [T; QUAD]) -> T {
        let add = self.ring.add.combine;
        add.apply(add.apply(a, c), add.apply(b, d))
    }

    /// A plain sum of a span that is not empty, and at most a quad.
    #[inline(always)]
    fn sum_short(&self, span: Range<usize>) -> T {
        self.total(self.last_terms(span))
    }

    /// A plain sum of a span that is not empty, in as many running totals as a quad has entries.
    #[inline(always)]
    fn sum(&self, Range { mut start, end }: Range<usize>) -> T {
        let add = |totals: [T; QUAD], terms: [T; QUAD]| {
            std::array::from_fn(|k| self.ring.add.combine.apply(totals[k], terms[k]))
        };
        let mut totals = [self.ring.add.identity; QUAD];
        while start + QUAD < end {
            // The gathers crowd out the processor's own prefetching.
            prefetch(self.matrix.indices.as_ptr(), start + ENTRIES_AHEAD);
            totals = add(totals, self.terms(start));
            start += QUAD;
        }
        self.total(add(totals, self.last_terms(start..end)))
    }
}
