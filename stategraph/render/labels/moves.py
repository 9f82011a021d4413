"""The arrows of a scene's lines, and what is written on each."""

from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.costs import cost_text
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.text import fitted
from stategraph.space.links import Ints, Mask

_MOST = 8
_Side = dict[str, list[int]]
"""The moves that go one way along a line, by their text."""


class Arrow(NamedTuple):
    """A line is one arrow, or two side by side if its two ways must be told apart."""

    line: int
    way: int
    """1 from the line's tail, -1 from its head, and 0 for both."""
    texts: _Side
    moves: list[int]
    paired: bool = False


class Room(NamedTuple):
    """For each line, the sizes of its labels. The second is 0 unless it is a pair of arrows."""

    first: Ints
    second: Ints
    paired: Mask

    @property
    def level(self) -> Ints:
        """What a level line needs, whose labels stand above and below it."""
        return np.asarray(self._most + 1j * self.paired * (self._most.imag + 2))

    @property
    def upright(self) -> Ints:
        return np.asarray(self._most + self.paired * (self._most.real + 6))

    @property
    def has_pairs(self) -> bool:
        """Whether some line has two labels, which dot would put between its arrows."""
        return bool(((self.first != 0) & (self.second != 0)).any())

    @property
    def _most(self) -> Ints:
        a, b = self.first, self.second
        return np.asarray(np.maximum(a.real, b.real) + 1j * np.maximum(a.imag, b.imag))


class MoveLabels:
    """The arrows of a scene. Unless they are `written`, they have no text."""

    def __init__(self, scene: Scene, *, written: bool = True, size: int = 9) -> None:
        self.written = written
        self.size = size
        self._scene = scene
        self.cut = False
        """Whether some label was too long to show whole."""
        lines = scene.lines
        labels = [scene.table[label] for label in scene.moves.labels]
        priced = any(label.cost != 1 for label in labels)
        unpriced = scene.having(Role.UNPRICED)[scene.moves.targets]
        onward = lines.onward != scene.having(Role.BACKWARD)[scene.moves.targets]
        ways: list[tuple[_Side, _Side]] = [({}, {}) for _ in lines.tails]
        for move, (action, cost) in enumerate(labels):
            if priced and not unpriced[move]:
                action = f"{action} ({cost_text(cost)})" if action else cost_text(cost)
            side = ways[lines.of_move[move]][0 if onward[move] else 1]
            side.setdefault(action * written, []).append(move)
        self.arrows = [arrow for n, sides in enumerate(ways) for arrow in self._arrows(n, *sides)]

    def _arrows(self, line: int, onward: _Side, back: _Side) -> list[Arrow]:
        scene = self._scene
        sides = {1: onward, -1: back}
        moves = {way: [move for each in sides[way].values() for move in each] for way in sides}
        if not (onward and back):
            way = 1 if onward else -1
            return [Arrow(line, way, self._shortened(sides[way]), moves[way])]
        taken = [way for way in sides if scene.path[moves[way]].any()]
        if onward.keys() == back.keys():
            both = self._shortened({text: onward[text] + back[text] for text in onward})
            if len(taken) != 1 or not scene.directed:
                return [Arrow(line, sum(taken), both, moves[1] + moves[-1])]
            return [Arrow(line, w, both if w in taken else {}, moves[w], True) for w in sides]
        return [Arrow(line, w, self._shortened(sides[w]), moves[w], True) for w in sides]

    def _shortened(self, side: _Side) -> _Side:
        parts = list(side.items())
        if len(parts) > _MOST:
            rest = [move for _, moves in parts[_MOST - 1 :] for move in moves]
            parts[_MOST - 1 :] = [(f"and {len(parts) - _MOST + 1} more", rest)]
            self.cut = True
        texts: _Side = {}
        for text, moves in parts:
            lines, cut = fitted(text, self._columns(text), 3)
            self.cut |= cut
            if any(lines):
                texts.setdefault("\n".join(lines), []).extend(moves)
        return texts

    def _columns(self, text: str) -> int:
        """In a strip every gap is as wide as the widest label, so labels wrap early."""
        narrow = max(10, len(text) // 2 + 2, *map(len, text.split()))
        return min(narrow, 28) if self._scene.follows else 28

    def heads(self, arrow: Arrow) -> tuple[bool, bool]:
        """Whether it has an arrowhead at its line's tail, and at its head."""
        if arrow.way:
            return arrow.way < 0, arrow.way > 0
        return self._scene.directed, self._scene.directed

    def block(self, scene: Scene, arrow: Arrow, fill: str = "") -> Block:
        """An arrow's label. With a `fill` it is to lie on its line, and without one beside it."""
        blocks = []
        for text, moves in arrow.texts.items():
            color = palette.PATH_INK if scene.path[moves].any() else palette.SOFT
            blocks.append(markup.text(text.split("\n"), self.size, color))
        if not blocks:
            return markup.EMPTY
        label = markup.stack(blocks)
        margin = markup.cell(markup.EMPTY, 2 if fill else 4)
        return markup.table([[margin, markup.cell(label, label.width + 1)]], fill=fill)

    def size_of(self, arrow: Arrow) -> complex:
        return complex(*self.block(self._scene, arrow, "#ffffff")[1:])

    @cached_property
    def room(self) -> Room:
        count = len(self._scene.lines.tails)
        sizes = np.zeros((2, count), complex)
        paired = np.zeros(count, np.bool_)
        for arrow in self.arrows:
            sizes[int(arrow.paired and arrow.way < 0), arrow.line] = self.size_of(arrow)
            paired[arrow.line] = arrow.paired
        return Room(sizes[0], sizes[1], paired)
