//! The one builder that every source of edges feeds.

use super::csr::Edges;
use super::ids::{Ids, Renumbering};
use super::{Graph, IdPairs, SortedIds, WeightColumn, Weights, translate};
use crate::backend::seam::{Layout, Pattern};
use crate::base::checks::check_len;
use crate::host::memory::{reserved, zeroed};
use crate::host::rows::span;
use crate::host::tasks::{self, TASK};
use crate::{Matrix, Result};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// Whether edges have a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Orientation {
    /// An edge leads from its source to its target.
    Directed,
    /// An edge leads both ways.
    Undirected,
}

/// The weight that an edge gets when it is listed more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Repeats {
    /// The least.
    #[default]
    Least,
    /// The greatest.
    Greatest,
    /// The sum. In an undirected graph, listing both directions counts twice. An edge without a
    /// weight weighs 1, so its sum is the number of its listings.
    Sum,
    /// The one listed first.
    First,
}

/// Which edges also stand for their reverse, by what their source says.
#[derive(PartialEq)]
pub enum BothWays {
    None,
    All,
    /// The edges with these numbers, which ascend.
    Some(Vec<usize>),
}

impl BothWays {
    pub fn all_if(is_symmetric: bool) -> Self {
        if is_symmetric { Self::All } else { Self::None }
    }

    /// These among `count` edges.
    pub fn of(edges: Vec<usize>, count: usize) -> Self {
        match edges.len() {
            0 => Self::None,
            all if all == count => Self::All,
            _ => Self::Some(edges),
        }
    }
}

/// A list in which the elements at some ascending places are each followed by their twin.
pub(super) fn with_twins<T: Copy>(
    list: &[T],
    places: &[usize],
    twin: fn(T) -> T,
) -> Result<Vec<T>> {
    let mut longer = reserved("edges", list.len() + places.len())?;
    let mut done = 0;
    for &place in places {
        longer.extend(&list[done..=place]);
        longer.push(twin(list[place]));
        done = place + 1;
    }
    longer.extend(&list[done..]);
    Ok(longer)
}

/// Edges as they were listed.
pub struct EdgeList {
    pub ids: SortedIds,
    /// Positions in `ids`.
    pub ends: Vec<[u32; 2]>,
    pub weights: WeightColumn,
    pub both_ways: BothWays,
}

impl EdgeList {
    /// The vertices are the ids that occur in `edges` or in `others`.
    pub fn by_id(edges: IdPairs, others: &[u64], weights: WeightColumn) -> Result<Self> {
        let (ids, ends) = edges.into_positions(others)?;
        Ok(Self { ids, ends, weights, both_ways: BothWays::None })
    }

    /// Makes an id two vertices if it is both a source and a target. One that is neither goes.
    pub fn with_sides_apart(mut self) -> Result<Self> {
        let mut side = |end: usize| -> Result<_> {
            let mut occurs = zeroed::<bool>("vertices", self.ids.count())?;
            self.ends.iter().for_each(|ends| occurs[ends[end] as usize] = true);
            let (ids, positions) = self.ids.keeping(|position| occurs[position]);
            self.ends.iter_mut().for_each(|ends| ends[end] = positions[ends[end] as usize]);
            Ok(ids)
        };
        let [sources, targets] = [side(0)?, side(1)?];
        check_len("vertices", sources.count() + targets.count())?;
        self.ends.iter_mut().for_each(|[_, target]| *target += sources.count() as u32);
        Ok(Self { ids: SortedIds::Sides([sources, targets].into()), ..self })
    }

    /// Whether no edge leads to a lower id, and some to a higher.
    pub fn all_ascend(&self) -> bool {
        self.ends.iter().all(|[source, target]| source <= target)
            && self.ends.iter().any(|[source, target]| source < target)
    }

    /// Without an orientation, the graph is directed unless the source is symmetric.
    pub fn build(self, orientation: Option<Orientation>, repeats: Repeats) -> Result<Graph> {
        let Self { ids, mut ends, mut weights, both_ways } = self;
        let symmetric = both_ways == BothWays::All;
        let natural = if symmetric { Orientation::Undirected } else { Orientation::Directed };
        let orientation = orientation.unwrap_or(natural);
        let rows = ids.count();
        let mirrored = symmetric || orientation == Orientation::Undirected;
        if let (BothWays::Some(mut edges), false) = (both_ways, mirrored) {
            edges.retain(|&edge| ends[edge][0] != ends[edge][1]);
            ends = with_twins(&ends, &edges, |[source, target]| [target, source])?;
            weights = weights.with_twins(&edges)?;
        }

        let listed = ends.len() as u64;
        let mut edges = Edges::new(rows, ends, mirrored)?;
        let renumbering = Renumbering::hubs_first(&edges.degrees()?)?;
        if let Some(Renumbering { row_of, .. }) = &renumbering {
            translate(&mut edges.ends, row_of);
        }
        let (pattern, weights) = weights.into_rows(edges, repeats)?;
        let graph = Graph::of(Ids { sorted: ids, renumbering }, pattern, weights, orientation);
        let distinct = if mirrored { graph.undirected_edge_count() } else { graph.edge_count() };
        Ok(Graph { merged: listed - distinct, ..graph })
    }
}

impl Graph {
    pub(crate) fn of(
        ids: impl Into<Arc<Ids>>,
        pattern: Arc<Pattern>,
        weights: Weights,
        orientation: Orientation,
    ) -> Self {
        let offsets = pattern.offsets.host();
        let columns = pattern.indices.host();
        let has_loop =
            |&row: &usize| columns[span(offsets, row)].binary_search(&(row as u32)).is_ok();
        let count = |rows: Range<usize>| rows.filter(has_loop).count() as u64;
        let loops = tasks::map_ranges(pattern.rows, TASK, &count).into_iter().sum();
        Self::with_known_loops(ids, pattern, weights, orientation, loops)
    }

    pub(crate) fn with_known_loops(
        ids: impl Into<Arc<Ids>>,
        pattern: Arc<Pattern>,
        weights: Weights,
        orientation: Orientation,
        loops: u64,
    ) -> Self {
        Self {
            ids: ids.into(),
            adjacency: Matrix::of(pattern, vec![true].into(), Layout::Uniform),
            weights,
            orientation,
            loops,
            merged: 0,
            report: None,
            placed: Default::default(),
        }
    }

    /// The graph that listing this one's arcs with another orientation would give.
    pub(crate) fn reoriented(self, wanted: Option<Orientation>, repeats: Repeats) -> Result<Self> {
        let orientation = wanted.unwrap_or(self.orientation);
        if orientation == self.orientation || self.adjacency.is_known_symmetric() {
            return Ok(Self { orientation, ..self });
        }
        let edges = self.edge_list(|_| true)?;
        drop(self);
        edges.build(wanted, repeats)
    }
}
