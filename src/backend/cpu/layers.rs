//! Sorting indices into layers, and sweeping a product through them.

use super::vectors::SharedVector;
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{MonoidKind, Ring, Scalar};
use crate::backend::seam::operations::{Layering, Sweeping};
use crate::backend::seam::{Store, VectorData};
use crate::base::cancellation::Watch;
use crate::base::processor::accelerated;
use crate::host::bits::{bit, ones, words_for};
use crate::host::memory::{HostArray, prefetch, zeroed};
use crate::host::quads::blend;
use crate::host::rows::{HostRows, span, stays_in_cache};
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};
use std::ops::Range;

/// A counting sort. Each task takes some words of the bitmap, and has a count for every layer.
pub fn sort(numbers: &VectorData<u32>, layers: usize) -> Result<Layering> {
    let bits = &numbers.support.bits.host()[..];
    let values = &numbers.values.host()[..];
    let per_task = (4 * WORDS_PER_TASK).max(layers);
    let mut cursors = tasks::map_ranges(bits.len(), per_task, &|words| {
        let mut counts = vec![0u32; layers];
        for word in words {
            ones(word, bits[word]).for_each(|index| counts[values[index] as usize] += 1);
        }
        counts
    });
    let mut starts = zeroed("layers", layers + 1)?;
    let mut total = 0;
    for layer in 0..layers {
        for counts in &mut cursors {
            total += std::mem::replace(&mut counts[layer], total);
        }
        starts[layer + 1] = total;
    }
    // With room for every index, the pool can give the same array whatever the numbers.
    let mut order = HostArray::unspecified("vector entries", numbers.support.len)?;
    let shared = Shared::new(&mut order);
    tasks::for_items(cursors.into_iter(), &|number, mut cursors| {
        let words = number * per_task..bits.len().min((number + 1) * per_task);
        for index in words.flat_map(|word| ones(word, bits[word])) {
            let cursor = &mut cursors[values[index] as usize];
            shared.set(*cursor as usize, index as u32);
            *cursor += 1;
        }
    });
    Ok(Layering { order: Store::Host(order), starts, notes: None })
}

/// The rows by which loading runs ahead.
const AHEAD: usize = 8;
/// A layer's rows differ much in length, so a task takes few.
const ROWS_PER_TASK: usize = 128;
const ROWS_BETWEEN_LOOKS_AT_CANCELLATION: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Sweeper<'a, C: Node, M, A> {
    ring: Ring<C, M>,
    matrix: HostRows<'a, A>,
    order: &'a [u32],
    descends: bool,
    prefetches: bool,
    /// Its bitmap stays as it was until the end.
    out: SharedVector<'a, C::Out>,
    sums: SharedVector<'a, C::Out>,
    /// The entries of `out` in the layers that are finished.
    finished: Shared<'a, u32>,
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, A: Scalar> Sweeper<'_, C, M, A> {
    /// The sum of some entries, and whether it has a term. An unfinished column reads the value
    /// at zero instead, so that no branch is mispredicted and no line is fetched in vain.
    #[inline(always)]
    fn sum_of(&self, entries: Range<usize>) -> (T, bool) {
        let Self { ring, matrix, out, finished, .. } = *self;
        let mut total = ring.add.identity;
        let mut any = 0;
        for (at, column) in matrix.columns(entries) {
            let counts = -i32::from(finished.has_bit(column));
            let value = || out.values.get(column & counts as usize);
            let term = ring.product(value, || matrix.value(at), column);
            total = match ring.add.kind() {
                MonoidKind::Any => blend(counts, term, total),
                _ => ring.add.combine.apply(total, blend(counts, term, ring.add.identity)),
            };
            any |= counts;
        }
        (total, any != 0)
    }

    /// Gives the row at a place in the order its sum, and says whether it has one.
    #[inline(always)]
    fn pull(&self, slot: usize) -> bool {
        let Self { ring, matrix, order, out, sums, .. } = *self;
        let later = |rows| if self.descends { slot.wrapping_sub(rows) } else { slot + rows };
        if self.prefetches
            && let Some(&far) = order.get(later(2 * AHEAD))
        {
            prefetch(matrix.offsets.as_ptr(), far as usize);
            out.values.prefetch(far as usize);
            sums.values.prefetch(far as usize);
            prefetch(
                matrix.indices.as_ptr(),
                matrix.offsets[order[later(AHEAD)] as usize] as usize,
            );
        }
        let row = order[slot] as usize;
        let (sum, has_terms) = self.sum_of(matrix.span(row));
        if has_terms {
            let old = if out.bits.has_bit(row) { out.values.get(row) } else { ring.add.identity };
            out.values.set(row, ring.add.combine.apply(old, sum));
            sums.values.set(row, sum);
        }
        has_terms
    }

    #[inline(always)]
    fn sweep_alone(&self, slots: Range<usize>) {
        let set_bit = |bits: Shared<u32>, row: usize, is_set: bool| {
            bits.set(row / 32, bits.get(row / 32) | if is_set { bit(row) } else { 0 });
        };
        // On a long path most layers are one row, and the loops below would take longer than it.
        if slots.len() == 1 {
            let row = self.order[slots.start] as usize;
            let has_sum = self.pull(slots.start);
            set_bit(self.sums.bits, row, has_sum);
            return set_bit(self.finished, row, has_sum || self.out.bits.has_bit(row));
        }
        for step in 0..slots.len() {
            let slot = if self.descends { slots.end - 1 - step } else { slots.start + step };
            set_bit(self.sums.bits, self.order[slot] as usize, self.pull(slot));
        }
        for row in self.order[slots].iter().map(|&row| row as usize) {
            set_bit(self.finished, row, self.sums.bits.has_bit(row) | self.out.bits.has_bit(row));
        }
    }

    fn sweep_together(&self, slots: Range<usize>) {
        // A layer ascends, so a task sets a word's bits with one atomic.
        let mark = |bits: Shared<u32>, part: Range<usize>, is_set: &dyn Fn(usize) -> bool| {
            let mut slot = slots.start + part.start;
            for same in self.order[slot..][..part.len()].chunk_by(|a, b| a / 32 == b / 32) {
                let mut word = 0;
                for &row in same {
                    word |= if is_set(slot) { bit(row as usize) } else { 0 };
                    slot += 1;
                }
                bits.update(same[0] as usize / 32, |old| old | word);
            }
        };
        let pull = |slot| {
            accelerated(
                #[inline(always)]
                || self.pull(slot),
            )
        };
        tasks::map_ranges(slots.len(), ROWS_PER_TASK, &|part| mark(self.sums.bits, part, &pull));
        let has_entry = |slot: usize| {
            let row = self.order[slot] as usize;
            self.sums.bits.has_bit(row) || self.out.bits.has_bit(row)
        };
        tasks::map_ranges(slots.len(), TASK, &|part| mark(self.finished, part, &has_entry));
    }
}

pub fn sweep<T: Scalar, A: Scalar>(
    out: &mut VectorData<T>,
    sums: &mut VectorData<T>,
    sweeping: &Sweeping<impl Node<Out = T>, impl Node<Out = T>, A>,
) -> Result<()> {
    let Sweeping { ring, layering, descends, .. } = *sweeping;
    let starts = &layering.starts[..];
    let layers = starts.len() - 1;
    let matrix = sweeping.matrix.on_host();
    let mut finished = zeroed("vector entries", words_for(out.support.len))?;
    let sweeper = Sweeper {
        ring,
        matrix,
        order: &layering.order.host()[..starts[layers] as usize],
        descends,
        prefetches: !stays_in_cache(matrix.offsets),
        out: SharedVector::new(out),
        sums: SharedVector::new(sums),
        finished: Shared::new(&mut finished),
    };
    let may_share = tasks::threads() > 1;
    let is_wide = |slots: &Range<usize>| {
        let rows = sweeper.order[slots.clone()].iter();
        let mut entries = rows.map(|&row| matrix.span(row as usize).len());
        slots.len() > ROWS_PER_TASK && entries.try_fold(TASK, usize::checked_sub).is_none()
    };
    let watch = Watch::current();
    let mut rows_since_look = 0;
    accelerated(
        #[inline(always)]
        || {
            for step in 0..layers {
                let slots = span(starts, if descends { layers - 1 - step } else { step });
                rows_since_look += slots.len();
                if may_share && is_wide(&slots) {
                    sweeper.sweep_together(slots);
                } else {
                    sweeper.sweep_alone(slots);
                }
                if rows_since_look >= ROWS_BETWEEN_LOOKS_AT_CANCELLATION {
                    rows_since_look = 0;
                    watch.check()?;
                }
            }
            Result::Ok(())
        },
    )?;
    let reached = sums.support.bits.host().iter();
    out.support.bits.host_mut().iter_mut().zip(reached).for_each(|(word, more)| *word |= more);
    Ok(())
}
