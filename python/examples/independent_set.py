"""Luby's maximal independent set, as in the tutorial: `python independent_set.py GRAPH [DEVICE]`."""

import sys

import semira
from semira.algebra import AnyPair, Matrix, MaxFirst, Vector


def independent_set(a: Matrix) -> Vector:
    chosen = Vector(a.shape[0], bool, device=a.device)
    # An odd factor scrambles the indices, and keeps them distinct.
    tickets = Vector.indices(a.shape[0], device=a.device).map(lambda i: i * 0x9E3779B1)
    while tickets.count():
        rivals = tickets.vxm(MaxFirst, a)
        beaten = tickets.intersect(rivals, lambda own, best: own < best)
        winners = tickets.masked(~beaten.nonzero)
        chosen.assign(True, mask=winners.structure)
        out = winners.vxm(AnyPair, a)
        out.assign(True, mask=winners.structure)
        tickets = tickets.masked(~out.structure)
    return chosen


if __name__ == "__main__":
    graph = semira.load(sys.argv[1])
    a = graph.adjacency(undirected=True, device=sys.argv[2] if len(sys.argv) > 2 else "auto")
    print(sorted(graph.fetch(independent_set(a)).to_dict()))
