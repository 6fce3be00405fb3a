//! Checking a matrix of weights. A `Graph` has no NaN, but any `Matrix` may.

use super::options::invalid;
use semira::algebra::{Monoid, Scalar, Term, Var};
use semira::{Matrix, Result};

/// The least value, or NaN if there is one. `Min` would pass over it.
#[derive(Clone, Copy)]
pub(crate) struct LeastOrNan;

impl<T: Scalar> Monoid<T> for LeastOrNan {
    fn identity(self) -> T {
        T::GREATEST
    }

    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
        (a.lt(b) | a.ne(a)).select(a, b)
    }
}

/// The least weight.
///
/// # Errors
/// A weight is NaN.
pub(crate) fn least_weight<T: Scalar>(weights: &Matrix<T>) -> Result<T> {
    let least = weights.reduce(LeastOrNan)?;
    if least.cast::<f64>().is_nan() { invalid("weight", "one is not a number") } else { Ok(least) }
}
