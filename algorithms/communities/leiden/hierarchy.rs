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

/// The whole search starts again from its result, until that gains less modularity than this. Going
/// on to 0.001 took twice as long on nine published graphs, and gained 0.002 on average.
const LEAST_GAIN_OF_A_SEARCH: f64 = 0.005;
/// A second search gains at most a twentieth of what the first fell short of 1, so past this it does
/// not pay: 0.0004 on the roads of Luxembourg.
const MODULARITY_THAT_IS_ENOUGH: f64 = 0.97;
const MOST_SEARCHES: u32 = 8;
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
    let mut best = (labels.copy()?, f64::NEG_INFINITY);
    graph.move_vertices(&mut labels, &mut dice)?;
    for _ in 0..MOST_SEARCHES {
        labels = through_smaller_graphs(method, &graph, labels, &mut dice)?;
        graph.move_vertices(&mut labels, &mut dice)?;
        // A move may have cut a community in two, and splitting it only raises the modularity.
        let inside = edges_inside(&graph.edges, &labels)?;
        labels = component_labels(&inside)?;
        let modularity = modularity_from::<u32, u64>(&inside, &graph.degrees, &labels, resolution)?;
        let gain = modularity - best.1;
        if gain > 0.0 {
            best = (labels.copy()?, modularity);
        }
        if method == Method::Louvain
            || gain < LEAST_GAIN_OF_A_SEARCH
            || modularity > MODULARITY_THAT_IS_ENOUGH
        {
            break;
        }
    }
    Ok(best)
}

/// Improves communities by moving whole parts of them. The new labels are rows.
fn through_smaller_graphs(
    method: Method,
    graph: &Level,
    mut labels: Vector<u32>,
    dice: &mut Dice,
) -> Result<Vector<u32>> {
    // For each graph but the smallest, what its vertices became in the next.
    let mut ways_up = Vec::new();
    let mut smallest = None;
    let mut has_moved = true;
    while ways_up.len() < MOST_LEVELS {
        let level = smallest.as_ref().unwrap_or(graph);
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
        let mut degrees = Vector::new(&context, count)?;
        degrees.accumulate(op::plus).scatter(Plus, &level.degrees, &numbers)?;
        let smaller = Level { edges: level.edges.contract(&numbers, count)?, degrees, ..*level };
        // Each part starts in the community that it came from.
        let communities = least_in_each_part(&labels, 2 * labels.dimension(), &numbers)?;
        labels = Vector::new(&context, count)?;
        labels.accumulate(op::min).scatter(Min, &communities, &numbers)?;
        has_moved = smaller.move_vertices(&mut labels, dice)?;
        ways_up.push(numbers);
        smallest = Some(smaller);
    }
    labels = least_rows(&labels)?;
    for numbers in ways_up.iter().rev() {
        labels = least_rows(&numbers.look_up(&labels).to_vector()?)?;
    }
    Ok(labels)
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
