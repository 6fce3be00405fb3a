//! Dot products of rows, at the entries of a mask.

use super::bits::{bit, is_set};
use super::rows::for_rows_in;
use super::shared::Shared;
use super::tasks::{self, TASK};
use super::{Cpu, zeroed};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::{DotProducts, Dots};
use crate::backend::vector::words_for;
use crate::backend::{Array, Store};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// An entry of the mask is a whole intersection, so a task takes few.
const ENTRIES_PER_TASK: usize = TASK / 8;
/// Searching a row beats scanning it once it is this many times the longer.
const SEARCH_RATIO: usize = 16;

/// Calls `found` with a task's state, and each position of the mask that has a dot product.
fn for_each_dot<T: Scalar, S: Default + Send>(
    dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    found: impl Fn(&mut S, usize, T) + Sync,
) -> Vec<S> {
    let (ring, left, right) = (dots.ring, dots.left.on_host(), dots.right.on_host());
    let (mask_offsets, mask_columns) = (dots.mask.offsets.host(), dots.mask.indices.host());
    let term = |l: usize, r: usize| Some(ring.product(|| left.value(l), || right.value(r)));
    let add = |total, term| ring.add.join(total, term);

    let searched = |mine: Range<usize>, theirs: Range<usize>| {
        if mine.len() <= theirs.len() {
            left.columns(mine).map(|(l, k)| term(l, right.find(theirs.clone(), k)?)).fold(None, add)
        } else {
            right.columns(theirs).map(|(r, k)| term(left.find(mine.clone(), k)?, r)).fold(None, add)
        }
    };
    // Without a branch on each probe, which a processor could not predict.
    let scanned = |marks: &[u32], mine: Range<usize>, theirs: Range<usize>| {
        let (mut total, mut any) = (ring.add.identity, false);
        for (r, k) in right.columns(theirs) {
            let hit = is_set(marks, k);
            let l = if ring.reads_left() && hit { left.find(mine.clone(), k) } else { None };
            let product = ring.product(|| left.value(l.unwrap_or(mine.start)), || right.value(r));
            total = if hit { ring.add.combine.apply(total, product) } else { total };
            any |= hit;
        }
        any.then_some(total)
    };

    let spare_marks = Mutex::new(Vec::<Vec<u32>>::new());
    let spare_marks = || spare_marks.lock().unwrap_or_else(PoisonError::into_inner);
    tasks::map_ranges(dots.mask.entries, ENTRIES_PER_TASK, &|positions| {
        let reused = spare_marks().pop();
        let mut marks = reused.unwrap_or_else(|| vec![0; words_for(dots.left.pattern.columns)]);
        let mut state = S::default();
        for_rows_in(mask_offsets, positions, |row, positions| {
            let mine = left.span(row);
            let is_marked = !mine.is_empty() && mine.len() <= positions.len() * SEARCH_RATIO;
            let marked = if is_marked { mine.clone() } else { 0..0 };
            left.columns(marked.clone()).for_each(|(_, k)| marks[k / 32] |= bit(k));
            for at in positions {
                let theirs = right.span(mask_columns[at] as usize);
                let dot = if is_marked && theirs.len() <= mine.len() * SEARCH_RATIO {
                    scanned(&marks, mine.clone(), theirs)
                } else {
                    searched(mine.clone(), theirs)
                };
                dot.into_iter().for_each(|dot| found(&mut state, at, dot));
            }
            left.columns(marked).for_each(|(_, k)| marks[k / 32] = 0);
        });
        spare_marks().push(marks);
        state
    })
}

impl DotProducts for Cpu {
    fn dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<(Array<T>, Array<u32>)> {
        let mut values = zeroed("matrix entries", dots.mask.entries)?;
        let mut found = zeroed("matrix entries", words_for(dots.mask.entries))?;
        let (shared_values, shared_found) = (Shared::new(&mut values), Shared::new(&mut found));
        for_each_dot(dots, |(): &mut (), at, dot| {
            shared_values.set(at, dot);
            shared_found.claim_bit(at);
        });
        Ok((Store::Host(values), Store::Host(found)))
    }

    fn reduce_dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Option<T>> {
        let add = dots.ring.add;
        Ok(add.join_all(for_each_dot(dots, |total, _, dot| *total = add.join(*total, Some(dot)))))
    }
}
