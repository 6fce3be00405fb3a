//! Views of an adjacency matrix for counting among neighbours.

use semira::algebra::{Max, Plus, Scalar, Var, op, semiring};
use semira::{Elementwise, Matrix, Result, Vector, Work};

/// The entries in each row, but for one on the diagonal.
pub(crate) fn degrees_without_loops<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    let mut degrees = adjacency.row_lengths()?;
    degrees.masked(adjacency.diagonal()?.structure()).accumulate(op::minus).fill(1)?;
    Ok(degrees)
}

/// The number of arcs between each two distinct neighbours: 1 or 2.
pub(crate) fn arcs_between<A: Scalar, T: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<T>> {
    let arcs = without_loops(adjacency)?.with_value(T::ONE)?;
    if adjacency.is_known_symmetric() {
        return arcs.with_value(2.cast());
    }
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

/// Counting at each corner takes about twice as long as counting only the total.
pub(crate) const WORK_BY_ROW: Work = Work::Intersections(2.0);

/// The sum of each row's entries, in `T`, with a zero for an empty row.
pub(crate) fn row_totals<A: Scalar, T: Scalar>(weights: &Matrix<A>) -> Result<Vector<T>> {
    let context = weights.context();
    let weight_alone = semiring(Plus, |weight: Var<A, 0>, _: Var<T, 1>| weight.cast::<T>());
    let ones = Vector::full(&context, weights.columns(), T::ONE)?;
    let mut totals = Vector::full(&context, weights.rows(), T::ZERO)?;
    totals.accumulate(op::plus).mxv(weight_alone, weights, &ones)?;
    Ok(totals)
}

/// The [`row_totals`] of an undirected graph, in which a loop has two ends at its vertex.
pub(crate) fn undirected_degrees<A: Scalar, T: Scalar>(weights: &Matrix<A>) -> Result<Vector<T>> {
    let mut degrees = row_totals(weights)?;
    degrees.accumulate(op::plus).assign(weights.diagonal()?.cast::<T>())?;
    Ok(degrees)
}

/// The pattern of a matrix, but for its diagonal.
pub(crate) fn without_loops<A: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<bool>> {
    let pattern = adjacency.with_value(true)?;
    match pattern.diagonal()?.is_empty()? {
        true => Ok(pattern),
        false => pattern.select(|from, to, _| from.ne(to)),
    }
}
