//! The `semira` command.

mod arguments;
mod commands;
mod draft;
mod failure;
mod job;
mod output;
mod summary;

use arguments::{Arguments, Command};
use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Bfs(search) => commands::bfs(&search),
        Command::Sssp(search) => commands::sssp(&search),
        Command::Pagerank(arguments) => commands::pagerank(&arguments),
        Command::Triangles { input, run } => commands::triangles(&input, &run),
        Command::Info(input) => commands::info(&input),
        Command::Convert { input, file } => commands::convert(&input, &file),
        Command::Devices { json } => commands::devices(json),
    };
    match outcome {
        Err(failure) if !failure.is_closed_pipe() => {
            // If standard error is closed too, the status is all that is left to say it.
            let _ = writeln!(io::stderr(), "error: {failure}");
            failure.status()
        }
        _ => ExitCode::SUCCESS,
    }
}
