"""Plain shapes and words in their places, for what is neither a node nor a move."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Places
from stategraph.render.labels import markup
from stategraph.render.style.images import Image
from stategraph.render.style.styles import Dashes


class Text(NamedTuple):
    middle: complex
    words: str
    font_size: float
    color: str
    bold: bool = False

    @property
    def block(self) -> markup.Block:
        return markup.text(self.words, self.font_size, self.color, style="b" * self.bold)

    @property
    def size(self) -> complex:
        return self.block.size


class Patch(NamedTuple):
    """A rectangle, or if it `is_round` a circle."""

    middle: complex
    size: complex
    fill: str | None = None
    border: str | None = None
    width: float = 0.8
    line: Dashes = "solid"
    is_round: bool = False


class Raster(NamedTuple):
    middle: complex
    size: complex
    image: Image


class Line(NamedTuple):
    """Straight from each point to the next."""

    points: Sequence[complex]
    color: str
    width: float
    line: Dashes = "solid"
    arrowhead: float = 0
    """The length of one at its end."""


Mark = Text | Patch | Raster | Line
"""Later marks are drawn over earlier ones."""


def corners_of(marks: Iterable[Mark]) -> Places:
    """Places that reach as far as the marks do."""
    corners: list[complex] = []
    for mark in marks:
        if isinstance(mark, Line):
            corners += mark.points
        else:
            corners += mark.middle - mark.size / 2, mark.middle + mark.size / 2
    return np.array(corners, complex)
