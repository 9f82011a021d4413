"""From nodes to the numbers of their states and back, and networkx's algorithms on the numbers."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice
from math import inf
from numbers import Integral
from typing import cast

import networkx as nx
import numpy as np

from stategraph.resources import collector_paused
from stategraph.space.adjacency import Adjacency, T
from stategraph.space.links import Ints, Links

_NEAR_READS = 200
_NEAR_SHARE = 1 / 1000  # of the states, in further reads
_READS_A_CALL = 4
"""A call with a small answer loses as much against dicts as so many reads do."""


class LeftToNetworkx(Exception):
    """The arguments are wrong, or such that only networkx's own code gives its answer."""


class _TooFar(Exception):
    """A search has read its share of the graph."""


def number_of(graph: Adjacency, node: Hashable) -> int:
    try:
        return graph.arrays.states.number(node)
    except (KeyError, TypeError):
        raise LeftToNetworkx from None


def nodes_of(graph: Adjacency, numbers: Ints) -> Iterator[Hashable]:
    states = graph.arrays.states
    if 2 * len(numbers) < len(states):
        return states.take(numbers)
    # All may be made once and kept, but not for a caller who stops after the first few.
    few = len(numbers) // 256

    def parts() -> Iterator[Iterator[Hashable]]:
        yield states.take(numbers[:few])
        yield states.listed().take(numbers[few:])

    return chain.from_iterable(parts())


def nodes_in_lists(graph: Adjacency, numbers: Ints, sizes: list[int]) -> Iterator[list[Hashable]]:
    nodes = nodes_of(graph, numbers)
    return (list(islice(nodes, size)) for size in sizes)


def depth_of(limit: object) -> float:
    """A ``cutoff`` or a ``depth_limit``."""
    if limit is None:
        return inf
    if not isinstance(limit, Integral):
        raise LeftToNetworkx
    return int(limit)


def error_of(function: Callable[..., object], nodes: list[Hashable], *args: object) -> Exception:
    """networkx's own error, as it raises it on some nodes that have no edges."""
    try:
        function(nx.empty_graph(nodes, nx.DiGraph), *args)
    except nx.NetworkXException as error:
        return cast(Exception, error)
    return LeftToNetworkx()


@collector_paused()
def plain_graph(nodes: list[Hashable], sources: Ints, targets: Ints) -> nx.DiGraph:
    """The ends of the edges are places in `nodes`. This is twice as fast as ``add_edges_from``."""
    outward: list[dict[Hashable, object]] = [{} for _ in nodes]
    inward: list[dict[Hashable, object]] = [{} for _ in nodes]
    for source, target in zip(sources.data, targets.data, strict=True):
        outward[source][nodes[target]] = inward[target][nodes[source]] = {}
    graph = nx.DiGraph()
    graph._node = {node: {} for node in nodes}
    graph._adj = dict(zip(nodes, outward, strict=True))
    graph._pred = dict(zip(nodes, inward, strict=True))
    return graph


# networkx on the numbers


class _Rows:
    """What networkx's searches need of ``_succ`` or ``_pred``."""

    def __init__(self, links: Links, most: float, *, labelled: bool) -> None:
        self._offsets = links.offsets.data
        self._targets = links.targets.data
        self._labels = links.labels.data if labelled else None
        self._left = most

    def __getitem__(self, state: int) -> Iterable[int]:
        first = self._offsets[state]
        end = self._offsets[state + 1]
        self._left -= 1 + end - first
        if self._left < 0:
            raise _TooFar
        if self._labels is None:
            return self._targets[first:end]
        return dict(zip(self._targets[first:end], self._labels[first:end]))  # noqa: B905


def on_numbers(
    forward: Links, backward: Links | None = None, most: float = inf, *, labelled: bool = False
) -> nx.DiGraph:
    """A graph for networkx's searches. If it is `labelled`, an edge's data is its label."""
    graph = object.__new__(nx.DiGraph)
    graph._node = range(forward.size)
    graph._adj = _Rows(forward, most, labelled=labelled)
    graph.succ = graph._adj
    if backward is not None:
        graph._pred = _Rows(backward, most, labelled=labelled)
        graph.pred = graph._pred
    return graph


def nearby(graph: Adjacency, search: Callable[[int], T]) -> T | None:
    """What a search `on_numbers` gives, if it keeps to the number of reads that it is handed.

    numpy and scipy take some time for the whole graph, however little of it they visit.
    """
    try:
        found = search(_NEAR_READS + int(_NEAR_SHARE * len(graph.arrays)))
    except _TooFar:
        return None
    graph.owner.count_reads(_READS_A_CALL)
    return found


def as_numbers(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.int32)
