//! Timing the rivals at one task on one graph, through criterion.

use crate::table::{Entry, Table};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use std::cell::Cell;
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
    threads: Threads,
    ours: Box<dyn Fn(u64) -> Duration + 'a>,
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
        Self {
            group,
            table,
            graph,
            task,
            parts,
            threads: Threads::All,
            ours: Box::new(|_| Duration::ZERO),
        }
    }

    /// Enters the engine, on one thread or on the pool that a program has by default. The rivals
    /// that follow are measured against this entry.
    pub fn enter_ours<A: Send>(
        &mut self,
        threads: Threads,
        run: impl Fn() -> A + Sync + 'a,
        check: impl Fn(A) + 'a,
    ) {
        let alone = (threads == Threads::One)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let is_warm = Cell::new(false);
        let ours = move |runs| {
            let batch = |runs| match &alone {
                Some(pool) => pool.install(|| repeat(runs, &run)),
                None => repeat(runs, &run),
            };
            // The first call builds the transpose, as each peer does before its clock starts.
            if !is_warm.replace(true) {
                batch(1);
            }
            let (time, answer) = batch(runs);
            check(answer);
            time
        };
        self.threads = threads;
        self.sample(OURS, |runs| {
            let time = ours(runs);
            (time, time.as_secs_f64() * 1e3 / runs as f64)
        });
        self.ours = Box::new(ours);
    }

    /// `time` does the given number of runs, verifies them, and returns how long they took. A
    /// machine's speed drifts, so each sample is paired with one of the engine's.
    pub fn enter(&mut self, rival: &str, mut time: impl FnMut(u64) -> Duration) {
        let ours = std::mem::replace(&mut self.ours, Box::new(|_| Duration::ZERO));
        self.sample(rival, |runs| {
            let theirs = time(runs);
            (theirs, ours(runs).div_duration_f64(theirs))
        });
        self.ours = ours;
    }

    /// Gives criterion the times that `measure` returns, and the table the median of its figures.
    fn sample(&mut self, rival: &str, mut measure: impl FnMut(u64) -> (Duration, f64)) {
        let (mut samples, threads) = (Vec::new(), self.threads);
        let suffix = if threads == Threads::One { ", 1 thread" } else { "" };
        self.group.bench_function(format!("{rival}{suffix}"), |bencher| {
            bencher.iter_custom(|runs| {
                let (time, figure) = measure(runs);
                samples.push((runs, figure));
                time
            });
        });
        // Flat samples have equal runs, which tells them from most of the warm-up.
        let Some(&(runs, _)) = samples.last() else { return };
        let mut figures: Vec<_> = samples.iter().filter(|s| s.0 == runs).map(|s| s.1).collect();
        figures.sort_by(f64::total_cmp);
        let figure =
            figures[figures.len() / 2] / if rival == OURS { self.parts as f64 } else { 1.0 };
        let (graph, task, rival) = (self.graph.into(), self.task, rival.into());
        self.table.entries.push(Entry { graph, task, rival, threads, figure });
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
