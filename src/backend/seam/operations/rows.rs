//! Operations that condense each row of a matrix or of a product, and products with dense rows.

use super::matrices::{Compacted, Keys};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Ring, Scalar};
use crate::backend::seam::matrix::Rows;
use crate::backend::seam::place::Array;
use crate::backend::seam::vector::VectorData;
use std::cmp::Ordering;

/// The search for each row's least entry, among those that pass a predicate of five arguments.
pub(crate) struct LeastSearch<'a, A, K, L, N> {
    pub matrix: Rows<'a, A>,
    pub keys: Keys<'a, K, L>,
    pub predicate: N,
    /// A number for each column, which decides between equal values before the column does.
    pub ties: Option<&'a Array<u32>>,
}

/// The order of values, with a NaN after all others. `kernels/common.cl` has the same.
#[inline(always)]
pub(crate) fn nan_last<T: Scalar>(a: T, b: T, order: impl Fn(Ordering) -> Ordering) -> Ordering {
    let is_nan = |value: T| value.partial_cmp(&value).is_none();
    a.partial_cmp(&b).map_or_else(|| is_nan(a).cmp(&is_nan(b)), order)
}

/// A product whose rows are summed one at a time, and never stored.
pub(crate) struct RowSums<'a, C: Node, M, A, B, S> {
    pub ring: Ring<C, M>,
    pub left: Rows<'a, A>,
    pub right: Rows<'a, B>,
    /// For each row, a bound on its entries.
    pub sizes: &'a Array<u32>,
    /// An operator of an entry's row, column and value, and of its keys if there are any.
    pub score: S,
}

pub(crate) trait Condensing {
    /// Fills two empty vectors, which are lists if the rows' keys are. It may make them bitmaps.
    fn least_in_rows<A: Scalar>(
        &self,
        columns: &mut VectorData<u32>,
        values: &mut VectorData<A>,
        search: &LeastSearch<A, impl Scalar, impl Scalar, impl Node<Out = bool>>,
    ) -> Result<()>;

    /// Combines each row's scores into an empty vector in bitmap form.
    fn reduce_row_sums<C: Node, U: Scalar>(
        &self,
        out: &mut VectorData<U>,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        fold: &Fold<impl Node<Out = U>>,
    ) -> Result<()>;

    /// Each row's `count` greatest scores. `count` times the rows is a valid length. An entry that
    /// lacks a key has no score.
    fn best_row_sums<C: Node, U: Scalar>(
        &self,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        keys: Option<Keys<impl Scalar, impl Scalar>>,
        count: usize,
    ) -> Result<Compacted<U>>;
}

/// A matrix times an array that has `width` values for each of its columns.
pub(crate) struct DenseProduct<'a, C: Node, M, A, B> {
    pub ring: Ring<C, M>,
    pub left: Rows<'a, A>,
    pub right: &'a Array<B>,
    pub width: usize,
    /// The rows that the result has, if not all, and their number.
    pub chosen: Option<(&'a Array<u32>, usize)>,
}

/// A row is summed in pieces that end at multiples of this position. That keeps rounding errors
/// small, and lets a device share a long row.
pub(crate) const PIECE: usize = 512;

pub(crate) trait DenseRows {
    fn multiply_dense<T: Scalar>(
        &self,
        out: &mut Array<T>,
        product: &DenseProduct<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<()>;

    /// In each row that has a key, replaces each value by an operator of it, the key and its column.
    fn update_rows<T: Scalar>(
        &self,
        values: &mut Array<T>,
        width: usize,
        keys: &VectorData<impl Scalar>,
        operator: impl Node<Out = T>,
    ) -> Result<()>;
}
