//! The destination of an operation: a vector, with the flags that say how it is written.

use super::Direction;
use crate::algebra::node::{Argument, Node};
use crate::algebra::{Monoid, Scalar, Sealed, Semiring, Term, Var};
use crate::backend::seam::{MaskData, VectorData};
use crate::{Elementwise, Mask, Matrix, Operand, Result, Vector};

/// A vector about to be written. Flags come first and the operation last:
/// `w.masked(m).replace().accumulate(op::min).vxm(MinPlus, &u, &a)`.
///
/// | at an index that the mask | the vector gets |
/// |---|---|
/// | allows | the result's entry, or none if the result has none |
/// | allows, with an accumulator | both entries combined, or whichever there is |
/// | excludes | what it had |
/// | excludes, with `replace` | no entry |
///
/// Every operation fails, and leaves the vector as it was, if its operands differ in dimension or
/// device. If the device fails or the call is cancelled, the vector's entries are unspecified,
/// and it can be read and written as ever.
#[must_use = "a target does nothing until an operation is called on it"]
pub struct Target<'a, T, W = Overwrite> {
    pub(super) out: &'a mut VectorData<T>,
    pub(super) mask: Option<MaskData<'a>>,
    pub(super) replace: bool,
    pub(super) direction: Direction,
    pub(super) mode: W,
}

/// The result takes the place of the old entries.
#[derive(Clone, Copy)]
pub struct Overwrite;

/// The result is combined with the old entries.
#[derive(Clone, Copy)]
pub struct Accumulate<N>(pub(super) N);

/// [`Overwrite`] or [`Accumulate`].
pub trait WriteMode<T: Scalar>: Copy + Sealed {
    #[doc(hidden)]
    type Node: Node<Out = T>;
    #[doc(hidden)]
    fn accumulator(self) -> Option<Self::Node>;
}

impl Sealed for Overwrite {}
impl<N> Sealed for Accumulate<N> {}

impl<T: Scalar> WriteMode<T> for Overwrite {
    type Node = Argument<T, 1>;

    fn accumulator(self) -> Option<Self::Node> {
        None
    }
}

impl<N: Node> WriteMode<N::Out> for Accumulate<N> {
    type Node = N;

    fn accumulator(self) -> Option<N> {
        Some(self.0)
    }
}

impl<'a, T: Scalar> Target<'a, T> {
    pub(super) fn new(out: &'a mut VectorData<T>) -> Self {
        Self { out, mask: None, replace: false, direction: Direction::Auto, mode: Overwrite }
    }

    /// Combines each new value with the old one, as `operator(old, new)`.
    pub fn accumulate<E: Term<T>>(
        self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> Target<'a, T, Accumulate<E::Node>> {
        self.accumulate_by(operator(Var::NEW, Var::NEW).node())
    }

    pub(super) fn accumulate_by<N>(self, operator: N) -> Target<'a, T, Accumulate<N>> {
        let Self { out, mask, replace, direction, .. } = self;
        Target { out, mask, replace, direction, mode: Accumulate(operator) }
    }
}

impl<'a, T: Scalar, W: WriteMode<T>> Target<'a, T, W> {
    /// Writes only the indices that the mask allows.
    pub fn masked(self, mask: Mask<'a>) -> Self {
        Self { mask: Some(mask.0), ..self }
    }

    /// Removes the entries that the mask excludes.
    pub fn replace(self) -> Self {
        Self { replace: true, ..self }
    }

    /// Forces a product to push or to pull.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    pub(super) fn check_mask(&self) -> Result<()> {
        let out = &self.out.support;
        let check =
            |mask: MaskData| mask.support.check("the mask's dimension", &out.backend, out.len);
        self.mask.map_or(Ok(()), check)
    }

    /// Whether no old entry has any bearing on the outcome.
    pub(super) fn overwrites(&self) -> bool {
        self.mode.accumulator().is_none() && (self.mask.is_none() || self.replace)
    }
}

impl<T: Scalar> Vector<T> {
    /// Starts a [`Target`] with no flags.
    pub fn target(&mut self) -> Target<'_, T> {
        Target::new(&mut self.data)
    }

    /// Starts a [`Target`] with a mask.
    pub fn masked<'a>(&'a mut self, mask: Mask<'a>) -> Target<'a, T> {
        self.target().masked(mask)
    }

    /// Starts a [`Target`] with an accumulator.
    pub fn accumulate<E: Term<T>>(
        &mut self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> Target<'_, T, Accumulate<E::Node>> {
        self.target().accumulate(operator)
    }

    /// [`Target::fill`] with no flags.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.target().fill(value)
    }

    /// [`Target::assign`] with no flags.
    pub fn assign(&mut self, source: impl Elementwise<Value = T>) -> Result<()> {
        self.target().assign(source)
    }

    /// [`Target::reduce_rows`] with no flags.
    pub fn reduce_rows(&mut self, monoid: impl Monoid<T>, matrix: &Matrix<T>) -> Result<()> {
        self.target().reduce_rows(monoid, matrix)
    }

    /// [`Target::reduce_columns`] with no flags.
    pub fn reduce_columns(&mut self, monoid: impl Monoid<T>, matrix: &Matrix<T>) -> Result<()> {
        self.target().reduce_columns(monoid, matrix)
    }

    /// [`Target::gather`] with no flags.
    pub fn gather(&mut self, source: &Self, indices: &Vector<u32>) -> Result<()> {
        self.target().gather(source, indices)
    }

    /// [`Target::scatter`] with no flags.
    pub fn scatter(
        &mut self,
        monoid: impl Monoid<T>,
        source: &Self,
        indices: &Vector<u32>,
    ) -> Result<()> {
        self.target().scatter(monoid, source, indices)
    }

    /// [`Target::extract_row`] with no flags.
    pub fn extract_row(&mut self, matrix: &Matrix<T>, row: u32) -> Result<()> {
        self.target().extract_row(matrix, row)
    }

    /// [`Target::extract_column`] with no flags.
    pub fn extract_column(&mut self, matrix: &Matrix<T>, column: u32) -> Result<()> {
        self.target().extract_column(matrix, column)
    }

    /// [`Target::vxm`] with no flags.
    pub fn vxm<'m, X: Scalar, A: Scalar>(
        &mut self,
        semiring: impl Semiring<X, A, T>,
        vector: &Vector<X>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.target().vxm(semiring, vector, matrix)
    }

    /// [`Target::mxv`] with no flags.
    pub fn mxv<'m, A: Scalar, X: Scalar>(
        &mut self,
        semiring: impl Semiring<A, X, T>,
        matrix: impl Into<Operand<'m, A>>,
        vector: &Vector<X>,
    ) -> Result<()> {
        self.target().mxv(semiring, matrix, vector)
    }
}
