"""Every algorithm's function, and what can be done with its answer."""

import gc
import inspect
import io
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import semira
from semira import Graph, _algorithms

KARATE = semira.load("karate")
# Beyond the graph, for Python and for the command.
ARGUMENTS = {"distances": ({"sources": [1, 5]}, ["--sources", "list.txt"])}


def test_the_functions_are_those_of_the_engines_list():
    script = runpy.run_path(str(Path(__file__).parents[1] / "write_algorithms.py"))
    assert inspect.getsource(_algorithms) == script["source"](), "run write_algorithms.py"


@pytest.mark.filterwarnings("ignore:the labels still change")
@pytest.mark.parametrize("name", _algorithms.__all__)
def test_a_function_gives_the_commands_rows(name, tmp_path, named_device):
    path = tmp_path / "g.semira"
    graph = Graph.from_edges(KARATE.edges().keys()) if name == "topological_order" else KARATE
    graph.write(path)
    (tmp_path / "list.txt").write_text("1\n5\n")
    options, flags = ARGUMENTS.get(name, ({}, []))
    function = getattr(semira, name)
    rows = {"rows": True} if "rows" in inspect.signature(function).parameters else {}
    call = [sys.executable, "-m", "semira", name.replace("_", "-"), path, *flags, "--output", "-"]
    printed = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, check=True)
    found = function(graph, **options, **rows, device=named_device).to_pandas()
    pd.testing.assert_frame_equal(
        found, pd.read_csv(io.StringIO(printed.stdout)), check_dtype=False
    )


def test_a_device_gives_the_cpus_answers(device):
    graph = semira.load("kron:10")
    steps = ["pagerank", "cores", "leiden:resolution=2", "strong_components", "bfs:max_depth=2"]
    found = semira.run(graph, *steps, device=device)
    assert (found.device == "cpu") == (device == "cpu")
    pd.testing.assert_frame_equal(
        found.to_pandas(), semira.run(graph, *steps, device="cpu").to_pandas()
    )


def test_a_table_looks_up_by_id():
    graph = Graph.from_edges([("ann", "bo"), ("bo", "cy"), ("dee", "ann")])
    levels = semira.bfs(graph, "ann", target="cy")
    assert (levels["cy"], levels["dee"], levels.get("dee", -1), levels.get("zed")) == (
        2,
        None,
        -1,
        None,
    )
    assert levels.summary["path"] == ["ann", "bo", "cy"]
    assert levels.to_dict() == {"ann": 0, "bo": 1, "cy": 2}
    assert levels.to_numpy().tolist() == [0, 1, 2, None]
    assert str(levels.to_pandas()["level"].dtype) == "UInt32"
    assert levels.top(2).items() == [("cy", 2), ("bo", 1)]
    assert (levels.top(2)["bo"], "ann" in levels.top(2)) == (1, False)
    with pytest.raises(KeyError, match="zed") as raised:
        levels["zed"]
    assert raised.value.vertex == "zed"

    tree = semira.bfs(graph, ["bo", "dee"], parents=True, reached=True)
    assert tree["ann"] == {"level": 1, "parent": "dee"}
    assert tree.select("parent").to_dict() == {"ann": "dee", "cy": "bo"}
    assert semira.truss(KARATE)[2, 1] == 5
    assert semira.components(graph).top(1).items() == [("ann", 4)]
    assert semira.distances(graph, pairs=[("ann", "cy"), ("cy", "ann")]).values() == [2, None]
    assert len(semira.pagerank(KARATE, each_source=[1, 2], top=3)) == 6
    assert (semira.triangles(KARATE).summary, len(semira.triangles(KARATE))) == (
        {"triangles": 45},
        0,
    )


def test_numbers_are_lent_and_outlive_their_table():
    ranks = semira.pagerank(KARATE)
    array = ranks.to_numpy()
    arrow = pa.table(ranks)
    frame = pl.DataFrame(ranks)
    address = array.__array_interface__["data"][0]
    assert arrow["rank"].chunk(0).buffers()[1].address == address
    assert frame["rank"].to_numpy().__array_interface__["data"][0] == address
    assert not array.flags.writeable
    expected = array.tolist()
    del ranks, array
    gc.collect()
    semira.katz(KARATE)
    assert arrow["rank"].to_pylist() == frame["rank"].to_list() == expected
    assert np.asarray(semira.pagerank(KARATE)).tolist() == expected


def test_a_label_stays_text_when_it_is_shown():
    table = semira.degrees(Graph.from_edges([("<b>x</b>", "\x1b[31m")], directed=False))
    assert "&lt;b&gt;x" in table._repr_html_()
    assert "<b>" not in table._repr_html_()
    assert "\x1b" not in repr(table)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: semira.bfs(KARATE, 99), semira.UnknownVertexError, "99"),
        (lambda: semira.bfs(KARATE, []), semira.InvalidArgumentError, "empty"),
        (lambda: semira.bfs(KARATE, max_depth=-1), semira.InvalidArgumentError, "-1"),
        (lambda: semira.pagerank(KARATE, damping="high"), semira.InvalidArgumentError, "damping"),
        (lambda: semira.pagerank(KARATE, device="cuda"), semira.InvalidArgumentError, "cuda"),
        (lambda: semira.pagerank(KARATE, device="opencl:99"), semira.DeviceError, "opencl:99"),
        (lambda: semira.pagerank([(1, 2)]), TypeError, "from_edges"),
        (lambda: semira.run(KARATE, "pagerang"), semira.InvalidArgumentError, "pagerank"),
        (
            lambda: semira.sssp(Graph.from_edges([(1, 1, -1)]), 1),
            semira.NegativeCycleError,
            "cycle",
        ),
        (
            lambda: semira.topological_order(Graph.from_edges([(1, 2), (2, 1)])),
            semira.CycleError,
            "->",
        ),
        (lambda: semira.hits(KARATE).to_numpy(), semira.InvalidArgumentError, "authority"),
    ],
)
def test_errors_are_typed(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_doubtful_answer_warns_at_the_callers_line():
    with pytest.warns(semira.SemiraWarning) as warnings:
        assert not semira.pagerank(KARATE, max_iterations=1).summary["converged"]
    assert warnings[0].filename == __file__
