"""The NetworkX back end. NetworkX finds `backend` through an entry point."""

from types import SimpleNamespace

from semira.nx import (  # noqa: F401 (importing a family registers its functions)
    _bellman_ford,
    _betweenness,
    _closeness,
    _clustering,
    _communities,
    _components,
    _cores,
    _dag,
    _degrees,
    _dijkstra,
    _distances,
    _matrices,
    _operators,
    _paths,
    _similarity,
    _spectral,
    _traversal,
    _trees,
    _unweighted,
)
from semira.nx._cache import convert_from_nx, convert_to_nx
from semira.nx._dispatch import FUNCTIONS, can_run, should_run

__all__ = ["backend"]

backend = SimpleNamespace(
    can_run=can_run,
    should_run=should_run,
    convert_from_nx=convert_from_nx,
    convert_to_nx=convert_to_nx,
    **FUNCTIONS,
)
