//! What GraphML, GML and Pajek share: vertices with names, and edges that each have their own direction
//! and may lack a weight.

use super::ReadOptions;
use super::dealer::{Batch, Dealer, EDGES_IN_A_BATCH};
use super::names::exact_number;
use super::numbers::Number;
use crate::graph::{
    BothWays, EdgeList, IdPairs, LabelledEdges, SortedIds, Unreadable, WeightColumn, translate,
};
use crate::{Error, IdKind, Result};
use foldhash::{HashMap, HashSet};
use std::mem::take;

/// Edges between the numbers of some vertices. With a dealer it keeps only the latest.
pub struct Described<'a, 'g> {
    ends: Vec<[u32; 2]>,
    weights: WeightColumn,
    both_ways: Vec<usize>,
    has_edges: bool,
    has_weights: bool,
    dealer: Option<&'a mut Dealer<'g>>,
}

/// Whether some labels can serve as the vertices' names.
pub fn are_distinct<S: AsRef<str>>(labels: &[S]) -> bool {
    labels.iter().map(S::as_ref).collect::<HashSet<_>>().len() == labels.len()
}

/// Each name is a vertex of its own, so two spellings of one number, such as `1` and `01`, are refused.
fn distinct_numbers(names: &[&str]) -> Result<Vec<u64>> {
    let refuse = |cause| Error::invalid("option", format!("--ids is numbers, and {cause}"));
    let mut spellings = HashMap::default();
    let number = |name| {
        let number = str::parse(name).map_err(|_| refuse(format!("the id {name:?} is none")))?;
        match spellings.insert(number, name) {
            None => Ok(number),
            Some(other) => Err(refuse(format!(
                "the ids {other:?} and {name:?} are the same one; pass --ids text to keep both"
            ))),
        }
    };
    names.iter().copied().map(number).collect()
}

/// The ids that some names stand for, and the position of each name among them.
fn ids_named(names: &[&str], kind: Option<IdKind>) -> Result<(SortedIds, Vec<u32>)> {
    let numbers = match kind {
        Some(IdKind::Text) => None,
        Some(IdKind::Numbers) => Some(distinct_numbers(names)?),
        None => names.iter().map(|name| exact_number(name)).collect(),
    };
    // A list of edges gives the positions of its ends, so each vertex is listed as a loop.
    let loops = match numbers {
        Some(numbers) => {
            let loops: IdPairs = numbers.into_iter().map(|number| [number; 2]).collect();
            EdgeList::by_id(loops, &[], WeightColumn::None)?
        }
        None => {
            let mut loops = LabelledEdges::default();
            names.iter().try_for_each(|name| loops.push_edge(name, name))?;
            loops.into_edges(WeightColumn::None)?
        }
    };
    Ok((loops.ids, loops.ends.into_iter().map(|[position, _]| position).collect()))
}

impl<'a, 'g> Described<'a, 'g> {
    pub fn new(dealer: Option<&'a mut Dealer<'g>>) -> Self {
        Self {
            ends: Vec::new(),
            weights: WeightColumn::None,
            both_ways: Vec::new(),
            has_edges: false,
            has_weights: false,
            dealer,
        }
    }

    /// If any edge has a weight, one without weighs 1.
    pub fn push(
        &mut self,
        ends: [u32; 2],
        is_directed: bool,
        weight: Option<Result<Number, Unreadable>>,
    ) -> Result<()> {
        if weight.is_some() && !self.has_weights {
            self.reset_weights()?;
        }
        if !is_directed {
            self.both_ways.push(self.ends.len());
        }
        self.ends.push(ends);
        self.has_edges = true;
        if self.has_weights {
            match weight.unwrap_or(Ok(Number::Integer(1))) {
                Ok(number) => number.push_onto(&mut self.weights),
                Err(flaw) => self.weights.spoil(flaw),
            }
        }
        if self.ends.len() < EDGES_IN_A_BATCH { Ok(()) } else { self.deal() }
    }

    /// Gives each edge so far the weight 1.
    pub fn reset_weights(&mut self) -> Result<()> {
        self.has_weights = true;
        self.weights = WeightColumn::ones(self.ends.len())?;
        self.dealer.as_deref_mut().map_or(Ok(()), Dealer::reset_weights)
    }

    fn deal(&mut self) -> Result<()> {
        let Some(dealer) = &mut self.dealer else { return Ok(()) };
        dealer.deal(Batch {
            edges: self.ends.drain(..).map(|ends| ends.map(u64::from)).collect(),
            weights: take(&mut self.weights),
            both_ways: take(&mut self.both_ways),
        })
    }

    /// The names all differ. They are numbers if all are spelt as such. `is_directed` settles the direction
    /// of a graph without edges.
    pub fn into_edges<S: AsRef<str>>(
        mut self,
        names: &[S],
        is_directed: bool,
        options: &ReadOptions,
    ) -> Result<EdgeList> {
        self.deal()?;
        let names: Vec<&str> = names.iter().map(S::as_ref).collect();
        let (ids, positions) = ids_named(&names, options.ids)?;
        translate(&mut self.ends, &positions);
        if let Some(dealer) = self.dealer {
            dealer.set_positions(positions);
        }
        let both_ways = match self.has_edges {
            true => BothWays::of(self.both_ways, self.ends.len()),
            false => BothWays::all_if(!is_directed),
        };
        Ok(EdgeList { ids, ends: self.ends, weights: self.weights, both_ways })
    }
}
