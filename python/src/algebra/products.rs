//! Products and fixpoints on operands of one type, each with the semirings that it compiles.

use super::compiled::{ProductKind, Sum, SumKind};
use super::kinds::Stored;
use crate::with_semiring;
use semira::algebra::{AnyPair, BitOrFirst, RuntimeExpr, ScalarKind};
use semira::{Dense, Mask, Matrix, MatrixMask, Operand, Result, Vector};
use std::any::Any;

/// A semiring on one type.
pub struct Ring<'a, T> {
    pub sum: Sum<T>,
    pub multiply: &'a RuntimeExpr,
}

fn operand<T: Stored>(matrix: &Matrix<T>, is_transposed: bool) -> Operand<'_, T> {
    if is_transposed { matrix.t() } else { matrix.into() }
}

fn target<'a, T: Stored>(out: &'a mut Vector<T>, mask: Option<Mask<'a>>) -> semira::Target<'a, T> {
    mask.into_iter().fold(out.target(), |target, mask| target.masked(mask).replace())
}

/// The product on `AnyPair`. It reads no value, so a vector of any type need not be converted.
pub fn reached_from<X: Stored>(
    vector: &Vector<X>,
    edges: &Matrix<bool>,
    is_transposed: bool,
    mask: Option<Mask>,
) -> Result<Vector<bool>> {
    let len = if is_transposed { edges.rows() } else { edges.columns() };
    let mut out = Vector::new(&vector.context(), len)?;
    target(&mut out, mask).vxm(AnyPair, vector, operand(edges, is_transposed))?;
    Ok(out)
}

impl<T: Stored> Ring<'_, T> {
    /// Whether it is `AnyPair`, and gives `bool`.
    pub fn only_reaches(&self) -> bool {
        let kinds = (T::OWN_KIND, self.sum.kind, ProductKind::of::<T>(self.multiply));
        kinds == (ScalarKind::Bool, SumKind::Any, ProductKind::One)
    }

    pub fn vxm(
        &self,
        vector: &Vector<T>,
        matrix: &Matrix<T>,
        is_transposed: bool,
        mask: Option<Mask>,
    ) -> Result<Vector<T>> {
        let Self { sum, multiply } = self;
        let len = if is_transposed { matrix.rows() } else { matrix.columns() };
        let mut out = Vector::new(&vector.context(), len)?;

        // The engine has `BitOr` only for integers, which a generic type cannot promise.
        if (sum.kind, ProductKind::of::<T>(multiply)) == (SumKind::BitOr, ProductKind::First)
            && let Some(words) = (vector as &dyn Any).downcast_ref::<Vector<u64>>()
            && let Some(gathered) = (&mut out as &mut dyn Any).downcast_mut::<Vector<u64>>()
        {
            target(gathered, mask).vxm(
                BitOrFirst,
                words,
                operand(&matrix.with_value(true)?, is_transposed),
            )?;
            return Ok(out);
        }
        with_semiring!(
            T, sum, multiply,
            [
                Plus Times for I64 | F32 | F64;
                Plus First for U32 | I64 | F32 | F64;
                Plus One for I64;
                Min SaturatingPlus for U32 | I64 | F32 | F64;
                Min WrappingPlus for I64;
                Min First for U32 | I64 | U64 | F64;
                Max First for Bool | U32 | I64 | U64 | F64;
                Max Min for I64 | F64;
                Max Times for Bool | F64;
                Any First for U32 | I64;
                Any Index for U32;
                Min Index for U32;
            ],
            [Plus, Min, Max, Any],
            semiring => target(&mut out, mask).vxm(semiring, vector, operand(matrix, is_transposed))?
        );
        Ok(out)
    }

    pub fn relax(
        &self,
        mut frontier: Vector<T>,
        matrix: &Matrix<T>,
        max_rounds: Option<u64>,
    ) -> Result<Vector<T>> {
        let Self { sum, multiply } = self;
        let mut out = Vector::new(&frontier.context(), frontier.dimension())?;
        let fixpoint =
            max_rounds.into_iter().fold(out.fixpoint(&mut frontier), semira::Fixpoint::max_rounds);
        with_semiring!(
            T, sum, multiply,
            [
                Min SaturatingPlus for U32 | I64 | F32 | F64;
                Min WrappingPlus for I64;
                Min First for U32;
                Max Min for I64 | F32 | F64;
                Max Times for F64;
            ],
            [Min, Max],
            semiring => fixpoint.relax(semiring, matrix)?
        );
        Ok(out)
    }

    pub fn visit(
        &self,
        mut frontier: Vector<T>,
        matrix: &Matrix<T>,
        max_rounds: Option<u64>,
    ) -> Result<Vector<T>> {
        let Self { sum, multiply } = self;
        let mut out = Vector::new(&frontier.context(), frontier.dimension())?;
        let fixpoint =
            max_rounds.into_iter().fold(out.fixpoint(&mut frontier), semira::Fixpoint::max_rounds);
        with_semiring!(
            T, sum, multiply,
            [
                Any One for Bool;
                Any Index for U32;
                Any First for U32;
                Plus First for F64;
            ],
            [Any],
            semiring => fixpoint.visit(semiring, matrix)?
        );
        Ok(out)
    }

    pub fn mxm(
        &self,
        left: &Matrix<T>,
        right: Operand<T>,
        columns: usize,
        mask: Option<MatrixMask>,
    ) -> Result<Matrix<T>> {
        let Self { sum, multiply } = self;
        let mut out = Matrix::new(&left.context(), (left.rows(), columns))?;
        let target =
            mask.into_iter().fold(out.target(), |target, mask| target.masked(mask).replace());
        with_semiring!(
            T, sum, multiply,
            [
                Plus Times for I64 | F64;
                Plus One for I64;
                Min SaturatingPlus for F64;
                Any One for Bool;
            ],
            [Plus],
            semiring => target.mxm(semiring, left, right)?
        );
        Ok(out)
    }

    pub fn times_dense(&self, left: Operand<T>, right: &Dense<T>) -> Result<Dense<T>> {
        let Self { sum, multiply } = self;
        with_semiring!(
            T, sum, multiply,
            [
                Plus Times for F32 | F64;
                Plus Second for F32 | F64;
                Max Second for F32 | F64;
                Min SaturatingPlus for F32 | F64;
            ],
            [Plus],
            semiring => Dense::product(semiring, left, right)
        )
    }
}
