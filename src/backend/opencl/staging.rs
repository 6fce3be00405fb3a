//! Transfers through pinned host memory, which a GPU reaches several times faster than pageable
//! memory. In a long transfer the host works on one area while the device works on another.

use super::buffer::{Buffer, width_of};
use super::driver::{Driver, Handle};
use super::pool::Pool;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::operations::Later;
use crate::host::memory::zeroed;
use crate::host::{lock, tasks};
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
pub struct Staging {
    driver: Arc<Driver>,
    pool: Arc<Pool>,
    idle: Mutex<[VecDeque<Area>; 2]>,
}

impl Staging {
    pub fn new(driver: Arc<Driver>, pool: Arc<Pool>) -> Arc<Self> {
        Arc::new(Self { driver, pool, idle: Mutex::default() })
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
        Ok(Loan { area: Some(area), words, staging: self.clone() })
    }
}

impl Drop for Staging {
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
    staging: Arc<Staging>,
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(area) = self.area.take() {
            lock(&self.staging.idle)[area.class].push_back(area);
        }
    }
}

impl Loan {
    fn area(&mut self) -> &mut Area {
        self.area.as_mut().expect("a loan keeps its area until it drops")
    }

    /// The words, once the device has finished with them.
    fn settled(&mut self) -> Result<&mut [u32]> {
        if let Some(event) = self.area().in_flight.take() {
            let outcome = self.staging.driver.wait_for(&event);
            // A failed event would fail every later wait, but its transfer may still be running.
            if outcome.is_err() && self.staging.driver.finish().is_err() {
                self.area().in_flight = Some(event);
            }
            outcome?;
        }
        // SAFETY: the words lie in the mapping, and no transfer uses it while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.area().start, self.words) })
    }

    /// Starts to copy the words into a buffer, from its word `first` on.
    fn send(mut self, to: &Buffer, first: usize) -> Result<Self> {
        let start = self.area().start.cast();
        // SAFETY: the area is not touched again until `settled` has waited for this event.
        let event =
            unsafe { self.staging.driver.write(to.handle(), 4 * first, 4 * self.words, start)? };
        self.area().in_flight = Some(event);
        Ok(self)
    }

    /// Starts to copy the words out of a buffer, from its word `first` on.
    fn request(mut self, from: &Buffer, first: usize) -> Result<Self> {
        let start = self.area().start.cast();
        // SAFETY: as in `send`. The queue orders this after the transfer whose event it replaces.
        let event =
            unsafe { self.staging.driver.read(from.handle(), 4 * first, 4 * self.words, start)? };
        self.area().in_flight = Some(event);
        Ok(self)
    }
}

/// Cuts a range of words into pieces that each fit an area.
fn pieces(words: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    words.clone().step_by(SIZES[1]).map(move |start| start..words.end.min(start + SIZES[1]))
}

impl Staging {
    /// A new buffer with these values. It waits for them, since no later command would report that
    /// they never arrived.
    pub fn send<T: Scalar>(self: &Arc<Self>, values: &[T]) -> Result<Buffer> {
        let buffer = Buffer::new(&self.pool, T::KIND, values.len())?;
        self.send_words(&buffer, &|first, words| match width_of(T::KIND) {
            1 => tasks::tabulate(words, |i| values[first + i].to_word() as u32),
            _ => tasks::tabulate(bytemuck::cast_slice_mut(words), |i| {
                values[first / 2 + i].to_word()
            }),
        })?;
        Ok(buffer)
    }

    /// `fill` gives a piece its words, from the number of the first.
    fn send_words(self: &Arc<Self>, to: &Buffer, fill: &dyn Fn(usize, &mut [u32])) -> Result<()> {
        let finish = |loan: Option<Loan>| loan.map_or(Ok(()), |mut loan| loan.settled().map(drop));
        let mut in_flight = None;
        for piece in pieces(0..to.len * to.width()) {
            let loan = self.pool.with_room(|| {
                let mut loan = self.lend(piece.len())?;
                fill(piece.start, loan.settled()?);
                loan.send(to, piece.start)
            })?;
            finish(in_flight.replace(loan))?;
        }
        finish(in_flight)
    }

    /// Waits for some of a buffer's values, which must be of this type.
    pub fn read<T: Scalar>(self: &Arc<Self>, from: &Buffer, range: Range<usize>) -> Result<Vec<T>> {
        let mut values = zeroed::<T>("values", range.len())?;
        let mut rest = values.chunks_mut(SIZES[1] / from.width());
        self.read_words(from, range, &mut |words| {
            let values = rest.next().expect("the pieces are as long as the chunks");
            match width_of(T::KIND) {
                1 => tasks::tabulate(values, |i| T::from_word(words[i].into())),
                _ => {
                    let words: &[u64] = bytemuck::cast_slice(words);
                    tasks::tabulate(values, |i| T::from_word(words[i]));
                }
            }
        })?;
        Ok(values)
    }

    /// `take` gets the words of a range of values, piece by piece.
    fn read_words(
        self: &Arc<Self>,
        from: &Buffer,
        range: Range<usize>,
        take: &mut dyn FnMut(&[u32]),
    ) -> Result<()> {
        let words = range.start * from.width()..range.end * from.width();
        let mut requests = pieces(words).map(|piece| self.request(from, piece)).peekable();
        while let Some(loan) = requests.next() {
            // The next piece travels while this one is taken.
            requests.peek();
            take(loan?.settled()?);
        }
        Ok(())
    }

    fn request(self: &Arc<Self>, from: &Buffer, words: Range<usize>) -> Result<Loan> {
        self.pool.with_room(|| self.lend(words.len())?.request(from, words.start))
    }

    /// Starts to read a buffer of `u64`s that is not empty and fits one area.
    pub fn read_later(self: &Arc<Self>, from: &Buffer) -> Result<Later<Vec<u64>>> {
        assert!(2 * from.len <= SIZES[1]);
        let mut loan = self.request(from, 0..2 * from.len)?;
        Ok(Box::new(move || Ok(bytemuck::cast_slice(loan.settled()?).to_vec())))
    }
}
