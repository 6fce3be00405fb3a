//! The driver's objects, and its errors.

use crate::{Error, Result};
use opencl3::error_codes::ClError;
use std::ffi::c_void;

/// One reference to a driver's object, released on drop.
pub struct Handle {
    pub(super) raw: *mut c_void,
    pub(super) release: unsafe fn(*mut c_void) -> Result<(), i32>,
}

// SAFETY: OpenCL calls are thread-safe but for `clSetKernelArg`, which runs under the queue's lock.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the reference that creation gave. A failure could only leak it.
        let _ = unsafe { (self.release)(self.raw) };
    }
}

pub fn checked<T>(call: &'static str, outcome: Result<T, i32>) -> Result<T> {
    outcome.map_err(|code| Error::Driver {
        call,
        code,
        cause: format!("{} ({code})", ClError(code)),
    })
}

pub fn owned(
    call: &'static str,
    created: Result<*mut c_void, i32>,
    release: unsafe fn(*mut c_void) -> Result<(), i32>,
) -> Result<Handle> {
    checked(call, created).map(|raw| Handle { raw, release })
}
