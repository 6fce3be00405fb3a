//! Building a matrix from what the host has.

use crate::algebra::node::Node;
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Layout, Pattern};
use crate::base::cancellation::unwatched;
use crate::base::checks::{BAD_OFFSETS, check_index, check_len, check_shape};
use crate::host::memory::zeroed;
use crate::host::rows::totals_before;
use crate::sparse::blocks::{Slices, block_count};
use crate::{Context, Error, Matrix, Result};
use rayon::slice::ParallelSliceMut;
use std::borrow::Cow;

fn check_sizes((rows, columns): (usize, usize)) -> Result<()> {
    check_len("rows", rows)?;
    check_len("columns", columns)
}

impl Matrix<bool> {
    /// A pattern matrix of `(rows, columns)` that is true at each `(row, column)`.
    ///
    /// # Errors
    /// As for [`from_entries`](Self::from_entries).
    pub fn pattern(
        context: &Context,
        shape: (usize, usize),
        positions: &[(u32, u32)],
    ) -> Result<Self> {
        let entries: Vec<_> = positions.iter().map(|&(row, column)| (row, column, true)).collect();
        Self::from_entries(&Context::cpu(), shape, &entries)?.with_value(true)?.to_context(context)
    }
}

impl<T: Scalar> Matrix<T> {
    /// A matrix of `(rows, columns)` with no entries.
    pub fn new(context: &Context, shape: (usize, usize)) -> Result<Self> {
        Self::from_entries(context, shape, &[])
    }

    /// A matrix of `(rows, columns)` with the given `(row, column, value)` entries, in any order.
    ///
    /// # Errors
    /// A position is out of bounds, or occurs twice.
    pub fn from_entries(
        context: &Context,
        shape: (usize, usize),
        entries: &[(u32, u32, T)],
    ) -> Result<Self> {
        Self::from_sorted(context, shape, &sorted(entries))
    }

    /// Like [`from_entries`](Self::from_entries), but repeats of a position are combined as
    /// `merge(earlier, later)`, in the order of their listing.
    pub fn from_tuples<E: Term<T>>(
        context: &Context,
        shape: (usize, usize),
        entries: &[(u32, u32, T)],
        merge: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> Result<Self> {
        let mut entries = sorted(entries);
        let merge = merge(Var::NEW, Var::NEW).node();
        entries.dedup_by(|&mut (row, column, later), earlier| {
            let is_repeat = (row, column) == (earlier.0, earlier.1);
            if is_repeat {
                earlier.2 = merge.apply(earlier.2, later);
            }
            is_repeat
        });
        Self::from_sorted(context, shape, &entries)
    }

    fn from_sorted(
        context: &Context,
        shape: (usize, usize),
        entries: &[(u32, u32, T)],
    ) -> Result<Self> {
        check_sizes(shape)?;
        let mut lengths = zeroed::<u32>("rows", shape.0)?;
        let mut previous = None;
        for &(row, column, _) in entries {
            check_index(row, shape.0)?;
            check_index(column, shape.1)?;
            if previous.replace((row, column)) == Some((row, column)) {
                return Err(Error::invalid("entries", format!("({row}, {column}) occurs twice")));
            }
            lengths[row as usize] += 1;
        }
        let (indices, values): (Vec<_>, Vec<_>) =
            entries.iter().map(|&(_, column, value)| (column, value)).unzip();
        let offsets = totals_before(&lengths)?;
        Self::from_sound(
            context,
            shape,
            (&offsets, indices.into()),
            values.into(),
            Layout::PerEntry,
        )
    }

    fn from_sound(
        context: &Context,
        shape: (usize, usize),
        (offsets, indices): (&[u64], Cow<[u32]>),
        values: Cow<[T]>,
        layout: Layout,
    ) -> Result<Self> {
        let backend = &context.backend;
        let entries = indices.len();
        let count = block_count(backend, entries as u64, layout.width::<T>());
        if count > 1 {
            let is_uniform = layout == Layout::Uniform;
            let before = &|row| offsets[row];
            let slices = Slices { shape, before, indices: &indices, values: &values, is_uniform };
            let (cut, blocks) = slices.blocks_on(backend, 0..shape.0, count)?;
            return Self::assembled(cut, blocks, false, layout);
        }
        let offsets = offsets.iter().map(|&offset| offset as u32).collect();
        let arrays = (dispatch!(backend, upload(offsets))?, dispatch!(backend, upload(indices))?);
        Self::on(&Pattern::new(backend, shape, entries, arrays, false), values, layout)
    }

    /// A matrix of `(rows, columns)` from compressed sparse rows: row `i` has the `indices` and the
    /// `values` from `offsets[i]` up to `offsets[i + 1]`. A single value stands for every entry.
    ///
    /// # Errors
    /// The arrays' lengths do not fit, the offsets do not rise from zero to the number of entries,
    /// or a row's indices are out of bounds or do not ascend strictly.
    pub fn from_csr(
        context: &Context,
        shape: (usize, usize),
        offsets: &[u64],
        indices: &[u32],
        values: &[T],
    ) -> Result<Self> {
        check_sizes(shape)?;
        check_shape("the number of offsets", shape.0 + 1, offsets.len())?;
        let layout = if values.len() == 1 { Layout::Uniform } else { Layout::PerEntry };
        if layout == Layout::PerEntry {
            check_shape("the number of values", indices.len(), values.len())?;
        }
        if offsets[0] != 0 || offsets[shape.0] != indices.len() as u64 || !offsets.is_sorted() {
            return Err(Error::invalid("offsets", BAD_OFFSETS));
        }
        for (row, ends) in offsets.windows(2).enumerate() {
            let columns = &indices[ends[0] as usize..ends[1] as usize];
            if !columns.is_sorted_by(|a, b| a < b) {
                return Err(Error::invalid(
                    "indices",
                    format!("row {row}'s do not ascend strictly"),
                ));
            }
            columns.last().map_or(Ok(()), |&last| check_index(last, shape.1))?;
        }
        Self::from_sound(context, shape, (offsets, indices.into()), values.into(), layout)
    }
}

fn sorted<T: Scalar>(entries: &[(u32, u32, T)]) -> Vec<(u32, u32, T)> {
    let mut entries = entries.to_vec();
    unwatched(|| entries.par_sort_by_key(|&(row, column, _)| (row, column)));
    entries
}
