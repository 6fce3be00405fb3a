//! Triangle counting, in the undirected graph without loops.
//!
//! Point each edge at its end of higher degree, and call that matrix L. A triangle then has one
//! edge whose two ends both point at the third vertex, so the count is the sum of `L × Lᵀ` masked
//! by L (after Azad, Buluç and Gilbert, 2015). The orientation keeps the rows of hubs short.
//! Without hubs any order will do, and the lower triangle is the cheapest.

use super::query::{Prepared, device_option};
use semira::algebra::{Max, PlusPair, Scalar};
use semira::{Device, Elementwise, Graph, Matrix, Result, Work, mxm};

/// Options for [`triangle_count_with`].
#[derive(Clone, Debug, Default)]
pub struct TriangleOptions {
    device: Device,
}

device_option!(TriangleOptions);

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
    let context = graph.context_for(&options.device, Work::Intersections)?;
    let adjacency = graph.undirected_adjacency(&context)?;
    Ok(Prepared::new(context, move || triangles_in(&adjacency), Ok))
}
