//! The `graph` crate, which has all but BFS.

use crate::case::{Arcs, Length};
use crate::contest::repeat;
use crate::plain;
use graph::prelude::*;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Its builder takes the number of vertices from their values, where edges would miss the last.
fn vertices<W>(arcs: &Arcs<W>) -> Vec<()> {
    vec![(); arcs.node_count()]
}

pub fn weighted<W: Length>(arcs: &Arcs<W>) -> DirectedCsrGraph<u32, (), f32> {
    let edges = plain::entries(arcs).map(|(from, to, weight)| (from, to, weight.into() as f32));
    let builder = GraphBuilder::new().csr_layout(CsrLayout::Sorted);
    builder.edges_with_values(edges).node_values(vertices(arcs)).build()
}

pub fn directed<W: Length>(arcs: &Arcs<W>) -> DirectedCsrGraph<u32> {
    let edges = plain::entries(arcs).map(|(from, to, _)| (from, to));
    let builder = GraphBuilder::new().csr_layout(CsrLayout::Sorted);
    builder.edges(edges).node_values(vertices(arcs)).build()
}

/// Searches, and returns a way to read the result afterwards.
pub fn distances(
    graph: &DirectedCsrGraph<u32, (), f32>,
    start: u32,
    delta: f32,
) -> impl FnOnce() -> Vec<f64> + use<> {
    let found = delta_stepping(graph, DeltaSteppingConfig::new(start as usize, delta));
    let real = |length: f32| if length == f32::MAX { f64::INFINITY } else { length.into() };
    move || found.iter().map(|length| real(length.load(Relaxed))).collect()
}

pub fn ranks(graph: &DirectedCsrGraph<u32>, iterations: u32) -> Vec<f32> {
    page_rank(graph, PageRankConfig::new(iterations as usize, 0.0, 0.85)).0
}

/// The time and the count. Relabelling by degree is its user's choice, and pays if there are hubs.
pub fn triangles(undirected: &Arcs<()>) -> (Duration, u64) {
    let edges = plain::entries(undirected).filter(|(from, to, ())| from < to);
    let builder = GraphBuilder::new().csr_layout(CsrLayout::Deduplicated);
    let mut graph: UndirectedCsrGraph<u32> = builder.edges(edges.map(|e| (e.0, e.1))).build();
    let n = undirected.node_count();
    let mut degrees = (0..n as u32).map(|vertex| undirected.out_degree(vertex));
    let has_hubs = degrees.any(|degree| degree * n > 32 * undirected.edge_count());
    repeat(1, || {
        if has_hubs {
            relabel_graph(&mut graph);
        }
        global_triangle_count(&graph)
    })
}
