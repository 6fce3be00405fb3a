//! Harmonic centrality: [closeness](super::closeness), with the sum of the distances' reciprocals.

use super::closeness::{Kind, query, scores, table};
use super::path_options::PathCentralityOptions;
use semira::analysis::{Algorithm, Description, Query, Settings, Table};
use semira::{Graph, Matrix, Result, Vector, VertexValues};

/// Like [`closeness_scores`](super::closeness::closeness_scores), for harmonic centrality.
pub fn harmonic_scores(lengths: &Matrix<f64>, sources: &[u32]) -> Result<Vector<f64>> {
    scores(Kind::Harmonic, lengths, sources)
}

/// For each vertex, the sum of 1 / distance from the others that reach it, in O(vertices × edges).
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// use semira::{Graph, Orientation, harmonic};
///
/// let path = Graph::from_edges(Orientation::Directed, [(1, 2), (2, 3)])?;
/// assert_eq!(harmonic(&path)?.get(3), Some(1.5));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn harmonic(graph: &Graph) -> Result<VertexValues<f64>> {
    harmonic_with(graph, &PathCentralityOptions::default())
}

/// [`harmonic()`] with options. No weight may be negative, and a distance of zero adds nothing.
pub fn harmonic_with(graph: &Graph, options: &PathCentralityOptions) -> Result<VertexValues<f64>> {
    query(Kind::Harmonic, graph, options)?.prepare(&options.device)?.compute()?.fetch()
}

pub(crate) struct Harmonic;

impl Algorithm for Harmonic {
    fn description(&self) -> Description {
        let description = Description::new(
            "harmonic",
            "Rank the vertices by the sum of 1 / distance from the others",
        )
        .meaning(
            "By the paths that lead in, and not normalised. A distance of zero adds nothing. It \
                 costs what `closeness` does.",
        )
        .example("snap:wiki-Vote --top 5");
        PathCentralityOptions::describe(description)
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        table(Kind::Harmonic, "harmonic", graph, settings)
    }
}
