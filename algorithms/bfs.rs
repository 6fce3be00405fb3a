//! Breadth-first search: the number of edges from a source to each vertex that it can reach.
//!
//! A level is the product of the last one and the adjacency matrix, outside what has been seen.
//! The product pushes from a small frontier and pulls into what a large one leaves, which is the
//! direction-optimising search of Beamer, Asanović and Patterson (SC 2012).

use super::query::{Prepared, device_option};
use semira::algebra::Scalar;
use semira::{Device, Graph, Matrix, Result, Vector, VertexId, VertexValues, Work};

/// Each reachable vertex's level. The source's is 0.
pub type Levels = VertexValues<u32>;

/// Options for [`bfs_with`].
#[derive(Clone, Debug, Default)]
pub struct BfsOptions {
    device: Device,
}

device_option!(BfsOptions);

/// The levels from row `source` of an adjacency matrix, on its device.
pub fn bfs_levels<A: Scalar>(adjacency: &Matrix<A>, source: u32) -> Result<Vector<u32>> {
    let (context, n) = (adjacency.context(), adjacency.rows());
    let mut frontier = Vector::from_entries(&context, n, &[(source, 0)])?;
    let mut levels = Vector::new(&context, n)?;
    // levels<frontier> = depth; frontier<!levels> = frontier any.pair A; until it is empty
    levels.fixpoint(&mut frontier).visit_numbering(0, adjacency)?;
    Ok(levels)
}

/// The number of edges from `source` to each vertex that it can reach, in O(vertices + edges).
///
/// # Errors
/// `source` is not in the graph, or the device fails.
///
/// ```
/// use semira::{Graph, Orientation, bfs};
///
/// let graph = Graph::from_edges(Orientation::Directed, [(10, 20), (20, 30), (40, 10)])?;
/// let levels = bfs(&graph, 10)?;
/// assert_eq!((levels.get(30), levels.get(40)), (Some(2), None));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn bfs(graph: &Graph, source: impl Into<VertexId>) -> Result<Levels> {
    bfs_with(graph, source, &BfsOptions::default())
}

/// [`bfs()`] with options.
pub fn bfs_with(
    graph: &Graph,
    source: impl Into<VertexId>,
    options: &BfsOptions,
) -> Result<Levels> {
    prepare_bfs(graph, source, options)?.compute()?.fetch()
}

/// The first stage of [`bfs_with`].
pub fn prepare_bfs<'g>(
    graph: &'g Graph,
    source: impl Into<VertexId>,
    options: &BfsOptions,
) -> Result<Prepared<'g, Levels>> {
    // Pulling skips most edges.
    const PASSES: f64 = 0.5;

    let source = graph.row(source)?;
    let context = graph.context_for(&options.device, Work::Passes(PASSES))?;
    let adjacency = graph.adjacency(&context)?;
    adjacency.transpose()?;
    let compute = move || bfs_levels(&adjacency, source);
    Ok(Prepared::new(context, compute, |levels| graph.fetch(levels, |level| level)))
}
