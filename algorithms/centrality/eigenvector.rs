//! Eigenvector centrality (Bonacich, 1972): each vertex's score is in proportion to the sum of the
//! scores of those that point to it.
//!
//! Power iteration finds it. By itself that swings for ever on a star or any other bipartite graph,
//! so each step also keeps some of the scores from before, which changes no eigenvector.

use super::common::generations::Generations;
use super::common::options::invalid;
use super::common::ranks::Ranks;
use super::common::weights::{relative_weights, weights_or_ones};
use super::spectral_options::SpectralOptions;
use semira::algebra::{Plus, PlusTimes};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{Convergence, Elementwise, Graph, Matrix, Result, Vector};

/// The scores from before count this much, beside 1 for the new ones. More would slow every graph.
const SHARE_KEPT: f64 = 0.25;

/// The left eigenvector of the greatest eigenvalue of a matrix of weights, with Euclidean length 1.
/// Of the options, only the rule for stopping counts.
///
/// # Errors
/// The matrix has no cycle, or a weight is negative or not finite.
pub fn eigenvector_scores(
    weights: &Matrix<f64>,
    options: &SpectralOptions,
) -> Result<(Vector<f64>, Convergence)> {
    options.validate()?;
    let edges = relative_weights(weights)?;
    if edges.rows() > 0 && !has_cycle(&edges)? {
        return invalid("graph", "it has no cycle, so it has no eigenvector centrality; try katz");
    }
    power_iteration(&edges, options)
}

fn has_cycle(edges: &Matrix<f64>) -> Result<bool> {
    if edges.is_known_symmetric() {
        return Ok(edges.count() > 0);
    }
    Generations::of(edges)?.has_cycle()
}

pub(super) fn euclidean_length(values: impl Elementwise<Value = f64>) -> Result<f64> {
    Ok(values.map(|value| value * value).reduce(Plus)?.sqrt())
}

/// The edges must have a cycle.
pub(super) fn power_iteration(
    edges: &Matrix<f64>,
    options: &SpectralOptions,
) -> Result<(Vector<f64>, Convergence)> {
    let n = edges.rows();
    let mut scores = Vector::full(&edges.context(), n, (n as f64).sqrt().recip())?;
    let mut arriving = scores.copy()?;
    let convergence = scores.iteration(options.tolerance_of_sum(n)).at_most(
        options.max_iterations,
        |scores, next| {
            arriving.vxm_from(0.0, PlusTimes, scores, edges)?;
            let kept = SHARE_KEPT * euclidean_length(&arriving)?;
            let mixed = arriving.intersect(scores, |new, old| new + old * kept);
            let scale = euclidean_length(mixed)?.recip();
            next.assign(mixed.map(|score| score * scale))
        },
    )?;
    Ok((scores, convergence))
}

/// The eigenvector centrality of each vertex, by the edges that lead in, with Euclidean length 1. An
/// iteration takes O(vertices + edges).
///
/// # Errors
/// The graph has no cycle, or the device fails or lacks `f64`. Running out of iterations is no
/// error; see [`Ranks::converged`].
///
/// ```
/// let scores = semira::eigenvector(&semira::datasets::load("karate")?)?;
/// assert!(scores.converged() && (scores.get(34).unwrap() - 0.3734).abs() < 1e-4);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn eigenvector(graph: &Graph) -> Result<Ranks> {
    eigenvector_with(graph, &SpectralOptions::default())
}

/// [`eigenvector()`] with options.
pub fn eigenvector_with(graph: &Graph, options: &SpectralOptions) -> Result<Ranks> {
    query(graph, options.clone()).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph, options: SpectralOptions) -> Query<'_, Ranks> {
    Query::new(graph, options.work(), move |context| {
        let weights = weights_or_ones(graph, context, options.weighted)?;
        graph.adjacency(context)?.transpose()?;
        let options = options.clone();
        Ok(Stages::new(
            move || eigenvector_scores(&weights, &options),
            |found| Ranks::fetch(graph, found),
        ))
    })
}

pub(crate) struct Eigenvector;

impl Algorithm for Eigenvector {
    fn description(&self) -> Description {
        let description = Description::new("eigenvector", "Rank the vertices by the scores of those that point to them")
            .meaning(
                "The scores have Euclidean length 1, and a loop counts once. A graph without a cycle \
                 is an error. An iteration is a pass over the edges; long, thin graphs need very many. \
                 If the greatest eigenvalues are equal, or within the tolerance of that, the scores \
                 mix their eigenvectors.",
            )
            .example("karate --top 5");
        SpectralOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        SpectralOptions::of(settings).validate()
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph, SpectralOptions::of(settings))
            .map(|scores| scores.table(graph, "eigenvector", true)))
    }
}
