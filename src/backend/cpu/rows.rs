//! A matrix as slices on the host.

use crate::algebra::Scalar;
use crate::backend::matrix::Rows;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct HostRows<'a, T> {
    pub offsets: &'a [u32],
    pub indices: &'a [u32],
    values: &'a [T],
    value_mask: usize,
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

/// The positions of a row's entries.
#[inline(always)]
pub fn span(offsets: &[u32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

/// Calls `visit` with each row that has entries in a range of positions, and with those positions.
#[inline(always)]
pub fn for_rows_in(
    offsets: &[u32],
    positions: Range<usize>,
    mut visit: impl FnMut(usize, Range<usize>),
) {
    let first = offsets.partition_point(|&offset| offset as usize <= positions.start) - 1;
    for row in (first..offsets.len() - 1).take_while(|&row| (offsets[row] as usize) < positions.end)
    {
        let span = span(offsets, row);
        if !span.is_empty() {
            visit(row, span.start.max(positions.start)..span.end.min(positions.end));
        }
    }
}

impl<T: Scalar> HostRows<'_, T> {
    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<usize> {
        span(self.offsets, row)
    }

    /// Each entry's position and column.
    #[inline(always)]
    pub fn columns(&self, span: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        span.clone().zip(self.indices[span].iter().map(|&column| column as usize))
    }

    #[inline(always)]
    pub fn value(&self, position: usize) -> T {
        self.values[position & self.value_mask]
    }

    /// The position of a column within a span.
    #[inline(always)]
    pub fn find(&self, span: Range<usize>, column: usize) -> Option<usize> {
        self.indices[span.clone()].binary_search(&(column as u32)).ok().map(|at| span.start + at)
    }
}
