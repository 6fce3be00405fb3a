"""When a call pays for its conversion. Each rule gives the reason why it does not, or None.

The numbers are measured by `benchmarks/networkx_calls.py`, on two cores.
"""

from itertools import islice
from typing import Any

import networkx as nx

from semira.algebra import Max, Vector
from semira.nx._cache import is_view
from semira.nx._dispatch import Call, Cost

# A call has a fixed cost of 0.1 to 0.5 ms, which is what NetworkX takes for a pass over these.
MIN_NODES_FOR_A_PASS = 2000
# The same for the functions on which NetworkX spends a microsecond or more for each arc.
MIN_ARCS = 4000
# Telling whether one search is wide takes up to 0.5 ms, a tenth of NetworkX's search of these.
MIN_NODES_FOR_A_SEARCH = 20_000
# From here on, a search from every node takes NetworkX several times our fixed cost.
MIN_NODES_FOR_ALL_SEARCHES = 100
# A level of a search that is led from Python costs 30 to 60 µs, and NetworkX takes 0.3 µs or more
# for each node.
MIN_LEVEL_WIDTH = 200
# A level that the engine runs by itself costs about as much as NetworkX takes for this many nodes.
MIN_ENGINE_LEVEL_WIDTH = 10
# Converting takes as long as 3 to 5 of NetworkX's searches.
MIN_SEARCHES = 16
# With this many searches to come, a probe of NetworkX's costs under a twentieth of them.
SEARCHES_FOR_A_PROBE = 64
MAX_PROBES = 4
# Dijkstra's searches in a batch have a fixed cost of what NetworkX takes to settle this many nodes.
MIN_SETTLED_IN_A_BATCH = 3000
# A batch pays for the nodes that a search does not reach too, about a quarter as much for each.
MIN_SHARE_REACHED = 1 / 4

_SMALL = "the graph is small"
_NARROW = "the searches reach too few nodes in a step"
_UNCONVERTED = "converting the graph takes longer than NetworkX's answer"


def _arc_count(graph: Any) -> int:
    return sum(map(len, graph._adj.values()))


def _converts_slowly(graph: Any) -> bool:
    return is_view(graph) or graph.is_multigraph()


def _probes(graph: Any, searches: int) -> list[list[int]]:
    """The sizes of the levels of a few searches, which stand for so many."""
    count = min(max(searches // SEARCHES_FOR_A_PROBE, 1), MAX_PROBES)
    sources = islice(graph, len(graph) // (2 * count), None, len(graph) // count)
    return [
        [len(layer) for layer in nx.bfs_layers(graph, [source], backend="networkx")]
        for source in sources
    ]


def never(call: Call) -> str | None:
    return "NetworkX looks at little of the graph, or spends its time on building the result"


def once_converted(call: Call) -> str | None:
    """NetworkX makes one light pass, as the conversion does."""
    if call.converted() is None:
        return _UNCONVERTED
    return _SMALL if len(call.graph) < MIN_NODES_FOR_A_PASS else None


def heavy_pass(call: Call) -> str | None:
    """NetworkX takes several times as long as the conversion."""
    graph = call.graph
    if _converts_slowly(graph):
        return once_converted(call)
    arcs = _arc_count(graph)
    if arcs < len(graph):
        return "most nodes have no edges"
    return _SMALL if arcs < MIN_ARCS else None


def all_searches(call: Call) -> str | None:
    """The engine searches from every node, with no step in Python."""
    graph = call.graph
    if is_view(graph):
        return wide_searches(call)
    if len(graph) < MIN_NODES_FOR_ALL_SEARCHES:
        return _SMALL
    return "most nodes have no edges" if 2 * _arc_count(graph) < len(graph) else None


def wide_searches(call: Call, count: int | None = None, width: int = MIN_LEVEL_WIDTH) -> str | None:
    """Python leads `count` searches, or one from every node. A few probes tell their width."""
    graph = call.graph
    size = len(graph)
    count = size if count is None else count
    if size < max(width, MIN_NODES_FOR_ALL_SEARCHES):
        return _SMALL
    if count < MIN_SEARCHES:
        return _UNCONVERTED
    sizes = [size for levels in _probes(graph, count) for size in levels]
    return _NARROW if sum(sizes) < width * len(sizes) else None


def batched_searches(call: Call) -> str | None:
    """The engine finds the distances from every node to every node."""
    size = len(call.graph)
    if size * size < MIN_SETTLED_IN_A_BATCH:
        return _SMALL
    probes = _probes(call.graph, size)
    reached = sum(map(sum, probes)) / len(probes)
    if reached < MIN_SHARE_REACHED * size:
        return "the searches reach little of the graph"
    return _SMALL if reached * size < MIN_SETTLED_IN_A_BATCH else None


def one_search(parameter: str, *, backward: bool = False, is_ordered: bool = True) -> Cost:
    """A search from the node that a parameter names. The engine's own search tells its width."""

    def cost(call: Call) -> str | None:
        if len(call.graph._node) < MIN_NODES_FOR_A_SEARCH:
            return _SMALL
        graph = call.converted()
        reverse = backward or bool(call.get("reverse"))
        if graph is None or (is_ordered and not graph.knows_order(reverse)):
            return _UNCONVERTED
        source = call[parameter]
        if source not in graph:
            return "the search does not start from one node"
        adjacency = graph.adjacency("cpu")
        start = Vector.from_entries(graph.size, [graph.row_of(source)], [True])
        # A search that is deeper than this is narrow whatever it reaches.
        deepest = graph.size // MIN_LEVEL_WIDTH
        levels = start.levels(adjacency.T if reverse else adjacency, max_rounds=deepest)
        is_narrow = levels.count() < MIN_LEVEL_WIDTH * (levels.reduce(Max) + 1)
        return _NARROW if is_narrow else None

    return cost


def unless_given(names: str, cost: Cost) -> Cost:
    """With any of these arguments, NetworkX looks at only a part of the graph."""
    parameters = names.split()

    def narrowed(call: Call) -> str | None:
        for name in parameters:
            if call[name] is not None:
                return f"with {name}, NetworkX looks at only a part of the graph"
        return cost(call)

    return narrowed


def long_searches(call: Call) -> str | None:
    """Python starts a search from every node, and the engine runs each to its end."""
    return wide_searches(call, width=MIN_ENGINE_LEVEL_WIDTH)
