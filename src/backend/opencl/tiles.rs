//! Cutting a pattern into tiles of equal size, and estimating work that its size does not tell.

use super::arguments::Argument;
use super::device::OpenCl;
use super::driver::Value;
use super::grid::{Grid, SEARCH};
use super::notes::{Notes, TileRows};
use super::operands::buffer_of;
use super::program::family;
use crate::Result;
use crate::backend::seam::{Pattern, cached};
use std::sync::Arc;

/// A pattern cut up as `kernels/tiles.cl` describes.
pub struct Tiles<'a> {
    cut: Arc<TileRows>,
    pattern: &'a Pattern,
    pub count: usize,
}

impl Tiles<'_> {
    /// A group for each tile, which lets the device balance tiles of unequal cost.
    pub fn grid(&self) -> Grid {
        const MOST_GROUPS: usize = 1 << 17;
        Grid::elastic(self.count.clamp(1, MOST_GROUPS), self.cut.rows.len() + self.pattern.entries)
            .fixed()
    }
}

impl Argument for Tiles<'_> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        self.cut.first_rows.add_to(values);
        for size in [&self.count, &self.cut.rows.end, &self.pattern.entries] {
            size.add_to(values);
        }
    }
}

impl OpenCl {
    pub(super) fn tiles<'a>(&self, pattern: &'a Pattern) -> Result<Tiles<'a>> {
        let mut cut = cached(&Notes::of(pattern).tiles, || self.cut_tiles(pattern))?.clone();
        // It may have become a block since.
        if cut.rows != pattern.occupied_rows() {
            cut = self.cut_tiles(pattern)?;
        }
        Ok(Tiles { count: cut.first_rows.len - 1, cut, pattern })
    }

    fn cut_tiles(&self, pattern: &Pattern) -> Result<Arc<TileRows>> {
        let rows = pattern.occupied_rows();
        let count = (rows.len() + pattern.entries).div_ceil(self.sizes.tile);
        let first_rows = self.words(count + 1)?;
        self.plain_program(family!("pattern"))?.launch(
            "cut_tiles",
            self.over(count + 1).times(SEARCH),
            &[&pattern.offsets, &rows.start, &rows.end, &count, &first_rows],
        )?;
        Ok(Arc::new(TileRows { first_rows, rows }))
    }

    /// The work of a kernel in which each entry of `outer` walks the row of `by_column` that its
    /// column names, or the row of `by_row` that its row names if that is shorter. It goes by the
    /// bound `most_steps` if that fits one launch, and otherwise by a sample, which costs a wait.
    pub(super) fn work_of_walks(
        &self,
        outer: &Pattern,
        by_row: Option<&Pattern>,
        by_column: &Pattern,
        most_steps: f64,
        per_step: usize,
    ) -> Result<u64> {
        const SAMPLES: usize = 2048;
        // An H200 makes 2e10 accesses in a launch. Beyond that, trials of the device are wasted.
        const MOST_THAT_MAY_FIT: u64 = 1 << 34;

        let at_most = (most_steps * per_step as f64) as u64;
        if at_most <= MOST_THAT_MAY_FIT && at_most <= self.work_limit(at_most)? {
            return Ok(at_most);
        }
        let lengths = self.words(SAMPLES.min(outer.entries))?;
        let by_row = by_row.map(|pattern| buffer_of(&pattern.offsets));
        self.plain_program(family!("pattern"))?.launch(
            "sample_walks",
            self.over(lengths.len),
            &[
                &outer.offsets,
                &outer.indices,
                &outer.rows,
                &outer.entries,
                &by_row,
                &by_column.offsets,
                &lengths,
                &lengths.len,
            ],
        )?;
        let sample = self.staging.read::<u32>(&lengths, 0..lengths.len)?;
        let mean = sample.iter().copied().map(f64::from).sum::<f64>() / sample.len() as f64;
        Ok(((1.0 + mean) * outer.entries as f64 * per_step as f64) as u64)
    }
}
