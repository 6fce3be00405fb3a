//! Products that are stored, row by row.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{Grid, SEARCH};
use super::operands::{Dots, buffer_of};
use super::print::Header;
use super::program::family;
use super::sizes::team_for;
use super::structure::Summand;
use crate::Result;
use crate::backend::seam::Pattern;
use crate::backend::seam::operations::Factors;
use crate::host::bits::words_for;

impl OpenCl {
    /// The work of making every product, if each takes `per_product`.
    pub(super) fn products_in(
        &self,
        left: &Pattern,
        right: &Pattern,
        per_product: usize,
    ) -> Result<u64> {
        let most_steps = left.entries as f64 * right.columns.min(right.entries) as f64;
        self.work_of_walks(left, None, right, most_steps, per_product)
    }

    /// `results` are the lengths, or the offsets and the indices.
    fn find_columns(&self, factors: Factors, results: [Option<&Buffer>; 3]) -> Result<()> {
        // Each group has a bitmap of the columns. Together they take at most a 64th of the memory.
        const MOST_WORDS: u64 = 1 << 27;

        let Factors { left: a, right: b, excluded } = factors;
        let [lengths, offsets, indices] = &results;
        let words = words_for(b.columns);
        let most_words = (self.pool.memory().limit / 64 / 4).min(MOST_WORDS) as usize;
        let groups = a.rows.min(most_words / words.max(1)).clamp(1, self.sizes.full_launch);
        let marks = self.zeros(groups * words)?;
        // A product sets its mark, is counted, is listed, and clears its mark. A row takes every
        // item of a group through two barriers.
        let work = a.rows as u64 * self.sizes.group as u64 + self.products_in(a, b, 4)?;
        let grid = Grid::elastic(groups, 0).with_work(work);
        self.plain_program(family!("product_pattern"))?.launch(
            "find_columns",
            grid,
            &[
                &a.rows,
                &a.offsets,
                &a.indices,
                &b.offsets,
                &b.indices,
                &excluded.map(|pattern| buffer_of(&pattern.offsets)),
                &excluded.map(|pattern| buffer_of(&pattern.indices)),
                &team_for(b),
                &marks,
                &words,
                lengths,
                offsets,
                indices,
            ],
        )
    }

    pub(super) fn count_columns(&self, factors: Factors) -> Result<Buffer> {
        let lengths = self.words(factors.left.rows)?;
        self.find_columns(factors, [Some(&lengths), None, None])?;
        Ok(lengths)
    }

    /// The offsets and the sorted indices.
    pub(super) fn list_columns(
        &self,
        factors @ Factors { left, right, .. }: Factors,
        lengths: &Buffer,
        entries: usize,
    ) -> Result<[Buffer; 2]> {
        let offsets = self.prefix_sums(lengths, Summand::Value)?;
        let indices = self.words(entries)?;
        self.find_columns(factors, [None, Some(&offsets), Some(&indices)])?;
        // Transposing takes rows in any order and gives them sorted.
        let transposed = |shape, [offsets, indices]: [Buffer; 2]| {
            let arrays = (offsets.into_array(), indices.into_array());
            self.transpose_pattern(&Pattern::new(&left.backend, shape, entries, arrays, false))
        };
        let by_column = transposed((left.rows, right.columns), [offsets, indices])?;
        transposed((right.columns, left.rows), by_column)
    }

    pub(super) fn add_products(&self, product: &Dots) -> Result<Buffer> {
        let Dots { ring, mask, left, right } = product;
        let mut header = Header::default();
        header.ring(ring, product.operand_types()).atomics(&ring.add);
        let program = self.program(family!("product_values", "atomic_fold", "tiles"), header)?;
        let tiles = self.tiles(left.pattern)?;
        let values = self.buffer(ring.add.scalar(), mask.entries)?;
        self.fill(&values, ring.add.identity)?;
        program.launch(
            "add_products",
            tiles.grid().with_work(self.products_in(left.pattern, right.pattern, SEARCH)?),
            &[&tiles, left, right, &team_for(right.pattern), &mask.offsets, &mask.indices, &values],
        )?;
        Ok(values)
    }
}
