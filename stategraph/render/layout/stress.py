"""The force layout: distances on the page follow distances in the graph.

This is sparse stress majorisation (Ortmann, Klimenta and Brandes, 2016), started from pivot
scaling. Each node keeps its distance from its neighbours and from some pivots, so the time is
linear where that of neato, which gives like pictures, is at least quadratic.
"""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from stategraph.render.geometry import PAGE, Floats, Places, noise
from stategraph.render.layout.folding import folded, turned
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PAIRS = 2_000_000  # of a node and a pivot, in each round


def force(size: int, tails: Ints, heads: Ints, top: int) -> Places:
    """Places in which a line is about 1 long, with the node `top` at the top or the left."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    apart = tails != heads
    ends = tails[apart].astype(np.int32), heads[apart].astype(np.int32)
    matrix = coo_array((np.ones(apart.sum()), ends), shape=(size, size))
    matrix = (matrix + matrix.T).tocsr()
    # With the nodes sorted by component, each component is a block of the matrix.
    count, component = connected_components(matrix, directed=False)
    order = np.argsort(component, kind="stable")
    matrix = matrix[order][:, order]
    stops = np.cumsum(np.bincount(component, minlength=count)).tolist()
    layouts = []
    known = {}  # equal components are laid out once
    for low, high in pairwise([0, *stops]):
        if high - low <= 2:
            layouts.append(np.arange(high - low) + 0j)
            continue
        part = matrix[low:high, low:high]
        first = int(np.argmax(order[low:high] == top))
        shape = first, part.indptr.tobytes(), part.indices.tobytes()
        if shape not in known:
            known[shape] = folded(turned(_connected(part, first, (high - low) / size), first))
        layouts.append(known[shape])
    places = np.zeros(size, complex)
    if size:
        places[order] = np.concatenate(_packed(layouts))
    return places


def crowding(places: Places, tails: Ints, heads: Ints) -> float:
    """About how many lines each line crosses, if they are spread evenly."""
    area = (np.ptp(places.real) + 1) * (np.ptp(places.imag) + 1)
    return float((np.abs(places[tails] - places[heads]) ** 2).sum() / area)


def _connected(matrix: "csr_array", first: int, share: float) -> Places:
    """The layout of one component, which has this `share` of all the nodes."""
    size = matrix.shape[0]
    count = int(min(size, max(24, share * _PAIRS / size), 300))
    pivots, distances = _pivots(matrix, first, count)
    weights = _weights(distances)
    random = np.random.default_rng(0)

    def relaxed(places: Places, rounds: int) -> Places:
        if size * count > _PAIRS:
            rounds //= 3
        return _relaxed(places, matrix, pivots, distances, weights, rounds)

    # A symmetric graph can fold flat along one axis, so another is tried too. Noise parts the
    # nodes that are alike in every distance.
    x, y, z = _axes(distances)
    starts = [x + 1j * y + noise(random, size) / 10, x + 1j * z + noise(random, size) / 10]
    if size <= 150 and share > 0.2:  # small graphs are read closely, and are cheap to try again
        starts += [noise(random, size) * distances.max() for _ in range(6)]
    tries = (relaxed(start, 100 if size <= 150 else 30) for start in starts)
    best = min(tries, key=lambda places: round(_stress(places, pivots, distances), 3))
    return relaxed(best, 90)


def _pivots(matrix: "csr_array", first: int, count: int) -> tuple[Ints, Floats]:
    """Nodes far from one another, and the distance from each to every node."""
    from scipy.sparse.csgraph import dijkstra

    if count == matrix.shape[0]:
        return np.arange(count), dijkstra(matrix, unweighted=True).astype(np.float32)
    pivots = [first]
    rows = []
    nearest = np.full(matrix.shape[0], np.inf)
    # Ties are broken at random, because the first of equals all lie in one part of the graph.
    ties = np.random.default_rng(0).random(len(nearest)) / 2
    for _ in range(count):
        rows.append(dijkstra(matrix, unweighted=True, indices=pivots[-1]).astype(np.float32))
        nearest = np.minimum(nearest, rows[-1])
        pivots.append(int(np.argmax(nearest + ties)))
    return np.array(pivots[:-1]), np.array(rows)


def _axes(distances: Floats) -> Floats:
    """Each node's place along the graph's three main axes, by pivot scaling."""
    squares = distances.astype(float) ** 2
    squares -= squares.mean(axis=0)  # double centring, as in classical scaling
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(squares @ squares.T)  # the largest three come last
    weights = np.maximum(values[:-4:-1, None], 1e-9 * values[-1]) ** 0.25
    axes = vectors[:, :-4:-1].T @ squares / weights
    return np.asarray(axes * distances.max() / (2 * np.abs(axes).max()))


def _weights(distances: Floats) -> Floats:
    """For each pivot and node, the weight of their distance.

    A pivot's region is the nodes that have no nearer pivot. It stands in for those of them that lie
    within half its distance from the node. A neighbour has no weight here, since its line counts.
    """
    region = distances.argmin(axis=0)
    away = distances.min(axis=0).astype(int)
    weights = np.zeros_like(distances)
    for pivot, row in enumerate(distances):
        within = np.cumsum(np.bincount(away[region == pivot]))
        represented = within[np.minimum(row // 2, len(within) - 1).astype(int)]
        np.divide(represented, row**2, out=weights[pivot], where=row > 1)
    return weights


def _relaxed(
    places: Places,
    matrix: "csr_array",
    pivots: Ints,
    distances: Floats,
    weights: Floats,
    rounds: int,
) -> Places:
    """Moves each node towards where its neighbours and the pivots would have it, many times."""
    size = len(places)
    degrees = np.diff(matrix.indptr)
    tails = np.repeat(np.arange(size), degrees)
    heads = matrix.indices
    total = weights.sum(axis=0) + degrees
    pulls = weights * distances
    speed = np.zeros(size, complex)
    for turn in range(rounds):
        # These arrays have an entry for each pivot and node, so they are of single precision.
        x = places.real.astype(np.float32)
        y = places.imag.astype(np.float32)
        dx = x - x[pivots, None]
        dy = y - y[pivots, None]
        push = pulls / (np.sqrt(dx * dx + dy * dy) + np.float32(1e-6)) - weights
        step = np.einsum("ij,ij->j", push, dx) + 1j * np.einsum("ij,ij->j", push, dy)
        # Each line pulls or pushes towards a length of 1.
        along = places[tails] - places[heads]
        step += np.add.reduceat(along / (np.abs(along) + 1e-9) - along, matrix.indptr[:-1])
        momentum = 0.85 if turn < 0.85 * rounds else 0  # none at the end, so that it settles
        speed = momentum * speed + 0.8 * step / total
        places = places + speed
    return places


def _stress(places: Places, pivots: Ints, distances: Floats) -> float:
    """How far the page's distances are from the graph's, at the best scale."""
    ratios = np.abs(places - places[pivots, None])[distances > 0] / distances[distances > 0]
    return float(1 - ratios.mean() ** 2 / (ratios**2).mean())


def _packed(pieces: list[Places]) -> list[Places]:
    """The components in rows, largest first, to about the shape of a page."""
    corners = [complex(piece.real.min(), piece.imag.max()) for piece in pieces]
    sizes = [(np.ptp(piece.real), np.ptp(piece.imag)) for piece in pieces]
    area = sum((width + 1) * (height + 1) for width, height in sizes)
    room = max(max(width for width, _ in sizes), math.sqrt(PAGE * area))
    x = y = row_height = 0.0
    placed = pieces.copy()
    for number in sorted(range(len(pieces)), key=lambda number: -len(pieces[number])):
        width, height = sizes[number]
        if x and x + width > room:
            x = 0
            y = y - row_height - 1
            row_height = 0
        placed[number] = pieces[number] - corners[number] + complex(x, y)
        x = x + width + 1
        row_height = max(row_height, height)
    return placed
