//! Masks: which entries an operation may write.

use crate::algebra::Scalar;
use crate::backend::seam::{Backend, MaskData, Pattern};
use crate::sparse::blocks::Cut;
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
    fn outline(&self) -> (&Backend, (usize, usize));
    fn cut(&self) -> Result<Option<&Cut>>;
    fn pattern(&self, by_value: bool) -> Result<Arc<Pattern>>;
    fn marks(&self, by_value: bool) -> Result<Matrix<bool>>;
}

impl<T: Scalar> Matrix<T> {
    fn marked(&self, by_value: bool) -> Result<Self> {
        if by_value { self.select(|_, _, value| value.ne(T::ZERO)) } else { Ok(self.clone()) }
    }
}

impl<T: Scalar> Positions for Matrix<T> {
    fn outline(&self) -> (&Backend, (usize, usize)) {
        (self.backend(), self.shape())
    }

    fn cut(&self) -> Result<Option<&Cut>> {
        Matrix::cut(self)
    }

    fn pattern(&self, by_value: bool) -> Result<Arc<Pattern>> {
        Ok(self.marked(by_value)?.data()?.pattern.clone())
    }

    fn marks(&self, by_value: bool) -> Result<Matrix<bool>> {
        self.marked(by_value)?.with_value(true)
    }
}

impl<'a> MatrixMask<'a> {
    /// The back end and the shape.
    pub(crate) fn outline(&self) -> (&'a Backend, (usize, usize)) {
        self.matrix.outline()
    }

    pub(crate) fn cut(&self) -> Result<Option<&'a Cut>> {
        self.matrix.cut()
    }

    /// The positions that count, before any complement.
    pub(crate) fn marks(&self) -> Result<Matrix<bool>> {
        self.matrix.marks(self.by_value)
    }

    /// The same of a whole matrix.
    pub(crate) fn marked(&self) -> Result<Arc<Pattern>> {
        self.matrix.pattern(self.by_value)
    }

    /// This mask, where it has only some of its [`marks`](Self::marks).
    pub(crate) fn narrowed_to(self, marks: &Matrix<bool>) -> MatrixMask<'_> {
        MatrixMask { complement: self.complement, ..marks.structure() }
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
