//! `semira._native`. The package's Python turns what users have into the few forms that this takes.

mod algebra;
mod algorithms;
mod calls;
#[allow(dead_code, reason = "its `main` is the program's")]
#[path = "../../src/bin/semira/main.rs"]
mod command;
mod devices;
mod errors;
mod graph;
mod interrupt;
mod networkx;
mod sources;
mod table;
mod values;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn run_command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| command::status_of(words))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    calls::collect_warnings();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<graph::Graph>()?;
    module.add_class::<table::Table>()?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(calls::note_fork, module)?)?;
    module.add_function(wrap_pyfunction!(calls::panic_for_a_test, module)?)?;
    module.add_function(wrap_pyfunction!(devices::devices, module)?)?;
    module.add_function(wrap_pyfunction!(algorithms::descriptions, module)?)?;
    module.add_function(wrap_pyfunction!(algorithms::run, module)?)?;
    module.add_function(wrap_pyfunction!(algorithms::run_together, module)?)?;
    module.add_function(wrap_pyfunction!(sources::load, module)?)?;
    module.add_function(wrap_pyfunction!(sources::from_snapshot, module)?)?;
    module.add_function(wrap_pyfunction!(sources::from_arrow, module)?)?;
    module.add_function(wrap_pyfunction!(sources::from_columns, module)?)?;
    module.add_function(wrap_pyfunction!(networkx::from_adjacency, module)?)?;
    algebra::add_to(module)
}
