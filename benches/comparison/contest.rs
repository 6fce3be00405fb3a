//! Timing the rivals at one task on one graph, through criterion.

use crate::table::{Entry, Table};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The name of the engine's own entries, which the others are measured against.
pub const OURS: &str = "semira";

/// Whether a rival gets one thread, or all of rayon's.
#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    One,
    All,
}

pub struct Contest<'a> {
    group: BenchmarkGroup<'a, WallTime>,
    table: &'a mut Table,
    graph: &'a str,
    task: &'static str,
    /// The queries or iterations in one run.
    parts: usize,
}

/// The time of `runs` calls, and the last result.
pub fn repeat<A>(runs: u64, mut run: impl FnMut() -> A) -> (Duration, A) {
    let start = Instant::now();
    (1..runs).for_each(|_| drop(black_box(run())));
    let last = black_box(run());
    (start.elapsed(), last)
}

impl<'a> Contest<'a> {
    pub fn new(
        criterion: &'a mut Criterion,
        table: &'a mut Table,
        (graph, task): (&'a str, &'static str),
        parts: usize,
    ) -> Self {
        let mut group = criterion.benchmark_group(format!("{graph}/{task}"));
        group.sampling_mode(SamplingMode::Flat);
        Self { group, table, graph, task, parts }
    }

    /// `time` does the given number of runs, verifies them, and returns how long they took.
    pub fn enter(&mut self, rival: &str, threads: Threads, mut time: impl FnMut(u64) -> Duration) {
        let (mut samples, suffix) =
            (Vec::new(), if threads == Threads::One { ", 1 thread" } else { "" });
        self.group.bench_function(format!("{rival}{suffix}"), |bencher| {
            bencher.iter_custom(|runs| {
                let total = time(runs);
                samples.push((runs, total.as_secs_f64() * 1e3 / runs as f64 / self.parts as f64));
                total
            });
        });
        // Flat samples have equal runs, which tells them from most of the warm-up.
        let Some(&(runs, _)) = samples.last() else { return };
        let mut times: Vec<_> = samples.iter().filter(|s| s.0 == runs).map(|s| s.1).collect();
        times.sort_by(f64::total_cmp);
        let (graph, rival, ms) = (self.graph.into(), rival.into(), times[times.len() / 2]);
        self.table.entries.push(Entry { graph, task: self.task, rival, threads, ms });
    }

    /// Enters the engine: on one thread, or on the pool that a program has by default.
    pub fn enter_ours<A: Send>(
        &mut self,
        threads: Threads,
        run: impl Fn() -> A + Sync,
        check: impl Fn(A),
    ) {
        let alone = (threads == Threads::One)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        self.enter(OURS, threads, |runs| {
            let batch = || repeat(runs, &run);
            let (time, answer) = alone.as_ref().map_or_else(batch, |pool| pool.install(batch));
            check(answer);
            time
        });
    }
}

/// Panics unless two results are equal, or within a relative `tolerance`, at every vertex.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (vertex, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let is_close = expected.is_finite() && (found - expected).abs() <= tolerance * expected;
        assert!(found == expected || is_close, "vertex {vertex} has {found}, not {expected}");
    }
}

/// The power of two that `cost` is least at, given that it falls and then rises.
pub fn best_delta(mut cost: impl FnMut(u32) -> Duration) -> u32 {
    let mut best = (Duration::MAX, 0u32);
    for exponent in 0..24 {
        let time = cost(1 << exponent);
        if time / 2 > best.0 {
            break;
        }
        best = best.min((time, 1 << exponent));
    }
    best.1
}
