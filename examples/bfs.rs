//! How far a vertex reaches: `cargo run --release --example bfs -- wiki-Vote.txt.gz 2565`.

use semira::{Graph, bfs};
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, source] = &arguments[..] else { return Err("usage: bfs FILE SOURCE".into()) };
    let levels = bfs(&Graph::read(file)?, source)?;

    let mut sizes = std::collections::BTreeMap::new();
    levels.iter().for_each(|(_, level)| *sizes.entry(level).or_insert(0) += 1);
    sizes.iter().for_each(|(level, size)| println!("level {level}: {size} vertices"));
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
