//! Gathering the edges that a reader finds, to keep them or to deal them out.

use super::dealer::{Batch, Dealer, EDGES_IN_A_BATCH};
use super::names::{Mentions, Naming};
use crate::Result;
use crate::graph::{
    BothWays, EdgeList, IdPairs, LabelledEdges, SortedIds, Unreadable, WeightColumn,
};
use crate::host::memory::append;
use std::mem::take;

/// The edges of a list that names its vertices, in their order. With a dealer it keeps only ids.
pub struct Register<'a, 'g> {
    ends: Ends,
    weights: WeightColumn,
    both_ways: Vec<usize>,
    /// The edges that it holds.
    count: usize,
    first_edge: FirstEdge,
    dealer: Option<&'a mut Dealer<'g>>,
}

enum Ends {
    Numbers(NumberedEdges),
    Labels(Box<LabelledEdges>),
}

#[derive(Default)]
struct NumberedEdges {
    edges: IdPairs,
    lone: Vec<u64>,
    /// Parts that are to be appended together, and their edges in all.
    waiting: Vec<IdPairs>,
    edges_waiting: usize,
}

impl NumberedEdges {
    fn append(&mut self, later: Mentions) -> Result<()> {
        // They fill a huge page for each of 16 threads.
        const EDGES_AT_ONCE: usize = 4 << 20;

        append("vertices", &mut self.lone, &later.lone)?;
        self.edges_waiting += later.edges.count();
        self.waiting.push(later.edges);
        if self.edges_waiting < EDGES_AT_ONCE { Ok(()) } else { self.append_waiting() }
    }

    fn append_waiting(&mut self) -> Result<()> {
        self.edges_waiting = 0;
        self.edges.append(&take(&mut self.waiting))
    }

    fn take_edges(&mut self) -> Result<IdPairs> {
        self.append_waiting().map(|()| take(&mut self.edges))
    }
}

/// Whether a later edge has a label of the first.
#[derive(Default)]
struct FirstEdge {
    ends: Option<[u32; 2]>,
    is_met_again: bool,
}

impl FirstEdge {
    fn compare_with(&mut self, mut next: &[[u32; 2]]) {
        self.ends = self.ends.or_else(|| next.split_off_first().copied());
        let is_own = |end| self.ends.is_some_and(|own| own.contains(end));
        self.is_met_again = self.is_met_again || next.as_flattened().iter().any(is_own);
    }
}

impl<'a, 'g> Register<'a, 'g> {
    pub fn new(naming: Naming, dealer: Option<&'a mut Dealer<'g>>) -> Self {
        Self {
            ends: match naming {
                Naming::Labels => Ends::Labels(Box::default()),
                _ => Ends::Numbers(NumberedEdges::default()),
            },
            weights: WeightColumn::None,
            both_ways: Vec::new(),
            count: 0,
            first_edge: FirstEdge::default(),
            dealer,
        }
    }

    /// `both_ways` has the numbers, among the later edges, of those that also stand for their reverse.
    pub fn append(
        &mut self,
        later: Mentions,
        weights: WeightColumn,
        both_ways: &[usize],
    ) -> Result<()> {
        self.both_ways.extend(both_ways.iter().map(|edge| self.count + edge));
        self.count += later.edges.count();
        self.weights.append(weights)?;
        match &mut self.ends {
            Ends::Numbers(all) => all.append(later)?,
            Ends::Labels(all) => all.append(later.labels, later.edges)?,
        }
        if self.count < EDGES_IN_A_BATCH { Ok(()) } else { self.deal() }
    }

    pub fn spoil_weights(&mut self, flaw: Unreadable) {
        self.weights.spoil(flaw);
    }

    fn deal(&mut self) -> Result<()> {
        let Some(dealer) = &mut self.dealer else { return Ok(()) };
        let edges = match &mut self.ends {
            Ends::Numbers(all) => all.take_edges()?.iter().collect(),
            Ends::Labels(all) => {
                let ends = take(all.numbered_ends()?);
                self.first_edge.compare_with(&ends);
                ends.into_iter().map(|ends| ends.map(u64::from)).collect()
            }
        };
        self.count = 0;
        dealer.deal(Batch {
            edges,
            weights: take(&mut self.weights),
            both_ways: take(&mut self.both_ways),
        })
    }

    /// After the last edge: whether the first is between labels that no other has.
    pub fn first_edge_stands_alone(&mut self) -> Result<bool> {
        self.deal()?;
        let Ends::Labels(all) = &mut self.ends else { return Ok(false) };
        self.first_edge.compare_with(all.numbered_ends()?);
        Ok(!self.first_edge.is_met_again)
    }

    pub fn into_edges(mut self) -> Result<EdgeList> {
        self.deal()?;
        let edges = match self.ends {
            Ends::Numbers(mut all) => EdgeList::by_id(all.take_edges()?, &all.lone, self.weights)?,
            Ends::Labels(all) => {
                let (edges, positions) = all.into_edges_and_positions(self.weights)?;
                if let Some(dealer) = self.dealer {
                    dealer.set_positions(positions);
                }
                edges
            }
        };
        Ok(EdgeList { both_ways: BothWays::of(self.both_ways, self.count), ..edges })
    }
}

/// The same for a format that numbers its vertices from 1. The ends count from 0.
pub struct RowRegister<'a, 'g> {
    ends: Vec<[u32; 2]>,
    weights: WeightColumn,
    dealer: Option<&'a mut Dealer<'g>>,
}

impl<'a, 'g> RowRegister<'a, 'g> {
    pub fn new(dealer: Option<&'a mut Dealer<'g>>) -> Self {
        Self { ends: Vec::new(), weights: WeightColumn::None, dealer }
    }

    pub fn append(&mut self, ends: &[[u32; 2]], weights: WeightColumn) -> Result<()> {
        self.weights.append(weights)?;
        append("edges", &mut self.ends, ends)?;
        if self.ends.len() < EDGES_IN_A_BATCH { Ok(()) } else { self.deal() }
    }

    fn deal(&mut self) -> Result<()> {
        let Some(dealer) = &mut self.dealer else { return Ok(()) };
        let edges = self.ends.drain(..).map(|ends| ends.map(|row| u64::from(row) + 1)).collect();
        dealer.deal(Batch { edges, weights: take(&mut self.weights), both_ways: Vec::new() })
    }

    pub fn into_edges(mut self, vertices: usize, both_ways: BothWays) -> Result<EdgeList> {
        self.deal()?;
        let ids = SortedIds::Consecutive { first: 1, count: vertices };
        Ok(EdgeList { ids, ends: self.ends, weights: self.weights, both_ways })
    }
}
