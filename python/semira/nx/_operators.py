"""Graphs that are made from another."""

from copy import deepcopy
from typing import Any

import networkx as nx
import numpy as np

from semira.algebra import Matrix
from semira.nx._converted import Converted, Node
from semira.nx._costs import never
from semira.nx._dijkstra import single_source_dijkstra_path_length
from semira.nx._dispatch import Call, implements
from semira.nx._searches import not_negative
from semira.nx._unweighted import single_source_shortest_path_length


@implements(never)
def complement(G: Converted) -> Any:
    device = G.device()
    ends = np.nonzero(~np.eye(G.size, dtype=bool))
    ones = np.ones(len(ends[0]), bool)
    complete = Matrix.from_entries((G.size, G.size), ends[0], ends[1], ones, device=device)
    rows, columns, _ = complete.masked(~G.adjacency(device).structure).entries()
    sources, targets = G.place_of_row[rows], G.place_of_row[columns]
    order = np.lexsort((targets, sources))
    result = G.original.__class__()
    result.add_nodes_from(G.places)
    result.add_edges_from(G.pairs(sources[order], targets[order]))
    return result


def _wants_a_view(call: Call) -> str | None:
    return None if call["copy"] else "a view of the graph has nothing to compute"


@implements(never, declines=_wants_a_view)
def reverse(G: Converted, copy: bool = True) -> Any:
    if not G.is_directed:
        raise nx.NetworkXError("Cannot reverse an undirected graph.")
    rows, columns, numbers = G.arc_numbers(G.device()).T.entries()
    order = numbers.argsort()
    pairs = G.pairs(G.place_of_row[rows[order]], G.place_of_row[columns[order]])
    original = G.original
    result = original.__class__()
    result.graph.update(deepcopy(original.graph))
    result.add_nodes_from((node, deepcopy(data)) for node, data in original.nodes.items())
    result.add_edges_from((u, v, deepcopy(original._adj[v][u])) for u, v in pairs)
    return result


def _drops_directions(call: Call) -> str | None:
    return "undirected=True is not supported" if call["undirected"] else None


@implements(
    never, weight="distance", multigraphs="least", declines=_drops_directions, needs=not_negative
)
def ego_graph(
    G: Converted,
    n: Node,
    radius: Any = 1,
    center: bool = True,
    undirected: bool = False,
    distance: Any = None,
) -> Any:
    if distance is None:
        near = single_source_shortest_path_length(G, n, radius)
    else:
        near = single_source_dijkstra_path_length(G, n, radius)
    ego = G.original.subgraph(near).copy()
    if not center:
        ego.remove_node(n)
    return ego
