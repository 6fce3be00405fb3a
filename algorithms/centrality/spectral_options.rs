//! What the centralities that iterate towards an eigenvector may vary.

use super::common::options::{invalid, options};
use super::common::weights::weighted_parameter;
use semira::analysis::{Description, Parameter, ParameterKind, Settings};
use semira::{Result, Work};

options! {
    /// Options for eigenvector centrality, Katz centrality and HITS.
    SpectralOptions { weighted: bool = false, tolerance: f64 = 1e-8, max_iterations: u32 = 1000 }
}

impl SpectralOptions {
    /// Uses the weights, which must not be negative.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Stops once an iteration changes the scores by less than this share of their size. The default
    /// is 1e-8.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Stops after this many iterations at the latest. The default is 1000.
    pub fn max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self.tolerance {
            0.0.. => Ok(()),
            other => invalid("tolerance", format!("{other} is not zero or more")),
        }
    }

    /// The tolerance for the sum of the changes in `len` values of Euclidean length 1.
    pub(super) fn tolerance_of_sum(&self, len: usize) -> f64 {
        self.tolerance * (len.max(1) as f64).sqrt()
    }

    pub(super) fn work(&self) -> Work {
        const USUAL_ITERATIONS: u32 = 50;

        Work::Passes(self.max_iterations.min(USUAL_ITERATIONS).into())
    }

    pub(super) fn describe(description: Description) -> Description {
        let tolerance = "Stop once the scores change by less than this share of their size";
        let most = Parameter::new(
            "max-iterations",
            ParameterKind::Count,
            "Stop after N iterations at the latest",
        );
        description
            .parameter(weighted_parameter("Count each edge by its weight"))
            .parameter(
                Parameter::new("tolerance", ParameterKind::Real, tolerance)
                    .placeholder("T")
                    .default_help("1e-8"),
            )
            .parameter(most.default_help("1000"))
            .ranking()
    }

    pub(super) fn of(settings: &Settings) -> Self {
        let usual = Self::default();
        Self {
            weighted: settings.flag("weighted"),
            tolerance: settings.real("tolerance").unwrap_or(usual.tolerance),
            max_iterations: settings.integer("max-iterations").unwrap_or(usual.max_iterations),
            ..usual
        }
    }
}
