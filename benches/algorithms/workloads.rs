//! The graphs that are timed, and their sources.

use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{Context, Device, Graph, Result, VertexId, datasets};

/// Whatever `datasets::load` takes, or an awkward shape on about 2^S vertices.
pub fn load(spec: &str) -> Result<Graph> {
    let shape =
        spec.split_once(':').and_then(|(name, scale)| Some((name, scale.parse::<u8>().ok()?)));
    let Some((name, scale @ 3..=26)) = shape else { return datasets::load(spec) };
    let (n, mut rng) = (1u64 << scale, Rng::with_seed(1));
    let edges_of = |generator: &str| -> Result<_> {
        let graph = datasets::load(format!("{generator}:{scale}"))?;
        let arcs = graph.weights::<u32>(&Context::cpu())?.entries()?;
        let id = move |row| graph.id(row).and_then(|id| id.as_number()).expect("a numbered vertex");
        Ok(arcs
            .into_iter()
            .filter(|(from, to, _)| from < to)
            .map(move |(from, to, w)| (id(from), id(to), w)))
    };
    match name {
        "directed" => {
            let either_way =
                |(a, b, weight)| if rng.bool() { (a, b, weight) } else { (b, a, weight) };
            Graph::from_weighted_edges(Directed, edges_of("kron")?.map(either_way))
        }
        "spread" => {
            let reweighted = |(from, to, _)| (from, to, 1e9f64.powf(rng.f64()));
            Graph::from_weighted_edges(Undirected, edges_of("urand")?.map(reweighted))
        }
        "kron-arcs" | "urand-arcs" => {
            thinned(&format!("{}:{scale}", name.trim_end_matches("-arcs")), 0.5)
        }
        "road-arcs" => thinned(&format!("road:{}", n.isqrt()), 0.9),
        "cycles" => {
            let around = (0..n).map(|from| (from, from / 4 * 4 + (from + 1) % 4));
            Graph::from_edges(
                Directed,
                around.chain((1..n / 4).map(|cycle| (4 * cycle - 1, 4 * cycle))),
            )
        }
        "star" => {
            Graph::from_weighted_edges(Undirected, (1..n).map(|leaf| (0, leaf, rng.u32(1..256))))
        }
        "path" => {
            Graph::from_weighted_edges(Undirected, (1..n).map(|to| (to - 1, to, rng.u32(1..256))))
        }
        "cliques" => {
            let pairs = (0..n).flat_map(|from| (from / 8 * 8..from).map(move |to| (from, to)));
            Graph::from_weighted_edges(
                Undirected,
                pairs.map(|(from, to)| (from, to, rng.u32(1..256))),
            )
        }
        _ => datasets::load(spec),
    }
}

/// A generated graph's arcs, each kept with this chance.
fn thinned(spec: &str, chance: f64) -> Result<Graph> {
    let (graph, mut rng) = (datasets::load(spec)?, Rng::with_seed(1));
    let id = |row| graph.id(row).and_then(|id| id.as_number()).expect("a numbered vertex");
    let arcs =
        graph.adjacency(&Context::cpu())?.entries()?.into_iter().filter(|_| rng.f64() < chance);
    Graph::from_edges(Directed, arcs.map(|(from, to, _)| (id(from), id(to))))
}

/// Seeded sources in the largest component that a few trial searches find.
pub fn sources(graph: &Graph, default: &VertexId, count: usize) -> Result<Vec<VertexId>> {
    let (mut rng, options) = (Rng::with_seed(2), BfsOptions::default().device(Device::Cpu));
    let mut largest = bfs_with(graph, default, &options)?;
    for _ in 0..8 {
        let trial = graph.id(rng.u32(0..graph.vertex_count() as u32)).expect("a row");
        largest = [largest, bfs_with(graph, trial, &options)?]
            .into_iter()
            .max_by_key(|l| l.count())
            .expect("two");
    }
    let members: Vec<VertexId> = largest.iter().map(|(id, _)| id).collect();
    Ok((0..count).map(|_| members[rng.usize(0..members.len())].clone()).collect())
}
