//! Joining trees, against the loop that defines it.

use crate::bad_operands::assert_fails;
use crate::matrix_model::Entries;
use crate::model::{Dense, FORMS, assert_holds, entries_of, random_vector};
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::Orientation::Undirected;
use semira::algebra::{Any, Min, Plus};
use semira::{Context, Elementwise, Error, Graph, Matrix, Trees, Vector};

on_both_back_ends!(
    joins_and_reductions_match_the_model,
    hubs_outside_the_largest_tree_are_joined,
    wrong_operands_leave_the_trees_as_they_were,
);

fn join(roots: &mut [i64], pairs: impl IntoIterator<Item = (u32, u32)>) {
    for (i, j) in pairs {
        let both = [roots[i as usize], roots[j as usize]];
        let taken = roots.iter_mut().filter(|root| both.contains(root));
        taken.for_each(|root| *root = both[0].min(both[1]));
    }
}

fn dense(roots: &[i64]) -> Dense {
    roots.iter().copied().map(Some).collect()
}

fn joins_and_reductions_match_the_model(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for (n, form) in [1, 33, 700, 1500, 2500].into_iter().zip(FORMS) {
        let mut trees = Trees::new(context, n)?;
        let mut roots: Vec<i64> = (0..n as i64).collect();
        for turn in 0..3 {
            let a = Entries::random::<u32>(rng, (n, n), n / 6, 0);
            trees.join(&a.matrix::<u32>(context)?)?;
            join(&mut roots, a.values.keys().copied());
            assert_holds(trees.roots(), &dense(&roots), &(n, turn, "entries"))?;

            let partner = |_| (rng.u32(..8) == 0).then(|| rng.i64(0..n as i64));
            let partners = entries_of::<u32>(&(0..n).map(partner).collect());
            trees.join_pairs(&Vector::from_entries(context, n, &partners)?)?;
            join(&mut roots, partners);
            assert_holds(trees.roots(), &dense(&roots), &(n, turn, "pairs"))?;
        }
        let (integers, values) = random_vector::<i64>(context, rng, n, form)?;
        let totals = |add: fn(i64, i64) -> i64| {
            let mut totals: Dense = vec![None; n];
            for (&root, value) in roots.iter().zip(&values) {
                let total = &mut totals[root as usize];
                *total = total.iter().chain(value).copied().reduce(add);
            }
            totals
        };
        let own_roots = (0..).zip(&roots).map(|(index, &root)| (index == root).then_some(root));
        assert_holds(&trees.reduce(Any, trees.roots())?, &own_roots.collect(), &n)?;
        assert_holds(&trees.reduce(Min, &integers)?, &totals(i64::min), &n)?;
        assert_holds(&trees.reduce(Plus, integers.cast::<f32>())?, &totals(|a, b| a + b), &n)?;
    }
    Ok(())
}

fn hubs_outside_the_largest_tree_are_joined(context: &Context) -> Outcome {
    // A dense giant, so that the rows are sampled. Two stars beside it meet only at their last
    // entries, and one of them reaches the giant only there.
    let giant = (0..2000).flat_map(|a| (1..5).map(move |step| (a, (a + step * step) % 2000)));
    let stars = (2000..2600).map(|leaf| (2600 + leaf % 3, leaf));
    let bridges = [(2600, 2601), (2601, 2603), (2603, 1999), (2603, 5), (2603, 7)];
    let graph = Graph::from_edges(Undirected, giant.chain(stars).chain(bridges))?;
    let adjacency = graph.adjacency(context)?;
    let mut trees = Trees::new(context, adjacency.rows())?;
    trees.join(&adjacency)?;
    let mut roots: Vec<i64> = (0..adjacency.rows() as i64).collect();
    join(&mut roots, adjacency.entries()?.into_iter().map(|(i, j, _)| (i, j)));
    assert_eq!(roots.iter().zip(0..).filter(|&(&root, row)| root == row).count(), 2);
    Ok(assert_holds(trees.roots(), &dense(&roots), &"stars")?)
}

fn wrong_operands_leave_the_trees_as_they_were(context: &Context) -> Outcome {
    let mut trees = Trees::new(context, 2)?;
    assert_fails!(
        Error::ShapeMismatch { .. },
        trees.join(&Matrix::full(context, (2, 3), true)?),
        trees.join(&Matrix::full(context, (3, 3), true)?),
        trees.join_pairs(&Vector::new(context, 3)?),
        trees.reduce(Min, &Vector::<i64>::new(context, 3)?),
    );
    let beyond = Vector::from_values(context, &[1, 2])?;
    assert_fails!(Error::IndexOutOfBounds { index: 2, len: 2 }, trees.join_pairs(&beyond));
    Ok(assert_holds(trees.roots(), &dense(&[0, 1]), &"untouched")?)
}
