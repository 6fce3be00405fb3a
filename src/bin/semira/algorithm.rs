//! The subcommand of any algorithm, which works from its description alone, and that of several.

use super::arguments::{Query, Run};
use super::failure::Failure;
use super::input::Input;
use super::job::Job;
use super::output::{Output, check_list};
use super::parameters::{files, with_arguments};
use super::processes::{self, Processes};
use super::screen;
use clap::{ArgMatches, FromArgMatches};
use semira::analysis::{self, Algorithm, Settings, Table};

/// How many of a ranking's vertices are listed unasked.
const RANKING: usize = 10;

pub fn run(
    algorithm: &dyn Algorithm,
    matches: &ArgMatches,
    processes: Option<&Processes>,
) -> Result<(), Failure> {
    let description = algorithm.description();
    let query = Query::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let top = query.top.or(description.is_ranking.then_some(RANKING));
    let mut common = Settings::default().device(query.run.device.clone());
    if top.is_none() && query.output.destination.is_none() {
        common = common.summary_only();
    }
    if let Some(count) = top {
        common = common.top(count);
    }
    let parameters = &description.parameters;
    // A wrong option is refused before a long load.
    let early = with_arguments(common.clone(), parameters, matches, None)?;
    analysis::check(algorithm, &early)?;
    processes.map_or(Ok(()), |_| processes::check(algorithm, &early))?;
    for path in files(parameters, matches) {
        check_list(path, query.output.file())?;
    }

    let uses_weights = algorithm.uses_weights(&early);
    let (mut job, graph) =
        Job::load_among(processes, &query.input, &query.output, uses_weights, &query.run.device)?;
    let settings = with_arguments(common, parameters, matches, Some(&graph))?;
    if algorithm.uses_weights(&settings) {
        job.note_weights(&query.input, &graph, settings.flag("weighted"));
    }
    let (table, context) =
        job.answer(&query.run, || analysis::prepare(algorithm, &graph, &settings))?;
    job.summary.device(&context);
    report(&mut job, &table);
    if let Some(count) = top {
        job.summary.top(&table.top(count));
    }
    job.write(&graph, table)?;
    job.finish()
}

fn report(job: &mut Job, table: &Table) {
    for warning in table.warnings() {
        screen::say("warning", warning);
    }
    job.summary.result(table);
}

pub fn run_together(
    input: &Input,
    steps: &[String],
    run: &Run,
    output: &Output,
    processes: Option<&Processes>,
) -> Result<(), Failure> {
    let on_device = |text: &String| {
        let (algorithm, settings) = semira::algorithms::step(text)?;
        Ok((algorithm, settings.device(run.device.clone())))
    };
    let steps = steps.iter().map(on_device).collect::<semira::Result<Vec<_>>>()?;
    analysis::check_together(&steps)?;
    if processes.is_some() {
        steps
            .iter()
            .try_for_each(|(algorithm, settings)| processes::check(*algorithm, settings))?;
    }
    let uses_weights = steps.iter().any(|(algorithm, settings)| algorithm.uses_weights(settings));

    let (mut job, graph) = Job::load_among(processes, input, output, uses_weights, &run.device)?;
    if uses_weights {
        job.note_weights(
            input,
            &graph,
            steps.iter().any(|(_, settings)| settings.flag("weighted")),
        );
    }
    let mut tables = Vec::new();
    let mut contexts = Vec::new();
    for (algorithm, settings) in &steps {
        let (table, context) =
            job.answer(run, || analysis::prepare(*algorithm, &graph, settings))?;
        tables.push((algorithm.description().name, table));
        if !contexts.contains(&context) {
            contexts.push(context);
        }
    }
    job.summary.devices(&Vec::from_iter(contexts.iter().map(|context| context.name())));
    let table = Table::joined(&graph, tables)?;
    report(&mut job, &table);
    let columns: Vec<_> = table.columns().iter().map(|column| column.name()).collect();
    job.summary.line("table", columns.join(", ")).field("columns", columns);
    job.write(&graph, table)?;
    job.finish()
}
