//! Launching an operation that `kernels/teams.cl` shares out by the length of each row.

use super::arguments::{Argument, NO_BUFFER};
use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{BATCH, Grid};
use super::launch::Program;
use super::print::Header;
use super::program::Family;
use crate::Result;
use crate::backend::seam::Pattern;

/// By its length, a row gets one item, a team, or a whole group.
const ITEM_LENGTH: usize = 8;
const TEAM_LENGTH: usize = 256;
/// With more groups than the device holds at once, it can even out their times.
const GROUPS_PER_PLACE: usize = 4;

pub struct Teams<'a> {
    device: &'a OpenCl,
    program: Program<'a>,
    pattern: &'a Pattern,
    longest_row: usize,
}

/// Steps that follow one another in one launch. Step `s` has the slots between bounds `s` and
/// `s + 1`.
pub struct Steps<'a> {
    pub bounds: &'a Buffer,
    pub first: usize,
    pub count: usize,
    pub descends: bool,
}

impl OpenCl {
    pub(super) fn teams<'a>(
        &'a self,
        family: Family,
        mut header: Header<'a>,
        pattern: &'a Pattern,
    ) -> Result<Teams<'a>> {
        let longest_row = self.longest_row(pattern)?;
        header.define("ITEM_LENGTH", ITEM_LENGTH).define("TEAM_LENGTH", TEAM_LENGTH);
        header.define("BATCH", BATCH).flag("HAS_LONG_ROWS", longest_row > ITEM_LENGTH);
        Ok(Teams { device: self, program: self.program(family, header)?, pattern, longest_row })
    }
}

impl Teams<'_> {
    /// The neighbouring slots that go to one group. Longer runs read their offsets side by side,
    /// and shorter ones spread the long rows more evenly.
    fn run(&self) -> usize {
        match self.longest_row {
            ..=ITEM_LENGTH => self.device.sizes.group,
            longest if longest <= TEAM_LENGTH => 32,
            _ => 1,
        }
    }

    /// The most entries in so many rows.
    pub fn most_entries_in(&self, rows: usize) -> usize {
        rows.saturating_mul(self.longest_row).min(self.pattern.entries)
    }

    fn grid(&self, slots: usize) -> Grid {
        let most_groups = GROUPS_PER_PLACE * self.device.sizes.full_launch;
        let groups = slots.div_ceil(self.run()).clamp(1, most_groups);
        Grid::elastic(groups, slots + self.most_entries_in(slots))
    }

    /// Takes a slot for each row.
    pub fn fold_all(&self, operands: &[&dyn Argument]) -> Result<()> {
        let slots = self.pattern.rows;
        let own: [&dyn Argument; _] = [&slots, &NO_BUFFER, &0u32, &1u32, &false, &self.run()];
        self.program.launch("fold_rows", self.grid(slots), &[&own, operands].concat())
    }

    /// `slots` is the steps' total. Several steps get only one group.
    pub fn fold_steps(&self, steps: Steps, slots: usize, operands: &[&dyn Argument]) -> Result<()> {
        let Steps { bounds, first, count, descends } = steps;
        let grid = if count == 1 { self.grid(slots) } else { Grid::elastic(1, 0).fixed() };
        let own: [&dyn Argument; _] = [&slots, bounds, &first, &count, &descends, &self.run()];
        self.program.launch("fold_rows", grid, &[&own, operands].concat())
    }
}
