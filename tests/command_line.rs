//! The `semira` command, as a user calls it.

use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

struct Folder(TempDir);

struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(
            folder.0.path().join("g.csv"),
            "from,to,km\n10,20,4\n20,30,1\n10,30,9\n40,10,2\n",
        )
        .unwrap();
        folder
    }

    /// Runs with the OpenCL drivers hidden, as on a machine that has none.
    fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_semira"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command.env("OCL_ICD_VENDORS", self.0.path()).env_remove("OCL_ICD_FILENAMES");
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn assert_fields(&self, arguments: &str, expected: Value) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert_eq!(output.status, 0, "{}", output.err);
        let summary: Value = serde_json::from_str(&output.out).unwrap();
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&summary[field], value, "{field} of {arguments}");
        }
        summary
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn the_first_command_of_the_readme_needs_no_opencl() {
    let output = Folder::new().run("pagerank karate");
    assert_eq!((output.status, output.err.as_str()), (0, ""));
    for words in [
        "undirected, 34 vertices, 78 edges",
        "cpu",
        "converged",
        "0.100919 at vertex 34",
        "compute",
    ] {
        assert!(output.out.contains(words), "{words} is not in {}", output.out);
    }
}

#[test]
fn json_summaries_have_their_fields() {
    let folder = Folder::new();
    let graph = json!({"device": "cpu", "directed": true, "vertices": 4, "edges": 4, "source": 10, "reached": 3});
    let summary = folder.assert_fields("bfs g.csv --repeat 3 --threads 1", graph);
    let stages: Vec<_> = summary["timings_ms"].as_object().unwrap().keys().collect();
    assert_eq!(stages, ["load", "prepare", "compute", "fetch"]);
    folder.assert_fields(
        "bfs g.csv --undirected --source 30",
        json!({"directed": false, "reached": 4, "max_level": 2}),
    );
    folder.assert_fields(
        "sssp g.csv --top 1",
        json!({"weight_column": 3, "top": [{"vertex": 30, "distance": 5}]}),
    );
    folder.assert_fields(
        "sssp g.csv --columns to,from --source 30",
        json!({"weight_column": null, "max_distance": 2}),
    );
    folder.assert_fields(
        "pagerank g.csv --max-iterations 2",
        json!({"iterations": 2, "converged": false}),
    );
    folder.assert_fields(
        "pagerank g.csv --iterations 99 --precision f32",
        json!({"iterations": 99, "converged": true}),
    );
    folder.assert_fields(
        "pagerank g.csv --damping 0 --top 1",
        json!({"top": [{"vertex": 10, "rank": 0.25}]}),
    );
    folder.assert_fields(
        "triangles karate --directed --device cpu",
        json!({"triangles": 45, "edges": 156}),
    );
    folder.assert_fields(
        "info g.csv",
        json!({"format": "edge list", "header_line": 1, "max_out_degree": 2}),
    );
    assert_eq!(folder.assert_fields("devices", json!({}))["devices"][0]["device"], "cpu");
}

#[test]
fn output_has_a_row_for_each_vertex() {
    let folder = Folder::new();
    let piped = folder.run("sssp g.csv --output - --json");
    assert_eq!(piped.out, "vertex,distance\n10,0\n20,4\n30,5\n40,\n");
    assert!(piped.err.contains("\"reached\":3"));
    folder.run("bfs g.csv --output levels.tsv");
    assert_eq!(folder.text("levels.tsv"), "vertex\tlevel\n10\t0\n20\t1\n30\t1\n40\t\n");
    folder.run("bfs g.csv --source 20 --output levels.jsonl");
    let rows: Vec<Value> =
        folder.text("levels.jsonl").lines().map(|row| row.parse().unwrap()).collect();
    assert_eq!(
        rows[..2],
        [json!({"vertex": 10, "level": null}), json!({"vertex": 20, "level": 0})]
    );
}

#[test]
fn failures_name_their_cause_and_lose_nothing() {
    let folder = Folder::new();
    let graph = folder.text("g.csv");
    fs::write(folder.0.path().join("bad.txt"), "1 2\n3 x\n").unwrap();
    fs::write(folder.0.path().join("old.csv"), "kept").unwrap();
    for (arguments, status, words) in [
        ("bfs missing.txt", 1, "missing.txt"),
        ("info bad.txt", 1, "bad.txt, line 2"),
        ("bfs g.csv --source 77 --output old.csv", 1, "no vertex 77"),
        ("bfs g.csv --output nowhere/out.csv", 1, "nowhere/out.csv"),
        ("bfs -", 1, "no vertex to start from"),
        ("bfs karate --device gpu", 1, "no such device \"gpu\""),
        ("bfs karate --device opencl:99", 1, "no such device"),
        ("bfs karate --device cuda", 2, "cuda"),
        ("bfs g.csv --output ./g.csv", 2, "overwrite"),
        ("bfs g.csv --output out.xlsx", 2, ".jsonl"),
        ("bfs g.csv --directed --undirected", 2, "--undirected"),
        ("pagerank g.csv --damping 2", 2, "damping"),
        ("triangles g.csv --repeat 0", 2, "--repeat"),
        ("info kron:99", 2, "kron:99"),
        ("info karate --columns 1,2", 2, "edge list"),
    ] {
        let output = folder.run(arguments);
        assert_eq!((output.status, output.out.as_str()), (status, ""), "{arguments}");
        assert!(output.err.contains(words), "{arguments} said {}", output.err);
    }
    assert_eq!((folder.text("g.csv"), folder.text("old.csv")), (graph, "kept".into()));
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3);
}

#[test]
fn convert_writes_a_whole_file_or_none() {
    let folder = Folder::new();
    folder.assert_fields("convert g.csv g.mtx", json!({"vertices": 4, "weight_column": 3}));
    let written = folder.text("g.mtx");
    assert!(written.ends_with("\n4 4 4\n1 2 4\n1 3 9\n2 3 1\n4 1 2\n"), "{written}");

    fs::write(folder.0.path().join("bad.csv"), "1,2,far\n").unwrap();
    for (arguments, status, words) in [
        ("convert g.csv g.txt", 2, ".mtx"),
        ("convert g.mtx g.mtx", 2, "overwrite"),
        ("convert bad.csv g.mtx", 1, "line 1"),
        ("convert g.csv nowhere/g.mtx", 1, "nowhere"),
    ] {
        let output = folder.run(arguments);
        assert_eq!(output.status, status, "{arguments}");
        assert!(output.err.contains(words), "{}", output.err);
    }
    assert_eq!(folder.text("g.mtx"), written);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 3);
}
