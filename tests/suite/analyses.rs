//! The whole-graph analyses against plain versions, and the spanning forest against petgraph's.

use crate::bad_operands::assert_fails;
use crate::setting::{Outcome, on_both_back_ends};
use crate::textbook::{Textbook, are_close, in_order};
use fastrand::Rng;
use petgraph::data::Element;
use petgraph::unionfind::UnionFind;
use semira::Orientation::{Directed, Undirected};
use semira::algorithms::*;
use semira::{Context, Error, Graph, Result, VertexId, datasets};

on_both_back_ends!(
    components_cores_and_communities_are_right,
    clustering_and_triangles_are_right_at_each_vertex,
    betweenness_is_right_exactly_and_from_a_sample,
    a_spanning_forest_weighs_what_petgraphs_does,
    a_long_shuffled_path_is_one_component,
);

/// Skewed and renumbered, deep, directed with loops and zero weights, and degenerate.
pub fn assorted_graphs() -> Result<Vec<Graph>> {
    let rng = &mut Rng::with_seed(13);
    let mut directed = |count, below: u64| {
        let edges: Vec<_> = (0..count)
            .map(|_| (rng.u64(..below) * 3, rng.u64(..below) * 3, rng.u32(0..4)))
            .collect();
        Graph::from_weighted_edges(Directed, edges)
    };
    Ok(vec![
        datasets::load("karate")?,
        datasets::load("kron:11")?,
        datasets::load("road:24")?,
        directed(500, 40)?,
        directed(400, 400)?,
        Graph::from_edges(Undirected, [(4, 4)])?,
        Graph::from_edges(Directed, [])?,
    ])
}

fn positions(graph: &Graph, ids: &[VertexId]) -> Vec<u32> {
    let all: Vec<_> = graph.vertices().collect();
    ids.iter().map(|id| all.binary_search(id).unwrap() as u32).collect()
}

fn components_cores_and_communities_are_right(context: &Context) -> Outcome {
    for graph in &assorted_graphs()? {
        let plain = Textbook::of(graph)?;
        let labels = components_with(graph, &ComponentOptions::default().device(context))?;
        assert_eq!(positions(graph, &in_order(&labels)), plain.components(), "{graph:?}");
        let cores = cores_with(graph, &CoreOptions::default().device(context))?;
        assert_eq!(in_order(&cores), plain.cores(), "{graph:?}");
        for iterations in [0, 1, 4] {
            let labels = communities_with(
                graph,
                &CommunityOptions::default().device(context).iterations(iterations),
            )?;
            assert_eq!(
                positions(graph, &in_order(&labels)),
                plain.communities(iterations),
                "{graph:?}"
            );
        }
    }
    Ok(())
}

fn clustering_and_triangles_are_right_at_each_vertex(context: &Context) -> Outcome {
    for graph in &assorted_graphs()? {
        let (plain, n) = (Textbook::of(graph)?, graph.vertex_count());
        let found = clustering_with(graph, &ClusteringOptions::default().device(context))?;
        assert!(
            are_close(&in_order(&found), &Vec::from_iter((0..n).map(|v| plain.clustering(v)))),
            "{graph:?}"
        );

        let arcs = graph.undirected_adjacency(&Context::cpu())?.entries()?;
        let row = |row: u32| {
            arcs[arcs.partition_point(|arc| arc.0 < row)..]
                .iter()
                .take_while(move |arc| arc.0 == row)
        };
        let counts = vertex_triangles_with(graph, &TriangleOptions::default().device(context))?;
        for (id, count) in counts.all() {
            let a = graph.row(&id)?;
            let around: Vec<_> = row(a).map(|arc| arc.1).filter(|&b| b != a).collect();
            let closing = |&b: &u32| {
                row(b).filter(|arc| arc.1 < b && around.binary_search(&arc.1).is_ok()).count()
                    as u64
            };
            assert_eq!(count, Some(around.iter().map(closing).sum()), "at {id} of {graph:?}");
        }
    }
    Ok(())
}

fn betweenness_is_right_exactly_and_from_a_sample(context: &Context) -> Outcome {
    for graph in &assorted_graphs()? {
        let (n, exact) = (graph.vertex_count(), BetweennessOptions::default().device(context));
        let sampled = exact.clone().samples(9.try_into()?).seed(5);
        for (options, count) in
            [(sampled, n.min(9))].into_iter().chain((n < 50).then_some((exact, n)))
        {
            let mut sources: Vec<_> =
                positions(graph, &options.sources(graph)).into_iter().map(|v| v as usize).collect();
            sources.sort_unstable();
            sources.dedup();
            assert_eq!(sources.len(), count);
            let found = in_order(&betweenness_with(graph, &options)?);
            assert!(are_close(&found, &Textbook::of(graph)?.betweenness(&sources)), "{graph:?}");
        }
    }
    // The paths grow fourfold with each layer.
    let layers = (0..2080).flat_map(|from| (0..4).map(move |k| (from, from / 4 * 4 + 4 + k)));
    let layers = Graph::from_edges(Directed, layers)?.adjacency(context)?;
    let scores = betweenness_scores(&layers, &[0])?.read()?;
    // There are 4^519 to the last layer. A vertex has a quarter of those to each later one.
    let later = |row: u32| if row < 4 { 0.0 } else { f64::from(520 - row / 4) };
    let (found, expected): (Vec<_>, Vec<_>) =
        scores.entries().map(|(row, score)| (score, later(row))).unzip();
    assert!(found.len() == 2084 && are_close(&found, &expected));
    Ok(())
}

pub fn check_forest(context: &Context, graph: &Graph) -> Outcome {
    let forest = spanning_forest_with(graph, &ForestOptions::default().device(context))?;
    let theirs = graph.to_petgraph::<f64, petgraph::Directed>()?;
    let weights = petgraph::algo::min_spanning_tree(&theirs).filter_map(|element| match element {
        Element::Edge { weight, .. } => Some(weight),
        Element::Node { .. } => None,
    });
    let weights: Vec<f64> = weights.collect();
    assert_eq!(
        (forest.edges().len(), forest.weight().to_f64()),
        (weights.len(), weights.iter().sum()),
        "{graph:?}"
    );

    let (matrix, mut trees) =
        (graph.weights::<f64>(&Context::cpu())?, UnionFind::new(graph.vertex_count()));
    for (a, b, weight) in forest.edges() {
        let (a, b) = (graph.row(a)?, graph.row(b)?);
        assert!(
            trees.union(a, b)
                && [matrix.get(a, b)?, matrix.get(b, a)?].contains(&Some(weight.to_f64()))
        );
    }
    Ok(())
}

fn a_spanning_forest_weighs_what_petgraphs_does(context: &Context) -> Outcome {
    for graph in &assorted_graphs()? {
        check_forest(context, graph)?;
    }
    let options = ForestOptions::default().device(context);
    let heavy = Graph::from_weighted_edges(Undirected, [(0, 1, i64::MAX), (1, 2, i64::MAX)])?;
    assert_fails!(Error::DistanceOverflow { .. }, spanning_forest_with(&heavy, &options));
    if crate::setting::compiles_slowly(context) {
        return Ok(());
    }
    let rng = &mut Rng::with_seed(14);
    let reals = (0..900).map(|_| (rng.u64(..200), rng.u64(..200), f64::from(rng.i32(-9..9)) / 4.0));
    check_forest(context, &Graph::from_weighted_edges(Directed, reals)?)
}

fn a_long_shuffled_path_is_one_component(context: &Context) -> Outcome {
    let mut ids: Vec<u64> = (0..50_000).collect();
    Rng::with_seed(15).shuffle(&mut ids);
    let path = Graph::from_edges(Directed, ids.windows(2).map(|ends| (ends[0], ends[1])))?;
    let labels = components_with(&path, &ComponentOptions::default().device(context))?;
    assert_eq!(labels.sizes(), [(0.into(), ids.len())]);
    Ok(())
}
