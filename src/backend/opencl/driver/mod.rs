//! The one place that calls the driver of an open device.
//!
//! It uses opencl3's plain functions, since its owning types panic when a release fails.

mod buffers;
mod kernels;
mod profile;
mod sharing;

pub use kernels::Value;
pub use profile::KernelTime;
pub use sharing::describe_queue;

use super::{DeviceInfo, lock};
use crate::{Error, Result};
use kernels::Label;
use opencl3::error_codes::ClError;
use opencl3::{command_queue as queue, context::context, event};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Running totals of what a [`Context`](crate::Context) has asked of its driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// Buffers created. One that comes from the pool does not count.
    pub allocations: u64,
    /// The bytes of those buffers.
    pub allocated_bytes: u64,
    /// Kernels launched.
    pub launches: u64,
    /// Times that the host waited for the device.
    pub waits: u64,
}

/// One reference to a driver's object, released on drop.
pub struct Handle {
    raw: *mut c_void,
    release: unsafe fn(*mut c_void) -> Result<(), i32>,
}

// SAFETY: OpenCL calls are thread-safe but for `clSetKernelArg`, which runs under the queue's lock.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the reference that creation gave. A failure could only leak it.
        let _ = unsafe { (self.release)(self.raw) };
    }
}

fn checked<T>(call: &'static str, outcome: Result<T, i32>) -> Result<T> {
    outcome.map_err(|code| Error::Driver {
        call,
        code,
        cause: format!("{} ({code})", ClError(code)),
    })
}

fn owned(
    call: &'static str,
    created: Result<*mut c_void, i32>,
    release: unsafe fn(*mut c_void) -> Result<(), i32>,
) -> Result<Handle> {
    checked(call, created).map(|raw| Handle { raw, release })
}

struct Queue {
    handle: Handle,
    /// While profiling: the ordinary queue, and the launches so far.
    profile: Option<(Handle, Vec<(Label, Handle)>)>,
}

pub struct Driver {
    queue: Mutex<Queue>,
    context: Handle,
    device: &'static DeviceInfo,
    allocations: AtomicU64,
    allocated_bytes: AtomicU64,
    launches: AtomicU64,
    waits: AtomicU64,
}

fn new_queue(context: &Handle, device: &DeviceInfo, properties: u64) -> Result<Handle> {
    // SAFETY: the context was made for this device.
    let created = unsafe { queue::create_command_queue(context.raw, device.id.id(), properties) };
    owned("clCreateCommandQueue", created, queue::release_command_queue)
}

impl Driver {
    pub fn open(device: &'static DeviceInfo) -> Result<Self> {
        let created = context::create_context(&[device.id.id()], null(), None, null_mut());
        let context = owned("clCreateContext", created, context::release_context)?;
        Ok(Self::on(new_queue(&context, device, 0)?, context, device))
    }

    fn on(queue: Handle, context: Handle, device: &'static DeviceInfo) -> Self {
        let queue = Mutex::new(Queue { handle: queue, profile: None });
        let [allocations, allocated_bytes, launches, waits] = Default::default();
        Self { queue, context, device, allocations, allocated_bytes, launches, waits }
    }

    pub fn activity(&self) -> Activity {
        Activity {
            allocations: self.allocations.load(Relaxed),
            allocated_bytes: self.allocated_bytes.load(Relaxed),
            launches: self.launches.load(Relaxed),
            waits: self.waits.load(Relaxed),
        }
    }

    pub fn wait_for(&self, event: &Handle) -> Result<()> {
        self.waits.fetch_add(1, Relaxed);
        checked("clWaitForEvents", event::wait_for_events(&[event.raw]))
    }

    pub fn finish(&self) -> Result<()> {
        self.waits.fetch_add(1, Relaxed);
        checked("clFinish", queue::finish(lock(&self.queue).handle.raw))
    }
}
