//! The subcommand of any algorithm, which works from its description alone.

use crate::arguments::Query;
use crate::failure::Failure;
use crate::job::Job;
use crate::output::{Destination, refuse_to_overwrite};
use crate::parameters::{files, with_arguments};
use crate::{reading, screen};
use clap::{ArgMatches, FromArgMatches};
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
    if let Some(count) = top {
        common = common.top(count);
    }
    let parameters = &description.parameters;
    // A wrong option is refused before a long load.
    analysis::check(algorithm, &with_arguments(common.clone(), parameters, matches, None)?)?;
    for path in files(parameters, matches) {
        std::fs::metadata(path).map_err(|cause| semira::Error::Io { path: path.clone(), cause })?;
        if let Some(Destination::File(output, _)) = &query.output {
            refuse_to_overwrite(output, "list", path)?;
        }
    }

    let (mut job, graph) = Job::load(&query.input, query.output.as_ref())?;
    let settings = with_arguments(common, parameters, matches, Some(&graph))?;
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
