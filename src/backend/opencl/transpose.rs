//! Transposing, by sorting the entries on their columns.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::SEARCH;
use super::launch::Program;
use super::operands::{Rows, buffer_of};
use super::print::Header;
use super::program::family;
use super::structure::Summand;
use crate::Result;
use crate::backend::seam::Pattern;

const DIGIT_BITS: usize = 4;

impl OpenCl {
    fn transposing(&self) -> Result<Program<'_>> {
        let mut header = Header::default();
        header.define("DIGIT_BITS", DIGIT_BITS);
        self.program(family!("transpose", "tiles"), header)
    }

    /// One pass of a stable radix sort, on the digit at `shift`.
    fn sort_by_digit(&self, [keys, payload]: [&Buffer; 2], shift: usize) -> Result<[Buffer; 2]> {
        // More strips would scatter to more places at once than a cache holds.
        const MOST_STRIPS: usize = 1 << 15;
        // A strip has a count for each digit, which a shorter one would not repay.
        const SHORTEST_STRIP: usize = 64;

        let program = self.transposing()?;
        let entries = keys.len;
        let length = entries.div_ceil(MOST_STRIPS).max(SHORTEST_STRIP);
        let strips = entries.div_ceil(length);
        let grid = self.over(strips).times(length).fixed();
        let counts = self.words(strips << DIGIT_BITS)?;
        program.launch(
            "count_digits",
            grid,
            &[keys, &entries, &strips, &length, &shift, &counts],
        )?;
        let starts = self.prefix_sums(&counts, Summand::Value)?;
        let sorted = [self.words(entries)?, self.words(entries)?];
        program.launch(
            "scatter_digits",
            grid.times(2),
            &[keys, &entries, &strips, &length, &shift, &starts, payload, &sorted[0], &sorted[1]],
        )?;
        Ok(sorted)
    }

    /// The offsets and the sorted indices.
    pub(super) fn transpose_pattern(&self, pattern: &Pattern) -> Result<[Buffer; 2]> {
        let program = self.transposing()?;
        let tiles = self.tiles(pattern)?;
        let mut rows = self.words(pattern.entries)?;
        program.launch("list_rows", tiles.grid(), &[&tiles, &pattern.offsets, &rows])?;
        let mut columns;
        [columns, rows] = self.sort_by_digit([buffer_of(&pattern.indices), &rows], 0)?;
        let column_bits = pattern.columns.next_power_of_two().ilog2() as usize;
        for shift in (DIGIT_BITS..column_bits).step_by(DIGIT_BITS) {
            [columns, rows] = self.sort_by_digit([&columns, &rows], shift)?;
        }
        let offsets = self.words(pattern.columns + 1)?;
        program.launch(
            "find_offsets",
            self.over(pattern.columns).times(SEARCH),
            &[&columns, &pattern.entries, &pattern.columns, &offsets],
        )?;
        Ok([offsets, rows])
    }

    /// The matrix's values, in the order of its transposed pattern.
    pub(super) fn mirror_values(&self, matrix: Rows, onto: &Pattern) -> Result<Buffer> {
        let tiles = self.tiles(onto)?;
        let values = self.buffer(matrix.values.kind, onto.entries)?;
        self.transposing()?.launch(
            "mirror_values",
            tiles.grid().times(SEARCH),
            &[&tiles, &onto.offsets, &onto.indices, &matrix, &values.width(), &values],
        )?;
        Ok(values)
    }
}
