//! Products with dense rows, and updating such rows.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{BATCH, Grid};
use super::operands::{Function, Ring, Rows, Vector};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::operations::PIECE;

/// As the seam has it.
pub struct DenseProduct<'a> {
    pub ring: Ring,
    pub left: Rows<'a>,
    pub right: &'a Buffer,
    pub width: usize,
    pub chosen: Option<(&'a Buffer, usize)>,
}

impl OpenCl {
    pub(super) fn multiply_rows(&self, out: &Buffer, product: &DenseProduct) -> Result<()> {
        // Rows differ much in cost, so each block of columns has an item, up to this many groups.
        const MOST_GROUPS: usize = 1 << 14;
        // A GPU loads as many words at once.
        const WORDS_PER_LOAD: usize = 4;

        let DenseProduct { ring, left, right, width, chosen } = product;
        let pattern = left.pattern;
        let widest = WORDS_PER_LOAD / right.width().max(out.width());
        let lanes = if width.is_multiple_of(widest) { widest } else { 1 };
        let mut header = Header::default();
        header.ring(ring, [("A", left.values.kind), ("B", right.kind)]);
        header.define("LANES", lanes).define("PIECE", PIECE).define("BATCH", BATCH);
        let program = self.program(family!("dense"), header)?;
        let blocks = width / lanes;
        let over = |rows: usize| {
            let groups = (rows * blocks).div_ceil(self.sizes.group).clamp(1, MOST_GROUPS);
            Grid::elastic(groups, pattern.rows + pattern.entries).times(blocks)
        };

        let pieces = match self.longest_row(pattern)? > PIECE {
            true => pattern.entries.div_ceil(PIECE),
            false => 0,
        };
        let partials = self.buffer(out.kind, 2 * pieces * width)?;
        if pieces > 0 {
            program.launch(
                "sum_pieces",
                over(pieces),
                &[&pattern.rows, &pattern.entries, left, *right, width, &partials],
            )?;
        }
        let count = chosen.map_or(pattern.rows, |(_, count)| count);
        let chosen = chosen.map(|(rows, _)| rows);
        program.launch(
            "multiply_dense",
            over(count),
            &[&count, &chosen, left, *right, width, &partials, out],
        )
    }

    pub(super) fn update_keyed_rows(
        &self,
        values: &Buffer,
        width: usize,
        keys: Vector,
        update: &Function,
    ) -> Result<()> {
        let mut header = Header::default();
        header.result_type(values.kind).typedef("K", keys.values.kind);
        header.operator("update", update, &[values.kind, keys.values.kind, ScalarKind::U32]);
        let rows = keys.support.len;
        self.program(family!("update_rows"), header)?.launch(
            "update_rows",
            self.over(rows).times(width),
            &[&rows, &width, keys.values, keys.bits(), values],
        )
    }
}
