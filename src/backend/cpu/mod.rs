//! The CPU back end, on rayon's threads. Work too small to repay a fork stays on the calling one.
//!
//! On a sparse graph a mispredicted branch costs more than a row's work, so the inner loops keep
//! their outcomes in data, and treat a short row as if it had a fixed length.

mod align;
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
mod row_products;
pub mod rows;
pub mod scatter;
mod select;
pub mod shared;
mod sieve;
mod storage;
mod structure;
pub mod tasks;
mod triangle;

pub use memory::zeroed;
pub use narrow::Round;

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

/// Runs `work` with wide vectors and the instructions that count bits, if this processor has them.
/// A plain x86-64 build may not assume so. It applies only to what is inlined.
#[inline(always)]
pub fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has these features.
        return unsafe { enabled(work) };
    }
    work()
}
