"""Times igraph, NetworKit and SciPy on one graph, which it loads once.

The arguments are a Matrix Market file and the number of threads. Each line of input asks for a
library, a task, a number of runs and a source. Each line of output has the seconds that they took,
and one figure of the result to verify it by.
"""

import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy
import scipy.io
import scipy.sparse

PATH = sys.argv[1]
THREADS = int(sys.argv[2])
COLUMNS = 64
FIELD, SYMMETRY = scipy.io.mminfo(PATH)[4:]
IS_DIRECTED = SYMMETRY == "general"
MATRIX = scipy.io.mmread(PATH).tocoo()

# What is timed, and what turns its result into the figure.
Task = tuple[Callable[[], Any], Callable[[Any], float]]


def edges() -> Any:
    return MATRIX if IS_DIRECTED else scipy.sparse.tril(MATRIX)


@cache
def for_igraph() -> Any:
    import igraph

    listed = edges()
    graph = igraph.Graph(MATRIX.shape[0], numpy.c_[listed.row, listed.col], directed=IS_DIRECTED)
    if FIELD != "pattern":
        graph.es["weight"] = listed.data.astype(float).tolist()
    return graph


def finite_sum(rows: Any) -> float:
    values = numpy.array(rows, dtype=float)
    return float(values[numpy.isfinite(values)].sum())


def igraph_task(name: str, source: int) -> Task:
    graph = for_igraph()
    weights = graph.es["weight"] if FIELD != "pattern" else None
    tasks: dict[str, Task] = {
        "BFS": (lambda: graph.distances(source), finite_sum),
        "SSSP": (lambda: graph.distances(source, weights=weights), finite_sum),
        "components": (lambda: graph.connected_components("weak"), len),
        "cores": (graph.coreness, sum),
        "clustering": (lambda: graph.transitivity_local_undirected(mode="zero"), sum),
        "exact-betweenness": (graph.betweenness, sum),
        "spanning-forest": (
            lambda: graph.spanning_tree(weights, return_tree=False),
            lambda chosen: sum(weights[edge] for edge in chosen) if weights else len(chosen),
        ),
    }
    return tasks[name]


@cache
def for_networkit() -> Any:
    import networkit

    networkit.setNumberOfThreads(THREADS)
    listed = scipy.sparse.tril(abs(MATRIX) + abs(MATRIX.T), -1)
    graph = networkit.Graph(MATRIX.shape[0])
    graph.addEdges((listed.row.astype(numpy.uint64), listed.col.astype(numpy.uint64)))
    return graph


def networkit_task(name: str, _: int) -> Task:
    from networkit import centrality

    graph = for_networkit()
    makers: dict[str, Callable[[], Any]] = {
        "cores": lambda: centrality.CoreDecomposition(graph),
        "clustering": lambda: centrality.LocalClusteringCoefficient(graph, turbo=True),
    }
    return (lambda: makers[name]().run()), lambda done: sum(done.scores())


@cache
def for_scipy() -> tuple[Any, Any]:
    columns = numpy.arange(COLUMNS, dtype=numpy.float32)
    return MATRIX.tocsr().astype(numpy.float32), numpy.tile(columns, (MATRIX.shape[0], 1))


def scipy_task(_name: str, _: int) -> Task:
    matrix, dense = for_scipy()
    return (lambda: matrix @ dense), lambda product: float(product.sum(dtype=numpy.float64))


def main() -> None:
    libraries = {"igraph": igraph_task, "NetworKit": networkit_task, "SciPy": scipy_task}
    for line in sys.stdin:
        library, name, runs, source = line.split()
        run, figure = libraries[library](name, int(source))
        start = time.perf_counter()
        for _ in range(int(runs)):
            result = run()
        print(time.perf_counter() - start, float(figure(result)), flush=True)


main()
