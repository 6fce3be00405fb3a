"""An algorithm's answer."""

import html
import weakref
from collections.abc import Hashable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from semira import _native
from semira.errors import InvalidArgumentError, UnknownVertexError

_ROWS_SHOWN = 10

# Making a string of each label takes longer than many an algorithm, so it is done once a graph.
_IDS: "weakref.WeakKeyDictionary[_native.Graph, NDArray[Any]]" = weakref.WeakKeyDictionary()


def ids_of(graph: _native.Graph) -> NDArray[Any]:
    ids = _IDS.get(graph)
    if ids is None:
        ids = _IDS[graph] = graph.ids()
        ids.flags.writeable = False
    return ids


class Table:
    """Named columns, and a `summary` of a few figures.

    The first columns are the keys: `vertex`, or `source` and `target`. A key looks up its row's value,
    which is None where there is none, or a dict if there are several columns of values.

    >>> import semira
    >>> cores = semira.cores(semira.load("karate"))
    >>> cores[34], cores.summary["max_core"], cores.to_numpy()[:3]
    (4, 4, array([4, 4, 4], dtype=uint32))
    """

    __slots__ = ("_native", "_rows_by_key")

    def __init__(self, native: _native.Table) -> None:
        self._native = native
        self._rows_by_key: dict[Hashable, int] | None = None

    @property
    def columns(self) -> list[str]:
        """The columns' names, the keys first."""
        return self._native.names

    @property
    def summary(self) -> dict[str, Any]:
        """The figures that sum the answer up, such as `modularity` or `converged`."""
        return self._native.figures()

    @property
    def device(self) -> str:
        """The name of the device that computed it."""
        return self._native.device

    def __len__(self) -> int:
        return self._native.rows

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, key: Hashable) -> Any:
        row = self._row_of(key)
        names = self._native.names
        places = range(self._native.key_count, len(names))
        if len(places) == 1:
            return self._native.cell(places[0], row)
        return {names[place]: self._native.cell(place, row) for place in places}

    def get(self, key: Hashable, default: Any = None) -> Any:
        """A key's value, or `default` if it has no row or no value."""
        try:
            value = self[key]
        except UnknownVertexError:
            return default
        return default if value is None else value

    def __contains__(self, key: Hashable) -> bool:
        try:
            self._row_of(key)
        except UnknownVertexError:
            return False
        return True

    def _row_of(self, key: Any) -> int:
        native = self._native
        if native.key_count == 0:
            raise InvalidArgumentError("this table is only a summary; pass rows=True for its rows")
        places = range(native.key_count)
        parts = (key,) if len(places) == 1 else key
        if not isinstance(parts, tuple) or len(parts) != len(places):
            raise UnknownVertexError(
                f"a key is ({', '.join(native.names[: len(places)])}), not {key!r}"
            )
        graph = native.graph
        found = tuple(
            graph.position(part) if native.holds_vertices(place) else part
            for place, part in zip(places, parts, strict=True)
        )
        # Most tables have a row for each vertex, in the order of the ids.
        if len(found) == 1 and found[0] < native.rows and native.arrays(0)[0][found[0]] == found[0]:
            return int(found[0])
        if self._rows_by_key is None:
            keys = zip(*(native.arrays(place)[0].tolist() for place in places), strict=True)
            self._rows_by_key = {key: row for row, key in enumerate(keys)}
        row = self._rows_by_key.get(found)
        if row is None and native.ignores_directions:
            row = self._rows_by_key.get(found[::-1])
        if row is None:
            raise UnknownVertexError(f"the table has no row for {key!r}")
        return row

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def keys(self) -> list[Any]:
        """Each row's key."""
        lists = [self._array(place).tolist() for place in range(self._native.key_count)]
        return lists[0] if len(lists) == 1 else list(zip(*lists, strict=True))

    def values(self) -> list[Any]:
        """Each row's value, as a key would look it up."""
        key_count = self._native.key_count
        names = self.columns[key_count:]
        lists = [self._array(place).tolist() for place in range(key_count, len(self.columns))]
        if len(lists) == 1:
            return list(lists[0])
        return [dict(zip(names, row, strict=True)) for row in zip(*lists, strict=True)]

    def items(self) -> list[tuple[Any, Any]]:
        """Each row's key and value."""
        return list(zip(self.keys(), self.values(), strict=True))

    def to_dict(self) -> dict[Any, Any]:
        """The value of each key that has one."""
        return {key: value for key, value in self.items() if value is not None}

    def select(self, *columns: str) -> Self:
        """The keys and only these other columns. Nothing is copied."""
        return type(self)(self._native.select(columns))

    def top(self, count: int = 10, by: str | None = None) -> Self:
        """The rows with the greatest values of one column, the first by default, and the greatest first.

        Of a column of labels, such as `community`, it gives the largest parts and their sizes.
        """
        if count < 0:
            raise InvalidArgumentError(f"the count {count} is negative")
        return type(self)((self if by is None else self.select(by))._native.top(count))

    def to_numpy(self, column: str | None = None) -> NDArray[Any]:
        """A column, by default the only one beside the keys. Numbers are not copied, and are read-only.

        If some rows have no value, it is a masked array.
        """
        names = self.columns
        if column is None and len(names) == self._native.key_count + 1:
            return self._array(len(names) - 1)
        if column not in names:
            raise InvalidArgumentError(f"choose a column among {names}")
        return self._array(names.index(column))

    def _array(self, place: int) -> NDArray[Any]:
        values, present = self._native.arrays(place)
        if self._native.holds_vertices(place):
            values = ids_of(self._native.graph)[values]
        return values if present is None else np.ma.MaskedArray(values, mask=~present)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        array = self.to_numpy()
        if np.ma.is_masked(array):
            raise InvalidArgumentError("some rows have no value; to_numpy() gives a masked array")
        return np.array(array, dtype=dtype) if copy else np.asarray(array, dtype=dtype)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface. Only ids are copied."""
        return self._native.arrow_stream()

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        import pyarrow

        return pyarrow.table(self)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        import polars

        return polars.DataFrame(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. A column with gaps gets a nullable type, so that integers stay exact."""
        import pandas

        def column(array: NDArray[Any]) -> Any:
            if not isinstance(array, np.ma.MaskedArray):
                return array
            nullable = pandas.array(array.data.copy())
            nullable[array.mask] = None
            return nullable

        arrays = map(self._array, range(len(self.columns)))
        return pandas.DataFrame(dict(zip(self.columns, map(column, arrays), strict=True)))

    def _shown(self) -> tuple[list[list[str]], str]:
        """The cells of the header and of the first rows, and a line about the whole."""
        places = range(len(self.columns))
        rows = range(min(len(self), _ROWS_SHOWN))
        cells = [[_spelt(self._native.cell(place, row)) for place in places] for row in rows]
        figures = [f"{name} {_spelt(value)}" for name, value in self.summary.items()]
        count = [f"{len(self):,} rows"] if self.columns else []
        return [self.columns, *cells] if self.columns else [], "; ".join([*count, *figures])

    def __repr__(self) -> str:
        rows, whole = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
        return "\n".join([*lines, f"({whole})"])

    def _repr_html_(self) -> str:
        rows, whole = self._shown()
        lines = (
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for row, tag in zip(rows, ["th", *["td"] * _ROWS_SHOWN], strict=False)
        )
        # That class keeps a notebook from setting a label with two dollars as a formula.
        ignored = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{ignored}"><table>{"".join(lines)}</table><p>{html.escape(whole)}</p></div>'


def _spelt(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, list):
        more = ["..."] if len(value) > _ROWS_SHOWN else []
        return f"[{', '.join([*map(_spelt, value[:_ROWS_SHOWN]), *more])}]"
    # A label's control characters must not act on a terminal.
    return value if isinstance(value, str) and value.isprintable() else repr(value)
