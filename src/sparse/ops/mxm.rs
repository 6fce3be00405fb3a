//! Matrix-matrix products under a mask.

use super::block_products::Operands;
use super::matrix_product::{check_operands, dots, product_outside};
use crate::algebra::{Ring, Scalar, Semiring, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::Dots;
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
        let ring = Ring::of(self.semiring);
        let add = ring.add;
        let mut total = None;
        let operands = checked(self.mask, self.left, self.right)?;
        let spread = operands.for_each_part_to_reduce(&mut |part| {
            let mask = marked(&part)?;
            let left = part.left.rows(ring.reads_left())?;
            let (blocks, _) = part.right.flipped().rows_by_block(ring.reads_right())?;
            let dots: Vec<_> =
                blocks.map(|right| Dots { ring, mask: &mask, left, right }).collect();
            total = add.join(total, dispatch!(mask.backend, reduce_dots(&dots))?);
            Ok(())
        })?;
        if let Some(spread) = spread {
            total = add.join_all(spread.parts_of_total(total)?);
        }
        Ok(total.unwrap_or(add.identity))
    }

    /// Stores the product. A position at which no entries meet has none.
    pub fn to_matrix(self) -> Result<Matrix<T>> {
        let add = Ring::of(self.semiring).add;
        checked(self.mask, self.left, self.right)?.sum(add.combine, &|part| {
            let mask = marked(&part)?;
            if self.mask.complement {
                return product_outside(Some(&mask), self.semiring, part.left, part.right);
            }
            let dots = dots(&mask, self.semiring, part.left, part.right)?;
            let (values, found) = dispatch!(mask.backend, dots(&dots))?;
            let everywhere = MatrixData::new(mask.clone(), Arc::new(values), Layout::PerEntry);
            Ok(Matrix::of_data(everywhere.keep(&found)?))
        })
    }
}

fn checked<'a, A: Scalar, B: Scalar>(
    mask: MatrixMask<'a>,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
) -> Result<Operands<'a, A, B>> {
    let (backend, (rows, columns)) = mask.outline();
    backend.check_is(left.backend())?;
    check_operands(left, right)?;
    check_shape("the mask's row count", left.shape().0, rows)?;
    check_shape("the mask's column count", right.shape().1, columns)?;
    Ok(Operands { mask: Some(mask), left, right })
}

fn marked<A, B>(part: &Operands<A, B>) -> Result<Arc<Pattern>> {
    part.mask.expect("each part of a masked product has a mask").marked()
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
        let backend = left.backend();
        let lengths = [left.shape().0, right.shape().1, left.shape().1];
        let mut totals: [Option<Vector<u64>>; 3] = Default::default();
        let spread = checked(mask.structure(), left, right)?.for_each_part(&mut |part| {
            let mask = marked(&part)?;
            let patterns = [&*mask, part.left.pattern()?, part.right.flipped().pattern()?];
            let counts = dispatch!(backend, count_terms(patterns))?;
            for ((total, counts), len) in totals.iter_mut().zip(counts).zip(lengths) {
                let counts = Vector { data: VectorData::full(backend, len, counts)? };
                match total {
                    Some(total) => total.accumulate(op::plus).assign(&counts)?,
                    None => *total = Some(counts),
                }
            }
            Ok(())
        })?;
        let mut complete = |which: usize| {
            let zeros = || Vector::full(&mask.context(), lengths[which], 0);
            let mut total = totals[which].take().map_or_else(zeros, Ok)?;
            spread.iter().try_for_each(|spread| spread.add_up(&mut total.data)).map(|()| total)
        };
        Ok(Self { by_row: complete(0)?, by_column: complete(1)?, by_inner: complete(2)? })
    }
}
