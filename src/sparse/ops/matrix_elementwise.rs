//! Combining two matrices position by position.
//!
//! On a common pattern each becomes a vector with an index for every position, and the vectors'
//! operations do the rest.

use crate::algebra::node::{Argument, Node, Swapped};
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::Compacted;
use crate::backend::seam::{Layout, Pattern, Rows, VectorData};
use crate::sparse::blocks::Cut;
use crate::sparse::matrix_data::check_entries;
use crate::{Elementwise, Matrix, Result, Vector};
use std::sync::Arc;

/// The pattern of a union, which is the first one's own if the second has added nothing to it.
fn pattern_of<T>([large, small]: [&Arc<Pattern>; 2], union: Compacted<T>) -> Arc<Pattern> {
    if union.entries == large.entries {
        return large.clone();
    }
    let shape = (large.rows, large.columns);
    let symmetric = large.symmetric && small.symmetric;
    Pattern::new(&large.backend, shape, union.entries, (union.offsets, union.indices), symmetric)
}

/// The positions that either pattern has.
pub(super) fn united(a: &Arc<Pattern>, b: &Arc<Pattern>) -> Result<Arc<Pattern>> {
    let [large, small] = if a.entries >= b.entries { [a, b] } else { [b, a] };
    if Arc::ptr_eq(large, small) || small.entries == 0 {
        return Ok(large.clone());
    }
    let backend = &large.backend;
    let check = |entries| check_entries::<()>(backend, entries);
    // Without an operator no value is read, so any array stands in for them.
    let rows =
        [large, small].map(|pattern| Rows { pattern, values: &pattern.offsets, value_mask: 0 });
    let union = dispatch!(backend, unite(rows, None::<Argument<u32, 0>>, &check))?;
    Ok(pattern_of([large, small], union))
}

impl<T: Scalar> Matrix<T> {
    /// The entry, if there is one, at each position of a pattern.
    pub(super) fn on_positions_of(&self, pattern: &Arc<Pattern>) -> Result<Vector<T>> {
        let backend = &pattern.backend;
        let len = pattern.entries;
        if let Some(values) = self.data()?.values_per_entry()
            && Arc::ptr_eq(pattern, &self.data()?.pattern)
        {
            let values = dispatch!(backend, resized(values, len))?;
            return Ok(Vector { data: VectorData::full(backend, len, values)? });
        }
        let mut data = VectorData::blank(backend, len)?;
        dispatch!(backend, align(&mut data, self.data()?.rows(), pattern))?;
        Ok(Vector { data })
    }

    /// The one value of a pattern matrix.
    pub(super) fn uniform_value(&self) -> Result<Option<T>> {
        if self.data()?.layout != Layout::Uniform {
            return Ok(None);
        }
        Ok(Some(dispatch!(self.backend(), download(&self.data()?.values, 0..1))?[0]))
    }

    /// The union with a matrix that has been checked. It copies this one in runs and searches for
    /// each entry of the other, or the other way round if that takes fewer searches.
    pub(super) fn united_with(&self, other: &Self, operator: impl Node<Out = T>) -> Result<Self> {
        let patterns = [&self.data()?.pattern, &other.data()?.pattern];
        if other.count() == 0 {
            return Ok(self.clone());
        }
        if let (Some(value), Some(theirs)) = (self.uniform_value()?, other.uniform_value()?)
            && [theirs, operator.apply(value, theirs)].map(T::to_word) == [value.to_word(); 2]
        {
            return Self::uniform(&united(patterns[0], patterns[1])?, value);
        }
        let backend = &patterns[0].backend;
        let check = |entries| check_entries::<T>(backend, entries);
        let mine = self.data()?.rows();
        let theirs = other.data()?.rows();
        let (patterns, mut union) = if self.count() >= other.count() {
            (patterns, dispatch!(backend, unite([mine, theirs], Some(operator), &check))?)
        } else {
            let union = dispatch!(backend, unite([theirs, mine], Some(Swapped(operator)), &check))?;
            ([patterns[1], patterns[0]], union)
        };
        let values = union.values.take().expect("an operator gives values");
        Ok(Self::of(pattern_of(patterns, union), values, Layout::PerEntry))
    }

    /// Has an entry where either matrix has one, and combines them where both do.
    ///
    /// # Errors
    /// The matrices differ in shape or device.
    pub fn union<E: Term<T>>(
        &self,
        other: &Self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> Result<Self> {
        let mut union = self.clone();
        union.accumulate(operator).assign(other)?;
        Ok(union)
    }

    /// Combines the entries at the positions where both matrices have one.
    ///
    /// # Errors
    /// The matrices differ in shape or device.
    pub fn intersect<B: Scalar, U: Scalar, E: Term<U>>(
        &self,
        other: &Matrix<B>,
        operator: impl FnOnce(Var<T, 0>, Var<B, 1>) -> E,
    ) -> Result<Matrix<U>> {
        self.check_like(other.backend(), other.shape())?;
        let term = operator(Var::NEW, Var::NEW);
        match Cut::common([self.cut()?, other.cut()?])? {
            Some(cut) => Matrix::by_block(cut, false, &mut |rows| {
                self.piece(rows)?.intersect_whole(&other.piece(rows)?, term)
            }),
            None => self.intersect_whole(other, term),
        }
    }

    fn intersect_whole<B: Scalar, U: Scalar>(
        &self,
        other: &Matrix<B>,
        term: impl Term<U>,
    ) -> Result<Matrix<U>> {
        let mine = &self.data()?.pattern;
        let theirs = &other.data()?.pattern;
        let fewer = if mine.entries <= theirs.entries { mine } else { theirs };
        let left = self.on_positions_of(fewer)?;
        let right = other.on_positions_of(fewer)?;
        let mut both = Vector::new(&self.context(), fewer.entries)?;
        both.assign(left.intersect(&right, |_, _| term))?;
        both.into_entries_of(fewer)
    }
}
