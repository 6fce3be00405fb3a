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
    pub(crate) pattern: &'a Arc<Pattern>,
    /// When given, an entry counts only if it is not zero.
    values: Option<&'a dyn Nonzero>,
    pub(crate) complement: bool,
}

/// A matrix with its type forgotten.
trait Nonzero: Sync {
    fn nonzero_pattern(&self) -> Result<Arc<Pattern>>;
}

impl<T: Scalar> Nonzero for Matrix<T> {
    fn nonzero_pattern(&self) -> Result<Arc<Pattern>> {
        Ok(self.select(|_, _, value| value.ne(T::ZERO))?.data.pattern.clone())
    }
}

impl MatrixMask<'_> {
    /// The positions that count, before any complement.
    pub(crate) fn marked(&self) -> Result<Arc<Pattern>> {
        self.values.map_or_else(|| Ok(self.pattern.clone()), Nonzero::nonzero_pattern)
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
        MatrixMask { pattern: &self.data.pattern, values: None, complement: false }
    }

    /// The mask of the positions whose entry is neither zero nor false.
    pub fn nonzero(&self) -> MatrixMask<'_> {
        MatrixMask { values: Some(self), ..self.structure() }
    }
}
