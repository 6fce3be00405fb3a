//! The sparse matrix: building one, and reading it back.

use crate::algebra::Scalar;
use crate::backend::cpu::rows::for_rows_in;
use crate::backend::cpu::{accumulate_in_place, tasks, zeroed};
use crate::backend::matrix::{Layout, MatrixData, Pattern};
use crate::backend::vector::VectorData;
use crate::backend::{Array, check_index, check_len, dispatch};
use crate::{Context, Error, MatrixMask, Result, Vector};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// A sparse matrix on a device, in compressed sparse rows. Clones share their storage.
///
/// A pattern matrix stores one value for all its entries. The transpose is built when an operation
/// first needs it, and kept.
#[derive(Clone)]
pub struct Matrix<T> {
    pub(crate) data: Arc<MatrixData<T>>,
}

/// A matrix as the operand of a product: `&a`, or `a.t()` for its transpose.
#[derive(Clone, Copy)]
#[must_use]
pub struct Operand<'a, T> {
    pub(crate) data: &'a MatrixData<T>,
    pub(crate) transposed: bool,
}

impl<'a, T> From<&'a Matrix<T>> for Operand<'a, T> {
    fn from(matrix: &'a Matrix<T>) -> Self {
        Self { data: &matrix.data, transposed: false }
    }
}

impl<T> Operand<'_, T> {
    pub(crate) fn shape(&self) -> (usize, usize) {
        let Pattern { rows, columns, .. } = *self.data.pattern;
        if self.transposed { (columns, rows) } else { (rows, columns) }
    }

    pub(crate) fn flipped(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }
}

impl Matrix<bool> {
    /// A pattern matrix of `(rows, columns)` that is true at each `(row, column)`.
    ///
    /// # Errors
    /// As for [`from_entries`](Self::from_entries).
    pub fn pattern(
        context: &Context,
        shape: (usize, usize),
        positions: &[(u32, u32)],
    ) -> Result<Self> {
        let entries: Vec<_> = positions.iter().map(|&(row, column)| (row, column, true)).collect();
        Self::from_entries(&Context::cpu(), shape, &entries)?.with_value(true)?.to_context(context)
    }
}

impl<T: Scalar> Matrix<T> {
    pub(crate) fn new(pattern: Arc<Pattern>, values: Array<T>, layout: Layout) -> Self {
        Self { data: Arc::new(MatrixData::new(pattern, Arc::new(values), layout)) }
    }

    /// A matrix of `(rows, columns)` with the given `(row, column, value)` entries, in any order.
    ///
    /// # Errors
    /// A position is out of bounds, or occurs twice.
    pub fn from_entries(
        context: &Context,
        (rows, columns): (usize, usize),
        entries: &[(u32, u32, T)],
    ) -> Result<Self> {
        check_len("rows", rows)?;
        check_len("columns", columns)?;
        check_len("matrix entries", entries.len())?;
        let mut entries = entries.to_vec();
        entries.sort_by_key(|&(row, column, _)| (row, column));
        let mut offsets = zeroed::<u32>("rows", rows + 1)?;
        let mut previous = None;
        for &(row, column, _) in &entries {
            check_index(row, rows)?;
            check_index(column, columns)?;
            if previous.replace((row, column)) == Some((row, column)) {
                return Err(Error::invalid("entries", format!("({row}, {column}) occurs twice")));
            }
            offsets[row as usize + 1] += 1;
        }
        accumulate_in_place(&mut offsets);
        let (indices, values): (Vec<_>, Vec<_>) =
            entries.iter().map(|&(_, column, value)| (column, value)).unzip();
        let arrays = (offsets.into(), indices.into());
        let host = Context::cpu().backend;
        let pattern = Pattern::new(&host, (rows, columns), entries.len(), arrays, false);
        Self::new(pattern, values.into(), Layout::PerEntry).to_context(context)
    }

    /// The device that holds the matrix.
    pub fn context(&self) -> Context {
        Context { backend: self.data.pattern.backend.clone() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.data.pattern.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.data.pattern.columns
    }

    /// The number of entries.
    pub fn count(&self) -> u64 {
        self.data.pattern.entries as u64
    }

    /// The mask of the positions that have an entry.
    pub fn structure(&self) -> MatrixMask<'_> {
        MatrixMask(&self.data.pattern)
    }

    /// The transpose as an operand. A product builds it only if its strategy needs it.
    pub fn t(&self) -> Operand<'_, T> {
        Operand::from(self).flipped()
    }

    /// The transpose. It is built once, and later products with `self` use it too.
    pub fn transpose(&self) -> Result<Self> {
        let pattern = self.data.pattern.transposed()?.clone();
        let values = self.data.transposed_values()?.clone();
        Ok(Self { data: Arc::new(MatrixData::new(pattern, values, self.data.layout)) })
    }

    /// A pattern matrix that shares this one's structure, with `value` at every entry.
    pub fn with_value<U: Scalar>(&self, value: U) -> Result<Matrix<U>> {
        self.with_values(vec![value].into(), Layout::Uniform)
    }

    pub(crate) fn with_values<U: Scalar>(
        &self,
        values: Cow<[U]>,
        layout: Layout,
    ) -> Result<Matrix<U>> {
        let pattern = self.data.pattern.clone();
        let values = dispatch!(pattern.backend, upload(values))?;
        Ok(Matrix::new(pattern, values, layout))
    }

    /// The number of entries in each row, as a full vector.
    pub fn row_lengths(&self) -> Result<Vector<u32>> {
        let pattern = &self.data.pattern;
        let lengths = dispatch!(pattern.backend, row_lengths(pattern))?;
        Ok(Vector { data: VectorData::full(&pattern.backend, pattern.rows, lengths)? })
    }

    /// The `(row, column, value)` entries, in that order, on the host.
    pub fn entries(&self) -> Result<Vec<(u32, u32, T)>> {
        let host = self.to_context(&Context::cpu())?;
        let matrix = host.data.rows().on_host();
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

    /// Copies the matrix to a device, unless it is there already.
    pub fn to_context(&self, context: &Context) -> Result<Self> {
        let (old, from, to) = (&self.data.pattern, &self.data.pattern.backend, &context.backend);
        if from.is(to) {
            return Ok(self.clone());
        }
        let copy = |array, len| dispatch!(to, upload(dispatch!(from, download(array, 0..len))?));
        let arrays = (copy(&old.offsets, old.rows + 1)?, copy(&old.indices, old.entries)?);
        let pattern = Pattern::new(to, (old.rows, old.columns), old.entries, arrays, old.symmetric);
        let stored = if self.data.layout == Layout::Uniform { 1 } else { old.entries };
        let values = dispatch!(from, download(&self.data.values, 0..stored))?;
        Ok(Self::new(pattern, dispatch!(to, upload(values))?, self.data.layout))
    }
}

impl<T: Scalar> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (rows, columns, count) = (self.rows(), self.columns(), self.count());
        write!(f, "Matrix({rows} by {columns}, {count} entries on {})", self.context().name())
    }
}
