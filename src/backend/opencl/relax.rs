//! Queuing the steps of a relaxation.

use super::banks::{Bank, MOST_BLOCKS};
use super::device::OpenCl;
use super::operands::{Ring, Rows, Vector, buffer_of};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::backend::seam::Support;
use crate::base::cancellation;

/// The counters of one step, as `kernels/relax.cl` names them.
const STEP_COUNTERS: usize = 8;
/// Steps between two looks at the pending count, at first and at most. Those after the end are
/// wasted launches.
const FIRST_STEPS_QUEUED: u64 = 4;
const MOST_STEPS_QUEUED: u64 = 16;

/// As the seam has it.
pub struct Relaxation<'a> {
    pub ring: Ring,
    pub blocks: Vec<Rows<'a>>,
    pub closed: Option<&'a Support>,
    pub descending: bool,
    pub bound: u64,
    pub unbeatable: u64,
    pub max_rounds: Option<u64>,
}

impl OpenCl {
    /// Whether one launch can follow the rows of all these blocks.
    pub(super) fn relaxes_together(&self, blocks: &[Rows]) -> bool {
        blocks.len() <= MOST_BLOCKS
            && self.has_room_for_ranges(blocks[0].pattern.rows, Bank::of(blocks).entries())
    }

    pub(super) fn relax_in_steps(
        &self,
        out: Vector,
        pending: &Support,
        relaxation: &Relaxation,
    ) -> Result<()> {
        let Relaxation { ref ring, descending, bound, unbeatable, max_rounds, .. } = *relaxation;
        let bank = Bank::of(&relaxation.blocks);
        let matrix = &self.entries_of(&bank, ring)?;
        let kind = out.values.kind;
        let mut header = Header::default();
        header.ring(ring, [("X", kind), ("A", bank.kind())]).atomics(&ring.add);
        matrix.declare_in(&mut header);
        header.constant("BOUND", kind, bound).constant("UNBEATABLE", kind, unbeatable);
        let least_work = 2 * self.sizes.full_launch * self.sizes.group;
        header.flag("DESCENDING", descending).define("LEAST_WORK", least_work);
        let program = self.program(family!("relax", "atomic_fold", "banks", "ranges"), header)?;

        let len = out.support.len;
        let values = out.values;
        let bits = out.bits();
        let offsets = &matrix.offsets;
        let pending = &pending.bits;
        let closed = relaxation.closed.map(|closed| buffer_of(&closed.bits));
        let mut listed = self.words(len)?;
        let mut waiting = self.words(len)?;
        let ranges = self.room_for_ranges(len, bank.entries())?;
        let snapshot = max_rounds.map(|_| self.buffer(kind, len)).transpose()?;
        let snapshot = snapshot.as_ref();

        let mut last = self.counters(STEP_COUNTERS)?;
        program.launch(
            "begin",
            self.over(len),
            &[&len, values, bits, &closed, pending, &listed, &last],
        )?;
        let mut steps_left = max_rounds.unwrap_or(u64::MAX);
        let mut batch = FIRST_STEPS_QUEUED;
        while steps_left > 0 {
            for _ in 0..batch.min(steps_left) {
                let next = self.counters(STEP_COUNTERS)?;
                program.launch(
                    "split",
                    self.over(len),
                    &[
                        values, &snapshot, offsets, pending, &listed, &waiting, &ranges, &last,
                        &next,
                    ],
                )?;
                program.launch(
                    "expand",
                    self.over(bank.entries()),
                    &[values, bits, &snapshot, matrix, pending, &waiting, &ranges, &next],
                )?;
                std::mem::swap(&mut listed, &mut waiting);
                last = next;
                steps_left -= 1;
            }
            if self.read_counters(&last)? == [0] {
                break;
            }
            cancellation::check()?;
            batch = MOST_STEPS_QUEUED.min(batch * 2);
        }
        program.launch("end", self.over(len / 32).times(32), &[&len, values, bits, &closed])
    }
}
