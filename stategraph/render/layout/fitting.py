"""From bare places to a layout in which boxes and labels have room."""

import math
from functools import partial

import numpy as np

from stategraph.render.labels.moves import Room
from stategraph.render.layout.routes import Routing, overlap, routed
from stategraph.space.links import Ints

_GAP = 20 + 20j


def extent(places: Ints, sizes: Ints) -> complex:
    """The size of the box around some boxes."""
    corners = np.concatenate([places - sizes / 2, places + sizes / 2])
    return complex(np.ptp(corners.real), np.ptp(corners.imag)) if len(corners) else 0j


def fitted(
    places: Ints,
    sizes: Ints,
    tails: Ints,
    heads: Ints,
    room: Room,
    most: complex,
    corner: float,
    *,
    exact: bool,
    keeps_shape: bool,
    tight: bool = False,
) -> Routing | None:
    """The layout at the least scale that leaves room; `None` if it would be larger than `most`.

    Unless the places are `exact`, crowded boxes are pushed apart. `corner` is the radius of theirs.
    Unless it `keeps_shape`, the whole is stretched to suit the boxes' own shape.
    A `tight` layout has the least gaps that can be read.
    """
    places = _distinct(places)
    labels = room.level
    gaps = np.abs(places[:, None] - places) + np.diag(np.full(len(places), np.inf))
    if len(places) > 1:
        places = places / np.median(gaps.min(axis=1))
    usual = np.median(sizes.real) + 1j * np.median(sizes.imag) + _GAP
    usual += complex(np.mean(labels)) / 2 if len(labels) else 0
    stretch = 1 if keeps_shape else np.clip((usual.real / usual.imag) ** 0.5, 0.8, 1.35)
    places = (places.real * stretch + 1j * places.imag) * max(
        0.85 * min(usual.real / stretch, usual.imag), 56
    )
    reach = (sizes[:, None] + sizes) / 2 + _GAP
    if tight:
        places = 0.5 * places
        reach = reach - _GAP / 2
    reach[tails, heads] = reach[heads, tails] = (
        (sizes[tails] + sizes[heads]) / 2 + _GAP + labels + (labels != 0) * (4 + 4j)
    )
    route = partial(routed, tight=tight and len(tails) < len(places))
    found: list[Routing] = []
    for _ in range(50):
        tried = places if exact else _apart(places, reach)
        size = extent(tried, sizes)
        if size.real > most.real or size.imag > most.imag:
            break
        clear = overlap(tried, sizes + 6 + 6j, tried, sizes).sum() == len(tried)
        if clear and (routing := route(tried, sizes, tails, heads, room, corner)):
            found.append(routing)
            if not routing.clutter() or len(found) == 4:
                break
        places = places * 1.08
    return clearest(found, sizes)


def clearest(routings: list[Routing], sizes: Ints) -> Routing | None:
    """The best trade between clutter and size: a larger picture has smaller text on a page."""

    def cost(routing: Routing) -> float:
        return routing.clutter() + len(routing.routes) * math.log(
            abs(extent(routing.places, sizes))
        )

    return min(routings, key=cost, default=None)


def _distinct(places: Ints) -> Ints:
    """Nodes that share a place stand in a small ring around it."""
    spots, spot, counts = np.unique(places, return_inverse=True, return_counts=True)
    gaps = np.abs(spots[:, None] - spots)
    radius = gaps[gaps > 0].min() / 4 if len(spots) > 1 else 1
    turn = np.array([np.count_nonzero(spot[:node] == spot[node]) for node in range(len(spot))])
    ring = radius * np.exp(2j * np.pi * turn / counts[spot])
    return np.asarray(places - ring * (counts[spot] > 1))


def _apart(places: Ints, reach: Ints) -> Ints:
    for _ in range(60):
        apart = places[:, None] - places
        share = np.maximum(np.abs(apart.real) / reach.real, np.abs(apart.imag) / reach.imag)
        np.fill_diagonal(share, 1)
        if share.min() > 0.97:
            break
        places = places + 0.4 * (apart * (1 / share.clip(0.3, 1) - 1)).sum(axis=1)
    return places
