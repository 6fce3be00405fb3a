//! Graphs that are made from another, and keep its ids.

use super::from_memory::edges_of_rows;
use super::{
    BothWays, EdgeList, Graph, Orientation, Renumbering, Repeats, Weight, WeightColumn, translate,
};
use crate::algebra::Scalar;
use crate::base::checks::check_shape;
use crate::host::memory::{reserved, zeroed};
use crate::host::tasks;
use crate::sparse::blocks::HostBlock;
use crate::{Matrix, Result, VertexId};

impl Graph {
    /// The edges between the rows that are kept, among all the ids. Where each arc has its reverse,
    /// only one of the two is listed.
    pub(crate) fn edge_list(&self, keeps: impl Fn(usize) -> bool + Sync) -> Result<EdgeList> {
        self.list_of_arcs(keeps, self.adjacency.is_known_symmetric())
    }

    fn list_of_arcs(
        &self,
        keeps: impl Fn(usize) -> bool + Sync,
        symmetric: bool,
    ) -> Result<EdgeList> {
        let position = |row: usize| self.ids.position(row as u32) as u32;
        let parts_of = |HostBlock { first_entry, matrix, .. }: HostBlock<bool>| {
            tasks::map_rows(matrix.offsets, &|rows| {
                let mut ends = Vec::new();
                let mut entries = Vec::new();
                for row in rows.filter(|&row| keeps(row)) {
                    for (at, column) in matrix.columns(matrix.span(row)) {
                        if keeps(column) && (!symmetric || column <= row) {
                            ends.push([position(row), position(column)]);
                            entries.push(first_entry + at);
                        }
                    }
                }
                (ends, entries)
            })
        };
        let parts: Vec<_> = self.adjacency.host_blocks().flat_map(parts_of).collect();
        let count = parts.iter().flatten().map(|(ends, _)| ends.len()).sum();
        let mut ends = reserved("edges", count)?;
        let mut entries = reserved("edges", count)?;
        for (more_ends, more_entries) in parts.into_iter().flatten() {
            ends.extend(more_ends);
            entries.extend(more_entries);
        }
        let weights = self.weights.at_entries(&entries)?;
        Ok(EdgeList {
            ids: self.ids.sorted.clone(),
            ends,
            weights,
            both_ways: BothWays::all_if(symmetric),
        })
    }

    /// It is shared by the processes that share this graph.
    fn built_alike(
        &self,
        edges: EdgeList,
        orientation: Orientation,
        repeats: Repeats,
    ) -> Result<Self> {
        edges.build_among(self.group()?.as_deref(), Some(orientation), repeats)
    }

    /// The graph with every edge turned round.
    pub fn reversed(&self) -> Result<Self> {
        let mut edges = self.edge_list(|_| true)?;
        edges.ends.iter_mut().for_each(|ends| ends.reverse());
        self.built_alike(edges, self.orientation, Repeats::Least)
    }

    /// The graph with every edge leading both ways. Two opposite edges become one, whose weight
    /// `repeats` chooses.
    ///
    /// # Errors
    /// A sum of weights overflows.
    pub fn undirected(&self, repeats: Repeats) -> Result<Self> {
        // Both of two opposite edges count, so a directed graph must list them both.
        let edges = self.list_of_arcs(|_| true, !self.is_directed())?;
        self.built_alike(edges, Orientation::Undirected, repeats)
    }

    /// These vertices, and the edges between them.
    ///
    /// # Errors
    /// [`Error::UnknownVertex`](crate::Error::UnknownVertex).
    ///
    /// ```
    /// let part = semira::datasets::load("karate")?.subgraph([1, 2, 3, 17])?;
    /// assert_eq!((part.vertex_count(), part.edge_count()), (4, 3));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn subgraph(&self, vertices: impl IntoIterator<Item: Into<VertexId>>) -> Result<Self> {
        let mut is_kept = zeroed::<bool>("vertices", self.vertex_count())?;
        for id in vertices {
            is_kept[self.row(id)? as usize] = true;
        }
        let mut edges = self.edge_list(|row| is_kept[row])?;
        let (ids, new_positions) =
            self.ids.sorted.keeping(|at| is_kept[self.ids.row_at(at) as usize]);
        translate(&mut edges.ends, &new_positions);
        self.built_alike(EdgeList { ids, ..edges }, self.orientation, Repeats::Least)
    }

    /// The same vertices, with an edge for each entry of a matrix over this graph's
    /// [rows](Self::row). If it is undirected, two opposite entries keep the lesser weight.
    ///
    /// # Errors
    /// The matrix has not a row and a column for each vertex, or a weight is not finite.
    ///
    /// ```
    /// use semira::{Context, Graph, Orientation::Directed};
    ///
    /// let graph = Graph::from_weighted_labelled_edges(Directed, [("a", "b", 90), ("b", "c", 2)])?;
    /// let large = graph.weights::<i64>(&Context::cpu())?.select(|_, _, amount| amount.gt(10))?;
    /// assert!(graph.with_weights(Directed, &large)?.edges().eq([("a".into(), "b".into())]));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn with_weights<W: Weight>(
        &self,
        orientation: Orientation,
        weights: &Matrix<W>,
    ) -> Result<Self> {
        let (offsets, columns, values) = self.checked_csr(weights)?;
        self.with_rows(orientation, &offsets, &columns, WeightColumn::of(&values)?)
    }

    /// Like [`with_weights`](Self::with_weights), for a graph without weights. Every entry is an
    /// edge, whatever its value.
    pub fn with_adjacency(
        &self,
        orientation: Orientation,
        adjacency: &Matrix<bool>,
    ) -> Result<Self> {
        let (offsets, columns, _) = self.checked_csr(adjacency)?;
        self.with_rows(orientation, &offsets, &columns, WeightColumn::None)
    }

    fn checked_csr<T: Scalar>(&self, matrix: &Matrix<T>) -> Result<(Vec<u64>, Vec<u32>, Vec<T>)> {
        check_shape("the matrix's row count", self.vertex_count(), matrix.rows())?;
        check_shape("the matrix's column count", self.vertex_count(), matrix.columns())?;
        matrix.to_csr()
    }

    fn with_rows(
        &self,
        orientation: Orientation,
        offsets: &[u64],
        columns: &[u32],
        weights: WeightColumn,
    ) -> Result<Self> {
        let mut edges = edges_of_rows(offsets, columns)?;
        if let Some(Renumbering { position_of, .. }) = &self.ids.renumbering {
            translate(&mut edges.ends, position_of);
        }
        EdgeList { ids: self.ids.sorted.clone(), weights, ..edges }
            .build(Some(orientation), Repeats::Least)
    }
}
