"""Rankings by repeated products with the matrix of the weights.

A result is NetworkX's only if it starts and stops where NetworkX's does, so these follow its
iterations in the algebra, and not the engine's own algorithms.
"""

import math
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from semira.algebra import Matrix, Max, Plus, PlusTimes, Times, Vector
from semira.nx._converted import Array, Converted, Node
from semira.nx._costs import heavy_pass
from semira.nx._dispatch import Call, implements

# The usual number of iterations, for the choice of a device.
_PASSES = 30


def _floats(G: Converted, values: Mapping[Node, Any]) -> Array:
    return np.array([values.get(node, 0) for node in G.places], dtype=float)


def _shares(G: Converted, values: Mapping[Node, Any] | None, device: str) -> Vector:
    if values is None:
        return Vector.full(G.size, 1 / G.size, device=device)
    floats = _floats(G, values)
    return G.vector(floats / floats.sum(), device)


def _change(old: Vector, new: Vector) -> float:
    return float(old.intersect(new, lambda a, b: abs(a - b)).reduce(Plus))


def _scaled(vector: Vector, factor: float) -> Vector:
    return vector.map(lambda value: value * factor)


def _norm(vector: Vector) -> float:
    """The Euclidean length. Dividing by the largest value keeps the squares finite."""
    largest = vector.map(abs).reduce(Max) or 1.0
    return float(largest * math.sqrt(vector.map(lambda x: (x / largest) ** 2).reduce(Plus)))


def _in_order_of(G: Converted, start: Mapping[Node, Any] | None, vector: Vector) -> dict[Node, Any]:
    scores = G.by_node(G.by_place(vector))
    return scores if start is None else {node: scores[node] for node in start}


def _partial_start(call: Call) -> str | None:
    start = call["nstart"]
    if start is not None and set(start) != set(call.graph):
        return "nstart must have a value for each node, and no others"
    return None


@implements(heavy_pass, weight="weight", multigraphs="sum")
def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: Mapping[Node, Any] | None = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Mapping[Node, Any] | None = None,
    weight: Any = "weight",
    dangling: Mapping[Node, Any] | None = None,
) -> dict[Node, float]:
    if G.size == 0:
        return {}
    if personalization is not None and _floats(G, personalization).sum() == 0:
        raise ZeroDivisionError
    device = G.device(_PASSES)
    weights = G.weights(device, float)
    totals = G.kept(("totals", device, G.has_weights), lambda: weights.reduce_rows(Plus))
    damping = float(alpha)
    passed_on = totals.select(lambda total: total != 0).map(lambda total: damping / total)
    jumps = _shares(G, personalization, device)
    escapes = jumps if dangling is None else _shares(G, dangling, device)
    base = _scaled(jumps, 1 - damping)
    ranks = _shares(G, nstart, device)
    for _ in range(max_iter):
        stranded = ranks.masked(~passed_on.structure).reduce(Plus)
        new = base.union(_scaled(escapes, damping * stranded), Plus)
        new.assign(ranks.intersect(passed_on, Times).vxm(PlusTimes, weights), accumulate=Plus)
        if _change(ranks, new) < G.size * tol:
            return G.by_node(G.by_place(new))
        ranks = new
    raise nx.PowerIterationFailedConvergence(max_iter)


@implements(heavy_pass, weight=lambda call: call["weight"] or None, declines=_partial_start)
def eigenvector_centrality(
    G: Converted,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Mapping[Node, Any] | None = None,
    weight: Any = None,
) -> dict[Node, float]:
    if G.size == 0:
        raise nx.NetworkXPointlessConcept("cannot compute centrality for the null graph")
    if nstart is not None and not any(nstart.values()):
        raise nx.NetworkXError("initial vector cannot have all zero values")
    if nstart is not None and sum(nstart.values()) == 0:
        raise ZeroDivisionError("division by zero")
    device = G.device(_PASSES)
    weights = G.weights(device, float)
    scores = _shares(G, nstart, device)
    for _ in range(max_iter):
        new = scores.union(scores.vxm(PlusTimes, weights), Plus)
        new = _scaled(new, 1 / (_norm(new) or 1))
        if _change(scores, new) < G.size * tol:
            return _in_order_of(G, nstart, new)
        scores = new
    raise nx.PowerIterationFailedConvergence(max_iter)


def _katz_base(G: Converted, beta: Any, device: str) -> Vector:
    try:
        return Vector.full(G.size, float(beta), device=device)
    except (TypeError, ValueError, AttributeError) as error:
        if set(beta) != set(G.places):
            raise nx.NetworkXError("beta dictionary must have a value for every node") from error
    return G.vector(np.array([beta[node] for node in G.places], dtype=float), device)


@implements(heavy_pass, weight="weight", declines=_partial_start)
def katz_centrality(
    G: Converted,
    alpha: float = 0.1,
    beta: Any = 1.0,
    max_iter: int = 1000,
    tol: float = 1e-6,
    nstart: Mapping[Node, Any] | None = None,
    normalized: bool = True,
    weight: Any = None,
) -> dict[Node, float]:
    if G.size == 0:
        return {}
    device = G.device(_PASSES)
    weights = G.weights(device, float)
    base = _katz_base(G, beta, device)
    scores = G.vector(_floats(G, nstart or {}), device)
    for _ in range(max_iter):
        new = base.union(_scaled(scores.vxm(PlusTimes, weights), float(alpha)), Plus)
        if _change(scores, new) < G.size * tol:
            length = _norm(new) if normalized else 1
            return _in_order_of(G, nstart, _scaled(new, 1 / (length or 1)))
        scores = new
    raise nx.PowerIterationFailedConvergence(max_iter)


@implements(heavy_pass, weight=lambda _: "weight", multigraphs="sum")
def hits(
    G: Converted,
    max_iter: int = 100,
    tol: float = 1e-8,
    nstart: Mapping[Node, Any] | None = None,
    normalized: bool = True,
) -> tuple[dict[Node, float], dict[Node, float]]:
    """NetworkX's `max_iter` and `tol` are those of ARPACK, so that steers the engine's products."""
    from scipy.sparse import linalg

    if G.size == 0:
        return {}, {}
    if max_iter <= 0:
        raise nx.PowerIterationFailedConvergence(max_iter)
    device = G.device(_PASSES)
    weights = G.weights(device, float)

    def times(matrix: Matrix, values: Array) -> Array:
        vector = Vector.from_numpy(values.ravel(), float, device=device)
        product: Array = matrix.mxv(PlusTimes, vector).to_numpy(0)
        return product

    operator = linalg.LinearOperator(
        weights.shape,
        matvec=lambda values: times(weights, values),
        rmatvec=lambda values: times(weights.T, values),
        dtype=float,
    )
    start = None if nstart is None else np.array(list(nstart.values()))
    if start is not None and len(start) == G.size:
        start = start[G.place_of_row]
    try:
        _, _, right = linalg.svds(operator, k=1, v0=start, maxiter=max_iter, tol=tol)
    except linalg.ArpackNoConvergence as error:
        raise nx.PowerIterationFailedConvergence(max_iter) from error
    authorities = right.ravel()
    hubs = times(weights, authorities)
    if normalized:
        hubs = hubs / hubs.sum()
        authorities = authorities / authorities.sum()
    return G.by_node(hubs[G.row_of_place]), G.by_node(authorities[G.row_of_place])
