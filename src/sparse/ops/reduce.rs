//! Reducing a matrix: to a scalar, by row and by column.

use super::{Direction, Target, WriteMode};
use crate::algebra::{Fold, Monoid, Scalar, op, semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Read};
use crate::backend::seam::{Layout, VectorData};
use crate::sparse::matrix_data::MatrixData;
use crate::{Matrix, Operand, Result, Vector};

impl<T: Scalar> Matrix<T> {
    /// Combines all values into one; with no entries, gives the monoid's identity.
    pub fn reduce(&self, monoid: impl Monoid<T>) -> Result<T> {
        let fold = Fold::of(monoid);
        let mut total = None;
        for part in self.parts()? {
            let MatrixData { pattern, values, layout, .. } = &**part;
            let later = if *layout == Layout::Uniform {
                let value = dispatch!(pattern.backend, download(values, 0..1))?[0];
                dispatch!(pattern.backend, reduce(pattern.entries, &Everywhere(value), &fold))?
            } else {
                dispatch!(pattern.backend, reduce(pattern.entries, &Read::array(values), &fold))?
            };
            total = fold.join(total, later()?);
        }
        if let Some(spread) = self.spread()? {
            total = fold.join_all(spread.parts_of_total(total)?);
        }
        Ok(total.unwrap_or(fold.identity))
    }
}

impl<T: Scalar, W: WriteMode<T>> Target<'_, T, W> {
    /// Writes the combined values of each row that has any. Reals add in a fixed order.
    pub fn reduce_rows(self, monoid: impl Monoid<T>, matrix: &Matrix<T>) -> Result<()> {
        self.direction(Direction::Pull).reduce_down(monoid, matrix.t())
    }

    /// Writes the combined values of each column that has any. Reals add in a fixed order.
    pub fn reduce_columns(self, monoid: impl Monoid<T>, matrix: &Matrix<T>) -> Result<()> {
        let pushes = Fold::of(monoid).is_order_free() && !matrix.has_transpose()?;
        let direction = if pushes { Direction::Push } else { Direction::Pull };
        self.direction(direction).reduce_down(monoid, matrix.into())
    }

    fn reduce_down(self, monoid: impl Monoid<T>, matrix: Operand<T>) -> Result<()> {
        let backend = matrix.backend();
        let len = matrix.shape().0;
        let unread = dispatch!(backend, array::<u32>(len))?;
        let everywhere = Vector { data: VectorData::full(backend, len, unread)? };
        self.vxm(semiring(monoid, op::second), &everywhere, matrix)
    }
}
