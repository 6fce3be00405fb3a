//! Masks: which entries an operation may write.

use crate::backend::matrix::Pattern;
use crate::backend::vector::MaskData;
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

/// The positions of a matrix's entries, from [`Matrix::structure`](crate::Matrix::structure).
#[derive(Clone, Copy)]
#[must_use]
pub struct MatrixMask<'a>(pub(crate) &'a Arc<Pattern>);
