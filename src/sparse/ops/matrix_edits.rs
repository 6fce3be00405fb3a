//! Removing entries of a matrix, and changing its shape. Each builds the matrix anew.

use super::shapes::array_of;
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::Pattern;
use crate::backend::seam::formula::{LookUp, Read};
use crate::base::checks::{check_index, check_len};
use crate::sparse::matrix_data::MatrixData;
use crate::{Elementwise, Matrix, Result, Vector};

impl<T: Scalar> Matrix<T> {
    /// Removes the entry at one position, if there is one, in O(rows + entries).
    pub fn remove(&mut self, row: u32, column: u32) -> Result<()> {
        check_index(row, self.rows())?;
        check_index(column, self.columns())?;
        *self = self.select(|i, j, _| i.ne(row) | j.ne(column))?;
        Ok(())
    }

    /// Removes every entry.
    pub fn clear(&mut self) -> Result<()> {
        *self = Self::new(&self.context(), (self.rows(), self.columns()))?;
        Ok(())
    }

    /// Changes the shape. Entries beyond it are dropped, and new positions have none.
    pub fn resize(&mut self, (rows, columns): (usize, usize)) -> Result<()> {
        check_len("rows", rows.saturating_add(1))?;
        check_len("columns", columns)?;
        let kept = self.select(|row, column, _| row.lt(rows as u32) & column.lt(columns as u32))?;
        let kept = kept.whole("resize")?;
        let old = &kept.data()?.pattern;
        let numbers = Vector::indices(&self.context(), rows + 1)?;
        let old_rows = numbers.map(|row| row.min(old.rows as u32)).formula();
        let offsets = LookUp {
            indices: old_rows,
            table: Read::array(&old.offsets),
            len: old.rows + 1,
            is_in_bounds: true,
        };
        let offsets = array_of(&old.backend, rows + 1, offsets)?;
        let arrays = (offsets, dispatch!(old.backend, resized(&old.indices, old.entries))?);
        let pattern = Pattern::new(&old.backend, (rows, columns), old.entries, arrays, false);
        *self = Self::of_data(MatrixData::new(
            pattern,
            kept.data()?.values.clone(),
            kept.data()?.layout,
        ));
        Ok(())
    }
}
