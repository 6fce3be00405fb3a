//! Modularity (Newman and Girvan, 2004): the share of the edges' weight that lies inside
//! communities, less the share that would if the edges' ends were paired at random.

use super::common::neighbours::undirected_degrees;
use super::common::options::invalid;
use super::common::partition::Partition;
use super::common::weights::relative_weights;
use super::leiden::LeidenOptions;
use semira::algebra::{Plus, Scalar, op};
use semira::analysis::{Query, Stages};
use semira::{Context, Elementwise, Graph, Matrix, Result, Vector, Work};

/// The entries whose row and column have the same label.
pub(super) fn edges_inside<T: Scalar>(
    edges: &Matrix<T>,
    labels: &Vector<u32>,
) -> Result<Matrix<T>> {
    edges.select_by_key(labels, labels, |_, _, _, mine, theirs| mine.eq(theirs))
}

/// The modularity, given the [`edges_inside`]. The squares of sums of `T` are summed in `S`.
pub(super) fn modularity_from<T: Scalar, S: Scalar>(
    inside: &Matrix<T>,
    degrees: &Vector<T>,
    labels: &Vector<u32>,
    resolution: f64,
) -> Result<f64> {
    let total: f64 = degrees.reduce(Plus)?.cast();
    if total == 0.0 {
        return Ok(0.0);
    }
    let mut volumes = Vector::new(&degrees.context(), degrees.dimension())?;
    volumes.accumulate(op::plus).scatter(Plus, degrees, labels)?;
    let squares: f64 = volumes.cast::<S>().map(|volume| volume * volume).reduce(Plus)?.cast();
    let second_ends_of_loops: f64 = inside.diagonal()?.reduce(Plus)?.cast();
    let ends_inside = inside.reduce(Plus)?.cast::<f64>() + second_ends_of_loops;
    Ok(ends_inside / total - resolution * squares / (total * total))
}

/// The modularity of a division of a symmetric matrix's rows, whose labels are rows. It is 0 if no
/// edge weighs anything.
///
/// # Errors
/// A row has no label, or a weight is negative or not finite.
pub fn modularity_of_labels(
    weights: &Matrix<f64>,
    labels: &Vector<u32>,
    resolution: f64,
) -> Result<f64> {
    if labels.count()? < weights.rows() as u64 {
        return invalid("labels", "every row needs one");
    }
    let edges = relative_weights(weights)?;
    let inside = edges_inside(&edges, labels)?;
    modularity_from::<f64, f64>(&inside, &undirected_degrees(&edges)?, labels, resolution)
}

/// A graph's edges without their directions.
pub(super) enum Undirected {
    Unweighted(Matrix<u32>),
    Weighted(Matrix<f64>),
}

impl Undirected {
    pub fn of(graph: &Graph, context: &Context, weighted: bool) -> Result<Self> {
        if !weighted {
            return graph.undirected_adjacency(context)?.with_value(1).map(Self::Unweighted);
        }
        let arcs = relative_weights(&graph.weights(context)?)?;
        if !graph.is_directed() {
            return Ok(Self::Weighted(arcs));
        }
        let reversed = arcs.transpose()?.select(|from, to, _| from.ne(to))?;
        arcs.union(&reversed, op::plus).map(Self::Weighted)
    }

    pub fn modularity(&self, labels: &Vector<u32>, resolution: f64) -> Result<f64> {
        match self {
            Self::Weighted(edges) => modularity_of_labels(edges, labels, resolution),
            // The degrees may then sum to more than a `u32` holds.
            Self::Unweighted(edges) if edges.count() + edges.rows() as u64 > u32::MAX.into() => {
                modularity_of_labels(&edges.with_value(1.0)?, labels, resolution)
            }
            Self::Unweighted(edges) => {
                let inside = edges_inside(edges, labels)?;
                modularity_from::<u32, u64>(
                    &inside,
                    &undirected_degrees(edges)?,
                    labels,
                    resolution,
                )
            }
        }
    }
}

/// The modularity of any division of a graph's vertices, ignoring directions and weights, in
/// O(vertices + edges). A loop adds two to a degree, and a graph without edges has 0.
///
/// # Errors
/// The partition is of other vertices, or the device fails.
///
/// ```
/// use semira::{Graph, Orientation, algorithms::Partition, modularity};
///
/// let graph = Graph::from_edges(Orientation::Undirected, [(1, 2), (3, 4)])?;
/// let teams = Partition::new(&graph, [(1, "red"), (2, "red"), (3, "blue"), (4, "blue")])?;
/// assert_eq!(modularity(&graph, &teams)?, 0.5);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn modularity(graph: &Graph, partition: &Partition) -> Result<f64> {
    modularity_with(graph, partition, &LeidenOptions::default())
}

/// [`modularity()`] with the device, the weights and the resolution of some options.
pub fn modularity_with(
    graph: &Graph,
    partition: &Partition,
    options: &LeidenOptions,
) -> Result<f64> {
    const PASSES: f64 = 4.0;

    options.validate()?;
    if partition.vertex_count() != graph.vertex_count() {
        return invalid("partition", "it has other vertices than the graph");
    }
    let mut labels = vec![0; graph.vertex_count()];
    for (id, label) in partition.iter() {
        labels[graph.row(id)? as usize] = graph.row(label)?;
    }
    let query = Query::new(graph, Work::Passes(PASSES), move |context| {
        let edges = Undirected::of(graph, context, options.weighted)?;
        let labels = Vector::from_values(context, &labels)?;
        Ok(Stages::new(move || edges.modularity(&labels, options.resolution), Ok))
    });
    query.prepare(&options.device)?.compute()?.fetch()
}
