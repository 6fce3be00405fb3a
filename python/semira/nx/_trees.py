"""Spanning trees, and whether a graph is a tree."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

import semira
from semira.nx._components import roots, weak_labels
from semira.nx._converted import Converted, Node, chosen_device
from semira.nx._costs import heavy_pass, once_converted
from semira.nx._degrees import degrees
from semira.nx._dispatch import Call, implements
from semira.nx._searches import summable


def _not_kruskal(call: Call) -> str | None:
    if call.graph.is_directed():
        return "the graph is directed"
    return None if call["algorithm"] == "kruskal" else "only Kruskal's order is supported"


_OPTIONS: dict[str, Any] = {"weight": "weight", "declines": _not_kruskal, "needs": summable}


def _forest(G: Converted, sign: int) -> list[tuple[Node, Node]]:
    """Kruskal's edges, in its order. Ranks stand in for the weights, so that ties fall alike."""
    sources, targets = G.edges()
    if len(sources) == 0:
        return []
    rows, columns, values = G.weights(G.device()).entries()
    is_once = rows <= columns
    ends = G.place_of_row[rows[is_once]], G.place_of_row[columns[is_once]]
    order = np.argsort(sign * G.by_edge(*ends, values[is_once]), kind="stable")
    sources, targets = sources[order], targets[order]
    by_rank = semira.Graph.from_arrays(sources, targets, np.arange(len(order)), directed=False)
    chosen = np.sort(semira.spanning_forest(by_rank, device=chosen_device()).to_numpy("weight"))
    return G.pairs(sources[chosen], targets[chosen])


def _edges(G: Converted, sign: int, data: bool) -> Iterator[Any]:
    pairs = _forest(G, sign)
    adjacency = G.original._adj
    return ((u, v, adjacency[u][v]) if data else (u, v) for u, v in pairs)


def _tree(G: Converted, sign: int) -> Any:
    tree = G.original.__class__()
    tree.graph.update(G.original.graph)
    tree.add_nodes_from(G.original.nodes.items())
    tree.add_edges_from(_edges(G, sign, data=True))
    return tree


@implements(heavy_pass, **_OPTIONS)
def minimum_spanning_edges(
    G: Converted,
    algorithm: str = "kruskal",
    weight: Any = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[Any]:
    return _edges(G, 1, data)


@implements(heavy_pass, **_OPTIONS)
def maximum_spanning_edges(
    G: Converted,
    algorithm: str = "kruskal",
    weight: Any = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[Any]:
    return _edges(G, -1, data)


@implements(heavy_pass, **_OPTIONS)
def minimum_spanning_tree(
    G: Converted, weight: Any = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, 1)


@implements(heavy_pass, **_OPTIONS)
def maximum_spanning_tree(
    G: Converted, weight: Any = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, -1)


def _edge_count(G: Converted) -> int:
    if G.size == 0:
        raise nx.NetworkXPointlessConcept("G has no nodes.")
    return int(degrees(G).sum()) // 2 if G.has_weights else G.engine.edge_count


@implements(once_converted, multigraphs="sum")
def is_forest(G: Converted) -> bool:
    return _edge_count(G) == G.size - len(roots(weak_labels(G)))


@implements(once_converted, multigraphs="sum")
def is_tree(G: Converted) -> bool:
    return _edge_count(G) == G.size - 1 and is_forest(G)


@implements(once_converted, multigraphs="sum")
def is_branching(G: Converted) -> bool:
    return is_forest(G) and bool(degrees(G, "in_degree").max() <= 1)


@implements(once_converted, multigraphs="sum")
def is_arborescence(G: Converted) -> bool:
    return is_tree(G) and is_branching(G)
