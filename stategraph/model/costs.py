"""Costs: exact for `int` and `Fraction`, and within one tolerance for floats."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import TypeAlias

from stategraph.errors import ModelError
from stategraph.model.text import brief

Cost: TypeAlias = int | float | Fraction

TOLERANCE = 1e-9
"""Two costs, one of them a float, are equal if they differ by this share of the larger."""
ROUNDING = 1e-15
"""The share of a sum of floats that a few additions can lose."""


def as_number(value: object) -> Cost | None:
    """The value as an `int`, `float` or `Fraction`; `None` if it is no number, or is NaN."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return Fraction(value)
    if isinstance(value, (Real, Decimal)) and not math.isnan(value):
        return float(value)
    return None


def check_cost(value: object, what: str | Callable[[], str]) -> Cost:
    """The value as a cost, or a `ModelError` that begins with `what`, or with what that gives."""
    cost = as_number(value)
    if cost is None or cost < 0 or cost == math.inf:
        what = what if isinstance(what, str) else what()
        raise ModelError(f"{what} is {brief(value)}; a cost must be a finite number, 0 or more")
    return cost


def cheaper(a: Cost, b: Cost, move: Cost | None = None) -> bool:
    """Whether `a` is less than `b` by more than rounding.

    A choice between two ways to a state is made again at every state along a path. For that, pass
    the cost of the last `move` in `b`: the tolerance is then a share of that move alone, so the
    shares add up to no more than the tolerance of the whole path.

    >>> cheaper(0.15 + 0.15, 0.1 + 0.2), cheaper(1e12, 1e12 + 1), cheaper(1e12, 1e12 + 1, move=3)
    (False, False, True)
    """
    if a >= b:
        return False
    if type(a) is not float and type(b) is not float:
        return True
    if move is None:
        return not math.isclose(a, b, rel_tol=TOLERANCE)
    return not math.isclose(a, b, rel_tol=ROUNDING, abs_tol=TOLERANCE * move)


def cost_text(cost: Cost) -> str:
    """A cost without the noise of floating point: 0.1 + 0.2 reads 0.3."""
    return f"{cost:.12g}" if isinstance(cost, float) else str(cost)
