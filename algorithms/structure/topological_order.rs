//! A topological order: the vertices in generations, so that every edge leads to a later one.
//!
//! The vertices that no edge enters are peeled off, again and again (Kahn, 1962). Each vertex that
//! is then left has an edge from another, so following those edges back finds a cycle.

use super::common::generations::Generations;
use super::common::options::{invalid, options};
use semira::algebra::{Min, Scalar};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{Elementwise, Error, Graph, Matrix, Result, Vector, VertexId, VertexValues, Work};
use std::collections::HashMap;

options! {
    /// Options for [`topological_order_with`].
    TopologicalOrderOptions {}
}

/// The generation of each row of an adjacency matrix: the edges of the longest path that leads to it.
///
/// # Errors
/// [`Error::Cycle`], with the rows of one.
pub fn topological_generations<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    generations_or_cycle(&adjacency.with_value(true)?, &|row| u64::from(row).into())
}

fn generations_or_cycle(
    adjacency: &Matrix<bool>,
    id_of: &dyn Fn(u32) -> VertexId,
) -> Result<Vector<u32>> {
    let generations = Generations::of(adjacency)?;
    if !generations.has_cycle()? {
        return Ok(generations.numbers);
    }
    let waiting = generations.left_waiting;
    let before = adjacency
        .transpose()?
        .least_by_key(&waiting, &waiting, None, |_, _, _, _, _| true)?
        .columns
        .into_host()?;
    let mut row = waiting.map_indexed(|_, row| row).reduce(Min)?;
    let mut way_back = Vec::new();
    let mut steps_to = HashMap::new();
    while !steps_to.contains_key(&row) {
        steps_to.insert(row, way_back.len());
        way_back.push(row);
        row = before.get(row).expect("a row that still waits has an edge from another");
    }
    let mut vertices: Vec<_> =
        way_back[steps_to[&row]..].iter().rev().map(|&row| id_of(row)).collect();
    let least = (0..vertices.len()).min_by_key(|&at| &vertices[at]);
    vertices.rotate_left(least.unwrap_or(0));
    Err(Error::Cycle { vertices })
}

/// Each vertex's generation, in O(vertices + edges). Those that no edge enters have 0, and sorting
/// by generation gives a topological order.
///
/// # Errors
/// [`Error::Cycle`], which lists one. The graph is undirected, or the device fails.
///
/// ```
/// use semira::{Graph, Orientation, topological_order};
///
/// let steps = Graph::from_edges(Orientation::Directed, [(1, 2), (2, 3), (1, 3)])?;
/// assert_eq!(topological_order(&steps)?.get(3), Some(2));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn topological_order(graph: &Graph) -> Result<VertexValues<u32>> {
    topological_order_with(graph, &TopologicalOrderOptions::default())
}

/// [`topological_order()`] with options.
pub fn topological_order_with(
    graph: &Graph,
    options: &TopologicalOrderOptions,
) -> Result<VertexValues<u32>> {
    query(graph)?.prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph) -> Result<Query<'_, VertexValues<u32>>> {
    if !graph.is_directed() {
        return invalid("graph", "it is undirected, so it has no topological order");
    }
    Ok(Query::new(graph, Work::Passes(2.0), |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let id_of = |row| graph.id(row).expect("each row is a vertex");
        let compute = move || generations_or_cycle(&adjacency, &id_of);
        Ok(Stages::new(compute, |generations| graph.fetch(generations, |number| number)))
    }))
}

pub(crate) struct TopologicalOrder;

impl Algorithm for TopologicalOrder {
    fn description(&self) -> Description {
        Description::new("topological-order", "Put the vertices in generations, so that every edge leads to a later one")
            .meaning(
                "A generation is the number of edges on the longest path that leads to the vertex. A \
                 cycle is an error that lists one, and a loop is a cycle. It takes one pass over the \
                 edges.",
            )
            .example("dependencies.csv --output order.csv")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph)?.map(|generations| {
            let count = generations.iter().map(|(_, number)| number + 1).max().unwrap_or(0);
            Ok(Table::by_vertex(graph)
                .with_values("generation", &generations)?
                .with_line("result", format!("{count} generations"))
                .with_figure("generations", count))
        }))
    }
}
