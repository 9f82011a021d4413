"""Costs: exact for `int` and `Fraction`, and within one tolerance for floats."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import TypeAlias

from stategraph.errors import ModelError
from stategraph.model.text import brief

Cost: TypeAlias = int | float | Fraction

TOLERANCE = 1e-9
"""Two costs, one of them a float, are equal if they differ by this share of the larger."""


def as_number(value: object) -> Cost | None:
    """The value as an `int`, `float` or `Fraction`; `None` if it is no number, or is NaN."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite()):
        return Fraction(value)
    if isinstance(value, (Real, Decimal)) and not math.isnan(value):
        return float(value)
    return None


def check_cost(value: object, what: str) -> Cost:
    """The value as a cost, or a `ModelError` that begins with `what`."""
    cost = as_number(value)
    if cost is None or cost < 0 or cost == math.inf:
        raise ModelError(f"{what} is {brief(value)}; a cost must be a finite number, 0 or more")
    return cost


def cheaper(a: Cost, b: Cost) -> bool:
    """Whether `a` is less than `b` by more than rounding.

    >>> cheaper(0.15 + 0.15, 0.1 + 0.2)
    False
    """
    if a >= b:
        return False
    if type(a) is float or type(b) is float:
        return not math.isclose(a, b, rel_tol=TOLERANCE)
    return True


def cost_text(cost: Cost) -> str:
    """A cost without the noise of floating point: 0.1 + 0.2 reads 0.3."""
    return f"{cost:.12g}" if isinstance(cost, float) else str(cost)
