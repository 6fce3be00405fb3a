"""Connected, weak, strong and attracting components."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

import semira
from semira.nx._converted import Array, Converted, Node, chosen_device
from semira.nx._costs import heavy_pass, once_converted, one_search
from semira.nx._dispatch import implements
from semira.nx._searches import reached_from, start_at


def weak_labels(G: Converted) -> Array:
    """For each place, the least place in its component."""
    return G.kept("weak", lambda: semira.components(G.engine, device=chosen_device()).to_numpy())


def strong_labels(G: Converted) -> Array:
    if not G.is_directed:
        return weak_labels(G)
    device = chosen_device()
    return G.kept("strong", lambda: semira.strong_components(G.engine, device=device).to_numpy())


def roots(labels: Array) -> Array:
    """The first place of each component."""
    return np.flatnonzero(labels == np.arange(len(labels)))


def _is_one(labels: Array) -> bool:
    if len(labels) == 0:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return not labels.any()


@implements(once_converted, multigraphs="least")
def connected_components(G: Converted) -> Iterator[set[Node]]:
    yield from G.groups(weak_labels(G))


@implements(once_converted, multigraphs="least")
def number_connected_components(G: Converted) -> int:
    return len(roots(weak_labels(G)))


@implements(once_converted, multigraphs="least")
def is_connected(G: Converted) -> bool:
    return _is_one(weak_labels(G))


@implements(one_search("n", is_ordered=False), multigraphs="least")
def node_connected_component(G: Converted, n: Node) -> set[Node]:
    rows, _ = reached_from(G, n).entries()
    return set(G.nodes_at(rows))


@implements(once_converted, multigraphs="least")
def weakly_connected_components(G: Converted) -> Iterator[set[Node]]:
    yield from G.groups(weak_labels(G))


@implements(once_converted, multigraphs="least")
def number_weakly_connected_components(G: Converted) -> int:
    return len(roots(weak_labels(G)))


@implements(once_converted, multigraphs="least")
def is_weakly_connected(G: Converted) -> bool:
    return _is_one(weak_labels(G))


def _links(G: Converted) -> tuple[Array, Array]:
    """The labels at the ends of each edge between two strong components."""
    device = G.device()
    labels = strong_labels(G).astype(np.uint32)
    keys = G.vector(labels, device)
    links = G.adjacency(device).select_by_key(keys, keys, lambda _, __, ___, a, b: a != b)
    rows, columns, _ = links.entries()
    return labels[G.place_of_row[rows]], labels[G.place_of_row[columns]]


@implements(heavy_pass, multigraphs="least")
def strongly_connected_components(G: Converted) -> Iterator[set[Node]]:
    """As in NetworkX, a component comes after all that it reaches."""
    sources, targets = _links(G)
    upstream = semira.Graph.from_arrays(targets, sources, vertices=np.arange(G.size))
    heights = semira.topological_order(upstream, device=chosen_device()).to_numpy()
    labels = strong_labels(G).astype(np.int64)
    yield from G.groups(heights[labels].astype(np.int64) * G.size + labels)


@implements(heavy_pass, multigraphs="least")
def number_strongly_connected_components(G: Converted) -> int:
    return len(roots(strong_labels(G)))


@implements(once_converted, multigraphs="least")
def is_strongly_connected(G: Converted) -> bool:
    return _is_one(strong_labels(G))


@implements(heavy_pass, multigraphs="least")
def number_attracting_components(G: Converted) -> int:
    return len(np.setdiff1d(roots(strong_labels(G)), _links(G)[0]))


@implements(heavy_pass, multigraphs="least")
def is_attracting_component(G: Converted) -> bool:
    return len(roots(strong_labels(G))) == 1


@implements(once_converted, multigraphs="least")
def is_bipartite(G: Converted) -> bool:
    """No edge may join two nodes of one level, in a search from a node of each component."""
    if G.loop_count > 0:
        return False
    device = G.device()
    edges = G.engine.adjacency(undirected=True, device=device)
    levels = start_at(G, G.row_of_place[roots(weak_labels(G))], device).levels(edges)
    return bool(edges.select_by_key(levels, levels, lambda _, __, ___, a, b: a == b).count() == 0)
