//! The Kronecker product.

use super::shapes::array_of;
use crate::algebra::{Scalar, Term, Var, constant};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::check_len;
use crate::sparse::matrix_data::check_entries;
use crate::{Elementwise, Matrix, Result, Vector};

/// Combines one entry of each table for each of `pairs`, which are numbered row by row.
fn combined<A: Scalar, B: Scalar, T: Scalar, E: Term<T>>(
    pairs: &Vector<u32>,
    (left, right): (&Vector<A>, &Vector<B>),
    operator: impl FnOnce(Var<A, 0>, Var<B, 1>) -> E,
) -> Result<VectorData<T>> {
    let backend = &pairs.data.support.backend;
    let len = pairs.dimension();
    let period = right.dimension() as u32;
    let left = pairs.map(|pair| pair / period).look_up(left);
    let right = pairs.map(|pair| pair % period).look_up(right);
    VectorData::full(
        backend,
        len,
        array_of(backend, len, left.intersect(right, operator).formula())?,
    )
}

impl<A: Scalar> Matrix<A> {
    /// The matrix with a block of `other`'s shape for each position of this one. It has
    /// `operator(self[i, j], other[k, l])` at `(k, l)` of block `(i, j)`.
    ///
    /// # Errors
    /// The result would not fit, or the matrices are on two devices.
    pub fn kronecker<B: Scalar, T: Scalar, E: Term<T>>(
        &self,
        other: &Matrix<B>,
        operator: impl FnOnce(Var<A, 0>, Var<B, 1>) -> E,
    ) -> Result<Matrix<T>> {
        let a = &self.data.pattern;
        let b = &other.data.pattern;
        let backend = &a.backend;
        backend.check_is(&b.backend)?;
        let shape = (a.rows.saturating_mul(b.rows), a.columns.saturating_mul(b.columns));
        check_len("rows", shape.0)?;
        check_len("columns", shape.1)?;
        let entries = check_entries::<(T, [u32; 4])>(backend, self.count() * other.count())?;

        let ends = |pattern, takes_row: bool| {
            let indices = Matrix::uniform(pattern, true)?
                .map_indexed(|row, column, _| constant(takes_row).select(row, column))?;
            indices.on_positions_of(pattern)
        };
        let placed = |pairs: &Vector<u32>, takes_row, block: usize| {
            let tables = (&ends(a, takes_row)?, &ends(b, takes_row)?);
            combined(pairs, tables, |outer, inner| outer * block as u32 + inner)
        };
        // Grouping the pairs by row keeps their order, in which the columns ascend.
        let rows =
            Vector { data: placed(&Vector::indices(&self.context(), entries)?, true, b.rows)? };
        let (offsets, pairs) =
            dispatch!(backend, transpose(&Matrix::selection(&rows, shape.0)?.data.pattern))?;
        let pairs = Vector { data: VectorData::full(backend, entries, pairs)? };
        let indices = placed(&pairs, false, b.columns)?.values;
        let values = (&self.on_positions_of(a)?, &other.on_positions_of(b)?);
        let pattern = Pattern::new(backend, shape, entries, (offsets, indices), false);
        Ok(Matrix::of(pattern, combined(&pairs, values, operator)?.values, Layout::PerEntry))
    }
}
