"""Plane geometry on arrays.

A place is a complex number, ``x + y * 1j``, with y pointing up. So is a size: its real part is
the width, and its imaginary part the height. Then ``abs`` is a distance, ``* 1j`` is a quarter
turn to the left, and ``size + 4 + 4j`` is 4 larger each way. A box's place is that of its middle.
Lengths are in points.
"""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stategraph.space.links import Ints, Mask

Floats: TypeAlias = NDArray[Any]
Places: TypeAlias = NDArray[Any]
Sizes: TypeAlias = NDArray[Any]
Bounds: TypeAlias = tuple[complex, complex]
"""The lower left and the upper right corner of a rectangle."""

PAGE = 1.4
"""The best ratio of a picture's width to its height."""
HEADINGS = {"down": -1j, "right": 1 + 0j, "up": 1j, "left": -1 + 0j}
_TIMES = np.linspace(0, 1, 161)


def bounds_of(places: Places) -> Bounds:
    x = places.real
    y = places.imag
    return complex(x.min(), y.min()), complex(x.max(), y.max())


def extent(places: Places, sizes: Sizes) -> complex:
    """The size of the rectangle around some boxes."""
    low, high = bounds_of(np.concatenate([places - sizes / 2, places + sizes / 2]))
    return high - low


def transposed(places: Any) -> Any:
    """A place, or an array of them, mirrored so that down becomes right, and right down."""
    return -1j * np.conj(places)


def heading(places: Any, direction: str | None) -> Any:
    """A place, or an array of them, mirrored so that down becomes this direction."""
    if direction in ("up", "left"):
        places = np.conj(places)
    return transposed(places) if is_sideways(direction) else places


def is_sideways(direction: str | None) -> bool:
    return direction in ("right", "left")


def overlap(places: Places, sizes: Sizes, others: Places, other_sizes: Sizes) -> Mask:
    """For each box and each other box, whether they overlap."""
    apart = places[:, None] - others
    reach = (sizes[:, None] + other_sizes) / 2
    return np.asarray((np.abs(apart.real) < reach.real) & (np.abs(apart.imag) < reach.imag))


def inside(points: Places, places: Places, sizes: Sizes) -> Mask:
    """For each point and each box, whether the point is in the box."""
    return overlap(points, np.zeros(len(points)), places, sizes)


def nearest_gaps(places: Places, norm: float = 2) -> Floats:
    """How far each place is from the nearest other."""
    from scipy.spatial import KDTree

    pairs = np.column_stack([places.real, places.imag])
    # The nearest of all is the place itself.
    return np.asarray(KDTree(pairs).query(pairs, k=2, p=norm)[0][:, 1])


def curve(*controls: complex) -> Places:
    """Samples of a Bézier curve, by De Casteljau's algorithm."""
    points = [np.full(len(_TIMES), control, complex) for control in controls]
    while len(points) > 1:
        points = [a + (b - a) * _TIMES for a, b in pairwise(points)]
    return points[0]


def normals(samples: Places) -> Places:
    """At each sample of a curve, the direction to its left."""
    along = np.gradient(samples)
    return np.asarray(1j * along / np.abs(along).clip(1e-9))


def cross(a: Places, b: Places, c: Places, d: Places) -> Mask:
    """Whether the segments ab and cd cross. Those that share an end do not."""

    def separates(p: Places, q: Places, r: Places, s: Places) -> Mask:
        # The sign of a cross product tells on which side of the line pq a point lies.
        way = (q - p).conj()
        return np.asarray((way * (r - p)).imag * (way * (s - p)).imag < -1e-9)

    return separates(a, b, c, d) & separates(c, d, a, b)


def crossings(places: Places, tails: Ints, heads: Ints) -> int:
    """Twice the number of crossings among straight lines."""
    a, b = places[tails], places[heads]
    return int(cross(a[:, None], b[:, None], a, b).sum())


def noise(random: "np.random.Generator", count: int) -> Places:
    """So many random places around 0."""
    return random.normal(size=(count, 2)) @ [1, 1j]
