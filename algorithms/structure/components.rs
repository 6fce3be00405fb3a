//! Weakly connected components: the vertices that reach each other if directions are ignored.
//!
//! Each vertex points at a parent that is no greater. A round hooks trees onto the least
//! grandparent among their neighbours and shortcuts them, so the rounds grow only with the
//! logarithm of a path's length. This is FastSV (Zhang, Azad and Hu, 2020).

use super::common::options::options;
use super::common::partition::Partition;
use semira::algebra::{Min, MinFirst, Scalar, op};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, Vector, Work};
use std::mem::swap;

options! {
    /// Options for [`components_with`].
    ComponentOptions {}
}

/// The least row in each row's component. The matrix must have a symmetric structure.
pub fn component_labels<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    // Pushing an entry costs about as much as pulling this many.
    const PUSHED_ENTRY: u64 = 4;

    let context = adjacency.context();
    let n = adjacency.rows();
    let indices = || Vector::indices(&context, n);
    let mut parents = indices()?;
    let mut grandparents = indices()?;
    let mut least = indices()?;
    let mut next = Vector::new(&context, n)?;
    let mut changed = Vector::new(&context, n)?;
    let mut changes = n as u64;
    while changes > 0 {
        // least min= grandparents min.first A. Only what has changed brings news, but a full vector
        // is the faster to read.
        let news = if changes > n as u64 / PUSHED_ENTRY { &grandparents } else { &changed };
        least.accumulate(op::min).vxm(MinFirst, news, adjacency)?;
        next.assign(least.intersect(&grandparents, op::min))?;
        next.accumulate(op::min).scatter(Min, &least, &parents)?;
        swap(&mut parents, &mut next);
        grandparents
            .accumulate(op::min)
            .assign_and_report(parents.look_up(&parents), &mut changed)?;
        changes = changed.count()?;
    }
    Ok(grandparents)
}

/// Labels each vertex with the least id in its weakly connected component, in
/// O((vertices + edges) log vertices).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::components(&graph)?.sizes(), [(1.into(), 34)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn components(graph: &Graph) -> Result<Partition> {
    components_with(graph, &ComponentOptions::default())
}

/// [`components()`] with options.
pub fn components_with(graph: &Graph, options: &ComponentOptions) -> Result<Partition> {
    prepare_components(graph, options)?.compute()?.fetch()
}

/// The first stage of [`components_with`].
pub fn prepare_components<'g>(
    graph: &'g Graph,
    options: &ComponentOptions,
) -> Result<Prepared<'g, Partition>> {
    query(graph).prepare(&options.device)
}

fn query(graph: &Graph) -> Query<'_, Partition> {
    Query::new(graph, Work::Passes(10.0), |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let positions = graph.positions(context)?;
        let compute = move || {
            let labels = component_labels(&adjacency)?;
            let mut firsts = positions.copy()?;
            firsts.accumulate(op::min).scatter(Min, &positions, &labels)?;
            let mut by_id = Vector::new(&labels.context(), labels.dimension())?;
            by_id.assign(labels.look_up(&firsts))?;
            Ok(by_id)
        };
        Ok(Stages::new(compute, |labels| graph.fetch_vertices(labels).map(Partition)))
    })
}

pub(crate) struct Components;

impl Algorithm for Components {
    fn description(&self) -> Description {
        Description::new("components", "Find the weakly connected components")
            .meaning("A label is the least id in its component.")
            .example("snap:email-Enron --top 5")
            .example("links.csv --output parts.csv")
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|labels| labels.table(graph, ["component", "components"])))
    }
}
