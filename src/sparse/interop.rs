//! Sharing a device with a program that uses [`opencl3`] itself.
//!
//! Each side holds its own reference to whatever is shared, so either may drop first. Work is
//! ordered by the one queue. `examples/opencl_interop.rs` shows all of it.

use crate::algebra::{Scalar, op};
use crate::backend::opencl::{self, OpenCl};
use crate::backend::seam::{Backend, Layout, Pattern};
use crate::base::checks::check_len;
use crate::{Context, Error, Matrix, Result, Vector};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::Buffer;
use std::marker::PhantomData;

pub use opencl::Offsets;
/// The version that these types come from.
pub use opencl3;

/// A matrix's values in OpenCL.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Values<'a, T: Scalar> {
    /// One for each entry.
    PerEntry(&'a Buffer<T::OnDevice>),
    /// The same for every entry.
    Uniform(T),
}

/// How a vector's buffers say which entries it has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum VectorFormat<T> {
    /// Entry `i` is present if bit `i % 32` of word `i / 32` is set. Other values are unspecified.
    Bitmap,
    /// Every index has an entry. Those that lacked one get this value, and keep it.
    Full(T),
}

/// A vector's own buffers, from [`Vector::opencl_buffers`]. They may be longer than the vector.
///
/// A kernel that is queued meanwhile may change them. It must keep a `bool` at 0 or 1, and the bits
/// beyond the vector's dimension at zero.
#[derive(Debug)]
pub struct VectorBuffers<'v, T: Scalar> {
    values: Buffer<T::OnDevice>,
    bits: Option<Buffer<u32>>,
    vector: PhantomData<&'v mut Vector<T>>,
}

impl<T: Scalar> VectorBuffers<'_, T> {
    /// Each value, at its own index.
    pub fn values(&self) -> &Buffer<T::OnDevice> {
        &self.values
    }

    /// The bitmap, in [`VectorFormat::Bitmap`].
    pub fn bits(&self) -> Option<&Buffer<u32>> {
        self.bits.as_ref()
    }
}

fn device(backend: &Backend) -> Result<&OpenCl> {
    backend
        .opencl()
        .ok_or_else(|| Error::Unsupported { device: "cpu".into(), feature: "OpenCL buffers" })
}

impl Context {
    /// A context that computes in a program's own, through its queue. Each call gives a new one.
    /// [`profile`](Self::profile) uses a second queue while it runs.
    ///
    /// # Errors
    /// The queue is of another context or of a sub-device, or runs its commands out of order.
    pub fn from_opencl(context: &opencl3::context::Context, queue: &CommandQueue) -> Result<Self> {
        Ok(Self { backend: Backend::of(opencl::adopt(context, queue)?) })
    }
}

impl<T: Scalar> Matrix<T> {
    /// A matrix of `(rows, columns)` on a program's own buffers, laid out as for
    /// [`from_csr`](Self::from_csr). The indices and values are not copied, and are never written.
    ///
    /// # Errors
    /// A buffer is too short or of another context, or the arrays break a rule of `from_csr`.
    ///
    /// # Safety
    /// Nothing may write to the buffers while this matrix, or any made from it, lives. Each `bool`
    /// must be 0 or 1.
    pub unsafe fn from_opencl_csr(
        context: &Context,
        shape: (usize, usize),
        entries: u64,
        offsets: Offsets,
        indices: &Buffer<u32>,
        values: Values<T>,
    ) -> Result<Self> {
        let device = device(&context.backend)?;
        let entries = entries.try_into().unwrap_or(usize::MAX);
        check_len("rows", shape.0)?;
        check_len("columns", shape.1)?;
        check_len("matrix entries", entries)?;
        let arrays = device.adopt_pattern(shape, entries, offsets, indices)?;
        let pattern = Pattern::new(&context.backend, shape, entries, arrays, false);
        match values {
            Values::Uniform(value) => Self::uniform(&pattern, value),
            Values::PerEntry(values) => {
                Ok(Self::of(pattern, device.adopt_values(values, entries)?, Layout::PerEntry))
            }
        }
    }
}

impl<T: Scalar> Vector<T> {
    /// Brings the vector into a format, and lends its buffers to the program's own kernels.
    ///
    /// # Errors
    /// The vector is on the CPU back end.
    pub fn opencl_buffers(&mut self, format: VectorFormat<T>) -> Result<VectorBuffers<'_, T>> {
        let backend = self.data.support.backend.clone();
        let device = device(&backend)?;
        let bits = match format {
            VectorFormat::Bitmap => {
                self.data.support.keep_only_bitmap();
                Some(device.share(&mut self.data.support.bits)?)
            }
            VectorFormat::Full(_) if self.data.support.is_full() => None,
            VectorFormat::Full(value) => self.accumulate(op::first).fill(value).map(|()| None)?,
        };
        let values = device.share(&mut self.data.values)?;
        Ok(VectorBuffers { values, bits, vector: PhantomData })
    }
}
