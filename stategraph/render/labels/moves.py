"""The arrows of a scene's lines, and what is written on each.

A line whose moves all go one way is one arrow. So is a line whose two ways have the same labels
and styles, except in an automaton or under chance. Any other line is a *pair* of arrows side by
side, each with its own label.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.model import Math
from stategraph.model.costs import Cost
from stategraph.render.geometry import Sizes
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.palette import ink_on
from stategraph.render.style.styles import NO_STYLE, Dashes, Style
from stategraph.render.style.text import cut_to_fit, short_cost
from stategraph.space.links import Mask

_MOST_TEXTS = 8  # on one arrow
_LONGEST_ROW = 24  # letters, of texts that are joined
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


class ArrowLook(NamedTuple):
    color: str
    width: float
    line: Dashes


def arrow_style(scene: Scene, moves: Iterable[int]) -> Style:
    """Of the moves that share an arrow, the first that says something of its line decides."""
    styles = map(scene.move_style, moves)
    return next((style for style in styles if style.has_stroke), NO_STYLE)


def arrow_look(scene: Scene, arrow: Arrow) -> ArrowLook:
    style = arrow_style(scene, arrow.moves)
    is_on_path = scene.path[arrow.moves].any()
    is_pruned = Role.STRUCK in scene.role(scene.lines.heads[arrow.line])
    width = 2 if is_on_path else 0.9
    return ArrowLook(
        style.color or (scene.theme.path if is_on_path else scene.theme.line),
        width if style.width is None else style.width,
        style.line or ("dotted" if is_pruned else "solid"),
    )


def text_color(scene: Scene, moves: list[int]) -> str:
    """That of the text which these moves share."""
    for style in map(scene.move_style, moves):
        if style.fill and not style.text_color:
            return ink_on(style.fill)
        if color := style.text_color or style.color:
            return color
    return scene.theme.path_ink if scene.path[moves].any() else scene.theme.soft


def label_fill(scene: Scene, arrow: Arrow) -> str | None:
    return next(filter(None, (scene.move_style(move).fill for move in arrow.moves)), None)


def with_cost(action: str, cost: Cost) -> str:
    if isinstance(action, Math):
        return Math(rf"{action}\ ({short_cost(cost)})")
    return f"{action} ({short_cost(cost)})" if action else short_cost(cost)


def _in_a_row(first: str, second: str) -> str | None:
    """Two labels with a comma between them, unless that would be long or unclear."""
    plain = list(map(in_unicode, (first, second)))
    if not all(plain) or len("".join(plain)) > _LONGEST_ROW or "\n" in first + second:
        return None
    if not (isinstance(first, Math) or isinstance(second, Math)):
        return f"{first}, {second}"
    # Only these letters are sure to be text in a formula too.
    if not all(isinstance(x, Math) or re.fullmatch("[A-Za-z0-9, ]+", x) for x in (first, second)):
        return None
    parts = (x if isinstance(x, Math) else rf"\mathrm{{{x}}}" for x in (first, second))
    return Math(r",\,".join(parts))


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
            own = scene.move_style(move).label
            if own is not None:
                text = own
            forward, back = ways[lines.of_move[move]]
            texts = forward if is_forward[move] else back
            texts.setdefault(text if written else "", []).append(move)
        self.arrows = [arrow for n, both in enumerate(ways) for arrow in self._arrows(n, *both)]

    def _arrows(self, line: int, forward: _Texts, back: _Texts) -> list[Arrow]:
        texts = {way: each for way, each in ((1, forward), (-1, back)) if each}
        moves = {way: list(chain.from_iterable(texts[way].values())) for way in texts}
        scene = self._scene
        is_one = forward.keys() == back.keys()
        if is_one and scene.directed:  # an undirected edge is one, whichever way has the style
            there, home = (set(map(scene.move_style, each)) for each in moves.values())
            is_one = there == home and not (scene.theme.is_automaton or scene.chance)
        if not is_one:
            paired = len(texts) == 2
            return [Arrow(line, x, self._shortened(texts[x]), moves[x], paired) for x in texts]
        both = self._shortened({text: forward[text] + back[text] for text in forward})
        highlighted = [way for way in texts if scene.path[moves[way]].any()]
        if len(highlighted) == 1 and scene.directed:
            # The path's arrow must point one way only. It takes the label for both.
            return [Arrow(line, x, both if x in highlighted else {}, moves[x], True) for x in texts]
        return [Arrow(line, sum(highlighted), both, moves[1] + moves[-1])]

    def _shortened(self, whole: _Texts) -> _Texts:
        """At most a few texts, each wrapped to a few lines."""
        parts = list(whole.items())
        if self._scene.theme.is_automaton:
            parts = self._joined(parts)
        if len(parts) > _MOST_TEXTS:
            rest = [move for _, moves in parts[_MOST_TEXTS - 1 :] for move in moves]
            parts[_MOST_TEXTS - 1 :] = [(f"and {len(parts) - _MOST_TEXTS + 1} more", rest)]
            self.cut = True
        texts: _Texts = {}
        for text, moves in parts:
            short, cut = cut_to_fit(text, self._columns(text), 3)
            self.cut |= cut
            if short.strip("\n"):
                texts.setdefault(short, []).extend(moves)
        return texts

    def _joined(self, parts: list[tuple[str, list[int]]]) -> list[tuple[str, list[int]]]:
        """Short texts of one colour in a row, as in "a, b"."""
        if any("," in in_unicode(text) for text, _ in parts):  # as in a pushdown automaton
            return parts
        rows = parts[:1]
        for text, moves in parts[1:]:
            row, others = rows[-1]
            is_alike = text_color(self._scene, others) == text_color(self._scene, moves)
            if is_alike and (both := _in_a_row(row, text)):
                rows[-1] = both, others + moves
            else:
                rows.append((text, moves))
        return rows

    def _columns(self, text: str) -> int:
        """In a strip every gap is as wide as the widest label, so labels wrap early."""
        if not self._scene.is_path:
            return 28
        return min(max(10, len(text) // 2 + 2, *map(len, text.split())), 28)

    def arrowheads(self, arrow: Arrow) -> tuple[bool, bool]:
        """Whether it has an arrowhead at its line's tail, and at its head."""
        if self._scene.is_game:
            return False, False
        if arrow.way:
            return arrow.way < 0, arrow.way > 0
        return self._scene.directed, self._scene.directed

    def block(self, scene: Scene, arrow: Arrow, fill: str = "") -> Block:
        """An arrow's label. With a `fill` it is to lie on its line, and without one beside it."""
        texts = arrow.texts.items()
        blocks = [markup.text(x, self.font_size, text_color(scene, moves)) for x, moves in texts]
        if not blocks:
            return markup.EMPTY
        label = markup.stack(blocks)
        margin = markup.cell(markup.EMPTY, 2 if fill else 4)
        ground = {"bgcolor": own} if (own := label_fill(scene, arrow)) else {}
        return markup.table([[margin, markup.cell(label, label.width + 1, 0, **ground)]], fill=fill)

    def size_of(self, arrow: Arrow) -> complex:
        return self.block(self._scene, arrow, self._scene.theme.paper).size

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
