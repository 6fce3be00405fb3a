//! How a matrix is stored, on either back end: compressed sparse rows.

use super::place::{Array, Backend, Opaque, Store};
use crate::Result;
use crate::algebra::Scalar;
use crate::host::rows::{HostRows, span};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Where a matrix has entries. Each row's indices ascend strictly.
pub struct Pattern {
    pub backend: Backend,
    pub rows: usize,
    pub columns: usize,
    pub entries: usize,
    pub offsets: Array<u32>,
    pub indices: Array<u32>,
    pub symmetric: bool,
    /// Set if every row is known to have exactly one entry.
    pub is_selection: OnceLock<()>,
    /// Set if it is a block of a larger matrix, and so has entries only in these rows.
    pub block_rows: OnceLock<Range<usize>>,
    /// The entries in the longest row, once they are measured.
    pub longest_row: OnceLock<usize>,
    /// What the back end has worked out about the pattern, and wants to keep.
    pub notes: OnceLock<Opaque>,
    pub transposed: OnceLock<Arc<Pattern>>,
}

/// Fills a cache without holding a lock. A rayon thread that waits inside `make` may pick up a
/// job that wants the same cache, and would deadlock on one.
pub fn cached<T>(cache: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cache.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cache.get_or_init(|| value)),
    }
}

impl Pattern {
    /// The arrays must make a sound pattern, since inner loops index by them unchecked. Whatever
    /// comes from outside is checked before it gets here. A debug build checks all on the host.
    pub fn new(
        backend: &Backend,
        (rows, columns): (usize, usize),
        entries: usize,
        (offsets, indices): (Array<u32>, Array<u32>),
        symmetric: bool,
    ) -> Arc<Self> {
        let pattern = Self {
            backend: backend.clone(),
            rows,
            columns,
            entries,
            offsets,
            indices,
            symmetric,
            is_selection: OnceLock::new(),
            block_rows: OnceLock::new(),
            longest_row: OnceLock::new(),
            notes: OnceLock::new(),
            transposed: OnceLock::new(),
        };
        debug_assert_eq!(pattern.flaw(), None);
        Arc::new(pattern)
    }

    /// The first rule that a pattern on the host breaks.
    fn flaw(&self) -> Option<&'static str> {
        let (Store::Host(offsets), Store::Host(indices)) = (&self.offsets, &self.indices) else {
            return None;
        };
        if offsets.len() != self.rows + 1 || indices.len() != self.entries {
            return Some("an array has the wrong length");
        }
        if offsets[0] != 0 || offsets[self.rows] as usize != self.entries || !offsets.is_sorted() {
            return Some("the offsets do not rise from 0 to the number of entries");
        }
        if indices.iter().any(|&column| column as usize >= self.columns) {
            return Some("a column is out of bounds");
        }
        let ascends = |row| indices[span(offsets, row)].is_sorted_by(|a, b| a < b);
        (!(0..self.rows).all(ascends)).then_some("a row's columns do not ascend strictly")
    }

    /// Whether it has entries, and one at every position.
    pub fn is_full(&self) -> bool {
        self.entries > 0 && self.entries as u64 == self.rows as u64 * self.columns as u64
    }

    /// Whether row `i` is known to be the one entry at position `i`.
    pub fn has_one_entry_a_row(&self) -> bool {
        self.is_selection.get().is_some()
    }

    /// The rows that may have entries. A product need look at no others.
    #[inline]
    pub fn occupied_rows(&self) -> Range<usize> {
        self.block_rows.get().cloned().unwrap_or(0..self.rows)
    }

    pub fn has_transpose(&self) -> bool {
        self.symmetric || self.transposed.get().is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One value stands for every entry.
    Uniform,
    PerEntry,
    /// A value for each entry, and the transpose has the same ones.
    Symmetric,
}

impl Layout {
    pub fn of(has_values: bool, is_symmetric: bool) -> Self {
        match has_values {
            false => Self::Uniform,
            true if is_symmetric => Self::Symmetric,
            true => Self::PerEntry,
        }
    }

    /// That of a part of the matrix, which need not be symmetric if the whole is.
    pub fn of_a_part(self) -> Self {
        if self == Self::Uniform { self } else { Self::PerEntry }
    }

    /// The bytes that a value adds to an entry.
    pub fn width<T>(self) -> usize {
        if self == Self::Uniform { 0 } else { size_of::<T>() }
    }
}

/// A matrix as a kernel reads it.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    pub pattern: &'a Pattern,
    pub values: &'a Array<T>,
    /// And-ed with an entry's position to find its value: zero for a uniform matrix.
    pub value_mask: u32,
}

impl<'a, T: Scalar> Rows<'a, T> {
    pub fn on_host(&self) -> HostRows<'a, T> {
        HostRows {
            offsets: self.pattern.offsets.host(),
            indices: self.pattern.indices.host(),
            values: self.values.host(),
            value_mask: self.value_mask as usize,
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    fn is_accepted(offsets: &[u32], indices: &[u32]) -> bool {
        let arrays = || (offsets.to_vec().into(), indices.to_vec().into());
        std::panic::catch_unwind(|| Pattern::new(&Backend::HOST, (2, 3), 3, arrays(), false))
            .is_ok()
    }

    #[test]
    fn an_unsound_pattern_is_caught_where_it_is_made() {
        assert!(is_accepted(&[0, 2, 3], &[0, 2, 1]));
        assert!(!is_accepted(&[0, 3], &[0, 1, 2]));
        assert!(!is_accepted(&[0, 4, 3], &[0, 2, 1]));
        assert!(!is_accepted(&[0, 2, 3], &[0, 3, 1]));
        assert!(!is_accepted(&[0, 2, 3], &[2, 2, 1]));
    }
}
