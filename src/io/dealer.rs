//! Dealing out a file's edges while the first process reads it, so that it never has them all.

use crate::Result;
use crate::graph::{BothWays, EdgeList, IdPairs, WeightColumn, translate};
use crate::host::tasks::{self, TASK};
use crate::processes::Group;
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

pub struct Dealer<'a> {
    group: &'a Group,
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
        self.group.any("a batch", true)?;
        self.take_share_of(batch)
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

    /// On all processes: takes batches until the file has ended, and gives this one's share. `rest`
    /// is what the reader has kept: everything, or else only ids.
    pub fn finish(mut self, rest: EdgeList) -> Result<EdgeList> {
        let group = self.group;
        while group.any("a batch", false)? {
            self.take_share_of(Batch::default())?;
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
        Ok(EdgeList { ids: rest.ids, ends, weights, both_ways })
    }
}
