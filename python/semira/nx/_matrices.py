"""Between graphs and SciPy's sparse arrays."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from semira.algebra import Matrix, Plus, Vector
from semira.nx._converted import Converted, Node
from semira.nx._costs import never, once_converted
from semira.nx._dispatch import Call, implements, unsupported


def _as_scipy(matrix: Matrix, dtype: Any = None) -> Any:
    from scipy import sparse

    rows, columns, values = matrix.entries()
    # NetworkX builds from lists, of which an empty one has floats.
    values = values if len(values) > 0 else values.astype(float)
    ends = rows.astype(np.int64), columns.astype(np.int64)
    return sparse.coo_array((values, ends), shape=matrix.shape, dtype=dtype)


def _of_one_type(G: Converted) -> str | None:
    return "the weights mix integers and floats" if G.mixes_types else None


def _unusual_orders(call: Call) -> str | None:
    graph = call.graph
    if call["format"] not in ("csr", "csc", "dense", "lil"):
        return "only formats that sort their entries are supported"
    for order in (call["row_order"], call["column_order"]):
        if order is not None and not all(node in graph for node in order):
            return "an order has nodes that the graph lacks"
    rows, columns = call["row_order"], call["column_order"]
    if columns is not None and not set(rows).isdisjoint(columns):
        return "the rows and the columns share nodes"
    return None


@implements(never, weight="weight", declines=_unusual_orders, needs=_of_one_type)
def biadjacency_matrix(
    G: Converted,
    row_order: Sequence[Node],
    column_order: Sequence[Node] | None = None,
    dtype: Any = None,
    weight: Any = "weight",
    format: str = "csr",
) -> Any:
    if len(row_order) == 0:
        raise nx.NetworkXError("row_order is empty list")
    if column_order is None:
        column_order = list(set(G.original) - set(row_order))
    for name, order in (("row_order", row_order), ("column_order", column_order)):
        if len(order) != len(set(order)):
            raise nx.NetworkXError(f"Ambiguous ordering: `{name}` contained duplicates.")
    device = G.device()
    rows, columns = (
        Vector.from_numpy(G.rows_of(order), np.uint32, device=device)
        for order in (row_order, column_order)
    )
    block = G.weights(device).submatrix(rows, columns)
    if block.count() == 0 and G.engine.edge_count > 0:
        raise NotImplementedError("no edge leads from the rows to the columns")
    return _as_scipy(block, dtype).asformat(format)


@implements(once_converted, weight=lambda _: "weight")
def tournament_matrix(G: Converted) -> Any:
    if G.size == 0:
        raise nx.NetworkXError("Graph has no nodes or edges")
    device = G.device()
    weights = G.weights(device)
    wins = weights.union(weights.T.map(lambda weight: -weight), Plus).select(lambda net: net != 0)
    rows = Vector.from_numpy(G.row_of_place, np.uint32, device=device)
    dtype = weights.dtype if weights.count() > 0 else None
    return _as_scipy(wins.submatrix(rows, rows), dtype).tocsr()


def _unusual_array(call: Call) -> str | None:
    array = call["A"]
    is_sorted = getattr(array, "format", None) == "csr" and array.has_canonical_format
    if not is_sorted or array.dtype not in (np.int64, np.float64):
        return "only a sorted CSR array of int64 or float64 is supported"
    return unsupported("create_using", "row_order", "column_order")(call)


@implements(never, declines=_unusual_array)
def from_biadjacency_matrix(
    A: Any,
    create_using: None = None,
    edge_attribute: Any = "weight",
    *,
    row_order: None = None,
    column_order: None = None,
) -> Any:
    height, width = A.shape
    rows, columns, values = Matrix.from_scipy(A).entries()
    targets = columns.astype(np.int64) + height
    graph = nx.Graph()
    graph.add_nodes_from(range(height), bipartite=0)
    graph.add_nodes_from(range(height, height + width), bipartite=1)
    edges = zip(rows.tolist(), targets.tolist(), values.tolist(), strict=True)
    graph.add_weighted_edges_from(edges, weight=edge_attribute)
    return graph
