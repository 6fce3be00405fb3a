//! Typed device buffers, which return to a pool when dropped.

use super::driver::{Driver, Handle};
use super::{DeviceInfo, OpenCl, lock};
use crate::algebra::Scalar;
use crate::backend::check_shape;
use crate::{Error, Result};
use opencl3::memory::ClMem;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub struct Pool {
    driver: Arc<Driver>,
    max_buffer: u64,
    /// Past this many bytes, idle buffers are released before another is created.
    comfortable: usize,
    stock: Mutex<Stock>,
}

#[derive(Default)]
struct Stock {
    idle: HashMap<usize, Vec<Handle>>,
    /// The bytes of all buffers, idle or not.
    held: usize,
}

/// Rounds up by less than an eighth, so that sizes which differ a little share buffers.
fn size_class(bytes: usize) -> usize {
    let bytes = bytes.max(256);
    bytes.next_multiple_of(1 << (bytes.ilog2() - 3))
}

impl Pool {
    pub fn new(driver: Arc<Driver>, device: &DeviceInfo) -> Arc<Self> {
        let comfortable = usize::try_from(device.memory / 2).unwrap_or(usize::MAX);
        Arc::new(Self {
            driver,
            max_buffer: device.max_buffer,
            comfortable,
            stock: Mutex::default(),
        })
    }

    fn take(self: &Arc<Self>, bytes: usize) -> Result<Memory> {
        let (found, limit) = (bytes as u64, self.max_buffer);
        if found > limit {
            return Err(Error::TooLarge { what: "bytes in one device buffer", found, limit });
        }
        let bytes = (size_class(bytes) as u64).min(limit) as usize;
        let mut stock = lock(&self.stock);
        let handle = match stock.idle.get_mut(&bytes).and_then(Vec::pop) {
            Some(handle) => handle,
            None => {
                if stock.held + bytes > self.comfortable {
                    let freed: usize =
                        stock.idle.drain().map(|(size, idle)| size * idle.len()).sum();
                    stock.held -= freed;
                }
                self.driver.allocate(bytes).inspect(|_| stock.held += bytes)?
            }
        };
        Ok(Memory { handle: Some(handle), bytes, pool: Some(self.clone()) })
    }
}

/// A buffer without its type.
pub struct Memory {
    /// Taken only on drop.
    handle: Option<Handle>,
    bytes: usize,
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
        if let Some(pool) = &self.pool {
            lock(&pool.stock).idle.entry(self.bytes).or_default().extend(self.handle.take());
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
        let memory = Memory { handle: Some(handle), bytes, pool: None };
        Ok(Buffer { memory, len, element: PhantomData })
    }

    /// A reference for a program to keep. The pool never gets the buffer back, since the program
    /// may still be using it then.
    pub fn share<T: Scalar>(
        &self,
        buffer: &mut Buffer<T>,
    ) -> Result<opencl3::memory::Buffer<T::OnDevice>> {
        if let Some(pool) = buffer.memory.pool.take() {
            lock(&pool.stock).held -= buffer.memory.bytes;
        }
        self.driver.share_buffer(buffer.memory.handle())
    }

    /// A buffer of unspecified values.
    pub(super) fn buffer<T: Scalar>(&self, len: usize) -> Result<Buffer<T>> {
        let memory = self.pool.take(len.saturating_mul(4 * Buffer::<T>::WIDTH))?;
        Ok(Buffer { memory, len, element: PhantomData })
    }
}
