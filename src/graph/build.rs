//! The one builder that every source of edges feeds.

use super::csr::Edges;
use super::ids::{Ids, Renumbering};
use super::{Graph, IdPairs, SortedIds, Weight, WeightColumn};
use crate::backend::cpu::tasks::{self, STREAM_TASK, TASK};
use crate::backend::matrix::Layout;
use crate::{Matrix, Result};
use std::sync::Arc;

/// Whether edges have a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    /// An edge leads from its source to its target.
    Directed,
    /// An edge leads both ways.
    Undirected,
}

/// The weight that an edge gets when it is listed more than once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

    /// Without an orientation, the graph is directed unless the source is symmetric.
    pub fn build(self, orientation: Option<Orientation>, repeats: Repeats) -> Result<Graph> {
        let Self { ids, ends, weights, symmetric } = self;
        let natural = if symmetric { Orientation::Undirected } else { Orientation::Directed };
        let orientation = orientation.unwrap_or(natural);
        let (rows, mirrored) = (ids.count(), symmetric || orientation == Orientation::Undirected);

        let (listed, mut edges) = (ends.len() as u64, Edges::new(rows, ends, mirrored)?);
        let renumbering = Renumbering::hubs_first(&edges.degrees()?)?;
        if let Some(Renumbering { row_of, .. }) = &renumbering {
            tasks::for_chunks(edges.ends.as_flattened_mut(), STREAM_TASK, &|_, ends| {
                ends.iter_mut().for_each(|end| *end = row_of[*end as usize]);
            });
        }
        let (pattern, weights) = weights.into_rows(edges, repeats)?;
        let adjacency = Matrix::new(pattern, vec![true].into(), Layout::Uniform);

        let matrix = adjacency.data.rows().on_host();
        let has_loop = |&row: &usize| matrix.find(matrix.span(row), row).is_some();
        let loops = tasks::map_ranges(rows, TASK, &|rows| rows.filter(has_loop).count() as u64);
        let loops: u64 = loops.into_iter().sum();
        let distinct = if mirrored { (adjacency.count() + loops) / 2 } else { adjacency.count() };
        Ok(Graph {
            ids: Arc::new(Ids { sorted: ids, renumbering }),
            adjacency,
            weights,
            orientation,
            loops,
            merged: listed - distinct,
            report: None,
            placed: Default::default(),
        })
    }
}

impl Graph {
    /// A graph of `(source, target)` edges, whose vertices are the ids that occur. Repeated edges
    /// merge, and loops stay.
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
