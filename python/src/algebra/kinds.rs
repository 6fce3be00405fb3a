//! The six types of values, chosen at run time.

use crate::errors::invalid;
use numpy::{Element, PyArrayDescr, PyArrayDescrMethods, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use semira::algebra::{Scalar, ScalarKind};

pub trait Stored: Scalar + Element + for<'py> IntoPyObject<'py> {
    const OWN_KIND: ScalarKind = ScalarKind::of::<Self>();
}

impl Stored for bool {}
impl Stored for u32 {}
impl Stored for i64 {}
impl Stored for u64 {}
impl Stored for f32 {}
impl Stored for f64 {}

/// Evaluates `$body` with `$T` as the type of a kind.
#[macro_export]
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::with_type!($kind, $T, $body, Bool bool, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64)
    };
    ($kind:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $kind {
            $(semira::algebra::ScalarKind::$variant => {
                type $T = $type;
                $body
            })*
            other => unreachable!("no dtype stands for {other:?}"),
        }
    };
}

/// Whatever `numpy.dtype` takes. A narrower type stands for the next that there is.
#[derive(Clone, Copy)]
pub struct Dtype(pub ScalarKind);

impl<'a, 'py> FromPyObject<'a, 'py> for Dtype {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let dtype = PyArrayDescr::new(object.py(), object)?;
        Ok(Self(match (dtype.kind(), dtype.itemsize()) {
            (b'b', _) => ScalarKind::Bool,
            (b'i', _) => ScalarKind::I64,
            (b'u', ..=4) => ScalarKind::U32,
            (b'u', _) => ScalarKind::U64,
            (b'f', ..=4) => ScalarKind::F32,
            (b'f', 8) => ScalarKind::F64,
            _ => return Err(invalid(object.py(), &format!("the algebra cannot hold {dtype}"))),
        }))
    }
}

pub fn dtype_of(py: Python<'_>, kind: ScalarKind) -> Bound<'_, PyArrayDescr> {
    with_type!(kind, T => numpy::dtype::<T>(py))
}

/// The type that NumPy gives to arithmetic on these two.
pub fn promoted(a: ScalarKind, b: ScalarKind) -> ScalarKind {
    use ScalarKind::{Bool, F64, I64, U32, U64};
    match (a, b) {
        _ if a == b => a,
        (Bool, other) | (other, Bool) | (U32, other @ (I64 | U64)) | (other @ (I64 | U64), U32) => {
            other
        }
        _ => F64,
    }
}

/// Whatever `numpy.asarray` takes, as an array, with its kind.
pub fn array_of<'py>(
    values: &Bound<'py, PyAny>,
    dtype: Option<Dtype>,
) -> PyResult<(Bound<'py, PyAny>, ScalarKind)> {
    let array = values.py().import("numpy")?.call_method1("asarray", (values,))?;
    let Dtype(kind) = dtype.map_or_else(|| array.getattr("dtype")?.extract(), Ok)?;
    Ok((array, kind))
}

/// An array in C's order, converted as NumPy would. `what` names it for a message.
pub fn elements<'py, T: Stored>(
    array: &Bound<'py, PyAny>,
    dimensions: usize,
    what: &str,
) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    let py = array.py();
    let converted =
        py.import("numpy")?.call_method1("require", (array, numpy::dtype::<T>(py), "CAE"))?;
    if converted.getattr("ndim")?.extract::<usize>()? != dimensions {
        return Err(invalid(py, &format!("the {what} must have {dimensions} dimensions")));
    }
    converted.cast_into::<PyArrayDyn<T>>()?.extract()
}

/// A list of indices. NumPy's own conversion would wrap a negative one round.
pub fn indices(list: &Bound<PyAny>, what: &str) -> PyResult<Vec<u32>> {
    let (array, kind) = array_of(list, None)?;
    let numbers = elements::<i64>(&array, 1, what)?;
    let index = |&number: &i64| u32::try_from(number).ok().filter(|_| !kind.is_real());
    let indices = numbers.as_slice()?.iter().map(index).collect::<Option<_>>();
    indices.ok_or_else(|| {
        invalid(list.py(), &format!("the {what} must be whole numbers from 0 to 2^32 - 1"))
    })
}
