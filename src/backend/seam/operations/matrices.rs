//! Operations that make a matrix.

use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Ring, Scalar};
use crate::backend::seam::matrix::{Pattern, Rows};
use crate::backend::seam::place::Array;
use crate::backend::seam::vector::VectorData;

pub(crate) struct Compacted<T> {
    pub entries: usize,
    pub offsets: Array<u32>,
    pub indices: Array<u32>,
    pub values: Option<Array<T>>,
}

/// The entries of each row that come before its diagonal, or after it.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub is_below: bool,
    pub includes_diagonal: bool,
}

/// A key for some or all of a matrix's rows, and one for its columns.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a, K, L> {
    pub by_row: &'a VectorData<K>,
    pub by_column: &'a VectorData<L>,
}

impl<K, L> Keys<'_, K, L> {
    pub fn are_full(&self) -> bool {
        self.by_row.support.is_full() && self.by_column.support.is_full()
    }
}

pub(crate) trait Structure {
    fn row_lengths(&self, pattern: &Pattern) -> Result<Array<u32>>;
    /// The offsets and sorted indices of the transpose.
    fn transpose(&self, pattern: &Pattern) -> Result<(Array<u32>, Array<u32>)>;
    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>>;
    /// One bit an entry: the predicate of its row, column, value, row's key and column's key.
    /// An entry that lacks a key fails.
    fn test_entries<A: Scalar, K: Scalar, L: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>>;
    /// An operator of the same five arguments, at each entry. No key is lacking.
    fn map_entries<A: Scalar, K: Scalar, L: Scalar, T: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        operator: impl Node<Out = T>,
    ) -> Result<Array<T>>;
    /// The entries whose bit is set.
    fn compact<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        kept: &Array<u32>,
    ) -> Result<Compacted<T>>;
    /// The entries on one side of the diagonal, if there is a faster way than to test each.
    fn keep_side<T: Scalar>(
        &self,
        _pattern: &Pattern,
        _values: Option<&Array<T>>,
        _side: Side,
    ) -> Result<Option<Compacted<T>>> {
        Ok(None)
    }
}

/// Bringing patterns of one shape together.
pub(crate) trait Aligning {
    /// Fills an empty vector, in bitmap form, with the matrix's entry at each position of `onto`.
    fn align<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        matrix: Rows<T>,
        onto: &Pattern,
    ) -> Result<()>;
    /// The entries of two matrices together, with values only if there is an operator, which
    /// takes the first matrix's value first. It searches for each entry of the second, so that
    /// should be the smaller. `check` refuses a number of entries that would not fit.
    fn unite<T: Scalar>(
        &self,
        matrices: [Rows<T>; 2],
        operator: Option<impl Node<Out = T>>,
        check: &dyn Fn(u64) -> Result<usize>,
    ) -> Result<Compacted<T>>;
}

/// Rows of a pattern as bits: for 64 rows at a time, a word for each column.
pub(crate) trait BitRows {
    /// The words of the rows from `first` on. The lowest bit is that row's.
    fn pack_rows(&self, pattern: &Pattern, first: usize) -> Result<Array<u64>>;
    /// The offsets and the indices of a pattern with this many entries, from all its rows' words.
    fn unpack_rows(
        &self,
        blocks: &[Array<u64>],
        shape: (usize, usize),
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)>;
}

/// The patterns of a product.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a> {
    pub left: &'a Pattern,
    pub right: &'a Pattern,
    /// The positions that the product leaves out.
    pub excluded: Option<&'a Pattern>,
}

/// Products row by row: each entry of `left` selects a row of `right`.
pub(crate) trait RowProducts {
    fn product_lengths(&self, factors: Factors) -> Result<Array<u32>>;
    /// The offsets and sorted indices, given the rows' lengths and their total.
    fn product_pattern(
        &self,
        factors: Factors,
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)>;
    /// The values, where the mask is part of the product's pattern. A device adds in no fixed
    /// order.
    fn product_values<T: Scalar>(
        &self,
        product: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Array<T>>;
}

/// The dot products of `left`'s and `right`'s rows, one for each entry of `mask`.
pub(crate) struct Dots<'a, C: Node, M, A, B> {
    pub ring: Ring<C, M>,
    pub mask: &'a Pattern,
    pub left: Rows<'a, A>,
    pub right: Rows<'a, B>,
}

pub(crate) trait DotProducts {
    /// For each entry of the mask, its dot product and a bit that says whether it has one.
    fn dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<(Array<T>, Array<u32>)>;
    /// The sum of some products that differ only in their block of the right operand. Those ascend.
    fn reduce_dots<T: Scalar>(
        &self,
        blocks: &[Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>],
    ) -> Result<Option<T>>;
    /// The terms of all the dot products, by the mask's row, by its column, and by the column in
    /// which the two rows meet. The patterns are the mask, the left and the right.
    fn count_terms(&self, patterns: [&Pattern; 3]) -> Result<[Array<u64>; 3]>;
}
