//! What the command writes: converted graphs, and labels that stay text.

use crate::folder::Folder;
use serde_json::{Value, json};

#[test]
fn convert_writes_a_whole_file_or_none() {
    let folder = Folder::new();
    let summary = json!({"vertices": 4, "weight_column": 3, "ids_changed": true});
    folder.assert_fields("convert g.csv g.mtx", summary);
    let written = folder.text("g.mtx");
    assert!(written.ends_with("\n4 4 4\n1 2 4\n1 3 9\n2 3 1\n4 1 2\n"), "{written}");

    folder.write("bad.csv", "1,2,far\n");
    for (arguments, status, words) in [
        ("convert g.csv g.xlsx", 2, ".mtx"),
        ("convert g.mtx g.mtx", 2, "overwrite"),
        ("convert bad.csv g.mtx", 1, "line 1"),
        ("convert g.csv nowhere/g.mtx", 1, "nowhere"),
    ] {
        folder.run(arguments).assert_fails(status, &[words]);
    }
    assert_eq!(folder.text("g.mtx"), written);
    assert_eq!(folder.names(), ["bad.csv", "g.csv", "g.mtx"]);
}

#[test]
fn a_graph_survives_a_chain_of_formats() {
    let folder = Folder::new();
    for step in ["g.csv a.semira", "a.semira b.txt.gz", "b.txt.gz c.semira.zst"] {
        folder.assert_fields(&format!("convert {step}"), json!({"edges": 4, "hints": null}));
    }
    let output = folder.pipe(std::fs::read(folder.path("c.semira.zst")).unwrap(), "convert - -");
    assert_eq!(output.out, "source,target,weight\n10,20,4\n10,30,9\n20,30,1\n40,10,2\n");
    assert!(output.err.contains("snapshot in zstd"), "{}", output.err);

    let output = folder.run("convert kron:8 k.txt");
    assert!(output.out.contains("are left out") && output.out.contains("--undirected"));
}

#[test]
fn labels_stay_text() {
    let folder = Folder::new();
    let labels = ["+1", "-1", "-2+3", "=SUM(A1,\"x\")", "@a", "a\x1b[2J\u{9b}"];
    let row = |label: &str| format!("z,\"{}\"\n", label.replace('"', "\"\""));
    folder.write("g.csv", labels.map(row).concat());

    let summary = folder.run("bfs g.csv --top 9 --output rows.csv").out;
    assert!(summary.contains("a\\u001b[2J\\u009b") && !summary.contains('\x1b'), "{summary}");
    assert_eq!(
        folder.text("rows.csv"),
        "vertex,level\n'+1,1\n-1,1\n'-2+3,1\n\"'=SUM(A1,\"\"x\"\")\",1\n'@a,1\na\x1b[2J\u{9b},1\nz,0\n"
    );
    folder.run("bfs g.csv --output rows.tsv");
    assert!(folder.text("rows.tsv").contains("\n'@a\t1\n"));
    assert!(folder.run("convert g.csv -").out.contains("z,\" @a\"\n"));

    let summary = folder.run("bfs g.csv --top 9 --json --output rows.jsonl");
    assert!(!summary.out.contains('\u{9b}'));
    assert_eq!(summary.assert_fields(&json!({"source": "z"}))["top"][5]["vertex"], labels[5]);
    let rows = folder.text("rows.jsonl");
    assert!(
        labels
            .iter()
            .zip(rows.lines())
            .all(|(label, row)| row.parse::<Value>().unwrap()["vertex"] == *label)
    );
    folder.run("info no\x1bfile").assert_fails(1, &["no\\u001bfile"]);
}
