//! Combining two matrices position by position.
//!
//! On a common pattern each becomes a vector with an index for every position, and the vectors'
//! operations do the rest.

use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Pattern, VectorData};
use crate::sparse::matrix_data::check_entries;
use crate::{Elementwise, Matrix, Result, Vector};
use std::sync::Arc;

/// The positions of `pattern` that `other` lacks.
fn without(pattern: &Arc<Pattern>, other: &Arc<Pattern>) -> Result<Arc<Pattern>> {
    let shared = Matrix::uniform(other, 1u32)?.on_positions_of(pattern)?;
    let mut rest = Vector::new(&shared.context(), pattern.entries)?;
    rest.masked(!shared.structure()).fill(1u32)?;
    Ok(Matrix::uniform(pattern, true)?.data.keep(&rest.data.support.bits)?.pattern)
}

/// The positions that either pattern has.
pub(super) fn united(a: &Arc<Pattern>, b: &Arc<Pattern>) -> Result<Arc<Pattern>> {
    if Arc::ptr_eq(a, b) || a.entries == 0 {
        return Ok(b.clone());
    }
    let backend = &a.backend;
    let more = without(b, a)?;
    if more.entries == 0 {
        return Ok(a.clone());
    }
    let entries = check_entries::<()>(backend, a.entries as u64 + more.entries as u64)?;
    let arrays = dispatch!(backend, merge([a, &more]))?;
    Ok(Pattern::new(backend, (a.rows, a.columns), entries, arrays, a.symmetric && b.symmetric))
}

impl<T: Scalar> Matrix<T> {
    /// The entry, if there is one, at each position of a pattern.
    pub(super) fn on_positions_of(&self, pattern: &Arc<Pattern>) -> Result<Vector<T>> {
        let backend = &pattern.backend;
        let len = pattern.entries;
        if let Some(values) = self.data.values_per_entry()
            && Arc::ptr_eq(pattern, &self.data.pattern)
        {
            let values = dispatch!(backend, resized(values, len))?;
            return Ok(Vector { data: VectorData::full(backend, len, values)? });
        }
        let mut data = VectorData::empty(backend, len)?;
        data.support.keep_only_bitmap();
        dispatch!(backend, align(&mut data, self.data.rows(), pattern))?;
        Ok(Vector { data })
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
        let mine = &self.data.pattern;
        let theirs = &other.data.pattern;
        theirs.check(mine)?;
        let fewer = if mine.entries <= theirs.entries { mine } else { theirs };
        let left = self.on_positions_of(fewer)?;
        let right = other.on_positions_of(fewer)?;
        let mut both = Vector::new(&self.context(), fewer.entries)?;
        both.assign(left.intersect(&right, operator))?;
        both.into_entries_of(fewer)
    }
}
