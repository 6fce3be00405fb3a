//! PageRank (Brin and Page, 1998): the share of time that a random walk spends at each vertex.
//!
//! The walk follows an edge with probability `damping`, and otherwise jumps anywhere. From a
//! vertex without edges it always jumps. Power iteration finds the ranks, which sum to 1. Dividing
//! each rank by its degree first leaves a product that reads no matrix values.
//!
//! The host needs two sums: the rank that is stranded at dead ends, and the last change. Both are
//! queued ahead of a product and read while it runs, so a device need not idle while they
//! travel. The price is one product after the last iteration.

use super::query::{Prepared, device_option};
use semira::algebra::{Plus, PlusFirst, PlusPair, Scalar};
use semira::{
    Context, Device, Elementwise, Error, Graph, Matrix, Pending, Result, Vector, VertexValues, Work,
};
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

/// The type that ranks are computed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

/// Options for [`pagerank_with`].
#[derive(Clone, Debug)]
pub struct PageRankOptions {
    device: Device,
    damping: f64,
    tolerance: Option<f64>,
    max_iterations: u32,
    stops_early: bool,
    precision: Option<Precision>,
}

impl Default for PageRankOptions {
    fn default() -> Self {
        let (device, tolerance, precision) = Default::default();
        Self { device, damping: 0.85, tolerance, max_iterations: 200, stops_early: true, precision }
    }
}

device_option!(PageRankOptions);

impl PageRankOptions {
    /// The probability of following an edge, from 0 to 1. The default is 0.85.
    #[must_use]
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// Stops once an iteration changes the ranks by less than this in all. The default is 1e-8,
    /// or 1e-6 in `f32`.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Stops after this many iterations at the latest. The default is 200.
    #[must_use]
    pub fn max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, stops_early: true, ..self }
    }

    /// Runs exactly this many iterations.
    #[must_use]
    pub fn iterations(self, iterations: u32) -> Self {
        Self { max_iterations: iterations, stops_early: false, ..self }
    }

    /// The default is `f64` on a device that has it.
    #[must_use]
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Checks the damping and the tolerance, as every run does.
    pub fn validate(&self) -> Result<()> {
        let invalid = |name, cause| Err(Error::InvalidArgument { name, cause });
        match self.tolerance {
            _ if !(0.0..=1.0).contains(&self.damping) => {
                invalid("damping", format!("{} is not from 0 to 1", self.damping))
            }
            Some(tolerance) if !(0.0..).contains(&tolerance) => {
                invalid("tolerance", format!("{tolerance} is not zero or more"))
            }
            _ => Ok(()),
        }
    }
}

/// How an iteration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Convergence {
    /// The iterations that ran.
    pub iterations: u32,
    /// Whether the last one changed the ranks by less than the tolerance.
    pub converged: bool,
}

/// Each vertex's rank. It dereferences to [`VertexValues`], for `get` and `top`.
#[derive(Clone, Debug)]
pub struct Ranks(VertexValues<f64>, Convergence);

impl Ranks {
    /// The iterations that ran.
    pub fn iterations(&self) -> u32 {
        self.1.iterations
    }

    /// Whether the last iteration changed the ranks by less than the tolerance.
    pub fn converged(&self) -> bool {
        self.1.converged
    }
}

impl Deref for Ranks {
    type Target = VertexValues<f64>;

    fn deref(&self) -> &VertexValues<f64> {
        &self.0
    }
}

/// The ranks of an adjacency matrix's rows, on its device and in `T`, whatever the options say of
/// those two.
pub fn pagerank_ranks<T: Real, A: Scalar>(
    adjacency: &Matrix<A>,
    options: &PageRankOptions,
) -> Result<(Vector<T>, Convergence)> {
    options.validate()?;
    let (context, n) = (adjacency.context(), adjacency.rows());
    let (damping, tolerance) = (options.damping, options.tolerance.unwrap_or(T::DEFAULT_TOLERANCE));
    let vector = || Vector::<T>::new(&context, n);
    let (mut ranks, mut next, mut shares) = (vector()?, vector()?, vector()?);
    let degrees = adjacency.row_lengths()?;

    let (mut dead_ends, mut edges_to_dead_ends) =
        (Vector::new(&context, n)?, Vector::<u32>::new(&context, n)?);
    dead_ends.assign(degrees.select(|degree| degree.eq(0)))?;
    edges_to_dead_ends.mxv(PlusPair, adjacency, &dead_ends)?;
    let (dead, any_are_reached) = (dead_ends.count()? as f64, !edges_to_dead_ends.is_empty()?);

    ranks.fill((1.0 / n as f64).cast())?;
    let (mut stranded, mut change) = (dead / n as f64, None);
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
        let lost = shares.intersect(&edges_to_dead_ends, |share, edges| share * edges.cast::<T>());
        let lost = any_are_reached.then(|| lost.reduce_later(Plus)).transpose()?;
        // next = jumps + shares plus.first A
        let jumps = (1.0 - damping + damping * stranded) / n as f64;
        next.vxm_from(jumps.cast(), PlusFirst, &shares, adjacency)?;

        if is_small(change)? && options.stops_early {
            return Ok((ranks, Convergence { iterations, converged: true }));
        }
        change = Some(next.intersect(&ranks, |new, old| (new - old).abs()).reduce_later(Plus)?);
        stranded = dead * jumps + lost.map_or(Ok(T::ZERO), Pending::get)?.cast::<f64>();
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
    let context = graph.context_for(&options.device, work)?;
    let native = if context.supports_f64() { Precision::F64 } else { Precision::F32 };
    match options.precision.unwrap_or(native) {
        Precision::F32 => prepare_in::<f32>(graph, context, options.clone()),
        Precision::F64 => prepare_in::<f64>(graph, context, options.clone()),
    }
}

fn prepare_in<T: Real>(
    graph: &Graph,
    context: Context,
    options: PageRankOptions,
) -> Result<Prepared<'_, Ranks>> {
    let adjacency = graph.adjacency(&context)?;
    adjacency.transpose()?;
    let compute = move || pagerank_ranks::<T, _>(&adjacency, &options);
    Ok(Prepared::new(context, compute, |(ranks, end)| Ok(Ranks(graph.fetch(ranks, T::cast)?, end))))
}
