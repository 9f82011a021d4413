"""Curves between boxes that are in place, and room on them for labels.

A size, like a place, is a complex number: width and height.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stategraph.render.labels.moves import Room
from stategraph.space.links import Ints, Mask

_TIMES = np.linspace(0, 1, 161)
_BENDS = np.outer([0.16, 0.3, 0.4, 0.5, 0.62, 0.75], [1, -1]).ravel()
_SPOTS = 0.5 + np.outer(np.arange(11), [-0.035, 0.035]).ravel()[1:]  # from the middle outward
ARROW = 6.5
APART = 4.5
"""How far each of a pair of arrows is from their route."""


class Route(NamedTuple):
    samples: Ints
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
    def hides(self) -> bool:
        return self.clutter > 1


class Routing(NamedTuple):
    places: Ints
    routes: list[Route]
    depths: Ints | None = None
    """In a tree that grows down, where to write each row's depth."""

    def clutter(self) -> int:
        return sum(route.clutter for route in self.routes)


def overlap(places: Ints, sizes: Ints, others: Ints, other_sizes: Ints) -> Mask:
    """For each box and each other box, whether they overlap."""
    apart = places[:, None] - others
    reach = (sizes[:, None] + other_sizes) / 2
    return np.asarray((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag))


def _inside(samples: Ints, places: Ints, sizes: Ints) -> Mask:
    return overlap(samples, np.zeros(len(samples)), places, sizes)


def curve(*controls: complex) -> Ints:
    """Samples of a Bézier curve."""
    points = [np.full(len(_TIMES), control, complex) for control in controls]
    while len(points) > 1:
        points = [a + (b - a) * _TIMES for a, b in pairwise(points)]
    return points[0]


def normals(samples: Ints) -> Ints:
    """At each sample of a curve, the direction to its left."""
    along = np.gradient(samples)
    return np.asarray(1j * along / np.abs(along).clip(1e-9))


def beside(ways: Ints, size: complex) -> Ints:
    """From places on a route to labels on one of a pair of arrows, in these directions.

    A label breaks its own arrow, and so is seen to belong to it, but stops short of the other.
    """
    reach = np.abs(ways.real) * size.real + np.abs(ways.imag) * size.imag
    return np.asarray(ways * (reach / 2 + 0.5))


def spline(route: Route, arrow_at_tail: bool, arrow_at_head: bool) -> list[complex]:
    """A route's Bézier control points, less the room for its arrows."""
    samples = route.samples
    end = route.end
    steps = np.arange(len(samples))
    gone = np.concatenate([[0], np.cumsum(np.abs(np.diff(samples)))])
    span = (
        ARROW * (arrow_at_tail and not route.lead),
        gone[-1] - ARROW * (arrow_at_head and end is None),
    )
    first, last = np.interp(span, gone, steps)
    a, b, c, d = np.interp(np.linspace(first, last, 4), steps, samples)
    points = [a, (18 * b - 5 * a - 9 * c + 2 * d) / 6, (18 * c - 5 * d - 9 * b + 2 * a) / 6, d]
    if end is not None:
        stop = end - ARROW * arrow_at_head * (end - d) / abs(end - d)
        points += [d, stop, stop]
    if not route.lead:
        return points
    corners = [*route.lead, a]
    corners[0] += ARROW * arrow_at_tail * (corners[1] - corners[0]) / abs(corners[1] - corners[0])
    return _rounded(corners)[:-1] + points


def _rounded(corners: list[complex]) -> list[complex]:
    """The control points of straight lines with round corners."""
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        enter, leave = (corner + 6 * (end - corner) / abs(end - corner) for end in (before, after))
        points += [points[-1], enter, enter, corner, corner, leave]
    return [*points, points[-1], corners[-1], corners[-1]]


def routed(
    places: Ints,
    sizes: Ints,
    tails: Ints,
    heads: Ints,
    room: Room,
    corner: float,
    *,
    tight: bool = False,
) -> Routing | None:
    """A route for each line; `None` if one must cross a box, or a label finds no free room.

    `tight` is for a tree, whose lines have one head each and so may be shorter.
    """
    curves = []
    for tail, head, label in zip(tails, heads, room.level, strict=True):
        a, b = places[tail], places[head]
        if tail == head:
            neighbours = (tails + heads - tail)[(tails == tail) != (heads == tail)]
            tries = ((a + loop, 0) for loop in _loops(sizes[tail], places[neighbours] - a))
        else:  # a line that must bend anyway leaves room for its label, if it can
            bends = [
                (0, 0),
                *((bend, clear) for clear in dict.fromkeys([label, 0]) for bend in _BENDS),
            ]
            tries = ((curve(a, (a + b) / 2 + (b - a) * 1j * k, b), clear) for k, clear in bends)
        samples = _first_clear(tries, places, sizes, [tail, head], corner, tight)
        if samples is None:
            return None
        curves.append(samples)
    routes = _labelled(places, sizes, curves, room, tails == heads)
    return None if routes is None else Routing(places, routes)


def _loops(size: complex, lines: Ints) -> list[Ints]:
    """A loop on each side of a box at 0, first the one farthest from the box's lines."""
    w = size.real / 2
    h = size.imag / 2
    beside = curve(w + 5j, w + 30 + 22j, w + 30 - 22j, w - 5j)
    over = curve(5 + h * 1j, 22 + (h + 30) * 1j, -22 + (h + 30) * 1j, -5 + h * 1j)
    loops = {1: beside, -1: -beside, 1j: over, -1j: -over}
    sides = sorted(loops, key=lambda side: -np.abs(np.angle(lines / side)).min(initial=1.2))
    return [loops[side] for side in sides]


def _first_clear(
    tries: Iterable[tuple[Ints, complex]],
    places: Ints,
    sizes: Ints,
    ends: list[int],
    corner: float,
    tight: bool,
) -> Ints | None:
    """The first curve that keeps its room from other boxes, cut at the rims of its own two."""
    others = np.delete(np.arange(len(places)), ends)
    radii = np.minimum(corner, np.minimum(sizes[ends].real, sizes[ends].imag) / 3)
    cores = sizes[ends] / 2 - radii * (1 + 1j)
    for samples, room in tries:
        if not _inside(samples[::2], places[others], sizes[others] + room + 8 + 8j).any():
            apart = samples[:, None] - places[ends]
            x, y = np.abs(apart.real) - cores.real, np.abs(apart.imag) - cores.imag
            free = np.flatnonzero((np.hypot(x.clip(0), y.clip(0)) > radii + 0.5).all(axis=1))
            if np.abs(np.diff(samples[free])).sum() >= (1.6 if tight else 2.8) * ARROW:
                return np.asarray(samples[free[0] : free[-1] + 1])
            if ends[0] != ends[1]:  # it needs more room, and not a detour
                break
    return None


def _labelled(
    places: Ints, sizes: Ints, curves: list[Ints], room: Room, loops: Mask
) -> list[Route] | None:
    """Put each label by its own line, off all boxes, arrows and labels, and on few other lines."""
    count = len(curves)
    labels = np.concatenate([room.first, room.second])
    spots = np.tile(np.array([samples[len(samples) // 2] for samples in curves], complex), 2)
    clutter = np.zeros(2 * count, int)
    if labels.any():
        ink = np.concatenate(curves)
        owner = np.repeat(np.arange(count), list(map(len, curves)))
        tips = np.array([c[end] for c in curves for end in (0, -1)])
        boxes = np.concatenate([places, tips])
        margins = np.repeat(np.where(room.paired, 2.4, 3) * ARROW * (1 + 1j), 2)
        extents = np.concatenate([sizes + 4 + 4j, margins])
        done = np.zeros(2 * count, np.bool_)
        shortest_first = np.argsort([abs(c[-1] - c[0]) for c in curves] * 2, kind="stable")
        for label in np.tile(shortest_first[labels[shortest_first] != 0], 2):
            line = label % count
            size = labels[label]
            side = 0 if not room.paired[line] else 1 if label < count else -1
            tries = _spots(curves[line], size, side, is_loop=loops[line])
            taken = np.full(len(tries), size + 2 + 2j)
            done[label], reach = False, np.abs(tries - tries[0]).max()
            cost = np.where(overlap(tries, taken, boxes, extents).any(axis=1), 1000, 0)
            cost += 1000 * overlap(tries, taken - 2 - 2j, spots[done], labels[done]).any(axis=1)
            others = (owner != line) & (np.abs(ink - tries[0]) < reach + abs(size) + 20)
            near, hidden = (
                _inside(ink[others], tries, taken + more) for more in (14 + 14j, 3 + 3j)
            )
            cost += near.any(axis=0)  # beside a crossing it could belong to either line
            cost += [4 * len(np.unique(owner[others][column])) for column in hidden.T]
            if cost.min() >= 1000:
                return None
            spots[label], clutter[label], done[label] = tries[np.argmin(cost)], cost.min(), True
    worst = np.maximum(clutter[:count], clutter[count:]).tolist()
    return [
        Route(samples, spots[n], None, worst[n], pair=(spots[n], spots[count + n]))
        for n, samples in enumerate(curves)
    ]


def _spots(samples: Ints, size: complex, side: int, *, is_loop: bool) -> Ints:
    """Where a label may go, best first: on a curve, or with a `side` of 1 or -1 left or right."""
    steps = [round(t * (len(samples) - 1)) for t in _SPOTS]
    if not is_loop:
        return np.asarray(samples[steps] + beside(side * normals(samples)[steps], size))
    out = samples[steps[0]] - (samples[0] + samples[-1]) / 2
    out /= abs(out)
    return np.asarray(
        samples[steps[:1]] + complex(out.real * size.real, out.imag * size.imag) * 0.55
    )
