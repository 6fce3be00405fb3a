//! Dot products of rows, at the entries of a mask.

use super::arguments::NO_BUFFER;
use super::bank_operands::Entries;
use super::banks::{Bank, MOST_BLOCKS};
use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{Grid, SEARCH};
use super::launch::Program;
use super::operands::{Dots, Rows};
use super::print::Header;
use super::program::family;
use super::tiles::Tiles;
use crate::Result;
use crate::backend::seam::Pattern;
use crate::host::bits::words_for;

#[derive(PartialEq)]
enum Outcome {
    Stored,
    Reduced,
}

impl OpenCl {
    fn dot_program(&self, dots: &Dots, right: &Entries, outcome: Outcome) -> Result<Program<'_>> {
        let mut header = Header::default();
        header.ring(&dots.ring, dots.operand_types());
        header
            .flag("STORES", outcome == Outcome::Stored)
            .flag("READS_LEFT", dots.ring.reads_left());
        right.declare_in(header.define("FILTER_WORDS", self.sizes.filter_words));
        self.program(family!("dots", "banks", "filter", "fold", "tiles"), header)
    }

    /// A dot product walks the shorter of its rows, with `per_step` accesses for each entry.
    pub(super) fn dot_grid(
        &self,
        [mask, left, right]: [&Pattern; 3],
        tiles: &Tiles,
        per_step: usize,
    ) -> Result<Grid> {
        // By the inequality of Cauchy and Schwarz, no arrangement of the entries makes more work.
        let sizes = [mask, left, right].map(|pattern| pattern.entries as f64);
        let most_steps = sizes.iter().product::<f64>().sqrt();
        let walks = self.work_of_walks(mask, Some(left), right, most_steps, per_step)?;
        Ok(tiles.grid().with_work(walks.max(tiles.grid().work)))
    }

    /// For each entry of the mask, its dot product and a bit that says whether it has one.
    pub(super) fn store_dots(&self, dots: &Dots) -> Result<(Buffer, Buffer)> {
        let Dots { ring, mask, left, right } = dots;
        let tiles = self.tiles(mask)?;
        let values = self.buffer(ring.add.scalar(), mask.entries)?;
        let found = self.zeros(words_for(mask.entries))?;
        let bank = self.entries_of(&Bank::of(std::slice::from_ref(right)), ring)?;
        self.dot_program(dots, &bank, Outcome::Stored)?.launch(
            "search_dots",
            self.dot_grid([mask, left.pattern, right.pattern], &tiles, SEARCH)?,
            &[&tiles, &mask.offsets, &mask.indices, left, &bank, &values, &found, &NO_BUFFER],
        )?;
        Ok((values, found))
    }

    /// Partial sums, as `kernels/fold.cl` packs them, with these blocks on the right.
    pub(super) fn sum_dots(&self, dots: &Dots, rights: &[Rows]) -> Result<Vec<u64>> {
        let mut sums = Vec::new();
        for blocks in rights.chunks(MOST_BLOCKS) {
            sums.extend(self.sum_dots_with(dots, &Bank::of(blocks))?.concat());
        }
        Ok(sums)
    }

    /// Those of each of the two kernels.
    fn sum_dots_with(&self, dots: &Dots, bank: &Bank<Rows>) -> Result<[Vec<u64>; 2]> {
        let Dots { ring, mask, left, .. } = dots;
        let right = &self.entries_of(bank, ring)?;
        let tiles = self.tiles(mask)?;
        let program = self.dot_program(dots, right, Outcome::Reduced)?;
        let work_with = |block| Ok(self.dot_grid([mask, left.pattern, block], &tiles, 1)?.work);
        let grid = tiles.grid().with_work(bank.patterns().map(work_with).sum::<Result<_>>()?);
        let searched = self.partials(grid.groups)?;
        let filtered = self.partials(grid.groups)?;
        program.launch(
            "search_dots",
            grid,
            &[&tiles, &mask.offsets, &mask.indices, left, right, &NO_BUFFER, &NO_BUFFER, &searched],
        )?;
        program.launch(
            "filter_dots",
            grid,
            &[&tiles, &mask.offsets, &mask.indices, left, right, &filtered],
        )?;
        let searched = self.staging.read_later(&searched)?;
        let filtered = self.staging.read_later(&filtered)?;
        Ok([searched()?, filtered()?])
    }
}
