//! Graphs at the edges of the domain.

use crate::queries::{assert_same, every_query, queries};
use crate::setting::{Outcome, compiles_slowly};
use crate::shim::behind_shim;
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Context, Error, Graph, ReadOptions, Result, datasets};
use std::time::Instant;

/// As a GPU, PoCL gets optimised kernels, which repays a test that runs a few of them for long.
const OPTIMISED: (&str, &str) = ("SHIM_AS_GPU", "1");

/// Makes two tests of each function. Once a process has listed the drivers, its children may see
/// fewer, so this one must not look itself.
macro_rules! on_both_back_ends {
    ($($test:ident $(on $settings:expr)?,)*) => {
        mod cpu {
            $(#[test] fn $test() -> super::Outcome { super::$test(&semira::Context::cpu()) })*
        }
        mod opencl {
            $(#[test] fn $test() { super::behind_shim(&[$($settings)?], super::$test) })*
        }
    };
}

on_both_back_ends!(
    graphs_without_edges_have_answers,
    ranks_of_mostly_isolated_vertices_sum_to_one on super::OPTIMISED,
    ranks_have_the_same_bits_twenty_times_over on super::OPTIMISED,
    cycles_of_weight_zero_leave_a_tree,
    a_negative_cycle_among_a_million_vertices_is_found,
    negative_weights_alone_are_no_cycle,
);

fn dimacs(text: &str) -> Result<Graph> {
    Graph::read_from(text.as_bytes(), "g.gr", &ReadOptions::default())
}

fn graphs_without_edges_have_answers(context: &Context) -> Outcome {
    for vertices in [0, 1, 70] {
        let adjacency_list: String = (0..vertices).map(|vertex| format!("{vertex}\n")).collect();
        let options = ReadOptions::default().format(semira::Format::AdjacencyList);
        let graph = Graph::read_from(adjacency_list.as_bytes(), "g", &options)?;
        // The suite's random graphs take the rest to a device without edges.
        for query in if context.is_cpu() { every_query() } else { queries() } {
            let name = query.name.as_str();
            let each = |first: f64, others: Option<f64>| {
                Vec::from_iter((0..vertices).map(|v| if v == 0 { Some(first) } else { others }))
            };
            let right = match name {
                "eigenvector" | "plain eigenvector" if vertices > 0 => {
                    assert!(matches!(
                        query.on(&graph, context),
                        Err(Error::InvalidArgument { name: "graph", .. })
                    ));
                    continue;
                }
                "bfs" | "sssp" | "pagerank" | "distances" | "plain distances" if vertices == 0 => {
                    assert!(matches!(query.on(&graph, context), Err(Error::UnknownVertex { .. })));
                    continue;
                }
                // The parents follow.
                "bfs" | "sssp" => [each(0.0, None), vec![None; vertices]].concat(),
                "plain pagerank" => vec![Some(1.0 / vertices as f64); vertices],
                "pagerank" => each(1.0, Some(0.0)),
                "plain triangles" => vec![Some(0.0)],
                "components" | "strong-components" | "communities" | "leiden" | "louvain" => {
                    (0..vertices).map(|v| Some(v as f64)).collect()
                }
                "spanning-forest" | "truss" | "similarity" => Vec::new(),
                "triangles" | "clustering" | "cores" | "betweenness" | "closeness" | "harmonic"
                | "diameter" | "colouring" | "topological-order" => each(0.0, Some(0.0)),
                _ => query.on(&graph, &Context::cpu())?,
            };
            assert_same(&query.on(&graph, context)?, &right, &format!("{name} of {vertices}"));
        }
    }
    Ok(())
}

#[test]
fn the_cpu_counts_more_triangles_than_32_bits_hold() -> Outcome {
    count_in_a_large_clique(&Context::cpu())
}

#[test]
fn opencl_counts_more_triangles_than_32_bits_hold() {
    behind_shim(&[OPTIMISED], count_in_a_large_clique);
}

fn count_in_a_large_clique(context: &Context) -> Outcome {
    let graph = Graph::from_edges(Undirected, (0..2955).flat_map(|b| (0..b).map(move |a| (a, b))))?;
    assert_eq!(
        triangle_count_with(&graph, &TriangleOptions::default().device(context))?,
        4_296_157_285
    );
    Ok(())
}

fn ranks_of_mostly_isolated_vertices_sum_to_one(context: &Context) -> Outcome {
    // Each vertex gets the same jumps; 2 also gets 0.85 of 1's rank, and 3 as much of 2's.
    let graph = dimacs("p sp 2000000 2\na 1 2 1\na 2 3 1\n")?;
    let shares = [1.0, 1.85, 1.0 + 0.85 * 1.85];
    let total = 2e6 - 3.0 + shares.iter().sum::<f64>();
    for (precision, tolerance) in [(Precision::F64, 1e-9), (Precision::F32, 1e-5)] {
        let options = PageRankOptions::default().device(context).precision(precision);
        let ranks = pagerank_with(&graph, &options)?;
        let sum: f64 = ranks.iter().map(|(_, rank)| rank).sum();
        assert!(ranks.converged() && (sum - 1.0).abs() < tolerance, "{precision:?} sums to {sum}");
        // The default tolerance is of the whole vector, to which these three add next to nothing.
        let ranks = pagerank_with(&graph, &options.iterations(6))?;
        for (vertex, share) in (1..).zip(shares).chain([(2_000_000, 1.0)]) {
            assert!((ranks.get(vertex).unwrap() * total / share - 1.0).abs() < tolerance);
        }
    }
    Ok(())
}

fn ranks_have_the_same_bits_twenty_times_over(context: &Context) -> Outcome {
    let graph = datasets::load("kron:15")?;
    for precision in [Precision::F32, Precision::F64] {
        let options = PageRankOptions::default().device(context).precision(precision);
        let bits = || {
            pagerank_with(&graph, &options)
                .map(|ranks| Vec::from_iter(ranks.iter().map(|(_, rank)| rank.to_bits())))
        };
        let first = bits()?;
        for _ in 1..20 {
            assert!(bits()? == first, "{precision:?}");
        }
    }
    Ok(())
}

fn cycles_of_weight_zero_leave_a_tree(context: &Context) -> Outcome {
    // Rings of ten that weigh nothing either way round, each a step from the last.
    let rings = (0..5000).flat_map(|v| [(v, v / 10 * 10 + (v + 1) % 10, 0), (v, v, 0)]);
    let steps = (10..5000).step_by(5).map(|v| (v - 10, v, 1));
    let graph = Graph::from_weighted_edges(Undirected, rings.chain(steps))?;
    let found = sssp_with(&graph, 3, &SsspOptions::default().device(context).parents())?;
    for vertex in 0..5000 {
        assert_eq!(found.get(vertex), Some(Distance::Integer(vertex as i64 / 10)));
        assert_eq!(found.path_to(vertex).unwrap()[0], 3.into());
    }
    Ok(())
}

/// A grid's arcs both ways, shifted by a potential that makes many weights negative, and no cycle.
fn tilted_grid(side: u64) -> (Vec<(u64, u64, i64)>, impl Fn(u64) -> i64) {
    let (rng, potential) = (&mut Rng::with_seed(side), |vertex: u64| (vertex * 7919 % 13) as i64);
    let across = (0..side * side).filter(|v| v % side + 1 < side).map(|v| (v, v + 1));
    let ends = across
        .chain((side..side * side).map(|v| (v - side, v)))
        .flat_map(|(a, b)| [(a, b), (b, a)]);
    (ends.map(|(a, b)| (a, b, rng.i64(0..6) + potential(a) - potential(b))).collect(), potential)
}

fn a_negative_cycle_among_a_million_vertices_is_found(context: &Context) -> Outcome {
    // Without a look for the cycle, each of these takes a million rounds over most of the graph.
    let rng = &mut Rng::with_seed(4);
    let random =
        Vec::from_iter((0..4_000_000).map(|at| (at / 4, rng.u64(..1_000_000), rng.i64(1..9))));
    let grid = tilted_grid(1000).0;
    let cases = [("grid", &grid, 20_020), ("random", &random, 777), ("grid", &grid, 999_999)];
    // PoCL's unoptimised kernels would take minutes over the others.
    for (name, arcs, entrance) in
        cases.into_iter().take(if compiles_slowly(context) { 1 } else { 3 })
    {
        let cycle = [(entrance, 1 << 20, 50), (1 << 20, 1 << 21, -51), (1 << 21, entrance, 0)];
        let graph = Graph::from_weighted_edges(Directed, arcs.iter().copied().chain(cycle))?;
        let start = Instant::now();
        let outcome = sssp_from(&graph, [0, 1], &SsspOptions::default().device(context));
        println!("{name} at {entrance} on {}: {:?}", context.name(), start.elapsed());
        assert!(matches!(outcome, Err(Error::NegativeCycle)), "{name}");
    }
    Ok(())
}

fn negative_weights_alone_are_no_cycle(context: &Context) -> Outcome {
    let (arcs, potential) = tilted_grid(150);
    let level = arcs.iter().map(|&(a, b, weight)| (a, b, weight - potential(a) + potential(b)));
    let options = SsspOptions::default().device(context);
    let plain = sssp_with(&Graph::from_weighted_edges(Directed, level)?, 0, &options)?;
    let exact = sssp_with(&Graph::from_weighted_edges(Directed, arcs.clone())?, 0, &options)?;
    // Tenths are rounded, so the cycles of weight zero are a little off.
    let tenths = arcs.iter().map(|&(a, b, weight)| (a, b, weight as f64 / 10.0));
    let real = sssp_with(&Graph::from_weighted_edges(Directed, tenths)?, 0, &options)?;
    for (vertex, (_, distance)) in (0..).zip(plain.iter()) {
        let right = distance.to_f64() + (potential(0) - potential(vertex)) as f64;
        assert_eq!(exact.get(vertex).unwrap().to_f64(), right);
        assert!((real.get(vertex).unwrap().to_f64() - right / 10.0).abs() < 1e-9);
    }
    Ok(())
}
