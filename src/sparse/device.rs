//! Naming a device, and opening it.

use crate::backend::opencl::{self, DeviceInfo, DeviceKind};
use crate::backend::seam::Backend;
use crate::{Context, Error, Result, processes};
use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

/// Where to compute. A device that is asked for by name is used or refused, never swapped.
///
/// It parses from `auto`, `cpu`, `gpu`, `opencl` and `opencl:N`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The best GPU when the work repays opening it and uploading, and otherwise the CPU back end.
    /// A GPU counts only once it has passed its [self-test](crate::analysis::self_test). If it has
    /// not, or cannot run an algorithm, as for want of memory, the CPU does and a warning is logged.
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

/// Why [`devices`] may list fewer than the machine has: a library that is missing or broken, or a
/// driver's failure. It also names the listed devices that cannot be used.
pub fn driver_problems() -> &'static [String] {
    opencl::discover().problems()
}

/// The usable devices that are acceptable, the most capable first.
pub(crate) fn ranked(acceptable: impl Fn(&DeviceInfo) -> bool) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..devices().len()).collect();
    indices.retain(|&index| {
        devices()[index].missing_essential.is_none() && acceptable(&devices()[index])
    });
    indices.sort_by_key(|&index| Reverse(devices()[index].rank()));
    // Processes on one host each start from another of the devices that are equally good.
    if let (Some(group), Some(&best)) = (processes::several(), indices.first()) {
        let equals =
            indices.partition_point(|&index| devices()[index].rank() == devices()[best].rank());
        indices[..equals].rotate_left(group.own_on_host % equals);
    }
    indices
}

pub(crate) fn is_gpu(device: &DeviceInfo) -> bool {
    device.kind == DeviceKind::Gpu
}

impl Device {
    /// Opens a device by its name. `Auto` counts as `Gpu` here.
    pub(crate) fn open_as_named(&self) -> Result<Context> {
        let index = match self {
            Self::Cpu => return Ok(Context::cpu()),
            Self::Context(context) => return Ok(context.clone()),
            Self::Auto | Self::Gpu => ranked(is_gpu).first().copied(),
            Self::OpenCl => ranked(|_| true).first().copied(),
            Self::OpenClIndex(index) => Some(*index).filter(|&index| index < devices().len()),
        };
        let index = index.ok_or_else(|| Error::NoSuchDevice {
            wanted: self.to_string(),
            cause: opencl::discover().to_string(),
        })?;
        Ok(Context { backend: Backend::of(opencl::open(index)?) })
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
