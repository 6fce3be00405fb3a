"""Writes `semira/_algorithms.py` from the engine's list of algorithms. A test holds the two together.

After a change to an algorithm's description, build the extension and run this.
"""

import re
import textwrap
from pathlib import Path
from typing import Any

from semira import _native

PATH = Path(__file__).parent / "semira" / "_algorithms.py"
WIDTH = 100

HEAD = '''"""A function for each algorithm. `write_algorithms.py` writes this file."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal

from semira import _native
from semira._graph import Graph, native_of
from semira._table import Table
'''

TYPES = {
    "Flag": "bool",
    "ExtraColumn": "bool",
    "Count": "int",
    "PositiveCount": "int",
    "Seed": "int",
    "Real": "float",
    "Number": "float",
    "Vertex": "Hashable",
    "Vertices": "Hashable | Iterable[Hashable]",
    "VertexFile": "Iterable[Hashable]",
    "PairFile": "Iterable[Sequence[Hashable]]",
}
# The descriptions speak of the command line.
PHRASES = {
    "A file with a source and a target on each line": "The pairs of a source and a target",
    "A file of vertices": "The vertices",
    "in this file": "of these",
    "the two vertices on each line of this file": "the two vertices of each of these pairs",
    "the order of the files": "the order that was given",
    "; repeat it for the nearest of several": ", or several for the nearest of those",
    "; repeat it for several": ", or to several",
    "only for `--output` or `--top`": "only with `rows=True`",
    " to the output": "",
    "Write rows": "Give rows",
    "Show a shortest path": "Put into the summary a shortest `path`",
}


def keyword(name: str) -> str:
    return name.replace("-", "_")


def in_pythons_words(text: str) -> str:
    for phrase, own in PHRASES.items():
        text = text.replace(phrase, own)
    return re.sub(r"--([a-z-]+)", lambda found: keyword(found[1]), text)


def declaration(parameter: dict[str, Any]) -> str:
    name = keyword(parameter["name"])
    if parameter["kind"] == "Choice":
        words = ", ".join(f'"{word}"' for word in parameter["choices"])
        line = f"{name}: Literal[{words}] | None = None"
        # As the formatter would break it.
        return line if len(f"    {line},") <= WIDTH else line.replace(" | ", "\n    | ")
    kind = TYPES[parameter["kind"]]
    return f"{name}: bool = False" if kind == "bool" else f"{name}: {kind} | None = None"


def wrapped(text: str, indent: int, later_indent: int) -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=" " * indent, subsequent_indent=" " * later_indent
    )


def function(description: dict[str, Any]) -> str:
    parameters = description["parameters"]
    names = [keyword(parameter["name"]) for parameter in parameters]
    declarations = [*map(declaration, parameters)]
    declarations.insert(1 if names[:1] == ["source"] else 0, "*")
    helps = {"graph": "The graph."}
    for name, parameter in zip(names, parameters, strict=True):
        default = f" Default: {parameter['default']}." if parameter["default"] else ""
        helps[name] = in_pythons_words(f"{parameter['help']}.{default}")
    further = ""
    if description["has_costly_rows"]:
        declarations.append("rows: bool = False")
        helps["rows"] = "Also find a row for each vertex, which takes longer than the summary."
        further = ", rows"
    if "each_source" in names:
        declarations.append("top: int | None = None")
        helps["top"] = "How many vertices each source's ranking keeps."
        further = ", top=top"
    declarations.append('device: str = "auto"')
    helps["device"] = '"auto", "cpu", "gpu", "opencl", or "opencl:N" as `devices` lists it.'
    return "\n".join(
        [
            f"def {keyword(description['name'])}(",
            *(f"    {item}," for item in ["graph: Graph", *declarations]),
            ") -> Table:",
            f'    """{description["summary"]}.',
            "",
            wrapped(in_pythons_words(description["meaning"]), 4, 4),
            "",
            "    Args:",
            *(wrapped(f"{name}: {text}", 8, 12) for name, text in helps.items()),
            '    """',
            "    values: list[object] = [",
            *(f"        {name}," for name in names),
            "    ]",
            f'    return Table(_native.run("{description["name"]}", native_of(graph), values, device{further}))',
        ]
    ).replace("= [\n    ]", "= []")


def source() -> str:
    descriptions = _native.descriptions()
    names = sorted(keyword(description["name"]) for description in descriptions)
    listing = "\n".join(["__all__ = [", *(f'    "{name}",' for name in names), "]"])
    return "\n\n\n".join([f"{HEAD}\n{listing}", *map(function, descriptions)]) + "\n"


if __name__ == "__main__":
    PATH.write_text(source(), encoding="utf-8")
