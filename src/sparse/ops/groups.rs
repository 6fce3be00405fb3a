//! Operations on a square matrix whose indices are grouped by labels.
//!
//! They sum whole numbers, so the order of adding cannot show, on any device.

use super::KeyedOperator;
use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::{Compacted, GroupSearch, Keys, NO_LABEL};
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::{check_len, check_shape};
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
        let search = GroupSearch {
            matrix: self.data()?.rows(),
            labels: &labels.data.values,
            keys: Keys { by_row: &row_keys.data, by_column: &label_keys.data },
            score: score(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node(),
        };
        let mut best = VectorData::blank(backend, self.rows())?;
        let mut scores = VectorData::blank(backend, self.rows())?;
        dispatch!(backend, best_groups(&mut best, &mut scores, &search))?;
        Ok(BestGroups { labels: Vector { data: best }, scores: Vector { data: scores } })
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
        let padded = labels.padded_with(NO_LABEL)?;
        let Compacted { entries, offsets, indices, values } =
            dispatch!(backend, contract(self.data()?.rows(), &padded, count))?;
        let is_symmetric = self.is_known_symmetric();
        let pattern =
            Pattern::new(backend, (count, count), entries, (offsets, indices), is_symmetric);
        let has_symmetric_values = is_symmetric && self.data()?.layout != Layout::PerEntry;
        let layout = if has_symmetric_values { Layout::Symmetric } else { Layout::PerEntry };
        Ok(Self::of(pattern, values.expect("sums are values"), layout))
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
