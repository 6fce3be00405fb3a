//! Extracting and assigning by lists of indices, as products with a [`Matrix::selection`].
//!
//! A list is a `Vector<u32>`. Where it has no entry, nothing is read or written.

use super::elementwise::Fused;
use super::product::combines_in_place;
use super::{Direction, MatrixTarget, Target, WriteMode};
use crate::algebra::node::Node;
use crate::algebra::{
    AnyFirst, AnyPair, AnySecond, Fold, Max, Monoid, MonoidKind, Scalar, op, semiring,
};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Formula, LookUp};
use crate::backend::seam::{Backend, VectorData};
use crate::base::checks::check_shape;
use crate::{Context, Elementwise, Error, Matrix, Result, Vector};

/// Whether values may be combined into their places as they come, with the same result each time.
pub(super) fn may_scatter_in_any_order(fold: &Fold<impl Node>, backend: &Backend) -> bool {
    fold.is_order_free() && combines_in_place(fold, &backend.costs())
}

/// A vector of `len` indices with the formula's values combined at their places. Each value has a
/// place, which is in bounds.
pub(super) fn scattered<T: Scalar>(
    len: usize,
    formula: &impl Formula<Out = T>,
    places: &VectorData<u32>,
    fold: &Fold<impl Node<Out = T>>,
) -> Result<Vector<T>> {
    let backend = &places.support.backend;
    let mut data = VectorData::blank(backend, len)?;
    dispatch!(backend, scatter(&mut data, places.support.len, formula, &places.values, fold))?;
    Ok(Vector { data })
}

impl<T: Scalar, W: WriteMode<T>> Target<'_, T, W> {
    fn context(&self) -> Context {
        Context { backend: self.out.support.backend.clone() }
    }

    /// Writes `source[indices[i]]` at each `i`.
    ///
    /// # Errors
    /// An index is out of bounds.
    pub fn gather(self, source: &Vector<T>, indices: &Vector<u32>) -> Result<()> {
        indices.check_indices(source.dimension())?;
        self.assign(Fused(LookUp { is_in_bounds: true, ..indices.look_up(source).formula() }))
    }

    /// Writes `source[i]` at each `indices[i]`, and leaves the indices that are not listed as they
    /// are. The monoid combines the values for an index that is listed more than once; reals add in
    /// a fixed order.
    ///
    /// # Errors
    /// An index is out of bounds.
    pub fn scatter(
        self,
        monoid: impl Monoid<T>,
        source: &Vector<T>,
        indices: &Vector<u32>,
    ) -> Result<()> {
        let context = self.context();
        let len = self.out.support.len;
        let fold = Fold::of(monoid);
        if self.mode.accumulator().is_some() && may_scatter_in_any_order(&fold, &context.backend) {
            let places = &indices.data.support;
            context.backend.check_is(&places.backend)?;
            source.data.support.check("the vector's dimension", &places.backend, places.len)?;
            indices.check_indices(len)?;
            let placed = source.intersect(indices, op::first).formula();
            let only_adds =
                fold.kind() == MonoidKind::Plus && Fold::<W::Node>::KIND == MonoidKind::Plus;
            if only_adds && self.mask.is_none() && self.out.support.is_full() {
                let list = &indices.data.values;
                return dispatch!(
                    context.backend,
                    scatter(self.out, places.len, &placed, list, &fold)
                );
            }
            return self.assign(&scattered(len, &placed, &indices.data, &fold)?);
        }
        let selection = Matrix::selection(indices, len)?;
        let ring = semiring(monoid, op::first);
        let direction = if fold.is_order_free() { Direction::Push } else { Direction::Pull };
        if self.mode.accumulator().is_some() {
            return self.direction(direction).vxm(ring, source, &selection);
        }
        let mut listed = Vector::<u32>::new(&context, len)?;
        listed.target().direction(Direction::Push).vxm(AnyPair, indices, &selection)?;
        let mut whole = Vector { data: self.out.resized(len)? };
        whole.masked(listed.structure()).direction(direction).vxm(ring, source, &selection)?;
        self.assign(&whole)
    }

    /// Writes one row of a matrix, in time that follows its length.
    pub fn extract_row(self, matrix: &Matrix<T>, row: u32) -> Result<()> {
        let unit = Vector::from_entries(&self.context(), matrix.rows(), &[(row, 1u32)])?;
        self.direction(Direction::Push).vxm(AnySecond, &unit, matrix)
    }

    /// Writes one column of a matrix. For many, take the rows of its transpose.
    pub fn extract_column(self, matrix: &Matrix<T>, column: u32) -> Result<()> {
        let unit = Vector::from_entries(&self.context(), matrix.columns(), &[(column, 1u32)])?;
        self.direction(Direction::Pull).vxm(AnySecond, &unit, matrix.t())
    }
}

impl<T: Scalar> Matrix<T> {
    /// The matrix that has `self[rows[i], columns[j]]` at `(i, j)`. The lists may be in any order,
    /// and may repeat an index.
    ///
    /// # Errors
    /// An index is out of bounds.
    pub fn submatrix(&self, rows: &Vector<u32>, columns: &Vector<u32>) -> Result<Self> {
        let rows = Self::product(AnySecond, &Matrix::selection(rows, self.rows())?, self)?;
        Self::product(AnyFirst, &rows, Matrix::selection(columns, self.columns())?.t())
    }
}

impl<T: Scalar, W: WriteMode<T>> MatrixTarget<'_, T, W> {
    /// Writes `source[i, j]` at each `(rows[i], columns[j])`, and leaves the other positions as they
    /// are. The mask covers the whole matrix.
    ///
    /// # Errors
    /// An index is out of bounds, or is listed twice.
    pub fn assign_submatrix(
        self,
        source: &Matrix<T>,
        rows: &Vector<u32>,
        columns: &Vector<u32>,
    ) -> Result<()> {
        check_shape("the list of rows", source.rows(), rows.dimension())?;
        check_shape("the list of columns", source.columns(), columns.dimension())?;
        let rows = Matrix::selection(rows, self.out.rows())?;
        let columns = Matrix::selection(columns, self.out.columns())?;
        let row_uses = rows.transpose()?.row_lengths()?;
        let column_uses = columns.transpose()?.row_lengths()?;
        if row_uses.reduce(Max)?.max(column_uses.reduce(Max)?) > 1 {
            return Err(Error::invalid("indices", "a row or a column is listed twice"));
        }
        let placed = Matrix::product(AnySecond, rows.t(), source)?;
        let placed = Matrix::product(AnyFirst, &placed, &columns)?;
        if self.mode.accumulator().is_some() {
            return self.assign(&placed);
        }
        let outside =
            self.out.select_by_key(&row_uses, &column_uses, |_, _, _, i, j| (i & j).eq(0))?;
        self.assign(&outside.union(&placed, op::second)?)
    }

    /// Writes a vector as one row. The mask and `replace` apply to the whole matrix, so `replace`
    /// also clears what the mask excludes in other rows, unlike GraphBLAS's `GrB_Row_assign`.
    pub fn assign_row(self, source: &Vector<T>, row: u32) -> Result<()> {
        let context = self.out.context();
        let columns = Vector::indices(&context, self.out.columns())?;
        self.assign_submatrix(&source.to_row()?, &Vector::from_values(&context, &[row])?, &columns)
    }

    /// Writes a vector as one column. As in [`assign_row`](Self::assign_row), the mask and `replace`
    /// apply to the whole matrix.
    pub fn assign_column(self, source: &Vector<T>, column: u32) -> Result<()> {
        let context = self.out.context();
        let rows = Vector::indices(&context, self.out.rows())?;
        self.assign_submatrix(
            &source.to_column()?,
            &rows,
            &Vector::from_values(&context, &[column])?,
        )
    }
}
