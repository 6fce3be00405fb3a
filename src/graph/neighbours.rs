//! Asking a graph for its edges, on the host.

use super::{Graph, IN_STEP};
use crate::algebra::Scalar;
use crate::base::cancellation::unwatched;
use crate::sparse::blocks::HostBlock;
use crate::{Context, Matrix, Result, VertexId};
use std::borrow::Cow;

/// An edge between two positions among the ids, and its place in the matrix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub ends: [usize; 2],
    pub entry: usize,
}

fn columns_of(matrix: &Matrix<bool>, row: u32) -> Result<Cow<'_, [u32]>> {
    let own = |block: &Matrix<bool>| {
        let rows = block.data()?.rows().on_host();
        Ok(rows.indices[rows.span(row as usize)].to_vec())
    };
    if let Some(blocks) = matrix.blocks()?.filter(|blocks| blocks.cut().spread.is_some()) {
        return blocks.in_row(row, own).map(Cow::Owned);
    }
    let rows = matrix.host_block_of(row as usize).matrix;
    Ok(rows.indices[rows.span(row as usize)].into())
}

impl Graph {
    /// The edges out of a position, by ascending id. An undirected one is listed where `keeps` holds
    /// for its ends.
    pub(crate) fn edges_at(&self, from: usize, keeps: fn(&usize, &usize) -> bool) -> Vec<Edge> {
        let row = self.ids.row_at(from) as usize;
        let HostBlock { first_entry, matrix, .. } = self.adjacency.host_block_of(row);
        let columns = matrix.columns(matrix.span(row));
        let edge = |(at, column)| Edge {
            ends: [from, self.ids.position(column as u32)],
            entry: first_entry + at,
        };
        let is_kept = |edge: &Edge| self.is_directed() || keeps(&from, &edge.ends[1]);
        let mut edges: Vec<_> = columns.map(edge).filter(is_kept).collect();
        edges.sort_unstable();
        edges
    }

    /// Each edge once, by ascending ids.
    pub(crate) fn sorted_edges(&self) -> impl Iterator<Item = Edge> + '_ {
        (0..self.vertex_count()).flat_map(|from| self.edges_at(from, usize::le))
    }

    fn by_ascending_id<'g>(
        &'g self,
        rows: &[u32],
    ) -> impl ExactSizeIterator<Item = VertexId> + use<'g> {
        let mut positions: Vec<_> = rows.iter().map(|&row| self.ids.position(row)).collect();
        positions.sort_unstable();
        positions.into_iter().map(|position| self.ids.sorted.at(position))
    }

    /// The entry that [`sorted_edges`](Self::sorted_edges) has for the edge between two positions.
    pub(crate) fn entry_between(&self, from: usize, to: usize) -> Option<usize> {
        let (from, to) = if self.is_directed() { (from, to) } else { (from.min(to), from.max(to)) };
        let row = self.ids.row_at(from) as usize;
        let HostBlock { first_entry, matrix, .. } = self.adjacency.host_block_of(row);
        Some(first_entry + matrix.find(matrix.span(row), self.ids.row_at(to) as usize)?)
    }

    fn value_between<T: Scalar>(
        &self,
        matrix: &Matrix<T>,
        ends: [VertexId; 2],
    ) -> Result<Option<T>> {
        match ends.map(|id| self.ids.row(&id)) {
            [Some(row), Some(column)] => matrix.get(row, column),
            _ => Ok(None),
        }
    }

    /// Whether the graph has this vertex.
    pub fn has_vertex(&self, id: impl Into<VertexId>) -> bool {
        self.ids.row(&id.into()).is_some()
    }

    /// Whether an edge leads from `source` to `target`, in O(log of the degree).
    pub fn has_edge(&self, source: impl Into<VertexId>, target: impl Into<VertexId>) -> bool {
        unwatched(|| self.value_between(&self.adjacency, [source.into(), target.into()]))
            .expect(IN_STEP)
            .is_some()
    }

    /// An edge's weight, if there is such an edge. Without weights, every edge weighs 1.
    ///
    /// # Errors
    /// Those of [`weights`](Self::weights).
    pub fn edge_weight<T: Scalar>(
        &self,
        source: impl Into<VertexId>,
        target: impl Into<VertexId>,
    ) -> Result<Option<T>> {
        self.value_between(&self.weights(&Context::cpu())?, [source.into(), target.into()])
    }

    /// The vertices that a vertex's edges lead to, by ascending id.
    ///
    /// # Errors
    /// [`Error::UnknownVertex`](crate::Error::UnknownVertex).
    ///
    /// ```
    /// let graph = semira::datasets::load("karate")?;
    /// assert!(graph.neighbours(10)?.eq([3.into(), 34.into()]));
    /// assert!(graph.has_edge(34, 10) && graph.out_degree(10)? == 2);
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn neighbours(
        &self,
        id: impl Into<VertexId>,
    ) -> Result<impl ExactSizeIterator<Item = VertexId>> {
        Ok(self.by_ascending_id(&columns_of(&self.adjacency, self.row(id)?)?))
    }

    /// Like [`neighbours`](Self::neighbours), for the edges that lead in. A directed graph's first
    /// such call builds the transpose, in O(vertices + edges), and keeps it.
    pub fn predecessors(
        &self,
        id: impl Into<VertexId>,
    ) -> Result<impl ExactSizeIterator<Item = VertexId>> {
        Ok(self.by_ascending_id(&columns_of(&self.adjacency.transpose()?, self.row(id)?)?))
    }

    /// The number of a vertex's [`neighbours`](Self::neighbours). A loop counts once.
    pub fn out_degree(&self, id: impl Into<VertexId>) -> Result<usize> {
        Ok(self.row_length()(self.row(id)? as usize) as usize)
    }

    /// The number of a vertex's [`predecessors`](Self::predecessors).
    pub fn in_degree(&self, id: impl Into<VertexId>) -> Result<usize> {
        Ok(columns_of(&self.adjacency.transpose()?, self.row(id)?)?.len())
    }

    /// Each edge's source and target, by ascending ids. An undirected edge comes once, from its
    /// lesser id.
    ///
    /// # Panics
    /// Processes share the graph, so that none has all edges.
    pub fn edges(&self) -> impl Iterator<Item = (VertexId, VertexId)> + '_ {
        self.adjacency
            .check_is_local("listing the edges")
            .unwrap_or_else(|error| panic!("{error}"));
        self.sorted_edges().map(|edge| edge.ends.map(|end| self.ids.sorted.at(end)).into())
    }

    /// Like [`edges`](Self::edges), with their weights.
    ///
    /// # Errors
    /// Those of [`weights`](Self::weights).
    pub fn weighted_edges<T: Scalar>(
        &self,
    ) -> Result<impl Iterator<Item = (VertexId, VertexId, T)> + '_> {
        self.adjacency.check_is_local("listing the edges")?;
        let weights = self.weights::<T>(&Context::cpu())?;
        Ok(self.sorted_edges().map(move |Edge { ends, entry }| {
            let [source, target] = ends.map(|end| self.ids.sorted.at(end));
            (source, target, weights.host_value(entry))
        }))
    }
}
