//! PageRank in `f32`. A run is a fixed number of iterations, each with its convergence test.

use crate::case::{Case, Length, in_order};
use crate::contest::{Contest, Threads, repeat};
use crate::table::Table;
use crate::{graph_crate, plain};
use criterion::Criterion;
use semira::Device;
use semira::algorithms::{PageRankOptions, Precision, Ranks, pagerank_with};
use std::cell::LazyCell;

const ITERATIONS: u32 = 20;

pub fn pagerank<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let (graph, title) = (&case.source.graph, (&*case.source.name, "PageRank"));
    let reversed = LazyCell::new(|| {
        let arcs = plain::entries(case.arcs()).map(|(from, to, _)| (to, from, ())).collect();
        plain::csr(graph.vertex_count(), arcs)
    });
    let expected = LazyCell::new(|| plain::ranks(case.arcs(), &reversed, ITERATIONS));
    let assert_within = |found: Vec<f64>, most: f64| {
        let errors = found.iter().zip(&*expected).map(|(a, &b)| (a - f64::from(b)).abs());
        let error: f64 = errors.sum();
        assert!(found.len() == expected.len() && error < most, "the ranks are off by {error}");
    };

    // No change is below a tolerance of zero.
    let options = PageRankOptions::default().device(Device::Cpu).precision(Precision::F32);
    let options = options.tolerance(0.0).max_iterations(ITERATIONS);
    let run = || pagerank_with(graph, &options).unwrap();
    let check = |ranks: Ranks| {
        assert_eq!(ranks.iterations(), ITERATIONS);
        assert_within(in_order(&ranks, f64::from), 1e-4);
    };

    let mut contest = Contest::new(criterion, table, title, ITERATIONS as usize);
    contest.enter_ours(Threads::One, run, check);
    contest.enter("plain", |runs| {
        let (arcs, reversed) = (case.arcs(), &*reversed);
        let (time, ranks) = repeat(runs, || plain::ranks(arcs, reversed, ITERATIONS));
        assert_within(ranks.into_iter().map(f64::from).collect(), 1e-4);
        time
    });
    contest.enter_ours(Threads::All, run, check);
    if let Some(gap) = &case.gap {
        contest.enter("GAP", |runs| gap.pagerank(runs, ITERATIONS));
    }
    let directed = LazyCell::new(|| graph_crate::directed(case.arcs()));
    contest.enter("graph", |runs| {
        let directed = &*directed;
        let (time, ranks) = repeat(runs, || graph_crate::ranks(directed, ITERATIONS));
        // It updates in place and drops stranded rank, so only the scaled limits are the same.
        let total: f64 = ranks.iter().copied().map(f64::from).sum();
        let scaled = ranks.into_iter().map(|rank| f64::from(rank) / total);
        assert_within(scaled.collect(), 2.0 * 0.85f64.powi(ITERATIONS as i32));
        time
    });
}
