//! Monoids and semirings, as lambdas that wait for their operands' types.

use super::compiled::{Sum, SumKind};
use super::expr::scalar;
use super::kinds::{Stored, promoted};
use super::trace::{Argument, IN_ORDER, Traced};
use crate::errors::invalid;
use pyo3::prelude::*;
use semira::algebra::{RuntimeExpr, ScalarKind};

/// How many values combine into one: an associative and commutative `combine`, and the `identity` that it
/// passes over.
///
/// The identity may be left out if `combine` is plainly a sum, a product, a minimum, a maximum or a `|`.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Monoid {
    combine: Py<PyAny>,
    identity: Option<Py<PyAny>>,
}

#[pymethods]
impl Monoid {
    #[new]
    #[pyo3(signature = (combine, identity = None))]
    fn new(combine: Py<PyAny>, identity: Option<Py<PyAny>>) -> Self {
        Self { combine, identity }
    }

    /// A monoid also serves as its own operator.
    fn __call__(&self, py: Python, a: Py<PyAny>, b: Py<PyAny>) -> PyResult<Py<PyAny>> {
        self.combine.call1(py, (a, b))
    }
}

impl Monoid {
    pub fn on<T: Stored>(&self, py: Python) -> PyResult<Sum<T>> {
        let kind = T::OWN_KIND;
        let traced = Traced::of(self.combine.bind(py), &[Argument::Value(kind); 2])?;
        if traced.kind_beside(kind) != kind {
            return Err(invalid(
                py,
                "a monoid must give the type that it takes; convert the values first",
            ));
        }
        let combine = traced.fitted(IN_ORDER, kind, kind)?;
        let sum_kind = SumKind::of(&combine);
        let identity = match &self.identity {
            Some(identity) => extreme_or_scalar(identity.bind(py))?,
            None => {
                sum_kind.identity().ok_or_else(|| invalid(py, "this monoid needs its identity"))?
            }
        };
        Ok(Sum { kind: sum_kind, combine, identity })
    }
}

/// An infinity stands for an integer type's bound.
fn extreme_or_scalar<T: Stored>(value: &Bound<PyAny>) -> PyResult<T> {
    match value.extract() {
        Ok(f64::INFINITY) => Ok(T::GREATEST),
        Ok(f64::NEG_INFINITY) => Ok(T::LEAST),
        _ => scalar(value),
    }
}

/// The two operators of a product: `multiply` takes a value of each operand, and `add` combines what that
/// gives. With `indexed`, `multiply` also takes the index at which the two meet.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Semiring {
    #[pyo3(get)]
    pub add: Py<Monoid>,
    #[pyo3(get)]
    multiply: Py<PyAny>,
    is_indexed: bool,
}

#[pymethods]
impl Semiring {
    #[new]
    #[pyo3(signature = (add, multiply, *, indexed = false))]
    fn new(add: Py<Monoid>, multiply: Py<PyAny>, indexed: bool) -> Self {
        Self { add, multiply, is_indexed: indexed }
    }
}

/// A semiring's multiply, on operands that are converted to one type.
pub struct Multiply {
    pub expr: RuntimeExpr,
    /// The type that the lambda gave, which the result gets in the end.
    pub result: ScalarKind,
}

impl Semiring {
    /// If `is_swapped`, the operation has the operands the other way round. `least` is a type that the
    /// operation's must hold.
    pub fn multiply(
        &self,
        py: Python,
        [left, right]: [ScalarKind; 2],
        is_swapped: bool,
        least: Option<ScalarKind>,
    ) -> PyResult<Multiply> {
        let arguments = [Argument::Value(left), Argument::Value(right), Argument::Index];
        let traced =
            Traced::of(self.multiply.bind(py), &arguments[..2 + usize::from(self.is_indexed)])?;
        let result = least.map_or(traced.kind(), |least| traced.kind_beside(least));
        let kind = traced.kind_of_values().map_or(result, |values| promoted(values, result));
        let places = if is_swapped { &[1, 0, 2] } else { IN_ORDER };
        Ok(Multiply { expr: traced.fitted(places, kind, kind)?, result })
    }
}
