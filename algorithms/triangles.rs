//! Triangle counting, in the undirected graph without loops.
//!
//! Point each edge at its end of higher degree, and call that matrix L. A triangle then has one
//! edge whose two ends both point at the third vertex, so the count is the sum of `L × Lᵀ` masked
//! by L (after Azad, Buluç and Gilbert, 2015). The orientation keeps the rows of hubs short.
//! Without hubs any order will do, and the lower triangle is the cheapest.

use super::options::options;
use super::query::{Prepared, Stages};
use semira::algebra::{Max, Plus, PlusPair, Scalar, op};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexValues, Work, mxm};

options! {
    /// Options for [`triangle_count_with`] and [`vertex_triangles_with`].
    TriangleOptions {}
}

/// Each edge of a symmetric matrix once, in such a way that there is no cycle and rows are short.
pub(super) fn oriented<A: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<A>> {
    const SHORT_ROW: u32 = 16;

    let degrees = adjacency.row_lengths()?;
    if degrees.reduce(Max)? <= SHORT_ROW {
        return adjacency.lower_triangle();
    }
    adjacency.select_by_key(&degrees, &degrees, |from, to, _, from_degree, to_degree| {
        from_degree.lt(to_degree) | (from_degree.eq(to_degree) & from.gt(to))
    })
}

/// The triangles in an adjacency matrix, which must have a symmetric structure.
pub fn triangles_in<A: Scalar>(adjacency: &Matrix<A>) -> Result<u64> {
    let upward = oriented(adjacency)?;
    // sum of L<L> plus.pair L'
    mxm(upward.structure(), PlusPair, &upward, upward.t()).reduce()
}

/// Two stored products cost far more than one that is only summed.
pub(super) const WORK_BY_ROW: Work = Work::Intersections(10.0);

/// The triangles at each row of an adjacency matrix, which must have a symmetric structure.
pub fn triangles_by_row<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u64>> {
    let upward = oriented(adjacency)?;
    let under_top = mxm(upward.structure(), PlusPair, &upward, upward.t()).to_matrix()?;
    let around_middle = mxm(upward.structure(), PlusPair, &upward, &upward).to_matrix()?;
    sum_at_corners([&under_top, &under_top, &around_middle])
}

/// Adds up what triangles give their lowest, middle and top corner. The first two matrices have it
/// at the edge from the lowest to the middle, and the last at the edge from the lowest to the top.
pub(super) fn sum_at_corners([lowest, middle, top]: [&Matrix<u64>; 3]) -> Result<Vector<u64>> {
    let mut sums = Vector::new(&lowest.context(), lowest.rows())?;
    sums.fill(0)?;
    sums.accumulate(op::plus).reduce_rows(Plus, lowest)?;
    sums.accumulate(op::plus).reduce_columns(Plus, middle)?;
    sums.accumulate(op::plus).reduce_columns(Plus, top)?;
    Ok(sums)
}

/// The number of triangles, ignoring directions and loops, in O(edges^1.5).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::triangle_count(&graph)?, 45);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn triangle_count(graph: &Graph) -> Result<u64> {
    triangle_count_with(graph, &TriangleOptions::default())
}

/// [`triangle_count`] with options.
pub fn triangle_count_with(graph: &Graph, options: &TriangleOptions) -> Result<u64> {
    prepare_triangle_count(graph, options)?.compute()?.fetch()
}

/// The first stage of [`triangle_count_with`].
pub fn prepare_triangle_count<'g>(
    graph: &'g Graph,
    options: &TriangleOptions,
) -> Result<Prepared<'g, u64>> {
    Prepared::new(graph, (&options.device, Work::Intersections(1.0)), move |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        Ok(Stages::new(move || triangles_in(&adjacency), Ok))
    })
}

/// The number of triangles at each vertex, ignoring directions and loops, in O(edges^1.5).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::vertex_triangles(&graph)?.get(1), Some(18));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn vertex_triangles(graph: &Graph) -> Result<VertexValues<u64>> {
    vertex_triangles_with(graph, &TriangleOptions::default())
}

/// [`vertex_triangles()`] with options.
pub fn vertex_triangles_with(
    graph: &Graph,
    options: &TriangleOptions,
) -> Result<VertexValues<u64>> {
    prepare_vertex_triangles(graph, options)?.compute()?.fetch()
}

/// The first stage of [`vertex_triangles_with`].
pub fn prepare_vertex_triangles<'g>(
    graph: &'g Graph,
    options: &TriangleOptions,
) -> Result<Prepared<'g, VertexValues<u64>>> {
    Prepared::new(graph, (&options.device, WORK_BY_ROW), move |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        Ok(Stages::new(
            move || triangles_by_row(&adjacency),
            |counts| graph.fetch(counts, |count| count),
        ))
    })
}
