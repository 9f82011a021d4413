"""A perfect hash of the ways to put some pieces on distinct places: their lexicographic rank.

A piece's digit is its place among those that the earlier pieces left free, as in a Lehmer code. The
kernels compile these same functions.
"""

from collections.abc import MutableSequence, Sequence


def rank(where: Sequence[int], pieces: int, places: int) -> int:
    """The number of an arrangement, in which `where` has the place of each piece.

    >>> [rank(where, 2, 3) for where in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]]
    [0, 1, 2, 3, 4, 5]
    """
    number = 0
    for piece in range(pieces):
        number = number * (places - piece) + where[piece]
        for earlier in range(piece):
            number -= where[earlier] < where[piece]
    return number


def unrank(number: int, where: MutableSequence[int], pieces: int, places: int) -> None:
    """The inverse of `rank`, which writes to `where`."""
    for piece in range(pieces - 1, -1, -1):
        rest = number // (places - piece)
        where[piece] = number - rest * (places - piece)
        number = rest
        for later in range(piece + 1, pieces):
            where[later] += where[later] >= where[piece]
