//! Dealing out the edges of a list while the first process reads it, so that it never has them all.

use crate::Result;
use crate::graph::{EdgeList, IdPairs, WeightColumn};
use crate::processes::Group;
use std::mem::take;

/// The few meetings that a batch takes are nothing beside parsing this many.
const EDGES_IN_A_BATCH: usize = 1 << 20;

pub struct Dealer<'a> {
    group: &'a Group,
    /// What the first process has read since the last batch.
    batch: Vec<[u64; 2]>,
    batch_weights: WeightColumn,
    /// This process's share so far.
    edges: IdPairs,
    weights: WeightColumn,
    has_dealt: bool,
}

impl<'a> Dealer<'a> {
    pub fn new(group: &'a Group) -> Self {
        Self {
            group,
            batch: Vec::new(),
            batch_weights: WeightColumn::None,
            edges: IdPairs::default(),
            weights: WeightColumn::None,
            has_dealt: false,
        }
    }

    /// On the first process: takes the next edges of the list.
    pub fn add(&mut self, edges: IdPairs, weights: WeightColumn) -> Result<()> {
        self.batch.extend(edges.iter());
        self.batch_weights.append(weights)?;
        if self.batch.len() >= EDGES_IN_A_BATCH {
            self.deal_batch()?;
        }
        Ok(())
    }

    /// Says whether the first process had one.
    fn deal_batch(&mut self) -> Result<bool> {
        let group = self.group;
        let has_batch = !self.batch.is_empty() || !matches!(self.batch_weights, WeightColumn::None);
        if !group.any("a batch", has_batch)? {
            return Ok(false);
        }
        let batch = take(&mut self.batch);
        let count = group.count;
        // All listings of an edge go to one process, in either direction, and so keep their order.
        let is_wanted_by = |process, at: usize| {
            let mixed = batch[at][0].wrapping_add(batch[at][1]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed >> 32) as usize % count == process
        };
        self.weights.append(take(&mut self.batch_weights).dealt(group, &is_wanted_by)?)?;
        self.edges.append(&[group.deal("edges", &batch, &is_wanted_by)?.into_iter().collect()])?;
        self.has_dealt = true;
        Ok(true)
    }

    /// On all processes: deals until the list has ended, and gives this one's share, if any was dealt.
    pub fn finish(mut self) -> Result<Option<EdgeList>> {
        while self.deal_batch()? {}
        self.has_dealt.then(|| EdgeList::by_id(self.edges, &[], self.weights)).transpose()
    }
}
