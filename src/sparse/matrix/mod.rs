//! The sparse matrix, and reading it back.

mod build;
mod edits;

use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Array, Backend, Layout, Pattern, Rows, VectorData};
use crate::base::checks::check_index;
use crate::host::memory::zeroed;
use crate::host::rows::{for_rows_in, span};
use crate::host::tasks;
use crate::sparse::matrix_data::MatrixData;
use crate::{Context, Result, Vector};
use edits::{Edited, Parts};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// A sparse matrix on a device, in compressed sparse rows. Clones share their storage.
///
/// A pattern matrix stores one value for all its entries. The transpose is built when an operation
/// first needs it, and kept.
#[derive(Clone)]
pub struct Matrix<T> {
    storage: Storage<T>,
}

#[derive(Clone)]
enum Storage<T> {
    Whole(Arc<MatrixData<T>>),
    Edited(Arc<Edited<T>>),
}

/// A matrix as the operand of a product: `&a`, or `a.t()` for its transpose.
#[derive(Clone, Copy)]
#[must_use]
pub struct Operand<'a, T> {
    matrix: &'a Matrix<T>,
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

impl<T: Scalar> Matrix<T> {
    pub(crate) fn of(pattern: Arc<Pattern>, values: Array<T>, layout: Layout) -> Self {
        Self::of_data(MatrixData::new(pattern, Arc::new(values), layout))
    }

    pub(crate) fn of_data(data: impl Into<Arc<MatrixData<T>>>) -> Self {
        Self { storage: Storage::Whole(data.into()) }
    }

    /// The storage, with every entry that was set.
    pub(crate) fn data(&self) -> Result<&Arc<MatrixData<T>>> {
        match &self.storage {
            Storage::Whole(data) => Ok(data),
            Storage::Edited(edited) => edited.merged(),
        }
    }

    /// The storage of a matrix that semira made and has kept to itself, such as a graph's.
    pub(crate) fn own_data(&self) -> &MatrixData<T> {
        self.data().expect("only a matrix that was edited can fail")
    }

    pub(crate) fn backend(&self) -> &Backend {
        match &self.storage {
            Storage::Whole(data) => &data.pattern.backend,
            Storage::Edited(edited) => &edited.backend,
        }
    }

    fn shape(&self) -> (usize, usize) {
        match &self.storage {
            Storage::Whole(data) => (data.pattern.rows, data.pattern.columns),
            Storage::Edited(edited) => edited.shape,
        }
    }

    /// The device that holds the matrix.
    pub fn context(&self) -> Context {
        Context { backend: self.backend().clone() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape().0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape().1
    }

    /// The number of entries.
    pub fn count(&self) -> u64 {
        match &self.storage {
            Storage::Whole(data) => data.pattern.entries as u64,
            Storage::Edited(edited) => edited.count,
        }
    }

    /// Whether the structure is known to be symmetric, as that of an undirected graph is. Nothing
    /// is checked, so `false` proves nothing.
    pub fn is_known_symmetric(&self) -> bool {
        match &self.storage {
            Storage::Whole(data) => data.pattern.symmetric,
            Storage::Edited(edited) => edited.is_known_symmetric,
        }
    }

    /// The transpose as an operand. A product builds it only if its strategy needs it.
    pub fn t(&self) -> Operand<'_, T> {
        Operand::from(self).flipped()
    }

    /// The transpose. It is built once, and later products with `self` use it too.
    pub fn transpose(&self) -> Result<Self> {
        let pattern = self.data()?.pattern.transposed()?.clone();
        let values = self.data()?.transposed_values()?.clone();
        Ok(Self::of_data(MatrixData::new(pattern, values, self.data()?.layout)))
    }

    /// A pattern matrix that shares this one's structure, with `value` at every entry.
    pub fn with_value<U: Scalar>(&self, value: U) -> Result<Matrix<U>> {
        Matrix::uniform(&self.data()?.pattern, value)
    }

    pub(crate) fn with_values<U: Scalar>(
        &self,
        values: Cow<[U]>,
        layout: Layout,
    ) -> Result<Matrix<U>> {
        Matrix::on(&self.data()?.pattern, values, layout)
    }

    pub(crate) fn on(pattern: &Arc<Pattern>, values: Cow<[T]>, layout: Layout) -> Result<Self> {
        Ok(Self::of(pattern.clone(), dispatch!(pattern.backend, upload(values))?, layout))
    }

    pub(crate) fn uniform(pattern: &Arc<Pattern>, value: T) -> Result<Self> {
        Self::on(pattern, vec![value].into(), Layout::Uniform)
    }

    /// The number of entries in each row, as a full vector.
    pub fn row_lengths(&self) -> Result<Vector<u32>> {
        let pattern = &self.data()?.pattern;
        let lengths = dispatch!(pattern.backend, row_lengths(pattern))?;
        Ok(Vector { data: VectorData::full(&pattern.backend, pattern.rows, lengths)? })
    }

    /// The `(row, column, value)` entries, in that order, on the host.
    pub fn entries(&self) -> Result<Vec<(u32, u32, T)>> {
        let host = self.to_context(&Context::cpu())?;
        let matrix = host.data()?.rows().on_host();
        let mut entries = zeroed("matrix entries", matrix.indices.len())?;
        tasks::for_chunks(&mut entries, tasks::TASK, &|start, chunk| {
            for_rows_in(matrix.offsets, start..start + chunk.len(), |row, span| {
                span.for_each(|at| {
                    chunk[at - start] = (row as u32, matrix.indices[at], matrix.value(at))
                });
            });
        });
        Ok(entries)
    }

    /// The offsets, the column indices and a value for each entry, on the host.
    pub fn to_csr(&self) -> Result<(Vec<u64>, Vec<u32>, Vec<T>)> {
        let host = self.to_context(&Context::cpu())?;
        let matrix = host.data()?.rows().on_host();
        let offsets = matrix.offsets.iter().map(|&offset| offset.into()).collect();
        let values = (0..matrix.indices.len()).map(|at| matrix.value(at)).collect();
        Ok((offsets, matrix.indices.to_vec(), values))
    }

    /// The entry at one position. For many, [`entries`](Self::entries) is faster.
    pub fn get(&self, row: u32, column: u32) -> Result<Option<T>> {
        if let Storage::Edited(edited) = &self.storage {
            let parts = edited.parts();
            return match parts.entries.get(&(row, column)) {
                Some(&value) => Ok(Some(value)),
                None => Self::of_data(parts.base.clone()).get(row, column),
            };
        }
        let Rows { pattern, values, value_mask } = self.data()?.rows();
        check_index(row, pattern.rows)?;
        check_index(column, pattern.columns)?;
        let backend = &pattern.backend;
        let row = row as usize;
        let span = span(&dispatch!(backend, download(&pattern.offsets, row..row + 2))?, 0);
        let columns = dispatch!(backend, download(&pattern.indices, span.clone()))?;
        let Ok(within) = columns.binary_search(&column) else { return Ok(None) };
        let at = (span.start + within) & value_mask as usize;
        Ok(Some(dispatch!(backend, download(values, at..at + 1))?[0]))
    }

    /// Copies the matrix to a device, unless it is there already.
    pub fn to_context(&self, context: &Context) -> Result<Self> {
        let from = self.backend();
        let to = &context.backend;
        if from.is(to) {
            return Ok(self.clone());
        }
        if let Storage::Edited(edited) = &self.storage {
            // The parts travel as they are, since this device may have no room to merge them.
            let parts = edited.parts();
            let base = Self::of_data(parts.base.clone()).to_context(context)?.data()?.clone();
            let parts = Parts { base, entries: parts.entries.clone() };
            return Ok(Self::edited(Arc::new(parts), edited.count));
        }
        let old = &self.data()?.pattern;
        let copy = |array, len| dispatch!(to, upload(dispatch!(from, download(array, 0..len))?));
        let arrays = (copy(&old.offsets, old.rows + 1)?, copy(&old.indices, old.entries)?);
        let pattern = Pattern::new(to, (old.rows, old.columns), old.entries, arrays, old.symmetric);
        let stored = if self.data()?.layout == Layout::Uniform { 1 } else { old.entries };
        let values = dispatch!(from, download(&self.data()?.values, 0..stored))?;
        Ok(Self::of(pattern, dispatch!(to, upload(values))?, self.data()?.layout))
    }
}

impl<T: Scalar> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.rows();
        let columns = self.columns();
        let count = self.count();
        write!(f, "Matrix({rows} by {columns}, {count} entries on {})", self.context().name())
    }
}
