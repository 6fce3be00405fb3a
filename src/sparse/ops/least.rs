//! Each row's least entry, among those that pass a predicate.

use super::KeyedOperator;
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::LeastSearch;
use crate::backend::seam::{Form, VectorData};
use crate::{Error, Matrix, Result, Vector};

/// An entry for some of a matrix's rows, from [`Matrix::least_by_key`].
#[derive(Debug)]
#[non_exhaustive]
pub struct LeastEntries<T: Scalar> {
    /// Each entry's column.
    pub columns: Vector<u32>,
    /// Each entry's value.
    pub values: Vector<T>,
}

impl<T: Scalar> Matrix<T> {
    /// In each row, the least of the entries that [`select_by_key`](Self::select_by_key) would
    /// keep. No matrix is made, and a row that has no key is not read.
    ///
    /// Of equal values, the one whose column has the least number in `ties` is taken, and then the
    /// one of the least column. A NaN counts as greater than any other value.
    ///
    /// ```
    /// use semira::{Context, Matrix, Vector};
    ///
    /// let cpu = Context::cpu();
    /// let fares = Matrix::from_entries(&cpu, (3, 3), &[(0, 1, 20), (0, 2, 90)])?;
    /// let country = Vector::from_values(&cpu, &[7, 7, 8])?;
    /// let abroad = fares.least_by_key(&country, &country, None, |_, _, _, a, b| a.ne(b))?;
    /// assert_eq!((abroad.columns.get(0)?, abroad.values.get(0)?), (Some(2), Some(90)));
    /// # Ok::<(), semira::Error>(())
    /// ```
    ///
    /// # Errors
    /// The vectors do not match the matrix in dimension or device, or `ties` lacks a number.
    pub fn least_by_key<K: Scalar, L: Scalar>(
        &self,
        row_keys: &Vector<K>,
        column_keys: &Vector<L>,
        ties: Option<&Vector<u32>>,
        predicate: impl KeyedOperator<T, K, L, bool>,
    ) -> Result<LeastEntries<T>> {
        let backend = self.backend();
        let keys = self.checked_keys(row_keys, column_keys)?;
        if let Some(ties) = ties {
            ties.data.support.check("the ties' dimension", backend, self.columns())?;
            if ties.count()? < ties.dimension() as u64 {
                return Err(Error::invalid("ties", "every column needs a number"));
            }
        }
        let predicate = predicate(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node();
        let ties = ties.map(|ties| &ties.data.values);
        let form =
            keys.by_row.support.listed().map_or(Form::Bitmap, |at_most| Form::List { at_most });
        let (columns, values) = self.two_by_row(&|matrix| {
            let search = LeastSearch { matrix, keys, predicate, ties };
            let mut columns = VectorData::empty(backend, self.rows())?;
            let mut values = VectorData::empty(backend, self.rows())?;
            columns.write_as(form, |columns| {
                values.write_as(form, |values| {
                    dispatch!(backend, least_in_rows(columns, values, &search))
                })
            })?;
            Ok((Vector { data: columns }, Vector { data: values }))
        })?;
        Ok(LeastEntries { columns, values })
    }
}
