//! Conversions to and from petgraph's graph types.

use super::{EdgeList, Graph, Orientation, Repeats, Weight, WeightColumn};
use crate::algebra::Scalar;
use crate::{Context, Error, Result, VertexId};
use petgraph::EdgeType;
use petgraph::graph::{IndexType, NodeIndex};
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, IntoNodeIdentifiers, NodeIndexable};

/// The id that [`Graph::from_petgraph`] gives the node.
impl<Ix: IndexType> From<NodeIndex<Ix>> for VertexId {
    fn from(node: NodeIndex<Ix>) -> Self {
        (node.index() as u64).into()
    }
}

/// The node that a vertex of [`Graph::from_petgraph`] stands for.
impl<Ix: IndexType> TryFrom<VertexId> for NodeIndex<Ix> {
    type Error = Error;

    fn try_from(id: VertexId) -> Result<Self> {
        let index = id.as_number().and_then(|number| usize::try_from(number).ok());
        let node = index.filter(|&index| index < <Ix as IndexType>::max().index()).map(Self::new);
        node.ok_or_else(|| Error::invalid("id", format!("{id:?} is no index of a node")))
    }
}

fn outline<G: IntoNodeIdentifiers + NodeIndexable + GraphProp>(
    graph: G,
) -> (Orientation, Vec<u64>) {
    let orientation =
        if graph.is_directed() { Orientation::Directed } else { Orientation::Undirected };
    (orientation, graph.node_identifiers().map(|node| graph.to_index(node) as u64).collect())
}

fn ends<G: IntoEdgeReferences + NodeIndexable>(graph: G, edge: G::EdgeRef) -> [u64; 2] {
    [edge.source(), edge.target()].map(|node| graph.to_index(node) as u64)
}

impl Graph {
    /// Copies a petgraph `Graph`, `StableGraph`, `GraphMap`, `Csr` or the like, without weights.
    /// A vertex's id is its `NodeIndexable::to_index`.
    ///
    /// ```
    /// let path = petgraph::graph::UnGraph::<(), ()>::from_edges([(0, 1), (1, 2)]);
    /// let graph = semira::Graph::from_petgraph(&path)?;
    /// assert_eq!(semira::bfs(&graph, 2)?.get(0), Some(2));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn from_petgraph<G>(graph: G) -> Result<Self>
    where
        G: IntoEdgeReferences + IntoNodeIdentifiers + NodeIndexable + GraphProp,
    {
        let (orientation, vertices) = outline(graph);
        let edges = graph.edge_references().map(|edge| ends(graph, edge)).collect();
        EdgeList::by_id(edges, &vertices, WeightColumn::None)?
            .build(Some(orientation), Repeats::Least)
    }

    /// Like [`from_petgraph`](Self::from_petgraph), with a weight for each edge. Parallel edges
    /// keep the least.
    pub fn from_weighted_petgraph<G, W: Weight>(
        graph: G,
        mut weight: impl FnMut(G::EdgeRef) -> W,
    ) -> Result<Self>
    where
        G: IntoEdgeReferences + IntoNodeIdentifiers + NodeIndexable + GraphProp,
    {
        let (orientation, vertices) = outline(graph);
        let edges = graph.edge_references().map(|edge| {
            let [source, target] = ends(graph, edge);
            (source, target, weight(edge))
        });
        Self::with_vertices(orientation, &vertices, edges)
    }

    /// Copies the graph into petgraph. Nodes come by ascending id, and carry it. Edges carry their
    /// [`weights`](Self::weights); an undirected edge becomes two in a directed petgraph.
    ///
    /// petgraph's `StableGraph::from` and `GraphMap::from_graph` take the result further.
    ///
    /// # Errors
    /// The graph is directed and `Ty` is not, or the weights cannot be had as `T`.
    pub fn to_petgraph<T: Scalar, Ty: EdgeType>(&self) -> Result<petgraph::Graph<VertexId, T, Ty>> {
        if self.is_directed() && !Ty::is_directed() {
            return Err(Error::invalid(
                "edge type",
                "a directed graph needs petgraph's `Directed`",
            ));
        }
        let arcs = self.weights::<T>(&Context::cpu())?.entries()?;
        let mut graph = petgraph::Graph::with_capacity(self.vertex_count(), arcs.len());
        for id in self.vertices() {
            graph.add_node(id);
        }
        for (source, target, weight) in arcs {
            let [source, target] =
                [source, target].map(|row| NodeIndex::new(self.ids.position(row)));
            if Ty::is_directed() || source <= target {
                graph.add_edge(source, target, weight);
            }
        }
        Ok(graph)
    }
}
