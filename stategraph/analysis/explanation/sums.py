"""Reasons that are weighted sums of cells: constant, or constant modulo a small number.

Subtract the start from each row of the table. The weights of a constant sum then give 0 on every
row, so they are the kernel (the null space) of that matrix. It is found by elimination over the
integers, and a few of its vectors are made short enough to print.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from stategraph.analysis.explanation.cells import Column
from stategraph.analysis.explanation.phrases import residue, sentence
from stategraph.model.text import brief
from stategraph.space.links import Ints, Mask

MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16)
"""Prime powers are enough: a sum that is constant modulo 6 is so modulo 2 and modulo 3."""

_CHUNK = 1 << 13
_MOST_CHOICES = 16
"""A cell that is no number gets a term for each of its values, if it has no more than this."""

# Within these, a weighted sum of differences is at most 2**53, so floats compute it exactly.
_MOST_TERMS = 2**9
_MOST_VALUE = 2**31
_MOST_WEIGHT = 2**12

_Useful = Callable[[Ints], Mask]
"""Marks the rows of weights that would make a reason."""


class _Term(NamedTuple):
    """A number in each row: a cell's own, or whether the cell holds a certain value."""

    name: str
    cell: Column
    numbers: Ints
    """By the cell's code."""


def weighted_sums(cells: list[Column], moduli: tuple[int, ...]) -> Iterator[str]:
    """Sums that every row shares. Against a goal state, only those that it does not share.

    Modulus 0 stands for an exact sum.
    """
    terms = [term for cell in cells for term in _terms(cell)]
    if not 1 < len(terms) <= _MOST_TERMS:
        return
    for modulus in moduli:
        start = np.array([term.numbers[term.cell.codes[0]] for term in terms])
        goal = None
        if terms[0].cell.goal is not None:
            goal = np.array([term.numbers[term.cell.goal] for term in terms])
        useful = partial(_useful, start, goal, modulus)
        weights = kernel(_differences(terms, start), len(terms), modulus, useful)
        for row in _simplest(weights, modulus, useful):
            if np.count_nonzero(row) > 1:  # one term alone is a matter for `values`
                fact = f"{_formula(row, terms)} is always {residue(int(row @ start), modulus)}"
                yield sentence(fact, None if goal is None else residue(int(row @ goal), modulus))
        if goal is None and modulus == 0:
            # An exact sum holds modulo anything. Without the term that it fixes, it is not found
            # again.
            alone = (np.count_nonzero(weights, axis=0) == 1) & (abs(weights) == 1)
            fixed = {np.flatnonzero(row)[-1] for row in alone if row.any()}
            terms = [term for place, term in enumerate(terms) if place not in fixed]


def _useful(start: Ints, goal: Ints | None, modulus: int, weights: Ints) -> Mask:
    if goal is not None:
        return np.asarray(_reduced(weights @ (goal - start), modulus) != 0)
    if modulus == 0:
        return np.asarray(weights.any(axis=1))
    # If all the weights share a factor with the modulus, a smaller modulus shows the same sum.
    return np.asarray((np.gcd(weights, modulus) == 1).any(axis=1))


def _terms(cell: Column) -> Iterator[_Term]:
    if cell.is_constant:
        return
    if cell.is_integral:
        if max(map(abs, cell.values)) < _MOST_VALUE:
            yield _Term(cell.name, cell, np.array(list(map(int, cell.values))))
    # With a term for nearly every row, any sum would fit.
    elif len(cell.seen) <= min(_MOST_CHOICES, max(len(cell.codes) // 2, 2)):
        start = cell.values[cell.codes[0]]
        for value in sorted(set(cell.seen) - {start}, key=brief):
            holds = np.array([int(other == value) for other in cell.values])
            yield _Term(f"({cell.name} == {brief(value)})", cell, holds)


def _differences(terms: list[_Term], start: Ints) -> Iterator[Ints]:
    """The rows less the start's, in blocks. Early rows differ little, which keeps weights small."""
    tables = [
        (term.numbers - first).astype(float) for term, first in zip(terms, start, strict=True)
    ]
    for at in range(0, len(terms[0].cell.codes), _CHUNK):
        codes = (term.cell.codes[at : at + _CHUNK] for term in terms)
        yield np.array(list(map(np.take, tables, codes))).T


def _formula(weights: Ints, terms: list[_Term]) -> str:
    parts = []
    for weight, term in zip(weights.tolist(), terms, strict=True):
        if weight:
            sign = "-" if weight < 0 else "+"
            factor = "" if abs(weight) == 1 else f"{abs(weight)} * "
            parts.append(f"{sign} {factor}{term.name}")
    return " ".join(parts).removeprefix("+ ")


# The kernel of a matrix of integers


def kernel(blocks: Iterable[Ints], size: int, modulus: int, useful: _Useful) -> Ints:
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
            # Eliminate with a few of the rows that some weights fail, and then test the rest again.
            block = block[_reduced(block @ weights.T, modulus).any(axis=1)]
            for row in block[:64]:
                weights = _passing(weights, _reduced(weights @ row, modulus), modulus)
    return weights


def _reduced(numbers: Ints, modulus: int) -> Ints:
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
        combined = _reduced(combined, modulus)
        return np.asarray(combined[combined.any(axis=1)])
    shared = np.gcd(sums, sums[pivot])
    own = abs(sums[pivot]) // shared
    other = np.sign(sums[pivot]) * sums // shared
    safe = np.maximum(own, abs(other)) < 2**40  # the products below must fit in 64 bits
    combined = own[safe, None] * weights[safe] - np.outer(other[safe], weights[pivot])
    combined = combined[combined.any(axis=1)]
    combined //= np.gcd.reduce(combined, axis=1, keepdims=True)
    return np.asarray(combined[abs(combined).max(axis=1) <= _MOST_WEIGHT])


def _simplest(weights: Ints, modulus: int, useful: _Useful) -> list[Ints]:
    """Up to four useful rows, each with its terms made few and small by adding the others."""
    weights = weights[np.argsort(_costs(weights), kind="stable")]
    factors = np.arange(1, modulus) if modulus else np.array([1, -1])
    units = np.array([factor for factor in factors if math.gcd(factor, modulus) == 1])
    found = []
    for place in np.flatnonzero(useful(weights))[:4]:
        steps = np.concatenate([factor * np.delete(weights, place, axis=0) for factor in factors])
        row = None  # hill climbing: scale the row or add another, for as long as that helps
        better = weights[place]
        while row is None or _costs(better) < _costs(row):
            row = better
            tried = _reduced(np.concatenate([np.outer(units, row), row + steps]), modulus)
            tried = tried[useful(tried)]
            better = tried[_costs(tried).argmin()]
        weights[place] = row
        found.append(_reduced(row * np.sign(row[row != 0][0]), modulus))
    return sorted(found, key=_costs)


def _costs(weights: Ints) -> Ints:
    """Orders rows by their number of terms, and then by the size of their weights."""
    return np.asarray((weights != 0).sum(axis=-1) * 2**32 + abs(weights).sum(axis=-1))
