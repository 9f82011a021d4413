"""The layers view: one node for each depth, with a bar for its states. It suits any size."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stategraph.model.text import counted
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.layout.strip import stops, strip, strip_scene
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.scene import Role
from stategraph.render.style import palette
from stategraph.render.writers.dot.boxes import BOX, STROKE
from stategraph.render.writers.dot.builder import DotBuilder
from stategraph.render.writers.dot.caption import caption, color_keys, key, scale_for
from stategraph.space.links import Ints, Mask

if TYPE_CHECKING:
    import pydot

_MOST_ROWS = 200
_BAR = 260


class Kind(NamedTuple):
    """One part of each bar."""

    name: str
    color: str
    members: Mask


class DepthBars:
    """Bars by depth, whose top left corner is at 0. A depth of -1 is shown last."""

    def __init__(self, depths: Ints, kinds: Sequence[Kind], goals: Mask) -> None:
        self._deepest = int(depths.max(initial=0))
        self._span = 1 if self._deepest < _MOST_ROWS else math.ceil((self._deepest + 1) / 48)
        self._last = self._deepest // self._span
        rows = np.where(depths < 0, self._last + 1, depths // self._span)
        self._rows = int(rows.max(initial=0)) + 1
        self.kinds = [kind for kind in kinds if kind.members.any()]
        self._counts = [np.bincount(rows[k.members], minlength=self._rows) for k in self.kinds]
        self._totals = np.bincount(rows, minlength=self._rows)
        self._goals = np.bincount(rows[goals], minlength=self._rows)
        self._pitch = int(np.clip(720 // self._rows, 4, 18))
        self._left = max(markup.text(self._name(r), 9).width for r in range(self._rows)) + 8
        self._right = max(self._note(row).width for row in range(self._rows)) + 12
        self.size = complex(self._left + _BAR + self._right, self._pitch * self._rows)

    def sentence(self, nouns: str) -> str:
        each = "each depth" if self._span == 1 else f"{self._span:,} depths"
        return f"A summary: a bar counts the {nouns} at {each}."

    def paint(self, dot: DotBuilder) -> None:
        every = 1 if self._pitch >= 12 else 5 if self._pitch >= 6 else 10
        for row in range(self._rows):
            written = row % every == 0 or (row > self._last and self._last % every < every - 2)
            name = markup.text(self._name(row), 9, palette.SOFT) if written else markup.EMPTY
            parts = [
                markup.cell(markup.EMPTY, width, self._pitch - 1 - (self._pitch > 8), bgcolor=color)
                for color, width in self._widths(row)
            ]
            bar = markup.rigid(markup.table([parts]))
            note = self._note(row) if written else markup.EMPTY
            near = range(max(row - every // 4, 0), min(row + every // 4 + 1, self._rows))
            clear = max(sum(width for _, width in self._widths(other)) for other in near) + 4
            cells = [
                markup.cell(name, self._left - 6, align="right"),
                markup.cell(markup.EMPTY, 6),
                *([markup.cell(bar)] if parts else []),
                markup.cell(markup.EMPTY, clear - bar.width),
                markup.cell(note, self._right + _BAR - clear, align="left"),
            ]
            place = complex(self.size.real / 2, -(row + 0.5) * self._pitch)
            dot.note(f"depth{row}", markup.table([cells]), place)

    def _widths(self, row: int) -> list[tuple[str, int]]:
        """The parts of a bar. Unless they are shades of a scale, even the least can be seen."""
        counts = np.array([counts[row] for counts in self._counts])
        widths = np.diff(np.rint(counts.cumsum() * _BAR / self._totals.max(initial=1)), prepend=0)
        if len(counts) and not widths.any():
            widths[counts.argmax()] = counts.any()
        parts = zip(self.kinds, counts, widths.astype(int).tolist(), strict=True)
        return [(k.color, width or 1) for k, count, width in parts if width or (count and k.name)]

    def _name(self, row: int) -> str:
        if row > self._last:
            return "no depth"
        first, last = row * self._span, min((row + 1) * self._span - 1, self._deepest)
        depths = f"{first:,}" if first == last else f"{first:,}–{last:,}"
        return depths if row else f"depth {depths}"

    def _note(self, row: int) -> Block:
        total = markup.text(f"{self._totals[row]:,}", 9)
        if not self._goals[row]:
            return total
        goals = markup.text(f" ({counted(int(self._goals[row]), 'goal')})", 9, palette.GOAL)
        return Block(total.html + goals.html, total.width + goals.width, total.height)


def summary(drawn: DrawnGraph, *, with_path: bool) -> "pydot.Dot":
    """The layers of a graph, and if wished the highlighted path beside them."""
    arrays, path = drawn.arrays, drawn.path
    depths = drawn.depths if arrays.start is None else arrays.depth
    colors = drawn.coloring(np.arange(len(arrays)), drawn.options.color)
    layers = DepthBars(depths, _kinds(drawn) if colors is None else _shades(colors), arrays.goal)
    nouns = "nodes" if drawn.search else "classes" if arrays.decoder.keyed else "states"
    sentences = [*drawn.summary(), layers.sentence(nouns)]
    if arrays.start is None:
        sentences.append("There is no start, so depth counts from the graph's sources.")
    boards, size = None, layers.size
    if with_path and path:
        last, face = arrays.moves.targets[path[-1]], drawn.shown_on_path()
        labels = [arrays.table[label] for label in arrays.moves.labels[path]]
        shown = stops(len(path), face(0), most=36)
        scene = strip_scene(labels, shown, face, bool(arrays.goal[last]))
        boards = strip(scene, shape=1, corner=size.real + 24)
        some = "" if len(shown) > len(path) else f", one board in {shown[1]:,}"
        sentences += [f"Beside them is the {drawn.path_name}{some}.", *boards.omissions(scene)]
        size = size.real + boards.size
    scale = scale_for(size.real, size.imag)
    keys = color_keys(colors, scale)
    if colors is None and len(layers.kinds) > 1:
        keys = [key("■", kind.color, kind.name, scale) for kind in layers.kinds]
    dot = DotBuilder("nop2", caption(drawn.title, keys, sentences, size.real, scale))
    dot.defaults(BOX, STROKE)
    layers.paint(dot)
    if boards:
        boards.paint_on(dot, scene)
    return dot.graph


def _shades(colors: Coloring) -> list[Kind]:
    shades = enumerate(colors.colors)
    return [Kind(colors.names.get(n, ""), color, colors.shades == n) for n, color in shades]


def _kinds(drawn: DrawnGraph) -> list[Kind]:
    arrays = drawn.arrays
    dead = drawn.roles & Role.DEAD.value > 0
    judged = arrays.has_goal and not drawn.search
    doomed = drawn.doomed & ~dead if judged else np.zeros_like(dead)
    waiting, pruned = (drawn.roles & role.value > 0 for role in (Role.OPEN, Role.STRUCK))
    rest = ~(dead | doomed | waiting | pruned | arrays.goal)
    usual = "can reach a goal" if judged and not arrays.truncated else "expanded"
    kinds = [
        Kind(usual, palette.PLAIN, rest),
        Kind("doomed", "#ee99aa", doomed),
        Kind("dead end", palette.INK, dead),
        Kind(drawn.open_name, palette.FAINT, waiting & ~arrays.goal),
        Kind("pruned", "#997700", pruned),
        Kind("goal", "#44bb99", arrays.goal),
    ]
    if drawn.marked.any() and drawn.path_name == "highlighted":
        kinds = [kind._replace(members=kind.members & ~drawn.marked) for kind in kinds]
        kinds.insert(0, Kind("highlighted", palette.PATH, drawn.marked))
    return kinds
