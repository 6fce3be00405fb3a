//! What a warm loop asks of the driver. It is a program of its own, since the counts are of the
//! whole process.

#[path = "suite/setting.rs"]
#[allow(dead_code, unused_imports, unused_macros, reason = "the suite uses the rest")]
mod setting;

use semira::algebra::AnyPair;
use semira::algorithms::bfs_levels;
use semira::{Graph, Matrix, Orientation, Result, Vector};

/// Enough to use up a slab of counters.
const STEPS: u64 = 5_000;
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
fn warm_cost(
    path: &Matrix<bool>,
    search: impl Fn(&Matrix<bool>) -> Result<Vector<u32>>,
) -> Result<[u64; 3]> {
    let (context, last) = (path.context(), path.rows() as u32 - 1);
    search(path)?;
    let before = context.activity();
    assert_eq!(search(path)?.get(last)?, Some(last));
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
    let path_of = |vertices| {
        let edges = (1..vertices).map(|to| (to - 1, to));
        Graph::from_edges(Orientation::Undirected, edges)?.adjacency(&context)
    };

    let [allocations, launches, waits] = warm_cost(&path_of(STEPS)?, levels_step_by_step)?;
    assert_eq!(allocations, 0);
    assert!((STEPS..=4 * STEPS + 30).contains(&launches), "{launches} launches");
    assert!((STEPS..=2 * STEPS + 10).contains(&waits), "{waits} waits");

    let path = path_of(ROUNDS)?;
    let [allocations, launches, waits] = warm_cost(&path, |path| bfs_levels(path, &[0], None))?;
    assert_eq!(allocations, 0);
    assert!(launches < ROUNDS / 8 && waits < ROUNDS / 200, "{launches} launches, {waits} waits");

    let before = context.activity().launches;
    let (_, kernels) = context.profile(|| bfs_levels(&path, &[0], None))?;
    assert_eq!(
        kernels.iter().map(|kernel| kernel.launches).sum::<u64>(),
        context.activity().launches - before
    );
    assert!(kernels.iter().any(|kernel| kernel.operation == "relax" && !kernel.time.is_zero()));
    Ok(())
}
