"""Several algorithms, and one table of their answers."""

from semira import _native
from semira._graph import Graph, native_of
from semira._table import Table


def run(graph: Graph, *algorithms: str, device: str = "auto") -> Table:
    """Run several algorithms, and give one table with a row for each vertex and each one's columns.

    Each is named as on the command line, with any options after a colon. The graph goes to a device
    only once.

    >>> import semira
    >>> table = semira.run(semira.load("karate"), "degrees", "leiden:resolution=2,seed=1")
    >>> table.columns
    ['vertex', 'degree', 'community']
    """
    return Table(_native.run_together(native_of(graph), [*map(_as_command, algorithms)], device))


def _as_command(step: str) -> str:
    """Python's underscores, in the names but not in the values, become the command's dashes."""
    if not isinstance(step, str):
        raise TypeError(f'give each algorithm by itself, as in run(graph, "cores"), not {step!r}')
    name, colon, options = step.partition(":")
    settings = (option.partition("=") for option in options.split(","))
    return (
        name.replace("_", "-")
        + colon
        + ",".join(key.replace("_", "-") + sign + value for key, sign, value in settings)
    )
