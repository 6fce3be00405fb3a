//! Betweenness: over all pairs of other vertices, the share of their shortest paths that lead
//! through a vertex. Paths count edges, and ignore weights.
//!
//! From each source, a search counts the shortest paths to each vertex, and a sweep back through
//! the levels sums what depends on it (Brandes, 2001). A sample of the sources gives an estimate
//! (Brandes and Pich, 2007).

mod brandes;
mod schedule;

use super::common::options::options;
use semira::algebra::{Scalar, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Prepared, Query, Settings, Stages, Table,
};
use semira::{Graph, Matrix, Result, Vector, VertexId, VertexValues, Work};
use std::num::NonZeroU32;

options! {
    /// Options for [`betweenness_with`].
    BetweennessOptions { samples: Option<NonZeroU32> = None, seed: u64 = 0 }
}

impl BetweennessOptions {
    /// Estimates from this many distinct random sources, and scales up to all.
    pub fn samples(self, count: NonZeroU32) -> Self {
        Self { samples: Some(count), ..self }
    }

    /// Chooses the sample. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The sources that these options choose in a graph.
    pub fn sources(&self, graph: &Graph) -> Vec<VertexId> {
        // The hash of SplitMix64 puts the vertices in a random order.
        let mixed = |word: u64| {
            let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            word ^ word >> 31
        };
        let mut vertices: Vec<_> = (1..).zip(graph.vertices()).collect();
        let count = self.samples.map_or(usize::MAX, |count| count.get() as usize);
        if count < vertices.len() {
            vertices.select_nth_unstable_by_key(count, |&(position, _)| {
                mixed(mixed(position) ^ self.seed)
            });
        }
        vertices.into_iter().take(count).map(|(_, id)| id).collect()
    }
}

/// For each row of an adjacency matrix, its shares of the shortest paths from `sources`, summed.
///
/// # Errors
/// A source is out of bounds, or the matrix is not square.
pub fn betweenness_scores<A: Scalar>(
    adjacency: &Matrix<A>,
    sources: &[u32],
) -> Result<Vector<f64>> {
    schedule::scores(&adjacency.with_value(true)?, sources)
}

/// The exact betweenness of each vertex, not normalised, in O(vertices × edges). An undirected pair
/// counts once.
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert!((semira::betweenness(&graph)?.get(1).unwrap() - 231.0714).abs() < 1e-4);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn betweenness(graph: &Graph) -> Result<VertexValues<f64>> {
    betweenness_with(graph, &BetweennessOptions::default())
}

/// [`betweenness()`] with options.
pub fn betweenness_with(graph: &Graph, options: &BetweennessOptions) -> Result<VertexValues<f64>> {
    prepare_betweenness(graph, options)?.compute()?.fetch()
}

/// The first stage of [`betweenness_with`].
pub fn prepare_betweenness<'g>(
    graph: &'g Graph,
    options: &BetweennessOptions,
) -> Result<Prepared<'g, VertexValues<f64>>> {
    query(graph, options)?.prepare(&options.device)
}

fn query<'g>(
    graph: &'g Graph,
    options: &BetweennessOptions,
) -> Result<Query<'g, VertexValues<f64>>> {
    // On a smaller graph a search is too short to keep a GPU busy, however many there are.
    const EDGES_FOR_A_GPU: u64 = 1 << 21;
    const PASSES_PER_SOURCE: f64 = 2.5;

    let sources =
        options.sources(graph).iter().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
    let searches = if graph.edge_count() < EDGES_FOR_A_GPU { 0 } else { sources.len() };
    Ok(Query::new(graph, Work::Passes(PASSES_PER_SOURCE * searches as f64), move |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let sources = sources.clone();
        let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
        let scale = per_pair * graph.vertex_count() as f64 / sources.len() as f64;
        let compute = move || {
            let mut scores = betweenness_scores(&adjacency, &sources)?;
            scores.accumulate(op::times).fill(scale)?;
            Ok(scores)
        };
        Ok(Stages::new(compute, |scores| graph.fetch(scores, |score| score)))
    }))
}

pub(crate) struct Betweenness;

impl Algorithm for Betweenness {
    fn description(&self) -> Description {
        let summary = "Rank the vertices by the shortest paths through them, ignoring weights";
        let samples = Parameter::new(
            "samples",
            ParameterKind::PositiveCount,
            "Estimate from N random sources",
        );
        let seed = Parameter::new("seed", ParameterKind::Seed, "Choose the sample");
        Description::new("betweenness", summary)
            .meaning(
                "Not normalised; an undirected pair counts once. It takes a search from every \
                 vertex, or from a sample that is scaled up to all. Its last bits may vary between \
                 runs.",
            )
            .example("karate")
            .example("snap:web-Google --samples 256")
            .parameter(samples.default("all, which is exact"))
            .parameter(seed.default("0").requires("samples"))
            .ranking()
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let options = BetweennessOptions {
            samples: settings.integer("samples").and_then(NonZeroU32::new),
            seed: settings.integer("seed").unwrap_or(0),
            ..BetweennessOptions::default()
        };
        let all = graph.vertex_count();
        let samples = options.samples.map_or(all, |samples| all.min(samples.get() as usize));
        let how = if samples == all { "exact" } else { "estimated" };
        Ok(query(graph, &options)?.map(move |scores| {
            Ok(Table::by_vertex(graph)
                .with_values("betweenness", &scores)?
                .with_line("result", format!("{how}, from {samples} sources"))
                .with_figure("samples", samples)
                .with_figure("exact", samples == all))
        }))
    }
}
