//! Element-wise passes: writing a formula into a vector, and reducing one.

use super::Cpu;
use super::masks::HostMask;
use super::scatter::scatter;
use super::vectors::{SharedVector, list_new_indices};
use crate::Result;
use crate::algebra::node::{Node, for_each_result};
use crate::algebra::{Fold, MonoidKind, Scalar};
use crate::backend::seam::formula::Formula;
use crate::backend::seam::operations::{Later, Pass, Passes};
use crate::backend::seam::{Array, VectorData};
use crate::base::processor::accelerated;
use crate::host::bits::{bit, ones, within, words_for};
use crate::host::tasks::{self, STREAM_TASK, TASK};
use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::Range;

struct Writer<'a, T, N, F> {
    out: SharedVector<'a, T>,
    changed: Option<SharedVector<'a, T>>,
    accumulate: Option<N>,
    formula: &'a F,
}

impl<T: Scalar, N: Node<Out = T>, F: Formula<Out = T>> Writer<'_, T, N, F> {
    /// Writes the value at an allowed index, and says whether it is present and has changed.
    #[inline(always)]
    fn write(&self, index: usize, value: Option<T>, was_present: bool) -> (bool, bool) {
        let Some(mut value) = value else {
            return (was_present && self.accumulate.is_some(), false);
        };
        let mut differs = true;
        if let Some(accumulate) = self.accumulate.filter(|_| was_present) {
            let old = self.out.values.get(index);
            value = accumulate.apply(old, value);
            differs = value.to_word() != old.to_word();
        }
        self.out.values.set(index, value);
        let report = self.changed.filter(|_| differs);
        (true, report.map(|changed| changed.values.set(index, value)).is_some())
    }

    /// Returns the indices that were added, and those that changed.
    fn write_listed(&self, indices: &[u32], mask: HostMask) -> [Vec<u32>; 2] {
        let mut added = Vec::new();
        let mut reported = Vec::new();
        for index in indices.iter().map(|&index| index as usize).filter(|&i| mask.allows(i)) {
            let (present, differs) =
                self.write(index, self.formula.at(index), self.out.bits.has_bit(index));
            if !present {
                self.out.bits.clear_bit(index);
            } else if self.out.bits.claim_bit(index) {
                added.push(index as u32);
            }
            if differs && self.changed.is_some_and(|changed| changed.bits.claim_bit(index)) {
                reported.push(index as u32);
            }
        }
        [added, reported]
    }

    /// Writes the values of some candidates, and returns those that have one.
    #[inline(always)]
    fn overwrite(&self, word: usize, mut candidates: u32) -> u32 {
        let (formula, values) = (*self.formula, self.out.values);
        for index in ones(word, candidates) {
            match formula.at_candidate(index) {
                Some(value) => values.set(index, value),
                None => candidates &= !bit(index),
            }
        }
        candidates
    }

    fn write_word(&self, word: usize, allowed: u32, replace: bool) {
        let old = self.out.bits.get(word);
        let survivors = if self.accumulate.is_some() { allowed } else { 0 };
        let mut new = old & (survivors | if replace { 0 } else { !allowed });
        let candidates = self.formula.candidates(word, allowed);
        if self.accumulate.is_none() && self.changed.is_none() {
            return self.out.bits.set(word, new | self.overwrite(word, candidates));
        }
        let mut reported = 0;
        for index in ones(word, candidates) {
            let (present, differs) =
                self.write(index, self.formula.at_candidate(index), old & bit(index) != 0);
            new |= if present { bit(index) } else { 0 };
            reported |= if differs { bit(index) } else { 0 };
        }
        self.out.bits.set(word, new);
        if let Some(changed) = self.changed {
            changed.bits.set(word, reported);
        }
    }
}

impl Passes for Cpu {
    fn write<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pass: &Pass<impl Node<Out = T>>,
        formula: &impl Formula<Out = T>,
        mut changed: Option<&mut VectorData<T>>,
    ) -> Result<()> {
        let len = out.support.len;
        let mask = HostMask::new(pass.mask);
        let accumulate = pass.accumulate;
        if pass.stays_full && formula.is_full() && pass.mask.is_none() && changed.is_none() {
            tasks::for_chunks(out.values.host_mut(), STREAM_TASK, &|start, chunk| {
                write_full(chunk, formula.window(start..start + chunk.len()), accumulate);
            });
            return Ok(());
        }
        if let Some(value) = formula.constant()
            && accumulate.is_none()
            && pass.domain.is_none()
            && changed.is_none()
        {
            fill_allowed(out, mask, pass.replace, value);
            return Ok(());
        }
        let report = changed.as_deref_mut().map(SharedVector::new);
        let writer = Writer { out: SharedVector::new(out), changed: report, accumulate, formula };
        let Some(domain) = pass.domain.map(|domain| domain.list.host()) else {
            tasks::map_ranges(words_for(len), tasks::words_per_free_task(len), &|words| {
                words.for_each(|word| writer.write_word(word, mask.word(word, len), pass.replace));
            });
            return Ok(());
        };
        let lists = tasks::map_ranges(domain.len(), TASK / 4, &|part| {
            writer.write_listed(&domain[part], mask)
        });
        let joined = |which: usize| lists.iter().flat_map(move |pair| pair[which].iter().copied());
        list_new_indices(&mut out.support, joined(0));
        if let Some(changed) = changed {
            list_new_indices(&mut changed.support, joined(1));
        }
        Ok(())
    }

    fn reduce<T: Scalar>(
        &self,
        len: usize,
        formula: &impl Formula<Out = T>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<Later<Option<T>>> {
        let add = |total, index| fold.join(total, formula.at(index));
        // A list is in no fixed order, which only exact arithmetic can ignore.
        let parts = if let Some(list) = formula.list().filter(|_| fold.is_order_free()) {
            let list = list.list.host();
            tasks::map_ranges(list.len(), TASK, &|part| {
                list[part].iter().map(|&index| index as usize).fold(None, add)
            })
        } else {
            let is_full = formula.is_full() && fold.kind() != MonoidKind::Any;
            let block = |start: usize| match start..len.min(start + BLOCK) {
                range if is_full => Some(reduce_full(range, formula, fold)),
                range => reduce_present(range, *formula, fold),
            };
            tasks::map_ranges(len, STREAM_TASK, &|range| {
                fold.join_all(range.step_by(BLOCK).map(block))
            })
        };
        let total = fold.join_all(parts);
        Ok(Box::new(move || Ok(total)))
    }

    fn scatter<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        len: usize,
        formula: &impl Formula<Out = T>,
        places: &Array<u32>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<()> {
        scatter(out, len, *formula, places.host(), *fold);
        Ok(())
    }
}

/// Writes one value wherever a mask allows.
fn fill_allowed<T: Scalar>(out: &mut VectorData<T>, mask: HostMask, replace: bool, value: T) {
    let len = out.support.len;
    let words_per_task = tasks::words_per_free_task(len);
    let words = out.support.bits.host_mut().chunks_mut(words_per_task);
    let chunks = words.zip(out.values.host_mut().chunks_mut(32 * words_per_task));
    tasks::for_items(chunks, &|number, (words, values)| {
        accelerated(
            #[inline(always)]
            || {
                let words = words.iter_mut().zip(number * words_per_task..);
                for ((bits, word), values) in words.zip(values.chunks_mut(32)) {
                    let allowed = mask.word(word, len);
                    *bits = allowed | if replace { 0 } else { *bits };
                    fill_marked(values, allowed, value);
                }
            },
        )
    });
}

/// Choosing between the old and the new at all 32 places takes as long as one mispredicted branch. It
/// is four times as fast as a loop over the marks if most are set.
#[inline(always)]
fn fill_marked<T: Scalar>(values: &mut [T], marks: u32, value: T) {
    match values.first_chunk_mut::<32>() {
        Some(values) if marks != 0 => {
            for (at, old) in values.iter_mut().enumerate() {
                *old = select_unpredictable(marks & bit(at) != 0, value, *old);
            }
        }
        _ => ones(0, marks).for_each(|at| values[at] = value),
    }
}

/// Takes its operands by value, which shows the compiler that the loop can be vectorised.
fn write_full<T: Scalar, N: Node<Out = T>>(
    chunk: &mut [T],
    window: impl Fn(usize) -> Option<T>,
    accumulate: Option<N>,
) {
    if N::IS_INTERPRETED
        && let Some(node) = accumulate
    {
        let cells = Cell::from_mut(chunk).as_slice_of_cells();
        let pair = |at: usize| [cells[at].get().to_word(), window(at).map_or(0, T::to_word)];
        return for_each_result(&node, cells.len(), pair, |at, value| cells[at].set(value));
    }
    for (offset, element) in chunk.iter_mut().enumerate() {
        if let Some(value) = window(offset) {
            *element = accumulate.map_or(value, |node| node.apply(*element, value));
        }
    }
}

/// A long sum is taken in blocks, which keeps rounding errors small.
const BLOCK: usize = 1024;

fn reduce_present<T: Scalar>(
    range: Range<usize>,
    formula: impl Formula<Out = T>,
    fold: &Fold<impl Node<Out = T>>,
) -> Option<T> {
    let words = range.start / 32..words_for(range.end);
    let candidates = words.map(|word| (word, formula.candidates(word, within(word, range.end))));
    fold.join_all(candidates.filter(|&(_, bits)| bits != 0).map(|(word, bits)| {
        fold.join_all(ones(word, bits).map(|index| formula.at_candidate(index)))
    }))
}

/// Keeps several running totals, since each real addition waits for the one before.
fn reduce_full<T: Scalar>(
    range: Range<usize>,
    formula: &impl Formula<Out = T>,
    fold: &Fold<impl Node<Out = T>>,
) -> T {
    const LANES: usize = 16;
    let mut totals = [fold.identity; LANES];
    let rest = range.end - range.len() % LANES;
    let add = |total, value: Option<T>| fold.combine.apply(total, value.unwrap_or(fold.identity));
    for start in (range.start..rest).step_by(LANES) {
        let window = formula.window(start..start + LANES);
        totals = std::array::from_fn(|lane| add(totals[lane], window(lane)));
    }
    let rest = (0..range.end - rest).map(formula.window(rest..range.end));
    totals.into_iter().map(Some).chain(rest).fold(fold.identity, add)
}
