//! Upper bounds on a directed graph's eccentricities, from its strong components (Borassi, Crescenzi,
//! Habib, Kosters, Marino and Takes, 2015).
//!
//! Each component has a pivot. A path that goes from pivot to pivot is no shorter than a shortest
//! one, and the longest of those is found in one sweep, since the components form no cycle.

use super::common::generations::Generations;
use super::common::lengths::Lengths;
use semira::algebra::{Max, Scalar, Var, op, semiring};
use semira::algorithms::strong_component_labels;
use semira::{Elementwise, Layers, Matrix, Result, Sweep, Vector};

pub fn upper_bounds<T: Scalar>(lengths: &Matrix<T>) -> Result<Vector<T>> {
    let n = lengths.rows();
    let pivot_of = strong_component_labels(lengths)?;
    let pivots = pivot_of.select_indexed(op::eq).to_vector()?.into_host()?;
    let pivots: Vec<_> = pivots.entries().map(|(row, _)| row).collect();
    let inside = lengths.select_by_key(&pivot_of, &pivot_of, |_, _, _, from, to| from.eq(to))?;
    let inside = Lengths::of(&inside)?;
    let from_pivot = inside.distances(&pivots)?;
    let to_pivot = inside.reversed()?.distances(&pivots)?;

    // An edge between two components becomes a way between their pivots.
    let across = lengths.select_by_key(&pivot_of, &pivot_of, |_, _, _, from, to| from.ne(to))?;
    let ways = across.map_by_key(&from_pivot, &to_pivot, |_, _, length, before, after| {
        before.saturating_add(length).saturating_add(after)
    })?;
    let belongs = Matrix::selection(&pivot_of, n)?;
    let leaving = Matrix::product(semiring(Max, op::second), belongs.t(), &ways)?;
    let between = Matrix::product(semiring(Max, op::first), &leaving, &belongs)?;

    let mut farthest = Vector::new(&lengths.context(), n)?;
    farthest.accumulate(op::max).scatter(Max, &from_pivot, &pivot_of)?;
    let layers = Layers::new(&Generations::of(&between)?.numbers)?;
    let onward = semiring(Max, |rest: Var<T, 0>, way: Var<T, 1>| rest.saturating_add(way));
    farthest.sweep(&layers, Sweep::Backward, onward, between.t())?;
    to_pivot.intersect(pivot_of.look_up(&farthest), |a, b| a.saturating_add(b)).to_vector()
}
