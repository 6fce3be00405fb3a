//! Views of an adjacency matrix for counting among neighbours.

use semira::algebra::{Max, Plus, Scalar, op};
use semira::{Elementwise, Matrix, Result, Vector, Work};

/// The number of arcs between each two distinct neighbours: 1 or 2.
pub(crate) fn arcs_between<A: Scalar, T: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<T>> {
    if adjacency.is_known_symmetric() {
        return adjacency.select(|from, to, _| from.ne(to))?.with_value(2.cast());
    }
    let arcs = adjacency.select(|from, to, _| from.ne(to))?.with_value(T::ONE)?;
    arcs.union(&arcs.transpose()?, op::plus)
}

/// Each edge of a symmetric matrix once, in such a way that there is no cycle and rows are short.
pub(crate) fn oriented<A: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<A>> {
    // Where no row is longer, any order will do, and the lower triangle is the cheapest.
    const SHORT_ROW: u32 = 16;

    let degrees = adjacency.row_lengths()?;
    if degrees.reduce(Max)? <= SHORT_ROW {
        return adjacency.lower_triangle();
    }
    adjacency.select_by_key(&degrees, &degrees, |from, to, _, from_degree, to_degree| {
        from_degree.lt(to_degree) | (from_degree.eq(to_degree) & from.gt(to))
    })
}

/// Two stored products cost far more than one that is only summed.
pub(crate) const WORK_BY_ROW: Work = Work::Intersections(10.0);

/// Adds up what triangles give their lowest, middle and top corner. The first two matrices have it
/// at the edge from the lowest to the middle, and the last at the edge from the lowest to the top.
pub(crate) fn sum_at_corners([lowest, middle, top]: [&Matrix<u64>; 3]) -> Result<Vector<u64>> {
    let mut sums = Vector::new(&lowest.context(), lowest.rows())?;
    sums.fill(0)?;
    sums.accumulate(op::plus).reduce_rows(Plus, lowest)?;
    sums.accumulate(op::plus).reduce_columns(Plus, middle)?;
    sums.accumulate(op::plus).reduce_columns(Plus, top)?;
    Ok(sums)
}
