//! An algorithm's answer, lent to NumPy and to Arrow.

use crate::calls::call;
use crate::errors::invalid;
use crate::graph::Graph;
use crate::values::value_to_python;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use numpy::ndarray::ArrayView1;
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};
use semira::analysis::{self, TableColumn, Values};

#[pyclass(frozen, module = "semira._native")]
pub struct Table {
    #[pyo3(get)]
    graph: Py<Graph>,
    table: analysis::Table,
    #[pyo3(get)]
    device: String,
}

/// An array that reads a slice of the table, and keeps the table alive.
fn lent<'py, T: Element>(table: &Bound<'py, Table>, values: &[T]) -> Bound<'py, PyAny> {
    // SAFETY: the slice is the table's, which is frozen, and the array holds the table.
    let array =
        unsafe { PyArray1::borrow_from_array(&ArrayView1::from(values), table.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    array.into_any()
}

impl Table {
    pub fn new(graph: Py<Graph>, table: analysis::Table, device: String) -> Self {
        Self { graph, table, device }
    }

    fn column(&self, py: Python, index: usize) -> PyResult<&TableColumn> {
        self.table.columns().get(index).ok_or_else(|| invalid(py, "the table has no such column"))
    }
}

#[pymethods]
impl Table {
    #[getter]
    fn rows(&self) -> usize {
        self.table.rows()
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.table.columns().iter().map(TableColumn::name).collect()
    }

    #[getter]
    fn key_count(&self) -> usize {
        self.table.keys().len()
    }

    #[getter]
    fn ignores_directions(&self) -> bool {
        self.table.ignores_directions()
    }

    fn figures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let figures = PyDict::new(py);
        for (name, value) in self.table.figures() {
            figures.set_item(name, value_to_python(py, value)?)?;
        }
        Ok(figures)
    }

    fn cell<'py>(&self, py: Python<'py>, column: usize, row: usize) -> PyResult<Bound<'py, PyAny>> {
        value_to_python(py, &self.column(py, column)?.get(row))
    }

    fn holds_vertices(&self, py: Python, column: usize) -> PyResult<bool> {
        Ok(matches!(self.column(py, column)?.values(), Values::Vertices(_)))
    }

    /// A column's numbers, which for vertices are positions, and which rows have one unless all do.
    fn arrays<'py>(
        this: &Bound<'py, Self>,
        column: usize,
    ) -> PyResult<(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>)> {
        let column = this.get().column(this.py(), column)?;
        let values = match column.values() {
            Values::U32(values) | Values::Vertices(values) => lent(this, values),
            Values::U64(values) => lent(this, values),
            Values::I64(values) => lent(this, values),
            Values::F64(values) => lent(this, values),
            _ => return Err(invalid(this.py(), "that column has no numbers")),
        };
        Ok((values, column.present().map(|present| lent(this, present))))
    }

    fn top(&self, py: Python, count: usize) -> PyResult<Self> {
        let table = call(py, || Ok(self.table.top(count)))?;
        Ok(Self::new(self.graph.clone_ref(py), table, self.device.clone()))
    }

    fn select(&self, py: Python, names: Vec<String>) -> PyResult<Self> {
        let table = call(py, || self.table.with_only(&names))?;
        Ok(Self::new(self.graph.clone_ref(py), table, self.device.clone()))
    }

    fn arrow_stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let mut stream = FFI_ArrowArrayStream::empty();
        let place = &mut stream;
        // SAFETY: the place holds a stream that is released, and so may be written over.
        call(py, move || unsafe {
            self.table.export_arrow_stream(std::ptr::from_mut(place).cast())
        })?;
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
