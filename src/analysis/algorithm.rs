//! The one description of an algorithm, which every front end works from.

use super::parameter::Parameter;
use super::query::{Prepared, Query};
use super::settings::Settings;
use super::table::Table;
use crate::{Graph, Result};

/// An algorithm, as the command line and other front ends see it.
pub trait Algorithm: Sync {
    /// Its name, its help and its options.
    fn description(&self) -> Description;

    /// How it turns a graph into a table, with an estimate of that work.
    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>>;

    /// Refuses settings that are wrong for any graph, so that none need be loaded to find out.
    fn check(&self, _settings: &Settings) -> Result<()> {
        Ok(())
    }

    /// Whether the answer depends on the edges' weights. Unless an algorithm says otherwise, it
    /// does under a flag named `weighted`.
    fn uses_weights(&self, settings: &Settings) -> bool {
        settings.flag("weighted")
    }

    /// Whether its table is [by vertex](Table::by_vertex), and so can be joined with others.
    fn answers_by_vertex(&self, _settings: &Settings) -> bool {
        true
    }

    /// Whether it runs on a graph that processes share, since it needs no matrix in one piece. A front
    /// end refuses any other before it loads a graph that way.
    fn runs_distributed(&self, _settings: &Settings) -> bool {
        false
    }
}

/// What is said of an [`Algorithm`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Description {
    /// Its subcommand: `spanning-forest`.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Its conventions and its limits, in a few sentences.
    pub meaning: &'static str,
    /// Each is what follows the name on a command line.
    pub examples: Vec<&'static str>,
    /// Its options.
    pub parameters: Vec<Parameter>,
    /// Whether its greatest values are the point, and so are listed unasked.
    pub is_ranking: bool,
    /// Whether its figures are the point, and its rows take further work that is done only if asked for.
    pub has_costly_rows: bool,
}

impl Description {
    /// A description with nothing but a name and a line.
    pub fn new(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            meaning: "",
            examples: Vec::new(),
            parameters: Vec::new(),
            is_ranking: false,
            has_costly_rows: false,
        }
    }

    /// States its conventions and its limits.
    pub fn meaning(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }

    /// Adds what may follow the name on a command line.
    pub fn example(mut self, arguments: &'static str) -> Self {
        self.examples.push(arguments);
        self
    }

    /// Adds an option.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Says that it works less under [`Settings::summary_only`].
    pub fn costly_rows(self) -> Self {
        Self { has_costly_rows: true, ..self }
    }

    /// Marks it as a ranking.
    pub fn ranking(self) -> Self {
        Self { is_ranking: true, ..self }
    }
}

/// Checks settings as far as that needs no graph.
///
/// # Errors
/// An option is unknown, is of the wrong kind, or is refused by the algorithm.
pub fn check(algorithm: &dyn Algorithm, settings: &Settings) -> Result<()> {
    settings.check_against(&algorithm.description().parameters)?;
    algorithm.check(settings)
}

/// The first stage of [`run`].
pub fn prepare<'g>(
    algorithm: &dyn Algorithm,
    graph: &'g Graph,
    settings: &Settings,
) -> Result<Prepared<'g, Table>> {
    check(algorithm, settings)?;
    let settings = settings.clone().spelled_as_in(graph)?;
    algorithm.query(graph, &settings)?.prepare(&settings.device)
}

/// Runs an algorithm on a graph.
///
/// # Errors
/// The settings fail their [`check`] or name an unknown vertex, or the algorithm fails.
pub fn run(algorithm: &dyn Algorithm, graph: &Graph, settings: &Settings) -> Result<Table> {
    prepare(algorithm, graph, settings)?.compute()?.fetch()
}
