//! The CPU back end, on rayon's threads. Work too small to repay a fork stays on the calling one.
//!
//! On a sparse graph a mispredicted branch costs more than a row's work, so the inner loops keep
//! their outcomes in data, and treat a short row as if it had a fixed length.

pub mod bits;
mod crew;
mod dots;
pub mod memory;
mod narrow;
mod passes;
mod pull;
mod push;
mod quads;
mod relax;
pub mod rows;
pub mod scatter;
pub mod shared;
mod storage;
mod structure;
pub mod tasks;

pub use memory::zeroed;

#[derive(Clone)]
pub struct Cpu;

/// Turns counts into running totals.
pub fn accumulate_in_place(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}
