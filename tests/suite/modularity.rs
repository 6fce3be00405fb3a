//! Leiden, Louvain and modularity.

use crate::bad_operands::assert_fails;
use crate::random_graphs::{arcs, by_row, random_and_renumbered_graphs, triples};
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use petgraph::unionfind::UnionFind;
use semira::Orientation::Undirected;
use semira::algorithms::*;
use semira::{Context, Device, Error, Graph, Result, VertexId, datasets};
use std::collections::{BTreeMap, BTreeSet};

on_both_back_ends!(
    opencl_if_asked:
    communities_are_connected_and_have_the_modularity_that_they_report,
    a_seed_gives_one_partition_on_any_device_and_threads,
    planted_communities_are_found,
    wrong_options_and_weights_are_named,
);

/// Each edge once. Without weights, two opposite arcs are one edge.
fn edges(graph: &Graph, weighted: bool) -> Result<BTreeMap<(usize, usize), f64>> {
    let mut edges = BTreeMap::new();
    for (a, b, weight) in triples(&arcs(graph, weighted)?) {
        let known = edges.entry((a.min(b), a.max(b))).or_insert(0.0);
        *known = if weighted && graph.is_directed() { *known + weight } else { weight };
    }
    Ok(edges)
}

fn plain_modularity(
    graph: &Graph,
    labels: &[VertexId],
    weighted: bool,
    resolution: f64,
) -> Result<f64> {
    let (mut inside, mut total) = (0.0, 0.0);
    let mut volumes = BTreeMap::<_, f64>::new();
    for ((a, b), weight) in edges(graph, weighted)? {
        total += weight;
        inside += if labels[a] == labels[b] { weight } else { 0.0 };
        for end in [a, b] {
            *volumes.entry(&labels[end]).or_default() += weight;
        }
    }
    let expected: f64 = volumes.values().map(|volume| (volume / (2.0 * total)).powi(2)).sum();
    Ok(if total == 0.0 { 0.0 } else { inside / total - resolution * expected })
}

pub fn assert_connected(graph: &Graph, partition: &Partition) -> Outcome {
    let labels = by_row(graph, partition);
    let mut pieces = UnionFind::new(labels.len());
    for (a, b, _) in graph.adjacency(&Context::cpu())?.entries()? {
        if labels[a as usize] == labels[b as usize] {
            pieces.union(a, b);
        }
    }
    assert_eq!(
        BTreeSet::from_iter(pieces.into_labeling()).len(),
        partition.sizes().len(),
        "{graph:?}"
    );
    assert!(
        partition.iter().all(|(id, label)| label <= id && partition.get(&label) == Some(label))
    );
    Ok(())
}

fn communities_are_connected_and_have_the_modularity_that_they_report(
    context: &Context,
) -> Outcome {
    for (number, graph) in (0..).zip(&random_and_renumbered_graphs(context)?) {
        for (weighted, resolution) in [(false, 1.0), (true, [0.5, 1.0, 3.0][number as usize % 3])] {
            let plain =
                LeidenOptions::default().device(context).resolution(resolution).seed(number);
            let options = if weighted { plain.weighted() } else { plain };
            let alone = Vec::from_iter((0..graph.vertex_count() as u64).map(VertexId::from));
            let floor = plain_modularity(graph, &alone, weighted, resolution)?;
            for found in [leiden_with(graph, &options)?, louvain_with(graph, &options)?] {
                assert_connected(graph, &found)?;
                let right = plain_modularity(graph, &by_row(graph, &found), weighted, resolution)?;
                assert!(
                    (found.modularity() - right).abs() < 1e-12 && right >= floor - 1e-12,
                    "{graph:?}"
                );
            }
            let thirds = Partition::new(graph, graph.vertices().zip((0..3).cycle()))?;
            let right = plain_modularity(graph, &by_row(graph, &thirds), weighted, resolution)?;
            assert!(
                (modularity_with(graph, &thirds, &options)? - right).abs() < 1e-12,
                "{graph:?}"
            );
        }
    }
    Ok(())
}

fn a_seed_gives_one_partition_on_any_device_and_threads(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    let arcs = datasets::load("kron:13")?.adjacency(&Context::cpu())?.entries()?;
    let edges = arcs
        .iter()
        .filter(|arc| arc.0 < arc.1)
        .map(|&(a, b, _)| (a.into(), b.into(), 1e4f64.powf(rng.f64())));
    let real = Graph::from_weighted_edges(Undirected, edges)?;
    for graph in [real, datasets::load("road:100")?] {
        let labels = |device: Device, threads, seed| -> Result<_> {
            let options = LeidenOptions::default().device(device).weighted().seed(seed);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Ok(by_row(&graph, &*leiden_with(&graph, &options)?)))
        };
        let first = labels(Device::Cpu, 1, 7)?;
        assert!(labels(context.into(), 2, 7)? == first && labels(context.into(), 5, 7)? == first);
        assert!(labels(context.into(), 2, 8)? != first);
    }
    Ok(())
}

fn planted_communities_are_found(context: &Context) -> Outcome {
    // Cliques of eight in a ring.
    let inside = (0..160).flat_map(|b| (b / 8 * 8..b).map(move |a| (a, b)));
    let graph =
        Graph::from_edges(Undirected, inside.chain((0..20).map(|k| (k * 8, (k * 8 + 9) % 160))))?;
    let options = LeidenOptions::default().device(context);
    for found in [leiden_with(&graph, &options)?, louvain_with(&graph, &options)?] {
        assert_eq!(found.sizes(), Vec::from_iter((0..20).map(|k| ((k * 8).into(), 8))));
    }
    Ok(())
}

fn wrong_options_and_weights_are_named(context: &Context) -> Outcome {
    let graph = Graph::from_weighted_edges(Undirected, [(1, 2, -1), (2, 3, 1)])?;
    let options = LeidenOptions::default().device(context);
    assert_fails!(
        Error::InvalidArgument { name: "resolution", .. },
        leiden_with(&graph, &options.clone().resolution(f64::NAN))
    );
    assert_fails!(
        Error::InvalidArgument { name: "labels", .. },
        Partition::new(&graph, [(1, 0), (1, 1)])
    );
    let of_another = leiden_with(&datasets::load("karate")?, &options)?;
    assert_fails!(
        Error::InvalidArgument { name: "partition", .. },
        modularity_with(&graph, &of_another, &options)
    );
    if context.supports_f64() {
        assert_fails!(
            Error::InvalidArgument { name: "weight", .. },
            leiden_with(&graph, &options.weighted())
        );
    }
    Ok(())
}
