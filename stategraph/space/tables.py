"""A graph as two pandas tables, made column by column from the arrays."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from stategraph.dependencies import require
from stategraph.errors import StateGraphError
from stategraph.limits import collector_paused, require_memory
from stategraph.model.freezing import State, as_node
from stategraph.model.parts import AccessPath, columns
from stategraph.model.text import describe
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints
from stategraph.space.shape import can_rebuild

if TYPE_CHECKING:
    from pandas import DataFrame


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
        for path, column in _cells(arrays):
            name = _name(path)
            while name in cells or name in facts:
                name += "_"
            cells[name] = column
    (names, of_label), moves = arrays.actions, arrays.moves
    actions = sorted({names[of_label[label]] for label in arrays.used_labels})
    codes = pd.Categorical(names).set_categories(actions).codes[of_label]
    costs = [arrays.table[label].cost for label in arrays.used_labels]
    cost_of = np.zeros(len(arrays.table), _column(costs).dtype if _are_alike(costs) else float)
    cost_of[arrays.used_labels] = costs
    of_moves = {
        "source": moves.sources.copy(),
        "action": pd.Categorical.from_codes(codes[moves.labels], actions),
        "target": moves.targets.astype(np.int32),
        "cost": cost_of[moves.labels],
    }
    return pd.DataFrame(cells | facts, copy=False), pd.DataFrame(of_moves, copy=False)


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


def _cells(arrays: Arrays) -> Iterator[tuple[AccessPath, Ints]]:
    """A column for each part that all the states have."""
    if not len(arrays):
        return
    coded = arrays.states.columns()
    if coded is None:
        states = list(map(arrays.decoder.thaw, arrays.states))
        for path, values in columns(states, can_rebuild):
            yield path, _column(values)
        return
    import pandas as pd

    example = arrays.decoder.thaw(arrays.states[0])
    for (path, _), (words, decode) in zip(columns([example], can_rebuild), coded, strict=True):
        if decode is None:
            yield path, words
        else:
            places, used = pd.factorize(words)
            yield path, _column(list(map(decode, used.tolist())))[places]


def _are_alike(values: Sequence[State]) -> bool:
    return set(map(type, values)) in ({int}, {bool}, {float})


def _column(values: Sequence[State]) -> Ints:
    """Numbers of one type as numpy's, and all else as it is, or as its twin if it can change."""
    if _are_alike(values):
        with suppress(OverflowError):
            return np.array(values, type(values[0]))
    return np.fromiter(map(as_node, values), object, len(values))


def _name(path: AccessPath) -> str:
    """A column's name, such as ``state``, ``cell_2`` or ``board_0_1``."""
    if not path:
        return "state"
    words = ["cell"] if type(path[0].name) is int else []
    for name, _ in path:
        if type(name) is not str:
            name = re.sub(r"[(),]", "", describe(name)).replace(" ", "_")
        words.append(name)
    return "_".join(words)
