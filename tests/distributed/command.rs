//! `--distributed`, as a user calls it.

use crate::files::{gzipped, rows};
use crate::folder::{Folder, Output, SEMIRA};
use serde_json::json;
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
}

#[test]
fn standard_input_and_output_belong_to_the_first_process() {
    let folder = Folder::new();
    let mut command = folder.distributed(2, "bfs - --source 10 --output -");
    let output = Output::of(command.stdin(fs::File::open(folder.path("g.csv")).unwrap()));
    assert_eq!(output.out, folder.run("bfs g.csv --source 10 --output -").out);
    assert_eq!(output.err.matches("reaches 3 vertices").count(), 1, "{}", output.err);

    for copy in ["g.semira", "g.parquet"] {
        folder.assert_fields(&format!("convert g.csv {copy}"), json!({}));
        let piped = Output::of(command.stdin(fs::File::open(folder.path(copy)).unwrap()));
        assert_eq!(piped.out, output.out, "{copy}: {}", piped.err);
    }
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
    folder.write("damaged.semira.gz", gzipped(&snapshot));
    folder.write("short.semira.gz", &gzipped(&snapshot)[..last / 2]);
    folder.write("damaged.semira", snapshot);
    let names = folder.names();
    for (call, words) in [
        ("bfs id.txt", "id.txt, line 901: the target \"x\""),
        ("sssp weight.txt", "weight.txt, line 901: the weight \"heavy\""),
        ("sssp damaged.semira", "process 1: damaged.semira is not a usable snapshot"),
        ("sssp damaged.semira.gz", "damaged.semira.gz is not a usable snapshot"),
        ("bfs short.semira.gz", "cut short"),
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
