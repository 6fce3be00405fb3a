"""Times programs on the algebra beside the same in Rust, whose results they must have.

cargo bench --no-run --bench python_twin
python python/benchmarks/algebra.py target/release/deps/python_twin-HASH kron:20 gpu
"""

import math
import runpy
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import semira
from semira.algebra import Matrix, Min, Monoid, Plus, PlusTimes, Semiring, Vector

EXAMPLES = Path(__file__).parents[1] / "examples"
ITERATIONS = 10
SEARCHES = 10_000
# Short programs get more rounds, until they have had this long.
ROUNDS = 7
SECONDS = 1


def from_row_0(a: Matrix, value: float, semiring: Semiring) -> float:
    start = Vector(a.shape[0], float, device=a.device)
    start[0] = value
    return float(start.relax(semiring, a).reduce(Plus))


def iterated(a: Matrix, semiring: Semiring) -> float:
    values = Vector.full(a.shape[0], 1.0, device=a.device)
    for _ in range(ITERATIONS):
        values.assign(values.vxm(semiring, a), accumulate=lambda old, new: old + new * 1e-7)
    return float(values.reduce(Plus))


def programs(graph: semira.Graph, device: str) -> dict[str, Callable[[], float]]:
    independent_set = runpy.run_path(str(EXAMPLES / "independent_set.py"))["independent_set"]
    bottleneck = runpy.run_path(str(EXAMPLES / "widest_paths.py"))["bottleneck"]
    a = graph.adjacency(device=device)
    weights = graph.weights(float, device=device)
    karate = semira.load("karate")
    any_of = Monoid(lambda a, b: a + b - a * b, 0)
    return {
        "independent set": lambda: independent_set(a).count(),
        "widest paths": lambda: from_row_0(weights, 1000.0, bottleneck),
        "plus-times": lambda: iterated(weights, PlusTimes),
        "a multiply of one's own": lambda: iterated(
            weights, Semiring(Plus, lambda x, w: abs(x - w) * 0.5)
        ),
        "a monoid of one's own": lambda: iterated(
            weights, Semiring(any_of, lambda x, w: x * w * 1e-6)
        ),
        "relaxing by one's own": lambda: from_row_0(
            weights, 0.0, Semiring(Min, lambda d, w: d + w * w)
        ),
        "searches of karate": lambda: sum(
            semira.bfs(karate, 1).summary["reached"] for _ in range(SEARCHES)
        ),
    }


def main(twin: str, name: str, device: str) -> None:
    graph = semira.load(name)
    print(f"Device: {semira.degrees(graph, device=device).device}\n")
    print("| program | Python, ms | Rust, ms | ratio |\n|---|--:|--:|--:|")
    pipe = subprocess.PIPE
    with subprocess.Popen([twin, name, device], stdin=pipe, stdout=pipe, text=True) as rust:
        for title, program in programs(graph, device).items():
            pairs = []
            while len(pairs) < ROUNDS or sum(ours for ours, _ in pairs) < SECONDS:
                # Only the second of two runs counts. The first pays for the switch from the other process.
                for _ in range(2):
                    print(title, file=rust.stdin, flush=True)
                    seconds, expected = map(float, rust.stdout.readline().split())
                for _ in range(2):
                    start = time.perf_counter()
                    found = program()
                pairs.append((time.perf_counter() - start, seconds))
                if not math.isclose(found, expected, rel_tol=1e-9):
                    sys.exit(f"{title}: Python has {found}, and Rust {expected}")
            ours, theirs = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
            print(f"| {title} | {ours:.3g} | {theirs:.3g} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
