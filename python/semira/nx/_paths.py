"""The two functions that choose among the kinds of shortest paths."""

from collections.abc import Callable
from typing import Any

from semira.nx import _bellman_ford, _dijkstra, _unweighted
from semira.nx._converted import Converted, Node
from semira.nx._costs import never, one_search, wide_searches
from semira.nx._dijkstra_order import nearest_first
from semira.nx._dispatch import Call, implements, require
from semira.nx._searches import breadth_first, not_negative, summable

_FROM_SOURCE = one_search("source")
_TO_TARGET = one_search("target", backward=True)


def _cost(call: Call) -> str | None:
    if call["source"] is None:
        return wide_searches(call) if call["target"] is None else _TO_TARGET(call)
    return _FROM_SOURCE(call) if call["target"] is None else never(call)


def _checked_method(G: Converted, weight: Any, method: str) -> str:
    if method not in ("dijkstra", "bellman-ford"):
        raise ValueError(f"method not supported: {method}")
    if weight is None:
        return "unweighted"
    require(not_negative(G) if method == "dijkstra" else summable(G))
    return method


@implements(_cost, weight="weight", multigraphs="least")
def shortest_path(
    G: Converted,
    source: Node = None,
    target: Node = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> Any:
    method = _checked_method(G, weight, method)
    if source is not None and target is not None:
        if method == "unweighted":
            return _unweighted.bidirectional_shortest_path(G, source, target)
        if method == "dijkstra":
            return _dijkstra.path_between(G, source, target)
        return _bellman_ford.bellman_ford_path(G, source, target)

    def paths(node: Node, backward: bool) -> dict[Node, list[Node]]:
        if method == "unweighted":
            _unweighted.check_node(G, node, "Source {} not in G")
            return breadth_first(G, node, backward).paths(backward)
        if method == "dijkstra":
            _unweighted.check_node(G, node, "Node {} not found in graph")
            return nearest_first(G, [node], backward=backward).paths(backward)
        return _bellman_ford.paths(G, node, backward)

    return _from_one_or_all(G, source, target, paths)


@implements(_cost, weight="weight", multigraphs="least")
def shortest_path_length(
    G: Converted,
    source: Node = None,
    target: Node = None,
    weight: Any = None,
    method: str = "dijkstra",
) -> Any:
    method = _checked_method(G, weight, method)
    if source is not None and target is not None:
        if method == "unweighted":
            return _unweighted.hops_between(G, source, target)
        if method == "dijkstra":
            return _dijkstra.dijkstra_path_length(G, source, target)
        return _bellman_ford.bellman_ford_path_length(G, source, target)

    def lengths(node: Node, backward: bool) -> dict[Node, Any]:
        if method == "unweighted":
            _unweighted.check_node(G, node, "Source {} is not in G")
            return breadth_first(G, node, backward).lengths()
        if method == "dijkstra":
            _unweighted.check_node(G, node, "Node {} not found in graph")
            return nearest_first(G, [node], backward=backward).lengths()
        return _bellman_ford.lengths(G, node, backward)

    return _from_one_or_all(G, source, target, lengths)


def _from_one_or_all(
    G: Converted, source: Node, target: Node, search: Callable[[Node, bool], Any]
) -> Any:
    if source is not None:
        return search(source, False)
    if target is not None:
        return search(target, True)
    # The graph may change before the generator starts.
    G.arcs()
    return ((node, search(node, False)) for node in G.places)
