//! The command line's grammar.

use crate::input::Input;
use crate::output::Destination;
use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand, ValueEnum};
use semira::Device;
use semira::algorithms::{Distance, PageRankOptions, Precision};
use std::num::{NonZeroU32, ParseFloatError};
use std::path::PathBuf;

/// Each line of `calls` is what follows `semira`.
fn examples(calls: &str) -> String {
    calls.lines().fold("Examples:".into(), |text, call| format!("{text}\n  semira {call}"))
}

fn distance(text: &str) -> Result<Distance, ParseFloatError> {
    text.parse().map(Distance::Integer).or_else(|_| text.parse().map(Distance::Real))
}

/// Graph analytics on sparse linear algebra, on any OpenCL device and on the CPU.
#[derive(Parser)]
#[command(name = "semira", version, after_help = examples(
    "pagerank karate\n\
     pagerank snap:soc-LiveJournal1 --top 20\n\
     bfs flights.csv --source Lima --output levels.csv\n\
     triangles kron:22 --device gpu"
))]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count the edges from a source to each vertex
    #[command(after_help = examples(
        "bfs flights.csv --source Lima\nbfs snap:wiki-Vote --source 2565 --output levels.csv"
    ))]
    Bfs {
        #[command(flatten)]
        search: Search,
        /// Leave out the vertices beyond this level
        #[arg(long, value_name = "N")]
        max_depth: Option<u32>,
    },
    /// Find the least total weight from a source to each vertex
    #[command(after_help = examples(
        "sssp flights.csv --source Lima --target Oslo --columns from,to,km\nsssp rome99.gr --output -"
    ))]
    Sssp {
        #[command(flatten)]
        search: Search,
        /// Leave out the vertices that are farther than this
        #[arg(long, value_name = "D", allow_negative_numbers = true, value_parser = distance)]
        max_distance: Option<Distance>,
    },
    /// Rank the vertices
    #[command(after_help = examples(
        "pagerank snap:web-Google --top 20\npagerank links.txt.gz --output ranks.jsonl"
    ))]
    Pagerank(PageRank),
    /// Count the triangles, ignoring directions and loops
    #[command(after_help = examples("triangles snap:com-Orkut\ntriangles kron:20 --json"))]
    Triangles(Query),
    /// Find the weakly connected components
    #[command(after_help = examples("components snap:email-Enron --top 5\ncomponents links.csv --output parts.csv"))]
    Components(Query),
    /// Find the share of each vertex's neighbours that are linked
    #[command(after_help = examples("clustering karate\nclustering snap:wiki-Vote --undirected --output -"))]
    Clustering(Query),
    /// Find communities by label propagation
    #[command(after_help = examples("communities karate --iterations 5 --output -"))]
    Communities {
        #[command(flatten)]
        query: Query,
        /// Propagate the labels N times [default: 10]
        #[arg(long, value_name = "N")]
        iterations: Option<u32>,
    },
    /// Find each vertex's core number, ignoring directions and loops
    #[command(after_help = examples("cores snap:com-Orkut --top 10"))]
    Cores(Query),
    /// Rank the vertices by the shortest paths through them, ignoring weights
    #[command(after_help = examples("betweenness karate\nbetweenness snap:web-Google --samples 256"))]
    Betweenness {
        #[command(flatten)]
        query: Query,
        /// Estimate from N random sources [default: all, which is exact]
        #[arg(long, value_name = "N")]
        samples: Option<NonZeroU32>,
        /// Chooses the sample
        #[arg(long, default_value = "0", requires = "samples")]
        seed: u64,
    },
    /// Find a minimum spanning forest, ignoring directions
    #[command(after_help = examples("spanning-forest rome99.gr --output forest.csv"))]
    SpanningForest(Query),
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
    /// Write a graph as an edge list, as Matrix Market, or as a snapshot that opens fast
    #[command(after_help = examples(
        "convert snap:com-Orkut orkut.semira\nconvert rome99.gr rome.csv.gz"
    ))]
    Convert {
        #[command(flatten)]
        input: Input,
        /// A name that ends in .txt, .csv, .tsv, .mtx or .semira, and perhaps .gz or .zst; or - for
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
    /// Compute once more, and report an OpenCL device's time by operation and kernel
    #[arg(long)]
    pub profile: bool,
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
    /// Write the result's rows to a .csv, .tsv or .jsonl file, or - for CSV on standard output
    #[arg(long, value_name = "FILE", value_parser = Destination::parser())]
    pub output: Option<Destination>,
}

impl Query {
    pub fn device(&self) -> Device {
        self.run.device.clone()
    }
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub query: Query,
    /// The vertex to start from; repeat it for the nearest of several [default: the one of greatest
    /// out-degree]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    pub source: Vec<String>,
    /// Show a shortest path to this vertex
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    pub target: Option<String>,
    /// Add each vertex's parent in a tree of shortest paths to the output
    #[arg(long, requires = "output")]
    pub parents: bool,
}

#[derive(Args)]
pub struct PageRank {
    #[command(flatten)]
    pub query: Query,
    /// Follow an edge in proportion to its weight
    #[arg(long)]
    pub weighted: bool,
    /// Jump only to this vertex; repeat it for several [default: to any]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    pub source: Vec<String>,
    /// The probability of following an edge [default: 0.85]
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    damping: Option<f64>,
    /// Stop once the ranks change by less than this in all [default: 1e-8, or 1e-6 in f32]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Stop after N iterations at the latest [default: 200]
    #[arg(long, value_name = "N", conflicts_with = "iterations")]
    max_iterations: Option<u32>,
    /// Run exactly N iterations
    #[arg(long, value_name = "N")]
    pub iterations: Option<u32>,
    /// The type to compute in [default: f64 on a device that has it]
    #[arg(long)]
    precision: Option<Width>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Width {
    F32,
    F64,
}

impl PageRank {
    pub fn options(&self) -> PageRankOptions {
        let precision = self.precision.map(|width| match width {
            Width::F32 => Precision::F32,
            Width::F64 => Precision::F64,
        });
        let mut options = PageRankOptions::default().device(self.query.device());
        if self.weighted {
            options = options.weighted();
        }
        options = self.damping.into_iter().fold(options, PageRankOptions::damping);
        options = self.tolerance.into_iter().fold(options, PageRankOptions::tolerance);
        options = self.max_iterations.into_iter().fold(options, PageRankOptions::max_iterations);
        options = self.iterations.into_iter().fold(options, PageRankOptions::iterations);
        precision.into_iter().fold(options, PageRankOptions::precision)
    }
}
