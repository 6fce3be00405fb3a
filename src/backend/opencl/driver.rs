//! The one place that calls the driver of an open device.
//!
//! It uses opencl3's plain functions, since its owning types panic when a release fails.

use super::{DeviceInfo, DeviceKind, lock};
use crate::{Error, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::{CL_SUCCESS, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE};
use opencl3::memory::ClMem;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use opencl3::{command_queue as queue, context::context, event, kernel, memory, program};
use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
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
}

/// One kernel's line in a [`Context::profile`](crate::Context::profile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelTime {
    /// The family of operations that the kernel serves.
    pub operation: &'static str,
    /// The kernel's name. Names may change between releases.
    pub kernel: &'static str,
    /// How often it ran.
    pub launches: u64,
    /// Its total time on the device.
    pub time: Duration,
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
    outcome.map_err(|code| Error::Driver { call, cause: format!("{} ({code})", ClError(code)) })
}

fn owned(
    call: &'static str,
    created: Result<*mut c_void, i32>,
    release: unsafe fn(*mut c_void) -> Result<(), i32>,
) -> Result<Handle> {
    checked(call, created).map(|raw| Handle { raw, release })
}

/// A kernel's argument.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Buffer(Option<&'a Handle>),
    Word(u32),
    Wide(u64),
    Struct(&'a [u64]),
}

/// A kernel's operation and name.
pub type Label = (&'static str, &'static str);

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

    /// Takes a reference of its own to a program's context and queue.
    pub fn adopt(
        theirs: &Context,
        queue: &CommandQueue,
        device: &'static DeviceInfo,
    ) -> Result<Self> {
        // SAFETY: both objects are alive while they are borrowed.
        let retained = unsafe { context::retain_context(theirs.get()) };
        let context =
            owned("clRetainContext", retained.map(|()| theirs.get()), context::release_context)?;
        // SAFETY: as above.
        let retained = unsafe { queue::retain_command_queue(queue.get()) }.map(|()| queue.get());
        Ok(Self::on(
            owned("clRetainCommandQueue", retained, queue::release_command_queue)?,
            context,
            device,
        ))
    }

    fn on(queue: Handle, context: Handle, device: &'static DeviceInfo) -> Self {
        let queue = Mutex::new(Queue { handle: queue, profile: None });
        let [allocations, allocated_bytes, launches, waits] = Default::default();
        Self { queue, context, device, allocations, allocated_bytes, launches, waits }
    }

    /// A reference to a program's buffer, and its size in bytes.
    pub fn adopt_buffer(&self, buffer: &impl ClMem) -> Result<(Handle, usize)> {
        let asked =
            |answer: opencl3::Result<_>| checked("clGetMemObjectInfo", answer.map_err(|e| e.0));
        let is_usable = buffer.context().and_then(|context| {
            Ok(context == self.context.raw && buffer.flags()? & memory::CL_MEM_WRITE_ONLY == 0)
        });
        let bytes = asked(is_usable.and_then(|is_usable| Ok(is_usable.then_some(buffer.size()?))))?;
        let cause = "it belongs to another OpenCL context, or kernels may not read it";
        let bytes = bytes.ok_or_else(|| Error::invalid("buffer", cause))?;
        // SAFETY: the buffer is alive while it is borrowed.
        let retained = unsafe { memory::retain_mem_object(buffer.get()) }.map(|()| buffer.get());
        Ok((owned("clRetainMemObject", retained, memory::release_mem_object)?, bytes))
    }

    /// A reference for a program to one of this driver's buffers.
    pub fn share_buffer<T>(&self, buffer: &Handle) -> Result<memory::Buffer<T>> {
        // SAFETY: the handle keeps the buffer alive.
        checked("clRetainMemObject", unsafe { memory::retain_mem_object(buffer.raw) })?;
        Ok(memory::Buffer::new(buffer.raw))
    }

    pub fn activity(&self) -> Activity {
        Activity {
            allocations: self.allocations.load(Relaxed),
            allocated_bytes: self.allocated_bytes.load(Relaxed),
            launches: self.launches.load(Relaxed),
            waits: self.waits.load(Relaxed),
        }
    }

    fn buffer(&self, flags: u64, bytes: usize) -> Result<Handle> {
        // SAFETY: no host pointer is given.
        let created = unsafe { memory::create_buffer(self.context.raw, flags, bytes, null_mut()) };
        owned("clCreateBuffer", created, memory::release_mem_object)
    }

    pub fn allocate(&self, bytes: usize) -> Result<Handle> {
        self.allocations.fetch_add(1, Relaxed);
        self.allocated_bytes.fetch_add(bytes as u64, Relaxed);
        self.buffer(memory::CL_MEM_READ_WRITE, bytes)
    }

    /// Pinned host memory, mapped until [`unmap`](Self::unmap).
    pub fn allocate_pinned(&self, bytes: usize) -> Result<(Handle, *mut c_void)> {
        let buffer =
            self.buffer(memory::CL_MEM_READ_WRITE | memory::CL_MEM_ALLOC_HOST_PTR, bytes)?;
        let (access, mut start) = (memory::CL_MAP_READ | memory::CL_MAP_WRITE, null_mut());
        let (on, raw) = (lock(&self.queue), buffer.raw);
        // SAFETY: the range is the whole buffer.
        let mapped = unsafe {
            queue::enqueue_map_buffer(
                on.handle.raw,
                raw,
                CL_BLOCKING,
                access,
                0,
                bytes,
                &mut start,
                0,
                null(),
            )
        };
        owned("clEnqueueMapBuffer", mapped, event::release_event)?;
        Ok((buffer, start))
    }

    /// # Safety
    /// `start` is what [`allocate_pinned`](Self::allocate_pinned) gave, and is not used again.
    pub unsafe fn unmap(&self, buffer: &Handle, start: *mut c_void) -> Result<()> {
        let on = lock(&self.queue);
        // SAFETY: the caller answers for the mapping.
        let queued =
            unsafe { queue::enqueue_unmap_mem_object(on.handle.raw, buffer.raw, start, 0, null()) };
        owned("clEnqueueUnmapMemObject", queued, event::release_event).map(drop)
    }

    /// Queues a copy to the device, and returns its event.
    ///
    /// # Safety
    /// `host` must stay valid for `bytes`, and untouched, until the event completes.
    pub unsafe fn write(
        &self,
        to: &Handle,
        offset: usize,
        bytes: usize,
        host: *mut c_void,
    ) -> Result<Handle> {
        let on = lock(&self.queue);
        // SAFETY: the caller answers for the host side, and the driver checks the buffer's.
        let queued = unsafe {
            queue::enqueue_write_buffer(
                on.handle.raw,
                to.raw,
                CL_NON_BLOCKING,
                offset,
                bytes,
                host,
                0,
                null(),
            )
        };
        owned("clEnqueueWriteBuffer", queued, event::release_event)
    }

    /// Queues a copy to the host, and returns its event.
    ///
    /// # Safety
    /// As for [`write`](Self::write).
    pub unsafe fn read(
        &self,
        from: &Handle,
        offset: usize,
        bytes: usize,
        host: *mut c_void,
    ) -> Result<Handle> {
        let on = lock(&self.queue);
        // SAFETY: the caller answers for the host side, and the driver checks the buffer's.
        let queued = unsafe {
            queue::enqueue_read_buffer(
                on.handle.raw,
                from.raw,
                CL_NON_BLOCKING,
                offset,
                bytes,
                host,
                0,
                null(),
            )
        };
        owned("clEnqueueReadBuffer", queued, event::release_event)
    }

    pub fn wait_for(&self, event: &Handle) -> Result<()> {
        self.waits.fetch_add(1, Relaxed);
        checked("clWaitForEvents", event::wait_for_events(&[event.raw]))
    }

    pub fn finish(&self) -> Result<()> {
        self.waits.fetch_add(1, Relaxed);
        checked("clFinish", queue::finish(lock(&self.queue).handle.raw))
    }

    /// `source` must not be empty, which OpenCL takes to mean that it ends in a NUL.
    pub fn build(&self, source: &str) -> Result<Handle> {
        let created = program::create_program_with_source(self.context.raw, &[source]);
        let built = owned("clCreateProgramWithSource", created, program::release_program)?;
        let mut options = String::from("-cl-std=CL1.2 -w");
        if self.device.divides_exactly {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        // On PoCL, tests take longer to compile their kernels than to run them.
        if cfg!(debug_assertions) && self.device.kind == DeviceKind::Cpu {
            options += " -cl-opt-disable";
        }
        let options = &CString::new(options).expect("no option has a NUL");
        let id = self.device.id.id();
        if let Err(code) = program::build_program(built.raw, &[id], options, None, null_mut()) {
            let log = program::get_program_build_info(built.raw, id, program::CL_PROGRAM_BUILD_LOG);
            let cause = format!("{}\n{}", ClError(code), log.map(String::from).unwrap_or_default());
            return Err(Error::Driver { call: "clBuildProgram", cause });
        }
        Ok(built)
    }

    pub fn kernel(&self, program: &Handle, name: &str) -> Result<Handle> {
        let name = CString::new(name).expect("a kernel's name is an identifier");
        owned("clCreateKernel", kernel::create_kernel(program.raw, &name), kernel::release_kernel)
    }

    /// Queues `groups` work-groups of `group` items.
    ///
    /// # Safety
    /// With these arguments, the kernel must stay inside its buffers.
    pub unsafe fn launch(
        &self,
        kernel: &Handle,
        label: Label,
        arguments: &[Value],
        [groups, group]: [usize; 2],
    ) -> Result<()> {
        let mut on = lock(&self.queue);
        for (index, argument) in (0..).zip(arguments) {
            let raw;
            let (bytes, value): (usize, *const c_void) = match argument {
                Value::Buffer(buffer) => {
                    raw = buffer.map_or(null_mut(), |buffer| buffer.raw);
                    (size_of_val(&raw), (&raw const raw).cast())
                }
                Value::Word(word) => (4, std::ptr::from_ref(word).cast()),
                Value::Wide(word) => (8, std::ptr::from_ref(word).cast()),
                Value::Struct(words) => (size_of_val(*words), words.as_ptr().cast()),
            };
            // SAFETY: `value` points to `bytes` bytes, which the driver copies.
            checked("clSetKernelArg", unsafe {
                kernel::set_kernel_arg(kernel.raw, index, bytes, value)
            })?;
        }
        // opencl3 asks for an event with every launch, which slows a search of few rounds by a fifth.
        let (items, mut event) = (groups * group, null_mut());
        let event_out = if on.profile.is_some() { &raw mut event } else { null_mut() };
        let status = cl3::load_library().as_ref().ok().and_then(|library| {
            library.clEnqueueNDRangeKernel(
                on.handle.raw,
                kernel.raw,
                1,
                null(),
                &items,
                &group,
                0,
                null(),
                event_out,
            )
        });
        match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
            CL_SUCCESS => self.launches.fetch_add(1, Relaxed),
            code => return checked("clEnqueueNDRangeKernel", Err(code)),
        };
        if let Some((_, launches)) = &mut on.profile {
            launches.push((label, Handle { raw: event, release: event::release_event }));
        }
        Ok(())
    }

    /// Switches to a queue that times its kernels, which slows launches down.
    pub fn start_profile(&self) -> Result<()> {
        let mut on = lock(&self.queue);
        if on.profile.is_some() {
            return Err(Error::invalid("profile", "this device is being profiled already"));
        }
        let timed = new_queue(&self.context, self.device, queue::CL_QUEUE_PROFILING_ENABLE)?;
        checked("clFinish", queue::finish(on.handle.raw))?;
        on.profile = Some((std::mem::replace(&mut on.handle, timed), Vec::new()));
        Ok(())
    }

    pub fn finish_profile(&self) -> Result<Vec<KernelTime>> {
        let mut on = lock(&self.queue);
        let finished = queue::finish(on.handle.raw);
        let Some((ordinary, launches)) = on.profile.take() else { return Ok(Vec::new()) };
        let _timed = std::mem::replace(&mut on.handle, ordinary);
        checked("clFinish", finished)?;

        let mut totals = BTreeMap::new();
        for ((operation, kernel), event) in launches {
            let [start, end] = [event::CL_PROFILING_COMMAND_START, event::CL_PROFILING_COMMAND_END]
                .map(|at| {
                    checked(
                        "clGetEventProfilingInfo",
                        event::get_event_profiling_info(event.raw, at),
                    )
                });
            let blank = KernelTime { operation, kernel, launches: 0, time: Duration::ZERO };
            let total = totals.entry((operation, kernel)).or_insert(blank);
            total.launches += 1;
            total.time += Duration::from_nanos(end?.to_ulong().saturating_sub(start?.to_ulong()));
        }
        let mut times: Vec<_> = totals.into_values().collect();
        times.sort_by_key(|total| std::cmp::Reverse(total.time));
        Ok(times)
    }
}
