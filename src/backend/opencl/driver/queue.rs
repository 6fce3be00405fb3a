//! A device's context and its one queue.

use super::handle::{Handle, checked, owned};
use crate::Result;
use crate::backend::opencl::info::DeviceInfo;
use crate::host::lock;
use opencl3::{command_queue as queue, context::context, event};
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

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
    /// The time spent building programs. Some drivers leave a part of that for the first launch.
    pub compiling: Duration,
}

/// A kernel's operation and name.
pub type Label = (&'static str, &'static str);

pub(super) struct Queue {
    pub(super) handle: Handle,
    /// While profiling: the ordinary queue, and the launches so far.
    pub(super) profile: Option<(Handle, Vec<(Label, Handle)>)>,
}

pub struct Driver {
    pub(super) queue: Mutex<Queue>,
    pub(super) context: Handle,
    pub(super) device: &'static DeviceInfo,
    pub(super) allocations: AtomicU64,
    pub(super) allocated_bytes: AtomicU64,
    pub(super) launches: AtomicU64,
    waits: AtomicU64,
    pub(super) compiling: Mutex<Duration>,
}

pub fn new_queue(context: &Handle, device: &DeviceInfo, properties: u64) -> Result<Handle> {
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

    pub(super) fn on(queue: Handle, context: Handle, device: &'static DeviceInfo) -> Self {
        let queue = Mutex::new(Queue { handle: queue, profile: None });
        let [allocations, allocated_bytes, launches, waits] = Default::default();
        Self {
            queue,
            context,
            device,
            allocations,
            allocated_bytes,
            launches,
            waits,
            compiling: Mutex::default(),
        }
    }

    pub fn activity(&self) -> Activity {
        Activity {
            allocations: self.allocations.load(Relaxed),
            allocated_bytes: self.allocated_bytes.load(Relaxed),
            compiling: *lock(&self.compiling),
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
