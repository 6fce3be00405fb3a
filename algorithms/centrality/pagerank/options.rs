//! What a PageRank may vary.

use super::common::options::{checked, invalid, options};
use semira::analysis::{Description, Parameter, ParameterKind, Settings};
use semira::{Context, Result, VertexId};
use serde::{Deserialize, Deserializer, Serialize};

/// The type that ranks are computed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Precision {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

options! {
    /// Options for [`pagerank_with`](super::pagerank_with).
    PageRankOptions {
        #[serde(deserialize_with = "damping")]
        damping: f64 = 0.85,
        #[serde(deserialize_with = "tolerance")]
        tolerance: Option<f64> = None,
        max_iterations: u32 = 200,
        stops_early: bool = true,
        precision: Option<Precision> = None,
        weighted: bool = false,
        #[serde(deserialize_with = "teleport")]
        teleport: Option<Teleport> = None,
    }
}

type Teleport = Vec<(VertexId, f64)>;

impl PageRankOptions {
    /// The probability of following an edge, from 0 to 1. The default is 0.85.
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// Stops once an iteration changes the ranks by less than this in all. The default is 1e-8,
    /// or 1e-6 in `f32`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Stops after this many iterations at the latest. The default is 200.
    pub fn max_iterations(self, max_iterations: u32) -> Self {
        Self { max_iterations, stops_early: true, ..self }
    }

    /// Runs exactly this many iterations.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { max_iterations: iterations, stops_early: false, ..self }
    }

    /// The default is `f64` on a device that has it.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Follows an edge with a probability in proportion to its weight, which must not be negative.
    pub fn weighted(self) -> Self {
        Self { weighted: true, ..self }
    }

    /// Jumps only to these vertices, in proportion to their weights.
    pub fn personalized(
        self,
        weights: impl IntoIterator<Item = (impl Into<VertexId>, f64)>,
    ) -> Self {
        let teleport = weights.into_iter().map(|(id, weight)| (id.into(), weight)).collect();
        Self { teleport: Some(teleport), ..self }
    }

    /// Checks the damping, the tolerance and the weights of the jumps, as every run does.
    pub fn validate(&self) -> Result<()> {
        check_damping(&self.damping)?;
        check_tolerance(&self.tolerance)?;
        check_teleport(&self.teleport)
    }

    pub(super) fn precision_on(&self, context: &Context) -> Precision {
        self.precision.unwrap_or(if context.supports_f64() {
            Precision::F64
        } else {
            Precision::F32
        })
    }

    pub(super) fn expected_iterations(&self) -> f64 {
        const USUAL_ITERATIONS: u32 = 30;

        self.max_iterations.min(if self.stops_early { USUAL_ITERATIONS } else { u32::MAX }).into()
    }

    pub(super) fn describe(description: Description) -> Description {
        use ParameterKind::{Choice, Count, Flag, Real, VertexFile, Vertices};
        let parameters = [
            Parameter::new("weighted", Flag, "Follow an edge in proportion to its weight"),
            Parameter::new("source", Vertices, "Jump only to this vertex; repeat it for several")
                .default_help("to any"),
            Parameter::new(
                "each-source",
                VertexFile,
                "Make a ranking for each vertex in this file, and keep the --top (10) of each",
            )
            .conflicts_with("source"),
            Parameter::new("damping", Real, "The probability of following an edge")
                .placeholder("D")
                .default_help("0.85"),
            Parameter::new(
                "tolerance",
                Real,
                "Stop once the ranks change by less than this in all",
            )
            .placeholder("T")
            .default_help("1e-8, or 1e-6 in f32"),
            Parameter::new("max-iterations", Count, "Stop after N iterations at the latest")
                .default_help("200")
                .conflicts_with("iterations"),
            Parameter::new("iterations", Count, "Run exactly N iterations"),
            Parameter::new("precision", Choice(&["f32", "f64"]), "The type to compute in")
                .placeholder("TYPE")
                .default_help("f64 on a device that has it"),
        ];
        parameters.into_iter().fold(description, Description::parameter)
    }

    pub(super) fn of(settings: &Settings) -> Self {
        let usual = Self::default();
        let exact_iterations = settings.integer("iterations");
        let sources = settings.vertices("source");
        let precision = |word| if word == "f32" { Precision::F32 } else { Precision::F64 };
        Self {
            damping: settings.real("damping").unwrap_or(usual.damping),
            tolerance: settings.real("tolerance"),
            max_iterations: exact_iterations
                .or(settings.integer("max-iterations"))
                .unwrap_or(usual.max_iterations),
            stops_early: exact_iterations.is_none(),
            precision: settings.choice("precision").map(precision),
            weighted: settings.flag("weighted"),
            teleport: (!sources.is_empty())
                .then(|| sources.iter().map(|id| (id.clone(), 1.0)).collect()),
            ..usual
        }
    }
}

fn check_damping(damping: &f64) -> Result<()> {
    match damping {
        0.0..=1.0 => Ok(()),
        _ => invalid("damping", format!("{damping} is not from 0 to 1")),
    }
}

fn check_tolerance(tolerance: &Option<f64>) -> Result<()> {
    match tolerance {
        None | Some(0.0..) => Ok(()),
        Some(tolerance) => invalid("tolerance", format!("{tolerance} is not zero or more")),
    }
}

fn check_teleport(teleport: &Option<Teleport>) -> Result<()> {
    let Some(teleport) = teleport else { return Ok(()) };
    let weights = || teleport.iter().map(|&(_, weight)| weight);
    match weights().all(|weight| weight >= 0.0) && weights().sum::<f64>().is_normal() {
        true => Ok(()),
        false => invalid(
            "personalization",
            "its weights must not be negative, and have a finite sum above zero",
        ),
    }
}

fn damping<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    checked(deserializer, check_damping)
}

fn tolerance<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    checked(deserializer, check_tolerance)
}

fn teleport<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Teleport>, D::Error> {
    checked(deserializer, check_teleport)
}
