"""Any picture as DOT."""

import dataclasses
from typing import TYPE_CHECKING

from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.picture import MARGIN, Picture
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.writers.dot.bars import add_bars
from stategraph.render.writers.dot.boxes import BOX, STROKE, add_placed, placed_by_dot, rows_dot
from stategraph.render.writers.dot.builder import DotBuilder
from stategraph.render.writers.dot.caption import caption_block
from stategraph.render.writers.dot.points import points_dot

if TYPE_CHECKING:
    import pydot


def to_pydot(picture: Picture) -> "pydot.Dot":
    layout = picture.layout
    scene = picture.scene
    below = caption_block(picture)
    if isinstance(layout, PointLayout):
        assert scene is not None
        dot = points_dot(layout, scene, below, picture.lettering)
    elif isinstance(layout, BoxLayout) and not layout.placed:
        assert scene is not None
        return rows_dot(layout, scene, below).graph
    else:
        dot = DotBuilder(below, {"ordering": "out"}, BOX, STROKE)
        boxes = layout.strip if isinstance(layout, BarLayout) else layout
        if isinstance(layout, BarLayout):
            add_bars(dot, layout.bars)
        if boxes and scene is not None:
            add_placed(dot, boxes, scene)
    if picture.frame or picture.printed:
        _add_frame(dot, picture)
    return dot.graph


def with_places(picture: Picture) -> Picture:
    """The picture with the place of every box known."""
    if isinstance(picture.layout, BoxLayout) and picture.scene is not None:
        return dataclasses.replace(picture, layout=placed_by_dot(picture.layout, picture.scene))
    return picture


def _add_frame(dot: DotBuilder, picture: Picture) -> None:
    """An unseen box around it all. With a printed size, Graphviz scales that to the width."""
    low, high = picture.frame or picture.layout.bounds
    size = high - low
    if picture.printed:
        width, scale = picture.printed
        size = complex(width / scale - 2 * MARGIN, size.imag)
        settings = {"size": f"{width / 72:.4f},1000!", "pad": round(MARGIN / 72, 4)}
        for name, value in settings.items():
            dot.graph.set(name, value)
    dot.outline("coverall", (low + high) / 2, size, style="invis")
