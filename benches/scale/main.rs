//! Times graphs in blocks and on several processes, beside the same graph whole. `docs/scale.md` has
//! the method.

mod commands;
mod huge;
#[allow(dead_code, reason = "no name is the user's")]
#[path = "../markdown/mod.rs"]
mod markdown;

use clap::{Parser, Subcommand};
use commands::Commands;
use semira::Device;
use std::ffi::OsString;
use std::process::ExitCode;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Settings {
    #[command(subcommand)]
    task: Task,
    /// `cargo bench` passes this
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Task {
    /// Time commands on a graph in blocks, and whole
    Blocks {
        #[command(flatten)]
        commands: Commands,
        #[arg(long, default_value = "16")]
        blocks: usize,
    },
    /// Time commands on several processes, and on one. It needs the feature mpi
    Processes {
        #[command(flatten)]
        commands: Commands,
        #[arg(long, default_value = "4")]
        processes: usize,
        /// The launcher, which must not bind a process to one core
        #[arg(long, default_value = "mpirun --bind-to none")]
        mpirun: String,
    },
    /// Run BFS, PageRank and components on an undirected graph of any size, and verify them
    Huge {
        #[arg(default_value = "urand:27")]
        graph: String,
        #[arg(long, default_value = "gpu")]
        device: Device,
    },
    /// Run a command, and print its peak of memory
    #[command(hide = true)]
    Peak {
        #[arg(last = true)]
        command: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let outcome = match Settings::parse().task {
        Task::Blocks { commands, blocks } => commands.in_blocks(blocks),
        Task::Processes { commands, processes, mpirun } => {
            commands.on_processes(processes, &mpirun)
        }
        Task::Huge { graph, device } => huge::run(&graph, &device),
        Task::Peak { command } => commands::report_peak(&command),
    };
    outcome
        .map_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
