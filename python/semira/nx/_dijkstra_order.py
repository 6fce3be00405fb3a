"""The order in which Dijkstra's algorithm settles the nodes, found from their distances.

It settles them by distance, and those of one distance in the order in which they were queued. Only
the ties need any work: a group of tied nodes is sorted once all earlier groups have their ranks.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from semira.algebra import Matrix, Vector
from semira.nx._converted import Array, Converted, Node
from semira.nx._searches import Tree, distances_from, lengths_matrix, shortest_arcs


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
    tails, heads, roots = index_of_row[tail_rows], index_of_row[head_rows], index_of_row[roots]
    waves = _waves(distances, tails, heads, roots, device)
    groups = _groups(distances, waves)
    is_onward = groups[tails] < groups[heads]
    tails, heads, arcs = tails[is_onward], heads[is_onward], arcs[is_onward]

    ranks, parents = _ranks(groups, roots, tails, heads, arcs, numbers.count())
    order = np.empty_like(ranks)
    order[ranks] = np.arange(len(ranks))
    tree = Tree(graph.nodes_at(rows[order]), distances[order].tolist(), parents[order])
    return tree.with_own_types(graph, backward)


def _waves(distances: Array, tails: Array, heads: Array, roots: Array, device: str) -> Array:
    """How many arcs of length zero lie between each node and one that a nearer node has queued."""
    size = len(distances)
    is_flat = distances[tails] == distances[heads]
    if not is_flat.any():
        return np.zeros(size, np.intp)
    ones = np.ones(is_flat.sum(), bool)
    flat = Matrix.from_entries((size, size), tails[is_flat], heads[is_flat], ones, device=device)
    entrances = np.union1d(heads[~is_flat], roots)
    start = Vector.from_entries(size, entrances, np.ones(len(entrances), bool), device=device)
    waves: Array = start.levels(flat).to_numpy()
    return waves


def _groups(distances: Array, waves: Array) -> Array:
    """For each node, the number of nodes that come before all that tie with it."""
    order = np.lexsort((waves, distances))
    starts_group = np.ones(len(order), bool)
    starts_group[1:] = (np.diff(distances[order]) != 0) | (np.diff(waves[order]) != 0)
    groups = np.empty(len(order), np.intp)
    groups[order] = np.maximum.accumulate(np.where(starts_group, np.arange(len(order)), 0))
    return groups


def _ranks(
    groups: Array, roots: Array, tails: Array, heads: Array, arcs: Array, arc_count: int
) -> tuple[Array, Array]:
    """Each node's rank, and its parent's."""
    ranks = groups.copy()
    ranks[roots] = np.arange(len(roots))
    parents = np.full(len(groups), -1)
    if len(arcs) == 0:
        return ranks, parents
    order = np.argsort(groups[heads] * len(groups) + heads)
    tails, heads, arcs = tails[order], heads[order], arcs[order]
    first_arcs = np.flatnonzero(np.diff(heads, prepend=-1))
    children = heads[first_arcs]
    arc_bounds = np.append(first_arcs, len(arcs))
    bounds = np.flatnonzero(np.diff(groups[children], prepend=-1, append=-1))
    is_tie = np.diff(bounds) > 1
    for start, end in zip(bounds[:-1][is_tie].tolist(), bounds[1:][is_tie].tolist(), strict=True):
        span = slice(arc_bounds[start], arc_bounds[end])
        moments = ranks[tails[span]] * arc_count + arcs[span]
        queued = np.minimum.reduceat(moments, first_arcs[start:end] - span.start)
        ranks[children[start:end][queued.argsort()]] += np.arange(end - start)
    parents[children] = np.minimum.reduceat(ranks[tails], first_arcs)
    return ranks, parents
