//! Vectors and matrices of a simple shape, made on the device.

use super::Target;
use crate::algebra::node::Argument;
use crate::algebra::{Max, Scalar, Term, Var, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Formula, Map, Pair, Read};
use crate::backend::seam::{Array, Backend, Layout, Pattern, VectorData};
use crate::base::checks::{check_index, check_len};
use crate::sparse::matrix_data::{MatrixData, check_entries};
use crate::{Context, Elementwise, Matrix, Result, Vector};
use std::sync::Arc;

/// The values of a formula that has one at each of `len` indices.
pub(super) fn array_of<F: Formula>(
    backend: &Backend,
    len: usize,
    formula: F,
) -> Result<Array<F::Out>> {
    let mut out = VectorData::empty(backend, len)?;
    Target::new(&mut out).write(&formula, None)?;
    Ok(out.values)
}

/// `index * step % period`, where a period of zero never ends.
pub(super) fn ramp(
    backend: &Backend,
    len: usize,
    step: usize,
    period: usize,
) -> Result<Array<u32>> {
    let value = Var::<u32, 1>::NEW * step as u32;
    if period == 0 {
        return array_of(backend, len, Map(Everywhere(0u32), value.node()));
    }
    array_of(backend, len, Map(Everywhere(0u32), (value % period as u32).node()))
}

/// A pattern with `length` entries in every row.
pub(super) fn regular(
    backend: &Backend,
    shape: (usize, usize),
    length: usize,
    indices: Array<u32>,
) -> Result<Arc<Pattern>> {
    let offsets = ramp(backend, shape.0 + 1, length, 0)?;
    let pattern = Pattern::new(backend, shape, shape.0 * length, (offsets, indices), false);
    if length == 1 {
        pattern.is_selection.get_or_init(|| ());
    }
    Ok(pattern)
}

/// The pattern of a square matrix's diagonal.
fn identity(backend: &Backend, len: usize) -> Result<Arc<Pattern>> {
    let arrays = (ramp(backend, len + 1, 1, 0)?, ramp(backend, len, 1, 0)?);
    let pattern = Pattern::new(backend, (len, len), len, arrays, true);
    pattern.is_selection.get_or_init(|| ());
    Ok(pattern)
}

impl Vector<u32> {
    /// The full vector whose values are its indices.
    pub fn indices(context: &Context, len: usize) -> Result<Self> {
        let backend = &context.backend;
        Ok(Self { data: VectorData::full(backend, len, ramp(backend, len, 1, 0)?)? })
    }

    /// The values, with `filler` wherever there is none.
    pub(super) fn padded_with(&self, filler: u32) -> Result<Array<u32>> {
        let first = Argument::<u32, 0>::NEW;
        let padded = Pair::<_, _, _, true>(Read::vector(&self.data), Everywhere(filler), first);
        array_of(&self.data.support.backend, self.dimension(), padded)
    }

    /// Checks that every value is an index below `len`.
    pub(super) fn check_indices(&self, len: usize) -> Result<()> {
        match check_index(self.reduce(Max)?, len) {
            Err(error) if !self.is_empty()? => Err(error),
            _ => Ok(()),
        }
    }
}

impl<T: Scalar> Vector<T> {
    /// The vector as a matrix of one row.
    pub fn to_row(&self) -> Result<Matrix<T>> {
        self.spread_over(
            &Matrix::full(&self.context(), (1, self.dimension()), true)?.data()?.pattern,
        )
    }

    /// The vector as a matrix of one column.
    pub fn to_column(&self) -> Result<Matrix<T>> {
        self.spread_over(
            &Matrix::full(&self.context(), (self.dimension(), 1), true)?.data()?.pattern,
        )
    }

    /// The square matrix that has the vector on its diagonal.
    pub fn to_diagonal(&self) -> Result<Matrix<T>> {
        self.spread_over(&identity(&self.data.support.backend, self.dimension())?)
    }

    fn spread_over(&self, pattern: &Arc<Pattern>) -> Result<Matrix<T>> {
        self.copy()?.into_entries_of(pattern)
    }

    /// The matrix that has this vector's entries at the positions of a pattern, in their order.
    pub(super) fn into_entries_of(self, pattern: &Arc<Pattern>) -> Result<Matrix<T>> {
        let VectorData { support, values } = self.data;
        let all = MatrixData::new(pattern.clone(), Arc::new(values), Layout::PerEntry);
        let data = if support.count()? == support.len { all } else { all.keep(&support.bits)? };
        Ok(Matrix::of_data(data))
    }
}

impl<T: Scalar> Matrix<T> {
    /// A matrix of `(rows, columns)` with `value` at every position.
    ///
    /// # Errors
    /// It would not fit.
    pub fn full(context: &Context, (rows, columns): (usize, usize), value: T) -> Result<Self> {
        check_len("rows", rows)?;
        check_len("columns", columns)?;
        let backend = &context.backend;
        let entries = check_entries::<()>(backend, rows as u64 * columns as u64)?;
        let indices = ramp(backend, entries, 1, columns)?;
        Self::uniform(&regular(backend, (rows, columns), columns, indices)?, value)
    }

    /// The same positions, with values in the order of [`entry_values`](Self::entry_values). An entry
    /// is dropped where the vector has none.
    ///
    /// # Errors
    /// The vector's dimension is not the number of entries, or it is on another device.
    pub fn with_entry_values<U: Scalar>(&self, values: &Vector<U>) -> Result<Matrix<U>> {
        let whole = self.whole("with_entry_values")?;
        values.data.support.check(
            "the values' dimension",
            self.backend(),
            self.count() as usize,
        )?;
        values.spread_over(&whole.data()?.pattern)
    }

    /// A full vector of the values, in the order of the [`entries`](Self::entries). A row's values
    /// start at the [prefix sum](Vector::prefix_sums) of the [`row_lengths`](Self::row_lengths).
    pub fn entry_values(&self) -> Result<Vector<T>> {
        let whole = self.whole("entry_values")?;
        let Some(value) = whole.uniform_value()? else {
            return whole.on_positions_of(&whole.data()?.pattern);
        };
        let mut values = Vector::new(&self.context(), self.count() as usize)?;
        values.fill(value)?;
        Ok(values)
    }

    /// The entries on the diagonal.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        // A pattern with fewer rows is looked up in as many of this matrix's.
        let diagonal = identity(self.backend(), self.rows().min(self.columns()))?;
        let Some(blocks) = self.blocks()? else { return self.on_positions_of(&diagonal) };
        let mut all = Vector::new(&self.context(), diagonal.rows)?;
        for block in blocks.each() {
            all.accumulate(op::second).assign(&block.on_positions_of(&diagonal)?)?;
        }
        self.spread()?.map_or(Ok(()), |spread| spread.combine(&mut all.data, &|only, _| only))?;
        Ok(all)
    }
}

impl Matrix<bool> {
    /// The pattern that has an entry at `(i, indices[i])`. A product with it gathers, scatters or
    /// groups by those indices.
    ///
    /// # Errors
    /// An index is not below `columns`.
    pub fn selection(indices: &Vector<u32>, columns: usize) -> Result<Self> {
        check_len("columns", columns)?;
        indices.check_indices(columns)?;
        let VectorData { support, values } = &indices.data;
        let backend = &support.backend;
        let rows = support.len;
        if support.count()? == rows {
            let copy = dispatch!(backend, resized(values, rows))?;
            return Self::uniform(&regular(backend, (rows, columns), 1, copy)?, true);
        }
        // A row without an index gets column zero at first, and then loses that entry.
        let all = regular(backend, (rows, columns.max(1)), 1, indices.padded_with(0)?)?;
        let kept = dispatch!(backend, compact::<bool>(&all, None, &support.bits))?;
        let arrays = (kept.offsets, kept.indices);
        Self::uniform(&Pattern::new(backend, (rows, columns), kept.entries, arrays, false), true)
    }
}
