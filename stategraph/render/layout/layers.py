"""Layouts by depth: rows, rings and tidy trees."""

import math
from collections.abc import Sequence

import numpy as np

from stategraph.render.layout.folding import PAGE
from stategraph.space.links import Ints


def row_order(rows: Ints, tails: Ints, heads: Ints) -> Ints:
    """Each node's place in its row, from 0 to 1, near the mean of its neighbours' places."""
    size = len(rows)
    counts = np.bincount(rows)
    before = (np.cumsum(counts) - counts)[rows]

    def spread(keys: Ints) -> Ints:
        rank = np.empty(size)
        rank[np.lexsort((keys, rows))] = np.arange(size)
        return np.asarray((rank - before + 0.5) / counts[rows])

    a, b = np.concatenate([tails, heads]), np.concatenate([heads, tails])
    degrees = np.bincount(a, minlength=size)
    best = places = spread(np.arange(size))
    for _ in range(40 if size < 30_000 else 10):
        keys = places
        for _ in range(4):
            keys = (np.bincount(a, keys[b], size) + keys) / (degrees + 1)
        places = spread(keys.round(9))
        if np.abs(places[a] - places[b]).sum() < np.abs(best[a] - best[b]).sum() - 1e-9:
            best = places
    return best


def level_lines_are_clear(rows: Ints, tails: Ints, heads: Ints) -> bool:
    """Whether each line within a row joins neighbours, and no loop or other line is in its way."""
    place = row_order(rows, tails, heads)
    level = rows[tails] == rows[heads]
    for line in np.flatnonzero(level & (tails != heads)):
        ends = [tails[line], heads[line]]
        row = rows[tails[line]]
        low, high = sorted(place[ends])
        above = (rows[tails] < row) & (rows[heads] == row)
        left, right = (place[tails[above & (place[heads] == end)]] for end in (low, high))
        if (
            ((rows == row) & (low < place) & (place < high)).any()
            or ((rows[tails] == row) & (tails == heads)).any()
            or ((rows[tails] < row) & (row < rows[heads])).any()
            or max(len(left), len(right)) > 1
            or left.max(initial=0) > right.min(initial=1)
        ):
            return False
    return True


def bands(rows: Ints, order: Ints) -> Ints:
    """Points in rows, at least 1 apart. A crowded row becomes a band of several lines."""
    counts = np.bincount(rows)
    most = min(counts.max(), max(130, math.sqrt(2.5 * PAGE * len(rows))))
    widths = most * np.sqrt(counts / counts.max())
    lines = np.ceil(counts / np.maximum(widths, 1) - 1e-9).clip(1).astype(int)
    gap = max(1.5, (most / PAGE - (lines - 1).sum()) / max(len(counts) - 1, 1))
    tops = np.cumsum(lines - 1 + gap) - (lines - 1)
    line = (order * counts[rows]).astype(int) % lines[rows]
    return np.asarray((order - 0.5) * widths[rows] - 1j * (tops[rows] + line))


def parents_of(rows: Ints, tails: Ints, heads: Ints) -> Ints:
    """For each node its first neighbour in the row above, or -1."""
    parents = np.full(len(rows), -1)
    down = np.flatnonzero(rows[tails] + 1 == rows[heads])
    children, first = np.unique(heads[down], return_index=True)
    parents[children] = tails[down[first]]
    return parents


def rings(rows: Ints, parents: Ints, ranks: Ints) -> Ints:
    """A ring for each row, on which a node gets a wedge in proportion to the leaves below it.

    Children go round in the order of their `ranks`.
    """
    order = np.lexsort((ranks, rows)).tolist()
    above = parents.tolist()
    leaves = [0] * (len(rows) + 1)  # the last stands for -1, the parent of the roots
    for node in reversed(order):
        leaves[node] = leaves[node] or 1
        leaves[above[node]] += leaves[node]
    free = [0] * len(leaves)
    middles = np.zeros(len(rows))
    for node in order:
        free[node] = free[above[node]]
        free[above[node]] += leaves[node]
        middles[node] = free[node] + leaves[node] / 2
    radii = rows + (np.count_nonzero(rows == 0) > 1)
    return np.asarray(radii * -np.exp(-2j * np.pi * middles / leaves[-1]))


def tidy(rows: Ints, tails: Ints, heads: Ints, breadths: Sequence[float]) -> Ints:
    """Places across a tree: children in order, each parent centred, subtrees as close as they go.

    A subtree is known by its outline: a left and a right edge for each row, deepest first, and
    a shift that applies to them all. Joining two costs only the height of the shorter.
    """
    children: list[list[int]] = [[] for _ in rows]
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        children[tail].append(head)
    # The roots of a row stand side by side, as the children of a node that takes no room.
    roots = np.setdiff1d(np.arange(len(rows)), heads)
    children += [roots[rows[roots] == row].tolist() for row in np.unique(rows[roots])]
    order = [*range(len(rows), len(children)), *np.argsort(rows, kind="stable").tolist()]
    breadths = [*breadths, *[0] * (len(children) - len(rows))]
    outlines: dict[int, tuple[list[list[float]], float]] = {}
    across = [0.0] * len(children)
    for node in reversed(order):
        edges, shift = outlines.pop(children[node][0]) if children[node] else ([], 0.0)
        for child in children[node][1:]:
            other, moved = outlines.pop(child)
            shared = list(zip(reversed(edges), reversed(other), strict=False))
            across[child] = max(left[1] + shift - right[0] - moved for left, right in shared)
            moved += across[child]
            for left, right in shared:
                left[1], right[0] = right[1] + moved - shift, left[0] + shift - moved
            if len(other) > len(edges):
                edges = other
                shift = moved
        middle = across[children[node][-1]] / 2 if children[node] else 0
        for child in children[node]:
            across[child] -= middle
        shift -= middle
        edges.append([-breadths[node] / 2 - shift, breadths[node] / 2 - shift])
        outlines[node] = edges, shift
    for node in order:
        for child in children[node]:
            across[child] += across[node]
    return np.array(across[: len(rows)])
