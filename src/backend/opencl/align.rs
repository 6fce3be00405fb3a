//! Bringing patterns of one shape together.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::SEARCH;
use super::launch::Program;
use super::operands::{Rows, Vector};
use super::program::family;
use crate::Result;
use crate::backend::seam::Pattern;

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

    /// The offsets and the indices.
    pub(super) fn merge_patterns(&self, [a, b]: [&Pattern; 2]) -> Result<[Buffer; 2]> {
        let offsets = self.words(a.rows + 1)?;
        let indices = self.words(a.entries + b.entries)?;
        for (mine, other) in [(a, b), (b, a)] {
            let tiles = self.tiles(mine)?;
            self.aligning()?.launch(
                "merge",
                tiles.grid().times(SEARCH),
                &[
                    &tiles,
                    &mine.offsets,
                    &mine.indices,
                    &other.offsets,
                    &other.indices,
                    &offsets,
                    &indices,
                ],
            )?;
        }
        Ok([offsets, indices])
    }
}
