"""The list of functions, and the answers to NetworkX's questions about a call."""

import functools
import inspect
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import networkx as nx

import semira
from semira.nx._cache import cached
from semira.nx._converted import Converted, Merge

F = TypeVar("F", bound=Callable[..., Any])
Arguments = dict[str, Any]


@dataclass(slots=True)
class Call:
    """A call that NetworkX offers us.

    NetworkX makes some of them in tight loops, so an argument is looked up only when it is needed.
    """

    function: "Function"
    args: tuple[Any, ...]
    kwargs: Arguments

    def __getitem__(self, name: str) -> Any:
        position = self.function.positions[name]
        if position < len(self.args):
            return self.args[position]
        return self.kwargs.get(name, self.function.defaults[name])

    def get(self, name: str) -> Any:
        return self[name] if name in self.function.positions else None

    @property
    def graph(self) -> Any:
        return self.args[0] if self.args else self.kwargs["G"]

    @property
    def weight(self) -> Any:
        name = self.function.weight
        if name is None:
            return None
        return self[name] if isinstance(name, str) else name(self)

    def converted(self) -> Converted | None:
        """The conversion that it needs, if that is in the cache."""
        conversions = cached(self.graph)
        return conversions.find(self.weight, self.function.multigraphs) if conversions else None


# Each of these gives a reason against a call, or None.
Cost = Callable[[Call], str | None]
ArgumentCheck = Callable[[Call], str | None]
GraphCheck = Callable[[Converted], str | None]


@dataclass(frozen=True, slots=True)
class Function:
    """One of NetworkX's functions, as NetworkX calls it. `implements` describes the fields."""

    compute: Callable[..., Any]
    defaults: Arguments
    positions: dict[str, int]
    cost: Cost
    weight: str | Callable[[Call], Hashable] | None
    multigraphs: Merge | None
    declines: ArgumentCheck | None
    needs: GraphCheck | None
    is_ordered: bool

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        arguments = dict(zip(self.positions, args, strict=False)) | kwargs
        try:
            if "G" in self.positions:
                arguments["G"] = self._prepared(Call(self, args, kwargs))
            return self.compute(**arguments)
        except semira.ForkError as error:
            raise NotImplementedError(str(error)) from error

    def _prepared(self, call: Call) -> Converted:
        """This comes first, since a generator that has started can no longer hand a call back."""
        graph: Converted = call.graph.get(call.weight, self.multigraphs)
        # It fails in a forked child, even if the graph was converted before the fork.
        graph.device()
        if self.needs is not None:
            require(self.needs(graph))
        if self.is_ordered:
            graph.arcs(bool(call.get("reverse")))
        return graph


FUNCTIONS: dict[str, Function] = {}


def implements(
    cost: Cost,
    *,
    weight: str | Callable[[Call], Hashable] | None = None,
    multigraphs: Merge | None = None,
    declines: ArgumentCheck | None = None,
    needs: GraphCheck | None = None,
    is_ordered: bool = False,
) -> Callable[[F], F]:
    """Registers a function that has the name and the parameters of one of NetworkX's.

    Args:
        cost: Says why NetworkX would be faster.
        weight: The parameter that names the attribute of the weights, or a way to find that name.
        multigraphs: How parallel edges count. Without it, multigraphs are declined.
        declines: Says why the arguments cannot be followed exactly.
        needs: Says the same of what only the conversion shows, such as a negative weight.
        is_ordered: Whether it is a generator that follows the order of each node's neighbours.
    """

    def register(compute: F) -> F:
        parameters = inspect.signature(compute).parameters
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        positions = {name: position for position, name in enumerate(parameters)}
        FUNCTIONS[compute.__name__] = Function(
            compute, defaults, positions, cost, weight, multigraphs, declines, needs, is_ordered
        )
        return compute

    return register


def require(reason_against: str | None) -> None:
    """Hands the call back to NetworkX if there is a reason."""
    if reason_against is not None:
        raise NotImplementedError(reason_against)


def unsupported(*names: str) -> ArgumentCheck:
    """Declines a call that gives any of these arguments."""

    def check(call: Call) -> str | None:
        for name in names:
            if call[name] is not None and call[name] is not False:
                return f"the argument {name} is not supported"
        return None

    return check


_STRUCTURE = frozenset(
    {"__getitem__", "__iter__", "__len__", "__contains__", "adj", "succ", "pred", "adjacency"}
    | {"neighbors", "successors", "predecessors", "degree", "in_degree", "out_degree", "edges"}
)


@functools.cache
def _has_usual_structure(kind: type) -> bool:
    usual = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
    added = (base for base in kind.__mro__ if base not in usual)
    return issubclass(kind, nx.Graph) and all(_STRUCTURE.isdisjoint(vars(base)) for base in added)


def can_run(name: str, args: tuple[Any, ...], kwargs: Arguments) -> bool | str:
    """True, or the reason why the answer would not be NetworkX's."""
    function = FUNCTIONS[name]
    call = Call(function, args, kwargs)
    if "G" in function.positions:
        graph = call.graph
        kind: type = type(graph)
        if not _has_usual_structure(kind):
            return "the graph's class has its own idea of neighbours"
        if function.multigraphs is None and graph.is_multigraph():
            return "multigraphs are not supported"
        if function.weight is not None and callable(call.weight):
            return "a function as the weight is not supported"
    return function.declines is None or function.declines(call) or True


def should_run(name: str, args: tuple[Any, ...], kwargs: Arguments) -> bool | str:
    """True, or the reason why NetworkX would be faster."""
    function = FUNCTIONS[name]
    return function.cost(Call(function, args, kwargs)) or True
