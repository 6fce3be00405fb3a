//! The `semira` command.

mod analyses;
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
mod plot;
mod progress;
mod reading;
mod runs;
mod screen;
mod searches;
mod self_test;
mod summary;

use arguments::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Bfs { search, max_depth } => searches::bfs(&search, max_depth),
        Command::Sssp { search, max_distance } => searches::sssp(&search, max_distance),
        Command::Pagerank(arguments) => analyses::pagerank(&arguments),
        Command::Triangles(query) => analyses::triangles(&query),
        Command::Components(query) => analyses::components(&query),
        Command::Clustering(query) => analyses::clustering(&query),
        Command::Communities { query, iterations } => analyses::communities(&query, iterations),
        Command::Cores(query) => analyses::cores(&query),
        Command::Betweenness { query, samples, seed } => {
            analyses::betweenness(&query, samples, seed)
        }
        Command::SpanningForest(query) => analyses::spanning_forest(&query),
        Command::Info { input, plot, device, memory_limit } => {
            semira::set_device_memory_limit(memory_limit.map(|size| size.0));
            files::info(&input, plot.as_deref(), device)
        }
        Command::Convert { input, file } => files::convert(&input, &file),
        Command::Devices { check, json } => devices::list(check, json),
        Command::Datasets { name, json } => listings::datasets(name.as_deref(), json),
        Command::Completions { shell } => listings::completions(shell),
    };
    match outcome {
        Err(failure) if !failure.is_closed_pipe() => {
            screen::say("error", &failure);
            failure.status()
        }
        _ => ExitCode::SUCCESS,
    }
}
