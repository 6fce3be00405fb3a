"""Polars's part in the benchmark of the whole job, in a folder that has edges.txt.

With the argument "write", it saves those edges as Parquet, and with text ids as CSV and Parquet.
With a file's name, it times reading that file and coding both columns of ids as categories.
"""

import json
import sys
import time

import polars as pl

ENDS = ["source", "target"]


def write() -> dict[str, float]:
    edges = pl.read_csv(
        "edges.txt",
        separator="\t",
        comment_prefix="#",
        has_header=False,
        new_columns=[*ENDS, "weight"],
    )
    edges.write_parquet("edges.parquet")
    labelled = edges.with_columns(pl.format("user{}", end).alias(end) for end in ENDS)
    labelled.write_csv("labels.csv")
    labelled.write_parquet("labels.parquet")
    return {}


def code(name: str) -> dict[str, float]:
    start = time.perf_counter()
    edges = pl.read_csv(name) if name.endswith(".csv") else pl.read_parquet(name)
    coded = edges.cast(dict.fromkeys(ENDS, pl.Categorical))
    seconds = time.perf_counter() - start
    vertices = pl.concat(coded[end] for end in ENDS).n_unique()
    return {"seconds": seconds, "vertices": vertices, "edges": coded.height}


print(json.dumps(write() if sys.argv[1] == "write" else code(sys.argv[1])))
