//! Matrix-matrix products under a mask.

use super::matrix_product::{check_operands, dots, product_outside};
use crate::algebra::{Scalar, Semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::check_shape;
use crate::sparse::matrix_data::MatrixData;
use crate::{Matrix, MatrixMask, Operand, Result, Vector};
use std::marker::PhantomData;
use std::sync::Arc;

/// `left × right`, only at the positions of `mask`. It runs when it is reduced or stored.
///
/// Each position is the dot product of a row of `left` and a column of `right`, so `b.t()` on the
/// right needs no transpose. Under a complemented mask it goes row by row, as [`Matrix::product`]
/// does, and what the mask excludes takes no memory.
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
        if self.mask.complement {
            let monoid = self.semiring.monoid();
            return self.to_matrix()?.reduce(monoid);
        }
        let mask = self.checked_mask()?;
        let dots = dots(&mask, self.semiring, self.left, self.right)?;
        Ok(dispatch!(mask.backend, reduce_dots(&dots))?.unwrap_or(dots.ring.add.identity))
    }

    /// Stores the product. A position at which no entries meet has none.
    pub fn to_matrix(self) -> Result<Matrix<T>> {
        let mask = self.checked_mask()?;
        if self.mask.complement {
            return product_outside(Some(&mask), self.semiring, self.left, self.right);
        }
        let dots = dots(&mask, self.semiring, self.left, self.right)?;
        let (values, found) = dispatch!(mask.backend, dots(&dots))?;
        let everywhere = MatrixData::new(mask.clone(), Arc::new(values), Layout::PerEntry);
        Ok(Matrix::of_data(everywhere.keep(&found)?))
    }

    fn checked_mask(&self) -> Result<Arc<Pattern>> {
        check_mask(self.mask, self.left, self.right)
    }
}

fn check_mask<A: Scalar, B: Scalar>(
    mask: MatrixMask,
    left: Operand<A>,
    right: Operand<B>,
) -> Result<Arc<Pattern>> {
    mask.pattern()?.backend.check_is(left.backend())?;
    check_operands(left, right)?;
    check_shape("the mask's row count", left.shape().0, mask.pattern()?.rows)?;
    check_shape("the mask's column count", right.shape().1, mask.pattern()?.columns)?;
    mask.marked()
}

/// How many terms `left[i, k] * right[k, j]` a masked product has at each `i`, each `j` and each
/// `k`. The vectors are full.
#[derive(Debug)]
#[non_exhaustive]
pub struct TermCounts {
    /// By `i`: the sums of the rows of the product on `PlusPair`.
    pub by_row: Vector<u64>,
    /// By `j`: the sums of its columns.
    pub by_column: Vector<u64>,
    /// By `k`: the sums of the columns of `mask × rightᵀ` on `PlusPair`, masked by `left`.
    pub by_inner: Vector<u64>,
}

impl TermCounts {
    /// Counts the terms of `left × right` at the entries of `mask`, in one pass that stores no
    /// product. Of a graph's edges, the terms are its triangles, and the indices their corners.
    ///
    /// ```
    /// use semira::{Context, Matrix, TermCounts};
    ///
    /// let lower = Matrix::pattern(&Context::cpu(), (3, 3), &[(1, 0), (2, 0), (2, 1)])?;
    /// let corners = TermCounts::of(&lower, &lower, lower.t())?;
    /// assert_eq!((corners.by_row.get(2)?, corners.by_inner.get(0)?), (Some(1), Some(1)));
    /// # Ok::<(), semira::Error>(())
    /// ```
    ///
    /// # Errors
    /// The operands differ in shape or device.
    pub fn of<'m, M: Scalar, A: Scalar, B: Scalar>(
        mask: &Matrix<M>,
        left: impl Into<Operand<'m, A>>,
        right: impl Into<Operand<'m, B>>,
    ) -> Result<Self> {
        let left = left.into();
        let right = right.into();
        let mask = check_mask(mask.structure(), left, right)?;
        let left = left.pattern()?;
        let backend = &mask.backend;
        let patterns = [&*mask, left, right.flipped().pattern()?];
        let [by_row, by_column, by_inner] = dispatch!(backend, count_terms(patterns))?;
        let full = |len, counts| VectorData::full(backend, len, counts).map(|data| Vector { data });
        Ok(Self {
            by_row: full(mask.rows, by_row)?,
            by_column: full(mask.columns, by_column)?,
            by_inner: full(left.columns, by_inner)?,
        })
    }
}
