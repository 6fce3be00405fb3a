//! What an OpenCL device can do at best, measured without the engine.

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use std::time::Instant;

const COPY_WORDS: usize = 1 << 27;
const GATHERS: usize = 1 << 28;

/// Each item adds 64 words from hashed places in the first 16 MiB.
const GATHER: &str = "kernel void gather(global const uint* from, global uint* to) {
    uint sum = 0, state = get_global_id(0) * 64;
    for (uint i = 0; i < 64; i++) {
        uint hash = (state + i) * 0x9e3779b9u;
        sum += from[((hash ^ hash >> 15) * 0x85ebca6bu) >> 10];
    }
    to[get_global_id(0)] = sum;
}";

pub struct Ceiling {
    /// Read plus written, in a copy of 512 MiB.
    pub bytes_per_ms: f64,
    /// Random 4-byte reads within 16 MiB.
    pub gathers_per_ms: f64,
}

/// `None` for the CPU back end, which is no OpenCL device.
pub fn measure(name: &str) -> Result<Option<Ceiling>, Box<dyn std::error::Error>> {
    let platforms = opencl3::platform::get_platforms().unwrap_or_default();
    let ids = platforms
        .iter()
        .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    let Some(device) =
        ids.map(Device::new).find(|device| device.name().is_ok_and(|own| own.trim() == name))
    else {
        return Ok(None);
    };
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let gather =
        Kernel::create(&Program::create_and_build_from_source(&context, GATHER, "")?, "gather")?;
    let fastest_ms = |work: &mut dyn FnMut() -> opencl3::Result<opencl3::event::Event>| {
        (0..6).try_fold(f64::INFINITY, |fastest, _| {
            let start = Instant::now();
            (0..4).try_for_each(|_| work().map(drop))?;
            queue.finish().map(|()| fastest.min(start.elapsed().as_secs_f64() * 1e3 / 4.0))
        })
    };
    // SAFETY: no host memory is involved, and the copy and the kernel stay inside both buffers.
    unsafe {
        let buffer =
            || Buffer::<u32>::create(&context, CL_MEM_READ_WRITE, COPY_WORDS, std::ptr::null_mut());
        let (mut from, mut to) = (buffer()?, buffer()?);
        let noise: Vec<u32> =
            std::iter::repeat_with(|| fastrand::u32(..)).take(COPY_WORDS).collect();
        queue.enqueue_write_buffer(&mut from, opencl3::types::CL_BLOCKING, 0, &noise, &[])?;
        let copy = fastest_ms(&mut || {
            queue.enqueue_copy_buffer(&from, &mut to, 0, 0, 4 * COPY_WORDS, &[])
        })?;
        let gathers = fastest_ms(&mut || {
            ExecuteKernel::new(&gather)
                .set_arg(&from)
                .set_arg(&to)
                .set_global_work_size(GATHERS / 64)
                .enqueue_nd_range(&queue)
        })?;
        Ok(Some(Ceiling {
            bytes_per_ms: (8 * COPY_WORDS) as f64 / copy,
            gathers_per_ms: GATHERS as f64 / gathers,
        }))
    }
}
