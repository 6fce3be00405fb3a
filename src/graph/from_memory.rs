//! Building a graph from edges, columns or compressed rows that are in memory.

use super::{
    BothWays, EdgeList, Graph, IdPairs, LabelledEdges, Orientation, Repeats, SortedIds, Weight,
    WeightColumn,
};
use crate::algebra::Sealed;
use crate::base::checks::{check_index, check_len, check_shape};
use crate::host::memory::reserved;
use crate::{Error, Result};

/// A type that a column of ids may have: `u32`, `u64`, `&str` or `String`.
pub trait Id: Sized + Sealed {
    #[doc(hidden)]
    fn edge_list(sources: &[Self], targets: &[Self], vertices: &[Self]) -> Result<EdgeList>;
}

macro_rules! ids {
    ($($number:ty),*; $($text:ty),*) => {
        $(impl Id for $number {
            fn edge_list(sources: &[Self], targets: &[Self], vertices: &[Self]) -> Result<EdgeList> {
                let ends = sources.iter().zip(targets).map(|(&from, &to)| [from, to].map(u64::from));
                let vertices: Vec<_> = vertices.iter().copied().map(u64::from).collect();
                EdgeList::by_id(ends.collect(), &vertices, WeightColumn::None)
            }
        })*
        $(impl Sealed for $text {}
        impl Id for $text {
            fn edge_list(sources: &[Self], targets: &[Self], vertices: &[Self]) -> Result<EdgeList> {
                let mut edges = LabelledEdges::default();
                vertices.iter().try_for_each(|label| edges.push_vertex(label))?;
                sources.iter().zip(targets).try_for_each(|(from, to)| edges.push_edge(from, to))?;
                edges.into_edges(WeightColumn::None)
            }
        })*
    };
}
ids!(u32, u64; &str, String);

/// A table of edges, for [`Graph::from_columns`].
#[must_use]
pub struct EdgeColumns<'a, I> {
    sources: &'a [I],
    targets: &'a [I],
    vertices: &'a [I],
    weight_count: usize,
    weights: Result<WeightColumn>,
    repeats: Repeats,
    is_bipartite: bool,
}

impl<'a, I: Id> EdgeColumns<'a, I> {
    /// An edge from each source to the target beside it.
    pub fn new(sources: &'a [I], targets: &'a [I]) -> Self {
        Self {
            sources,
            targets,
            vertices: &[],
            weight_count: sources.len(),
            weights: Ok(WeightColumn::None),
            repeats: Repeats::default(),
            is_bipartite: false,
        }
    }

    /// A weight for each edge.
    pub fn weights<W: Weight>(self, weights: &[W]) -> Self {
        Self { weight_count: weights.len(), weights: WeightColumn::of(weights), ..self }
    }

    /// Vertices that the graph has, with or without edges.
    pub fn vertices(self, vertices: &'a [I]) -> Self {
        Self { vertices, ..self }
    }

    /// Keeps the two columns' ids apart, as [`ReadOptions::bipartite`](crate::ReadOptions::bipartite) does.
    /// There can then be no further [`vertices`](Self::vertices).
    pub fn bipartite(self) -> Self {
        Self { is_bipartite: true, ..self }
    }

    /// Chooses the weight of a repeated edge. The default is the least.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }
}

impl Graph {
    /// A graph of `(source, target)` edges, whose vertices are the ids that occur. Repeated edges
    /// merge, and loops stay.
    pub fn from_edges(
        orientation: Orientation,
        edges: impl IntoIterator<Item = (u64, u64)>,
    ) -> Result<Self> {
        let edges: IdPairs = edges.into_iter().map(Into::into).collect();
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

    /// Like [`from_edges`](Self::from_edges), between labels. Any text is a label, and is kept exactly.
    ///
    /// ```
    /// use semira::{Graph, Orientation, bfs};
    ///
    /// let graph = Graph::from_labelled_edges(Orientation::Directed, [("from", "to"), ("to", " 007")])?;
    /// assert_eq!(bfs(&graph, "from")?.get(" 007"), Some(2));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn from_labelled_edges<L: AsRef<str>>(
        orientation: Orientation,
        edges: impl IntoIterator<Item = (L, L)>,
    ) -> Result<Self> {
        let mut all = LabelledEdges::default();
        edges.into_iter().try_for_each(|(from, to)| all.push_edge(from.as_ref(), to.as_ref()))?;
        all.into_edges(WeightColumn::None)?.build(Some(orientation), Repeats::Least)
    }

    /// Like [`from_weighted_edges`](Self::from_weighted_edges), between labels.
    pub fn from_weighted_labelled_edges<L: AsRef<str>, W: Weight>(
        orientation: Orientation,
        edges: impl IntoIterator<Item = (L, L, W)>,
    ) -> Result<Self> {
        let mut all = LabelledEdges::default();
        let mut weights = WeightColumn::None;
        for (from, to, weight) in edges {
            all.push_edge(from.as_ref(), to.as_ref())?;
            weights.push(weight)?;
        }
        all.into_edges(weights)?.build(Some(orientation), Repeats::Least)
    }

    /// A graph of a table's columns.
    ///
    /// # Errors
    /// The columns differ in length, a weight is not finite, or a sum of repeats overflows.
    ///
    /// ```
    /// use semira::{EdgeColumns, Graph, Orientation, Repeats};
    ///
    /// let payments = EdgeColumns::new(&["ann", "ann"], &["bo", "bo"]).weights(&[20, 5]);
    /// let graph = Graph::from_columns(Orientation::Directed, payments.repeats(Repeats::Sum))?;
    /// assert_eq!(graph.edge_weight("ann", "bo")?, Some(25));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn from_columns<I: Id>(orientation: Orientation, columns: EdgeColumns<I>) -> Result<Self> {
        let EdgeColumns {
            sources,
            targets,
            vertices,
            weight_count,
            weights,
            repeats,
            is_bipartite,
        } = columns;
        if is_bipartite && !vertices.is_empty() {
            return Err(Error::invalid("vertices", "in a bipartite graph they would have no side"));
        }
        check_shape("the number of targets", sources.len(), targets.len())?;
        check_shape("the number of weights", sources.len(), weight_count)?;
        let weights = weights?;
        let edges = EdgeList { weights, ..I::edge_list(sources, targets, vertices)? };
        let edges = if is_bipartite { edges.with_sides_apart(None)? } else { edges };
        edges.build(Some(orientation), repeats)
    }

    /// A graph of the vertices from 0 on, in which vertex `v` has edges to
    /// `targets[offsets[v]..offsets[v + 1]]`. Those may come in any order, and repeats merge. An
    /// undirected edge may be listed from either end, or from both.
    ///
    /// # Errors
    /// The offsets do not rise from 0 to the number of targets, or a target is no vertex.
    pub fn from_csr(orientation: Orientation, offsets: &[u64], targets: &[u32]) -> Result<Self> {
        edges_of_rows(offsets, targets)?.build(Some(orientation), Repeats::Least)
    }

    /// Like [`from_csr`](Self::from_csr), with a weight beside each target. A repeated edge keeps
    /// its least.
    pub fn from_weighted_csr<W: Weight>(
        orientation: Orientation,
        offsets: &[u64],
        targets: &[u32],
        weights: &[W],
    ) -> Result<Self> {
        check_shape("the number of weights", targets.len(), weights.len())?;
        let weights = WeightColumn::of(weights)?;
        EdgeList { weights, ..edges_of_rows(offsets, targets)? }
            .build(Some(orientation), Repeats::Least)
    }
}

pub(super) fn edges_of_rows(offsets: &[u64], targets: &[u32]) -> Result<EdgeList> {
    let arcs = targets.len() as u64;
    if offsets.first() != Some(&0) || offsets.last() != Some(&arcs) || !offsets.is_sorted() {
        return Err(Error::invalid(
            "offsets",
            format!("they must rise from 0 to the {arcs} targets"),
        ));
    }
    let count = offsets.len() - 1;
    check_len("vertices", count)?;
    if let Some(&greatest) = targets.iter().max() {
        check_index(greatest, count)?;
    }
    let mut ends = reserved("edges", targets.len())?;
    for (source, span) in (0..).zip(offsets.windows(2)) {
        ends.extend(
            targets[span[0] as usize..span[1] as usize].iter().map(|&target| [source, target]),
        );
    }
    let ids = SortedIds::Consecutive { first: 0, count };
    Ok(EdgeList { ids, ends, weights: WeightColumn::None, both_ways: BothWays::None })
}
