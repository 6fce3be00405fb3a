//! Device buffers, which return to a pool when dropped.

use super::driver::Handle;
use super::pool::Pool;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::base::checks::check_shape;
use std::sync::Arc;

/// Values on the device. A `bool` takes a whole word there, so that atomics apply to it.
pub struct Buffer {
    /// Taken only on drop.
    handle: Option<Handle>,
    bytes: u64,
    /// None for a buffer that another program has too.
    pool: Option<Arc<Pool>>,
    pub kind: ScalarKind,
    pub len: usize,
}

/// The 32-bit words that a value takes.
pub fn width_of(kind: ScalarKind) -> usize {
    if kind.is_wide() { 2 } else { 1 }
}

impl Buffer {
    /// A buffer of unspecified values.
    pub fn new(pool: &Arc<Pool>, kind: ScalarKind, len: usize) -> Result<Self> {
        let (handle, bytes) = pool.lend(len.saturating_mul(4 * width_of(kind)) as u64)?;
        Ok(Self { handle: Some(handle), bytes, pool: Some(pool.clone()), kind, len })
    }

    /// A buffer of `u32`s at zero, if the pool has one.
    pub fn already_zeroed(pool: &Arc<Pool>, len: usize) -> Option<Self> {
        let (handle, bytes) = pool.lend_zeroed(4 * len as u64)?;
        Some(Self {
            handle: Some(handle),
            bytes,
            pool: Some(pool.clone()),
            kind: ScalarKind::U32,
            len,
        })
    }

    /// The first `len` values of another program's buffer, which has this many bytes.
    pub fn adopted(
        what: &'static str,
        (handle, bytes): (Handle, usize),
        kind: ScalarKind,
        len: usize,
    ) -> Result<Self> {
        check_shape(what, len, len.min(bytes / (4 * width_of(kind))))?;
        Ok(Self { handle: Some(handle), bytes: bytes as u64, pool: None, kind, len })
    }

    pub fn handle(&self) -> &Handle {
        self.handle.as_ref().expect("a buffer keeps its handle until it drops")
    }

    pub fn width(&self) -> usize {
        width_of(self.kind)
    }

    /// The words that it has room for, which may pass its values.
    pub fn capacity(&self) -> usize {
        self.bytes as usize / 4
    }

    /// Drops a buffer whose whole capacity is zeros, once all that is queued has run.
    pub fn release_as_zeroed(mut self) {
        self.release(true);
    }

    fn release(&mut self, is_zeroed: bool) {
        if let (Some(pool), Some(handle)) = (&self.pool, self.handle.take()) {
            pool.take_back(handle, self.bytes, is_zeroed);
        }
    }

    /// Keeps the buffer from ever going back to the pool, since another program may use it.
    pub fn leave_pool(&mut self) {
        if let Some(pool) = self.pool.take() {
            pool.write_off(self.bytes);
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.release(false);
    }
}
