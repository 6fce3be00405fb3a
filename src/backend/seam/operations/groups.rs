//! Operations on a matrix whose indices are grouped by labels.

use super::matrices::{Compacted, Keys};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::matrix::Rows;
use crate::backend::seam::place::Array;
use crate::backend::seam::vector::VectorData;

/// In the place of a label. No dimension is as great.
pub(crate) const NO_LABEL: u32 = u32::MAX;

/// The search for each row's best group of columns.
pub(crate) struct GroupSearch<'a, K, L, S> {
    pub matrix: Rows<'a, u32>,
    /// One for each column. They may be out of bounds, and then have no key.
    pub labels: &'a Array<u32>,
    /// By row and by label.
    pub keys: Keys<'a, K, L>,
    /// An operator of the row, the label, the sum and the two keys.
    pub score: S,
}

pub(crate) trait Grouping {
    /// Fills two empty vectors in bitmap form.
    fn best_groups<U: Scalar>(
        &self,
        labels: &mut VectorData<u32>,
        scores: &mut VectorData<U>,
        search: &GroupSearch<impl Scalar, impl Scalar, impl Node<Out = U>>,
    ) -> Result<()>;

    /// The sums between each two different labels. Each is below `count`, or is [`NO_LABEL`].
    fn contract(
        &self,
        matrix: Rows<u32>,
        labels: &Array<u32>,
        count: usize,
    ) -> Result<Compacted<u32>>;

    /// The sum before each element, and then the total. They wrap.
    fn running_totals(&self, elements: &Array<u32>) -> Result<Array<u32>>;
}
