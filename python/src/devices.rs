//! Naming and listing devices.

use crate::calls::call;
use crate::errors::OrRaise;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use semira::Context;

/// `auto`, `cpu`, `gpu`, `opencl` or `opencl:N`.
#[derive(Default)]
pub struct Device(pub semira::Device);

impl<'a, 'py> FromPyObject<'a, 'py> for Device {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        object.extract::<&str>()?.parse().map(Self).or_raise()
    }
}

impl Device {
    pub const CPU: Self = Self(semira::Device::Cpu);
}

/// The name that opens this context again.
pub fn name_of(context: &Context) -> String {
    let is_it =
        |info: &semira::DeviceInfo| context.info().is_some_and(|own| std::ptr::eq(own, info));
    match context.is_cpu() {
        true => "cpu".into(),
        false => format!("opencl:{}", semira::devices().iter().position(is_it).unwrap_or(0)),
    }
}

/// The OpenCL devices of this machine. Each has the `device` that chooses it, its `name`, its `kind`, its
/// `memory` in bytes, and whether it has `float64`. Without a driver there are none.
#[pyfunction]
pub fn devices(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyDict>>> {
    let describe = |(index, info): (usize, &semira::DeviceInfo)| {
        let fields = PyDict::new(py);
        fields.set_item("device", format!("opencl:{index}"))?;
        fields.set_item("name", &info.name)?;
        fields.set_item("kind", format!("{:?}", info.kind).to_lowercase())?;
        fields.set_item("memory", info.memory)?;
        fields.set_item("float64", info.supports_f64)?;
        Ok(fields)
    };
    call(py, || Ok(semira::devices()))?.iter().enumerate().map(describe).collect()
}
