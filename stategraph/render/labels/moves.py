"""The arrows of a scene's lines, and what is written on each.

A line whose moves all go one way is one arrow. So is a line whose two ways have the same labels.
Any other line is a *pair* of arrows side by side, each with its own label.
"""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model.costs import Cost, cost_text
from stategraph.render.geometry import Sizes
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.text import fitted
from stategraph.space.links import Mask

_MOST_TEXTS = 8  # on one arrow
_Texts = dict[str, list[int]]
"""The moves that go one way along a line, by their text."""


class Arrow(NamedTuple):
    line: int
    way: int
    """1 from the line's tail, -1 from its head, and 0 for both."""
    texts: _Texts
    moves: list[int]
    paired: bool = False


@dataclass(frozen=True, eq=False)
class LabelSizes:
    """For each line, the sizes of its labels. The second is 0 unless it is a pair of arrows."""

    first: Sizes
    second: Sizes
    paired: Mask

    @cached_property
    def horizontal(self) -> Sizes:
        """The room that a horizontal line needs, whose labels stand above and below it."""
        return np.asarray(self._larger + 1j * self.paired * (self._larger.imag + 2))

    @property
    def vertical(self) -> Sizes:
        """The same for a vertical line, whose labels stand left and right."""
        return np.asarray(self._larger + self.paired * (self._larger.real + 6))

    @property
    def has_pairs(self) -> bool:
        """Whether some line has two labels, which dot would put between its arrows."""
        return bool(((self.first != 0) & (self.second != 0)).any())

    @property
    def _larger(self) -> Sizes:
        a, b = self.first, self.second
        return np.asarray(np.maximum(a.real, b.real) + 1j * np.maximum(a.imag, b.imag))


def with_cost(action: str, cost: Cost) -> str:
    return f"{action} ({cost_text(cost)})" if action else cost_text(cost)


class MoveLabels:
    """The arrows of a scene. Unless they are `written`, they have no text."""

    def __init__(self, scene: Scene, *, written: bool = True, size: int = 9) -> None:
        self.written = written
        self.font_size = size
        self._scene = scene
        self.cut = False
        """Whether some label was too long to show whole."""
        lines = scene.lines
        labels = [scene.table[label] for label in scene.moves.labels]
        priced = any(label.cost != 1 for label in labels)
        unpriced = scene.having(Role.UNPRICED)[scene.moves.targets]
        # In the tree from the goal, a move leads from the child to its parent.
        is_forward = lines.forward != scene.having(Role.BACKWARD)[scene.moves.targets]
        ways: list[tuple[_Texts, _Texts]] = [({}, {}) for _ in lines.tails]
        for move, (action, cost) in enumerate(labels):
            text = with_cost(action, cost) if priced and not unpriced[move] else action
            forward, back = ways[lines.of_move[move]]
            texts = forward if is_forward[move] else back
            texts.setdefault(text if written else "", []).append(move)
        self.arrows = [arrow for n, both in enumerate(ways) for arrow in self._arrows(n, *both)]

    def _arrows(self, line: int, forward: _Texts, back: _Texts) -> list[Arrow]:
        texts = {way: each for way, each in ((1, forward), (-1, back)) if each}
        moves = {way: list(chain.from_iterable(texts[way].values())) for way in texts}
        if forward.keys() != back.keys():
            paired = len(texts) == 2
            return [Arrow(line, x, self._shortened(texts[x]), moves[x], paired) for x in texts]
        both = self._shortened({text: forward[text] + back[text] for text in forward})
        highlighted = [way for way in texts if self._scene.path[moves[way]].any()]
        if len(highlighted) == 1 and self._scene.directed:
            # The path's arrow must point one way only. It takes the label for both.
            return [Arrow(line, x, both if x in highlighted else {}, moves[x], True) for x in texts]
        return [Arrow(line, sum(highlighted), both, moves[1] + moves[-1])]

    def _shortened(self, whole: _Texts) -> _Texts:
        """At most a few texts, each wrapped to a few lines."""
        parts = list(whole.items())
        if len(parts) > _MOST_TEXTS:
            rest = [move for _, moves in parts[_MOST_TEXTS - 1 :] for move in moves]
            parts[_MOST_TEXTS - 1 :] = [(f"and {len(parts) - _MOST_TEXTS + 1} more", rest)]
            self.cut = True
        texts: _Texts = {}
        for text, moves in parts:
            lines, cut = fitted(text, self._columns(text), 3)
            self.cut |= cut
            if any(lines):
                texts.setdefault("\n".join(lines), []).extend(moves)
        return texts

    def _columns(self, text: str) -> int:
        """In a strip every gap is as wide as the widest label, so labels wrap early."""
        if not self._scene.is_path:
            return 28
        return min(max(10, len(text) // 2 + 2, *map(len, text.split())), 28)

    def arrowheads(self, arrow: Arrow) -> tuple[bool, bool]:
        """Whether it has an arrowhead at its line's tail, and at its head."""
        if arrow.way:
            return arrow.way < 0, arrow.way > 0
        return self._scene.directed, self._scene.directed

    def block(self, scene: Scene, arrow: Arrow, fill: str = "") -> Block:
        """An arrow's label. With a `fill` it is to lie on its line, and without one beside it."""
        blocks = []
        for text, moves in arrow.texts.items():
            color = palette.PATH_INK if scene.path[moves].any() else palette.SOFT
            blocks.append(markup.text(text.split("\n"), self.font_size, color))
        if not blocks:
            return markup.EMPTY
        label = markup.stack(blocks)
        margin = markup.cell(markup.EMPTY, 2 if fill else 4)
        return markup.table([[margin, markup.cell(label, label.width + 1)]], fill=fill)

    def size_of(self, arrow: Arrow) -> complex:
        _, width, height = self.block(self._scene, arrow, palette.WHITE)
        return complex(width, height)

    @cached_property
    def sizes(self) -> LabelSizes:
        count = len(self._scene.lines.tails)
        first, second = np.zeros((2, count), complex)
        paired = np.zeros(count, np.bool_)
        for arrow in self.arrows:
            sizes = second if arrow.paired and arrow.way < 0 else first
            sizes[arrow.line] = self.size_of(arrow)
            paired[arrow.line] = arrow.paired
        return LabelSizes(first, second, paired)
