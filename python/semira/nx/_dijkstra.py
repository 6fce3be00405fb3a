"""Shortest paths by weights that are not negative."""

from collections.abc import Collection, Iterator
from typing import Any

import networkx as nx

from semira.nx._all_pairs import from_every_node
from semira.nx._converted import Converted, Node
from semira.nx._costs import batched_searches, never, one_search, unless_given
from semira.nx._dijkstra_order import nearest_first
from semira.nx._dispatch import implements
from semira.nx._searches import Tree, not_negative
from semira.nx._unweighted import check_ends, check_node

_FROM_SOURCE = unless_given("cutoff", one_search("source"))
_ALL_PAIRS = unless_given("cutoff", batched_searches)
_OPTIONS: dict[str, Any] = {"weight": "weight", "multigraphs": "least", "needs": not_negative}


def _check_sources(G: Converted, sources: Collection[Node]) -> None:
    if not sources:
        raise ValueError("sources must not be empty")
    for source in sources:
        check_node(G, source, "Node {} not found in graph")


def length_and_path(tree: Tree, target: Node, message: str) -> tuple[Any, list[Node]]:
    try:
        index = tree.nodes.index(target)
    except ValueError:
        raise nx.NetworkXNoPath(message) from None
    return tree.distances[index], tree.path_to(index)


@implements(never, **_OPTIONS)
def multi_source_dijkstra(
    G: Converted,
    sources: Collection[Node],
    target: Node = None,
    cutoff: Any = None,
    weight: Any = "weight",
) -> tuple[Any, Any]:
    _check_sources(G, sources)
    if target in sources:
        return 0, [target]
    tree = nearest_first(G, sources, cutoff)
    if target is None:
        return tree.lengths(), tree.paths()
    return length_and_path(tree, target, f"No path to {target}.")


@implements(never, **_OPTIONS)
def multi_source_dijkstra_path(
    G: Converted, sources: Collection[Node], cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, list[Node]]:
    _check_sources(G, sources)
    return nearest_first(G, sources, cutoff).paths()


@implements(never, **_OPTIONS)
def multi_source_dijkstra_path_length(
    G: Converted, sources: Collection[Node], cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, Any]:
    _check_sources(G, sources)
    return nearest_first(G, sources, cutoff).lengths()


@implements(unless_given("target", _FROM_SOURCE), **_OPTIONS)
def single_source_dijkstra(
    G: Converted, source: Node, target: Node = None, cutoff: Any = None, weight: Any = "weight"
) -> tuple[Any, Any]:
    return multi_source_dijkstra(G, {source}, target, cutoff)


@implements(_FROM_SOURCE, **_OPTIONS)
def single_source_dijkstra_path(
    G: Converted, source: Node, cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, list[Node]]:
    return multi_source_dijkstra_path(G, {source}, cutoff)


@implements(_FROM_SOURCE, **_OPTIONS)
def single_source_dijkstra_path_length(
    G: Converted, source: Node, cutoff: Any = None, weight: Any = "weight"
) -> dict[Node, Any]:
    return multi_source_dijkstra_path_length(G, {source}, cutoff)


@implements(never, **_OPTIONS)
def dijkstra_path(G: Converted, source: Node, target: Node, weight: Any = "weight") -> Any:
    return single_source_dijkstra(G, source, target)[1]


@implements(never, **_OPTIONS)
def dijkstra_path_length(G: Converted, source: Node, target: Node, weight: Any = "weight") -> Any:
    _check_sources(G, [source])
    message = f"Node {target} not reachable from {source}"
    return length_and_path(nearest_first(G, [source]), target, message)[0]


def path_between(G: Converted, source: Node, target: Node) -> list[Node]:
    """With the errors of `bidirectional_dijkstra`, but of equal paths it may take another."""
    check_ends(G, source, target)
    message = f"No path between {source} and {target}."
    return length_and_path(nearest_first(G, [source]), target, message)[1]


@implements(_ALL_PAIRS, is_ordered=True, **_OPTIONS)
def all_pairs_dijkstra(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[tuple[Node, tuple[Any, Any]]]:
    for source, tree in from_every_node(G, cutoff):
        yield source, (tree.lengths(), tree.paths())


@implements(_ALL_PAIRS, is_ordered=True, **_OPTIONS)
def all_pairs_dijkstra_path(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[tuple[Node, dict[Node, list[Node]]]]:
    for source, tree in from_every_node(G, cutoff):
        yield source, tree.paths()


@implements(_ALL_PAIRS, is_ordered=True, **_OPTIONS)
def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: Any = None, weight: Any = "weight"
) -> Iterator[tuple[Node, dict[Node, Any]]]:
    for source, tree in from_every_node(G, cutoff):
        yield source, tree.lengths()
