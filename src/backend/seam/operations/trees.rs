//! Joining trees of indices.

use crate::Result;
use crate::backend::seam::matrix::Pattern;
use crate::backend::seam::place::Array;
use crate::backend::seam::vector::VectorData;

/// The entries at the start of each row that are joined before the largest tree is looked for.
/// Sutton, Ben-Nun and Barak (IPDPS 2018) found that two bring most of a giant component together.
pub(crate) const SAMPLED_ENTRIES: usize = 2;

/// Whether a join should sample the rows and then pass over those of the largest tree. Only a
/// symmetric pattern allows that, and it gains only if most entries lie beyond the sample.
pub(crate) fn favours_sampling(pattern: &Pattern) -> bool {
    pattern.symmetric && pattern.entries > 2 * SAMPLED_ENTRIES * pattern.rows
}

/// No parent is greater than its child, and before and after a join each parent is a root.
pub(crate) trait Joining {
    /// Joins the trees of each entry's row and column.
    fn join_entries(&self, parents: &mut Array<u32>, pattern: &Pattern) -> Result<()>;
    /// Joins the trees of each entry's index and value, which is in bounds.
    fn join_pairs(&self, parents: &mut Array<u32>, partners: &VectorData<u32>) -> Result<()>;
}
