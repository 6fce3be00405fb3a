//! Weakly connected components: the vertices that reach each other if directions are ignored.
//!
//! Every edge joins the trees of its two ends. The core joins a few edges of each vertex first, and
//! then passes over the vertices of the largest tree, whose edges can bring it nothing that their
//! other ends will not (Afforest; Sutton, Ben-Nun and Barak, 2018).

use super::common::options::options;
use super::common::partition::Partition;
use semira::algebra::{And, Min, Scalar};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, Trees, Vector, Work};

options! {
    /// Options for [`components_with`].
    ComponentOptions {}
}

/// The least row in each row's weakly connected component.
pub fn component_labels<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    trees_of(adjacency).map(Trees::into_roots)
}

fn trees_of<A: Scalar>(adjacency: &Matrix<A>) -> Result<Trees> {
    let mut trees = Trees::new(&adjacency.context(), adjacency.rows())?;
    trees.join(adjacency)?;
    Ok(trees)
}

/// Labels each vertex with the least id in its weakly connected component, in about
/// O(vertices + edges).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::components(&graph)?.sizes(), [(1.into(), 34)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn components(graph: &Graph) -> Result<Partition> {
    components_with(graph, &ComponentOptions::default())
}

/// [`components()`] with options.
pub fn components_with(graph: &Graph, options: &ComponentOptions) -> Result<Partition> {
    prepare_components(graph, options)?.compute()?.fetch()
}

/// The first stage of [`components_with`].
pub fn prepare_components<'g>(
    graph: &'g Graph,
    options: &ComponentOptions,
) -> Result<Prepared<'g, Partition>> {
    query(graph).prepare(&options.device)
}

fn query(graph: &Graph) -> Query<'_, Partition> {
    Query::new(graph, Work::Passes(1.0), |context| {
        let adjacency = graph.adjacency(context)?;
        let positions = graph.positions(context)?;
        let rows_follow_ids =
            positions.map_indexed(|position, row| position.eq(row)).reduce(And)?;
        let compute = move || {
            let trees = trees_of(&adjacency)?;
            if rows_follow_ids {
                return Ok(trees.into_roots());
            }
            let mut labels = Vector::new(&adjacency.context(), adjacency.rows())?;
            labels.assign(trees.roots().look_up(&trees.reduce(Min, &positions)?))?;
            Ok(labels)
        };
        Ok(Stages::new(compute, |labels| graph.fetch_vertices(labels).map(Partition)))
    })
}

pub(crate) struct Components;

impl Algorithm for Components {
    fn description(&self) -> Description {
        Description::new("components", "Find the weakly connected components")
            .meaning("A label is the least id in its component.")
            .example("snap:email-Enron --top 5")
            .example("links.csv --output parts.csv")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|labels| labels.table(graph, ["component", "components"])))
    }
}
