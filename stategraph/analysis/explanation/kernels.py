"""The weights under which a table's rows all have the same sum, exactly or modulo a number."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from stategraph.space.links import Ints, Mask

MOST_COLUMNS = 2**9
MOST_VALUE = 2**31
_MOST_WEIGHT = 2**12
"""Within these, a weighted sum of differences is at most 2**53, so floats compute it exactly."""


def kernel(blocks: Iterable[Ints], size: int, modulus: int, useful: Callable[[Ints], Mask]) -> Ints:
    """Rows of weights that give 0 on every row of `blocks`, and generate all others that do.

    `modulus` is a prime power, or 0 for exact sums, of which those with huge weights are lost.
    It starts from all weights and, for each row that some of them fail, keeps the combinations
    that pass. Those still pass all earlier rows. It gives up once no weights are `useful`.

    >>> kernel([np.array([[1.0, 1, -2], [1, -2, 1]])], 3, 0, lambda w: w.any(axis=1))
    array([[1, 1, 1]])
    """
    weights = np.eye(size, dtype=np.int64)
    for block in blocks:
        while len(block):
            if not useful(weights).any():
                return weights[:0]
            block = block[reduced(block @ weights.T, modulus).any(axis=1)]
            for row in block[:64]:
                weights = _passing(weights, reduced(weights @ row, modulus), modulus)
    return weights


def reduced(numbers: Ints, modulus: int) -> Ints:
    """As integers, and the nearest to 0 of their class."""
    whole = numbers.astype(np.int64)
    half = (modulus - 1) // 2
    return (whole + half) % modulus - half if modulus else whole


def _passing(weights: Ints, sums: Ints, modulus: int) -> Ints:
    """Generators for the combinations of `weights` whose sum is 0, by one step of elimination."""
    failing = np.flatnonzero(sums)
    if not len(failing):
        return weights
    common = np.gcd(sums[failing], modulus)
    pivot = failing[common.argmin()]
    if modulus:
        least = int(common.min())  # in a prime power, the least divisor divides the others
        factors = sums // least * pow(int(sums[pivot]) // least, -1, modulus)
        combined = weights - np.outer(factors, weights[pivot])
        combined[pivot] = weights[pivot] * (modulus // least)
        combined = reduced(combined, modulus)
        return np.asarray(combined[combined.any(axis=1)])
    shared = np.gcd(sums, sums[pivot])
    own = abs(sums[pivot]) // shared
    other = np.sign(sums[pivot]) * sums // shared
    safe = np.maximum(own, abs(other)) < 2**40
    combined = own[safe, None] * weights[safe] - np.outer(other[safe], weights[pivot])
    combined = combined[combined.any(axis=1)]
    combined //= np.gcd.reduce(combined, axis=1, keepdims=True)
    return np.asarray(combined[abs(combined).max(axis=1) <= _MOST_WEIGHT])


def simplest(weights: Ints, modulus: int, useful: Callable[[Ints], Mask], count: int) -> list[Ints]:
    """Up to `count` useful rows, each with its terms made few and small by adding the others."""
    weights = weights[np.argsort(_costs(weights), kind="stable")]
    factors = np.arange(1, modulus) if modulus else np.array([1, -1])
    units = np.array([factor for factor in factors if math.gcd(factor, modulus) == 1])
    found = []
    for place in np.flatnonzero(useful(weights))[:count]:
        steps = np.concatenate([factor * np.delete(weights, place, axis=0) for factor in factors])
        row = None
        better = weights[place]
        while row is None or _costs(better) < _costs(row):
            row = better
            tried = reduced(np.concatenate([np.outer(units, row), row + steps]), modulus)
            tried = tried[useful(tried)]
            better = tried[_costs(tried).argmin()]
        weights[place] = row
        found.append(reduced(row * np.sign(row[row != 0][0]), modulus))
    return sorted(found, key=_costs)


def _costs(weights: Ints) -> Ints:
    return np.asarray((weights != 0).sum(axis=-1) * 2**32 + abs(weights).sum(axis=-1))
