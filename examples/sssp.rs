//! The vertices farthest from a source, by the weights in a file's third column:
//! `cargo run --release --example sssp -- higgs-reply_network.edgelist 9021`.

use semira::{Graph, sssp};
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, source] = &arguments[..] else { return Err("usage: sssp FILE SOURCE".into()) };
    let distances = sssp(&Graph::read(file)?, source)?;

    println!("{} vertices are reachable", distances.count());
    distances.top(5).iter().for_each(|(vertex, distance)| println!("{vertex} is at {distance}"));
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
