//! Local clustering: the share of the possible edges among a vertex's neighbours that are there.
//!
//! As in LDBC Graphalytics (Iosup et al., 2016), an edge in either direction makes a neighbour, and
//! each direction between two neighbours counts by itself. So a triangle gives each corner the
//! number of arcs on the opposite side. Loops are ignored.

use super::options::options;
use super::query::{Prepared, Stages};
use super::triangles::{WORK_BY_ROW, oriented, sum_at_corners, triangles_by_row};
use semira::algebra::{PlusFirst, PlusSecond, Scalar, op};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexValues, mxm};

options! {
    /// Options for [`clustering_with`].
    ClusteringOptions {}
}

/// The number of arcs between each two distinct neighbours: 1 or 2.
pub(super) fn arcs_between<A: Scalar, T: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<T>> {
    if adjacency.is_known_symmetric() {
        return adjacency.select(|from, to, _| from.ne(to))?.with_value(2.cast());
    }
    let arcs = adjacency.select(|from, to, _| from.ne(to))?.with_value(T::ONE)?;
    arcs.union(&arcs.transpose()?, op::plus)
}

/// The coefficient of each row of an adjacency matrix. It is 0 with fewer than two neighbours.
pub fn clustering_coefficients<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<f64>> {
    let arcs = arcs_between::<A, u64>(adjacency)?;
    let (among_neighbours, factor) = if adjacency.is_known_symmetric() {
        (triangles_by_row(&arcs)?, 2.0)
    } else {
        let up = oriented(&arcs)?;
        let lowest = mxm(up.structure(), PlusSecond, &up, up.t()).to_matrix()?;
        let middle = mxm(up.structure(), PlusFirst, &up, up.t()).to_matrix()?;
        let top = mxm(up.structure(), PlusFirst, &up, &up).to_matrix()?;
        (sum_at_corners([&lowest, &middle, &top])?, 1.0)
    };
    let mut coefficients = Vector::new(&arcs.context(), arcs.rows())?;
    coefficients.assign(among_neighbours.intersect(&arcs.row_lengths()?, |found, degree| {
        let degree = degree.max(2).cast::<f64>();
        found.cast::<f64>() * factor / (degree * (degree - 1.0))
    }))?;
    Ok(coefficients)
}

/// The local clustering coefficient of each vertex, in O(edges^1.5).
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::clustering(&graph)?.get(1), Some(0.15));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn clustering(graph: &Graph) -> Result<VertexValues<f64>> {
    clustering_with(graph, &ClusteringOptions::default())
}

/// [`clustering()`] with options.
pub fn clustering_with(graph: &Graph, options: &ClusteringOptions) -> Result<VertexValues<f64>> {
    prepare_clustering(graph, options)?.compute()?.fetch()
}

/// The first stage of [`clustering_with`].
pub fn prepare_clustering<'g>(
    graph: &'g Graph,
    options: &ClusteringOptions,
) -> Result<Prepared<'g, VertexValues<f64>>> {
    Prepared::new(graph, (&options.device, WORK_BY_ROW), move |context| {
        let adjacency = graph.adjacency(context)?;
        let compute = move || clustering_coefficients(&adjacency);
        Ok(Stages::new(compute, |coefficients| graph.fetch(coefficients, |c| c)))
    })
}
