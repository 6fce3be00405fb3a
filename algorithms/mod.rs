//! Graph algorithms, written on the public core alone.
//!
//! Each comes in several forms. For breadth-first search they are these:
//!
//! | form | |
//! |---|---|
//! | [`bfs()`] | on a `Graph`, by id |
//! | [`bfs_with`] | the same, with options |
//! | [`prepare_bfs`] | the same, in stages that can be timed; [`analysis::prepare`](semira::analysis::prepare) does that for any |
//! | [`bfs_levels`] | on a `Matrix`, by row, with a result that stays on its device |
//! | [`named("bfs")`](named) | its description, for [`analysis::run`](semira::analysis::run), which gives a table |

mod common;

pub use common::distance::Distance;
pub use common::partition::Partition;
pub use common::ranks::Ranks;
pub use common::search::Search;
pub use semira::Convergence;
pub use semira::analysis::{Computed, Prepared};

use semira::analysis::{Algorithm, Settings, Step, Table, run_together};
use semira::{Graph, Result};

/// Each line has an algorithm's file, its description if it has a subcommand, and the functions that
/// the crate's root offers too.
macro_rules! list {
    ($($family:ident { $($file:ident $(::$description:ident)? ($($call:ident),*),)+ })+) => {
        $(mod $family {
            use super::common;
            $(pub(super) mod $file;)+
        })+

        $($(pub use $family::$file::*;)+)+

        pub(crate) mod plain_calls {
            $($($(pub use super::$family::$file::$call;)*)+)+
        }

        /// The description of every algorithm.
        pub fn descriptions() -> &'static [&'static dyn Algorithm] {
            &[$($($(&$family::$file::$description,)?)+)+]
        }
    };
}

list! {
    paths {
        bfs::Bfs (bfs),
        sssp::Sssp (sssp),
        distances::PairDistances (distances),
        diameter::Diameter (diameter, eccentricities),
        walks::RandomWalks (walks),
    }
    centrality {
        pagerank::PageRank (pagerank),
        betweenness::Betweenness (betweenness),
        closeness::Closeness (closeness),
        harmonic::Harmonic (harmonic),
        eigenvector::Eigenvector (eigenvector),
        katz::Katz (katz),
        hits::Hits (hits),
        path_options (),
        spectral_options (),
    }
    communities {
        leiden::Leiden (leiden),
        louvain::Louvain (louvain),
        modularity (modularity),
        label_propagation::LabelPropagation (communities),
    }
    structure {
        degrees::VertexDegrees (degrees, weighted_degrees),
        triangles::Triangles (triangle_count, vertex_triangles),
        components::Components (components),
        strong_components::StrongComponents (strong_components),
        clustering::Clustering (clustering),
        cores::Cores (cores),
        truss::Truss (truss),
        similarity::Similarity (similarity),
        spanning_forest::SpanningForest (spanning_forest),
        topological_order::TopologicalOrder (topological_order),
        colouring::Colouring (colouring),
        subgraphs (),
    }
}

/// The algorithm whose subcommand has this name.
pub fn named(name: &str) -> Option<&'static dyn Algorithm> {
    descriptions().iter().copied().find(|algorithm| algorithm.description().name == name)
}

/// The algorithm and the options that a text names, such as `leiden:resolution=2,weighted`.
///
/// # Errors
/// There is no such algorithm, or [`Settings::with_text`] refuses the options.
pub fn step(text: &str) -> Result<Step<'static>> {
    let (name, options) = text.split_once(':').unwrap_or((text, ""));
    let Some(algorithm) = named(name) else {
        let known: Vec<_> = descriptions().iter().map(|known| known.description().name).collect();
        return common::options::invalid(
            "algorithm",
            format!("{name:?} is not among {}", known.join(", ")),
        );
    };
    Ok((algorithm, Settings::default().with_text(&algorithm.description().parameters, options)?))
}

/// Runs some [steps](step), and gives one table with a row for each vertex and each one's columns.
///
/// # Errors
/// Those of [`step`] and of [`run_together`].
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// let table = semira::run(&graph, ["pagerank", "cores", "leiden:resolution=2"])?;
/// let names: Vec<_> = table.columns().iter().map(|column| column.name()).collect();
/// assert_eq!(names, ["vertex", "rank", "core", "community"]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn run(graph: &Graph, steps: impl IntoIterator<Item: AsRef<str>>) -> Result<Table> {
    let steps = steps.into_iter().map(|text| step(text.as_ref()));
    run_together(graph, &steps.collect::<Result<Vec<_>>>()?)
}
