//! The graph: an adjacency matrix, the user's ids, and what has been placed on each device.

mod build;
mod csr;
mod ids;
mod numbering;
mod petgraph;
mod placement;
mod values;
mod weights;
mod work;

pub(crate) use build::EdgeList;
pub use build::{Orientation, Repeats};
pub(crate) use ids::SortedIds;
pub use ids::VertexId;
pub(crate) use numbering::IdPairs;
pub use values::VertexValues;
pub(crate) use weights::Weights;
pub(crate) use weights::{Unreadable, WeightColumn};
pub use weights::{Weight, WeightRange};
pub use work::Work;

use crate::{Error, Matrix, ReadReport, Result};
use std::fmt;
use std::sync::Arc;

/// A directed or undirected graph, with or without weights.
///
/// It speaks the user's ids. Its matrices number the vertices from 0 in an order of its own
/// choosing, which [`row`](Self::row) and [`id`](Self::id) translate.
pub struct Graph {
    pub(crate) ids: Arc<ids::Ids>,
    /// On the host.
    adjacency: Matrix<bool>,
    pub(crate) weights: Weights,
    orientation: Orientation,
    loops: u64,
    merged: u64,
    pub(crate) report: Option<ReadReport>,
    placed: placement::Placed,
}

impl Graph {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.adjacency.rows()
    }

    /// The number of distinct edges, loops included. An undirected edge counts once.
    pub fn edge_count(&self) -> u64 {
        match self.orientation {
            Orientation::Directed => self.adjacency.count(),
            Orientation::Undirected => (self.adjacency.count() + self.loops) / 2,
        }
    }

    /// The number of edges from a vertex to itself.
    pub fn loop_count(&self) -> u64 {
        self.loops
    }

    /// The number of listed edges that repeated an earlier one, and were merged with it.
    pub fn merged_count(&self) -> u64 {
        self.merged
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        self.orientation == Orientation::Directed
    }

    /// How the graph was read, if it came from a file.
    pub fn read_report(&self) -> Option<&ReadReport> {
        self.report.as_ref()
    }

    /// The vertices, by ascending id.
    pub fn vertices(&self) -> impl Iterator<Item = VertexId> + '_ {
        self.ids.ascending().map(|(id, _)| id)
    }

    /// A vertex's row and column in the graph's matrices.
    ///
    /// # Errors
    /// [`Error::UnknownVertex`].
    pub fn row(&self, id: impl Into<VertexId>) -> Result<u32> {
        let id = id.into();
        self.ids.row(id).ok_or_else(|| Error::UnknownVertex { id: id.to_string() })
    }

    /// The vertex that a row stands for.
    pub fn id(&self, row: u32) -> Option<VertexId> {
        ((row as usize) < self.vertex_count()).then(|| self.ids.id(row))
    }

    /// The vertex of greatest out-degree, the least id among equals, and that degree.
    pub fn busiest_vertex(&self) -> Option<(VertexId, u32)> {
        let rows = self.adjacency.data.rows().on_host();
        let degrees =
            self.ids.ascending().map(|(id, row)| (id, rows.span(row as usize).len() as u32));
        degrees.min_by_key(|&(_, degree)| std::cmp::Reverse(degree))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (vertices, edges) = (self.vertex_count(), self.edge_count());
        write!(f, "Graph({:?}, {vertices} vertices, {edges} edges)", self.orientation)
    }
}
