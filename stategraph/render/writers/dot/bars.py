"""Writes the layers view: one node for each depth, with a bar for its states."""

from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.layout.bars import DepthBars
from stategraph.render.style import palette
from stategraph.render.writers.dot.builder import DotBuilder


def add_bars(dot: DotBuilder, bars: DepthBars) -> None:
    for row, (name, parts, total, goals, clear) in enumerate(bars.bars()):
        cells = [
            markup.cell(markup.EMPTY, size, bars.thickness, bgcolor=fill) for fill, size in parts
        ]
        bar = markup.rigid(markup.table([cells]))
        first, second = markup.text(total, 9), markup.text(goals, 9, palette.GOAL)
        note = Block(first.html + second.html, first.width + second.width, first.height)
        cells = [
            markup.cell(markup.text(name, 9, palette.SOFT), bars.left - 6, align="right"),
            markup.cell(markup.EMPTY, 6),
            *([markup.cell(bar)] if parts else []),
            markup.cell(markup.EMPTY, clear - bar.width),
            markup.cell(note, bars.size.real - bars.left - clear, align="left"),
        ]
        place = complex(bars.size.real / 2, -(row + 0.5) * bars.pitch)
        dot.note(f"depth{row}", markup.table([cells]), place)
