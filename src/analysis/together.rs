//! Several algorithms on one graph, with one table of their answers.

use super::algorithm::{Algorithm, check, run};
use super::settings::Settings;
use super::table::Table;
use crate::{Error, Graph, Result};

/// An algorithm with its options, as one of several.
pub type Step<'a> = (&'a dyn Algorithm, Settings);

/// Checks some steps as far as that needs no graph.
///
/// # Errors
/// There are none, one fails its [`check`], or its rows are not the vertices.
pub fn check_together(steps: &[Step]) -> Result<()> {
    if steps.is_empty() {
        return Err(Error::invalid("algorithms", "there are none"));
    }
    for (algorithm, settings) in steps {
        check(*algorithm, settings)?;
        if !algorithm.answers_by_vertex(settings) {
            let name = algorithm.description().name;
            let cause = format!("{name} does not give a row for each vertex, so run it by itself");
            return Err(Error::invalid("algorithms", cause));
        }
    }
    Ok(())
}

/// Runs each step, and [joins](Table::joined) the answers. The graph goes to a device only once.
///
/// # Errors
/// The steps fail [`check_together`], or an algorithm fails.
pub fn run_together(graph: &Graph, steps: &[Step]) -> Result<Table> {
    check_together(steps)?;
    let answer = |(algorithm, settings): &Step| {
        Ok((algorithm.description().name, run(*algorithm, graph, settings)?))
    };
    Table::joined(graph, steps.iter().map(answer).collect::<Result<_>>()?)
}
