"""Shortest paths by the number of edges."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from semira.nx._converted import Converted, Node
from semira.nx._costs import never, one_search, unless_given, wide_searches
from semira.nx._dispatch import implements
from semira.nx._searches import breadth_first, layers, reached_from, tree_of_layers

_FROM_SOURCE = unless_given("cutoff", one_search("source"))
_TO_TARGET = unless_given("cutoff", one_search("target", backward=True))
_ALL_PAIRS = unless_given("cutoff", wide_searches)


def check_node(G: Converted, node: Node, message: str) -> None:
    if node not in G:
        raise nx.NodeNotFound(message.format(node))


def check_ends(G: Converted, source: Node, target: Node) -> None:
    check_node(G, source, "Source {} is not in G")
    check_node(G, target, "Target {} is not in G")


@implements(_FROM_SOURCE, multigraphs="least")
def single_source_shortest_path_length(
    G: Converted, source: Node, cutoff: Any = None
) -> dict[Node, int]:
    check_node(G, source, "Source {} is not in G")
    return breadth_first(G, source, depth=cutoff).lengths()


@implements(_TO_TARGET, multigraphs="least")
def single_target_shortest_path_length(
    G: Converted, target: Node, cutoff: Any = None
) -> dict[Node, int]:
    check_node(G, target, "Target {} is not in G")
    return breadth_first(G, target, backward=True, depth=cutoff).lengths()


@implements(_FROM_SOURCE, multigraphs="least")
def single_source_shortest_path(
    G: Converted, source: Node, cutoff: Any = None
) -> dict[Node, list[Node]]:
    check_node(G, source, "Source {} not in G")
    return breadth_first(G, source, depth=cutoff).paths()


@implements(_TO_TARGET, multigraphs="least")
def single_target_shortest_path(
    G: Converted, target: Node, cutoff: Any = None
) -> dict[Node, list[Node]]:
    check_node(G, target, "Target {} not in G")
    return breadth_first(G, target, backward=True, depth=cutoff).paths(backward=True)


@implements(_ALL_PAIRS, multigraphs="least", is_ordered=True)
def all_pairs_shortest_path_length(
    G: Converted, cutoff: Any = None
) -> Iterator[tuple[Node, dict[Node, int]]]:
    for source in G.places:
        yield source, breadth_first(G, source, depth=cutoff).lengths()


@implements(_ALL_PAIRS, multigraphs="least", is_ordered=True)
def all_pairs_shortest_path(
    G: Converted, cutoff: Any = None
) -> Iterator[tuple[Node, dict[Node, list[Node]]]]:
    for source in G.places:
        yield source, breadth_first(G, source, depth=cutoff).paths()


@implements(never, multigraphs="least")
def bidirectional_shortest_path(G: Converted, source: Node, target: Node) -> list[Node]:
    """The side with the smaller frontier steps on, until it finds a node of the other's."""
    check_ends(G, source, target)
    searches = [layers(G, [source]), layers(G, [target], backward=True)]
    found = [[next(search)] for search in searches]
    side = 0
    while True:
        frontiers = [layers_found[-1][0] for layers_found in found]
        shared = frontiers[side][np.isin(frontiers[side], frontiers[1 - side])]
        if len(shared) > 0:
            break
        side = int(len(frontiers[0]) > len(frontiers[1]))
        layer = next(searches[side], None)
        if layer is None:
            raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
        found[side].append(layer)
    meeting = G.nodes_at(shared[:1])[0]
    trees = (tree_of_layers(G, layers_found) for layers_found in found)
    onward, back = (tree.path_to(tree.nodes.index(meeting)) for tree in trees)
    return onward + back[-2::-1]


@implements(never, multigraphs="least")
def has_path(G: Converted, source: Node, target: Node) -> bool:
    if source is None or target is None:
        raise NotImplementedError("None is not a node")
    check_ends(G, source, target)
    return reached_from(G, source)[G.row_of(target)] is not None


def hops_between(G: Converted, source: Node, target: Node) -> int:
    check_ends(G, source, target)
    hops: int | None = reached_from(G, source)[G.row_of(target)]
    if hops is None:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    return hops
