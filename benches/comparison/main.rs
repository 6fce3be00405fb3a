//! The CPU back end against its peers, with every timed result verified. `docs/comparison.md`
//! has the method and the settings.

mod analyses;
mod case;
mod contest;
mod gap;
mod graph_crate;
mod loading;
mod plain;
mod python;
mod ranking;
mod searches;
mod table;
#[allow(dead_code, reason = "label propagation has no rival that defines it alike")]
#[path = "../algorithms/textbook.rs"]
mod textbook;
mod triangles;

use case::{Case, Length, Source};
use criterion::Criterion;
use semira::WeightRange;
use std::time::Duration;
use table::Table;

fn compare<W: Length>(criterion: &mut Criterion, table: &mut Table, source: &Source) {
    let case = Case::<W>::new(source);
    searches::bfs(criterion, table, &case);
    searches::sssp(criterion, table, &case);
    ranking::pagerank(criterion, table, &case);
    triangles::count(criterion, table, &case);
    analyses::compare(criterion, table, &case);
    if !matches!(
        source.graph.weight_range(),
        Ok(WeightRange::Integer(..0, _) | WeightRange::Real(..0.0, _))
    ) {
        analyses::weighted_pagerank(criterion, table, &case);
    }
    loading::read(criterion, table, &case);
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let graphs = std::env::var("SEMIRA_BENCH_GRAPHS");
    let mut table = Table::default();
    for spec in graphs.as_deref().unwrap_or("kron:20,urand:20,road:1024").split(',') {
        let source = Source::load(spec).unwrap_or_else(|error| {
            eprintln!("error: {error}");
            std::process::exit(1)
        });
        // The peers get the narrowest type that the engine would use.
        let n = source.graph.vertex_count() as i64;
        match source.graph.weight_range() {
            Ok(WeightRange::Integer(0.., most)) if most.saturating_mul(n) < u32::MAX.into() => {
                compare::<u32>(&mut criterion, &mut table, &source);
            }
            _ => compare::<f64>(&mut criterion, &mut table, &source),
        }
    }
    criterion.final_summary();
    print!("{table}");
}
