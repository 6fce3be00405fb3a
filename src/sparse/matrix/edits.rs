//! Entries that were set one by one. They wait on the host, and are merged in all at once when an
//! operation first needs the whole matrix.

use super::{Matrix, Storage};
use crate::algebra::{Scalar, op};
use crate::backend::seam::{Backend, cached};
use crate::base::checks::check_len;
use crate::host::lock;
use crate::{Context, Result};
use foldhash::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

/// A matrix before its first edit, and the entries that were set since.
#[derive(Clone)]
pub struct Parts<T> {
    pub base: Matrix<T>,
    pub entries: HashMap<(u32, u32), T>,
}

pub struct Edited<T> {
    pub backend: Backend,
    pub shape: (usize, usize),
    pub count: u64,
    pub is_known_symmetric: bool,
    /// They are dropped once `merged` is set.
    parts: Mutex<Option<Arc<Parts<T>>>>,
    merged: OnceLock<Matrix<T>>,
}

impl<T: Scalar> Edited<T> {
    pub fn merged(&self) -> Result<&Matrix<T>> {
        // This runs outside the lock, since it may use rayon.
        let merged = cached(&self.merged, || {
            let parts = self.parts();
            let entries = parts.entries.iter().map(|(&(row, column), &value)| (row, column, value));
            let context = Context { backend: self.backend.clone() };
            let new = Matrix::from_entries(&context, self.shape, &Vec::from_iter(entries))?;
            parts.base.union(&new, op::second)
        })?;
        lock(&self.parts).take();
        Ok(merged)
    }

    pub fn parts(&self) -> Arc<Parts<T>> {
        let parts = lock(&self.parts).clone();
        parts.unwrap_or_else(|| Parts::unedited(self.merged.get().expect("the parts were merged")))
    }
}

impl<T: Scalar> Parts<T> {
    fn unedited(base: &Matrix<T>) -> Arc<Self> {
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
        let mut parts = match &self.storage {
            Storage::Edited(edited) => edited.parts(),
            _ => Parts::unedited(self),
        };
        if parts.base.blocks()?.is_none() {
            check_len("matrix entries", count as usize)?;
        }
        // Now `parts` has no other owner, unless the matrix has a clone, and so it is not copied.
        *self = parts.base.clone();
        Arc::make_mut(&mut parts).entries.insert((row, column), value);
        *self = Self::edited(parts, count);
        Ok(())
    }

    /// `count` is the number of entries in the two parts together.
    pub(super) fn edited(parts: Arc<Parts<T>>, count: u64) -> Self {
        let base = &parts.base;
        let edited = Edited {
            backend: base.backend().clone(),
            shape: base.shape(),
            count,
            is_known_symmetric: base.is_known_symmetric() && count == base.count(),
            parts: Mutex::new(Some(parts)),
            merged: OnceLock::new(),
        };
        Self { storage: Storage::Edited(Arc::new(edited)) }
    }
}
