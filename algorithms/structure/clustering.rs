//! Local clustering: the share of the possible edges among a vertex's neighbours that are there.
//!
//! As in LDBC Graphalytics (Iosup et al., 2016), an edge in either direction makes a neighbour, and
//! each direction between two neighbours counts by itself. So a triangle gives each corner the
//! number of arcs on the opposite side. Loops are ignored.

use super::common::neighbours::{WORK_BY_ROW, arcs_between, oriented, sum_at_corners};
use super::common::options::options;
use super::triangles::triangles_by_row;
use semira::algebra::{PlusFirst, PlusSecond, Scalar};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexValues, mxm};

options! {
    /// Options for [`clustering_with`].
    ClusteringOptions {}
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
    query(graph).prepare(&options.device)
}

fn query(graph: &Graph) -> Query<'_, VertexValues<f64>> {
    Query::new(graph, WORK_BY_ROW, |context| {
        let adjacency = graph.adjacency(context)?;
        let compute = move || clustering_coefficients(&adjacency);
        Ok(Stages::new(compute, |coefficients| graph.fetch(coefficients, |c| c)))
    })
}

pub(crate) struct Clustering;

impl Algorithm for Clustering {
    fn description(&self) -> Description {
        Description::new("clustering", "Find the share of each vertex's neighbours that are linked")
            .meaning(
                "As in LDBC Graphalytics: the arcs among a vertex's neighbours, over those \
                 possible. An arc either way makes a neighbour, and loops are ignored. With fewer \
                 than two neighbours it is 0.",
            )
            .example("karate")
            .example("snap:wiki-Vote --undirected --output -")
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|coefficients| {
            // An empty `sum` would be minus zero.
            let total =
                coefficients.iter().fold(0.0, |total, (_, coefficient)| total + coefficient);
            let average = total / graph.vertex_count().max(1) as f64;
            Ok(Table::by_vertex(graph)
                .with_values("clustering", &coefficients)?
                .with_line("result", format!("average clustering {average:.6}"))
                .with_figure("average_clustering", average))
        }))
    }
}
