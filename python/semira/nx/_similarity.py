"""Link prediction: scores of pairs of nodes, mostly by their common neighbours."""

from collections.abc import Callable, Iterator, Sized
from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from semira.algebra import Matrix, Or, PlusFirst
from semira.nx._converted import Array, Converted, Node
from semira.nx._costs import MIN_ARCS, heavy_pass, never
from semira.nx._degrees import degrees
from semira.nx._dispatch import Call, implements

Scores = Iterator[tuple[Node, Node, Any]]
# The pairs may be all that are not edges, so they are scored a few megabytes at a time.
_PAIRS_IN_A_BATCH = 2**16


def _cost(call: Call) -> str | None:
    pairs = call["ebunch"]
    if pairs is None:
        return heavy_pass(call)
    if not isinstance(pairs, Sized) or len(pairs) < max(MIN_ARCS, len(call.graph)):
        return "there are few pairs"
    if call.converted() is None and len(pairs) < sum(map(len, call.graph._adj.values())):
        return "there are fewer pairs than arcs to convert"
    return heavy_pass(call)


def _scored(G: Converted, ebunch: Any, score: Callable[[Array, Array], list[Any]]) -> Scores:
    """`score` takes the rows of some pairs' ends."""
    for u, v in () if ebunch is None else ebunch:
        if u not in G or v not in G:
            raise nx.NodeNotFound(f"Node {v if u in G else u} not in G.")

    def batches() -> Scores:
        pairs = iter(nx.non_edges(G.original) if ebunch is None else ebunch)
        while batch := list(islice(pairs, _PAIRS_IN_A_BATCH)):
            firsts = [u for u, _ in batch]
            seconds = [v for _, v in batch]
            scores = score(G.rows_of(firsts), G.rows_of(seconds))
            yield from zip(firsts, seconds, scores, strict=True)

    return batches()


def _shared(values: Matrix, rows: Array, columns: Array) -> Array:
    """For each pair of rows, the sum of the first one's values where both have an entry."""
    size = values.shape[0]
    ones = np.ones(len(rows), bool)
    pairs = Matrix.from_entries(values.shape, rows, columns, ones, merge=Or, device=values.device)
    found_rows, found_columns, sums = values.mxm(
        PlusFirst, values.T, mask=pairs.structure
    ).entries()
    # A last key past all others gives every pair a place to land on.
    keys = np.append(found_rows.astype(np.int64) * size + found_columns, size * size)
    wanted = rows * size + columns
    at = np.searchsorted(keys, wanted)
    return np.where(keys[at] == wanted, np.append(sums, 0)[at], 0)


@implements(_cost)
def jaccard_coefficient(G: Converted, ebunch: Any = None) -> Scores:
    """A loop puts a node into the union of the neighbours, but not among the common ones."""
    device = G.device()
    edges = G.weights(device)
    loopless = G.without_loops(device).with_value(1)
    sizes = edges.row_lengths().to_numpy().astype(np.int64)

    def score(rows: Array, columns: Array) -> list[Any]:
        common = _shared(loopless, rows, columns)
        overlap = _shared(edges, rows, columns) if G.loop_count else common
        unions = sizes[rows] + sizes[columns] - overlap
        counts = zip(common.tolist(), unions.tolist(), strict=True)
        return [count / union if union else 0 for count, union in counts]

    return _scored(G, ebunch, score)


def _sum_over_common(G: Converted, ebunch: Any, of_degree: Callable[[Any], Any]) -> Scores:
    device = G.device()
    keys = G.vector(degrees(G).astype(float), device)
    values = G.without_loops(device).map_by_key(
        keys, keys, lambda _, __, ___, ____, degree: of_degree(degree)
    )

    def score(rows: Array, columns: Array) -> list[Any]:
        sums = _shared(values, rows, columns)
        if np.isinf(sums).any():
            raise ZeroDivisionError("float division by zero")
        return [total or 0 for total in sums.tolist()]

    return _scored(G, ebunch, score)


@implements(_cost)
def adamic_adar_index(G: Converted, ebunch: Any = None) -> Scores:
    return _sum_over_common(G, ebunch, lambda degree: 1 / degree.log())


@implements(_cost)
def resource_allocation_index(G: Converted, ebunch: Any = None) -> Scores:
    return _sum_over_common(G, ebunch, lambda degree: 1 / degree)


@implements(never)
def preferential_attachment(G: Converted, ebunch: Any = None) -> Scores:
    by_row = degrees(G)[G.place_of_row]
    return _scored(G, ebunch, lambda rows, columns: (by_row[rows] * by_row[columns]).tolist())
