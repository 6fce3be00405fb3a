//! Repeating a step on a vector until it hardly changes.

use crate::algebra::{Plus, Scalar};
use crate::{Elementwise, Pending, Result, Vector};
use serde::{Deserialize, Serialize};
use std::mem::swap;

/// How an iteration ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Convergence {
    /// The iterations that ran.
    pub iterations: u32,
    /// Whether the last one changed the vector by less than the tolerance.
    pub converged: bool,
}

impl Convergence {
    /// The outcome of an iteration that its algorithm ran by itself.
    pub fn new(iterations: u32, converged: bool) -> Self {
        Self { iterations, converged }
    }
}

/// A vector of reals about to be iterated. Each form gives the result of this loop:
///
/// ```text
/// repeat:
///     step(vector, next)
///     change = the sum of |next - vector|, where both have an entry
///     vector = next
/// ```
///
/// A device would idle while the change travels to the host, so there the next step starts before
/// it is known. `step` may therefore be called once more than is counted, and what it then writes
/// is dropped. It must write all of `next`, which comes with the entries of an earlier step.
///
/// ```
/// use semira::{Context, Elementwise, Vector};
///
/// let mut root = Vector::from_values(&Context::cpu(), &[1.0])?;
/// let newton = |x: &Vector<f64>, next: &mut Vector<f64>| next.assign(x.map(|x| (x * x + 2.0) / (x * 2.0)));
/// assert!(root.iteration(1e-12).at_most(20, newton)?.converged);
/// assert!((root.get(0)?.unwrap() - 2f64.sqrt()).abs() < 1e-12);
/// # Ok::<(), semira::Error>(())
/// ```
#[must_use = "an iteration does nothing until one of its forms is called"]
pub struct Iteration<'a, T> {
    vector: &'a mut Vector<T>,
    tolerance: f64,
}

impl<T: Scalar> Vector<T> {
    /// Starts an [`Iteration`], which has converged once a step's change is below `tolerance`.
    pub fn iteration(&mut self, tolerance: f64) -> Iteration<'_, T> {
        Iteration { vector: self, tolerance }
    }
}

type Step<'a, T> = dyn FnMut(&Vector<T>, &mut Vector<T>) -> Result<()> + 'a;

impl<T: Scalar> Iteration<'_, T> {
    /// Takes steps until it has converged, but no more than `steps`.
    pub fn at_most(
        self,
        steps: u32,
        mut step: impl FnMut(&Vector<T>, &mut Vector<T>) -> Result<()>,
    ) -> Result<Convergence> {
        self.run(steps, true, &mut step)
    }

    /// Takes exactly this many steps.
    pub fn exactly(
        self,
        steps: u32,
        mut step: impl FnMut(&Vector<T>, &mut Vector<T>) -> Result<()>,
    ) -> Result<Convergence> {
        self.run(steps, false, &mut step)
    }

    fn run(self, steps: u32, stops_early: bool, step: &mut Step<T>) -> Result<Convergence> {
        let Self { vector, tolerance } = self;
        let runs_ahead = vector.data.support.backend.costs().has_step_overhead;
        let mut next = Vector::new(&vector.context(), vector.dimension())?;
        let mut last_change: Option<Pending<T>> = None;
        let is_small = |change: Option<Pending<T>>| match change {
            Some(change) => Ok(change.get()?.cast::<f64>() < tolerance),
            None => Result::Ok(false),
        };
        for iterations in 0..steps {
            if runs_ahead {
                step(vector, &mut next)?;
            }
            if is_small(last_change)? && stops_early {
                return Ok(Convergence { iterations, converged: true });
            }
            if !runs_ahead {
                step(vector, &mut next)?;
            }
            let changes = next.intersect(&*vector, |new, old| (new - old).abs());
            last_change = Some(changes.reduce_later(Plus)?);
            swap(vector, &mut next);
        }
        Ok(Convergence { iterations: steps, converged: is_small(last_change)? })
    }
}
