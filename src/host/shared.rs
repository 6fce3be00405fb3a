//! A slice that many threads write at once.

use super::bits::bit;
use super::memory::prefetch;
use crate::algebra::Scalar;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering::Relaxed};

/// An exclusively borrowed slice, seen as atomics. Relaxed order is enough, since every parallel
/// step ends in a join.
#[derive(Clone, Copy)]
pub struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: every access to the slice is atomic, and scalars are plain data.
unsafe impl<T: Scalar> Sync for Shared<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Scalar> Send for Shared<'_, T> {}

/// Evaluates `$body` with `$cell` bound to the atomic of the element's size.
macro_rules! with_atomic {
    ($shared:ident[$index:ident], |$cell:ident| $body:expr) => {{
        assert!($index < $shared.len);
        let element = $shared.start.wrapping_add($index);
        match size_of::<T>() {
            1 => with_atomic!(AtomicU8, element, $cell, $body),
            4 => with_atomic!(AtomicU32, element, $cell, $body),
            _ => with_atomic!(AtomicU64, element, $cell, $body),
        }
    }};
    ($atomic:ident, $element:ident, $cell:ident, $body:expr) => {{
        // SAFETY: the element is in bounds, has this atomic's size, and is aligned to it, as `new`
        // checked. The borrow rules out any access that is not atomic.
        let $cell = unsafe { $atomic::from_ptr($element.cast()) };
        $body
    }};
}

#[allow(clippy::unnecessary_cast, reason = "each body is compiled for three widths")]
impl<'a, T: Scalar> Shared<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        assert!(slice.is_empty() || slice.as_ptr().addr().is_multiple_of(size_of::<T>()));
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        T::from_word(with_atomic!(self[index], |cell| cell.load(Relaxed) as u64))
    }

    #[inline(always)]
    pub fn set(&self, index: usize, value: T) {
        with_atomic!(self[index], |cell| cell.store(value.to_word() as _, Relaxed));
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.start, index);
    }

    /// Replaces an element by a function of it, and returns the old one if that changed its bits.
    #[inline(always)]
    pub fn update(&self, index: usize, function: impl Fn(T) -> T) -> Option<T> {
        let next = |old: u64| Some(function(T::from_word(old)).to_word()).filter(|&new| new != old);
        with_atomic!(self[index], |cell| {
            let old = cell.fetch_update(Relaxed, Relaxed, |old| Some(next(old as u64)? as _));
            old.ok().map(|old| T::from_word(old as u64))
        })
    }
}

impl Shared<'_, u64> {
    #[inline(always)]
    pub fn add(&self, index: usize, amount: u64) {
        self.update(index, |total| total + amount);
    }
}

impl Shared<'_, u32> {
    #[inline(always)]
    pub fn has_bit(&self, index: usize) -> bool {
        self.get(index / 32) & bit(index) != 0
    }

    /// Sets a bit, and says whether this call was the one that did.
    #[inline(always)]
    pub fn claim_bit(&self, index: usize) -> bool {
        self.update(index / 32, |word| word | bit(index)).is_some()
    }

    #[inline(always)]
    pub fn clear_bit(&self, index: usize) {
        self.update(index / 32, |word| word & !bit(index));
    }
}
