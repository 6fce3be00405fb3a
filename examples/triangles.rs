//! A graph's triangles: `cargo run --release --example triangles -- facebook_combined.txt.gz`.

use semira::{Graph, triangle_count};
use std::process::ExitCode;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: triangles FILE")?;
    println!("{} triangles", triangle_count(&Graph::read(file)?)?);
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
