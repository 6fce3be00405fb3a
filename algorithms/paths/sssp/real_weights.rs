//! Shortest paths with real weights, of which some are negative.
//!
//! A sum of reals is rounded to the size of the distance so far. That can make a cycle of weight
//! zero look negative, and can hide a negative one that lies far from the source. So the first
//! distances are taken only as rough. Each edge is then given the weight
//! `rough(from) + weight - rough(to)`, computed without that rounding. Every cycle keeps its total
//! (Johnson, 1977), and the edges that matter now weigh next to nothing, so a second search sees
//! what the first could not.
//!
//! A weight's last bit is in doubt, since 0.1 has no exact form. A cycle counts as negative if it
//! still is with each weight raised by that much.

use super::bellman_ford;
use semira::algebra::{Min, MinPlus, Scalar, op};
use semira::{Elementwise, Error, Matrix, Result, Vector};

/// A value's last bit is at most this share of it.
fn epsilon<T: Scalar>() -> T {
    if size_of::<T>() == 4 { f32::EPSILON.cast() } else { f64::EPSILON.cast() }
}

/// The distances from the seeds, which are zeros.
pub fn distances<T: Scalar>(weights: &Matrix<T>, seeds: &Vector<T>) -> Result<Vector<T>> {
    match bellman_ford::distances(weights, seeds) {
        Ok(plain) => {
            let residuals = Residuals::of(weights, seeds, &plain)?;
            if residuals.weights.reduce(Min)? < T::ZERO {
                residuals.distances()?;
            }
            Ok(plain)
        }
        // Rounding may be the cause. A margin keeps the search out of such a cycle, but it also
        // raises every distance, so the sums are taken again along the right paths.
        Err(Error::NegativeCycle) => {
            let rough = bellman_ford::distances_with_margin(weights, seeds, epsilon())?;
            let exact =
                Residuals::of(weights, seeds, &rough)?.sums_along_shortest_paths(weights)?;
            // Only a distance that has overflowed is missing there.
            let mut all = rough;
            all.accumulate(op::second).assign(&exact)?;
            Ok(all)
        }
        Err(error) => Err(error),
    }
}

/// The search that remains once rough distances are taken out.
struct Residuals<T> {
    weights: Matrix<T>,
    seeds: Vector<T>,
}

impl<T: Scalar> Residuals<T> {
    fn of(weights: &Matrix<T>, seeds: &Vector<T>, rough: &Vector<T>) -> Result<Self> {
        let epsilon = epsilon::<T>();
        let residuals = weights.map_by_key(rough, rough, |_, _, weight, from, to| {
            // What the sum has lost to rounding, exactly (Knuth's two-sum).
            let sum = from + weight;
            let added = sum - from;
            let lost = (from - (sum - added)) + (weight - added);
            (sum - to) + lost + weight.abs() * epsilon
        })?;
        // The last steps above round too, so the result is raised to cover them. An overflow
        // leaves no finite value, and that edge is dropped.
        let weights = residuals
            .map(|residual| residual + residual.abs() * (epsilon.cast::<f64>() * 2.0).cast::<T>())?
            .select(|_, _, residual| residual.abs().lt(T::GREATEST))?;
        let mut starts = Vector::new(&seeds.context(), seeds.dimension())?;
        starts.assign(seeds.intersect(rough, op::minus))?;
        Ok(Self { weights, seeds: starts })
    }

    /// What each rough distance is off by, or [`Error::NegativeCycle`].
    fn distances(&self) -> Result<Vector<T>> {
        bellman_ford::distances_with_margin(&self.weights, &self.seeds, epsilon())
    }

    /// Adds up the original weights along a tree of shortest paths.
    fn sums_along_shortest_paths(&self, original: &Matrix<T>) -> Result<Vector<T>> {
        let epsilon = epsilon::<T>();
        let errors = self.distances()?;
        let tight = self.weights.select_by_key(&errors, &errors, |_, _, weight, from, to| {
            (from + weight + (from.abs() + weight.abs()) * epsilon).le(to)
        })?;
        // A seed that another reaches by a negative path is no root.
        let is_root = errors.intersect(&self.seeds, op::ge);
        let mut roots = Vector::new(&errors.context(), errors.dimension())?;
        roots.assign(is_root.select(op::identity).map(|_| T::ZERO))?;
        let mut sums = Vector::new(&errors.context(), errors.dimension())?;
        sums.fixpoint(&mut roots).visit(MinPlus, &original.intersect(&tight, op::first)?)?;
        Ok(sums)
    }
}
