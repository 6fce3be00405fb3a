"""The order in which Dijkstra's algorithm settles the nodes, found from their distances.

It settles them by distance, and those of one distance in the order in which they were queued. Only
the ties need any work: a group of tied nodes is sorted once all earlier groups have their ranks.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from semira.algebra import Matrix, Vector
from semira.nx._converted import Array, Converted, Node
from semira.nx._searches import Tree, distances_from, lengths_matrix, shortest_arcs


@dataclass
class ShortestArcs:
    """The arcs that lie on a shortest path, each with its number among all `count` of the graph."""

    tails: Array
    heads: Array
    numbers: Array
    count: int

    def at(self, chosen: Array) -> "ShortestArcs":
        return ShortestArcs(
            self.tails[chosen], self.heads[chosen], self.numbers[chosen], self.count
        )


def nearest_first(
    graph: Converted, sources: Iterable[Node], cutoff: Any = None, backward: bool = False
) -> Tree:
    device = graph.device()
    roots = graph.rows_of(dict.fromkeys(sources))
    found = distances_from(graph, roots, device, backward)
    rows, distances = found.entries()
    if cutoff is not None:
        is_kept = ~(distances > cutoff) | np.isin(rows, roots)
        rows, distances = rows[is_kept], distances[is_kept]
        found = Vector.from_entries(graph.size, rows, distances, device=device)
    shortest = shortest_arcs(lengths_matrix(graph, device, backward), found)
    numbers = graph.arc_numbers(device, backward)
    tail_rows, head_rows, arcs = numbers.masked(shortest.structure).entries()

    # From here on, a node is its index among the rows that are reached.
    index_of_row = np.empty(graph.size, np.intp)
    index_of_row[rows] = np.arange(len(rows))
    ends = ShortestArcs(index_of_row[tail_rows], index_of_row[head_rows], arcs, numbers.count())
    searches = np.zeros(len(rows), np.uint16)
    order, parents = settled(searches, distances, index_of_row[roots], ends, device)
    tree = Tree(graph.nodes_at(rows[order]), distances[order].tolist(), parents)
    return tree.with_own_types(graph, backward)


def settled(
    searches: Array, distances: Array, roots: Array, arcs: ShortestArcs, device: str
) -> tuple[Array, Array]:
    """The nodes in the order of their search and of their turn, and each one's parent in that order.

    A node that several searches reach counts once for each. `searches` ascends.
    """
    waves = _waves(distances, arcs.tails, arcs.heads, roots, device)
    groups = _groups(searches, distances, waves)
    onward = arcs.at(groups[arcs.tails] < groups[arcs.heads])
    ranks = groups.copy()
    ranks[roots] += _places_in_runs(searches[roots])
    _break_ties(ranks, searches, onward)

    order = np.empty_like(ranks)
    order[ranks] = np.arange(len(ranks))
    parents = np.full(len(ranks), len(ranks))
    np.minimum.at(parents, ranks[onward.heads], ranks[onward.tails])
    parents[ranks[roots]] = -1
    return order, parents


def _waves(distances: Array, tails: Array, heads: Array, roots: Array, device: str) -> Array:
    """How many arcs of length zero lie between each node and one that a nearer node has queued."""
    size = len(distances)
    is_flat = distances[tails] == distances[heads]
    if not is_flat.any():
        return np.zeros(size, np.uint8)
    ones = np.ones(is_flat.sum(), bool)
    flat = Matrix.from_entries((size, size), tails[is_flat], heads[is_flat], ones, device=device)
    entrances = np.union1d(heads[~is_flat], roots)
    start = Vector.from_entries(size, entrances, np.ones(len(entrances), bool), device=device)
    waves: Array = start.levels(flat).to_numpy()
    return waves


def _starts_run(values: Array) -> Array:
    """Whether each value differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _firsts_of_runs(starts_run: Array) -> Array:
    return np.maximum.accumulate(np.where(starts_run, np.arange(len(starts_run)), 0))


def _places_in_runs(values: Array) -> Array:
    """For each value, how many equal ones stand right before it."""
    return np.arange(len(values)) - _firsts_of_runs(_starts_run(values))


def _groups(searches: Array, distances: Array, waves: Array) -> Array:
    """For each node, the number of nodes that come before all that tie with it."""
    order = np.lexsort((waves, distances)) if waves.any() else distances.argsort()
    order = order[searches[order].argsort(kind="stable")]
    starts_group = _starts_run(searches) | _starts_run(distances[order]) | _starts_run(waves[order])
    groups = np.empty(len(order), np.intp)
    groups[order] = _firsts_of_runs(starts_group)
    return groups


def _break_ties(ranks: Array, searches: Array, arcs: ShortestArcs) -> None:
    """Raises the ranks that tie. A step takes the next group of ties of every search."""
    is_shared = np.bincount(ranks) > 1
    ties = np.flatnonzero(is_shared)
    arcs = arcs.at(is_shared[ranks[arcs.heads]])
    if len(arcs.heads) == 0:
        return
    step_of_tie = np.empty(len(ranks), np.intp)
    step_of_tie[ties] = _places_in_runs(searches[ties])
    arcs = arcs.at(np.argsort(step_of_tie[ranks[arcs.heads]] * len(ranks) + arcs.heads))
    first_arcs = np.flatnonzero(_starts_run(arcs.heads))
    children = arcs.heads[first_arcs]
    arc_bounds = np.append(first_arcs, len(arcs.heads))
    groups = ranks[children]
    new_ranks = groups + _places_in_runs(groups)
    bounds = np.flatnonzero(_starts_run(step_of_tie[groups])).tolist()
    for start, end in pairwise([*bounds, len(children)]):
        span = slice(arc_bounds[start], arc_bounds[end])
        moments = ranks[arcs.tails[span]] * arcs.count + arcs.numbers[span]
        queued = np.minimum.reduceat(moments, first_arcs[start:end] - span.start)
        ranks[children[start:end][queued.argsort()]] = new_ranks[start:end]
