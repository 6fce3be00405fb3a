//! Bitmaps on the host: 32 indices a word, the lowest first, as the kernels have them.

use bitvec::order::Lsb0;
use bitvec::view::BitView;
use wide::u8x16;

#[inline(always)]
pub fn words_for(bits: usize) -> usize {
    bits.div_ceil(32)
}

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
