//! Bringing patterns of one shape together.

use super::device::OpenCl;
use super::grid::SEARCH;
use super::launch::Program;
use super::operands::{Function, Rows, Vector};
use super::print::Header;
use super::program::family;
use super::structure::{Kept, Summand};
use crate::Result;
use crate::backend::seam::Pattern;
use crate::host::bits::words_for;

impl OpenCl {
    fn aligning(&self) -> Result<Program<'_>> {
        self.plain_program(family!("align", "tiles"))
    }

    pub(super) fn align_rows(&self, out: Vector, matrix: Rows, onto: &Pattern) -> Result<()> {
        let tiles = self.tiles(onto)?;
        let width = out.values.width();
        self.aligning()?.launch(
            "align",
            tiles.grid().times(SEARCH),
            &[&tiles, &onto.offsets, &onto.indices, &matrix, &width, out.values, out.bits()],
        )
    }

    /// The union of two matrices. `check` refuses a number of entries that would not fit.
    pub(super) fn unite_rows(
        &self,
        [a, b]: [Rows; 2],
        operator: Option<&Function>,
        check: &dyn Fn(u64) -> Result<usize>,
    ) -> Result<Kept> {
        let program = self.aligning()?;
        let Pattern { rows, entries: b_entries, offsets: b_offsets, indices: b_indices, .. } =
            b.pattern;
        let tiles = self.tiles(b.pattern)?;
        let beside = self.words(*b_entries)?;
        let is_new = self.zeros(words_for(*b_entries))?;
        program.launch(
            "locate",
            tiles.grid().times(SEARCH),
            &[
                &tiles,
                b_offsets,
                b_indices,
                &a.pattern.offsets,
                &a.pattern.indices,
                &beside,
                &is_new,
            ],
        )?;
        let new_ranks = self.prefix_sums(&is_new, Summand::SetBits)?;
        let new = self.read_total(&new_ranks)?;
        let entries = check(a.pattern.entries as u64 + new as u64)?;

        let offsets = self.words(rows + 1)?;
        let indices = self.words(entries)?;
        let values = operator.map(|_| self.buffer(a.values.kind, entries)).transpose()?;
        let width = a.values.width();
        let taken = self.zeros(words_for(entries))?;
        program.launch(
            "place_new",
            self.over(*b_entries),
            &[
                b_entries,
                &b,
                &beside,
                &is_new,
                &new_ranks,
                &taken,
                &width,
                &indices,
                &values.as_ref(),
            ],
        )?;
        let taken_ranks = self.prefix_sums(&taken, Summand::SetBits)?;
        program.launch(
            "place_old",
            self.over(entries.max(*rows)),
            &[
                rows,
                &entries,
                &a,
                b_offsets,
                &is_new,
                &new_ranks,
                &taken,
                &taken_ranks,
                &offsets,
                &width,
                &indices,
                &values.as_ref(),
            ],
        )?;
        if let Some(values) = values.as_ref().filter(|_| new < *b_entries) {
            let mut header = Header::default();
            header.result_type(values.kind).accumulator(operator);
            self.program(family!("combine_shared"), header)?.launch(
                "combine_shared",
                self.over(*b_entries),
                &[b_entries, &b, &beside, &is_new, &new_ranks, values],
            )?;
        }
        Ok(([offsets, indices], values))
    }
}
