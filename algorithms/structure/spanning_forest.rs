//! A minimum spanning forest: the lightest edges that connect what the graph connects.
//!
//! In a round of Borůvka's method (1926), every tree takes the lightest edge that leaves it, which
//! at least halves their number. Equal weights are ordered by their ends, so the choices close no
//! cycle, and every device finds the same forest. Directions are ignored.

use super::common::distance::{Distance, with_distances};
use super::common::options::{invalid, options};
use super::common::weights::least_weight;
use super::components::component_labels;
use petgraph::unionfind::UnionFind;
use semira::algebra::{Min, Scalar, op};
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

/// The entries that are the least among those of their row's tree. Every row and column that has
/// entries must be in a tree that has some.
fn least_in_trees<T: Scalar>(edges: &Matrix<T>, trees: &Vector<u32>) -> Result<Matrix<T>> {
    let vector = || Vector::new(&edges.context(), edges.rows());
    let mut by_row = vector()?;
    let mut by_tree = vector()?;
    by_row.target().reduce_rows(Min, edges)?;
    by_tree.accumulate(op::min).scatter(Min, &by_row, trees)?;
    by_row.assign(trees.look_up(&by_tree))?;
    edges.select_by_key(&by_row, &by_row, |_, _, value, least, _| value.eq(least))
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
    if T::IS_REAL {
        least_weight(weights)?;
    }
    if order.count()? < order.dimension() as u64 {
        return invalid("order", "every row needs a number");
    }
    let context = weights.context();
    let n = weights.rows();
    let mut forest = Matrix::new(&context, (n, n))?;
    let mut trees = Vector::indices(&context, n)?;
    let mut leaving = weights.clone();
    loop {
        leaving = leaving.select_by_key(&trees, &trees, |_, _, _, mine, theirs| mine.ne(theirs))?;
        if leaving.count() == 0 {
            return Ok(forest);
        }
        let lightest = least_in_trees(&leaving, &trees)?;
        let ends = lightest.map_by_key(order, order, |_, _, _, a, b| {
            a.min(b).cast::<u64>() * (1 << 32) + a.max(b).cast::<u64>()
        })?;
        let chosen = lightest.intersect(&least_in_trees(&ends, &trees)?, op::first)?;
        if chosen.count() == 0 {
            return invalid("weights", "the matrix is not symmetric");
        }
        forest = forest.union(&chosen, op::min)?.union(&chosen.transpose()?, op::min)?;
        trees = component_labels(&forest)?;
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
    Ok(Query::new(graph, Work::Passes(50.0), move |context| match range {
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
    let compute = move || spanning_forest_edges(&weights, &order)?.lower_triangle();
    let fetch = move |forest: Matrix<T>| {
        let by_id = |(a, b, weight)| {
            let a = graph.id(a)?;
            let b = graph.id(b)?;
            Some(if a < b { (a, b, convert(weight)) } else { (b, a, convert(weight)) })
        };
        let mut edges: Edges = forest.entries()?.into_iter().filter_map(by_id).collect();
        edges.sort_unstable_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));
        Forest::of(edges)
    };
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

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph)?.map(|Forest { edges, weight }| {
            let count = edges.len();
            let trees = graph.vertex_count() - count;
            let table =
                Table::by_pair(graph, edges.iter().map(|(a, b, _)| (a.clone(), b.clone())))?;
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
