//! Checking and scaling a matrix of weights. A `Graph` has no NaN, but any `Matrix` may.

use super::options::invalid;
use semira::algebra::{Max, Monoid, Scalar, Term, Var, op};
use semira::analysis::{Parameter, ParameterKind};
use semira::{Context, Graph, Matrix, Result, Vector};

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

/// The option that turns weights on.
pub(crate) fn weighted_parameter(help: &'static str) -> Parameter {
    Parameter::new("weighted", ParameterKind::Flag, help)
}

/// A graph's weights if they are asked for, and otherwise a one for each edge.
pub(crate) fn weights_or_ones(
    graph: &Graph,
    context: &Context,
    weighted: bool,
) -> Result<Matrix<f64>> {
    match weighted {
        true => graph.weights(context),
        false => graph.adjacency(context)?.with_value(1.0),
    }
}

/// The least and the greatest weight.
///
/// # Errors
/// A weight is negative, infinite or NaN.
pub(crate) fn checked_range<T: Scalar>(weights: &Matrix<T>) -> Result<(T, T)> {
    checked_range_from(least_weight(weights)?, weights)
}

/// The same, if the [`least_weight`] is known.
pub(crate) fn checked_range_from<T: Scalar>(least: T, weights: &Matrix<T>) -> Result<(T, T)> {
    let greatest = weights.reduce(Max)?;
    if least < T::ZERO {
        return invalid("weight", format!("{least} is negative, which this algorithm cannot use"));
    }
    if greatest.cast::<f64>() == f64::INFINITY {
        return invalid("weight", "one is infinite");
    }
    Ok((least, greatest))
}

/// The weights above zero as shares of the greatest, so that their sums cannot overflow.
///
/// # Errors
/// Those of [`checked_range`].
pub(crate) fn relative_weights(weights: &Matrix<f64>) -> Result<Matrix<f64>> {
    let (least, greatest) = checked_range(weights)?;
    let positive = match least > 0.0 {
        true => weights.clone(),
        false => weights.select(|_, _, weight| weight.gt(0.0))?,
    };
    match least == greatest {
        true => positive.with_value(1.0),
        false => positive.map(|weight| weight / greatest),
    }
}

/// The weights above zero, each as a share of the greatest in its row. They must have a
/// [`checked_range`].
pub(crate) fn shares_of_row_maximum(weights: &Matrix<f64>) -> Result<Matrix<f64>> {
    let positive = weights.select(|_, _, weight| weight.gt(0.0))?;
    let mut greatest = Vector::full(&weights.context(), weights.rows(), 0.0)?;
    greatest.accumulate(op::max).reduce_rows(Max, &positive)?;
    positive.map_by_key(&greatest, &greatest, |_, _, weight, greatest, _| weight / greatest)
}
