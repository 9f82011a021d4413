"""Boxes in the cells of a grid, with neighbours close: the layout that wastes the least room.

Simulated annealing gives each node a cell, so that lines are short. A cell is a place with whole
coordinates. Then the columns and rows are moved apart until the lines can be routed.
"""

import math
from collections.abc import Iterator

import numpy as np

from stategraph.render.geometry import Floats, Places, crossings
from stategraph.render.labels.moves import LabelSizes
from stategraph.render.layout.routes import BoxGraph, Routing, routed

MOST_NODES = 64
"""The most nodes. The time grows with their square."""
_TEMPERATURES = 70
_TRIES = 6


def gridded(graph: BoxGraph, top: int, columns: int, rows: int) -> Iterator[Routing]:
    """Layouts with the node `top` near the top left, the best first."""
    sizes, tails, heads, *_ = graph

    def cost(cells: Places) -> float:
        return float(
            _line_costs(cells[tails] - cells[heads]).sum() + crossings(cells, tails, heads)
        )

    random = np.random.default_rng(0)
    tries = [_annealed(graph, columns, rows, random) for _ in range(_TRIES)]
    for cells in sorted(tries, key=cost)[:3]:
        cells = _compacted(cells.real, top) - 1j * _compacted(cells.imag, top)
        gap = least_gap(graph.labels, cells[tails] - cells[heads])
        for more in (0, 8, 18, 32, 50):
            x = _middles(cells.real, sizes.real + gap.real + more)
            y = _middles(-cells.imag, sizes.imag + gap.imag + more)
            routing = routed(graph, x - 1j * y)
            if routing and not routing.hides_a_line:
                yield routing
                break


def least_gap(labels: LabelSizes, spans: Places) -> complex:
    """Between columns and between rows, for the labels and heads of lines with these spans."""
    across = labels.horizontal.real[spans.real != 0].max(initial=0)
    down = labels.vertical.imag[spans.imag != 0].max(initial=0)
    return complex(across + 26, down + 26)


def _line_costs(spans: Places) -> Floats:
    x = np.abs(spans.real).astype(int)
    y = np.abs(spans.imag).astype(int)
    passes_a_cell = np.gcd(x, y) > 1  # through its middle, so it may have to bend round a box
    return np.asarray(np.abs(spans) ** 2 + 2 * passes_a_cell + (x + y > 2))


def _annealed(graph: BoxGraph, columns: int, rows: int, random: "np.random.Generator") -> Places:
    """Each node's cell. In turn, each node swaps with another, picked by what the swap gains."""
    size = len(graph.sizes)
    count = columns * rows
    every = np.arange(count)
    cells = every % columns - 1j * (every // columns)
    line_costs = _line_costs(cells[:, None] - cells)
    # The empty cells hold further nodes, which have no lines.
    joined = np.zeros((count, count))
    _, tails, heads, *_ = graph
    joined[tails, heads] = joined[heads, tails] = tails != heads
    at = random.permutation(count)
    for temperature in np.geomspace(1 + math.sqrt(size), 0.15, _TEMPERATURES):
        costs = joined @ line_costs[at]  # of each node, if it were in each cell
        # The least change less Gumbel noise is a sample from the Boltzmann distribution.
        for node, luck in enumerate(temperature * random.gumbel(size=(size, count))):
            here = at[node]
            change = costs[node, at] + costs[:, here] - costs[every, at]
            # That took a line between the two for one of no length, but a swap leaves it as it is.
            change += 2 * joined[node] * line_costs[here, at]
            other = int(np.argmin(change - luck))
            if other != node:
                moved = line_costs[at[other]] - line_costs[here]
                costs += np.outer(joined[node] - joined[other], moved)
                at[[node, other]] = at[[other, node]]
    return cells[at[:size]]


def _compacted(columns: Floats, top: int) -> Floats:
    """Each node's column, or row, with no empty ones, counted from the side nearer to `top`."""
    columns = np.unique(columns, return_inverse=True)[1]
    return columns.max() - columns if 2 * columns[top] > columns.max() else columns


def _middles(columns: Floats, widths: Floats) -> Floats:
    """The middle of each node's column, which is as wide as its widest node. Rows work alike."""
    columns = columns.astype(int)
    widest = np.zeros(columns.max() + 1)
    np.maximum.at(widest, columns, widths)
    return np.asarray((widest.cumsum() - widest / 2)[columns])
