//! How a matrix is stored, on either back end: compressed sparse rows.

use super::seam::Compacted;
use super::{Array, Backend, check_shape, dispatch, opencl};
use crate::Result;
use crate::algebra::Scalar;
use std::sync::{Arc, OnceLock};

pub const BAD_OFFSETS: &str = "they must rise from 0 to the number of entries";

/// Where a matrix has entries. Each row's indices ascend strictly.
pub struct Pattern {
    pub backend: Backend,
    pub rows: usize,
    pub columns: usize,
    pub entries: usize,
    pub offsets: Array<u32>,
    pub indices: Array<u32>,
    pub symmetric: bool,
    /// On a device, the row in which each equal share of the rows and entries begins.
    pub tiles: OnceLock<opencl::Buffer<u32>>,
    transposed: OnceLock<Arc<Pattern>>,
}

/// Fills a cache without holding a lock. A rayon thread that waits inside `make` may pick up a
/// job that wants the same cache, and would deadlock on one.
pub fn cached<T>(cache: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cache.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cache.get_or_init(|| value)),
    }
}

impl Pattern {
    pub fn new(
        backend: &Backend,
        (rows, columns): (usize, usize),
        entries: usize,
        (offsets, indices): (Array<u32>, Array<u32>),
        symmetric: bool,
    ) -> Arc<Self> {
        let (backend, tiles, transposed) = (backend.clone(), OnceLock::new(), OnceLock::new());
        Arc::new(Self {
            backend,
            rows,
            columns,
            entries,
            offsets,
            indices,
            symmetric,
            tiles,
            transposed,
        })
    }

    /// Checks that this can be an operand beside `like`.
    pub fn check(&self, like: &Self) -> Result<()> {
        like.backend.check_is(&self.backend)?;
        check_shape("an operand's row count", like.rows, self.rows)?;
        check_shape("an operand's column count", like.columns, self.columns)
    }

    pub fn has_transpose(&self) -> bool {
        self.symmetric || self.transposed.get().is_some()
    }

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One value stands for every entry.
    Uniform,
    PerEntry,
    /// A value for each entry, and the transpose has the same ones.
    Symmetric,
}

pub struct MatrixData<T> {
    pub pattern: Arc<Pattern>,
    pub values: Arc<Array<T>>,
    pub layout: Layout,
    transposed_values: OnceLock<Arc<Array<T>>>,
}

/// A matrix as a kernel reads it.
#[derive(Clone, Copy)]
pub struct Rows<'a, T> {
    pub pattern: &'a Pattern,
    pub values: &'a Array<T>,
    /// And-ed with an entry's position to find its value: zero for a uniform matrix.
    pub value_mask: u32,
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
