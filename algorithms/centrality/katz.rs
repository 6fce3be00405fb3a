//! Katz centrality (Katz, 1953): the walks that end at a vertex, where one of k edges counts alpha^k.
//!
//! It is the fixpoint of `x = 1 + alpha × x × A`. The sum has an end only if alpha is below the
//! reciprocal of the greatest eigenvalue, which is found only if the iteration is slow to settle.

use super::common::options::invalid;
use super::common::ranks::Ranks;
use super::common::weights::{checked_range, weights_or_ones};
use super::eigenvector::{euclidean_length, power_iteration};
use super::spectral_options::SpectralOptions;
use semira::algebra::{Max, PlusTimes, op};
use semira::algorithms::strong_component_labels;
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Query, Settings, Stages, Table,
};
use semira::{Convergence, Elementwise, Graph, Matrix, Result, Vector};

const USUAL_ALPHA: f64 = 0.1;
/// The argument that an error names if another graph could take the same alpha.
const PAST_ITS_BOUND: &str = "alpha for this graph";
/// An alpha of half the bound has settled by then.
const ITERATIONS_BEFORE_THE_CHECK: u32 = 50;

/// The Katz centrality of each row of a matrix of weights, with Euclidean length 1. Of the options,
/// only the rule for stopping counts.
///
/// # Errors
/// Alpha is negative or past its bound, or a weight is negative or not finite.
pub fn katz_scores(
    weights: &Matrix<f64>,
    alpha: f64,
    options: &SpectralOptions,
) -> Result<(Vector<f64>, Convergence)> {
    // A change below 1 in all proves that alpha is within its bound.
    const GREATEST_TOLERANCE: f64 = 0.5;

    check(alpha, options)?;
    let (least, greatest) = checked_range(weights)?;
    let steps = match least == greatest {
        true => weights.with_value(alpha * least)?,
        false => weights.map(|weight| weight * alpha)?,
    };
    let tolerance = options.tolerance_of_sum(weights.rows()).min(GREATEST_TOLERANCE);
    let mut scores = Vector::full(&weights.context(), weights.rows(), 1.0)?;
    let mut iterate = |most| {
        scores
            .iteration(tolerance)
            .at_most(most, |scores, next| next.vxm_from(1.0, PlusTimes, scores, &steps))
    };
    let mut ended = iterate(options.max_iterations.min(ITERATIONS_BEFORE_THE_CHECK))?;
    if !ended.converged {
        check_bound(weights, alpha)?;
        let rest = iterate(options.max_iterations - ended.iterations)?;
        ended = Convergence::new(ended.iterations + rest.iterations, rest.converged);
    }
    let greatest = scores.reduce(Max)?;
    if greatest == f64::INFINITY {
        return invalid(PAST_ITS_BOUND, format!("{alpha} makes the scores overflow"));
    }
    scores.accumulate(op::divide).fill(greatest)?;
    let length = euclidean_length(&scores)?;
    scores.accumulate(op::divide).fill(length)?;
    Ok((scores, ended))
}

fn check(alpha: f64, options: &SpectralOptions) -> Result<()> {
    match alpha {
        0.0..=f64::MAX => options.validate(),
        _ => invalid("alpha", format!("{alpha} is not a finite number of zero or more")),
    }
}

fn check_bound(weights: &Matrix<f64>, alpha: f64) -> Result<()> {
    // The eigenvalue is known no better than this.
    const MARGIN: f64 = 1e-9;

    // Edges between strong components change no eigenvalue, but would slow the search for it.
    let positive = weights.select(|_, _, weight| weight.gt(0.0))?;
    let labels = strong_component_labels(&positive)?;
    let in_cycles =
        positive.select_by_key(&labels, &labels, |_, _, _, mine, theirs| mine.eq(theirs))?;
    if in_cycles.count() == 0 {
        return Ok(());
    }
    let greatest = in_cycles.reduce(Max)?;
    let relative = in_cycles.map(|weight| weight / greatest)?;
    let (eigenvector, _) = power_iteration(&relative, &SpectralOptions::default())?;
    let mut stretched = eigenvector.copy()?;
    stretched.vxm(PlusTimes, &eigenvector, &relative)?;
    let bound = (greatest * euclidean_length(&stretched)?).recip();
    match alpha < bound * (1.0 - MARGIN) {
        true => Ok(()),
        false => invalid(
            PAST_ITS_BOUND,
            format!("{alpha} is not below {bound:.4e}, which is 1 over the greatest eigenvalue"),
        ),
    }
}

/// The Katz centrality of each vertex, by the walks that lead in, with Euclidean length 1. An
/// iteration takes O(vertices + edges), and more are needed the nearer alpha is to its bound.
///
/// # Errors
/// Alpha is not below 1 over the greatest eigenvalue; the message gives that bound. The device fails
/// or lacks `f64`.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert!((semira::katz(&graph, 0.1)?.get(34).unwrap() - 0.3314).abs() < 1e-4);
/// assert!(semira::katz(&graph, 0.2).is_err());
/// # Ok::<(), semira::Error>(())
/// ```
pub fn katz(graph: &Graph, alpha: f64) -> Result<Ranks> {
    katz_with(graph, alpha, &SpectralOptions::default())
}

/// [`katz()`] with options.
pub fn katz_with(graph: &Graph, alpha: f64, options: &SpectralOptions) -> Result<Ranks> {
    query(graph, alpha, options.clone()).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph, alpha: f64, options: SpectralOptions) -> Query<'_, Ranks> {
    Query::new(graph, options.work(), move |context| {
        let weights = weights_or_ones(graph, context, options.weighted)?;
        graph.adjacency(context)?.transpose()?;
        let options = options.clone();
        Ok(Stages::new(
            move || katz_scores(&weights, alpha, &options),
            |found| Ranks::fetch(graph, found),
        ))
    })
}

fn alpha_in(settings: &Settings) -> f64 {
    settings.real("alpha").unwrap_or(USUAL_ALPHA)
}

pub(crate) struct Katz;

impl Algorithm for Katz {
    fn description(&self) -> Description {
        let alpha = Parameter::new(
            "alpha",
            ParameterKind::Real,
            "What a walk counts for each of its edges",
        );
        let description =
            Description::new("katz", "Rank the vertices by the walks that end at them")
                .meaning(
                    "The scores have Euclidean length 1. Alpha must be below 1 over the greatest \
                 eigenvalue; if it is not, the error gives that bound. An iteration is a pass over \
                 the edges.",
                )
                .example("snap:wiki-Vote --alpha 0.01")
                .parameter(alpha.placeholder("A").default_help("0.1"));
        SpectralOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        check(alpha_in(settings), &SpectralOptions::of(settings))
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph, alpha_in(settings), SpectralOptions::of(settings))
            .map(|scores| scores.table(graph, "katz", true)))
    }
}
