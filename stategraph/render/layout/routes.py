"""Curves between boxes that are in place, and room on them for labels.

A size, like a place, is a complex number: width and height.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stategraph.space.links import Ints, Mask

_TIMES = np.linspace(0, 1, 161)
_BENDS = np.outer([0.16, 0.3, 0.4, 0.5, 0.62, 0.75], [1, -1]).ravel()
_SPOTS = 0.5 + np.outer(np.arange(11), [-0.035, 0.035]).ravel()[1:]  # from the middle outward
ARROW = 6.5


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
    apart, reach = places[:, None] - others, (sizes[:, None] + other_sizes) / 2
    return np.asarray((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag))


def _inside(samples: Ints, places: Ints, sizes: Ints) -> Mask:
    return overlap(samples, np.zeros(len(samples)), places, sizes)


def curve(*controls: complex) -> Ints:
    """Samples of a Bézier curve."""
    points = [np.full(len(_TIMES), control, complex) for control in controls]
    while len(points) > 1:
        points = [a + (b - a) * _TIMES for a, b in pairwise(points)]
    return points[0]


def spline(route: Route, arrow_at_tail: bool, arrow_at_head: bool) -> list[complex]:
    """A route's Bézier control points, less the room for its arrows."""
    samples, end = route.samples, route.end
    steps = np.arange(len(samples))
    gone = np.concatenate([[0], np.cumsum(np.abs(np.diff(samples)))])
    span = ARROW * arrow_at_tail, gone[-1] - ARROW * (arrow_at_head and end is None)
    first, last = np.interp(span, gone, steps)
    a, b, c, d = np.interp(np.linspace(first, last, 4), steps, samples)
    points = [a, (18 * b - 5 * a - 9 * c + 2 * d) / 6, (18 * c - 5 * d - 9 * b + 2 * a) / 6, d]
    if end is not None:
        stop = end - ARROW * arrow_at_head * (end - d) / abs(end - d)
        points += [d, stop, stop]
    return _rounded([*route.lead, a])[:-1] + points if route.lead else points


def _rounded(corners: list[complex]) -> list[complex]:
    """The control points of straight lines with round corners."""
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        enter, leave = (corner + 6 * (end - corner) / abs(end - corner) for end in (before, after))
        points += [points[-1], enter, enter, corner, corner, leave]
    return [*points, points[-1], corners[-1], corners[-1]]


def routed(
    places: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints, corner: float
) -> Routing | None:
    """A route for each line; `None` if one must cross a box, or a label finds no free room."""
    curves = []
    for tail, head, label in zip(tails, heads, labels, strict=True):
        a, b = places[tail], places[head]
        if tail == head:
            neighbours = (tails + heads - tail)[(tails == tail) != (heads == tail)]
            tries = ((a + loop, 0) for loop in _loops(sizes[tail], places[neighbours] - a))
        else:  # a line that must bend anyway leaves room for its label, if it can
            bends = [
                (0, 0),
                *((bend, room) for room in dict.fromkeys([label, 0]) for bend in _BENDS),
            ]
            tries = ((curve(a, (a + b) / 2 + (b - a) * 1j * k, b), room) for k, room in bends)
        samples = _first_clear(tries, places, sizes, [tail, head], corner)
        if samples is None:
            return None
        curves.append(samples)
    routes = _labelled(places, sizes, curves, labels, tails == heads)
    return None if routes is None else Routing(places, routes)


def _loops(size: complex, lines: Ints) -> list[Ints]:
    """A loop on each side of a box at 0, first the one farthest from the box's lines."""
    w, h = size.real / 2, size.imag / 2
    beside = curve(w + 5j, w + 30 + 22j, w + 30 - 22j, w - 5j)
    over = curve(5 + h * 1j, 22 + (h + 30) * 1j, -22 + (h + 30) * 1j, -5 + h * 1j)
    loops = {1: beside, -1: -beside, 1j: over, -1j: -over}
    sides = sorted(loops, key=lambda side: -np.abs(np.angle(lines / side)).min(initial=1.2))
    return [loops[side] for side in sides]


def _first_clear(
    tries: Iterable[tuple[Ints, complex]], places: Ints, sizes: Ints, ends: list[int], corner: float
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
            if len(free) > 1 and np.abs(np.diff(samples[free])).sum() >= 2.8 * ARROW:
                return np.asarray(samples[free[0] : free[-1] + 1])
    return None


def _labelled(
    places: Ints, sizes: Ints, curves: list[Ints], labels: Ints, loops: Mask
) -> list[Route] | None:
    """Put each label on its own line, off all boxes, arrows and labels, and on few other lines."""
    spots = np.array([samples[len(samples) // 2] for samples in curves], complex)
    routes = list(map(Route, curves, spots))
    if not labels.any():
        return routes
    ink = np.concatenate(curves)
    owner = np.repeat(np.arange(len(curves)), list(map(len, curves)))
    tips = np.array([c[end] for c in curves for end in (0, -1)])
    boxes = np.concatenate([places, tips])
    extents = np.concatenate([sizes + 4 + 4j, np.full(len(tips), 3 * ARROW * (1 + 1j))])
    done = np.zeros(len(curves), np.bool_)
    shortest_first = np.argsort([abs(c[-1] - c[0]) for c in curves], kind="stable")
    for line in np.tile(shortest_first[labels[shortest_first] != 0], 2):
        samples, size = curves[line], labels[line]
        tries = samples[[round(t * (len(samples) - 1)) for t in _SPOTS]]
        if loops[line]:
            out = tries[0] - (samples[0] + samples[-1]) / 2
            out /= abs(out)
            tries = tries[:1] + complex(out.real * size.real, out.imag * size.imag) * 0.55
        room = np.full(len(tries), size + 2 + 2j)
        done[line], reach = False, np.abs(tries - tries[0]).max()
        cost = np.where(overlap(tries, room, boxes, extents).any(axis=1), 1000, 0)
        cost += 1000 * overlap(tries, room, spots[done], labels[done]).any(axis=1)
        others = (owner != line) & (np.abs(ink - tries[0]) < reach + abs(size) + 20)
        near, hidden = (_inside(ink[others], tries, room + margin) for margin in (14 + 14j, 0))
        cost += near.any(axis=0)  # beside a crossing it could belong to either line
        cost += [4 * len(np.unique(owner[others][column])) for column in hidden.T]
        if cost.min() >= 1000:
            return None
        spots[line], done[line] = tries[np.argmin(cost)], True
        routes[line] = Route(samples, spots[line], None, int(cost.min()))
    return routes
