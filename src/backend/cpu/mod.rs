//! The CPU back end, on rayon. Work too small to repay a fork stays on the calling thread.

pub mod bits;
mod dots;
mod passes;
mod products;
mod relax;
pub mod rows;
pub mod shared;
mod storage;
mod structure;
pub mod tasks;
mod window;

use crate::{Error, Result};

#[derive(Clone)]
pub struct Cpu;

/// Zeros that the system provides lazily, or an error where `vec!` would abort.
pub fn zeroed<T: bytemuck::Zeroable>(what: &'static str, len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory { what, count: len as u64 })
}

/// Turns counts into running totals.
pub fn accumulate_in_place(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}
