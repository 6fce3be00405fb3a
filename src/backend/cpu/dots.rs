//! Dot products of rows, at the entries of a mask.

use super::Cpu;
use super::sieve::Sieve;
use super::terms::{ENTRIES_PER_TASK, SEARCH_RATIO, count_terms};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{DotProducts, Dots};
use crate::backend::seam::{Array, Pattern};
use crate::base::cancellation::Watch;
use crate::base::processor::accelerated;
use crate::host::bits::{bit, is_set, words_for};
use crate::host::memory::zeroed;
use crate::host::rows::{BATCH, for_batches_in, prefetch_ahead, span};
use crate::host::shared::Shared;
use crate::host::tasks::{self, Spares};
use std::ops::Range;

/// The columns whose bit is set. The number of marks is a power of two, so that wrapping an index
/// around it can stand for the check of its bounds.
#[inline(always)]
fn count_marked(marks: &[u32], columns: &[u32]) -> u32 {
    let last = marks.len() - 1;
    let marks = &marks[..=last];
    columns.iter().map(|&k| marks[(k as usize / 32) & last] >> (k % 32) & 1).sum()
}

/// Long rows differ much in length, so even a small mask needs many tasks to keep the threads even.
fn long_dots_per_task(mask: &Pattern) -> usize {
    const WANTED_TASKS: usize = 128;

    (mask.entries / WANTED_TASKS).clamp(BATCH, ENTRIES_PER_TASK).next_multiple_of(BATCH)
}

/// Calls `found` with a task's state, and each position of the mask that has a dot product.
fn for_each_dot<T: Scalar, S: Default + Send>(
    dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    found: impl Fn(&mut S, usize, T) + Sync,
) -> Result<Vec<S>> {
    let ring = dots.ring;
    let left = dots.left.on_host();
    let right = dots.right.on_host();
    let mask_offsets = dots.mask.offsets.host();
    let mask_columns = dots.mask.indices.host();
    let term = |l, r, k| Some(ring.product(|| left.value(l), || right.value(r), k));
    let add = |total, term| ring.add.join(total, term);

    let searched = |mine: Range<usize>, theirs: Range<usize>| {
        if mine.len() <= theirs.len() {
            left.columns(mine)
                .map(|(l, k)| term(l, right.find(theirs.clone(), k)?, k))
                .fold(None, add)
        } else {
            right
                .columns(theirs)
                .map(|(r, k)| term(left.find(mine.clone(), k)?, r, k))
                .fold(None, add)
        }
    };
    // Without a branch on each probe, which a processor could not predict.
    let scanned = |marks: &[u32], mine: Range<usize>, theirs: Range<usize>| {
        let mut total = ring.add.identity;
        let mut any = false;
        if ring.is_constant() {
            let hits = accelerated(|| count_marked(marks, &right.indices[theirs.clone()]));
            let product = ring.product(|| left.value(mine.start), || right.value(theirs.start), 0);
            (0..hits).for_each(|_| total = ring.add.combine.apply(total, product));
            return (hits > 0).then_some(total);
        }
        for (r, k) in right.columns(theirs) {
            let hit = is_set(marks, k);
            let l = if ring.reads_left() && hit { left.find(mine.clone(), k) } else { None };
            let product =
                ring.product(|| left.value(l.unwrap_or(mine.start)), || right.value(r), k);
            total = if hit { ring.add.combine.apply(total, product) } else { total };
            any |= hit;
        }
        any.then_some(total)
    };

    let sieve = Sieve::new(dots.mask, [dots.left.pattern, dots.right.pattern])?;
    let words = words_for(dots.left.pattern.columns).next_power_of_two();
    let spare_marks = Spares::new();
    let no_marks = || vec![0; words];
    let watch = Watch::current();
    let per_task = if sieve.is_some() { ENTRIES_PER_TASK } else { long_dots_per_task(dots.mask) };
    let states = tasks::map_ranges(dots.mask.entries, per_task, &|positions| {
        spare_marks.with(no_marks, |marks| {
            let mut state = S::default();
            let mut marked = 0..0;
            let mut candidates = std::array::from_fn::<_, BATCH, _>(|slot| slot as u16);
            for_batches_in(mask_offsets, positions, |start, rows| {
                // A whole task of dots between hubs can take over a second.
                if watch.check().is_err() {
                    return;
                }
                let columns = &mask_columns[start..start + rows.len()];
                let sift = |sieve: &Sieve| sieve.sift(&mut candidates, rows, columns);
                let count = sieve.as_ref().map_or(rows.len(), sift);
                for &slot in &candidates[..count] {
                    let slot = usize::from(slot);
                    let row = rows[slot] as usize;
                    prefetch_ahead(columns, slot, right.offsets, right.indices);
                    let mine = left.span(row);
                    let theirs = right.span(columns[slot] as usize);
                    let dots_in_row = span(mask_offsets, row).len().min(per_task);
                    let scans = mine.len() <= dots_in_row * SEARCH_RATIO
                        && theirs.len() <= mine.len() * SEARCH_RATIO;
                    if scans && marked != mine {
                        left.columns(marked.clone()).for_each(|(_, k)| marks[k / 32] = 0);
                        marked = mine.clone();
                        left.columns(mine.clone()).for_each(|(_, k)| marks[k / 32] |= bit(k));
                    }
                    let dot =
                        if scans { scanned(marks, mine, theirs) } else { searched(mine, theirs) };
                    if let Some(dot) = dot {
                        found(&mut state, start + slot, dot);
                    }
                }
            });
            left.columns(marked).for_each(|(_, k)| marks[k / 32] = 0);
            watch.check().map(|()| state)
        })
    });
    states.into_iter().collect()
}

impl DotProducts for Cpu {
    fn dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<(Array<T>, Array<u32>)> {
        let mut values = zeroed("matrix entries", dots.mask.entries)?;
        let mut found = zeroed("matrix entries", words_for(dots.mask.entries))?;
        let shared_values = Shared::new(&mut values);
        let shared_found = Shared::new(&mut found);
        for_each_dot(dots, |(): &mut (), at, dot| {
            shared_values.set(at, dot);
            shared_found.claim_bit(at);
        })?;
        Ok((values.into(), found.into()))
    }

    fn reduce_dots<T: Scalar>(
        &self,
        blocks: &[Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>],
    ) -> Result<Option<T>> {
        blocks.iter().try_fold(None, |total, dots| {
            let add = dots.ring.add;
            let parts = for_each_dot(dots, |part, _, dot| *part = add.join(*part, Some(dot)))?;
            Ok(add.join(total, add.join_all(parts)))
        })
    }

    fn count_terms(&self, patterns: [&Pattern; 3]) -> Result<[Array<u64>; 3]> {
        count_terms(patterns)
    }
}
