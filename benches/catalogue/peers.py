"""Times igraph and NetworKit on one graph.

The arguments are a Matrix Market file and NetworKit's threads. Each line of input has a case's name
and its numbers. Each line of output has, for each library that offers the case, its milliseconds
and the figure that verifies its result.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

import igraph
import networkit as nk
import numpy as np
import scipy.io
import scipy.sparse

PATH = sys.argv[1]
FIELD, SYMMETRY = scipy.io.mminfo(PATH)[4:]
IS_DIRECTED = SYMMETRY == "general"
MATRIX = scipy.io.mmread(PATH).tocoo()
N = MATRIX.shape[0]
EDGES = MATRIX if IS_DIRECTED else scipy.sparse.tril(MATRIX)
ENDS = np.c_[EDGES.row, EDGES.col]
WEIGHTS = EDGES.data.astype(float).tolist()
# A search from each vertex of a larger graph takes many minutes.
MOST_VERTICES_FOR_EXACT = 120_000

# What is timed, and what turns its result into the figure.
Task = tuple[Callable[[], Any], Callable[[Any], float] | None]


@cache
def ends(kind: str) -> Any:
    """The edges as given, or "upward" only, "undirected", or undirected and "simple"."""
    if kind == "given":
        return ENDS
    ordered = np.unique(np.sort(ENDS, axis=1), axis=0)
    if kind == "upward" and IS_DIRECTED:
        ordered = ENDS
    return ordered if kind == "undirected" else ordered[ordered[:, 0] < ordered[:, 1]]


def is_directed(kind: str) -> bool:
    return kind == "upward" or (kind == "given" and IS_DIRECTED)


@cache
def for_igraph(kind: str) -> Any:
    return igraph.Graph(N, ends(kind), directed=is_directed(kind))


@cache
def for_networkit(kind: str) -> Any:
    graph = nk.Graph(N, directed=is_directed(kind))
    graph.addEdges(tuple(np.ascontiguousarray(ends(kind).T, dtype=np.uint64)))
    return graph


def finite_sum(values: Any) -> float:
    array = np.array(values, dtype=float)
    return float(array[array < 1e300].sum())


def igraph_task(name: str, numbers: list[float]) -> Task | None:
    given, undirected, simple, upward = map(for_igraph, ["given", "undirected", "simple", "upward"])
    sources = [int(number) for number in numbers]

    def scaled_up(scores: Any) -> float:
        return float(sum(scores) * N / len(sources))

    def closeness_sum(scores: Any) -> float:
        reaching = np.array(given.neighborhood_size(order=N, mode="in")) - 1
        return float(np.nansum(np.array(scores) * reaching / (N - 1)))

    edges = ends("simple").tolist()
    tasks: dict[str, Task] = {
        "leiden": (
            lambda: undirected.community_leiden("modularity"),
            lambda found: undirected.modularity(found.membership),
        ),
        "louvain": (undirected.community_multilevel, lambda found: found.modularity),
        "strong-components": (given.connected_components, len),
        "degrees": (lambda: (given.indegree(), given.outdegree()), lambda both: sum(both[0])),
        "eigenvector": (given.eigenvector_centrality, None),
        "hits": (lambda: (given.hub_score(), given.authority_score()), None),
        "betweenness weighted, of 64 sources": (
            lambda: given.betweenness(weights=WEIGHTS, sources=sources),
            scaled_up,
        ),
        "betweenness by edge, of 64 sources": (
            lambda: given.edge_betweenness(sources=sources),
            scaled_up,
        ),
        "betweenness weighted and exact": (lambda: given.betweenness(weights=WEIGHTS), sum),
        "betweenness by edge and exact": (given.edge_betweenness, sum),
        "similarity of each edge": (
            lambda: simple.similarity_jaccard(pairs=edges, loops=False),
            sum,
        ),
        "colouring": (simple.vertex_coloring_greedy, None),
        "topological-order": (upward.topological_sorting, None),
        "harmonic of 1,024 sources": (
            lambda: given.harmonic_centrality(sources, mode="out", normalized=False),
            scaled_up,
        ),
        "closeness exact": (lambda: given.closeness(mode="in"), closeness_sum),
        "harmonic exact": (lambda: given.harmonic_centrality(mode="in", normalized=False), sum),
    }
    if N <= MOST_VERTICES_FOR_EXACT and IS_DIRECTED:
        tasks["diameter"] = (given.diameter, float)
    return tasks.get(name)


def networkit_task(name: str, numbers: list[float]) -> Task | None:
    given, undirected, simple, upward = map(
        for_networkit, ["given", "undirected", "simple", "upward"]
    )
    vertices = [int(number) for number in numbers]

    def modularity(done: Any) -> float:
        return float(for_igraph("undirected").modularity(done.getPartition().getVector()))

    def pairs() -> list[float]:
        asked = zip(vertices[::2], vertices[1::2], strict=True)
        search = nk.distance.BidirectionalBFS
        return [search(given, a, b, False).run().getDistance() for a, b in asked]

    def jaccard() -> Any:
        simple.indexEdges()
        triangles = nk.sparsification.TriangleEdgeScore(simple).run().scores()
        return nk.distance.JaccardDistance(simple, triangles).getAttribute()

    tasks: dict[str, Task] = {
        "louvain": (lambda: nk.community.PLM(undirected).run(), modularity),
        "degrees": (lambda: nk.centrality.DegreeCentrality(given).run(), None),
        "katz": (lambda: nk.centrality.KatzCentrality(given, numbers[0]).run(), None),
        "similarity of each edge": (jaccard, None),
        "distances of 10,000 pairs": (pairs, finite_sum),
        "topological-order": (lambda: nk.graphtools.topologicalSort(upward), None),
    }
    if IS_DIRECTED:
        tasks["strong-components"] = (
            lambda: nk.components.StronglyConnectedComponents(given).run(),
            lambda done: done.numberOfComponents(),
        )
    else:
        tasks["diameter"] = (
            lambda: nk.distance.Diameter(given, nk.distance.DiameterAlgo.EXACT).run(),
            lambda done: done.getDiameter()[0],
        )
    return tasks.get(name)


def measure(library: str, task: Task) -> dict[str, Any]:
    run, figure = task
    times: list[float] = []
    while len(times) < 101 and sum(times) < 1000:
        start = time.perf_counter()
        result = run()
        times.append((time.perf_counter() - start) * 1000)
    median = sorted(times)[(len(times) - 1) // 2]
    return {"library": library, "ms": median, "figure": figure and float(figure(result))}


def main() -> None:
    nk.setNumberOfThreads(int(sys.argv[2]))
    for line in sys.stdin:
        name, numbers = json.loads(line)
        tasks = {"igraph": igraph_task(name, numbers), "NetworKit": networkit_task(name, numbers)}
        answers = []
        for library, task in tasks.items():
            # On a long path, igraph's search for an eigenvector gives up.
            with contextlib.suppress(igraph.InternalError):
                answers += [measure(library, task)] if task else []
        print(json.dumps(answers), flush=True)


main()
