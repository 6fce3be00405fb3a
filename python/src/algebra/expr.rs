//! The placeholders that a lambda is called on, and Python's operators on them.

use super::kinds::{Dtype, dtype_of, promoted};
use crate::errors::{OrRaise, invalid};
use crate::with_type;
use pyo3::basic::CompareOp;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};
use semira::algebra::Operator::{self, *};
use semira::algebra::ScalarKind::{self, Bool, F64, I64, U32, U64};
use semira::algebra::{RuntimeExpr, Scalar};

/// A value inside an operator's lambda. The lambda is called once, on these, and what it does with them
/// then runs for every entry, on any device.
///
/// Python's operators work as on NumPy's arrays, so integers wrap, and `&`, `|` and `~` stand for `and`,
/// `or` and `not`. Dividing an integer by zero with `//` gives 0.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Expr(pub RuntimeExpr);

/// An expression, or one of Python's own numbers, which takes the type of what it meets.
#[derive(Clone)]
pub enum Operand {
    Typed(RuntimeExpr),
    Integer(i128),
    Real(f64),
}

impl<'a, 'py> FromPyObject<'a, 'py> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(expr) = object.cast::<Expr>() {
            Ok(Self::Typed(expr.get().0.clone()))
        } else if object.is_instance_of::<PyBool>() {
            Ok(Self::Typed(RuntimeExpr::constant(object.extract::<bool>()?)))
        } else if object.is_exact_instance_of::<PyInt>() {
            object.extract().map(Self::Integer)
        } else if object.is_exact_instance_of::<PyFloat>() {
            object.extract().map(Self::Real)
        } else if let Ok(Dtype(kind)) = object.getattr("dtype").and_then(|dtype| dtype.extract()) {
            Ok(Self::Typed(with_type!(kind, T => RuntimeExpr::constant(object.extract::<T>()?))))
        } else {
            let object = object.repr()?;
            Err(PyTypeError::new_err(format!(
                "an operator works with numbers, and {object} is none"
            )))
        }
    }
}

impl Operand {
    /// Its type if it meets no other.
    pub fn kind(&self) -> ScalarKind {
        match self {
            Self::Typed(expr) => expr.kind(),
            Self::Integer(integer) if *integer > i64::MAX.into() => U64,
            Self::Integer(_) => I64,
            Self::Real(_) => F64,
        }
    }

    /// The type of arithmetic on this and a value of some type.
    pub fn kind_beside(&self, other: ScalarKind) -> ScalarKind {
        match self {
            Self::Integer(_) if other != Bool => other,
            Self::Real(_) if other.is_real() => other,
            _ => promoted(self.kind(), other),
        }
    }

    fn common_kind(&self, other: &Self) -> ScalarKind {
        match self {
            Self::Typed(expr) => other.kind_beside(expr.kind()),
            _ => self.kind_beside(other.kind()),
        }
    }

    /// A number that the type cannot hold is an error.
    pub fn to_kind(&self, kind: ScalarKind) -> PyResult<RuntimeExpr> {
        match self {
            Self::Typed(expr) => expr.cast(kind).or_raise(),
            _ => with_type!(kind, T => self.to_scalar::<T>().map(RuntimeExpr::constant)),
        }
    }

    fn to_scalar<T: Scalar>(&self) -> PyResult<T> {
        let (value, fits, shown) = match *self {
            Self::Integer(integer) => {
                let value: T = match u64::try_from(integer) {
                    Ok(unsigned) => unsigned.cast(),
                    Err(_) if T::IS_REAL => (integer as f64).cast(),
                    Err(_) => (integer as i64).cast(),
                };
                let back = if T::IS_SIGNED {
                    value.cast::<i64>().into()
                } else {
                    i128::from(value.cast::<u64>())
                };
                (value, back == integer, &integer.to_string())
            }
            Self::Real(real) => {
                (real.cast(), real.cast::<T>().cast::<f64>() == real, &real.to_string())
            }
            Self::Typed(_) => return Err(PyTypeError::new_err("a plain number is needed here")),
        };
        match fits || T::IS_REAL {
            true => Ok(value),
            false => Python::attach(|py| {
                Err(invalid(
                    py,
                    &format!("{} cannot hold {shown}", dtype_of(py, ScalarKind::of::<T>())),
                ))
            }),
        }
    }
}

/// A number of Python's or NumPy's, which the type must hold.
pub fn scalar<T: Scalar>(value: &Bound<PyAny>) -> PyResult<T> {
    let number = match value.hasattr("__index__")? {
        true => Operand::Integer(value.extract()?),
        false => Operand::Real(value.extract()?),
    };
    number.to_scalar()
}

fn apply(operator: Operator, operands: &[RuntimeExpr]) -> PyResult<Expr> {
    RuntimeExpr::apply(operator, operands).map(Expr).or_raise()
}

fn in_kind(operator: Operator, kind: ScalarKind, [a, b]: [&Operand; 2]) -> PyResult<Expr> {
    apply(operator, &[a.to_kind(kind)?, b.to_kind(kind)?])
}

fn binary(operator: Operator, a: &Operand, b: &Operand) -> PyResult<Expr> {
    in_kind(operator, a.common_kind(b), [a, b])
}

fn real_kind(kind: ScalarKind) -> ScalarKind {
    if kind.is_real() { kind } else { F64 }
}

fn on_reals(operator: Operator, a: &Operand, b: &Operand) -> PyResult<Expr> {
    in_kind(operator, real_kind(a.common_kind(b)), [a, b])
}

fn integral_kind(sign: &str, kind: ScalarKind) -> PyResult<ScalarKind> {
    match kind.is_real() {
        true => Err(PyTypeError::new_err(format!(
            "{sign} needs integers or truth values; around a comparison write brackets, as in (a < b) & (b < c)"
        ))),
        false => Ok(kind),
    }
}

fn on_bits(operator: Operator, sign: &str, a: &Operand, b: &Operand) -> PyResult<Expr> {
    in_kind(operator, integral_kind(sign, a.common_kind(b))?, [a, b])
}

fn shift(operator: Operator, value: &Operand, places: &Operand) -> PyResult<Expr> {
    let kind = if let Operand::Typed(_) = value { value.kind() } else { value.common_kind(places) };
    apply(operator, &[value.to_kind(integral_kind("a shift", kind)?)?, places.to_kind(U32)?])
}

/// Python rounds a quotient down, and the engine toward zero.
fn floor_divide(a: &Operand, b: &Operand) -> PyResult<Expr> {
    let kind = integral_kind("// or %", a.common_kind(b))?;
    let [a, b] = [a.to_kind(kind)?, b.to_kind(kind)?];
    let step = |operator, a: &RuntimeExpr, b: &RuntimeExpr| {
        RuntimeExpr::apply(operator, &[a.clone(), b.clone()])
    };
    let quotient = || {
        let truncated = step(Divide, &a, &b)?;
        if kind != I64 {
            return Ok(truncated);
        }
        let zero = RuntimeExpr::constant(0i64);
        let has_rest = step(
            And,
            &step(NotEqual, &step(Multiply, &truncated, &b)?, &a)?,
            &step(NotEqual, &b, &zero)?,
        )?;
        let was_rounded_up = step(And, &has_rest, &step(Less, &step(Xor, &a, &b)?, &zero)?)?;
        step(Subtract, &truncated, &was_rounded_up.cast(I64)?)
    };
    quotient().map(Expr).or_raise()
}

fn remainder(a: &Operand, b: &Operand) -> PyResult<Expr> {
    let whole = binary(Multiply, &floor_divide(a, b)?.operand(), b)?;
    binary(Subtract, a, &whole.operand())
}

fn power(base: &Operand, exponent: &Operand) -> PyResult<Expr> {
    match exponent {
        Operand::Integer(2) => binary(Multiply, base, base),
        _ => on_reals(Power, base, exponent),
    }
}

fn compare(how: CompareOp, a: &Operand, b: &Operand) -> PyResult<Expr> {
    match how {
        CompareOp::Lt => binary(Less, a, b),
        CompareOp::Le => binary(LessOrEqual, a, b),
        CompareOp::Gt => binary(Less, b, a),
        CompareOp::Ge => binary(LessOrEqual, b, a),
        CompareOp::Eq => binary(Equal, a, b),
        CompareOp::Ne => binary(NotEqual, a, b),
    }
}

/// The lesser of two values inside a lambda. It passes over a NaN.
#[pyfunction]
pub fn minimum(a: Operand, b: Operand) -> PyResult<Expr> {
    binary(Least, &a, &b)
}

/// The greater of two values inside a lambda. It passes over a NaN.
#[pyfunction]
pub fn maximum(a: Operand, b: Operand) -> PyResult<Expr> {
    binary(Greatest, &a, &b)
}

/// What `yes if test else no` would be, inside a lambda.
#[pyfunction(name = "where")]
pub fn choose(test: Operand, yes: Operand, no: Operand) -> PyResult<Expr> {
    let kind = yes.common_kind(&no);
    let test = test.to_kind(test.kind())?.cast(Bool).or_raise()?;
    apply(Choose, &[test, yes.to_kind(kind)?, no.to_kind(kind)?])
}

impl Expr {
    fn operand(&self) -> Operand {
        Operand::Typed(self.0.clone())
    }

    fn function(&self, operator: Operator) -> PyResult<Self> {
        apply(operator, &[self.0.cast(real_kind(self.0.kind())).or_raise()?])
    }
}

#[pymethods]
impl Expr {
    /// It makes NumPy's numbers leave an operator to this class.
    #[classattr]
    fn __array_ufunc__() -> Option<bool> {
        None
    }

    /// The type of its values.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> Bound<'py, numpy::PyArrayDescr> {
        dtype_of(py, self.0.kind())
    }

    /// Converts. To an integer it rounds toward zero and stops at the type's bounds.
    fn astype(&self, dtype: Dtype) -> PyResult<Self> {
        self.0.cast(dtype.0).map(Self).or_raise()
    }

    /// The sum, held at an integer type's bounds instead of wrapping.
    fn saturating_add(&self, other: Operand) -> PyResult<Self> {
        binary(SaturatingAdd, &self.operand(), &other)
    }

    /// The square root.
    fn sqrt(&self) -> PyResult<Self> {
        self.function(SquareRoot)
    }

    /// e to this power.
    fn exp(&self) -> PyResult<Self> {
        self.function(Exponential)
    }

    /// The natural logarithm.
    fn log(&self) -> PyResult<Self> {
        self.function(Logarithm)
    }

    /// The number of bits that are set.
    fn bit_count(&self) -> PyResult<Self> {
        integral_kind("bit_count", self.0.kind())?;
        apply(CountOnes, std::slice::from_ref(&self.0))
    }

    /// A uint64 that looks random, and is the same on every device. Different values give different ones.
    fn hash(&self) -> PyResult<Self> {
        apply(Hash, std::slice::from_ref(&self.0))
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(
            "a lambda is called once for all entries, so it cannot branch on one. In place of \
             `a if test else b` write `where(test, a, b)`; of `and`, `or` and `not`, write `&`, `|` and `~`; \
             and of `min` and `max`, write `minimum` and `maximum`. They are in semira.algebra",
        ))
    }

    fn __float__(&self) -> PyResult<f64> {
        Err(PyTypeError::new_err(
            "a lambda is called once for all entries, so it has no number to give. In place of `float(x)` \
             write `x.astype(float)`, and of `math.sqrt(x)` write `x.sqrt()`, `x.exp()` or `x.log()`",
        ))
    }

    fn __int__(&self) -> PyResult<i64> {
        Err(PyTypeError::new_err("in a lambda, write `x.astype(int)` in place of `int(x)`"))
    }

    fn __richcmp__(&self, other: Operand, how: CompareOp) -> PyResult<Self> {
        compare(how, &self.operand(), &other)
    }

    fn __neg__(&self) -> PyResult<Self> {
        apply(Negate, std::slice::from_ref(&self.0))
    }

    fn __abs__(&self) -> PyResult<Self> {
        apply(Magnitude, std::slice::from_ref(&self.0))
    }

    fn __invert__(&self) -> PyResult<Self> {
        let all_bits = match integral_kind("~", self.0.kind())? {
            I64 => RuntimeExpr::constant(-1i64),
            kind => with_type!(kind, T => RuntimeExpr::constant(T::GREATEST)),
        };
        apply(Xor, &[self.0.clone(), all_bits])
    }

    fn __pow__(&self, other: Operand, _modulus: Option<Operand>) -> PyResult<Self> {
        power(&self.operand(), &other)
    }

    fn __rpow__(&self, other: Operand, _modulus: Option<Operand>) -> PyResult<Self> {
        power(&other, &self.operand())
    }

    fn __add__(&self, other: Operand) -> PyResult<Self> {
        binary(Add, &self.operand(), &other)
    }

    fn __radd__(&self, other: Operand) -> PyResult<Self> {
        binary(Add, &other, &self.operand())
    }

    fn __sub__(&self, other: Operand) -> PyResult<Self> {
        binary(Subtract, &self.operand(), &other)
    }

    fn __rsub__(&self, other: Operand) -> PyResult<Self> {
        binary(Subtract, &other, &self.operand())
    }

    fn __mul__(&self, other: Operand) -> PyResult<Self> {
        binary(Multiply, &self.operand(), &other)
    }

    fn __rmul__(&self, other: Operand) -> PyResult<Self> {
        binary(Multiply, &other, &self.operand())
    }

    fn __truediv__(&self, other: Operand) -> PyResult<Self> {
        on_reals(Divide, &self.operand(), &other)
    }

    fn __rtruediv__(&self, other: Operand) -> PyResult<Self> {
        on_reals(Divide, &other, &self.operand())
    }

    fn __floordiv__(&self, other: Operand) -> PyResult<Self> {
        floor_divide(&self.operand(), &other)
    }

    fn __rfloordiv__(&self, other: Operand) -> PyResult<Self> {
        floor_divide(&other, &self.operand())
    }

    fn __mod__(&self, other: Operand) -> PyResult<Self> {
        remainder(&self.operand(), &other)
    }

    fn __rmod__(&self, other: Operand) -> PyResult<Self> {
        remainder(&other, &self.operand())
    }

    fn __and__(&self, other: Operand) -> PyResult<Self> {
        on_bits(And, "&", &self.operand(), &other)
    }

    fn __rand__(&self, other: Operand) -> PyResult<Self> {
        on_bits(And, "&", &other, &self.operand())
    }

    fn __or__(&self, other: Operand) -> PyResult<Self> {
        on_bits(Or, "|", &self.operand(), &other)
    }

    fn __ror__(&self, other: Operand) -> PyResult<Self> {
        on_bits(Or, "|", &other, &self.operand())
    }

    fn __xor__(&self, other: Operand) -> PyResult<Self> {
        on_bits(Xor, "^", &self.operand(), &other)
    }

    fn __rxor__(&self, other: Operand) -> PyResult<Self> {
        on_bits(Xor, "^", &other, &self.operand())
    }

    fn __lshift__(&self, other: Operand) -> PyResult<Self> {
        shift(ShiftLeft, &self.operand(), &other)
    }

    fn __rlshift__(&self, other: Operand) -> PyResult<Self> {
        shift(ShiftLeft, &other, &self.operand())
    }

    fn __rshift__(&self, other: Operand) -> PyResult<Self> {
        shift(ShiftRight, &self.operand(), &other)
    }

    fn __rrshift__(&self, other: Operand) -> PyResult<Self> {
        shift(ShiftRight, &other, &self.operand())
    }

    fn __repr__(&self, py: Python) -> String {
        format!("Expr({})", dtype_of(py, self.0.kind()))
    }
}
