"""Checks that imports point down the layers of docs/architecture.md, and never in a circle."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A file may import from its own layer and from those after it.
LAYERS = [
    "datasets",
    "algorithms",
    "src/analysis",
    "src/io",
    "src/graph",
    "src/sparse",
    "src/backend/dispatch.rs",
    "src/backend/opencl",
    "src/backend/cpu",
    "src/backend/seam",
    "src/backend/mod.rs",
    "src/processes",
    "src/host",
    "src/algebra",
    "src/base",
]
# Nor may the first of each pair import from the second, although it lies above it.
KEPT_APART = [
    ("src/backend/opencl", "src/backend/cpu"),
    ("src/sparse", "src/backend/cpu"),
    ("src/sparse/ops", "src/backend/opencl"),
    ("src/graph", "src/backend/cpu"),
    ("src/graph", "src/backend/opencl"),
    ("src/io", "src/backend/cpu"),
    ("src/io", "src/backend/opencl"),
    ("datasets", "src/backend"),
]
# Within these, no files may import each other in a circle either.
WITHOUT_CIRCLES = ["src/backend", "src/host"]
# Words that the code in a folder may not have, and why.
FORBIDDEN = [
    ("src/sparse/ops", r"opencl|is_cpu|\bHOST\b|\.info\(", "asks which back end it is on"),
    ("algorithms", r"\b(rayon|opencl3|unsafe)\b", "is not written on the public core alone"),
]
USE = re.compile(r"^\s*(?:pub(?:\(.*?\))? )?use\s+([^;]+);", re.MULTILINE)

Module = tuple[str, ...]


def code_of(file: str) -> str:
    """A file's text without its comments, its unit tests and the modules that a macro makes."""
    text = re.split(r"#\[cfg\((?:all\()?test\b", (ROOT / file).read_text(encoding="utf-8"))[0]
    text = re.sub(r"macro_rules! list \{.*?\n\}", "", text, flags=re.DOTALL)
    return re.sub(r"//.*", "", text)


def module_of(file: str) -> Module:
    parts = Path(file).with_suffix("").parts
    return tuple(part for part in parts if part not in ("src", "mod", "lib"))


def expanded(tree: str) -> list[Module]:
    """The paths of a `use` such as `a::{b, c::{d, e as f}}`."""
    prefix, brace, rest = tree.partition("{")
    if not brace:
        return [tuple(part.strip() for part in tree.split(" as ")[0].split("::"))]
    branches, depth = [""], 0
    for letter in rest[: rest.rindex("}")]:
        depth += (letter == "{") - (letter == "}")
        if letter == "," and depth == 0:
            branches.append("")
        else:
            branches[-1] += letter
    return [path for branch in branches if branch.strip() for path in expanded(prefix + branch)]


class Crate:
    def __init__(self) -> None:
        folders = ("src", "algorithms", "datasets")
        paths = (path for folder in folders for path in sorted((ROOT / folder).rglob("*.rs")))
        files = (path.relative_to(ROOT).as_posix() for path in paths)
        self.files = {module_of(file): file for file in files if not file.startswith("src/bin/")}

    def absolute(self, module: Module, path: Module) -> Module | None:
        """A path from the crate's root, unless it leads to another crate."""
        if path[0] in ("crate", "semira"):
            return path[1:]
        if path[0] == "super":
            return self.absolute(module[:-1], path[1:]) or module[:-1] + path[1:]
        return module + path if module + path[:1] in self.files else None

    def uses(self, module: Module) -> Iterator[Module]:
        for tree in USE.findall(code_of(self.files[module])):
            for path in expanded(tree):
                if found := self.absolute(module, path):
                    yield found

    def home(self, path: Module) -> str:
        """The file that defines what a path names, through any re-exports."""
        depth = max(depth for depth in range(len(path) + 1) if path[:depth] in self.files)
        module, rest = path[:depth], path[depth:]
        for used in self.uses(module) if rest else ():
            if used[-1] == rest[0] and used != path[: depth + 1]:
                return self.home(used + rest[1:])
        return self.files[module]

    def imports(self, module: Module) -> set[str]:
        """The files that a module names, in a `use` or anywhere else."""
        code = USE.sub("", code_of(self.files[module]))
        written = re.findall(r"\b(?:crate|semira|super)(?:::\w+)+", code)
        inline = (self.absolute(module, tuple(path.split("::"))) for path in written)
        paths = [*self.uses(module), *filter(None, inline)]
        return {self.home(path) for path in paths} - {self.files[module]}


def is_in(file: str, place: str) -> bool:
    return Path(file).is_relative_to(place)


def layer_of(file: str) -> int:
    """The crate's root, and any folder that the list lacks, count as above all."""
    return next((rank for rank, place in enumerate(LAYERS) if is_in(file, place)), -1)


def problems() -> Iterator[str]:
    crate = Crate()
    imports = {file: crate.imports(module) for module, file in crate.files.items() if module}
    for file, imported in imports.items():
        if layer_of(file) < 0:
            yield f"{file} is in no layer"
        for other in sorted(imported):
            is_barred = any(is_in(file, a) and is_in(other, b) for a, b in KEPT_APART)
            if is_barred or layer_of(other) < layer_of(file):
                yield f"{file} may not import {other}"
        for place, words, why in FORBIDDEN:
            if is_in(file, place) and (found := re.search(words, code_of(file))):
                yield f"{file} {why}: {found[0]}"
    for place in WITHOUT_CIRCLES:
        inside = {file: imported for file, imported in imports.items() if is_in(file, place)}
        try:
            TopologicalSorter(inside).prepare()
        except CycleError as error:
            yield f"these import each other in a circle: {', '.join(error.args[1])}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
