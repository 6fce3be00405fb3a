//! Truss numbers (Cohen, 2008): for each edge, the greatest k for which it is in a subgraph whose
//! edges are each in k - 2 or more of its triangles.
//!
//! Peel off the edges that are in too few triangles, and take those triangles from the counts of
//! the edges that stay. When none has too few, go on to the next k. Directions and loops are ignored.

use super::common::neighbours::{oriented, without_loops};
use super::common::options::options;
use semira::algebra::{Min, Plus, PlusPair, Scalar, Var, op, semiring};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table, Task};
use semira::{Graph, Matrix, PairKind, PairValues, Result, Work, mxm};

options! {
    /// Options for [`truss_with`].
    TrussOptions {}
}

/// The truss number of each entry below the diagonal of an adjacency matrix, which must have a
/// symmetric structure.
pub fn truss_numbers<A: Scalar>(adjacency: &Matrix<A>) -> Result<Matrix<u32>> {
    let edges = without_loops(adjacency)?;
    let task = Task::of(edges.count() as usize);
    let one_way: Matrix<u32> =
        mxm(oriented(&edges)?.structure(), PlusPair, &edges, edges.t()).to_matrix()?;
    // An edge in no triangle has no count, and keeps the number 2.
    let mut triangles = one_way.union(&one_way.transpose()?, op::first)?;
    let mut numbers = edges.lower_triangle()?.with_value(2)?;
    task.advance((edges.count() - triangles.count()) as usize);
    while triangles.count() > 0 {
        let fewest = triangles.reduce(Min)?;
        numbers =
            numbers.union(&triangles.lower_triangle()?.with_value(fewest + 2)?, op::second)?;
        loop {
            let leaving = triangles.select(|_, _, count| count.le(fewest))?;
            if leaving.count() == 0 {
                break;
            }
            task.advance(leaving.count() as usize);
            let staying = triangles.select(|_, _, count| count.gt(fewest))?;
            // A triangle that loses two edges is met from both ends of the third, and so counts half.
            let halves = semiring(Plus, |_: Var<u32, 0>, other: Var<u32, 1>| {
                other.le(fewest).select(1u32, 2)
            });
            let lost = mxm(staying.structure(), halves, &leaving, triangles.t()).to_matrix()?;
            let lost = lost.union(&lost.transpose()?, op::plus)?;
            triangles = staying.union(&lost, |count, halves| count - halves / 2)?;
        }
    }
    Ok(numbers)
}

/// The truss number of each edge, once, ignoring directions and loops. It counts the triangles, and
/// then takes a few passes over the edges that are left for each round of peeling.
///
/// # Errors
/// The device fails.
///
/// ```
/// let numbers = semira::truss(&semira::datasets::load("karate")?)?;
/// assert_eq!((numbers.get(1, 2), numbers.get(1, 12)), (Some(5), Some(2)));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn truss(graph: &Graph) -> Result<PairValues<u32>> {
    truss_with(graph, &TrussOptions::default())
}

/// [`truss()`] with options.
pub fn truss_with(graph: &Graph, options: &TrussOptions) -> Result<PairValues<u32>> {
    query(graph).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph) -> Query<'_, PairValues<u32>> {
    Query::new(graph, Work::Intersections(20.0), |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let compute = move || truss_numbers(&adjacency);
        Ok(Stages::new(compute, |numbers| graph.fetch_pairs(&numbers, PairKind::Unordered)))
    })
}

pub(crate) struct Truss;

impl Algorithm for Truss {
    fn description(&self) -> Description {
        Description::new("truss", "Find each edge's truss number, ignoring directions and loops")
            .meaning(
                "It is the greatest k for which the edge is in a subgraph whose edges are each in \
                 k - 2 or more of its triangles. It takes many times as long as counting triangles.",
            )
            .example("snap:email-Enron --top 10")
    }

    fn answers_by_vertex(&self, _: &Settings) -> bool {
        false
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|numbers| {
            let most = numbers.values().max().unwrap_or(0);
            Ok(Table::of_pairs(["source", "target", "truss"], &numbers)?
                .with_line("result", format!("truss numbers up to {most}"))
                .with_figure("max_truss", most))
        }))
    }
}
