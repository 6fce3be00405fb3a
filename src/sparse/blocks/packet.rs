//! Some entries of a vector, as they travel between processes.

use crate::Result;
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::VectorData;
use crate::host::bits::{self, bit, ones, words_for};
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};
use crate::processes::Group;
use std::ops::Range;

pub struct Packet<T> {
    /// The indices, or the words of a bitmap, whichever are fewer. One more number follows them:
    /// [`LISTED`], or the place of the first word.
    places: Vec<u32>,
    /// In the same order. One alone stands for all, which spares a search its values.
    values: Vec<T>,
}

const LISTED: u32 = u32::MAX;

pub type Operator<'a, T> = &'a (dyn Fn(T, T) -> T + Sync);

impl<T: Scalar> Packet<T> {
    fn new(mut places: Vec<u32>, mut values: Vec<T>, form: u32) -> Self {
        if values.iter().all(|value| value.to_word() == values[0].to_word()) {
            values.truncate(1);
        }
        places.push(form);
        Self { places, values }
    }

    /// The vector has no entry outside the ranges. One near the end of a range may be sent twice.
    pub fn all_of(
        vector: &VectorData<T>,
        ranges: &mut dyn Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Self>> {
        let support = &vector.support;
        if support.listed().is_none() {
            let words = ranges.map(|rows| rows.start / 32..words_for(rows.end));
            return words.map(|words| Self::of_words(vector, words)).collect();
        }
        let entries = dispatch!(support.backend, extract(vector, support.count()?))?;
        let (indices, values) = entries.into_iter().unzip();
        Ok(vec![Self::new(indices, values, LISTED)])
    }

    fn of_words(vector: &VectorData<T>, words: Range<usize>) -> Result<Self> {
        let VectorData { support, values } = vector;
        let span = 32 * words.start..support.len.min(32 * words.end);
        let values = dispatch!(support.backend, download(values, span.clone()))?;
        let words = dispatch!(support.backend, download(&support.bits, words))?;
        let indices = |part: Range<usize>| part.flat_map(|word| ones(word, words[word]));

        // Looking for a value that differs is far quicker than gathering them.
        let mut present = Vec::from_iter(indices(0..words.len()).next().map(|index| values[index]));
        let has_other =
            |part| indices(part).any(|index| values[index].to_word() != present[0].to_word());
        if tasks::map_ranges(words.len(), WORDS_PER_TASK, &has_other).contains(&true) {
            let gathered = |part| Vec::from_iter(indices(part).map(|index| values[index]));
            present = tasks::map_ranges(words.len(), WORDS_PER_TASK, &gathered).concat();
        }
        if bits::count(&words) < words.len() {
            let indices = indices(0..words.len()).map(|index| (span.start + index) as u32);
            return Ok(Self::new(indices.collect(), present, LISTED));
        }
        Ok(Self::new(words.into_owned(), present, (span.start / 32) as u32))
    }

    /// Those of all processes, in the same order on each, for a vector of this dimension.
    pub fn gather(group: &Group, own: Vec<Self>, dimension: usize) -> Result<Vec<Self>> {
        let counts = group.meet(("packets", dimension), own.len() as u64)?;
        let rounds = counts.into_iter().fold(0, u64::max);
        let mut own = own.into_iter();
        let mut all = Vec::new();
        for _ in 0..rounds {
            let next = own.next().unwrap_or_else(|| Self::new(Vec::new(), Vec::new(), LISTED));
            let places = group.gather("a vector's indices", next.places)?;
            let values = group.gather("a vector's values", next.values)?;
            all.extend(
                places.into_iter().zip(values).map(|(places, values)| Self { places, values }),
            );
        }
        Ok(all)
    }

    pub fn listed(&self) -> Option<&[u32]> {
        self.places.strip_suffix(&[LISTED])
    }

    #[inline(always)]
    fn value(&self, slot: usize) -> T {
        self.values[slot.min(self.values.len() - 1)]
    }

    /// `out` is on the host, and is a list only if this is one.
    pub fn add_to(&self, out: &mut VectorData<T>, combine: Operator<T>) {
        let Some(indices) = self.listed() else { return self.add_words_to(out, combine) };
        let keeps_list = out.support.listed().is_some();
        let values = Shared::new(out.values.host_mut());
        let present = Shared::new(out.support.bits.host_mut());
        let added = tasks::map_ranges(indices.len(), TASK / 4, &|slots| {
            let mut added = Vec::new();
            for slot in slots {
                let index = indices[slot] as usize;
                let is_new = present.claim_bit(index);
                let new = self.value(slot);
                values.set(index, if is_new { new } else { combine(values.get(index), new) });
                added.extend((is_new && keeps_list).then_some(indices[slot]));
            }
            added
        });
        out.support.list.host_mut().extend(added.into_iter().flatten());
    }

    fn add_words_to(&self, out: &mut VectorData<T>, combine: Operator<T>) {
        let (&first, words) = self.places.split_last().expect("a packet has its form");
        let present = out.support.bits.host_mut()[first as usize..].chunks_mut(WORDS_PER_TASK);
        let values = out.values.host_mut()[32 * first as usize..].chunks_mut(TASK);
        let mut slots = 0;
        let parts = words.chunks(WORDS_PER_TASK).map(|words| {
            let first_slot = slots;
            slots += bits::count(words);
            (first_slot, words)
        });
        tasks::for_items(parts.zip(present.zip(values)), &|_,
                                                           (
            (mut slot, words),
            (present, values),
        )| {
            for ((&new, old), values) in words.iter().zip(present).zip(values.chunks_mut(32)) {
                if new != 0 && *old == 0 && self.values.len() == 1 {
                    values.fill(self.values[0]);
                } else {
                    for place in ones(0, new) {
                        let value = self.value(slot);
                        values[place] = if *old & bit(place) == 0 {
                            value
                        } else {
                            combine(values[place], value)
                        };
                        slot += 1;
                    }
                }
                *old |= new;
            }
        });
    }
}
