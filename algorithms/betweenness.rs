//! Betweenness: over all pairs of other vertices, the share of their shortest paths that lead
//! through a vertex. Paths count edges, and ignore weights.
//!
//! From each source, a search counts the shortest paths to each vertex, and a sweep back through
//! the levels sums what depends on it (Brandes, 2001). A sample of the sources gives an estimate
//! (Brandes and Pich, 2007).

use super::options::options;
use super::query::{Prepared, Stages};
use semira::algebra::{Max, PlusFirst, PlusSecond, Scalar, op};
use semira::{Elementwise, Error, Graph, Matrix, Result, Vector, VertexId, VertexValues, Work};
use std::mem::swap;
use std::num::NonZeroU32;

options! {
    /// Options for [`betweenness_with`].
    BetweennessOptions { samples: Option<NonZeroU32> = None, seed: u64 = 0 }
}

impl BetweennessOptions {
    /// Estimates from this many distinct random sources, and scales up to all.
    pub fn samples(self, count: NonZeroU32) -> Self {
        Self { samples: Some(count), ..self }
    }

    /// Chooses the sample. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The sources that these options choose in a graph.
    pub fn sources(&self, graph: &Graph) -> Vec<VertexId> {
        // The hash of SplitMix64 puts the vertices in a random order.
        let mixed = |word: u64| {
            let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            word ^ word >> 31
        };
        let mut vertices: Vec<_> = (1..).zip(graph.vertices()).collect();
        let count = self.samples.map_or(usize::MAX, |count| count.get() as usize);
        if count < vertices.len() {
            vertices.select_nth_unstable_by_key(count, |&(position, _)| {
                mixed(mixed(position) ^ self.seed)
            });
        }
        vertices.into_iter().take(count).map(|(_, id)| id).collect()
    }
}

/// For each row of an adjacency matrix, its shares of the shortest paths from `sources`, summed.
///
/// # Errors
/// [`Error::PathCountOverflow`].
pub fn betweenness_scores<A: Scalar>(
    adjacency: &Matrix<A>,
    sources: &[u32],
) -> Result<Vector<f64>> {
    let (context, n) = (adjacency.context(), adjacency.rows());
    let vector = || Vector::<f64>::new(&context, n);
    let (mut scores, mut next, mut shares) = (vector()?, vector()?, vector()?);
    scores.fill(0.0)?;
    for &source in sources {
        let (mut paths, mut levels, mut depth) = (vector()?, Vector::new(&context, n)?, 0);
        let mut frontier = Vector::from_entries(&context, n, &[(source, 1.0)])?;
        while !frontier.is_empty()? {
            paths.accumulate(op::second).assign(&frontier)?;
            levels.masked(frontier.structure()).fill(depth)?;
            // next<!paths> = frontier plus.first A
            next.masked(!paths.structure()).replace().vxm(PlusFirst, &frontier, adjacency)?;
            swap(&mut frontier, &mut next);
            depth += 1;
        }
        if paths.reduce(Max)? > 1e300 {
            return Err(Error::PathCountOverflow);
        }

        // A vertex's share is (1 + its dependency) / its paths.
        let (by_level, mut level) =
            (Matrix::selection(&levels, depth as usize)?.transpose()?, Vector::new(&context, n)?);
        shares.clear()?;
        for number in (1..depth).rev() {
            level.target().extract_row(&by_level, number)?;
            // next<level> = A plus.second shares
            next.masked(level.structure()).replace().mxv(PlusSecond, adjacency, &shares)?;
            scores.accumulate(op::plus).assign(next.intersect(&paths, op::times))?;
            shares
                .masked(level.structure())
                .replace()
                .assign(paths.map(op::reciprocal).union(&next, op::plus))?;
        }
    }
    Ok(scores)
}

/// The exact betweenness of each vertex, not normalised, in O(vertices × edges). An undirected pair
/// counts once.
///
/// # Errors
/// [`Error::PathCountOverflow`], or the device fails or lacks `f64`.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert!((semira::betweenness(&graph)?.get(1).unwrap() - 231.0714).abs() < 1e-4);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn betweenness(graph: &Graph) -> Result<VertexValues<f64>> {
    betweenness_with(graph, &BetweennessOptions::default())
}

/// [`betweenness()`] with options.
pub fn betweenness_with(graph: &Graph, options: &BetweennessOptions) -> Result<VertexValues<f64>> {
    prepare_betweenness(graph, options)?.compute()?.fetch()
}

/// The first stage of [`betweenness_with`].
pub fn prepare_betweenness<'g>(
    graph: &'g Graph,
    options: &BetweennessOptions,
) -> Result<Prepared<'g, VertexValues<f64>>> {
    // On a smaller graph a search is too short to keep a GPU busy, however many there are.
    const EDGES_FOR_A_GPU: u64 = 1 << 21;

    let sources =
        options.sources(graph).iter().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
    let searches = if graph.edge_count() < EDGES_FOR_A_GPU { 0 } else { sources.len() };
    Prepared::new(graph, (&options.device, Work::Passes(2.5 * searches as f64)), move |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let sources = sources.clone();
        let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
        let scale = per_pair * graph.vertex_count() as f64 / sources.len() as f64;
        let compute = move || {
            let mut scores = betweenness_scores(&adjacency, &sources)?;
            scores.accumulate(op::times).fill(scale).map(|()| scores)
        };
        Ok(Stages::new(compute, |scores| graph.fetch(scores, |score| score)))
    })
}
