"""From nodes to the numbers of their states and back, and networkx's algorithms on the numbers."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sized
from contextlib import suppress
from itertools import chain, islice
from math import inf
from numbers import Integral
from typing import cast

import networkx as nx
import numpy as np

from stategraph.resources import collector_paused
from stategraph.space.adjacency import Adjacency, T
from stategraph.space.links import Ints, Links

_NEAR_READS = 100
"""networkx reads about so many states and links in the time that a call of scipy takes to begin."""
_NEAR_SHARE = 1 / 1000  # of the states, in further reads
_LEVEL_CALLS = 40
"""A search with an end goes level by level, and so takes as long to begin as so many calls."""
_LAZY_SHARE = 1 / 32
"""Of the links. networkx reads so many in the time that scipy takes for all."""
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
    if not isinstance(limit, Integral) or limit < 0:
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

    def __init__(self, links: Links, most: float) -> None:
        self._offsets = links.offsets.data
        self._targets = links.targets.data
        self._left = most

    def __getitem__(self, state: int) -> Sized:
        row = self._targets[self._offsets[state] : self._offsets[state + 1]]
        self._left -= 1 + len(row)
        if self._left < 0:
            raise _TooFar
        return row


class _LabelledRows:
    """The same for a search with weights, which takes an edge's label for its attributes."""

    def __init__(self, links: Links) -> None:
        self._offsets = links.offsets.data
        self._targets = links.targets.data
        self._labels = links.labels.data

    def __getitem__(self, state: int) -> dict[int, int]:
        row = slice(self._offsets[state], self._offsets[state + 1])
        return dict(zip(self._targets[row], self._labels[row]))  # noqa: B905 (that check is slow)


def on_numbers(forward: Links, backward: Links | None = None, most: float = inf) -> nx.DiGraph:
    """A graph for networkx's searches, of which each direction may read at `most` so much."""
    pred = None if backward is None else _Rows(backward, most)
    return _graph(forward.size, _Rows(forward, most), pred)


def on_labelled_numbers(forward: Links, backward: Links) -> nx.DiGraph:
    return _graph(forward.size, _LabelledRows(forward), _LabelledRows(backward))


def _graph(size: int, succ: object, pred: object) -> nx.DiGraph:
    graph = object.__new__(nx.DiGraph)
    vars(graph).update(_node=range(size), _adj=succ, _succ=succ, succ=succ, _pred=pred, pred=pred)
    return graph


def nearby(graph: Adjacency, search: Callable[[int], T], *, has_end: bool) -> T | None:
    """What a search `on_numbers` gives, if it keeps to the number of reads that it is handed.

    numpy and scipy take some time for the whole graph, however little of it they visit.
    """
    reads = _NEAR_READS * (_LEVEL_CALLS if has_end else 1)
    try:
        found = search(reads + int(_NEAR_SHARE * len(graph.arrays)))
    except _TooFar:
        return None
    count_small_call(graph)
    return found


def count_small_call(graph: Adjacency) -> None:
    graph.owner.count_reads(_READS_A_CALL)


def nearby_first(
    graph: Adjacency,
    search: Callable[[nx.DiGraph], Iterator[Iterable[T]]],
    whole: Callable[[], Iterable[T]],
) -> Iterator[T]:
    """The items of a `whole` search, for a caller who may stop after any of them.

    The first come in batches from a `search` on the numbers, which does only what is asked of it.
    """
    count_small_call(graph)
    given = 0
    with suppress(_TooFar):
        most = _NEAR_READS + _LAZY_SHARE * len(graph.arrays.moves)
        for batch in map(list, search(on_numbers(graph.moves, None, most))):
            yield from batch
            given += len(batch)
        return
    graph.owner.count_reads(-_READS_A_CALL)  # it is not small after all
    yield from islice(whole(), given, None)


def in_batches(items: Iterator[T]) -> Iterator[list[T]]:
    """They grow, since to make a few nodes takes as long as to make one."""
    size = 4
    while batch := list(islice(items, size)):
        yield batch
        size *= 2


def as_numbers(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.int32)
