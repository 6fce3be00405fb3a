//! Building programs, and launching their kernels.

use super::handle::{Handle, checked, owned};
use super::queue::{Driver, Label};
use crate::backend::opencl::info::DeviceKind;
use crate::host::lock;
use crate::{Error, Result};
use opencl3::error_codes::{CL_SUCCESS, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE};
use opencl3::{event, kernel, program};
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// A kernel's argument.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Buffer(Option<&'a Handle>),
    Word(u32),
    Wide(u64),
    Struct(&'a [u64]),
}

impl Driver {
    /// `source` must not be empty, which OpenCL takes to mean that it ends in a NUL.
    pub fn build(&self, source: &str) -> Result<Handle> {
        let created = program::create_program_with_source(self.context.raw, &[source]);
        let built = owned("clCreateProgramWithSource", created, program::release_program)?;
        let mut options = String::from("-cl-std=CL1.2 -w");
        if self.device.divides_exactly {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        // On PoCL, tests take longer to compile their kernels than to run them.
        let is_pocl = self.device.platform == "Portable Computing Language";
        if cfg!(debug_assertions) && is_pocl && self.device.kind == DeviceKind::Cpu {
            options += " -cl-opt-disable";
        }
        let options = &CString::new(options).expect("no option has a NUL");
        let id = self.device.id.id();
        let start = Instant::now();
        let outcome = program::build_program(built.raw, &[id], options, None, null_mut());
        *lock(&self.compiling) += start.elapsed();
        if let Err(code) = outcome {
            let log = program::get_program_build_info(built.raw, id, program::CL_PROGRAM_BUILD_LOG);
            let cause = format!("{}\n{}", ClError(code), log.map(String::from).unwrap_or_default());
            return Err(Error::Driver { call: "clBuildProgram", code, cause });
        }
        Ok(built)
    }

    pub fn kernel(&self, program: &Handle, name: &str) -> Result<Handle> {
        let name = CString::new(name).expect("a kernel's name is an identifier");
        owned("clCreateKernel", kernel::create_kernel(program.raw, &name), kernel::release_kernel)
    }

    /// The most items that a group of this kernel may have.
    pub fn group_limit(&self, kernel: &Handle) -> Result<usize> {
        let id = self.device.id.id();
        let name = kernel::CL_KERNEL_WORK_GROUP_SIZE;
        let limit = kernel::get_kernel_work_group_info(kernel.raw, id, name);
        checked("clGetKernelWorkGroupInfo", limit).map(usize::from)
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
        let items = groups * group;
        let mut event = null_mut();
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
}
