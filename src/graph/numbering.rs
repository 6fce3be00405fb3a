//! Edges by the user's ids, and the step from those ids to their positions in ascending order.

use super::SortedIds;
use crate::Result;
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::base::processor::accelerated;
use crate::host::bits::{bit, ones};
use crate::host::memory::{append, zeroed};
use crate::host::shared::Shared;
use crate::host::tasks::{self, STREAM_TASK, TASK};
use foldhash::HashMap;
use rayon::prelude::*;

/// Replaces each end with what `table` has for it.
pub fn translate(ends: &mut [[u32; 2]], table: &[u32]) {
    tasks::for_chunks(ends.as_flattened_mut(), STREAM_TASK, &|_, ends| {
        ends.iter_mut().for_each(|end| *end = table[*end as usize]);
    });
}

/// Pairs of 64-bit ids in halves, of which the low ones become the positions.
#[derive(Default)]
pub struct IdPairs {
    low: Vec<[u32; 2]>,
    /// It ends at the last pair that needs it.
    high: Vec<[u32; 2]>,
}

impl FromIterator<[u64; 2]> for IdPairs {
    fn from_iter<I: IntoIterator<Item = [u64; 2]>>(pairs: I) -> Self {
        let mut all = Self::default();
        pairs.into_iter().for_each(|pair| all.push(pair));
        all
    }
}

#[inline(always)]
fn joined(low: [u32; 2], high: Option<&[u32; 2]>) -> [u64; 2] {
    let high = high.unwrap_or(&[0; 2]);
    [0, 1].map(|end| u64::from(high[end]) << 32 | u64::from(low[end]))
}

impl IdPairs {
    pub fn count(&self) -> usize {
        self.low.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = [u64; 2]> {
        self.low.iter().enumerate().map(|(at, &low)| joined(low, self.high.get(at)))
    }

    #[inline(always)]
    pub fn push(&mut self, pair: [u64; 2]) {
        if (pair[0] | pair[1]) >> 32 != 0 {
            self.high.resize(self.low.len(), [0; 2]);
            self.high.push(pair.map(|id| (id >> 32) as u32));
        }
        self.low.push(pair.map(|id| id as u32));
    }

    pub fn append(&mut self, later: &[Self]) -> Result<()> {
        let mut count = self.low.len();
        for part in later {
            if !part.high.is_empty() {
                let gap = zeroed("edges", count - self.high.len())?;
                append("edges", &mut self.high, &gap)?;
                append("edges", &mut self.high, &part.high)?;
            }
            count += part.low.len();
        }
        let lows: Vec<_> = later.iter().map(|part| &part.low[..]).collect();
        tasks::append_all("edges", &mut self.low, &lows)
    }

    /// The pairs, if all their numbers are below 2^32.
    pub fn into_low_halves(self) -> Vec<[u32; 2]> {
        self.low
    }

    /// The ids that occur here or in `others`, and the pairs by position.
    pub fn into_positions(mut self, others: &[u64]) -> Result<(SortedIds, Vec<[u32; 2]>)> {
        let low = self.low.as_flattened();
        let greatest = tasks::map_ranges(low.len(), 4 * STREAM_TASK, &|part| {
            low[part].iter().fold(0, |a, &b| a.max(b)).into()
        });
        let greatest = greatest.iter().chain(others).fold(0, |a: u64, &b| a.max(b));
        // A bitmap by id is fastest, but memory may follow only the size of the input.
        let is_dense = greatest / 16 < (self.low.len() + others.len()) as u64;
        let ids = match is_dense && self.high.is_empty() {
            true => self.number_by_bitmap(others, greatest as usize)?,
            false => self.number_by_hashing(others)?,
        };
        Ok((SortedIds::of(ids), self.low))
    }

    fn number_by_bitmap(&mut self, others: &[u64], greatest: usize) -> Result<Vec<u64>> {
        let mut words = zeroed::<u32>("vertices", greatest / 32 + 1)?;
        let occurs = Shared::new(&mut words);
        let ends = self.low.as_flattened_mut();
        others.iter().for_each(|&id| _ = occurs.claim_bit(id as usize));
        tasks::for_chunks(ends, STREAM_TASK, &|_, ids| {
            ids.iter().for_each(|&id| _ = occurs.claim_bit(id as usize));
        });
        let mut ids = Vec::new();
        let mut ranked = zeroed("vertices", words.len())?;
        for (word, bits) in words.into_iter().enumerate() {
            ranked[word] = (ids.len() as u32, bits);
            ids.extend(ones(word, bits).map(|id| id as u64));
        }
        check_len("vertices", ids.len())?;
        tasks::for_chunks(ends, STREAM_TASK, &|_, ends| {
            accelerated(|| {
                for end in ends {
                    let (rank, bits) = ranked[*end as usize / 32];
                    *end = rank + (bits & (bit(*end as usize) - 1)).count_ones();
                }
            });
        });
        Ok(ids)
    }

    /// Each thread scans every id, and keeps a table of those in its shard.
    fn number_by_hashing(&mut self, others: &[u64]) -> Result<Vec<u64>> {
        let shards = rayon::current_num_threads().min(self.low.len() / TASK + 1);
        let shard_of = |id: u64| {
            (((id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * shards as u64) >> 32) as usize
        };
        let mut tables = tasks::map(shards, &|shard| {
            let mut table = HashMap::<u64, u32>::default();
            others
                .iter()
                .filter(|&&id| shard_of(id) == shard)
                .for_each(|&id| _ = table.insert(id, 0));
            // Sifting first leaves a loop whose lookups can overlap.
            let mut own = [0; 1024];
            for start in (0..self.low.len()).step_by(own.len() / 2) {
                let mut count = 0;
                for at in start..self.low.len().min(start + own.len() / 2) {
                    for id in joined(self.low[at], self.high.get(at)) {
                        own[count] = id;
                        count += usize::from(shard_of(id) == shard);
                    }
                }
                own[..count].iter().for_each(|&id| _ = table.entry(id).or_default());
            }
            table
        });
        let mut ids: Vec<u64> = tables.iter().flat_map(HashMap::keys).copied().collect();
        check_len("vertices", ids.len())?;
        unwatched(|| ids.par_sort_unstable());
        tasks::for_items(tables.iter_mut(), &|shard, table| {
            let own = ids.iter().zip(0..).filter(|&(&id, _)| shard_of(id) == shard);
            own.for_each(|(id, position)| _ = table.get_mut(id).map(|kept| *kept = position));
        });
        let high = &self.high;
        tasks::for_chunks(&mut self.low, TASK, &|start, pairs| {
            for (pair, at) in pairs.iter_mut().zip(start..) {
                let [source, target] = joined(*pair, high.get(at));
                *pair = [tables[shard_of(source)][&source], tables[shard_of(target)][&target]];
            }
        });
        Ok(ids)
    }
}
