//! Entries that were set one by one. They wait on the host, and are merged in all at once when an
//! operation first needs the whole matrix.

use super::{Matrix, Storage};
use crate::algebra::{Scalar, op};
use crate::backend::seam::{Backend, cached};
use crate::base::checks::check_len;
use crate::host::lock;
use crate::sparse::matrix_data::MatrixData;
use crate::{Context, Result};
use foldhash::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

/// A matrix before its first edit, and the entries that were set since.
#[derive(Clone)]
pub struct Parts<T> {
    pub base: Arc<MatrixData<T>>,
    pub entries: HashMap<(u32, u32), T>,
}

pub struct Edited<T> {
    pub backend: Backend,
    pub shape: (usize, usize),
    pub count: u64,
    pub is_known_symmetric: bool,
    /// They are dropped once `merged` is set.
    parts: Mutex<Option<Arc<Parts<T>>>>,
    merged: OnceLock<Arc<MatrixData<T>>>,
}

impl<T: Scalar> Edited<T> {
    pub fn merged(&self) -> Result<&Arc<MatrixData<T>>> {
        // This runs outside the lock, since it may use rayon.
        let merged = cached(&self.merged, || {
            let parts = self.parts();
            let entries = parts.entries.iter().map(|(&(row, column), &value)| (row, column, value));
            let context = Context { backend: self.backend.clone() };
            let new = Matrix::from_entries(&context, self.shape, &Vec::from_iter(entries))?;
            Matrix::of_data(parts.base.clone()).union(&new, op::second)?.data().cloned()
        })?;
        lock(&self.parts).take();
        Ok(merged)
    }

    pub fn parts(&self) -> Arc<Parts<T>> {
        let parts = lock(&self.parts).clone();
        parts.unwrap_or_else(|| Parts::unedited(self.merged.get().expect("the parts were merged")))
    }
}

impl<T> Parts<T> {
    fn unedited(base: &Arc<MatrixData<T>>) -> Arc<Self> {
        Arc::new(Self { base: base.clone(), entries: HashMap::default() })
    }
}

impl<T: Scalar> Matrix<T> {
    /// Sets the entry at one position, in about the time of a [`get`](Self::get). The next operation
    /// builds the matrix anew, once for all the entries that were set. If the device has no room for
    /// that, the operation fails, and the matrix can still be read or copied to another device.
    ///
    /// # Errors
    /// The position is out of bounds, or the matrix would have too many entries.
    pub fn set(&mut self, row: u32, column: u32, value: T) -> Result<()> {
        let count = self.count() + u64::from(self.get(row, column)?.is_none());
        check_len("matrix entries", count as usize)?;
        let mut parts = match &self.storage {
            Storage::Whole(data) => Parts::unedited(data),
            Storage::Edited(edited) => edited.parts(),
        };
        // Now `parts` has no other owner, unless the matrix has a clone, and so it is not copied.
        *self = Self::of_data(parts.base.clone());
        Arc::make_mut(&mut parts).entries.insert((row, column), value);
        *self = Self::edited(parts, count);
        Ok(())
    }

    /// `count` is the number of entries in the two parts together.
    pub(super) fn edited(parts: Arc<Parts<T>>, count: u64) -> Self {
        let pattern = parts.base.pattern.clone();
        let edited = Edited {
            backend: pattern.backend.clone(),
            shape: (pattern.rows, pattern.columns),
            count,
            is_known_symmetric: pattern.symmetric && count == pattern.entries as u64,
            parts: Mutex::new(Some(parts)),
            merged: OnceLock::new(),
        };
        Self { storage: Storage::Edited(Arc::new(edited)) }
    }
}
