"""Boxes and arrows in their final places, which is all the geometry that a writer needs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stategraph.render.geometry import Bounds, Places, bounds_of, normals
from stategraph.render.labels.boxes import NodeBoxes
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.layout import frames
from stategraph.render.layout.annotations import annotations, cut_mark, has_annotations
from stategraph.render.layout.marks import Mark, Text, corners_of
from stategraph.render.layout.routes import APART, BOW, Route, Routing, aside, beside, spline
from stategraph.render.scenes.scene import Role, Scene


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


def backs_label(scene: Scene, stroke: Stroke) -> bool:
    """Whether its label has paper under it. In an automaton, labels stand beside their arrows."""
    return stroke.hides_a_line or scene.is_search or not scene.theme.is_automaton


class Placed(NamedTuple):
    places: dict[int, complex]
    """The middle of each node that is drawn."""
    strokes: list[Stroke]
    row_names: Sequence[tuple[str, complex]] = ()
    frames: Sequence[Bounds] = ()
    """Those of the groups."""
    framing: Sequence[Mark] = ()
    """The frames as marks, with their names."""
    beside: Mapping[int, Sequence[Mark]] = {}
    """What stands beside a node, placed from its middle."""

    def annotated(self, scene: Scene, boxes: NodeBoxes, labels: MoveLabels) -> "Placed":
        """The same with its `framing`, and with what stands `beside` its nodes."""
        if not has_annotations(scene):
            return self
        words = [(stroke.label, labels.size_of(stroke.arrow)) for stroke in self.strokes]
        ink = np.concatenate([np.zeros(0), *self._curves()])
        framing = frames.marks(scene, self.frames, ink)
        words += [(mark.middle, mark.size) for mark in framing if isinstance(mark, Text)]
        beside = annotations(scene, boxes, self.places, words, ink)
        is_struck = scene.having(Role.STRUCK)
        for stroke in self.strokes if scene.is_game else ():
            tail, head = scene.lines.ends_of(stroke.arrow.line)
            if is_struck[head] and not is_struck[tail]:
                along = stroke.samples()[0] - self.places[head]
                beside[head].append(cut_mark(scene, along, has_label=bool(stroke.arrow.texts)))
        return self._replace(framing=framing, beside=beside)

    def _curves(self) -> list[Places]:
        return [np.append(stroke.samples(), stroke.tips) for stroke in self.strokes]

    def bounds(self, boxes: NodeBoxes, labels: MoveLabels) -> Bounds:
        spots = [(place, boxes.sizes[node] + 2 + 2j) for node, place in self.places.items()]
        spots += [(stroke.label, labels.size_of(stroke.arrow)) for stroke in self.strokes]
        spots += [(place, complex(5.6 * len(name), 12)) for name, place in self.row_names]
        corners = [place + way * size / 2 for place, size in spots for way in (-1, 1)]
        marks = [self.places[node] + corners_of(marks) for node, marks in self.beside.items()]
        marks.append(corners_of(self.framing))
        return bounds_of(np.concatenate([corners or [0j], *self._curves(), *marks]))


def placed(scene: Scene, boxes: NodeBoxes, labels: MoveLabels, routing: Routing) -> Placed:
    strokes = []
    for arrow in labels.arrows:
        route = routing.routes[arrow.line]
        if arrow.paired:
            route = _one_of_pair(route, arrow, labels, BOW if scene.theme.is_automaton else 0)
        route = _to_outlines(route, scene.lines.ends_of(arrow.line), boxes, routing.places)
        strokes.append(_stroke(route, arrow, labels))
    spots = () if routing.row_places is None else routing.row_places
    names = zip(scene.row_names, spots, strict=False)
    return Placed(
        dict(enumerate(routing.places.tolist())),
        strokes,
        [(name, complex(spot)) for name, spot in names if name],
        frames.around(scene, routing.places, boxes.rooms),
    )


def _to_outlines(route: Route, ends: tuple[int, int], boxes: NodeBoxes, places: Places) -> Route:
    """A route stops at a rectangle. If its node does not fill that, it goes on to the outline."""

    def shift(node: int, tip: complex) -> complex:
        is_filled = boxes.shapes[node] == "box" and boxes.rooms[node] == boxes.sizes[node]
        offset = tip - places[node]
        reach = boxes.rooms[node] / 2 + 2 * APART * (1 + 1j)
        is_near = abs(offset.real) < reach.real and abs(offset.imag) < reach.imag
        return boxes.on_outline(node, offset) - offset if is_near and not is_filled else 0

    tail, head = ends
    samples = route.samples
    first = 0 if route.lead else shift(tail, samples[0])
    if route.end is None:
        last = shift(head, samples[-1])
        return route._replace(samples=samples + np.linspace(first, last, len(samples)))
    moved = samples + np.linspace(first, 0, len(samples))
    return route._replace(samples=moved, end=route.end + shift(head, route.end))


def _stroke(route: Route, arrow: Arrow, labels: MoveLabels) -> Stroke:
    first = route.lead[0] if route.lead else route.samples[0]
    last = route.samples[-1] if route.end is None else route.end
    tips = complex(first), complex(last)
    controls = list(map(complex, spline(route, *labels.arrowheads(arrow))))
    return Stroke(arrow, tips, controls, complex(route.label), route.hides_a_line)


def _one_of_pair(route: Route, arrow: Arrow, labels: MoveLabels, bow: float) -> Route:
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
    shifts = aside(len(samples), bow) * left[: len(samples)]
    return route._replace(samples=samples + shifts, label=label, end=end)
