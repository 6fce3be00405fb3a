//! Dealing out a file's edges while the first process reads it, so that it never has them all.

use crate::graph::{BothWays, EdgeList, IdPairs, WeightColumn, translate};
use crate::host::tasks::{self, TASK};
use crate::processes::Group;
use crate::{IdKind, Result};
use std::ops::Range;

/// The few meetings that a batch takes are nothing beside parsing this many.
pub const EDGES_IN_A_BATCH: usize = 1 << 20;

/// Edges as a reader has them, in the order of the file.
#[derive(Default)]
pub struct Batch {
    pub edges: Vec<[u64; 2]>,
    pub weights: WeightColumn,
    /// The edges, by their number, that also stand for their reverse.
    pub both_ways: Vec<usize>,
}

/// What the first process has for the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Batch,
    /// Each edge so far weighs 1.
    UnitWeights,
    /// The file is a snapshot, whose bytes follow.
    Snapshot,
    End,
}

pub struct Dealer<'a> {
    pub group: &'a Group,
    /// This process's share so far.
    edges: IdPairs,
    weights: WeightColumn,
    both_ways: Vec<usize>,
    has_dealt: bool,
    /// If the numbers that were dealt are no ids: the position among the ids that each stands for.
    positions: Option<Vec<u32>>,
    check: Option<IdCheck>,
}

type IdCheck = Box<dyn Fn(u64) -> Result<()> + Sync>;

impl<'a> Dealer<'a> {
    pub fn new(group: &'a Group) -> Self {
        Self {
            group,
            edges: IdPairs::default(),
            weights: WeightColumn::None,
            both_ways: Vec::new(),
            has_dealt: false,
            positions: None,
            check: None,
        }
    }

    /// On the first process: deals the next edges.
    pub fn deal(&mut self, batch: Batch) -> Result<()> {
        if let Some(check) = &self.check {
            let ids = batch.edges.as_flattened();
            let check_part = |part: Range<usize>| ids[part].iter().try_for_each(|&id| check(id));
            tasks::map_ranges(ids.len(), TASK, &check_part).into_iter().collect::<Result<()>>()?;
        }
        self.announce(Next::Batch)?;
        self.take_share_of(batch)
    }

    /// On the first process: gives each edge that was dealt the weight 1.
    pub fn reset_weights(&mut self) -> Result<()> {
        self.announce(Next::UnitWeights)?;
        self.weigh_each_edge_one()
    }

    /// Gives what the first process says. What the others say does not matter.
    pub fn announce(&self, own: Next) -> Result<Next> {
        const ALL: [Next; 4] = [Next::Batch, Next::UnitWeights, Next::Snapshot, Next::End];

        Ok(ALL[self.group.meet("what is dealt next", own as u64)?[0] as usize])
    }

    /// On the other processes: takes what is dealt, and gives what ends that.
    pub fn follow(&mut self) -> Result<Next> {
        loop {
            match self.announce(Next::End)? {
                Next::Batch => self.take_share_of(Batch::default())?,
                Next::UnitWeights => self.weigh_each_edge_one()?,
                last => return Ok(last),
            }
        }
    }

    fn weigh_each_edge_one(&mut self) -> Result<()> {
        self.weights = WeightColumn::ones(self.edges.count())?;
        Ok(())
    }

    /// On the first process: has each id of the batches to come pass a check.
    pub fn check_ids_by(&mut self, check: IdCheck) {
        self.check = Some(check);
    }

    /// On the first process: says that the numbers stood for these positions.
    pub fn set_positions(&mut self, positions: Vec<u32>) {
        self.positions = Some(positions);
    }

    fn take_share_of(&mut self, Batch { edges, weights, both_ways }: Batch) -> Result<()> {
        let group = self.group;
        let count = group.count;
        // All listings of an edge go to one process, in either direction, and so keep their order.
        let is_wanted_by = |process, at: usize| {
            let mixed = edges[at][0].wrapping_add(edges[at][1]).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed >> 32) as usize % count == process
        };
        if group.any("undirected edges", !both_ways.is_empty())? {
            let mut is_undirected = vec![false; edges.len()];
            both_ways.into_iter().for_each(|edge| is_undirected[edge] = true);
            let own = group.deal("directions", &is_undirected, &is_wanted_by)?;
            let numbered = (self.edges.count()..).zip(own);
            self.both_ways.extend(numbered.filter_map(|(edge, is)| is.then_some(edge)));
        }
        self.weights.append(weights.dealt(group, &is_wanted_by)?)?;
        self.edges.append(&[group.deal("edges", &edges, &is_wanted_by)?.into_iter().collect()])?;
        self.has_dealt = true;
        Ok(())
    }

    /// On all processes, once the file has ended: gives this one's share. `rest` is what the reader
    /// has kept, which is only ids if it has dealt.
    pub fn finish(self, rest: EdgeList) -> Result<EdgeList> {
        let group = self.group;
        if group.is_first() {
            self.announce(Next::End)?;
        }
        let Self { edges, weights, both_ways, has_dealt: true, positions, .. } = self else {
            return Ok(rest);
        };
        let undirected = group.sum("undirected edges", both_ways.len() as u64)?;
        let has_directed = group.any("directed edges", both_ways.len() < edges.count())?;
        let both_ways = match (undirected, has_directed) {
            (0, _) => rest.both_ways,
            (_, false) => BothWays::All,
            (_, true) => BothWays::Some(both_ways),
        };
        if !group.any("positions", positions.is_some())? {
            let without_edges: Vec<_> = rest.ids.numbers().collect();
            return Ok(EdgeList { both_ways, ..EdgeList::by_id(edges, &without_edges, weights)? });
        }
        let mut ends = edges.into_low_halves();
        translate(&mut ends, &group.broadcast("positions", 0, &positions.unwrap_or_default())?);
        // Building sends the first one's labels to all, but takes numbers to be each process's own.
        let has_labels = group.any("labels", rest.ids.kind() == IdKind::Text)?;
        let ids = if has_labels { rest.ids } else { rest.ids.of_first(group)? };
        Ok(EdgeList { ids, ends, weights, both_ways })
    }
}
