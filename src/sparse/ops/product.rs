//! Vector-matrix products, and the choice between pushing and pulling.

use super::survey::Surveys;
use super::{Target, WriteMode};
use crate::algebra::node::{Argument, Node};
use crate::algebra::{Fold, Monoid, MonoidKind, Ring, Scalar, Semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::Read;
use crate::backend::seam::operations::{Onto, Product};
use crate::backend::seam::{Costs, MaskData, Support, VectorData};
use crate::{Operand, Result, Vector};

/// How a product walks the matrix. Only the order in which reals add, and the choice that `Any`
/// makes, can depend on it. A device without 64-bit atomics pulls every product of 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Whichever looks cheaper. A vector in full form is always pulled.
    #[default]
    Auto,
    /// Scatter from each entry of the vector. Reals add in no fixed order.
    Push,
    /// Gather into each index that the mask allows. Reals add in a fixed order.
    Pull,
}

impl<T: Scalar, W: WriteMode<T>> Target<'_, T, W> {
    /// Writes `vector × matrix`: entry `j` adds `vector[i] * matrix[i, j]` over every `i` at which
    /// both have an entry. On an adjacency matrix, it follows edges forwards.
    pub fn vxm<'m, X: Scalar, A: Scalar>(
        self,
        semiring: impl Semiring<X, A, T>,
        vector: &Vector<X>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.multiply(Ring::of(semiring), &vector.data, matrix.into())
    }

    /// Writes `matrix × vector`: entry `i` adds `matrix[i, j] * vector[j]` over every `j` at which
    /// both have an entry.
    pub fn mxv<'m, A: Scalar, X: Scalar>(
        self,
        semiring: impl Semiring<A, X, T>,
        matrix: impl Into<Operand<'m, A>>,
        vector: &Vector<X>,
    ) -> Result<()> {
        self.multiply(Ring::of(semiring).swapped(), &vector.data, matrix.into().flipped())
    }

    pub(super) fn multiply<X: Scalar, A: Scalar>(
        self,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        vector: &VectorData<X>,
        matrix: Operand<A>,
    ) -> Result<()> {
        self.check_mask()?;
        check_product(&self.out.support, &vector.support, matrix)?;
        let step = Step { ring, vector, matrix, mask: self.mask, wanted: Wanted::Entries };
        let push = match self.direction {
            _ if !step.can_push() => None,
            Direction::Pull => None,
            Direction::Auto if vector.support.is_full() => None,
            direction => step.choose(direction, step.survey()?, Unexplored::all_of(matrix)),
        };
        if self.overwrites() {
            return step.overwrite(self.out, push);
        }

        let keeps_full = self.out.support.is_full() && !(self.replace && self.mask.is_some());
        let is_one_pass = keeps_full && push.is_none() && !ring.add.exits_early();
        if let Some(accumulate) = self.mode.accumulator().filter(|_| is_one_pass) {
            return step.pull(self.out, Onto::Old(accumulate));
        }
        let mut result = VectorData::empty(&vector.support.backend, self.out.support.len)?;
        step.overwrite(&mut result, push)?;
        self.write(&Read::vector(&result), None)
    }
}

impl<T: Scalar> Vector<T> {
    /// Makes this the full vector `start + vector × matrix`, by the semiring's monoid. It is a
    /// fill and an accumulated [`vxm`](Target::vxm) in one pass.
    pub fn vxm_from<'m, X: Scalar, A: Scalar>(
        &mut self,
        start: T,
        semiring: impl Semiring<X, A, T>,
        vector: &Vector<X>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        let ring = Ring::of(semiring);
        let matrix = matrix.into();
        check_product(&self.data.support, &vector.data.support, matrix)?;
        if vector.data.support.is_full() && !ring.add.exits_early() {
            let step =
                Step { ring, vector: &vector.data, matrix, mask: None, wanted: Wanted::Entries };
            step.pull(&mut self.data, Onto::<T, Argument<T, 1>>::Constant(start))?;
            return self.data.support.reset(true);
        }
        self.fill(start)?;
        self.accumulate(|a, b| semiring.monoid().combine(a, b)).vxm(semiring, vector, matrix)
    }
}

pub(super) fn check_product<A: Scalar>(
    out: &Support,
    vector: &Support,
    matrix: Operand<A>,
) -> Result<()> {
    let backend = matrix.backend();
    let (rows, columns) = matrix.shape();
    vector.check("the vector's dimension", backend, rows)?;
    out.check("the result's dimension", backend, columns)
}

/// An estimate of the indices that a mask still allows, and of the matrix entries that lead there.
#[derive(Clone, Copy)]
pub(super) struct Unexplored {
    len: usize,
    indices: usize,
    entries: usize,
}

impl Unexplored {
    pub fn all_of<A: Scalar>(matrix: Operand<A>) -> Self {
        let len = matrix.shape().1;
        Self { len, indices: len, entries: matrix.count() }
    }

    pub fn without(self, rows: usize, entries: usize) -> Self {
        let indices = self.indices.saturating_sub(rows);
        let entries = self.entries.saturating_sub(entries);
        Self { indices, entries, ..self }
    }

    pub fn is_most(self) -> bool {
        self.indices > self.len / 2
    }

    /// Whether pushing this many entries looks cheaper than pulling into what is unexplored.
    #[inline]
    pub fn favours_pushing(self, pushed: usize, exits_early: bool, costs: &Costs) -> bool {
        let costs = if exits_early { costs.early_exits } else { costs.whole_rows };
        let pushed = pushed as f64;
        let pushing = pushed * costs.pushed_entry;
        let pulling_rows =
            self.indices as f64 * costs.pulled_row + self.len as f64 * costs.tested_row;
        // A small round is settled here, which spares it the division below.
        if pushing <= pulling_rows {
            return true;
        }
        let mut pulled = self.entries as f64;
        if exits_early {
            let until_first_hit = (pulled + pushed) / pushed.max(1.0);
            pulled = pulled.min(self.indices as f64 * until_first_hit);
        }
        pushing <= pulled + pulling_rows
    }
}

/// Whether many threads can combine values into one place by this monoid. Where any value will do,
/// only one thread writes.
pub(super) fn combines_in_place<C: Node>(add: &Fold<C>, costs: &Costs) -> bool {
    add.kind() == MonoidKind::Any || size_of::<C::Out>() <= costs.widest_atomic
}

/// What is needed of a product. Processes that share it send one another only that.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Entries,
    Indices,
}

/// One product of checked operands.
pub(super) struct Step<'a, C: Node, M, X, A> {
    pub ring: Ring<C, M>,
    pub vector: &'a VectorData<X>,
    pub matrix: Operand<'a, A>,
    pub mask: Option<MaskData<'a>>,
    pub wanted: Wanted,
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, X: Scalar, A: Scalar> Step<'_, C, M, X, A> {
    fn survey(&self) -> Result<Surveys> {
        Surveys::of(&self.vector.support, self.matrix)
    }

    fn can_push(&self) -> bool {
        combines_in_place(&self.ring.add, &self.vector.support.backend.costs())
    }

    /// Hands the survey back if the product should push.
    pub fn choose(
        &self,
        direction: Direction,
        survey: Surveys,
        rest: Unexplored,
    ) -> Option<Surveys> {
        let costs = self.vector.support.backend.costs();
        let pushes = match direction {
            Direction::Auto => {
                rest.favours_pushing(survey.entries, self.ring.add.exits_early(), &costs)
            }
            Direction::Push => true,
            Direction::Pull => false,
        };
        (pushes && self.can_push()).then_some(survey)
    }

    fn product(&self) -> Product<'_, C, M, X> {
        Product { ring: self.ring, vector: self.vector, mask: self.mask }
    }

    /// Each block of the transpose gives its own part of the result.
    fn pull(&self, out: &mut VectorData<T>, onto: Onto<T, impl Node<Out = T>>) -> Result<()> {
        let (blocks, spread) = self.matrix.flipped().rows_by_block(self.ring.reads_right())?;
        dispatch!(self.matrix.backend(), pull(out, &self.product(), blocks, onto))?;
        match (spread, onto) {
            (None, _) => Ok(()),
            (Some(spread), _) if self.wanted == Wanted::Indices => spread.unite_indices(out),
            (Some(spread), Onto::Nothing) => spread.unite(out),
            (Some(spread), _) => spread.complete(out, 1),
        }
    }

    fn push(&self, out: &mut VectorData<T>, surveys: &Surveys) -> Result<()> {
        let (blocks, spread) = self.matrix.rows_by_block(self.ring.reads_right())?;
        let surveys = surveys.own();
        let entries = surveys.iter().map(|survey| survey.entries).sum();
        if entries > 0 {
            out.write_as(out.support.form_for(entries), |out| {
                dispatch!(self.matrix.backend(), push(out, &self.product(), blocks, surveys))
            })?;
        }
        let add = self.ring.add.combine;
        match (spread, self.wanted) {
            (None, _) => Ok(()),
            (Some(spread), Wanted::Indices) => spread.unite_indices(out),
            (Some(spread), Wanted::Entries) => spread.combine(out, &|a, b| add.apply(a, b)),
        }
    }

    /// Makes `out` the masked product: pushed if there is a survey, and pulled otherwise.
    pub fn overwrite(&self, out: &mut VectorData<T>, push: Option<Surveys>) -> Result<()> {
        let Some(surveys) = push else { return self.overwrite_by_pulling(out) };
        out.support.reset(false)?;
        if surveys.entries == 0 { Ok(()) } else { self.push(out, &surveys) }
    }

    pub fn overwrite_by_pulling(&self, out: &mut VectorData<T>) -> Result<()> {
        out.support.reset(false)?;
        out.support.keep_only_bitmap();
        self.pull(out, Onto::<T, C>::Nothing)
    }
}
