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

    /// Where each key starts, and the payload in the order of the keys, which are below `count`.
    /// Among equal keys it keeps its order.
    pub(super) fn sort_by_key(
        &self,
        keys: &Buffer,
        mut payload: Buffer,
        count: usize,
    ) -> Result<[Buffer; 2]> {
        let mut sorted;
        [sorted, payload] = self.sort_by_digit([keys, &payload], 0)?;
        let key_bits = count.next_power_of_two().ilog2() as usize;
        for shift in (DIGIT_BITS..key_bits).step_by(DIGIT_BITS) {
            [sorted, payload] = self.sort_by_digit([&sorted, &payload], shift)?;
        }
        let offsets = self.words(count + 1)?;
        self.transposing()?.launch(
            "find_offsets",
            self.over(count).times(SEARCH),
            &[&sorted, &keys.len, &count, &offsets],
        )?;
        Ok([offsets, payload])
    }

    /// The offsets and the sorted indices.
    pub(super) fn transpose_pattern(&self, pattern: &Pattern) -> Result<[Buffer; 2]> {
        let tiles = self.tiles(pattern)?;
        let rows = self.words(pattern.entries)?;
        self.transposing()?.launch(
            "list_rows",
            tiles.grid(),
            &[&tiles, &pattern.offsets, &rows],
        )?;
        self.sort_by_key(buffer_of(&pattern.indices), rows, pattern.columns)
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
