//! Queuing the steps of a peel.

use super::arguments::Argument;
use super::device::OpenCl;
use super::grid::BATCH;
use super::operands::Vector;
use super::print::Header;
use super::program::family;
use super::sizes::team_for;
use crate::Result;
use crate::backend::seam::operations::Peeling;
use crate::base::cancellation;

/// The counters of one step, as `kernels/peel.cl` names them.
const STEP_COUNTERS: usize = 3;
/// Steps between two looks at the waiting ranges, at first and at most. A look costs about as much
/// as three steps that have nothing to do.
const FIRST_STEPS_QUEUED: usize = 4;
const MOST_STEPS_QUEUED: usize = 16;

impl OpenCl {
    pub(super) fn peel_in_steps(
        &self,
        [out, counts]: [Vector; 2],
        peeling: &Peeling,
    ) -> Result<()> {
        let Peeling { pattern, threshold, first_label, label_step } = peeling;
        let mut header = Header::default();
        header.define("BATCH", BATCH);
        let program = self.program(family!("peel", "ranges"), header)?;
        let queue = self.room_for_ranges(pattern.rows, pattern.entries)?;
        let state: [&dyn Argument; _] = [
            threshold,
            &pattern.offsets,
            counts.values,
            counts.bits(),
            out.values,
            out.bits(),
            &queue,
        ];

        let mut last = self.counters(STEP_COUNTERS)?;
        let own: [&dyn Argument; _] = [&pattern.rows, first_label];
        let grid = self.over_batches(pattern.rows);
        program.launch("fire_low_counts", grid, &[&own[..], &state, &[&last]].concat())?;
        let own: [&dyn Argument; _] = [label_step, &team_for(pattern), &pattern.indices];
        let mut batch = FIRST_STEPS_QUEUED;
        loop {
            for _ in 0..batch {
                let next = self.counters(STEP_COUNTERS)?;
                let arguments = [&own[..], &state, &[&last, &next]].concat();
                program.launch("peel", self.over(pattern.entries), &arguments)?;
                last = next;
            }
            if self.read_counters(&last)? == [0] {
                return Ok(());
            }
            cancellation::check()?;
            batch = MOST_STEPS_QUEUED.min(batch + FIRST_STEPS_QUEUED / 2);
        }
    }
}
