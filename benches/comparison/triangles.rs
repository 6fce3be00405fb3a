//! Triangle counting. Each rival starts from the undirected graph, and orders or orients it within
//! its time.

use crate::case::{Case, Length};
use crate::contest::{Contest, Threads, repeat};
use crate::table::Table;
use crate::{graph_crate, plain};
use criterion::Criterion;
use rayon::prelude::*;
use semira::Device;
use semira::algorithms::{TriangleOptions, triangle_count_with};
use std::cell::LazyCell;

pub fn count<W: Length>(criterion: &mut Criterion, table: &mut Table, case: &Case<W>) {
    let graph = &case.source.graph;
    let undirected = LazyCell::new(|| {
        let edges = plain::entries(case.arcs()).filter(|(from, to, _)| from != to);
        let arcs = edges.flat_map(|(from, to, _)| [(from, to, ()), (to, from, ())]);
        plain::csr(graph.vertex_count(), arcs.collect())
    });
    let expected = LazyCell::new(|| {
        let (undirected, threads) = (&*undirected, rayon::current_num_threads());
        (0..threads).into_par_iter().map(|k| plain::triangles(undirected, k, threads)).sum::<u64>()
    });

    let options = TriangleOptions::default().device(Device::Cpu);
    let run = || triangle_count_with(graph, &options).unwrap();
    let check = |count| assert_eq!(count, *expected);

    let mut contest = Contest::new(criterion, table, (&case.source.name, "triangles"), 1);
    contest.enter_ours(Threads::One, run, check);
    contest.enter("plain", |runs| {
        let undirected = &*undirected;
        let (time, count) = repeat(runs, || plain::triangles(undirected, 0, 1));
        check(count);
        time
    });
    contest.enter_ours(Threads::All, run, check);
    if let Some(gap) = &case.gap {
        contest.enter("GAP", |runs| gap.triangles(runs, *expected));
    }
    contest.enter("graph", |runs| {
        let timed = (0..runs).map(|_| graph_crate::triangles(&undirected));
        timed.inspect(|&(_, count)| check(count)).map(|(time, _)| time).sum()
    });
}
