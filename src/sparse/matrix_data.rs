//! A matrix's storage on whichever back end: its pattern, its values, and their transposes.

use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::Compacted;
use crate::backend::seam::{Array, Backend, Layout, Pattern, Rows, cached};
use crate::base::checks::check_len;
use crate::{Matrix, Result};
use std::sync::{Arc, OnceLock};

/// Refuses a matrix that would have too many entries, or leave no room to sort them.
pub fn check_entries<T>(backend: &Backend, count: u64) -> Result<usize> {
    let entries = usize::try_from(count).unwrap_or(usize::MAX);
    check_len("matrix entries", entries)?;
    let bytes_each = size_of::<T>() as u64 + backend.costs().bytes_to_build_an_entry;
    dispatch!(backend, check_room("matrix entries", count, bytes_each))?;
    Ok(entries)
}

impl Pattern {
    pub fn transposed(self: &Arc<Self>) -> Result<&Arc<Self>> {
        if self.symmetric {
            return Ok(self);
        }
        cached(&self.transposed, || {
            let arrays = dispatch!(self.backend, transpose(self))?;
            Ok(Self::new(&self.backend, (self.columns, self.rows), self.entries, arrays, false))
        })
    }
}

pub struct MatrixData<T> {
    pub pattern: Arc<Pattern>,
    pub values: Arc<Array<T>>,
    pub layout: Layout,
    transposed_values: OnceLock<Arc<Array<T>>>,
}

impl<T: Scalar> MatrixData<T> {
    pub fn new(pattern: Arc<Pattern>, values: Arc<Array<T>>, layout: Layout) -> Self {
        Self { pattern, values, layout, transposed_values: OnceLock::new() }
    }

    pub fn rows(&self) -> Rows<'_, T> {
        let value_mask = if self.layout == Layout::Uniform { 0 } else { u32::MAX };
        Rows { pattern: &self.pattern, values: &self.values, value_mask }
    }

    /// The rows of the matrix or of its transpose. Values that nobody reads are not transposed.
    pub fn oriented(&self, transposed: bool, reads_values: bool) -> Result<Rows<'_, T>> {
        if !transposed {
            return Ok(self.rows());
        }
        let values = if reads_values { self.transposed_values()? } else { &self.values };
        Ok(Rows { pattern: self.pattern.transposed()?, values, ..self.rows() })
    }

    pub fn transposed_values(&self) -> Result<&Arc<Array<T>>> {
        if self.layout != Layout::PerEntry {
            return Ok(&self.values);
        }
        cached(&self.transposed_values, || {
            let onto = self.pattern.transposed()?;
            dispatch!(onto.backend, transpose_values(self.rows(), onto)).map(Arc::new)
        })
    }

    /// The entries whose bit is set.
    pub fn keep(&self, kept: &Array<u32>) -> Result<Self> {
        let old = &self.pattern;
        Ok(self.with_fewer(dispatch!(old.backend, compact(old, self.values_per_entry(), kept))?))
    }

    /// The length of the array of values.
    pub fn stored_values(&self) -> usize {
        if self.layout == Layout::Uniform { 1 } else { self.pattern.entries }
    }

    /// The same whole matrix on any back end.
    pub fn to_back_end(self: &Arc<Self>, to: &Backend) -> Result<Matrix<T>> {
        let old = &self.pattern;
        let from = &old.backend;
        if from.is(to) {
            return Ok(Matrix::of_data(self.clone()));
        }
        let copy = |array, len| dispatch!(to, upload(dispatch!(from, download(array, 0..len))?));
        let arrays = (copy(&old.offsets, old.rows + 1)?, copy(&old.indices, old.entries)?);
        let pattern = Pattern::new(to, (old.rows, old.columns), old.entries, arrays, old.symmetric);
        let values = dispatch!(from, download(&self.values, 0..self.stored_values()))?;
        Matrix::on(&pattern, values, self.layout)
    }

    pub fn values_per_entry(&self) -> Option<&Array<T>> {
        (self.layout != Layout::Uniform).then_some(&*self.values)
    }

    pub fn with_fewer(
        &self,
        Compacted { entries, offsets, indices, values }: Compacted<T>,
    ) -> Self {
        let old = &self.pattern;
        let shape = (old.rows, old.columns);
        let pattern = Pattern::new(&old.backend, shape, entries, (offsets, indices), false);
        match values {
            Some(values) => Self::new(pattern, Arc::new(values), Layout::PerEntry),
            None => Self::new(pattern, self.values.clone(), Layout::Uniform),
        }
    }
}
