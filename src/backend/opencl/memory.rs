//! Typed device buffers, which return to a pool when dropped.

use super::OpenCl;
use super::driver::Handle;
use super::pool::Pool;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::check_shape;
use opencl3::memory::ClMem;
use std::marker::PhantomData;
use std::sync::Arc;

/// A buffer without its type.
pub struct Memory {
    /// Taken only on drop.
    handle: Option<Handle>,
    bytes: u64,
    /// None for a buffer that another program has too.
    pool: Option<Arc<Pool>>,
}

impl Memory {
    pub(super) fn handle(&self) -> &Handle {
        self.handle.as_ref().expect("a buffer keeps its handle until it drops")
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let (Some(pool), Some(handle)) = (&self.pool, self.handle.take()) {
            pool.take_back(handle, self.bytes);
        }
    }
}

/// Values on the device. A `bool` takes a whole word there, so that atomics apply to it.
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Scalar> Buffer<T> {
    /// The 32-bit words that a value takes.
    pub const WIDTH: usize = size_of::<T>().div_ceil(4);

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

impl OpenCl {
    /// The first `len` values of a program's own buffer.
    pub(super) fn adopt<T: Scalar>(
        &self,
        what: &'static str,
        theirs: &impl ClMem,
        len: usize,
    ) -> Result<Buffer<T>> {
        let (handle, bytes) = self.driver.adopt_buffer(theirs)?;
        check_shape(what, len, len.min(bytes / (4 * Buffer::<T>::WIDTH)))?;
        let memory = Memory { handle: Some(handle), bytes: bytes as u64, pool: None };
        Ok(Buffer { memory, len, element: PhantomData })
    }

    /// A reference for a program to keep. The pool never gets the buffer back, since the program
    /// may still be using it then.
    pub fn share<T: Scalar>(
        &self,
        buffer: &mut Buffer<T>,
    ) -> Result<opencl3::memory::Buffer<T::OnDevice>> {
        if let Some(pool) = buffer.memory.pool.take() {
            pool.write_off(buffer.memory.bytes);
        }
        self.driver.share_buffer(buffer.memory.handle())
    }

    /// A buffer of unspecified values.
    pub(super) fn buffer<T: Scalar>(&self, len: usize) -> Result<Buffer<T>> {
        let (handle, bytes) = self.pool.lend(len.saturating_mul(4 * Buffer::<T>::WIDTH) as u64)?;
        let memory = Memory { handle: Some(handle), bytes, pool: Some(self.pool.clone()) };
        Ok(Buffer { memory, len, element: PhantomData })
    }
}
