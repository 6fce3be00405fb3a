//! BFS and shortest paths. A run is one search from each source.

use crate::case::{Arcs, Case, Length, in_order};
use crate::contest::{Contest, Threads, assert_close, best_delta, repeat};
use crate::table::Table;
use crate::{graph_crate, plain};
use criterion::Criterion;
use petgraph::visit::{Bfs, VisitMap};
use rayon::prelude::*;
use semira::algorithms::{BfsOptions, Distance, Search, SsspOptions, bfs_with, sssp_with};
use semira::{Device, WeightRange};
use std::cell::LazyCell;
use std::time::Duration;

/// The searches of one task, and their right answers.
struct Searches<'a, E> {
    starts: &'a [u32],
    expected: LazyCell<Vec<Vec<f64>>, E>,
}

impl<E: FnOnce() -> Vec<Vec<f64>>> Searches<'_, E> {
    fn check<A>(&self, answers: Vec<A>, check: impl Fn(A, &[f64])) {
        answers.into_iter().zip(&*self.expected).for_each(|(answer, right)| check(answer, right));
    }

    fn time<A>(&self, runs: u64, search: impl Fn(u32) -> A, check: impl Fn(A, &[f64])) -> Duration {
        let (time, answers) = repeat(runs, || from_each(self.starts, &search));
        self.check(answers, check);
        time
    }

    /// Each source with the number of vertices that it reaches.
    fn reach(&self) -> impl Iterator<Item = (u32, usize)> {
        let count = |right: &Vec<f64>| right.iter().filter(|length| length.is_finite()).count();
        self.starts.iter().copied().zip(self.expected.iter().map(count))
    }
}

fn from_each<A>(starts: &[u32], search: impl Fn(u32) -> A) -> Vec<A> {
    starts.iter().copied().map(search).collect()
}

fn right_answers<W: Length, L: Length>(
    case: &Case<W>,
    search: fn(&Arcs<W>, u32) -> Vec<L>,
) -> Vec<Vec<f64>> {
    let arcs = case.arcs();
    case.starts.par_iter().map(|&start| plain::reals(search(arcs, start))).collect()
}

fn assert_lengths<W: Length>(found: Vec<W>, right: &[f64]) {
    assert_close(&plain::reals(found), right, 0.0);
}

pub fn bfs<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let (source, starts) = (case.source, &case.starts[..]);
    let expected = || right_answers(case, plain::levels);
    let searches = Searches { starts, expected: LazyCell::new(expected) };

    let (graph, ids) = (&source.graph, from_each(starts, |start| source.id(start)));
    let options = BfsOptions::default().device(Device::Cpu);
    let run = || ids.iter().map(|&id| bfs_with(graph, id, &options).unwrap()).collect();
    let check = |answers: Vec<Search<_>>| {
        searches
            .check(answers, |found, right| assert_close(&in_order(&found, f64::from), right, 0.0));
    };

    let mut contest = Contest::new(criterion, table, (&source.name, "BFS"), starts.len());
    contest.enter_ours(Threads::One, run, check);
    contest.enter("petgraph", |runs| {
        let arcs = case.arcs();
        let search = |start| {
            let mut walk = Bfs::new(arcs, start);
            while walk.next(arcs).is_some() {}
            walk.discovered
        };
        searches.time(runs, search, |seen, right| {
            assert!((0u32..).zip(right).all(|(v, level)| seen.is_visited(&v) == level.is_finite()));
        })
    });
    contest.enter("plain", |runs| {
        let arcs = case.arcs();
        searches.time(runs, |start| plain::levels(arcs, start), assert_lengths)
    });
    contest.enter_ours(Threads::All, run, check);
    if let Some(gap) = &case.gap {
        contest.enter("GAP", |runs| searches.reach().map(|search| gap.bfs(runs, search)).sum());
    }
}

pub fn sssp<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let (source, starts) = (case.source, &case.starts[..]);
    // Every rival needs weights that are not negative, and GAP its own range of integers.
    let suits_gap = match source.graph.weight_range().unwrap() {
        WeightRange::Integer(0.., most) => (2..=u16::MAX.into()).contains(&most),
        WeightRange::Real(0.0.., _) => false,
        _ => return,
    };
    let expected = || right_answers(case, plain::distances);
    let searches = Searches { starts, expected: LazyCell::new(expected) };

    let (graph, ids) = (&source.graph, from_each(starts, |start| source.id(start)));
    let options = SsspOptions::default().device(Device::Cpu);
    let run = || ids.iter().map(|&id| sssp_with(graph, id, &options).unwrap()).collect();
    let check = |answers: Vec<Search<_>>| {
        searches.check(answers, |found, right| {
            assert_close(&in_order(&found, Distance::to_f64), right, 0.0);
        });
    };

    let mut contest = Contest::new(criterion, table, (&source.name, "SSSP"), starts.len());
    contest.enter_ours(Threads::One, run, check);
    contest.enter("petgraph", |runs| {
        let arcs = case.arcs();
        let search = |start| petgraph::algo::dijkstra(arcs, start, None, |arc| *arc.weight());
        searches.time(runs, search, |found, right| {
            let at = |vertex| found.get(&(vertex as u32)).copied().unwrap_or(W::UNREACHED);
            assert_lengths((0..right.len()).map(at).collect(), right);
        })
    });
    contest.enter("plain", |runs| {
        let arcs = case.arcs();
        searches.time(runs, |start| plain::distances(arcs, start), assert_lengths)
    });
    contest.enter_ours(Threads::All, run, check);
    if let Some(gap) = case.gap.as_ref().filter(|_| suits_gap) {
        let time = |runs, delta, sources| {
            searches.reach().take(sources).map(|search| gap.sssp(runs, search, delta)).sum()
        };
        let delta = LazyCell::new(|| best_delta(|delta| time(2, delta, 2)));
        contest.enter("GAP", |runs| time(runs, *delta, starts.len()));
    }

    let weighted = LazyCell::new(|| graph_crate::weighted(case.arcs()));
    let search = |start, delta| graph_crate::distances(&weighted, start, delta);
    // Its buckets are an array, which a tiny delta would make huge.
    let least = LazyCell::new(|| {
        let lengths = searches.expected.iter().flatten().filter(|length| length.is_finite());
        (lengths.fold(0.0, |a: f64, &b| a.max(b)) / 1e5).max(1.0) as f32
    });
    let cost =
        |delta| repeat(1, || from_each(&starts[..2], |s| search(s, delta as f32 * *least))).0;
    let delta = LazyCell::new(|| {
        LazyCell::force(&weighted);
        best_delta(cost) as f32 * *least
    });
    contest.enter("graph", |runs| {
        let delta = *delta;
        searches.time(
            runs,
            |start| search(start, delta),
            |found, right| {
                assert_close(&found(), right, 1e-4);
            },
        )
    });
}
