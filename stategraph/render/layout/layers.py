"""Layouts by depth: rows, rings and tidy trees."""

import math
from collections.abc import Sequence

import numpy as np

from stategraph.render.geometry import PAGE, Floats, Places
from stategraph.space.links import Ints


def row_order(rows: Ints, tails: Ints, heads: Ints) -> Floats:
    """Each node's place in its row, from 0 to 1, by the barycentre heuristic.

    Each round moves every node towards the mean of its neighbours, and sorts the rows by that. The
    order with the shortest lines wins.
    """
    size = len(rows)
    counts = np.bincount(rows)
    in_rows_above = (np.cumsum(counts) - counts)[rows]

    def evenly_spaced(keys: Floats) -> Floats:
        rank = np.empty(size)
        rank[np.lexsort((keys, rows))] = np.arange(size)
        return (rank - in_rows_above + 0.5) / counts[rows]

    nodes = np.concatenate([tails, heads])
    neighbours = np.concatenate([heads, tails])
    degrees = np.bincount(nodes, minlength=size)

    def length(places: Floats) -> float:
        return float(np.abs(places[nodes] - places[neighbours]).sum())

    best = places = evenly_spaced(np.arange(size))
    for _ in range(40 if size < 30_000 else 10):
        for _ in range(4):
            places = (np.bincount(nodes, places[neighbours], size) + places) / (degrees + 1)
        places = evenly_spaced(places.round(9))  # so that rounding errors break no ties
        if length(places) < length(best) - 1e-9:
            best = places
    return best


def rows_are_clear(rows: Ints, tails: Ints, heads: Ints) -> bool:
    """Whether each line within a row joins neighbours, and no loop or other line is in its way."""
    place = row_order(rows, tails, heads)
    level = rows[tails] == rows[heads]
    for line in np.flatnonzero(level & (tails != heads)):
        row = rows[tails[line]]
        low, high = sorted([place[tails[line]], place[heads[line]]])
        skips_a_node = ((rows == row) & (low < place) & (place < high)).any()
        row_has_loop = ((rows[tails] == row) & (tails == heads)).any()
        row_is_passed = ((rows[tails] < row) & (row < rows[heads])).any()
        if skips_a_node or row_has_loop or row_is_passed:
            return False
        # The label is above the line, where each end may have one parent, and those must not cross.
        from_above = (rows[tails] < row) & (rows[heads] == row)
        left, right = (place[tails[from_above & (place[heads] == end)]] for end in (low, high))
        if max(len(left), len(right)) > 1 or left.max(initial=0) > right.min(initial=1):
            return False
    return True


def bands(rows: Ints, order: Floats) -> Places:
    """Points in rows, at least 1 apart. A crowded row becomes a band of several lines."""
    counts = np.bincount(rows)
    most = min(counts.max(), max(130, math.sqrt(2.5 * PAGE * len(rows))))
    widths = most * np.sqrt(counts / counts.max())  # a fuller row is both wider and thicker
    lines = np.ceil(counts / np.maximum(widths, 1) - 1e-9).clip(1).astype(int)
    # The gaps between the bands bring the whole to the shape of a page.
    gap = max(1.5, (most / PAGE - (lines - 1).sum()) / max(len(counts) - 1, 1))
    tops = np.cumsum(lines - 1 + gap) - (lines - 1)
    line = (order * counts[rows]).astype(int) % lines[rows]  # neighbours take the lines in turn
    return np.asarray((order - 0.5) * widths[rows] - 1j * (tops[rows] + line))


def _parents(rows: Ints, tails: Ints, heads: Ints) -> Ints:
    """For each node its first neighbour in the row above, or -1."""
    parents = np.full(len(rows), -1)
    down = np.flatnonzero(rows[tails] + 1 == rows[heads])
    children, first = np.unique(heads[down], return_index=True)
    parents[children] = tails[down[first]]
    return parents


def rings(rows: Ints, tails: Ints, heads: Ints, ranks: Floats) -> Places:
    """A ring for each row, on which a node gets a wedge in proportion to the leaves below it.

    Children go round in the order of their `ranks`.
    """
    order = np.lexsort((ranks, rows)).tolist()
    above = _parents(rows, tails, heads).tolist()
    leaves = [0] * (len(rows) + 1)  # the last stands for -1, the parent of the roots
    for node in reversed(order):
        leaves[node] = leaves[node] or 1
        leaves[above[node]] += leaves[node]
    free = [0] * len(leaves)  # where the next child's wedge begins, counted in leaves
    middles = np.zeros(len(rows))
    for node in order:
        free[node] = free[above[node]]
        free[above[node]] += leaves[node]
        middles[node] = free[node] + leaves[node] / 2
    radii = rows + (np.count_nonzero(rows == 0) > 1)  # several roots need a ring too
    return np.asarray(radii * -np.exp(-2j * np.pi * middles / leaves[-1]))


def tidy(rows: Ints, tails: Ints, heads: Ints, breadths: Sequence[float]) -> Floats:
    """Places across a tree: children in order, each parent centred, subtrees as close as they go.

    This is Reingold and Tilford's method. From the leaves up, each child's subtree is pushed
    against those of its elder siblings. A subtree is known by its contour: a left and a right edge
    for each row, deepest first, and a shift that applies to them all. So joining two costs only the
    height of the shorter.
    """
    children: list[list[int]] = [[] for _ in rows]
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        children[tail].append(head)
    # The roots of a row stand side by side, as the children of a node that takes no room.
    roots = np.setdiff1d(np.arange(len(rows)), heads)
    children += [roots[rows[roots] == row].tolist() for row in np.unique(rows[roots])]
    order = [*range(len(rows), len(children)), *np.argsort(rows, kind="stable").tolist()]
    breadths = [*breadths, *[0] * (len(children) - len(rows))]
    contours: dict[int, tuple[list[list[float]], float]] = {}
    x = [0.0] * len(children)  # at first, from the node's parent
    for node in reversed(order):
        edges, shift = contours.pop(children[node][0]) if children[node] else ([], 0.0)
        for child in children[node][1:]:
            child_edges, child_shift = contours.pop(child)
            shared = list(zip(reversed(edges), reversed(child_edges), strict=False))
            x[child] = max(old[1] + shift - new[0] - child_shift for old, new in shared)
            child_shift += x[child]
            # In the rows that they share, both become the joint contour. The deeper one is kept.
            for old, new in shared:
                old[1] = new[1] + child_shift - shift
                new[0] = old[0] + shift - child_shift
            if len(child_edges) > len(edges):
                edges = child_edges
                shift = child_shift
        middle = x[children[node][-1]] / 2 if children[node] else 0
        for child in children[node]:
            x[child] -= middle
        shift -= middle
        edges.append([-breadths[node] / 2 - shift, breadths[node] / 2 - shift])
        contours[node] = edges, shift
    for node in order:
        for child in children[node]:
            x[child] += x[node]
    return np.array(x[: len(rows)])
