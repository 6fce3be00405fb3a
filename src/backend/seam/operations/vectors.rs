//! Storage, element-wise passes, and products with a vector.

use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Ring, Scalar};
use crate::backend::seam::formula::Formula;
use crate::backend::seam::matrix::{Pattern, Rows};
use crate::backend::seam::place::{Array, Opaque};
use crate::backend::seam::vector::{List, MaskData, Support, VectorData};
use std::borrow::Cow;
use std::ops::Range;

pub(crate) trait Storage {
    /// An array of unspecified values.
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>>;
    /// A bitmap of this many words that is all zeros already, if one is to hand.
    fn spare_bitmap(&self, _words: usize) -> Result<Option<Array<u32>>> {
        Ok(None)
    }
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
    /// The entries of a vector in list form, which has this many, in no order.
    fn extract<T: Scalar>(&self, vector: &VectorData<T>, count: usize) -> Result<Vec<(u32, T)>>;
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
    /// Combines the formula's value at each `i` into `places[i]` of a vector, in any order. That
    /// is either empty in bitmap form, or full and the fold a sum. The formula has `len` indices, and
    /// each place is in bounds.
    fn scatter<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        len: usize,
        formula: &impl Formula<Out = T>,
        places: &Array<u32>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<()>;
}

/// The operands of a product, beside the matrix. The multiply takes the vector's value first.
pub(crate) struct Product<'a, C: Node, M, X> {
    pub ring: Ring<C, M>,
    pub vector: &'a VectorData<X>,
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
    /// The vector is in bitmap form, and has no entry at an occupied row.
    Nothing,
    /// The entry that a full vector has, by this accumulator.
    Old(N),
    /// One value for all occupied rows, by the monoid. There is no mask, and only values are written.
    Constant(T),
}

pub(crate) trait Products {
    /// It counts only the pattern's occupied rows.
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey>;
    /// The same for the blocks of a matrix. One survey may stand for several of them.
    fn survey_blocks(&self, selected: &Support, patterns: &[&Pattern]) -> Result<Vec<Survey>> {
        patterns.iter().map(|pattern| self.survey(selected, pattern)).collect()
    }
    /// Scatters the surveyed rows of a whole matrix, or of its blocks, into an empty vector whose
    /// form is already the result's.
    fn push<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        surveys: &[Survey],
    ) -> Result<()>;
    /// Folds each row. A product that exits early goes only onto [`Onto::Nothing`].
    fn pull<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()>;
}
