//! PageRank (Brin and Page, 1998): the share of time that a random walk spends at each vertex.
//!
//! The walk follows an edge with probability `damping`, and otherwise jumps anywhere. From a
//! vertex without edges it always jumps. Power iteration finds the ranks, which sum to 1. Dividing
//! each rank by its degree first leaves a product that reads no matrix values.
//!
//! The host needs two sums: the rank that is stranded at dead ends, and the last change. Both are
//! queued ahead of a product and read while it runs, so a device need not idle while they
//! travel. The price is one product after the last iteration.

use super::options::invalid;
use super::query::{Prepared, Stages};
use super::{PageRankOptions, Precision};
use semira::algebra::{Max, Min, Plus, PlusFirst, PlusPair, PlusTimes, Scalar, Semiring, op};
use semira::{
    Context, Direction, Elementwise, Graph, Matrix, Pending, Result, Vector, VertexId,
    VertexValues, WeightRange, Work,
};
use serde::{Deserialize, Serialize};
use std::mem::swap;
use std::ops::Deref;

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

/// How an iteration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Convergence {
    /// The iterations that ran.
    pub iterations: u32,
    /// Whether the last one changed the ranks by less than the tolerance.
    pub converged: bool,
}

/// Each vertex's rank. It dereferences to [`VertexValues`], for `get` and `top`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranks {
    values: VertexValues<f64>,
    convergence: Convergence,
}

impl Ranks {
    /// The iterations that ran.
    pub fn iterations(&self) -> u32 {
        self.convergence.iterations
    }

    /// Whether the last iteration changed the ranks by less than the tolerance.
    pub fn converged(&self) -> bool {
        self.convergence.converged
    }
}

impl Deref for Ranks {
    type Target = VertexValues<f64>;

    fn deref(&self) -> &VertexValues<f64> {
        &self.values
    }
}

/// The ranks of an adjacency matrix's rows, on its device and in `T`. Jumps go to the rows of
/// `teleport`, whose values must sum to 1, or else anywhere. Of the options, only the damping and
/// the rule for stopping count.
pub fn pagerank_ranks<T: Real, A: Scalar>(
    adjacency: &Matrix<A>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    let (context, n) = (adjacency.context(), adjacency.rows());
    let (degrees, mut edges) = (adjacency.row_lengths()?, Vector::<u32>::new(&context, n)?);
    let (dead_ends, mut into_dead_ends) = (zeros_of(&degrees)?, Vector::new(&context, n)?);
    edges.mxv(PlusPair, adjacency, &dead_ends)?;
    into_dead_ends.assign(edges.cast::<T>())?;
    iterate(
        Walk { ring: PlusFirst, steps: adjacency, degrees, dead_ends, into_dead_ends },
        teleport,
        options,
    )
}

/// Like [`pagerank_ranks`], but the walk follows an edge in proportion to its weight.
///
/// # Errors
/// A weight is negative, or those of a row overflow `T`.
pub fn weighted_pagerank_ranks<T: Real>(
    weights: &Matrix<T>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    let (context, n) = (weights.context(), weights.rows());
    let (mut totals, mut degrees) = (Vector::new(&context, n)?, Vector::new(&context, n)?);
    totals.fill(T::ZERO)?;
    totals.accumulate(op::plus).reduce_rows(Plus, weights)?;
    if weights.reduce(Min)? < T::ZERO || totals.reduce(Max)? == T::GREATEST {
        return invalid("weight", "PageRank needs weights that are not negative, with finite sums");
    }
    let steps = weights.map_by_key(&totals, &totals, |_, _, weight, total, _| {
        total.eq(T::ZERO).select(T::ZERO, weight / total)
    })?;
    degrees.assign(totals.map(|total| total.ne(T::ZERO).cast::<u32>()))?;
    let (dead_ends, mut into_dead_ends) = (zeros_of(&degrees)?, Vector::new(&context, n)?);
    into_dead_ends.target().direction(Direction::Pull).mxv(PlusFirst, &steps, &dead_ends)?;
    iterate(
        Walk { ring: PlusTimes, steps: &steps, degrees, dead_ends, into_dead_ends },
        teleport,
        options,
    )
}

fn zeros_of(degrees: &Vector<u32>) -> Result<Vector<u32>> {
    let mut zeros = Vector::new(&degrees.context(), degrees.dimension())?;
    zeros.assign(degrees.select(|degree| degree.eq(0))).map(|()| zeros)
}

/// Rank moves by a product with `steps`, once it is divided by `degrees`.
struct Walk<'a, S, A, T> {
    ring: S,
    steps: &'a Matrix<A>,
    degrees: Vector<u32>,
    dead_ends: Vector<u32>,
    /// How much of a row's steps leads to those.
    into_dead_ends: Vector<T>,
}

fn iterate<T: Real, A: Scalar>(
    Walk { ring, steps, degrees, dead_ends, into_dead_ends }: Walk<impl Semiring<T, A, T>, A, T>,
    teleport: Option<&Vector<T>>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    options.validate()?;
    let (context, n) = (steps.context(), steps.rows());
    let (damping, tolerance) = (options.damping, options.tolerance.unwrap_or(T::DEFAULT_TOLERANCE));
    let vector = || Vector::<T>::new(&context, n);
    let (mut ranks, mut next, mut shares) = (vector()?, vector()?, vector()?);
    // What every row gets of the jumps, and what the teleport vector adds.
    let evenly = if teleport.is_some() { 0.0 } else { 1.0 / n as f64 };
    let add_jumps = |ranks: &mut Vector<T>, jumps: f64| match teleport {
        Some(to) => ranks.accumulate(op::plus).assign(to.map(|part| part * jumps.cast::<T>())),
        None => Ok(()),
    };
    let dead_part = match teleport {
        Some(to) => to.intersect(&dead_ends, op::first).reduce(Plus)?.cast(),
        None => dead_ends.count()? as f64 * evenly,
    };
    let any_are_reached = !into_dead_ends.is_empty()?;

    ranks.fill(evenly.cast())?;
    add_jumps(&mut ranks, 1.0)?;
    let (mut stranded, mut change) = (dead_part, None);
    let is_small = |change: Option<Pending<T>>| -> Result<bool> {
        Ok(change
            .map(Pending::get)
            .transpose()?
            .is_some_and(|change| change.cast::<f64>() < tolerance))
    };
    for iterations in 0..options.max_iterations {
        shares.assign(ranks.intersect(&degrees, |rank, degree| {
            rank * damping.cast::<T>() / degree.max(1).cast::<T>()
        }))?;
        let lost = shares.intersect(&into_dead_ends, op::times);
        let lost = any_are_reached.then(|| lost.reduce_later(Plus)).transpose()?;
        // next = jumps + shares plus.first A
        let jumps = 1.0 - damping + damping * stranded;
        next.vxm_from((jumps * evenly).cast(), ring, &shares, steps)?;
        add_jumps(&mut next, jumps)?;

        if is_small(change)? && options.stops_early {
            return Ok((ranks, Convergence { iterations, converged: true }));
        }
        change = Some(next.intersect(&ranks, |new, old| (new - old).abs()).reduce_later(Plus)?);
        stranded = dead_part * jumps + lost.map_or(Ok(T::ZERO), Pending::get)?.cast::<f64>();
        swap(&mut ranks, &mut next);
    }
    Ok((ranks, Convergence { iterations: options.max_iterations, converged: is_small(change)? }))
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
    const USUAL_ITERATIONS: u32 = 30;

    options.validate()?;
    let most = if options.stops_early { USUAL_ITERATIONS } else { u32::MAX };
    let work = Work::Passes(options.max_iterations.min(most).into());
    let (device, options) = (&options.device, options.clone());
    Prepared::new(graph, (device, work), move |context| {
        let native = if context.supports_f64() { Precision::F64 } else { Precision::F32 };
        match options.precision.unwrap_or(native) {
            Precision::F32 => prepare_in::<f32>(graph, context, options.clone()),
            Precision::F64 => prepare_in::<f64>(graph, context, options.clone()),
        }
    })
}

fn prepare_in<'g, T: Real>(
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
    let weights = options.weighted.then(|| graph.weights::<T>(context)).transpose()?;
    let normalised = |listed: &Vec<(VertexId, f64)>| {
        let total: f64 = listed.iter().map(|(_, weight)| weight).sum();
        let entries =
            listed.iter().map(|(id, weight)| Ok((graph.row(id)?, (weight / total).cast())));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        Vector::<T>::from_tuples(context, graph.vertex_count(), &entries, op::plus)
    };
    let teleport = options.teleport.as_ref().map(normalised).transpose()?;
    let compute = move || match &weights {
        Some(weights) => weighted_pagerank_ranks(weights, teleport.as_ref(), &options),
        None => pagerank_ranks(&adjacency, teleport.as_ref(), &options),
    };
    Ok(Stages::new(compute, |(ranks, convergence)| {
        Ok(Ranks { values: graph.fetch(ranks, T::cast)?, convergence })
    }))
}
