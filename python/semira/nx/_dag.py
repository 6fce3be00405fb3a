"""Directed graphs without cycles."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from semira.algebra import AnyPair, Max, PlusPair, Semiring
from semira.nx._converted import Converted, Node
from semira.nx._costs import MIN_LEVEL_WIDTH, never, once_converted
from semira.nx._dispatch import Call, implements
from semira.nx._searches import ranked, reached_from

_LAST_MEETING = Semiring(Max, lambda rank, arc: rank + arc)
_UNDIRECTED = "Topological sort not defined on undirected graphs."
_CHANGED = "Graph changed during iteration"


def _peeled(G: Converted) -> tuple[int, int]:
    """How many nodes lie behind no cycle, and in how many generations."""

    def peel() -> tuple[int, int]:
        adjacency = G.adjacency(G.device())
        generations, _ = adjacency.T.row_lengths().peel(adjacency)
        return generations.count(), generations.reduce(Max) + 1

    return G.kept("peeled", peel)


def _wide_generations(call: Call) -> str | None:
    graph = call.converted()
    if graph is None or not graph.knows_order(backward=False):
        return never(call)
    count, generations = _peeled(graph)
    return "the generations are small" if count < MIN_LEVEL_WIDTH * generations else None


@implements(_wide_generations, multigraphs="least", is_ordered=True)
def topological_generations(G: Converted) -> Iterator[list[Node]]:
    """NetworkX lists a node when the last of its parents meets it."""
    if not G.is_directed:
        raise nx.NetworkXError(_UNDIRECTED)
    numbers = G.arc_numbers(G.device())
    child_counts = numbers.row_lengths().to_numpy()
    waiting = numbers.T.row_lengths().to_numpy().astype(np.int64)
    rows = G.row_of_place[waiting[G.row_of_place] == 0]
    has_lost_edges = False
    while len(rows) > 0:
        generation = G.nodes_at(rows)
        gained = _current_child_count(G, generation) - int(child_counts[rows].sum())
        if gained > 0:
            raise RuntimeError(_CHANGED)
        yield generation
        if gained < 0:
            has_lost_edges = True
            break
        frontier = ranked(G, rows, numbers)
        children, meetings = frontier.vxm(PlusPair, numbers).entries()
        _, moments = frontier.vxm(_LAST_MEETING, numbers).entries()
        waiting[children] -= meetings
        is_ready = waiting[children] == 0
        rows = children[is_ready][moments[is_ready].argsort()]
    if has_lost_edges or waiting.any():
        raise nx.NetworkXUnfeasible("Graph contains a cycle or graph changed during iteration")


def _current_child_count(G: Converted, nodes: list[Node]) -> int:
    """NetworkX promises an error if the caller changes what is yet to be listed."""
    try:
        return sum(map(len, map(G.original._adj.__getitem__, nodes)))
    except KeyError:
        raise RuntimeError(_CHANGED) from None


@implements(_wide_generations, multigraphs="least", is_ordered=True)
def topological_sort(G: Converted) -> Iterator[Node]:
    for generation in topological_generations(G):
        yield from generation


@implements(once_converted, multigraphs="least")
def has_cycle(G: Converted) -> bool:
    if not G.is_directed:
        raise nx.NetworkXError(_UNDIRECTED)
    return _peeled(G)[0] < G.size


@implements(once_converted, multigraphs="least")
def is_directed_acyclic_graph(G: Converted) -> bool:
    return G.is_directed and not has_cycle(G)


@implements(once_converted, multigraphs="least")
def lowest_common_ancestor(G: Converted, node1: Node, node2: Node, default: Any = None) -> Any:
    """Of several common ancestors that have no child among the others, it gives the first."""
    if has_cycle(G):
        raise nx.NetworkXError("LCA only defined on directed acyclic graphs.")
    if G.size == 0:
        raise nx.NetworkXPointlessConcept("LCA meaningless on null graphs.")
    pair = (node1, node2)
    if missing := {node for node in pair if node not in G}:
        raise nx.NodeNotFound(f"Node(s) {missing} from pair {pair} not in G.")
    first, second = (reached_from(G, node, backward=True) for node in pair)
    common = first.masked(second.structure)
    higher = G.adjacency(common.device).mxv(AnyPair, common, mask=common.structure)
    rows, _ = common.masked(~higher.structure).entries()
    return G.nodes[G.place_of_row[rows].min()] if len(rows) > 0 else default
