//! The pattern of a product whose left matrix has a few long rows, as a batch of searches has.
//!
//! Row by row, such a product keeps only a few threads busy and reads the right matrix many times.
//! With a bit for each row, one product with a vector serves 64 rows, and can push or pull.

use super::shapes::array_of;
use crate::algebra::node::Argument;
use crate::algebra::{BitOrFirst, Plus, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Pair};
use crate::backend::seam::{Pattern, VectorData};
use crate::base::checks::MAX_LEN;
use crate::host::bits::words_for;
use crate::{Context, Elementwise, Matrix, Result, Vector};
use std::sync::Arc;

/// Each block of 64 rows takes some passes over the columns, and this many repay a term.
const COLUMNS_PER_TERM: u64 = 8;
/// A block's launches take as long as this many terms.
const TERMS_PER_BLOCK: u64 = 1 << 14;

/// Whether the left matrix has few enough rows. Each has a bit for every column.
pub fn may_suit(left: &Pattern, right: &Pattern) -> bool {
    left.rows <= right.columns / 8 && left.rows.saturating_mul(words_for(right.columns)) <= MAX_LEN
}

/// Whether a product with this many terms is quicker to make this way.
pub fn suits(left: &Pattern, right: &Pattern, terms: u64) -> bool {
    let per_block = right.rows.max(right.columns) as u64 / COLUMNS_PER_TERM + TERMS_PER_BLOCK;
    terms / per_block >= left.rows.div_ceil(64) as u64
}

/// For each column, a bit for each of 64 rows.
fn words_of(pattern: &Pattern, first_row: usize) -> Result<Vector<u64>> {
    let words = dispatch!(pattern.backend, pack_rows(pattern, first_row))?;
    Ok(Vector { data: VectorData::full(&pattern.backend, pattern.columns, words)? })
}

/// `check` refuses a number of entries that would not fit.
pub fn pattern(
    [left, right]: [&Arc<Pattern>; 2],
    excluded: Option<&Arc<Pattern>>,
    check: &dyn Fn(u64) -> Result<usize>,
) -> Result<Arc<Pattern>> {
    let backend = &left.backend;
    let context = Context { backend: backend.clone() };
    let shape = (left.rows, right.columns);
    let edges = Matrix::uniform(right, true)?;
    let mut sources = Vector::new(&context, left.columns)?;
    let mut reached = Vector::new(&context, right.columns)?;
    let mut blocks = Vec::new();
    let mut entries = 0;
    for first_row in (0..left.rows).step_by(64) {
        sources.assign(words_of(left, first_row)?.select(|word| word.ne(0)))?;
        reached.vxm(BitOrFirst, &sources, &edges)?;
        if let Some(excluded) = excluded {
            let closed = words_of(excluded, first_row)?;
            let all = reached.copy()?;
            reached.assign(all.intersect(&closed, |word, closed| word & !closed))?;
        }
        entries += reached.map(op::count_ones).cast::<u64>().reduce(Plus)?;
        check(entries)?;
        let padded =
            Pair::<_, _, _, true>(reached.formula(), Everywhere(0u64), Argument::<u64, 0>::NEW);
        blocks.push(array_of(backend, right.columns, padded)?);
    }
    let entries = check(entries)?;
    let arrays = dispatch!(backend, unpack_rows(&blocks, shape, entries))?;
    Ok(Pattern::new(backend, shape, entries, arrays, false))
}
