//! The command line's grammar.

use crate::output::Destination;
use clap::{Args, Parser, Subcommand, ValueEnum};
use semira::algorithms::{PageRankOptions, Precision};
use semira::{Columns, Device, Orientation, ReadOptions};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

/// Graph analytics on sparse linear algebra, on any OpenCL device and on the CPU.
#[derive(Parser)]
#[command(name = "semira", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count the edges from a source to each vertex
    Bfs(Search),
    /// Find the least total weight from a source to each vertex
    Sssp(Search),
    /// Rank the vertices
    Pagerank(PageRank),
    /// Count the triangles, ignoring directions and loops
    Triangles {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        run: Run,
    },
    /// Describe a graph and how it was read
    Info(Input),
    /// Write a graph as Matrix Market
    Convert {
        #[command(flatten)]
        input: Input,
        /// The file to write, whose name ends in .mtx
        file: PathBuf,
    },
    /// List the devices
    Devices {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Input {
    /// A file, - for standard input, karate, kron:S, urand:S or road:K
    pub graph: PathBuf,
    /// Edges lead from source to target [default, unless the format is symmetric]
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Edges lead both ways
    #[arg(long)]
    undirected: bool,
    /// An edge list's columns, by header name or by position from 1
    #[arg(long, value_name = "SOURCE,TARGET[,WEIGHT]")]
    columns: Option<Columns>,
    /// The weight of an edge that is listed more than once
    #[arg(long, value_name = "RULE", default_value = "least")]
    merge: Merge,
    /// Threads on the host [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Merge {
    Least,
    Greatest,
    Sum,
    First,
}

impl Input {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default().repeats(match self.merge {
            Merge::Least => semira::Repeats::Least,
            Merge::Greatest => semira::Repeats::Greatest,
            Merge::Sum => semira::Repeats::Sum,
            Merge::First => semira::Repeats::First,
        });
        if self.directed {
            options = options.orientation(Orientation::Directed);
        } else if self.undirected {
            options = options.orientation(Orientation::Undirected);
        }
        self.columns.clone().into_iter().fold(options, ReadOptions::columns)
    }
}

#[derive(Args)]
pub struct Run {
    /// auto, cpu, gpu, opencl, or opencl:N as `semira devices` lists it
    #[arg(long, default_value = "auto")]
    pub device: Device,
    /// Compute N times, and report the median time
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZeroU32,
    /// Compute once more, and report an OpenCL device's time by operation and kernel
    #[arg(long)]
    pub profile: bool,
}

#[derive(Args)]
pub struct PerVertex {
    /// List the N greatest values [default: 10 ranks, no levels or distances]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Write a row for each vertex to a .csv, .tsv or .jsonl file, or - for CSV on standard output
    #[arg(long, value_name = "FILE", value_parser = Destination::parser())]
    pub output: Option<Destination>,
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub input: Input,
    /// The vertex to start from [default: the one of greatest out-degree]
    #[arg(long, value_name = "ID")]
    pub source: Option<u64>,
    #[command(flatten)]
    pub run: Run,
    #[command(flatten)]
    pub per_vertex: PerVertex,
}

#[derive(Args)]
pub struct PageRank {
    #[command(flatten)]
    pub input: Input,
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
    #[command(flatten)]
    pub run: Run,
    #[command(flatten)]
    pub per_vertex: PerVertex,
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
        let mut options = PageRankOptions::default().device(self.run.device.clone());
        options = self.damping.into_iter().fold(options, PageRankOptions::damping);
        options = self.tolerance.into_iter().fold(options, PageRankOptions::tolerance);
        options = self.max_iterations.into_iter().fold(options, PageRankOptions::max_iterations);
        options = self.iterations.into_iter().fold(options, PageRankOptions::iterations);
        precision.into_iter().fold(options, PageRankOptions::precision)
    }
}
