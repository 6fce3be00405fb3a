//! Listing the OpenCL devices.

use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::platform::{Platform, get_platforms};
use std::fmt;
use std::sync::OnceLock;

/// What sort of processor an OpenCL device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's processor, through an OpenCL driver.
    Cpu,
    /// Anything else, such as an FPGA.
    Other,
}

/// An OpenCL device, as its driver describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// The name of its platform.
    pub platform: String,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// Its number of compute units.
    pub compute_units: u32,
    /// Its global memory, in bytes.
    pub memory: u64,
    /// Whether it computes in `f64`.
    pub supports_f64: bool,
    /// Whether it has atomics of 64 bits, which some operations on 64-bit values need.
    pub supports_64_bit_atomics: bool,
    /// The most bytes in one buffer.
    pub largest_buffer: u64,
    /// The most items in a work-group.
    pub largest_group: usize,
    /// A work-group's local memory, in bytes.
    pub local_memory: u64,
    pub(super) id: Device,
    pub(super) has_own_memory: bool,
    pub(super) divides_exactly: bool,
    /// Whether inline PTX can add an `f64` atomically, at a 64-bit address.
    pub(super) adds_f64_in_ptx: bool,
}

impl DeviceInfo {
    fn query(platform: &Platform, id: Device) -> opencl3::Result<Self> {
        let (kind, extensions) = (id.dev_type()?, id.extensions()?);
        let has = |extension| extensions.split_whitespace().any(|name| name == extension);
        let max_items = id.max_work_item_sizes()?.first().copied().unwrap_or(1);
        Ok(Self {
            name: id.name()?.trim().to_owned(),
            platform: platform.name()?,
            kind: match (kind & CL_DEVICE_TYPE_CPU, kind & CL_DEVICE_TYPE_GPU) {
                (0, 0) => DeviceKind::Other,
                (0, _) => DeviceKind::Gpu,
                _ => DeviceKind::Cpu,
            },
            compute_units: id.max_compute_units()?,
            memory: id.global_mem_size()?,
            supports_f64: has("cl_khr_fp64"),
            // OpenCL 2.0 deprecates the query.
            has_own_memory: id.host_unified_memory().is_ok_and(|unified| !unified),
            supports_64_bit_atomics: has("cl_khr_int64_base_atomics"),
            divides_exactly: id.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            adds_f64_in_ptx: platform.name()? == "NVIDIA CUDA"
                && id.address_bits()? == 64
                && id.compute_capability_major_nv().is_ok_and(|major| major >= 6),
            largest_buffer: id.max_mem_alloc_size()?,
            largest_group: id.max_work_group_size()?.min(max_items),
            local_memory: id.local_mem_size()?,
            id,
        })
    }

    /// Greater is better: a GPU first, then one with memory of its own, then the larger.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (self.kind == DeviceKind::Gpu, self.has_own_memory, self.compute_units, self.memory)
    }
}

pub struct Discovery {
    pub devices: Vec<DeviceInfo>,
    /// Why there may be fewer devices than expected.
    pub problems: Vec<String>,
}

/// Walks the platforms one by one, so that a broken driver does not hide the others.
pub fn discover() -> &'static Discovery {
    const NO_LOADER: i32 = -2000;
    const NO_PLATFORM: i32 = -1001;

    static DISCOVERY: OnceLock<Discovery> = OnceLock::new();
    DISCOVERY.get_or_init(|| {
        let (mut devices, mut problems) = (Vec::new(), Vec::new());
        let platforms = get_platforms().unwrap_or_else(|error| {
            problems.push(match error.0 {
                NO_LOADER => "the OpenCL library is not installed".to_owned(),
                NO_PLATFORM => "no OpenCL driver is installed".to_owned(),
                _ => format!("listing the platforms failed with {error}"),
            });
            Vec::new()
        });
        for platform in platforms {
            let name =
                platform.name().map_or("a driver".into(), |name| format!("the driver {name:?}"));
            let mut note = |error| problems.push(format!("{name} failed with {error}"));
            for id in
                platform.get_devices(CL_DEVICE_TYPE_ALL).map_err(&mut note).unwrap_or_default()
            {
                devices.extend(DeviceInfo::query(&platform, Device::new(id)).map_err(&mut note));
            }
        }
        Discovery { devices, problems }
    })
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let listed =
            self.devices.iter().enumerate().map(|(index, device)| {
                format!("opencl:{index} ({}, {:?})", device.name, device.kind)
            });
        match listed.collect::<Vec<_>>().join(", ").as_str() {
            "" => write!(f, "there is no OpenCL device")?,
            devices => write!(f, "the OpenCL devices are {devices}")?,
        }
        self.problems.iter().try_for_each(|problem| write!(f, "; {problem}"))
    }
}
