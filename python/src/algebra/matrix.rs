//! The class `Matrix`.

use super::Vector;
use super::dense::Dense;
use super::expr::scalar;
use super::kinds::{self, Dtype, Stored, array_of, dtype_of, elements, promoted};
use super::mask::Mask;
use super::products::Ring;
use super::semiring::{Monoid, Semiring};
use super::trace::Argument::{self, Index, Value};
use super::trace::{IN_ORDER, Traced};
use super::vector::kind_for;
use crate::calls::call;
use crate::devices::{Device, name_of};
use crate::errors::invalid;
use crate::{with_monoid, with_type};
use numpy::{PyArray1, PyArrayDescr};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use semira::Result;
use semira::algebra::ScalarKind;
use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

type Typed = Box<dyn Any + Send + Sync>;

/// Values at some of the positions of a `shape`, on one device. An absent entry is not a zero.
///
/// A matrix never changes. Operations give a new one.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Matrix {
    stored: Arc<StoredMatrix>,
    /// Whether it stands for the transpose of what is stored, which a product need not build.
    pub is_transposed: bool,
}

struct StoredMatrix {
    kind: ScalarKind,
    typed: Typed,
    /// Its latest conversion to another type, which a loop of products would otherwise repeat.
    converted: Mutex<Option<Typed>>,
    /// Its structure as each type that a product has needed. Making one waits for the device.
    patterns: Mutex<Vec<Typed>>,
}

impl<T: Stored> From<semira::Matrix<T>> for Matrix {
    fn from(matrix: semira::Matrix<T>) -> Self {
        let stored = StoredMatrix {
            kind: T::OWN_KIND,
            typed: Box::new(matrix),
            converted: Mutex::default(),
            patterns: Mutex::default(),
        };
        Self { stored: stored.into(), is_transposed: false }
    }
}

type Arrays<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>);

impl Matrix {
    pub fn kind(&self) -> ScalarKind {
        self.stored.kind
    }

    /// What is stored, whether or not this is its transpose.
    pub fn own<T: Stored>(&self) -> &semira::Matrix<T> {
        self.stored.typed.downcast_ref().expect("the type is that of its kind")
    }

    /// What is stored, as a product's operand. One whose values are not read need not be converted.
    pub fn factor<T: Stored>(&self, is_read: bool) -> Result<semira::Matrix<T>> {
        let as_wanted = |typed: &Typed| typed.downcast_ref::<semira::Matrix<T>>().cloned();
        let converted = || self.stored.converted.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_read {
            return self.pattern();
        }
        if let Some(known) =
            as_wanted(&self.stored.typed).or_else(|| as_wanted(converted().as_ref()?))
        {
            return Ok(known);
        }
        let matrix = with_type!(self.kind(), U => self.own::<U>().cast::<T>()?);
        *converted() = Some(Box::new(matrix.clone()));
        Ok(matrix)
    }

    fn pattern<T: Stored>(&self) -> Result<semira::Matrix<T>> {
        let patterns = || self.stored.patterns.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = patterns().iter().find_map(|typed| typed.downcast_ref().cloned()) {
            return Ok(known);
        }
        let pattern = with_type!(self.kind(), U => self.own::<U>().with_value(T::ZERO)?);
        patterns().push(Box::new(pattern.clone()));
        Ok(pattern)
    }

    /// Turns a form of what is stored the way that this matrix stands for.
    pub fn untransposed<T: Stored>(&self, stored: semira::Matrix<T>) -> Result<semira::Matrix<T>> {
        if self.is_transposed { stored.transpose() } else { Ok(stored) }
    }

    pub fn cast_to<T: Stored>(&self) -> Result<semira::Matrix<T>> {
        self.untransposed(self.factor(true)?)
    }

    fn into_kind(self, kind: ScalarKind) -> Result<Self> {
        with_type!(kind, T => self.cast_to::<T>().map(Self::from))
    }

    fn mask(&self, py: Python, is_by_value: bool) -> PyResult<Mask> {
        Ok(Mask::of_matrix(Py::new(py, self.astype(py, Dtype(self.kind()))?)?, is_by_value))
    }

    /// `places` says where the engine has each argument: the row, the column and the value are 0, 1 and 2.
    fn mapped(
        &self,
        function: &Bound<PyAny>,
        arguments: &[Argument],
        places: &[usize],
    ) -> PyResult<Self> {
        let traced = Traced::of(function, arguments)?;
        let expr = traced.fitted(places, self.kind(), traced.kind())?;
        call(function.py(), || {
            with_type!(self.kind(), T => with_type!(expr.kind(), U => {
                let term = expr.term::<U>()?;
                self.cast_to::<T>()?.map_indexed(|_, _, _| term).map(Self::from)
            }))
        })
    }

    fn selected(
        &self,
        test: &Bound<PyAny>,
        arguments: &[Argument],
        places: &[usize],
    ) -> PyResult<Self> {
        let expr = Traced::of(test, arguments)?.fitted(places, self.kind(), ScalarKind::Bool)?;
        call(test.py(), || {
            let term = expr.term()?;
            with_type!(self.kind(), T => self.cast_to::<T>()?.select(|_, _, _| term).map(Self::from))
        })
    }

    fn trace_keyed(&self, function: &Bound<PyAny>, keys: [&Vector; 2]) -> PyResult<Traced> {
        Traced::of(
            function,
            &[Index, Index, Value(self.kind()), Value(keys[0].kind()), Value(keys[1].kind())],
        )
    }
}

#[pymethods]
impl Matrix {
    /// A matrix with a value at each row and column that are listed. Repeated positions are an error,
    /// unless `merge(first, later)` combines them.
    #[staticmethod]
    #[pyo3(signature = (shape, rows, columns, values, dtype = None, *, merge = None, device = Device::CPU))]
    fn from_entries(
        shape: (usize, usize),
        rows: &Bound<PyAny>,
        columns: &Bound<PyAny>,
        values: &Bound<PyAny>,
        dtype: Option<Dtype>,
        merge: Option<&Bound<PyAny>>,
        device: Device,
    ) -> PyResult<Self> {
        let py = values.py();
        let rows = kinds::indices(rows, "rows")?;
        let columns = kinds::indices(columns, "columns")?;
        let (array, kind) = array_of(values, dtype)?;
        let merge = merge
            .map(|merge| Traced::of(merge, &[Value(kind); 2])?.fitted(IN_ORDER, kind, kind))
            .transpose()?;
        with_type!(kind, T => {
            let values = elements::<T>(&array, 1, "values")?;
            let values = values.as_slice()?;
            if values.len() != rows.len() || columns.len() != rows.len() {
                return Err(invalid(py, "there must be as many rows and columns as values"));
            }
            call(py, || {
                let entries: Vec<_> = (0..values.len()).map(|at| (rows[at], columns[at], values[at])).collect();
                let context = device.0.open()?;
                let matrix = match merge.map(|merge| merge.term::<T>()).transpose()? {
                    Some(term) => semira::Matrix::from_tuples(&context, shape, &entries, |_, _| term),
                    None => semira::Matrix::from_entries(&context, shape, &entries),
                };
                matrix.map(Self::from)
            })
        })
    }

    /// A copy of a SciPy sparse array. Repeated entries add up, and a stored zero is an entry.
    #[staticmethod]
    #[pyo3(signature = (array, *, device = Device::CPU))]
    fn from_scipy(py: Python, array: &Bound<PyAny>, device: Device) -> PyResult<Self> {
        let listed = array.call_method0("tocoo")?;
        let [rows, columns, values] = ["row", "col", "data"].map(|name| listed.getattr(name));
        let add = py.import("operator")?.getattr("add")?;
        Self::from_entries(
            listed.getattr("shape")?.extract()?,
            &rows?,
            &columns?,
            &values?,
            None,
            Some(&add),
            device,
        )
    }

    /// The numbers of rows and of columns.
    #[getter]
    fn shape(&self) -> (usize, usize) {
        let (rows, columns) =
            with_type!(self.kind(), T => (self.own::<T>().rows(), self.own::<T>().columns()));
        if self.is_transposed { (columns, rows) } else { (rows, columns) }
    }

    /// The type of the values.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> Bound<'py, PyArrayDescr> {
        dtype_of(py, self.kind())
    }

    /// The device that it is on.
    #[getter]
    fn device(&self) -> String {
        name_of(&with_type!(self.kind(), T => self.own::<T>().context()))
    }

    /// The transpose. It is built only if an operation needs it, and is then kept.
    #[getter(T)]
    fn transposed(&self) -> Self {
        Self { stored: self.stored.clone(), is_transposed: !self.is_transposed }
    }

    /// The mask of the positions that have an entry.
    #[getter]
    fn structure(&self, py: Python) -> PyResult<Mask> {
        self.mask(py, false)
    }

    /// The mask of the positions whose entry is neither zero nor false.
    #[getter]
    fn nonzero(&self, py: Python) -> PyResult<Mask> {
        self.mask(py, true)
    }

    /// The number of entries.
    pub fn count(&self) -> u64 {
        with_type!(self.kind(), T => self.own::<T>().count())
    }

    /// The row, the column and the value of each entry, as three arrays, by ascending positions.
    fn entries<'py>(&self, py: Python<'py>) -> PyResult<Arrays<'py>> {
        with_type!(self.kind(), T => {
            let (rows, columns, values): (Vec<_>, Vec<_>, Vec<_>) =
                call(py, || Ok(self.cast_to::<T>()?.entries()?.into_iter().collect()))?;
            let [rows, columns] = [rows, columns].map(|indices| PyArray1::from_vec(py, indices).into_any());
            Ok((rows, columns, PyArray1::from_vec(py, values).into_any()))
        })
    }

    /// A copy as SciPy's `csr_array`.
    fn to_scipy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (rows, columns, values) = self.entries(py)?;
        py.import("scipy.sparse")?
            .call_method1("csr_array", ((values, (rows, columns)), self.shape()))
    }

    fn __getitem__<'py>(
        &self,
        py: Python<'py>,
        position: (u32, u32),
    ) -> PyResult<Bound<'py, PyAny>> {
        let (row, column) = if self.is_transposed { (position.1, position.0) } else { position };
        with_type!(self.kind(), T => call(py, || self.own::<T>().get(row, column))?.into_bound_py_any(py))
    }

    /// The same in another type. To an integer it rounds toward zero and stops at the type's bounds.
    fn astype(&self, py: Python, dtype: Dtype) -> PyResult<Self> {
        call(py, || with_type!(dtype.0, T => self.cast_to::<T>().map(Self::from)))
    }

    /// A copy on another device.
    fn to(&self, py: Python, device: Device) -> PyResult<Self> {
        call(
            py,
            || with_type!(self.kind(), T => self.cast_to::<T>()?.to_context(&device.0.open()?).map(Self::from)),
        )
    }

    /// The same positions, all with this value. It takes no memory for each entry.
    #[pyo3(signature = (value, dtype = None))]
    fn with_value(&self, py: Python, value: &Bound<PyAny>, dtype: Option<Dtype>) -> PyResult<Self> {
        with_type!(kind_for(value, dtype)?, T => {
            let value = scalar::<T>(value)?;
            call(py, || self.untransposed(self.factor::<bool>(false)?)?.with_value(value).map(Self::from))
        })
    }

    /// The number of entries in each row, as a full vector of uint32.
    fn row_lengths(&self, py: Python) -> PyResult<Vector> {
        call(py, || self.untransposed(self.factor::<bool>(false)?)?.row_lengths().map(Vector::from))
    }

    /// The entries on the diagonal.
    fn diagonal(&self, py: Python) -> PyResult<Vector> {
        call(py, || with_type!(self.kind(), T => self.own::<T>().diagonal().map(Vector::from)))
    }

    /// The entries below the diagonal.
    fn lower_triangle(&self, py: Python) -> PyResult<Self> {
        call(
            py,
            || with_type!(self.kind(), T => self.cast_to::<T>()?.lower_triangle().map(Self::from)),
        )
    }

    /// The rows and the columns that two full vectors of uint32 list, in that order.
    fn submatrix(&self, py: Python, rows: &Vector, columns: &Vector) -> PyResult<Self> {
        let (rows, columns) = (rows.as_indices(py)?, columns.as_indices(py)?);
        call(
            py,
            || with_type!(self.kind(), T => self.cast_to::<T>()?.submatrix(rows, columns).map(Self::from)),
        )
    }

    /// Applies `function(value)` to each entry.
    fn map(&self, function: &Bound<PyAny>) -> PyResult<Self> {
        self.mapped(function, &[Value(self.kind())], &[2])
    }

    /// Applies `function(row, column, value)` to each entry.
    fn map_indexed(&self, function: &Bound<PyAny>) -> PyResult<Self> {
        self.mapped(function, &[Index, Index, Value(self.kind())], IN_ORDER)
    }

    /// The entries that pass `test(value)`.
    fn select(&self, test: &Bound<PyAny>) -> PyResult<Self> {
        self.selected(test, &[Value(self.kind())], &[2])
    }

    /// The entries that pass `test(row, column, value)`.
    fn select_indexed(&self, test: &Bound<PyAny>) -> PyResult<Self> {
        self.selected(test, &[Index, Index, Value(self.kind())], IN_ORDER)
    }

    /// Applies `function(row, column, value, row_keys[row], column_keys[column])` to each entry that has
    /// both keys.
    fn map_by_key(
        &self,
        row_keys: &Vector,
        column_keys: &Vector,
        function: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let traced = self.trace_keyed(function, [row_keys, column_keys])?;
        let kind =
            traced.kind_of_values().map_or(traced.kind(), |values| promoted(values, traced.kind()));
        let expr = traced.fitted(IN_ORDER, kind, kind)?;
        call(function.py(), || {
            with_type!(kind, T => {
                let term = expr.term::<T>()?;
                let matrix = self.untransposed(self.factor::<T>(traced.reads(2))?)?;
                let mapped = matrix.map_by_key(&*row_keys.cast_to::<T>()?, &*column_keys.cast_to::<T>()?, |_, _, _, _, _| term)?;
                Self::from(mapped).into_kind(traced.kind())
            })
        })
    }

    /// The entries that have both keys and pass `test(row, column, value, row_keys[row], column_keys[column])`.
    fn select_by_key(
        &self,
        row_keys: &Vector,
        column_keys: &Vector,
        test: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let traced = self.trace_keyed(test, [row_keys, column_keys])?;
        let kind = promoted(traced.kind_of_values().unwrap_or(self.kind()), self.kind());
        let expr = traced.fitted(IN_ORDER, kind, ScalarKind::Bool)?;
        call(test.py(), || {
            let term = expr.term()?;
            with_type!(kind, T => {
                let matrix = self.cast_to::<T>()?;
                let kept = matrix.select_by_key(&*row_keys.cast_to::<T>()?, &*column_keys.cast_to::<T>()?, |_, _, _, _, _| term)?;
                Self::from(kept).into_kind(self.kind())
            })
        })
    }

    /// The entries that a mask allows.
    fn masked(&self, py: Python, mask: &Mask) -> PyResult<Self> {
        let mask = mask.for_matrix()?;
        call(py, || {
            with_type!(self.kind(), T => {
                let source = self.cast_to::<T>()?;
                let mut out = semira::Matrix::new(&source.context(), self.shape())?;
                out.masked(mask).replace().assign(&source).map(|()| out.into())
            })
        })
    }

    /// Has an entry where either matrix has one, and `combine(mine, theirs)` where both have.
    fn union(&self, other: &Self, combine: &Bound<PyAny>) -> PyResult<Self> {
        let traced = Traced::of(combine, &[Value(self.kind()), Value(other.kind())])?;
        let kind = traced.kind_beside(promoted(self.kind(), other.kind()));
        let expr = traced.fitted(IN_ORDER, kind, kind)?;
        call(combine.py(), || {
            with_type!(kind, T => {
                let term = expr.term::<T>()?;
                self.cast_to::<T>()?.union(&other.cast_to()?, |_, _| term).map(Self::from)
            })
        })
    }

    /// Has `combine(mine, theirs)` where both matrices have an entry.
    fn intersect(&self, other: &Self, combine: &Bound<PyAny>) -> PyResult<Self> {
        let traced = Traced::of(combine, &[Value(self.kind()), Value(other.kind())])?;
        let kind =
            traced.kind_of_values().map_or(traced.kind(), |values| promoted(values, traced.kind()));
        let expr = traced.fitted(IN_ORDER, kind, kind)?;
        call(combine.py(), || {
            with_type!(kind, T => {
                let term = expr.term::<T>()?;
                let left = self.untransposed(self.factor::<T>(traced.reads(0))?)?;
                let right = other.untransposed(other.factor::<T>(traced.reads(1))?)?;
                Self::from(left.intersect(&right, |_, _| term)?).into_kind(traced.kind())
            })
        })
    }

    /// Combines all values into one. Without any, it gives the monoid's identity.
    fn reduce<'py>(&self, py: Python<'py>, monoid: &Monoid) -> PyResult<Bound<'py, PyAny>> {
        with_type!(self.kind(), T => {
            let sum = monoid.on::<T>(py)?;
            call(py, || with_monoid!(sum, [Plus, Min, Max], monoid => self.own::<T>().reduce(monoid)))?.into_bound_py_any(py)
        })
    }

    /// Combines the values of each row that has any. For the columns, take those of `T`.
    fn reduce_rows(&self, py: Python, monoid: &Monoid) -> PyResult<Vector> {
        with_type!(self.kind(), T => {
            let sum = monoid.on::<T>(py)?;
            call(py, || {
                let matrix = self.cast_to::<T>()?;
                let mut out = semira::Vector::new(&matrix.context(), matrix.rows())?;
                with_monoid!(sum, [Plus], monoid => out.reduce_rows(monoid, &matrix))?;
                Ok(out.into())
            })
        })
    }

    /// This matrix times a vector: entry `i` adds `multiply(self[i, j], vector[j])` over every `j`. Only
    /// what `mask` allows is computed.
    #[pyo3(signature = (semiring, vector, *, mask = None))]
    fn mxv(
        &self,
        py: Python,
        semiring: &Semiring,
        vector: &Vector,
        mask: Option<&Mask>,
    ) -> PyResult<Vector> {
        vector.product(py, semiring, self, true, mask)
    }

    /// This matrix times another. Only what `mask` allows is computed.
    #[pyo3(signature = (semiring, other, *, mask = None))]
    fn mxm(
        &self,
        py: Python,
        semiring: &Semiring,
        other: &Self,
        mask: Option<&Mask>,
    ) -> PyResult<Self> {
        let multiply = semiring.multiply(py, [self.kind(), other.kind()], false, None)?;
        let mask = mask.map(Mask::for_matrix).transpose()?;
        with_type!(multiply.expr.kind(), T => {
            let ring = Ring { sum: semiring.add.get().on::<T>(py)?, multiply: &multiply.expr };
            call(py, || {
                let left = self.untransposed(self.factor(multiply.expr.reads(0))?)?;
                let right = other.factor(multiply.expr.reads(1))?;
                let right = if other.is_transposed { right.t() } else { (&right).into() };
                Self::from(ring.mxm(&left, right, other.shape().1, mask)?).into_kind(multiply.result)
            })
        })
    }

    /// This matrix times a dense one. A row without entries gives the monoid's identity.
    fn mxd(&self, py: Python, semiring: &Semiring, dense: &Dense) -> PyResult<Dense> {
        let multiply = semiring.multiply(py, [self.kind(), dense.kind()], false, None)?;
        with_type!(multiply.expr.kind(), T => {
            let ring = Ring { sum: semiring.add.get().on::<T>(py)?, multiply: &multiply.expr };
            call(py, || {
                let left = self.untransposed(self.factor(multiply.expr.reads(0))?)?;
                let product = dense.with_type(|right| ring.times_dense((&left).into(), right))?;
                Dense::from(product).into_kind(multiply.result)
            })
        })
    }

    fn __repr__(&self, py: Python) -> String {
        format!(
            "Matrix({:?}, {} entries of {}, device={:?})",
            self.shape(),
            self.count(),
            self.dtype(py),
            self.device()
        )
    }
}
