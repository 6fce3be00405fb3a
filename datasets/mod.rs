//! Graphs by name: files, SNAP's datasets, seeded generators, and a small built-in graph.

mod cache;
mod catalogue;
#[cfg(feature = "download")]
mod download;
mod generators;
mod karate;

pub use catalogue::{Dataset, catalogue};

use crate::{Error, Graph, ReadOptions, Result};
use std::path::Path;

/// Loads a graph. `./karate` names a file where `karate` does not.
///
/// | spec | graph |
/// |---|---|
/// | `karate` | Zachary's karate club (1977), with ids from 1 to 34 |
/// | `snap:NAME` | a [`Dataset`] of the [`catalogue()`], downloaded once |
/// | `kron:S` | Graph500's Kronecker graph: 2^S vertices, 16 edges each before merging |
/// | `urand:S` | the same size, with uniformly random edges |
/// | `road:K` | a K by K grid that keeps each edge with probability 0.7 |
/// | `-` | standard input |
/// | anything else | a path for [`Graph::read`] |
///
/// A generated graph is the same on every run. It is undirected, has no loops, has ids from 0,
/// and has integer weights from 1 to 255.
pub fn load(spec: impl AsRef<Path>) -> Result<Graph> {
    load_with(spec, &ReadOptions::default())
}

/// [`load`] with options.
pub fn load_with(spec: impl AsRef<Path>, options: &ReadOptions) -> Result<Graph> {
    load_spec(spec.as_ref(), options)
}

fn load_spec(spec: &Path, options: &ReadOptions) -> Result<Graph> {
    let text = spec.to_str().unwrap_or_default();
    let (name, argument) = text.split_once(':').unwrap_or((text, ""));
    let size_up_to = |most: u32| {
        let size = argument.parse().ok().filter(|&size| size <= most);
        size.ok_or_else(|| {
            Error::invalid("generator", format!("{text:?} needs a size from 0 to {most}"))
        })
    };
    let edges = match (name, text.contains(':')) {
        ("karate", false) => karate::edges(),
        ("kron", true) => generators::kronecker(size_up_to(generators::MAX_SCALE)?)?,
        ("urand", true) => generators::uniform(size_up_to(generators::MAX_SCALE)?)?,
        ("road", true) => generators::road(size_up_to(generators::MAX_SIDE)?)?,
        ("snap", true) => return Dataset::named(argument)?.load(options),
        ("-", false) => return Graph::read_from(std::io::stdin(), "standard input", options),
        _ => return Graph::read_with(spec, options),
    };
    options.check_for_generator(text)?;
    options.build(edges)
}
