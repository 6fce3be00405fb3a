//! The dense matrix, and products with one.

use super::shapes::{array_of, ramp, regular};
use crate::algebra::node::Node;
use crate::algebra::{Monoid, Ring, Scalar, Semiring, Term, Var, op, semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Map, Read};
use crate::backend::seam::operations::DenseProduct;
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::{check_len, check_shape};
use crate::sparse::matrix_data::check_entries;
use crate::{Context, Elementwise, Matrix, Operand, Result, Vector};
use std::fmt;

/// A matrix with a value at every position, and no indices. It holds a few figures for each vertex,
/// such as its features or its distance from each of some sources.
///
/// ```
/// use semira::algebra::{Plus, PlusTimes};
/// use semira::{Context, Dense, Elementwise, Matrix};
///
/// let cpu = Context::cpu();
/// let links = Matrix::from_entries(&cpu, (2, 2), &[(0, 0, 1.0), (0, 1, 2.0)])?;
/// let features = Dense::from_values(&cpu, (2, 2), &[1.0, 2.0, 10.0, 20.0])?;
/// let mut next = Dense::product(PlusTimes, &links, &features)?;
/// assert_eq!(next.to_values()?, [21.0, 42.0, 0.0, 0.0]);
/// next.accumulate(|sum, own| sum + own, features.values().map(|own| own / 2.0))?;
/// assert_eq!(next.reduce_rows(Plus)?.get(1)?, Some(15.0));
/// # Ok::<(), semira::Error>(())
/// ```
///
/// An operation fails, and leaves the matrix as it was, if its operands differ in shape or device.
/// If the device fails or the call is cancelled, the values are unspecified.
pub struct Dense<T> {
    rows: usize,
    columns: usize,
    /// Row after row. Every index has an entry.
    values: Vector<T>,
}

fn checked_len(context: &Context, (rows, columns): (usize, usize), bytes: usize) -> Result<usize> {
    check_len("rows", rows)?;
    check_len("columns", columns)?;
    let len = rows.saturating_mul(columns);
    check_len("dense values", len)?;
    dispatch!(context.backend, check_room("dense values", len as u64, bytes as u64))?;
    Ok(len)
}

impl<T: Scalar> Dense<T> {
    /// A matrix of `(rows, columns)` with these values, row after row.
    ///
    /// # Errors
    /// The number of values is not the shape's.
    pub fn from_values(context: &Context, shape: (usize, usize), values: &[T]) -> Result<Self> {
        let len = checked_len(context, shape, size_of::<T>())?;
        check_shape("the number of values", len, values.len())?;
        Ok(Self { rows: shape.0, columns: shape.1, values: Vector::from_values(context, values)? })
    }

    /// A matrix of `(rows, columns)` with one value everywhere.
    ///
    /// # Errors
    /// It would not fit.
    pub fn full(context: &Context, shape: (usize, usize), value: T) -> Result<Self> {
        let mut dense = Self::unspecified(context, shape)?;
        dense.values.fill(value)?;
        Ok(dense)
    }

    fn unspecified(context: &Context, shape: (usize, usize)) -> Result<Self> {
        let backend = &context.backend;
        let len = checked_len(context, shape, size_of::<T>())?;
        let data = VectorData::full(backend, len, dispatch!(backend, array(len))?)?;
        Ok(Self { rows: shape.0, columns: shape.1, values: Vector { data } })
    }

    /// `left × right`, as [`mxm`](Self::mxm) writes it.
    pub fn product<'m, A: Scalar, B: Scalar>(
        semiring: impl Semiring<A, B, T>,
        left: impl Into<Operand<'m, A>>,
        right: &Dense<B>,
    ) -> Result<Self> {
        let left = left.into();
        let mut product = Self::unspecified(&right.context(), (left.shape().0, right.columns))?;
        product.mxm(semiring, left, right)?;
        Ok(product)
    }

    /// The device that holds the matrix.
    pub fn context(&self) -> Context {
        self.values.context()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values as a full vector, for element-wise expressions. Position `(row, column)` has the
    /// index `row * columns + column`.
    pub fn values(&self) -> &Vector<T> {
        &self.values
    }

    /// The values on the host, row after row.
    pub fn to_values(&self) -> Result<Vec<T>> {
        let VectorData { support, values } = &self.values.data;
        Ok(dispatch!(support.backend, download(values, 0..support.len))?.into_owned())
    }

    /// The same values as a sparse matrix, with an entry at every position.
    pub fn to_matrix(&self) -> Result<Matrix<T>> {
        let VectorData { support, values } = &self.values.data;
        let backend = &support.backend;
        let indices = ramp(backend, support.len, 1, self.columns)?;
        let pattern = regular(backend, (self.rows, self.columns), self.columns, indices)?;
        Ok(Matrix::of(pattern, dispatch!(backend, resized(values, support.len))?, Layout::PerEntry))
    }

    /// Writes an expression over the [`values`](Self::values) of matrices of this shape. Where it
    /// has no entry, the value stays.
    pub fn assign(&mut self, source: impl Elementwise<Value = T>) -> Result<()> {
        self.accumulate(op::second, source)
    }

    /// Like [`assign`](Self::assign), but writes `operator(old, new)`.
    pub fn accumulate<E: Term<T>>(
        &mut self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
        source: impl Elementwise<Value = T>,
    ) -> Result<()> {
        self.values.accumulate(operator).assign(source)
    }

    /// In each row for which `keys` has an entry, replaces each value by
    /// `operator(value, key, column)`. The other rows are not touched.
    pub fn update_rows<K: Scalar, E: Term<T>>(
        &mut self,
        keys: &Vector<K>,
        operator: impl FnOnce(Var<T, 0>, Var<K, 1>, Var<u32, 2>) -> E,
    ) -> Result<()> {
        let VectorData { support, values } = &mut self.values.data;
        keys.data.support.check("the keys' dimension", &support.backend, self.rows)?;
        if support.len == 0 {
            return Ok(());
        }
        let operator = operator(Var::NEW, Var::NEW, Var::NEW).node();
        dispatch!(support.backend, update_rows(values, self.columns, &keys.data, operator))
    }

    /// Writes `left × right`. A row in which `left` has no entry gets the monoid's identity. Reals
    /// add in a fixed order.
    pub fn mxm<'m, A: Scalar, B: Scalar>(
        &mut self,
        semiring: impl Semiring<A, B, T>,
        left: impl Into<Operand<'m, A>>,
        right: &Dense<B>,
    ) -> Result<()> {
        let left = left.into();
        let support = &self.values.data.support;
        support.backend.check_is(left.backend())?;
        support.backend.check_is(&right.values.data.support.backend)?;
        check_shape("the right operand's row count", left.shape().1, right.rows)?;
        check_shape("the result's row count", left.shape().0, self.rows)?;
        check_shape("the result's column count", right.columns, self.columns)?;
        if support.len == 0 {
            return Ok(());
        }
        let ring = Ring::of(semiring);
        let width = right.columns;
        let right = &right.values.data.values;
        let product = |left| DenseProduct { ring, left, right, width, chosen: None };
        let (blocks, spread) = left.rows_by_block(ring.reads_left())?;
        for (number, block) in blocks.enumerate() {
            if number == 0 {
                let values = &mut self.values.data.values;
                dispatch!(left.backend(), multiply_dense(values, &product(block)))?;
                continue;
            }
            // A block writes every row, so all but the first work apart.
            let mut own = Self::unspecified(&self.context(), (self.rows, width))?.values;
            dispatch!(left.backend(), multiply_dense(&mut own.data.values, &product(block)))?;
            let start = (block.pattern.occupied_rows().start * width) as u32;
            self.assign(own.select_indexed(|_, index| index.ge(start)))?;
        }
        spread.map_or(Ok(()), |spread| spread.complete(&mut self.values.data, width))
    }

    /// The combined values of each row, as a full vector. Reals add in a fixed order.
    pub fn reduce_rows(&self, monoid: impl Monoid<T>) -> Result<Vector<T>> {
        // Each row of this matrix selects one row's values, from all of them as one column.
        let support = &self.values.data.support;
        let places = ramp(&support.backend, support.len, 1, 0)?;
        let selects = regular(&support.backend, (self.rows, support.len), self.columns, places)?;
        self.sums_of(&Matrix::uniform(&selects, true)?, 1, monoid)
    }

    /// The combined values of each column, as a full vector. Reals add in a fixed order.
    pub fn reduce_columns(&self, monoid: impl Monoid<T>) -> Result<Vector<T>> {
        self.sums_of(&Matrix::full(&self.context(), (1, self.rows), true)?, self.columns, monoid)
    }

    /// A pattern times the values, taken as rows of `width`.
    fn sums_of(
        &self,
        selects: &Matrix<bool>,
        width: usize,
        monoid: impl Monoid<T>,
    ) -> Result<Vector<T>> {
        let mut sums = Self::unspecified(&self.context(), (selects.rows(), width))?.values;
        let ring = Ring::of::<bool, T>(semiring(monoid, op::second));
        let right = &self.values.data.values;
        let product =
            DenseProduct { ring, left: selects.data()?.rows(), right, width, chosen: None };
        if sums.dimension() > 0 {
            dispatch!(selects.backend(), multiply_dense(&mut sums.data.values, &product))?;
        }
        Ok(sums)
    }
}

impl<T: Scalar> fmt::Debug for Dense<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Dense({} by {} on {})", self.rows, self.columns, self.context().name())
    }
}

/// The product with a sparse matrix that has an entry everywhere. Each row of the result is full
/// or, where the left matrix has no entry, empty.
pub(super) fn product_with_full<A: Scalar, B: Scalar, T: Scalar>(
    ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
    left: Operand<A>,
    right: Operand<B>,
) -> Result<Matrix<T>> {
    let backend = left.backend();
    let (inner, width) = right.shape();
    let lengths = Matrix::uniform(left.pattern()?, true)?.row_lengths()?;
    let mut in_use = Vector::new(&lengths.context(), lengths.dimension())?;
    in_use.assign(lengths.select(|length| length.gt(0)).map_indexed(|_, row| row))?;
    let in_use = Matrix::selection(&in_use, lengths.dimension())?.data()?.pattern.clone();
    let entries = check_entries::<T>(backend, in_use.entries as u64 * width as u64)?;

    let spread;
    let right_values = match right.data()?.layout {
        Layout::Uniform => {
            let value = dispatch!(backend, download(&right.data()?.values, 0..1))?[0];
            spread = array_of(backend, inner * width, Everywhere(value))?;
            &spread
        }
        _ => right.rows(true)?.values,
    };
    let product = DenseProduct {
        ring,
        left: left.rows(ring.reads_left())?,
        right: right_values,
        width,
        chosen: Some((&in_use.indices, in_use.entries)),
    };
    let mut values = dispatch!(backend, array(entries))?;
    dispatch!(backend, multiply_dense(&mut values, &product))?;

    let widened = (Var::<u32, 0>::NEW * width as u32).node();
    let offsets = array_of(backend, in_use.rows + 1, Map(Read::array(&in_use.offsets), widened))?;
    // The right matrix has these very indices, and copying them is quicker than dividing.
    let indices = match !right.transposed && in_use.entries <= inner {
        true => array_of(backend, entries, Read::array(&right.data()?.pattern.indices))?,
        false => ramp(backend, entries, 1, width)?,
    };
    let pattern = Pattern::new(backend, (in_use.rows, width), entries, (offsets, indices), false);
    Ok(Matrix::of(pattern, values, Layout::PerEntry))
}
