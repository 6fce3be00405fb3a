//! Text ids, and the step from those to their positions in ascending order.
//!
//! Looking a label up misses the cache, so each thread keeps a table of its own share of them.

use super::numbering::translate;
use super::{BothWays, EdgeList, IdPairs, SortedIds, WeightColumn};
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::host::memory::zeroed;
use crate::host::tasks::{self, TASK};
use crate::{Error, Result};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use rayon::prelude::*;
use std::hash::BuildHasher;
use std::mem::take;
use std::sync::Arc;

const SHARDS: usize = 16;
/// So many mentions wait before they are looked up, which repays the threads' start.
const MENTIONS_AT_ONCE: usize = 64 * TASK;

/// Whether a line of a text file could have given it.
pub fn is_label(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && !text.contains(['\0', '\r', '\n'])
}

/// Labels, one after another.
#[derive(Default)]
struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    #[inline(always)]
    fn get(&self, number: usize) -> &str {
        &self.text[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }
}

/// Labels with repeats, dealt out to the shards that are to look them up.
#[derive(Default)]
pub struct Mentioned {
    by_shard: [Texts; SHARDS],
    count: usize,
}

impl Mentioned {
    /// Returns a mention: its number among those of its shard, times the number of shards, plus that shard.
    pub fn push(&mut self, label: &str) -> u64 {
        let shard = FixedState::default().hash_one(label) as usize % SHARDS;
        let texts = &mut self.by_shard[shard];
        // In a list that is sorted by either column, that one's label mostly was the last.
        let last = texts.ends.len().checked_sub(1).filter(|&last| texts.get(last) == label);
        let number = last.unwrap_or_else(|| {
            texts.text.push_str(label);
            texts.ends.push(texts.text.len());
            self.count += 1;
            texts.ends.len() - 1
        });
        number as u64 * SHARDS as u64 + shard as u64
    }
}

/// Some labels, numbered in the order of their first mention.
#[derive(Default)]
struct Shard(HashMap<Arc<str>, u32>);

impl Shard {
    fn number(&mut self, label: &str) -> Result<u32> {
        if let Some(&number) = self.0.get(label) {
            return Ok(number);
        }
        let count = self.0.len();
        check_len("vertices", (count + 1).saturating_mul(SHARDS))?;
        let refused = |_| Error::OutOfMemory { what: "labels", count: count as u64 };
        self.0.try_reserve(1).map_err(refused)?;
        self.0.insert(label.into(), count as u32);
        Ok(count as u32)
    }
}

/// Edges between labels, as they come.
#[derive(Default)]
pub struct LabelledEdges {
    shards: [Shard; SHARDS],
    /// A label stands as its number in its shard, times the number of shards, plus that shard.
    ends: Vec<[u32; 2]>,
    /// Labels that are not looked up yet, each list with the edges between its mentions.
    waiting: Vec<(Mentioned, IdPairs)>,
    mentions_waiting: usize,
}

impl LabelledEdges {
    /// Each label is a vertex, whether or not an edge has it.
    pub fn append(&mut self, labels: Mentioned, edges: IdPairs) -> Result<()> {
        self.mentions_waiting += labels.count.max(edges.count());
        self.waiting.push((labels, edges));
        self.look_up_if_many()
    }

    /// The list that single labels are added to.
    fn latest(&mut self) -> &mut (Mentioned, IdPairs) {
        if self.waiting.is_empty() {
            self.waiting.push(Default::default());
        }
        self.waiting.last_mut().expect("there is one")
    }

    pub fn push_vertex(&mut self, label: &str) -> Result<()> {
        self.latest().0.push(label);
        self.mentions_waiting += 1;
        self.look_up_if_many()
    }

    pub fn push_edge(&mut self, source: &str, target: &str) -> Result<()> {
        let (labels, edges) = self.latest();
        edges.push([source, target].map(|label| labels.push(label)));
        self.mentions_waiting += 2;
        self.look_up_if_many()
    }

    fn look_up_if_many(&mut self) -> Result<()> {
        if self.mentions_waiting < MENTIONS_AT_ONCE { Ok(()) } else { self.look_up() }
    }

    fn look_up(&mut self) -> Result<()> {
        let waiting = take(&mut self.waiting);
        let is_worth_threads = take(&mut self.mentions_waiting) > TASK;
        let mut found: [Result<Vec<u32>>; SHARDS] = std::array::from_fn(|_| Ok(Vec::new()));
        let shards = self.shards.iter_mut().zip(&mut found);
        let look_up_own = |index: usize, (shard, found): (&mut Shard, &mut Result<Vec<u32>>)| {
            let own = waiting.iter().flat_map(|(labels, _)| {
                let texts = &labels.by_shard[index];
                (0..texts.ends.len()).map(|number| texts.get(number))
            });
            *found =
                own.map(|label| Ok(shard.number(label)? * SHARDS as u32 + index as u32)).collect();
        };
        match is_worth_threads {
            true => tasks::for_items(shards, &look_up_own),
            false => shards.enumerate().for_each(|(index, shard)| look_up_own(index, shard)),
        }
        let found = found.into_iter().collect::<Result<Vec<_>>>()?;

        let mut starts = vec![[0; SHARDS]];
        for (labels, _) in &waiting {
            let before = starts[starts.len() - 1];
            starts.push(std::array::from_fn(|shard| {
                before[shard] + labels.by_shard[shard].ends.len()
            }));
        }
        let parts = tasks::map(waiting.len(), &|part| {
            let number_of = |mention: u64| {
                let shard = (mention % SHARDS as u64) as usize;
                found[shard][starts[part][shard] + (mention / SHARDS as u64) as usize]
            };
            waiting[part].1.iter().map(|ends| ends.map(number_of)).collect::<Vec<_>>()
        });
        let parts: Vec<_> = parts.iter().map(Vec::as_slice).collect();
        tasks::append_all("edges", &mut self.ends, &parts)
    }

    /// The edges so far. A label has a number of its own there, which stays the same.
    pub fn numbered_ends(&mut self) -> Result<&mut Vec<[u32; 2]>> {
        self.look_up().map(|()| &mut self.ends)
    }

    /// Sorts the labels, and gives the edges by their positions.
    pub fn into_edges(self, weights: WeightColumn) -> Result<EdgeList> {
        self.into_edges_and_positions(weights).map(|(edges, _)| edges)
    }

    /// The same, with the position of the label that has each number.
    pub fn into_edges_and_positions(
        mut self,
        weights: WeightColumn,
    ) -> Result<(EdgeList, Vec<u32>)> {
        self.look_up()?;
        let Self { shards, mut ends, .. } = self;
        let numbers = SHARDS * shards.iter().map(|shard| shard.0.len()).max().unwrap_or(0);
        let mut labels = Vec::new();
        for (shard, index) in shards.into_iter().zip(0..) {
            labels.extend(
                shard.0.into_iter().map(|(label, number)| (label, number * SHARDS as u32 + index)),
            );
        }
        unwatched(|| labels.par_sort_unstable());
        let mut positions = zeroed("vertices", numbers)?;
        labels.iter().zip(0..).for_each(|(&(_, number), at)| positions[number as usize] = at);
        translate(&mut ends, &positions);
        let ids = SortedIds::Labels(labels.into_iter().map(|(label, _)| label).collect());
        Ok((EdgeList { ids, ends, weights, both_ways: BothWays::None }, positions))
    }
}
