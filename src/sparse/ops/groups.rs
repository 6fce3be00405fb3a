//! Operations on a square matrix whose indices are grouped by labels.
//!
//! They sum whole numbers, so the order of adding cannot show, on any device.

use super::KeyedOperator;
use crate::algebra::{Scalar, Term, Var, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::{Compacted, GroupSearch, Keys, NO_LABEL};
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::{check_len, check_shape};
use crate::sparse::matrix_data::MatrixData;
use crate::{Error, Matrix, Result, Vector};

/// A group for some of a matrix's rows, from [`Matrix::best_group`].
#[derive(Debug)]
#[non_exhaustive]
pub struct BestGroups<U: Scalar> {
    /// Each group's label.
    pub labels: Vector<u32>,
    /// Each group's score.
    pub scores: Vector<U>,
}

impl Matrix<u32> {
    /// Sums each row's entries by the labels of their columns, and finds the label with the
    /// greatest score of `(row, label, sum, row_keys[row], label_keys[label])`.
    ///
    /// The diagonal is left out, and sums wrap. A row without a key is not read, and a label
    /// without one is passed over. Of equal scores the lesser label wins, and a NaN comes last. It
    /// is [`best_by_key`](crate::RowProduct::best_by_key) of one entry, on the product of the
    /// matrix without its diagonal and the [`selection`](Matrix::selection) of the labels.
    ///
    /// ```
    /// use semira::{Context, Matrix, Vector};
    ///
    /// let cpu = Context::cpu();
    /// let calls = Matrix::from_entries(&cpu, (4, 4), &[(0, 1, 2), (0, 2, 3), (0, 3, 2)])?;
    /// let team = Vector::from_values(&cpu, &[0, 1, 0, 1])?;
    /// let every_team = Vector::from_values(&cpu, &[true; 2])?;
    /// let most_called = calls.best_group(&team, &team, &every_team, |_, _, sum, _, _| sum)?;
    /// assert_eq!((most_called.labels.get(0)?, most_called.scores.get(0)?), (Some(1), Some(4)));
    /// # Ok::<(), semira::Error>(())
    /// ```
    ///
    /// # Errors
    /// The matrix is not square, a column has no label, or the operands differ in dimension or
    /// device. The labels' keys may have any dimension.
    pub fn best_group<K: Scalar, L: Scalar, U: Scalar>(
        &self,
        labels: &Vector<u32>,
        row_keys: &Vector<K>,
        label_keys: &Vector<L>,
        score: impl KeyedOperator<u32, K, L, U>,
    ) -> Result<BestGroups<U>> {
        let backend = self.backend();
        self.check_labels(labels)?;
        row_keys.data.support.check("the row keys' dimension", backend, self.rows())?;
        backend.check_is(&label_keys.data.support.backend)?;
        if labels.count()? < self.rows() as u64 {
            return Err(Error::invalid("labels", "every column needs one"));
        }
        let keys = Keys { by_row: &row_keys.data, by_column: &label_keys.data };
        let score = score(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node();
        let (labels, scores) = self.two_by_row(&|matrix| {
            let search = GroupSearch { matrix, labels: &labels.data.values, keys, score };
            let mut best = VectorData::blank(backend, self.rows())?;
            let mut scores = VectorData::blank(backend, self.rows())?;
            dispatch!(backend, best_groups(&mut best, &mut scores, &search))?;
            Ok((Vector { data: best }, Vector { data: scores }))
        })?;
        Ok(BestGroups { labels, scores })
    }

    /// Merges the indices that have the same label into one, and sums the entries between each two
    /// different labels. Indices without a label are dropped, and sums wrap.
    ///
    /// With `s` as the [`selection`](Matrix::selection) of the labels, it is `sᵀ × self × s`
    /// without its diagonal.
    ///
    /// ```
    /// use semira::{Context, Matrix, Vector};
    ///
    /// let cpu = Context::cpu();
    /// let calls = Matrix::from_entries(&cpu, (3, 3), &[(0, 1, 2), (0, 2, 3), (1, 2, 4)])?;
    /// let team = Vector::from_values(&cpu, &[0, 0, 1])?;
    /// assert_eq!(calls.contract(&team, 2)?.entries()?, [(0, 1, 7)]);
    /// # Ok::<(), semira::Error>(())
    /// ```
    ///
    /// # Errors
    /// The matrix is not square, a label is not below `count`, or the labels do not match the
    /// matrix in dimension or device.
    pub fn contract(&self, labels: &Vector<u32>, count: usize) -> Result<Self> {
        let backend = self.backend();
        self.check_labels(labels)?;
        check_len("rows", count)?;
        labels.check_indices(count)?;
        self.check_is_local("contract")?;
        let padded = labels.padded_with(NO_LABEL)?;
        let is_symmetric = self.is_known_symmetric();
        let has_symmetric_values = is_symmetric && self.layout()? != Layout::PerEntry;
        let layout = if has_symmetric_values { Layout::Symmetric } else { Layout::PerEntry };
        let contracted = |part: &MatrixData<u32>, is_symmetric, layout| {
            let Compacted { entries, offsets, indices, values } =
                dispatch!(backend, contract(part.rows(), &padded, count))?;
            let pattern =
                Pattern::new(backend, (count, count), entries, (offsets, indices), is_symmetric);
            Result::Ok(Self::of(pattern, values.expect("sums are values"), layout))
        };
        let Some(blocks) = self.blocks()? else {
            return contracted(self.data()?, is_symmetric, layout);
        };

        let mut sum = Self::new(&self.context(), (count, count))?;
        for part in &blocks.parts {
            sum.accumulate(op::plus).assign(&contracted(part, false, Layout::PerEntry)?)?;
        }
        // Only the sum is symmetric, and a pattern is told so as it is made.
        let Pattern { entries, ref offsets, ref indices, .. } = *sum.data()?.pattern;
        let offsets = dispatch!(backend, resized(offsets, count + 1))?;
        let arrays = (offsets, dispatch!(backend, resized(indices, entries))?);
        let pattern = Pattern::new(backend, (count, count), entries, arrays, is_symmetric);
        Ok(Self::of(pattern, sum.entry_values()?.data.values, layout))
    }

    fn check_labels(&self, labels: &Vector<u32>) -> Result<()> {
        check_shape("the matrix's column count", self.rows(), self.columns())?;
        labels.data.support.check("the labels' dimension", self.backend(), self.rows())
    }
}

impl Vector<u32> {
    /// For each index, the sum of the entries before it, and at one more index the sum of all. The
    /// result is full, and sums wrap. It is a product with a strict upper triangle of ones.
    ///
    /// ```
    /// use semira::{Context, Vector};
    ///
    /// let sizes = Vector::from_entries(&Context::cpu(), 3, &[(0, 5), (2, 1)])?;
    /// assert!(sizes.prefix_sums()?.read()?.entries().eq([(0, 0), (1, 5), (2, 5), (3, 6)]));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn prefix_sums(&self) -> Result<Self> {
        let backend = &self.data.support.backend;
        let len = self.dimension();
        check_len("vector entries", len + 1)?;
        let totals = dispatch!(backend, running_totals(&self.padded_with(0)?))?;
        Ok(Self { data: VectorData::full(backend, len + 1, totals)? })
    }
}
