//! The subcommand of any algorithm, which works from its description alone.

use crate::arguments::Query;
use crate::failure::Failure;
use crate::job::Job;
use crate::parameters::with_arguments;
use crate::{reading, screen};
use clap::{ArgMatches, FromArgMatches};
use semira::IdKind;
use semira::analysis::{self, Algorithm, Settings};

/// How many of a ranking's vertices are listed unasked.
const RANKING: usize = 10;

pub fn run(algorithm: &dyn Algorithm, matches: &ArgMatches) -> Result<(), Failure> {
    let description = algorithm.description();
    let query = Query::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let top = query.top.or(description.is_ranking.then_some(RANKING));
    let mut common = Settings::default().device(query.run.device.clone());
    if top.is_none() && query.output.is_none() {
        common = common.summary_only();
    }
    let settings_for = |ids| with_arguments(common.clone(), &description.parameters, matches, ids);
    // A wrong option is refused before a long load.
    analysis::check(algorithm, &settings_for(IdKind::Text))?;

    let (mut job, graph) = Job::load(&query.input, query.output.as_ref())?;
    let settings = settings_for(graph.id_kind());
    if algorithm.uses_weights(&settings) {
        reading::weights(&mut job.summary, &graph);
    }
    let table = job.answer(&query.run, || analysis::prepare(algorithm, &graph, &settings))?;
    for warning in table.warnings() {
        screen::say("warning", warning);
    }
    job.summary.result(&table);
    if let Some(count) = top {
        job.summary.top(&table.top(count));
    }
    job.write(&table)?;
    job.finish()
}
