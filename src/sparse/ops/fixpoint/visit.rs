//! The fixpoints that give each index a value once, when it is first reached.

use super::Fixpoint;
use crate::algebra::node::Node;
use crate::algebra::{AnyPair, Min, Ring, Scalar, Semiring, Var, op, semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::Costs;
use crate::backend::seam::operations::{Round, Visit};
use crate::host::tasks;
use crate::sparse::ops::product::{Direction, Step, Unexplored, Wanted};
use crate::sparse::ops::survey::Surveys;
use crate::{Operand, Result, Vector};
use std::mem::{swap, take};
use std::ops::ControlFlow;

/// How far a visit has come.
struct Progress {
    costs: Costs,
    round: u64,
    unexplored: Unexplored,
    /// The entries that the last surveyed round met.
    last_entries: usize,
}

impl Progress {
    fn count(&mut self, rows: usize, entries: usize) {
        self.unexplored = self.unexplored.without(rows, entries);
        self.last_entries = entries;
    }

    /// Whether the rounds to come look too many and too small to pause between.
    #[inline]
    fn favours_relaxing(&self) -> bool {
        // By then a graph of small diameter is done, and any other has shown its nature.
        const ROUNDS: u64 = 16;
        const ENTRIES_THAT_REPAY_A_STEP: usize = 1 << 17;

        let Costs { fewest_entries_to_relax, fewest_threads_to_relax, .. } = self.costs;
        // Relaxing starts and ends with a pass over every index. Where pauses cost nothing, that
        // is repaid only if much is left to do.
        self.round >= ROUNDS
            && (fewest_entries_to_relax..ENTRIES_THAT_REPAY_A_STEP).contains(&self.last_entries)
            && (self.costs.has_step_overhead || self.unexplored.is_most())
            && tasks::threads() >= fewest_threads_to_relax
    }
}

impl<T: Scalar> Fixpoint<'_, T> {
    /// Gives each index the first product that reaches it.
    ///
    /// ```text
    /// while the frontier has entries:
    ///     out.masked(frontier.structure()).assign(frontier)
    ///     frontier = (frontier × matrix), masked by !out.structure()
    /// ```
    pub fn visit<'m, A: Scalar>(
        mut self,
        semiring: impl Semiring<T, A, T>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        let matrix = matrix.into();
        let ring = Ring::of(semiring);
        self.visit_rounds(ring, matrix, Wanted::Entries, |this, progress| {
            this.out.masked(this.frontier.structure()).assign(&*this.frontier)?;
            this.visit_small_rounds(ring, matrix, ring.add.exits_early(), progress, |_| false)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// The loop of both kinds of visit. `record` puts a round's frontier into `out`. It may run
    /// further rounds too, if it records the frontier that they leave.
    fn visit_rounds<A: Scalar>(
        &mut self,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        matrix: Operand<A>,
        wanted: Wanted,
        mut record: impl FnMut(&mut Self, &mut Progress) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.check(matrix)?;
        let costs = self.out.data.support.backend.costs();
        let mut next = Vector::new(&self.out.context(), self.out.dimension())?;
        let mut progress =
            Progress { costs, round: 0, unexplored: Unexplored::all_of(matrix), last_entries: 0 };
        let mut pulls_again = false;
        while progress.round < self.max_rounds.unwrap_or(u64::MAX) {
            // Record the frontier and clear the next one before measuring. Measuring waits for
            // the device, which would otherwise idle while these are queued.
            if record(self, &mut progress)?.is_break() {
                break;
            }
            next.clear()?;
            let mask = Some((!self.out.structure()).0);
            let step = Step { ring, vector: &self.frontier.data, matrix, mask, wanted };
            let mut push = None;
            if !take(&mut pulls_again) {
                let survey = Surveys::of(&self.frontier.data.support, matrix)?;
                if survey.rows == 0 {
                    break;
                }
                progress.count(survey.rows, survey.entries);
                push = step.choose(Direction::Auto, survey, progress.unexplored);
                // After a pull, pull again without measuring the frontier. Measuring costs a wait
                // for the device, and the second pull can only be cheaper than the first.
                pulls_again = push.is_none() && costs.has_step_overhead;
            }
            step.overwrite(&mut next.data, push)?;
            swap(self.frontier, &mut next);
            progress.round += 1;
        }
        Ok(())
    }

    /// Lets the back end run the rounds that should be pushed with no operation in between, until
    /// `stops`. The frontier must be recorded, and so is the one that they leave. `exits_early`
    /// is of the pull that would take a round's place.
    fn visit_small_rounds<A: Scalar>(
        &mut self,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        matrix: Operand<A>,
        exits_early: bool,
        progress: &mut Progress,
        stops: impl Fn(&Progress) -> bool,
    ) -> Result<()> {
        if matrix.is_in_blocks()? {
            return Ok(());
        }
        // The last round's frontier must stay out of the result, so that round is left to the loop.
        let last_round = self.max_rounds.unwrap_or(u64::MAX) - 1;
        let goes_on = &mut |Round { rows, entries, cost }| {
            let rest = progress.unexplored.without(rows, entries);
            let goes_on = progress.round < last_round
                && rest.favours_pushing(cost, exits_early, &progress.costs)
                && !stops(progress);
            if goes_on {
                progress.count(rows, entries);
                progress.round += 1;
            }
            goes_on
        };
        let matrix = matrix.rows(ring.reads_right())?;
        let visit = Visit { ring, matrix };
        let out = &mut self.out.data;
        let frontier = &mut self.frontier.data;
        dispatch!(matrix.pattern.backend, visit_small_rounds(out, frontier, &visit, goes_on))
    }
}

/// One more hop than the nearest neighbour has.
fn hops<A: Scalar>() -> Ring<impl Node<Out = u32>, impl Node<Out = u32>> {
    Ring::of(semiring(Min, |hops: Var<u32, 0>, _: Var<A, 1>| hops.saturating_add(1)))
}

impl Fixpoint<'_, u32> {
    /// Gives each index the number of the round that first reaches it, counting from `first`. The
    /// frontier's values do not matter.
    ///
    /// ```text
    /// for round in first.., while the frontier has entries:
    ///     out.masked(frontier.structure()).fill(round)
    ///     frontier = (frontier × matrix) on AnyPair, masked by !out.structure()
    /// ```
    pub fn visit_numbering<'m, A: Scalar>(
        mut self,
        first: u32,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        let matrix = matrix.into();
        // In blocks, only a back end that waits for each step relaxes in anything but single steps.
        let gains_in_blocks =
            matrix.backend().costs().has_step_overhead && matrix.matrix.spread()?.is_none();
        let may_relax = self.max_rounds.is_none() && (gains_in_blocks || !matrix.is_in_blocks()?);
        let should_relax = |progress: &Progress| may_relax && progress.favours_relaxing();
        // Only a limit on the rounds leaves the caller a frontier, whose values it may read.
        let wanted = if self.max_rounds.is_some() { Wanted::Entries } else { Wanted::Indices };
        self.visit_rounds(Ring::of::<u32, A>(AnyPair), matrix, wanted, |this, progress| {
            let number = first.saturating_add(progress.round as u32);
            if should_relax(progress) {
                return this.number_by_relaxing(number, matrix).map(ControlFlow::Break);
            }
            this.out.masked(this.frontier.structure()).fill(number)?;
            this.visit_small_rounds(hops::<A>(), matrix, true, progress, should_relax)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// A round number is a distance in hops, and relaxing needs no pause between rounds.
    fn number_by_relaxing<A: Scalar>(&mut self, number: u32, matrix: Operand<A>) -> Result<()> {
        let vector = || Vector::new(&self.out.context(), self.out.dimension());
        let mut seeds = vector()?;
        let mut rest = vector()?;
        seeds.masked(self.frontier.structure()).fill(number)?;
        let ring = (hops::<A>(), true);
        if matrix.is_in_blocks()? {
            // No product beats a zero, which so closes an index.
            rest.masked(self.out.structure()).fill(0)?;
            rest.fixpoint(&mut seeds).relax_outside(None, u32::MAX, ring, matrix)?;
        } else {
            let visited = Some(&self.out.data.support);
            rest.fixpoint(&mut seeds).relax_outside(visited, u32::MAX, ring, matrix)?;
        }
        self.out.accumulate(op::first).assign(&rest)?;
        self.frontier.clear()
    }
}
