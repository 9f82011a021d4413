"""Boxes in the cells of a grid, with neighbours close: the layout that wastes the least room."""

import math
from collections.abc import Iterator

import numpy as np

from stategraph.render.labels.moves import Room
from stategraph.render.layout.routes import Routing, routed
from stategraph.render.layout.untangling import crossings
from stategraph.space.links import Ints

MOST = 64
"""The most nodes. The time grows with their square."""
_SWEEPS = 70
_TRIES = 6


def gridded(
    sizes: Ints, tails: Ints, heads: Ints, room: Room, corner: float, top: int, shape: complex
) -> Iterator[Routing]:
    """Layouts in so many columns and rows, the best first, each with the least gaps that do."""
    random = np.random.default_rng(0)
    ends = (tails, heads)
    tries = [_annealed(len(sizes), *ends, shape, random) for _ in range(_TRIES)]
    tries.sort(
        key=lambda cells: _price(cells[tails] - cells[heads]).sum() + crossings(cells, *ends)
    )
    for cells in tries[:3]:
        cells = _from_top_left(cells, top)
        gap = least_gap(room, cells[tails] - cells[heads])
        for more in (0, 8, 18, 32, 50):
            places = _middles(cells.real, sizes.real + gap.real + more)
            places = places - 1j * _middles(-cells.imag, sizes.imag + gap.imag + more)
            routing = routed(places, sizes, *ends, room, corner)
            if routing and not any(route.hides for route in routing.routes):
                yield routing
                break


def _middles(lanes: Ints, sizes: Ints) -> Ints:
    """The middle of each node's column or row, which is as broad as its largest node."""
    lanes, breadths = lanes.astype(int), np.zeros(int(lanes.max()) + 1)
    np.maximum.at(breadths, lanes, sizes)
    return np.asarray((breadths.cumsum() - breadths / 2)[lanes])


def least_gap(room: Room, spans: Ints) -> complex:
    """Between columns and between rows, for the labels and heads of lines with these spans."""
    across = room.level.real[spans.real != 0].max(initial=0)
    down = room.upright.imag[spans.imag != 0].max(initial=0)
    return complex(across + 26, down + 26)


def _price(spans: Ints) -> Ints:
    """That of a line. One that passes the middle of another cell may have to bend round a box."""
    x, y = np.abs(spans.real).astype(int), np.abs(spans.imag).astype(int)
    return np.asarray(np.abs(spans) ** 2 + 2 * (np.gcd(x, y) > 1) + (x + y > 2))


def _annealed(
    size: int, tails: Ints, heads: Ints, shape: complex, random: "np.random.Generator"
) -> Ints:
    """Each node's cell. In turn, each swaps with a cell that is picked by what the swap gains."""
    row, column = np.divmod(np.arange(int(shape.real * shape.imag)), int(shape.real))
    cells = column - 1j * row
    prices = _price(cells[:, None] - cells)
    count = len(cells)
    joined = np.zeros((count, count))  # the empty cells hold nodes that have no lines
    joined[tails, heads] = joined[heads, tails] = tails != heads
    at = random.permutation(count)
    every = np.arange(count)
    for heat in np.geomspace(1 + math.sqrt(size), 0.15, _SWEEPS):
        costs = joined @ prices[at]  # of each node, if it were in each cell
        for node, luck in enumerate(heat * random.gumbel(size=(size, count))):
            here = at[node]
            change = costs[node, at] + costs[:, here] - costs[every, at]
            other = int(np.argmin(change + 2 * joined[node] * prices[here, at] - luck))
            if other != node:
                costs += np.outer(joined[node] - joined[other], prices[at[other]] - prices[here])
                at[[node, other]] = at[[other, node]]
    return np.asarray(cells[at[:size]])


def _from_top_left(cells: Ints, top: int) -> Ints:
    """Without empty rows and columns, and flipped to bring the node `top` near that corner."""
    x, y = (np.unique(part, return_inverse=True)[1] for part in (cells.real, cells.imag))
    x, y = (part.max() - part if 2 * part[top] > part.max() else part for part in (x, y))
    return np.asarray(x - 1j * y)
