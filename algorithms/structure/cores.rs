//! Core numbers: the greatest k for which a vertex is in a subgraph whose degrees are all k or more.
//!
//! Peel off the vertices of the least degree k, lower their neighbours' degrees, and go on with
//! those that drop to k. All that go this way have the number k. Directions and loops are ignored.

use super::common::neighbours::degrees_without_loops;
use super::common::options::options;
use semira::algebra::{Min, Scalar};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexValues, Work};

options! {
    /// Options for [`cores_with`].
    CoreOptions {}
}

/// The core number of each row of an adjacency matrix, which must have a symmetric structure.
pub fn core_numbers<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    let mut cores = Vector::new(&adjacency.context(), adjacency.rows())?;
    let mut degrees = degrees_without_loops(adjacency)?;
    loop {
        // No degree is as great as the identity, so that means that none is left.
        let k = degrees.reduce(Min)?;
        if k == u32::MAX {
            return Ok(cores);
        }
        cores.peel(&mut degrees, k).labelling(k, adjacency)?;
    }
}

/// The core number of each vertex, in O(edges + vertices × distinct core numbers).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::cores(&graph)?.top(1), [(1.into(), 4)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn cores(graph: &Graph) -> Result<VertexValues<u32>> {
    cores_with(graph, &CoreOptions::default())
}

/// [`cores()`] with options.
pub fn cores_with(graph: &Graph, options: &CoreOptions) -> Result<VertexValues<u32>> {
    prepare_cores(graph, options)?.compute()?.fetch()
}

/// The first stage of [`cores_with`].
pub fn prepare_cores<'g>(
    graph: &'g Graph,
    options: &CoreOptions,
) -> Result<Prepared<'g, VertexValues<u32>>> {
    query(graph).prepare(&options.device)
}

fn query(graph: &Graph) -> Query<'_, VertexValues<u32>> {
    Query::new(graph, Work::Passes(10.0), |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        Ok(Stages::new(move || core_numbers(&adjacency), |cores| graph.fetch(cores, |k| k)))
    })
}

pub(crate) struct Cores;

impl Algorithm for Cores {
    fn description(&self) -> Description {
        Description::new("cores", "Find each vertex's core number, ignoring directions and loops")
            .meaning("It is the greatest k for which the vertex is in a subgraph whose degrees are all k or more.")
            .example("snap:com-Orkut --top 10")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|cores| {
            let most = cores.iter().map(|(_, core)| core).max().unwrap_or(0);
            let members = cores.iter().filter(|&(_, core)| core == most).count();
            Ok(Table::by_vertex(graph)
                .with_values("core", &cores)?
                .with_line(
                    "result",
                    format!("core numbers up to {most}, which {members} vertices have"),
                )
                .with_figure("max_core", most)
                .with_figure("max_core_size", members))
        }))
    }
}
