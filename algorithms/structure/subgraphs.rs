//! The parts of a graph that an analysis often starts from. Each keeps the ids and the weights.

use semira::algorithms::{BfsOptions, bfs_from, components, cores};
use semira::{Graph, Result, VertexId};

/// The largest component, ignoring directions. Of two that are as large, it is the one with the least id.
///
/// # Errors
/// The device fails.
pub fn largest_component(graph: &Graph) -> Result<Graph> {
    let labels = components(graph)?;
    let largest = labels.sizes().into_iter().next().map(|(label, _)| label);
    graph.subgraph(
        labels.iter().filter(|(_, label)| Some(label) == largest.as_ref()).map(|(id, _)| id),
    )
}

/// The vertices that a source reaches by at most `hops` edges, and all the edges between them.
///
/// # Errors
/// There is no source, a source is not in the graph, or the device fails.
///
/// ```
/// let near = semira::algorithms::within_hops(&semira::datasets::load("karate")?, [17], 1)?;
/// assert_eq!((near.vertex_count(), near.edge_count()), (3, 3));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn within_hops(
    graph: &Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    hops: u32,
) -> Result<Graph> {
    let levels = bfs_from(graph, sources, &BfsOptions::default().max_depth(hops))?;
    graph.subgraph(levels.iter().map(|(id, _)| id))
}

/// The vertices whose [core number](cores()) is `k` or more, and the edges between them.
///
/// # Errors
/// The device fails.
pub fn k_core(graph: &Graph, k: u32) -> Result<Graph> {
    graph.subgraph(cores(graph)?.iter().filter(|&(_, core)| core >= k).map(|(id, _)| id))
}
