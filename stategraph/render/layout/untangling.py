"""Fewer crossings in a small layout, by moving one node at a time to a better place."""

import numpy as np

from stategraph.render.layout.stress import noise
from stategraph.space.links import Ints

_ROUNDS = 14
_TRIES = 120


def untangled(places: Ints, tails: Ints, heads: Ints) -> list[Ints]:
    """Layouts with clearly fewer crossings, best first. A line is about 1 long."""
    tails, heads = tails[tails != heads], heads[tails != heads]
    before = crossings(places, tails, heads)
    if not before:
        return []
    random = np.random.default_rng(0)

    def settled(moved: Ints) -> Ints:
        for reach in np.geomspace(2, 0.15, _ROUNDS):
            for node in range(len(moved)):
                tries = moved[node] + reach * noise(random, _TRIES)
                tries[0] = moved[node]
                moved[node] = tries[np.argmin(_clutter(moved, tails, heads, node, tries))]
        return moved

    def clutter(moved: Ints) -> float:
        return sum(_clutter(moved, tails, heads, n, moved[[n]])[0] for n in range(len(moved)))

    # One node at a time cannot turn a part inside out, so small graphs start afresh too.
    shakes = np.linspace(0, 2, np.clip(5000 // len(tails) ** 2, 1, 8))
    tries = (settled(places + shake * noise(random, len(places))) for shake in shakes)
    return [t for t in sorted(tries, key=clutter) if crossings(t, tails, heads) < 0.85 * before]


def crossings(places: Ints, tails: Ints, heads: Ints) -> int:
    a, b = places[tails], places[heads]
    return int(_cross(a[:, None], b[:, None], a, b).sum())


def _cross(a: Ints, b: Ints, c: Ints, d: Ints) -> Ints:
    """Whether the segments ab and cd cross. Those that share an end do not."""

    def parts(p: Ints, q: Ints, r: Ints, s: Ints) -> Ints:
        way = (q - p).conj()
        return np.asarray((way * (r - p)).imag * (way * (s - p)).imag < -1e-9)

    return np.asarray(parts(a, b, c, d) & parts(c, d, a, b))


def _grazing(point: Ints, a: Ints, b: Ints) -> Ints:
    """From 0 for a point well clear of the segment ab, to 1 for one on it."""
    along = ((point - a) / (b - a + 1e-9)).real.clip(0, 1)
    return np.asarray((1 - np.abs(a + along * (b - a) - point) / 0.5).clip(0) ** 2)


def _clutter(places: Ints, tails: Ints, heads: Ints, node: int, tries: Ints) -> Ints:
    """How bad each place would be for a node."""
    own = (tails == node) | (heads == node)
    neighbours = tails[own] + heads[own] - node
    others = np.delete(np.arange(len(places)), node)
    here = tries[:, None, None]
    ends = places[neighbours][:, None]
    a, b = places[tails[~own]], places[heads[~own]]
    passed = _grazing(places[others], here, ends) * (others != neighbours[:, None])
    cost = _cross(here, ends, a, b).sum(axis=(1, 2)) + 5 * passed.sum(axis=(1, 2))
    cost += 5 * _grazing(here, a, b).sum(axis=(1, 2))
    cost += 12 * ((1 - np.abs(here - places[others])).clip(0) ** 2).sum(axis=(1, 2))
    return np.asarray(cost + 0.25 * ((np.abs(here - ends) - 1) ** 2).sum(axis=(1, 2)))
