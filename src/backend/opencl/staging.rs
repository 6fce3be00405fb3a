//! Transfers through pinned host memory, which a GPU reaches several times faster than pageable
//! memory. In a long transfer the host works on one area while the device works on another.

use super::driver::{Driver, Handle};
use super::{Buffer, OpenCl, lock};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::cpu::{tasks, zeroed};
use crate::backend::seam::Later;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// The words in an area: for counters and partial results, and for everything else.
const SIZES: [usize; 2] = [16 << 10, 1 << 20];

struct Area {
    buffer: Handle,
    start: *mut u32,
    /// An index into `SIZES`.
    class: usize,
    in_flight: Option<Handle>,
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Area {}

/// The idle areas. A transfer takes its own out, since it may not hold a lock while rayon copies.
pub struct Supply {
    driver: Arc<Driver>,
    idle: Mutex<[VecDeque<Area>; 2]>,
}

impl Supply {
    pub fn new(driver: Arc<Driver>) -> Arc<Self> {
        Arc::new(Self { driver, idle: Mutex::default() })
    }

    /// An area for at most the largest of `SIZES`.
    fn lend(self: &Arc<Self>, words: usize) -> Result<Loan> {
        let class = usize::from(words > SIZES[0]);
        let idle = lock(&self.idle)[class].pop_front();
        let area = match idle {
            Some(area) => area,
            None => {
                let (buffer, start) = self.driver.allocate_pinned(SIZES[class] * 4)?;
                Area { buffer, start: start.cast(), class, in_flight: None }
            }
        };
        Ok(Loan { area: Some(area), words, supply: self.clone() })
    }
}

impl Drop for Supply {
    fn drop(&mut self) {
        let areas: Vec<_> = lock(&self.idle).iter_mut().flat_map(std::mem::take).collect();
        for area in &areas {
            // SAFETY: every loan has ended, and the queue puts this after their transfers.
            let _ = unsafe { self.driver.unmap(&area.buffer, area.start.cast()) };
        }
        let _ = self.driver.finish();
    }
}

/// The start of an area. It goes back on drop, with any transfer that is still in flight.
struct Loan {
    area: Option<Area>,
    words: usize,
    supply: Arc<Supply>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(area) = self.area.take() {
            lock(&self.supply.idle)[area.class].push_back(area);
        }
    }
}

impl Loan {
    fn area(&mut self) -> (&mut Area, &Driver) {
        (self.area.as_mut().expect("a loan keeps its area until it drops"), &self.supply.driver)
    }

    /// The words, once the device has finished with them.
    fn settled(&mut self) -> Result<&mut [u32]> {
        let (words, (area, driver)) = (self.words, self.area());
        if let Some(event) = &area.in_flight {
            let outcome = driver.wait_for(event);
            // A failed event would fail every later wait, but its transfer may still be running.
            if outcome.is_ok() || driver.finish().is_ok() {
                area.in_flight = None;
            }
            outcome?;
        }
        // SAFETY: the words lie in the mapping, and no transfer uses it while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(area.start, words) })
    }

    fn send<T: Scalar>(mut self, values: &[T], to: &Buffer<T>, first: usize) -> Result<Self> {
        let words = self.settled()?;
        match Buffer::<T>::WIDTH {
            1 => tasks::tabulate(words, |i| values[i].to_word() as u32),
            _ => tasks::tabulate(bytemuck::cast_slice_mut(words), |i| values[i].to_word()),
        }
        let (offset, bytes, (area, driver)) =
            (first * Buffer::<T>::WIDTH * 4, self.words * 4, self.area());
        // SAFETY: the area is not touched again until `settled` has waited for this event.
        area.in_flight =
            Some(unsafe { driver.write(to.memory().handle(), offset, bytes, area.start.cast())? });
        Ok(self)
    }

    fn request<T: Scalar>(mut self, from: &Buffer<T>, first: usize) -> Result<Self> {
        let (offset, bytes, (area, driver)) =
            (first * Buffer::<T>::WIDTH * 4, self.words * 4, self.area());
        // SAFETY: as in `send`. The queue orders this after the transfer whose event it replaces.
        area.in_flight =
            Some(unsafe { driver.read(from.memory().handle(), offset, bytes, area.start.cast())? });
        Ok(self)
    }

    fn receive<T: Scalar>(mut self, values: &mut [T]) -> Result<()> {
        let words = &*self.settled()?;
        match Buffer::<T>::WIDTH {
            1 => tasks::tabulate(values, |i| T::from_word(words[i].into())),
            _ => {
                let words: &[u64] = bytemuck::cast_slice(words);
                tasks::tabulate(values, |i| T::from_word(words[i]));
            }
        }
        Ok(())
    }
}

impl OpenCl {
    /// A new buffer with these values. It waits for them, since no later command would report that
    /// they never arrived.
    pub(super) fn send<T: Scalar>(&self, values: &[T]) -> Result<Buffer<T>> {
        let (buffer, per_area) = (self.buffer(values.len())?, SIZES[1] / Buffer::<T>::WIDTH);
        let finish = |loan: Option<Loan>| loan.map_or(Ok(()), |mut loan| loan.settled().map(drop));
        let mut in_flight = None;
        for (number, piece) in values.chunks(per_area).enumerate() {
            let loan = self.pool.with_room(|| {
                let loan = self.staging.lend(piece.len() * Buffer::<T>::WIDTH)?;
                loan.send(piece, &buffer, number * per_area)
            })?;
            finish(in_flight.replace(loan))?;
        }
        finish(in_flight).map(|()| buffer)
    }

    fn request<T: Scalar>(&self, buffer: &Buffer<T>, range: Range<usize>) -> Result<Loan> {
        let words = range.len() * Buffer::<T>::WIDTH;
        self.pool.with_room(|| self.staging.lend(words)?.request(buffer, range.start))
    }

    /// Waits for some of a buffer's values.
    pub(super) fn read<T: Scalar>(
        &self,
        buffer: &Buffer<T>,
        range: Range<usize>,
    ) -> Result<Vec<T>> {
        let (mut values, per_area) =
            (zeroed::<T>("values", range.len())?, SIZES[1] / Buffer::<T>::WIDTH);
        let starts = range.clone().step_by(per_area);
        let mut requests = starts
            .map(|start| self.request(buffer, start..range.end.min(start + per_area)))
            .peekable();
        for piece in values.chunks_mut(per_area) {
            let Some(loan) = requests.next() else { break };
            requests.peek();
            loan?.receive(piece)?;
        }
        Ok(values)
    }

    /// Starts to read a buffer that is not empty and fits one area.
    pub(super) fn read_later<T: Scalar>(&self, buffer: &Buffer<T>) -> Result<Later<Vec<T>>> {
        assert!(buffer.len() * Buffer::<T>::WIDTH <= SIZES[1]);
        let (loan, mut values) =
            (self.request(buffer, 0..buffer.len())?, vec![T::ZERO; buffer.len()]);
        Ok(Box::new(move || loan.receive(&mut values).map(|()| values)))
    }
}
