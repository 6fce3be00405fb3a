//! Stopping computations that would otherwise go on for hours.

use crate::algorithms::check_all_four;
use crate::bad_operands::assert_fails;
use crate::destinations::{Operands, WRITES};
use crate::setting::{Outcome, on_both_back_ends};
use semira::Orientation::Directed;
use semira::algebra::{MinPlus, PlusPair};
use semira::algorithms::*;
use semira::{Cancellation, Context, Error, Graph, Matrix, Result, Vector, datasets, mxm};
use std::time::Duration;

on_both_back_ends!(
    endless_runs_stop_and_spare_their_operands,
    cancelled_writes_leave_their_destinations_usable
);

#[test]
fn work_from_many_sources_stops_on_every_thread() -> Outcome {
    let graph = datasets::load("road:500")?;
    let paths = PathCentralityOptions::default().device(Context::cpu());
    let endless = PageRankOptions::default().device(Context::cpu()).iterations(u32::MAX);
    let sources = Vec::from_iter(graph.vertices().take(17));
    assert_fails!(
        Error::Cancelled,
        cancelled(|| closeness_with(&graph, &paths)),
        cancelled(|| edge_betweenness(&graph, &paths)),
        cancelled(|| pagerank_from_each(&graph, &sources, 1, &endless)),
    );
    Ok(())
}

/// Cancels from another thread, once the work has had time to get going.
fn cancelled<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    let cancellation = Cancellation::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(300));
            cancellation.cancel();
        });
        cancellation.run(work)
    })
}

fn endless_runs_stop_and_spare_their_operands(context: &Context) -> Outcome {
    let graph = datasets::load("karate")?;
    check_all_four(context, "karate", &graph)?;
    let endless = PageRankOptions::default().device(context).iterations(u32::MAX);
    let sinking =
        Graph::from_weighted_edges(Directed, [(0, 1, -1), (1, 0, 0)])?.weights::<i64>(context)?;
    let relax = |max_rounds: Option<u64>| {
        let mut out = Vector::new(context, 2)?;
        let mut frontier = Vector::from_entries(context, 2, &[(0, 0i64)])?;
        let outcome = cancelled(|| match max_rounds {
            Some(rounds) => out.fixpoint(&mut frontier).max_rounds(rounds).relax(MinPlus, &sinking),
            None => out.fixpoint(&mut frontier).relax(MinPlus, &sinking),
        });
        for vector in [&mut out, &mut frontier] {
            assert_eq!(vector.count()?, vector.read()?.entries().count() as u64);
            vector.fill(7)?;
            assert!(vector.read()?.entries().eq([(0, 7), (1, 7)]));
        }
        outcome
    };
    // This compiles, so that the others are cancelled inside their loops.
    assert!(matches!(relax(Some(1)), Ok(()) | Err(Error::Cancelled)));
    assert_fails!(
        Error::Cancelled,
        cancelled(|| pagerank_with(&graph, &endless)),
        relax(None),
        relax(Some(u64::MAX)),
    );
    check_all_four(context, "karate", &graph)
}

fn cancelled_writes_leave_their_destinations_usable(context: &Context) -> Outcome {
    let operands = Operands::on(context)?;
    let cancellation = Cancellation::new();
    cancellation.cancel();
    for (name, write) in WRITES {
        for (form, rewrite) in
            Operands::FORMS.iter().flat_map(|form| [0, 1, 2].map(|how| (form, how)))
        {
            let case = format!("{name} into {form}");
            let [mut out, mut second] = operands.destinations(form)?;
            let outcome = cancellation.run(|| write(&mut out, &mut second, &operands));
            let has_nothing_to_do = case == "clear into empty";
            assert!(has_nothing_to_do || matches!(outcome, Err(Error::Cancelled)), "{case}");
            operands.assert_usable(&mut out, rewrite, &case)?;
            operands.assert_usable(&mut second, rewrite, &case)?;
        }
    }
    Ok(())
}

#[test]
fn a_single_long_product_stops_on_the_cpu() -> Outcome {
    let full = Matrix::full(&Context::cpu(), (5000, 5000), true)?;
    assert_fails!(
        Error::Cancelled,
        cancelled::<u64>(|| mxm(full.structure(), PlusPair, &full, full.t()).reduce()),
        cancelled(|| Matrix::<u64>::product(PlusPair, &full, &full)),
    );
    Ok(())
}

#[test]
fn a_cancellation_covers_its_own_calls_alone() -> Outcome {
    let (graph, outer, inner) =
        (datasets::load("karate")?, Cancellation::new(), Cancellation::new());
    let count = || triangle_count_with(&graph, &TriangleOptions::default().device(Context::cpu()));
    assert_eq!(outer.run(count)?, 45);
    outer.clone().cancel();
    assert_fails!(Error::Cancelled, outer.run(count), outer.run(|| inner.run(count)));
    assert_eq!(outer.run(|| std::thread::scope(|scope| scope.spawn(count).join().unwrap()))?, 45);
    assert_eq!((inner.run(count)?, count()?), (45, 45));
    Ok(())
}
