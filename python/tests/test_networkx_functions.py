"""Every function of the back end against NetworkX's own, on seeded random graphs."""

import math
import random
import sys
from collections.abc import Iterator
from itertools import pairwise

import networkx as nx
import pytest
from networkx.utils.backends import _registered_algorithms
from scipy import sparse
from scipy.linalg import svdvals

from semira.nx._dispatch import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")

SEEDS = range(60)
WEIGHTS = {
    "none": lambda rng: None,
    "small": lambda rng: rng.randint(1, 3),
    "zeros": lambda rng: rng.randint(0, 2),
    "tenths": lambda rng: rng.randint(1, 4) / 10,
    "reals": lambda rng: rng.random() + 0.01,
    "mixed": lambda rng: rng.choice([None, 2, 0.5, 1.0]),
    "negative": lambda rng: rng.randint(-1, 9),
}


@pytest.fixture(autouse=True)
def on_the_named_device(named_device):
    with nx.config.backends.semira(device=named_device):
        yield


def random_graph(rng):
    """Nodes of several types in no order, and some of: directions, loops, parallel edges, cycles."""
    size = rng.choice([0, 1, 2, 5, 9, 9, 14, 14, 25, 40])
    spellings = [lambda i: i, lambda i: f"n{i}", lambda i: (i, "x"), lambda i: frozenset([i, -1])]
    nodes = [rng.choice(spellings)(i) for i in range(size)]
    rng.shuffle(nodes)
    graph = rng.choice([nx.Graph] * 4 + [nx.DiGraph] * 4 + [nx.MultiGraph, nx.MultiDiGraph])()
    graph.graph["name"] = "random"
    graph.add_nodes_from((node, {"tag": str(node)}) for node in nodes)
    rng.shuffle(nodes)
    shape = rng.choice(["any", "any", "loops", "ring", "ring", "acyclic", "tree"])
    if shape == "tree":
        pairs = [(rng.randrange(i), i) for i in range(1, size)]
    else:
        count = int(size * rng.choice([0.5, 1.5, 4]))
        pairs = [(rng.randrange(size), rng.randrange(size)) for _ in range(count)]
    if shape == "ring":
        pairs += [(i, (i + 1) % size) for i in range(size)]
    if shape == "acyclic":
        pairs = [sorted(pair) for pair in pairs]
    rng.shuffle(pairs)
    draw = rng.choice(list(WEIGHTS.values()))
    for u, v in pairs:
        if u != v or shape == "loops":
            weight = draw(rng)
            graph.add_edge(nodes[u], nodes[v], **({} if weight is None else {"weight": weight}))
    return graph


class Draw:
    """Random arguments for a graph."""

    def __init__(self, rng, graph):
        self.rng = rng
        self.graph = graph

    def of(self, *choices):
        return self.rng.choice(choices)

    def node(self):
        is_missing = len(self.graph) == 0 or self.rng.random() < 0.05
        return "missing" if is_missing else self.of(*self.graph)

    def nodes(self):
        return [self.node() for _ in range(3)]

    def nbunch(self):
        return self.of(None, None, self.node(), self.nodes())

    def pairs(self):
        return self.of(None, [(self.node(), self.node()) for _ in range(4)])

    def weight(self):
        return self.of("weight", "weight", None)

    def cutoff(self):
        return self.of(None, None, 0, 1, 2, 2.5)

    def values(self):
        nodes = self.rng.sample(list(self.graph), len(self.graph))
        return self.of(None, {node: self.rng.random() for node in nodes})

    def sample_size(self):
        return self.of(None, self.rng.randint(0, len(self.graph)))

    def flag(self):
        return self.of(True, False)

    def partition(self):
        parts = [set(), set(), set()]
        for node in self.graph:
            self.of(*parts).add(node)
        return self.of(parts, parts, parts, parts[1:])

    def ends(self):
        return self.of(None, self.node()), self.of(None, self.node())


def each(names, arguments):
    return dict.fromkeys(names.split(), arguments)


# For each function whose result is NetworkX's in every respect, its arguments after the graph.
EXACT = {
    **each(
        """complement connected_components core_number degree_centrality global_efficiency
        greedy_color has_cycle in_degree_centrality is_arborescence is_attracting_component
        is_bipartite is_branching is_connected is_directed_acyclic_graph is_forest
        is_strongly_connected is_tree is_weakly_connected isolates number_attracting_components
        number_connected_components number_of_isolates number_of_selfloops
        number_strongly_connected_components number_weakly_connected_components onion_layers
        out_degree_centrality overall_reciprocity reverse topological_generations topological_sort
        tournament_matrix transitivity weakly_connected_components negative_edge_cycle""",
        lambda d: [],
    ),
    **each("ancestors descendants is_isolate node_connected_component", lambda d: [d.node()]),
    **each("bfs_edges bfs_tree", lambda d: [d.node(), d.flag(), d.cutoff()]),
    **each(
        """bfs_predecessors bfs_successors single_source_shortest_path single_target_shortest_path
        single_source_shortest_path_length single_target_shortest_path_length""",
        lambda d: [d.node(), d.cutoff()],
    ),
    "generic_bfs_edges": lambda d: [d.node(), None, d.cutoff()],
    "bfs_layers": lambda d: [d.of(d.node(), d.nodes())],
    "descendants_at_distance": lambda d: [d.node(), d.of(0, 1, 2)],
    **each("all_pairs_shortest_path all_pairs_shortest_path_length", lambda d: [d.cutoff()]),
    **each(
        """bidirectional_shortest_path has_path dijkstra_path dijkstra_path_length
        bellman_ford_path_length""",
        lambda d: [d.node(), d.node()],
    ),
    **each(
        "all_pairs_dijkstra all_pairs_dijkstra_path all_pairs_dijkstra_path_length",
        lambda d: [d.cutoff(), d.weight()],
    ),
    **each(
        "single_source_dijkstra_path single_source_dijkstra_path_length",
        lambda d: [d.node(), d.cutoff(), d.weight()],
    ),
    **each(
        "multi_source_dijkstra_path multi_source_dijkstra_path_length",
        lambda d: [d.nodes(), d.cutoff()],
    ),
    "single_source_dijkstra": lambda d: [d.node(), d.of(None, d.node()), d.cutoff()],
    "multi_source_dijkstra": lambda d: [d.nodes(), d.of(None, d.node()), d.cutoff()],
    "shortest_path": lambda d: d.of(
        [*d.ends()], [d.node(), None, "weight"], [None, d.node(), "weight"]
    ),
    "shortest_path_length": lambda d: [*d.ends(), d.weight()],
    "is_negatively_weighted": lambda d: [d.of(None, (d.node(), d.node()), *d.graph.edges())],
    **each("average_shortest_path_length wiener_index", lambda d: [d.weight()]),
    "eccentricity": lambda d: [d.nbunch(), None, d.weight()],
    **each("center diameter periphery radius", lambda d: [None, False, d.weight()]),
    "betweenness_centrality": lambda d: [d.sample_size(), d.flag(), d.weight(), d.flag(), 7],
    "edge_betweenness_centrality": lambda d: [d.sample_size(), d.flag(), d.weight(), 7],
    "bipartite_betweenness_centrality": lambda d: [list(d.graph)[::2]],
    "closeness_centrality": lambda d: [d.of(None, None, d.node()), d.weight(), d.flag()],
    "harmonic_centrality": lambda d: [d.nbunch(), d.weight(), d.nbunch()],
    "pagerank": lambda d: [
        *(d.of(0.85, 0.5), d.values(), d.of(100, 100, 3), 1e-6),
        *(d.values(), d.weight(), d.values()),
    ],
    "eigenvector_centrality": lambda d: [d.of(100, 500), 1e-6, d.values(), d.weight()],
    "katz_centrality": lambda d: [
        *(d.of(0.02, 0.1), d.values() or 1.0, 200, 1e-6),
        *(d.values(), d.flag(), d.weight()),
    ],
    **each("triangles reciprocity", lambda d: [d.nbunch()]),
    "clustering": lambda d: [d.nbunch(), d.weight()],
    "average_clustering": lambda d: [d.of(None, d.nodes()), d.weight(), d.flag()],
    **each("k_core k_shell k_crust k_corona", lambda d: [d.of(None, 1, 2, 3)]),
    "k_truss": lambda d: [d.of(1, 2, 3, 4)],
    "modularity": lambda d: [d.partition(), d.weight(), d.of(1, 0.5)],
    **each(
        "jaccard_coefficient adamic_adar_index resource_allocation_index preferential_attachment",
        lambda d: [d.pairs()],
    ),
    **each(
        "minimum_spanning_edges maximum_spanning_edges",
        lambda d: ["kruskal", d.weight(), True, d.flag()],
    ),
    **each("minimum_spanning_tree maximum_spanning_tree", lambda d: [d.weight()]),
    "ego_graph": lambda d: [d.node(), d.of(1, 2), d.flag(), False, d.weight()],
    "biadjacency_matrix": lambda d: [list(d.graph)[::2], None, d.of(None, float), d.weight()],
}
# These may take another of several shortest paths, or list the nodes in another order.
WITH_TIES = {
    **each("all_pairs_bellman_ford_path all_pairs_bellman_ford_path_length", lambda d: []),
    **each(
        """single_source_bellman_ford single_source_bellman_ford_path
        single_source_bellman_ford_path_length""",
        lambda d: [d.node()],
    ),
    "bellman_ford_path": lambda d: [d.node(), d.node()],
    "shortest_path": lambda d: [*d.ends(), "weight", d.of("dijkstra", "bellman-ford")],
    "shortest_path_length": lambda d: [*d.ends(), "weight", "bellman-ford"],
}
TESTED_ALONE = {
    "from_biadjacency_matrix",
    "hits",
    "leiden_communities",
    "louvain_communities",
    "lowest_common_ancestor",
    "strongly_connected_components",
}


def spelt_out(value):
    """A result as nested lists, with its order and its types."""
    if isinstance(value, Iterator):
        return ["iterator", *map(spelt_out, value)]
    if isinstance(value, nx.Graph):
        parts = [value.graph, value._node, value._adj, getattr(value, "_pred", None)]
        return [type(value), *map(spelt_out, parts)]
    if sparse.issparse(value):
        return [type(value), str(value.dtype), value.nnz, spelt_out(value.toarray().tolist())]
    if isinstance(value, dict):
        return [type(value), *map(spelt_out, value.items())]
    if isinstance(value, list | tuple):
        return [type(value), *map(spelt_out, value)]
    return [type(value), value]


def is_alike(ours, theirs):
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(is_alike, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        both_nan = math.isnan(ours) and math.isnan(theirs)
        return both_nan or math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    return ours == theirs


def outcome(name, graph, arguments, backend_name, describe):
    try:
        result = public(name)(graph, *arguments, backend=backend_name)
        return ["result", describe(result)]
    except NotImplementedError:
        return None
    except nx.NetworkXException as error:
        return ["error", type(error), str(error)]
    except (ArithmeticError, LookupError, ValueError) as error:
        return ["error", type(error)]


def public(name):
    """The function with the decorators that refuse some kinds of graphs and make seeds."""
    registered = _registered_algorithms[name]
    return getattr(sys.modules[registered.__module__], registered.__name__)


def compare(name, draw_arguments, describe):
    answered = 0
    for seed in SEEDS:
        rng = random.Random(f"{name} {seed}")
        graph = random_graph(rng)
        for _ in range(2):
            arguments = draw_arguments(Draw(rng, graph))
            described = describe(graph)
            ours = outcome(name, graph, arguments, "semira", described)
            if ours is not None:
                theirs = outcome(name, graph, arguments, "networkx", described)
                assert is_alike(ours, theirs), (seed, graph, arguments, ours, theirs)
                answered += ours[0] == "result"
    assert answered >= len(SEEDS) // 6


def test_every_function_is_tested():
    assert {*EXACT, *WITH_TIES, *TESTED_ALONE} == set(FUNCTIONS)


@pytest.mark.parametrize("name", EXACT)
def test_the_result_is_networkxs(name):
    compare(name, EXACT[name], lambda graph: spelt_out)


def without_ties(graph, value):
    """Dictionaries are sorted, and a path becomes its ends and its length."""
    if isinstance(value, Iterator):
        return [[node, without_ties(graph, found)] for node, found in value]
    if isinstance(value, dict):
        return [[node, without_ties(graph, value[node])] for node in sorted(value, key=repr)]
    if isinstance(value, tuple):
        return [without_ties(graph, part) for part in value]
    if isinstance(value, list):
        edges = [graph[u][v] for u, v in pairwise(value)]
        choices = [edge.values() if graph.is_multigraph() else [edge] for edge in edges]
        length = sum(min(data.get("weight", 1) for data in choice) for choice in choices)
        return [value[0], value[-1], float(length)]
    assert type(value) in (int, float)
    return float(value)


@pytest.mark.parametrize("name", WITH_TIES)
def test_the_result_is_networkxs_but_for_ties(name):
    compare(name, WITH_TIES[name], lambda graph: lambda result: without_ties(graph, result))


def graphs(test):
    drawn = (random_graph(random.Random(seed)) for seed in range(150))
    return [graph for graph in drawn if test(graph)]


def test_strong_components_come_after_those_that_they_reach():
    for graph in graphs(nx.is_directed):
        ours = list(nx.strongly_connected_components(graph, backend="semira"))
        theirs = list(nx.strongly_connected_components(graph))
        assert len(ours) == len(theirs)
        assert all(type(part) is set and part in theirs for part in ours)
        index = {node: number for number, part in enumerate(ours) for node in part}
        assert all(index[u] >= index[v] for u, v in graph.edges())


def test_a_lowest_common_ancestor_has_no_child_that_is_one():
    for graph in graphs(nx.is_directed_acyclic_graph):
        for u, v in pairwise(graph):
            found = nx.lowest_common_ancestor(graph, u, v, "none", backend="semira")
            common = (nx.ancestors(graph, u) | {u}) & (nx.ancestors(graph, v) | {v})
            lowest = [node for node in common if common.isdisjoint(graph[node])]
            assert found in (lowest or ["none"])


def test_hits_is_networkxs_where_one_answer_fits():
    for graph in graphs(lambda graph: len(graph) > 2 and not nx.is_negatively_weighted(graph)):
        values = svdvals(nx.to_numpy_array(graph))
        if values[1] < 0.99 * values[0]:
            ours = nx.hits(graph, tol=1e-14, backend="semira")
            assert is_alike(spelt_out(ours), spelt_out(nx.hits(graph, tol=1e-14)))


@pytest.mark.parametrize("name", ["louvain_communities", "leiden_communities"])
@pytest.mark.parametrize("weight", ["weight", None])
def test_communities_are_seeded_and_as_good_as_networkxs(name, weight):
    search = getattr(nx.community, name)
    shortfalls = []
    for graph in graphs(lambda graph: not graph.is_directed()):
        if nx.is_negatively_weighted(graph) or graph.size(weight) == 0:
            continue
        ours = search(graph, weight, seed=1, backend="semira")
        assert ours == search(graph, weight, seed=1, backend="semira")
        assert type(ours) is list and all(type(part) is set for part in ours)
        theirs = nx.community.louvain_communities(graph, weight, seed=1)
        scores = [nx.community.modularity(graph, parts, weight) for parts in (theirs, ours)]
        shortfalls.append(scores[0] - scores[1])
    assert sum(shortfalls) / len(shortfalls) < 0.01


def test_a_graph_of_a_biadjacency_matrix_is_networkxs():
    for seed in range(10):
        array = sparse.random_array((seed + 1, 7), density=0.3, format="csr", rng=seed)
        ours = nx.bipartite.from_biadjacency_matrix(array, backend="semira")
        assert spelt_out(ours) == spelt_out(nx.bipartite.from_biadjacency_matrix(array))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("weights", ["small", "zeros", "tenths"])
def test_ties_fall_as_in_networkx_on_a_graph_with_hubs(kind, weights):
    """The engine gives the rows of a large, skewed graph an order of its own."""
    rng = random.Random(1)
    edges = list(nx.barabasi_albert_graph(6000, 3, seed=1).to_directed().edges)
    rng.shuffle(edges)
    graph = kind()
    graph.add_weighted_edges_from((u, v, WEIGHTS[weights](rng)) for u, v in edges[:30000])
    for name, arguments in [
        ("single_source_dijkstra", [5]),
        ("single_target_shortest_path", [5]),
        ("betweenness_centrality", [3, True, None, True, 1]),
        ("pagerank", []),
    ]:
        ours = outcome(name, graph, arguments, "semira", spelt_out)
        assert ours[0] == "result"
        assert is_alike(ours, outcome(name, graph, arguments, "networkx", spelt_out)), name
