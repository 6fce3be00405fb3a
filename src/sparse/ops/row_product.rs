//! Matrix-matrix products that are consumed row by row, and never stored.

use super::KeyedOperator;
use super::matrix_product::{check_operands, selected_lengths};
use super::product::combines_in_place;
use crate::algebra::node::Node;
use crate::algebra::{AnyFirst, Fold, Max, Monoid, Plus, Ring, Scalar, Semiring, Term, Var, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::{Compacted, Keys, RowSums};
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::sparse::blocks::Blocks;
use crate::sparse::matrix_data::check_entries;
use crate::{Elementwise, Matrix, Operand, Result, Vector};
use std::marker::PhantomData;

/// `left × right`, to be consumed row by row. Each row is summed, scored, and then reduced or cut
/// to its best entries before the next is made, so the product may be far too large to store.
///
/// With a [`Matrix::selection`] on the right, it groups each vertex's neighbours by their labels:
///
/// ```
/// use semira::algebra::{Max, PlusPair};
/// use semira::{Context, Matrix, Vector, mxm_by_row};
///
/// let cpu = Context::cpu();
/// let knows = Matrix::pattern(&cpu, (1, 3), &[(0, 0), (0, 1), (0, 2)])?;
/// let lives_in = Matrix::selection(&Vector::from_values(&cpu, &[5, 8, 5])?, 9)?;
/// let by_town = mxm_by_row::<_, _, u32, _>(PlusPair, &knows, &lives_in);
/// assert_eq!(by_town.reduce(Max, |_, _, friends| friends)?.get(0)?, Some(2));
/// assert_eq!(by_town.best(1, |_, _, friends| friends)?.entries()?, [(0, 5, 2)]);
/// # Ok::<(), semira::Error>(())
/// ```
///
/// On a device, reals add in no fixed order. One without 64-bit atomics stores a product of that
/// width first.
pub fn mxm_by_row<'a, A: Scalar, B: Scalar, T: Scalar, S: Semiring<A, B, T>>(
    semiring: S,
    left: impl Into<Operand<'a, A>>,
    right: impl Into<Operand<'a, B>>,
) -> RowProduct<'a, S, A, B, T> {
    RowProduct { semiring, left: left.into(), right: right.into(), result: PhantomData }
}

/// A product from [`mxm_by_row`] that has not run yet. Running it fails if the operands differ in
/// shape or device.
#[derive(Clone, Copy)]
#[must_use = "a product does nothing until it is consumed"]
pub struct RowProduct<'a, S, A, B, T> {
    semiring: S,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
    result: PhantomData<T>,
}

impl<'a, S: Semiring<A, B, T>, A: Scalar, B: Scalar, T: Scalar> RowProduct<'a, S, A, B, T> {
    /// Scores each `(row, column, value)`, and combines the scores of each row that has any. It is
    /// [`Matrix::map_indexed`] and then [`Vector::reduce_rows`].
    pub fn reduce<U: Scalar, E: Term<U>>(
        self,
        monoid: impl Monoid<U>,
        score: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>) -> E,
    ) -> Result<Vector<U>> {
        let score = score(Var::NEW, Var::NEW, Var::NEW);
        let (left, right) = self.blocks_and_right()?;
        let Some(blocks) = left else { return Self { right, ..self }.reduce_whole(monoid, score) };
        let reduced = |block| mxm_by_row(self.semiring, &block, right).reduce_whole(monoid, score);
        blocks.cut().united(blocks.each().map(reduced))
    }

    /// Checks the operands. A row of the product may need any row on the right, so that is whole.
    fn blocks_and_right(self) -> Result<(Option<&'a Blocks<A>>, Operand<'a, B>)> {
        check_operands(self.left, self.right)?;
        let matrix = self.right.matrix.whole("the right operand of mxm_by_row")?;
        let left = self.left.blocks(Ring::of(self.semiring).reads_left())?;
        Ok((left, Operand { matrix, ..self.right }))
    }

    fn reduce_whole<U: Scalar>(
        self,
        monoid: impl Monoid<U>,
        score: impl Term<U>,
    ) -> Result<Vector<U>> {
        let backend = self.left.backend();
        let mut out = Vector { data: VectorData::blank(backend, self.left.shape().0)? };
        if let Some(stored) = self.stored_if_too_wide()? {
            out.reduce_rows(monoid, &stored.map_indexed(|_, _, _| score)?)?;
            return Ok(out);
        }
        let sizes = self.sizes()?;
        let sums = self.sums(&sizes, score.node())?;
        dispatch!(backend, reduce_row_sums(&mut out.data, &sums, &Fold::of(monoid)))?;
        Ok(out)
    }

    /// Scores each `(row, column, value)`, and keeps the `count` greatest scores of each row. Of
    /// equal scores the lesser column is kept, and a NaN comes last. A device takes time and memory
    /// in proportion to `count`, so that should be small.
    pub fn best<U: Scalar, E: Term<U>>(
        self,
        count: usize,
        score: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>) -> E,
    ) -> Result<Matrix<U>> {
        self.best_of::<u32, u32, U>(count, None, score(Var::NEW, Var::NEW, Var::NEW).node())
    }

    /// Like [`best`](Self::best), with a score of `(row, column, value, row_keys[row],
    /// column_keys[column])`. An entry that lacks either key is dropped, and a row without one is
    /// not made.
    pub fn best_by_key<K: Scalar, L: Scalar, U: Scalar>(
        self,
        count: usize,
        row_keys: &Vector<K>,
        column_keys: &Vector<L>,
        score: impl KeyedOperator<T, K, L, U>,
    ) -> Result<Matrix<U>> {
        let backend = self.left.backend();
        let keys = Keys { by_row: &row_keys.data, by_column: &column_keys.data };
        keys.by_row.support.check("the row keys' dimension", backend, self.left.shape().0)?;
        keys.by_column.support.check(
            "the column keys' dimension",
            backend,
            self.right.shape().1,
        )?;
        let score = score(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node();
        self.best_of(count, Some(keys), score)
    }

    fn best_of<K: Scalar, L: Scalar, U: Scalar>(
        self,
        count: usize,
        keys: Option<Keys<K, L>>,
        score: impl Node<Out = U>,
    ) -> Result<Matrix<U>> {
        let (left, right) = self.blocks_and_right()?;
        let Some(blocks) = left else {
            return Self { right, ..self }.best_of_whole(count, keys, score);
        };
        let best =
            |block| mxm_by_row(self.semiring, &block, right).best_of_whole(count, keys, score);
        let best = blocks.each().map(best).collect::<Result<_>>()?;
        Matrix::assembled(blocks.cut().clone(), best, false, Layout::PerEntry)
    }

    fn best_of_whole<K: Scalar, L: Scalar, U: Scalar>(
        self,
        count: usize,
        keys: Option<Keys<K, L>>,
        score: impl Node<Out = U>,
    ) -> Result<Matrix<U>> {
        let Some(stored) = self.stored_if_too_wide()? else {
            return self.keep_best(count, keys, score);
        };
        // Each sum of this product has one term, which takes no atomic.
        let identity = Vector::indices(&stored.context(), stored.columns())?.to_diagonal()?;
        mxm_by_row(AnyFirst, &stored, &identity).keep_best(count, keys, score)
    }

    fn keep_best<K: Scalar, L: Scalar, U: Scalar>(
        self,
        count: usize,
        keys: Option<Keys<K, L>>,
        score: impl Node<Out = U>,
    ) -> Result<Matrix<U>> {
        let backend = self.left.backend();
        let shape = (self.left.shape().0, self.right.shape().1);
        let sizes = self.sizes()?;
        let count = count.min(sizes.reduce(Max)? as usize);
        check_entries::<U>(backend, shape.0 as u64 * count as u64)?;
        let Compacted { entries, offsets, indices, values } =
            dispatch!(backend, best_row_sums(&self.sums(&sizes, score)?, keys, count))?;
        let pattern = Pattern::new(backend, shape, entries, (offsets, indices), false);
        Ok(Matrix::of(pattern, values.expect("scores are values"), Layout::PerEntry))
    }

    /// Makes the product if the device cannot sum its type in place.
    fn stored_if_too_wide(self) -> Result<Option<Matrix<T>>> {
        // A constant, so that a narrow type does not compile the product below.
        if const { size_of::<T>() > 4 } {
            let costs = self.left.backend().costs();
            if !combines_in_place(&Ring::of(self.semiring).add, &costs) {
                return Matrix::product(self.semiring, self.left, self.right).map(Some);
            }
        }
        Ok(None)
    }

    /// For every row, a bound on its entries.
    fn sizes(self) -> Result<Vector<u32>> {
        let left = self.left.pattern()?;
        let right = self.right.pattern()?;
        let mut sizes = Matrix::uniform(left, true)?.row_lengths()?;
        if !right.has_one_entry_a_row() {
            let terms = selected_lengths(Plus, [left, right])?;
            let columns = right.columns as u64;
            sizes
                .accumulate(op::second)
                .assign(terms.map(|terms| terms.min(columns).cast::<u32>()))?;
        }
        Ok(sizes)
    }

    fn sums<'s, N: Node>(
        &'s self,
        sizes: &'s Vector<u32>,
        score: N,
    ) -> Result<RowSums<'s, impl Node<Out = T>, impl Node<Out = T>, A, B, N>> {
        let Self { left, right, .. } = self;
        let ring = Ring::of(self.semiring);
        let left = left.rows(ring.reads_left())?;
        let right = right.rows(ring.reads_right())?;
        Ok(RowSums { ring, left, right, sizes: &sizes.data.values, score })
    }
}
