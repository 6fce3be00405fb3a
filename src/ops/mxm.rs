//! The masked matrix-matrix product.

use crate::algebra::node::Node;
use crate::algebra::{Ring, Scalar, Semiring};
use crate::backend::matrix::{Layout, MatrixData};
use crate::backend::seam::Dots;
use crate::backend::{check_shape, dispatch};
use crate::{Matrix, MatrixMask, Operand, Result};
use std::marker::PhantomData;
use std::sync::Arc;

/// `left × right`, only at the positions of `mask`. It runs when it is reduced or stored.
///
/// Each position is the dot product of a row of `left` and a column of `right`, so `b.t()` on the
/// right needs no transpose.
///
/// ```
/// use semira::{Context, Matrix, algebra::PlusPair, mxm};
///
/// let lower = Matrix::pattern(&Context::cpu(), (3, 3), &[(1, 0), (2, 0), (2, 1)])?;
/// let triangles: u64 = mxm(lower.structure(), PlusPair, &lower, lower.t()).reduce()?;
/// assert_eq!(triangles, 1);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn mxm<'a, A: Scalar, B: Scalar, T: Scalar, S: Semiring<A, B, T>>(
    mask: MatrixMask<'a>,
    semiring: S,
    left: impl Into<Operand<'a, A>>,
    right: impl Into<Operand<'a, B>>,
) -> MaskedProduct<'a, S, A, B, T> {
    MaskedProduct { mask, semiring, left: left.into(), right: right.into(), result: PhantomData }
}

/// A product from [`mxm`] that has not run yet. Running it fails if the operands differ in shape
/// or device.
#[must_use = "a product does nothing until it is reduced or stored"]
pub struct MaskedProduct<'a, S, A, B, T> {
    mask: MatrixMask<'a>,
    semiring: S,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
    result: PhantomData<T>,
}

impl<S: Semiring<A, B, T>, A: Scalar, B: Scalar, T: Scalar> MaskedProduct<'_, S, A, B, T> {
    /// Adds all entries with the semiring's monoid, without storing them. With no entries, gives
    /// its identity.
    pub fn reduce(self) -> Result<T> {
        let dots = self.dots()?;
        Ok(dispatch!(dots.mask.backend, reduce_dots(&dots))?.unwrap_or(dots.ring.add.identity))
    }

    /// Stores the product. A position at which no entries meet has none.
    pub fn to_matrix(self) -> Result<Matrix<T>> {
        let dots = self.dots()?;
        let (values, found) = dispatch!(dots.mask.backend, dots(&dots))?;
        let everywhere = MatrixData::new(self.mask.0.clone(), Arc::new(values), Layout::PerEntry);
        Ok(Matrix { data: Arc::new(everywhere.keep(&found)?) })
    }

    fn dots(&self) -> Result<Dots<'_, impl Node<Out = T>, impl Node<Out = T>, A, B>> {
        let (mask, left, right) = (self.mask.0, self.left, self.right);
        mask.backend.check_is(&left.data.pattern.backend)?;
        mask.backend.check_is(&right.data.pattern.backend)?;
        check_shape("the right operand's row count", left.shape().1, right.shape().0)?;
        check_shape("the mask's row count", left.shape().0, mask.rows)?;
        check_shape("the mask's column count", right.shape().1, mask.columns)?;
        let ring = Ring::of(self.semiring);
        let left = left.data.oriented(left.transposed, ring.reads_left())?;
        let right = right.data.oriented(!right.transposed, ring.reads_right())?;
        Ok(Dots { ring, mask, left, right })
    }
}
