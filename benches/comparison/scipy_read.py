"""Prints the seconds that SciPy takes to read a Matrix Market file into CSR, several times over."""

import sys
import time

import scipy.io


def main(path: str, runs: int, arcs: int) -> None:
    start: float = time.perf_counter()
    counts: list[int] = [scipy.io.mmread(path).tocsr().nnz for _ in range(runs)]
    seconds: float = time.perf_counter() - start
    if set(counts) != {arcs}:
        sys.exit(f"SciPy read {counts[0]} entries, not {arcs}")
    print(seconds)


main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
