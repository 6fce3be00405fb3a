//! Masks, as the inner loops read them.

use crate::backend::seam::{AnyValues, MaskData};
use crate::host::bits::{bit, is_set, ones, within};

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
