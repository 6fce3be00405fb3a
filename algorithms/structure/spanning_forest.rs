//! A minimum spanning forest: the lightest edges that connect what the graph connects.
//!
//! In a round of Borůvka's method (1926), every tree takes the lightest edge that leaves it, which
//! at least halves their number. Equal weights are ordered by their ends, so the choices close no
//! cycle, and every device finds the same forest. Directions are ignored.

mod boruvka;

use super::common;
use super::components::component_labels;
use boruvka::{Chosen, LOW_HALF, pair};
use common::distance::{Distance, with_distances};
use common::options::{invalid, options};
use petgraph::unionfind::UnionFind;
use semira::algebra::{AnyFirst, AnySecond, Plus, Scalar, op};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{
    Context, Elementwise, Error, Graph, Matrix, Result, Vector, VertexId, WeightRange, Work,
};
use serde::{Deserialize, Serialize};

options! {
    /// Options for [`spanning_forest_with`].
    ForestOptions {}
}

/// The edges of a spanning forest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Edges", into = "Edges")]
pub struct Forest {
    edges: Edges,
    weight: Distance,
}

type Edges = Vec<(VertexId, VertexId, Distance)>;

impl Forest {
    fn of(edges: Edges) -> Result<Self> {
        let integer = |edge: &(_, _, Distance)| match edge.2 {
            Distance::Integer(weight) => Some(i128::from(weight)),
            Distance::Real(_) => None,
        };
        let (weight, scalar) = match edges.iter().map(integer).sum::<Option<i128>>() {
            Some(total) => (total.try_into().ok().map(Distance::Integer), "i64"),
            None => {
                let total: f64 = edges.iter().map(|edge| edge.2.to_f64()).sum();
                (total.is_finite().then_some(Distance::Real(total)), "f64")
            }
        };
        Ok(Self { weight: weight.ok_or(Error::DistanceOverflow { scalar })?, edges })
    }

    /// Each edge's lesser id, greater id and weight, in that order.
    pub fn edges(&self) -> &[(VertexId, VertexId, Distance)] {
        &self.edges
    }

    /// The total weight.
    pub fn weight(&self) -> Distance {
        self.weight
    }
}

#[doc(hidden)]
impl TryFrom<Edges> for Forest {
    type Error = Error;

    fn try_from(edges: Edges) -> Result<Self> {
        let mut ids: Vec<_> = edges.iter().flat_map(|(a, b, _)| [a, b]).collect();
        ids.sort_unstable();
        let mut trees = UnionFind::new(ids.len());
        let place = |id| ids.partition_point(|&other| other < id);
        let is_forest = edges.is_sorted_by_key(|(a, b, _)| (a, b))
            && edges.iter().all(|(a, b, _)| a < b && trees.union(place(a), place(b)));
        if is_forest {
            Self::of(edges)
        } else {
            invalid("edges", "they must ascend, and close no cycle")
        }
    }
}

impl From<Forest> for Edges {
    fn from(forest: Forest) -> Self {
        forest.edges
    }
}

/// The forest of a symmetric matrix of weights, as a symmetric matrix. `order` gives each row a
/// number of its own, by which ties are broken.
///
/// # Errors
/// A weight is NaN, a row has no number, or the matrix proves not to be symmetric.
pub fn spanning_forest_edges<T: Scalar>(
    weights: &Matrix<T>,
    order: &Vector<u32>,
) -> Result<Matrix<T>> {
    let Chosen { ends, weights: chosen } = boruvka::choose(weights, order)?;
    let selection = |places: u32| {
        let mut rows = Vector::new(&ends.context(), ends.dimension())?;
        rows.assign(ends.map(|ends| (ends >> places & LOW_HALF).cast::<u32>()))?;
        Matrix::selection(&rows, ends.dimension())
    };
    let to = Matrix::product(AnyFirst, &chosen.to_diagonal()?, &selection(0)?)?;
    let one_way = Matrix::product(AnySecond, selection(32)?.t(), &to)?;
    let forest = one_way.union(&one_way.transpose()?, op::min)?;
    let confirmed = forest.intersect(weights, op::eq)?.select(|_, _, is_same| is_same)?;
    let joined = component_labels(weights)?
        .map_indexed(|root, row| root.ne(row).cast::<u64>())
        .reduce(Plus)?;
    match confirmed.count() == 2 * joined {
        true => Ok(forest),
        false => invalid("weights", "the matrix is not symmetric"),
    }
}

/// A minimum spanning forest, in O(edges log vertices) and a little more for its trees. An edge
/// without a weight weighs 1, and of two opposite edges the lighter counts.
///
/// # Errors
/// The weight column could not be read, the total overflows, or the device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::spanning_forest(&graph)?.edges().len(), 33);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn spanning_forest(graph: &Graph) -> Result<Forest> {
    spanning_forest_with(graph, &ForestOptions::default())
}

/// [`spanning_forest()`] with options.
pub fn spanning_forest_with(graph: &Graph, options: &ForestOptions) -> Result<Forest> {
    prepare_spanning_forest(graph, options)?.compute()?.fetch()
}

/// The first stage of [`spanning_forest_with`].
pub fn prepare_spanning_forest<'g>(
    graph: &'g Graph,
    options: &ForestOptions,
) -> Result<Prepared<'g, Forest>> {
    query(graph)?.prepare(&options.device)
}

fn query(graph: &Graph) -> Result<Query<'_, Forest>> {
    let range = graph.weight_range()?;
    Ok(Query::new(graph, Work::Passes(10.0), move |context| match range {
        WeightRange::Integer(0.., most) if most <= u32::MAX.into() => {
            place(graph, context, |weight: u32| Distance::Integer(weight.into()))
        }
        WeightRange::Integer(..) => place(graph, context, Distance::Integer),
        _ => place(graph, context, Distance::Real),
    }))
}

fn place<'g, T: Scalar>(
    graph: &'g Graph,
    context: &Context,
    convert: fn(T) -> Distance,
) -> Result<Stages<'g, Forest>> {
    let mut weights = graph.weights::<T>(context)?;
    let order = graph.positions(context)?;
    if !weights.is_known_symmetric() {
        weights = weights.union(&weights.transpose()?, op::min)?;
    }
    let compute = move || {
        let Chosen { ends, weights } = boruvka::choose(&weights, &order)?;
        let first = ends.map(|ends| (ends >> 32).cast::<u32>()).look_up(&order);
        let second = ends.map(|ends| (ends & LOW_HALF).cast::<u32>()).look_up(&order);
        let mut positions = Vector::new(&ends.context(), ends.dimension())?;
        positions.assign(first.intersect(second, |a, b| pair(a.min(b), a.max(b))))?;
        Ok((positions, weights))
    };
    let fetch =
        move |(positions, weights)| Forest::of(graph.fetch_edges(positions, weights, convert)?);
    Ok(Stages::new(compute, fetch))
}

pub(crate) struct SpanningForest;

impl Algorithm for SpanningForest {
    fn description(&self) -> Description {
        Description::new("spanning-forest", "Find a minimum spanning forest, ignoring directions")
            .meaning(
                "Equal weights are ordered by their ids, so every device finds the same forest.",
            )
            .example("rome99.gr --output forest.csv")
    }

    fn uses_weights(&self, _: &Settings) -> bool {
        true
    }

    fn answers_by_vertex(&self, _: &Settings) -> bool {
        false
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph)?.map(|Forest { edges, weight }| {
            let count = edges.len();
            let trees = graph.vertex_count() - count;
            let table =
                Table::by_pair(graph, edges.iter().map(|(a, b, _)| (a, b)))?.ignoring_directions();
            Ok(with_distances(table, graph, "weight", edges.iter().map(|edge| Some(edge.2)))?
                .with_line(
                    "result",
                    format!("{count} edges in {trees} trees, of total weight {weight}"),
                )
                .with_figure("forest_edges", count)
                .with_figure("trees", trees)
                .with_figure("total_weight", weight))
        }))
    }
}
