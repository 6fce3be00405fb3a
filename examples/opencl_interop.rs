//! A program with OpenCL objects of its own lends them for one step, and goes on with the result:
//! `cargo run --release --example opencl_interop`.

use semira::algorithms::sssp_distances;
use semira::interop::opencl3::command_queue::CommandQueue;
use semira::interop::opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use semira::interop::opencl3::kernel::{ExecuteKernel, Kernel};
use semira::interop::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use semira::interop::opencl3::{self, context::Context as ClContext, program::Program};
use semira::interop::{Offsets, Values, VectorFormat};
use semira::{Context, Matrix};

const TO_MINUTES: &str =
    "kernel void to_minutes(global uint* hours) { hours[get_global_id(0)] *= 60; }";

fn upload(context: &ClContext, words: &[u32]) -> opencl3::Result<Buffer<u32>> {
    // SAFETY: the driver copies the slice before it returns.
    unsafe {
        Buffer::create(context, CL_MEM_COPY_HOST_PTR, words.len(), words.as_ptr().cast_mut().cast())
    }
}

fn minutes(device: Device) -> Result<Vec<(u32, u32)>, Box<dyn std::error::Error>> {
    let ours = ClContext::from_device(&device)?;
    let queue = CommandQueue::create_default(&ours, 0)?;
    let kernel = Kernel::create(
        &Program::create_and_build_from_source(&ours, TO_MINUTES, "")?,
        "to_minutes",
    )?;
    // 0 -> 1 takes 4 hours, 0 -> 2 takes 9, and 1 -> 2 takes 1. Nothing leads to 3.
    let (offsets, indices, hours) =
        (upload(&ours, &[0, 2, 3, 3, 3])?, upload(&ours, &[1, 2, 2])?, upload(&ours, &[4, 9, 1])?);

    let context = Context::from_opencl(&ours, &queue)?;
    let (offsets, values) = (Offsets::U32(&offsets), Values::<u32>::PerEntry(&hours));
    // SAFETY: nothing writes to the three buffers.
    let roads = unsafe { Matrix::from_opencl_csr(&context, (4, 4), 3, offsets, &indices, values)? };
    let mut distances = sssp_distances(&roads, &[0], None)?;

    let buffers = distances.opencl_buffers(VectorFormat::Bitmap)?;
    // SAFETY: the buffer has a value for each of the four items.
    unsafe {
        ExecuteKernel::new(&kernel)
            .set_arg(buffers.values())
            .set_global_work_size(4)
            .enqueue_nd_range(&queue)?
    };
    drop(buffers);
    Ok(distances.read()?.entries().collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let id = get_all_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default().pop();
    for (vertex, minutes) in minutes(Device::new(id.ok_or("there is no OpenCL device")?))? {
        println!("{vertex} is {minutes} minutes away");
    }
    Ok(())
}

#[test]
fn the_kernels_change_shows_in_the_vector() {
    for id in get_all_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
        assert_eq!(minutes(Device::new(id)).unwrap(), [(0, 0), (1, 240), (2, 300)]);
    }
}
