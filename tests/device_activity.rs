//! What a warm loop asks of the driver. It is a program of its own, since the counts are of the
//! whole process.

#[path = "suite/setting.rs"]
#[allow(dead_code, unused_imports, unused_macros, reason = "the suite uses the rest")]
mod setting;

use semira::algebra::AnyPair;
use semira::algorithms::bfs_levels;
use semira::{Context, Graph, Matrix, Orientation, Result, Vector};

const ROUNDS: u64 = 20_000;

fn levels_step_by_step(a: &Matrix<bool>) -> Result<Vector<u32>> {
    let (context, n) = (a.context(), a.rows());
    let mut frontier = Vector::from_entries(&context, n, &[(0, true)])?;
    let (mut levels, mut next, mut depth) =
        (Vector::new(&context, n)?, Vector::new(&context, n)?, 0);
    while !frontier.is_empty()? {
        levels.masked(frontier.structure()).fill(depth)?;
        next.masked(!levels.structure()).replace().vxm(AnyPair, &frontier, a)?;
        std::mem::swap(&mut frontier, &mut next);
        depth += 1;
    }
    Ok(levels)
}

/// The allocations, launches and waits of a search's second run.
fn warm_cost(context: &Context, search: impl Fn() -> Result<Vector<u32>>) -> Result<[u64; 3]> {
    search()?;
    let before = context.activity();
    assert_eq!(search()?.get(ROUNDS as u32 - 1)?, Some(ROUNDS as u32 - 1));
    let after = context.activity();
    Ok([
        after.allocations - before.allocations,
        after.launches - before.launches,
        after.waits - before.waits,
    ])
}

#[test]
fn warm_loops_allocate_nothing_and_wait_rarely() -> setting::Outcome {
    let Some(context) = setting::opencl() else { return Ok(()) };
    let path = Graph::from_edges(Orientation::Undirected, (1..ROUNDS).map(|to| (to - 1, to)))?
        .adjacency(&context)?;

    let [allocations, launches, waits] = warm_cost(&context, || levels_step_by_step(&path))?;
    assert_eq!(allocations, 0);
    assert!((ROUNDS..=4 * ROUNDS + 30).contains(&launches), "{launches} launches");
    assert!((ROUNDS..=2 * ROUNDS + 10).contains(&waits), "{waits} waits");

    let [allocations, launches, waits] = warm_cost(&context, || bfs_levels(&path, 0))?;
    assert_eq!(allocations, 0);
    assert!(launches < ROUNDS / 8 && waits < ROUNDS / 200, "{launches} launches, {waits} waits");

    let before = context.activity().launches;
    let (_, kernels) = context.profile(|| bfs_levels(&path, 0))?;
    assert_eq!(
        kernels.iter().map(|kernel| kernel.launches).sum::<u64>(),
        context.activity().launches - before
    );
    assert!(kernels.iter().any(|kernel| kernel.operation == "relax" && !kernel.time.is_zero()));
    Ok(())
}
