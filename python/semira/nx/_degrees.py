"""What follows from the numbers of edges at the nodes."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

import semira
from semira.nx._converted import Array, Converted, Node, chosen_device
from semira.nx._costs import heavy_pass, never, once_converted, unless_given
from semira.nx._dispatch import Call, implements, unsupported


def degrees(G: Converted, column: str | None = None) -> Array:
    """A column of the engine's degrees by place, or the sum of all, as in `G.degree`."""
    table = semira.degrees(G.engine, weighted=G.has_weights, device=chosen_device())
    columns = [column] if column else table.columns[1:]
    dtype = float if G.has_real_weights else np.int64
    return np.asarray(np.sum([table.to_numpy(name) for name in columns], axis=0, dtype=dtype))


def _centrality(G: Converted, column: str | None) -> dict[Node, Any]:
    if G.size <= 1:
        return dict.fromkeys(G.places, 1)
    return G.by_node(degrees(G, column) * (1 / (G.size - 1)))


@implements(once_converted, multigraphs="sum")
def degree_centrality(G: Converted) -> dict[Node, Any]:
    return _centrality(G, None)


@implements(once_converted, multigraphs="sum")
def in_degree_centrality(G: Converted) -> dict[Node, Any]:
    return _centrality(G, "in_degree")


@implements(once_converted, multigraphs="sum")
def out_degree_centrality(G: Converted) -> dict[Node, Any]:
    return _centrality(G, "out_degree")


def _unknown_node(call: Call) -> str | None:
    return None if call["n"] in call.graph else "n is not a node"


@implements(never, multigraphs="least", declines=_unknown_node)
def is_isolate(G: Converted, n: Node) -> bool:
    return bool(degrees(G)[G.places[n]] == 0)


@implements(once_converted, multigraphs="least")
def isolates(G: Converted) -> Iterator[Node]:
    yield from G.nodes[degrees(G) == 0].tolist()


@implements(once_converted, multigraphs="least")
def number_of_isolates(G: Converted) -> int:
    return int(np.count_nonzero(degrees(G) == 0))


@implements(once_converted)
def number_of_selfloops(G: Converted) -> int:
    return G.loop_count


def _mutual_counts(G: Converted) -> Array:
    """For each place, its successors that are also predecessors. A loop makes one."""
    adjacency = G.adjacency(G.device())
    return G.by_place(adjacency.masked(adjacency.T.structure).row_lengths()).astype(np.int64)


def _undirected(call: Call) -> str | None:
    return None if call.graph.is_directed() else "the graph is undirected"


@implements(heavy_pass, declines=_undirected)
def overall_reciprocity(G: Converted) -> float:
    if G.engine.edge_count == 0:
        raise nx.NetworkXError("Not defined for empty graphs")
    return (int(_mutual_counts(G).sum()) - G.loop_count) / G.engine.edge_count


@implements(unless_given("nodes", heavy_pass), declines=_undirected)
def reciprocity(G: Converted, nodes: Any = None) -> Any:
    if nodes is None:
        return overall_reciprocity(G)
    counts = zip(_mutual_counts(G).tolist(), degrees(G).tolist(), strict=True)
    shares = [2 * mutual / degree if degree else None for mutual, degree in counts]
    chosen = for_nodes(G, shares, nodes)
    if chosen is None:
        raise nx.NetworkXError("Not defined for isolated nodes.")
    return chosen


def for_nodes(G: Converted, values: list[Any], nodes: Any) -> Any:
    """Of a value for each place, those of all nodes or of several by node, or that of one."""
    if nodes is None:
        return dict(zip(G.places, values, strict=True))
    if nodes in G:
        return values[G.places[nodes]]
    return {node: values[G.places[node]] for node in G.original.nbunch_iter(nodes)}


def _not_largest_first(call: Call) -> str | None:
    if call.graph.is_directed() or call["strategy"] != "largest_first":
        return "only the strategy largest_first is supported, on an undirected graph"
    return unsupported("interchange")(call)


def _has_loops(G: Converted) -> str | None:
    return "the graph has loops" if G.loop_count else None


@implements(once_converted, declines=_not_largest_first, needs=_has_loops)
def greedy_color(
    G: Converted, strategy: str = "largest_first", interchange: bool = False
) -> dict[Node, int]:
    colours = semira.colouring(G.engine, device=chosen_device()).to_numpy()
    order = np.argsort(-degrees(G), kind="stable")
    return dict(zip(G.nodes[order].tolist(), colours[order].tolist(), strict=True))
