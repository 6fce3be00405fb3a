//! The forms on a `Matrix` that no form on a `Graph` calls, and reading a result by pair.

use crate::random_graphs::{assert_near, by_row};
use crate::setting::Outcome;
use semira::algorithms::*;
use semira::{Context, Vector, VertexId, datasets};

#[test]
fn forms_on_a_matrix_agree_with_those_on_its_graph() -> Outcome {
    let graph = &datasets::load("karate")?;
    let lengths = graph.weights::<f64>(&Context::cpu())?;
    let rows: Vec<u32> = (0..graph.vertex_count() as u32).collect();
    let listed = |vector: Vector<f64>| -> semira::Result<Vec<f64>> {
        Ok(vector.read()?.entries().map(|(_, value)| value).collect())
    };
    let found = listed(closeness_scores(&lengths, &rows)?)?;
    assert_near(&found, &by_row(graph, &closeness(graph)?), 1e-12, graph);
    let found = listed(harmonic_scores(&lengths, &rows)?)?;
    assert_near(&found, &by_row(graph, &harmonic(graph)?), 1e-12, graph);
    let right = by_row(graph, &eccentricities(graph)?).into_iter().map(Distance::to_f64);
    assert_eq!(listed(greatest_distances(&lengths)?)?, Vec::from_iter(right));

    let options = LeidenOptions::default();
    for (labels, partition) in [
        (leiden_labels(&lengths, &options)?, leiden(graph)?),
        (louvain_labels(&lengths, &options)?, louvain(graph)?),
    ] {
        let labels = labels.read()?;
        let parts = by_row(graph, &partition);
        let least_in_part = |part: &VertexId| parts.iter().position(|other| other == part);
        for (row, part) in (0..).zip(&parts) {
            assert_eq!(labels.get(row).map(|label| label as usize), least_in_part(part));
        }
    }
    Ok(())
}

#[test]
fn the_top_pairs_are_the_first_of_a_stable_sort() -> Outcome {
    let scores = similarity(&datasets::load("karate")?)?;
    let mut sorted: Vec<_> = scores.iter().collect();
    sorted.sort_by(|a, b| b.2.total_cmp(&a.2));
    for count in [0, 20, 100] {
        assert_eq!(scores.top(count), sorted[..count.min(78)]);
    }
    Ok(())
}
