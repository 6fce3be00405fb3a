//! Combining a formula's values into the places that a list names.

use super::vectors::SharedVector;
use crate::algebra::node::Node;
use crate::algebra::{Fold, MonoidKind, Scalar};
use crate::backend::seam::VectorData;
use crate::backend::seam::formula::Formula;
use crate::host::bits::{bit, is_set, ones, within, words_for};
use crate::host::quads::blend;
use crate::host::tasks::{self, STREAM_TASK};
use std::ops::Range;

/// An atomic write takes about as long as three plain ones, so fewer threads gain nothing.
pub const FEWEST_THREADS_FOR_ATOMICS: usize = 4;

/// A task combines the values for this many places by itself, so that threads do not fight over the
/// few that most values go to.
const RECENT_PLACES: usize = 256;
const NOWHERE: u32 = u32::MAX;

#[inline(always)]
fn for_each_value<F: Formula>(
    formula: F,
    words: Range<usize>,
    len: usize,
    mut visit: impl FnMut(usize, F::Out),
) {
    for word in words {
        for index in ones(word, formula.candidates(word, within(word, len))) {
            if let Some(value) = formula.at_candidate(index) {
                visit(index, value);
            }
        }
    }
}

pub fn scatter<T: Scalar>(
    out: &mut VectorData<T>,
    len: usize,
    formula: impl Formula<Out = T>,
    places: &[u32],
    fold: Fold<impl Node<Out = T>>,
) {
    let is_full = out.support.is_full();
    if len <= STREAM_TASK || tasks::threads() < FEWEST_THREADS_FOR_ATOMICS {
        let values = &mut out.values.host_mut()[..];
        let bits = &mut out.support.bits.host_mut()[..];
        return for_each_value(formula, 0..words_for(len), len, |index, value| {
            let place = places[index] as usize;
            if is_full {
                values[place] = fold.combine.apply(values[place], value);
                return;
            }
            let old = blend(-i32::from(is_set(bits, place)), values[place], fold.identity);
            values[place] = fold.combine.apply(old, value);
            bits[place / 32] |= bit(place);
        });
    }
    if !is_full {
        tasks::for_chunks(out.values.host_mut(), STREAM_TASK, &|_, part| part.fill(fold.identity));
    }
    let out = SharedVector::new(out);
    let combine_into = |place: u32, value: T| {
        if place != NOWHERE
            && (is_full || out.bits.claim_bit(place as usize) || fold.kind() != MonoidKind::Any)
        {
            out.values.update(place as usize, |total| fold.combine.apply(total, value));
        }
    };
    tasks::map_ranges(words_for(len), tasks::words_per_free_task(len), &|words| {
        let mut recent = [(NOWHERE, fold.identity); RECENT_PLACES];
        for_each_value(formula, words, len, |index, value| {
            let place = places[index];
            let slot = &mut recent[place as usize % RECENT_PLACES];
            if slot.0 == place {
                slot.1 = fold.combine.apply(slot.1, value);
            } else {
                let (earlier, total) = std::mem::replace(slot, (place, value));
                combine_into(earlier, total);
            }
        });
        recent.into_iter().for_each(|(place, total)| combine_into(place, total));
    });
}
