//! The one builder that every source of edges feeds.

use super::csr::Edges;
use super::ids::{Ids, Renumbering};
use super::{Graph, IdPairs, SortedIds, Weight, WeightColumn, Weights, translate};
use crate::backend::seam::{Layout, Pattern};
use crate::host::tasks::{self, TASK};
use crate::{Matrix, Result};
use serde::{Deserialize, Serialize};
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
    /// The sum. In an undirected graph, listing both directions counts twice.
    Sum,
    /// The one listed first.
    First,
}

/// Edges as they were listed.
pub struct EdgeList {
    pub ids: SortedIds,
    /// Positions in `ids`.
    pub ends: Vec<[u32; 2]>,
    pub weights: WeightColumn,
    /// The source itself says that each edge also stands for its reverse.
    pub symmetric: bool,
}

impl EdgeList {
    /// The vertices are the ids that occur in `edges` or in `others`.
    pub fn by_id(edges: IdPairs, others: &[u64], weights: WeightColumn) -> Result<Self> {
        let (ids, ends) = edges.into_positions(others)?;
        Ok(Self { ids, ends, weights, symmetric: false })
    }

    /// Whether no edge leads to a lower id, and some to a higher.
    pub fn all_ascend(&self) -> bool {
        self.ends.iter().all(|[source, target]| source <= target)
            && self.ends.iter().any(|[source, target]| source < target)
    }

    /// Without an orientation, the graph is directed unless the source is symmetric.
    pub fn build(self, orientation: Option<Orientation>, repeats: Repeats) -> Result<Graph> {
        let Self { ids, ends, weights, symmetric } = self;
        let natural = if symmetric { Orientation::Undirected } else { Orientation::Directed };
        let orientation = orientation.unwrap_or(natural);
        let rows = ids.count();
        let mirrored = symmetric || orientation == Orientation::Undirected;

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
        ids: Ids,
        pattern: Arc<Pattern>,
        weights: Weights,
        orientation: Orientation,
    ) -> Self {
        let adjacency = Matrix::of(pattern, vec![true].into(), Layout::Uniform);
        let rows = adjacency.rows();
        let matrix = adjacency.own_data().rows().on_host();
        let has_loop = |&row: &usize| matrix.find(matrix.span(row), row).is_some();
        let loops = tasks::map_ranges(rows, TASK, &|rows| rows.filter(has_loop).count() as u64);
        Self {
            ids: Arc::new(ids),
            adjacency,
            weights,
            orientation,
            loops: loops.into_iter().sum(),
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
        let mut ends = self.arcs()?;
        if let Some(Renumbering { position_of, .. }) = &self.ids.renumbering {
            translate(&mut ends, position_of);
        }
        let ids = self.ids.sorted.clone();
        let weights = self.weights.listed()?;
        drop(self);
        EdgeList { ids, ends, weights, symmetric: false }.build(wanted, repeats)
    }

    /// A graph of `(source, target)` edges, whose vertices are the ids that occur. Repeated edges
    /// merge, and loops stay. For edges between labels, give [`read_from`](Self::read_from) CSV.
    pub fn from_edges(
        orientation: Orientation,
        edges: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<Self> {
        let edges = edges.into_iter().map(Into::into).collect();
        EdgeList::by_id(edges, &[], WeightColumn::None)?.build(Some(orientation), Repeats::Least)
    }

    /// Like [`from_edges`](Self::from_edges), with weights. A repeated edge keeps its least.
    ///
    /// # Errors
    /// A weight is infinite or not a number.
    pub fn from_weighted_edges<W: Weight>(
        orientation: Orientation,
        edges: impl IntoIterator<Item = (u64, u64, W)>,
    ) -> Result<Self> {
        Self::with_vertices(orientation, &[], edges)
    }

    pub(super) fn with_vertices<W: Weight>(
        orientation: Orientation,
        vertices: &[u64],
        edges: impl IntoIterator<Item = (u64, u64, W)>,
    ) -> Result<Self> {
        let mut weights = WeightColumn::None;
        let ends =
            edges.into_iter().map(|(from, to, weight)| weights.push(weight).map(|()| [from, to]));
        let ends = ends.collect::<Result<_>>()?;
        EdgeList::by_id(ends, vertices, weights)?.build(Some(orientation), Repeats::Least)
    }
}
