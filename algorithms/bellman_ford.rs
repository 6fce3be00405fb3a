//! Shortest paths with negative weights, and the proof that a negative cycle rules them out.
//!
//! Round k tries the paths of k edges (Bellman, 1958; Ford, 1956), so a round that still improves
//! after every simple path has been tried proves a negative cycle. That can take as many rounds as
//! there are vertices. Long before, the cycle shows among the edges that give each vertex its
//! distance, and a look for it costs about as much as a few rounds.

use super::search::start;
use semira::algebra::{Min, MinIndex, MinPlus, Scalar, Semiring, Var, semiring};
use semira::{Direction, Elementwise, Error, Matrix, Result, Vector};
use std::mem::swap;

/// The distances, perhaps saturated, given the least of the weights.
pub(super) fn distances<T: Scalar>(
    weights: &Matrix<T>,
    sources: &[u32],
    least_weight: T,
) -> Result<Vector<T>> {
    let is_real = 0.5.cast::<T>() != T::ZERO;
    match in_rounds((MinPlus, T::ZERO), weights, sources, least_weight) {
        // Rounding can make a cycle of weight zero look negative. A true one survives a margin.
        Err(Error::NegativeCycle) if is_real => {
            let margin: T =
                if size_of::<T>() == 4 { f32::EPSILON.cast() } else { f64::EPSILON.cast() };
            let cautious =
                semiring(Min, |d: Var<T, 0>, w: Var<T, 1>| d + w + (d.abs() + w.abs()) * margin);
            in_rounds((cautious, margin), weights, sources, least_weight)
        }
        outcome => outcome,
    }
}

/// `margin` is the share of its operands that the semiring adds to a sum.
fn in_rounds<T: Scalar>(
    (semiring, margin): (impl Semiring<T, T, T>, T),
    weights: &Matrix<T>,
    sources: &[u32],
    least_weight: T,
) -> Result<Vector<T>> {
    const MOST_ROUNDS_AT_ONCE: u64 = 1024;

    let (mut distances, mut frontier) = start(weights, sources)?;
    let (n, negative) = (weights.rows() as u64, weights.select(|_, _, w| w.lt(T::ZERO))?.count());
    // No simple path is lighter than half of this, which leaves room for rounding.
    let floor = least_weight.cast::<f64>() * 2.0 * negative.min(n) as f64;
    // The rows to relax between two looks for a cycle.
    let stint = (4 * n).max(1 << 16);
    let (mut rounds, mut batch) = (0, 4);
    let (mut relaxed, mut looked_at_round) = (0, MOST_ROUNDS_AT_ONCE / 2);
    loop {
        let has_tried_every_path = rounds >= n;
        distances.fixpoint(&mut frontier).max_rounds(batch).relax(semiring, weights)?;
        if has_tried_every_path || distances.reduce(Min)?.cast::<f64>() < floor {
            return Err(Error::NegativeCycle);
        }
        let waiting = frontier.count()?;
        if waiting == 0 {
            return Ok(distances);
        }
        (rounds, relaxed) = (rounds + batch, relaxed + batch * waiting);
        if relaxed >= stint || rounds >= 2 * looked_at_round {
            if shows_negative_cycle(weights, &distances, margin, rounds)? {
                return Err(Error::NegativeCycle);
            }
            (relaxed, looked_at_round) = (0, rounds);
        }
        batch = (2 * batch).min(stint / waiting).min(MOST_ROUNDS_AT_ONCE);
    }
}

/// An edge is tight if it offers its end no more than that has. Around a cycle of tight edges the
/// distances cancel, so the cycle is negative if one of them offers less.
fn shows_negative_cycle<T: Scalar>(
    weights: &Matrix<T>,
    distances: &Vector<T>,
    margin: T,
    rounds: u64,
) -> Result<bool> {
    let offer = |from: Var<T, 3>, weight: Var<T, 2>| {
        from.saturating_add(weight) + (from.abs() + weight.abs()) * margin
    };
    let tight = weights.select_by_key(distances, distances, |_, _, weight, from, to| {
        offer(from, weight).le(to) & to.lt(T::GREATEST)
    })?;
    let improving = tight
        .select_by_key(distances, distances, |_, _, weight, from, to| offer(from, weight).lt(to))?;

    // A search from the ends of the improving edges closes no cycle but through one of those.
    let vector = || Vector::<u32>::new(&weights.context(), weights.rows());
    let (mut ends, mut ancestors, mut next) = (vector()?, vector()?, vector()?);
    ends.target().direction(Direction::Push).vxm(MinIndex, distances, &improving)?;
    ancestors.fixpoint(&mut ends).max_rounds(rounds).visit(MinIndex, &tight)?;
    // Each step doubles the generations, and only a cycle has more than there are rows.
    for _ in 0..=weights.rows().ilog2() {
        next.assign(ancestors.look_up(&ancestors))?;
        swap(&mut ancestors, &mut next);
    }
    Ok(!ancestors.is_empty()?)
}
