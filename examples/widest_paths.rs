//! The greatest capacity of any path from a source, with a monoid and a semiring defined here:
//! `cargo run --release --example widest_paths -- rome99.gr 1`. They run on any device.

use semira::algebra::{Monoid, MonoidKind, Semiring, Term, Var};
use semira::{Device, Graph, Result, Vector, VertexId, VertexValues};
use std::process::ExitCode;

#[derive(Clone, Copy)]
struct Widest;

impl Monoid<f64> for Widest {
    fn identity(self) -> f64 {
        f64::NEG_INFINITY
    }
    fn combine(self, a: Var<f64, 0>, b: Var<f64, 1>) -> impl Term<f64> {
        a.gt(b).select(a, b)
    }
    fn kind(self) -> MonoidKind {
        MonoidKind::Max
    }
}

/// A path is as wide as its narrowest edge.
#[derive(Clone, Copy)]
struct Bottleneck;

impl Semiring<f64, f64, f64> for Bottleneck {
    fn monoid(self) -> impl Monoid<f64> {
        Widest
    }
    fn multiply(self, width: Var<f64, 0>, edge: Var<f64, 1>, _: Var<u32, 2>) -> impl Term<f64> {
        width.min(edge)
    }
}

fn widest_paths(
    graph: &Graph,
    source: impl Into<VertexId>,
    device: Device,
) -> Result<VertexValues<f64>> {
    let (context, n) = (device.open()?, graph.vertex_count());
    let mut frontier = Vector::from_entries(&context, n, &[(graph.row(source)?, f64::INFINITY)])?;
    let mut widths = Vector::new(&context, n)?;
    widths.fixpoint(&mut frontier).relax(Bottleneck, &graph.weights(&context)?)?;
    graph.fetch(widths, |width| width)
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, source] = &arguments[..] else {
        return Err("usage: widest_paths FILE SOURCE".into());
    };
    let widths = widest_paths(&Graph::read(file)?, source, Device::Auto)?;
    widths.top(6).iter().skip(1).for_each(|(vertex, width)| println!("{vertex} can get {width}"));
    Ok(())
}

fn main() -> ExitCode {
    run().map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn a_detour_can_be_wider() -> Result<()> {
    let edges = [(0, 1, 2), (0, 2, 9), (2, 1, 5), (1, 3, 7)];
    let graph = Graph::from_weighted_edges(semira::Orientation::Directed, edges)?;
    let devices = (0..semira::devices().len()).map(Device::OpenClIndex).chain([Device::Cpu]);
    for device in devices {
        let widths = widest_paths(&graph, 0, device)?;
        assert!(widths.iter().map(|(_, width)| width).eq([f64::INFINITY, 5.0, 9.0, 5.0]));
    }
    Ok(())
}
