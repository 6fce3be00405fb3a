"""Communities, and their modularity."""

from typing import Any

import networkx as nx
import numpy as np

import semira
from semira.algebra import Plus
from semira.nx._converted import Converted, Node, chosen_device
from semira.nx._costs import heavy_pass, once_converted
from semira.nx._degrees import degrees
from semira.nx._dispatch import Call, implements
from semira.nx._searches import summable

_DEFAULT_THRESHOLD = 1e-7


def _unsupported_search(call: Call) -> str | None:
    if call.graph.is_directed():
        return "directed modularity is not supported"
    if call["max_level"] is not None and call["max_level"] > 0:
        return "the search cannot be stopped at a level"
    if "threshold" in call.function.positions and call["threshold"] != _DEFAULT_THRESHOLD:
        return "the search cannot be stopped at a threshold"
    if not 0 < call["resolution"] < float("inf"):
        return "the resolution must be positive"
    return None


def _has_modularity(G: Converted) -> str | None:
    least, greatest = G.weight_range
    return "a weight is negative, or all are zero" if least < 0 or greatest == 0 else summable(G)


_OPTIONS: dict[str, Any] = {
    "weight": "weight",
    "multigraphs": "sum",
    "declines": _unsupported_search,
    "needs": _has_modularity,
}


def _search(
    G: Converted, algorithm: Any, resolution: float, max_level: int | None, seed: Any
) -> list[set[Node]]:
    if max_level is not None:
        raise ValueError("max_level argument must be a positive integer or None")
    table = algorithm(
        G.engine,
        weighted=G.has_weights,
        resolution=float(resolution),
        seed=int(seed.randrange(2**31)),
        device=chosen_device(),
    )
    return G.groups(table.to_numpy())


@implements(heavy_pass, **_OPTIONS)
def louvain_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = _DEFAULT_THRESHOLD,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Node]]:
    return _search(G, semira.louvain, resolution, max_level, seed)


# NetworkX has no version of its own to be faster.
@implements(lambda call: None, **_OPTIONS)
def leiden_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Node]]:
    return _search(G, semira.leiden, resolution, max_level, seed)


@implements(once_converted, weight="weight", multigraphs="sum", needs=summable)
def modularity(
    G: Converted, communities: Any, weight: Any = "weight", resolution: float = 1
) -> float:
    communities = list(communities)
    members = [G.places[node] for part in communities for node in part if node in G]
    sizes = [len(part) for part in communities]
    if not G.size == len(set(members)) == sum(sizes):
        raise nx.community.quality.NotAPartition(G.original, communities)
    labels = np.empty(G.size, np.uint32)
    labels[members] = np.repeat(np.arange(len(sizes)), sizes)

    device = G.device()
    weights = G.weights(device, float)
    keys = G.vector(labels, device)
    inside = weights.select_by_key(keys, keys, lambda _, __, ___, a, b: a == b).reduce(Plus)
    if G.is_directed:
        outward = np.bincount(labels, degrees(G, "out_degree"))
        inward = np.bincount(labels, degrees(G, "in_degree"))
    else:
        # The matrix has an edge twice and a loop once.
        inside += weights.diagonal().reduce(Plus)
        outward = inward = np.bincount(labels, degrees(G))
    total = float(outward.sum())
    return float(inside / total - resolution * float(outward @ inward) / total**2)
