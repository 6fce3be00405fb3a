//! The fixpoint that accumulates products until none improves a value.

use super::Fixpoint;
use super::block_sweep::BlockSweep;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Monoid, MonoidKind, Ring, Scalar, Semiring, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::Support;
use crate::backend::seam::formula::{Everywhere, Pair, Read};
use crate::backend::seam::operations::Relaxation;
use crate::sparse::ops::product::combines_in_place;
use crate::sparse::ops::{Accumulate, Target};
use crate::{Error, Operand, Result, Vector};

impl<T: Scalar> Fixpoint<'_, T> {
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
    /// It takes the loop's own steps, which is much slower, if the monoid is not plainly a minimum
    /// or a maximum, or if the values have 64 bits and the device has no atomics of that width.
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
        let is_declared =
            matches!(semiring.monoid().kind(), MonoidKind::Min | MonoidKind::Max | MonoidKind::Or);
        self.relax_outside(None, bound, (Ring::of(semiring), is_declared), matrix.into())
    }

    /// The indices in `closed` are absent from the result, and stay so. Only a monoid that plainly
    /// picks the better operand, in a type that has atomics and on a whole matrix, may come with them.
    pub(super) fn relax_outside<C: Node<Out = T>, M: Node<Out = T>, A: Scalar>(
        mut self,
        closed: Option<&Support>,
        bound: T,
        (ring, is_declared): (Ring<C, M>, bool),
        matrix: Operand<A>,
    ) -> Result<()> {
        self.check(matrix)?;
        if !(Fold::<C>::PICKS_THE_BETTER || is_declared) {
            return Err(Error::invalid("semiring", "relax needs a monoid of min, max or or"));
        }
        let costs = self.out.data.support.backend.costs();
        let suits_back_end = Fold::<C>::PICKS_THE_BETTER && combines_in_place(&ring.add, &costs);
        if !suits_back_end || matrix.is_in_blocks()? {
            let may_sweep = suits_back_end && self.max_rounds.is_none();
            return self.relax_by_single_steps(bound, ring, matrix, may_sweep);
        }
        let matrix = matrix.rows(ring.reads_right())?;
        let descending = ring.add.kind() != MonoidKind::Min;
        let max_rounds = self.max_rounds;
        let relaxation = Relaxation { ring, matrix, closed, descending, bound, max_rounds };

        adding_to(self.out, ring.add).assign(&*self.frontier)?;
        if closed.is_none() && max_rounds.is_none() {
            let pending = &mut self.frontier.data;
            dispatch!(
                matrix.pattern.backend,
                relax_a_few(&mut self.out.data, pending, &relaxation)
            )?;
            if pending.support.known_count() == Some(0) {
                return Ok(());
            }
        }
        self.out.data.support.keep_only_bitmap();
        let pending = &mut self.frontier.data.support;
        pending.keep_only_bitmap();
        dispatch!(matrix.pattern.backend, relax(&mut self.out.data, pending, &relaxation))?;
        if max_rounds.is_some() { self.give_frontier_the_results() } else { Ok(()) }
    }

    /// The defining loop, which is right for any monoid and on any device. If it `may_sweep`, it
    /// leaves a large frontier to the back end, block by block.
    fn relax_by_single_steps<A: Scalar>(
        mut self,
        bound: T,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        matrix: Operand<A>,
        may_sweep: bool,
    ) -> Result<()> {
        // A sweep makes some passes over all indices, which cost about as much as a step from this
        // share of them, or as any step where each must be waited for.
        const INDICES_PER_ENTRY_TO_SWEEP: u64 = 1024;

        adding_to(self.out, ring.add).assign(&*self.frontier)?;
        self.give_frontier_the_results()?;
        let mut products = Vector::new(&self.out.context(), self.out.dimension())?;
        let mut kept = Vector::new(&self.out.context(), self.out.dimension())?;
        for _ in 0..self.max_rounds.unwrap_or(u64::MAX) {
            if self.frontier.is_empty()? {
                break;
            }
            let is_large =
                self.frontier.count()? * INDICES_PER_ENTRY_TO_SWEEP >= self.out.dimension() as u64;
            if may_sweep && (is_large || matrix.backend().costs().has_step_overhead) {
                self.relax_each_block(bound, ring, matrix)?;
                continue;
            }
            products.target().multiply(ring, &self.frontier.data, matrix)?;
            // A product is no worse than the bound if the monoid prefers it to the bound.
            let read = Read::vector(&products.data);
            let preferred = Pair::<_, _, _, false>(read, Everywhere(bound), ring.add.combine);
            let is_same = Var::<T, 0>::NEW.eq(Var::<T, 1>::NEW).node();
            kept.target().write(&Pair::<_, _, _, false>(read, preferred, is_same), None)?;
            adding_to(self.out, ring.add)
                .masked(kept.nonzero())
                .assign_and_report(&products, self.frontier)?;
        }
        Ok(())
    }

    /// Relaxes along each block in turn, until its rows have nothing more to offer. The frontier is
    /// left with the rows that other blocks have improved since.
    fn relax_each_block<A: Scalar>(
        &mut self,
        bound: T,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        matrix: Operand<A>,
    ) -> Result<()> {
        let (blocks, spread) = matrix.rows_by_block(ring.reads_right())?;
        let descending = ring.add.kind() != MonoidKind::Min;
        let relaxation =
            |matrix| Relaxation { ring, matrix, closed: None, descending, bound, max_rounds: None };
        let blocks: Vec<_> = blocks.map(relaxation).collect();
        let backend = matrix.backend();
        let mut sweep = BlockSweep::start(self.out, self.frontier, spread)?;
        let relax_all = &mut |out: &mut _, pending: &mut _| {
            dispatch!(backend, relax_blocks(out, pending, &blocks))
        };
        if !sweep.take_all(relax_all)? {
            for block in &blocks {
                let relax = &mut |out: &mut _, pending: &mut _| {
                    dispatch!(backend, relax(out, pending, block))
                };
                sweep.take(block.matrix.pattern.occupied_rows(), relax)?;
            }
        }
        let add = ring.add.combine;
        sweep.finish(&|a, b| add.apply(a, b))?;
        self.give_frontier_the_results()
    }

    fn give_frontier_the_results(&mut self) -> Result<()> {
        let mut results = Vector::new(&self.out.context(), self.out.dimension())?;
        results.masked(self.frontier.structure()).replace().assign(&*self.out)?;
        *self.frontier = results;
        Ok(())
    }
}

fn adding_to<C: Node>(out: &mut Vector<C::Out>, add: Fold<C>) -> Target<'_, C::Out, Accumulate<C>> {
    out.target().accumulate_by(add.combine)
}
