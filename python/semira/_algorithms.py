"""A function for each algorithm. `write_algorithms.py` writes this file."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal

from semira import _native
from semira._graph import Graph, native_of
from semira._table import Table

__all__ = [
    "betweenness",
    "bfs",
    "closeness",
    "clustering",
    "colouring",
    "communities",
    "components",
    "cores",
    "degrees",
    "diameter",
    "distances",
    "eigenvector",
    "harmonic",
    "hits",
    "katz",
    "leiden",
    "louvain",
    "pagerank",
    "similarity",
    "spanning_forest",
    "sssp",
    "strong_components",
    "topological_order",
    "triangles",
    "truss",
    "walks",
]


def bfs(
    graph: Graph,
    source: Hashable | Iterable[Hashable] | None = None,
    *,
    target: Hashable | None = None,
    parents: bool = False,
    reached: bool = False,
    max_depth: int | None = None,
    device: str = "auto",
) -> Table:
    """Count the edges from a source to each vertex.

    A source has level 0. With several, a level is that from the nearest.

    Args:
        graph: The graph.
        source: The vertex to start from, or several for the nearest of those. Default: the one of
            greatest out-degree.
        target: Put into the summary a shortest `path` to this vertex.
        parents: Add each vertex's parent in a tree of shortest paths.
        reached: Give rows only for the vertices that are reached.
        max_depth: Leave out the vertices beyond this level.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        source,
        target,
        parents,
        reached,
        max_depth,
    ]
    return Table(_native.run("bfs", native_of(graph), values, device))


def sssp(
    graph: Graph,
    source: Hashable | Iterable[Hashable] | None = None,
    *,
    target: Hashable | None = None,
    parents: bool = False,
    reached: bool = False,
    max_distance: float | None = None,
    device: str = "auto",
) -> Table:
    """Find the least total weight from a source to each vertex.

    An edge without a weight weighs 1, and zero is a weight. Integer weights give exact distances;
    one that reaches a bound of `i64` is an error. Negative weights give right distances, and a
    reachable negative cycle is an error. A cycle of reals is negative if it is so by more than the
    last bit of each weight, so 0.3, -0.1 and -0.2 are not. One that is lighter by less than about
    1e-30 of the weights on the way to it may go unseen.

    Args:
        graph: The graph.
        source: The vertex to start from, or several for the nearest of those. Default: the one of
            greatest out-degree.
        target: Put into the summary a shortest `path` to this vertex.
        parents: Add each vertex's parent in a tree of shortest paths.
        reached: Give rows only for the vertices that are reached.
        max_distance: Leave out the vertices that are farther than this.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        source,
        target,
        parents,
        reached,
        max_distance,
    ]
    return Table(_native.run("sssp", native_of(graph), values, device))


def distances(
    graph: Graph,
    *,
    pairs: Iterable[Sequence[Hashable]] | None = None,
    sources: Iterable[Hashable] | None = None,
    targets: Iterable[Hashable] | None = None,
    weighted: bool = False,
    device: str = "auto",
) -> Table:
    """Find the distances of many pairs of vertices.

    The rows keep the order that was given, and a pair without a path has no distance. A pair's
    search goes from both ends and stops when they meet. Each of `sources` takes one whole search,
    as does a pair if a weight is negative.

    Args:
        graph: The graph.
        pairs: The pairs of a source and a target.
        sources: The vertices to start from.
        targets: The vertices to reach from each source. Default: every vertex.
        weighted: Take the weights as the edges' lengths.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        pairs,
        sources,
        targets,
        weighted,
    ]
    return Table(_native.run("distances", native_of(graph), values, device))


def diameter(
    graph: Graph,
    *,
    weighted: bool = False,
    rows: bool = False,
    device: str = "auto",
) -> Table:
    """Find the greatest finite distance.

    It is exact, and mostly takes about ten searches; at worst one from every vertex. The rows have
    each vertex's eccentricity, its greatest finite distance to another. Those take far more
    searches, and are found only with `rows=True`.

    Args:
        graph: The graph.
        weighted: Take the weights as the edges' lengths.
        rows: Also find a row for each vertex, which takes longer than the summary.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
    ]
    return Table(_native.run("diameter", native_of(graph), values, device, rows))


def walks(
    graph: Graph,
    *,
    length: int | None = None,
    per_vertex: int | None = None,
    p: float | None = None,
    q: float | None = None,
    weighted: bool = False,
    seed: int | None = None,
    device: str = "auto",
) -> Table:
    """Take random walks from every vertex.

    Walks are numbered from 0 by the ids of their starts, and step 0 is the start. A walk follows
    the directions, and ends early where no edge leads on. `p` and `q` are node2vec's. A seed gives
    the same walks on one device, whatever its threads. The time follows the number of steps.

    Args:
        graph: The graph.
        length: The steps of a walk. Default: 10.
        per_vertex: The walks that start at each vertex. Default: 1.
        p: Divide the chance of going straight back by this. Default: 1.
        q: Divide the chance of going farther out by this. Default: 1.
        weighted: Follow an edge in proportion to its weight.
        seed: Choose the walks. Default: 0.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        length,
        per_vertex,
        p,
        q,
        weighted,
        seed,
    ]
    return Table(_native.run("walks", native_of(graph), values, device))


def pagerank(
    graph: Graph,
    *,
    weighted: bool = False,
    source: Hashable | Iterable[Hashable] | None = None,
    each_source: Iterable[Hashable] | None = None,
    damping: float | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    iterations: int | None = None,
    precision: Literal["f32", "f64"] | None = None,
    top: int | None = None,
    device: str = "auto",
) -> Table:
    """Rank the vertices.

    Unweighted unless asked. The rank of a vertex without edges goes where the jumps do, and ranks
    sum to 1. It stops when the L1 change falls below the tolerance, or after the most iterations,
    and says which. One device gives the same bits on every run. An iteration is a pass over the
    edges. Rankings from each source go in batches, and list only the vertices that a source
    reaches.

    Args:
        graph: The graph.
        weighted: Follow an edge in proportion to its weight.
        source: Jump only to this vertex, or to several. Default: to any.
        each_source: Make a ranking for each vertex of these, and keep the top (10) of each.
        damping: The probability of following an edge. Default: 0.85.
        tolerance: Stop once the ranks change by less than this in all. Default: 1e-8, or 1e-6 in
            f32.
        max_iterations: Stop after N iterations at the latest. Default: 200.
        iterations: Run exactly N iterations.
        precision: The type to compute in. Default: f64 on a device that has it.
        top: How many vertices each source's ranking keeps.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
        source,
        each_source,
        damping,
        tolerance,
        max_iterations,
        iterations,
        precision,
    ]
    return Table(_native.run("pagerank", native_of(graph), values, device, top=top))


def betweenness(
    graph: Graph,
    *,
    samples: int | None = None,
    seed: int | None = None,
    weighted: bool = False,
    edges: bool = False,
    device: str = "auto",
) -> Table:
    """Rank the vertices or the edges by the shortest paths through them.

    Not normalised; an undirected pair counts once. It takes a search from every vertex, or from a
    sample that is scaled up to all. Its last bits may vary between runs. Weights must be above
    zero, and paths that differ by less than 1e-12 of their length are equally short.

    Args:
        graph: The graph.
        samples: Estimate from N random sources. Default: all, which is exact.
        seed: Choose the sample. Default: 0.
        weighted: Take the weights as the edges' lengths.
        edges: Score the edges instead.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        samples,
        seed,
        weighted,
        edges,
    ]
    return Table(_native.run("betweenness", native_of(graph), values, device))


def closeness(
    graph: Graph,
    *,
    samples: int | None = None,
    seed: int | None = None,
    weighted: bool = False,
    device: str = "auto",
) -> Table:
    """Rank the vertices by how near the others are.

    The reciprocal of the mean distance from the vertices that reach it, times the share of all
    others that do. It takes a search from every vertex, or from a sample. Without weights, 64
    searches share a pass where paths are short.

    Args:
        graph: The graph.
        samples: Estimate from N random sources. Default: all, which is exact.
        seed: Choose the sample. Default: 0.
        weighted: Take the weights as the edges' lengths.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        samples,
        seed,
        weighted,
    ]
    return Table(_native.run("closeness", native_of(graph), values, device))


def harmonic(
    graph: Graph,
    *,
    samples: int | None = None,
    seed: int | None = None,
    weighted: bool = False,
    device: str = "auto",
) -> Table:
    """Rank the vertices by the sum of 1 / distance from the others.

    By the paths that lead in, and not normalised. A distance of zero adds nothing. It costs what
    `closeness` does.

    Args:
        graph: The graph.
        samples: Estimate from N random sources. Default: all, which is exact.
        seed: Choose the sample. Default: 0.
        weighted: Take the weights as the edges' lengths.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        samples,
        seed,
        weighted,
    ]
    return Table(_native.run("harmonic", native_of(graph), values, device))


def eigenvector(
    graph: Graph,
    *,
    weighted: bool = False,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    device: str = "auto",
) -> Table:
    """Rank the vertices by the scores of those that point to them.

    The scores have Euclidean length 1, and a loop counts once. A graph without a cycle is an error.
    An iteration is a pass over the edges; long, thin graphs need very many. If the greatest
    eigenvalues are equal, or within the tolerance of that, the scores mix their eigenvectors.

    Args:
        graph: The graph.
        weighted: Count each edge by its weight.
        tolerance: Stop once the scores change by less than this share of their size. Default: 1e-8.
        max_iterations: Stop after N iterations at the latest. Default: 1000.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
        tolerance,
        max_iterations,
    ]
    return Table(_native.run("eigenvector", native_of(graph), values, device))


def katz(
    graph: Graph,
    *,
    alpha: float | None = None,
    weighted: bool = False,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    device: str = "auto",
) -> Table:
    """Rank the vertices by the walks that end at them.

    The scores have Euclidean length 1. Alpha must be below 1 over the greatest eigenvalue; if it is
    not, the error gives that bound. An iteration is a pass over the edges.

    Args:
        graph: The graph.
        alpha: What a walk counts for each of its edges. Default: 0.1.
        weighted: Count each edge by its weight.
        tolerance: Stop once the scores change by less than this share of their size. Default: 1e-8.
        max_iterations: Stop after N iterations at the latest. Default: 1000.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        alpha,
        weighted,
        tolerance,
        max_iterations,
    ]
    return Table(_native.run("katz", native_of(graph), values, device))


def hits(
    graph: Graph,
    *,
    weighted: bool = False,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    device: str = "auto",
) -> Table:
    """Score the vertices as hubs and as authorities.

    A good hub points to good authorities, and the other way round. Each column sums to 1. Where
    several answers fit, it gives the one that equal hubs lead to. An iteration is two passes over
    the edges.

    Args:
        graph: The graph.
        weighted: Count each edge by its weight.
        tolerance: Stop once the scores change by less than this share of their size. Default: 1e-8.
        max_iterations: Stop after N iterations at the latest. Default: 1000.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
        tolerance,
        max_iterations,
    ]
    return Table(_native.run("hits", native_of(graph), values, device))


def leiden(
    graph: Graph,
    *,
    weighted: bool = False,
    resolution: float | None = None,
    seed: int | None = None,
    device: str = "auto",
) -> Table:
    """Find connected communities of high modularity.

    Directions are ignored, and a loop adds two to a degree. A label is the least id in its
    community. A seed gives the same partition on any device and any number of threads; for that,
    the search rounds weights to a billionth of their sum. It takes some dozens of passes over the
    edges.

    Args:
        graph: The graph.
        weighted: Use the weights; two opposite arcs add up.
        resolution: More gives smaller communities. Default: 1.
        seed: Choose the order of the moves. Default: 0.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
        resolution,
        seed,
    ]
    return Table(_native.run("leiden", native_of(graph), values, device))


def louvain(
    graph: Graph,
    *,
    weighted: bool = False,
    resolution: float | None = None,
    seed: int | None = None,
    device: str = "auto",
) -> Table:
    """Find communities by Louvain's method.

    With the conventions of `leiden`. It is faster, and mostly finds a little less modularity. A
    community that ends up in pieces is split.

    Args:
        graph: The graph.
        weighted: Use the weights; two opposite arcs add up.
        resolution: More gives smaller communities. Default: 1.
        seed: Choose the order of the moves. Default: 0.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
        resolution,
        seed,
    ]
    return Table(_native.run("louvain", native_of(graph), values, device))


def communities(
    graph: Graph,
    *,
    iterations: int | None = None,
    device: str = "auto",
) -> Table:
    """Find communities by label propagation.

    As in LDBC Graphalytics: every vertex at once takes its neighbours' most frequent label, and the
    least among equals. A neighbour that is linked both ways counts twice, and loops are ignored. An
    iteration is a pass over the edges. Labels may swap for ever, and `leiden` mostly finds far
    better communities.

    Args:
        graph: The graph.
        iterations: Propagate the labels N times. Default: 10.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        iterations,
    ]
    return Table(_native.run("communities", native_of(graph), values, device))


def degrees(
    graph: Graph,
    *,
    weighted: bool = False,
    device: str = "auto",
) -> Table:
    """Count the edges at each vertex.

    A directed graph has an `out_degree` and an `in_degree`. In an undirected one a loop adds two.
    Sums of weights take one pass over the edges.

    Args:
        graph: The graph.
        weighted: Sum the weights instead.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        weighted,
    ]
    return Table(_native.run("degrees", native_of(graph), values, device))


def triangles(
    graph: Graph,
    *,
    rows: bool = False,
    device: str = "auto",
) -> Table:
    """Count the triangles, ignoring directions and loops.

    As SNAP counts them. Those at each vertex take about twice as long as the total, and are counted
    only if rows are asked for.

    Args:
        graph: The graph.
        rows: Also find a row for each vertex, which takes longer than the summary.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("triangles", native_of(graph), values, device, rows))


def components(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find the weakly connected components.

    A label is the least id in its component.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("components", native_of(graph), values, device))


def strong_components(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find the vertices that reach each other along the directions.

    A label is the least id in its component. It takes a few passes over the edges, and a few more
    each time that the longest chain of components doubles.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("strong-components", native_of(graph), values, device))


def clustering(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find the share of each vertex's neighbours that are linked.

    As in LDBC Graphalytics: the arcs among a vertex's neighbours, over those possible. An arc
    either way makes a neighbour, and loops are ignored. With fewer than two neighbours it is 0.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("clustering", native_of(graph), values, device))


def cores(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find each vertex's core number, ignoring directions and loops.

    It is the greatest k for which the vertex is in a subgraph whose degrees are all k or more.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("cores", native_of(graph), values, device))


def truss(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find each edge's truss number, ignoring directions and loops.

    It is the greatest k for which the edge is in a subgraph whose edges are each in k - 2 or more
    of its triangles. It takes many times as long as counting triangles.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("truss", native_of(graph), values, device))


def similarity(
    graph: Graph,
    *,
    measure: Literal["jaccard", "overlap", "cosine", "adamic-adar", "common-neighbours"]
    | None = None,
    pairs: Iterable[Sequence[Hashable]] | None = None,
    nearest: int | None = None,
    device: str = "auto",
) -> Table:
    """Compare vertices by the neighbours that they share.

    Directions and loops are ignored. Unless asked otherwise, it compares the two ends of each edge,
    once, which takes a few times as long as counting triangles. The nearest are among those with a
    common neighbour, and take time in proportion to the sum of the squared degrees.

    Args:
        graph: The graph.
        measure: What to make of the common neighbours. Default: jaccard.
        pairs: Compare the two vertices of each of these pairs. Default: the ends of each edge.
        nearest: Find the K most similar to each vertex.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = [
        measure,
        pairs,
        nearest,
    ]
    return Table(_native.run("similarity", native_of(graph), values, device))


def spanning_forest(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Find a minimum spanning forest, ignoring directions.

    Equal weights are ordered by their ids, so every device finds the same forest.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("spanning-forest", native_of(graph), values, device))


def topological_order(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Put the vertices in generations, so that every edge leads to a later one.

    A generation is the number of edges on the longest path that leads to the vertex. A cycle is an
    error that lists one, and a loop is a cycle. It takes one pass over the edges.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("topological-order", native_of(graph), values, device))


def colouring(
    graph: Graph,
    *,
    device: str = "auto",
) -> Table:
    """Colour the vertices so that no two neighbours share a colour.

    Greedy: by falling degree, and then by id, each vertex takes the least colour that is free, from
    0 on. Directions and loops are ignored. It takes a few passes over the edges, and need not find
    the fewest colours.

    Args:
        graph: The graph.
        device: "auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.
    """
    values: list[object] = []
    return Table(_native.run("colouring", native_of(graph), values, device))
