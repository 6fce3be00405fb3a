//! Distances of pairs and eccentricities against plain searches, and walks by their distribution.

use crate::bad_operands::assert_fails;
use crate::random_graphs::*;
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Context, Error, Graph, Result, datasets};
use std::collections::BTreeMap;

on_both_back_ends!(
    opencl_if_asked:
    pairs_and_lists_have_the_distances_of_plain_searches,
    negative_and_huge_weights_give_distances_or_errors,
    eccentricities_are_the_greatest_distances,
    walks_follow_edges_until_none_leads_on,
    steps_have_node2vecs_distribution,
);

#[test]
fn an_answer_that_no_memory_holds_is_refused() -> Outcome {
    let graph = datasets::load("karate")?;
    let many = vec![1; 2_000_000];
    assert_fails!(
        Error::OutOfMemory { .. },
        distances_between(&graph, many.clone(), many, &DistanceOptions::default())
    );
    let endless = WalkOptions::default().length(u32::MAX);
    assert_fails!(Error::InvalidArgument { name: "per-vertex", .. }, walks_with(&graph, &endless));
    Ok(())
}

fn with_deep_ones(mut graphs: Vec<Graph>) -> Result<Vec<Graph>> {
    // No bound helps on a ring, so every vertex needs its search.
    let ring = (0..150).map(|from| (from, (from + 1) % 150, 2));
    graphs.push(Graph::from_weighted_edges(Undirected, ring)?);
    graphs.push(datasets::load("road:12")?);
    // A pivot bounds only its own cycle of this chain. Some edges pass over a few.
    let rng = &mut Rng::with_seed(5);
    let cycle = |a: u64| {
        [(a, a + 1), (a + 1, a + 2), (a + 2, a), (a + a % 2, a + 3), (a + 2, a + 3 + a % 7)]
    };
    let chain = (0..300).step_by(3).flat_map(cycle).map(|(from, to)| (from, to, rng.u32(..9)));
    graphs.push(Graph::from_weighted_edges(Directed, chain)?);
    Ok(graphs)
}

fn reals(distances: Vec<Option<Distance>>) -> Vec<Option<f64>> {
    distances.into_iter().map(|distance| distance.map(Distance::to_f64)).collect()
}

fn pairs_and_lists_have_the_distances_of_plain_searches(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let count = if context.is_cpu() { 150 } else { 12 };
    for graph in &with_deep_ones(random_graphs(context, 0)?)? {
        let n = graph.vertex_count();
        let options = DistanceOptions::default().device(context);
        for (weighted, options) in [(false, options.clone()), (true, options.weighted())] {
            let right = all_distances(&arcs(graph, weighted)?);
            let pairs =
                Vec::from_iter((0..count.min(n * n)).map(|_| (rng.usize(..n), rng.usize(..n))));
            let ids = Vec::from_iter(
                pairs.iter().map(|&(a, b)| (id(graph, a as u32), id(graph, b as u32))),
            );
            let found = reals(distances_with(graph, ids.clone(), &options)?);
            assert_eq!(found, Vec::from_iter(pairs.iter().map(|&(a, b)| right[a][b])), "{graph:?}");

            let (sources, targets): (Vec<_>, Vec<_>) = ids.into_iter().take(5).unzip();
            let found = reals(distances_between(graph, &sources, &targets, &options)?);
            let few = &pairs[..sources.len()];
            let crossed = few.iter().flat_map(|&(a, _)| few.iter().map(move |&(_, b)| (a, b)));
            assert_eq!(found, Vec::from_iter(crossed.map(|(a, b)| right[a][b])), "{graph:?}");
        }
    }
    Ok(())
}

fn negative_and_huge_weights_give_distances_or_errors(context: &Context) -> Outcome {
    let options = DistanceOptions::default().device(context).weighted();
    let first_to_third = |edges: [(u64, u64, i64); 3]| {
        distances_with(&Graph::from_weighted_edges(Directed, edges)?, [(1, 3)], &options)
    };
    let huge = (1 << 62) + 1;
    assert_eq!(first_to_third([(1, 2, 5), (2, 3, -4), (1, 3, 2)])?, [Some(Distance::Integer(1))]);
    assert_eq!(
        first_to_third([(1, 2, huge), (2, 3, 2), (3, 1, 1)])?,
        [Some(Distance::Integer(huge + 2))]
    );
    assert_fails!(Error::NegativeCycle, first_to_third([(1, 2, 1), (2, 3, -4), (3, 1, 1)]));
    assert_fails!(
        Error::DistanceOverflow { .. },
        first_to_third([(1, 2, huge), (2, 3, huge), (3, 1, 1)])
    );
    assert_fails!(Error::UnknownVertex { .. }, first_to_third([(1, 2, 1), (2, 4, 1), (4, 1, 1)]));
    Ok(())
}

fn eccentricities_are_the_greatest_distances(context: &Context) -> Outcome {
    for graph in &with_deep_ones(random_graphs(context, 0)?)? {
        let options = DiameterOptions::default().device(context);
        for (weighted, options) in [(false, options.clone()), (true, options.weighted())] {
            let greatest = |from: Vec<Option<f64>>| from.into_iter().flatten().fold(0.0, f64::max);
            let right =
                Vec::from_iter(all_distances(&arcs(graph, weighted)?).into_iter().map(greatest));
            let found = by_row(graph, &eccentricities_with(graph, &options)?);
            assert_eq!(Vec::from_iter(found.into_iter().map(Distance::to_f64)), right, "{graph:?}");
            assert_eq!(
                diameter_with(graph, &options)?.to_f64(),
                right.into_iter().fold(0.0, f64::max),
                "{graph:?}"
            );
        }
    }
    Ok(())
}

fn walks_follow_edges_until_none_leads_on(context: &Context) -> Outcome {
    const LENGTH: usize = 4;

    for (graph, weighted) in
        random_and_renumbered_graphs(context)?.iter().zip([true, true, false].into_iter().cycle())
    {
        let lists = arcs(graph, weighted)?;
        let ways = |id| lists.0[graph.row(id).unwrap() as usize].iter().filter(|arc| arc.1 > 0.0);
        let options = WalkOptions::default()
            .device(context)
            .length(LENGTH as u32)
            .per_vertex(2)
            .node2vec(0.5, 2.0);
        let options = if weighted { options.weighted() } else { options };
        let walks = Vec::from_iter(walks_with(graph, &options)?.iter());
        assert!(
            walks
                .iter()
                .map(|walk| walk[0].clone())
                .eq(graph.vertices().flat_map(|id| [id.clone(), id]))
        );
        for walk in &walks {
            assert!(
                walk.windows(2)
                    .all(|step| ways(step[0].clone()).any(|arc| id(graph, arc.0) == step[1]))
            );
            assert!(
                walk.len() == LENGTH + 1 || ways(walk[walk.len() - 1].clone()).count() == 0,
                "{graph:?}"
            );
        }
        assert!(walks_with(graph, &options)?.iter().eq(walks.iter().cloned()));
        assert!(graph.edge_count() < 100 || !walks_with(graph, &options.seed(1))?.iter().eq(walks));
    }
    Ok(())
}

fn steps_have_node2vecs_distribution(context: &Context) -> Outcome {
    const WALKS: u32 = 20_000;

    let edges = [
        (0, 1, 1),
        (0, 2, 4),
        (1, 2, 2),
        (1, 3, 7),
        (1, 4, 1),
        (1, 5, 3),
        (2, 2, 1),
        (3, 4, 0),
        (4, 5, 2),
    ];
    let back = [(1, 0, 1), (2, 1, 1), (3, 0, 1), (5, 1, 1)];
    let undirected = Graph::from_weighted_edges(Undirected, edges)?;
    let directed = Graph::from_weighted_edges(Directed, edges.into_iter().chain(back))?;
    // The last two refuse so many steps that the ways are weighed.
    for (graph, weighted, p, q) in [
        (&undirected, false, 1.0, 1.0),
        (&directed, true, 1.0, 1.0),
        (&undirected, false, 0.5, 2.0),
        (&undirected, true, 4.0, 0.25),
        (&directed, true, 1e-9, 3.0),
        (&undirected, false, 50.0, 0.02),
    ] {
        let options =
            WalkOptions::default().device(context).length(2).per_vertex(WALKS).node2vec(p, q);
        let mut seen = BTreeMap::<Vec<u32>, f64>::new();
        for walk in walks_with(graph, &if weighted { options.weighted() } else { options })?.iter()
        {
            *seen.entry(walk.iter().map(|id| graph.row(id).unwrap()).collect()).or_default() += 1.0;
        }
        let lists = arcs(graph, weighted)?.0;
        for (first, ways) in (0..).zip(&lists) {
            for &(second, weight) in ways {
                let bias = |third| match third == first {
                    true => 1.0 / p,
                    false if ways.iter().any(|arc| arc.0 == third && arc.1 > 0.0) => 1.0,
                    false => 1.0 / q,
                };
                let onward = Vec::from_iter(
                    lists[second as usize].iter().map(|&(third, w)| (third, w * bias(third))),
                );
                let total = |ways: &[(u32, f64)]| ways.iter().map(|way| way.1).sum::<f64>();
                for &(third, chance) in &onward {
                    let expected =
                        f64::from(WALKS) * weight / total(ways) * chance / total(&onward);
                    let found = seen.remove(&vec![first, second, third]).unwrap_or(0.0);
                    assert!(
                        (found - expected).abs() <= 5.0 * expected.sqrt(),
                        "{found}, not {expected}, for p {p} and q {q}"
                    );
                }
            }
        }
        assert!(seen.is_empty(), "{seen:?}");
    }
    Ok(())
}
