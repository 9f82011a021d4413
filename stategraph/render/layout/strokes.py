"""Boxes and arrows in their final places, which is all the geometry that a writer needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Bounds, Places, bounds_of, normals
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.layout.routes import APART, Route, Routing, beside, spline


class Stroke(NamedTuple):
    """An arrow in its place."""

    arrow: Arrow
    tips: tuple[complex, complex]
    """Where it meets its line's tail, and its head."""
    controls: list[complex]
    """The control points of its Bézier curves, which stop short of its arrowheads."""
    label: complex
    """The middle of its label."""
    hides_a_line: bool = False
    """The label lies on some other line."""

    def samples(self) -> Places:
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

    def bounds(self, boxes: NodeBoxes, labels: MoveLabels) -> Bounds:
        spots = [(place, boxes.sizes[node] + 2 + 2j) for node, place in self.places.items()]
        spots += [(stroke.label, labels.size_of(stroke.arrow)) for stroke in self.strokes]
        spots += [(place, complex(5.6 * len(name), 12)) for name, place in self.row_names]
        corners = [place + way * size / 2 for place, size in spots for way in (-1, 1)]
        curves = [np.append(stroke.samples(), stroke.tips) for stroke in self.strokes]
        return bounds_of(np.concatenate([corners or [0j], *curves]))


def placed(routing: Routing, labels: MoveLabels, row_names: Sequence[str]) -> Placed:
    strokes = [_stroke(routing.routes[arrow.line], arrow, labels) for arrow in labels.arrows]
    spots = () if routing.row_places is None else routing.row_places
    named = [(name, complex(spot)) for name, spot in zip(row_names, spots, strict=False) if name]
    return Placed(dict(enumerate(routing.places.tolist())), strokes, named)


def _stroke(route: Route, arrow: Arrow, labels: MoveLabels) -> Stroke:
    if arrow.paired:
        route = _one_of_pair(route, arrow, labels)
    first = route.lead[0] if route.lead else route.samples[0]
    last = route.samples[-1] if route.end is None else route.end
    tips = complex(first), complex(last)
    controls = list(map(complex, spline(route, *labels.arrowheads(arrow))))
    return Stroke(arrow, tips, controls, complex(route.label), route.hides_a_line)


def _one_of_pair(route: Route, arrow: Arrow, labels: MoveLabels) -> Route:
    """The route moved aside: each arrow of a pair keeps to its own left."""
    samples = route.samples
    end = route.end
    left = arrow.way * normals(samples if end is None else np.append(samples, end))
    if route.pair:
        label = route.pair[arrow.way < 0]
    else:  # in a tree, where the label is on the straight end
        label = route.label + complex(beside(left[-1], labels.size_of(arrow) + 4))
    if end is not None:
        end += APART * left[-1]
    return route._replace(samples=samples + APART * left[: len(samples)], label=label, end=end)
