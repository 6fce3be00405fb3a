//! The other algorithms, and a product with dense columns.

use crate::case::{Case, Length};
use crate::contest::{Contest, Threads, repeat};
use crate::python::{self, Python};
use crate::table::Table;
use crate::textbook::{Textbook, are_close, in_order};
use criterion::Criterion;
use semira::algebra::{Plus, PlusTimes};
use semira::algorithms::*;
use semira::{Context, Dense, Device, Elementwise, VertexValues};
use std::cell::{Cell, LazyCell};

/// The sources of betweenness against GAP.
const SAMPLES: usize = 16;
/// Exact betweenness on more vertices takes minutes.
const MOST_VERTICES_FOR_EXACT: usize = 70_000;
const COLUMNS: usize = 64;
/// Clustering is checked at one vertex in this many.
const STRIDE: usize = 101;

fn sum_of<V>(values: &VertexValues<V>, real: fn(V) -> f64) -> f64 {
    values.iter().map(|(_, value)| real(value)).sum()
}

pub fn compare<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let graph = &case.source.graph;
    let name = &*case.source.name;
    let plain = LazyCell::new(|| Textbook::of(graph).unwrap());
    let python = Python::new(case.source);
    let [has_igraph, has_networkit, has_scipy] = ["igraph", "networkit", "scipy"].map(python::has);
    // The figure of the engine's last result, which a rival's must equal.
    let figure = Cell::new(f64::NAN);
    let enter = |contest: &mut Contest, library, task, is_there: bool| {
        if is_there && has_scipy {
            let source = case.starts[0];
            contest.enter(library, |runs| python.time([library, task], runs, source, figure.get()));
        }
    };
    // These libraries count a directed graph's cores and clustering in other ways.
    let is_undirected = !graph.is_directed() && graph.loop_count() == 0;

    {
        let options = ComponentOptions::default().device(Device::Cpu);
        let run = || components_with(graph, &options).unwrap();
        let expected = LazyCell::new(|| plain.components());
        let check = |labels: Partition| {
            let right = expected.iter().map(|&label| case.source.id(label).clone());
            assert!(labels.iter().map(|(_, label)| label).eq(right));
            figure
                .set(expected.iter().zip(0..).filter(|&(&label, own)| label == own).count() as f64);
        };
        let mut contest = Contest::new(criterion, table, (name, "components"), 1);
        contest.enter_ours(Threads::One, run, check);
        enter(&mut contest, "igraph", "components", has_igraph);
        contest.enter_ours(Threads::All, run, check);
        if let Some(gap) = &case.gap {
            // GAP's vertices end with the last one that has an edge.
            let dropped = LazyCell::new(|| {
                let ends = crate::plain::entries(case.arcs()).map(|(from, to, _)| from.max(to));
                graph.vertex_count() - ends.max().map_or(0, |last| last as usize + 1)
            });
            contest.enter("GAP", |runs| gap.components(runs, figure.get() as usize - *dropped));
        }
    }
    {
        let options = CoreOptions::default().device(Device::Cpu);
        let run = || cores_with(graph, &options).unwrap();
        let expected = LazyCell::new(|| plain.cores());
        let check = |cores| {
            assert!(in_order(&cores) == *expected);
            figure.set(sum_of(&cores, f64::from));
        };
        let mut contest = Contest::new(criterion, table, (name, "cores"), 1);
        contest.enter_ours(Threads::One, run, check);
        enter(&mut contest, "igraph", "cores", has_igraph && is_undirected);
        contest.enter_ours(Threads::All, run, check);
        enter(&mut contest, "NetworKit", "cores", has_networkit);
    }
    {
        let options = ClusteringOptions::default().device(Device::Cpu);
        let run = || clustering_with(graph, &options).unwrap();
        let sample = (0..graph.vertex_count()).step_by(STRIDE);
        let expected = LazyCell::new(|| Vec::from_iter(sample.map(|v| plain.clustering(v))));
        let check = |found| {
            let sample: Vec<f64> = in_order(&found).into_iter().step_by(STRIDE).collect();
            assert!(are_close(&sample, &expected));
            figure.set(sum_of(&found, f64::from));
        };
        let mut contest = Contest::new(criterion, table, (name, "clustering"), 1);
        contest.enter_ours(Threads::One, run, check);
        enter(&mut contest, "igraph", "clustering", has_igraph && is_undirected);
        contest.enter_ours(Threads::All, run, check);
        enter(&mut contest, "NetworKit", "clustering", has_networkit && is_undirected);
    }
    if has_igraph && has_scipy {
        // These have no plain version here, so it is igraph's figure that verifies them.
        let options = ForestOptions::default().device(Device::Cpu);
        let run = || spanning_forest_with(graph, &options).unwrap();
        let mut contest = Contest::new(criterion, table, (name, "spanning forest"), 1);
        contest.enter_ours(Threads::One, run, |forest| figure.set(forest.weight().to_f64()));
        enter(&mut contest, "igraph", "spanning-forest", true);
    }
    if has_igraph && has_scipy {
        let source = case.source.id(case.starts[0]);
        let options = SsspOptions::default().device(Device::Cpu);
        let run = || sssp_with(graph, source, &options).unwrap();
        let mut contest = Contest::new(criterion, table, (name, "one search by weight"), 1);
        contest.enter_ours(Threads::One, run, |found| figure.set(sum_of(&found, Distance::to_f64)));
        enter(&mut contest, "igraph", "SSSP", true);
    }
    if has_igraph && has_scipy {
        let source = case.source.id(case.starts[0]);
        let options = BfsOptions::default().device(Device::Cpu);
        let run = || bfs_with(graph, source, &options).unwrap();
        let mut contest = Contest::new(criterion, table, (name, "one search by level"), 1);
        contest.enter_ours(Threads::One, run, |found| figure.set(sum_of(&found, f64::from)));
        enter(&mut contest, "igraph", "BFS", true);
    }
    if has_igraph && has_scipy && graph.vertex_count() <= MOST_VERTICES_FOR_EXACT {
        let options = BetweennessOptions::default().device(Device::Cpu);
        let run = || betweenness_with(graph, &options).unwrap();
        let mut contest = Contest::new(criterion, table, (name, "exact betweenness"), 1);
        contest.enter_ours(Threads::One, run, |found| figure.set(sum_of(&found, f64::from)));
        enter(&mut contest, "igraph", "exact-betweenness", true);
    }

    let cpu = Context::cpu();
    {
        let starts: Vec<usize> =
            case.starts.iter().cycle().take(SAMPLES).map(|&v| v as usize).collect();
        let rows: Vec<u32> =
            starts.iter().map(|&v| graph.row(case.source.id(v as u32)).unwrap()).collect();
        let adjacency = graph.adjacency(&cpu).unwrap();
        let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
        let scale = per_pair * graph.vertex_count() as f64 / SAMPLES as f64;
        let run = || betweenness_scores(&adjacency, &rows).unwrap();
        let expected = LazyCell::new(|| plain.betweenness(&starts));
        let check = |scores| {
            let found = graph.fetch(scores, move |score: f64| score * scale).unwrap();
            assert!(are_close(&in_order(&found), &expected));
        };
        let mut contest = Contest::new(criterion, table, (name, "betweenness"), SAMPLES);
        contest.enter_ours(Threads::All, run, check);
        if let Some(gap) = &case.gap {
            contest.enter("GAP", |runs| gap.betweenness(runs, SAMPLES));
        }
    }
    if has_scipy {
        let operands = std::sync::LazyLock::new(|| {
            let n = graph.vertex_count();
            let values: Vec<f32> = (0..n * COLUMNS).map(|at| (at % COLUMNS) as f32).collect();
            (
                graph.weights::<f32>(&cpu).unwrap(),
                Dense::from_values(&cpu, (n, COLUMNS), &values).unwrap(),
            )
        });
        let run = || Dense::product(PlusTimes, &operands.0, &operands.1).unwrap();
        let check =
            |found: Dense<f32>| figure.set(found.values().cast::<f64>().reduce(Plus).unwrap());
        let mut contest = Contest::new(criterion, table, (name, "64 dense columns"), 1);
        contest.enter_ours(Threads::One, run, check);
        enter(&mut contest, "SciPy", "product", true);
    }
}

/// Weighted PageRank, with the engine's unweighted one as its rival.
pub fn weighted_pagerank<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    const ITERATIONS: u32 = 20;

    let graph = &case.source.graph;
    let unweighted = PageRankOptions::default().device(Device::Cpu).iterations(ITERATIONS);
    let weighted = unweighted.clone().weighted();
    let expected = |weight: fn(W) -> f64| {
        let n = graph.vertex_count();
        let arcs = || {
            crate::plain::entries(case.arcs()).map(|(a, b, w)| (a as usize, b as usize, weight(w)))
        };
        let mut totals = vec![0.0; n];
        arcs().for_each(|(from, _, weight)| totals[from] += weight);
        (0..ITERATIONS).fold(vec![1.0 / n as f64; n], |ranks, _| {
            let stranded: f64 = (0..n).filter(|&v| totals[v] == 0.0).map(|v| ranks[v]).sum();
            let mut next = vec![(0.15 + 0.85 * stranded) / n as f64; n];
            for (from, to, weight) in arcs().filter(|arc| arc.2 > 0.0) {
                next[to] += 0.85 * ranks[from] * weight / totals[from];
            }
            next
        })
    };
    let by_weight = LazyCell::new(|| expected(W::into));
    let by_count = LazyCell::new(|| expected(|_| 1.0));
    let mut contest = Contest::new(
        criterion,
        table,
        (&case.source.name, "weighted PageRank"),
        ITERATIONS as usize,
    );
    let run = || pagerank_with(graph, &weighted).unwrap();
    contest
        .enter_ours(Threads::All, run, |ranks| assert!(are_close(&in_order(&ranks), &by_weight)));
    contest.enter("unweighted", |runs| {
        let (time, ranks) = repeat(runs, || pagerank_with(graph, &unweighted).unwrap());
        assert!(are_close(&in_order(&ranks), &by_count));
        time
    });
}
