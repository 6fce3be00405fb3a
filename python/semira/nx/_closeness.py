"""Closeness, harmonic centrality and efficiency."""

from typing import Any

import semira
from semira.algebra import Plus, Vector
from semira.nx._converted import Array, Converted, Node, chosen_device
from semira.nx._costs import all_searches, long_searches, unless_given
from semira.nx._dispatch import Call, implements
from semira.nx._searches import distances_from, not_negative, reached_from, start_at
from semira.nx._unweighted import check_node

_OPTIONS: dict[str, Any] = {"weight": "distance", "multigraphs": "least", "needs": not_negative}


def _closeness_cost(call: Call) -> str | None:
    return all_searches(call) if call["wf_improved"] else long_searches(call)


def _closeness_of(G: Converted, node: Node, wf_improved: bool) -> float:
    distances = reached_from(G, node, backward=True)
    total: float = distances.astype(float).reduce(Plus)
    others: int = distances.count() - 1
    if total == 0:
        return 0.0
    return others / total * (others / (G.size - 1) if wf_improved else 1)


@implements(unless_given("u", _closeness_cost), **_OPTIONS)
def closeness_centrality(
    G: Converted, u: Node = None, distance: Any = None, wf_improved: bool = True
) -> Any:
    if u is not None:
        missing = "Source {} is not in G" if distance is None else "Node {} not found in graph"
        check_node(G, u, missing)
        return _closeness_of(G, u, wf_improved)
    if not wf_improved or G.size == 0:
        return {node: _closeness_of(G, node, wf_improved) for node in G.places}
    table = semira.closeness(G.engine, weighted=G.has_weights, device=chosen_device())
    return G.by_node(table.to_numpy())


def _harmonic(G: Converted) -> Array:
    return semira.harmonic(G.engine, weighted=G.has_weights, device=chosen_device()).to_numpy()


def _nearness(G: Converted, row: int, device: str, backward: bool) -> Vector:
    distances = distances_from(G, [row], device, backward)
    return distances.select(lambda distance: distance != 0).map(lambda distance: 1 / distance)


@implements(unless_given("nbunch sources", all_searches), **_OPTIONS)
def harmonic_centrality(
    G: Converted, nbunch: Any = None, distance: Any = None, sources: Any = None
) -> dict[Node, Any]:
    # NetworkX's result has the order of this set, and the integer 0 where nothing is added.
    targets = set(G.original.nbunch_iter(nbunch))
    origins = set(G.original.nbunch_iter(sources))
    if not targets:
        return {}
    device = G.device()
    if len(targets) < len(origins):
        counted = start_at(G, G.rows_of(origins), device).structure
        return {
            node: _nearness(G, G.row_of(node), device, True).masked(counted).reduce(Plus) or 0
            for node in targets
        }
    if len(origins) == G.size:
        sums = _harmonic(G).tolist()
    else:
        total = Vector(G.size, device=device)
        for row in G.rows_of(origins).tolist():
            total.assign(_nearness(G, row, device, False), accumulate=Plus)
        sums = G.by_place(total).tolist()
    return {node: sums[G.places[node]] or 0 for node in targets}


@implements(all_searches, multigraphs="least")
def global_efficiency(G: Converted) -> float:
    if G.size < 2:
        return 0
    return float(_harmonic(G).sum()) / (G.size * (G.size - 1))
