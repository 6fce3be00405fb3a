//! A matrix or its transpose, as a product reads it.

use super::Matrix;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::{Backend, Pattern, Rows};
use crate::sparse::blocks::{Blocks, Spread};
use crate::sparse::matrix_data::MatrixData;
use std::sync::Arc;

/// A matrix as the operand of a product: `&a`, or `a.t()` for its transpose.
#[derive(Clone, Copy)]
#[must_use]
pub struct Operand<'a, T> {
    pub(crate) matrix: &'a Matrix<T>,
    pub(crate) transposed: bool,
}

impl<'a, T> From<&'a Matrix<T>> for Operand<'a, T> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        Self { matrix, transposed: false }
    }
}

impl<'a, T: Scalar> Operand<'a, T> {
    /// The storage of the matrix itself, even if this is its transpose.
    pub(crate) fn data(&self) -> Result<&'a MatrixData<T>> {
        Ok(self.matrix.data()?)
    }

    /// Its values mean nothing unless `reads_values`.
    pub(crate) fn rows(&self, reads_values: bool) -> Result<Rows<'a, T>> {
        self.data()?.oriented(self.transposed, reads_values)
    }

    /// The blocks of what this stands for, unless it is whole.
    pub(crate) fn blocks(&self, reads_values: bool) -> Result<Option<&'a Blocks<T>>> {
        match self.matrix.blocks()? {
            Some(blocks) if self.transposed => blocks.transposed(reads_values)?.blocks(),
            blocks => Ok(blocks),
        }
    }

    /// The [`rows`](Self::rows) of each block that this process has, or of the whole, and which
    /// processes have the others.
    #[inline]
    pub(crate) fn rows_by_block(
        &self,
        reads_values: bool,
    ) -> Result<(impl Iterator<Item = Rows<'a, T>> + use<'a, T>, Option<&'a Spread>)> {
        let blocks = self.blocks(reads_values)?;
        let whole = blocks.is_none().then(|| self.rows(reads_values)).transpose()?;
        let parts = blocks.map_or(&[][..], |blocks| &blocks.parts);
        let spread = blocks.and_then(|blocks| blocks.cut().spread.as_ref());
        Ok((whole.into_iter().chain(parts.iter().map(|part| part.rows())), spread))
    }

    pub(crate) fn is_in_blocks(&self) -> Result<bool> {
        Ok(self.matrix.blocks()?.is_some())
    }

    pub(crate) fn backend(&self) -> &'a Backend {
        self.matrix.backend()
    }

    pub(crate) fn count(&self) -> usize {
        self.matrix.count() as usize
    }

    pub(crate) fn pattern(&self) -> Result<&'a Arc<Pattern>> {
        let pattern = &self.data()?.pattern;
        if self.transposed { pattern.transposed() } else { Ok(pattern) }
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        let (rows, columns) = self.matrix.shape();
        if self.transposed { (columns, rows) } else { (rows, columns) }
    }

    pub(crate) fn flipped(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }
}
