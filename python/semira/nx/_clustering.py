"""Triangles, and the coefficients that are made of them."""

from typing import Any

import numpy as np

import semira
from semira.algebra import Matrix, Plus, PlusPair, PlusTimes, Times, where
from semira.nx._converted import Array, Converted, chosen_device
from semira.nx._costs import heavy_pass, unless_given
from semira.nx._degrees import for_nodes
from semira.nx._dispatch import implements

# A masked product costs about as much as counting triangles does.
_PASSES = 20
_ALL_NODES = unless_given("nodes", heavy_pass)


def _triangle_counts(G: Converted) -> Array:
    table = semira.triangles(G.engine, rows=True, device=chosen_device())
    return table.to_numpy().astype(np.int64)


def _closed_walks(G: Converted, strengths: Matrix) -> Array:
    """The diagonal of the cube of a matrix, whose two directions are added up first."""
    if G.is_directed:
        strengths = strengths.union(strengths.T, Plus)
    two_steps = strengths.mxm(PlusTimes, strengths.T, mask=strengths.structure)
    return G.by_place(two_steps.intersect(strengths, Times).reduce_rows(Plus))


def _scalable(G: Converted) -> str | None:
    return "the greatest weight is zero" if G.weight_range[1] == 0 else None


def _coefficients(G: Converted) -> list[Any]:
    device = G.device(_PASSES)
    edges = G.without_loops(device)
    if G.has_weights:
        greatest = float(G.weight_range[1])
        shares = G.weights(device, float).masked(edges.structure).map(lambda w: w / greatest)
        walks = _closed_walks(G, shares.map(lambda w: where(w < 0, -1, 1) * abs(w) ** (1 / 3)))
    elif G.is_directed:
        walks = _closed_walks(G, edges.with_value(1))
    else:
        walks = 2 * _triangle_counts(G)

    degrees = G.by_place(edges.row_lengths()).astype(np.int64)
    if G.is_directed:
        degrees += G.by_place(edges.T.row_lengths())
        mutual = G.by_place(edges.masked(edges.T.structure).row_lengths()).astype(np.int64)
        possible = 2 * (degrees * (degrees - 1) - 2 * mutual)
    else:
        possible = degrees * (degrees - 1)
    counts = zip(walks.tolist(), possible.tolist(), strict=True)
    return [closed / total if closed else 0 for closed, total in counts]


@implements(_ALL_NODES)
def triangles(G: Converted, nodes: Any = None) -> Any:
    return for_nodes(G, _triangle_counts(G).tolist(), nodes)


@implements(_ALL_NODES, weight="weight", needs=_scalable)
def clustering(G: Converted, nodes: Any = None, weight: Any = None) -> Any:
    return for_nodes(G, _coefficients(G), nodes)


@implements(_ALL_NODES, weight="weight", needs=_scalable)
def average_clustering(
    G: Converted, nodes: Any = None, weight: Any = None, count_zeros: bool = True
) -> float:
    counted = [value for value in clustering(G, nodes).values() if count_zeros or value != 0]
    return float(sum(counted) / len(counted))


@implements(heavy_pass)
def transitivity(G: Converted) -> float:
    """With directions, NetworkX looks only at each node's successors."""
    edges = G.without_loops(G.device(_PASSES))
    closed: int
    if G.is_directed:
        closed = edges.mxm(PlusPair, edges.T, mask=edges.structure).reduce(Plus)
    else:
        closed = 6 * semira.triangles(G.engine, device=chosen_device()).summary["triangles"]
    degrees = edges.row_lengths().to_numpy().astype(np.int64)
    return closed / int((degrees * (degrees - 1)).sum()) if closed else 0
