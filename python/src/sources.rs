//! The ways to make a graph, but for NetworkX's.

use crate::calls::call;
use crate::errors::invalid;
use crate::graph::Graph;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyCapsule;
use semira::{EdgeColumns, Id, Orientation, ReadOptions, Repeats, datasets};
use std::path::PathBuf;

/// Options in their stored form, as JSON.
pub struct Options(ReadOptions);

impl<'a, 'py> FromPyObject<'a, 'py> for Options {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let refusal = |cause| invalid(object.py(), &format!("invalid option: {cause}"));
        // By way of a value, an error names no line of a text that the user never saw.
        let value = serde_json::from_str(object.extract()?).map_err(refusal)?;
        serde_json::from_value(value).map(Self).map_err(refusal)
    }
}

/// `least`, `greatest`, `sum` or `first`.
pub struct Merge(pub Repeats);

impl<'a, 'py> FromPyObject<'a, 'py> for Merge {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let refusal = |cause| invalid(object.py(), &format!("invalid merge: {cause}"));
        serde_json::from_value(object.extract::<&str>()?.into()).map(Self).map_err(refusal)
    }
}

pub fn orientation(is_directed: bool) -> Orientation {
    if is_directed { Orientation::Directed } else { Orientation::Undirected }
}

#[pyfunction]
pub fn load(py: Python, name: PathBuf, options: Options) -> PyResult<Graph> {
    call(py, || datasets::load_with(name, &options.0)).map(Graph)
}

#[pyfunction]
pub fn from_snapshot(py: Python, bytes: &[u8]) -> PyResult<Graph> {
    call(py, || semira::Graph::read_from(bytes, "a pickle.semira", &ReadOptions::default()))
        .map(Graph)
}

#[pyfunction]
pub fn from_arrow(py: Python, capsule: &Bound<PyCapsule>, options: Options) -> PyResult<Graph> {
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of that name holds such a stream, by Arrow's PyCapsule interface.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
    // SAFETY: as above.
    call(py, move || unsafe {
        semira::Graph::from_arrow_stream((&raw mut stream).cast(), &options.0)
    })
    .map(Graph)
}

/// The sources, the targets, and further vertices.
#[derive(FromPyObject)]
pub enum Ends<'py> {
    Numbers([PyReadonlyArray1<'py, u64>; 3]),
    Labels([Vec<PyBackedStr>; 3]),
}

#[derive(FromPyObject)]
pub enum Weights<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Reals(PyReadonlyArray1<'py, f64>),
}

#[pyfunction]
pub fn from_columns(
    py: Python,
    ends: Ends,
    weights: Option<Weights>,
    is_directed: bool,
    merge: Merge,
    is_bipartite: bool,
) -> PyResult<Graph> {
    let rules = Rules { orientation: orientation(is_directed), repeats: merge.0, is_bipartite };
    match &ends {
        Ends::Numbers([sources, targets, others]) => {
            rules.build(py, [sources.as_slice()?, targets.as_slice()?, others.as_slice()?], weights)
        }
        Ends::Labels(lists) => {
            let lists =
                lists.each_ref().map(|list| Vec::from_iter(list.iter().map(|label| &**label)));
            rules.build::<&str>(py, lists.each_ref().map(Vec::as_slice), weights)
        }
    }
}

struct Rules {
    orientation: Orientation,
    repeats: Repeats,
    is_bipartite: bool,
}

impl Rules {
    fn build<I: Id + Sync>(
        self,
        py: Python,
        ends: [&[I]; 3],
        weights: Option<Weights>,
    ) -> PyResult<Graph> {
        let [sources, targets, others] = ends;
        let (integers, reals) = match &weights {
            None => (None, None),
            Some(Weights::Integers(all)) => (Some(all.as_slice()?), None),
            Some(Weights::Reals(all)) => (None, Some(all.as_slice()?)),
        };
        let graph = call(py, || {
            let mut columns =
                EdgeColumns::new(sources, targets).vertices(others).repeats(self.repeats);
            if let Some(weights) = integers {
                columns = columns.weights(weights);
            }
            if let Some(weights) = reals {
                columns = columns.weights(weights);
            }
            if self.is_bipartite {
                columns = columns.bipartite();
            }
            semira::Graph::from_columns(self.orientation, columns)
        });
        graph.map(Graph)
    }
}
