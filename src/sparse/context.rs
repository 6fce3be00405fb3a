//! The handle to an open device.

use crate::Result;
use crate::backend::dispatch::dispatch;
use crate::backend::opencl::{Activity, DeviceInfo, DeviceMemory, KernelTime, OpenCl};
use crate::backend::seam::Backend;
use crate::base::cancellation::Watch;
use crate::host::tasks;
use crate::processes;
use std::fmt;

/// A cheap, shared handle to a device, with its pools and compiled programs.
///
/// [`Device::open`](crate::Device::open) gives one. Handles to the same device are equal.
#[derive(Clone)]
pub struct Context {
    pub(crate) backend: Backend,
}

impl Context {
    /// The CPU back end. It runs on the current rayon pool.
    pub fn cpu() -> Self {
        Self { backend: Backend::HOST }
    }

    /// `cpu`, or the name that the OpenCL driver gives the device.
    pub fn name(&self) -> &str {
        self.backend.name()
    }

    /// Whether this is the CPU back end.
    pub fn is_cpu(&self) -> bool {
        self.backend.is(&Backend::HOST)
    }

    fn opencl(&self) -> Option<&OpenCl> {
        self.backend.opencl()
    }

    /// What the driver says of the device; `None` for the CPU back end.
    pub fn info(&self) -> Option<&DeviceInfo> {
        self.opencl().map(|device| device.description)
    }

    /// Whether the device computes in `f64`.
    pub fn supports_f64(&self) -> bool {
        self.info().is_none_or(|device| device.supports_f64)
    }

    /// What the context holds on its device; `None` for the CPU back end.
    pub fn memory(&self) -> Option<DeviceMemory> {
        self.opencl().map(|device| device.pool.memory())
    }

    /// Gives an OpenCL device back the buffers that are kept for reuse.
    pub fn release_idle_memory(&self) -> Result<()> {
        self.opencl().map_or(Ok(()), |device| device.pool.release_idle())
    }

    /// Returns once every operation queued so far has run. Only timing needs this: a call that
    /// brings something to the host waits by itself.
    pub fn wait(&self) -> Result<()> {
        dispatch!(self.backend, wait())
    }

    /// Calls `job` with each number below `count`, and returns the results in that order.
    ///
    /// On the CPU the jobs run side by side, and each keeps to one thread. That suits many jobs
    /// whose steps are too small to share. A device has one queue, so there they run in turn, as
    /// they do where processes must keep in step. They stop with the caller's [`Cancellation`](crate::Cancellation).
    ///
    /// # Errors
    /// The first that a job returns.
    pub fn side_by_side<R: Send>(
        &self,
        count: usize,
        job: impl Fn(usize) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if !self.is_cpu() || count == 1 || processes::several().is_some() {
            return (0..count).map(job).collect();
        }
        let watch = Watch::current();
        let alone = |number| watch.clone().during(|| tasks::alone(|| job(number)));
        tasks::map(count, &alone).into_iter().collect()
    }

    /// What all threads have asked of the driver so far; all zero for the CPU back end.
    pub fn activity(&self) -> Activity {
        self.opencl().map(OpenCl::activity).unwrap_or_default()
    }

    /// Runs `work`, and reports the device's time in each kernel that any thread launched
    /// meanwhile, the longest first. The CPU back end has no kernels to report.
    pub fn profile<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Vec<KernelTime>)> {
        match self.opencl() {
            None => Ok((work()?, Vec::new())),
            Some(device) => device.profile(work),
        }
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.backend.is(&other.backend)
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Context").field(&self.name()).finish()
    }
}
