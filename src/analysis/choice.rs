//! The automatic choice of a device.

use super::trust::check_trust;
use super::work::Work;
use crate::backend::opencl::a_gpu_is_open;
use crate::sparse::device::{is_gpu, ranked};
use crate::{Context, Device, Error, Graph, Result};

/// The best GPU that has passed its [`self_test`](super::self_test), or `None` if there is no GPU.
/// One that has not been tested yet is tested now.
///
/// # Errors
/// Why the best GPU is not used, if none is: [`Error::FailedSelfTest`], too little memory for the
/// test, or the driver's failure.
#[doc(hidden)]
pub fn trusted_gpu() -> Result<Option<Context>> {
    let mut first_cause = None;
    for index in ranked(is_gpu) {
        match check_trust(index).and_then(|()| Device::OpenClIndex(index).open_as_named()) {
            Err(cause) if cause.is_device_failure() => first_cause.get_or_insert(cause),
            outcome => return outcome.map(Some),
        };
    }
    first_cause.map_or(Ok(None), Err)
}

pub(super) fn warn_of_fallback(cause: &Error) {
    log::warn!("{cause}; computing on the CPU instead");
}

/// The CPU, in the place of a GPU that has failed its self-test or had no room for it.
fn or_cpu(outcome: Result<Context>) -> Result<Context> {
    match outcome {
        Err(cause @ (Error::FailedSelfTest { .. } | Error::OutOfDeviceMemory { .. })) => {
            warn_of_fallback(&cause);
            Ok(Context::cpu())
        }
        outcome => outcome,
    }
}

impl Device {
    /// Opens the device, once in a process. With no work to estimate, `Auto` is the best GPU that
    /// has passed its self-test, and otherwise the CPU.
    ///
    /// # Errors
    /// [`Error::NoSuchDevice`], [`Error::Unsupported`], or the driver's failure.
    pub fn open(&self) -> Result<Context> {
        match self {
            Self::Auto => or_cpu(trusted_gpu().map(|gpu| gpu.unwrap_or_else(Context::cpu))),
            named => named.open_as_named(),
        }
    }
}

impl Graph {
    /// Opens the device for some work on this graph, which is what [`Device::Auto`] decides by.
    pub fn context_for(&self, device: &Device, work: Work) -> Result<Context> {
        or_cpu(self.try_context_for(device, work))
    }

    /// The same, but a GPU that has failed its self-test is an error.
    pub(super) fn try_context_for(&self, device: &Device, work: Work) -> Result<Context> {
        let Some(group) = self.group()? else { return self.own_context_for(device, work) };
        // Processes keep in step only if each takes the same strategies, and rounds the same way.
        let own = self.own_context_for(device, work);
        let own = if *device == Device::Auto { or_cpu(own)? } else { own? };
        match group.check_same("kinds of device", own.name()) {
            Err(_) if *device == Device::Auto => Ok(Context::cpu()),
            outcome => outcome.map(|()| own),
        }
    }

    fn own_context_for(&self, device: &Device, work: Work) -> Result<Context> {
        match device {
            Device::Auto if self.seconds_on_cpu(work) < self.seconds_to_start_on_gpu() => {
                Ok(Context::cpu())
            }
            Device::Auto => Ok(trusted_gpu()?.unwrap_or_else(Context::cpu)),
            named => named.open_as_named(),
        }
    }

    fn seconds_to_start_on_gpu(&self) -> f64 {
        // These fit an H200 with the programs in the driver's cache, by `--bench automatic`.
        const ARCS_UPLOADED_PER_SECOND: f64 = 3e9;
        const SECONDS_TO_OPEN_AND_CLOSE: f64 = 0.55;
        const SECONDS_FOR_LAUNCHES: f64 = 0.002;

        let start = if a_gpu_is_open() { SECONDS_FOR_LAUNCHES } else { SECONDS_TO_OPEN_AND_CLOSE };
        let arcs = if self.is_uploaded() { 0 } else { self.own_arcs() };
        start + arcs as f64 / ARCS_UPLOADED_PER_SECOND
    }
}
