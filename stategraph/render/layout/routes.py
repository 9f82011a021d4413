"""Curves between cards that are in place, and room on them for labels.

A size, like a place, is a complex number: width and height.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stategraph.space.links import Ints, Mask

_TIMES = np.linspace(0, 1, 161)
_BENDS = (0, 0.16, -0.16, 0.3, -0.3, 0.5, -0.5, 0.75, -0.75)
_SPOTS = 0.5 + np.outer(np.arange(11), [-0.035, 0.035]).ravel()[1:]  # from the middle outward
ARROW = 6.5


class Route(NamedTuple):
    samples: Ints
    """Places along a curve of at most the third degree, at equal steps of its parameter."""
    label: complex
    """The middle of its label."""
    end: complex | None = None
    """Where it runs on to in a straight line, if it does."""
    hides: int = 0
    """How many other lines its label lies on."""


class Routing(NamedTuple):
    places: Ints
    routes: list[Route]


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
    return points


def routed(places: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints) -> Routing | None:
    """A route for each line; `None` if one must cross a card, or a label finds no free room."""
    curves = []
    for tail, head in zip(tails, heads, strict=True):
        samples = _around(places, sizes, tail, head)
        if samples is None:
            return None
        curves.append(samples)
    routes = _labelled(places, sizes, curves, labels, tails == heads)
    return None if routes is None else Routing(places, routes)


def _around(places: Ints, sizes: Ints, tail: int, head: int) -> Ints | None:
    """The straightest curve between two cards that keeps clear of the others."""
    a, b, ends = places[tail], places[head], [tail, head]
    if tail == head:
        w, h = sizes[tail].real / 2, sizes[tail].imag / 2
        loop = (w + 5j, w + 30 + 22j, w + 30 - 22j, w - 5j)
        over = (5 + h * 1j, 22 + (h + 30) * 1j, -22 + (h + 30) * 1j, -5 + h * 1j)
        tries = (a + way * curve(*shape) for way in (1, -1) for shape in (loop, over))
    else:
        tries = (curve(a, (a + b) / 2 + (b - a) * 1j * bend, b) for bend in _BENDS)
    others = np.delete(np.arange(len(places)), ends)
    for samples in tries:
        if not _inside(samples[::2], places[others], sizes[others] + 8 + 8j).any():
            free = np.flatnonzero(~_inside(samples, places[ends], sizes[ends] + 1 + 1j).any(axis=1))
            if len(free) > 1 and np.abs(np.diff(samples[free])).sum() >= 2.8 * ARROW:
                return np.asarray(samples[free[0] : free[-1] + 1])
    return None


def _labelled(
    places: Ints, sizes: Ints, curves: list[Ints], labels: Ints, loops: Mask
) -> list[Route] | None:
    """Put each label on its own line, off all cards, arrows and labels, and on few other lines."""
    spots = np.array([samples[len(samples) // 2] for samples in curves], complex)
    routes = list(map(Route, curves, spots))
    if not labels.any():
        return routes
    ink = np.concatenate([samples[::2] for samples in curves])
    owner = np.concatenate([np.full(len(c[::2]), line) for line, c in enumerate(curves)])
    tips = np.array([c[end] for c in curves for end in (0, -1)])
    boxes = np.concatenate([places, tips])
    extents = np.concatenate([sizes + 4 + 4j, np.full(len(tips), 2 * ARROW * (1 + 1j))])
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
        done[line] = False
        cost = np.where(overlap(tries, room, boxes, extents).any(axis=1), 1000, 0)
        cost += 1000 * overlap(tries, room, spots[done], labels[done]).any(axis=1)
        near, hidden = (_inside(ink, tries, room + margin) for margin in (14 + 14j, 0))
        cost += near[owner != line].any(axis=0)  # beside a crossing it could belong to either line
        cost += [2 * len(np.unique(owner[column & (owner != line)])) for column in hidden.T]
        if cost.min() >= 1000:
            return None
        spots[line], done[line] = tries[np.argmin(cost)], True
        routes[line] = Route(samples, spots[line], None, int(cost.min()) // 2)
    return routes
