"""Times NetworkX's calls with and without the back end, and checks that the results agree.

    python python/benchmarks/networkx_calls.py email-Enron.txt.gz

The first part has the bars for large calls. The second turns the back end on by priority, and lists
each call of over a millisecond that it slows by more than a tenth.
"""

import argparse
import gc
import math
import random
import sys
import time
from collections.abc import Iterator
from functools import partial

import networkx as nx

ALLOWED_COST = 1.1
SHORTEST_CALL = 1e-3
# Times are the least of several runs. A call that seems too slow gets more, since noise only adds.
RUNS = 3
RUNS_IN_DOUBT = 15


def timed(call, graph, priority, prepare=None):
    graph.__networkx_cache__.clear()
    if prepare is not None:
        prepare(graph)
    gc.disable()
    with nx.config.backend_priority(algos=priority):
        start = time.perf_counter()
        result = call(graph)
        if isinstance(result, Iterator):
            result = list(result)
        seconds = time.perf_counter() - start
    gc.enable()
    return seconds, result


def agree(ours, theirs):
    if isinstance(theirs, nx.Graph):
        return nx.utils.graphs_equal(ours, theirs)
    if isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(agree(ours[key], theirs[key]) for key in ours)
    if isinstance(theirs, list | tuple) and ours != theirs:
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-9)
    return ours == theirs


def as_modular(graph, ours, theirs):
    score = partial(nx.community.modularity, graph, backend="networkx")
    return score(ours) > score(theirs) - 0.02


def check(is_right, name):
    if not is_right:
        sys.exit(f"{name}: the results differ")


def weighted(graph):
    rng = random.Random(1)
    for _, _, data in graph.edges(data=True):
        data["weight"] = rng.randint(1, 100)
    return graph


def large_calls(enron_path):
    """Whether each meets its bar."""
    million = weighted(nx.gnm_random_graph(100_000, 1_000_000, seed=1))
    enron = nx.read_edgelist(enron_path, nodetype=int)
    betweenness = partial(nx.betweenness_centrality, k=100, seed=1)
    louvain = partial(nx.community.louvain_communities, seed=1)
    convert = partial(nx.pagerank, backend="semira")
    rows = [
        ("pagerank, with the conversion", nx.pagerank, million, None, agree, 0.3),
        ("pagerank, once converted", nx.pagerank, million, convert, agree, 0.02),
        ("betweenness_centrality, k=100", betweenness, enron, None, agree, 0.05),
        ("louvain_communities", louvain, enron, None, partial(as_modular, enron), 0.05),
    ]
    for name, call, graph, prepare, verify, bar in rows:
        base, theirs = timed(call, graph, [])
        runs = [timed(call, graph, ["semira"], prepare) for _ in range(RUNS)]
        check(all(verify(ours, theirs) for _, ours in runs), name)
        best = min(seconds for seconds, _ in runs)
        print(f"{name:32} {base:7.3f} s {best:7.3f} s  ratio {best / base:.3f}  bar {bar}")
        yield best <= bar * base


def first(graph):
    return next(iter(graph))


def last(graph):
    return next(reversed(graph._node))


def from_first(function):
    return lambda graph: function(graph, first(graph))


def named(*functions, wrap=lambda function: function):
    return {function.__name__: wrap(function) for function in functions}


ONE_PASS = {
    **named(nx.pagerank, nx.degree_centrality, nx.number_of_isolates, nx.is_bipartite),
    **named(nx.clustering, nx.transitivity, nx.core_number, nx.is_forest, nx.k_core),
    **named(nx.is_negatively_weighted, nx.negative_edge_cycle, nx.number_of_selfloops),
    **named(nx.descendants, nx.bfs_edges, nx.single_source_shortest_path_length, wrap=from_first),
    **named(nx.single_source_dijkstra_path_length, wrap=from_first),
    **named(nx.single_source_bellman_ford_path_length, wrap=from_first),
    "has_path": lambda graph: nx.has_path(graph, first(graph), last(graph)),
    "katz_centrality": partial(nx.katz_centrality, alpha=0.005),
    "betweenness, k=20": partial(nx.betweenness_centrality, k=20, seed=1),
}
UNDIRECTED = {
    **named(nx.connected_components, nx.triangles, nx.minimum_spanning_tree, nx.greedy_color),
    **named(nx.onion_layers),
    "k_truss": partial(nx.k_truss, k=3),
    "jaccard_coefficient": lambda graph: nx.jaccard_coefficient(graph, graph.edges),
}
DIRECTED = {
    **named(nx.number_strongly_connected_components, nx.weakly_connected_components),
    **named(nx.is_directed_acyclic_graph, nx.overall_reciprocity, nx.reciprocity),
    "strongly_connected_components": lambda graph: set(
        map(frozenset, nx.strongly_connected_components(graph))
    ),
}
ALL_PAIRS = {
    **named(nx.betweenness_centrality, nx.edge_betweenness_centrality, nx.closeness_centrality),
    **named(nx.harmonic_centrality, nx.all_pairs_shortest_path_length, nx.wiener_index),
    **named(nx.all_pairs_dijkstra_path_length),
}
MAX_NODES_FOR_ALL_PAIRS = 400


def shapes(size):
    side = math.isqrt(size)
    yield "path", nx.path_graph(size)
    yield "grid", nx.grid_2d_graph(side, side)
    yield "hubs", nx.barabasi_albert_graph(size, 4, seed=1)
    yield "directed", nx.gnm_random_graph(size, 5 * size, seed=1, directed=True)
    yield "directed path", nx.path_graph(size, nx.DiGraph)


def convert_fully(graph):
    nx.single_source_dijkstra_path_length(graph, first(graph), backend="semira")


def cost_of(name, call, graph, prepare):
    """NetworkX's time, and the ratio of ours to it."""
    base = ours = math.inf
    for run in range(RUNS_IN_DOUBT):
        if run > 0 and (ours <= ALLOWED_COST * base or base < SHORTEST_CALL):
            break
        # Both sides follow the same earlier call, which leaves the processor's caches cold.
        seconds, expected = timed(call, graph, [], prepare)
        base = min(base, seconds)
        seconds, result = timed(call, graph, ["semira"], prepare)
        ours = min(ours, seconds)
        check(agree(result, expected), name)
    return base, ours / base


def costs(sizes):
    """Whether each call of over a millisecond keeps to the allowed cost."""
    ratios = []
    for size in sizes:
        for shape, graph in shapes(size):
            weighted(graph)
            calls = ONE_PASS | (DIRECTED if graph.is_directed() else UNDIRECTED)
            if size <= MAX_NODES_FOR_ALL_PAIRS:
                calls |= ALL_PAIRS
            for name, call in calls.items():
                for state, prepare in ("new", None), ("converted", convert_fully):
                    base, ratio = cost_of(name, call, graph, prepare)
                    if base >= SHORTEST_CALL:
                        ratios.append(ratio)
                        if ratio > ALLOWED_COST:
                            where = f"{shape}, {size} nodes, {state}"
                            print(f"{name} ({where}): {ratio:.2f} of {base * 1e3:.1f} ms")
    too_slow = sum(ratio > ALLOWED_COST for ratio in ratios)
    print(
        f"{too_slow} of {len(ratios)} calls cost over a tenth; the worst ratio is {max(ratios):.2f}"
    )
    return too_slow == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("enron", help="the path of SNAP's email-Enron")
    parser.add_argument("--only", choices=["bars", "costs"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[120, 400, 2500, 25000])
    options = parser.parse_args()
    nx.config.warnings_to_ignore.add("cache")
    # Neither side pays for its imports.
    for backend in "networkx", "semira":
        nx.pagerank(nx.karate_club_graph(), backend=backend)
    met = []
    if options.only != "costs":
        met += large_calls(options.enron)
    if options.only != "bars":
        met.append(costs(options.sizes))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
