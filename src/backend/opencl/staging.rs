//! Transfers through pinned host memory, which a GPU reaches several times faster than pageable
//! memory. The host works on one half of it while the device works on the other.

use super::driver::{Driver, Handle};
use super::{Buffer, OpenCl, lock};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::cpu::{tasks, zeroed};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Mutex;

const HALF_WORDS: usize = 2 << 20;

struct Staging {
    _mapped: Handle,
    start: *mut u32,
    /// The last transfer queued on each half.
    in_flight: [Option<Handle>; 2],
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Staging {}

impl Staging {
    fn address(&self, half: usize) -> *mut c_void {
        self.start.wrapping_add(half * HALF_WORDS).cast()
    }

    /// A half's words, once the device has finished with them.
    fn settled(&mut self, driver: &Driver, half: usize) -> Result<&mut [u32]> {
        if let Some(event) = &self.in_flight[half] {
            driver.wait_for(event)?;
            self.in_flight[half] = None;
        }
        // SAFETY: the half lies in the mapping, and no transfer uses it while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.address(half).cast(), HALF_WORDS) })
    }
}

/// Idle staging areas. A transfer takes one out, since it may not hold a lock while rayon copies.
#[derive(Default)]
pub struct Supply(Mutex<Vec<Staging>>);

impl OpenCl {
    fn with_staging(&self, transfer: impl FnOnce(&mut Staging) -> Result<()>) -> Result<()> {
        let idle = lock(&self.staging.0).pop();
        let mut staging = match idle {
            Some(staging) => staging,
            None => {
                let (mapped, start) = self.driver.allocate_pinned(2 * HALF_WORDS * 4)?;
                Staging { _mapped: mapped, start: start.cast(), in_flight: [None, None] }
            }
        };
        let outcome = transfer(&mut staging);
        lock(&self.staging.0).push(staging);
        outcome
    }

    /// A new buffer with these values.
    pub(super) fn send<T: Scalar>(&self, values: &[T]) -> Result<Buffer<T>> {
        let (buffer, width) = (self.buffer(values.len())?, Buffer::<T>::WIDTH);
        self.with_staging(|staging| {
            for (number, piece) in values.chunks(HALF_WORDS / width).enumerate() {
                // Starting on an idle half spares two small uploads in a row a wait.
                let idle = staging.in_flight.iter().position(Option::is_none);
                let half = idle.unwrap_or(number % 2);
                let words = &mut staging.settled(&self.driver, half)?[..piece.len() * width];
                match width {
                    1 => tasks::tabulate(words, |i| piece[i].to_word() as u32),
                    _ => tasks::tabulate(bytemuck::cast_slice_mut(words), |i| piece[i].to_word()),
                }
                let (offset, bytes) = (number * HALF_WORDS * 4, size_of_val(words));
                let (to, from) = (buffer.memory().handle(), staging.address(half));
                // SAFETY: the half is not touched again until `settled` has waited for this event.
                staging.in_flight[half] =
                    Some(unsafe { self.driver.write(to, offset, bytes, from)? });
            }
            Ok(())
        })?;
        Ok(buffer)
    }

    /// Waits for some of a buffer's values.
    pub(super) fn read<T: Scalar>(
        &self,
        buffer: &Buffer<T>,
        range: Range<usize>,
    ) -> Result<Vec<T>> {
        let width = Buffer::<T>::WIDTH;
        let (mut values, per_half) = (zeroed::<T>("values", range.len())?, HALF_WORDS / width);
        let request = |staging: &mut Staging, number: usize| -> Result<()> {
            let start = range.start + number * per_half;
            if start < range.end {
                let (offset, bytes) =
                    (start * width * 4, per_half.min(range.end - start) * width * 4);
                let (from, to) = (buffer.memory().handle(), staging.address(number % 2));
                // SAFETY: as in `send`. The queue orders this after any transfer that it replaces.
                staging.in_flight[number % 2] =
                    Some(unsafe { self.driver.read(from, offset, bytes, to)? });
            }
            Ok(())
        };
        self.with_staging(|staging| {
            request(staging, 0)?;
            for (number, piece) in values.chunks_mut(per_half).enumerate() {
                request(staging, number + 1)?;
                let words = &*staging.settled(&self.driver, number % 2)?;
                let wide: &[u64] = bytemuck::cast_slice(words);
                tasks::tabulate(piece, |i| {
                    T::from_word(if width == 1 { words[i].into() } else { wide[i] })
                });
            }
            Ok(())
        })?;
        Ok(values)
    }
}
