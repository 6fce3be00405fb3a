//! The one builder that every source of edges feeds.

use super::csr::Edges;
use super::ids::{Ids, Renumbering};
use super::{Graph, IdPairs, SortedIds, WeightColumn, Weights, translate};
use crate::base::checks::check_len;
use crate::host::memory::{reserved, zeroed};
use crate::host::rows::totals_before;
use crate::host::tasks::{self, TASK};
use crate::processes::Group;
use crate::sparse::blocks::{HostBlock, Spread};
use crate::{Matrix, Result};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::rc::Rc;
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

    /// Makes an id two vertices if it is both a source and a target. One that is neither goes. In a
    /// group, all have the same ids.
    pub fn with_sides_apart(mut self, group: Option<&Group>) -> Result<Self> {
        let mut side = |end: usize| -> Result<_> {
            let mut occurs = zeroed::<bool>("vertices", self.ids.count())?;
            self.ends.iter().for_each(|ends| occurs[ends[end] as usize] = true);
            if let Some(group) = group {
                group.combine("sides", &mut occurs, |a, b| a | b)?;
            }
            let (ids, positions) = self.ids.keeping(|position| occurs[position]);
            self.ends.iter_mut().for_each(|ends| ends[end] = positions[ends[end] as usize]);
            Ok(ids)
        };
        let [sources, targets] = [side(0)?, side(1)?];
        check_len("vertices", sources.count() + targets.count())?;
        self.ends.iter_mut().for_each(|[_, target]| *target += sources.count() as u32);
        Ok(Self { ids: SortedIds::Sides([sources, targets].into()), ..self })
    }

    /// Without an orientation, the graph is directed unless the source is symmetric.
    pub fn build(self, orientation: Option<Orientation>, repeats: Repeats) -> Result<Graph> {
        self.build_among(None, orientation, repeats)
    }

    /// In a group, this is one process's share of the list, and all have the same ids.
    pub fn build_among(
        self,
        group: Option<&Group>,
        orientation: Option<Orientation>,
        repeats: Repeats,
    ) -> Result<Graph> {
        let Self { ids, mut ends, mut weights, both_ways } = self;
        let mut symmetric = both_ways == BothWays::All;
        if let Some(group) = group {
            symmetric = group.any("symmetry", symmetric)?;
            weights = weights.in_common_form(group)?;
        }
        let natural = if symmetric { Orientation::Undirected } else { Orientation::Directed };
        let orientation = orientation.unwrap_or(natural);
        let rows = ids.count();
        let mirrored = symmetric || orientation == Orientation::Undirected;
        if let (BothWays::Some(mut edges), false) = (both_ways, mirrored) {
            edges.retain(|&edge| ends[edge][0] != ends[edge][1]);
            ends = with_twins(&ends, &edges, |[source, target]| [target, source])?;
            weights = weights.with_twins(&edges)?;
        }

        let mut listed = ends.len() as u64;
        let mut edges = Edges::new(rows, ends, mirrored);
        let mut degrees = edges.degrees()?;
        if let Some(group) = group {
            listed = group.sum("listed edges", listed)?;
            group.combine("degrees", &mut degrees, u32::saturating_add)?;
        }
        let ids = Ids { sorted: ids, renumbering: Renumbering::hubs_first(&degrees)? };
        if let Some(Renumbering { row_of, position_of }) = &ids.renumbering {
            translate(&mut edges.ends, row_of);
            if group.is_some() {
                degrees = position_of.iter().map(|&position| degrees[position as usize]).collect();
            }
        }
        if let Some(group) = group {
            let before = totals_before(&degrees)?;
            edges.spread = Some(Spread::balanced(group, rows, &|row| before[row]));
        }
        drop(degrees);
        let (adjacency, weights) = weights.into_rows(edges, listed, repeats)?;
        let graph = Graph::of(ids, adjacency, weights, orientation)?;
        let distinct = if mirrored { graph.undirected_edge_count() } else { graph.edge_count() };
        Ok(Graph { merged: listed - distinct, ..graph })
    }
}

impl Graph {
    pub(crate) fn of(
        ids: impl Into<Arc<Ids>>,
        adjacency: Matrix<bool>,
        weights: Weights,
        orientation: Orientation,
    ) -> Result<Self> {
        let mut loops = 0;
        for HostBlock { rows, matrix, .. } in adjacency.host_blocks() {
            let has_loop = |&row: &usize| matrix.find(matrix.span(row), row).is_some();
            let count =
                |part: Range<usize>| part.map(|at| rows.start + at).filter(has_loop).count() as u64;
            loops += tasks::map_ranges(rows.len(), TASK, &count).into_iter().sum::<u64>();
        }
        Self::with_own_loops(ids, adjacency, weights, orientation, loops)
    }

    /// `loops` counts those in this process's rows.
    pub(crate) fn with_own_loops(
        ids: impl Into<Arc<Ids>>,
        adjacency: Matrix<bool>,
        weights: Weights,
        orientation: Orientation,
        loops: u64,
    ) -> Result<Self> {
        let mut graph = Self {
            ids: ids.into(),
            adjacency,
            weights,
            orientation,
            loops,
            merged: 0,
            report: None,
            placed: Default::default(),
        };
        if let Some(group) = graph.group()? {
            graph.loops = group.sum("loops", loops)?;
        }
        // The degrees are asked for by calls that cannot fail.
        if let Some(blocks) = graph.adjacency.blocks()? {
            blocks.structure.row_lengths()?;
        }
        Ok(graph)
    }

    /// The processes that share this graph, if any do.
    pub(crate) fn group(&self) -> Result<Option<Rc<Group>>> {
        self.adjacency.spread()?.map(Spread::group).transpose()
    }

    /// The graph that listing this one's arcs with another orientation would give.
    pub(crate) fn reoriented(self, wanted: Option<Orientation>, repeats: Repeats) -> Result<Self> {
        let orientation = wanted.unwrap_or(self.orientation);
        if orientation == self.orientation || self.adjacency.is_known_symmetric() {
            return Ok(Self { orientation, ..self });
        }
        let edges = self.edge_list(|_| true)?;
        let group = self.group()?;
        drop(self);
        edges.build_among(group.as_deref(), wanted, repeats)
    }
}
