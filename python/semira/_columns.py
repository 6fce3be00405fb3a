"""Turning arrays and lists into the few types that the extension takes."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from semira.errors import DataError, InvalidArgumentError

IdKind = Literal["numbers", "text"]
Column = NDArray[Any] | Sequence[Any]

_EXACT_BELOW = 2**53


def _as_array(column: Any, name: str) -> NDArray[Any]:
    if np.ma.is_masked(column):
        raise DataError(f"in row {np.argmax(np.ma.getmask(column)) + 1}, the {name} is masked")
    # NumPy's own choice of a type would round large integers, or make text of them.
    array = np.asarray(column) if hasattr(column, "dtype") else np.fromiter(column, dtype=object)
    if array.ndim != 1:
        raise InvalidArgumentError(f"the {name}s must have one dimension, not {array.ndim}")
    return array


def _is_missing(value: Any) -> bool:
    """It is None, a NaN, or pandas's NA, whose comparisons give itself."""
    differs = value != value  # noqa: PLR0124
    return value is None or differs is value or bool(differs)


def _first_row(is_wrong: NDArray[np.bool_]) -> int | None:
    return int(np.argmax(is_wrong)) if is_wrong.any() else None


def _is_number(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return float(value).is_integer() and 0 <= float(value) < _EXACT_BELOW
    return isinstance(value, int | np.integer) and 0 <= int(value) < 2**64


def _as_numbers(array: NDArray[Any], name: str) -> NDArray[np.uint64]:
    match array.dtype.kind:
        case "u" | "i":
            row = _first_row(array < 0)
        case "f":
            row = _first_row(~((array >= 0) & (array < _EXACT_BELOW) & (array == np.floor(array))))
        case _:
            values = array.tolist()
            if any(isinstance(value, str) for value in values):
                values = [int(v) if isinstance(v, str) and v.isdecimal() else v for v in values]
                array = np.fromiter(values, dtype=object)
            row = next((row for row, value in enumerate(values) if not _is_number(value)), None)
    if row is not None:
        _refuse_if_missing(array[row], row, name)
        raise DataError(
            f"in row {row + 1}, the {name} {array[row : row + 1].tolist()[0]!r} is not a whole "
            'number from 0 to 2^64 - 1; if the ids are labels, pass ids="text"'
        )
    return np.ascontiguousarray(array, dtype=np.uint64)


def _refuse_if_missing(value: Any, row: int, name: str) -> None:
    if _is_missing(value):
        raise DataError(f"in row {row + 1}, the {name} is missing")


def _as_labels(array: NDArray[Any], name: str, takes_any: bool) -> list[str]:
    labels: list[Any] = array.tolist()
    if set(map(type, labels)) <= {str}:
        return labels
    for row, value in enumerate(labels):
        _refuse_if_missing(value, row, name)
        if not (takes_any or isinstance(value, str)):
            raise DataError(
                f"in row {row + 1}, the {name} {value!r} is no string, as other ids are; "
                'pass ids="text" to take each as str() spells it'
            )
    return [str(value) for value in labels]


def as_ids(columns: dict[str, Any], kind: IdKind | None) -> list[Any]:
    """Columns, by their names, as arrays of uint64 or else as lists of str."""
    if kind not in (None, "numbers", "text"):
        raise InvalidArgumentError(f'ids must be "numbers" or "text", not {kind!r}')
    arrays = {name: _as_array(column, name) for name, column in columns.items()}
    has_text = any(len(array) > 0 and isinstance(array[0], str) for array in arrays.values())
    if kind == "text" or (kind is None and has_text):
        return [_as_labels(array, name, kind == "text") for name, array in arrays.items()]
    return [_as_numbers(array, name) for name, array in arrays.items()]


def as_weights(column: Any) -> NDArray[np.int64] | NDArray[np.float64]:
    array = _as_array(column, "weight")
    is_integer = array.dtype.kind in "biu"
    if not is_integer and array.dtype.kind != "f":
        values = array.tolist()
        for row, value in enumerate(values):
            _refuse_if_missing(value, row, "weight")
            if not hasattr(value, "__float__"):
                raise DataError(f"in row {row + 1}, the weight {value!r} is not a number")
        is_integer = all(isinstance(value, int | np.integer) for value in values)
    if is_integer:
        if array.dtype.kind in "uO" and len(array) > 0:
            too_low = array < -(2**63) if array.dtype.kind == "O" else False
            _require(_first_row((array > 2**63 - 1) | too_low), array, "fit int64")
        return np.ascontiguousarray(array, dtype=np.int64)
    reals = np.ascontiguousarray(array, dtype=np.float64)
    _require(_first_row(~np.isfinite(reals)), reals, "have a finite value")
    return reals


def _require(wrong_row: int | None, weights: NDArray[Any], need: str) -> None:
    if wrong_row is not None:
        raise DataError(f"in row {wrong_row + 1}, the weight {weights[wrong_row]} does not {need}")


def rows_of(edges: Any) -> Iterable[Sequence[Any]]:
    """The rows of a data frame, whose own iterator would give its columns. Others stay as they are."""
    if not hasattr(edges, "__arrow_c_stream__") or not hasattr(edges, "columns"):
        rows: Iterable[Sequence[Any]] = edges
        return rows
    if not hasattr(edges, "iloc") and not hasattr(edges, "iter_rows"):
        raise DataError("give the edges as pairs, or as a frame of pandas or Polars")
    names = list(edges.columns)
    if "source" in names and "target" in names:
        names = [name for name in ("source", "target", "weight") if name in names]
    return zip(*(edges[name].to_list() for name in names), strict=True)


def columns_of(edges: Iterable[Sequence[Any]]) -> list[Any]:
    """The two or three columns of some pairs or triples."""
    if isinstance(edges, np.ndarray) and edges.ndim == 2 and edges.shape[1] in (2, 3):
        return list(edges.T)
    rows = list(rows_of(edges))
    width = len(rows[0]) if rows and hasattr(rows[0], "__len__") else 2
    for number, row in enumerate(rows):
        is_row = hasattr(row, "__len__") and not isinstance(row, str)
        if not is_row or len(row) != width or width not in (2, 3):
            raise DataError(
                f"row {number + 1} is {row!r}, but the edges must all be (source, target) "
                "or all be (source, target, weight)"
            )
    return list(zip(*rows, strict=True)) or [(), ()]
