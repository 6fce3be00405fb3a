//! Objects that a program which uses opencl3 has too.

use super::handle::{Handle, checked, owned};
use super::queue::Driver;
use crate::backend::opencl::info::DeviceInfo;
use crate::{Error, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::ClMem;
use opencl3::types::{cl_command_queue_properties, cl_context, cl_device_id};
use opencl3::{command_queue as queue, context::context, memory};

pub fn describe_queue(
    queue: &CommandQueue,
) -> Result<(cl_context, cl_device_id, cl_command_queue_properties)> {
    let ask =
        || -> opencl3::Result<_> { Ok((queue.context()?, queue.device()?, queue.properties()?)) };
    checked("clGetCommandQueueInfo", ask().map_err(|error| error.0))
}

impl Driver {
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
}
