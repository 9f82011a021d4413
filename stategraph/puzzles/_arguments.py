"""Checks on the puzzles' arguments, which may have been typed on a command line."""

import re
from collections.abc import Iterable
from numbers import Integral

from stategraph.errors import OptionError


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
