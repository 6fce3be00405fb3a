//! Turning rows of a pattern into bits of a word for each column, and back.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::program::family;
use super::structure::Summand;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::Pattern;
use crate::host::bits::words_for;

impl OpenCl {
    pub(super) fn pack_into_words(&self, pattern: &Pattern, first: usize) -> Result<Buffer> {
        let words = self.buffer(ScalarKind::U64, pattern.columns)?;
        self.fill(&words, 0)?;
        let end = pattern.rows.min(first + 64);
        self.plain_program(family!("bit_rows"))?.launch(
            "pack_rows",
            self.over(pattern.entries.min(pattern.columns)).with_work(pattern.entries as u64),
            &[&first, &end, &pattern.offsets, &pattern.indices, &words],
        )?;
        Ok(words)
    }

    /// The offsets and the indices.
    pub(super) fn unpack_words(
        &self,
        blocks: &[&Buffer],
        (rows, columns): (usize, usize),
        entries: usize,
    ) -> Result<[Buffer; 2]> {
        let program = self.plain_program(family!("bit_rows"))?;
        let stride = words_for(columns);
        let bitmap = self.words(rows * stride)?;
        for (&words, first) in blocks.iter().zip((0..).step_by(64)) {
            let end = rows.min(first + 64);
            program.launch(
                "transpose_bits",
                self.over((end - first) * stride),
                &[&first, &end, &columns, &stride, words, &bitmap],
            )?;
        }
        let ranks = self.prefix_sums(&bitmap, Summand::SetBits)?;
        let offsets = self.words(rows + 1)?;
        let indices = self.words(entries)?;
        program.launch(
            "list_bits",
            self.over(entries.max(bitmap.len)),
            &[&rows, &stride, &bitmap, &ranks, &offsets, &indices],
        )?;
        Ok([offsets, indices])
    }
}
