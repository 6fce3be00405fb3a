"""Eccentricities, and sums of all distances."""

from typing import Any

import networkx as nx
import numpy as np

import semira
from semira.algebra import Max, Plus
from semira.nx._components import is_strongly_connected, strong_labels
from semira.nx._converted import Converted, Node, chosen_device
from semira.nx._costs import all_searches, long_searches, unless_given
from semira.nx._dispatch import Call, implements, unsupported
from semira.nx._searches import not_negative, reached_from

# Below this, a node's sum of distances comes back whole from its closeness, which is a float.
_MOST_NODES_FOR_EXACT_SUMS = 2**24


def _of_one_type(G: Converted) -> str | None:
    if G.mixes_types:
        return "the weights mix integers and floats, so a result's type depends on ties"
    return not_negative(G)


def _cost(call: Call) -> str | None:
    return all_searches(call) if call.weight is None else long_searches(call)


def _center_cost(call: Call) -> str | None:
    if call.graph.number_of_edges() < len(call.graph):
        return "NetworkX finds the centre of a tree in one pass"
    return _cost(call)


_OPTIONS: dict[str, Any] = {"weight": "weight", "multigraphs": "least", "needs": _of_one_type}
_FROM_SCRATCH = unsupported("e", "usebounds")


def _unreachable(G: Converted) -> Exception:
    fault = "digraph is not strongly connected" if G.is_directed else "graph is not connected"
    error: Exception = nx.NetworkXError(f"Found infinite path length because the {fault}")
    return error


def _eccentricity_of(G: Converted, node: Node) -> Any:
    distances = reached_from(G, node)
    if distances.count() < G.size:
        raise _unreachable(G)
    return distances.reduce(Max) or 0


def _can_use_bounds(G: Converted) -> bool:
    """The engine's bounds spare most searches, but with floats they may move the last bits."""
    if strong_labels(G).any():
        raise _unreachable(G)
    return G.size > 0 and not G.has_real_weights


def _eccentricities(G: Converted) -> dict[Node, Any]:
    if not _can_use_bounds(G):
        return {node: _eccentricity_of(G, node) for node in G.places}
    table = semira.diameter(G.engine, weighted=G.has_weights, rows=True, device=chosen_device())
    return G.by_node(table.to_numpy().astype(np.int64))


@implements(unless_given("v", _cost), declines=unsupported("sp"), **_OPTIONS)
def eccentricity(G: Converted, v: Any = None, sp: None = None, weight: Any = None) -> Any:
    if v is None:
        return _eccentricities(G)
    if v in G:
        return _eccentricity_of(G, v)
    return {node: _eccentricity_of(G, node) for node in G.original.nbunch_iter(v)}


@implements(_cost, declines=_FROM_SCRATCH, **_OPTIONS)
def diameter(G: Converted, e: None = None, usebounds: bool = False, weight: Any = None) -> Any:
    if not _can_use_bounds(G):
        return max(_eccentricities(G).values())
    table = semira.diameter(G.engine, weighted=G.has_weights, device=chosen_device())
    return int(table.summary["diameter"])


@implements(_cost, declines=_FROM_SCRATCH, **_OPTIONS)
def radius(G: Converted, e: None = None, usebounds: bool = False, weight: Any = None) -> Any:
    return min(_eccentricities(G).values())


@implements(_cost, declines=_FROM_SCRATCH, **_OPTIONS)
def periphery(
    G: Converted, e: None = None, usebounds: bool = False, weight: Any = None
) -> list[Node]:
    found = _eccentricities(G)
    greatest = max(found.values())
    return [node for node, value in found.items() if value == greatest]


@implements(_center_cost, declines=_FROM_SCRATCH, **_OPTIONS)
def center(G: Converted, e: None = None, usebounds: bool = False, weight: Any = None) -> list[Node]:
    if G.size == 0 and weight is None and not G.is_directed:
        raise nx.NetworkXPointlessConcept("G has no nodes.")
    found = _eccentricities(G)
    least = min(found.values())
    return [node for node, value in found.items() if value == least]


def _total_distance(G: Converted) -> Any:
    """The graph is strongly connected."""
    if not G.has_weights and 1 < G.size < _MOST_NODES_FOR_EXACT_SUMS:
        closeness = semira.closeness(G.engine, device=chosen_device()).to_numpy()
        return sum(np.rint((G.size - 1) / closeness).astype(np.int64).tolist())
    if not G.has_real_weights and G.weight_range[1] * G.size**2 >= 2**63:
        raise NotImplementedError("the weights are too large to be summed exactly")
    return sum(reached_from(G, node).reduce(Plus) for node in G.places)


@implements(_cost, **_OPTIONS)
def wiener_index(G: Converted, weight: Any = None) -> Any:
    if not is_strongly_connected(G):
        return float("inf")
    total = _total_distance(G) or 0
    return total if G.is_directed else total / 2


def _average_weight(call: Call) -> Any:
    return None if call["method"] == "unweighted" else call["weight"]


def _other_method(call: Call) -> str | None:
    method = call["method"]
    is_search = method in (None, "unweighted", "dijkstra", "bellman-ford")
    return None if is_search else f"the method {method!r} is not supported"


@implements(
    _cost,
    weight=_average_weight,
    multigraphs="least",
    declines=_other_method,
    needs=not_negative,
)
def average_shortest_path_length(G: Converted, weight: Any = None, method: Any = None) -> Any:
    if G.size == 0:
        raise nx.NetworkXPointlessConcept(
            "the null graph has no paths, thus there is no average shortest path length"
        )
    if G.size == 1:
        return 0
    if not is_strongly_connected(G):
        raise nx.NetworkXError(f"Graph is not {'strongly ' if G.is_directed else ''}connected.")
    return _total_distance(G) / (G.size * (G.size - 1))
