"""Cores, and the subgraphs and layers that they define."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

import semira
from semira.algebra import Plus, PlusPair, PlusSecond, Vector
from semira.nx._converted import Array, Converted, Node, chosen_device
from semira.nx._costs import heavy_pass, never
from semira.nx._degrees import degrees
from semira.nx._dispatch import Call, implements, unsupported

_OWN_CORES = unsupported("core_number")


def _cost(call: Call) -> str | None:
    if call.graph.is_directed():
        return "with directions, each round of peeling is a step in Python"
    return heavy_pass(call)


def _refuse_loops(G: Converted, verb: str = "has") -> None:
    if G.loop_count > 0:
        raise nx.NetworkXNotImplemented(
            f"Input graph {verb} self loops which is not permitted; "
            "Consider using G.remove_edges_from(nx.selfloop_edges(G))."
        )


def _peelings(G: Converted) -> Iterator[tuple[int, Array]]:
    """Each round's core number and the places that it removes, by their remaining degree."""
    device = G.device()
    edges = G.weights(device)
    if G.is_directed:
        edges = edges.union(edges.T, Plus)
    remaining = degrees(G)
    is_left = np.ones(G.size, bool)
    while is_left.any():
        core = int(remaining[is_left].min())
        places = np.flatnonzero(is_left & (remaining <= core))
        while len(places) > 0:
            yield core, places[np.lexsort((places, remaining[places]))]
            is_left[places] = False
            ones = np.ones(len(places), bool)
            removed = Vector.from_entries(G.size, G.row_of_place[places], ones, device=device)
            rows, losses = removed.vxm(PlusSecond, edges).entries()
            touched = G.place_of_row[rows]
            remaining[touched] -= losses
            places = touched[is_left[touched] & (remaining[touched] <= core)]


def _cores(G: Converted) -> Array:
    _refuse_loops(G)
    if not G.is_directed:
        return semira.cores(G.engine, device=chosen_device()).to_numpy().astype(np.int64)
    # NetworkX counts two opposite edges as two, and the engine's algorithm as one.
    cores = np.zeros(G.size, np.int64)
    for core, places in _peelings(G):
        cores[places] = core
    return cores


def _induced(G: Converted, is_kept: Array) -> Any:
    return G.original.subgraph(G.nodes[is_kept].tolist()).copy()


@implements(_cost)
def core_number(G: Converted) -> dict[Node, int]:
    return G.by_node(_cores(G))


# For these four, NetworkX asks for `core_number`, and the rest is a copy.
@implements(never, declines=_OWN_CORES)
def k_core(G: Converted, k: int | None = None, core_number: None = None) -> Any:
    cores = _cores(G)
    return _induced(G, cores >= (max(cores.tolist()) if k is None else k))


@implements(never, declines=_OWN_CORES)
def k_shell(G: Converted, k: int | None = None, core_number: None = None) -> Any:
    cores = _cores(G)
    return _induced(G, cores == (max(cores.tolist()) if k is None else k))


@implements(never, declines=_OWN_CORES)
def k_crust(G: Converted, k: int | None = None, core_number: None = None) -> Any:
    cores = _cores(G)
    return _induced(G, cores <= (max(cores.tolist()) - 1 if k is None else k))


@implements(never, declines=_OWN_CORES)
def k_corona(G: Converted, k: int | None, core_number: None = None) -> Any:
    cores = _cores(G)
    k = max(cores.tolist()) if k is None else k
    device = G.device()
    inside = G.vector(cores >= k, device).select(lambda is_inside: is_inside)
    neighbours_inside = G.by_place(G.adjacency(device).mxv(PlusPair, inside))
    return _induced(G, (cores == k) & (neighbours_inside == k))


@implements(heavy_pass)
def k_truss(G: Converted, k: int) -> Any:
    _refuse_loops(G)
    table = semira.truss(G.engine, device=chosen_device())
    sources, targets = table.to_numpy("source"), table.to_numpy("target")
    is_kept = table.to_numpy("truss") >= k
    is_lone = np.ones(G.size, bool)
    is_lone[sources[is_kept]] = is_lone[targets[is_kept]] = False
    truss = G.original.copy()
    truss.remove_edges_from(G.pairs(sources[~is_kept], targets[~is_kept]))
    truss.remove_nodes_from(G.nodes[is_lone].tolist())
    return truss


@implements(heavy_pass)
def onion_layers(G: Converted) -> dict[Node, int]:
    _refuse_loops(G, "contains")
    layers: dict[Node, int] = {}
    for layer, (_, places) in enumerate(_peelings(G), start=1):
        layers.update(dict.fromkeys(G.nodes[places].tolist(), layer))
    return layers
