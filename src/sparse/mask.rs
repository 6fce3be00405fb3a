//! Masks: which entries an operation may write.

use crate::algebra::Scalar;
use crate::backend::seam::{MaskData, Pattern};
use crate::{Matrix, Result};
use std::ops::Not;
use std::sync::Arc;

/// A set of a vector's indices, from [`Vector::structure`](crate::Vector::structure) or
/// [`Vector::nonzero`](crate::Vector::nonzero). `!mask` is its complement.
#[derive(Clone, Copy)]
#[must_use]
pub struct Mask<'a>(pub(crate) MaskData<'a>);

impl Not for Mask<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self(MaskData { complement: !self.0.complement, ..self.0 })
    }
}

/// A set of a matrix's positions, from [`Matrix::structure`] or [`Matrix::nonzero`]. `!mask` is its
/// complement.
#[derive(Clone, Copy)]
#[must_use]
pub struct MatrixMask<'a> {
    matrix: &'a dyn Positions,
    /// Whether an entry counts only if it is not zero.
    by_value: bool,
    pub(crate) complement: bool,
}

/// A matrix with its type forgotten.
trait Positions: Sync {
    fn pattern(&self) -> Result<&Arc<Pattern>>;
    fn nonzero_pattern(&self) -> Result<Arc<Pattern>>;
}

impl<T: Scalar> Positions for Matrix<T> {
    fn pattern(&self) -> Result<&Arc<Pattern>> {
        Ok(&self.data()?.pattern)
    }

    fn nonzero_pattern(&self) -> Result<Arc<Pattern>> {
        self.select(|_, _, value| value.ne(T::ZERO))?.pattern().cloned()
    }
}

impl<'a> MatrixMask<'a> {
    /// The positions that have an entry.
    pub(crate) fn pattern(&self) -> Result<&'a Arc<Pattern>> {
        self.matrix.pattern()
    }

    /// The positions that count, before any complement.
    pub(crate) fn marked(&self) -> Result<Arc<Pattern>> {
        if self.by_value { self.matrix.nonzero_pattern() } else { self.pattern().cloned() }
    }
}

impl Not for MatrixMask<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { complement: !self.complement, ..self }
    }
}

impl<T: Scalar> Matrix<T> {
    /// The mask of the positions that have an entry.
    pub fn structure(&self) -> MatrixMask<'_> {
        MatrixMask { matrix: self, by_value: false, complement: false }
    }

    /// The mask of the positions whose entry is neither zero nor false.
    pub fn nonzero(&self) -> MatrixMask<'_> {
        MatrixMask { by_value: true, ..self.structure() }
    }
}
