//! Single-source shortest paths: the least total weight from a source to each vertex.
//!
//! Distances are the fixpoint of `d = min(d, d min.plus A)`. The core relaxes near vertices first,
//! as in the delta-stepping of Meyer and Sanders (2003), with a step that it finds by itself. With
//! negative weights the rounds are Bellman and Ford's, unless the graph has no cycle: then one
//! sweep in topological order is enough.

mod bellman_ford;
mod real_weights;

use super::common;
use common::distance::{Distance, with_distances};
use common::generations::Generations;
use common::options::{checked, invalid, options};
use common::search::{Request, Search, as_positions, ids_of, rows_of, start, zeros_at};
use common::weights::least_weight;
use semira::algebra::{Max, Min, MinIndex, MinPlus, Scalar, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Prepared, Query, Settings, Stages, Table,
};
use semira::{
    Context, Direction, Elementwise, Error, Graph, Layers, Matrix, Result, Sweep, Vector, VertexId,
    WeightRange, Work,
};
use serde::Deserializer;
use std::any::type_name;

/// Each reachable vertex's distance.
pub type Distances = Search<Distance>;

options! {
    /// Options for [`sssp_with`].
    SsspOptions {
        parents: bool = false,
        #[serde(deserialize_with = "max_distance")]
        max_distance: Option<Distance> = None,
    }
}

impl SsspOptions {
    /// Also finds a tree, for [`Search::parents`] and [`Search::path_to`].
    pub fn parents(self) -> Self {
        Self { parents: true, ..self }
    }

    /// Leaves out the vertices that are farther than this, which must not be negative.
    pub fn max_distance(self, distance: impl Into<Distance>) -> Self {
        Self { max_distance: Some(distance.into()), ..self }
    }
}

fn check_max_distance(limit: &Option<Distance>) -> Result<()> {
    match limit.filter(|limit| !(0.0..).contains(&limit.to_f64())) {
        Some(limit) => invalid("maximum distance", format!("{limit} is not zero or more")),
        None => Ok(()),
    }
}

fn max_distance<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Distance>, D::Error> {
    checked(deserializer, check_max_distance)
}

/// The distances from the nearest of some rows of a matrix of weights, on its device. Rows farther
/// than `limit` have none.
///
/// # Errors
/// [`Error::NegativeCycle`], or [`Error::DistanceOverflow`] if a distance reaches a bound of `T`.
/// No weight may be NaN, and nor may the limit.
pub fn sssp_distances<T: Scalar>(
    weights: &Matrix<T>,
    sources: &[u32],
    limit: Option<T>,
) -> Result<Vector<T>> {
    if limit.is_some_and(|limit| limit.cast::<f64>().is_nan()) {
        return invalid("maximum distance", "it is not a number");
    }
    let has_negative = T::IS_SIGNED && least_weight(weights)? < T::ZERO;
    without_overflow(within(relaxed(weights, has_negative, sources, limit)?, limit)?)
}

/// The distances, perhaps saturated. With negative weights, those beyond the limit are there too.
fn relaxed<T: Scalar>(
    weights: &Matrix<T>,
    has_negative: bool,
    sources: &[u32],
    limit: Option<T>,
) -> Result<Vector<T>> {
    if T::IS_SIGNED && has_negative {
        let mut seeds = zeros_at(&weights.context(), weights.rows(), sources)?;
        let generations = Generations::of(weights)?;
        if !generations.has_cycle()? {
            seeds.sweep(&Layers::new(&generations.numbers)?, Sweep::Forward, MinPlus, weights)?;
            return Ok(seeds);
        }
        if T::IS_REAL {
            return real_weights::distances(weights, &seeds);
        }
        return bellman_ford::distances(weights, &seeds);
    }
    let (mut distances, mut frontier) = start(weights, sources)?;
    let bound = limit.unwrap_or(T::GREATEST);
    distances.fixpoint(&mut frontier).relax_within(bound, MinPlus, weights)?;
    Ok(distances)
}

fn within<T: Scalar>(mut distances: Vector<T>, limit: Option<T>) -> Result<Vector<T>> {
    if let Some(limit) = limit {
        let all = distances.copy()?;
        distances.assign(all.select(|distance| distance.le(limit)))?;
    }
    Ok(distances)
}

/// Sums saturate, so an overflow shows as a bound of the type.
fn without_overflow<T: Scalar>(distances: Vector<T>) -> Result<Vector<T>> {
    if distances.reduce(Max)? == T::GREATEST || T::IS_SIGNED && distances.reduce(Min)? == T::LEAST {
        return Err(Error::DistanceOverflow { scalar: type_name::<T>() });
    }
    Ok(distances)
}

/// For each row with a distance, a row before it on a shortest path from the same sources.
pub fn sssp_parents<T: Scalar>(
    weights: &Matrix<T>,
    sources: &[u32],
    distances: &Vector<T>,
) -> Result<Vector<u32>> {
    let context = weights.context();
    let n = weights.rows();
    let mut roots = Vector::new(&context, n)?;
    let mut parents = Vector::new(&context, n)?;
    let seeds = zeros_at::<u32>(&context, n, sources)?;
    roots.assign(seeds.intersect(distances.select(|distance| distance.eq(T::ZERO)), op::first))?;
    let tight = weights.select_by_key(distances, distances, |_, _, weight, from, to| {
        from.saturating_add(weight).le(to)
    })?;
    if tight.select_by_key(distances, distances, |_, _, _, from, to| from.ge(to))?.count() == 0 {
        let outside = parents.masked(!roots.structure());
        outside.direction(Direction::Push).vxm(MinIndex, distances, &tight)?;
    } else {
        // Edges that bring a vertex no farther may form a cycle, which a search never closes.
        let mut tree = Vector::new(&context, n)?;
        tree.fixpoint(&mut roots.copy()?).visit(MinIndex, &tight)?;
        parents.masked(!roots.structure()).assign(&tree)?;
    }
    Ok(parents)
}

/// The least total weight from `source` to each vertex that it can reach. An edge without a weight
/// weighs 1. It takes about O(vertices + edges), and with negative weights and
/// cycles up to their product.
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
    sssp_from(graph, [source], options)
}

/// [`sssp_with`] from several sources at once. A vertex's distance is that from the nearest.
pub fn sssp_from(
    graph: &Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    options: &SsspOptions,
) -> Result<Distances> {
    prepare_sssp(graph, sources, options)?.compute()?.fetch()
}

/// The first stage of [`sssp_from`].
pub fn prepare_sssp<'g>(
    graph: &'g Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    options: &SsspOptions,
) -> Result<Prepared<'g, Distances>> {
    prepare(graph, &ids_of(sources), options)
}

fn prepare<'g>(
    graph: &'g Graph,
    sources: &[VertexId],
    options: &SsspOptions,
) -> Result<Prepared<'g, Distances>> {
    query(graph, sources, options.clone())?.prepare(&options.device)
}

fn query<'g>(
    graph: &'g Graph,
    sources: &[VertexId],
    options: SsspOptions,
) -> Result<Query<'g, Distances>> {
    const PASSES: f64 = 6.0;

    check_max_distance(&options.max_distance)?;
    let sources = rows_of(graph, sources)?;
    let range = graph.weight_range()?;
    let longest_path = move |weight: i64| weight.saturating_mul(graph.vertex_count() as i64);
    Ok(Query::new(graph, Work::Passes(PASSES), move |context| {
        let sources = sources.clone();
        match range {
            WeightRange::Integer(0.., most) if longest_path(most) < u32::MAX.into() => {
                place(graph, context, sources, &options, |distance: u32| {
                    Distance::Integer(distance.into())
                })
            }
            WeightRange::Integer(..) => place(graph, context, sources, &options, Distance::Integer),
            _ => place(graph, context, sources, &options, Distance::Real),
        }
    }))
}

fn place<'g, T: Scalar>(
    graph: &'g Graph,
    context: &Context,
    sources: Vec<u32>,
    options: &SsspOptions,
    convert: fn(T) -> Distance,
) -> Result<Stages<'g, Distances>> {
    let weights = graph.weights::<T>(context)?;
    let positions = options.parents.then(|| graph.positions(context)).transpose()?;
    let limit = options.max_distance.map(|limit| match limit {
        Distance::Integer(integer) => integer.cast(),
        Distance::Real(real) => real.cast(),
    });
    let has_negative = !matches!(
        graph.weight_range()?,
        WeightRange::Integer(0.., _) | WeightRange::Real(0.0.., _)
    );
    let compute = move || {
        // With negative weights, the path to a near vertex may lead through a far one.
        let distances = relaxed(&weights, has_negative, &sources, limit)?;
        let tree =
            |positions| as_positions(sssp_parents(&weights, &sources, &distances)?, positions);
        let parents = positions.as_ref().map(tree).transpose()?;
        let near = within(distances, limit)?;
        // 32 bits are chosen only where every path fits them.
        Ok((if size_of::<T>() == 4 { near } else { without_overflow(near)? }, parents))
    };
    Ok(Stages::new(compute, move |found| Search::fetch(graph, found, convert)))
}

fn max_distance_in(settings: &Settings) -> Option<Distance> {
    let exact = settings.integer("max-distance").map(Distance::Integer);
    exact.or(settings.real("max-distance").map(Distance::Real))
}

pub(crate) struct Sssp;

impl Algorithm for Sssp {
    fn description(&self) -> Description {
        let description = Description::new("sssp", "Find the least total weight from a source to each vertex")
            .meaning(
                "An edge without a weight weighs 1, and zero is a weight. Integer weights give \
                 exact distances; one that reaches a bound of `i64` is an error. Negative weights \
                 give right distances, and a reachable negative cycle is an error. A cycle of reals \
                 is negative if it is so by more than the last bit of each weight, so 0.3, -0.1 \
                 and -0.2 are not. One that is lighter by less than about 1e-30 of the weights on \
                 the way to it may go unseen.",
            )
            .example("flights.csv --source Lima --target Oslo --columns from,to,km")
            .example("rome99.gr --output -");
        let max_distance = "Leave out the vertices that are farther than this";
        Request::describe(description).parameter(
            Parameter::new("max-distance", ParameterKind::Number, max_distance).placeholder("D"),
        )
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        check_max_distance(&max_distance_in(settings))
    }

    fn uses_weights(&self, _: &Settings) -> bool {
        true
    }

    fn answers_by_vertex(&self, settings: &Settings) -> bool {
        !settings.flag("reached")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let request = Request::of(graph, settings)?;
        let options = SsspOptions {
            parents: request.needs_parents(),
            max_distance: max_distance_in(settings),
            ..SsspOptions::default()
        };
        Ok(query(graph, &request.sources, options)?.map(move |distances| {
            let cells = distances.all().map(|(_, distance)| distance);
            let table = with_distances(Table::by_vertex(graph), graph, "distance", cells)?;
            request.complete(table, "distance", &distances)
        }))
    }
}
