//! Asking a graph for its edges, on the host.

use super::Graph;
use crate::algebra::Scalar;
use crate::{Context, Matrix, Result, VertexId};

/// An edge between two positions among the ids, and its place in the matrix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub ends: [usize; 2],
    pub entry: usize,
}

fn columns_of(matrix: &Matrix<bool>, row: u32) -> &[u32] {
    let rows = matrix.own_data().rows().on_host();
    &rows.indices[rows.span(row as usize)]
}

impl Graph {
    /// The edges out of a position, by ascending id. An undirected one is listed where `keeps` holds
    /// for its ends.
    pub(crate) fn edges_at(&self, from: usize, keeps: fn(&usize, &usize) -> bool) -> Vec<Edge> {
        let matrix = self.adjacency.own_data().rows().on_host();
        let columns = matrix.columns(matrix.span(self.ids.row_at(from) as usize));
        let edge = |(entry, column)| Edge { ends: [from, self.ids.position(column as u32)], entry };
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
        let matrix = self.adjacency.own_data().rows().on_host();
        matrix.find(matrix.span(self.ids.row_at(from) as usize), self.ids.row_at(to) as usize)
    }

    fn entry(&self, source: &VertexId, target: &VertexId) -> Option<usize> {
        self.entry_between(self.ids.sorted.position(source)?, self.ids.sorted.position(target)?)
    }

    /// Whether the graph has this vertex.
    pub fn has_vertex(&self, id: impl Into<VertexId>) -> bool {
        self.ids.row(&id.into()).is_some()
    }

    /// Whether an edge leads from `source` to `target`, in O(log of the degree).
    pub fn has_edge(&self, source: impl Into<VertexId>, target: impl Into<VertexId>) -> bool {
        self.entry(&source.into(), &target.into()).is_some()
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
        let weights = self.weights::<T>(&Context::cpu())?;
        let entry = self.entry(&source.into(), &target.into());
        Ok(entry.map(|entry| weights.own_data().rows().on_host().value(entry)))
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
        Ok(self.by_ascending_id(columns_of(&self.adjacency, self.row(id)?)))
    }

    /// Like [`neighbours`](Self::neighbours), for the edges that lead in. A directed graph's first
    /// such call builds the transpose, in O(vertices + edges), and keeps it.
    pub fn predecessors(
        &self,
        id: impl Into<VertexId>,
    ) -> Result<impl ExactSizeIterator<Item = VertexId>> {
        Ok(self.by_ascending_id(columns_of(&self.adjacency.transpose()?, self.row(id)?)))
    }

    /// The number of a vertex's [`neighbours`](Self::neighbours). A loop counts once.
    pub fn out_degree(&self, id: impl Into<VertexId>) -> Result<usize> {
        Ok(columns_of(&self.adjacency, self.row(id)?).len())
    }

    /// The number of a vertex's [`predecessors`](Self::predecessors).
    pub fn in_degree(&self, id: impl Into<VertexId>) -> Result<usize> {
        Ok(columns_of(&self.adjacency.transpose()?, self.row(id)?).len())
    }

    /// Each edge's source and target, by ascending ids. An undirected edge comes once, from its
    /// lesser id.
    pub fn edges(&self) -> impl Iterator<Item = (VertexId, VertexId)> + '_ {
        self.sorted_edges().map(|edge| edge.ends.map(|end| self.ids.sorted.at(end)).into())
    }

    /// Like [`edges`](Self::edges), with their weights.
    ///
    /// # Errors
    /// Those of [`weights`](Self::weights).
    pub fn weighted_edges<T: Scalar>(
        &self,
    ) -> Result<impl Iterator<Item = (VertexId, VertexId, T)> + '_> {
        let weights = self.weights::<T>(&Context::cpu())?;
        Ok(self.sorted_edges().map(move |Edge { ends, entry }| {
            let [source, target] = ends.map(|end| self.ids.sorted.at(end));
            (source, target, weights.own_data().rows().on_host().value(entry))
        }))
    }
}
