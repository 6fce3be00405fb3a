//! A vertex's eccentricity is its greatest finite distance to another, and the diameter is the
//! greatest of those. Both are exact.
//!
//! One search bounds every vertex's eccentricity from above and below, and on most real graphs a few
//! well-chosen ones leave nothing open (Takes and Kosters, 2011). On others nearly every vertex needs
//! its own, and those are cheaper many at a time. The two ways take turns, for twice as long each time.

mod bounds;
mod condensed;

use super::common;
use bounds::{Bounds, Goal};
use common::distance::{Distance, with_lengths};
use common::lengths::Lengths;
use common::many_searches::{grouped, work_of};
use common::options::options;
use common::weights::weighted_parameter;
use semira::algebra::{Max, Scalar};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table, Task};
use semira::{Context, Elementwise, Graph, Matrix, Result, Vector, VertexValues, WeightRange};

options! {
    /// Options for [`diameter_with`] and [`eccentricities_with`].
    DiameterOptions { weighted: bool = false }
}

impl DiameterOptions {
    /// Takes the weights as the edges' lengths. None may be negative.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }
}

/// The greatest finite distance in a matrix of lengths. For an unweighted graph, give every entry
/// the length 1.
///
/// # Errors
/// A length is negative or not finite, or a distance overflows `T`.
pub fn greatest_distance<T: Scalar>(lengths: &Matrix<T>) -> Result<T> {
    greatest(&settled(lengths, Goal::Diameter)?)
}

/// Like [`greatest_distance`], from each row.
pub fn greatest_distances<T: Scalar>(lengths: &Matrix<T>) -> Result<Vector<T>> {
    settled(lengths, Goal::Eccentricities)
}

fn greatest<T: Scalar>(distances: &Vector<T>) -> Result<T> {
    Ok(if distances.dimension() == 0 { T::ZERO } else { distances.reduce(Max)? })
}

/// The lower bounds, once they meet the goal.
fn settled<T: Scalar>(lengths: &Matrix<T>, goal: Goal) -> Result<Vector<T>> {
    // Most real graphs have their diameter by then.
    const FIRST_PIVOTS: usize = 32;

    let n = lengths.rows();
    let mut bounds = Bounds::new(Lengths::of(lengths)?, goal)?;
    let task = Task::of(n);
    let mut pivots = FIRST_PIVOTS;
    let mut searches = None;
    let mut searches_done = 0;
    let mut open = n;
    if bounds.narrow_by_pivots(pivots)? || bounds.narrow_by_strong_components()? {
        task.advance(n);
        return Ok(bounds.lower);
    }
    loop {
        let open_before = std::mem::replace(&mut open, bounds.open_count()?);
        let all = match &mut searches {
            Some(all) => all,
            none => none
                .insert(grouped(&lengths.with_value(true)?, &(0..n as u32).collect::<Vec<_>>())?),
        };
        let rest = &all[searches_done..];
        let turn = &rest[..rest.len().min(bounds.searches_after(pivots, [open_before, open])?)];
        bounds.raise_by_distances_to(turn, &task)?;
        searches_done += turn.len();
        pivots *= 2;
        if searches_done == all.len() || bounds.narrow_by_pivots(pivots)? {
            break;
        }
    }
    task.advance(n);
    Ok(bounds.lower)
}

/// The greatest number of edges on a shortest path. It mostly takes about ten searches, and at
/// worst O(vertices × edges).
///
/// # Errors
/// The device fails.
///
/// ```
/// use semira::algorithms::Distance;
///
/// assert_eq!(semira::diameter(&semira::datasets::load("karate")?)?, Distance::Integer(5));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn diameter(graph: &Graph) -> Result<Distance> {
    diameter_with(graph, &DiameterOptions::default())
}

/// [`diameter()`] with options.
pub fn diameter_with(graph: &Graph, options: &DiameterOptions) -> Result<Distance> {
    Ok(query(graph, options.weighted, Goal::Diameter)
        .prepare(&options.device)?
        .compute()?
        .fetch()?
        .0)
}

/// For each vertex, the greatest number of edges on a shortest path from it. On a directed graph it
/// mostly takes O(vertices × edges).
///
/// # Errors
/// The device fails.
pub fn eccentricities(graph: &Graph) -> Result<VertexValues<Distance>> {
    eccentricities_with(graph, &DiameterOptions::default())
}

/// [`eccentricities()`] with options.
pub fn eccentricities_with(
    graph: &Graph,
    options: &DiameterOptions,
) -> Result<VertexValues<Distance>> {
    Ok(query(graph, options.weighted, Goal::Eccentricities)
        .prepare(&options.device)?
        .compute()?
        .fetch()?
        .1)
}

/// The diameter, and a lower bound of each eccentricity, which is exact if that was the goal.
type Found = (Distance, VertexValues<Distance>);

fn query(graph: &Graph, weighted: bool, goal: Goal) -> Query<'_, Found> {
    let passes = match goal {
        Goal::Diameter => 30.0,
        Goal::Eccentricities => 0.01 * graph.vertex_count() as f64,
    };
    Query::new(graph, work_of(graph, passes), move |context: &Context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        Ok(match weighted.then(|| graph.weight_range()).transpose()? {
            None => stages(graph, adjacency.with_value(1)?, goal, Distance::Integer),
            Some(WeightRange::Integer(..)) => {
                stages(graph, graph.weights(context)?, goal, Distance::Integer)
            }
            Some(_) => stages(graph, graph.weights(context)?, goal, Distance::Real),
        })
    })
}

fn stages<T: Scalar>(
    graph: &Graph,
    lengths: Matrix<T>,
    goal: Goal,
    convert: fn(T) -> Distance,
) -> Stages<'_, Found> {
    Stages::new(
        move || settled(&lengths, goal),
        move |lower| Ok((convert(greatest(&lower)?), graph.fetch(lower, convert)?)),
    )
}

pub(crate) struct Diameter;

impl Algorithm for Diameter {
    fn description(&self) -> Description {
        Description::new("diameter", "Find the greatest finite distance")
            .meaning(
                "It is exact, and mostly takes about ten searches; at worst one from every vertex. \
                 The rows have each vertex's eccentricity, its greatest finite distance to another. \
                 Those take far more searches, and are found only for `--output` or `--top`.",
            )
            .costly_rows()
            .example("snap:roadNet-PA")
            .example("rome99.gr --weighted --output eccentricities.csv")
            .parameter(weighted_parameter("Take the weights as the edges' lengths"))
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let weighted = settings.flag("weighted");
        let goal = if settings.wants_rows() { Goal::Eccentricities } else { Goal::Diameter };
        Ok(query(graph, weighted, goal).map(move |(diameter, each)| {
            let cells = each.all().map(|(_, distance)| distance);
            let table = match goal {
                Goal::Diameter => Table::summary(graph),
                Goal::Eccentricities => {
                    with_lengths(Table::by_vertex(graph), graph, weighted, "eccentricity", cells)?
                }
            };
            Ok(table
                .with_line("result", format!("diameter {diameter}"))
                .with_figure("diameter", diameter))
        }))
    }
}
