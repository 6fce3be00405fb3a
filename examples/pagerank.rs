//! The ten highest ranks: `cargo run --release --example pagerank -- wiki-Vote.txt.gz`.

use semira::{Graph, pagerank};
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: pagerank FILE")?;
    let ranks = pagerank(&Graph::read(file)?)?;

    println!("{} iterations, converged: {}", ranks.iterations(), ranks.converged());
    ranks.top(10).iter().for_each(|(vertex, rank)| println!("{vertex}\t{rank:.6}"));
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
