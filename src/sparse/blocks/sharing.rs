//! Making a vector the same on all processes, after each has worked on its own rows.

use super::Spread;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Backend, Form, Store, VectorData};
use crate::host::bits::{self, ones, words_for};
use crate::host::memory::zeroed;
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};
use std::iter::once;
use std::ops::Range;

/// Some entries of a vector, as they travel.
struct Packet<T> {
    /// The indices, or the words of a bitmap, whichever are fewer. One more number follows them:
    /// [`LISTED`], or the place of the first word.
    places: Vec<u32>,
    /// In the same order. One alone stands for all, which spares a search its values.
    values: Vec<T>,
}

const LISTED: u32 = u32::MAX;

type Operator<'a, T> = &'a (dyn Fn(T, T) -> T + Sync);

impl<T: Scalar> Packet<T> {
    fn new(mut places: Vec<u32>, mut values: Vec<T>, form: u32) -> Self {
        if values.iter().all(|value| value.to_word() == values[0].to_word()) {
            values.truncate(1);
        }
        places.push(form);
        Self { places, values }
    }

    /// The vector has no entry outside the ranges. One near the end of a range may be sent twice.
    fn all_of(
        vector: &VectorData<T>,
        ranges: &mut dyn Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Self>> {
        let support = &vector.support;
        if support.listed().is_none() {
            return ranges
                .map(|rows| Self::of_words(vector, rows.start / 32..words_for(rows.end)))
                .collect();
        }
        let entries = dispatch!(support.backend, extract(vector, support.count()?))?;
        let (indices, values) = entries.into_iter().unzip();
        Ok(vec![Self::new(indices, values, LISTED)])
    }

    fn of_words(
        VectorData { support, values }: &VectorData<T>,
        words: Range<usize>,
    ) -> Result<Self> {
        let first = 32 * words.start;
        let values =
            dispatch!(support.backend, download(values, first..support.len.min(32 * words.end)))?;
        let words = dispatch!(support.backend, download(&support.bits, words))?;
        let indices = |part: Range<usize>| part.flat_map(|word| ones(word, words[word]));
        let count = bits::count(&words);
        // Looking for a value that differs is far quicker than gathering them.
        let one = indices(0..words.len()).next().map(|index| values[index]);
        let differs = |index: usize| Some(values[index].to_word()) != one.map(T::to_word);
        let present = match tasks::map_ranges(words.len(), WORDS_PER_TASK, &|part| {
            indices(part).any(differs)
        })
        .contains(&true)
        {
            true => tasks::map_ranges(words.len(), WORDS_PER_TASK, &|part| {
                indices(part).map(|index| values[index]).collect::<Vec<_>>()
            })
            .concat(),
            false => Vec::from_iter(one),
        };
        if count < words.len() {
            let indices = indices(0..words.len()).map(|index| (first + index) as u32);
            return Ok(Self::new(indices.collect(), present, LISTED));
        }
        Ok(Self::new(words.into_owned(), present, (first / 32) as u32))
    }

    fn listed(&self) -> Option<&[u32]> {
        self.places.strip_suffix(&[LISTED])
    }

    /// `out` is on the host, and is a list only if this is one.
    fn add_to(&self, out: &mut VectorData<T>, combine: Operator<T>) {
        let value = |slot: usize| self.values[slot.min(self.values.len() - 1)];
        let keeps_list = out.support.listed().is_some();
        let values = Shared::new(out.values.host_mut());
        let present = Shared::new(out.support.bits.host_mut());
        let write = |index: usize, slot: usize, is_new: bool| {
            values.set(
                index,
                if is_new { value(slot) } else { combine(values.get(index), value(slot)) },
            );
        };
        if let Some(indices) = self.listed() {
            let added = tasks::map_ranges(indices.len(), TASK / 4, &|slots| {
                let mut added = Vec::new();
                for slot in slots {
                    let is_new = present.claim_bit(indices[slot] as usize);
                    write(indices[slot] as usize, slot, is_new);
                    added.extend((is_new && keeps_list).then_some(indices[slot]));
                }
                added
            });
            return out.support.list.host_mut().extend(added.into_iter().flatten());
        }
        let (&first, words) = self.places.split_last().expect("a packet has its form");
        let mut slots = 0;
        let parts = words.chunks(WORDS_PER_TASK).map(|words| {
            let first_slot = slots;
            slots += bits::count(words);
            (first_slot, words)
        });
        tasks::for_items(parts, &|task, (mut slot, words)| {
            for (&new, word) in words.iter().zip(first as usize + task * WORDS_PER_TASK..) {
                let old = present.get(word);
                present.set(word, old | new);
                for index in ones(word, new) {
                    write(index, slot, old & bits::bit(index) == 0);
                    slot += 1;
                }
            }
        });
    }
}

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

    fn merge<T: Scalar>(
        &self,
        vector: &mut VectorData<T>,
        ranges: &mut dyn Iterator<Item = Range<usize>>,
        combine: Operator<T>,
    ) -> Result<()> {
        let group = self.group()?;
        let len = vector.support.len;
        let mut own = Packet::all_of(vector, ranges)?.into_iter();
        let mut packets = Vec::new();
        while group.any("more packets", own.len() > 0)? {
            let Packet { places, values } =
                own.next().unwrap_or_else(|| Packet::new(Vec::new(), Vec::new(), LISTED));
            let places = group.gather("a vector's indices", places)?;
            let values = group.gather("a vector's values", values)?;
            packets.extend(
                places.into_iter().zip(values).map(|(places, values)| Packet { places, values }),
            );
        }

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
