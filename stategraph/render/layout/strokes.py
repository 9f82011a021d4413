"""Boxes and arrows in their final places, which is all the geometry that a writer needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.layout.routes import APART, Route, Routing, beside, normals, spline
from stategraph.space.links import Ints


class Stroke(NamedTuple):
    arrow: Arrow
    tips: tuple[complex, complex]
    """Where it meets its line's tail, and its head."""
    controls: list[complex]
    """The control points of its Bézier curves, which stop short of its arrowheads."""
    label: complex
    """The middle of its label."""
    hides: bool = False
    """The label lies on some other line."""

    def samples(self) -> Ints:
        """Places along it, a row for each of its curves."""
        points = np.array(self.controls)[:, None]
        t = np.linspace(0, 1, 21)
        a = points[:-1:3]
        b = points[1::3]
        c = points[2::3]
        d = points[3::3]
        return np.asarray(a * (1 - t) ** 3 + 3 * t * (1 - t) * (b * (1 - t) + c * t) + d * t**3)


class Placed(NamedTuple):
    places: dict[int, complex]
    """The middle of each node that is drawn."""
    strokes: list[Stroke]
    row_names: Sequence[tuple[str, complex]] = ()

    def bounds(self, boxes: NodeBoxes, labels: MoveLabels) -> tuple[complex, complex]:
        """The lower left and the upper right corner of it all."""
        spots = [(place, boxes.sizes[node] + 2 + 2j) for node, place in self.places.items()]
        spots += [(stroke.label, labels.size_of(stroke.arrow)) for stroke in self.strokes]
        spots += [(place, complex(5.6 * len(name), 12)) for name, place in self.row_names]
        corners = np.concatenate(
            [
                [place + way * size / 2 for place, size in spots for way in (-1, 1)] or [0j],
                *(np.append(stroke.samples(), stroke.tips) for stroke in self.strokes),
            ]
        )
        x, y = corners.real, corners.imag
        return complex(x.min(), y.min()), complex(x.max(), y.max())


def placed(routing: Routing, labels: MoveLabels, row_names: Sequence[str]) -> Placed:
    strokes = [_stroke(routing.routes[arrow.line], arrow, labels) for arrow in labels.arrows]
    spots = () if routing.depths is None else routing.depths
    named = [(name, complex(spot)) for name, spot in zip(row_names, spots, strict=False) if name]
    return Placed(dict(enumerate(routing.places.tolist())), strokes, named)


def _stroke(route: Route, arrow: Arrow, labels: MoveLabels) -> Stroke:
    label = route.label
    if arrow.paired:  # each keeps to its left
        samples = route.samples
        end = route.end
        left = normals(samples) if end is None else normals(np.append(samples, end))
        if route.pair:
            label = route.pair[arrow.way < 0]
        else:
            across = left[len(left) // 2 if end is None else -1] * arrow.way
            label += complex(beside(np.array(across), labels.size_of(arrow) + 4))
        shift = APART * arrow.way * left
        end = None if end is None else end + shift[-1]
        route = route._replace(samples=samples + shift[: len(samples)], end=end)
    first = route.lead[0] if route.lead else route.samples[0]
    tips = complex(first), complex(route.samples[-1] if route.end is None else route.end)
    controls = list(map(complex, spline(route, *labels.heads(arrow))))
    return Stroke(arrow, tips, controls, complex(label), route.hides)
