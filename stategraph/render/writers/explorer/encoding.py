"""States and moves as the explorer's script takes them.

A page may hold a million boards, so each distinct cell gets a letter, and a row is a string.
"""

from collections.abc import Iterable

import numpy as np

from stategraph.model import Board
from stategraph.model.board import cell_text
from stategraph.model.rules import Label
from stategraph.render.labels.states import filled
from stategraph.render.scenes.scene import Shown
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.images import Image
from stategraph.render.style.text import short_cost
from stategraph.render.style.themes import Theme
from stategraph.space.links import Ints, Links, Mask

FIRST_LETTER = 0x23  # the first after the quote, which JSON would escape

Encoded = str | list[str] | dict[str, int | str]
"""Text; a board as its rows, which have a letter for each cell; or a picture's number and text."""


def encoded_labels(labels: Iterable[Label]) -> list[list[str | float]]:
    """For each its action, its cost, and how that is written."""
    return [[in_unicode(action), float(cost), short_cost(cost)] for action, cost in labels]


def first_moves(moves: Links, marked: Mask) -> Ints:
    """For each node, the place among its own moves of the first that is marked, or -1."""
    found = np.flatnonzero(marked)
    sources, first = np.unique(moves.sources[found], return_index=True)
    places = np.full(moves.size, -1)
    places[sources] = found[first] - moves.offsets[sources]
    return places


class StateEncoder:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self.has_pieces = False
        self.pictures: dict[str, int] = {}
        """The number of each, by its URI."""
        self.letters: dict[tuple[str, str, str], str] = {}
        """That of each cell: its text in a picture, its fill, and how it is typed."""
        self._look: object = None
        self._known: dict[object, str] = {}
        """The letters of the simplest values, for as long as boards keep the same `_look`."""

    def __call__(self, shown: Shown) -> Encoded:
        if isinstance(shown, str):
            return in_unicode(shown)
        if isinstance(shown, Image):
            number = self.pictures.setdefault(shown.uri, len(self.pictures))
            return {"picture": number, "text": shown.text}
        self.has_pieces |= shown.pieces
        look = shown.colors, shown.labels
        try:
            is_new = look != self._look
        except ValueError:  # a colour may be an array
            is_new = True
        if is_new:
            self._look = look
            self._known = {}
        return ["".join([self._letter(shown, value) for value in row]) for row in shown.rows]

    def _letter(self, board: Board, value: object) -> str:
        is_simple = value is None or type(value) in (int, str)
        if is_simple and value in self._known:
            return self._known[value]
        code = len(self.letters) + FIRST_LETTER
        if code >= 0xD800:  # skip the surrogates, which are no letters
            code += 0x800
        text, fill = filled(board, value)
        cell = in_unicode(text), self._theme.toned(fill), cell_text(value)
        letter = self.letters.setdefault(cell, chr(code))
        if is_simple:
            self._known[value] = letter
        return letter
