"""The graph, and the ways to make one."""

import json
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from semira import _native
from semira._columns import Column, IdKind, as_ids, as_weights, columns_of
from semira._native import Graph as NativeGraph
from semira._table import Table, ids_of
from semira.algebra import Matrix, Vector
from semira.errors import InvalidArgumentError, _warn

Merge = Literal["least", "greatest", "sum", "first"]
ColumnName = str | int


class Graph:
    """A directed or undirected graph, with or without weights. It never changes.

    Its ids are all whole numbers from 0 to 2^64 - 1, or all strings. Make one with `load`, or with a
    method whose name starts with `from_`. Those take these options:

    directed: Whether an edge leads only from its source to its target.
    merge: The weight of an edge that is listed more than once. "sum" counts those without weights.
    ids: "text" takes any id as `str` spells it, and "numbers" takes text as the number it spells.
    bipartite: Keeps the sources' ids apart from the targets'. An id is then `("source", 7)`.
    """

    __slots__ = ("__weakref__", "_native")
    _native: NativeGraph

    def __init__(self) -> None:
        raise TypeError("make a graph with Graph.from_edges, or with semira.load")

    @classmethod
    def _of(cls, native: NativeGraph) -> Self:
        graph = cls.__new__(cls)
        graph._native = native
        return graph

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        *,
        source: ColumnName | None = None,
        target: ColumnName | None = None,
        weight: ColumnName | None = None,
        directed: bool = True,
        merge: Merge = "least",
        ids: IdKind | None = None,
        bipartite: bool = False,
        skip_nulls: bool = False,
    ) -> Self:
        """A graph of a table of edges, or of any iterable of pairs or of triples with weights.

        A table is a frame of pandas or Polars, a PyArrow table, a DuckDB relation or any other Arrow
        stream. `source`, `target` and `weight` choose its columns, by name or by position from 0.
        Without them, columns are chosen as in a CSV file with a header. A null is an error, unless
        `skip_nulls` leaves its row out.

        >>> Graph.from_edges([("ann", "bo", 20), ("ann", "bo", 5)], merge="sum").edges().to_dict()
        {('ann', 'bo'): 25}
        """
        names = _chosen_columns(source, target, weight)
        if hasattr(edges, "__arrow_c_stream__"):
            if hasattr(edges, "iloc"):
                edges, names = _only_chosen(edges, names)
            options = _options(directed, merge, ids, bipartite, skip_nulls, columns=_stored(names))
            return cls._with_hints(_native.from_arrow(edges.__arrow_c_stream__(), options))
        if isinstance(edges, str | os.PathLike):
            raise InvalidArgumentError("a file or a name is read by semira.load")
        if skip_nulls:
            raise InvalidArgumentError("skip_nulls applies to a data frame or another Arrow stream")
        if isinstance(edges, Mapping):
            columns = _picked(dict(edges), names or list(edges)[:3])
        else:
            columns = columns_of(edges)
            columns = _picked(dict(enumerate(columns)), names or list(range(len(columns))))
        return cls.from_arrays(
            *columns, directed=directed, merge=merge, ids=ids, bipartite=bipartite
        )

    @classmethod
    def from_arrays(
        cls,
        sources: Column,
        targets: Column,
        weights: Column | None = None,
        *,
        vertices: Iterable[Any] = (),
        directed: bool = True,
        merge: Merge = "least",
        ids: IdKind | None = None,
        bipartite: bool = False,
    ) -> Self:
        """A graph with an edge from each source to the target beside it, and any further vertices.

        >>> Graph.from_arrays(np.array([1, 2]), np.array([2, 3]), vertices=[9])
        Graph(directed, 4 vertices, 2 edges)
        """
        ends = as_ids({"source": sources, "target": targets, "vertex": vertices}, ids)
        numbers = None if weights is None else as_weights(weights)
        return cls._of(_native.from_columns(ends, numbers, directed, merge, bipartite))

    @classmethod
    def from_scipy(cls, array: Any, *, directed: bool = True) -> Self:
        """A graph of a square SciPy sparse array, with an edge from the row to the column of each entry.

        The ids count from 0. Repeated entries add up, and a stored zero is an edge of weight zero. An
        array of `bool` has no weights. Without directions, two opposite entries keep the lesser.
        """
        if len(array.shape) != 2 or array.shape[0] != array.shape[1]:
            raise InvalidArgumentError(f"the array must be square, and its shape is {array.shape}")
        listed = array.tocoo()
        is_pattern = listed.dtype == bool
        graph = cls.from_arrays(
            listed.row,
            listed.col,
            None if is_pattern else listed.data,
            vertices=np.arange(array.shape[0]),
            merge="least" if is_pattern else "sum",
        )
        return graph if directed else graph.undirected()

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        weight: Hashable | None = "weight",
        merge: Merge = "least",
        ids: IdKind | None = None,
    ) -> Self:
        """A copy of a NetworkX graph. An edge that lacks the attribute `weight` weighs 1."""
        nodes = list(graph)
        if ids == "text" and len(set(map(str, nodes))) < len(nodes):
            raise InvalidArgumentError("str() spells two of the nodes alike")
        listed = list(graph.edges(data=True))
        has_weights = weight is not None and any(weight in data for _, _, data in listed)
        return cls.from_arrays(
            [source for source, _, _ in listed],
            [target for _, target, _ in listed],
            [data.get(weight, 1) for _, _, data in listed] if has_weights else None,
            vertices=nodes,
            directed=graph.is_directed(),
            merge=merge,
            ids=ids,
        )

    @classmethod
    def _with_hints(cls, native: NativeGraph) -> Self:
        for hint in native.hints:
            _warn(hint)
        return cls._of(native)

    @property
    def vertex_count(self) -> int:
        """The number of vertices."""
        return self._native.vertex_count

    @property
    def edge_count(self) -> int:
        """The number of distinct edges, loops included. An undirected edge counts once."""
        return self._native.edge_count

    @property
    def is_directed(self) -> bool:
        """Whether edges have a direction."""
        return self._native.is_directed

    @property
    def merged_count(self) -> int:
        """The listed edges that repeated an earlier one."""
        return self._native.merged_count

    @property
    def rows_skipped(self) -> int:
        """The rows that `skip_nulls` has left out."""
        return self._native.rows_skipped

    def vertices(self) -> NDArray[Any]:
        """The ids in ascending order, which is that of a table's rows."""
        return ids_of(self._native)

    def edges(self) -> Table:
        """A table of each edge's source, target and weight. Without weights, each weighs 1."""
        return Table(self._native.edges())

    def __contains__(self, vertex: Hashable) -> bool:
        return self._native.has_vertex(vertex)

    def has_edge(self, source: Hashable, target: Hashable) -> bool:
        """Whether an edge leads from `source` to `target`."""
        return self._native.has_edge(source, target)

    def neighbours(self, vertex: Hashable) -> list[Any]:
        """The vertices that a vertex's edges lead to, by ascending id."""
        return self._native.neighbours(vertex, False)

    def predecessors(self, vertex: Hashable) -> list[Any]:
        """The vertices whose edges lead to a vertex, by ascending id."""
        return self._native.neighbours(vertex, True)

    def reversed(self) -> Self:
        """The graph with every edge turned round."""
        return self._of(self._native.reversed())

    def undirected(self, merge: Merge = "least") -> Self:
        """The graph with every edge leading both ways. `merge` joins two opposite edges."""
        return self._of(self._native.undirected(merge))

    def subgraph(self, vertices: Iterable[Hashable]) -> Self:
        """These vertices, and the edges between them."""
        return self._of(self._native.subgraph(vertices))

    def within_hops(self, sources: Hashable | Iterable[Hashable], hops: int) -> Self:
        """The subgraph that some vertices reach along at most `hops` edges."""
        return self._of(self._native.within_hops(sources, hops))

    def largest_component(self) -> Self:
        """The largest component, ignoring directions."""
        return self._of(self._native.largest_component())

    def k_core(self, k: int) -> Self:
        """The subgraph of the vertices whose core number is `k` or more."""
        return self._of(self._native.k_core(k))

    def edited(
        self, *, remove: Iterable[Sequence[Hashable]] = (), add: Iterable[Sequence[Any]] = ()
    ) -> Self:
        """The graph without some edges and then with some more, which are pairs or have weights.

        A frame of pandas or Polars gives its columns `source`, `target` and `weight`, or else all.
        """
        sources, targets, *weights = columns_of(add)
        numbers = as_weights(weights[0]).tolist() if weights else []
        return self._of(self._native.edited(remove, zip(sources, targets, strict=True), numbers))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the graph in the format that the name ends in. A `.semira` snapshot loses nothing."""
        if left_out := self._native.write(path):
            _warn(f"{left_out} vertices without edges are left out; a snapshot keeps them")

    def row(self, vertex: Hashable) -> int:
        """A vertex's row and column in the graph's matrices, which have an order of their own."""
        return self._native.row(vertex)

    def id(self, row: int) -> Any:
        """The vertex that a row stands for."""
        return self._native.id(row)

    def adjacency(self, *, undirected: bool = False, device: str = "cpu") -> Matrix:
        """The matrix that is true at `(source, target)` for each edge. It stays on the device."""
        return self._native.adjacency(device, undirected)

    def weights(self, dtype: DTypeLike | None = None, *, device: str = "cpu") -> Matrix:
        """The matrix of the weights, in int64 or float64 unless a type is given."""
        return self._native.weights(device, dtype)

    def positions(self, *, device: str = "cpu") -> Vector:
        """Each row's position among the `vertices`."""
        return self._native.positions(device)

    def fetch(self, vector: Vector, name: str = "value") -> Table:
        """A vector over the graph's rows, as a table by id. Truth values become 0 and 1."""
        return Table(self._native.fetch(vector, name))

    def with_matrix(self, matrix: Matrix, *, directed: bool | None = None) -> Self:
        """The same vertices, with an edge for each entry of a matrix over this graph's rows.

        Unless it is told otherwise, it is directed if this graph is.
        """
        directed = self.is_directed if directed is None else directed
        return self._of(self._native.with_matrix(matrix, directed))

    def unload(self, device: str) -> None:
        """Free what the graph keeps on a device. A later call uploads it again."""
        self._native.unload(device)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_snapshot, (self._native.snapshot(),)

    def __repr__(self) -> str:
        kind = "directed" if self.is_directed else "undirected"
        return f"Graph({kind}, {self.vertex_count} vertices, {self.edge_count} edges)"


def _from_snapshot(snapshot: bytes) -> Graph:
    """Stored pickles name this function, so it stays here."""
    return Graph._of(_native.from_snapshot(snapshot))


def native_of(graph: Graph) -> _native.Graph:
    if not isinstance(graph, Graph):
        raise TypeError(
            f"a semira.Graph is needed, not a {type(graph).__name__}; see Graph.from_edges"
        )
    return graph._native


def load(
    name: str | os.PathLike[str],
    *,
    format: str | None = None,
    source: ColumnName | None = None,
    target: ColumnName | None = None,
    weight: ColumnName | None = None,
    directed: bool | None = None,
    merge: Merge = "least",
    ids: IdKind | None = None,
    bipartite: bool = False,
    skip_nulls: bool = False,
    separator: str | None = None,
    header: bool | None = None,
    decimal: Literal["point", "comma"] | None = None,
) -> Graph:
    """Read any file that the command reads, or a graph by name: `karate`, `kron:20`, `snap:wiki-Vote`.

    What is not given is taken from the file. The options are those of `Graph.from_edges`, and of the
    command. A sign that the file may be meant otherwise is a `SemiraWarning`.

    >>> load("karate")
    Graph(undirected, 34 vertices, 78 edges)
    """
    options = _options(
        directed,
        merge,
        ids,
        bipartite,
        skip_nulls,
        columns=_stored(_chosen_columns(source, target, weight)),
        format=format,
        separator=separator,
        header=header,
        decimal_mark=decimal,
    )
    return Graph._with_hints(_native.load(name, options))


def _options(
    directed: bool | None,
    merge: str,
    ids: str | None,
    bipartite: bool,
    skip_nulls: bool,
    **others: Any,
) -> str:
    """The stored form of the engine's options for reading."""
    orientation = None if directed is None else "directed" if directed else "undirected"
    common = {
        "repeats": merge,
        "ids": ids,
        "bipartite": bool(bipartite),
        "skip_nulls": bool(skip_nulls),
    }
    return json.dumps({"orientation": orientation, **common, **others})


def _chosen_columns(*names: ColumnName | None) -> list[ColumnName]:
    """None, or the source, the target and any weight. NetworkX's names stand for ends that are not given."""
    source, target, weight = names
    if names == (None, None, None):
        return []
    ends = ["source" if source is None else source, "target" if target is None else target]
    return ends if weight is None else [*ends, weight]


def _stored(names: list[ColumnName]) -> dict[str, Any] | None:
    if any(not isinstance(name, str) and name < 0 for name in names):
        raise InvalidArgumentError("a column's position counts from 0")
    forms = [
        {"name": name} if isinstance(name, str) else {"position": int(name) + 1} for name in names
    ]
    return dict(zip(["source", "target", "weight"], forms, strict=False)) or None


def _picked(columns: dict[Any, Any], names: list[Any]) -> list[Any]:
    if len(names) < 2:
        raise InvalidArgumentError("a table of edges needs two columns")
    for name in names:
        if name not in columns:
            raise InvalidArgumentError(f"no column is {name!r} among {list(columns)}")
    return [columns[name] for name in names]


def _only_chosen(frame: Any, names: list[ColumnName]) -> tuple[Any, list[ColumnName]]:
    """A pandas frame converts all that it has, so it is left only what is read, and never its index."""
    frame = frame.reset_index(drop=True)
    if not names:
        return frame, names
    places = {name: place for place, name in enumerate(frame.columns)}
    chosen = _picked(dict(enumerate(range(frame.shape[1]))) | places, names)
    distinct = list(dict.fromkeys(chosen))
    return frame.iloc[:, distinct], [distinct.index(place) for place in chosen]
