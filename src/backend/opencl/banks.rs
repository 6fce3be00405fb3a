//! Blocks of a matrix that one launch takes together.
//!
//! A step of a search is so short that a launch for each of 16 blocks doubles its time on an H200.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::operands::Rows;
use super::sizes::RANGE;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::Pattern;
use crate::base::checks::MAX_LEN;
use std::ops::Range;

/// Each takes four of the 128 arguments that OpenCL promises a kernel.
pub const MOST_BLOCKS: usize = 16;

/// A whole matrix or one of its blocks, with or without its values.
pub trait Block {
    fn pattern(&self) -> &Pattern;
}

impl Block for &Pattern {
    fn pattern(&self) -> &Pattern {
        self
    }
}

impl Block for Rows<'_> {
    fn pattern(&self) -> &Pattern {
        self.pattern
    }
}

/// From one to [`MOST_BLOCKS`] blocks, whose rows ascend.
pub struct Bank<'a, B>(&'a [B]);

impl<'a, B: Block> Bank<'a, B> {
    pub fn of(blocks: &'a [B]) -> Self {
        assert!((1..=MOST_BLOCKS).contains(&blocks.len()));
        Self(blocks)
    }

    pub fn blocks(&self) -> &'a [B] {
        self.0
    }

    pub fn patterns(&self) -> impl Iterator<Item = &'a Pattern> + use<'a, B> {
        self.0.iter().map(Block::pattern)
    }

    /// From the first that may have entries to the last.
    pub fn rows(&self) -> Range<usize> {
        let of_block = |number: usize| self.0[number].pattern().occupied_rows();
        of_block(0).start..of_block(self.0.len() - 1).end
    }

    pub fn entries(&self) -> usize {
        self.patterns().map(|pattern| pattern.entries).sum()
    }
}

impl Bank<'_, Rows<'_>> {
    pub fn kind(&self) -> ScalarKind {
        self.0[0].values.kind
    }
}

fn words_of_ranges(rows: usize, entries: usize) -> usize {
    2 * (rows + entries / RANGE)
}

impl OpenCl {
    /// Room for the ranges of up to this many rows, which have at most this many entries.
    pub(super) fn room_for_ranges(&self, rows: usize, entries: usize) -> Result<Buffer> {
        self.words(words_of_ranges(rows, entries))
    }

    /// Whether one buffer holds those.
    pub(super) fn has_room_for_ranges(&self, rows: usize, entries: usize) -> bool {
        let words = words_of_ranges(rows, entries);
        words <= MAX_LEN && 4 * words as u64 <= self.description.largest_buffer
    }

    /// Banks without a gap in their rows, whose entries a counter can hold.
    pub(super) fn banks<'a, B: Block>(
        &self,
        mut blocks: &'a [B],
    ) -> impl Iterator<Item = Bank<'a, B>> {
        let can_grow_to = |blocks: &[B]| {
            let [before, last] = blocks.last_chunk().expect("a bank starts with one block");
            let bank = Bank(blocks);
            before.pattern().occupied_rows().end == last.pattern().occupied_rows().start
                && bank.entries() <= MAX_LEN
                && self.has_room_for_ranges(bank.rows().len(), bank.entries())
        };
        std::iter::from_fn(move || {
            let lengths = 2..=MOST_BLOCKS.min(blocks.len());
            let len = lengths.take_while(|&len| can_grow_to(&blocks[..len])).last().unwrap_or(1);
            blocks.split_off(..len).map(Bank)
        })
    }
}
