//! Making a vector the same on all processes, after each has worked on its own rows.

use super::Spread;
use super::packet::{Operator, Packet};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Backend, Form, Store, VectorData};
use crate::host::bits::words_for;
use crate::host::memory::zeroed;
use std::iter::once;
use std::ops::Range;

impl Spread {
    /// Gives a vector that has entries only at this process's rows those of the others too.
    pub fn unite<T: Scalar>(&self, vector: &mut VectorData<T>) -> Result<()> {
        self.merge(vector, &mut self.own_rows(), &|first, _| first)
    }

    /// Makes a vector the union of every process's. Values that meet are combined in the order of
    /// the processes, so all get the same bits.
    pub fn combine<T: Scalar>(
        &self,
        vector: &mut VectorData<T>,
        combine: Operator<T>,
    ) -> Result<()> {
        self.merge(vector, &mut once(0..vector.support.len), combine)
    }

    /// Gives a vector every index that any process has there. The values are then unspecified.
    pub fn unite_indices<T: Scalar>(&self, vector: &mut VectorData<T>) -> Result<()> {
        // On four processes, the bitmaps of `kron:24` take 1 ms, and so would sorting four times
        // this share of its indices.
        const INDICES_PER_LISTED_ENTRY: u64 = 1024;

        let group = self.group()?;
        let len = vector.support.len;
        let count = group.sum("entries", vector.support.count()? as u64)?;
        if count * INDICES_PER_LISTED_ENTRY < len as u64 {
            let packets = Packet::gather(&group, Packet::all_of(vector, &mut once(0..len))?, len)?;
            let mut indices =
                packets.iter().filter_map(Packet::listed).collect::<Vec<_>>().concat();
            indices.sort_unstable();
            indices.dedup();
            let entries: Vec<_> = indices.into_iter().map(|index| (index, T::ZERO)).collect();
            vector.support.reset(false)?;
            let backend = vector.support.backend.clone();
            let form = vector.support.form_for(entries.len());
            return vector.write_as(form, |vector| dispatch!(backend, insert(vector, &entries)));
        }
        let support = &mut vector.support;
        support.keep_only_bitmap();
        let unite = |words: &mut [u32]| group.combine("a bitmap", words, |a, b| a | b);
        if let Store::Host(words) = &mut support.bits {
            return unite(words);
        }
        let all = 0..words_for(len);
        let mut words = dispatch!(support.backend, download(&support.bits, all))?.into_owned();
        unite(&mut words)?;
        support.bits = dispatch!(support.backend, upload(words.into()))?;
        Ok(())
    }

    fn merge<T: Scalar>(
        &self,
        vector: &mut VectorData<T>,
        ranges: &mut dyn Iterator<Item = Range<usize>>,
        combine: Operator<T>,
    ) -> Result<()> {
        let len = vector.support.len;
        let packets = Packet::gather(&*self.group()?, Packet::all_of(vector, ranges)?, len)?;
        let mut merged = VectorData::empty(&Backend::HOST, len)?;
        let listed: Option<usize> = packets.iter().map(|packet| Some(packet.listed()?.len())).sum();
        let form = listed.map_or(Form::Bitmap, |count| merged.support.form_for(count));
        merged.write_as(form, |merged| {
            packets.iter().for_each(|packet| packet.add_to(merged, combine));
            Ok(())
        })?;
        *vector = moved_to(merged, &vector.support.backend)?;
        Ok(())
    }

    /// Gives a full vector the other processes' values. It has `width` for each row.
    pub fn complete<T: Scalar>(&self, vector: &mut VectorData<T>, width: usize) -> Result<()> {
        const STEP: &str = "a full vector";

        let group = self.group()?;
        let ends: Vec<_> = self.ends.iter().map(|end| end * width).collect();
        let owner_of = &|range| self.owner_of_range(range);
        if let Store::Host(values) = &mut vector.values {
            return group.complete(STEP, values, &ends, owner_of);
        }
        let backend = &vector.support.backend;
        let mut values = zeroed("values", vector.support.len)?;
        for own in self.own_rows().map(|rows| rows.start * width..rows.end * width) {
            values[own.clone()]
                .copy_from_slice(&dispatch!(backend, download(&vector.values, own))?);
        }
        group.complete(STEP, &mut values, &ends, owner_of)?;
        vector.values = dispatch!(backend, upload(values.into()))?;
        Ok(())
    }

    /// Makes a full vector of counts the sum of every process's.
    pub fn add_up(&self, counts: &mut VectorData<u64>) -> Result<()> {
        let backend = &counts.support.backend;
        let mut sums =
            dispatch!(backend, download(&counts.values, 0..counts.support.len))?.into_owned();
        self.group()?.combine("counts", &mut sums, u64::wrapping_add)?;
        counts.values = dispatch!(backend, upload(sums.into()))?;
        Ok(())
    }

    /// Each process's part of a total, in their order.
    pub fn parts_of_total<T: Scalar>(&self, own: Option<T>) -> Result<Vec<Option<T>>> {
        let all = self.group()?.gather("a total", Vec::from_iter(own))?;
        Ok(all.into_iter().map(|part| part.first().copied()).collect())
    }
}

fn moved_to<T: Scalar>(host: VectorData<T>, to: &Backend) -> Result<VectorData<T>> {
    if to.is(&Backend::HOST) {
        return Ok(host);
    }
    let mut moved = VectorData::empty(to, host.support.len)?;
    if host.support.listed().is_some() {
        let entries = dispatch!(Backend::HOST, extract(&host, host.support.count()?))?;
        moved.write_as(host.support.form(), |moved| dispatch!(to, insert(moved, &entries)))?;
    } else {
        moved.support.keep_only_bitmap();
        moved.support.bits = dispatch!(to, upload(host.support.bits.host()[..].into()))?;
        moved.values = dispatch!(to, upload(host.values.host()[..].into()))?;
    }
    Ok(moved)
}
