"""Betweenness of nodes and of edges.

The engine's algorithm draws a sample of its own, and takes sums of floats that differ by rounding
as equal. NetworkX does neither, so a sample and floats get Brandes's method in the algebra.
"""

import math
import sys
from typing import Any

import numpy as np

import semira
from semira.algebra import Matrix, Plus, PlusFirst, PlusSecond, Times, Vector
from semira.nx._converted import Array, Converted, Node, chosen_device
from semira.nx._costs import all_searches, wide_searches
from semira.nx._dispatch import Call, implements
from semira.nx._searches import distances_from, shortest_arcs, summable

# Paths of integers that are shorter than this differ by more than the engine's 1e-12 of them.
_TOLD_APART_BELOW = 10**11
# NetworkX takes over 2 µs for a node of one of these searches, where a plain one takes 0.3 µs.
_MIN_LEVEL_WIDTH = 50


def _cost(call: Call) -> str | None:
    count = call.get("k")
    if count is None and call.weight is None:
        return all_searches(call)
    return wide_searches(call, count, _MIN_LEVEL_WIDTH)


def _lengthens_paths(G: Converted) -> str | None:
    least, greatest = G.weight_range
    if least <= 0:
        return "a weight is not above zero"
    if G.has_real_weights and least <= greatest * G.size * sys.float_info.epsilon:
        return "a weight may be lost in rounding"
    return summable(G)


def _suits_the_engine(G: Converted) -> bool:
    return not G.has_real_weights and G.weight_range[1] * G.size < _TOLD_APART_BELOW


def _sample(G: Converted, k: int | None, seed: Any) -> list[Node] | None:
    return None if k is None else list(seed.sample(list(G.places), k))


def _add_by_levels(scores: Vector, adjacency: Matrix, row: int) -> None:
    """Adds what depends on each node, in a search without weights."""
    frontier = Vector.from_entries(scores.size, [row], [1.0], device=scores.device)
    seen = frontier.copy()
    levels = []
    while (frontier := frontier.vxm(PlusFirst, adjacency, mask=~seen.structure)).count() > 0:
        seen.assign(frontier, accumulate=Plus)
        levels.append(frontier)
    onward = frontier
    while len(levels) > 1:
        shares = levels.pop().map(lambda paths: 1 / paths).union(onward, Plus)
        onward = adjacency.mxv(PlusSecond, shares, mask=levels[-1].structure)
        scores.assign(onward.intersect(levels[-1], Times), accumulate=Plus)


def _sum_of_powers(start: Vector, acyclic: Matrix) -> Vector:
    total = start.copy()
    while (start := start.vxm(PlusFirst, acyclic)).count() > 0:
        total.assign(start, accumulate=Plus)
    return total


def _flows(G: Converted, row: int, device: str) -> Matrix:
    """For each arc, its shares of the shortest paths from a row."""
    arcs = shortest_arcs(G.weights(device), distances_from(G, [row], device))
    paths = _sum_of_powers(Vector.from_entries(G.size, [row], [1.0], device=device), arcs)
    shares = _sum_of_powers(paths.map(lambda count: 1 / count), arcs.T)
    return arcs.map_by_key(paths, shares, lambda _, __, ___, count, share: count * share)


def _node_sums(G: Converted, sample: list[Node] | None) -> Array:
    """For each place, its shares of the paths from each source to each other node."""
    if sample is None and _suits_the_engine(G):
        table = semira.betweenness(G.engine, weighted=G.has_weights, device=chosen_device())
        sums: Array = table.to_numpy() * (1 if G.is_directed else 2)
        return sums
    rows = G.rows_of(G.places if sample is None else sample).tolist()
    device = G.device()
    scores = Vector.full(G.size, 0.0, device=device)
    for row in rows:
        if G.has_weights:
            passing = _flows(G, row, device).reduce_rows(Plus)
            del passing[row]
            scores.assign(passing, accumulate=Plus)
        else:
            _add_by_levels(scores, G.adjacency(device), row)
    return G.by_place(scores)


def _end_counts(G: Converted, sample: list[Node] | None) -> Array:
    """For each place, the pairs with a path that start or end there."""
    plain = G.without_weights()
    device = G.device()
    counts = np.zeros(G.size)
    for row in G.rows_of(G.places if sample is None else sample).tolist():
        reached, _ = distances_from(plain, [row], device).entries()
        counts[reached] += 1
        counts[row] += len(reached) - 2
    by_place: Array = counts[G.row_of_place]
    return by_place


def _scale(G: Converted, ends: int, sources: int, normalized: bool) -> float:
    """The factor for a sum over some `sources`, where `ends` nodes can be the end of a path."""
    if ends < 2:
        return 1
    if normalized:
        return 1 / (sources * (ends - 1))
    return ends / (sources * (1 if G.is_directed else 2))


@implements(_cost, weight="weight", multigraphs="least", needs=_lengthens_paths)
def betweenness_centrality(
    G: Converted,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Node, float]:
    sample = _sample(G, None if k == G.size else k, seed)
    if G.size == 0:
        return {}
    sums = _node_sums(G, sample)
    if endpoints:
        sums = sums + _end_counts(G, sample)
    ends = G.size if endpoints else G.size - 1
    scales = np.full(G.size, _scale(G, ends, ends if sample is None else len(sample), normalized))
    scales = scales.astype(float)
    if sample is not None and not endpoints and ends >= 2:
        # A source lies on none of its own paths, so it has one source fewer.
        others = len(sample) - 1
        scales[G.places_of(sample)] = _scale(G, ends, others, normalized) if others else math.nan
    return G.by_node(sums * scales)


def _edge_sums(G: Converted, sample: list[Node] | None) -> Array:
    if sample is None and _suits_the_engine(G):
        table = semira.betweenness(
            G.engine, weighted=G.has_weights, edges=True, device=chosen_device()
        )
        return G.by_edge(*map(table.to_numpy, table.columns)) * (1 if G.is_directed else 2)
    device = G.device()
    sums = G.adjacency(device).with_value(0.0)
    for row in G.rows_of(G.places if sample is None else sample).tolist():
        sums = sums.union(_flows(G, row, device), Plus)
    if not G.is_directed:
        sums = sums.union(sums.T, Plus)
    rows, columns, values = sums.entries()
    return G.by_edge(G.place_of_row[rows], G.place_of_row[columns], values)


@implements(_cost, weight="weight", needs=_lengthens_paths)
def edge_betweenness_centrality(
    G: Converted,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    seed: Any = None,
) -> dict[tuple[Node, Node], float]:
    sample = _sample(G, k, seed)
    scale = _scale(G, G.size, G.size if k is None else k, normalized)
    if G.engine.edge_count == 0:
        return {}
    scores = _edge_sums(G, sample) * scale
    return dict(zip(G.pairs(*G.edges()), scores.tolist(), strict=True))


def _greatest_on_a_side(own: int, other: int) -> float:
    """The most betweenness that a node can have, by the sides' sizes (Borgatti and Halgin, 2011)."""
    whole, rest = divmod(own - 1, other)
    spread = other * (whole + 1)
    return (spread**2 + spread * (2 * rest - whole - 1) - rest * (2 * whole - rest + 3)) / 2


@implements(all_searches, multigraphs="least")
def bipartite_betweenness_centrality(G: Converted, nodes: Any) -> dict[Node, float]:
    top = set(nodes)
    bottom = set(G.places) - top
    sides = [
        (top, _greatest_on_a_side(len(top), len(bottom))),
        (bottom, _greatest_on_a_side(len(bottom), len(top))),
    ]
    scores = betweenness_centrality(G, normalized=False)
    for side, greatest in sides:
        for node in side:
            scores[node] /= greatest
    return scores
