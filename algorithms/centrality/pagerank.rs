//! PageRank (Brin and Page, 1998): the share of time that a random walk spends at each vertex.
//!
//! The walk follows an edge with probability `damping`, and otherwise jumps anywhere. From a
//! vertex without edges it always jumps. Power iteration finds the ranks, which sum to 1. Dividing
//! each rank by its degree first leaves a product that reads no matrix values.

mod each_source;
mod options;

pub use each_source::{Rankings, pagerank_from_each, ranks_from_each};
pub use options::{PageRankOptions, Precision};

use super::common;
use common::neighbours::row_totals;
use common::options::invalid;
use common::ranks::{Ranks, with_convergence};
use common::weights::{LeastOrNan, least_weight};
use semira::algebra::{Max, Min, Plus, PlusFirst, PlusPair, Scalar, Semiring, Var, op, semiring};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{
    Context, Convergence, Direction, Elementwise, Graph, Matrix, Pending, Result, Vector, VertexId,
    WeightRange, Work,
};
use std::ops::RangeInclusive;

/// `f32` or `f64`.
pub trait Real: Scalar {
    #[doc(hidden)]
    const DEFAULT_TOLERANCE: f64;
}

impl Real for f32 {
    const DEFAULT_TOLERANCE: f64 = 1e-6;
}

impl Real for f64 {
    const DEFAULT_TOLERANCE: f64 = 1e-8;
}

/// The ranks of an adjacency matrix's rows, on its device and in `T`. Jumps go to the rows of
/// `teleport`, whose values must sum to 1, or else anywhere. Of the options, only the damping and
/// the rule for stopping count.
///
/// # Errors
/// A value of `teleport` is negative, infinite or NaN.
pub fn pagerank_ranks<T: Real, A: Scalar>(
    adjacency: &Matrix<A>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    let context = adjacency.context();
    let n = adjacency.rows();
    let degrees = adjacency.row_lengths()?;
    let mut edges = Vector::<u32>::new(&context, n)?;
    let dead_ends = zeros_of(&degrees)?;
    let mut into_dead_ends = Vector::new(&context, n)?;
    edges.mxv(PlusPair, adjacency, &dead_ends)?;
    into_dead_ends.assign(edges.cast::<T>())?;
    Walk { ring: PlusFirst, steps: adjacency, totals: degrees, dead_ends, into_dead_ends }
        .ranks(teleport, options)
}

/// Like [`pagerank_ranks`], but the walk follows an edge in proportion to its weight.
///
/// # Errors
/// A weight is negative or NaN, or those of a row overflow `T`.
pub fn weighted_pagerank_ranks<T: Real>(
    weights: &Matrix<T>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    if least_weight(weights)? < T::ZERO {
        return invalid("weight", BAD_WEIGHTS);
    }
    ranks_by_weight(weights, teleport, options)
}

const BAD_WEIGHTS: &str = "PageRank needs weights that are not negative, with finite sums";

/// The weights are not negative. They stay in their own type, which may be the narrower.
fn ranks_by_weight<T: Real, W: Scalar>(
    weights: &Matrix<W>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    // A rank that is divided by a total within these stays far from the ends of `f32`.
    const MODERATE: RangeInclusive<f64> = 1e-12..=1e12;

    let context = weights.context();
    let n = weights.rows();
    let weight_alone = semiring(Plus, |weight: Var<W, 0>, _: Var<T, 1>| weight.cast::<T>());
    let totals = row_totals::<W, T>(weights)?;
    let greatest = totals.reduce(Max)?;
    if greatest == T::GREATEST {
        return invalid("weight", BAD_WEIGHTS);
    }
    let least = totals.select(|total| total.gt(T::ZERO)).reduce(Min)?;
    if greatest > T::ZERO
        && !(MODERATE.contains(&least.cast()) && MODERATE.contains(&greatest.cast()))
    {
        let shares = weights.map_by_key(&totals, &totals, |_, _, weight, total, _| {
            total.eq(T::ZERO).select(T::ZERO, weight.cast::<T>() / total)
        })?;
        return ranks_by_weight::<T, T>(&shares, teleport, options);
    }
    let dead_ends = zeros_of(&totals)?;
    let mut into_dead_ends = Vector::new(&context, n)?;
    if !dead_ends.is_empty()? {
        into_dead_ends.target().direction(Direction::Pull).mxv(
            weight_alone,
            weights,
            &dead_ends,
        )?;
    }
    let ring = semiring(Plus, |share: Var<T, 0>, weight: Var<W, 1>| share * weight.cast::<T>());
    Walk { ring, steps: weights, totals, dead_ends, into_dead_ends }.ranks(teleport, options)
}

fn zeros_of<D: Scalar>(totals: &Vector<D>) -> Result<Vector<D>> {
    totals.select(|total| total.eq(D::ZERO)).to_vector()
}

/// Rank moves by a product with `steps`, once it is divided by the `totals` of their rows.
struct Walk<'a, S, A, D, T> {
    ring: S,
    steps: &'a Matrix<A>,
    totals: Vector<D>,
    dead_ends: Vector<D>,
    /// How much of a row's steps leads to those.
    into_dead_ends: Vector<T>,
}

impl<S: Semiring<T, A, T>, A: Scalar, D: Scalar, T: Real> Walk<'_, S, A, D, T> {
    fn ranks(
        &self,
        teleport: Option<&Vector<T>>,
        options: &PageRankOptions,
    ) -> Result<(Vector<T>, Convergence)> {
        options.validate()?;
        teleport.map_or(Ok(()), check_teleport)?;
        let damping = options.damping;
        let n = self.steps.rows();
        // Jumps go to every row evenly, or else as the teleport vector says.
        let evenly = if teleport.is_some() { 0.0 } else { 1.0 / n as f64 };
        let add_teleport = |ranks: &mut Vector<T>, jumps: f64| match teleport {
            Some(to) => ranks.accumulate(op::plus).assign(to.map(|part| part * jumps.cast::<T>())),
            None => Ok(()),
        };
        let jumps_to_dead_ends = match teleport {
            Some(to) => to.intersect(&self.dead_ends, op::first).reduce(Plus)?.cast(),
            None => self.dead_ends.count()? as f64 * evenly,
        };
        let has_edges_to_dead_ends = !self.into_dead_ends.is_empty()?;

        let mut shares = Vector::new(&self.steps.context(), n)?;
        let mut ranks = Vector::new(&self.steps.context(), n)?;
        ranks.fill(evenly.cast())?;
        add_teleport(&mut ranks, 1.0)?;
        // The rank at the dead ends, all of which jumps.
        let mut stranded = jumps_to_dead_ends;
        let step = |ranks: &Vector<T>, next: &mut Vector<T>| {
            shares.assign(ranks.intersect(&self.totals, |rank, total| {
                rank * damping.cast::<T>() / total.eq(D::ZERO).select(D::ONE, total).cast::<T>()
            }))?;
            let to_dead_ends = shares.intersect(&self.into_dead_ends, op::times);
            let to_dead_ends =
                has_edges_to_dead_ends.then(|| to_dead_ends.reduce_later(Plus)).transpose()?;
            // next = jumps + shares plus.first A
            let jumps = 1.0 - damping + damping * stranded;
            next.vxm_from((jumps * evenly).cast(), self.ring, &shares, self.steps)?;
            add_teleport(next, jumps)?;
            let walked = to_dead_ends.map_or(Ok(T::ZERO), Pending::get)?;
            stranded = jumps_to_dead_ends * jumps + walked.cast::<f64>();
            Ok(())
        };
        let iteration = ranks.iteration(options.tolerance.unwrap_or(T::DEFAULT_TOLERANCE));
        let convergence = match options.stops_early {
            true => iteration.at_most(options.max_iterations, step)?,
            false => iteration.exactly(options.max_iterations, step)?,
        };
        Ok((ranks, convergence))
    }
}

fn check_teleport<T: Real>(teleport: &Vector<T>) -> Result<()> {
    // A NaN fails the first comparison.
    match teleport.reduce(LeastOrNan)? >= T::ZERO && teleport.reduce(Plus)? < T::GREATEST {
        true => Ok(()),
        false => invalid("teleport", "its values must be finite, and not negative"),
    }
}

/// Ranks the vertices, ignoring weights. An iteration takes O(vertices + edges), and one device
/// gives the same bits on every run.
///
/// # Errors
/// The device fails. Running out of iterations is no error; see [`Ranks::converged`].
///
/// ```
/// use semira::{Graph, Orientation, pagerank};
///
/// let ranks = pagerank(&Graph::from_edges(Orientation::Directed, [(0, 1), (1, 2)])?)?;
/// assert!(ranks.converged() && (ranks.get(2).unwrap() - 0.4744).abs() < 1e-4);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn pagerank(graph: &Graph) -> Result<Ranks> {
    pagerank_with(graph, &PageRankOptions::default())
}

/// [`pagerank()`] with options.
pub fn pagerank_with(graph: &Graph, options: &PageRankOptions) -> Result<Ranks> {
    prepare_pagerank(graph, options)?.compute()?.fetch()
}

/// The first stage of [`pagerank_with`].
pub fn prepare_pagerank<'g>(
    graph: &'g Graph,
    options: &PageRankOptions,
) -> Result<Prepared<'g, Ranks>> {
    query(graph, options.clone())?.prepare(&options.device)
}

fn query(graph: &Graph, options: PageRankOptions) -> Result<Query<'_, Ranks>> {
    options.validate()?;
    Ok(Query::new(graph, Work::Passes(options.expected_iterations()), move |context| match options
        .precision_on(context)
    {
        Precision::F32 => place::<f32>(graph, context, options.clone()),
        Precision::F64 => place::<f64>(graph, context, options.clone()),
    }))
}

enum Weights<T> {
    Ignored,
    /// As a graph keeps them, which spares a copy of twice the size.
    Small(Matrix<u32>),
    Real(Matrix<T>),
}

fn place<'g, T: Real>(
    graph: &'g Graph,
    context: &Context,
    options: PageRankOptions,
) -> Result<Stages<'g, Ranks>> {
    let adjacency = graph.adjacency(context)?;
    adjacency.transpose()?;
    if options.weighted
        && size_of::<T>() == 4
        && matches!(graph.weight_range()?, WeightRange::Real(..))
    {
        let positive =
            graph.weights::<f64>(&Context::cpu())?.select(|_, _, weight| weight.gt(0.0))?;
        if positive.reduce(Min)? < f32::MIN_POSITIVE.into() {
            return invalid("weight", "one is too small for PageRank in f32");
        }
    }
    let weights = match options.weighted.then(|| graph.weight_range()).transpose()? {
        None => Weights::Ignored,
        Some(WeightRange::Integer(0.., most)) if most <= u32::MAX.into() => {
            Weights::Small(graph.weights(context)?)
        }
        Some(_) => Weights::Real(graph.weights::<T>(context)?),
    };
    let normalised = |listed: &Vec<(VertexId, f64)>| {
        let total: f64 = listed.iter().map(|(_, weight)| weight).sum();
        let entries =
            listed.iter().map(|(id, weight)| Ok((graph.row(id)?, (weight / total).cast())));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        Vector::<T>::from_tuples(context, graph.vertex_count(), &entries, op::plus)
    };
    let teleport = options.teleport.as_ref().map(normalised).transpose()?;
    let compute = move || match &weights {
        Weights::Small(weights) => ranks_by_weight(weights, teleport.as_ref(), &options),
        Weights::Real(weights) => weighted_pagerank_ranks(weights, teleport.as_ref(), &options),
        Weights::Ignored => pagerank_ranks(&adjacency, teleport.as_ref(), &options),
    };
    Ok(Stages::new(compute, |found| Ranks::fetch(graph, found)))
}

pub(crate) struct PageRank;

impl Algorithm for PageRank {
    fn description(&self) -> Description {
        let description = Description::new("pagerank", "Rank the vertices")
            .meaning(
                "Unweighted unless asked. The rank of a vertex without edges goes where the jumps \
                 do, and ranks sum to 1. It stops when the L1 change falls below the tolerance, or \
                 after the most iterations, and says which. One device gives the same bits on \
                 every run. An iteration is a pass over the edges. Rankings from each source go in \
                 batches, and list only the vertices that a source reaches.",
            )
            .example("snap:web-Google --top 20")
            .example("links.txt.gz --output ranks.jsonl")
            .example("purchases.csv --each-source customers.txt --top 5 --output offers.csv")
            .ranking();
        PageRankOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        PageRankOptions::of(settings).validate()
    }

    fn answers_by_vertex(&self, settings: &Settings) -> bool {
        !settings.has("each-source")
    }

    fn runs_distributed(&self, settings: &Settings) -> bool {
        !settings.has("each-source")
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let options = PageRankOptions::of(settings);
        let should_converge = options.stops_early;
        if !settings.has("each-source") {
            return Ok(query(graph, options)?
                .map(move |ranks| ranks.table(graph, "rank", should_converge)));
        }
        let top = settings.wanted_top().unwrap_or(each_source::USUAL_TOP);
        Ok(each_source::query(graph, settings.vertices("each-source"), top, options)?.map(
            move |rankings| {
                let table = Table::of_pairs(["source", "vertex", "rank"], &rankings)?;
                Ok(with_convergence(table, rankings.convergence(), should_converge))
            },
        ))
    }
}
