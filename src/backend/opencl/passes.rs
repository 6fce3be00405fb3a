//! Element-wise passes: writing a formula into a vector, and reducing one.

use super::arguments::Argument;
use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::{BATCH, Grid};
use super::operands::{Fold, Function, Vector, list_of};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::backend::seam::formula::Plan;
use crate::backend::seam::operations::{Later, Pass};

impl OpenCl {
    /// The grid of a kernel whose items each take a batch of these indices.
    pub(super) fn over_batches(&self, len: usize) -> Grid {
        self.over(len.div_ceil(BATCH)).times(BATCH)
    }

    /// The grid of a kernel that visits these indices as `kernels/chunks.cl` describes.
    fn over_chunks(&self, len: usize) -> Grid {
        const SLICE: usize = 8;
        // Chunks differ in cost, so each has a group, up to this many.
        const MOST_GROUPS: usize = 1 << 11;
        Grid::elastic(len.div_ceil(SLICE * self.sizes.group).clamp(1, MOST_GROUPS), len).fixed()
    }

    pub(super) fn write_plan(
        &self,
        out: Vector,
        pass: &Pass<Function>,
        plan: &Plan,
        changed: Option<Vector>,
    ) -> Result<()> {
        let mut header = Header::default();
        header.result_type(out.values.kind).define("BATCH", BATCH);
        header.accumulator(pass.accumulate.as_ref()).formula(plan);
        let program = self.program(family!("write", "chunks"), header)?;

        let len = out.support.len;
        let follows_from_bitmaps =
            !plan.selects() && pass.mask.is_none_or(|mask| mask.values.is_none());
        let reads_old_bits = changed.is_some() || pass.accumulate.is_some() && !pass.stays_full;
        if pass.domain.is_none() && follows_from_bitmaps && !reads_old_bits {
            let bits = (!pass.stays_full).then_some(out.bits());
            return program.launch(
                "sweep",
                self.over_batches(len),
                &[&len, out.values, &bits, &pass.mask],
            );
        }
        let output: [&dyn Argument; _] = [
            out.values,
            out.bits(),
            &list_of(out.support),
            &pass.mask,
            &pass.replace,
            &pass.stays_full,
            &changed.map(|changed| changed.values),
            &changed.map(Vector::bits),
            &changed.and_then(|changed| list_of(changed.support)),
        ];
        let Some(domain) = pass.domain else {
            return program.launch(
                "write",
                self.over_chunks(len),
                &[&[&len as _], &output[..]].concat(),
            );
        };
        let grid = self.over(domain.listed().unwrap_or(len));
        program.launch("write_listed", grid, &[&[&list_of(domain) as _], &output[..]].concat())
    }

    pub(super) fn scatter_plan(
        &self,
        out: Vector,
        len: usize,
        plan: &Plan,
        places: &Buffer,
        fold: &Fold,
    ) -> Result<()> {
        let mut header = Header::default();
        header.fold(fold).atomics(fold).formula(plan);
        let program = self.program(family!("scatter", "atomic_fold", "chunks"), header)?;
        if !out.support.is_full() {
            self.fill(out.values, fold.identity)?;
        }
        let grid = self.over_chunks(len).times(2);
        program.launch("scatter", grid, &[&len, places, out.values, out.bits()])
    }

    /// Each group's partial result, as `kernels/fold.cl` packs them.
    pub(super) fn reduce_plan(
        &self,
        len: usize,
        plan: &Plan,
        fold: &Fold,
    ) -> Result<Later<Vec<u64>>> {
        let mut header = Header::default();
        header.fold(fold).define("BATCH", BATCH).formula(plan);
        let program = self.program(family!("reduce", "fold"), header)?;
        let grid = self.over_batches(len).fixed();
        let totals = self.partials(grid.groups)?;
        program.launch("reduce", grid, &[&len, &totals])?;
        self.staging.read_later(&totals)
    }
}
