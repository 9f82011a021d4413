"""The layers view: one node for each depth, with a bar for its states. It suits any size."""

import math

import numpy as np

from stategraph.model.text import counted
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.layout.strip import strip_layout
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.paths import path_scene
from stategraph.render.scenes.views import by_status
from stategraph.render.style import palette
from stategraph.render.writers.dot.boxes import BOX, STROKE, add_routed
from stategraph.render.writers.dot.builder import DotBuilder
from stategraph.render.writers.dot.caption import caption, color_keys, name_keys, scale_for
from stategraph.space.links import Ints, Mask

_MOST_ROWS = 200
_BAR = 260


class DepthBars:
    """Bars by depth, whose top left corner is at 0. A depth of -1 is shown last."""

    def __init__(self, depths: Ints, colors: Coloring, goals: Mask) -> None:
        self._deepest = int(depths.max(initial=0))
        self._span = 1 if self._deepest < _MOST_ROWS else math.ceil((self._deepest + 1) / 48)
        self._last = self._deepest // self._span
        rows = np.where(depths < 0, self._last + 1, depths // self._span)
        self._rows = int(rows.max(initial=0)) + 1
        self._colors, self._shades = colors, np.unique(colors.shades).tolist()
        parts = (rows[colors.shades == shade] for shade in self._shades)
        self._counts = [np.bincount(part, minlength=self._rows) for part in parts]
        self._totals = np.bincount(rows, minlength=self._rows)
        self._goals = np.bincount(rows[goals], minlength=self._rows)
        self._pitch = int(np.clip(720 // self._rows, 4, 18))
        self._left = max(markup.text(self._name(r), 9).width for r in range(self._rows)) + 8
        self._right = max(self._note(row).width for row in range(self._rows)) + 12
        self.size = complex(self._left + _BAR + self._right, self._pitch * self._rows)

    def sentence(self, nouns: str) -> str:
        each = "each depth" if self._span == 1 else f"{self._span:,} depths"
        return f"A summary: a bar counts the {nouns} at {each}."

    def add_to(self, dot: DotBuilder) -> None:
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
        parts = zip(self._shades, counts, widths.astype(int).tolist(), strict=True)
        colors, named = self._colors.colors, self._colors.names.get
        return [(colors[s], width or 1) for s, n, width in parts if width or (n and named(s))]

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


def bars_dot(drawn: DrawnGraph, *, with_path: bool) -> DotBuilder:
    """The layers of a graph, and if wished the highlighted path beside them."""
    arrays, path = drawn.arrays, drawn.highlight.path
    depths = drawn.depths if arrays.start is None else arrays.depth
    asked = drawn.coloring(np.arange(len(arrays)), drawn.options.color)
    bars = DepthBars(depths, colors := asked or by_status(drawn), arrays.goal)
    nouns = "nodes" if drawn.search else "classes" if arrays.decoder.keyed else "states"
    sentences = [*drawn.summary(), bars.sentence(nouns)]
    if arrays.start is None:
        sentences.append("There is no start, so depth counts from the graph's sources.")
    strip, size = None, bars.size
    if with_path and path:
        labels = [arrays.table[label] for label in arrays.moves.labels[path]]
        solved = bool(arrays.goal[arrays.moves.targets[path[-1]]])
        scene, stride = path_scene(labels, drawn.shown_on_path(), goal=solved, most=36)
        strip = strip_layout(scene, shape=1, corner=size.real + 24)
        some = f", one board in {stride:,}" * (stride > 1)
        sentences += [f"Beside them is the {drawn.highlight.name}{some}.", *strip.omissions(scene)]
        size = size.real + strip.size
    scale = scale_for(size.real, size.imag)
    keys = color_keys(asked, scale) or name_keys(colors, scale) * (len(colors.used_names()) > 1)
    dot = DotBuilder(caption(drawn.title, keys, sentences, size.real, scale), {}, BOX, STROKE)
    bars.add_to(dot)
    if strip:
        add_routed(dot, strip, scene)
    return dot
