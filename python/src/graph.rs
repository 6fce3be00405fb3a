//! A graph, as the class `semira.Graph` holds it.

use crate::algebra::{Matrix, Vector, kinds::Dtype};
use crate::calls::call;
use crate::devices::{Device, name_of};
use crate::errors::{OrRaise, in_pythons_words, invalid};
use crate::sources::{Merge, orientation};
use crate::table::Table;
use crate::values::{Id, id_to_python, ids_in, ids_to_python, pairs_in};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use semira::algebra::{Scalar, ScalarKind};
use semira::{Edits, IdKind, PairKind, VertexId, WeightRange, WriteOptions, algorithms, analysis};
use std::path::PathBuf;

#[pyclass(frozen, weakref, module = "semira._native")]
pub struct Graph(pub semira::Graph);

impl Graph {
    fn ids_in(&self, object: &Bound<PyAny>) -> PyResult<Vec<VertexId>> {
        ids_in(object, |id| self.0.has_vertex(id))
    }

    fn has_real_weights(&self) -> semira::Result<bool> {
        Ok(matches!(self.0.weight_range()?, WeightRange::Real(..)))
    }
}

#[pymethods]
impl Graph {
    #[getter]
    fn vertex_count(&self) -> usize {
        self.0.vertex_count()
    }

    #[getter]
    fn edge_count(&self) -> u64 {
        self.0.edge_count()
    }

    #[getter]
    fn loop_count(&self) -> u64 {
        self.0.loop_count()
    }

    #[getter]
    fn merged_count(&self) -> u64 {
        self.0.merged_count()
    }

    #[getter]
    fn is_directed(&self) -> bool {
        self.0.is_directed()
    }

    #[getter]
    fn is_bipartite(&self) -> bool {
        self.0.is_bipartite()
    }

    #[getter]
    fn hints(&self) -> Vec<String> {
        let hints = self.0.read_report().into_iter().flat_map(|report| &report.hints);
        hints.map(|hint| in_pythons_words(&hint.to_string())).collect()
    }

    #[getter]
    fn rows_skipped(&self) -> u64 {
        self.0.read_report().map_or(0, |report| report.rows_skipped)
    }

    fn weight_range<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyTuple>> {
        match self.0.weight_range().or_raise()? {
            WeightRange::Integer(least, greatest) => (least, greatest).into_pyobject(py),
            WeightRange::Real(least, greatest) => (least, greatest).into_pyobject(py),
            _ => Err(invalid(py, "the weights are of an unknown kind")),
        }
    }

    /// The ids in ascending order: an array of numbers, or else one of objects.
    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        if self.0.id_kind() == IdKind::Numbers && !self.0.is_bipartite() {
            let numbers = self.0.vertices().filter_map(|id| id.as_number());
            return Ok(PyArray1::from_iter(py, numbers).into_any());
        }
        let objects = ids_to_python(py, self.0.vertices())?.into_iter().map(Bound::unbind);
        Ok(PyArray1::from_iter(py, objects).into_any())
    }

    fn has_vertex(&self, id: Id) -> bool {
        self.0.has_vertex(id.0)
    }

    fn has_edge(&self, source: Id, target: Id) -> bool {
        self.0.has_edge(source.0, target.0)
    }

    fn position(&self, id: Id) -> PyResult<usize> {
        self.0.position(id.0).or_raise()
    }

    fn row(&self, id: Id) -> PyResult<u32> {
        self.0.row(id.0).or_raise()
    }

    fn id<'py>(&self, py: Python<'py>, row: u32) -> PyResult<Bound<'py, PyAny>> {
        let past_the_end =
            semira::Error::IndexOutOfBounds { index: row, len: self.0.vertex_count() };
        id_to_python(py, &self.0.id(row).ok_or(past_the_end).or_raise()?)
    }

    fn neighbours<'py>(
        &self,
        py: Python<'py>,
        id: Id,
        lead_in: bool,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let ids = call(py, || match lead_in {
            true => self.0.predecessors(id.0).map(Vec::from_iter),
            false => self.0.neighbours(id.0).map(Vec::from_iter),
        })?;
        ids_to_python(py, ids)
    }

    fn edges(this: Py<Self>, py: Python) -> PyResult<Table> {
        let graph = &this.get().0;
        let table = call(py, || {
            let cpu = semira::Context::cpu();
            match this.get().has_real_weights()? {
                true => table_of_edges(graph, graph.weights::<f64>(&cpu)?),
                false => table_of_edges(graph, graph.weights::<i64>(&cpu)?),
            }
        })?;
        Ok(Table::new(this, table, "cpu".into()))
    }

    fn reversed(&self, py: Python) -> PyResult<Self> {
        call(py, || self.0.reversed()).map(Self)
    }

    fn undirected(&self, py: Python, merge: Merge) -> PyResult<Self> {
        call(py, || self.0.undirected(merge.0)).map(Self)
    }

    fn subgraph(&self, vertices: &Bound<PyAny>) -> PyResult<Self> {
        let ids = self.ids_in(vertices)?;
        call(vertices.py(), || self.0.subgraph(ids)).map(Self)
    }

    fn within_hops(&self, sources: &Bound<PyAny>, hops: u32) -> PyResult<Self> {
        let ids = self.ids_in(sources)?;
        call(sources.py(), || algorithms::within_hops(&self.0, ids, hops)).map(Self)
    }

    fn largest_component(&self, py: Python) -> PyResult<Self> {
        call(py, || algorithms::largest_component(&self.0)).map(Self)
    }

    fn k_core(&self, py: Python, k: u32) -> PyResult<Self> {
        call(py, || algorithms::k_core(&self.0, k)).map(Self)
    }

    /// `weights` has one for each added edge, or none.
    fn edited(
        &self,
        removed: &Bound<PyAny>,
        added: &Bound<PyAny>,
        weights: Vec<Bound<PyAny>>,
    ) -> PyResult<Self> {
        let mut edits = Edits::default().removing(pairs_in(removed)?);
        for (number, (source, target)) in pairs_in(added)?.into_iter().enumerate() {
            edits = match weights.get(number).filter(|weight| !weight.is_none()) {
                None => edits.adding([(source, target)]),
                Some(weight) if weight.hasattr("__index__")? => {
                    edits.adding_weighted([(source, target, weight.extract::<i64>()?)])
                }
                Some(weight) => edits.adding_weighted([(source, target, weight.extract::<f64>()?)]),
            };
        }
        call(removed.py(), || self.0.edited(&edits)).map(Self)
    }

    /// Gives the vertices that the format has left out.
    fn write(&self, py: Python, path: PathBuf) -> PyResult<usize> {
        call(py, || self.0.write(path)).map(|report| report.vertices_left_out)
    }

    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        call(py, || self.0.write_to(&mut bytes, &WriteOptions::for_name("a.semira")?))?;
        Ok(PyBytes::new(py, &bytes))
    }

    /// The device that `auto` stands for, for work of this many passes over the edges.
    fn device_for(&self, py: Python, device: Device, passes: f64) -> PyResult<String> {
        call(py, || Ok(name_of(&self.0.context_for(&device.0, semira::Work::Passes(passes))?)))
    }

    fn unload(&self, py: Python, device: Device) -> PyResult<()> {
        call(py, || device.0.open().map(|context| self.0.unload(&context)))
    }

    fn adjacency(&self, py: Python, device: Device, is_undirected: bool) -> PyResult<Matrix> {
        call(py, || match (device.0.open()?, is_undirected) {
            (context, true) => self.0.undirected_adjacency(&context).map(Matrix::from),
            (context, false) => self.0.adjacency(&context).map(Matrix::from),
        })
    }

    fn weights(&self, py: Python, device: Device, dtype: Option<Dtype>) -> PyResult<Matrix> {
        call(py, || {
            let own = if self.has_real_weights()? { ScalarKind::F64 } else { ScalarKind::I64 };
            let context = device.0.open()?;
            crate::with_type!(dtype.map_or(own, |dtype| dtype.0), T => self.0.weights::<T>(&context).map(Matrix::from))
        })
    }

    fn positions(&self, py: Python, device: Device) -> PyResult<Vector> {
        call(py, || self.0.positions(&device.0.open()?).map(Vector::from))
    }

    fn with_matrix(&self, py: Python, matrix: &Matrix, is_directed: bool) -> PyResult<Self> {
        let orientation = orientation(is_directed);
        let graph = call(py, || match matrix.kind() {
            ScalarKind::Bool => self.0.with_adjacency(orientation, &matrix.cast_to()?),
            kind if kind.is_real() => self.0.with_weights(orientation, &matrix.cast_to::<f64>()?),
            _ => self.0.with_weights(orientation, &matrix.cast_to::<i64>()?),
        });
        graph.map(Self)
    }

    fn fetch(this: Py<Self>, py: Python, vector: &Vector, name: &str) -> PyResult<Table> {
        fn column<T: analysis::Cell + crate::algebra::kinds::Stored>(
            graph: &semira::Graph,
            vector: &Vector,
            name: &str,
        ) -> semira::Result<analysis::Table> {
            let own = vector.cast_to::<T>()?.copy()?;
            analysis::Table::by_vertex(graph).with_values(name, &graph.fetch(own, |value| value)?)
        }
        let graph = &this.get().0;
        let table = call(py, || match vector.kind() {
            ScalarKind::Bool | ScalarKind::U32 => column::<u32>(graph, vector, name),
            ScalarKind::U64 => column::<u64>(graph, vector, name),
            ScalarKind::I64 => column::<i64>(graph, vector, name),
            _ => column::<f64>(graph, vector, name),
        })?;
        Ok(Table::new(this, table, vector.context().name().into()))
    }
}

fn table_of_edges<T: Scalar + analysis::Cell>(
    graph: &semira::Graph,
    weights: semira::Matrix<T>,
) -> semira::Result<analysis::Table> {
    let edges = if graph.is_directed() {
        graph.fetch_pairs(&weights, PairKind::Ordered)?
    } else {
        let once = weights.select(|row, column, _| row.le(column))?;
        graph.fetch_pairs(&once, PairKind::Unordered)?
    };
    analysis::Table::of_pairs(["source", "target", "weight"], &edges)
}
