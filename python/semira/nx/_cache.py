"""What NetworkX keeps for us in a graph's cache, and clears when the graph changes."""

from collections.abc import Hashable
from typing import Any

import networkx as nx

from semira.nx._converted import Converted, Merge

# NetworkX's key for a conversion that has every attribute of the edges and of the nodes.
_ALL_ATTRIBUTES = (True, True)


def is_view(graph: Any) -> bool:
    """A view's cache is not cleared when the graph behind it changes, so nothing is kept there."""
    return hasattr(graph, "_graph")


class Conversions:
    """A graph's conversions, one for each attribute that has served as a weight."""

    __networkx_backend__ = "semira"

    def __init__(self, graph: Any) -> None:
        self.graph = graph
        self._made: dict[tuple[Hashable, Merge | None], Converted] = {}

    def _key(self, weight: Hashable, merge: Merge | None) -> tuple[Hashable, Merge | None]:
        merges = self.graph.is_multigraph() and (weight is not None or merge == "sum")
        return weight, merge if merges else None

    def find(self, weight: Hashable, merge: Merge | None) -> Converted | None:
        key = self._key(weight, merge)
        if key == (None, None) and key not in self._made and self._made:
            self._made[key] = next(iter(self._made.values())).without_weights()
        return self._made.get(key)

    def get(self, weight: Hashable, merge: Merge | None) -> Converted:
        converted = self.find(weight, merge)
        if converted is None:
            key = self._key(weight, merge)
            converted = Converted(self.graph, *key)
            if not is_view(self.graph):
                self._made[key] = converted
        return converted

    def __reduce__(self) -> tuple[Any, ...]:
        """In a pickle or a deep copy of the graph it becomes None, which is a miss in the cache."""
        return type(None), ()


def _entries(graph: Any) -> dict[Any, Any] | None:
    """Our part of the cache. NetworkX makes it before it converts, unless caching is off."""
    cache = getattr(graph, "__networkx_cache__", None)
    if not cache or not nx.config.cache_converted_graphs:
        return None
    entries: dict[Any, Any] | None = cache.get("backends", {}).get("semira")
    return entries


def cached(graph: Any) -> Conversions | None:
    entries = _entries(graph)
    return entries.get(_ALL_ATTRIBUTES) if entries else None


def convert_from_nx(graph: Any, **_: Any) -> Conversions:
    """Attributes are converted when a function asks for them, so one entry serves every call."""
    conversions = Conversions(graph)
    entries = _entries(graph)
    if entries is not None:
        entries[_ALL_ATTRIBUTES] = conversions
    return conversions


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result.graph if isinstance(result, Conversions) else result
