"""Shortest paths by weights of any sign.

The nodes come in breadth-first order. NetworkX's queue starts in that order, and strays from it
when it puts off a node whose parent has improved.
"""

from collections.abc import Iterator
from typing import Any, TypeVar

import networkx as nx
import numpy as np

import semira
from semira.algebra import Matrix, Vector
from semira.nx._converted import Converted, Node, chosen_device
from semira.nx._costs import once_converted, one_search, unless_given, wide_searches
from semira.nx._dijkstra import length_and_path
from semira.nx._dispatch import implements
from semira.nx._searches import Tree, breadth_first, summable
from semira.nx._unweighted import check_node

T = TypeVar("T")
_OPTIONS: dict[str, Any] = {"weight": "weight", "multigraphs": "least", "needs": summable}


def _tree(G: Converted, source: Node, backward: bool = False) -> Tree:
    check_node(G, source, "Source {} not in G")
    if not G.has_weights:
        return breadth_first(G, source, backward)
    engine = G.kept("reversed", G.engine.reversed) if backward and G.is_directed else G.engine
    root = G.places[source]
    try:
        table = semira.sssp(engine, root, parents=True, reached=True, device=chosen_device())
    except semira.NegativeCycleError:
        raise nx.NetworkXUnbounded("Negative cycle detected.") from None
    places = table.to_numpy("vertex").astype(np.intp)
    is_child = places != root
    parents = np.asarray(table.to_numpy("parent")).astype(np.intp)

    # A tree lists parents before their children, so the nodes are sorted by their depth in it.
    arcs = (parents[is_child], places[is_child], np.ones(len(places) - 1, bool))
    links = Matrix.from_entries((G.size, G.size), *arcs)
    _, depths = Vector.from_entries(G.size, [root], [True]).levels(links).entries()
    order = np.argsort(depths, kind="stable")
    index_of_place = np.empty(G.size, np.intp)
    index_of_place[places[order]] = np.arange(len(places))
    parent_indices = np.where(is_child, index_of_place[parents], -1)[order]
    distances = table.to_numpy("distance")[order].tolist()
    tree = Tree(G.nodes[places[order]].tolist(), distances, parent_indices)
    return tree.with_own_types(G, backward)


def _in_order(G: Converted, source: Node, backward: bool, found: dict[Node, T]) -> dict[Node, T]:
    return {node: found[node] for node in breadth_first(G, source, backward).nodes}


def lengths(G: Converted, source: Node, backward: bool = False) -> dict[Node, Any]:
    return _in_order(G, source, backward, _tree(G, source, backward).lengths())


def paths(G: Converted, source: Node, backward: bool = False) -> dict[Node, list[Node]]:
    return _in_order(G, source, backward, _tree(G, source, backward).paths(backward))


@implements(unless_given("target", one_search("source")), **_OPTIONS)
def single_source_bellman_ford(
    G: Converted, source: Node, target: Node = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    if source == target:
        check_node(G, source, "Node {} is not found in the graph")
        return 0, [source]
    tree = _tree(G, source)
    if target is not None:
        message = f"Target {target} cannot be reached from given sources"
        return length_and_path(tree, target, message)
    ordered = _in_order(G, source, False, tree.lengths())
    found = tree.paths()
    return ordered, {node: found[node] for node in ordered}


@implements(one_search("source"), **_OPTIONS)
def single_source_bellman_ford_path(
    G: Converted, source: Node, weight: Any = "weight"
) -> dict[Node, list[Node]]:
    return paths(G, source)


@implements(one_search("source"), **_OPTIONS)
def single_source_bellman_ford_path_length(
    G: Converted, source: Node, weight: Any = "weight"
) -> dict[Node, Any]:
    return lengths(G, source)


@implements(one_search("source", is_ordered=False), **_OPTIONS)
def bellman_ford_path(G: Converted, source: Node, target: Node, weight: Any = "weight") -> Any:
    return single_source_bellman_ford(G, source, target)[1]


@implements(one_search("source", is_ordered=False), **_OPTIONS)
def bellman_ford_path_length(
    G: Converted, source: Node, target: Node, weight: Any = "weight"
) -> Any:
    if source == target:
        check_node(G, source, "Node {} not found in graph")
        return 0
    message = f"node {target} not reachable from {source}"
    return length_and_path(_tree(G, source), target, message)[0]


@implements(wide_searches, is_ordered=True, **_OPTIONS)
def all_pairs_bellman_ford_path(
    G: Converted, weight: Any = "weight"
) -> Iterator[tuple[Node, dict[Node, list[Node]]]]:
    for source in G.places:
        yield source, paths(G, source)


@implements(wide_searches, is_ordered=True, **_OPTIONS)
def all_pairs_bellman_ford_path_length(
    G: Converted, weight: Any = "weight"
) -> Iterator[tuple[Node, dict[Node, Any]]]:
    for source in G.places:
        yield source, lengths(G, source)


@implements(once_converted, **_OPTIONS)
def negative_edge_cycle(G: Converted, weight: Any = "weight", heuristic: bool = True) -> bool:
    if G.weight_range[0] >= 0:
        return False
    try:
        semira.sssp(G.engine, range(G.size), device=chosen_device())
    except semira.NegativeCycleError:
        return True
    return False


@implements(once_converted, weight="weight", multigraphs="least")
def is_negatively_weighted(G: Converted, edge: Any = None, weight: Any = "weight") -> bool:
    if edge is None:
        return G.weight_range[0] < 0
    if G.original.is_multigraph():
        raise NotImplementedError("one edge of a multigraph is not supported")
    source, target = edge
    length = None
    if source in G and target in G:
        length = G.weights(G.device())[G.row_of(source), G.row_of(target)]
    if length is None:
        raise nx.NetworkXError(f"Edge {edge!r} does not exist.")
    return bool(length < 0)
