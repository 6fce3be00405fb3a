//! What the centralities that search from every vertex may vary.

use super::common::many_searches::{sample, work_of};
use super::common::options::options;
use super::common::weights::weighted_parameter;
use semira::analysis::{Description, Parameter, ParameterKind, Settings, Table};
use semira::{Graph, Result, Work};
use std::num::NonZeroU32;

options! {
    /// Options for closeness, harmonic centrality, and betweenness by edge.
    PathCentralityOptions { weighted: bool = false, samples: Option<NonZeroU32> = None, seed: u64 = 0 }
}

impl PathCentralityOptions {
    /// Takes the weights as the edges' lengths.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Estimates from this many distinct random sources, and scales up to all.
    pub fn samples(self, count: NonZeroU32) -> Self {
        Self { samples: Some(count), ..self }
    }

    /// Chooses the sample. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn source_rows(&self, graph: &Graph) -> Result<Vec<u32>> {
        sample(graph, self.samples, self.seed).iter().map(|id| graph.row(id)).collect()
    }

    fn source_count(&self, graph: &Graph) -> usize {
        self.samples.map_or(usize::MAX, |count| count.get() as usize).min(graph.vertex_count())
    }

    pub(super) fn work(&self, graph: &Graph, passes_per_source: f64) -> Work {
        work_of(graph, passes_per_source * self.source_count(graph) as f64)
    }

    /// Says from how many sources a table's values come.
    pub(super) fn complete(&self, table: Table, graph: &Graph) -> Table {
        let samples = self.source_count(graph);
        let is_exact = samples == graph.vertex_count();
        let how = if is_exact { "exact" } else { "estimated" };
        table
            .with_line("result", format!("{how}, from {samples} sources"))
            .with_figure("samples", samples)
            .with_figure("exact", is_exact)
    }

    pub(super) fn describe(description: Description) -> Description {
        let samples = Parameter::new(
            "samples",
            ParameterKind::PositiveCount,
            "Estimate from N random sources",
        );
        let seed = Parameter::new("seed", ParameterKind::Seed, "Choose the sample");
        description
            .parameter(samples.default_help("all, which is exact"))
            .parameter(seed.default_help("0").requires("samples"))
            .parameter(weighted_parameter("Take the weights as the edges' lengths"))
            .ranking()
    }

    pub(super) fn of(settings: &Settings) -> Self {
        Self {
            weighted: settings.flag("weighted"),
            samples: settings.integer("samples").and_then(NonZeroU32::new),
            seed: settings.integer("seed").unwrap_or(0),
            ..Self::default()
        }
    }
}
