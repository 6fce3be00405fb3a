//! Shortest paths with negative weights, and the proof that a negative cycle rules them out.
//!
//! Round k tries the paths of k edges (Bellman, 1958; Ford, 1956), so a round that still improves
//! after every simple path has been tried proves a negative cycle. That can take as many rounds as
//! there are vertices. Long before, the cycle shows among the edges that give each vertex its
//! distance, and a look for it costs about as much as a few rounds.

use semira::algebra::{Min, MinIndex, MinPlus, Scalar, Semiring, Var, semiring};
use semira::{Direction, Elementwise, Error, Matrix, Result, Vector};
use std::mem::swap;

/// The distances, perhaps saturated. The seeds are where paths start, with values that are not
/// negative.
pub fn distances<T: Scalar>(weights: &Matrix<T>, seeds: &Vector<T>) -> Result<Vector<T>> {
    in_rounds(MinPlus, T::ZERO, weights, seeds)
}

/// The same, but each sum is raised by this share of its operands. If that covers the rounding,
/// a cycle that is found is truly negative.
pub fn distances_with_margin<T: Scalar>(
    weights: &Matrix<T>,
    seeds: &Vector<T>,
    margin: T,
) -> Result<Vector<T>> {
    let cautious = semiring(Min, |d: Var<T, 0>, w: Var<T, 1>| d + w + (d.abs() + w.abs()) * margin);
    in_rounds(cautious, margin, weights, seeds)
}

/// `margin` is the share of its operands that the semiring adds to a sum.
fn in_rounds<T: Scalar>(
    semiring: impl Semiring<T, T, T>,
    margin: T,
    weights: &Matrix<T>,
    seeds: &Vector<T>,
) -> Result<Vector<T>> {
    const FIRST_ROUNDS_AT_ONCE: u64 = 4;
    const MOST_ROUNDS_AT_ONCE: u64 = 1024;
    // A look for a cycle costs about as much as relaxing every row this many times, and on a small
    // graph as much as relaxing the second number of rows.
    const ROUNDS_IN_A_LOOK: u64 = 4;
    const ROWS_IN_A_LOOK: u64 = 1 << 16;

    let n = weights.rows() as u64;
    let negative = weights.select(|_, _, weight| weight.lt(T::ZERO))?;
    // No simple path is lighter than half of this, which leaves room for rounding.
    let floor = 2.0 * negative.reduce(Min)?.cast::<f64>().min(0.0) * negative.count().min(n) as f64;
    let rows_between_looks = (ROUNDS_IN_A_LOOK * n).max(ROWS_IN_A_LOOK);

    let mut distances = Vector::new(&weights.context(), weights.rows())?;
    let mut frontier = seeds.copy()?;
    let mut rounds = 0;
    let mut batch = FIRST_ROUNDS_AT_ONCE;
    let mut rows_since_look = 0;
    let mut round_of_next_look = MOST_ROUNDS_AT_ONCE;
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
        rounds += batch;
        rows_since_look += batch * waiting;
        if rows_since_look >= rows_between_looks || rounds >= round_of_next_look {
            if shows_negative_cycle(weights, &distances, margin, rounds)? {
                return Err(Error::NegativeCycle);
            }
            rows_since_look = 0;
            round_of_next_look = 2 * rounds;
        }
        batch = (2 * batch).min(rows_between_looks / waiting).min(MOST_ROUNDS_AT_ONCE);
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
    let mut ends = vector()?;
    let mut ancestors = vector()?;
    let mut next = vector()?;
    ends.target().direction(Direction::Push).vxm(MinIndex, distances, &improving)?;
    ancestors.fixpoint(&mut ends).max_rounds(rounds).visit(MinIndex, &tight)?;
    // Each step doubles the generations, and only a cycle has more than there are rows.
    for _ in 0..=weights.rows().ilog2() {
        next.assign(ancestors.look_up(&ancestors))?;
        swap(&mut ancestors, &mut next);
    }
    Ok(!ancestors.is_empty()?)
}
