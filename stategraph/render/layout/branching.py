"""Trees of boxes: growing down, growing to the right, or in columns."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from stategraph.render.layout.layers import tidy
from stategraph.render.layout.routes import Route, Routing, curve
from stategraph.space.links import Ints

_MARGIN = 64  # left of a column, for the depths
_LANE = 5


def downward(
    rows: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints, *, tight: bool
) -> Routing:
    """A tidy tree with its root on top.

    Lines fan out from a parent, and then run straight to each child through its label, so
    labels are as far apart as the children are.
    """
    breadths = _breadths(sizes, heads, labels)
    across = tidy(rows, tails, heads, (breadths + (5 if tight else 10)).tolist())
    heights, tallest, fans = np.zeros((3, rows.max() + 1))
    np.maximum.at(heights, rows, sizes.imag)
    np.maximum.at(tallest, rows[heads], labels.imag)
    spans = np.zeros(len(rows))
    np.maximum.at(spans, tails, np.abs(across[heads] - across[tails]))
    np.maximum.at(fans, rows[heads], spans[tails])
    stems = np.where(tallest > 0, tallest + 13 - 3 * tight, 8 - tight)
    fans = np.clip(fans / 12, 7, 30) if tight else np.clip(fans / 6, 15, 60)
    tops = np.cumsum(heights + stems + fans) - heights
    places = across - 1j * (tops[rows] + sizes.imag / 2)
    routes = []
    for tail, head in zip(tails, heads, strict=True):
        row = rows[head]
        start, end = places[tail] - 0.5j * sizes[tail].imag, places[head] + 0.5j * sizes[head].imag
        reach = sizes[tail].real * 0.3  # lines leave apart, so that arrows back to the parent show
        start += reach * (across[head] - across[tail]) / max(spans[tail], reach)
        knee = end + 1j * stems[row]
        below = tops[row - 1] + heights[row - 1]
        middle = (knee.imag - below) / 2
        samples = curve(start, complex(start.real, middle), complex(end.real, middle), knee)
        routes.append(Route(samples, end + 1j * (10 - 2 * tight + tallest[row] / 2), end))
    left = (across - breadths / 2).min() - _MARGIN / 2 - 4
    return Routing(places, routes, left - 1j * (tops + heights / 2))


def rightward(
    rows: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints, *, tight: bool
) -> Routing:
    """A tidy tree with its root on the left."""

    def aside(places: Any) -> Any:  # one place, or an array of them
        return -1j * np.conj(places)

    places, routes, _ = downward(rows, -aside(sizes), tails, heads, -aside(labels), tight=tight)
    return Routing(aside(places), [Route(*map(aside, route[:3])) for route in routes])


def in_columns(
    tree: Routing, rows: Ints, sizes: Ints, heads: Ints, labels: Ints, columns: int
) -> Routing:
    """A downward tree cut into columns, which read like a newspaper's.

    The lines that are cut run up the gutter side by side, and so do not cross.
    """
    assert tree.depths is not None
    places = tree.places.copy()
    depths = tree.depths.copy()
    breadths = _breadths(sizes, heads, labels)
    firsts = [*range(0, len(depths), math.ceil(len(depths) / columns)), len(depths)]
    routes = tree.routes.copy()
    right = 0.0
    bottom = 0.0
    shift = 0j
    for first, stop in pairwise(firsts):
        inside = (rows >= first) & (rows < stop)
        before = shift
        cut = sorted(np.flatnonzero(rows[heads] == first), key=lambda n: places[heads[n]].real)
        left = right + _LANE * len(cut) + 14
        shift = left + _MARGIN - (places.real - breadths / 2)[inside].min()
        shift -= 1j * (places.imag + sizes.imag / 2)[inside].max()
        places[inside] += shift
        depths[first:stop] = left + _MARGIN / 2 + 1j * (depths[first:stop] + shift).imag
        for lane, line in enumerate(cut):
            samples, label, end = routes[line][:3]
            start = samples[0] + before
            knee = samples[-1] + shift
            inner = len(cut) - 1 - lane
            x = right + 14 + _LANE * inner
            low = bottom - 14 - _LANE * inner
            high = knee.imag + 12 + _LANE * lane
            corners = [(start.real, low), (x, low), (x, high), (knee.real, high)]
            lead = (start, *(complex(*corner) for corner in corners))
            routes[line] = Route(curve(knee + 2j, knee), label + shift, end + shift, lead=lead)
        for line in np.flatnonzero(inside[heads] & (rows[heads] > first)):
            routes[line] = Route(*(part + shift for part in routes[line][:3]))
        right = (places.real + breadths / 2)[inside].max()
        bottom = (places.imag - sizes.imag / 2)[inside].min()
    return Routing(places, routes, depths)


def _breadths(sizes: Ints, heads: Ints, labels: Ints) -> Ints:
    """Each box's width, or that of the label above it."""
    breadths = sizes.real.copy()
    breadths[heads] = np.maximum(breadths[heads], labels.real)
    return np.asarray(breadths)
