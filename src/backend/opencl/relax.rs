//! Queuing the steps of a relaxation.

use super::OpenCl;
use super::program::family;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::{Relaxation, Relaxing};
use crate::backend::vector::{Support, VectorData};
use crate::{Result, cancellation};

/// The counters of one step, as `kernels/relax.cl` names them.
const STEP_COUNTERS: usize = 8;
/// Steps between two looks at the pending count. Those after the end are wasted launches.
const MOST_STEPS_QUEUED: u64 = 16;

impl Relaxing for OpenCl {
    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        let Relaxation { ring, matrix, descending, bound, max_rounds, .. } = relaxation;
        let program = self.program(family!("relax", "atomic_fold", "ranges"), |header| {
            header.ring(ring, [("X", T::KIND), ("A", A::KIND)]).atomics(&ring.add);
            header.constant("BOUND", *bound).constant("UNBEATABLE", relaxation.unbeatable());
            let least_work = 2 * self.sizes.full_launch * self.sizes.group;
            header.flag("DESCENDING", *descending).define("LEAST_WORK", least_work)
        })?;
        let (len, values, bits) = (out.support.len, &out.values, &out.support.bits);
        let (pending, closed) = (&pending.bits, relaxation.closed.map(|closed| &closed.bits));
        let (mut listed, mut waiting) = (self.buffer::<u32>(len)?, self.buffer::<u32>(len)?);
        let ranges = self.room_for_ranges(len, matrix.pattern)?;
        let snapshot = max_rounds.map(|_| self.buffer::<T>(len)).transpose()?;
        let (snapshot, offsets) = (snapshot.as_ref(), &matrix.pattern.offsets);
        let (row_groups, entry_groups) =
            (self.groups_for(len), self.groups_for(matrix.pattern.entries));

        let mut last = self.counters(STEP_COUNTERS)?;
        program.launch(
            "begin",
            row_groups,
            &[&len, values, bits, &closed, pending, &listed, &last],
        )?;
        let (mut steps_left, mut batch) = (max_rounds.unwrap_or(u64::MAX), 4);
        while steps_left > 0 {
            for _ in 0..batch.min(steps_left) {
                let next = self.counters(STEP_COUNTERS)?;
                program.launch(
                    "split",
                    row_groups,
                    &[
                        values, &snapshot, offsets, pending, &listed, &waiting, &ranges, &last,
                        &next,
                    ],
                )?;
                program.launch(
                    "expand",
                    entry_groups,
                    &[values, bits, &snapshot, matrix, pending, &waiting, &ranges, &next],
                )?;
                std::mem::swap(&mut listed, &mut waiting);
                (last, steps_left) = (next, steps_left - 1);
            }
            if self.read_counters(&last)? == [0] {
                break;
            }
            cancellation::check()?;
            batch = MOST_STEPS_QUEUED.min(batch * 2);
        }
        program.launch("end", self.groups_for(len / 32), &[&len, values, bits, &closed])
    }
}
