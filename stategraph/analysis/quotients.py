"""A large graph summed up by a feature of its states."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import count

import numpy as np

from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import ModelError
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State, T, freeze
from stategraph.model.rules import Label, check_function
from stategraph.model.text import brief, counted
from stategraph.resources import collector_paused
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.links import Ints, Links, mask_of
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates

_PART = 1 << 16  # numbers that are tallied at once, since `bincount` makes a wide copy of them


@collector_paused()
def quotient(
    source: Source[S],
    feature: Callable[[S], T],
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> StateGraph[T]:
    """A graph with one node for all the states that have the same value of `feature`.

    A path in the quotient need not be one in the graph, since it may enter a node at one state and
    leave it at another.

    Parameters
    ----------
    source
        A `Problem`, which is explored first, or a graph.
    feature
        A function of a state. It is called once on each.
    start, goal
        For a networkx graph, or in place of those of a problem or a `StateGraph`.

    Returns
    -------
    StateGraph
        Its nodes are the values, in the order in which they are met. A node's ``size`` counts its
        states, and an edge's ``count`` its moves. The moves within a node are a self-loop. A node
        is a start or a goal if one of its states is, and expanded if all are. `draw` writes the
        sizes and the counts.

    Raises
    ------
    ModelError
        If `feature` fails, or gives `None`.
    LimitError
        If a problem has too many states to explore.

    Examples
    --------
    >>> import stategraph as sg
    >>> parity = sg.quotient(sg.Problem(0, {"add 1": lambda n: (n + 1) % 5}), lambda n: n % 2)
    >>> dict(parity.nodes(data="size")), list(parity.edges(data="count"))
    ({0: 3, 1: 2}, [(0, 0, 1), (0, 1, 2), (1, 0, 2)])
    """
    check_function(feature, "the feature")
    arrays = to_arrays(source, start, goal)
    values = arrays.values(feature, "the feature")
    originals, group = _numbered(values)
    if None in originals:
        state = brief(arrays.states[int(np.argmax(group == list(originals).index(None)))])
        raise ModelError(f"the feature gave None for {state}, and None cannot be a node")
    size = len(originals)
    moves, counts = merged_moves(arrays.moves, group, size)
    amounts, label = np.unique(counts, return_inverse=True)
    merged = Arrays(
        ListedStates(list(originals)),
        moves.relabelled(label),
        [Label(counted(amount, "move"), 1) for amount in amounts.tolist()],
        goal=mask_of(group[arrays.goal], size),
        expanded=~mask_of(group[arrays.open], size),
        starts=list(dict.fromkeys(group[arrays.starts].tolist())),
        provenance=Provenance(
            name=arrays.provenance.name,
            has_goal=arrays.has_goal,
            universe_cut=arrays.provenance.universe_cut,
        ),
        decoder=Decoder(thaw=Originals((n, v) for n, v in originals.items() if n is not v)),
    )
    graph: StateGraph[T] = StateGraph._from_arrays(merged)
    graph.graph["quotient_of"] = "classes" if arrays.decoder.keyed else "states"
    for data, members in zip(graph.nodes.values(), np.bincount(group).tolist(), strict=True):
        data["size"] = members
    for data, amount in zip(graph.edges.values(), counts.tolist(), strict=True):
        data["count"] = amount
    return graph


def _numbered(values: Sequence[State]) -> tuple[dict[Hashable, State], Ints]:
    """The distinct values by their frozen forms, and the place among them of each value."""
    try:
        distinct, places = _places(values)
    except TypeError:  # a list or a dict
        nodes, places = _places(list(map(freeze, values)))
        firsts = np.unique(places, return_index=True)[1].tolist()
        return dict(zip(nodes, map(values.__getitem__, firsts), strict=True)), places
    # Only the distinct values are frozen. Objects that hash by identity may then prove equal.
    frozen = list(map(freeze, distinct))
    nodes, merged = _places(frozen)
    first_value = dict(zip(reversed(frozen), reversed(distinct), strict=True))
    return {node: first_value[node] for node in nodes}, merged[places]


def _places(values: Sequence[Hashable]) -> tuple[list[Hashable], Ints]:
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))
    return list(numbers), places


def merged_moves(moves: Links, group: Ints, size: int) -> tuple[Links, Ints]:
    """One move for all those from one of `size` groups to another, and how many each stands for."""
    group = group.astype(np.min_scalar_type(size**2))  # narrow numbers stay in the cache
    keys = moves.leaving(group * size) + group.take(moves.targets)
    if size**2 <= len(keys):  # a tally of every pair is then quicker than a sort
        parts = np.array_split(keys, len(keys) // max(size**2, _PART) + 1)
        tally = np.sum([np.bincount(part, minlength=size**2) for part in parts], axis=0)
        pairs = np.flatnonzero(tally)
        counts = tally[pairs]
    else:
        pairs, counts = np.unique(keys, return_counts=True)
    sources, targets = np.divmod(pairs.astype(np.int64), max(size, 1))
    return Links.between(size, sources, targets, np.zeros(len(pairs), int)), counts
