//! Threads, memory, sorting and bitmaps on the host, for the CPU back end, the builder and the
//! readers alike.

pub mod bits;
mod crew;
pub mod memory;
pub mod quads;
pub mod rows;
pub mod scatter;
pub mod shared;
pub mod tasks;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock in this crate guards anything that a panic could leave half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
