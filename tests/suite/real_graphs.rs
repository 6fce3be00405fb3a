//! The algorithms on published graphs, against answers from other libraries.

use crate::bad_operands::assert_fails;
use crate::setting::{self, Outcome, if_supported, on_both_back_ends};
use semira::algorithms::*;
use semira::{Context, Error, Graph, Orientation, ReadOptions};
use serde_json::{Value, json};
use std::collections::BTreeMap;

on_both_back_ends!(every_graph_gives_the_expected_answers);

fn every_graph_gives_the_expected_answers(context: &Context) -> Outcome {
    let Some(folder) = setting::data("graphs") else { return Ok(()) };
    let all: BTreeMap<String, Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?;
    assert!(all.len() >= 14);
    for (name, expected) in all {
        let orientation = if expected["directed"] == true {
            Orientation::Directed
        } else {
            Orientation::Undirected
        };
        let graph =
            Graph::read_with(folder.join(&name), &ReadOptions::default().orientation(orientation))?;
        if_supported(check(context, &name, &graph, &expected))?;
        if setting::compiles_slowly(context) && graph.edge_count() > 110_000 {
            continue;
        }
        let undirected = ReadOptions::default().orientation(Orientation::Undirected);
        let undirected = Graph::read_with(folder.join(&name), &undirected)?;
        if_supported(check_structure(context, &name, &graph, &undirected, &expected))?;
    }
    Ok(())
}

fn check_structure(
    context: &Context,
    name: &str,
    graph: &Graph,
    undirected: &Graph,
    expected: &Value,
) -> Outcome {
    let sizes = components_with(graph, &ComponentOptions::default().device(context))?.sizes();
    let max_core = cores_with(graph, &CoreOptions::default().device(context))?.top(1)[0].1;
    let fields = ["wcc_count", "largest_wcc", "max_core"].map(|field| &expected[field]);
    assert_eq!(json!([sizes.len(), sizes[0].1, max_core]), json!(fields), "{name}");

    let options = ClusteringOptions::default().device(context);
    if let Some(coefficients) = if_supported(clustering_with(undirected, &options))? {
        let average =
            coefficients.iter().map(|(_, c)| c).sum::<f64>() / graph.vertex_count() as f64;
        assert!((average - expected["avg_clustering"].as_f64().unwrap()).abs() < 1e-10, "{name}");
    } else {
        let counts = vertex_triangles_with(graph, &TriangleOptions::default().device(context))?;
        assert_eq!(
            json!(counts.iter().map(|(_, count)| count).sum::<u64>() / 3),
            expected["triangles"],
            "{name}"
        );
    }
    match graph.edge_count() < 50_000 && expected.get("sssp").is_some() {
        true => crate::analyses::check_forest(context, graph),
        false => Ok(()),
    }
}

fn check(context: &Context, name: &str, graph: &Graph, expected: &Value) -> Outcome {
    let source = graph.busiest_vertex().unwrap().0;
    let levels = bfs_with(graph, &source, &BfsOptions::default().device(context))?;
    let depths = || levels.iter().map(|(_, level)| u64::from(level));
    let found = json!({
        "vertices": graph.vertex_count(),
        "edges": graph.edge_count(),
        "self_loops": graph.loop_count(),
        "source": source.as_number(),
        "triangles": triangle_count_with(graph, &TriangleOptions::default().device(context))?,
        "bfs": {"reached": levels.count(), "max_depth": depths().max(), "sum_depths": depths().sum::<u64>()},
    });
    for (field, value) in found.as_object().unwrap() {
        assert_eq!(value, &expected[field], "{field} of {name}");
    }

    let distances = sssp_with(graph, &source, &SsspOptions::default().device(context));
    if expected["negative_cycle"] == true {
        assert_fails!(Error::NegativeCycle, distances);
    } else if let Some(expected) = expected.get("sssp") {
        let lengths: Vec<f64> = distances?.iter().map(|(_, distance)| distance.to_f64()).collect();
        let found = [
            lengths.len() as f64,
            lengths.iter().copied().fold(0.0, f64::max),
            lengths.iter().sum(),
        ];
        let expected = ["reached", "max_distance", "sum_distances"]
            .map(|field| expected[field].as_f64().unwrap());
        assert_eq!(found, expected, "distances of {name}");
    } else if graph.read_report().unwrap().weight_column.is_none() {
        let as_levels = distances?.iter().map(|(id, d)| (id, d.to_f64() as u32)).eq(levels.iter());
        assert!(as_levels, "unit distances of {name}");
    }

    // A change below the tolerance leaves an error below 0.85 / 0.15 times that.
    let (precision, most_error, most_share) = match context.supports_f64() {
        true => (Precision::F64, 6e-8, 1e-5),
        false => (Precision::F32, 6e-6, 1e-3),
    };
    let ranks =
        pagerank_with(graph, &PageRankOptions::default().device(context).precision(precision))?;
    let total: f64 = ranks.iter().map(|(_, rank)| rank).sum();
    let most_drift = if precision == Precision::F64 { 1e-9 } else { 1e-5 };
    assert!(ranks.converged() && (total - 1.0).abs() < most_drift, "{name}");
    let expected: Vec<(u64, f64)> = serde_json::from_value(expected["pagerank_top10"].clone())?;
    for ((_, in_place), (id, rank)) in ranks.top(10).into_iter().zip(expected) {
        let errors = [in_place, ranks.get(id).unwrap()].map(|found| (found - rank).abs());
        assert!(
            errors.iter().all(|&error| error < most_error && error < rank * most_share),
            "rank of {id} in {name}"
        );
    }
    Ok(())
}
