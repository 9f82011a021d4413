"""A path as a strip of boards, read like lines of text."""

import math

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.fitting import extent
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.routes import Route, Routing, curve
from stategraph.render.scenes.scene import Scene


def strip_layout(scene: Scene, shape: float = 1.6, corner: complex = 0) -> BoxLayout:
    """Rows that turn at their ends, in about this ratio of width to height, from a top left."""
    boxes, labels, size = NodeBoxes(scene), MoveLabels(scene), len(scene)
    blocks = [labels.block(scene, line, 1) for line in range(size - 1)]
    widest = max((block.width for block in blocks), default=0)
    tallest = max((block.height for block in blocks), default=0)
    box = complex(boxes.sizes.real.max(), boxes.sizes.imag.max())
    pitch = box + complex(max(widest + 12, 28), max(tallest + 14, 28))
    columns = max(2, round(math.sqrt(shape * size * pitch.imag / pitch.real)))
    columns = (
        size if size * pitch.real <= 400 * shape else math.ceil(size / math.ceil(size / columns))
    )
    row, column = np.divmod(np.arange(size), columns)
    column = np.where(row % 2, columns - 1 - column, column)
    places = corner + box.conjugate() / 2 + column * pitch.real - 1j * row * pitch.imag
    routes = []
    for line, block in enumerate(blocks):
        a, b = places[line : line + 2]
        way, level = (b - a) / abs(b - a), row[line] == row[line + 1]
        halves = boxes.sizes[line : line + 2] / 2
        first, last = halves.real if level else halves.imag
        samples = curve(a + way * (first + 2), b - way * (last + 2))
        aside = 1j * (block.height / 2 + 4) if level else (block.width / 2 + 6)
        routes.append(
            Route(samples, samples.mean() + aside * (-1 if not level and column[line] else 1))
        )
    return BoxLayout(boxes, labels, extent(places, boxes.sizes), Routing(places, routes))
