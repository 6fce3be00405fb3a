//! Betweenness: over all pairs of other vertices, the share of their shortest paths that lead
//! through a vertex. Unless asked, paths count edges and ignore weights.
//!
//! From each source, a search counts the shortest paths to each vertex, and a sweep back through
//! the levels sums what depends on it (Brandes, 2001). A sample of the sources gives an estimate
//! (Brandes and Pich, 2007).

mod brandes;
mod by_length;
mod schedule;

pub use by_length::{edge_betweenness_scores, weighted_betweenness_scores};

use super::common;
use super::path_options::PathCentralityOptions;
use common::many_searches::sample;
use common::options::options;
use common::weights::weights_or_ones;
use semira::algebra::{Scalar, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Prepared, Query, Settings, Stages, Table,
};
use semira::{Graph, Matrix, PairKind, PairValues, Result, Vector, VertexId, VertexValues};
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
        sample(graph, self.samples, self.seed)
    }

    fn as_general(&self) -> PathCentralityOptions {
        PathCentralityOptions { samples: self.samples, seed: self.seed, ..Default::default() }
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
    of_vertices(graph, &options.as_general())?.prepare(&options.device)
}

/// [`betweenness_with`], by the weights as lengths. Paths that differ only by rounding are equally
/// short.
///
/// # Errors
/// Those of [`weighted_betweenness_scores`].
pub fn weighted_betweenness(
    graph: &Graph,
    options: &BetweennessOptions,
) -> Result<VertexValues<f64>> {
    of_vertices(graph, &options.as_general().weighted())?
        .prepare(&options.device)?
        .compute()?
        .fetch()
}

/// For each edge, over all pairs of vertices, the share of their shortest paths that use it. An
/// undirected pair counts once.
///
/// # Errors
/// Those of [`weighted_betweenness_scores`].
///
/// ```
/// use semira::algorithms::{PathCentralityOptions, edge_betweenness};
///
/// let scores = edge_betweenness(&semira::datasets::load("karate")?, &PathCentralityOptions::default())?;
/// assert!((scores.get(1, 32).unwrap() - 71.3929).abs() < 1e-4);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn edge_betweenness(graph: &Graph, options: &PathCentralityOptions) -> Result<PairValues<f64>> {
    of_edges(graph, options)?.prepare(&options.device)?.compute()?.fetch()
}

const PASSES_PER_SOURCE: f64 = 2.5;
const PASSES_PER_SOURCE_BY_LENGTH: f64 = 12.0;

/// What brings a sum over these sources to one over all pairs.
fn scale_up(graph: &Graph, sources: &[u32]) -> f64 {
    let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
    per_pair * graph.vertex_count() as f64 / sources.len() as f64
}

fn of_vertices<'g>(
    graph: &'g Graph,
    options: &PathCentralityOptions,
) -> Result<Query<'g, VertexValues<f64>>> {
    let sources = options.source_rows(graph)?;
    let weighted = options.weighted;
    let work =
        options.work(graph, if weighted { PASSES_PER_SOURCE_BY_LENGTH } else { PASSES_PER_SOURCE });
    Ok(Query::new(graph, work, move |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let lengths = weighted.then(|| graph.weights(context)).transpose()?;
        let sources = sources.clone();
        let compute = move || {
            let mut scores = match &lengths {
                Some(lengths) => weighted_betweenness_scores(lengths, &sources)?,
                None => betweenness_scores(&adjacency, &sources)?,
            };
            scores.accumulate(op::times).fill(scale_up(graph, &sources))?;
            Ok(scores)
        };
        Ok(Stages::new(compute, |scores| graph.fetch(scores, |score| score)))
    }))
}

fn of_edges<'g>(
    graph: &'g Graph,
    options: &PathCentralityOptions,
) -> Result<Query<'g, PairValues<f64>>> {
    let sources = options.source_rows(graph)?;
    let weighted = options.weighted;
    let kind = if graph.is_directed() { PairKind::Ordered } else { PairKind::Unordered };
    Ok(Query::new(graph, options.work(graph, PASSES_PER_SOURCE_BY_LENGTH), move |context| {
        let lengths = weights_or_ones(graph, context, weighted)?;
        let sources = sources.clone();
        let compute = move || {
            let mut scores = edge_betweenness_scores(&lengths, &sources)?;
            if kind == PairKind::Unordered {
                scores = scores
                    .union(&scores.transpose()?, op::plus)?
                    .select(|from, to, _| from.ge(to))?;
            }
            let scale = scale_up(graph, &sources);
            scores.map(|score| score * scale)
        };
        Ok(Stages::new(compute, move |scores| graph.fetch_pairs(&scores, kind)))
    }))
}

pub(crate) struct Betweenness;

impl Algorithm for Betweenness {
    fn description(&self) -> Description {
        let description = Description::new("betweenness", "Rank the vertices or the edges by the shortest paths through them")
            .meaning(
                "Not normalised; an undirected pair counts once. It takes a search from every \
                 vertex, or from a sample that is scaled up to all. Its last bits may vary between \
                 runs. Weights must be above zero, and paths that differ by less than 1e-12 of their \
                 length are equally short.",
            )
            .example("karate")
            .example("snap:web-Google --samples 256");
        PathCentralityOptions::describe(description).parameter(Parameter::new(
            "edges",
            ParameterKind::Flag,
            "Score the edges instead",
        ))
    }

    fn answers_by_vertex(&self, settings: &Settings) -> bool {
        !settings.flag("edges")
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let options = PathCentralityOptions::of(settings);
        let query = match settings.flag("edges") {
            true => of_edges(graph, &options)?
                .map(|scores| Table::of_pairs(["source", "target", "betweenness"], &scores)),
            false => of_vertices(graph, &options)?
                .map(|scores| Table::by_vertex(graph).with_values("betweenness", &scores)),
        };
        Ok(query.map(move |table| Ok(options.complete(table, graph))))
    }
}
