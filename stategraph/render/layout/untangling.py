"""Fewer crossings in a small layout, by moving one node at a time to a better place."""

import numpy as np

from stategraph.render.geometry import Floats, Places, cross, crossings, noise
from stategraph.space.links import Ints

_ROUNDS = 14
_TRIES = 120


def untangled(places: Places, tails: Ints, heads: Ints) -> list[Places]:
    """Layouts with clearly fewer crossings, best first. A line is about 1 long."""
    not_loop = tails != heads
    tails = tails[not_loop]
    heads = heads[not_loop]
    before = crossings(places, tails, heads)
    if not before:
        return []
    random = np.random.default_rng(0)

    def settled(moved: Places) -> Places:
        for reach in np.geomspace(2, 0.15, _ROUNDS):
            for node in range(len(moved)):
                tries = moved[node] + reach * noise(random, _TRIES)
                tries[0] = moved[node]  # it may stay
                moved[node] = tries[np.argmin(_clutter(moved, tails, heads, node, tries))]
        return moved

    def clutter(moved: Places) -> float:
        return sum(_clutter(moved, tails, heads, n, moved[[n]])[0] for n in range(len(moved)))

    # One node at a time cannot turn a part inside out, so small graphs start afresh too.
    shakes = np.linspace(0, 2, np.clip(5000 // len(tails) ** 2, 1, 8))
    tries = (settled(places + shake * noise(random, len(places))) for shake in shakes)
    return [t for t in sorted(tries, key=clutter) if crossings(t, tails, heads) < 0.85 * before]


def _grazing(point: Places, a: Places, b: Places) -> Floats:
    """From 0 for a point well clear of the segment ab, to 1 for one on it."""
    along = ((point - a) / (b - a + 1e-9)).real.clip(0, 1)
    return np.asarray((1 - np.abs(a + along * (b - a) - point) / 0.5).clip(0) ** 2)


def _clutter(places: Places, tails: Ints, heads: Ints, node: int, tries: Places) -> Floats:
    """How bad each place would be for a node."""
    own = (tails == node) | (heads == node)
    neighbours = tails[own] + heads[own] - node
    others = np.delete(np.arange(len(places)), node)
    a, b = places[tails[~own]], places[heads[~own]]
    # The three axes are the place that is tried, the node's own lines, and other nodes or lines.
    here = tries[:, None, None]
    ends = places[neighbours][:, None]

    def total(terms: Floats) -> Floats:
        return np.asarray(terms.sum(axis=(1, 2)))

    crossed = total(cross(here, ends, a, b))
    passed = total(_grazing(places[others], here, ends) * (others != neighbours[:, None]))
    on_other_lines = total(_grazing(here, a, b))
    crowded = total((1 - np.abs(here - places[others])).clip(0) ** 2)
    stretched = total((np.abs(here - ends) - 1) ** 2)
    clutter = crossed + 5 * passed + 5 * on_other_lines + 12 * crowded + 0.25 * stretched
    return np.asarray(clutter)
