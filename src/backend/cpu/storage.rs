//! Arrays and vector storage in host memory.

use super::memory::HostArray;
use super::{Cpu, bits, zeroed};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::Storage;
use crate::backend::vector::{List, Support, VectorData};
use crate::backend::{Array, Store};
use std::borrow::Cow;
use std::ops::Range;

impl Storage for Cpu {
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>> {
        HostArray::unspecified("values", len).map(Store::Host)
    }

    fn check_room(&self, what: &'static str, count: u64, bytes_each: u64) -> Result<()> {
        super::memory::check_room(what, count, bytes_each)
    }

    fn resized<T: Scalar>(&self, array: &Array<T>, len: usize) -> Result<Array<T>> {
        let mut resized = zeroed("values", len)?;
        let kept = len.min(array.host().len());
        resized[..kept].copy_from_slice(&array.host()[..kept]);
        Ok(resized.into())
    }

    fn upload<T: Scalar>(&self, values: Cow<[T]>) -> Result<Array<T>> {
        Ok(values.into_owned().into())
    }

    fn download<'a, T: Scalar>(
        &self,
        array: &'a Array<T>,
        range: Range<usize>,
    ) -> Result<Cow<'a, [T]>> {
        Ok(Cow::Borrowed(&array.host()[range]))
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn empty_list(&self, _: usize) -> Result<List> {
        Ok(Store::Host(Vec::new()))
    }

    fn reset(&self, support: &mut Support, present: bool) -> Result<()> {
        let by_list = !present && support.listed().is_some();
        let (words, list) = (support.bits.host_mut(), support.list.host_mut());
        if by_list {
            list.iter().for_each(|&index| words[index as usize / 32] = 0);
        } else {
            bits::fill(words, support.len, present);
        }
        list.clear();
        Ok(())
    }

    fn count(&self, support: &Support) -> Result<usize> {
        Ok(match support.listed() {
            Some(_) => support.list.host().len(),
            None => bits::count(support.bits.host()),
        })
    }

    fn insert<T: Scalar>(&self, out: &mut VectorData<T>, entries: &[(u32, T)]) -> Result<()> {
        insert_each(out, entries.iter().copied());
        Ok(())
    }
}

pub(super) fn insert_each<T: Scalar>(
    out: &mut VectorData<T>,
    entries: impl Iterator<Item = (u32, T)> + Clone,
) {
    let (values, words) = (&mut out.values.host_mut()[..], &mut out.support.bits.host_mut()[..]);
    for (index, value) in entries.clone() {
        values[index as usize] = value;
        words[index as usize / 32] |= bits::bit(index as usize);
    }
    list_new_indices(&mut out.support, entries.map(|(index, _)| index));
}

/// Adds indices that have just become present to a vector's list, if it keeps one.
pub(super) fn list_new_indices(support: &mut Support, indices: impl Iterator<Item = u32>) {
    if support.listed().is_some() {
        support.list.host_mut().extend(indices);
        support.learn_count(support.list.host().len());
    }
}
