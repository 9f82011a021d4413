"""A graph as two pandas tables, made column by column from the arrays."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from stategraph.dependencies import require
from stategraph.errors import StateGraphError
from stategraph.model.freezing import State, as_node
from stategraph.model.parts import AccessPath, columns
from stategraph.model.text import describe
from stategraph.resources import collector_paused, require_memory
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Ints
from stategraph.space.outcomes import probabilities
from stategraph.space.shape import can_rebuild

if TYPE_CHECKING:
    from pandas import DataFrame


def tables(arrays: Arrays) -> tuple["DataFrame", "DataFrame"]:
    """See `StateGraph.to_pandas`."""
    require("pandas", "to_pandas", StateGraphError)
    require_memory(32 * len(arrays.moves) + 200 * len(arrays), "the tables", "explore less")
    # Where there is chance, a move that changes nothing is a choice like any other.
    listed = arrays.with_self_loops() if arrays.provenance.chance else arrays
    return _state_table(arrays), _move_table(listed)


def _state_table(arrays: Arrays) -> "DataFrame":
    import pandas as pd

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
    return pd.DataFrame(cells | facts, copy=False)


def _move_table(arrays: Arrays) -> "DataFrame":
    import pandas as pd

    used = [arrays.table[label] for label in arrays.used_labels]
    actions = sorted({label.action for label in used})
    names, name_of_label = arrays.actions
    code_of_label = pd.Categorical(names).set_categories(actions).codes[name_of_label]
    costs = [label.cost for label in used]
    cost_type = _column(costs).dtype if _are_alike(costs) else float
    cost_of_label = np.zeros(len(arrays.table), cost_type)
    cost_of_label[arrays.used_labels] = costs
    moves = arrays.moves
    table = {
        "source": moves.sources.copy(),
        "action": pd.Categorical.from_codes(code_of_label[moves.labels], actions),
        "target": moves.targets.astype(np.int32),
        "cost": cost_of_label[moves.labels],
    }
    if arrays.provenance.chance:
        table[arrays.provenance.chance] = probabilities(arrays)
    return pd.DataFrame(table, copy=False)


def _goal_distances(arrays: Arrays) -> Ints:
    """Infinity for a doomed state, and NaN where an unexpanded state could be on a shorter way."""
    if not (arrays.has_goal and arrays.has_distances):
        return np.full(len(arrays), np.nan)
    measure = Measure(arrays)
    into = arrays.moves.reversed
    costs = measure.float_costs(measure.distances(into, np.flatnonzero(arrays.goal)))
    if arrays.truncated:
        to_open = measure.distances(into, np.flatnonzero(arrays.open & ~arrays.goal))
        lower_bounds = measure.float_costs(to_open) + float(arrays.provenance.least_cost)
        costs[lower_bounds < costs] = np.nan
    return costs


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
    """Whether they are numbers of one type."""
    return set(map(type, values)) in ({int}, {bool}, {float})


def _column(values: Sequence[State]) -> Ints:
    """Numbers of one type as numpy's, and all else as it is, or frozen if it has no hash."""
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
