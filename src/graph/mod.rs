//! The graph: an adjacency matrix, the user's ids, and what has been placed on each device.

mod build;
mod csr;
mod derive;
mod edge_values;
mod edit;
mod from_memory;
mod ids;
mod labels;
mod neighbours;
mod numbering;
mod pair_values;
mod petgraph;
mod placement;
mod serial;
mod shares;
mod sorted_ids;
mod splice;
mod values;
mod weights;

pub(crate) use build::{BothWays, EdgeList};
pub use build::{Orientation, Repeats};
pub use edit::Edits;
pub use from_memory::{EdgeColumns, Id};
pub(crate) use ids::{Ids, Renumbering};
pub(crate) use labels::{LabelledEdges, Mentioned, is_label};
pub(crate) use neighbours::Edge;
pub(crate) use numbering::{IdPairs, translate};
pub use pair_values::{PairKind, PairValues};
pub(crate) use pair_values::{source_of, target_of};
pub use sorted_ids::IdKind;
pub(crate) use sorted_ids::SortedIds;
pub use values::VertexValues;
pub(crate) use weights::{Ranged, Unreadable, WeightColumn, Weights};
pub use weights::{Weight, WeightRange};

use crate::host::memory::zeroed;
use crate::host::rows::for_rows_in;
use crate::sparse::blocks::HostBlock;
use crate::{Error, Matrix, Result, Side, VertexId};
use bitvec::vec::BitVec;
use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// Why a call that has no error to give would panic.
const IN_STEP: &str = "all processes that share a graph must make this call";

/// A directed or undirected graph, with or without weights.
///
/// It speaks the user's ids. Its matrices number the vertices from 0 in an order of its own
/// choosing, which [`row`](Self::row) and [`id`](Self::id) translate.
pub struct Graph {
    pub(crate) ids: Arc<Ids>,
    /// On the host.
    pub(crate) adjacency: Matrix<bool>,
    pub(crate) weights: Weights,
    orientation: Orientation,
    loops: u64,
    merged: u64,
    /// What a reader has to say of it. Readers lie above this layer.
    pub(crate) report: Option<Box<dyn Any + Send + Sync>>,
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
            Orientation::Undirected => self.undirected_edge_count(),
        }
    }

    fn undirected_edge_count(&self) -> u64 {
        (self.adjacency.count() + self.loops) / 2
    }

    /// The entries in this process's rows.
    pub(crate) fn own_arcs(&self) -> usize {
        self.adjacency.host_blocks().map(|block| block.matrix.indices.len()).sum()
    }

    /// The row and the column of each of this process's entries, in their order.
    fn arcs(&self) -> Result<Vec<[u32; 2]>> {
        let mut arcs = zeroed("arcs", self.own_arcs())?;
        for HostBlock { first_entry, matrix, .. } in self.adjacency.host_blocks() {
            for_rows_in(matrix.offsets, 0..matrix.indices.len(), |row, span| {
                span.for_each(|at| arcs[first_entry + at] = [row as u32, matrix.indices[at]]);
            });
        }
        Ok(arcs)
    }

    /// Gives the number of entries in any row, whichever process has it.
    pub(crate) fn row_length(&self) -> impl Fn(usize) -> u32 {
        const KEPT: &str = "they were counted as the graph was built";

        let blocks = self.adjacency.blocks().expect(KEPT);
        let lengths =
            blocks.map(|blocks| blocks.structure.row_lengths().expect(KEPT).data.values.host());
        let whole = self.adjacency.host_blocks().next().expect("a matrix has a block").matrix;
        move |row| lengths.map_or_else(|| whole.span(row).len() as u32, |lengths| lengths[row])
    }

    /// The number of edges from a vertex to itself.
    pub fn loop_count(&self) -> u64 {
        self.loops
    }

    /// The number of vertices without any edge, in O(vertices + edges).
    pub fn isolated_count(&self) -> usize {
        let length = self.row_length();
        let mut has_edge: BitVec = (0..self.vertex_count()).map(|row| length(row) > 0).collect();
        if !self.adjacency.is_known_symmetric() {
            let targets = self.adjacency.host_blocks().flat_map(|block| block.matrix.indices);
            targets.for_each(|&target| has_edge.set(target as usize, true));
            if let Some(group) = self.group().expect(IN_STEP) {
                group.combine("targets", has_edge.as_raw_mut_slice(), |a, b| a | b).expect(IN_STEP);
            }
        }
        has_edge.count_zeros()
    }

    /// The number of listed edges that repeated an earlier one, and were merged with it.
    pub fn merged_count(&self) -> u64 {
        self.merged
    }

    /// Whether edges have a direction.
    pub fn is_directed(&self) -> bool {
        self.orientation == Orientation::Directed
    }

    /// Whether its vertices have a [`Side`]. That is no test of the edges.
    pub fn is_bipartite(&self) -> bool {
        matches!(self.ids.sorted, SortedIds::Sides(_))
    }

    /// Whether the ids are numbers or labels.
    pub fn id_kind(&self) -> IdKind {
        self.ids.sorted.kind()
    }

    /// The vertices, by ascending id.
    pub fn vertices(&self) -> impl Iterator<Item = VertexId> + '_ {
        (0..self.vertex_count()).map(|position| self.ids.sorted.at(position))
    }

    /// A vertex's row and column in the graph's matrices.
    ///
    /// # Errors
    /// [`Error::UnknownVertex`], or both sides of a bipartite graph have the id and it names neither.
    pub fn row(&self, id: impl Into<VertexId>) -> Result<u32> {
        let id = id.into();
        self.ids.row(&id).ok_or_else(|| match self.ids.row(&id.on(Side::Source)) {
            Some(_) if id.side().is_none() => Error::invalid(
                "vertex",
                format!("both sides have {id:?}; say source:{id} or target:{id}"),
            ),
            _ => Error::UnknownVertex { id },
        })
    }

    /// A vertex's place among the [`vertices`](Self::vertices), which is its row in a table by vertex.
    ///
    /// # Errors
    /// Those of [`row`](Self::row).
    pub fn position(&self, id: impl Into<VertexId>) -> Result<usize> {
        Ok(self.ids.position(self.row(id)?))
    }

    /// The vertex that a row stands for.
    pub fn id(&self, row: u32) -> Option<VertexId> {
        ((row as usize) < self.vertex_count()).then(|| self.ids.id(row))
    }

    /// The vertex of greatest out-degree, the least id among equals, and that degree.
    pub fn busiest_vertex(&self) -> Option<(VertexId, u32)> {
        let length = self.row_length();
        let degree = |row: u32| length(row as usize);
        let busiest = self.ids.ascending().min_by_key(|&row| std::cmp::Reverse(degree(row)));
        busiest.map(|row| (self.ids.id(row), degree(row)))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let vertices = self.vertex_count();
        let edges = self.edge_count();
        write!(f, "Graph({:?}, {vertices} vertices, {edges} edges)", self.orientation)
    }
}
