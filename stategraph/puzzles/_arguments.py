"""Checks on the puzzles' arguments, which may have been typed on a command line."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from numbers import Integral

from stategraph.errors import OptionError
from stategraph.model.costs import Cost, as_number


def number(name: str, value: object) -> Cost:
    """A finite number. Text such as ``"1/5"`` or ``"0.2"`` gives a fraction."""
    if isinstance(value, str):
        with suppress(ValueError, ZeroDivisionError):
            return Fraction(value)
    found = None if isinstance(value, bool) else as_number(value)
    if found is None or abs(found) == math.inf:
        raise OptionError(f"{name} must be a finite number, not {value!r}")
    return found


def whole(name: str, value: object, least: int, most: int) -> int:
    """`value`, if it is a whole number in this range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= value <= most:  # type: ignore[operator]
        raise OptionError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return int(value)


def wholes(name: str, values: object, least: int, most: int) -> tuple[int, ...]:
    """One or more whole numbers, from a sequence or from text such as ``"4, 3"``."""
    if isinstance(values, str):
        words = re.findall(r"[^\s,]+", values)
        values = [int(word) if word.isdecimal() else word for word in words]
    items = list(values) if isinstance(values, Iterable) else [values]
    if not items:
        raise OptionError(f"{name} is empty; give at least one number")
    return tuple(whole(f"each of {name}", item, least, most) for item in items)
