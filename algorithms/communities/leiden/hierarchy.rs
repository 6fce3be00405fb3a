//! The way up through ever smaller graphs, and back down.

use super::super::modularity::{edges_inside, modularity_from};
use super::common::dice::Dice;
use super::common::neighbours::undirected_degrees;
use super::common::options::invalid;
use super::common::partition::least_in_each_part;
use super::level::Level;
use semira::algebra::{Min, Plus, op};
use semira::algorithms::component_labels;
use semira::{Elementwise, Matrix, Result, Vector};

/// The whole search starts again from its result if its last moves took more than this share of all
/// degrees. On 14 published graphs, the next search gained about a tenth of that share in modularity.
const SHARE_THAT_CALLS_FOR_A_SEARCH: f64 = 0.025;
/// Moves on the way down win back a little of the weight between communities. Below this share of
/// all, that does not pay: 0.0004 of modularity on the roads of Luxembourg.
const LEAST_SHARE_BETWEEN: f64 = 0.02;
/// A third search gained at most 0.002 there. On a random graph, the moves never settle.
const MOST_SEARCHES: u32 = 2;
/// A level mostly halves the vertices, or better. The bound makes sure of an end.
const MOST_LEVELS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Leiden,
    Louvain,
}

/// The least row in each row's community, and the modularity.
pub fn communities(
    method: Method,
    edges: Matrix<u32>,
    resolution: f64,
    seed: u64,
) -> Result<(Vector<u32>, f64)> {
    let degrees = undirected_degrees::<u32, u32>(&edges)?;
    let total = degrees.cast::<u64>().reduce(Plus)?;
    if total > u32::MAX.into() {
        return invalid("graph", "its degrees sum to 2^32 or more");
    }
    // Within these bounds, no gain overflows or becomes subnormal, which a device may round to zero.
    let penalty = (resolution / total.max(1) as f64).clamp(1e-30, 1e15) as f32;
    let graph = Level { edges, degrees, penalty };

    let mut dice = Dice(seed);
    let mut labels = Vector::indices(&graph.edges.context(), graph.edges.rows())?;
    graph.move_vertices(&mut labels, &mut dice)?;
    for _ in 0..MOST_SEARCHES {
        let (steps, top_labels) = way_up(method, &graph, labels, &mut dice)?;
        let between = steps.last().map_or(&graph, |step| &step.smaller).edges.reduce(Plus)?;
        let is_rough = f64::from(between) > LEAST_SHARE_BETWEEN * total as f64;

        labels = least_rows(&top_labels)?;
        for (height, step) in steps.iter().rev().enumerate() {
            if is_rough && method == Method::Leiden && height > 0 {
                step.smaller.move_vertices(&mut labels, &mut dice)?;
            }
            labels = least_rows(&step.numbers.look_up(&labels).to_vector()?)?;
        }
        let moved = if is_rough { graph.move_vertices(&mut labels, &mut dice)? } else { 0 };
        if method == Method::Louvain || moved as f64 <= SHARE_THAT_CALLS_FOR_A_SEARCH * total as f64
        {
            break;
        }
        labels = least_rows(&labels)?;
    }
    // A move may have cut a community in two, and splitting it only raises the modularity.
    let inside = edges_inside(&graph.edges, &labels)?;
    let labels = component_labels(&inside)?;
    let modularity = modularity_from::<u32, u64>(&inside, &graph.degrees, &labels, resolution)?;
    Ok((labels, modularity))
}

/// From one graph to the next.
struct Step {
    /// What each vertex became.
    numbers: Vector<u32>,
    smaller: Level,
}

/// Improves communities by moving whole parts of them. Returns the labels of the smallest graph too.
fn way_up(
    method: Method,
    graph: &Level,
    mut labels: Vector<u32>,
    dice: &mut Dice,
) -> Result<(Vec<Step>, Vector<u32>)> {
    let mut steps: Vec<Step> = Vec::new();
    let mut has_moved = true;
    while steps.len() < MOST_LEVELS {
        let level = steps.last().map_or(graph, |step| &step.smaller);
        let parts = match method {
            Method::Leiden => level.merge_within(&labels, dice)?,
            Method::Louvain => least_rows(&labels)?,
        };
        let linked = level.linked()?;
        let (numbers, count) = numbered(&parts, &linked)?;
        if count == 0 || count as u64 == linked.count()? && !has_moved {
            break;
        }
        let context = labels.context();
        let mut degrees = Vector::full(&context, count, 0)?;
        degrees.accumulate(op::plus).scatter(Plus, &level.degrees, &numbers)?;
        let smaller = Level { edges: level.edges.contract(&numbers, count)?, degrees, ..*level };
        // Each part starts in the community that it came from.
        let communities = least_in_each_part(&labels, 2 * labels.dimension(), &numbers)?;
        labels = Vector::new(&context, count)?;
        labels.accumulate(op::min).scatter(Min, &communities, &numbers)?;
        has_moved = smaller.move_vertices(&mut labels, dice)? > 0;
        steps.push(Step { numbers, smaller });
    }
    Ok((steps, labels))
}

/// The least row with each row's label. A row without one is alone.
fn least_rows(labels: &Vector<u32>) -> Result<Vector<u32>> {
    let rows = Vector::indices(&labels.context(), labels.dimension())?;
    least_in_each_part(labels, 2 * labels.dimension(), &rows)?.union(&rows, op::first).to_vector()
}

/// Each linked vertex's part as a number from 0 on, and how many there are. Other vertices can
/// never join anything, so they stay behind.
fn numbered(parts: &Vector<u32>, linked: &Vector<u32>) -> Result<(Vector<u32>, usize)> {
    let parts = parts.intersect(linked, op::first);
    let before =
        parts.map_indexed(|part, row| part.eq(row).cast::<u32>()).to_vector()?.prefix_sums()?;
    let count = before.get(linked.dimension() as u32)?.unwrap_or(0);
    Ok((parts.look_up(&before).to_vector()?, count as usize))
}
