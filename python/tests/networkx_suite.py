"""Runs NetworkX's own tests on the back end, and counts those that reach it.

With the fallback on, a test may pass without us. So a test counts only if one of our functions has
answered in it. Arguments go to pytest, in place of the whole suite and of the least count.
"""

import contextlib
import functools
import os
import sys
import tempfile
from collections import Counter

import pytest

MIN_TESTS_REACHED = 1000
MAX_EXPECTED_FAILURES = 25

RANDOM_MOVES = "random: it expects the partition that NetworkX's own order of moves gives"
TIED_PATHS = "tie: it expects one of several shortest paths between two nodes"
TIED_COMPONENTS = "tie: it expects one order of strong components that do not reach each other"

# By the ends of their ids. Each expects one of several right answers.
EXPECTED_FAILURES = {
    "test_louvain.py::test_karate_club_partition": RANDOM_MOVES,
    "test_louvain.py::test_undirected_selfloops": RANDOM_MOVES,
    "test_louvain.py::test_none_weight_param": RANDOM_MOVES,
    "TestMinimumCycleBasis::test_weighted_diamond": TIED_PATHS,
    "TestMinimumCycleBasis::test_gh6787_and_edge_attribute_names": TIED_PATHS,
    "test_text.py::test_write_network_text_within_forest_glyph": TIED_COMPONENTS,
    "test_text.py::test_generate_network_text_overspecified_sources": TIED_COMPONENTS,
    "test_text.py::test_write_network_text_iterative_add_directed_edges": TIED_COMPONENTS,
    "test_text.py::test_write_network_text_graph_max_depth": TIED_COMPONENTS,
}


class Counting:
    """A plugin for pytest."""

    def __init__(self):
        self.functions = Counter()
        self.reached = set()
        self.passed = set()
        self.expected_failures = {}
        self.current = None

    def counted(self, name, function):
        def note():
            self.functions[name] += 1
            self.reached.add(self.current)

        @functools.wraps(function.compute)
        def call(*args, **kwargs):
            try:
                result = function(*args, **kwargs)
            except NotImplementedError:
                raise
            except Exception:
                note()
                raise
            note()
            return result

        return call

    def pytest_collection_modifyitems(self, items):
        from semira.nx import backend
        from semira.nx._dispatch import FUNCTIONS

        for name, function in FUNCTIONS.items():
            setattr(backend, name, self.counted(name, function))
        for item in items:
            for ending, reason in EXPECTED_FAILURES.items():
                if item.nodeid.endswith(ending):
                    item.add_marker(pytest.mark.xfail(reason=reason))

    def pytest_runtest_logstart(self, nodeid):
        self.current = nodeid

    def pytest_runtest_logreport(self, report):
        if hasattr(report, "wasxfail") and report.skipped:
            self.expected_failures[report.nodeid] = report.wasxfail
        elif report.when == "call" and report.passed:
            self.passed.add(report.nodeid)


def main(arguments):
    os.environ.update(NETWORKX_TEST_BACKEND="semira", NETWORKX_FALLBACK_TO_NX="True")
    counting = Counting()
    # NetworkX's tests write files, and this project's settings for pytest are not theirs.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        import networkx

        root = os.path.dirname(networkx.__file__)
        options = ["-q", "-p", "no:cacheprovider", "-c", os.devnull, "--rootdir", root]
        options += ["--confcutdir", root, "--disable-warnings"]
        status = pytest.main([*options, "--pyargs", *(arguments or ["networkx"])], [counting])

    reached = len(counting.reached & counting.passed)
    print(f"{reached} passing tests reached semira, in {len(counting.functions)} of its functions")
    print(f"{len(counting.expected_failures)} expected failures")
    for test, reason in counting.expected_failures.items():
        print(f"  {test}: {reason}")
    is_enough = bool(arguments) or reached >= MIN_TESTS_REACHED
    has_few_failures = len(counting.expected_failures) <= MAX_EXPECTED_FAILURES
    return int(status) or int(not (is_enough and has_few_failures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
