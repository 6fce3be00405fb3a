//! Creating buffers, and copying to and from them.

use super::handle::{Handle, owned};
use super::queue::Driver;
use crate::Result;
use crate::host::lock;
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use opencl3::{command_queue as queue, event, memory};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;

impl Driver {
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
        let access = memory::CL_MAP_READ | memory::CL_MAP_WRITE;
        let mut start = null_mut();
        let on = lock(&self.queue);
        let raw = buffer.raw;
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
}
