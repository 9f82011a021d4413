"""From bare places to a layout in which cards and labels have room."""

from typing import Any

import numpy as np

from stategraph.render.layout.layers import tidy
from stategraph.render.layout.routes import Route, Routing, curve, overlap, routed
from stategraph.space.links import Ints

_GAP = 20 + 20j


def extent(places: Ints, sizes: Ints) -> complex:
    """The size of the box around some boxes."""
    corners = np.concatenate([places - sizes / 2, places + sizes / 2])
    return complex(np.ptp(corners.real), np.ptp(corners.imag)) if len(corners) else 0j


def fitted(
    places: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints, most: float, *, exact: bool
) -> Routing | None:
    """The layout at the least scale that leaves room; `None` if a side would pass `most`.

    Unless the places are `exact`, crowded cards are pushed apart.
    """
    places = _distinct(places)
    gaps = np.abs(places[:, None] - places) + np.diag(np.full(len(places), np.inf))
    if len(places) > 1:
        places = places / np.median(gaps.min(axis=1))
    usual = np.median(sizes.real) + 1j * np.median(sizes.imag) + _GAP
    usual += complex(np.mean(labels)) / 2 if len(labels) else 0
    stretch = 1 if exact else np.clip((usual.real / usual.imag) ** 0.5, 0.8, 1.35)
    places = (places.real * stretch + 1j * places.imag) * max(
        0.85 * min(usual.real / stretch, usual.imag), 56
    )
    found: list[Routing] = []
    for _ in range(40):
        tried = places if exact else _apart(places, sizes + _GAP)
        size = extent(tried, sizes)
        if max(size.real, size.imag) > most:
            break
        clear = overlap(tried, sizes + 6 + 6j, tried, sizes).sum() == len(tried)
        if clear and (routing := routed(tried, sizes, tails, heads, labels)):
            found.append(routing)
            if not _hidden(routing) or len(found) == 4:
                break
        places = places * 1.08
    return min(found, key=_hidden, default=None)


def _hidden(routing: Routing) -> int:
    return sum(route.hides for route in routing.routes)


def _distinct(places: Ints) -> Ints:
    """Nodes that share a place stand in a small ring around it."""
    spots, spot, counts = np.unique(places, return_inverse=True, return_counts=True)
    gaps = np.abs(spots[:, None] - spots)
    radius = gaps[gaps > 0].min() / 4 if len(spots) > 1 else 1
    turn = np.array([np.count_nonzero(spot[:node] == spot[node]) for node in range(len(spot))])
    ring = radius * np.exp(2j * np.pi * turn / counts[spot])
    return np.asarray(places - ring * (counts[spot] > 1))


def _apart(places: Ints, sizes: Ints) -> Ints:
    reach = (sizes[:, None] + sizes) / 2
    for _ in range(60):
        apart = places[:, None] - places
        share = np.maximum(np.abs(apart.real) / reach.real, np.abs(apart.imag) / reach.imag)
        np.fill_diagonal(share, 1)
        if share.min() > 0.97:
            break
        places = places + 0.4 * (apart * (1 / share.clip(0.3, 1) - 1)).sum(axis=1)
    return places


def tree(rows: Ints, sizes: Ints, tails: Ints, heads: Ints, labels: Ints, *, down: bool) -> Routing:
    """A tidy tree that grows down, or else to the right.

    Lines fan out from a parent, and then run straight to each child through its label, so
    labels are as far apart as the children are.
    """
    if not down:
        sizes, labels = 1j * sizes.conj(), 1j * labels.conj()
    breadths = sizes.real.copy()
    breadths[heads] = np.maximum(breadths[heads], labels.real)
    across = tidy(rows, tails, heads, (breadths + (12 if down else 8)).tolist())
    heights, words, fans = np.zeros((3, rows.max() + 1))
    np.maximum.at(heights, rows, sizes.imag)
    np.maximum.at(words, rows[heads], labels.imag)
    spans = np.zeros(len(rows))
    np.maximum.at(spans, tails, np.abs(across[heads] - across[tails]))
    np.maximum.at(fans, rows[heads], spans[tails])
    stems = np.where(words > 0, words + 13, 8)
    tops = np.cumsum(heights + stems + np.clip(fans / 6, 15, 60)) - heights
    places = across - 1j * (tops[rows] + sizes.imag / 2)
    routes = []
    for tail, head in zip(tails, heads, strict=True):
        row = rows[head]
        start, end = places[tail] - 0.5j * sizes[tail].imag, places[head] + 0.5j * sizes[head].imag
        reach = sizes[tail].real * 0.3  # lines leave apart, so that arrows back to the parent show
        start += reach * (across[head] - across[tail]) / max(spans[tail], reach)
        knee, below = end + 1j * stems[row], tops[row - 1] + heights[row - 1]
        middle = (knee.imag - below) / 2
        samples = curve(start, complex(start.real, middle), complex(end.real, middle), knee)
        routes.append(Route(samples, end + 1j * (10 + words[row] / 2), end))
    if down:
        return Routing(places, routes)
    return Routing(
        _aside(places), [Route(_aside(r.samples), _aside(r.label), _aside(r.end)) for r in routes]
    )


def _aside(places: Any) -> Any:
    return -1j * np.conj(places)
