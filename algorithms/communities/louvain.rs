//! Communities by Louvain's method: [Leiden's](super::leiden), without the merging into parts.

use super::leiden::{Communities, LeidenOptions, Method, query, search};
use semira::algebra::Scalar;
use semira::analysis::{Algorithm, Description, Query, Settings, Table};
use semira::{Graph, Matrix, Result, Vector};

/// Like [`leiden_labels`](super::leiden::leiden_labels), by Louvain's method.
pub fn louvain_labels<A: Scalar>(
    edges: &Matrix<A>,
    options: &LeidenOptions,
) -> Result<Vector<u32>> {
    Ok(search(Method::Louvain, edges, options)?.0)
}

/// Like [`leiden()`](super::leiden::leiden), but faster, and mostly of a little less modularity.
///
/// # Errors
/// The device fails.
///
/// ```
/// assert!(semira::louvain(&semira::datasets::load("karate")?)?.modularity() > 0.38);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn louvain(graph: &Graph) -> Result<Communities> {
    louvain_with(graph, &LeidenOptions::default())
}

/// [`louvain()`] with options.
pub fn louvain_with(graph: &Graph, options: &LeidenOptions) -> Result<Communities> {
    query(Method::Louvain, graph, options.clone())?.prepare(&options.device)?.compute()?.fetch()
}

pub(crate) struct Louvain;

impl Algorithm for Louvain {
    fn description(&self) -> Description {
        let description = Description::new("louvain", "Find communities by Louvain's method")
            .meaning(
                "With the conventions of `leiden`. It is faster, and mostly finds a little less \
                 modularity. A community that ends up in pieces is split.",
            )
            .example("karate --seed 7 --output -");
        LeidenOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        LeidenOptions::of(settings).validate()
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(Method::Louvain, graph, LeidenOptions::of(settings))?
            .map(|found| found.table(graph)))
    }
}
