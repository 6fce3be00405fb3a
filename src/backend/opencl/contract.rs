//! Merging the rows and the columns that have the same label, as `kernels/contract.cl` describes.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::SEARCH;
use super::operands::Rows;
use super::program::family;
use super::structure::{Kept, Summand};
use crate::Result;
use crate::base::checks::check_len;
use crate::host::bits::words_for;

impl OpenCl {
    pub(super) fn sum_between_labels(
        &self,
        matrix: Rows,
        labels: &Buffer,
        count: usize,
    ) -> Result<Kept> {
        check_len("slots for a contraction", 2 * matrix.pattern.entries)?;
        let program = self.plain_program(family!("contract", "tiles"))?;
        let tiles = self.tiles(matrix.pattern)?;
        let sizes = self.zeros(count)?;
        program.launch(
            "count_crossing",
            tiles.grid().times(2),
            &[&tiles, &matrix, labels, &sizes],
        )?;
        program.launch("size_tables", self.over(count), &[&count, &sizes])?;
        let starts = self.prefix_sums(&sizes, Summand::Value)?;
        let slots = self.read_total(&starts)?;

        let owners = self.words(slots)?;
        self.fill(&owners, u32::MAX.into())?;
        let sums = self.zeros(slots)?;
        let taken = self.zeros(words_for(slots))?;
        program.launch(
            "sum_crossing",
            tiles.grid().times(SEARCH),
            &[&tiles, &matrix, labels, &count, &starts, &owners, &sums, &taken],
        )?;

        let ranks = self.prefix_sums(&taken, Summand::SetBits)?;
        let entries = self.read_total(&ranks)?;
        let rows = self.words(entries)?;
        let places = self.words(entries)?;
        program.launch(
            "list_taken",
            self.over(slots),
            &[&slots, &taken, &ranks, &owners, &rows, &places],
        )?;
        drop(owners);
        let [offsets, indices] = self.sort_by_key(&rows, places, count)?;
        let values = rows;
        program.launch(
            "collect_sums",
            self.over(entries).times(SEARCH),
            &[&entries, &count, &starts, &sums, &indices, &values],
        )?;
        Ok(([offsets, indices], Some(values)))
    }
}
