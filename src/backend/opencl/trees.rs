//! Joining trees of indices.

use super::arguments::NO_BUFFER;
use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{Grid, SEARCH};
use super::launch::Program;
use super::operands::Vector;
use super::program::family;
use crate::Result;
use crate::backend::seam::Pattern;
use crate::backend::seam::operations::{SAMPLED_ENTRIES, favours_sampling};

/// The entries of a row that one item joins, as in `kernels/trees.cl`.
const ITEM_LENGTH: usize = 32;

impl OpenCl {
    fn joining(&self) -> Result<Program<'_>> {
        self.plain_program(family!("trees", "ranges"))
    }

    /// An item for each index. Groups then start in order, so that most items find the paths of
    /// the lesser indices already short.
    fn in_order(&self, len: usize, work: usize) -> Grid {
        const MOST_GROUPS: usize = 1 << 14;
        Grid::elastic(len.div_ceil(self.sizes.group).clamp(1, MOST_GROUPS), work).times(SEARCH)
    }

    fn flatten(&self, parents: &Buffer) -> Result<()> {
        let grid = self.in_order(parents.len, parents.len);
        self.joining()?.launch("flatten", grid, &[&parents.len, parents])
    }

    pub(super) fn join_along_entries(&self, parents: &Buffer, pattern: &Pattern) -> Result<()> {
        let program = self.joining()?;
        let Pattern { rows, entries, offsets, indices, .. } = pattern;
        let ranges = self.room_for_ranges(entries / ITEM_LENGTH, *entries)?;
        let deferred = self.counters(1)?;
        let join_rows = |skipped: usize, most: usize, only_below: bool, spared: Option<&Buffer>| {
            program.launch(
                "join_rows",
                self.in_order(*rows, rows + (*entries).min(rows * most.min(ITEM_LENGTH))),
                &[
                    rows,
                    offsets,
                    indices,
                    &skipped,
                    &most,
                    &only_below,
                    &spared,
                    parents,
                    &ranges,
                    &deferred,
                ],
            )
        };
        let grid = self.in_order(*rows, *rows);
        program.launch("hang_on_first_columns", grid, &[rows, offsets, indices, parents])?;
        if favours_sampling(pattern) {
            join_rows(0, SAMPLED_ENTRIES, false, NO_BUFFER)?;
            self.flatten(parents)?;
            let largest = self.words(1)?;
            program.launch("find_commonest_root", self.over(1), &[rows, parents, &largest])?;
            join_rows(SAMPLED_ENTRIES, *entries, false, Some(&largest))?;
        } else {
            // A symmetric pattern has each pair below its diagonal too.
            join_rows(0, *entries, pattern.symmetric, NO_BUFFER)?;
        }
        let grid = self.over(*entries).times(SEARCH);
        program.launch("join_ranges", grid, &[offsets, indices, parents, &ranges, &deferred])?;
        self.flatten(parents)
    }

    pub(super) fn join_partners(&self, parents: &Buffer, partners: Vector) -> Result<()> {
        self.joining()?.launch(
            "join_pairs",
            self.in_order(parents.len, parents.len),
            &[&parents.len, partners.values, partners.bits(), parents],
        )?;
        self.flatten(parents)
    }
}
