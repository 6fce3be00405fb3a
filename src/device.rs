//! Naming a device, and opening it.

use crate::backend::Backend;
use crate::backend::opencl::{self, DeviceInfo, DeviceKind};
use crate::{Context, Error, Result};
use std::fmt;
use std::str::FromStr;

/// Where to compute. A device that is asked for by name is used or refused, never swapped.
///
/// It parses from `auto`, `cpu`, `gpu`, `opencl` and `opencl:N`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The best GPU when the work repays opening it and uploading, and otherwise the CPU back end.
    /// An algorithm that the GPU cannot run, as for want of memory, runs on the CPU and logs a
    /// warning.
    #[default]
    Auto,
    /// The CPU back end, which needs no OpenCL.
    Cpu,
    /// The best GPU across all OpenCL platforms.
    Gpu,
    /// The best OpenCL device of any kind.
    OpenCl,
    /// The OpenCL device at this position of [`devices`].
    OpenClIndex(usize),
    /// A device that is already open.
    Context(Context),
}

/// The OpenCL devices of this machine. Without a driver there are none.
pub fn devices() -> &'static [DeviceInfo] {
    &opencl::discover().devices
}

/// Why [`devices`] may list fewer than the machine has: a missing library, or a driver's failure.
pub fn driver_problems() -> &'static [String] {
    &opencl::discover().problems
}

/// The index of the most capable device that is acceptable.
fn best(acceptable: impl Fn(&DeviceInfo) -> bool) -> Option<usize> {
    let candidates = devices().iter().enumerate().filter(|(_, device)| acceptable(device));
    candidates.rev().max_by_key(|(_, device)| device.rank()).map(|(index, _)| index)
}

fn best_gpu() -> Option<usize> {
    best(|device| device.kind == DeviceKind::Gpu)
}

impl Device {
    /// Opens the device, once in a process. With no work to estimate, `Auto` is the best GPU if
    /// there is one.
    ///
    /// # Errors
    /// [`Error::NoSuchDevice`], or the driver's failure.
    pub fn open(&self) -> Result<Context> {
        let index = match self {
            Self::Cpu => return Ok(Context::cpu()),
            Self::Context(context) => return Ok(context.clone()),
            Self::Auto if best_gpu().is_none() => return Ok(Context::cpu()),
            Self::Auto | Self::Gpu => best_gpu(),
            Self::OpenCl => best(|_| true),
            Self::OpenClIndex(index) => Some(*index).filter(|&index| index < devices().len()),
        };
        let index = index.ok_or_else(|| Error::NoSuchDevice {
            wanted: self.to_string(),
            cause: opencl::discover().to_string(),
        })?;
        Ok(Context { backend: Backend::OpenCl(opencl::open(index)?) })
    }

    /// `Cpu`, unless a GPU would have started on `upload` entries before the CPU is done.
    pub(crate) fn for_work(seconds_on_cpu: f64, upload: u64) -> Self {
        const UPLOADS_PER_SECOND: f64 = 3e9;
        // With the programs in the driver's cache.
        const SECONDS_TO_OPEN_AND_CLOSE: f64 = 0.55;
        const SECONDS_FOR_LAUNCHES: f64 = 0.002;

        let is_open = opencl::a_gpu_is_open();
        let start = if is_open { SECONDS_FOR_LAUNCHES } else { SECONDS_TO_OPEN_AND_CLOSE };
        let on_gpu = start + upload as f64 / UPLOADS_PER_SECOND;
        if seconds_on_cpu < on_gpu { Self::Cpu } else { Self::Auto }
    }
}

impl From<&Context> for Device {
    fn from(context: &Context) -> Self {
        Self::Context(context.clone())
    }
}

impl From<Context> for Device {
    fn from(context: Context) -> Self {
        Self::Context(context)
    }
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbered = || Some(Self::OpenClIndex(text.strip_prefix("opencl:")?.parse().ok()?));
        [Self::Auto, Self::Cpu, Self::Gpu, Self::OpenCl]
            .into_iter()
            .find(|device| device.to_string() == text)
            .or_else(numbered)
            .ok_or_else(|| {
                Error::invalid(
                    "device",
                    format!("{text:?} is not auto, cpu, gpu, opencl or opencl:N"),
                )
            })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Gpu => f.write_str("gpu"),
            Self::OpenCl => f.write_str("opencl"),
            Self::OpenClIndex(index) => write!(f, "opencl:{index}"),
            Self::Context(context) => f.write_str(context.name()),
        }
    }
}
