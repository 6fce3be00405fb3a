//! The command line's grammar.

use super::input::Input;
use super::output::Output;
use super::parameters;
use super::subgraph::Part;
use bytesize::ByteSize;
use clap::{Args, Subcommand};
use semira::Device;
use semira::analysis::Description;
use std::num::NonZeroU32;
use std::path::PathBuf;

/// Each line of `calls` is what follows `semira`.
fn examples(calls: &str) -> String {
    calls.lines().fold("Examples:".into(), |text, call| format!("{text}\n  semira {call}"))
}

/// A subcommand for each algorithm, and then the others.
pub fn grammar() -> clap::Command {
    let algorithms = semira::algorithms::descriptions().iter();
    let with_algorithms = clap::Command::new("semira")
        .subcommands(algorithms.map(|algorithm| subcommand_for(&algorithm.description())));
    Command::augment_subcommands(with_algorithms)
        .about("Graph analytics on sparse linear algebra, on any OpenCL device and on the CPU")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(examples(
            "pagerank karate\n\
             pagerank snap:soc-LiveJournal1 --top 20\n\
             bfs flights.csv --source Lima --output levels.csv\n\
             run payments.parquet pagerank degrees leiden --output table.parquet\n\
             triangles kron:22 --device gpu",
        ))
}

fn subcommand_for(description: &Description) -> clap::Command {
    let Description { name, meaning, .. } = description;
    let calls: Vec<_> = description.examples.iter().map(|rest| format!("{name} {rest}")).collect();
    Query::augment_args(clap::Command::new(name))
        .about(description.summary)
        .args(description.parameters.iter().map(parameters::argument_for))
        .after_help(format!("{meaning}\n\n{}", examples(&calls.join("\n"))))
}

/// The subcommands that are no algorithm.
#[derive(Subcommand)]
pub enum Command {
    /// Run several algorithms on one load of a graph, and write one table with the columns of all
    #[command(after_help = examples(
        "run karate pagerank degrees cores leiden:resolution=2 --output t.parquet\n\
         run payments.csv --merge sum pagerank:weighted,damping=0.9 bfs:source=ann --output t.csv"
    ))]
    #[command(name = "run")]
    Together {
        #[command(flatten)]
        input: Input,
        /// An algorithm that has a row for each vertex, with any of its options after a colon
        #[arg(required = true, value_name = "ALGORITHM[:OPTION[=VALUE],...]")]
        steps: Vec<String>,
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        output: Output,
    },
    /// Write a part of a graph, or the graph turned round, with the same ids
    #[command(after_help = examples(
        "subgraph karate core.csv --core 4\nsubgraph flights.csv near.graphml --source Lima --hops 2"
    ))]
    Subgraph {
        #[command(flatten)]
        input: Input,
        /// A name as for convert
        file: PathBuf,
        #[command(flatten)]
        part: Part,
    },
    /// Describe a graph and how it was read
    #[command(after_help = examples("info flights.csv\ninfo snap:email-Enron --plot degrees.svg"))]
    Info {
        #[command(flatten)]
        input: Input,
        /// Draw the distribution of the degrees, on log axes
        #[arg(long, value_name = "FILE.svg")]
        plot: Option<PathBuf>,
        /// Also place the graph on this device, to see that it fits
        #[arg(long)]
        device: Option<Device>,
        /// The most memory to use on that device, such as 512MiB or 2GB [default: all of it]
        #[arg(long, value_name = "SIZE", requires = "device")]
        memory_limit: Option<ByteSize>,
    },
    /// Write a graph in another format, such as a snapshot that opens fast
    #[command(after_help = examples(
        "convert snap:com-Orkut orkut.semira\nconvert rome99.gr rome.csv.gz"
    ))]
    Convert {
        #[command(flatten)]
        input: Input,
        /// A name that ends in .txt, .csv, .tsv, .mtx, .graphml, .parquet, .arrow or .semira, and perhaps .gz or .zst; or - for
        /// CSV on standard output
        file: PathBuf,
    },
    /// List the devices
    #[command(after_help = examples("devices\ndevices --check"))]
    Devices {
        /// Run a short self-test on each device, against the CPU
        #[arg(long)]
        check: bool,
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// List the SNAP graphs that snap:NAME loads, or describe one
    #[command(after_help = examples("datasets\ndatasets com-Orkut"))]
    Datasets {
        /// The one to describe, with its address and its citation
        name: Option<String>,
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes this command in a shell
    #[command(after_help = examples(
        "completions bash > ~/.local/share/bash-completion/completions/semira"
    ))]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    /// auto, cpu, gpu, opencl, or opencl:N as `semira devices` lists it
    #[arg(long, default_value = "auto")]
    pub device: Device,
    /// The most memory to use on an OpenCL device, such as 512MiB or 2GB [default: all of it]
    #[arg(long, value_name = "SIZE")]
    pub memory_limit: Option<ByteSize>,
    /// Compute N times, and report the median time
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZeroU32,
    /// Compute once more, and report an OpenCL device's time by operation and kernel, and any messages
    #[arg(long)]
    pub profile: bool,
    /// Share the graph among the processes that mpirun starts
    #[arg(long)]
    pub distributed: bool,
}

/// What every algorithm takes.
#[derive(Args)]
pub struct Query {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub run: Run,
    /// List the N greatest values, largest parts or heaviest edges [default: 10 for a ranking]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    #[command(flatten)]
    pub output: Output,
}
