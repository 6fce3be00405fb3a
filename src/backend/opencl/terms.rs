//! Counting the terms of masked dot products by each of their three indices.

use super::arguments::Argument;
use super::buffer::Buffer;
use super::device::OpenCl;
use super::print::Header;
use super::program::family;
use super::sizes::team_for;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::Pattern;

impl OpenCl {
    /// By the mask's row, by its column, and by the column in which the two rows meet.
    pub(super) fn tally_terms(&self, patterns: [&Pattern; 3]) -> Result<[Buffer; 3]> {
        // As for the dot products of `kernels/dots.cl`.
        const LARGEST_TEAM: usize = 8;
        // A step probes the filter, and often counts.
        const ACCESSES_PER_STEP: usize = 2;

        let [mask, left, right] = patterns;
        let zeros = |len| {
            let totals = self.buffer(ScalarKind::U64, len)?;
            self.fill(&totals, 0).map(|()| totals)
        };
        let totals = [zeros(mask.rows)?, zeros(mask.columns)?, zeros(left.columns)?];
        let mut header = Header::default();
        header.define("FILTER_WORDS", self.sizes.filter_words);
        let program = self.program(family!("terms", "filter", "tiles"), header)?;
        let tiles = self.tiles(mask)?;
        let grid = self.dot_grid(patterns, &tiles, ACCESSES_PER_STEP)?;
        let mut operands: Vec<&dyn Argument> = vec![&tiles];
        for pattern in patterns {
            operands.extend([&pattern.offsets as &dyn Argument, &pattern.indices]);
        }
        let results = totals.each_ref().map(|totals| totals as &dyn Argument);
        let team = (team_for(left).min(team_for(right)) / 2).clamp(1, LARGEST_TEAM);
        program.launch("count_by_search", grid, &[&operands[..], &[&team], &results].concat())?;
        program.launch("count_by_filter", grid, &[&operands[..], &results].concat())?;
        Ok(totals)
    }
}
