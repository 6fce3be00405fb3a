"""What semira raises. Each is an `Error`, and also the built-in exception that one would expect."""

import sys
import warnings
from collections.abc import Hashable

__all__ = [
    "CancelledError",
    "CycleError",
    "DataError",
    "DeviceError",
    "Error",
    "FileError",
    "ForkError",
    "InternalError",
    "InvalidArgumentError",
    "MissingFileError",
    "NegativeCycleError",
    "OutOfBoundsError",
    "SemiraWarning",
    "SumOverflowError",
    "TooLargeError",
    "UnknownVertexError",
]


class Error(Exception):
    """The base of all the others."""


class InvalidArgumentError(Error, ValueError):
    """An argument is outside what it may be, or does not fit another."""


class DataError(Error, ValueError):
    """A file or a table breaks its format."""

    line: int | None = None


class FileError(Error, OSError):
    """A file could not be read, written or downloaded."""


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file."""


class UnknownVertexError(Error, KeyError):
    """The graph has no such vertex, or the table no such row."""

    vertex: Hashable = None
    # That of `KeyError` would show the message in quotes.
    __str__ = Exception.__str__


class OutOfBoundsError(Error, IndexError):
    """An index is past the end of its vector or matrix."""


class NegativeCycleError(Error, ValueError):
    """A cycle of negative weight can be reached, so shortest paths do not exist."""


class CycleError(Error, ValueError):
    """There is no topological order. Each of the `vertices` has an edge to the next."""

    vertices: list[Hashable]


class SumOverflowError(Error, OverflowError):
    """A distance or a total weight is too large for its type."""


class TooLargeError(Error, MemoryError):
    """The host has not enough memory, or a size is past one of the engine's limits."""


class DeviceError(Error, RuntimeError):
    """A device is missing, lacks memory or a feature, or its driver has failed."""


class CancelledError(Error):
    """Ctrl-C has stopped the call, and the program's own handler for it raised nothing."""


class ForkError(Error, RuntimeError):
    """The process was forked from one that had used semira."""


class InternalError(Error, RuntimeError):
    """A fault in semira itself."""


class SemiraWarning(UserWarning):
    """A reason to doubt how a file was read or an answer, or news that the CPU took over."""


def _warn(text: str) -> None:
    """Warns at the first line outside this package."""
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").partition(".")[0] == "semira":
        level += 1
    warnings.warn(text, SemiraWarning, stacklevel=level)
