//! Selecting and mapping the entries of a matrix.

use super::shapes::array_of;
use crate::algebra::node::{Node, Operator, Shape};
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::Layout;
use crate::backend::seam::formula::{Map, Read};
use crate::backend::seam::operations::{Keys, Side};
use crate::{Matrix, Result, Vector};

/// A closure of an entry's row, column and value, its row's key and its column's key, which gives
/// a `U`.
pub trait KeyedOperator<T, K, L, U: Scalar>:
    FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>, Var<K, 3>, Var<L, 4>) -> Self::Term
{
    #[doc(hidden)]
    type Term: Term<U>;
}

impl<T, K, L, U: Scalar, E: Term<U>, F> KeyedOperator<T, K, L, U> for F
where
    F: FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>, Var<K, 3>, Var<L, 4>) -> E,
{
    type Term = E;
}

/// The side of the diagonal that a predicate keeps, if it only compares the row with the column.
const fn side_chosen_by(predicate: Shape) -> Option<Side> {
    let (is_below, comparison) = match predicate {
        Shape::Backward(operator) => (true, operator),
        Shape::Forward(operator) => (false, operator),
        _ => return None,
    };
    match comparison {
        Operator::Less => Some(Side { is_below, includes_diagonal: false }),
        Operator::LessOrEqual => Some(Side { is_below, includes_diagonal: true }),
        _ => None,
    }
}

impl<T: Scalar> Matrix<T> {
    /// Keeps the entries whose `(row, column, value)` pass.
    pub fn select<E: Term<bool>>(
        &self,
        predicate: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>) -> E,
    ) -> Result<Self> {
        self.selected(predicate(Var::NEW, Var::NEW, Var::NEW).node())
    }

    fn selected<N: Node<Out = bool>>(&self, predicate: N) -> Result<Self> {
        if let Some(blocks) = self.blocks()? {
            return blocks.filtered(&|block| block.selected(predicate));
        }
        if let Some(side) = const { side_chosen_by(N::SHAPE) } {
            let pattern = &self.data()?.pattern;
            let values = self.data()?.values_per_entry();
            if let Some(kept) = dispatch!(pattern.backend, keep_side(pattern, values, side))? {
                return Ok(Self::of_data(self.data()?.with_fewer(kept)));
            }
        }
        self.keep::<u32, u32>(None, predicate)
    }

    /// Keeps the entries below the diagonal.
    pub fn lower_triangle(&self) -> Result<Self> {
        self.select(|row, column, _| column.lt(row))
    }

    /// Keeps the entries whose `(row, column, value, row_keys[row], column_keys[column])` pass. An
    /// entry that lacks either key is dropped.
    ///
    /// # Errors
    /// The keys do not match the matrix in dimension or device.
    pub fn select_by_key<K: Scalar, L: Scalar>(
        &self,
        row_keys: &Vector<K>,
        column_keys: &Vector<L>,
        predicate: impl KeyedOperator<T, K, L, bool>,
    ) -> Result<Self> {
        let predicate = predicate(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node();
        self.keep(Some(self.checked_keys(row_keys, column_keys)?), predicate)
    }

    fn keep<K: Scalar, L: Scalar>(
        &self,
        keys: Option<Keys<K, L>>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Self> {
        if let Some(blocks) = self.blocks()? {
            return blocks.filtered(&|block| block.keep(keys, predicate));
        }
        let matrix = self.data()?.rows();
        let passed = dispatch!(matrix.pattern.backend, test_entries(matrix, keys, predicate))?;
        Ok(Self::of_data(self.data()?.keep(&passed)?))
    }

    /// Applies an operator to each value. A pattern matrix stays one.
    pub fn map<U: Scalar, E: Term<U>>(
        &self,
        operator: impl FnOnce(Var<T, 0>) -> E,
    ) -> Result<Matrix<U>> {
        self.with_mapped_values(operator(Var::NEW).node())
    }

    fn with_mapped_values<U: Scalar>(&self, operator: impl Node<Out = U>) -> Result<Matrix<U>> {
        let layout = self.layout()?;
        let roomy = if layout == Layout::Uniform { self } else { &*self.with_room_for::<U>()? };
        let mapped = |whole: &Self| {
            let data = whole.data()?;
            let formula = Map(Read::array(&data.values), operator);
            let values = array_of(whole.backend(), data.stored_values(), formula)?;
            Ok(Matrix::of(data.pattern.clone(), values, data.layout))
        };
        match roomy.blocks()? {
            Some(blocks) => blocks.mapped(layout, &mapped),
            None => mapped(roomy),
        }
    }

    /// Converts each value as [`Expr::cast`](crate::algebra::Expr::cast) does.
    pub fn cast<U: Scalar>(&self) -> Result<Matrix<U>> {
        self.map(|value| value.cast::<U>())
    }

    /// Applies an operator to each `(row, column, value)`.
    pub fn map_indexed<U: Scalar, E: Term<U>>(
        &self,
        operator: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>) -> E,
    ) -> Result<Matrix<U>> {
        self.mapped::<u32, u32, U>(None, operator(Var::NEW, Var::NEW, Var::NEW).node())
    }

    /// Applies an operator to each `(row, column, value, row_keys[row], column_keys[column])`. An
    /// entry that lacks either key is dropped.
    ///
    /// # Errors
    /// The keys do not match the matrix in dimension or device.
    pub fn map_by_key<K: Scalar, U: Scalar, L: Scalar>(
        &self,
        row_keys: &Vector<K>,
        column_keys: &Vector<L>,
        operator: impl KeyedOperator<T, K, L, U>,
    ) -> Result<Matrix<U>> {
        let keys = self.checked_keys(row_keys, column_keys)?;
        let keyed = match keys.are_full() {
            true => self.clone(),
            false => self.keep(Some(keys), true.node())?,
        };
        keyed.mapped(Some(keys), operator(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node())
    }

    pub(super) fn checked_keys<'k, K, L>(
        &self,
        by_row: &'k Vector<K>,
        by_column: &'k Vector<L>,
    ) -> Result<Keys<'k, K, L>> {
        let backend = self.backend();
        by_row.data.support.check("the row keys' dimension", backend, self.rows())?;
        by_column.data.support.check("the column keys' dimension", backend, self.columns())?;
        Ok(Keys { by_row: &by_row.data, by_column: &by_column.data })
    }

    fn mapped<K: Scalar, L: Scalar, U: Scalar>(
        &self,
        keys: Option<Keys<K, L>>,
        operator: impl Node<Out = U>,
    ) -> Result<Matrix<U>> {
        let mapped = |whole: &Self| {
            let data = whole.data()?;
            let values = dispatch!(whole.backend(), map_entries(data.rows(), keys, operator))?;
            Ok(Matrix::of(data.pattern.clone(), values, Layout::PerEntry))
        };
        let roomy = self.with_room_for::<U>()?;
        match roomy.blocks()? {
            Some(blocks) => blocks.mapped(Layout::PerEntry, &mapped),
            None => mapped(&roomy),
        }
    }
}
