"""The ways into a graph, with cases from other libraries' reports of bugs."""

import copy
import pickle

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import semira
from semira import Graph

COLUMNS = {
    "note": ["x", "y", "z"],
    "payee": ["bo", "cy", "bo"],
    "payer": ["ann", "bo", "ann"],
    "amount": [20, 7, 5],
}
PAYMENTS = {("ann", "bo"): 25, ("bo", "cy"): 7}


def edges(graph):
    return graph.edges().to_dict()


def in_batches(columns):
    table = pa.table(columns)
    return pa.RecordBatchReader.from_batches(table.schema, iter(table.to_batches(max_chunksize=1)))


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pa.table,
        in_batches,
        dict,
        lambda columns: duckdb.from_arrow(pa.table(columns)),
        lambda columns: pl.DataFrame(columns).cast(
            {"payer": pl.Categorical, "payee": pl.Categorical}
        ),
        lambda columns: pd.DataFrame(columns, index=[7, 3, 9]).assign(odd=[object(), 1, "a"]),
    ],
)
def test_any_table(make):
    graph = Graph.from_edges(
        make(COLUMNS), source="payer", target="payee", weight="amount", merge="sum"
    )
    assert edges(graph) == PAYMENTS
    assert graph.merged_count == 1


def test_columns_are_found_as_in_a_file():
    assert edges(Graph.from_edges(pl.DataFrame(COLUMNS), merge="sum")) == PAYMENTS
    assert edges(Graph.from_edges(pd.DataFrame([[1, 2], [2, 3]], index=[8, 5]))) == {
        (1, 2): 1,
        (2, 3): 1,
    }
    assert edges(Graph.from_edges(pd.DataFrame([[1, 2, 9]]), source=1, target=0)) == {(2, 1): 1}
    with pytest.warns(semira.SemiraWarning, match="source= and target="):
        Graph.from_edges(pl.DataFrame({"a": [1], "b": [2], "c": [3]}))
    for make in (pd.DataFrame, pl.DataFrame, dict):
        with pytest.raises(ValueError, match="sender"):
            Graph.from_edges(make(COLUMNS), source="sender", target="payee")


def test_nullable_integers_and_a_null():
    large = 2**60 + 1
    frame = pd.DataFrame({"source": [1, large, None], "target": [2, 3, 4]}, dtype="Int64")
    assert edges(Graph.from_edges(frame[:2])) == {(1, 2): 1, (large, 3): 1}
    with pytest.raises(semira.DataError, match=r"row 3.*null.*skip_nulls=True"):
        Graph.from_edges(frame)
    assert Graph.from_edges(frame, skip_nulls=True).rows_skipped == 1
    with pytest.raises(semira.DataError, match="row"):
        Graph.from_arrays(frame["source"], frame["target"])


def test_categories_whose_codes_differ():
    frame = pd.DataFrame(
        {
            "source": pd.Categorical(["b", "c"], categories=["c", "unused", "b"]),
            "target": pd.Categorical(["a", "b"]),
        }
    )
    for graph in (Graph.from_edges(frame), Graph.from_arrays(frame["source"], frame["target"])):
        assert edges(graph) == {("b", "a"): 1, ("c", "b"): 1}
        assert graph.vertex_count == 3


def test_uint64_beside_int64():
    sources = np.array([2**64 - 1, 2**63 + 1], dtype=np.uint64)
    targets = np.array([2**63 - 1, 0], dtype=np.int64)
    pairs = list(zip(sources.tolist(), targets.tolist(), strict=True))
    frame = pd.DataFrame({"source": sources, "target": targets})
    for graph in (
        Graph.from_arrays(sources, targets),
        Graph.from_edges(frame),
        Graph.from_edges(pairs),
    ):
        assert set(edges(graph)) == set(pairs)
        assert semira.bfs(graph, 2**64 - 1)[2**63 - 1] == 1


def test_strided_and_reversed_arrays():
    numbers = np.arange(12, dtype=np.int32)
    graph = Graph.from_arrays(numbers[:6:2], numbers[::-4], numbers.astype(">f4")[1::4])
    assert edges(graph) == {(0, 11): 1.0, (2, 7): 5.0, (4, 3): 9.0}
    assert edges(Graph.from_edges(numbers.reshape(2, 6).T[::3, ::-1])) == {(6, 0): 1, (9, 3): 1}


def test_csr_that_is_unsorted_repeats_and_stores_a_zero():
    arrays = (np.array([5.0, 0.0, 2.0, 1.0]), np.array([2, 1, 2, 0]), np.array([0, 3, 3, 4, 4]))
    before = copy.deepcopy(arrays)
    array = scipy.sparse.csr_array(arrays, shape=(4, 4))
    graph = Graph.from_scipy(array)
    assert edges(graph) == {(0, 1): 0.0, (0, 2): 7.0, (2, 0): 1.0}
    assert graph.vertex_count == 4
    assert edges(Graph.from_scipy(array, directed=False)) == {(0, 1): 0.0, (0, 2): 1.0}
    assert semira.algebra.Matrix.from_scipy(array).entries()[2].tolist() == [0.0, 7.0, 1.0]
    for now, then in zip((array.data, array.indices, array.indptr), before, strict=True):
        assert np.array_equal(now, then)
    with pytest.raises(semira.InvalidArgumentError, match="square"):
        Graph.from_scipy(array[:3])


@pytest.mark.parametrize("ids", [[3, 70, 2**40, 9], ["a b", "", " c", "\n"]])
def test_a_pickle_keeps_lone_vertices_and_gaps(ids):
    graph = Graph.from_arrays(ids[:2], ids[1:3], [0.5, 2], vertices=ids[3:], directed=False)
    again = pickle.loads(pickle.dumps(graph))
    assert again.vertices().tolist() == sorted(ids)
    assert (edges(again), again.is_directed) == (edges(graph), False)


def test_pairs_from_any_iterable():
    assert edges(Graph.from_edges((k, k + 1) for k in range(2))) == {(0, 1): 1, (1, 2): 1}
    assert edges(Graph.from_edges({("a", "b", 0.5)})) == {("a", "b"): 0.5}
    assert edges(Graph.from_edges([(-1, (0, 1))], ids="text")) == {("-1", "(0, 1)"): 1}
    assert Graph.from_edges([]).vertex_count == 0


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([(1, 2), (3,)], "row 2"),
        (["ab"], "row 1"),
        ([(1, -2)], 'target -2 .* ids="text"'),
        ([(1, 2.5)], "2.5"),
        ([(1, 2**64)], str(2**64)),
        ([("a", 1)], "no string"),
        ([("a", "b"), (None, "b")], "row 2, the source is missing"),
        ([(1, 2, float("nan"))], "row 1, the weight"),
        ([(1, 2, "far")], "'far' is not a number"),
        ([(1, 2, 2**63)], "int64"),
    ],
)
def test_a_bad_row_is_named(rows, words):
    with pytest.raises(semira.DataError, match=words):
        Graph.from_edges(rows)


def test_networkx_graphs():
    theirs = nx.MultiGraph([("a", "b", {"weight": 2}), ("b", "a")])
    theirs.add_node("lone")
    graph = Graph.from_networkx(theirs, merge="sum")
    assert (edges(graph), graph.vertex_count, graph.is_directed) == ({("a", "b"): 3}, 3, False)
    grid = Graph.from_networkx(nx.grid_2d_graph(3, 3), ids="text")
    assert semira.bfs(grid, (0, 0))[2, 2] == 4
    with pytest.raises(semira.InvalidArgumentError, match="alike"):
        Graph.from_networkx(nx.Graph([(1, "1")]), ids="text")


def test_files(tmp_path):
    path = tmp_path / "trips.csv"
    path.write_text("km;b;a\n1,5;x;y\n")
    graph = semira.load(path, source="a", target=1, weight="km", directed=False)
    assert edges(graph) == {("x", "y"): 1.5}
    graph.write(tmp_path / "g.graphml")
    assert edges(semira.load(tmp_path / "g.graphml")) == edges(graph)
    with pytest.raises(FileNotFoundError, match=r"none\.csv"):
        semira.load(tmp_path / "none.csv")
    path.write_text("2 1\n3 --header\n")
    with pytest.raises(semira.DataError, match=r'"--header" .* pass ids="text"') as raised:
        semira.load(path)
    assert raised.value.line == 2
    with pytest.raises(semira.InvalidArgumentError, match="matrix_market"):
        semira.load(path, format="excel")


@pytest.mark.parametrize("directed", [True, False])
def test_each_edge_is_listed_once(directed):
    listed = [(1, 2, 5), (2, 2, 6), (2, 3, 7)]
    assert Graph.from_edges(listed, directed=directed).edges().to_polars().rows() == listed


def test_sides():
    graph = Graph.from_edges([(1, 1), (2, 1)], bipartite=True, directed=False)
    levels = semira.bfs(graph, ("source", 1))
    assert levels.to_dict() == {("source", 1): 0, ("target", 1): 1, ("source", 2): 2}
    assert levels.to_polars().columns == ["vertex", "side", "level"]


def test_derived_graphs():
    graph = Graph.from_edges([(1, 2, 5), (2, 1, 3), (2, 3, 1), (8, 9, 1)])
    assert (graph.neighbours(2), graph.predecessors(3), 9 in graph, graph.has_edge(3, 2)) == (
        [1, 3],
        [2],
        True,
        False,
    )
    assert edges(graph.reversed().subgraph([2, 3])) == {(3, 2): 1}
    assert edges(graph.largest_component().undirected("sum")) == {(1, 2): 8, (2, 3): 1}
    assert graph.within_hops(1, 1).vertices().tolist() == [1, 2]
    assert graph.k_core(2).vertex_count == 0
    edited = graph.edited(remove=[(1, 2), (2, 1), (2, 3)], add=[(9, 4, 0.5)])
    assert edges(edited) == {(8, 9): 1.0, (9, 4): 0.5}
    assert edges(graph.with_matrix(graph.weights().select(lambda amount: amount > 3))) == {
        (1, 2): 5
    }


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_pairs_is_read_by_its_rows(frame):
    graph = semira.load("karate")
    pairs = frame({"note": ["a", "b"], "target": [32, 34], "source": [1, 2]})
    assert semira.distances(graph, pairs=pairs).to_dict() == {(1, 32): 1, (2, 34): 2}
    edited = graph.edited(
        remove=frame({"a": [1, 1], "b": [2, 3]}), add=frame({"a": [50, 51, 52], "b": [60, 61, 62]})
    )
    assert edited.edge_count == 78 - 2 + 3
    assert edited.has_edge(51, 61)
    assert not edited.has_edge(1, 3)
    with pytest.raises(semira.DataError, match="pandas or Polars"):
        semira.distances(graph, pairs=pa.table({"source": [1, 2], "target": [32, 34]}))


def test_a_matrix_keeps_the_graphs_direction():
    graph = semira.load("karate")
    assert graph.with_matrix(graph.adjacency()).edge_count == 78
    assert graph.with_matrix(graph.adjacency(), directed=True).edge_count == 156
