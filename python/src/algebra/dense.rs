//! The class `Dense`.

use super::Vector;
use super::expr::scalar;
use super::kinds::{Dtype, Stored, array_of, dtype_of, elements};
use super::semiring::Monoid;
use super::trace::Argument::Value;
use super::trace::{IN_ORDER, Traced};
use super::vector::kind_for;
use crate::calls::call;
use crate::devices::{Device, name_of};
use crate::errors::invalid;
use crate::{with_monoid, with_type};
use numpy::{PyArray1, PyArrayDescr, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use semira::Result;
use semira::algebra::ScalarKind;
use std::any::Any;

/// A value at every position of a `shape`, on one device: features, or many sources at once.
///
/// It never changes. Operations give a new one.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Dense {
    kind: ScalarKind,
    typed: Box<dyn Any + Send + Sync>,
}

impl<T: Stored> From<semira::Dense<T>> for Dense {
    fn from(dense: semira::Dense<T>) -> Self {
        Self { kind: T::OWN_KIND, typed: Box::new(dense) }
    }
}

impl Dense {
    pub fn kind(&self) -> ScalarKind {
        self.kind
    }

    fn own<T: Stored>(&self) -> &semira::Dense<T> {
        self.typed.downcast_ref().expect("the type is that of its kind")
    }

    /// A copy of its values, row after row.
    fn values(&self) -> Result<Vector> {
        with_type!(self.kind, T => self.own::<T>().values().copy().map(Vector::from))
    }

    /// Its shape, with other values.
    fn with_values<T: Stored>(&self, values: &Vector) -> Result<semira::Dense<T>> {
        let mut dense = semira::Dense::full(&values.context(), self.shape(), T::ZERO)?;
        dense.assign(&*values.cast_to()?).map(|()| dense)
    }

    fn with_any_values(&self, values: &Vector) -> Result<Self> {
        with_type!(values.kind(), T => self.with_values::<T>(values).map(Self::from))
    }

    /// Lends it as some type, which takes a copy only if it has another.
    pub fn with_type<T: Stored, R>(
        &self,
        work: impl FnOnce(&semira::Dense<T>) -> Result<R>,
    ) -> Result<R> {
        match self.typed.downcast_ref() {
            Some(same) => work(same),
            None => work(&self.with_values(&self.values()?)?),
        }
    }

    pub fn into_kind(self, kind: ScalarKind) -> Result<Self> {
        if kind == self.kind {
            Ok(self)
        } else {
            self.with_any_values(&self.values()?.into_kind(kind)?)
        }
    }

    fn reduced(&self, py: Python, monoid: &Monoid, by_row: bool) -> PyResult<Vector> {
        with_type!(self.kind, T => {
            let sum = monoid.on::<T>(py)?;
            let dense = self.own::<T>();
            call(py, || {
                with_monoid!(sum, [Plus], monoid => if by_row { dense.reduce_rows(monoid) } else { dense.reduce_columns(monoid) })
                    .map(Vector::from)
            })
        })
    }
}

#[pymethods]
impl Dense {
    /// A copy of an array of two dimensions.
    #[staticmethod]
    #[pyo3(signature = (values, dtype = None, *, device = Device::CPU))]
    fn from_numpy(
        py: Python,
        values: &Bound<PyAny>,
        dtype: Option<Dtype>,
        device: Device,
    ) -> PyResult<Self> {
        let (array, kind) = array_of(values, dtype)?;
        with_type!(kind, T => {
            let values = elements::<T>(&array, 2, "values")?;
            let shape = (values.shape()[0], values.shape()[1]);
            let values = values.as_slice()?;
            call(py, || semira::Dense::from_values(&device.0.open()?, shape, values).map(Self::from))
        })
    }

    /// This value at every position.
    #[staticmethod]
    #[pyo3(signature = (shape, value, dtype = None, *, device = Device::CPU))]
    fn full(
        py: Python,
        shape: (usize, usize),
        value: &Bound<PyAny>,
        dtype: Option<Dtype>,
        device: Device,
    ) -> PyResult<Self> {
        with_type!(kind_for(value, dtype)?, T => {
            let value = scalar::<T>(value)?;
            call(py, || semira::Dense::full(&device.0.open()?, shape, value).map(Self::from))
        })
    }

    /// The numbers of rows and of columns.
    #[getter]
    fn shape(&self) -> (usize, usize) {
        with_type!(self.kind, T => (self.own::<T>().rows(), self.own::<T>().columns()))
    }

    /// The type of the values.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> Bound<'py, PyArrayDescr> {
        dtype_of(py, self.kind)
    }

    /// The device that it is on.
    #[getter]
    fn device(&self) -> String {
        name_of(&with_type!(self.kind, T => self.own::<T>().context()))
    }

    /// A copy as an array of two dimensions.
    fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        with_type!(self.kind, T => {
            let values = call(py, || self.own::<T>().to_values())?;
            Ok(PyArray1::from_vec(py, values).reshape(self.shape())?.into_any())
        })
    }

    /// Applies `function(value)` to each value.
    fn map(&self, function: &Bound<PyAny>) -> PyResult<Self> {
        let traced = Traced::of(function, &[Value(self.kind)])?;
        let expr = traced.fitted(IN_ORDER, self.kind, traced.kind())?;
        call(function.py(), || self.with_any_values(&self.values()?.mapped_by(&expr)?))
    }

    /// Applies `combine(mine, theirs)` at each position.
    fn combine(&self, py: Python, other: &Self, combine: &Bound<PyAny>) -> PyResult<Self> {
        if self.shape() != other.shape() {
            return Err(invalid(
                py,
                &format!("the shapes {:?} and {:?} differ", self.shape(), other.shape()),
            ));
        }
        let (mine, theirs) = call(py, || Ok((self.values()?, other.values()?)))?;
        let combined = mine.intersect(&theirs, combine)?;
        call(py, || self.with_any_values(&combined))
    }

    /// Combines the values of each row.
    fn reduce_rows(&self, py: Python, monoid: &Monoid) -> PyResult<Vector> {
        self.reduced(py, monoid, true)
    }

    /// Combines the values of each column.
    fn reduce_columns(&self, py: Python, monoid: &Monoid) -> PyResult<Vector> {
        self.reduced(py, monoid, false)
    }

    fn __repr__(&self, py: Python) -> String {
        format!("Dense({:?}, {}, device={:?})", self.shape(), self.dtype(py), self.device())
    }
}
