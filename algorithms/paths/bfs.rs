//! Breadth-first search: the number of edges from a source to each vertex that it can reach.
//!
//! A level is the product of the last one and the adjacency matrix, outside what has been seen.
//! The product pushes from a small frontier and pulls into what a large one leaves, which is the
//! direction-optimising search of Beamer, Asanović and Patterson (SC 2012).

use super::common::options::options;
use super::common::search::{Request, Search, as_positions, ids_of, rows_of, start};
use semira::algebra::{BitOrFirst, Scalar, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Prepared, Query, Settings, Stages, Table,
};
use semira::{Dense, Elementwise, Graph, Matrix, Result, Vector, VertexId, Work};

/// Each reachable vertex's level. A source's is 0.
pub type Levels = Search<u32>;

options! {
    /// Options for [`bfs_with`].
    BfsOptions { parents: bool = false, max_depth: Option<u32> = None }
}

impl BfsOptions {
    /// Also finds a tree, for [`Search::parents`] and [`Search::path_to`].
    pub fn parents(self) -> Self {
        Self { parents: true, ..self }
    }

    /// Leaves out the vertices beyond this level.
    pub fn max_depth(self, depth: u32) -> Self {
        Self { max_depth: Some(depth), ..self }
    }
}

/// The levels from the nearest of some rows of an adjacency matrix, on its device.
pub fn bfs_levels<A: Scalar>(
    adjacency: &Matrix<A>,
    sources: &[u32],
    max_depth: Option<u32>,
) -> Result<Vector<u32>> {
    let (mut levels, mut frontier) = start(adjacency, sources)?;
    // levels<frontier> = depth; frontier<!levels> = frontier any.pair A; until it is empty
    let mut search = levels.fixpoint(&mut frontier);
    if let Some(depth) = max_depth {
        search = search.max_rounds(u64::from(depth) + 1);
    }
    search.visit_numbering(0, adjacency)?;
    Ok(levels)
}

/// For each row with a level above zero, the first row of the level before that leads to it.
pub fn bfs_parents<A: Scalar>(adjacency: &Matrix<A>, levels: &Vector<u32>) -> Result<Vector<u32>> {
    let incoming = adjacency.with_value(true)?.transpose()?;
    let nearer =
        incoming.least_by_key(levels, levels, None, |_, _, _, mine, theirs| theirs.lt(mine))?;
    Ok(nearer.columns)
}

/// The levels from each of some rows of an adjacency matrix, with a column for each source. A row
/// that a source does not reach has `u32::MAX`.
///
/// A word has a bit for each of 64 searches, so one product advances them all (Then et al., 2014).
///
/// ```
/// use semira::{Context, Matrix, algorithms::bfs_levels_from_each};
///
/// let path = Matrix::pattern(&Context::cpu(), (3, 3), &[(0, 1), (1, 2)])?;
/// assert_eq!(bfs_levels_from_each(&path, &[0, 1])?.to_values()?, [0, u32::MAX, 1, 0, 2, 1]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn bfs_levels_from_each<A: Scalar>(
    adjacency: &Matrix<A>,
    sources: &[u32],
) -> Result<Dense<u32>> {
    let context = adjacency.context();
    let n = adjacency.rows();
    let mut levels = Dense::full(&context, (n, sources.len()), u32::MAX)?;
    let mut next = Vector::new(&context, n)?;
    for (sources, first) in sources.chunks(64).zip((0u32..).step_by(64)) {
        // The spare bits start everywhere that a search does, so that a word can become complete.
        let count = sources.len() as u32;
        let spare = u64::MAX.unbounded_shl(count);
        let seeds: Vec<_> =
            sources.iter().zip(0..).map(|(&row, bit)| (row, 1 << bit | spare)).collect();
        let mut frontier = Vector::from_tuples(&context, n, &seeds, op::or)?;
        let mut seen = frontier.copy()?;
        let mut complete = Vector::new(&context, n)?;
        let mut level = 0;
        while !frontier.is_empty()? {
            levels.update_rows(&frontier, |known, word, column| {
                let has_reached = (word >> (column - first) & 1).ne(0) & (column - first).lt(count);
                has_reached.select(known.min(level), known)
            })?;
            complete.accumulate(op::second).assign(frontier.select(|word| word.eq(u64::MAX)))?;
            // next<!complete> = frontier bitor.first A
            next.masked(!complete.structure()).replace().vxm(BitOrFirst, &frontier, adjacency)?;
            seen.accumulate(op::or).assign_and_report(&next, &mut frontier)?;
            level += 1;
        }
    }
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
    bfs_from(graph, [source], options)
}

/// [`bfs_with`] from several sources at once. A vertex's level is that from the nearest.
pub fn bfs_from(
    graph: &Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    options: &BfsOptions,
) -> Result<Levels> {
    prepare_bfs(graph, sources, options)?.compute()?.fetch()
}

/// The first stage of [`bfs_from`].
pub fn prepare_bfs<'g>(
    graph: &'g Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    options: &BfsOptions,
) -> Result<Prepared<'g, Levels>> {
    prepare(graph, &ids_of(sources), options)
}

fn prepare<'g>(
    graph: &'g Graph,
    sources: &[VertexId],
    options: &BfsOptions,
) -> Result<Prepared<'g, Levels>> {
    query(graph, sources, options)?.prepare(&options.device)
}

fn query<'g>(
    graph: &'g Graph,
    sources: &[VertexId],
    options: &BfsOptions,
) -> Result<Query<'g, Levels>> {
    // Pulling skips most edges.
    const PASSES: f64 = 0.5;

    let sources = rows_of(graph, sources)?;
    let BfsOptions { parents, max_depth, .. } = *options;
    Ok(Query::new(graph, Work::Passes(PASSES + f64::from(parents)), move |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let sources = sources.clone();
        let positions = parents.then(|| graph.positions(context)).transpose()?;
        let compute = move || {
            let levels = bfs_levels(&adjacency, &sources, max_depth)?;
            let tree = |positions| as_positions(bfs_parents(&adjacency, &levels)?, positions);
            let parents = positions.as_ref().map(tree).transpose()?;
            Ok((levels, parents))
        };
        Ok(Stages::new(compute, |found| Search::fetch(graph, found, |level| level)))
    }))
}

pub(crate) struct Bfs;

impl Algorithm for Bfs {
    fn description(&self) -> Description {
        let description = Description::new("bfs", "Count the edges from a source to each vertex")
            .meaning("A source has level 0. With several, a level is that from the nearest.")
            .example("flights.csv --source Lima")
            .example("snap:wiki-Vote --source 2565 --output levels.csv");
        let max_depth = "Leave out the vertices beyond this level";
        Request::describe(description).parameter(Parameter::new(
            "max-depth",
            ParameterKind::Count,
            max_depth,
        ))
    }

    fn answers_by_vertex(&self, settings: &Settings) -> bool {
        !settings.flag("reached")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let request = Request::of(graph, settings)?;
        let options = BfsOptions {
            parents: request.needs_parents(),
            max_depth: settings.integer("max-depth"),
            ..BfsOptions::default()
        };
        Ok(query(graph, &request.sources, &options)?.map(move |levels| {
            request.complete(
                Table::by_vertex(graph).with_values("level", &levels)?,
                "level",
                &levels,
            )
        }))
    }
}
