//! From a file to a graph, against SciPy where it is installed, and a snapshot against the text.

use crate::case::{Case, Length, Source};
use crate::contest::{Contest, Threads, repeat};
use crate::table::Table;
use criterion::Criterion;
use semira::algebra::{Max, Min};
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{Context, Device, Graph, Orientation, ReadOptions};
use std::cell::LazyCell;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

/// The same edges as SNAP would publish them: shuffled here, and with `gap` between the ids.
fn edge_list(source: &Source, gap: u64) -> PathBuf {
    let (path, mut lines) = (source.folder.path().join("edges.txt"), Vec::new());
    source.for_each_entry(|from, to, weight| {
        let [from, to] = [from, to].map(|vertex| u64::from(vertex) * gap + 1);
        let weight = weight.map(|weight| format!("\t{weight}")).unwrap_or_default();
        lines.push(format!("{from}\t{to}{weight}\n"));
    });
    fastrand::Rng::with_seed(3).shuffle(&mut lines);
    let mut out = BufWriter::new(std::fs::File::create(&path).unwrap());
    lines.iter().try_for_each(|line| out.write_all(line.as_bytes())).unwrap();
    out.flush().unwrap();
    path
}

fn scipy(file: &Path, runs: u64, arcs: u64) -> Duration {
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("scipy_read.py")]).arg(file);
    python.args([runs, arcs].map(|n| n.to_string()));
    let output = python.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success());
    Duration::from_secs_f64(String::from_utf8_lossy(&output.stdout).trim().parse().unwrap())
}

pub fn read<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let (source, graph) = (case.source, &case.source.graph);
    let arcs = graph.adjacency(&Context::cpu()).unwrap().count();
    let orientation =
        if graph.is_directed() { Orientation::Directed } else { Orientation::Undirected };
    let options = ReadOptions::default().orientation(orientation);
    let summary = |graph: &Graph| {
        let levels = bfs_with(
            graph,
            graph.busiest_vertex().unwrap().0,
            &BfsOptions::default().device(Device::Cpu),
        )
        .unwrap();
        let weights = graph.weights::<f64>(&Context::cpu()).unwrap();
        let (least, most) = (weights.reduce(Min).unwrap(), weights.reduce(Max).unwrap());
        (graph.edge_count(), least, most, levels.iter().map(|(_, level)| level).collect::<Vec<_>>())
    };
    let expected = LazyCell::new(|| summary(graph));
    let read = |file: &Path| Graph::read_with(file, &options).unwrap();
    let check = |graph: Graph| assert!(summary(&graph) == *expected);
    let has_scipy = crate::python::has("scipy");

    for (task, gap) in
        [("read .mtx", None), ("read SNAP", Some(3)), ("read SNAP, huge ids", Some(1 << 30))]
    {
        let file = LazyLock::new(|| match gap {
            Some(gap) => edge_list(source, gap),
            None => source.matrix_market().into(),
        });
        let mut contest = Contest::new(criterion, table, (&source.name, task), 1);
        contest.enter_ours(Threads::All, || read(&file), check);
        if has_scipy {
            contest.enter("SciPy", |runs| scipy(source.matrix_market(), runs, arcs));
        }
    }

    let snapshot = LazyLock::new(|| {
        let path = source.folder.path().join("graph.semira");
        graph.write(&path).unwrap();
        path
    });
    let as_snap = LazyCell::new(|| edge_list(source, 3));
    let mut contest = Contest::new(criterion, table, (&source.name, "open a snapshot"), 1);
    contest.enter_ours(Threads::All, || read(&snapshot), check);
    let time = |file: &Path, runs| {
        let (time, graph) = repeat(runs, || read(file));
        check(graph);
        time
    };
    contest.enter("its .mtx", |runs| time(source.matrix_market(), runs));
    contest.enter("its SNAP file", |runs| time(&as_snap, runs));
}
