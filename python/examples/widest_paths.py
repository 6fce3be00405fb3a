"""The greatest capacity of any path from a source: `python widest_paths.py rome99.gr 1`."""

import math
import sys
from collections.abc import Hashable

import semira
from semira.algebra import Monoid, Semiring, Vector, minimum, where

widest = Monoid(lambda a, b: where(a > b, a, b), identity=-math.inf)
# A path is as wide as its narrowest edge.
bottleneck = Semiring(widest, lambda width, edge: minimum(width, edge))


def widest_paths(graph: semira.Graph, source: Hashable, device: str = "auto") -> semira.Table:
    start = Vector.from_entries(graph.vertex_count, [graph.row(source)], [math.inf], device=device)
    return graph.fetch(start.relax(bottleneck, graph.weights(float, device=device)), "width")


if __name__ == "__main__":
    for vertex, width in widest_paths(semira.load(sys.argv[1]), sys.argv[2]).top(6).items()[1:]:
        print(f"{vertex} can get {width}")
