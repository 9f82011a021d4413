"""A networkx backend: ``nx.f(graph)`` runs on a state graph's arrays, while it has them.

networkx finds this module through an entry point, and looks its functions up here by name. An
answer equals networkx's own, in its order, its ties and its errors. Functions that networkx builds
from these, such as ``shortest_path``, ``has_path`` and ``diameter``, need no code of their own.

- `paths`, `traversal`, `components`, `acyclic` and `matrices` have the functions.
- `breadth`, `depth` and `weighted` have the searches, on the numbers of the states.
- `numbered` goes between numbers and nodes, and lets networkx itself run on the numbers.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import networkx as nx

from stategraph.resources import collector_paused
from stategraph.space.adjacency import Adjacency, adjacency_of
from stategraph.space.backend import acyclic, components, matrices, paths, traversal
from stategraph.space.backend.numbered import LeftToNetworkx

NAME = "stategraph"

COVERED: dict[str, Callable[..., object]] = {
    name: getattr(module, name)
    for module in (paths, traversal, components, acyclic, matrices)
    for name in module.__all__
}
"""Each takes an `Adjacency` in place of the graph."""


class BackendName:
    """A state graph's ``__networkx_backend__``, which depends on the call that asks for it.

    networkx lets a backend's graph go only to that backend. It would refuse a function that is not
    covered, ``nx.compose`` with a plain graph, and ``backend="parallel"``. Only a global setting
    changes that. So the graph belongs to this backend for the calls that it covers, and to networkx
    for all others. If networkx changes how it asks, every call runs in networkx.
    """

    def __get__(self, graph: nx.DiGraph | None, owner: type) -> str:
        if graph is None or adjacency_of(graph._adj) is None or NAME not in nx.config.backends:
            return "networkx"
        caller = sys._getframe(1)
        if caller.f_code.co_name == "<setcomp>":  # Python 3.11 gives it a frame
            caller = sys._getframe(2)
        if caller.f_globals is not vars(nx.utils.backends):
            return "networkx"
        call = caller.f_locals
        function = getattr(call.get("self"), "name", None)
        wanted = call.get("backend_name")
        return NAME if wanted == NAME or (wanted is None and function in COVERED) else "networkx"


def convert_from_nx(graph: nx.Graph, **_: object) -> nx.Graph:
    return graph


def convert_to_nx(graph: nx.Graph, **_: object) -> nx.Graph:
    return graph


def should_run(name: str, args: object, kwargs: object) -> str:
    """networkx asks this about other graphs, if the backend has been given a priority."""
    return "only a state graph has arrays"


def __getattr__(name: str) -> Callable[..., object]:
    """Any of networkx's functions, as this backend has it."""
    function = getattr(nx, name, None)
    if function is None or not hasattr(function, "orig_func"):
        raise AttributeError(name)
    theirs = partial(function, backend="networkx")
    found = globals()[name] = _answering(COVERED[name], theirs) if name in COVERED else theirs
    return found


def _answering(ours: Callable[..., object], theirs: Callable[..., object]) -> Callable[..., object]:
    signature = inspect.signature(ours)
    is_lazy = inspect.isgeneratorfunction(ours)

    def answer(G: nx.Graph, *args: object, **kwargs: object) -> object:
        ordinary = partial(theirs, G, *args, **kwargs)
        adjacency = adjacency_of(G._adj)
        if adjacency is None or not len(adjacency.arrays) or not _takes(signature, args, kwargs):
            return ordinary()
        served = partial(ours, adjacency, *args, **kwargs)
        if is_lazy:
            return _lazily(adjacency, served, ordinary)  # type: ignore[arg-type]
        with suppress(LeftToNetworkx), collector_paused():
            return served()
        return ordinary()

    return answer


def _takes(
    signature: inspect.Signature, args: tuple[object, ...], kwargs: dict[str, object]
) -> bool:
    """A later networkx may have more parameters."""
    try:
        signature.bind(None, *args, **kwargs)
    except TypeError:
        return False
    return True


def _lazily(
    adjacency: Adjacency,
    served: Callable[[], Iterator[object]],
    ordinary: Callable[[], Iterator[object]],
) -> Iterator[object]:
    """A generator that sees later edits, as networkx's own does."""
    with suppress(LeftToNetworkx):  # which comes before the first item
        yield from adjacency.owner.follow(served(), ordinary)
        return
    yield from ordinary()
