"""Reasons that are weighted sums of cells: constant, or constant modulo a small number."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from stategraph.analysis.explanation.cells import Column
from stategraph.analysis.explanation.kernels import (
    MOST_COLUMNS,
    MOST_VALUE,
    kernel,
    reduced,
    simplest,
)
from stategraph.analysis.explanation.phrases import residue, sentence
from stategraph.model.text import brief
from stategraph.space.links import Ints, Mask

MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16)
"""Prime powers are enough: a sum that is constant modulo 6 is so modulo 2 and modulo 3."""

_CHUNK = 1 << 13
_MOST_CHOICES = 16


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
    if not 1 < len(terms) <= MOST_COLUMNS:
        return
    for modulus in moduli:
        start = np.array([term.numbers[term.cell.codes[0]] for term in terms])
        goal = None
        if terms[0].cell.goal is not None:
            goal = np.array([term.numbers[term.cell.goal] for term in terms])
        useful = partial(_useful, None if goal is None else goal - start, modulus)
        weights = kernel(_differences(terms, start), len(terms), modulus, useful)
        for row in simplest(weights, modulus, useful, 4):
            if np.count_nonzero(row) > 1:  # one term alone is a matter for `values`
                fact = f"{_formula(row, terms)} is always {residue(int(row @ start), modulus)}"
                yield sentence(fact, None if goal is None else residue(int(row @ goal), modulus))
        if goal is None and modulus == 0:
            # An exact sum holds modulo anything. Without the term that it fixes, it is not found
            # again.
            alone = (np.count_nonzero(weights, axis=0) == 1) & (abs(weights) == 1)
            fixed = {np.flatnonzero(row)[-1] for row in alone if row.any()}
            terms = [term for place, term in enumerate(terms) if place not in fixed]


def _useful(difference: Ints | None, modulus: int, weights: Ints) -> Mask:
    if difference is not None:
        return np.asarray(reduced(weights @ difference, modulus) != 0)
    if modulus == 0:
        return np.asarray(weights.any(axis=1))
    return np.asarray((np.gcd(weights, modulus) == 1).any(axis=1))  # else a smaller one shows it


def _terms(cell: Column) -> Iterator[_Term]:
    if len(cell.seen) == 1:
        return
    if cell.whole:
        if max(map(abs, cell.values)) < MOST_VALUE:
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
    parts = (
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight)} * '}{term.name}"
        for weight, term in zip(weights.tolist(), terms, strict=True)
        if weight
    )
    return " ".join(parts).removeprefix("+ ")
