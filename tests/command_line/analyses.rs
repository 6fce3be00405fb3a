//! Paths, cut-offs, and the subcommands that analyse a whole graph.

use crate::folder::Folder;
use serde_json::json;

#[test]
fn searches_take_sources_targets_and_limits() {
    let folder = Folder::new();
    folder.assert_fields(
        "sssp g.csv --target 30",
        json!({"path": [10, 20, 30], "target_distance": 5}),
    );
    folder.assert_fields("bfs g.csv --target 40", json!({"path": null, "target_level": null}));
    folder.assert_fields(
        "bfs g.csv --source 40 --source 20",
        json!({"sources": [40, 20], "reached": 4, "max_level": 1}),
    );
    folder.assert_fields("bfs g.csv --source 40 --max-depth 1", json!({"reached": 2}));
    assert_eq!(
        folder.run("sssp g.csv --max-distance 4.5 --parents --output -").out,
        "vertex,distance,parent\n10,0,\n20,4,10\n30,,\n40,,\n"
    );
    folder.run("bfs g.csv --target 99").assert_fails(1, &["no vertex 99"]);
    folder.run("sssp g.csv --max-distance -1").assert_fails(2, &["maximum distance"]);
}

#[test]
fn pagerank_takes_weights_and_sources() {
    let folder = Folder::new();
    let rank_of_30 = |flags: &str| {
        let summary = folder.assert_fields(
            &format!("pagerank g.csv --source 10 --damping 1 --iterations 1 --top 2{flags}"),
            json!({}),
        );
        summary["top"].as_array().unwrap().iter().find(|row| row["vertex"] == 30).unwrap()["rank"]
            .as_f64()
    };
    assert_eq!([rank_of_30(""), rank_of_30(" --weighted")], [Some(0.5), Some(9.0 / 13.0)]);
}

#[test]
fn each_analysis_has_its_summary_and_its_rows() {
    let folder = Folder::new();
    for (command, fields, rows) in [
        (
            "triangles --top 1",
            json!({"triangles": 1, "top": [{"vertex": 10, "triangles": 1}]}),
            "vertex,triangles 10,1 20,1 30,1 40,0",
        ),
        (
            "components --top 1",
            json!({"components": 1, "largest_component": 4, "top": [{"component": 10, "size": 4}]}),
            "vertex,component 10,10 20,10 30,10 40,10",
        ),
        (
            "communities --iterations 1",
            json!({"communities": 2, "largest_community": 3}),
            "vertex,community 10,20 20,10 30,10 40,10",
        ),
        (
            "clustering",
            json!({"average_clustering": (1.0 / 6.0 + 0.5 + 0.5) / 4.0}),
            "vertex,clustering 10,0.16666666666666666 20,0.5 30,0.5 40,0.0",
        ),
        ("cores", json!({"max_core": 2, "max_core_size": 3}), "vertex,core 10,2 20,2 30,2 40,1"),
        (
            "betweenness",
            json!({"samples": 4, "exact": true}),
            "vertex,betweenness 10,2.0 20,0.0 30,0.0 40,0.0",
        ),
        (
            "spanning-forest --top 1",
            json!({"forest_edges": 3, "trees": 1, "total_weight": 7, "top": [{"source": 10, "target": 20, "weight": 4}]}),
            "source,target,weight 10,20,4 10,40,2 20,30,1",
        ),
    ] {
        folder.assert_fields(&format!("{command} g.csv"), fields);
        assert_eq!(
            folder.run(&format!("{command} g.csv --output -")).out,
            rows.replace(' ', "\n") + "\n"
        );
        assert_eq!(
            folder.pipe("", &format!("{command} -")).status,
            0,
            "{command} of an empty graph"
        );
    }
    folder.assert_fields(
        "betweenness g.csv --samples 2 --seed 1",
        json!({"samples": 2, "exact": false}),
    );
}

#[test]
fn a_label_stays_text_in_every_column() {
    let folder = Folder::new();
    folder.write("h.csv", "from,to\n=A1,\"b,c\"\n");
    assert_eq!(
        folder.run("components h.csv --output -").out,
        "vertex,component\n'=A1,'=A1\n\"b,c\",'=A1\n"
    );
    folder.run("bfs h.csv --parents --output p.jsonl");
    assert!(
        folder.text("p.jsonl").ends_with("{\"vertex\":\"b,c\",\"level\":1,\"parent\":\"=A1\"}\n")
    );
}
