//! Running any algorithm from its description.

use crate::calls::call;
use crate::devices::Device;
use crate::errors::{OrRaise, invalid, warn};
use crate::graph::Graph;
use crate::table::Table;
use crate::values::{Id, ids_in, pairs_in};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use semira::algorithms;
use semira::analysis::{self, Algorithm, Description, Parameter, ParameterKind, Settings, Value};
use std::sync::LazyLock;

static ALGORITHMS: LazyLock<Vec<(&dyn Algorithm, Description)>> = LazyLock::new(|| {
    algorithms::descriptions()
        .iter()
        .map(|&algorithm| (algorithm, algorithm.description()))
        .collect()
});

/// Each algorithm's description, from which the package's functions are written.
#[pyfunction]
pub fn descriptions(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let of_parameter = |parameter: &Parameter| {
        let fields = PyDict::new(py);
        fields.set_item("name", parameter.name)?;
        fields.set_item("help", parameter.help)?;
        fields.set_item("default", parameter.default_help)?;
        fields.set_item("placeholder", parameter.placeholder)?;
        if let ParameterKind::Choice(words) = parameter.kind {
            fields.set_item("kind", "Choice")?;
            fields.set_item("choices", words)?;
        } else {
            fields.set_item("kind", format!("{:?}", parameter.kind))?;
        }
        Ok(fields)
    };
    let describe = |(_, description): &(_, Description)| {
        let fields = PyDict::new(py);
        fields.set_item("name", description.name)?;
        fields.set_item("summary", description.summary)?;
        fields.set_item("meaning", description.meaning)?;
        fields.set_item("has_costly_rows", description.has_costly_rows)?;
        let parameters = description.parameters.iter().map(of_parameter);
        fields.set_item("parameters", parameters.collect::<PyResult<Vec<_>>>()?)?;
        Ok(fields)
    };
    ALGORITHMS.iter().map(describe).collect()
}

/// A value of the wrong kind becomes text, which the engine then refuses by the option's name.
fn value_of(object: &Bound<PyAny>, kind: ParameterKind, graph: &semira::Graph) -> PyResult<Value> {
    let as_text = || Ok(Value::Text(object.repr()?.to_string()));
    match kind {
        _ if object.is_none() => Ok(Value::Absent),
        ParameterKind::Flag if object.is(PyBool::new(object.py(), false)) => Ok(Value::Absent),
        ParameterKind::Vertex => Ok(object.extract::<Id>()?.0.into()),
        ParameterKind::Vertices | ParameterKind::VertexFile => {
            Ok(ids_in(object, |id| graph.has_vertex(id))?.into())
        }
        ParameterKind::PairFile => Ok(pairs_in(object)?.into()),
        _ if object.is_instance_of::<PyString>() => Ok(Value::Text(object.extract()?)),
        _ => (object.extract().map(Value::Flag))
            .or_else(|_| object.extract().map(Value::Integer))
            .or_else(|_| object.extract().map(Value::Real))
            .or_else(|_| as_text()),
    }
}

fn finished(
    py: Python,
    graph: Py<Graph>,
    table: analysis::Table,
    device: String,
) -> PyResult<Table> {
    table.warnings().iter().try_for_each(|text| warn(py, text))?;
    Ok(Table::new(graph, table, device))
}

/// `values` has one for each of the algorithm's parameters, in their order.
#[pyfunction]
#[pyo3(signature = (name, graph, values, device, rows = true, top = None))]
pub fn run(
    py: Python,
    name: &str,
    graph: Py<Graph>,
    values: Vec<Bound<PyAny>>,
    device: Device,
    rows: bool,
    top: Option<usize>,
) -> PyResult<Table> {
    let found = ALGORITHMS.iter().find(|(_, description)| description.name == name);
    let (algorithm, description) =
        found.ok_or_else(|| invalid(py, "there is no such algorithm"))?;
    let own = &graph.get().0;
    let mut settings = Settings::default().device(device.0);
    for (parameter, object) in description.parameters.iter().zip(&values) {
        let value = value_of(object, parameter.kind, own)?;
        if parameter.kind == ParameterKind::Vertices && value == Value::Vertices(Vec::new()) {
            // The engine would take that for the option's default.
            return Err(invalid(py, &format!("invalid {}: the list is empty", parameter.name)));
        }
        settings = settings.set(parameter.name, value);
    }
    if !rows {
        settings = settings.summary_only();
    }
    if let Some(count) = top {
        settings = settings.top(count);
    }
    let (table, context) = call(py, || {
        let query = analysis::prepare(*algorithm, own, &settings)?;
        Ok((query.compute()?.fetch()?, query.context()))
    })?;
    finished(py, graph, table, context.name().into())
}

#[pyfunction]
pub fn run_together(
    py: Python,
    graph: Py<Graph>,
    steps: Vec<String>,
    device: Device,
) -> PyResult<Table> {
    let on_device = |text: &String| {
        algorithms::step(text)
            .map(|(algorithm, settings)| (algorithm, settings.device(device.0.clone())))
    };
    let steps = steps.iter().map(on_device).collect::<semira::Result<Vec<_>>>().or_raise()?;
    let own = &graph.get().0;
    let mut devices = Vec::new();
    let table = call(py, || {
        analysis::check_together(&steps)?;
        let mut tables = Vec::new();
        for (algorithm, settings) in &steps {
            let query = analysis::prepare(*algorithm, own, settings)?;
            tables.push((algorithm.description().name, query.compute()?.fetch()?));
            let name = query.context().name().to_owned();
            if !devices.contains(&name) {
                devices.push(name);
            }
        }
        analysis::Table::joined(own, tables)
    })?;
    finished(py, graph, table, devices.join(", "))
}
