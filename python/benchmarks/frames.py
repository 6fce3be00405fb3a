"""Times a frame of edges with text ids, to a frame of PageRank, components, cores and Leiden.

python python/benchmarks/frames.py [EDGES]

Each rival is timed on the measures that it has, beside semira on the same. Polars codes the ids for
them, which is faster than their own ways. The results must agree.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import igraph
import networkit as nk
import numpy as np
import polars as pl
import rustworkx as rx

import semira

ALL = ["pagerank", "components", "cores", "leiden"]


def edges(count: int) -> pl.DataFrame:
    """A sample of a Kronecker graph's edges, in no order."""
    scale = max(10, (count // 15).bit_length())
    listed = semira.load(f"kron:{scale}").edges().to_polars().sample(count, shuffle=True, seed=1)
    return listed.select(pl.format("user{}", end).alias(end) for end in ["source", "target"])


def coded(frame: pl.DataFrame) -> tuple[pl.Series, Any]:
    """The ids, and the edges by their positions, as two rows."""
    ends = pl.concat([frame["source"], frame["target"]]).cast(
        pl.Categorical(pl.Categories.random())
    )
    codes = ends.to_physical().to_numpy()
    ids = ends.unique()
    return ids.cast(pl.String).gather(ids.to_physical().arg_sort()), codes.reshape(2, -1)


def by_semira(frame: pl.DataFrame, measures: list[str]) -> pl.DataFrame:
    graph = semira.Graph.from_edges(frame, directed=False)
    return pl.DataFrame(semira.run(graph, *measures, device="cpu"))


def by_igraph(frame: pl.DataFrame) -> pl.DataFrame:
    ids, ends = coded(frame)
    graph = igraph.Graph(len(ids), ends.T)
    return pl.DataFrame(
        {
            "vertex": ids,
            "rank": graph.pagerank(),
            "component": graph.connected_components().membership,
            "core": graph.coreness(),
            "community": graph.community_leiden("modularity").membership,
        }
    )


def by_networkit(frame: pl.DataFrame) -> pl.DataFrame:
    ids, ends = coded(frame)
    graph = nk.Graph(len(ids))
    graph.addEdges(tuple(ends.astype(np.uint64)))
    return pl.DataFrame(
        {
            "vertex": ids,
            "rank": nk.centrality.PageRank(graph).run().scores(),
            "component": nk.components.ParallelConnectedComponents(graph)
            .run()
            .getPartition()
            .getVector(),
            "core": nk.centrality.CoreDecomposition(graph).run().scores(),
            "community": nk.community.ParallelLeiden(graph).run().getPartition().getVector(),
        }
    )


def by_rustworkx(frame: pl.DataFrame) -> pl.DataFrame:
    ids, ends = coded(frame)
    sources, targets = ends.tolist()
    graph = rx.PyGraph()
    graph.extend_from_edge_list(list(zip(sources, targets, strict=True)))
    components = np.zeros(len(ids), dtype=int)
    for number, members in enumerate(rx.connected_components(graph)):
        components[list(members)] = number
    ranks = rx.pagerank(graph.to_directed(), tol=1e-8 / len(ids))
    cores = rx.core_number(graph)
    places = range(len(ids))
    return pl.DataFrame(
        {
            "vertex": ids,
            "rank": [ranks[v] for v in places],
            "component": components,
            "core": [cores[v] for v in places],
        }
    )


def modularity(frame: pl.DataFrame, table: pl.DataFrame) -> float:
    labels = table["community"].cast(pl.String).rank("dense")
    source, target = (
        frame[end].replace_strict(table["vertex"], labels).to_numpy() for end in frame.columns
    )
    shares = np.bincount(np.concatenate([source, target])) / (2 * frame.height)
    return float(np.mean(source == target) - np.sum(shares**2))


def compare(frame: pl.DataFrame, ours: pl.DataFrame, theirs: pl.DataFrame) -> str:
    """Fails unless they agree, and gives a note on the communities."""
    both = ours.join(theirs, on="vertex")
    parts = {
        both.select(names).n_unique()
        for names in ("component", "component_right", ["component", "component_right"])
    }
    if not (
        both.height == ours.height == theirs.height
        and (both["rank"] - both["rank_right"]).abs().sum() < 1e-4
        and (both["core"] == both["core_right"]).all()
        and len(parts) == 1
    ):
        sys.exit(f"the results differ: {both}")
    if "community" not in theirs.columns:
        return "no Leiden"
    return f"modularity {modularity(frame, ours):.3f} and {modularity(frame, theirs):.3f}"


def timed(work: Callable[..., pl.DataFrame], *arguments: Any) -> tuple[float, pl.DataFrame]:
    start = time.perf_counter()
    table = work(*arguments)
    return time.perf_counter() - start, table


def main(count: int) -> None:
    frame = edges(count)
    print(
        f"{len(os.sched_getaffinity(0))} threads\n\n| rival | its seconds | semira's | ratio | |\n|---|--:|--:|--:|---|"
    )
    rivals = [
        ("NetworKit", by_networkit, ALL),
        ("igraph", by_igraph, ALL),
        ("rustworkx", by_rustworkx, ALL[:3]),
    ]
    for name, rival, measures in rivals:
        own_time, ours = timed(by_semira, frame, measures)
        their_time, theirs = timed(rival, frame)
        note = compare(frame, ours, theirs)
        print(
            f"| {name} | {their_time:.1f} | {own_time:.2f} | {own_time / their_time:.2f} | {note} |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
