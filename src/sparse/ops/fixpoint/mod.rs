//! Products repeated until the frontier is empty.

mod block_sweep;
mod peel;
mod relax;
mod visit;

pub use peel::Peel;

use super::product::check_product;
use crate::algebra::Scalar;
use crate::{Operand, Result, Vector};

/// A vector and a frontier, about to be grown along a square matrix until the frontier is empty.
///
/// Each form gives the result of the loop that its documentation shows, and may run many rounds
/// without returning to the host.
///
/// ```
/// use semira::{Context, Matrix, Vector, algebra::MinPlus};
///
/// let cpu = Context::cpu();
/// let roads = Matrix::from_entries(&cpu, (3, 3), &[(0, 1, 4), (1, 2, 1), (0, 2, 9)])?;
/// let mut frontier = Vector::from_entries(&cpu, 3, &[(0, 0)])?;
/// let mut distances = Vector::new(&cpu, 3)?;
/// distances.fixpoint(&mut frontier).relax(MinPlus, &roads)?;
/// assert_eq!(distances.get(2)?, Some(5));
/// # Ok::<(), semira::Error>(())
/// ```
#[must_use = "a fixpoint does nothing until one of its forms is called"]
pub struct Fixpoint<'a, T> {
    out: &'a mut Vector<T>,
    frontier: &'a mut Vector<T>,
    max_rounds: Option<u64>,
}

impl<T: Scalar> Vector<T> {
    /// Starts a [`Fixpoint`] that grows this vector from `frontier`.
    pub fn fixpoint<'a>(&'a mut self, frontier: &'a mut Self) -> Fixpoint<'a, T> {
        Fixpoint { out: self, frontier, max_rounds: None }
    }
}

impl<T: Scalar> Fixpoint<'_, T> {
    /// Stops after this many rounds, and leaves the remaining frontier for a later call.
    pub fn max_rounds(self, rounds: u64) -> Self {
        Self { max_rounds: Some(rounds), ..self }
    }

    fn check<A: Scalar>(&self, matrix: Operand<A>) -> Result<()> {
        let out = &self.out.data.support;
        let frontier = &self.frontier.data.support;
        frontier.check("the frontier's dimension", &out.backend, out.len)?;
        check_product(out, frontier, matrix)
    }
}
