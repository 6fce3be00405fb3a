//! The `semira` command.

mod arguments;
mod commands;
#[path = "../../io/draft.rs"]
mod draft;
mod failure;
mod input;
mod job;
mod listings;
mod output;
mod plot;
mod progress;
mod reading;
mod screen;
mod summary;

use arguments::{Arguments, Command};
use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Bfs(search) => commands::bfs(&search),
        Command::Sssp(search) => commands::sssp(&search),
        Command::Pagerank(arguments) => commands::pagerank(&arguments),
        Command::Triangles { input, run } => commands::triangles(&input, &run),
        Command::Info { input, plot, device } => commands::info(&input, plot.as_deref(), device),
        Command::Convert { input, file } => commands::convert(&input, &file),
        Command::Devices { json } => listings::devices(json),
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
