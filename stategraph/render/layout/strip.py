"""States side by side, read like lines of text: those of a path, or a sheet of boards."""

import math

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.routes import APART, Route, Routing, curve
from stategraph.render.scenes.scene import Scene
from stategraph.space.links import Ints

_LANE = 16  # points


class Strip:
    """Every row runs from left to right, and a move's arrow stands before the state it leads to."""

    def __init__(self, scene: Scene, *, labelled: bool = True, tight: bool = False) -> None:
        self._scene = scene
        self._boxes = NodeBoxes(scene, tight=tight)
        self._labels = MoveLabels(scene, written=labelled, size=self._boxes.label_size)
        room = self._labels.room.level
        sizes = self._boxes.sizes
        # A goal's second border fits in the gap between rows.
        self._box = complex(sizes.real.max(), self._boxes.inner.imag.max())
        self._gap = max(room.real.max() + 8, 24) if len(room) else 12
        self._pitch = self._box + complex(
            self._gap, max(12, 2 * room.imag.max(initial=0) + 8 - self._box.imag)
        )
        self._returns = len(room) == len(scene) and scene.follows
        """The last line leads back to an earlier state."""
        self._pitch += 1j * _LANE * self._returns

    def in_shape(self, shape: float = 1.6, corner: complex = 0) -> BoxLayout:
        """In about this ratio of width to height, from a top left corner."""
        size = len(self._scene)
        pitch = self._pitch
        columns = max(2, round(math.sqrt(shape * size * pitch.imag / pitch.real)))
        return self.in_columns(size if size * pitch.real <= 400 * shape else columns, corner)

    def columns_in(self, width: float) -> int:
        """The most that fit."""
        if len(self._scene) * self._pitch.real - self._gap <= width:
            return len(self._scene)
        return max(1, int((width + self._gap * (not self._scene.follows)) // self._pitch.real))

    def in_columns(self, most: int, corner: complex = 0) -> BoxLayout:
        size = len(self._scene)
        pitch = self._pitch
        sizes = self._boxes.sizes
        columns = math.ceil(size / math.ceil(size / most))  # so that the rows are about as long
        row, column = np.divmod(np.arange(size), columns)
        indent = self._gap * (self._scene.follows and columns < size)
        places = corner + indent + self._box.conjugate() / 2 + column * pitch.real
        places = places - 1j * row * pitch.imag
        routes = []
        room = self._labels.room
        for node, (label, back) in enumerate(
            zip(room.first[: size - 1], room.second, strict=False), 1
        ):
            left = places[node] - self._box.real / 2 - self._gap
            start = places[node - 1] + sizes[node - 1].real / 2 if column[node] else left
            samples = curve(start + 2, places[node] - sizes[node].real / 2 - 2)
            above, below = (
                left + self._gap / 2 + 1j * up for up in (label.imag / 2 + 4, -back.imag / 2 - 4)
            )
            routes.append(Route(samples, above, pair=(above + 1j * APART, below - 1j * APART)))
        if self._returns:
            routes.append(self._return(places, corner.real - _LANE))
        return BoxLayout.routed(self._scene, self._boxes, self._labels, Routing(places, routes))

    def _return(self, places: Ints, margin: float) -> Route:
        """From under the loop's first state to under the last, by the left margin if need be."""
        ends = [self._scene.lines.tails[-1], -1]
        first, last = places[ends] - 1j * (self._boxes.sizes[ends].imag / 2 + 2) + [-4, 4]
        upper, lower = places[ends].imag - self._box.imag / 2 - _LANE - 2
        corners = [complex(first.real, upper), complex(last.real, lower)]
        if upper != lower:
            corners[1:1] = complex(margin, upper), complex(margin, lower)
        label = (corners[-2] + corners[-1]) / 2 - 1j * (self._labels.room.first[-1].imag / 2 + 3)
        return Route(curve(last - 6j, last), label, lead=(first, *corners))
