//! The later algorithms on published graphs, against answers from igraph, SciPy and NetworkX.

use crate::modularity::assert_connected;
use crate::setting::{self, Outcome, on_both_back_ends};
use semira::algorithms::*;
use semira::{Context, Graph, Orientation, ReadOptions, VertexValues};
use serde_json::{Value, json};
use std::collections::BTreeMap;

on_both_back_ends!(opencl_if_asked: every_graph_gives_the_expected_answers);

fn every_graph_gives_the_expected_answers(context: &Context) -> Outcome {
    let Some(folder) = setting::data("graphs") else { return Ok(()) };
    let read = |name| -> Result<BTreeMap<String, Value>, Box<dyn std::error::Error>> {
        Ok(serde_json::from_slice(&std::fs::read(folder.join(name))?)?)
    };
    let (facts, answers) = (read("expected.json")?, read("analyses.json")?);
    assert!(answers.len() >= 14);
    let mut shortfalls = Vec::new();
    for (name, expected) in answers {
        let takes_all = !setting::compiles_slowly(context)
            || std::env::var_os("SEMIRA_TEST_EVERY_GRAPH").is_some();
        if !takes_all && facts[&name]["vertices"].as_u64() > Some(2000) {
            continue;
        }
        let load = |orientation| {
            Graph::read_with(folder.join(&name), &ReadOptions::default().orientation(orientation))
        };
        let undirected = load(Orientation::Undirected)?;
        let graph = load(if facts[&name]["directed"] == true {
            Orientation::Directed
        } else {
            Orientation::Undirected
        })?;
        println!("{name}");

        let found = leiden_with(&graph, &LeidenOptions::default().device(context))?;
        assert_connected(&graph, &found)?;
        shortfalls.push(expected["leiden_modularity"].as_f64().unwrap() - found.modularity());
        check_structure(context, &graph, &expected)?;
        check_centralities(context, &graph, &undirected, &expected)?;
    }
    let average = shortfalls.iter().sum::<f64>() / shortfalls.len() as f64;
    assert!(shortfalls.iter().all(|&short| short <= 0.01) && average <= 0.003, "{shortfalls:?}");
    Ok(())
}

fn check_structure(context: &Context, graph: &Graph, expected: &Value) -> Outcome {
    let sizes =
        strong_components_with(graph, &StrongComponentOptions::default().device(context))?.sizes();
    assert_eq!(json!([sizes.len(), sizes[0].1]), expected["strong_components"]);
    let sum: f64 =
        similarity_with(graph, &SimilarityOptions::default().device(context))?.values().sum();
    assert!((sum - expected["jaccard_sum_over_edges"].as_f64().unwrap()).abs() <= 1e-9 * sum);
    if let Some(count) = expected.get("edges_in_5_truss") {
        let numbers = truss_with(graph, &TrussOptions::default().device(context))?;
        assert_eq!(&json!(numbers.values().filter(|&k| k >= 5).count()), count);
    }
    if let Some(diameter) = expected.get("diameter") {
        assert_eq!(
            Some(diameter_with(graph, &DiameterOptions::default().device(context))?.to_f64()),
            diameter.as_f64()
        );
    }
    Ok(())
}

fn check_centralities(
    context: &Context,
    graph: &Graph,
    undirected: &Graph,
    expected: &Value,
) -> Outcome {
    let spectral = SpectralOptions::default().device(context);
    let paths = PathCentralityOptions::default().device(context);
    let converged = |ranks: Ranks| {
        assert!(ranks.converged());
        (*ranks).clone()
    };
    let alpha = expected["katz"]["alpha"].as_f64().unwrap();
    assert_top(&converged(katz_with(graph, alpha, &spectral)?), &expected["katz"]["top5"])?;
    for (field, top) in expected.as_object().unwrap() {
        let found = match field.as_str() {
            "eigenvector_top5" => converged(eigenvector_with(undirected, &spectral)?),
            "authority_top5" => converged(hits_with(graph, &spectral)?.authorities),
            "harmonic_top5" => harmonic_with(graph, &paths)?,
            "closeness_top5" => closeness_with(graph, &paths)?,
            "betweenness_top5" => {
                betweenness_with(graph, &BetweennessOptions::default().device(context))?
            }
            "weighted_betweenness_top5" => {
                weighted_betweenness(graph, &BetweennessOptions::default().device(context))?
            }
            _ => continue,
        };
        println!("  {field}");
        assert_top(&found, top)?;
    }
    Ok(())
}

fn assert_top(found: &VertexValues<f64>, expected: &Value) -> Outcome {
    let expected: Vec<(u64, f64)> = serde_json::from_value(expected.clone())?;
    for ((_, in_place), (id, right)) in found.top(5).into_iter().zip(expected) {
        for score in [in_place, found.get(id).unwrap()] {
            assert!((score - right).abs() <= 1e-5 * right, "vertex {id} has {score}, not {right}");
        }
    }
    Ok(())
}
