//! Listing a vector's entries, and adding to them.

use crate::algebra::Scalar;
use crate::backend::seam::{Support, VectorData};
use crate::host::bits::{self, list_ones};
use crate::host::shared::Shared;
use crate::host::tasks;
use std::borrow::Cow;
use std::ops::Range;

/// A vector that tasks write side by side.
#[derive(Clone, Copy)]
pub(super) struct SharedVector<'a, T> {
    pub values: Shared<'a, T>,
    pub bits: Shared<'a, u32>,
}

impl<'a, T: Scalar> SharedVector<'a, T> {
    pub fn new(vector: &'a mut VectorData<T>) -> Self {
        let bits = Shared::new(vector.support.bits.host_mut());
        Self { values: Shared::new(vector.values.host_mut()), bits }
    }
}

/// A vector that is read at any index.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a, T> {
    pub values: &'a [T],
    /// None if every index has an entry.
    bits: Option<&'a [u32]>,
}

impl<'a, T: Scalar> Entries<'a, T> {
    pub fn of(vector: &'a VectorData<T>) -> Self {
        let bits = vector.support.bits_unless_full().map(|bits| &bits.host()[..]);
        Self { values: vector.values.host(), bits }
    }

    /// Past the end there is none.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T> {
        let value = *self.values.get(index)?;
        self.bits.is_none_or(|words| bits::is_set(words, index)).then_some(value)
    }
}

/// The present indices.
pub fn present_indices(support: &Support) -> Cow<'_, [u32]> {
    present_indices_in(support, 0..support.len)
}

pub fn present_indices_in(support: &Support, range: Range<usize>) -> Cow<'_, [u32]> {
    let is_inside = |index: &u32| range.contains(&(*index as usize));
    let list = support.list.host();
    let words = support.bits.host();
    let first = range.start / 32;
    let parts = match support.listed() {
        Some(_) if range.len() == support.len => return list.into(),
        Some(_) => tasks::map_ranges(list.len(), tasks::TASK, &|part| {
            list[part].iter().copied().filter(is_inside).collect()
        }),
        None => tasks::map_ranges(
            bits::words_for(range.end) - first,
            8 * tasks::WORDS_PER_TASK,
            &|part| {
                let mut indices = Vec::new();
                (first + part.start..first + part.end)
                    .for_each(|word| list_ones(&mut indices, word, words[word]));
                if range.len() < support.len {
                    indices.retain(is_inside);
                }
                indices
            },
        ),
    };
    parts.concat().into()
}

pub(super) fn insert_each<T: Scalar>(
    out: &mut VectorData<T>,
    entries: impl Iterator<Item = (u32, T)> + Clone,
) {
    let values = &mut out.values.host_mut()[..];
    let words = &mut out.support.bits.host_mut()[..];
    for (index, value) in entries.clone() {
        values[index as usize] = value;
        words[index as usize / 32] |= bits::bit(index as usize);
    }
    list_new_indices(&mut out.support, entries.map(|(index, _)| index));
}

/// Adds indices that have just become present to a vector's list, if it keeps one.
pub(super) fn list_new_indices(support: &mut Support, indices: impl Iterator<Item = u32>) {
    if support.listed().is_some() {
        support.list.host_mut().extend(indices);
        support.learn_count(support.list.host().len());
    }
}
