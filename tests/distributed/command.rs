//! `--distributed`, as a user calls it.

use crate::folder::{Folder, Output, SEMIRA};
use serde_json::{Value, json};
use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

impl Output {
    /// The launcher adds lines of its own.
    #[track_caller]
    fn assert_one_error(&self, words: &str) {
        let errors: Vec<_> = self.err.lines().filter(|line| line.starts_with("error: ")).collect();
        assert!(self.status != 0 && errors.len() == 1 && errors[0].contains(words), "{}", self.err);
    }

    fn summary(&self) -> Value {
        let mut summary = self.assert_fields(&json!({}));
        for varying in ["timings_ms", "processes", "threads"] {
            summary.as_object_mut().unwrap().remove(varying);
        }
        summary
    }
}

/// Rows in which edges repeat, in both directions.
fn rows(count: u64, spell: impl Fn(u64, u64, u64) -> String) -> String {
    (0..count).map(|row| spell(10 * (row * row % 53), 10 * (row * 7 % 41), 1 + row % 9)).collect()
}

#[test]
fn every_kind_of_file_gives_the_table_of_one_process() {
    let folder = Folder::new();
    folder.write(
        "plain.txt",
        format!("# a comment\n{}", rows(900, |a, b, w| format!("{a} {b} {w}\n"))),
    );
    folder.write(
        "crlf.csv",
        format!("from,to,km\r\n{}", rows(900, |a, b, w| format!("{a},{b},{w}.1\r\n"))),
    );
    folder.write("cr.txt", rows(900, |a, b, _| format!("{a}\t{b}\r")));
    folder.write(
        "notes.csv",
        format!(
            "from,to,km,note\n{}",
            rows(900, |a, b, w| format!("{a},{b},{w},\"a\n1,2,3,b\"\n"))
        ),
    );
    folder.write("late.txt", rows(900, |a, b, w| format!("{a} {b} {w}\n")) + "0 9999999999 0.5");
    folder.write("labels.csv", format!("from,to\n{}", rows(900, |a, b, _| format!("é{a},é{b}\n"))));
    for copy in ["g.semira", "g.semira.gz", "g.mtx", "g.parquet", "g.arrow", "g.graphml"] {
        folder.assert_fields(&format!("convert plain.txt {copy}"), json!({}));
    }
    folder.assert_fields("convert labels.csv labels.parquet", json!({}));
    let kinds = ["Directed", "Undirected"];
    for (name, share) in [("mixed.csv", 3), ("undirected.csv", 1)] {
        let row = |a, b, w| format!("{a},{b},{},{w}\n", kinds[usize::from(w % share == 0)]);
        folder.write(name, format!("Source,Target,Type,Weight\n{}", rows(900, row)));
    }
    folder.write("g.adjlist", rows(900, |a, b, w| format!("v{a} v{b} v{w}\n")) + "lone\n");
    folder.write("pair.v", String::from_iter((0..60).map(|id| format!("{}\n", 10 * id))));
    folder.write("pair.e", rows(900, |a, b, w| format!("{a} {b} {w}\n")));
    folder.write("g.metis", "5 4 1\n2 5 3 6\n1 5 3 7\n1 6 2 7 4 8\n3 8\n\n");
    // They take several batches, and the first row's labels stand alone in all.
    let many = (0..1_200_000u64).map(|row| format!("a{},b{}\n", row % 1009, row * row % 997));
    folder.write("many.csv", format!("x,y\n{}", String::from_iter(many)));
    for source in ["kron:12", "kron:17"] {
        folder.assert_fields(&format!("convert {source} {}.txt.gz", &source[5..]), json!({}));
    }
    folder.assert_fields("convert kron:12 12.semira", json!({}));
    for input in [
        "plain.txt --merge first --undirected",
        "plain.txt --bipartite",
        "crlf.csv --merge sum --undirected",
        "cr.txt --merge sum",
        "notes.csv",
        "late.txt",
        "labels.csv",
        "labels.csv --bipartite",
        "labels.parquet",
        "mixed.csv --merge sum",
        "undirected.csv",
        "g.adjlist",
        "g.metis",
        "many.csv --merge sum",
        "g.semira",
        "g.semira --undirected",
        "g.semira.gz",
        "g.mtx",
        "g.parquet",
        "g.arrow",
        "pair.e",
        "g.graphml",
        "12.semira",
        "12.txt.gz --merge sum",
        "17.txt.gz",
    ] {
        let call = |output| {
            format!("run {input} sssp degrees:weighted components --json --output {output}")
        };
        let alone = folder.run(&call("alone.csv"));
        assert_eq!(folder.run_on(3, &call("shared.csv")).summary(), alone.summary(), "{input}");
        assert!(folder.text("shared.csv") == folder.text("alone.csv"), "{input}");
    }
}

#[test]
fn standard_input_and_output_belong_to_the_first_process() {
    let folder = Folder::new();
    let mut command = folder.distributed(2, "bfs - --source 10 --output -");
    let output = Output::of(command.stdin(fs::File::open(folder.path("g.csv")).unwrap()));
    assert_eq!(output.out, folder.run("bfs g.csv --source 10 --output -").out);
    assert_eq!(output.err.matches("reaches 3 vertices").count(), 1, "{}", output.err);
}

#[test]
fn a_profile_has_the_bytes_sent_and_the_time_spent_waiting() {
    let folder = Folder::new();
    let summary = folder
        .run_on(2, "pagerank urand:12 --iterations 10 --profile --json")
        .assert_fields(&json!({"processes": 2}));
    // In each iteration a process sends its half of the ranks.
    let ranks = 10 * 2048 * 8;
    assert!((ranks..2 * ranks).contains(&summary["bytes_sent"].as_u64().unwrap()), "{summary}");
    assert!(summary["waiting_ms"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_flaw_in_any_share_ends_all_with_its_one_message() {
    let folder = Folder::new();
    let good = rows(900, |a, b, w| format!("{a} {b} {w}\n"));
    folder.write("id.txt", format!("{good}1 x 1\n2 y 1\n"));
    folder.write("weight.txt", format!("{good}1 2 heavy\n"));
    folder.write("pair.v", "1\n2\n");
    folder.write("pair.e", "1 2\n2 3\n");
    folder.assert_fields("convert kron:12 damaged.semira", json!({}));
    let mut snapshot = fs::read(folder.path("damaged.semira")).unwrap();
    let last = snapshot.len() - 100;
    snapshot[last] ^= 1;
    folder.write("damaged.semira", snapshot);
    let names = folder.names();
    for (call, words) in [
        ("bfs id.txt", "id.txt, line 901: the target \"x\""),
        ("sssp weight.txt", "weight.txt, line 901: the weight \"heavy\""),
        ("sssp damaged.semira", "process 1: damaged.semira is not a usable snapshot"),
        ("bfs pair.e", "without the vertex \"3\""),
        ("bfs missing.txt", "cannot read missing.txt"),
        ("bfs g.csv --device gpu", "no such device"),
        ("leiden missing.txt", "leiden does not run with --distributed"),
        ("run missing.txt pagerank colouring", "colouring does not run with --distributed"),
        ("pagerank missing.txt --each-source g.csv", "with these options"),
    ] {
        folder.run_on(3, &format!("{call} --output out.csv")).assert_one_error(words);
        assert_eq!(folder.names(), names);
    }
}

#[test]
fn processes_that_see_different_things_refuse_to_start() {
    let folder = Folder::new();
    fs::create_dir(folder.path("other")).unwrap();
    folder.write("other/g.csv", folder.text("g.csv").replace("40", "41"));
    let pair = |first: &str, place: &str, second: &str| {
        let mut command = folder.distributed(1, first);
        command.args([":", "-n", "1", "-wdir"]).arg(folder.path(place)).arg(SEMIRA);
        Output::of(command.args(second.split(' ')).arg("--distributed"))
    };
    pair("bfs g.csv", "other", "bfs g.csv")
        .assert_one_error("processes 0 and 1 have different files at g.csv");
    pair("bfs g.csv --source 10", "", "bfs g.csv --source 20")
        .assert_one_error("different arguments");
}

#[test]
fn a_killed_process_ends_the_run_and_leaves_no_output() {
    let folder = Folder::new();
    let mut command = folder.mpirun(2);
    let endless = "pagerank kron:12 --iterations 4000000000 --distributed --output out.csv";
    command.args(["sh", "-c", &format!("echo $$ >> pids; exec {SEMIRA} {endless}")]);
    let mut launcher = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let pids = || fs::read_to_string(folder.path("pids")).unwrap_or_default();
    while pids().lines().count() < 2 {
        std::thread::sleep(Duration::from_millis(100));
    }
    std::thread::sleep(Duration::from_secs(2));
    assert!(launcher.try_wait().unwrap().is_none());

    let killed = Instant::now();
    // SAFETY: it takes no pointer, and the process is one that this test has started.
    unsafe { libc::kill(pids().lines().last().unwrap().parse().unwrap(), libc::SIGKILL) };
    assert!(!launcher.wait().unwrap().success());
    assert!(killed.elapsed() < Duration::from_secs(30));
    assert_eq!(folder.names(), ["g.csv", "pids"]);
}
