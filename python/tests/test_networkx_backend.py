"""How the back end is found, what it declines, and what it keeps."""

import copy
import inspect
import multiprocessing
import os
import pickle
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import pytest
from networkx.utils.backends import _registered_algorithms

import _semira_networkx
from semira import _native
from semira.nx import backend
from semira.nx._dispatch import FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")


@pytest.fixture
def conversions(monkeypatch):
    """The weight of each conversion that is made."""
    made = []
    convert = _native.from_adjacency

    def counted(adjacency, is_directed, weight, default):
        made.append(weight)
        return convert(adjacency, is_directed, weight, default)

    monkeypatch.setattr(_native, "from_adjacency", counted)
    return made


@pytest.fixture
def priority():
    with nx.config.backend_priority(algos=["semira"]):
        yield


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


def test_networkx_is_told_of_every_function():
    assert sorted(FUNCTIONS) == list(_semira_networkx.FUNCTIONS)
    assert len(FUNCTIONS) >= 90


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_parameters_are_networkxs(name):
    theirs = inspect.signature(_registered_algorithms[name].orig_func).parameters
    assert [*FUNCTIONS[name].defaults.items()] == [(p.name, p.default) for p in theirs.values()]


def test_importing_networkx_loads_neither_semira_nor_numpy():
    code = "import sys, networkx; print({'semira', 'numpy'} & set(sys.modules))"
    assert run_python(code) == "set()"


def test_the_environment_turns_it_on():
    code = (
        "import networkx as nx; G = nx.gnm_random_graph(1000, 9000, seed=1); nx.pagerank(G);"
        "print(bool(G.__networkx_cache__['backends']['semira']))"
    )
    assert run_python(code, NETWORKX_BACKEND_PRIORITY="semira") == "True"


def test_a_graph_is_converted_once(conversions):
    graph = nx.karate_club_graph()
    nx.pagerank(graph, backend="semira")
    nx.core_number(graph, backend="semira")
    nx.minimum_spanning_tree(graph, backend="semira")
    nx.single_source_dijkstra(graph, 0, backend="semira")
    assert conversions == ["weight"]


def test_networkx_warns_whenever_an_earlier_conversion_is_used():
    graph = nx.karate_club_graph()
    nx.pagerank(graph, backend="semira")
    with pytest.warns(UserWarning, match="cache"):
        nx.minimum_spanning_tree(graph, backend="semira")


def test_without_the_cache_each_call_converts(conversions):
    graph = nx.karate_club_graph()
    with nx.config(cache_converted_graphs=False):
        nx.pagerank(graph, backend="semira")
        nx.pagerank(graph, backend="semira")
    assert len(conversions) == 2


def test_a_change_is_seen_in_the_graph_and_in_its_views():
    graph = nx.path_graph(5)
    view = graph.subgraph([0, 1, 3])
    assert not nx.is_connected(view, backend="semira")
    assert nx.is_tree(graph, backend="semira")
    graph.add_edge(1, 3)
    assert nx.is_connected(view, backend="semira")
    assert not nx.is_tree(graph, backend="semira")


def test_a_pickle_or_a_copy_leaves_the_conversion_behind(conversions):
    graph = nx.karate_club_graph()
    ranks = nx.pagerank(graph, backend="semira")
    for other in pickle.loads(pickle.dumps(graph)), copy.deepcopy(graph):
        assert nx.pagerank(other, backend="semira") == pytest.approx(ranks)
    assert len(conversions) == 3


class Complemented(nx.Graph):
    def neighbors(self, n):
        return nx.non_neighbors(self, n)


@pytest.mark.parametrize(
    ("name", "graph", "arguments", "reason"),
    [
        ("triangles", nx.MultiGraph(), {}, "multigraph"),
        ("pagerank", nx.Graph(), {"weight": len}, "function"),
        ("is_connected", Complemented(), {}, "class"),
        ("bfs_edges", nx.Graph(), {"source": 0, "sort_neighbors": sorted}, "sort_neighbors"),
        ("louvain_communities", nx.DiGraph(), {}, "directed"),
        ("minimum_spanning_tree", nx.Graph(), {"algorithm": "prim"}, "Kruskal"),
    ],
)
def test_can_run_gives_a_reason(name, graph, arguments, reason):
    assert reason in backend.can_run(name, (graph,), arguments)


@pytest.mark.parametrize(
    "weight", [Fraction(1, 3), None, "1", 2**70, 2**62, -1, float("nan"), float("inf")]
)
def test_an_unfit_weight_is_declined_before_a_generator_starts(weight):
    graph = nx.Graph([(0, 1, {"weight": weight})])
    with pytest.raises(NotImplementedError):
        nx.all_pairs_dijkstra(graph, backend="semira")


def test_networkx_takes_over_what_the_conversion_refuses(priority):
    graph = nx.gnm_random_graph(500, 5000, seed=1)
    nx.set_edge_attributes(graph, Fraction(1, 3), "weight")
    assert backend.should_run("pagerank", (graph,), {}) is True
    assert nx.pagerank(graph) == nx.pagerank(graph, backend="networkx")


def test_light_calls_wait_for_a_conversion(priority, conversions):
    graph = nx.gnm_random_graph(20000, 60000, seed=1)
    nx.is_connected(graph)
    nx.shortest_path(graph, 0, 1)
    nx.pagerank(nx.karate_club_graph())
    assert conversions == []
    nx.pagerank(graph)
    assert backend.should_run("is_connected", (graph,), {}) is True
    assert backend.should_run("descendants", (graph, 0), {}) is True


def test_narrow_searches_stay_with_networkx():
    graph = nx.path_graph(20000)
    nx.single_source_shortest_path_length(graph, 0, 1, backend="semira")
    assert "few nodes" in backend.should_run("single_source_shortest_path", (graph, 0), {})
    assert "few nodes" in backend.should_run("all_pairs_shortest_path", (graph,), {})


def test_dijkstra_from_every_node_runs_where_it_reaches_much():
    def verdict(graph):
        return backend.should_run("all_pairs_dijkstra_path", (graph,), {})

    assert verdict(nx.path_graph(200)) is True
    assert "small" in verdict(nx.path_graph(20))
    assert "reach little" in verdict(nx.balanced_tree(2, 8, nx.DiGraph))


def test_dijkstra_from_every_node_keeps_the_order_over_several_batches():
    graph = nx.gnm_random_graph(300, 1200, seed=1, directed=True)
    for number, (_, _, data) in enumerate(graph.edges(data=True)):
        data["weight"] = number % 3

    def in_order(name):
        found = nx.all_pairs_dijkstra_path(graph, backend=name)
        return [(source, list(paths.items())) for source, paths in found]

    assert in_order("semira") == in_order("networkx")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_should_run_answers_for_any_function(name):
    graph = nx.gnm_random_graph(2500, 5000, seed=1)
    nx.single_source_dijkstra(graph, 0, backend="semira")
    required = {
        parameter: graph if parameter == "G" else 0
        for parameter, default in FUNCTIONS[name].defaults.items()
        if default is inspect.Parameter.empty
    }
    answer = backend.should_run(name, (), required)
    assert answer is True or (isinstance(answer, str) and answer)


def test_a_device_that_is_named_is_used_or_refused():
    with nx.config.backends.semira(device="opencl:99"), pytest.raises(RuntimeError):
        nx.pagerank(nx.karate_club_graph(), backend="semira")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_networkx_takes_over_in_a_forked_child(priority):
    graph = nx.gnm_random_graph(500, 5000, seed=1)
    cores = nx.core_number(graph)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(nx.core_number, [graph]).get(timeout=60) == cores
