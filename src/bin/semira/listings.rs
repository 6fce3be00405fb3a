//! The subcommands that list the datasets and the completions.

use super::arguments;
use super::failure::Failure;
use super::summary::Summary;
use semira::Orientation;
use semira::datasets::{Dataset, catalogue};
use serde_json::{Value, json};
use std::io::{self, Write};

fn direction(dataset: &Dataset) -> &'static str {
    if dataset.orientation == Orientation::Directed { "directed" } else { "undirected" }
}

fn is_cached(dataset: &Dataset) -> bool {
    dataset.path().is_ok_and(|path| path.exists())
}

fn describe(summary: &mut Summary, dataset: &Dataset) -> Result<(), Failure> {
    let Dataset { name, description, vertices, edges, citation, .. } = *dataset;
    let state = if is_cached(dataset) { "" } else { ", once it is downloaded" };
    summary
        .line("dataset", format!("snap:{name}: {description}"))
        .line("graph", format!("{}, {vertices} vertices, {edges} edges", direction(dataset)))
        .line("address", dataset.url())
        .line("kept as", format!("{}{state}", dataset.path()?.display()))
        .line("cite", citation);
    Ok(())
}

pub fn datasets(name: Option<&str>, as_json: bool) -> Result<(), Failure> {
    let named = name.map(|name| Dataset::named(name.trim_start_matches("snap:"))).transpose()?;
    let listed = named.map_or(catalogue(), std::slice::from_ref);
    let mut summary = Summary::default();
    let fields = |dataset: &Dataset| {
        let Dataset { name, description, vertices, edges, columns, sha256, citation, .. } =
            *dataset;
        json!({
            "name": name, "description": description,
            "directed": dataset.orientation == Orientation::Directed,
            "vertices": vertices, "edges": edges, "columns": columns, "url": dataset.url(),
            "sha256": sha256, "citation": citation, "cached": is_cached(dataset),
        })
    };
    summary.field("datasets", listed.iter().map(fields).collect::<Value>());
    if let Some(dataset) = named {
        describe(&mut summary, dataset)?;
    } else {
        summary.line(format!("{:28}", "name"), " vertices       edges  direction");
        for dataset @ Dataset { name, vertices, edges, description, .. } in listed {
            let direction = direction(dataset);
            let mark = if is_cached(dataset) { " (cached)" } else { "" };
            let facts = format!("{vertices:9} {edges:11}  {direction:10}  {description}{mark}");
            summary.line(format!("snap:{name:23}"), facts);
        }
    }
    summary.print(&mut io::stdout(), as_json).map_err(Failure::on_standard_output)
}

pub fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::grammar(), "semira", &mut script);
    io::stdout().write_all(&script).map_err(Failure::on_standard_output)
}
