//! Following rows that lie in several blocks.

use super::buckets::Waiting;
use super::lane::{CHUNK, Follow, Lane, Piece, RowLengths, Step};
use crate::algebra::Scalar;
use crate::backend::seam::Pattern;
use crate::host::rows::span;

pub struct BlockRows<'a> {
    /// Of each block's rows, but the last.
    ends: Vec<usize>,
    offsets: Vec<&'a [u32]>,
}

impl<'a> BlockRows<'a> {
    pub fn of(patterns: impl Iterator<Item = &'a Pattern>) -> Self {
        let (mut ends, offsets): (Vec<_>, _) =
            patterns.map(|block| (block.occupied_rows().end, &block.offsets.host()[..])).unzip();
        ends.pop();
        Self { ends, offsets }
    }

    /// A row that no block has is empty in any.
    #[inline(always)]
    fn block_of(&self, row: u32) -> usize {
        self.ends.partition_point(|&end| end <= row as usize)
    }
}

impl RowLengths for BlockRows<'_> {
    fn length_of(&self, row: u32) -> usize {
        span(self.offsets[self.block_of(row)], row as usize).len()
    }
}

/// Hands each row to the follower of its block.
pub struct ByBlock<'a, T> {
    pub rows: &'a BlockRows<'a>,
    pub followers: Vec<&'a dyn Follow<T>>,
}

impl<T: Scalar> Follow<T> for ByBlock<'_, T> {
    fn is_current(&self, waiting: &Waiting<T>) -> bool {
        self.followers[0].is_current(waiting)
    }

    fn rows(&self, lane: &mut Lane<T>, step: &Step, rows: &[Waiting<T>]) {
        let mut sorted = [Waiting { row: 0, value: T::ZERO }; CHUNK];
        let mut rest = &mut sorted[..rows.len()];
        rest.copy_from_slice(rows);
        rest.sort_unstable_by_key(|waiting| waiting.row);
        while let Some(first) = rest.first() {
            let block = self.rows.block_of(first.row);
            let end = self.rows.ends.get(block).copied().unwrap_or(usize::MAX);
            let own;
            (own, rest) =
                rest.split_at_mut(rest.partition_point(|waiting| (waiting.row as usize) < end));
            self.followers[block].rows(lane, step, own);
        }
    }

    fn piece(&self, lane: &mut Lane<T>, step: &Step, piece: Piece<T>) {
        self.followers[self.rows.block_of(piece.row)].piece(lane, step, piece);
    }
}
