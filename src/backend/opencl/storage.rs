//! Arrays and vector storage on the device.

use super::arguments::Argument;
use super::buffer::Buffer;
use super::counters::Counters;
use super::device::OpenCl;
use super::launch::Program;
use super::operands::{List, Vector, buffer_of, list_of};
use super::program::family;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::{Opaque, Support};
use crate::host::bits::within;

impl OpenCl {
    fn storage(&self) -> Result<Program<'_>> {
        self.plain_program(family!("storage"))
    }

    /// `count` counters at zero.
    pub(super) fn counters(&self, count: usize) -> Result<Counters> {
        self.counters.take(count, |len| self.zeros(len))
    }

    /// Waits for the first `N` of some counters.
    pub(super) fn read_counters<const N: usize>(&self, counters: &Counters) -> Result<[usize; N]> {
        let values = self.staging.read::<u32>(&counters.slab, counters.slot..counters.slot + N)?;
        Ok(std::array::from_fn(|index| values[index] as usize))
    }

    pub(super) fn fill(&self, buffer: &Buffer, word: u64) -> Result<()> {
        self.fill_words(buffer, word, u32::MAX)
    }

    /// A buffer of `u32`s at zero.
    pub(super) fn zeros(&self, len: usize) -> Result<Buffer> {
        let buffer = self.words(len)?;
        self.fill(&buffer, 0)?;
        Ok(buffer)
    }

    /// The same for a small bitmap. One launch clears several, and the pool keeps the others.
    pub(super) fn cleared_bitmap(&self, words: usize) -> Result<Option<Buffer>> {
        // As many as `clear_several` takes.
        const AT_ONCE: usize = 8;
        // An H200 clears this many in a fraction of the 10 µs that the host takes for a launch.
        const MOST_WORDS: usize = 1 << 19;
        // The spare ones must never be what exhausts a device.
        const LEAST_ROOM_IN_BITMAPS: u64 = 1024;

        let memory = self.pool.memory();
        let bytes = 4 * words as u64;
        if !(1..=MOST_WORDS).contains(&words)
            || memory.in_use + LEAST_ROOM_IN_BITMAPS * bytes > memory.limit
        {
            return Ok(None);
        }
        // This way a loop has all its buffers after its first run, wherever the clearing falls.
        self.pool.stock_up(bytes, AT_ONCE)?;
        if let Some(bitmap) = Buffer::already_zeroed(&self.pool, words) {
            return Ok(Some(bitmap));
        }
        let mut bitmaps = (0..AT_ONCE).map(|_| self.words(words)).collect::<Result<Vec<_>>>()?;
        let capacity = bitmaps[0].capacity();
        let mut arguments: Vec<&dyn Argument> = vec![&capacity];
        arguments.extend(bitmaps.iter().map(|bitmap| bitmap as &dyn Argument));
        self.storage()?.launch("clear_several", self.over(capacity).times(AT_ONCE), &arguments)?;
        let own = bitmaps.pop();
        bitmaps.into_iter().for_each(Buffer::release_as_zeroed);
        Ok(own)
    }

    fn fill_words(&self, buffer: &Buffer, word: u64, last_mask: u32) -> Result<()> {
        let count = buffer.len * buffer.width();
        let pair = if buffer.width() == 1 { word << 32 | word } else { word };
        self.storage()?.launch(
            "fill",
            self.over(count.div_ceil(4)).times(4),
            &[buffer, &(count as u64), &pair, &last_mask],
        )
    }

    /// A copy, cut short or padded with zeros.
    pub(super) fn copy_padded(&self, old: &Buffer, len: usize) -> Result<Buffer> {
        let new = self.buffer(old.kind, len)?;
        self.copy_into(&new, old)?;
        Ok(new)
    }

    pub(super) fn copy_into(&self, new: &Buffer, old: &Buffer) -> Result<()> {
        let [count, kept] = [new.len, old.len].map(|len| (len * old.width()) as u64);
        self.storage()?.launch("copy_padded", self.over(new.len), &[new, &count, old, &kept])
    }

    pub(super) fn new_list(&self, capacity: usize) -> Result<Opaque> {
        Ok(Opaque::new(List { indices: self.words(capacity)?, length: self.counters(1)? }))
    }

    pub(super) fn reset_support(&self, support: &mut Support, present: bool) -> Result<()> {
        support.list.device_mut().get_mut::<List>().length = self.counters(1)?;
        let last_mask = within(support.len.saturating_sub(1) / 32, support.len.max(1));
        let word = if present { u32::MAX } else { 0 };
        self.fill_words(buffer_of(&support.bits), word.into(), last_mask)
    }

    pub(super) fn count_present(&self, support: &Support) -> Result<usize> {
        if let Some(list) = list_of(support) {
            return self.read_counters(&list.length).map(|[length]| length);
        }
        let words = buffer_of(&support.bits);
        let total = self.counters(1)?;
        self.storage()?.launch("count_bits", self.over(words.len), &[words, &words.len, &total])?;
        self.read_counters(&total).map(|[total]| total)
    }

    /// An entry is its index and the bits of its value.
    pub(super) fn insert_entries(&self, out: Vector, entries: &[[u64; 2]]) -> Result<()> {
        let pairs = self.staging.send(entries.as_flattened())?;
        let added = list_of(out.support);
        self.storage()?.launch(
            "insert",
            self.over(entries.len()),
            &[out.values, out.bits(), &added, &pairs, &entries.len(), &out.values.width()],
        )
    }

    /// For each entry of a vector in list form, its index and then the bits of its value.
    pub(super) fn extract_entries(&self, vector: Vector, count: usize) -> Result<Vec<u64>> {
        let list = list_of(vector.support).expect("the vector is in list form");
        let pairs = self.buffer(ScalarKind::U64, 2 * count)?;
        self.storage()?.launch(
            "extract",
            self.over(count),
            &[vector.values, &list.indices, &count, &vector.values.width(), &pairs],
        )?;
        self.staging.read(&pairs, 0..pairs.len)
    }

    /// Room for the partial results that `kernels/fold.cl` packs.
    pub(super) fn partials(&self, count: usize) -> Result<Buffer> {
        self.buffer(ScalarKind::U64, 2 * count)
    }
}
