//! Shortest paths with real weights, of which some are negative.
//!
//! A sum of reals is rounded to the size of the distance so far. That can make a cycle of weight
//! zero look negative, and can hide a negative one that lies far from the source. So the first
//! distances are taken only as rough. Each edge is then given the weight
//! `rough(from) + weight - rough(to)`, computed without that rounding. Every cycle keeps its total
//! (Johnson, 1977), and the edges that matter now weigh next to nothing, so a second search sees
//! what the first could not. The distances are then added up along the paths that it finds.
//!
//! A weight's last bit is in doubt, since 0.1 has no exact form. A cycle counts as negative if it
//! still is with each weight raised by that much.

use super::bellman_ford;
use semira::algebra::{MinPlus, Plus, Scalar, op};
use semira::{Elementwise, Error, Matrix, Result, Vector};

/// A value's last bit is at most this share of it.
fn epsilon<T: Scalar>() -> T {
    if size_of::<T>() == 4 { f32::EPSILON.cast() } else { f64::EPSILON.cast() }
}

/// The distances from the seeds, which are zeros.
pub fn distances<T: Scalar>(weights: &Matrix<T>, seeds: &Vector<T>) -> Result<Vector<T>> {
    let vector = || Vector::new(&weights.context(), weights.rows());
    let epsilon = epsilon::<T>();
    // Rounding may be the cause of a cycle, and a margin keeps the search out of such a one.
    let (rough, has_met_cycle) = match bellman_ford::distances(weights, seeds) {
        Err(Error::NegativeCycle) => {
            (bellman_ford::distances_with_margin(weights, seeds, epsilon)?, true)
        }
        outcome => (outcome?, false),
    };

    // The second search finds what each rough distance is off by. The doubt in the weights would
    // also sway the choice of paths, so it counts only where a cycle calls for it.
    let mut starts = vector()?;
    starts.assign(seeds.intersect(&rough, op::minus))?;
    let second_search = |with_doubt| {
        let residuals = residuals(weights, &rough, with_doubt)?;
        let errors = bellman_ford::distances_with_margin(&residuals, &starts, epsilon)?;
        Ok((residuals, errors))
    };
    let (residuals, errors) = match second_search(has_met_cycle) {
        Err(Error::NegativeCycle) if !has_met_cycle => second_search(true)?,
        outcome => outcome?,
    };
    let on_shortest_paths =
        residuals.select_by_key(&errors, &errors, |_, _, weight, from, to| {
            (from + weight + (from.abs() + weight.abs()) * epsilon).le(to)
        })?;

    // A seed that another reaches by a negative path is no root.
    let mut roots = vector()?;
    roots.assign(errors.intersect(&starts, op::ge).select(op::identity).map(|_| T::ZERO))?;
    let mut sums = vector()?;
    sums.fixpoint(&mut roots).visit(MinPlus, &weights.intersect(&on_shortest_paths, op::first)?)?;
    // Only a distance that has overflowed is missing there.
    let mut distances = rough;
    distances.accumulate(op::second).assign(sums.union(seeds, op::min))?;
    Ok(distances)
}

/// Each edge's `rough(from) + weight - rough(to)`, perhaps raised by the doubt in its weight. An
/// edge is dropped if that overflows.
fn residuals<T: Scalar>(
    weights: &Matrix<T>,
    rough: &Vector<T>,
    with_doubt: bool,
) -> Result<Matrix<T>> {
    let epsilon = epsilon::<T>();
    let two = 2.cast::<T>();
    let exact = weights.map_by_key(rough, rough, |_, _, weight, from, to| {
        // What the sum has lost to rounding, exactly (Knuth's two-sum).
        let sum = from + weight;
        let added = sum - from;
        let lost = (from - (sum - added)) + (weight - added);
        (sum - to) + lost
    })?;
    let exact = exact.select(|_, _, residual| residual.abs().lt(T::GREATEST))?;
    // More doubt than this could save no further cycle, and would only blur the second search.
    let all_negative = exact.select(|_, _, residual| residual.lt(T::ZERO))?.reduce(Plus)?;
    let most_doubt = if with_doubt { (-2.0 * all_negative.cast::<f64>()).cast() } else { T::ZERO };
    exact.intersect(weights, |residual, weight| {
        // The last steps above round too, which the first term covers.
        residual.abs() * epsilon * two + (weight.abs() * epsilon).min(most_doubt) + residual
    })
}
