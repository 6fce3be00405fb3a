//! The `semira` command. The Python package includes this file as a module.

mod algorithm;
mod arguments;
mod devices;
#[path = "../../io/draft.rs"]
mod draft;
mod failure;
mod files;
mod input;
mod job;
mod listings;
mod output;
mod parameters;
mod plot;
mod processes;
mod progress;
mod reading;
mod rows;
mod runs;
mod screen;
mod subgraph;
mod summary;

use arguments::Command;
use clap::{ArgMatches, FromArgMatches};
use failure::Failure;
use processes::Processes;
use std::ffi::OsString;
use std::process::ExitCode;

fn run(matches: &ArgMatches, processes: Option<&Processes>) -> Result<(), Failure> {
    if let Some((name, matches)) = matches.subcommand()
        && let Some(algorithm) = semira::algorithms::named(name)
    {
        return algorithm::run(algorithm, matches, processes);
    }
    match Command::from_arg_matches(matches).unwrap_or_else(|error| error.exit()) {
        Command::Info { input, plot, device, memory_limit } => {
            semira::set_device_memory_limit(memory_limit.map(|size| size.0));
            files::info(&input, plot.as_deref(), device)
        }
        Command::Together { input, steps, run, output } => {
            algorithm::run_together(&input, &steps, &run, &output, processes)
        }
        Command::Subgraph { input, file, part } => subgraph::write(&input, &file, &part),
        Command::Convert { input, file } => files::convert(&input, &file, |_, graph| Ok(graph)),
        Command::Devices { check, json } => devices::list(check, json),
        Command::Datasets { name, json } => listings::datasets(name.as_deref(), json),
        Command::Completions { shell } => listings::completions(shell),
    }
}

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn status_of(words: Vec<OsString>) -> u8 {
    let matches = arguments::grammar().get_matches_from(&words);
    let options = matches.subcommand().map_or(&matches, |(_, options)| options);
    if !matches!(options.try_get_one("distributed"), Ok(Some(&true))) {
        return Failure::report(run(&matches, None));
    }
    processes::launch(&words, options.get_one("threads").copied(), |processes| {
        run(&matches, Some(processes))
    })
}

fn main() -> ExitCode {
    status_of(std::env::args_os().collect()).into()
}
