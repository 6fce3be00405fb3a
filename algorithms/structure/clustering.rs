//! Local clustering: the share of the possible edges among a vertex's neighbours that are there.
//!
//! As in LDBC Graphalytics (Iosup et al., 2016), an edge in either direction makes a neighbour, and
//! each direction between two neighbours counts by itself. So a triangle gives each corner the
//! number of arcs on the opposite side. Loops are ignored.

use super::common::neighbours::{WORK_BY_ROW, arcs_between, degrees_without_loops, oriented};
use super::common::options::options;
use super::triangles::triangles_by_row;
use semira::algebra::{Scalar, op};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, TermCounts, Vector, VertexValues};

options! {
    /// Options for [`clustering_with`].
    ClusteringOptions {}
}

/// The coefficient of each row of an adjacency matrix. It is 0 with fewer than two neighbours.
pub fn clustering_coefficients<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<f64>> {
    let (among_neighbours, degrees, arcs_per_count) = if adjacency.is_known_symmetric() {
        (triangles_by_row(adjacency)?, degrees_without_loops(adjacency)?, 2.0)
    } else {
        let arcs = arcs_between::<A, u32>(adjacency)?;
        (arcs_opposite(&arcs)?, arcs.row_lengths()?, 1.0)
    };
    let mut coefficients = Vector::new(&adjacency.context(), adjacency.rows())?;
    coefficients.assign(among_neighbours.intersect(&degrees, |found, degree| {
        let degree = degree.max(2).cast::<f64>();
        found.cast::<f64>() * arcs_per_count / (degree * (degree - 1.0))
    }))?;
    Ok(coefficients)
}

/// For each row, the arcs on the opposite sides of its triangles: one for each triangle, and
/// another where that side leads both ways.
fn arcs_opposite(arcs: &Matrix<u32>) -> Result<Vector<u64>> {
    let mut counts = triangles_by_row(arcs)?;
    let all = oriented(arcs)?;
    let both_ways = all.select(|_, _, arcs| arcs.eq(2))?;
    // A term has the sides (i, j), (i, k) and (j, k), in the order of the operands.
    counts.accumulate(op::plus).assign(&TermCounts::of(&both_ways, &all, all.t())?.by_inner)?;
    counts.accumulate(op::plus).assign(&TermCounts::of(&all, &both_ways, all.t())?.by_column)?;
    counts.accumulate(op::plus).assign(&TermCounts::of(&all, &all, both_ways.t())?.by_row)?;
    Ok(counts)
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

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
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
