//! What a back end does: one trait for each family of operations.
//!
//! A fast path is a method with a default, which a back end may replace.

use super::formula::Formula;
use super::matrix::{Pattern, Rows};
use super::place::{Array, Opaque};
use super::vector::{List, MaskData, Support, VectorData};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Ring, Scalar};
use std::borrow::Cow;
use std::ops::Range;

pub(crate) trait Storage {
    /// An array of unspecified values.
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>>;
    /// Refuses a result that the memory could not hold.
    fn check_room(&self, what: &'static str, count: u64, bytes_each: u64) -> Result<()>;
    /// Refuses to start on an upload that could not fit. What is on the host fits there.
    fn check_upload(&self, _what: &'static str, _bytes: u64) -> Result<()> {
        Ok(())
    }
    /// A copy, cut short or padded with zeros.
    fn resized<T: Scalar>(&self, array: &Array<T>, len: usize) -> Result<Array<T>>;
    fn upload<T: Scalar>(&self, values: Cow<[T]>) -> Result<Array<T>>;
    fn download<'a, T: Scalar>(
        &self,
        array: &'a Array<T>,
        range: Range<usize>,
    ) -> Result<Cow<'a, [T]>>;
    /// Returns once everything queued has run.
    fn wait(&self) -> Result<()>;

    fn empty_list(&self, capacity: usize) -> Result<List>;
    /// Sets or clears every bit and empties the list. The form still describes the old contents.
    fn reset(&self, support: &mut Support, present: bool) -> Result<()>;
    fn count(&self, support: &Support) -> Result<usize>;
    /// Puts distinct entries into an empty vector, whose form is already the result's.
    fn insert<T: Scalar>(&self, out: &mut VectorData<T>, entries: &[(u32, T)]) -> Result<()>;
}

/// One pass that writes a formula into a vector, whose form is already the result's.
pub(crate) struct Pass<'a, N> {
    /// A list that holds every index that can change; otherwise all are visited.
    pub domain: Option<&'a Support>,
    pub mask: Option<MaskData<'a>>,
    /// Entries that the mask excludes are removed.
    pub replace: bool,
    pub accumulate: Option<N>,
    /// Every index is taken to be present, so only values are written.
    pub stays_full: bool,
}

/// Waits for a value that is on its way to the host.
pub(crate) type Later<T> = Box<dyn FnOnce() -> Result<T> + Send>;

pub(crate) trait Passes {
    /// Entries that the pass adds or changes also go into the empty vector `changed`.
    fn write<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pass: &Pass<impl Node<Out = T>>,
        formula: &impl Formula<Out = T>,
        changed: Option<&mut VectorData<T>>,
    ) -> Result<()>;
    fn reduce<T: Scalar>(
        &self,
        len: usize,
        formula: &impl Formula<Out = T>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<Later<Option<T>>>;
}

/// The operands of a vector-matrix product. The multiply takes the vector's value first.
pub(crate) struct Product<'a, C: Node, M, X, A> {
    pub ring: Ring<C, M>,
    pub vector: &'a VectorData<X>,
    pub matrix: Rows<'a, A>,
    pub mask: Option<MaskData<'a>>,
}

/// The rows of a matrix that a vector selects, measured and made ready for a push.
pub(crate) struct Survey {
    pub rows: usize,
    pub entries: usize,
    /// What the back end has prepared for the push.
    pub work: Option<Opaque>,
}

/// What a pull combines a row's sum with.
#[derive(Clone, Copy)]
pub(crate) enum Onto<T, N> {
    /// The vector is empty, and in bitmap form.
    Nothing,
    /// The entry that a full vector has, by this accumulator.
    Old(N),
    /// One value for all rows, by the monoid. There is no mask, and only values are written.
    Constant(T),
}

pub(crate) trait Products {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey>;
    /// Scatters the surveyed rows into an empty vector, whose form is already the result's.
    fn push<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        survey: &Survey,
    ) -> Result<()>;
    /// Folds each row. A product that exits early goes only onto [`Onto::Nothing`].
    fn pull<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()>;
}

/// Repeated products that accumulate into a vector until nothing changes.
pub(crate) struct Relaxation<'a, C: Node, M, A> {
    pub ring: Ring<C, M>,
    pub matrix: Rows<'a, A>,
    /// Indices that are absent from the result and stay so.
    pub closed: Option<&'a Support>,
    /// Greater values are better.
    pub descending: bool,
    /// Products worse than this are dropped.
    pub bound: C::Out,
    /// With a limit, rounds are the defining loop's own; without, the order is free.
    pub max_rounds: Option<u64>,
}

impl<C: Node, M, A> Relaxation<'_, C, M, A> {
    /// What a closed index holds meanwhile, which spares each product a look at the bitmap.
    pub fn unbeatable(&self) -> C::Out {
        if self.descending { C::Out::GREATEST } else { C::Out::LEAST }
    }
}

/// The rounds of a visit: each index gets the sum of the first products that reach it.
pub(crate) struct Visit<'a, C: Node, M, A> {
    pub ring: Ring<C, M>,
    pub matrix: Rows<'a, A>,
}

/// A round of a visit that is about to be pushed.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub rows: usize,
    pub entries: usize,
    /// The entries that an ordinary push would take as long for.
    pub cost: usize,
}

pub(crate) trait Fixpoints {
    /// Runs rounds of a visit with no operation in between, for as long as the back end gains by
    /// that and `goes_on` accepts them. Before and after, `frontier` has the indices that were
    /// reached last, and `out` has them too. The values that count are those in `out`, and a new
    /// frontier gets the same. By default no round is run.
    fn visit_small_rounds<T: Scalar, A: Scalar>(
        &self,
        _out: &mut VectorData<T>,
        _frontier: &mut VectorData<T>,
        _visit: &Visit<impl Node<Out = T>, impl Node<Out = T>, A>,
        _goes_on: &mut dyn FnMut(Round) -> bool,
    ) -> Result<()> {
        Ok(())
    }

    /// Both vectors are in bitmap form, and `out` has a value at each pending index.
    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()>;
}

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
    /// The offsets and indices of two patterns together, which share no position.
    fn merge(&self, patterns: [&Pattern; 2]) -> Result<(Array<u32>, Array<u32>)>;
}

/// Products without a mask, row by row: each entry of `left` selects a row of `right`.
pub(crate) trait RowProducts {
    fn product_lengths(&self, left: &Pattern, right: &Pattern) -> Result<Array<u32>>;
    /// The offsets and sorted indices, given the rows' lengths and their total.
    fn product_pattern(
        &self,
        operands: [&Pattern; 2],
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)>;
    /// The values, where the mask is the product's own pattern. A device adds in no fixed order.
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
    fn reduce_dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Option<T>>;
}
