"""Curves between boxes that are in place, and room on them for labels.

`routed` works in two passes. First each line takes the straightest of some curves that misses all
other boxes. Then each label takes the spot along its line where it is least in the way. Both work
on samples of the curves; `spline` turns those back into control points for a writer.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from stategraph.render.geometry import Floats, Places, Sizes, curve, inside, normals, overlap
from stategraph.render.labels.moves import LabelSizes
from stategraph.space.links import Ints

ARROW = 6.5
"""The length of an arrowhead."""
APART = 4.5
"""How far each of a pair of arrows is from their route."""
BOW = 8
"""In an automaton, how much farther that is in the middle."""
# How far a curve's control point is to the side, as a share of its length. The least is first.
_BENDS = np.outer([0.16, 0.3, 0.4, 0.5, 0.62, 0.75], [1, -1]).ravel()
# How far along its curve a label may be, from the middle outward.
_SPOTS = 0.5 + np.outer(np.arange(11), [-0.035, 0.035]).ravel()[1:]
_BLOCKED = 1000  # the clutter of a spot that a label cannot take


class BoxGraph(NamedTuple):
    """What is to be laid out."""

    sizes: Sizes
    tails: Ints
    heads: Ints
    labels: LabelSizes
    corner: float
    """The radius of the boxes' corners."""
    is_automaton: bool = False
    """Labels are beside their arrows, a pair of arrows bows apart, and loops are on top."""


class Route(NamedTuple):
    samples: Places
    """Places along a curve of at most the third degree, at equal steps of its parameter."""
    label: complex
    """The middle of its label."""
    end: complex | None = None
    """Where it runs on to in a straight line, if it does."""
    clutter: int = 0
    """1 if its label is beside another line, and 4 more for each line that the label lies on."""
    lead: tuple[complex, ...] = ()
    """A start and some corners that come before the curve."""
    pair: tuple[complex, complex] | None = None
    """The middles of the labels of a pair of arrows. By default they flank `label`."""

    @property
    def hides_a_line(self) -> bool:
        return self.clutter > 1

    def mapped(self, move: Callable[[Any], Any]) -> "Route":
        """A route of a tree, with `move` applied to its places."""
        end = None if self.end is None else move(self.end)
        return Route(move(self.samples), move(self.label), end)


class Routing(NamedTuple):
    places: Places
    routes: list[Route]
    row_places: Places | None = None
    """In a tree that grows down, where to write each row's name."""

    @property
    def clutter(self) -> int:
        return sum(route.clutter for route in self.routes)

    @property
    def hides_a_line(self) -> bool:
        return any(route.hides_a_line for route in self.routes)


def routed(graph: BoxGraph, places: Places, *, short_lines: bool = False) -> Routing | None:
    """A route for each line; `None` if one must cross a box, or a label finds no free room.

    `short_lines` is for a tree, whose lines need room for only one arrowhead.
    """
    least_length = (1.6 if short_lines else 2.8) * ARROW
    curves = []
    for line in range(len(graph.tails)):
        samples = _clear_curve(graph, places, line, least_length)
        if samples is None:
            return None
        curves.append(samples)
    routes = _labelled(graph, places, curves)
    return None if routes is None else Routing(places, routes)


def _clear_curve(graph: BoxGraph, places: Places, line: int, least_length: float) -> Places | None:
    """A line's first curve that keeps off other boxes, cut at the borders of its own two."""
    ends = [graph.tails[line], graph.heads[line]]
    others = np.delete(np.arange(len(places)), ends)
    sizes = graph.sizes[ends]
    # A box with round corners is all that lies within their radius of a smaller box, its core.
    radii = np.minimum(graph.corner, np.minimum(sizes.real, sizes.imag) / 3)
    cores = sizes / 2 - radii * (1 + 1j)
    for samples, room in _curves(graph, places, line):
        if inside(samples[::2], places[others], graph.sizes[others] + room + 8 + 8j).any():
            continue
        apart = samples[:, None] - places[ends]
        x = (np.abs(apart.real) - cores.real).clip(0)
        y = (np.abs(apart.imag) - cores.imag).clip(0)
        outside = np.flatnonzero((np.hypot(x, y) > radii + 0.5).all(axis=1))
        if np.abs(np.diff(samples[outside])).sum() >= least_length:
            return samples[outside[0] : outside[-1] + 1]
        if ends[0] != ends[1]:  # the boxes need more room between them, and not a detour
            break
    return None


def _curves(graph: BoxGraph, places: Places, line: int) -> Iterator[tuple[Places, complex]]:
    """The curves to try for a line, each with the room that it must have around it."""
    _, tails, heads, *_ = graph
    tail, head = tails[line], heads[line]
    a, b = places[tail], places[head]
    if tail == head:
        neighbours = (tails + heads - tail)[(tails == tail) != (heads == tail)]
        sides = (1j, -1j, 1, -1) if graph.is_automaton else (1, -1, 1j, -1j)
        for loop in _loops(graph.sizes[tail], places[neighbours] - a, sides):
            yield a + loop, 0
        return
    yield curve(a, (a + b) / 2, b), 0
    # A line that must bend anyway leaves room for its label, if it can.
    label = graph.labels.horizontal[line]
    for room in [label, 0] if label else [0]:
        for bend in _BENDS:
            yield curve(a, (a + b) / 2 + (b - a) * 1j * bend, b), room


def _loops(size: complex, neighbours: Places, sides: Sequence[complex]) -> list[Places]:
    """A loop on each side of a box at 0, first the one farthest from the lines to `neighbours`."""
    x = size.real / 2
    y = size.imag / 2
    right = curve(x + 5j, x + 30 + 22j, x + 30 - 22j, x - 5j)
    over = curve(5 + y * 1j, 22 + (y + 30) * 1j, -22 + (y + 30) * 1j, -5 + y * 1j)
    loops = {1: right, -1: -right, 1j: over, -1j: -over}

    def free_angle(side: complex) -> float:  # all that have 1.2 radians are equally good
        return float(np.abs(np.angle(neighbours / side)).min(initial=1.2))

    return [loops[side] for side in sorted(sides, key=free_angle, reverse=True)]


def _labelled(graph: BoxGraph, places: Places, curves: list[Places]) -> list[Route] | None:
    """Put each label by its own line, off all boxes, arrows and labels, and on few other lines."""
    # Label `n` is the first of line `n`, and label `count + n` its second.
    count = len(curves)
    sizes = np.concatenate([graph.labels.first, graph.labels.second])
    spots = np.array([samples[len(samples) // 2] for samples in curves] * 2, complex)
    clutter = np.zeros(2 * count, int)
    if sizes.any():
        obstacles = _Obstacles(graph, places, curves)
        is_placed = np.zeros(2 * count, np.bool_)
        # A short line has the least choice, so it goes first. In a second round, each label
        # chooses again among all the others.
        order = np.argsort([abs(samples[-1] - samples[0]) for samples in curves] * 2, kind="stable")
        for label in np.tile(order[sizes[order] != 0], 2):
            is_second, line = divmod(label, count)
            size = sizes[label]
            if graph.tails[line] == graph.heads[line]:
                tries = _spot_by_loop(curves[line], size)
            else:
                side = -1 if is_second else int(graph.labels.paired[line])
                tries = (_spots_beside if graph.is_automaton else _spots)(curves[line], size, side)
            is_placed[label] = False
            on_label = overlap(tries, np.full(len(tries), size), spots[is_placed], sizes[is_placed])
            costs = obstacles.clutter(line, tries, size) + _BLOCKED * on_label.any(axis=1)
            if costs.min() >= _BLOCKED:
                return None
            spots[label] = tries[np.argmin(costs)]
            clutter[label] = costs.min()
            is_placed[label] = True
    worst = np.maximum(clutter[:count], clutter[count:]).tolist()
    return [
        Route(samples, spots[n], clutter=worst[n], pair=(spots[n], spots[count + n]))
        for n, samples in enumerate(curves)
    ]


class _Obstacles:
    """The boxes and arrowheads that a label must keep off, and the lines that it should."""

    def __init__(self, graph: BoxGraph, places: Places, curves: list[Places]) -> None:
        tips = [samples[end] for samples in curves for end in (0, -1)]
        tip_sizes = np.repeat(np.where(graph.labels.paired, 2.4, 3) * ARROW * (1 + 1j), 2)
        self._places = np.concatenate([places, tips])
        self._sizes = np.concatenate([graph.sizes + 4 + 4j, tip_sizes])
        if graph.is_automaton:
            pairs = zip(curves, graph.labels.paired, strict=True)
            curves = [_bowed(samples) if is_pair else samples for samples, is_pair in pairs]
        self._samples = np.concatenate(curves)
        self._line_of_sample = np.repeat(np.arange(len(curves)), list(map(len, curves)))

    def clutter(self, line: int, spots: Places, size: complex) -> Ints:
        """That of a label of this line, at each of some spots. See `Route.clutter`."""
        sizes = np.full(len(spots), size + 2 + 2j)
        is_blocked = overlap(spots, sizes, self._places, self._sizes).any(axis=1)
        # Only the samples within reach are compared with every spot.
        reach = np.abs(spots - spots[0]).max() + abs(size) + 20
        others = (self._line_of_sample != line) & (np.abs(self._samples - spots[0]) < reach)
        samples = self._samples[others]
        lines = self._line_of_sample[others]
        # Beside a crossing, a label could belong to either line.
        is_near = inside(samples, spots, sizes + 14 + 14j).any(axis=0)
        sample, spot = np.nonzero(inside(samples, spots, sizes + 3 + 3j))
        is_hidden = np.zeros((len(spots), self._line_of_sample[-1] + 1), np.bool_)
        is_hidden[spot, lines[sample]] = True
        return np.asarray(_BLOCKED * is_blocked + is_near + 4 * is_hidden.sum(axis=1))


def aside(count: int, bow: float) -> Floats:
    """How far one of a pair of arrows is from their route, at each of so many samples."""
    return APART + bow * (1 - np.linspace(-1, 1, count) ** 2)


def _bowed(samples: Places) -> Places:
    """Samples of both arrows of a pair in an automaton."""
    shifts = aside(len(samples), BOW) * normals(samples)
    return np.append(samples + shifts, samples - shifts)


def _spots(samples: Places, size: complex, side: int) -> Places:
    """Where a label may go, best first: on a curve, or with a `side` of 1 or -1 left or right."""
    steps = [round(share * (len(samples) - 1)) for share in _SPOTS]
    return samples[steps] + beside(side * normals(samples)[steps], size)


def _spots_beside(samples: Places, size: complex, side: int) -> Places:
    """The same, clear of the arrow. That of a lone arrow is above it if it can be."""
    if side:
        arrow = samples + side * aside(len(samples), BOW) * normals(samples)
        return _spots(arrow, size + 2 + 2j, side)
    upper = 1 if samples[-1].real >= samples[0].real else -1
    return np.concatenate([_spots(samples, size + 2 + 2j, way) for way in (upper, -upper)])


def _spot_by_loop(samples: Places, size: complex) -> Places:
    """The one spot for a loop's label: just beyond its far end."""
    far = samples[round((len(samples) - 1) / 2)]
    out = far - (samples[0] + samples[-1]) / 2
    out /= abs(out)
    return np.array([far + complex(out.real * size.real, out.imag * size.imag) * 0.55])


def beside(directions: Places, size: complex) -> Places:
    """From places on a route to labels on one of a pair of arrows, in these directions.

    A label breaks its own arrow, and so is seen to belong to it, but stops short of the other.
    """
    thickness = np.abs(directions.real) * size.real + np.abs(directions.imag) * size.imag
    return np.asarray(directions * (thickness / 2 + 0.5))


def spline(route: Route, arrow_at_tail: bool, arrow_at_head: bool) -> list[complex]:
    """A route's Bézier control points, less the room for its arrowheads."""
    samples = route.samples
    tail_room = ARROW if arrow_at_tail else 0
    head_room = ARROW if arrow_at_head else 0
    steps = np.arange(len(samples))
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(samples)))])
    # An arrowhead shortens the curve itself, unless a straight part comes between them.
    start = 0 if route.lead else tail_room
    stop = lengths[-1] - (head_room if route.end is None else 0)
    first, last = np.interp([start, stop], lengths, steps)
    # The control points of the cubic curve that passes through these four at equal steps.
    a, b, c, d = np.interp(np.linspace(first, last, 4), steps, samples)
    points = [a, (18 * b - 5 * a - 9 * c + 2 * d) / 6, (18 * c - 5 * d - 9 * b + 2 * a) / 6, d]
    if route.end is not None:
        end = _towards(route.end, d, head_room)
        points += [d, end, end]
    if not route.lead:
        return points
    corners = [*route.lead, a]
    corners[0] = _towards(corners[0], corners[1], tail_room)
    return _rounded(corners) + points


def _rounded(corners: list[complex]) -> list[complex]:
    """The control points of straight lines with round corners, all but the last point."""
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        enter = _towards(corner, before, 6)
        leave = _towards(corner, after, 6)
        points += [points[-1], enter, enter, corner, corner, leave]
    return [*points, points[-1], corners[-1]]


def _towards(place: complex, other: complex, distance: float) -> complex:
    return place + distance * (other - place) / abs(other - place)
