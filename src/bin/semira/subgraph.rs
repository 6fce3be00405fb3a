//! The subcommand that writes a graph that is derived from another.

use super::failure::Failure;
use super::files;
use super::input::Input;
use super::output::check_list;
use clap::Args;
use semira::algorithms::{k_core, largest_component, within_hops};
use semira::{Graph, Result};
use std::path::{Path, PathBuf};

const STEPS: &str = "Steps, which are taken in this order";

#[derive(Args)]
pub struct Part {
    /// Turn every edge round
    #[arg(long, help_heading = STEPS)]
    reverse: bool,
    /// Keep the vertices that this file lists
    #[arg(long, value_name = "FILE", help_heading = STEPS)]
    vertices: Option<PathBuf>,
    /// Keep what this vertex reaches within --hops; repeat it for several
    #[arg(long, value_name = "ID", requires = "hops", allow_negative_numbers = true, help_heading = STEPS)]
    source: Vec<String>,
    /// The most edges from a source
    #[arg(long, value_name = "K", requires = "source", help_heading = STEPS)]
    hops: Option<u32>,
    /// Keep the vertices whose core number is K or more
    #[arg(long, value_name = "K", help_heading = STEPS)]
    core: Option<u32>,
    /// Keep the largest component, ignoring directions
    #[arg(long, help_heading = STEPS)]
    largest_component: bool,
}

impl Part {
    fn of(&self, mut graph: Graph) -> Result<Graph> {
        if self.reverse {
            graph = graph.reversed()?;
        }
        if let Some(path) = &self.vertices {
            graph = graph.subgraph(graph.read_vertices(path)?)?;
        }
        if let Some(hops) = self.hops {
            graph = within_hops(&graph, &self.source, hops)?;
        }
        if let Some(k) = self.core {
            graph = k_core(&graph, k)?;
        }
        if self.largest_component {
            graph = largest_component(&graph)?;
        }
        Ok(graph)
    }
}

pub fn write(input: &Input, file: &Path, part: &Part) -> Result<(), Failure> {
    if let Some(list) = &part.vertices {
        check_list(list, Some(file))?;
    }
    files::convert(input, file, |summary, graph| {
        let graph = part.of(graph)?;
        let vertices = graph.vertex_count();
        let edges = graph.edge_count();
        summary.line("kept", format!("{vertices} vertices, {edges} edges"));
        summary.field("vertices_kept", vertices).field("edges_kept", edges);
        Ok(graph)
    })
}
