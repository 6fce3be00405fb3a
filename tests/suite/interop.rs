//! Sharing a context, a queue and buffers with a program that uses opencl3 itself.

use crate::bad_operands::assert_fails;
use crate::setting::{self, Outcome};
use semira::algebra::PlusTimes;
use semira::interop::opencl3::command_queue::{
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue,
};
use semira::interop::opencl3::context::{
    Context as ClContext,
    context::{CL_CONTEXT_REFERENCE_COUNT, get_context_info},
};
use semira::interop::opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use semira::interop::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem, retain_mem_object};
use semira::interop::opencl3::types::CL_BLOCKING;
use semira::interop::{Offsets, Values, VectorFormat};
use semira::{Context, Error, Matrix, Vector};
use std::time::{Duration, Instant};

struct Host(ClContext, CommandQueue);

impl Host {
    /// On the device that the other tests use.
    fn new() -> Option<Self> {
        let name = setting::opencl()?.name().to_owned();
        let mut devices = get_all_devices(CL_DEVICE_TYPE_ALL).unwrap().into_iter().map(Device::new);
        let device = devices.find(|device| device.name().unwrap().trim() == name).unwrap();
        let context = ClContext::from_device(&device).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        Some(Self(context, queue))
    }

    fn buffer<T>(&self, values: &[T]) -> Buffer<T> {
        // SAFETY: the driver copies the slice before it returns.
        unsafe {
            Buffer::create(
                &self.0,
                CL_MEM_COPY_HOST_PTR,
                values.len(),
                values.as_ptr().cast_mut().cast(),
            )
        }
        .unwrap()
    }

    fn read<T: Copy + Default, const N: usize>(&self, buffer: &Buffer<T>) -> [T; N] {
        let mut values = [T::default(); N];
        // SAFETY: the read blocks, and the driver checks its range.
        unsafe { self.1.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]) }.unwrap();
        values
    }

    fn write<T>(&self, buffer: &Buffer<T>, values: &[T]) {
        // SAFETY: as in `read`.
        unsafe { self.1.enqueue_write_buffer(&mut kept(buffer), CL_BLOCKING, 0, values, &[]) }
            .unwrap();
    }

    fn references(&self) -> [u32; 2] {
        let context = get_context_info(self.0.get(), CL_CONTEXT_REFERENCE_COUNT).unwrap().to_uint();
        [context, self.1.reference_count().unwrap()]
    }
}

fn kept<T>(buffer: &Buffer<T>) -> Buffer<T> {
    // SAFETY: the buffer is alive, and the new value releases this reference.
    unsafe { retain_mem_object(buffer.get()) }.unwrap();
    Buffer::new(buffer.get())
}

/// A driver may drop a finished command's references a moment after it reports the end.
#[track_caller]
fn assert_settles<C: PartialEq + std::fmt::Debug>(count: impl Fn() -> C, expected: C) {
    let start = Instant::now();
    while count() != expected && start.elapsed() < Duration::from_secs(20) {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(count(), expected);
}

fn wrap(
    context: &Context,
    offsets: Offsets,
    indices: &Buffer<u32>,
    values: Values<i32>,
) -> semira::Result<Matrix<i32>> {
    // SAFETY: no test writes to a buffer that a matrix has.
    unsafe { Matrix::from_opencl_csr(context, (2, 3), 3, offsets, indices, values) }
}

#[test]
fn each_side_holds_its_own_references() -> Outcome {
    let Some(host) = Host::new() else { return Ok(()) };
    let before = host.references();
    let (offsets, indices, values) =
        (host.buffer(&[0u32, 2, 3]), host.buffer(&[0, 2, 1]), host.buffer(&[1, 2, 3]));
    let counts = || {
        [offsets.reference_count(), indices.reference_count(), values.reference_count()]
            .map(Result::unwrap)
    };

    let with_buffers = host.references();
    let context = Context::from_opencl(&host.0, &host.1)?;
    assert!(host.references().iter().zip(with_buffers).all(|(&now, before)| now > before));
    let matrix = wrap(&context, Offsets::U32(&offsets), &indices, Values::PerEntry(&values))?;
    assert_settles(counts, [2; 3]);
    let mut out = Vector::new(&context, 3)?;
    out.vxm(PlusTimes, &Vector::from_values(&context, &[10, 100])?, &matrix)?;
    let result = kept(out.opencl_buffers(VectorFormat::Full(0))?.values());
    drop((matrix, out));

    // Had the buffer gone back to the pool, one of these would overwrite it.
    let others: Vec<_> = (0..20).map(|_| Vector::from_values(&context, &[-1; 3])).collect();
    assert_eq!(host.read(&result), [10, 300, 20]);
    drop((others, context));
    assert_settles(counts, [1; 3]);
    assert_settles(|| result.reference_count().unwrap(), 1);
    // On PoCL a buffer keeps its last event, and through it the queue.
    drop((result, offsets, indices, values));
    assert_settles(|| host.references(), before);
    Ok(())
}

#[test]
fn the_program_may_drop_its_objects_first() -> Outcome {
    let Some(host) = Host::new() else { return Ok(()) };
    let (context, offsets) = (Context::from_opencl(&host.0, &host.1)?, host.buffer(&[0u64, 2, 3]));
    let matrix =
        wrap(&context, Offsets::U64(&offsets), &host.buffer(&[0, 2, 1]), Values::Uniform(7))?;

    let mut vector = Vector::from_entries(&context, 3, &[(1, 5)])?;
    let buffers = vector.opencl_buffers(VectorFormat::Bitmap)?;
    assert_eq!(
        (host.read(buffers.bits().unwrap()), host.read::<_, 2>(buffers.values())[1]),
        ([0b10], 5)
    );
    host.write(buffers.bits().unwrap(), &[0b101]);
    host.write(buffers.values(), &[8, 0, 9]);
    drop((buffers, offsets, host));

    assert_eq!((vector.count()?, vector.get(2)?), (2, Some(9)));
    vector.opencl_buffers(VectorFormat::Full(-1))?;
    assert!(vector.read()?.entries().eq([(0, 8), (1, -1), (2, 9)]));
    assert_eq!(matrix.entries()?, [(0, 0, 7), (0, 2, 7), (1, 1, 7)]);
    Ok(())
}

#[test]
fn unusable_queues_and_buffers_are_refused() -> Outcome {
    let (Some(host), Some(other)) = (Host::new(), Host::new()) else { return Ok(()) };
    let context = Context::from_opencl(&host.0, &host.1)?;
    let csr = |offsets: &[u32], indices: &[u32]| {
        wrap(
            &context,
            Offsets::U32(&host.buffer(offsets)),
            &host.buffer(indices),
            Values::Uniform(1),
        )
    };
    let (offsets, indices) = (host.buffer(&[0, 2, 3]), host.buffer(&[0, 2, 1]));
    let with_values =
        |values| wrap(&context, Offsets::U32(&offsets), &indices, Values::PerEntry(&values));
    assert_fails!(
        Error::InvalidArgument { .. },
        Context::from_opencl(&host.0, &other.1),
        with_values(other.buffer(&[1, 2, 3])),
        csr(&[1, 2, 3], &[0, 2, 1]),
        csr(&[0, 4, 3], &[0, 2, 1]),
        csr(&[0, 2, 2], &[0, 2, 1]),
        csr(&[0, 1, 3], &[0, 2, 1]),
        csr(&[0, 2, 3], &[1, 1, 2]),
        csr(&[0, 2, 3], &[0, 3, 1]),
        wrap(
            &context,
            Offsets::U64(&host.buffer(&[0, 2, 3 + (1 << 32)])),
            &indices,
            Values::Uniform(1)
        ),
    );
    assert_fails!(
        Error::ShapeMismatch { .. },
        csr(&[0, 3], &[0, 1, 2]),
        csr(&[0, 2, 3], &[0, 1]),
        with_values(host.buffer(&[1]))
    );
    if let Ok(unordered) =
        CommandQueue::create_default(&host.0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    {
        assert_fails!(Error::InvalidArgument { .. }, Context::from_opencl(&host.0, &unordered));
    }
    assert_fails!(
        Error::Unsupported { .. },
        Vector::<u32>::new(&Context::cpu(), 1)?.opencl_buffers(VectorFormat::Bitmap)
    );
    Ok(())
}
