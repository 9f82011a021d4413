"""Any picture as DOT."""

import dataclasses
from typing import TYPE_CHECKING

from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.layout.annotations import has_annotations
from stategraph.render.layout.bars import BarLayout, DepthBars
from stategraph.render.layout.picture import MARGIN, Picture
from stategraph.render.layout.placement import BoxLayout, MarkLayout, PointLayout
from stategraph.render.style.themes import Theme
from stategraph.render.writers.dot.boxes import (
    BOX,
    STROKE,
    add_placed,
    placed_by_dot,
    rows_dot,
)
from stategraph.render.writers.dot.builder import DotBuilder
from stategraph.render.writers.dot.caption import caption_block
from stategraph.render.writers.dot.marks import add_marks
from stategraph.render.writers.dot.points import points_dot

if TYPE_CHECKING:
    import pydot


def to_pydot(picture: Picture) -> "pydot.Dot":
    # dot cannot place marks, so it is asked for its places first.
    if has_annotations(picture.scene) or (picture.boxes and picture.boxes.boxes.states.has_pieces):
        picture = with_places(picture)
    layout = picture.layout
    scene = picture.scene
    caption = caption_block(picture)
    if isinstance(layout, PointLayout):
        dot = points_dot(layout, scene, caption, picture.caption_scale)
    elif isinstance(layout, BoxLayout) and not layout.placed:
        return rows_dot(layout, scene, caption).graph
    else:
        dot = DotBuilder(caption, scene.theme, {"ordering": "out"}, BOX, STROKE)
        if isinstance(layout, BarLayout):
            _add_bars(dot, layout.bars, scene.theme)
        if isinstance(layout, MarkLayout):
            add_marks(dot, "grid", layout.marks)
        if picture.boxes:
            add_placed(dot, picture.boxes, scene)
    if picture.frame or picture.printed:
        _add_frame(dot, picture)
    return dot.graph


def with_places(picture: Picture) -> Picture:
    """The picture with the place of every box known."""
    if isinstance(picture.layout, BoxLayout):
        return dataclasses.replace(picture, layout=placed_by_dot(picture.layout, picture.scene))
    return picture


def _add_bars(dot: DotBuilder, bars: DepthBars, theme: Theme) -> None:
    """One node for each bar: a table of one row, with its name, its parts and its count."""
    for row, (name, parts, total, goals, words_at) in enumerate(bars.bars()):
        fills = [markup.cell(markup.EMPTY, size, bars.thickness, bgcolor=x) for x, size in parts]
        bar = markup.rigid(markup.table([fills]))
        first = markup.text(total, 9, theme.ink)
        second = markup.text(goals, 9, theme.goal)
        words = Block(first.html + second.html, first.width + second.width, first.height)
        cells = [
            markup.cell(markup.text(name, 9, theme.soft), bars.left - 6, align="right"),
            markup.cell(markup.EMPTY, 6),
            *([markup.cell(bar)] if parts else []),
            markup.cell(markup.EMPTY, words_at - bar.width),
            markup.cell(words, bars.size.real - bars.left - words_at, align="left"),
        ]
        place = complex(bars.size.real / 2, -(row + 0.5) * bars.row_height)
        dot.note(f"depth{row}", markup.table([cells]), place)


def _add_frame(dot: DotBuilder, picture: Picture) -> None:
    """An unseen box around it all. With a printed size, Graphviz scales that to the width."""
    low, high = picture.bounds
    size = high - low
    if picture.printed:
        width, scale = picture.printed
        size = complex(width / scale - 2 * MARGIN, size.imag)
        dot.graph.set("size", f"{width / 72:.4f},1000!")  # in inches; "!" scales up as well as down
        dot.graph.set("pad", round(MARGIN / 72, 4))
    dot.outline("coverall", (low + high) / 2, size, style="invis")
