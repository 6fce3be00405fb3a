//! The subcommands, their summaries and their failures.

use crate::folder::Folder;
use serde_json::{Value, json};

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
    folder.write("bad.txt", "1 2\n3 x\n");
    folder.write("old.csv", "kept");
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
        ("info g.csv --plot g.png", 2, ".svg"),
        ("info g.csv --separator ab", 2, "one character"),
        ("info g.csv --format mtx --ids text", 2, "--ids"),
        ("info karate --columns 1,2", 2, "edge list"),
    ] {
        folder.run(arguments).assert_fails(status, &[words]);
    }
    assert_eq!((folder.text("g.csv"), folder.text("old.csv")), (graph, "kept".into()));
    assert_eq!(folder.names(), ["bad.txt", "g.csv", "old.csv"]);
}

#[test]
fn info_says_how_a_file_was_read() {
    let folder = Folder::new();
    folder.write("g.txt", "# made by hand\nrater;ratee;stars\n1;2;0,5\n1;2;3\n2;2;1\n2;5;1\n");
    let output = folder.run("info g.txt");
    for words in [
        "directed, 3 vertices, 3 edges",
        "edge list with a header on line 2",
        "1 repeats merged, 1 loops",
        "separated by semicolon",
        "reals from 0.5 to 1.0, in column 3 (stars)",
        "pass --undirected",
    ] {
        assert!(output.out.contains(words), "{words} is not in {}", output.out);
    }
    for arguments in ["info g.txt --directed", "info g.txt --undirected", "info g.csv"] {
        folder.assert_fields(arguments, json!({"hints": null}));
    }
}

#[test]
fn options_settle_what_a_file_leaves_open() {
    let folder = Folder::new();
    for (text, options, distances) in [
        ("1|2|3\n", "--separator |", "1,0\n2,3\n"),
        ("1 2 0,5\n", "--separator space", "1,0.0\n2,0.5\n"),
        ("1\t2\t1,234\n", "--decimal point", "1,0\n2,1234\n"),
        ("1\t2\t1,234\n", "--decimal comma", "1,0.0\n2,1.234\n"),
        ("1 2\n2 x\n", "--ids text", "1,0\n2,1\nx,2\n"),
        ("01 002\n", "--ids numbers", "1,0\n2,1\n"),
        ("8,9\n1,2\n", "--header", "1,0\n2,1\n"),
        ("to,a\n1,to\n", "--no-header", "1,0\na,2\nto,1\n"),
        ("1 2 3\n", "--format adjlist", "1,0\n2,1\n3,1\n"),
    ] {
        let output = folder.pipe(text, &format!("sssp - --source 1 --output - {options}"));
        assert_eq!(output.out, format!("vertex,distance\n{distances}"), "{}", output.err);
    }
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let folder = Folder::new();
    for command in ["", "bfs ", "sssp ", "pagerank ", "triangles ", "info ", "convert "] {
        let help = folder.run(&format!("{command}--help")).out;
        assert!(help.contains(&format!("Examples:\n  semira {command}")), "{help}");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = folder.run(&format!("completions {shell}")).out;
        assert!(script.contains("pagerank") && script.contains("undirected"), "{shell}");
    }
}

#[test]
fn a_plot_has_a_dot_for_each_degree() {
    let folder = Folder::new();
    let dots = |graph: &str| {
        folder.assert_fields(&format!("info {graph} --plot d.svg"), json!({}));
        folder.text("d.svg").matches("<circle").count()
    };
    assert_eq!(dots("karate"), [1, 2, 3, 4, 5, 6, 9, 10, 12, 16, 17].len());
    assert_eq!(dots("road:0"), 0);
    // Two degrees each way, and the legend.
    folder.write("<&>.csv", folder.text("g.csv"));
    assert_eq!(dots("<&>.csv"), 2 + 2 + 2);
    assert!(folder.text("d.svg").contains("Degrees of &lt;&amp;&gt;.csv"));
}
