//! Ids and other values, between Python and the engine.

use crate::errors::invalid;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString, PyTuple};
use semira::analysis::Value;
use semira::{Side, VertexId};

/// An id is an integer or a string, and on a side it is a pair such as `("source", 7)`. Anything else
/// finds the label that `str` makes of it.
pub struct Id(pub VertexId);

impl<'a, 'py> FromPyObject<'a, 'py> for Id {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(label) = object.cast::<PyString>() {
            return Ok(Self(label.to_str()?.into()));
        }
        if let Ok(number) = object.extract::<u64>() {
            return Ok(Self(number.into()));
        }
        if let Ok((side, Self(id))) = object.extract::<(String, Self)>()
            && let Some(side) =
                [Side::Source, Side::Target].into_iter().find(|own| own.name() == side)
        {
            return Ok(Self(id.on(side)));
        }
        Ok(Self(object.str()?.to_str()?.into()))
    }
}

pub fn id_to_python<'py>(py: Python<'py>, id: &VertexId) -> PyResult<Bound<'py, PyAny>> {
    let plain = match id.as_text() {
        Some(label) => label.into_bound_py_any(py)?,
        None => id.as_number().into_bound_py_any(py)?,
    };
    match id.side() {
        Some(side) => (side.name(), plain).into_bound_py_any(py),
        None => Ok(plain),
    }
}

pub fn ids_to_python<'py>(
    py: Python<'py>,
    ids: impl IntoIterator<Item = VertexId>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    ids.into_iter().map(|id| id_to_python(py, &id)).collect()
}

pub fn value_to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Absent => Ok(py.None().into_bound(py)),
        Value::Flag(flag) => flag.into_bound_py_any(py),
        Value::Integer(integer) => match i64::try_from(*integer) {
            Ok(small) => small.into_bound_py_any(py),
            Err(_) => integer.into_bound_py_any(py),
        },
        Value::Real(real) => real.into_bound_py_any(py),
        Value::Vertex(id) => id_to_python(py, id),
        Value::Vertices(ids) => ids_to_python(py, ids.iter().cloned())?.into_bound_py_any(py),
        other => other.to_string().into_bound_py_any(py),
    }
}

/// One id, or any iterable of them. A tuple is one id if it names a side, or if `is_vertex` takes it.
pub fn ids_in(
    object: &Bound<PyAny>,
    is_vertex: impl Fn(&VertexId) -> bool,
) -> PyResult<Vec<VertexId>> {
    if object.is_instance_of::<PyTuple>() {
        let Id(id) = object.extract()?;
        if id.side().is_some() || is_vertex(&id) {
            return Ok(vec![id]);
        }
    }
    // Asking a number for what it lacks would make an exception, which takes a microsecond.
    if object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyInt>()
        || !object.hasattr(pyo3::intern!(object.py(), "__iter__"))?
    {
        return Ok(vec![object.extract::<Id>()?.0]);
    }
    object.try_iter()?.map(|id| Ok(id?.extract::<Id>()?.0)).collect()
}

pub fn pairs_in(object: &Bound<PyAny>) -> PyResult<Vec<(VertexId, VertexId)>> {
    let pair = |pair: Bound<PyAny>| {
        let refusal = || invalid(object.py(), &format!("{pair:?} is not a pair of vertices"));
        let ends = pair
            .try_iter()
            .ok()
            .filter(|_| !pair.is_instance_of::<PyString>())
            .ok_or_else(refusal)?;
        let ends = ends.map(|end| end?.extract()).collect::<PyResult<Vec<Id>>>()?;
        let [Id(source), Id(target)] = ends.try_into().map_err(|_| refusal())?;
        Ok((source, target))
    };
    let rows = object.py().import("semira._columns")?.call_method1("rows_of", (object,))?;
    rows.try_iter()?.map(|item| pair(item?)).collect()
}
