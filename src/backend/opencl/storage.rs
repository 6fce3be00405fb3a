//! Arrays and vector storage on the device.

use super::counters::Counters;
use super::program::{Program, family};
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::cpu::bits::within;
use crate::backend::seam::Storage;
use crate::backend::vector::{self, Support, VectorData};
use crate::backend::{Array, Store};
use std::borrow::Cow;
use std::ops::Range;

/// A list of indices whose length only the device knows.
pub struct List {
    pub(super) indices: Buffer<u32>,
    pub(super) length: Counters,
}

/// A vector's list, if its form has one.
pub(super) fn list_of(support: &Support) -> Option<&List> {
    support.listed().map(|_| support.list.device())
}

impl OpenCl {
    fn storage(&self) -> Result<Program<'_>> {
        self.plain_program(family!("storage"))
    }

    pub(super) fn fill<T: Scalar>(&self, buffer: &Buffer<T>, value: T) -> Result<()> {
        self.fill_words(buffer, value, u32::MAX)
    }

    pub(super) fn filled<T: Scalar>(&self, len: usize, value: T) -> Result<Buffer<T>> {
        let buffer = self.buffer(len)?;
        self.fill(&buffer, value).map(|()| buffer)
    }

    fn fill_words<T: Scalar>(&self, buffer: &Buffer<T>, value: T, last_mask: u32) -> Result<()> {
        let (word, count) = (value.to_word(), buffer.len() * Buffer::<T>::WIDTH);
        let pair = if Buffer::<T>::WIDTH == 1 { word << 32 | word } else { word };
        self.storage()?.launch(
            "fill",
            self.groups_for(count),
            &[buffer, &(count as u64), &pair, &last_mask],
        )
    }
}

impl Storage for OpenCl {
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>> {
        self.buffer(len).map(Store::Device)
    }

    fn check_room(&self, _: &'static str, count: u64, bytes_each: u64) -> Result<()> {
        self.pool.check_room("the result", count.saturating_mul(bytes_each))
    }

    fn resized<T: Scalar>(&self, array: &Array<T>, len: usize) -> Result<Array<T>> {
        let resized = self.array(len)?;
        let [count, kept] =
            [len, array.device().len()].map(|len| (len * Buffer::<T>::WIDTH) as u64);
        self.storage()?.launch(
            "copy_padded",
            self.groups_for(len),
            &[&resized, &count, array, &kept],
        )?;
        Ok(resized)
    }

    fn upload<T: Scalar>(&self, values: Cow<[T]>) -> Result<Array<T>> {
        self.send(&values).map(Store::Device)
    }

    fn download<'a, T: Scalar>(
        &self,
        array: &'a Array<T>,
        range: Range<usize>,
    ) -> Result<Cow<'a, [T]>> {
        self.read(array.device(), range).map(Cow::Owned)
    }

    fn wait(&self) -> Result<()> {
        self.driver.finish()
    }

    fn empty_list(&self, capacity: usize) -> Result<vector::List> {
        Ok(Store::Device(List { indices: self.buffer(capacity)?, length: self.counters(1)? }))
    }

    fn reset(&self, support: &mut Support, present: bool) -> Result<()> {
        support.list.device_mut().length = self.counters(1)?;
        let last_mask = within(support.len.saturating_sub(1) / 32, support.len.max(1));
        self.fill_words(support.bits.device(), if present { u32::MAX } else { 0 }, last_mask)
    }

    fn count(&self, support: &Support) -> Result<usize> {
        if let Some(list) = list_of(support) {
            return self.read_counters(&list.length).map(|[length]| length);
        }
        let (words, total) = (support.bits.device(), self.counters(1)?);
        self.storage()?.launch(
            "count_bits",
            self.groups_for(words.len()),
            &[words, &words.len(), &total],
        )?;
        self.read_counters(&total).map(|[total]| total)
    }

    fn insert<T: Scalar>(&self, out: &mut VectorData<T>, entries: &[(u32, T)]) -> Result<()> {
        let pairs: Vec<u64> =
            entries.iter().flat_map(|&(index, value)| [index.into(), value.to_word()]).collect();
        let (pairs, count) = (self.send(&pairs)?, entries.len());
        let (bits, added, width) = (&out.support.bits, list_of(&out.support), Buffer::<T>::WIDTH);
        self.storage()?.launch(
            "insert",
            self.groups_for(count),
            &[&out.values, bits, &added, &pairs, &count, &width],
        )
    }
}
