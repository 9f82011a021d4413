"""States that have no `show`, written without Python's quotes and braces."""

from collections import defaultdict, deque
from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from enum import Enum

import numpy as np

from stategraph.model import Board
from stategraph.model.board import cell_text
from stategraph.model.freezing import State, as_node, class_of
from stategraph.model.text import describe, in_fixed_order, literal, shown_parts
from stategraph.render.scenes.scene import Shown
from stategraph.render.style.text import MOST_CELLS, in_a_box

SAMPLE = 250
"""How many of a picture's states decide its style."""
_MOST_LINES = 16
_MOST_NESTED = 4


class PlainShow:
    """The default `show`. A sample decides its style, so that one picture has only one.

    Different states of the sample never look the same. Those that would are written as in Python,
    or if that is no help get a number each.
    """

    def __init__(self, sample: Sequence[State]) -> None:
        self._as_boards = all(map(_grid, sample)) and not all(map(_are_words, sample))
        self._names_classes = len(set(map(class_of, sample))) > 1
        by_look: dict[Hashable, dict[Hashable, State]] = defaultdict(dict)
        for state in sample:
            by_look[_look(self._plainly(state))][as_node(state)] = state
        self._told_apart: dict[Hashable, str] = {}
        for alike in by_look.values():
            if len(alike) > 1:
                self._told_apart.update(zip(alike, self._distinctly(alike.values()), strict=True))

    def _distinctly(self, states: Collection[State]) -> list[str]:
        texts = list(map(literal, states))
        if len(set(map(_look, texts))) == len(texts):
            return texts
        texts = [str(self._plainly(state)) for state in states]
        gap = "\n" if "\n" in texts[0] else " "
        return [f"({number}){gap}{text}" for number, text in enumerate(texts, 1)]

    def __call__(self, state: State) -> Shown:
        if self._told_apart and (text := self._told_apart.get(as_node(state))):
            return text
        return self._plainly(state)

    def _plainly(self, state: State) -> Shown:
        if self._as_boards and (grid := _grid(state)):
            return Board(grid)
        if isinstance(state, Enum) and self._names_classes:
            return literal(state)
        if isinstance(state, str):
            return describe(state)
        fields = _fields(state)
        if not fields or (self._names_classes and not isinstance(state, Mapping)):
            return _bare(state)
        lines = [f"{_inline(name, 1)}: {_bare(value, 1)}" for name, value in fields.items()]
        separator = "\n" if len(lines) <= _MOST_LINES else "; "
        return separator.join(lines)


def _look(shown: Shown) -> Hashable:
    """What a reader sees of it."""
    if isinstance(shown, Board):
        return tuple(tuple(map(cell_text, row[:MOST_CELLS])) for row in shown.rows[:MOST_CELLS])
    text, _ = in_a_box(str(shown))
    return text if "\n" in text else text.strip()


def _listed(state: State) -> Sequence[State] | None:
    """The items of a plain sequence. A subclass, such as a named tuple, prints its own way."""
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
    if parts and not depth and any(isinstance(part, Set) for part in parts):  # as on two banks
        return " | ".join(_bare(part, 1) for part in parts)
    return _inline(state, depth)


def _inline(state: State, depth: int) -> str:
    """A value among others, on one line. It is `depth` levels inside the state."""
    if isinstance(state, str):
        needs_quotes = not state or state != state.strip() or "," in state
        return repr(state) if needs_quotes else state
    if depth > _MOST_NESTED:
        return describe(state)
    if isinstance(state, Set):
        return f"{{{_bare(state, depth)}}}" if state else "∅"
    if (parts := _listed(state)) is not None:
        return f"({', '.join(_inline(part, depth + 1) for part in parts)})"
    if (fields := _fields(state)) is None:
        return describe(state)
    pairs = [f"{_inline(name, depth + 1)}: {_inline(v, depth + 1)}" for name, v in fields.items()]
    inner = f"({', '.join(pairs)})"
    if isinstance(state, dict):
        return inner
    name = class_of(state).__name__
    return name + inner if fields else name
