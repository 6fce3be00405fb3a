//! Degrees, strong components, orders, colours, trusses and similarities, against their definitions.

use crate::bad_operands::assert_fails;
use crate::random_graphs::*;
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Context, Error, Graph};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

on_both_back_ends!(
    opencl_if_asked:
    degrees_count_and_sum,
    strong_components_reach_each_other,
    a_long_chain_of_cycles_falls_apart,
    generations_are_longest_paths_and_a_cycle_is_one,
    colours_are_the_greedy_ones,
    truss_numbers_match_plain_peeling,
    similarities_match_their_formulas,
);

fn degrees_count_and_sum(context: &Context) -> Outcome {
    let options = DegreeOptions::default().device(context);
    for graph in &random_and_renumbered_graphs(context)? {
        let counts = degrees_with(graph, &options)?;
        let sums = weighted_degrees_with(graph, &options)?;
        let counts = [counts.outgoing, counts.incoming]
            .map(|d| Vec::from_iter(by_row(graph, &d).into_iter().map(f64::from)));
        let sums = [sums.outgoing, sums.incoming]
            .map(|d| Vec::from_iter(by_row(graph, &d).into_iter().map(Distance::to_f64)));
        for (weighted, found) in [(false, counts), (true, sums)] {
            let mut right = [(); 2].map(|()| vec![0.0; graph.vertex_count()]);
            for (from, to, weight) in triples(&arcs(graph, weighted)?) {
                let ends = if from == to && !graph.is_directed() { 2.0 } else { 1.0 };
                right[0][from] += ends * weight;
                right[1][to] += ends * weight;
            }
            assert_eq!(found, right, "{graph:?}");
        }
    }
    let heavy = Graph::from_weighted_edges(Directed, [(1, 2, i64::MAX - 1), (1, 3, 9)])?;
    assert_fails!(
        Error::InvalidArgument { name: "weight", .. },
        weighted_degrees_with(&heavy, &options)
    );
    Ok(())
}

fn strong_components_reach_each_other(context: &Context) -> Outcome {
    for graph in &random_graphs(context, 1)? {
        let distances = all_distances(&arcs(graph, false)?);
        let n = graph.vertex_count();
        let least = |a: usize| {
            (0..n)
                .filter(|&b| distances[a][b].and(distances[b][a]).is_some())
                .map(|b| id(graph, b as u32))
                .min()
                .unwrap()
        };
        let found =
            strong_components_with(graph, &StrongComponentOptions::default().device(context))?;
        assert_eq!(by_row(graph, &found), Vec::from_iter((0..n).map(least)), "{graph:?}");
    }
    Ok(())
}

fn a_long_chain_of_cycles_falls_apart(context: &Context) -> Outcome {
    // There are two, since the first searches follow only one.
    let links = (1..1000).filter(|&k| k != 500).map(|k| (k * 3 - 1, k * 3));
    let cycles = (0..3000).map(|a| (a, a / 3 * 3 + (a + 1) % 3));
    let graph = Graph::from_edges(Directed, cycles.chain(links))?;
    let found = strong_components_with(&graph, &StrongComponentOptions::default().device(context))?;
    assert!(
        found.iter().all(|(id, label)| label.as_number() == id.as_number().map(|id| id / 3 * 3))
    );
    Ok(())
}

fn generations_are_longest_paths_and_a_cycle_is_one(context: &Context) -> Outcome {
    let options = TopologicalOrderOptions::default().device(context);
    let mut cycles = 0;
    for graph in random_graphs(context, 1)?.iter().filter(|graph| graph.is_directed()) {
        let edges = BTreeSet::from_iter(
            triples(&arcs(graph, false)?).map(|(a, b, _)| (a as u64, b as u64)),
        );
        if let Err(error) = topological_order_with(graph, &options) {
            let Error::Cycle { vertices } = error else { return Err(error.into()) };
            let rows = Vec::from_iter(vertices.iter().map(|id| u64::from(graph.row(id).unwrap())));
            assert!(
                rows.iter()
                    .zip(rows.iter().cycle().skip(1))
                    .all(|(&a, &b)| edges.contains(&(a, b)))
            );
            assert_eq!(BTreeSet::from_iter(&rows).len(), rows.len());
            cycles += 1;
        }
        let upward = edges.iter().copied().filter(|(a, b)| a < b);
        let mut right = BTreeMap::new();
        for (a, b) in upward.clone() {
            let after = *right.entry(a).or_insert(0) + 1;
            right.entry(b).and_modify(|known| *known = after.max(*known)).or_insert(after);
        }
        let found = topological_order_with(&Graph::from_edges(Directed, upward)?, &options)?;
        assert!(
            found.iter().eq(right.into_iter().map(|(id, number)| (id.into(), number))),
            "{graph:?}"
        );
    }
    assert!(cycles > 0);
    let undirected = Graph::from_edges(Undirected, [(1, 2)])?;
    assert_fails!(
        Error::InvalidArgument { name: "graph", .. },
        topological_order_with(&undirected, &options)
    );
    Ok(())
}

fn colours_are_the_greedy_ones(context: &Context) -> Outcome {
    // It needs three words of colours.
    let rng = &mut Rng::with_seed(1);
    let dense = (0..200).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|_| rng.u8(..100) > 0);
    let mut graphs = random_and_renumbered_graphs(context)?;
    graphs.push(Graph::from_edges(Undirected, dense)?);
    for graph in &graphs {
        let around = neighbours(graph)?;
        let mut order = Vec::from_iter(0..around.len());
        order.sort_by_key(|&row| (Reverse(around[row].len()), id(graph, row as u32)));
        let mut right = vec![u32::MAX; around.len()];
        for row in order {
            let taken = BTreeSet::from_iter(around[row].iter().map(|&other| right[other as usize]));
            right[row] = (0..).find(|colour| !taken.contains(colour)).unwrap();
        }
        let found = colouring_with(graph, &ColouringOptions::default().device(context))?;
        assert_eq!(by_row(graph, &found), right, "{graph:?}");
    }
    Ok(())
}

/// Each edge once, with the lesser row first.
fn edges_of(around: &[BTreeSet<u32>]) -> Vec<(u32, u32)> {
    (0..).zip(around).flat_map(|(a, others)| others.range(a..).map(move |&b| (a, b))).collect()
}

fn truss_numbers_match_plain_peeling(context: &Context) -> Outcome {
    let mut graphs = random_graphs(context, 1)?;
    graphs.push(semira::datasets::load("kron:7")?);
    for graph in &graphs {
        let found = truss_with(graph, &TrussOptions::default().device(context))?;
        let mut around = neighbours(graph)?;
        assert_eq!(found.count(), edges_of(&around).len());
        let mut k = 2;
        loop {
            let triangles = |&(a, b): &(u32, u32)| {
                around[a as usize].intersection(&around[b as usize]).count() as u32
            };
            let Some(weakest @ (a, b)) = edges_of(&around).into_iter().min_by_key(triangles) else {
                break;
            };
            k = k.max(triangles(&weakest) + 2);
            assert_eq!(found.get(id(graph, b), id(graph, a)), Some(k), "{graph:?}");
            around[a as usize].remove(&b);
            around[b as usize].remove(&a);
        }
    }
    Ok(())
}

fn plain_similarity(around: &[BTreeSet<u32>], (a, b): (u32, u32), measure: Measure) -> f64 {
    let (a, b) = (&around[a as usize], &around[b as usize]);
    let degrees =
        Vec::from_iter(a.intersection(b).map(|&between| around[between as usize].len() as f64));
    let (common, a, b) = (degrees.len() as f64, a.len() as f64, b.len() as f64);
    match measure {
        _ if common == 0.0 => 0.0,
        Measure::Jaccard => common / (a + b - common),
        Measure::Overlap => common / a.min(b),
        Measure::Cosine => common / (a * b).sqrt(),
        Measure::AdamicAdar => {
            degrees.iter().filter(|&&degree| degree > 1.0).map(|degree| degree.ln().recip()).sum()
        }
        _ => common,
    }
}

fn similarities_match_their_formulas(context: &Context) -> Outcome {
    use Measure::*;
    const NEAREST: usize = 3;

    let rng = &mut Rng::with_seed(1);
    let measures = [CommonNeighbours, AdamicAdar, Jaccard, Overlap, Cosine].into_iter().cycle();
    for (graph, measure) in random_and_renumbered_graphs(context)?.iter().rev().zip(measures) {
        let options = SimilarityOptions::default().device(context).measure(measure);
        let around = neighbours(graph)?;
        let n = around.len() as u32;
        let right = |pairs: &[_]| {
            Vec::from_iter(pairs.iter().map(|&pair| plain_similarity(&around, pair, measure)))
        };

        let (edges, of_edges) = (edges_of(&around), similarity_with(graph, &options)?);
        let found = Vec::from_iter(
            edges.iter().filter_map(|&(a, b)| of_edges.get(id(graph, a), id(graph, b))),
        );
        assert_eq!(of_edges.count(), edges.len());
        assert_near(&found, &right(&edges), 1e-10, graph);

        let pairs = Vec::from_iter((0..3 * n.min(50)).map(|_| (rng.u32(..n), rng.u32(..n))));
        let ids = Vec::from_iter(pairs.iter().map(|&(a, b)| (id(graph, a), id(graph, b))));
        assert_near(&pair_similarity(graph, ids, &options)?, &right(&pairs), 1e-10, graph);

        let best = nearest(graph, NEAREST, &options)?;
        for a in (0..n).step_by(1 + n as usize / 100) {
            let scored = (0..n)
                .filter(|&b| b != a)
                .map(|b| (plain_similarity(&around, (a, b), measure), id(graph, b)));
            let mut ranked = Vec::from_iter(scored.filter(|pair| pair.0 > 0.0));
            ranked.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)));
            let (scores, others): (Vec<_>, Vec<_>) = ranked.into_iter().take(NEAREST).unzip();
            let found: (Vec<_>, Vec<_>) =
                best.iter().filter(|row| row.0 == id(graph, a)).map(|row| (row.2, row.1)).unzip();
            assert_near(&found.0, &scores, 1e-10, graph);
            // A plain sum of reals may break a tie by its rounding.
            assert!(measure == AdamicAdar || found.1 == others, "{measure:?} at {a} of {graph:?}");
        }
    }
    Ok(())
}
