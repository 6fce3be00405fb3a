//! Communities by label propagation, as LDBC Graphalytics defines it (Iosup et al., 2016).
//!
//! Every vertex starts with its own id as its label. In an iteration, all at once take the label
//! that most of their neighbours have, and the least among equals. A neighbour that is linked both
//! ways counts twice, and loops are ignored. The tally is a product with the matrix that has an
//! entry for each vertex at its label, and each of its rows is reduced as it is made.

use super::common::neighbours::arcs_between;
use super::common::options::options;
use super::common::partition::Partition;
use super::leiden::{WORDS, with_modularity};
use super::modularity::Undirected;
use semira::algebra::{Max, PlusFirst, Scalar, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Prepared, Query, Settings, Stages, Table,
};
use semira::{Context, Elementwise, Graph, Matrix, Result, Vector, Work, mxm_by_row};

options! {
    /// Options for [`communities_with`].
    CommunityOptions { iterations: u32 = 10 }
}

impl CommunityOptions {
    /// The default is 10. Labels may go on alternating for ever, so the result depends on it.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations, ..self }
    }
}

/// The labels of an adjacency matrix's rows after some iterations. They must be below the number
/// of rows.
pub fn community_labels<A: Scalar>(
    adjacency: &Matrix<A>,
    start: &Vector<u32>,
    iterations: u32,
) -> Result<Vector<u32>> {
    Ok(propagate(adjacency, start, iterations)?.0)
}

/// Also says whether the last iteration changed nothing.
fn propagate<A: Scalar>(
    adjacency: &Matrix<A>,
    start: &Vector<u32>,
    iterations: u32,
) -> Result<(Vector<u32>, bool)> {
    let n = adjacency.rows();
    let votes = arcs_between::<A, u32>(adjacency)?;
    let mut labels = start.copy()?;
    let mut changed = Vector::new(&adjacency.context(), n)?;
    for _ in 0..iterations {
        let has_label = Matrix::selection(&labels, n)?;
        // More votes rank higher, and then a lesser label.
        let winners = mxm_by_row(PlusFirst, &votes, &has_label)
            .reduce(Max, |_, label, votes| votes.cast::<u64>() << 32 | (!label).cast::<u64>())?;
        let chosen = winners.map(|rank| !(rank & u64::from(u32::MAX)).cast::<u32>());
        labels.accumulate(op::second).assign_and_report(chosen, &mut changed)?;
        if changed.is_empty()? {
            return Ok((labels, true));
        }
    }
    Ok((labels, false))
}

/// Labels each vertex by ten iterations of label propagation, each in O(vertices + edges).
///
/// # Errors
/// The device fails.
///
/// ```
/// use semira::{Graph, Orientation, communities};
///
/// let clique = |first: u64| (first..first + 5).flat_map(move |b| (first..b).map(move |a| (a, b)));
/// let edges = clique(1).chain(clique(6)).chain([(5, 10)]);
/// let labels = communities(&Graph::from_edges(Orientation::Undirected, edges)?)?;
/// assert_eq!(labels.sizes(), [(1.into(), 5), (6.into(), 5)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn communities(graph: &Graph) -> Result<Partition> {
    communities_with(graph, &CommunityOptions::default())
}

/// [`communities()`] with options.
pub fn communities_with(graph: &Graph, options: &CommunityOptions) -> Result<Partition> {
    prepare_communities(graph, options)?.compute()?.fetch()
}

/// The first stage of [`communities_with`].
pub fn prepare_communities<'g>(
    graph: &'g Graph,
    options: &CommunityOptions,
) -> Result<Prepared<'g, Partition>> {
    let iterations = options.iterations;
    let query = Query::new(graph, work_of(iterations), move |context| {
        let labels = place(graph, context, iterations)?;
        Ok(Stages::new(labels, |(labels, _)| graph.fetch_vertices(labels).map(Partition)))
    });
    query.prepare(&options.device)
}

fn work_of(iterations: u32) -> Work {
    const PASSES_PER_ITERATION: f64 = 5.0;

    Work::Passes(PASSES_PER_ITERATION * f64::from(iterations))
}

/// Puts the operands on a device, and returns what computes there.
fn place(
    graph: &Graph,
    context: &Context,
    iterations: u32,
) -> Result<impl Fn() -> Result<(Vector<u32>, bool)> + use<>> {
    let adjacency = graph.adjacency(context)?;
    let positions = graph.positions(context)?;
    Ok(move || propagate(&adjacency, &positions, iterations))
}

fn table(
    graph: &Graph,
    (labels, converged, modularity): (Vector<u32>, bool, f64),
) -> Result<Table> {
    let table = Partition(graph.fetch_vertices(labels)?).table(graph, WORDS)?;
    let table = with_modularity(table, modularity).with_figure("converged", converged);
    Ok(match converged {
        true => table,
        false => {
            table.with_warning("the labels still change; `leiden` finds communities that settle")
        }
    })
}

pub(crate) struct LabelPropagation;

impl Algorithm for LabelPropagation {
    fn description(&self) -> Description {
        let iterations =
            Parameter::new("iterations", ParameterKind::Count, "Propagate the labels N times");
        Description::new("communities", "Find communities by label propagation")
            .meaning(
                "As in LDBC Graphalytics: every vertex at once takes its neighbours' most frequent \
                 label, and the least among equals. A neighbour that is linked both ways counts \
                 twice, and loops are ignored. An iteration is a pass over the edges. Labels may \
                 swap for ever, and `leiden` mostly finds far better communities.",
            )
            .example("karate --iterations 5 --output -")
            .parameter(iterations.default_help("10"))
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let iterations =
            settings.integer("iterations").unwrap_or(CommunityOptions::default().iterations);
        Ok(Query::new(graph, work_of(iterations), move |context| {
            let labels = place(graph, context, iterations)?;
            let edges = Undirected::of(graph, context, false)?;
            let compute = move || {
                let (labels, converged) = labels()?;
                let modularity = edges.modularity(&labels, 1.0)?;
                Ok((labels, converged, modularity))
            };
            Ok(Stages::new(compute, |found| table(graph, found)))
        }))
    }
}
