//! Breadth-first search written out in masked products:
//! `cargo run --release --example bfs_steps -- wiki-Vote.txt.gz 2565`.

use semira::algebra::AnyPair;
use semira::{Device, Graph, Vector};
use std::mem::swap;
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, source] = &arguments[..] else { return Err("usage: bfs_steps FILE SOURCE".into()) };
    let graph = Graph::read(file)?;
    let (context, source) = (Device::Auto.open()?, graph.row(source)?);
    let (a, n) = (graph.adjacency(&context)?, graph.vertex_count());

    let mut frontier = Vector::from_entries(&context, n, &[(source, true)])?;
    let mut next = Vector::new(&context, n)?;
    let mut levels = Vector::new(&context, n)?;
    let mut depth = 0u32;
    while !frontier.is_empty()? {
        println!("level {depth}: {} vertices", frontier.count()?);
        levels.masked(frontier.structure()).fill(depth)?;
        next.masked(!levels.structure()).replace().vxm(AnyPair, &frontier, &a)?;
        swap(&mut frontier, &mut next);
        depth += 1;
    }

    let levels = graph.fetch(levels, |level| level)?;
    println!("{} vertices reached on {}", levels.count(), context.name());
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
