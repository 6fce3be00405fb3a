//! Reading a fixed number of entries at a time, whatever the length of a row.

use crate::algebra::Scalar;

/// The entries that a short row is taken to have.
pub const QUAD: usize = 4;
const WIDEST: usize = 2 * QUAD;

/// A slice that may be read a little past its end.
#[derive(Clone, Copy)]
pub struct Padded<'a, T> {
    elements: &'a [T],
    /// A copy of the elements from `tail_start`, and then the padding.
    tail: [T; 2 * WIDEST],
    tail_start: usize,
}

impl<'a, T: Scalar> Padded<'a, T> {
    /// Pads with the last element, or with zero if there is none.
    pub fn new(elements: &'a [T]) -> Self {
        let tail_start = elements.len().saturating_sub(WIDEST);
        let at = |k| elements.get(tail_start + k).or(elements.last()).copied().unwrap_or(T::ZERO);
        Self { elements, tail: std::array::from_fn(at), tail_start }
    }

    /// The elements from `start`, which is at most the length.
    #[inline(always)]
    pub fn from<const N: usize>(&self, start: usize) -> &[T; N] {
        const { assert!(N <= WIDEST) };
        if start < self.tail_start {
            // SAFETY: `WIDEST` elements follow `tail_start`, unless that is zero.
            return unsafe { &*self.elements.as_ptr().add(start).cast() };
        }
        std::hint::cold_path();
        self.tail[start - self.tail_start..].first_chunk().expect("a start within the slice")
    }
}

/// A matrix's entries, by the position of the first in a quad.
#[derive(Clone, Copy)]
pub struct Quads<'a, T> {
    pub columns: Padded<'a, u32>,
    pub values: Padded<'a, T>,
    pub value_mask: usize,
}

impl<T: Scalar> Quads<'_, T> {
    /// The columns, and the values if they are `needed`.
    #[inline(always)]
    pub fn at(&self, start: usize, needed: bool) -> (&[u32; QUAD], [T; QUAD]) {
        let values =
            if needed { *self.values.from(start & self.value_mask) } else { [T::ZERO; QUAD] };
        (self.columns.from(start), values)
    }
}

/// For each place in a quad, all ones if it is among the first `len`. These come from a table,
/// since the compiler turns a comparison back into a branch.
#[inline(always)]
pub fn live(len: usize) -> &'static [i32; QUAD] {
    static MASKS: [i32; 2 * QUAD] = [-1, -1, -1, -1, 0, 0, 0, 0];
    MASKS[QUAD - len.min(QUAD)..].first_chunk().expect("a quad follows the ones")
}

/// `yes` where a [`live`] mask is all ones, and otherwise `no`.
#[inline(always)]
pub fn blend<T: Scalar>(mask: i32, yes: T, no: T) -> T {
    let mask = i64::from(mask) as u64;
    T::from_word(yes.to_word() & mask | no.to_word() & !mask)
}
