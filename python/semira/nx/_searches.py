"""Searches that find the nodes in NetworkX's order, and so choose its path among equal ones.

NetworkX queues a node when the first of its parents meets it. That moment is one number: the
parent's rank in the search times the number of arcs, plus the arc's number. The least over all
parents is a min-plus product, and sorting by it gives the next ranks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from semira.algebra import Matrix, MinPlus, Vector
from semira.nx._converted import Array, Converted, Node

# Sums below this are exact, in a float as in an integer.
EXACT_BELOW = 2**53
_INTEGER_SUMS_BELOW = 2**62


def summable(graph: Converted) -> str | None:
    """The reason why the length of a path might not be what Python's numbers give."""
    longest = max(map(abs, graph.weight_range)) * graph.size
    if graph.has_real_weights and not graph.mixes_types:
        return None if longest < float("inf") else "the weights' sum may be infinite"
    limit = EXACT_BELOW if graph.mixes_types else _INTEGER_SUMS_BELOW
    return None if longest < limit else "the weights are too large to be summed exactly"


def not_negative(graph: Converted) -> str | None:
    return "a weight is negative" if graph.weight_range[0] < 0 else summable(graph)


@dataclass
class Tree:
    """Nodes in the order of a search, each with its distance and its parent's index, or less than 0."""

    nodes: list[Node]
    distances: list[Any]
    parents: Array

    def lengths(self) -> dict[Node, Any]:
        return dict(zip(self.nodes, self.distances, strict=True))

    def paths(self, backward: bool = False) -> dict[Node, list[Node]]:
        """The path to each node, or backward from it. Parents must precede their children."""
        paths: list[list[Node]] = []
        for node, parent in zip(self.nodes, self.parents.tolist(), strict=True):
            if parent < 0:
                paths.append([node])
            else:
                paths.append([node] + paths[parent] if backward else paths[parent] + [node])
        return dict(zip(self.nodes, paths, strict=True))

    def path_to(self, index: int) -> list[Node]:
        path = []
        while index >= 0:
            path.append(self.nodes[index])
            index = self.parents[index]
        return path[::-1]

    def with_own_types(self, graph: Converted, backward: bool) -> "Tree":
        """Gives a root the integer 0, and a path of integers among floats an integer."""
        if not graph.mixes_types:
            for root in (self.parents < 0).nonzero()[0].tolist():
                self.distances[root] = 0
            return self
        for index, parent in enumerate(self.parents.tolist()):
            if parent < 0:
                self.distances[index] = 0
                continue
            ends = (self.nodes[parent], self.nodes[index])
            source, target = ends[::-1] if backward else ends
            weight = graph.adjacency_lists[source][target].get(graph.weight, 1)
            self.distances[index] = self.distances[parent] + weight
        return self


def start_at(graph: Converted, rows: Array | list[int], device: str, dtype: Any = int) -> Vector:
    return Vector.from_entries(graph.size, rows, np.zeros(len(rows)), dtype, device=device)


def lengths_matrix(graph: Converted, device: str, backward: bool = False) -> Matrix:
    weights = graph.weights(device)
    return weights.T if backward and graph.is_directed else weights


def distances_from(
    graph: Converted, rows: Array | list[int], device: str, backward: bool = False
) -> Vector:
    """The distance of each row that these reach, in int64 or float64. No weight is negative."""
    if not graph.has_weights:
        adjacency = graph.adjacency(device)
        along = adjacency.T if backward and graph.is_directed else adjacency
        return start_at(graph, rows, device).levels(along).astype(int)
    lengths = lengths_matrix(graph, device, backward)
    return start_at(graph, rows, device, lengths.dtype).relax(MinPlus, lengths)


def reached_from(graph: Converted, node: Node, backward: bool = False) -> Vector:
    return distances_from(graph, [graph.row_of(node)], graph.device(), backward)


def ranked(graph: Converted, rows: Array, numbers: Matrix) -> Vector:
    """Each row's rank, scaled so that adding an arc's number keeps the order of the ranks."""
    ranks = np.arange(len(rows)) * numbers.count()
    return Vector.from_entries(graph.size, rows, ranks, device=numbers.device)


def layers(
    graph: Converted, sources: Iterable[Node], backward: bool = False, depth: Any = None
) -> Iterator[tuple[Array, Array]]:
    """The rows of each level of a breadth-first search, and each parent's index in the last."""
    numbers = graph.arc_numbers(graph.device(), backward)
    rows = graph.rows_of(sources)
    yield rows, np.full(len(rows), -1)
    seen = start_at(graph, rows, numbers.device)
    unseen = graph.size - len(rows)
    level = 0
    while unseen > 0 and (depth is None or level < depth):
        met = ranked(graph, rows, numbers).vxm(MinPlus, numbers, mask=~seen.structure)
        rows, moments = met.entries()
        if len(rows) == 0:
            return
        order = moments.argsort()
        rows = rows[order]
        yield rows, moments[order] // numbers.count()
        seen.assign(0, mask=met.structure)
        unseen -= len(rows)
        level += 1


def tree_of_layers(graph: Converted, found: list[tuple[Array, Array]]) -> Tree:
    sizes = [len(rows) for rows, _ in found]
    starts = np.cumsum([0, 0, *sizes])[: len(sizes)]
    rows = np.concatenate([rows for rows, _ in found])
    parents = np.concatenate([parents for _, parents in found]) + starts.repeat(sizes)
    return Tree(graph.nodes_at(rows), np.arange(len(sizes)).repeat(sizes).tolist(), parents)


def breadth_first(
    graph: Converted, source: Node, backward: bool = False, depth: Any = None
) -> Tree:
    return tree_of_layers(graph, list(layers(graph, [source], backward, depth)))


def shortest_arcs(lengths: Matrix, distances: Vector) -> Matrix:
    """The arcs that lie on a shortest path. Floats are compared exactly, as NetworkX does."""
    return lengths.select_by_key(
        distances, distances, lambda _, __, length, near, far: near + length == far
    )
