//! Communities of high modularity, by the Leiden method (Traag, Waltman and van Eck, 2019).
//!
//! Vertices move to the neighbouring community that gains most. Within each community they then
//! merge into well-knit parts, and each part becomes a vertex of a smaller graph, where the same
//! goes on. Louvain's method (Blondel et al., 2008) merges whole communities instead.
//!
//! Weights are whole numbers and a hash decides who moves when, so neither the order of adding nor
//! the device can change the result.

mod hierarchy;
mod level;

use super::common;
use super::modularity::Undirected;
use common::options::{invalid, options};
use common::partition::Partition;
use common::weights::{relative_weights, weighted_parameter};
pub(super) use hierarchy::Method;
use semira::algebra::{Plus, Scalar};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Query, Settings, Stages, Table,
};
use semira::{Graph, Matrix, Result, Vector, Work};
use std::ops::Deref;

options! {
    /// Options for [`leiden_with`], [`louvain_with`](super::louvain::louvain_with) and
    /// [`modularity_with`](super::modularity::modularity_with).
    LeidenOptions { weighted: bool = false, resolution: f64 = 1.0, seed: u64 = 0 }
}

impl LeidenOptions {
    /// Uses the weights, which must not be negative. Two opposite arcs add up.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Above the default of 1 communities get smaller, and below it larger.
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// Chooses the order in which vertices move. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self.resolution {
            0.0..=f64::MAX => Ok(()),
            other => {
                invalid("resolution", format!("{other} is not a finite number of zero or more"))
            }
        }
    }

    pub(super) fn describe(description: Description) -> Description {
        let resolution = "More gives smaller communities";
        let resolution = Parameter::new("resolution", ParameterKind::Real, resolution);
        let seed = Parameter::new("seed", ParameterKind::Seed, "Choose the order of the moves");
        description
            .parameter(weighted_parameter("Use the weights; two opposite arcs add up"))
            .parameter(resolution.placeholder("R").default_help("1"))
            .parameter(seed.default_help("0"))
    }

    pub(super) fn of(settings: &Settings) -> Self {
        let usual = Self::default();
        Self {
            weighted: settings.flag("weighted"),
            resolution: settings.real("resolution").unwrap_or(usual.resolution),
            seed: settings.integer("seed").unwrap_or(usual.seed),
            ..usual
        }
    }
}

/// Each vertex's community. It dereferences to [`Partition`], for `get` and `sizes`.
#[derive(Clone, Debug)]
pub struct Communities {
    partition: Partition,
    modularity: f64,
}

impl Communities {
    /// The modularity, with the weights and the resolution that the search used.
    pub fn modularity(&self) -> f64 {
        self.modularity
    }

    pub(super) fn table(&self, graph: &Graph) -> Result<Table> {
        Ok(with_modularity(self.partition.table(graph, WORDS)?, self.modularity))
    }
}

impl Deref for Communities {
    type Target = Partition;

    fn deref(&self) -> &Partition {
        &self.partition
    }
}

pub(super) const WORDS: [&str; 2] = ["community", "communities"];

pub(super) fn with_modularity(table: Table, modularity: f64) -> Table {
    table
        .with_line("quality", format!("modularity {modularity:.4}"))
        .with_figure("modularity", modularity)
}

/// The least row in each row's community, for a symmetric matrix. Its values count only if the
/// options say so.
///
/// # Errors
/// The resolution or a weight is negative or not finite.
pub fn leiden_labels<A: Scalar>(edges: &Matrix<A>, options: &LeidenOptions) -> Result<Vector<u32>> {
    Ok(search(Method::Leiden, edges, options)?.0)
}

/// The labels, and their modularity in the whole numbers that stood for the weights.
pub(super) fn search<A: Scalar>(
    method: Method,
    edges: &Matrix<A>,
    options: &LeidenOptions,
) -> Result<(Vector<u32>, f64)> {
    options.validate()?;
    let edges =
        if options.weighted { in_whole_numbers(&edges.cast()?)? } else { edges.with_value(1)? };
    hierarchy::communities(method, edges, options.resolution, options.seed)
}

/// The weights, scaled so that all degrees together fit 32 bits. None is rounded down to zero.
fn in_whole_numbers(weights: &Matrix<f64>) -> Result<Matrix<u32>> {
    // This leaves room for rounding up, and for the second ends of loops.
    const TOTAL: f64 = (1 << 30) as f64;

    let relative = relative_weights(weights)?;
    // A sum of reals could differ between devices in its last bits.
    let sum = relative.map(|weight| (weight * TOTAL).cast::<u64>() + 1)?.reduce(Plus)?;
    let scale = TOTAL * TOTAL / sum.max(1) as f64;
    relative.map(|weight| (weight * scale + 0.5).cast::<u32>().max(1))
}

/// Finds connected communities of high modularity, ignoring directions and weights. It takes some
/// dozens of passes over the edges, and gives the same partition on every device.
///
/// # Errors
/// The device fails.
///
/// ```
/// let found = semira::leiden(&semira::datasets::load("karate")?)?;
/// assert!(found.sizes().len() == 4 && found.modularity() > 0.41);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn leiden(graph: &Graph) -> Result<Communities> {
    leiden_with(graph, &LeidenOptions::default())
}

/// [`leiden()`] with options.
pub fn leiden_with(graph: &Graph, options: &LeidenOptions) -> Result<Communities> {
    query(Method::Leiden, graph, options.clone())?.prepare(&options.device)?.compute()?.fetch()
}

pub(super) fn query(
    method: Method,
    graph: &Graph,
    options: LeidenOptions,
) -> Result<Query<'_, Communities>> {
    const PASSES: f64 = 100.0;

    options.validate()?;
    Ok(Query::new(graph, Work::Passes(PASSES), move |context| {
        let edges = Undirected::of(graph, context, options.weighted)?;
        let options = options.clone();
        let compute = move || match &edges {
            Undirected::Unweighted(ones) => search(method, ones, &options),
            Undirected::Weighted(weights) => {
                let (labels, _) = search(method, weights, &options)?;
                let modularity = edges.modularity(&labels, options.resolution)?;
                Ok((labels, modularity))
            }
        };
        Ok(Stages::new(compute, |(labels, modularity)| {
            Ok(Communities { partition: Partition::fetch(graph, labels)?, modularity })
        }))
    }))
}

pub(crate) struct Leiden;

impl Algorithm for Leiden {
    fn description(&self) -> Description {
        let description = Description::new("leiden", "Find connected communities of high modularity")
            .meaning(
                "Directions are ignored, and a loop adds two to a degree. A label is the least id \
                 in its community. A seed gives the same partition on any device and any number of \
                 threads; for that, the search rounds weights to a billionth of their sum. It takes \
                 some dozens of passes over the edges.",
            )
            .example("snap:com-Youtube --top 10")
            .example("calls.csv --weighted --resolution 2 --output groups.csv");
        LeidenOptions::describe(description)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        LeidenOptions::of(settings).validate()
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(Method::Leiden, graph, LeidenOptions::of(settings))?
            .map(|found| found.table(graph)))
    }
}
