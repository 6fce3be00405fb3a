//! The distances of many pairs of vertices.
//!
//! A pair's search grows from both ends until the two meet (Pohl, 1971), which in a small world
//! touches a tiny part of the graph. A source with many targets gets one whole search instead.

mod meeting;

use super::common;
use common::distance::{Distance, with_lengths};
use common::lengths::Lengths;
use common::many_searches::work_of;
use common::options::{invalid, options};
use common::weights::{least_weight, weighted_parameter};
use meeting::Meeting;
use semira::algebra::Scalar;
use semira::algorithms::sssp_distances;
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Query, Settings, Stages, Table, Task,
    check_host_memory,
};
use semira::{Context, Graph, Matrix, Result, Vector, VertexId, WeightRange, Work};
use std::iter::repeat_n;

options! {
    /// Options for [`distances_with`] and [`distances_between`].
    DistanceOptions { weighted: bool = false }
}

impl DistanceOptions {
    /// Takes the weights as the edges' lengths. With a negative one, each pair takes a whole search.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }
}

/// The distance of each `(source, target)` in a matrix of lengths, if there is a path. For an
/// unweighted graph, give every entry the length 1.
///
/// # Errors
/// A row is out of bounds, or those of [`sssp_distances`].
pub fn distances_of_pairs<T: Scalar>(
    lengths: &Matrix<T>,
    pairs: &[(u32, u32)],
) -> Result<Vec<Option<T>>> {
    // The pairs of one job share its vectors.
    const PAIRS_IN_A_JOB: usize = 64;

    let task = Task::of(pairs.len());
    let edges = unless_negative(lengths)?;
    let reversed = edges.as_ref().map(Lengths::reversed).transpose()?;
    let jobs: Vec<_> = pairs.chunks(PAIRS_IN_A_JOB).collect();
    let found = lengths.context().side_by_side(jobs.len(), |job| {
        let ways = edges.as_ref().zip(reversed.as_ref());
        let mut meeting =
            ways.map(|(forward, backward)| Meeting::new(forward, backward)).transpose()?;
        let distance = |&(source, target): &(u32, u32)| {
            let distance = match &mut meeting {
                Some(meeting) => meeting.distance(source, target),
                None => sssp_distances(lengths, &[source], None)?.get(target),
            };
            task.advance(1);
            distance
        };
        jobs[job].iter().map(distance).collect::<Result<Vec<_>>>()
    })?;
    Ok(found.concat())
}

/// Like [`distances_of_pairs`], from the first source to each target, then from the second, and so on.
pub fn distances_of_lists<T: Scalar>(
    lengths: &Matrix<T>,
    sources: &[u32],
    targets: &[u32],
) -> Result<Vec<Option<T>>> {
    let context = lengths.context();
    let task = Task::of(sources.len());
    let edges = unless_negative(lengths)?;
    let target_rows = Vector::from_values(&context, targets)?;
    let found = context.side_by_side(sources.len(), |number| {
        let source = &sources[number..=number];
        let to_all = match &edges {
            Some(edges) => edges.distances(source)?,
            None => sssp_distances(lengths, source, None)?,
        };
        let mut to_targets = Vector::new(&context, targets.len())?;
        to_targets.gather(&to_all, &target_rows)?;
        let to_targets = to_targets.into_host()?;
        task.advance(1);
        Ok((0..targets.len() as u32).map(|target| to_targets.get(target)).collect::<Vec<_>>())
    })?;
    Ok(found.concat())
}

fn unless_negative<T: Scalar>(lengths: &Matrix<T>) -> Result<Option<Lengths<T>>> {
    let least = least_weight(lengths)?;
    (least >= T::ZERO).then(|| Lengths::with_least(least, lengths)).transpose()
}

/// The number of edges from the source of each pair to its target, if there is a path. A pair takes
/// O(vertices + edges) at worst, and mostly far less.
///
/// # Errors
/// A vertex is not in the graph, or the device fails.
///
/// ```
/// use semira::{Graph, Orientation, algorithms::Distance, distances};
///
/// let graph = Graph::from_edges(Orientation::Directed, [(1, 2), (2, 3)])?;
/// assert_eq!(distances(&graph, [(1, 3), (3, 1)])?, [Some(Distance::Integer(2)), None]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn distances(
    graph: &Graph,
    pairs: impl IntoIterator<Item = (impl Into<VertexId>, impl Into<VertexId>)>,
) -> Result<Vec<Option<Distance>>> {
    distances_with(graph, pairs, &DistanceOptions::default())
}

/// [`distances()`] with options.
pub fn distances_with(
    graph: &Graph,
    pairs: impl IntoIterator<Item = (impl Into<VertexId>, impl Into<VertexId>)>,
    options: &DistanceOptions,
) -> Result<Vec<Option<Distance>>> {
    let pairs: Vec<_> = pairs.into_iter().map(|(a, b)| (a.into(), b.into())).collect();
    answer(graph, Asked::pairs(graph, &pairs)?, options)
}

/// The distances from the first source to each target, then from the second, and so on. Each source
/// takes one search.
///
/// # Errors
/// A vertex is not in the graph, a negative cycle is reachable, or the device fails.
pub fn distances_between(
    graph: &Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
    targets: impl IntoIterator<Item: Into<VertexId>>,
    options: &DistanceOptions,
) -> Result<Vec<Option<Distance>>> {
    let sources: Vec<_> = sources.into_iter().map(Into::into).collect();
    let targets: Vec<_> = targets.into_iter().map(Into::into).collect();
    answer(graph, Asked::lists(graph, &sources, &targets)?, options)
}

/// It is not generic, so that a caller need not compile it.
#[inline(never)]
fn answer(graph: &Graph, asked: Asked, options: &DistanceOptions) -> Result<Vec<Option<Distance>>> {
    query(graph, asked, options.weighted).prepare(&options.device)?.compute()?.fetch()
}

#[derive(Clone)]
enum Asked {
    Pairs(Vec<(u32, u32)>),
    Lists { sources: Vec<u32>, targets: Vec<u32> },
}

impl Asked {
    fn pairs(graph: &Graph, pairs: &[(VertexId, VertexId)]) -> Result<Self> {
        pairs
            .iter()
            .map(|(a, b)| Ok((graph.row(a)?, graph.row(b)?)))
            .collect::<Result<_>>()
            .map(Self::Pairs)
    }

    fn lists(graph: &Graph, sources: &[VertexId], targets: &[VertexId]) -> Result<Self> {
        // As found, as converted, and as a row of a table.
        const BYTES_PER_DISTANCE: u64 = 48;

        check_host_memory(
            "distances",
            sources.len() as u64 * targets.len() as u64,
            BYTES_PER_DISTANCE,
        )?;
        let rows = |ids: &[VertexId]| ids.iter().map(|id| graph.row(id)).collect::<Result<_>>();
        Ok(Self::Lists { sources: rows(sources)?, targets: rows(targets)? })
    }

    /// A table with a row for each distance.
    fn table(&self, graph: &Graph) -> Result<Table> {
        let (sources, targets): (Vec<_>, Vec<_>) = match self {
            Self::Pairs(pairs) => pairs.iter().copied().unzip(),
            Self::Lists { sources, targets } => (
                sources.iter().flat_map(|&source| repeat_n(source, targets.len())).collect(),
                targets.repeat(sources.len()),
            ),
        };
        let positions = graph.positions(&Context::cpu())?.into_host()?;
        let at = |rows: Vec<u32>| rows.into_iter().filter_map(|row| positions.get(row)).collect();
        Ok(Table::summary(graph)
            .with_positions("source", at(sources))?
            .with_positions("target", at(targets))?
            .keyed_by_all())
    }
}

fn query(graph: &Graph, asked: Asked, weighted: bool) -> Query<'_, Vec<Option<Distance>>> {
    let work = match &asked {
        // A pair's steps are too small for a GPU.
        Asked::Pairs(_) => Work::Passes(0.0),
        Asked::Lists { sources, .. } => {
            work_of(graph, sources.len() as f64 * if weighted { 6.0 } else { 1.0 })
        }
    };
    Query::new(graph, work, move |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let asked = asked.clone();
        Ok(match weighted.then(|| graph.weight_range()).transpose()? {
            None => stages(adjacency.with_value(1)?, asked, Distance::Integer),
            Some(WeightRange::Integer(..)) => {
                stages(graph.weights(context)?, asked, Distance::Integer)
            }
            Some(_) => stages(graph.weights(context)?, asked, Distance::Real),
        })
    })
}

fn stages<'g, T: Scalar>(
    lengths: Matrix<T>,
    asked: Asked,
    convert: fn(T) -> Distance,
) -> Stages<'g, Vec<Option<Distance>>> {
    let compute = move || match &asked {
        Asked::Pairs(pairs) => distances_of_pairs(&lengths, pairs),
        Asked::Lists { sources, targets } => distances_of_lists(&lengths, sources, targets),
    };
    Stages::new(compute, move |found| {
        Ok(found.into_iter().map(|distance| distance.map(convert)).collect())
    })
}

pub(crate) struct PairDistances;

impl Algorithm for PairDistances {
    fn description(&self) -> Description {
        use ParameterKind::{PairFile, VertexFile};
        let pairs =
            Parameter::new("pairs", PairFile, "A file with a source and a target on each line");
        let sources = Parameter::new("sources", VertexFile, "A file of vertices to start from");
        let targets =
            Parameter::new("targets", VertexFile, "A file of vertices to reach from each source");
        Description::new("distances", "Find the distances of many pairs of vertices")
            .meaning(
                "The rows keep the order of the files, and a pair without a path has no distance. A \
                 pair's search goes from both ends and stops when they meet. Each of `--sources` \
                 takes one whole search, as does a pair if a weight is negative.",
            )
            .example("snap:soc-Epinions1 --pairs pairs.txt --output -")
            .example("roads.csv --weighted --sources depots.txt --targets shops.txt --output trips.csv")
            .parameter(pairs.conflicts_with("sources"))
            .parameter(sources)
            .parameter(targets.default_help("every vertex").requires("sources"))
            .parameter(weighted_parameter("Take the weights as the edges' lengths"))
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        match settings.has("pairs") || settings.has("sources") {
            true => Ok(()),
            false => invalid("pairs", "give either pairs or sources"),
        }
    }

    fn answers_by_vertex(&self, _: &Settings) -> bool {
        false
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let weighted = settings.flag("weighted");
        let sources = settings.vertices("sources");
        let asked = match (settings.has("pairs"), settings.has("targets")) {
            (true, _) => Asked::pairs(graph, settings.pairs("pairs"))?,
            (false, true) => Asked::lists(graph, sources, settings.vertices("targets"))?,
            (false, false) => Asked::lists(graph, sources, &graph.vertices().collect::<Vec<_>>())?,
        };
        Ok(query(graph, asked.clone(), weighted).map(move |found| {
            let (pairs, reached) = (found.len(), found.iter().flatten().count());
            Ok(with_lengths(asked.table(graph)?, graph, weighted, "distance", found.into_iter())?
                .with_line("result", format!("{reached} of {pairs} pairs have a path"))
                .with_figure("pairs", pairs)
                .with_figure("reached", reached))
        }))
    }
}
