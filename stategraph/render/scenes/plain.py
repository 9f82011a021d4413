"""States that have no `show`, written without Python's quotes and braces."""

from collections import deque
from collections.abc import Mapping, Sequence, Set

import numpy as np

from stategraph.model import Board
from stategraph.model.freezing import State, class_of
from stategraph.model.text import describe, in_fixed_order, shown_parts
from stategraph.render.scenes.scene import Shown

SAMPLE = 250
"""How many of a picture's states decide its style."""
_MOST_LINES = 16
_MOST_NESTED = 4


class Plain:
    """Writes all the states of one picture in the same way."""

    def __init__(self, sample: Sequence[State]) -> None:
        grids = list(map(_grid, sample))
        self._as_boards = None not in grids and not all(map(_are_words, sample))
        self._names_classes = len(set(map(class_of, sample))) > 1

    def __call__(self, state: State) -> Shown:
        if self._as_boards and (grid := _grid(state)):
            return Board(grid)
        fields = _fields(state)
        if not fields or (self._names_classes and not isinstance(state, Mapping)):
            return describe(state) if isinstance(state, str) else _bare(state)
        lines = [f"{_inline(name, 1)}: {_bare(value, 1)}" for name, value in fields.items()]
        return ("\n" if len(lines) <= _MOST_LINES else "; ").join(lines)


def _listed(state: State) -> Sequence[State] | None:
    if isinstance(state, np.ndarray) and state.ndim:
        return list(state.tolist())
    return state if type(state) in (tuple, list, deque) else None


def _grid(state: State) -> list[Sequence[State]] | None:
    """Rows of one length. With fewer than three cells, a row is more likely a place or a pair."""
    rows = [row if isinstance(row, str) else _listed(row) or () for row in _listed(state) or ()]
    if len(rows) < 2 or len(rows[0]) < 3 or len(set(map(len, rows))) > 1:
        return None
    cells = (cell for row in rows for cell in row)
    return rows if all(cell is None or isinstance(cell, (int, str)) for cell in cells) else None


def _are_words(state: State) -> bool:
    return all(isinstance(row, str) and row.isalpha() for row in state)


def _fields(state: State) -> Mapping[State, State] | None:
    """The named parts of a dict, or of an object whose author did not say how it prints."""
    if isinstance(state, dict):
        return state
    written: object = type(state).__str__
    return shown_parts(state) if written is object.__str__ else None


def _bare(state: State, depth: int = 0) -> str:
    """A value that stands alone, so a set needs no braces around it."""
    if isinstance(state, Set) and state:
        return ", ".join(_inline(member, depth + 1) for member in in_fixed_order(state))
    parts = _listed(state)
    if parts and not depth and any(isinstance(part, Set) for part in parts):
        return " | ".join(_bare(part, 1) for part in parts)
    return _inline(state, depth)


def _inline(state: State, depth: int) -> str:
    if isinstance(state, str):
        return state if state.strip() == state != "" and "," not in state else repr(state)
    if depth > _MOST_NESTED:
        return describe(state)
    if isinstance(state, Set):
        return f"{{{_bare(state, depth)}}}" if state else "∅"
    if (parts := _listed(state)) is not None:
        return f"({', '.join(_inline(part, depth + 1) for part in parts)})"
    if (fields := _fields(state)) is None:
        return describe(state)
    inner = (f"{_inline(name, depth + 1)}: {_inline(v, depth + 1)}" for name, v in fields.items())
    name = "" if isinstance(state, dict) else class_of(state).__name__
    return f"{name}({', '.join(inner)})" if fields or not name else name
