//! Products repeated until the frontier is empty.

use super::Direction;
use super::product::{Step, Unexplored, check_product, survey};
use crate::algebra::{AnyPair, Min, Monoid, MonoidKind, Ring, Scalar, Semiring, op, semiring};
use crate::backend::cpu::Round;
use crate::backend::seam::Relaxation;
use crate::backend::vector::{Form, Support};
use crate::backend::{Backend, dispatch};
use crate::{Error, Operand, Result, Vector};
use std::mem::{swap, take};
use std::ops::ControlFlow;

/// A vector and a frontier, about to be grown along a square matrix until the frontier is empty.
///
/// Each form gives the result of the loop that its documentation shows, and may run many rounds
/// without returning to the host.
///
/// ```
/// use semira::{Context, Matrix, Vector, algebra::MinPlus};
///
/// let cpu = Context::cpu();
/// let roads = Matrix::from_entries(&cpu, (3, 3), &[(0, 1, 4), (1, 2, 1), (0, 2, 9)])?;
/// let mut frontier = Vector::from_entries(&cpu, 3, &[(0, 0)])?;
/// let mut distances = Vector::new(&cpu, 3)?;
/// distances.fixpoint(&mut frontier).relax(MinPlus, &roads)?;
/// assert_eq!(distances.get(2)?, Some(5));
/// # Ok::<(), semira::Error>(())
/// ```
#[must_use = "a fixpoint does nothing until one of its forms is called"]
pub struct Fixpoint<'a, T> {
    out: &'a mut Vector<T>,
    frontier: &'a mut Vector<T>,
    max_rounds: Option<u64>,
}

/// How far a visit has come.
struct Progress {
    round: u64,
    unexplored: Unexplored,
    /// The entries that the last surveyed round met.
    last_entries: usize,
}

impl Progress {
    /// Whether the rounds to come look too many and too small to pause between.
    fn favours_relaxing(&self, backend: &Backend) -> bool {
        // By then a graph of small diameter is done, and any other has shown its nature.
        const ROUNDS: u64 = 16;
        const ENTRIES_THAT_REPAY_A_STEP: usize = 1 << 17;
        // On the CPU relaxing is about three times the work, which only many threads make up for.
        const THREADS: usize = 6;
        const ENTRIES_TO_SHARE: usize = 1024;

        self.round >= ROUNDS
            && self.last_entries < ENTRIES_THAT_REPAY_A_STEP
            && (backend.has_step_overhead()
                || self.last_entries >= ENTRIES_TO_SHARE
                    && self.unexplored.is_most()
                    && rayon::current_num_threads() >= THREADS)
    }
}

impl<T: Scalar> Vector<T> {
    /// Starts a [`Fixpoint`] that grows this vector from `frontier`.
    pub fn fixpoint<'a>(&'a mut self, frontier: &'a mut Self) -> Fixpoint<'a, T> {
        Fixpoint { out: self, frontier, max_rounds: None }
    }
}

impl<T: Scalar> Fixpoint<'_, T> {
    /// Stops after this many rounds, and leaves the remaining frontier for a later call.
    pub fn max_rounds(self, rounds: u64) -> Self {
        Self { max_rounds: Some(rounds), ..self }
    }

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
        self.visit_rounds(semiring, matrix.into(), |this, _| {
            this.out.masked(this.frontier.structure()).assign(&*this.frontier)?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Accumulates products until none improves a value.
    ///
    /// ```text
    /// out.accumulate(add).assign(frontier), and the frontier takes out's values
    /// while the frontier has entries:
    ///     out.accumulate(add).assign_and_report(frontier × matrix, frontier)
    /// ```
    ///
    /// The multiply must be monotone: a better operand never gives a worse product. Without
    /// [`max_rounds`](Self::max_rounds), better values go first, which saves work and changes no
    /// result; a cycle that keeps improving values then runs until they saturate.
    ///
    /// # Errors
    /// The monoid is not of kind min, max or or, or the operands do not match.
    pub fn relax<'m, A: Scalar>(
        self,
        semiring: impl Semiring<T, A, T>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.relax_within(semiring.monoid().identity(), semiring, matrix)
    }

    /// Like [`relax`](Self::relax), but drops each product that is worse than `bound`.
    pub fn relax_within<'m, A: Scalar>(
        self,
        bound: T,
        semiring: impl Semiring<T, A, T>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.relax_outside(None, bound, semiring, matrix.into())
    }

    fn check<A>(&self, matrix: Operand<A>) -> Result<()> {
        let (out, frontier) = (&self.out.data.support, &self.frontier.data.support);
        frontier.check("the frontier's dimension", &out.backend, out.len)?;
        check_product(out, frontier, matrix)
    }

    /// The loop of both kinds of visit. `record` puts a round's frontier into `out`. It may run
    /// further rounds too, if it records the frontier that they leave.
    fn visit_rounds<A: Scalar>(
        &mut self,
        semiring: impl Semiring<T, A, T>,
        matrix: Operand<A>,
        mut record: impl FnMut(&mut Self, &mut Progress) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.check(matrix)?;
        let ring = Ring::of(semiring);
        let mut next = Vector::new(&self.out.context(), self.out.dimension())?;
        let mut progress =
            Progress { round: 0, unexplored: Unexplored::all_of(matrix), last_entries: 0 };
        let mut pulls_blind = false;
        while progress.round < self.max_rounds.unwrap_or(u64::MAX) {
            // A device idles after the survey's wait, so all that can be queued before it is.
            if record(self, &mut progress)?.is_break() {
                break;
            }
            next.clear()?;
            let mask = Some((!self.out.structure()).0);
            let step = Step { ring, vector: &self.frontier.data, matrix, mask };
            let mut push = None;
            if !take(&mut pulls_blind) {
                let survey = survey(&self.frontier.data.support, matrix)?;
                if survey.rows == 0 {
                    break;
                }
                progress.unexplored = progress.unexplored.without(survey.rows, survey.entries);
                progress.last_entries = survey.entries;
                push = step.choose(Direction::Auto, survey, progress.unexplored);
                // A second pull reads only rows that this one reads in full, and spares a wait.
                pulls_blind = push.is_none() && next.context().backend.has_step_overhead();
            }
            step.overwrite(&mut next.data, push)?;
            swap(self.frontier, &mut next);
            progress.round += 1;
        }
        Ok(())
    }

    fn relax_outside<A: Scalar, S: Semiring<T, A, T>>(
        self,
        closed: Option<&Support>,
        bound: T,
        semiring: S,
        matrix: Operand<A>,
    ) -> Result<()> {
        self.check(matrix)?;
        let Self { out, frontier, max_rounds } = self;
        let ring = Ring::of(semiring);
        let descending = match ring.add.kind {
            MonoidKind::Min => false,
            MonoidKind::Max | MonoidKind::Or => true,
            _ => return Err(Error::invalid("semiring", "relax needs a monoid of min, max or or")),
        };
        let matrix = matrix.data.oriented(matrix.transposed, ring.reads_right())?;
        let relaxation = Relaxation { ring, matrix, closed, descending, bound, max_rounds };

        out.accumulate(|old, new| semiring.monoid().combine(old, new)).assign(&*frontier)?;
        out.data.support.change_to(Form::Bitmap);
        frontier.data.support.change_to(Form::Bitmap);
        let pending = &mut frontier.data.support;
        dispatch!(matrix.pattern.backend, relax(&mut out.data, pending, &relaxation))?;

        if max_rounds.is_some() {
            let mut remaining = Vector::new(&out.context(), out.dimension())?;
            remaining.masked(frontier.structure()).replace().assign(&*out)?;
            *frontier = remaining;
        }
        Ok(())
    }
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
        let (matrix, backend) = (matrix.into(), self.out.context().backend);
        self.visit_rounds(AnyPair, matrix, |this, progress| {
            let number = first.saturating_add(progress.round as u32);
            if this.max_rounds.is_none() && progress.favours_relaxing(&backend) {
                return this.number_by_relaxing(number, matrix).map(ControlFlow::Break);
            }
            this.out.masked(this.frontier.structure()).fill(number)?;
            this.number_small_rounds(number, progress, matrix).map(ControlFlow::Continue)
        })
    }

    /// On the CPU, runs the rounds that one thread should push, with no operation in between.
    fn number_small_rounds<A: Scalar>(
        &mut self,
        number: u32,
        progress: &mut Progress,
        matrix: Operand<A>,
    ) -> Result<()> {
        let pattern = matrix.pattern()?;
        let (Backend::Cpu(cpu), Some(1..)) =
            (&pattern.backend, self.frontier.data.support.listed())
        else {
            return Ok(());
        };
        // The last round's frontier must stay out of the result, so that round is left to the loop.
        let last = self.max_rounds.unwrap_or(u64::MAX) - 1;
        let may_relax = self.max_rounds.is_none();
        let vectors = (&mut self.out.data, &mut self.frontier.data);
        cpu.number_rounds(vectors, pattern, number, &mut |Round { rows, entries, cost }| {
            let rest = progress.unexplored.without(rows, entries);
            let goes_on = progress.round < last
                && rest.favours_pushing(cost, true, &pattern.backend)
                && !(may_relax && progress.favours_relaxing(&pattern.backend));
            if goes_on {
                *progress =
                    Progress { round: progress.round + 1, unexplored: rest, last_entries: entries };
            }
            goes_on
        })
    }

    /// A round number is a distance in hops, and relaxing needs no pause between rounds.
    fn number_by_relaxing<A: Scalar>(&mut self, number: u32, matrix: Operand<A>) -> Result<()> {
        let (context, len) = (self.out.context(), self.out.dimension());
        let (mut seeds, mut rest) = (Vector::new(&context, len)?, Vector::new(&context, len)?);
        seeds.masked(self.frontier.structure()).fill(number)?;
        let hops = semiring(Min, |hops, _| hops.saturating_add(1));
        let visited = Some(&self.out.data.support);
        rest.fixpoint(&mut seeds).relax_outside(visited, u32::MAX, hops, matrix)?;
        self.out.accumulate(op::min).assign(&rest)?;
        self.frontier.clear()
    }
}
