//! Arrays and vector storage in host memory.

use super::Cpu;
use super::vectors::insert_each;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::operations::Storage;
use crate::backend::seam::{Array, List, Store, Support, VectorData};
use crate::host::bits;
use crate::host::memory::{HostArray, zeroed};
use std::borrow::Cow;
use std::ops::Range;

impl Storage for Cpu {
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>> {
        HostArray::unspecified("values", len).map(Store::Host)
    }

    fn spare_bitmap(&self, words: usize) -> Result<Option<Array<u32>>> {
        Ok(HostArray::already_cleared(words).map(Store::Host))
    }

    fn check_room(&self, what: &'static str, count: u64, bytes_each: u64) -> Result<()> {
        crate::host::memory::check_host_memory(what, count, bytes_each)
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
        let words = support.bits.host_mut();
        let list = support.list.host_mut();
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

    fn extract<T: Scalar>(&self, vector: &VectorData<T>, _: usize) -> Result<Vec<(u32, T)>> {
        let values = vector.values.host();
        let indices = vector.support.list.host().iter();
        Ok(indices.map(|&index| (index, values[index as usize])).collect())
    }
}
