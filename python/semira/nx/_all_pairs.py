"""Dijkstra's search from every node: the engine finds a batch's distances, which are then sorted."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

import semira
from semira.nx._converted import Converted, Node, chosen_device
from semira.nx._dijkstra_order import ShortestArcs, settled
from semira.nx._searches import Tree

# The nodes and arcs of all searches in a batch, which keeps each of its arrays to about 1 MB.
_BATCH_SIZE = 1 << 17


def from_every_node(graph: Converted, cutoff: Any = None) -> Iterator[tuple[Node, Tree]]:
    device = graph.device()
    tail_rows, head_rows, numbers = graph.arc_numbers(device).entries()
    _, _, lengths = graph.weights(device).entries()
    tails = graph.place_of_row[tail_rows]
    heads = graph.place_of_row[head_rows]
    count = _BATCH_SIZE // (graph.size + len(numbers) + 1) + 1
    for first in range(0, graph.size, count):
        sources = range(first, min(first + count, graph.size))
        table = semira.distances(
            graph.engine, sources=sources, weighted=graph.has_weights, device=chosen_device()
        )
        found = table.to_numpy("distance").reshape(len(sources), graph.size)
        distances = np.ma.getdata(found)
        is_reached = ~np.ma.getmaskarray(found)
        if cutoff is not None:
            is_reached &= ~(distances > cutoff)
        own_places = (np.arange(len(sources)), sources)
        is_reached[own_places] = True
        is_shortest = distances.take(tails, 1) + lengths == distances.take(heads, 1)
        is_shortest &= is_reached.take(tails, 1) & is_reached.take(heads, 1)

        # From here on, a node is its index among those that the searches reach.
        index = is_reached.cumsum().reshape(found.shape) - 1
        in_search, arcs = is_shortest.nonzero()
        shortest = ShortestArcs(
            index[in_search, tails[arcs]],
            index[in_search, heads[arcs]],
            numbers[arcs],
            len(numbers),
        )
        searches, places = is_reached.nonzero()
        distances = distances[is_reached]
        # A batch has a few hundred searches at most, and NumPy sorts 16 bits by radix.
        searches = searches.astype(np.uint16)
        order, parents = settled(searches, distances, index[own_places], shortest, device)
        nodes = graph.nodes[places[order]].tolist()
        in_order = distances[order].tolist()
        for start, end in pairwise([0, *(index[:, -1] + 1).tolist()]):
            tree = Tree(nodes[start:end], in_order[start:end], parents[start:end] - start)
            yield nodes[start], tree.with_own_types(graph, False)
