//! Values come back whole through serde, and what breaks a rule is refused.

use crate::graphs::arcs;
use crate::setting::{self, Outcome};
use semira::algorithms::*;
use semira::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_value, json, to_value};

/// Through JSON, and then through a binary format that does not describe itself.
fn there_and_back<T: Serialize + DeserializeOwned>(value: &T) -> T {
    let value: T = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    postcard::from_bytes(&postcard::to_allocvec(&value).unwrap()).unwrap()
}

/// Stored data depends on these forms, so they may gain optional fields but never change.
#[track_caller]
fn assert_form<T: Serialize + DeserializeOwned>(value: &T, form: Value) {
    assert_eq!(to_value(there_and_back(value)).unwrap(), form);
    assert_eq!(to_value(from_value::<T>(form.clone()).unwrap()).unwrap(), form);
}

#[track_caller]
fn assert_refused<T: DeserializeOwned>(mut form: Value, changes: Value, cause: &str) {
    form.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let error = from_value::<T>(form).map(drop).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn matrices_and_vectors_have_their_forms() -> Outcome {
    let context = setting::opencl().unwrap_or(Context::cpu());
    let matrix = Matrix::from_entries(&context, (2, 3), &[(0, 2, 0.1), (1, 0, -4.0)])?;
    let form = json!({"rows": 2, "columns": 3, "offsets": [0, 1, 2], "indices": [2, 0], "values": [0.1, -4.0]});
    assert_form(&matrix, form.clone());
    assert_eq!(to_value(matrix.with_value(true)?)?["values"], json!([true]));
    let refused = |changes, cause| assert_refused::<Matrix<f64>>(form.clone(), changes, cause);
    refused(json!({"indices": [3, 0]}), "out of bounds");
    refused(json!({"offsets": [0, 2, 2]}), "ascend");
    refused(json!({"offsets": [0, 9, 2]}), "offsets");
    refused(json!({"rows": u64::MAX}), "limit");
    refused(json!({"values": []}), "values");

    let vector = Vector::from_entries(&context, 5, &[(3, u64::MAX), (1, 0)])?;
    let form = json!({"dimension": 5, "indices": [1, 3], "values": [0, u64::MAX]});
    assert_form(&vector, form.clone());
    assert_form(&vector.read()?, form.clone());
    let refused = |changes, cause| assert_refused::<Vector<u64>>(form.clone(), changes, cause);
    refused(json!({"dimension": 3}), "out of bounds");
    refused(json!({"indices": [1, 1]}), "twice");
    refused(json!({"values": [1]}), "values");
    Ok(())
}

#[test]
fn graphs_come_back_whole() -> Outcome {
    let both_ways =
        datasets::load_with("karate", &ReadOptions::default().orientation(Orientation::Directed))?;
    let reals =
        Graph::from_weighted_edges(Orientation::Directed, [(u64::MAX, 3, 0.1), (3, 3, -1e300)])?;
    for graph in [
        datasets::load("kron:11")?,
        both_ways,
        reals,
        Graph::from_edges(Orientation::Directed, [])?,
    ] {
        let back = there_and_back(&graph);
        assert!(arcs(&back)? == arcs(&graph)? && back.vertices().eq(graph.vertices()));
        assert_eq!(
            (back.is_directed(), back.weight_range()?),
            (graph.is_directed(), graph.weight_range()?)
        );
    }
    let form = json!({"directed": false, "vertices": {"labels": ["7", "a", "b"]}, "edges": [[0, 1], [1, 1]], "weights": {"integer": [4, -2]}});
    assert_form(&from_value::<Graph>(form.clone())?, form.clone());
    let refused = |changes, cause| assert_refused::<Graph>(form.clone(), changes, cause);
    refused(json!({"edges": [[0, 3], [1, 1]]}), "out of bounds");
    refused(json!({"weights": {"real": [1.0]}}), "weights");
    refused(json!({"vertices": {"numbers": [1, 1, 2]}}), "ascend");
    refused(json!({"vertices": {"labels_by_side": [["a"], ["b", "b"]]}}), "ascend");
    Ok(())
}

#[test]
fn options_have_their_forms() -> Outcome {
    assert_form(
        &BfsOptions::default().device(Context::cpu()).max_depth(2),
        json!({"device": "cpu", "parents": false, "max_depth": 2}),
    );
    assert_form(
        &SsspOptions::default().parents(),
        json!({"device": "auto", "parents": true, "max_distance": null}),
    );
    assert_form(
        &BetweennessOptions::default().seed(4),
        json!({"device": "auto", "samples": null, "seed": 4}),
    );
    assert_form(&CommunityOptions::default(), json!({"device": "auto", "iterations": 10}));
    assert_form(
        &CoreOptions::default().device(Device::OpenClIndex(1)),
        json!({"device": "opencl:1"}),
    );
    let jumps = [(VertexId::from(1), 1.0), ("1".into(), 3.0)];
    assert_form(
        &PageRankOptions::default().precision(Precision::F32).personalized(jumps),
        json!({"device": "auto", "damping": 0.85, "tolerance": null, "max_iterations": 200, "stops_early": true, "precision": "f32", "weighted": false, "teleport": [[1, 1.0], ["1", 3.0]]}),
    );
    assert_eq!(
        from_value::<PageRankOptions>(json!({"damping": 0.5}))?,
        PageRankOptions::default().damping(0.5)
    );
    assert_refused::<PageRankOptions>(json!({}), json!({"damping": 2}), "from 0 to 1");
    assert_refused::<PageRankOptions>(json!({}), json!({"tolerance": -1}), "zero or more");
    assert_refused::<PageRankOptions>(json!({}), json!({"teleport": []}), "above zero");
    assert_refused::<SsspOptions>(
        json!({}),
        json!({"max_distance": {"integer": -1}}),
        "zero or more",
    );
    assert_refused::<BfsOptions>(json!({}), json!({"device": "cuda"}), "cuda");
    assert_refused::<BfsOptions>(json!({}), json!({"depth": 1}), "unknown field");

    let reading =
        ReadOptions::default().columns("from,2".parse()?).separator(';').format(Format::EdgeList);
    assert_eq!(format!("{:?}", there_and_back(&reading)), format!("{reading:?}"));
    let flagged = reading.bipartite().skip_nulls().skip_weights();
    let back: ReadOptions = serde_json::from_value(serde_json::to_value(&flagged)?)?;
    assert_eq!(format!("{back:?}"), format!("{flagged:?}"));
    assert!(postcard::to_allocvec(&flagged).is_err());
    assert_form(
        &WriteOptions::for_name("a.tsv.gz")?,
        json!({"style": "tsv", "compression": "gzip"}),
    );
    Ok(())
}

#[test]
fn results_have_their_forms() -> Outcome {
    let graph = Graph::from_weighted_edges(Orientation::Directed, [(5, 7, 3), (9, 5, 1)])?;
    let by_vertex = |values| json!({"vertices": {"numbers": [5, 7, 9]}, "values": values});
    let distances = sssp_with(&graph, 5, &SsspOptions::default().parents())?;
    let form = json!({"values": by_vertex(json!([{"integer": 0}, {"integer": 3}, null])), "parents": by_vertex(json!([null, 5, null]))});
    assert_form(&distances, form.clone());
    assert_eq!(there_and_back(&distances).path_to(7), Some(vec![5.into(), 7.into()]));
    assert_refused::<Distances>(
        form.clone(),
        json!({"parents": by_vertex(json!([5]))}),
        "number of values",
    );
    assert_refused::<Distances>(
        form.clone(),
        json!({"parents": by_vertex(json!([8, 5, null]))}),
        "same vertices",
    );
    assert_refused::<Partition>(by_vertex(json!([5, 5, 6])), json!({}), "id of a vertex");
    for ends in [vec![(2, 1)], vec![(2, 3), (1, 2)], vec![(1, 2), (1, 3), (2, 3)]] {
        let edges: Value = ends.iter().map(|(a, b)| json!([a, b, {"integer": 1}])).collect();
        assert!(from_value::<Forest>(edges).is_err(), "{ends:?}");
    }
    let circular = json!({"values": form["values"], "parents": by_vertex(json!([7, 5, null]))});
    assert_eq!(from_value::<Distances>(circular)?.path_to(7), None);

    assert_form(&components(&graph)?, by_vertex(json!([5, 5, 5])));
    assert_form(&spanning_forest(&graph)?, json!([[5, 7, {"integer": 3}], [5, 9, {"integer": 1}]]));
    let ranks = pagerank_with(&graph, &PageRankOptions::default().iterations(0))?;
    assert_form(
        &ranks,
        json!({"values": by_vertex(json!([1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0])), "convergence": {"iterations": 0, "converged": false}}),
    );
    let skewed = pagerank(&datasets::load("kron:11")?)?;
    assert!(there_and_back(&skewed).all().eq(skewed.all()));
    Ok(())
}
