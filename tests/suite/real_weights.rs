//! Real weights at their worst: cycles that rounding hides or invents, and NaN.

use crate::bad_operands::assert_fails;
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::Orientation::Directed;
use semira::algorithms::*;
use semira::{Context, Error, Graph, Matrix, Result, Vector};

on_both_back_ends!(
    a_negative_cycle_is_found_however_far_it_lies,
    a_doubtful_cycle_leaves_other_distances_exact,
    tenths_give_what_whole_numbers_do,
    a_nan_is_refused,
);

fn search(context: &Context, edges: &[(u64, u64, f64)], sources: &[u64]) -> Result<Distances> {
    let graph = Graph::from_weighted_edges(Directed, edges.iter().copied())?;
    sssp_from(&graph, sources.iter().copied(), &SsspOptions::default().device(context).parents())
}

/// A round costs a device two launches, so it gets a shorter path.
fn path_length(context: &Context) -> u64 {
    if context.is_cpu() { 10_000 } else { 100 }
}

fn a_negative_cycle_is_found_however_far_it_lies(context: &Context) -> Outcome {
    let last = path_length(context);
    for entrance in [1e12, 1e15, 1e18, 1e300, -1e18] {
        let path = (1..last).map(|from| (from, from + 1, 0.0));
        let edges = Vec::from_iter(path.chain([(0, 1, entrance), (last, 1, -1.0)]));
        assert_fails!(Error::NegativeCycle, search(context, &edges, &[0]));
    }
    // The second also has a cycle that only rounding makes negative.
    let far = [(0, 1, 1e18), (1, 2, 100.0), (2, 1, -101.0)];
    let doubtful = [(0, 3, 0.3), (3, 4, -0.1), (4, 0, -0.2)];
    assert_fails!(
        Error::NegativeCycle,
        search(context, &far, &[0]),
        search(context, &[far, doubtful].concat(), &[0]),
    );
    let narrow =
        Matrix::from_entries(context, (3, 3), &[(0, 1, 1e9f32), (1, 2, 1.0), (2, 1, -2.0)])?;
    assert_fails!(Error::NegativeCycle, sssp_distances(&narrow, &[0], None));
    Ok(())
}

fn a_doubtful_cycle_leaves_other_distances_exact(context: &Context) -> Outcome {
    let last = 2 + path_length(context);
    let mut edges = vec![(0, 1, 0.3), (1, 2, -0.1), (2, 0, -0.2), (0, 3, 1e12)];
    edges.extend((3..last).map(|from| (from, from + 1, 0.5)));
    let distances = search(context, &edges, &[0])?;
    assert_eq!(distances.get(0), Some(0.0.into()));
    assert_eq!(distances.get(2), Some((0.3 - 0.1).into()));
    for vertex in 3..=last {
        assert_eq!(distances.get(vertex), Some((1e12 + (vertex - 3) as f64 / 2.0).into()));
    }
    assert_eq!(distances.path_to(last).map(|path| path.len() as u64), Some(last - 1));

    // Nor does rounding in one branch sway the choice of a path in another.
    let branches = [(0, 1, 1e16), (1, 2, -1e16), (0, 2, 1.0), (0, 3, 1e17), (3, 4, -7.0)];
    assert_eq!(search(context, &branches, &[0])?.get(2), Some(0.0.into()));
    Ok(())
}

/// Many cycles weigh zero here, and in some graphs one weighs minus a tenth.
fn tenths_give_what_whole_numbers_do(context: &Context) -> Outcome {
    let mut cycles = 0;
    let graphs = if context.is_cpu() { 400 } else { 12 };
    for seed in 0..graphs {
        let rng = &mut Rng::with_seed(seed);
        let n = rng.u64(3..40);
        let reach = 10i64.pow(rng.u32(1..13));
        let potential = Vec::from_iter((0..n).map(|_| rng.i64(0..reach)));
        let mut edges = Vec::from_iter((0..3 * n).map(|at| {
            let to = rng.u64(..n);
            (at % n, to, rng.i64(0..2) + potential[(at % n) as usize] - potential[to as usize])
        }));
        edges[0].2 -= seed as i64 % 2;
        let whole = Graph::from_weighted_edges(Directed, edges.iter().copied())?;
        let tenths =
            Vec::from_iter(edges.iter().map(|&(a, b, weight)| (a, b, weight as f64 / 10.0)));
        let found = search(context, &tenths, &[0, 1]);
        let Ok(right) = sssp_from(&whole, [0, 1], &SsspOptions::default().device(Context::cpu()))
        else {
            assert_fails!(Error::NegativeCycle, found);
            cycles += 1;
            continue;
        };
        let found = found?;
        assert_eq!(found.count(), right.count(), "seed {seed}");
        for (id, right) in right.iter() {
            let error = found.get(&id).unwrap().to_f64() - right.to_f64() / 10.0;
            assert!(error.abs() <= reach as f64 * 1e-15, "seed {seed}: {id} is off by {error}");
            assert!(found.path_to(&id).is_some_and(|path| path[0] <= 1.into()), "seed {seed}");
        }
    }
    assert!((1..graphs / 2).contains(&cycles), "{cycles} graphs had a negative cycle");
    Ok(())
}

fn a_nan_is_refused(context: &Context) -> Outcome {
    let both_ways = |weight: f32| {
        Matrix::from_entries(
            context,
            (3, 3),
            &[(0, 1, 1.0), (1, 0, 1.0), (1, 2, weight), (2, 1, weight)],
        )
    };
    let spoilt = both_ways(f32::NAN)?;
    let sound = both_ways(2.0)?;
    let order = Vector::indices(context, 3)?;
    let options = PageRankOptions::default();
    let teleport = |value| Vector::from_entries(context, 3, &[(0, 1.0f32), (2, value)]);
    assert_fails!(
        Error::InvalidArgument { .. },
        spanning_forest_edges(&spoilt, &order),
        weighted_pagerank_ranks(&spoilt, None, &options),
        sssp_distances(&spoilt, &[0], None),
        sssp_distances(&sound, &[0], Some(f32::NAN)),
        pagerank_ranks(&sound, Some(&teleport(f32::NAN)?), &options),
        pagerank_ranks(&sound, Some(&teleport(f32::INFINITY)?), &options),
        // These would leave the forest without an edge to choose, too.
        spanning_forest_edges(&sound, &Vector::new(context, 3)?),
        spanning_forest_edges(&Matrix::from_entries(context, (3, 3), &[(0, 1, 1.0f32)])?, &order),
    );
    assert_eq!(spanning_forest_edges(&both_ways(f32::INFINITY)?, &order)?.count(), 4);
    Ok(())
}
