"""The algebra, against NumPy and plain loops."""

import math
import runpy
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import semira
from semira import algebra
from semira.algebra import Dense, Matrix, Max, Min, Monoid, Plus, Semiring, Vector

EXAMPLES = Path(__file__).parents[1] / "examples"
DTYPES = [np.bool_, np.uint32, np.int64, np.uint64, np.float32, np.float64]
SIZE = 150


def as_dict(sparse):
    *places, values = (array.tolist() for array in sparse.entries())
    keys = places[0] if len(places) == 1 else zip(*places, strict=True)
    return dict(zip(keys, values, strict=True))


def random_values(rng, count, dtype):
    least = -9 if np.dtype(dtype).kind in "if" else 0
    return rng.integers(least, 2 if dtype is np.bool_ else 10, count).astype(dtype)


def random_vector(seed, dtype, device, share=0.6):
    rng = np.random.default_rng(seed)
    indices = np.flatnonzero(rng.random(SIZE) < share)
    return Vector.from_entries(
        SIZE, indices, random_values(rng, len(indices), dtype), device=device
    )


def random_matrix(seed, dtype, device):
    """Its rows and columns range from empty to nearly full."""
    rng = np.random.default_rng(seed)
    rows, columns = np.nonzero(rng.random((SIZE, SIZE)) < np.outer(*rng.random((2, SIZE)) ** 2))
    return Matrix.from_entries(
        (SIZE, SIZE), rows, columns, random_values(rng, len(rows), dtype), device=device
    )


# Each takes two values, and the module that has `where` and `minimum`.
FORMULAS = [
    lambda a, b, _: a * b + 3,
    lambda a, b, _: 2.5 - a / (abs(b) + 1),
    lambda a, b, own: own.where((a < b) | ~(b != 1), a, 7),
    lambda a, b, own: own.minimum(a, b) >= own.maximum(a, 1),
    lambda a, b, _: (a.astype(int) // (b.astype(int) * 2 - 5)) * 100 + a.astype(int) % -4,
    lambda a, b, _: (abs(a).astype(np.uint64) << 40 >> 3) ^ 5,
    lambda a, b, _: np.float32(2) * (a + 0.0) ** 2,
]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("left", DTYPES)
@pytest.mark.parametrize("right", [np.uint32, np.int64, np.float32])
def test_a_lambda_computes_what_numpy_does(formula, left, right):
    rng = np.random.default_rng(1)
    a, b = random_values(rng, SIZE, left), random_values(rng, SIZE, right)
    expected = formula(a, b, np)
    for share in (slice(None), slice(None, None, 2)):
        first = Vector.from_entries(SIZE, np.arange(SIZE)[share], a[share])
        first = Vector.from_numpy(a) if share.step is None else first
        found = first.intersect(Vector.from_numpy(b), lambda x, y: formula(x, y, algebra))
        assert found.dtype == expected.dtype
        np.testing.assert_allclose(found.entries()[1], expected[share], rtol=1e-6)


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_device_computes_the_same(formula, device):
    results = [
        random_vector(1, np.int64, on).intersect(
            random_vector(2, float, on), lambda a, b: formula(a, b, algebra)
        )
        for on in ("cpu", device)
    ]
    assert as_dict(results[0]) == as_dict(results[1])


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: max(0, x), r"where\(test, a, b\)"),
        (lambda x: min(x, 1), "minimum"),
        (lambda x: 0 < x < 2, "&"),
        (math.sqrt, r"x\.sqrt\(\)"),
        (lambda x: x > 0 & x, "brackets"),
        (lambda x: None, "None"),
    ],
)
def test_what_cannot_be_traced_says_what_to_write(function, words):
    with pytest.raises(TypeError, match=words):
        Vector.full(3, 1.0).map(function)


def test_what_does_not_fit_is_refused():
    counts = Vector.indices(3)
    for call, words in [
        (lambda: counts.map(lambda x: x + -1), "uint32 cannot hold -1"),
        (lambda: counts.assign(0.5), "cannot hold 0.5"),
        (lambda: counts.map(lambda x: reduce(lambda y, _: y * y, range(99), x)), "steps"),
        (lambda: counts.map(lambda x: sum(x * k for k in range(99))), "constants"),
        (lambda: counts.union(Vector.indices(4), Plus), "dimension"),
        (lambda: counts.reduce(Monoid(lambda a, b: a ^ b)), "identity"),
        (lambda: Vector.from_entries(3, [-1], [1]), "whole numbers"),
        (counts.select(lambda x: x > 0).to_numpy, "fill"),
    ]:
        with pytest.raises(semira.InvalidArgumentError, match=words):
            call()
    with pytest.raises(IndexError):
        counts[3]


def test_writing_into_a_vector(device):
    w = Vector.from_entries(4, [0, 1], [10, 20], device=device)
    u = Vector.from_entries(4, [1, 2, 3], [1.5, 0, 3], device=device)
    w.assign(u, mask=u.nonzero, accumulate=Plus)
    assert as_dict(w) == {0: 10, 1: 21, 3: 3}
    w.assign(7, mask=~w.structure)
    w.assign(w, accumulate=lambda old, new: old * new)
    assert as_dict(w) == {0: 100, 1: 441, 2: 49, 3: 9}
    w.assign(u, mask=u.nonzero, replace=True)
    w[0] = 5
    del w[3]
    assert (as_dict(w), w[2]) == ({0: 5, 1: 1}, None)
    assert as_dict(w.union(u, Plus)) == {0: 5.0, 1: 2.5, 2: 0.0, 3: 3.0}
    halves = Vector.indices(4, device=device).map(lambda i: i // 2)
    assert as_dict(u.scatter(Max, halves, 2)) == {0: 1.5, 1: 3.0}
    assert as_dict(halves.look_up(u)) == {2: 1.5, 3: 1.5}


PLAIN = SimpleNamespace(minimum=min, maximum=max, where=lambda test, yes, no: yes if test else no)
ADDS = {
    "plus": (lambda a, b, _: a + b, None),
    "min": (lambda a, b, own: own.minimum(a, b), None),
    "max": (lambda a, b, own: own.where(a < b, b, a), -math.inf),
    "largest size": (
        lambda a, b, own: own.where((abs(a) > abs(b)) | ((a == -b) & (a > b)), a, b),
        0,
    ),
}
MULTIPLIES = {
    "times": lambda a, b, k: a * b,
    "plus": lambda a, b, k: a + b,
    "first": lambda a, b, k: a,
    "second": lambda a, b, k: b,
    "one": lambda a, b, k: 1,
    "index": lambda a, b, k: k,
    "other": lambda a, b, k: a * 3 - b * b + k,
}


def make_semiring(add, multiply):
    combine, identity = ADDS[add]
    return Semiring(
        Monoid(lambda a, b: combine(a, b, algebra), identity), MULTIPLIES[multiply], indexed=True
    )


def plain_product(add, multiply, left, right):
    """Of two dicts by (row, column)."""
    by_row = {}
    for (k, column), b in right.items():
        by_row.setdefault(k, []).append((column, b))
    sums = {}
    for (row, k), a in left.items():
        for column, b in by_row.get(k, []):
            term = MULTIPLIES[multiply](a, b, k)
            sums[row, column] = (
                ADDS[add][0](sums[row, column], term, PLAIN) if (row, column) in sums else term
            )
    return sums


def check_products(add, multiply, dtypes, device, shares):
    semiring = make_semiring(add, multiply)
    a = random_matrix(3, dtypes[1], device)
    for share in shares:
        u = random_vector(4, dtypes[0], device, share)
        u = Vector.from_numpy(u.to_numpy(), device=device) if share == 1 else u
        as_row = {(0, k): value for k, value in as_dict(u).items()}
        expected = {
            j: sum for (_, j), sum in plain_product(add, multiply, as_row, as_dict(a)).items()
        }
        assert as_dict(u.vxm(semiring, a)) == expected
        mask = random_vector(5, bool, device)
        masked = {j: sum for j, sum in expected.items() if not as_dict(mask).get(j)}
        assert as_dict(u.vxm(semiring, a, mask=~mask.nonzero)) == masked
        as_column = {(k, 0): value for k, value in as_dict(u).items()}
        expected = {
            i: sum for (i, _), sum in plain_product(add, multiply, as_dict(a.T), as_column).items()
        }
        assert as_dict(a.T.mxv(semiring, u)) == expected
    b = random_matrix(6, dtypes[0], device)
    expected = plain_product(add, multiply, as_dict(a), as_dict(b.T))
    assert as_dict(a.mxm(semiring, b.T)) == expected
    masked = {place: expected[place] for place in as_dict(b) if place in expected}
    assert as_dict(a.mxm(semiring, b.T, mask=b.structure)) == masked


@pytest.mark.parametrize("add", ADDS)
@pytest.mark.parametrize("multiply", MULTIPLIES)
@pytest.mark.parametrize("dtypes", [(np.int64, np.int64), (np.float64, np.int64)])
def test_products_on_the_cpu(add, multiply, dtypes):
    check_products(add, multiply, dtypes, "cpu", shares=[0.02, 0.7, 1])


@pytest.mark.parametrize(("add", "multiply"), [("plus", "times"), ("largest size", "other")])
def test_products_on_a_device(add, multiply, device):
    check_products(add, multiply, (np.int64, np.int64), device, shares=[0.02, 1])


def test_matrices_by_entry(device):
    a = random_matrix(7, np.int64, device)
    b = random_matrix(8, np.float32, device)
    keys = random_vector(9, np.uint32, device)
    mine, theirs, key_of = as_dict(a), as_dict(b), as_dict(keys)
    assert as_dict(a.T) == {(j, i): value for (i, j), value in mine.items()}
    assert as_dict(a.map_indexed(lambda i, j, value: (i < j) & (value > 0))) == {
        (i, j): i < j and value > 0 for (i, j), value in mine.items()
    }
    assert as_dict(a.select(lambda value: value % 2 == 1)) == {
        p: v for p, v in mine.items() if v % 2
    }
    assert as_dict(a.union(b, Plus)) == {
        p: mine.get(p, 0) + theirs.get(p, 0) for p in mine | theirs
    }
    assert as_dict(a.intersect(b, lambda x, y: x < y)) == {
        p: mine[p] < theirs[p] for p in mine if p in theirs
    }
    assert as_dict(a.masked(~b.T.structure)) == {
        (i, j): v for (i, j), v in mine.items() if (j, i) not in theirs
    }
    keyed = {
        (i, j): v * key_of[i] - key_of[j]
        for (i, j), v in mine.items()
        if i in key_of and j in key_of
    }
    assert as_dict(a.map_by_key(keys, keys, lambda i, j, v, own, other: v * own - other)) == keyed
    kept = a.select_by_key(keys, keys, lambda i, j, v, own, other: v * own > other)
    assert as_dict(kept) == {p: mine[p] for p, value in keyed.items() if value > 0}
    assert (a.reduce(Min), a.count()) == (min(mine.values()), len(mine))
    assert np.array_equal(a.T.reduce_rows(Plus).to_numpy(0), a.to_scipy().sum(axis=0))


def test_dense(device):
    a = random_matrix(10, np.int64, device)
    values = random_values(np.random.default_rng(11), (SIZE, 3), np.float32)
    dense = Dense.from_numpy(np.asfortranarray(values), device=device)
    assert np.array_equal(a.T.mxd(algebra.PlusTimes, dense).to_numpy(), a.to_scipy().T @ values)
    squares = a.mxd(Semiring(Plus, lambda _, x: x * x), dense)
    assert np.array_equal(squares.to_numpy(), a.with_value(1).to_scipy() @ values**2)
    combined = dense.map(abs).combine(dense, lambda size, x: size > x)
    assert np.array_equal(combined.to_numpy(), values < 0)
    assert np.array_equal(dense.reduce_rows(Max).to_numpy(), values.max(axis=1))
    assert np.array_equal(dense.reduce_columns(Plus).to_numpy(), values.sum(axis=0))


def test_fixpoints(device):
    graph = semira.load("kron:8")
    source = semira.bfs(graph).summary["source"]
    a = graph.weights(device=device)
    start = Vector.from_entries(graph.vertex_count, [graph.row(source)], [0], device=device)
    distances = semira.sssp(graph, source).to_dict()
    levels = semira.bfs(graph, source).to_dict()
    assert graph.fetch(start.relax(algebra.MinPlus, a)).to_dict() == distances
    halves = graph.fetch(start.relax(Semiring(Min, lambda d, length: d + length / 2), a)).to_dict()
    assert halves == {vertex: distance / 2 for vertex, distance in distances.items()}
    assert graph.fetch(start.levels(a)).to_dict() == levels
    assert (
        graph.fetch(start.visit(Semiring(algebra.Any, lambda level, _: level + 1), a)).to_dict()
        == levels
    )
    with pytest.raises(semira.InvalidArgumentError, match="minimum"):
        start.relax(algebra.PlusTimes, a)

    steps = Matrix.from_entries((4, 4), [2, 2, 0, 3], [0, 1, 1, 3], [True] * 4, device=device)
    rounds, left = steps.T.row_lengths().peel(steps)
    assert (as_dict(rounds), as_dict(left)) == ({2: 0, 0: 1, 1: 2}, {3: 1})


def test_the_independent_set_is_maximal(device):
    independent_set = runpy.run_path(str(EXAMPLES / "independent_set.py"))["independent_set"]
    graph = semira.load("kron:9")
    chosen = set(graph.fetch(independent_set(graph.adjacency(device=device))).to_dict())
    for vertex in graph.vertices().tolist():
        assert (vertex in chosen) == chosen.isdisjoint(graph.neighbours(vertex))


def test_a_detour_can_be_wider(device):
    widest_paths = runpy.run_path(str(EXAMPLES / "widest_paths.py"))["widest_paths"]
    graph = semira.Graph.from_edges([(0, 1, 2), (0, 2, 9), (2, 1, 5), (1, 3, 7)])
    assert widest_paths(graph, 0, device).values() == [math.inf, 5, 9, 5]
