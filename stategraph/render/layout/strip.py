"""States side by side, read like lines of text: those of a path, or a sheet of boards."""

import math

import numpy as np

from stategraph.render.geometry import Places, curve
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import MoveLabels
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.routes import APART, Route, Routing
from stategraph.render.scenes.scene import Scene

_RETURN_GAP = 16  # from the boxes to the line that closes a loop


class Strip:
    """Every row runs from left to right, and a move's arrow stands before the state it leads to."""

    def __init__(self, scene: Scene, *, labelled: bool = True, tight: bool = False) -> None:
        self._scene = scene
        self._boxes = NodeBoxes(scene, tight=tight)
        self._labels = MoveLabels(scene, written=labelled, size=self._boxes.label_size)
        labels = self._labels.sizes.horizontal
        # The largest box. A goal's second border fits in the gap between rows.
        heights = self._boxes.inner + self._boxes.rooms - self._boxes.sizes
        self._box = complex(self._boxes.rooms.real.max(), heights.imag.max())
        self._gap = max(labels.real.max() + 8, 24) if len(labels) else 12
        # A label stands above its arrow, which is level with the middle of the boxes.
        row_gap = max(12, 2 * labels.imag.max(initial=0) + 8 - self._box.imag)
        self._has_return = scene.is_path and len(labels) == len(scene)
        """The last line leads back to an earlier state."""
        if self._has_return:
            row_gap += _RETURN_GAP
        self._cell = self._box + complex(self._gap, row_gap)

    def in_shape(self, shape: float = 1.6, corner: complex = 0) -> BoxLayout:
        """In about this ratio of width to height, from a top left corner."""
        size = len(self._scene)
        cell = self._cell
        columns = size
        if size * cell.real > 400 * shape:  # too long for one row
            columns = max(2, round(math.sqrt(shape * size * cell.imag / cell.real)))
        return self.in_columns(columns, corner)

    def columns_in(self, width: float) -> int:
        """The most that fit."""
        if len(self._scene) * self._cell.real - self._gap <= width:
            return len(self._scene)
        if not self._scene.is_path:  # no arrow stands before the first of a row
            width += self._gap
        return max(1, int(width // self._cell.real))

    def in_columns(self, most: int, corner: complex = 0) -> BoxLayout:
        size = len(self._scene)
        cell = self._cell
        columns = math.ceil(size / math.ceil(size / most))  # so that the rows are about as long
        row, column = np.divmod(np.arange(size), columns)
        indent = self._gap if self._scene.is_path and columns < size else 0
        places = corner + indent + self._box.conjugate() / 2 + column * cell.real
        places = places - 1j * row * cell.imag
        routes = []
        for node in range(1, size if self._scene.is_path else 0):
            routes.append(self._route_to(node, places, begins_row=column[node] == 0))
        if self._has_return:
            routes.append(self._return(places, corner.real - _RETURN_GAP))
        return BoxLayout.routed(self._scene, self._boxes, self._labels, Routing(places, routes))

    def _route_to(self, node: int, places: Places, *, begins_row: bool) -> Route:
        widths = self._boxes.sizes.real
        gap_left = places[node] - self._box.real / 2 - self._gap
        start = gap_left if begins_row else places[node - 1] + widths[node - 1] / 2
        samples = curve(start + 2, places[node] - widths[node] / 2 - 2)
        labels = self._labels.sizes
        middle = gap_left + self._gap / 2
        above = middle + 1j * (labels.first[node - 1].imag / 2 + 4)
        below = middle - 1j * (labels.second[node - 1].imag / 2 + 4)
        return Route(samples, above, pair=(above + 1j * APART, below - 1j * APART))

    def _return(self, places: Places, margin: float) -> Route:
        """From under the loop's first state to under the last, by the left margin if need be."""
        ends = [self._scene.lines.tails[-1], -1]
        # Its ends are a little off centre, or a loop on one state would have no width.
        first, last = places[ends] - 1j * (self._boxes.sizes[ends].imag / 2 + 2) + [-4, 4]
        upper, lower = places[ends].imag - self._box.imag / 2 - _RETURN_GAP - 2
        corners = [complex(first.real, upper), complex(last.real, lower)]
        if upper != lower:
            corners[1:1] = complex(margin, upper), complex(margin, lower)
        label = (corners[-2] + corners[-1]) / 2 - 1j * (self._labels.sizes.first[-1].imag / 2 + 3)
        return Route(curve(last - 6j, last), label, lead=(first, *corners))
