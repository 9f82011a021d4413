"""A graph as two pandas tables, made column by column from the arrays."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from stategraph.dependencies import require
from stategraph.errors import StateGraphError
from stategraph.limits import collector_paused, require_memory
from stategraph.model.freezing import State, as_node
from stategraph.model.text import describe
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints
from stategraph.space.shape import OtherShape, parts_of

if TYPE_CHECKING:
    from pandas import DataFrame

_Route: TypeAlias = tuple[Hashable, ...]
"""The names and indices that lead from a state to one of its cells."""


def tables(arrays: Arrays) -> tuple["DataFrame", "DataFrame"]:
    """See `StateGraph.to_pandas`."""
    require("pandas", "to_pandas", StateGraphError)
    import pandas as pd

    require_memory(32 * len(arrays.moves) + 200 * len(arrays), "the tables", "explore less")
    facts = {
        "depth": pd.arrays.IntegerArray(arrays.depth.astype(np.int64), arrays.depth < 0),
        "goal": arrays.goal.copy(),
        "expanded": arrays.expanded.copy(),
        "goal_distance": _goal_distances(arrays),
    }
    cells: dict[str, Ints] = {}
    with collector_paused():
        for route, column in _cells(arrays):
            name = _name(route)
            while name in cells or name in facts:
                name += "_"
            cells[name] = column
    (names, of_label), moves = arrays.actions, arrays.moves
    actions = sorted({names[of_label[label]] for label in arrays.used_labels})
    codes = pd.Categorical(names).set_categories(actions).codes[of_label]
    costs = [arrays.table[label].cost for label in arrays.used_labels]
    cost_of = np.zeros(len(arrays.table), _column(costs).dtype if _are_alike(costs) else float)
    cost_of[arrays.used_labels] = costs
    columns = {
        "source": moves.sources.copy(),
        "action": pd.Categorical.from_codes(codes[moves.labels], actions),
        "target": moves.targets.astype(np.int32),
        "cost": cost_of[moves.labels],
    }
    return pd.DataFrame(cells | facts, copy=False), pd.DataFrame(columns, copy=False)


def _goal_distances(arrays: Arrays) -> Ints:
    """Infinity for a doomed state, and NaN where an unexpanded state could be on a shorter way."""
    if not arrays.has_goal:
        return np.full(len(arrays), np.nan)
    measure = Measure(arrays)
    into = arrays.moves.reversed
    distances = measure.distances(into, np.flatnonzero(arrays.goal))
    costs = distances.astype(np.float64) * float(measure.unit)
    if arrays.truncated:
        to_open = measure.distances(into, np.flatnonzero(arrays.open & ~arrays.goal))
        beyond = to_open.astype(np.float64) * float(measure.unit) + float(
            arrays.provenance.least_cost
        )
        costs[beyond < costs] = np.nan
    return np.asarray(costs)


def _cells(arrays: Arrays) -> Iterator[tuple[_Route, Ints]]:
    if not len(arrays):
        return
    if (coded := arrays.states.columns()) is None:
        yield from _split((), list(map(arrays.decoder.thaw, arrays.states)))
        return
    import pandas as pd

    routes = (route for route, _ in _split((), [arrays.decoder.thaw(arrays.states[0])]))
    for route, (words, decode) in zip(routes, coded, strict=True):
        if decode is None:
            yield route, words
        else:
            places, used = pd.factorize(words)
            yield route, _column(list(map(decode, used.tolist())))[places]


def _split(route: _Route, values: Sequence[State]) -> Iterator[tuple[_Route, Ints]]:
    """The columns of one part of all the states. A part whose shape varies is one column."""
    kinds = set(map(type, values))
    names = None
    rows = values
    with suppress(OtherShape):
        if len(kinds) == 1 and (first := parts_of(values[0])):
            if kinds <= {tuple, list}:
                names = first[0] if len(set(map(len, values))) == 1 else None
            else:
                parts = [dict(zip(*parts_of(value) or (), strict=True)) for value in values]
                names = first[0]
                rows = parts
                names = names if all(part.keys() == parts[0].keys() for part in parts) else None
    if names is None:
        yield route, _column(values)
        return
    titles = getattr(values[0], "_fields", names) if isinstance(values[0], tuple) else names
    yield from chain.from_iterable(
        _split((*route, title), list(map(itemgetter(name), rows)))
        for name, title in zip(names, titles, strict=True)
    )


def _are_alike(values: Sequence[State]) -> bool:
    return set(map(type, values)) in ({int}, {bool}, {float})


def _column(values: Sequence[State]) -> Ints:
    """Numbers of one type as numpy's, and all else as it is, or as its twin if it can change."""
    if _are_alike(values):
        with suppress(OverflowError):
            return np.array(values, type(values[0]))
    return np.fromiter(map(as_node, values), object, len(values))


def _name(route: _Route) -> str:
    """
    >>> _name(()), _name((2,)), _name(("board", 0, 1))
    ('state', 'cell_2', 'board_0_1')
    """
    words = [
        w if type(w) is str else re.sub(r"[(),]", "", describe(w)).replace(" ", "_") for w in route
    ]
    return "_".join(["cell"] * (type(route[0]) is int) + words) if route else "state"
