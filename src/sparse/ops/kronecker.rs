//! The Kronecker product.

use super::shapes::array_of;
use crate::algebra::node::Node;
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Formula, LookUp, Map, Pair, Read};
use crate::backend::seam::{Array, Layout, Pattern, VectorData};
use crate::base::checks::check_len;
use crate::sparse::matrix_data::check_entries;
use crate::{Matrix, Result, Vector};
use std::sync::Arc;

/// An array and its length.
type Table<'a, T> = (&'a Array<T>, usize);

/// Combines one element of each table for each of `pairs`, which are numbered row by row.
fn combined<A: Scalar, B: Scalar, N: Node>(
    pairs: impl Formula<Out = u32>,
    period: usize,
    (left, right): (Table<A>, Table<B>),
    operator: N,
) -> impl Formula<Out = N::Out> {
    fn at<F, T: Scalar>(indices: F, (table, len): Table<'_, T>) -> LookUp<'_, F, T> {
        LookUp { indices, table: Read::array(table), len, is_in_bounds: true }
    }
    let pair = Var::<u32, 0>::NEW;
    let left = at(Map(pairs, (pair / period as u32).node()), left);
    let right = at(Map(pairs, (pair % period as u32).node()), right);
    Pair::<_, _, _, false>(left, right, operator)
}

/// Each index's own number.
fn numbers() -> impl Formula<Out = u32> {
    Map(Everywhere(0u32), Var::<u32, 1>::NEW.node())
}

/// The place in a block matrix, from that of the block and that within it.
fn within_block(size: usize) -> impl Node<Out = u32> {
    (Var::<u32, 0>::NEW * size as u32 + Var::<u32, 1>::NEW).node()
}

/// The product's offsets, and for each of its entries the pair of entries that gives it.
fn pairs_by_row([a, b]: [&Arc<Pattern>; 2], entries: usize) -> Result<(Array<u32>, Array<u32>)> {
    let backend = &a.backend;
    if a.has_one_entry_a_row() {
        // The blocks lie one below the other, so the pairs are in order already.
        let tables = ((&a.offsets, a.rows + 1), (&b.offsets, b.rows + 1));
        let offsets = combined(numbers(), b.rows, tables, within_block(b.entries));
        let offsets = array_of(backend, a.rows * b.rows + 1, offsets)?;
        return Ok((offsets, array_of(backend, entries, numbers())?));
    }
    let rows_of = |pattern| Matrix::uniform(pattern, true)?.map_indexed(|row, _, _| row);
    let a_rows = rows_of(a)?;
    let b_rows = rows_of(b)?;
    let tables = ((&*a_rows.data()?.values, a.entries), (&*b_rows.data()?.values, b.entries));
    let rows =
        array_of(backend, entries, combined(numbers(), b.entries, tables, within_block(b.rows)))?;
    let rows = Vector { data: VectorData::full(backend, entries, rows)? };
    // Grouping the pairs by row keeps their order, in which the columns ascend.
    dispatch!(backend, transpose(&Matrix::selection(&rows, a.rows * b.rows)?.data()?.pattern))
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
        let this = self.whole("kronecker")?;
        let other = other.whole("kronecker")?;
        let a = &this.data()?.pattern;
        let b = &other.data()?.pattern;
        let backend = &a.backend;
        backend.check_is(&b.backend)?;
        let shape = (a.rows.saturating_mul(b.rows), a.columns.saturating_mul(b.columns));
        check_len("rows", shape.0)?;
        check_len("columns", shape.1)?;
        let entries = check_entries::<(T, [u32; 4])>(backend, this.count() * other.count())?;
        if entries == 0 {
            return Matrix::new(&this.context(), shape);
        }
        let (offsets, pairs) = pairs_by_row([a, b], entries)?;
        let pairs = Read::array(&pairs);
        let tables = ((&a.indices, a.entries), (&b.indices, b.entries));
        let indices = array_of(
            backend,
            entries,
            combined(pairs, b.entries, tables, within_block(b.columns)),
        )?;
        let pattern =
            Pattern::new(backend, shape, entries, (offsets, indices), a.symmetric && b.symmetric);

        let operator = operator(Var::NEW, Var::NEW).node();
        if this.data()?.layout == Layout::Uniform && other.data()?.layout == Layout::Uniform {
            let left = Read::array(&this.data()?.values);
            let value = Pair::<_, _, _, false>(left, Read::array(&other.data()?.values), operator);
            return Ok(Matrix::of(pattern, array_of(backend, 1, value)?, Layout::Uniform));
        }
        let left = this.on_positions_of(a)?;
        let right = other.on_positions_of(b)?;
        let tables = ((&left.data.values, a.entries), (&right.data.values, b.entries));
        let values = array_of(backend, entries, combined(pairs, b.entries, tables, operator))?;
        Ok(Matrix::of(pattern, values, Layout::PerEntry))
    }
}
