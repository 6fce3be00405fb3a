//! Hubs and authorities (Kleinberg, 1999): a good hub points to good authorities, and a good
//! authority is pointed to by good hubs. Power iteration from equal scores finds both.

use super::common::ranks::Ranks;
use super::common::weights::{relative_weights, weights_or_ones};
use super::spectral_options::SpectralOptions;
use semira::algebra::{Plus, PlusTimes, op};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{Convergence, Elementwise, Graph, Matrix, Result, Vector};

/// Two scores for each vertex. Each kind sums to 1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HubsAndAuthorities {
    /// How well a vertex points to authorities.
    pub hubs: Ranks,
    /// How well hubs point to it.
    pub authorities: Ranks,
}

/// The hub scores and the authority scores of a matrix of weights. Of the options, only the rule for
/// stopping counts.
///
/// # Errors
/// A weight is negative or not finite.
pub fn hits_scores(
    weights: &Matrix<f64>,
    options: &SpectralOptions,
) -> Result<([Vector<f64>; 2], Convergence)> {
    options.validate()?;
    let edges = relative_weights(weights)?;
    let mut hubs = Vector::full(&edges.context(), edges.rows(), (edges.rows() as f64).recip())?;
    let mut authorities = hubs.copy()?;
    if edges.count() == 0 {
        return Ok(([hubs, authorities], Convergence::new(0, true)));
    }
    let convergence =
        hubs.iteration(options.tolerance).at_most(options.max_iterations, |hubs, next| {
            authorities.vxm_from(0.0, PlusTimes, hubs, &edges)?;
            next.vxm_from(0.0, PlusTimes, &authorities, edges.t())?;
            scale_to_sum_of_one(next)
        })?;
    authorities.vxm_from(0.0, PlusTimes, &hubs, &edges)?;
    scale_to_sum_of_one(&mut authorities)?;
    Ok(([hubs, authorities], convergence))
}

fn scale_to_sum_of_one(scores: &mut Vector<f64>) -> Result<()> {
    let sum = scores.reduce(Plus)?;
    scores.accumulate(op::times).fill(sum.recip())
}

/// Scores each vertex as a hub and as an authority. An iteration takes O(vertices + edges). Without
/// edges, all scores are equal.
///
/// # Errors
/// The device fails, or lacks `f64`. Running out of iterations is no error; see [`Ranks::converged`].
///
/// ```
/// use semira::{Graph, Orientation, hits};
///
/// let scores = hits(&Graph::from_edges(Orientation::Directed, [(1, 3), (2, 3)])?)?;
/// assert_eq!((scores.hubs.get(1), scores.authorities.get(3)), (Some(0.5), Some(1.0)));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn hits(graph: &Graph) -> Result<HubsAndAuthorities> {
    hits_with(graph, &SpectralOptions::default())
}

/// [`hits()`] with options.
pub fn hits_with(graph: &Graph, options: &SpectralOptions) -> Result<HubsAndAuthorities> {
    query(graph, options.clone()).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph, options: SpectralOptions) -> Query<'_, HubsAndAuthorities> {
    Query::new(graph, options.work(), move |context| {
        let weights = weights_or_ones(graph, context, options.weighted)?;
        graph.adjacency(context)?.transpose()?;
        let options = options.clone();
        Ok(Stages::new(
            move || hits_scores(&weights, &options),
            |([hubs, authorities], convergence)| {
                Ok(HubsAndAuthorities {
                    hubs: Ranks::fetch(graph, (hubs, convergence))?,
                    authorities: Ranks::fetch(graph, (authorities, convergence))?,
                })
            },
        ))
    })
}

pub(crate) struct Hits;

impl Algorithm for Hits {
    fn description(&self) -> Description {
        let description = Description::new("hits", "Score the vertices as hubs and as authorities")
            .meaning(
                "A good hub points to good authorities, and the other way round. Each column sums to \
                 1. Where several answers fit, it gives the one that equal hubs lead to. An iteration \
                 is two passes over the edges.",
            )
            .example("snap:wiki-Vote --output scores.csv");
        SpectralOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        SpectralOptions::of(settings).validate()
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph, SpectralOptions::of(settings)).map(|scores| {
            scores.hubs.table(graph, "hub", true)?.with_values("authority", &scores.authorities)
        }))
    }
}
