"""Breadth-first traversals."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import networkx as nx

from semira.nx._converted import Converted, Node
from semira.nx._costs import never, one_search
from semira.nx._dispatch import implements, unsupported
from semira.nx._searches import layers, reached_from

_UNSORTED = unsupported("sort_neighbors")


def _check_node(G: Converted, node: Node) -> None:
    if node not in G.places:
        kind = "digraph" if G.is_directed else "graph"
        raise nx.NetworkXError(f"The node {node} is not in the {kind}.")


# The generators here may be left after a few items, and then NetworkX has done next to nothing.
@implements(never, multigraphs="least", declines=_UNSORTED, is_ordered=True)
def bfs_edges(
    G: Converted,
    source: Node,
    reverse: bool = False,
    depth_limit: int | None = None,
    sort_neighbors: None = None,
) -> Iterator[tuple[Node, Node]]:
    _check_node(G, source)
    found = layers(G, [source], bool(reverse), depth_limit)
    previous, _ = next(found)
    for rows, parents in found:
        yield from zip(G.nodes_at(previous[parents]), G.nodes_at(rows), strict=True)
        previous = rows


@implements(never, multigraphs="least", declines=unsupported("neighbors"), is_ordered=True)
def generic_bfs_edges(
    G: Converted, source: Node, neighbors: None = None, depth_limit: int | None = None
) -> Iterator[tuple[Node, Node]]:
    return bfs_edges(G, source, depth_limit=depth_limit)


@implements(never, multigraphs="least", declines=_UNSORTED)
def bfs_tree(
    G: Converted,
    source: Node,
    reverse: bool = False,
    depth_limit: int | None = None,
    sort_neighbors: None = None,
) -> Any:
    tree = nx.DiGraph()
    tree.add_node(source)
    tree.add_edges_from(bfs_edges(G, source, reverse, depth_limit))
    return tree


@implements(never, multigraphs="least", declines=_UNSORTED, is_ordered=True)
def bfs_predecessors(
    G: Converted, source: Node, depth_limit: int | None = None, sort_neighbors: None = None
) -> Iterator[tuple[Node, Node]]:
    for parent, child in bfs_edges(G, source, depth_limit=depth_limit):
        yield child, parent


@implements(never, multigraphs="least", declines=_UNSORTED, is_ordered=True)
def bfs_successors(
    G: Converted, source: Node, depth_limit: int | None = None, sort_neighbors: None = None
) -> Iterator[tuple[Node, list[Node]]]:
    has_children = False
    for parent, edges in groupby(bfs_edges(G, source, depth_limit=depth_limit), lambda e: e[0]):
        has_children = True
        yield parent, [child for _, child in edges]
    if not has_children:
        yield source, []


@implements(never, multigraphs="least", is_ordered=True)
def bfs_layers(G: Converted, sources: Any) -> Iterator[list[Node]]:
    # NetworkX's first layer has the order of a set.
    first = list({sources} if sources in G else set(sources))
    for source in first:
        if source not in G:
            raise nx.NetworkXError(f"The node {source} is not in the graph.")
    if first:
        for rows, _ in layers(G, first):
            yield G.nodes_at(rows)


@implements(never, multigraphs="least")
def descendants_at_distance(G: Converted, source: Node, distance: int) -> set[Node]:
    if source not in G:
        raise nx.NetworkXError(f"The node {source} is not in the graph.")
    rows, levels = reached_from(G, source).entries()
    return set(G.nodes_at(rows[levels == distance]))


def _others_reached(G: Converted, source: Node, backward: bool) -> set[Node]:
    _check_node(G, source)
    rows, levels = reached_from(G, source, backward).entries()
    return set(G.nodes_at(rows[levels > 0]))


@implements(one_search("source", is_ordered=False), multigraphs="least")
def descendants(G: Converted, source: Node) -> set[Node]:
    return _others_reached(G, source, backward=False)


@implements(one_search("source", backward=True, is_ordered=False), multigraphs="least")
def ancestors(G: Converted, source: Node) -> set[Node]:
    return _others_reached(G, source, backward=True)
