//! What a driver says of a device.

use opencl3::device::{
    CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::platform::Platform;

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
    /// The versions of its driver and of its platform.
    pub(crate) driver_version: String,
    /// Something that it lacks, and without which no kernel can run.
    pub(crate) missing_essential: Option<&'static str>,
    pub(super) id: Device,
    pub(super) has_own_memory: bool,
    pub(super) divides_exactly: bool,
    /// Whether inline PTX can add an `f64` atomically, at a 64-bit address.
    pub(super) adds_f64_in_ptx: bool,
}

impl DeviceInfo {
    pub(super) fn query(platform: &Platform, id: Device) -> opencl3::Result<Self> {
        let kind = id.dev_type()?;
        let extensions = id.extensions()?;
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
            driver_version: format!("{}, {}", id.driver_version()?, platform.version()?),
            missing_essential: missing_essential(id)?,
            id,
        })
    }

    /// Greater is better: a GPU first, then one with memory of its own, then the larger.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (self.kind == DeviceKind::Gpu, self.has_own_memory, self.compute_units, self.memory)
    }
}

/// Whether a version such as `OpenCL 3.0 CUDA` or `OpenCL C 1.1` is 1.2 or later.
fn is_recent_enough(version: &str) -> bool {
    let number = |word: &str| {
        let (major, minor) = word.split_once('.')?;
        Some((major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
    };
    version.split_whitespace().find_map(number).is_none_or(|number| number >= (1, 2))
}

fn missing_essential(device: Device) -> opencl3::Result<Option<&'static str>> {
    // OpenCL 1.0 cannot be asked for the version of its language.
    Ok(if !is_recent_enough(&device.version()?) {
        Some("OpenCL 1.2")
    } else if !device.compiler_available()? {
        Some("compiling programs")
    } else if !is_recent_enough(&device.opencl_c_version()?) {
        Some("OpenCL C 1.2")
    } else {
        None
    })
}
