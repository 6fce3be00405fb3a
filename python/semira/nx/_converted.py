"""A NetworkX graph as the engine holds it.

A node has a place, which is its position in the graph's order and its id in the engine, and a row,
which is its index in the engine's matrices. Tables go by places, and the algebra goes by rows.
"""

import copy
from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from typing import Any, Literal, Self, TypeVar

import networkx as nx
import numpy as np
from numpy.typing import NDArray

import semira
from semira import _native
from semira.algebra import Matrix, Vector

Node = Hashable
Array = NDArray[Any]
# What the parallel edges of a multigraph weigh together.
Merge = Literal["least", "sum"]
T = TypeVar("T")


def chosen_device() -> str:
    device: str = nx.config.backends.semira.device
    return device


def _plain_adjacency(graph: Any, weight: Hashable, merge: Merge | None) -> dict[Node, Any]:
    """Dictionaries of dictionaries of attributes, which are the graph's own where it has such."""
    adjacency = graph._adj
    if merge is not None:
        combine: Callable[[Iterable[Any]], Any] = sum if merge == "sum" else min
        return {
            node: {
                other: {weight: combine(data.get(weight, 1) for data in parallel.values())}
                for other, parallel in adjacency[node].items()
            }
            for node in graph
        }
    if type(adjacency) is dict and graph.adjlist_inner_dict_factory is dict:
        return adjacency
    return {node: dict(adjacency[node].items()) for node in graph}


class Converted:
    """The engine's graph for one attribute of the edges, and the way back to the nodes."""

    def __init__(self, graph: Any, weight: Hashable, merge: Merge | None) -> None:
        self.original = graph
        self.is_directed: bool = graph.is_directed()
        self.weight = weight
        self.has_weights = weight is not None or merge is not None
        try:
            # Counts of parallel edges need a name, as the converter takes None for no weights.
            if weight is None and merge is not None:
                self.weight = object()
            self.adjacency_lists = _plain_adjacency(graph, self.weight, merge)
            native, places, is_mixed = _native.from_adjacency(
                self.adjacency_lists, self.is_directed, self.weight, 1
            )
        except (semira.InvalidArgumentError, TypeError) as error:
            raise NotImplementedError(str(error)) from error
        self.engine = semira.Graph._of(native)
        self.places: dict[Node, int] = places
        self.mixes_types: bool = is_mixed
        self.size = len(places)
        self.loop_count: int = native.loop_count
        self._kept: dict[Hashable, Any] = {}

    def without_weights(self) -> Self:
        """The same graph, with every edge weighing 1. Nothing is converted again."""
        plain = copy.copy(self)
        plain.has_weights = False
        plain.mixes_types = False
        return plain

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, made once for this graph."""
        if key not in self._kept:
            self._kept[key] = make()
        value: T = self._kept[key]
        return value

    def __contains__(self, node: object) -> bool:
        return node in self.original

    @property
    def nodes(self) -> Array:
        """The node at each place."""
        return self.kept("nodes", lambda: np.fromiter(self.places, object, self.size))

    @property
    def place_of_row(self) -> Array:
        return self.kept("places", lambda: self.engine.positions().to_numpy().astype(np.intp))

    @property
    def row_of_place(self) -> Array:
        return self.kept("rows", lambda: np.argsort(self.place_of_row))

    def places_of(self, nodes: Iterable[Node]) -> Array:
        return np.fromiter(map(self.places.__getitem__, nodes), np.intp)

    def rows_of(self, nodes: Iterable[Node]) -> Array:
        rows: Array = self.row_of_place[self.places_of(nodes)]
        return rows

    def row_of(self, node: Node) -> int:
        return int(self.row_of_place[self.places[node]])

    def nodes_at(self, rows: Array) -> list[Any]:
        nodes: list[Any] = self.nodes[self.place_of_row[rows]].tolist()
        return nodes

    def by_node(self, values: Array) -> dict[Node, Any]:
        """A dictionary of a value for each place."""
        return dict(zip(self.places, values.tolist(), strict=True))

    def by_place(self, vector: Vector) -> Array:
        """A vector's value for each place, or zero."""
        values: Array = vector.to_numpy(0)[self.row_of_place]
        return values

    def vector(self, values: Array, device: str) -> Vector:
        """A vector of a value for each place."""
        return Vector.from_numpy(values[self.place_of_row], device=device)

    def device(self, passes: float = 1) -> str:
        """The device for algebra that takes about this many passes over the edges."""
        asked = chosen_device()
        device: str = self.engine._native.device_for(asked, passes)
        if asked != "auto" or device == "cpu":
            return device
        has_doubles = any(info["device"] == device and info["float64"] for info in semira.devices())
        return device if has_doubles else "cpu"

    @property
    def weight_range(self) -> tuple[float, float]:
        """The least and the greatest weight. They are integers if all weights are."""
        if not self.has_weights or self.engine.edge_count == 0:
            return 1, 1
        return self.kept("range", self.engine._native.weight_range)

    @property
    def has_real_weights(self) -> bool:
        return isinstance(self.weight_range[0], float)

    def adjacency(self, device: str) -> Matrix:
        return self.kept(("adjacency", device), lambda: self.engine.adjacency(device=device))

    def without_loops(self, device: str) -> Matrix:
        if self.loop_count == 0:
            return self.adjacency(device)
        return self.adjacency(device).select_indexed(lambda row, column, _: row != column)

    def weights(self, device: str, dtype: type[int] | type[float] | None = None) -> Matrix:
        dtype = dtype or (float if self.has_real_weights else int)
        if not self.has_weights:
            return self.adjacency(device).with_value(1, dtype)
        key = ("weights", device, dtype.__name__)
        return self.kept(key, lambda: self.engine.weights(dtype, device=device))

    def arcs(self, backward: bool = False) -> tuple[Array, Array]:
        """The places of each arc's ends, in the order in which NetworkX walks them.

        An undirected edge is two arcs. Backward, the arcs lead to the predecessors.
        """
        backward = backward and self.is_directed

        def walk() -> tuple[Array, Array]:
            lists = self.original._pred if backward else self.adjacency_lists
            neighbours = [lists[node] for node in self.places]
            counts = np.fromiter(map(len, neighbours), np.intp, self.size)
            sources = np.repeat(np.arange(self.size), counts)
            return sources, self.places_of(chain.from_iterable(neighbours))

        return self.kept(("arcs", backward), walk)

    def arc_numbers(self, device: str, backward: bool = False) -> Matrix:
        """The matrix that has each arc's index among the `arcs`."""
        backward = backward and self.is_directed

        def build() -> Matrix:
            rows, columns = (self.row_of_place[ends] for ends in self.arcs(backward))
            shape = (self.size, self.size)
            return Matrix.from_entries(shape, rows, columns, np.arange(len(rows)), device=device)

        return self.kept(("numbers", backward, device), build)

    def knows_order(self, backward: bool) -> bool:
        """Whether the `arcs` have been walked."""
        return ("arcs", backward and self.is_directed) in self._kept

    def edges(self) -> tuple[Array, Array]:
        """The places of each edge's ends, in the order of `G.edges`."""
        sources, targets = self.arcs()
        if self.is_directed:
            return sources, targets
        is_first = sources <= targets
        return sources[is_first], targets[is_first]

    def by_edge(self, sources: Array, targets: Array, values: Array) -> Array:
        """Values at pairs of places, as a value for each of the `edges`, or zero."""
        sources = sources.astype(np.int64)
        targets = targets.astype(np.int64)
        if not self.is_directed:
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
        own_sources, own_targets = self.edges()
        keys = own_sources * self.size + own_targets
        order = np.argsort(keys)
        arranged = np.zeros(len(keys), values.dtype)
        arranged[order[np.searchsorted(keys[order], sources * self.size + targets)]] = values
        return arranged

    def pairs(self, sources: Array, targets: Array) -> list[tuple[Node, Node]]:
        """The nodes at pairs of places."""
        return list(zip(self.nodes[sources].tolist(), self.nodes[targets].tolist(), strict=True))

    def groups(self, labels: Array) -> list[set[Node]]:
        """The sets of nodes that share a label, by ascending label."""
        if self.size == 0:
            return []
        order = np.argsort(labels, kind="stable")
        ends = (np.flatnonzero(np.diff(labels[order])) + 1).tolist()
        nodes = self.nodes[order].tolist()
        bounds = zip([0, *ends], [*ends, self.size], strict=True)
        return [set(nodes[start:end]) for start, end in bounds]
