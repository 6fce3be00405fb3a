//! Entries that were set one by one. They wait on the host, and are merged in all at once when an
//! operation first needs the whole matrix.

use super::Matrix;
use crate::Result;
use crate::algebra::{Scalar, op};
use crate::backend::seam::cached;
use crate::base::checks::check_len;
use crate::sparse::matrix_data::MatrixData;
use foldhash::HashMap;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct Pending<T> {
    pub values: HashMap<(u32, u32), T>,
    /// The matrix's number of entries, with these.
    pub count: u64,
    merged: OnceLock<Arc<MatrixData<T>>>,
}

impl<T: Scalar> Matrix<T> {
    /// Sets the entry at one position. A run of calls costs about as much for each as
    /// [`get`](Self::get) does, and the next operation then builds the matrix anew, once.
    ///
    /// # Errors
    /// The position is out of bounds, or the matrix would have too many entries.
    pub fn set(&mut self, row: u32, column: u32, value: T) -> Result<()> {
        if let Some(merged) = self.pending.as_ref().and_then(|pending| pending.merged.get()) {
            *self = Self::of_data(merged.clone());
        }
        let count = self.count() + u64::from(self.get(row, column)?.is_none());
        check_len("matrix entries", count as usize)?;
        let none_yet = || Pending { values: HashMap::default(), count, merged: OnceLock::new() };
        let pending = Arc::make_mut(self.pending.get_or_insert_with(|| Arc::new(none_yet())));
        // A clone on another thread may have merged since the look above.
        pending.merged.take();
        pending.values.insert((row, column), value);
        pending.count = count;
        Ok(())
    }

    /// The storage, with every entry that was set.
    pub(crate) fn data(&self) -> Result<&Arc<MatrixData<T>>> {
        let Some(pending) = &self.pending else { return Ok(&self.stored) };
        cached(&pending.merged, || {
            let entries =
                pending.values.iter().map(|(&(row, column), &value)| (row, column, value));
            let shape = (self.rows(), self.columns());
            let new = Self::from_entries(&self.context(), shape, &entries.collect::<Vec<_>>())?;
            Ok(Self::of_data(self.stored.clone()).union(&new, op::second)?.stored)
        })
    }
}
