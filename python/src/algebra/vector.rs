//! The class `Vector`.

use super::Matrix;
use super::expr::{Operand, scalar};
use super::kinds::{self, Dtype, Stored, array_of, dtype_of, elements, promoted};
use super::mask::{Held, Mask};
use super::semiring::{Monoid, Semiring};
use super::trace::Argument::{self, Index, Value};
use super::trace::{IN_ORDER, Traced};
use crate::calls::{call, call_on};
use crate::devices::{Device, name_of};
use crate::errors::invalid;
use crate::{with_monoid, with_type};
use numpy::{PyArray1, PyArrayDescr};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use semira::algebra::{RuntimeExpr, ScalarKind};
use semira::{Context, Elementwise, Result};
use std::any::Any;
use std::ops::Deref;

/// Values at some of the indices from 0 to `size`, on one device. An absent entry is not a zero.
///
/// Operations give a new vector. Only `assign`, and setting or deleting an entry, change one.
#[pyclass(module = "semira.algebra")]
pub struct Vector {
    kind: ScalarKind,
    typed: Box<dyn Any + Send + Sync>,
}

impl<T: Stored> From<semira::Vector<T>> for Vector {
    fn from(vector: semira::Vector<T>) -> Self {
        Self { kind: T::OWN_KIND, typed: Box::new(vector) }
    }
}

/// A vector as some type, which is a copy only if it had another.
pub enum Converted<'a, T> {
    Own(&'a semira::Vector<T>),
    Copy(semira::Vector<T>),
}

impl<T> Deref for Converted<'_, T> {
    type Target = semira::Vector<T>;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Own(vector) => vector,
            Self::Copy(vector) => vector,
        }
    }
}

impl Vector {
    pub fn kind(&self) -> ScalarKind {
        self.kind
    }

    pub fn context(&self) -> Context {
        with_type!(self.kind, T => self.own::<T>().context())
    }

    pub fn own<T: Stored>(&self) -> &semira::Vector<T> {
        self.typed.downcast_ref().expect("the type is that of its kind")
    }

    fn own_mut<T: Stored>(&mut self) -> &mut semira::Vector<T> {
        self.typed.downcast_mut().expect("the type is that of its kind")
    }

    pub fn cast_to<T: Stored>(&self) -> Result<Converted<'_, T>> {
        Ok(match self.typed.downcast_ref() {
            Some(same) => Converted::Own(same),
            None => {
                Converted::Copy(with_type!(self.kind, U => self.own::<U>().cast().to_vector()?))
            }
        })
    }

    pub fn into_kind(self, kind: ScalarKind) -> Result<Self> {
        if kind == self.kind { Ok(self) } else { self.copy_as(kind) }
    }

    fn copy_as(&self, kind: ScalarKind) -> Result<Self> {
        with_type!(kind, T => self.owned::<T>().map(Self::from))
    }

    pub fn owned<T: Stored>(&self) -> Result<semira::Vector<T>> {
        match self.cast_to()? {
            Converted::Own(vector) => vector.copy(),
            Converted::Copy(vector) => Ok(vector),
        }
    }

    /// For a pass over the vector.
    fn call<R: Send>(&self, py: Python, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
        call_on(py, self.size() as u64, work)
    }

    /// An operand, which is copied if it is the vector that is being written.
    pub fn apart_from<'py>(
        this: &Bound<'py, Self>,
        destination: Option<&Bound<'py, Self>>,
    ) -> PyResult<PyRef<'py, Self>> {
        match destination.is_some_and(|destination| destination.is(this)) {
            true => Ok(Bound::new(this.py(), this.try_borrow()?.copy(this.py())?)?.try_borrow()?),
            false => Ok(this.try_borrow()?),
        }
    }

    fn mapped(&self, function: &Bound<PyAny>, arguments: &[Argument]) -> PyResult<Self> {
        let traced = Traced::of(function, arguments)?;
        let expr = traced.fitted(IN_ORDER, self.kind, traced.kind())?;
        self.call(function.py(), || self.mapped_by(&expr))
    }

    pub fn mapped_by(&self, expr: &RuntimeExpr) -> Result<Self> {
        with_type!(self.kind, T => with_type!(expr.kind(), U => {
            let term = expr.term::<U>()?;
            self.own::<T>().map(|_| term).to_vector().map(Self::from)
        }))
    }

    fn selected(&self, test: &Bound<PyAny>, arguments: &[Argument]) -> PyResult<Self> {
        let expr = Traced::of(test, arguments)?.fitted(IN_ORDER, self.kind, ScalarKind::Bool)?;
        self.call(test.py(), || {
            let term = expr.term()?;
            with_type!(self.kind, T => self.own::<T>().select(|_| term).to_vector().map(Self::from))
        })
    }
}

/// What `assign` writes.
enum Source<'a, T> {
    Value(T),
    Vector(&'a Vector),
}

impl<T: Stored> Source<'_, T> {
    fn write(&self, target: semira::Target<T, impl semira::WriteMode<T>>) -> Result<()> {
        match self {
            Self::Value(value) => target.fill(*value),
            Self::Vector(vector) => target.assign(&*vector.cast_to()?),
        }
    }
}

/// The type of a plain value, unless one is given.
pub fn kind_for(value: &Bound<PyAny>, dtype: Option<Dtype>) -> PyResult<ScalarKind> {
    Ok(match dtype {
        Some(Dtype(kind)) => kind,
        None => value.extract::<Operand>()?.kind(),
    })
}

#[pymethods]
impl Vector {
    /// A vector without entries.
    #[new]
    #[pyo3(signature = (size, dtype = Dtype(ScalarKind::F64), *, device = Device::CPU))]
    fn new(py: Python, size: usize, dtype: Dtype, device: Device) -> PyResult<Self> {
        call_on(
            py,
            size as u64,
            || with_type!(dtype.0, T => semira::Vector::<T>::new(&device.0.open()?, size).map(Self::from)),
        )
    }

    /// A vector with this value at every index.
    #[staticmethod]
    #[pyo3(signature = (size, value, dtype = None, *, device = Device::CPU))]
    fn full(
        py: Python,
        size: usize,
        value: &Bound<PyAny>,
        dtype: Option<Dtype>,
        device: Device,
    ) -> PyResult<Self> {
        with_type!(kind_for(value, dtype)?, T => {
            let value = scalar::<T>(value)?;
            call_on(py, size as u64, || semira::Vector::full(&device.0.open()?, size, value).map(Self::from))
        })
    }

    /// The vector that has each index as its value, in uint32.
    #[staticmethod]
    #[pyo3(signature = (size, *, device = Device::CPU))]
    fn indices(py: Python, size: usize, device: Device) -> PyResult<Self> {
        call_on(py, size as u64, || {
            semira::Vector::indices(&device.0.open()?, size).map(Self::from)
        })
    }

    /// A vector with an entry for each of these values.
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
            let values = elements::<T>(&array, 1, "values")?;
            let values = values.as_slice()?;
            call(py, || semira::Vector::from_values(&device.0.open()?, values).map(Self::from))
        })
    }

    /// A vector with a value at each of these indices, none of which may repeat.
    #[staticmethod]
    #[pyo3(signature = (size, indices, values, dtype = None, *, device = Device::CPU))]
    fn from_entries(
        py: Python,
        size: usize,
        indices: &Bound<PyAny>,
        values: &Bound<PyAny>,
        dtype: Option<Dtype>,
        device: Device,
    ) -> PyResult<Self> {
        let indices = kinds::indices(indices, "indices")?;
        let (array, kind) = array_of(values, dtype)?;
        with_type!(kind, T => {
            let values = elements::<T>(&array, 1, "values")?.as_slice()?.to_vec();
            if values.len() != indices.len() {
                return Err(invalid(py, "there must be a value for each index"));
            }
            let entries: Vec<_> = indices.into_iter().zip(values).collect();
            call(py, || semira::Vector::from_entries(&device.0.open()?, size, &entries).map(Self::from))
        })
    }

    /// The number of indices, present or not.
    #[getter]
    pub fn size(&self) -> usize {
        with_type!(self.kind, T => self.own::<T>().dimension())
    }

    /// The type of the values.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> Bound<'py, PyArrayDescr> {
        dtype_of(py, self.kind)
    }

    /// The device that it is on.
    #[getter]
    fn device(&self) -> String {
        name_of(&self.context())
    }

    /// The mask of the indices that have an entry.
    #[getter]
    fn structure(this: Py<Self>) -> Mask {
        Mask::of_vector(this, false)
    }

    /// The mask of the indices whose entry is neither zero nor false.
    #[getter]
    fn nonzero(this: Py<Self>) -> Mask {
        Mask::of_vector(this, true)
    }

    /// The number of entries. It waits for the device.
    fn count(&self, py: Python) -> PyResult<u64> {
        self.call(py, || with_type!(self.kind, T => self.own::<T>().count()))
    }

    /// The indices that have an entry, in ascending order, and their values.
    fn entries<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyArray1<u32>>, Bound<'py, PyAny>)> {
        with_type!(self.kind, T => {
            let (indices, values) = call(py, || Ok(self.own::<T>().read()?.entries().unzip()))?;
            Ok((PyArray1::from_vec(py, indices), PyArray1::<T>::from_vec(py, values).into_any()))
        })
    }

    /// An array of every index, with `fill` where there is no entry.
    #[pyo3(signature = (fill = None))]
    fn to_numpy<'py>(
        &self,
        py: Python<'py>,
        fill: Option<&Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        with_type!(self.kind, T => {
            let fill = fill.map(scalar::<T>).transpose()?;
            let values = call(py, || {
                let entries = self.own::<T>().read()?;
                Ok((0..self.size() as u32).map(|index| entries.get(index).or(fill)).collect::<Option<Vec<_>>>())
            })?;
            let values = values.ok_or_else(|| invalid(py, "some indices have no entry; say what to fill in"))?;
            Ok(PyArray1::from_vec(py, values).into_any())
        })
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: u32) -> PyResult<Bound<'py, PyAny>> {
        with_type!(self.kind, T => self.call(py, || self.own::<T>().get(index))?.into_bound_py_any(py))
    }

    fn __setitem__(&mut self, py: Python, index: u32, value: &Bound<PyAny>) -> PyResult<()> {
        with_type!(self.kind, T => {
            let value = scalar::<T>(value)?;
            call(py, || self.own_mut().set(index, value))
        })
    }

    fn __delitem__(&mut self, py: Python, index: u32) -> PyResult<()> {
        call(py, || with_type!(self.kind, T => self.own_mut::<T>().remove(index)))
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err("a vector is neither true nor false; ask for its count()"))
    }

    /// A copy.
    fn copy(&self, py: Python) -> PyResult<Self> {
        self.call(py, || self.copy_as(self.kind))
    }

    /// A copy in another type. To an integer it rounds toward zero and stops at the type's bounds.
    fn astype(&self, py: Python, dtype: Dtype) -> PyResult<Self> {
        self.call(py, || self.copy_as(dtype.0))
    }

    /// A copy on another device.
    fn to(&self, py: Python, device: Device) -> PyResult<Self> {
        call(
            py,
            || with_type!(self.kind, T => self.own::<T>().to_context(&device.0.open()?).map(Self::from)),
        )
    }

    /// Applies `function(value)` to each entry.
    fn map(&self, function: &Bound<PyAny>) -> PyResult<Self> {
        self.mapped(function, &[Value(self.kind)])
    }

    /// Applies `function(value, index)` to each entry.
    fn map_indexed(&self, function: &Bound<PyAny>) -> PyResult<Self> {
        self.mapped(function, &[Value(self.kind), Index])
    }

    /// The entries that pass `test(value)`.
    fn select(&self, test: &Bound<PyAny>) -> PyResult<Self> {
        self.selected(test, &[Value(self.kind)])
    }

    /// The entries that pass `test(value, index)`.
    fn select_indexed(&self, test: &Bound<PyAny>) -> PyResult<Self> {
        self.selected(test, &[Value(self.kind), Index])
    }

    /// The entries that a mask allows.
    fn masked(&self, py: Python, mask: &Mask) -> PyResult<Self> {
        let held = mask.hold(py, None)?;
        let mask = held.get();
        self.call(py, || {
            with_type!(self.kind, T => {
                let mut out = semira::Vector::new(&self.context(), self.size())?;
                out.masked(mask).replace().assign(self.own::<T>()).map(|()| out.into())
            })
        })
    }

    /// Has an entry where either vector has one, and `combine(mine, theirs)` where both have.
    fn union(&self, other: &Self, combine: &Bound<PyAny>) -> PyResult<Self> {
        let traced = Traced::of(combine, &[Value(self.kind), Value(other.kind)])?;
        let kind = traced.kind_beside(promoted(self.kind, other.kind));
        let expr = traced.fitted(IN_ORDER, kind, kind)?;
        self.call(combine.py(), || {
            with_type!(kind, T => {
                let term = expr.term::<T>()?;
                (*self.cast_to::<T>()?).union(&*other.cast_to()?, |_, _| term).to_vector().map(Self::from)
            })
        })
    }

    /// Has `combine(mine, theirs)` where both vectors have an entry.
    pub fn intersect(&self, other: &Self, combine: &Bound<PyAny>) -> PyResult<Self> {
        let traced = Traced::of(combine, &[Value(self.kind), Value(other.kind)])?;
        let kind = traced.kind_of_values().unwrap_or(self.kind);
        let expr = traced.fitted(IN_ORDER, kind, traced.kind())?;
        self.call(combine.py(), || {
            with_type!(kind, T => with_type!(expr.kind(), U => {
                let term = expr.term::<U>()?;
                (*self.cast_to::<T>()?).intersect(&*other.cast_to::<T>()?, |_, _| term).to_vector().map(Self::from)
            }))
        })
    }

    /// Combines all values into one. Without any, it gives the monoid's identity.
    pub fn reduce<'py>(&self, py: Python<'py>, monoid: &Monoid) -> PyResult<Bound<'py, PyAny>> {
        with_type!(self.kind, T => {
            let sum = monoid.on::<T>(py)?;
            self.call(py, || with_monoid!(sum, [Plus, Min, Max], monoid => self.own::<T>().reduce(monoid)))?.into_bound_py_any(py)
        })
    }

    /// Takes each value as an index, and gives the entry that `table` has there, if it has one.
    fn look_up(&self, py: Python, table: &Self) -> PyResult<Self> {
        let indices = self.as_indices(py)?;
        self.call(py,
            || with_type!(table.kind, T => indices.look_up(table.own::<T>()).to_vector().map(Self::from)),
        )
    }

    /// A vector of `size` that has each value at the index beside it. The monoid combines those that meet.
    fn scatter(&self, py: Python, monoid: &Monoid, indices: &Self, size: usize) -> PyResult<Self> {
        let indices = indices.as_indices(py)?;
        with_type!(self.kind, T => {
            let sum = monoid.on::<T>(py)?;
            call(py, || {
                let mut out = semira::Vector::new(&self.context(), size)?;
                with_monoid!(sum, [Plus, Min, Max], monoid => out.scatter(monoid, self.own::<T>(), indices))?;
                Ok(out.into())
            })
        })
    }

    /// Writes a vector, or one value at every index, into this vector and its type.
    ///
    /// What `mask` excludes stays as it was, or with `replace` is removed. With `accumulate`, an index
    /// that has an entry gets `accumulate(old, new)`, or keeps it if there is no new one.
    #[pyo3(signature = (source, *, mask = None, replace = false, accumulate = None))]
    fn assign<'py>(
        this: &Bound<'py, Self>,
        source: &Bound<'py, PyAny>,
        mask: Option<&Mask>,
        replace: bool,
        accumulate: Option<&Bound<PyAny>>,
    ) -> PyResult<()> {
        let py = this.py();
        let kind = this.try_borrow()?.kind;
        let fitted =
            |function| Traced::of(function, &[Value(kind); 2])?.fitted(IN_ORDER, kind, kind);
        let accumulate = accumulate.map(fitted).transpose()?;
        let vector =
            source.cast().ok().map(|vector| Self::apart_from(vector, Some(this))).transpose()?;
        let held = mask.map(|mask| mask.hold(py, Some(this))).transpose()?;
        let mask = held.as_ref().map(Held::get);
        let out = &mut *this.try_borrow_mut()?;
        with_type!(kind, T => {
            let source = match &vector {
                Some(vector) => Source::Vector(vector),
                None => Source::Value(scalar::<T>(source)?),
            };
            call_on(py, out.size() as u64, || {
                let target = mask.into_iter().fold(out.own_mut().target(), semira::Target::masked);
                let target = if replace { target.replace() } else { target };
                match accumulate.map(|expr| expr.term::<T>()).transpose()? {
                    Some(term) => source.write(target.accumulate(|_, _| term)),
                    None => source.write(target),
                }
            })
        })
    }

    /// This vector times a matrix: entry `j` adds `multiply(self[i], matrix[i, j])` over every `i`. On an
    /// adjacency matrix it follows the edges forwards. Only what `mask` allows is computed.
    #[pyo3(signature = (semiring, matrix, *, mask = None))]
    fn vxm(
        &self,
        py: Python,
        semiring: &Semiring,
        matrix: &Matrix,
        mask: Option<&Mask>,
    ) -> PyResult<Self> {
        self.product(py, semiring, matrix, false, mask)
    }

    /// Starts from these entries, and accumulates products until none improves a value. The monoid is a
    /// minimum or a maximum, and a better operand must never give a worse product.
    #[pyo3(signature = (semiring, matrix, *, max_rounds = None))]
    fn relax(
        &self,
        py: Python,
        semiring: &Semiring,
        matrix: &Matrix,
        max_rounds: Option<u64>,
    ) -> PyResult<Self> {
        self.fixpoint(py, semiring, matrix, max_rounds, true)
    }

    /// Starts from these entries, and gives each other index the first round's product that reaches it.
    #[pyo3(signature = (semiring, matrix, *, max_rounds = None))]
    fn visit(
        &self,
        py: Python,
        semiring: &Semiring,
        matrix: &Matrix,
        max_rounds: Option<u64>,
    ) -> PyResult<Self> {
        self.fixpoint(py, semiring, matrix, max_rounds, false)
    }

    /// The round in which a visit from these indices reaches each one, from 0, in uint32.
    #[pyo3(signature = (matrix, *, max_rounds = None))]
    fn levels(&self, py: Python, matrix: &Matrix, max_rounds: Option<u64>) -> PyResult<Self> {
        call(py, || {
            let mut frontier = self.owned::<u32>()?;
            let mut levels = semira::Vector::new(&self.context(), self.size())?;
            let fixpoint = max_rounds
                .into_iter()
                .fold(levels.fixpoint(&mut frontier), semira::Fixpoint::max_rounds);
            fixpoint.visit_numbering(0, &matrix.untransposed(matrix.factor::<bool>(false)?)?)?;
            Ok(levels.into())
        })
    }

    /// Takes these uint32 values as counts. An index fires once its count has fallen to `threshold`, and
    /// lowers its neighbours' by one. It gives the round in which each fires, and the counts that are left.
    #[pyo3(signature = (matrix, threshold = 0))]
    fn peel(&self, py: Python, matrix: &Matrix, threshold: u32) -> PyResult<(Self, Self)> {
        let counts = self.as_indices(py)?;
        call(py, || {
            let mut counts = counts.copy()?;
            let mut rounds = semira::Vector::new(&self.context(), self.size())?;
            rounds
                .peel(&mut counts, threshold)
                .numbering(0, &matrix.untransposed(matrix.factor::<bool>(false)?)?)?;
            Ok((rounds.into(), counts.into()))
        })
    }

    fn __repr__(&self, py: Python) -> String {
        format!("Vector({}, {}, device={:?})", self.size(), self.dtype(py), self.device())
    }
}

impl Vector {
    pub fn as_indices(&self, py: Python) -> PyResult<&semira::Vector<u32>> {
        let refusal = || invalid(py, "indices and counts must be uint32; convert them with astype");
        self.typed.downcast_ref().ok_or_else(refusal)
    }
}
