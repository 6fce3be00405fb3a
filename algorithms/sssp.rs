//! Single-source shortest paths: the least total weight from a source to each vertex.
//!
//! Distances are the fixpoint of `d = min(d, d min.plus A)`. The core relaxes near vertices first,
//! as in the delta-stepping of Meyer and Sanders (2003), with a step that it finds by itself. With
//! negative weights the rounds are Bellman and Ford's, and one that still improves after every
//! simple path has been tried proves a negative cycle.

use super::query::{Prepared, device_option};
use semira::algebra::{Max, Min, MinPlus, Scalar, Semiring, Var, semiring};
use semira::{
    Context, Device, Elementwise, Error, Graph, Matrix, Result, Vector, VertexId, VertexValues,
    WeightRange, Work,
};
use std::any::type_name;
use std::fmt;

/// The length of a shortest path: exact if the weights are integers, and real otherwise.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Distance {
    /// A sum of integer weights.
    Integer(i64),
    /// A sum of real weights.
    Real(f64),
}

impl Distance {
    /// The distance as a real, rounded if it is an integer past 2^53.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => real.fmt(f),
        }
    }
}

/// Each reachable vertex's distance. The source's is 0.
pub type Distances = VertexValues<Distance>;

/// Options for [`sssp_with`].
#[derive(Clone, Debug, Default)]
pub struct SsspOptions {
    device: Device,
}

device_option!(SsspOptions);

/// The distances from row `source` of a matrix of weights, on its device.
///
/// # Errors
/// [`Error::NegativeCycle`], or [`Error::DistanceOverflow`] if a distance reaches a bound of `T`.
pub fn sssp_distances<T: Scalar>(weights: &Matrix<T>, source: u32) -> Result<Vector<T>> {
    let least_weight = if T::LEAST < T::ZERO { weights.reduce(Min)? } else { T::ZERO };
    let distances = if least_weight < T::ZERO {
        let is_real = 0.5.cast::<T>() != T::ZERO;
        match in_rounds(MinPlus, weights, source, least_weight) {
            // Rounding can make a cycle of weight zero look negative. A true one survives a margin.
            Err(Error::NegativeCycle) if is_real => {
                let margin: T =
                    if size_of::<T>() == 4 { f32::EPSILON.cast() } else { f64::EPSILON.cast() };
                let cautious = semiring(Min, |d: Var<T, 0>, w: Var<T, 1>| {
                    d + w + (d.abs() + w.abs()) * margin
                });
                in_rounds(cautious, weights, source, least_weight)?
            }
            outcome => outcome?,
        }
    } else {
        let (mut distances, mut frontier) = start(weights, source)?;
        distances.fixpoint(&mut frontier).relax(MinPlus, weights)?;
        distances
    };
    // Sums saturate, so an overflow shows as a bound of the type.
    if distances.reduce(Max)? == T::GREATEST
        || least_weight < T::ZERO && distances.reduce(Min)? == T::LEAST
    {
        return Err(Error::DistanceOverflow { scalar: type_name::<T>() });
    }
    Ok(distances)
}

/// No distances yet, and the source as the frontier.
fn start<T: Scalar>(weights: &Matrix<T>, source: u32) -> Result<(Vector<T>, Vector<T>)> {
    let (context, n) = (weights.context(), weights.rows());
    Ok((Vector::new(&context, n)?, Vector::from_entries(&context, n, &[(source, T::ZERO)])?))
}

/// Bellman and Ford's rounds, in batches with a look for a negative cycle after each.
fn in_rounds<T: Scalar>(
    semiring: impl Semiring<T, T, T>,
    weights: &Matrix<T>,
    source: u32,
    least_weight: T,
) -> Result<Vector<T>> {
    let (mut distances, mut frontier) = start(weights, source)?;
    let (n, negative) = (weights.rows() as u64, weights.select(|_, _, w| w.lt(T::ZERO))?.count());
    // No simple path is lighter than half of this, which leaves room for rounding.
    let floor = least_weight.cast::<f64>() * 2.0 * negative.min(n) as f64;
    let (mut rounds, mut batch) = (0, 4);
    while !frontier.is_empty()? {
        let has_tried_every_path = rounds >= n;
        distances.fixpoint(&mut frontier).max_rounds(batch).relax(semiring, weights)?;
        if has_tried_every_path
            || distances.reduce(Min)?.cast::<f64>() < floor
            || distances.get(source)? < Some(T::ZERO)
        {
            return Err(Error::NegativeCycle);
        }
        (rounds, batch) = (rounds + batch, (2 * batch).min(256));
    }
    Ok(distances)
}

/// The least total weight from `source` to each vertex that it can reach. An edge without a weight
/// weighs 1. It takes about O(vertices + edges), and with negative weights up to their product.
///
/// # Errors
/// `source` is not in the graph, the weight column could not be read, a negative cycle is
/// reachable, an integer distance reaches a bound of `i64`, or the device fails.
///
/// ```
/// use semira::{Graph, Orientation, algorithms::Distance, sssp};
///
/// let graph = Graph::from_weighted_edges(Orientation::Directed, [(0, 1, 4), (1, 2, 1), (0, 2, 9)])?;
/// assert_eq!(sssp(&graph, 0)?.get(2), Some(Distance::Integer(5)));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn sssp(graph: &Graph, source: impl Into<VertexId>) -> Result<Distances> {
    sssp_with(graph, source, &SsspOptions::default())
}

/// [`sssp()`] with options.
pub fn sssp_with(
    graph: &Graph,
    source: impl Into<VertexId>,
    options: &SsspOptions,
) -> Result<Distances> {
    prepare_sssp(graph, source, options)?.compute()?.fetch()
}

/// The first stage of [`sssp_with`].
pub fn prepare_sssp<'g>(
    graph: &'g Graph,
    source: impl Into<VertexId>,
    options: &SsspOptions,
) -> Result<Prepared<'g, Distances>> {
    const PASSES: f64 = 6.0;

    let (source, range) = (graph.row(source)?, graph.weight_range()?);
    let context = graph.context_for(&options.device, Work::Passes(PASSES))?;
    let longest_path = |weight: i64| weight.saturating_mul(graph.vertex_count() as i64);
    match range {
        WeightRange::Integer(0.., most) if longest_path(most) < u32::MAX.into() => {
            prepare_in(graph, context, source, |distance: u32| Distance::Integer(distance.into()))
        }
        WeightRange::Integer(..) => prepare_in(graph, context, source, Distance::Integer),
        _ => prepare_in(graph, context, source, Distance::Real),
    }
}

fn prepare_in<T: Scalar>(
    graph: &Graph,
    context: Context,
    source: u32,
    convert: fn(T) -> Distance,
) -> Result<Prepared<'_, Distances>> {
    let weights = graph.weights::<T>(&context)?;
    let compute = move || sssp_distances(&weights, source);
    Ok(Prepared::new(context, compute, move |distances| graph.fetch(distances, convert)))
}
