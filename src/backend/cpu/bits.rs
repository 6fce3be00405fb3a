//! Bitmaps on the host: 32 indices a word, the lowest first, as the kernels have them.

use super::tasks;
use crate::backend::vector::{AnyValues, MaskData, Support};
use bitvec::order::Lsb0;
use bitvec::view::BitView;
use std::borrow::Cow;
use wide::u8x16;

#[inline(always)]
pub fn is_set(words: &[u32], index: usize) -> bool {
    words[index / 32] >> (index % 32) & 1 != 0
}

#[inline(always)]
pub fn bit(index: usize) -> u32 {
    1 << (index % 32)
}

/// The indices that `bits` stands for as word number `word`.
#[inline(always)]
pub fn ones(word: usize, mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| word * 32 + bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Appends the [`ones`] of a word to a list.
#[inline(always)]
pub fn list_ones(list: &mut Vec<u32>, word: usize, bits: u32) {
    ones(word, bits).for_each(|index| list.push(index as u32));
}

/// The word that has the top bit of each flag.
#[inline(always)]
pub fn pack(flags: &[u8; 32]) -> u32 {
    let [low, high] = bytemuck::cast::<_, [u8x16; 2]>(*flags).map(u8x16::to_bitmask);
    high << 16 | low
}

/// The bits of a word whose indices are below `len`.
#[inline(always)]
pub fn within(word: usize, len: usize) -> u32 {
    u32::MAX >> ((word + 1) * 32).saturating_sub(len)
}

/// Makes the first `len` bits `value`, and the rest zero.
pub fn fill(words: &mut [u32], len: usize, value: bool) {
    words.fill(if value { u32::MAX } else { 0 });
    words.view_bits_mut::<Lsb0>()[len..].fill(false);
}

pub fn count(words: &[u32]) -> usize {
    words.view_bits::<Lsb0>().count_ones()
}

/// The present indices.
pub fn indices(support: &Support) -> Cow<'_, [u32]> {
    if support.listed().is_some() {
        return support.list.host().into();
    }
    let words = support.bits.host();
    let parts = tasks::map_ranges(words.len(), 8 * tasks::WORDS_PER_TASK, &|range| {
        let mut indices = Vec::new();
        range.for_each(|word| list_ones(&mut indices, word, words[word]));
        indices
    });
    parts.concat().into()
}

/// A mask, or the lack of one, ready for an inner loop.
#[derive(Clone, Copy)]
pub struct HostMask<'a> {
    bits: Option<&'a [u32]>,
    values: Option<&'a dyn AnyValues>,
    complement: bool,
}

impl<'a> HostMask<'a> {
    pub fn new(mask: Option<MaskData<'a>>) -> Self {
        Self {
            bits: mask.map(|mask| &mask.support.bits.host()[..]),
            values: mask.and_then(|mask| mask.values),
            complement: mask.is_some_and(|mask| mask.complement),
        }
    }

    #[inline(always)]
    pub fn allows(&self, index: usize) -> bool {
        let Some(bits) = self.bits else { return true };
        let is_nonzero = |values: &dyn AnyValues| values.is_nonzero_on_host(index);
        (is_set(bits, index) && self.values.is_none_or(is_nonzero)) != self.complement
    }

    /// The allowed indices of a word, in a vector of `len`.
    #[inline(always)]
    pub fn word(&self, word: usize, len: usize) -> u32 {
        let mut marked = self.bits.map_or(u32::MAX, |bits| bits[word]);
        if let Some(values) = self.values {
            let nonzero = ones(word, marked).filter(|&index| values.is_nonzero_on_host(index));
            marked = nonzero.map(bit).sum();
        }
        (if self.complement { !marked } else { marked }) & within(word, len)
    }
}
