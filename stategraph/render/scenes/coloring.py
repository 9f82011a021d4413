"""Values as colours, with what their legend needs."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from stategraph.model.costs import as_number
from stategraph.model.freezing import T
from stategraph.model.text import describe, literal
from stategraph.render.geometry import Floats
from stategraph.render.style import palette
from stategraph.render.style.text import short_value
from stategraph.render.style.themes import Theme
from stategraph.space.links import Ints, Mask

_STEPS = 32
_MOST_KINDS = 12


class Remarks(NamedTuple):
    """Some words on each node, which many nodes share."""

    texts: list[str]
    of_node: list[int]


@dataclass(frozen=True, eq=False)
class Coloring:
    title: str
    shades: Ints
    """For each node, a place in `colors`."""
    colors: tuple[str, ...]
    names: dict[int, str]
    """What the shades mean that are not on a scale."""
    scale: tuple[str, str] | None = None
    """The ends of the scale, which the shades before those in `names` span."""
    remarks: Callable[[], Remarks] | None = None
    """Tells more of each node than its shade's name does. Only the explorer has room for that."""
    is_literal: bool = False
    """The user named the colours themselves, so they need no legend."""
    values: Floats | None = None
    """On a scale, that of each node."""

    def color(self, node: int) -> str:
        return self.colors[int(self.shades[node])]

    @property
    def ramp(self) -> tuple[str, ...]:
        """The colours of the scale."""
        return self.colors[: min(self.names)]

    def in_theme(self, theme: Theme) -> "Coloring":
        change = theme.toned if self.is_literal else theme.adapted
        return replace(self, colors=tuple(map(change, self.colors)))

    def used_names(self) -> list[tuple[int, str]]:
        """The named shades that some node has."""
        return [(shade, name) for shade, name in self.names.items() if shade in self.shades]


def tabulated(describe_row: Callable[..., T], *columns: Ints | Mask) -> tuple[list[T], list[int]]:
    """An entry for each distinct row of the columns, and each row's place among the entries."""
    places: dict[tuple[int, ...], int] = {}
    rows = zip(*(column.tolist() for column in columns), strict=True)
    of_row = [places.setdefault(row, len(places)) for row in rows]
    return [describe_row(*row) for row in places], of_row


def by_number(title: str, values: Ints, missing: str = "none") -> Coloring:
    """A scale from dark to light. Values that are not finite are pale, and called `missing`."""
    finite = np.isfinite(values.astype(float))
    if not finite.any():
        return Coloring(title, np.zeros(len(values), int), (palette.NONE,), {0: missing})
    known = values[finite]
    low = known.min()
    high = known.max()
    numbers = known.astype(float)
    whole = (numbers % 1 == 0).all()
    # A few whole numbers get a shade each.
    steps = int(min(high - low + 1, _STEPS)) if whole or low == high else _STEPS
    shades = np.full(len(values), steps)  # the shade after the scale is for missing values
    shades[finite] = np.rint((numbers - float(low)) / (float(high - low) or 1) * (steps - 1))
    colors = (*palette.ramp(steps), palette.NONE)
    ends = _end(low, whole), _end(high, whole)
    return Coloring(title, shades, colors, {steps: missing}, ends, values=values.astype(float))


def _end(number: float, is_whole: bool) -> str:
    text = f"{number:,.15g}" if is_whole else f"{number:,.4g}"
    return short_value(float(number)) if text == "1" else text


def _by_float(title: str, values: Floats) -> Coloring:
    """A scale, on which an infinite value is not a missing one."""
    coloring = by_number(title, values)
    if not np.isinf(values).any():
        return coloring
    first = len(coloring.ramp)
    ends = dict(enumerate(palette.INFINITE, first))
    missing = first + len(ends)
    shades = np.where(np.isnan(values), missing, coloring.shades)
    for shade, end in ends.items():
        shades[values == end] = shade
    names = {shade: short_value(end) for shade, end in ends.items()} | {missing: "none"}
    colors = (*coloring.ramp, *palette.INFINITE.values(), palette.NONE)
    return replace(coloring, shades=shades, colors=colors, names=names, values=values)


def by_kind(title: str, kinds: Ints, names: Sequence[str], rest: str = "others") -> Coloring:
    """A colour for each of the named kinds. Kinds with higher numbers are pale."""
    few = len(names) <= len(palette.CATEGORIES)
    colors = palette.CATEGORIES[: len(names)] if few else palette.ramp(len(names))
    shades = np.minimum(kinds, len(names))
    return Coloring(title, shades, (*colors, palette.NONE), dict(enumerate([*names, rest])))


def by_value(title: str, values: Sequence[object], paper: str) -> Coloring:
    """A scale for numbers, and colours for their own names; else a colour for each common value.

    Among numbers and among names of colours, `None` is a value that is missing.
    """
    kinds = set(map(type, values))
    if kinds <= {int, float, type(None)}:  # a million of these need no loop in Python
        with suppress(OverflowError):
            return _by_float(title, np.array(values, float))
    if all(issubclass(kind, str | None) for kind in kinds):
        distinct = list(dict.fromkeys(values))
        if all(value is None or palette.is_color_name(value) for value in distinct):
            shades = np.array(list(map(dict(zip(distinct, count())).__getitem__, values)))
            colors = tuple(palette.as_hex(value) or paper for value in distinct)
            return Coloring(title, shades, colors, {}, is_literal=True)
    numbers = list(map(_number, values))
    if None not in numbers:
        return _by_float(title, np.array(numbers, float))
    keys = list(map(literal, values))
    common = {key for key, _ in Counter(keys).most_common(_MOST_KINDS)}
    examples = dict(zip(keys, values, strict=True))
    places = {key: place for place, key in enumerate(sorted(common))}
    shades = np.array([places.get(key, len(places)) for key in keys])
    return by_kind(title, shades, [describe(examples[key]) for key in places])


def _number(value: object) -> float | None:
    """A value's place on a scale; `None` if it can have none, and NaN if it is missing."""
    if value is None:
        return math.nan
    if isinstance(value, float):
        return value
    number = as_number(value)
    if isinstance(value, bool) or number is None or not -1e300 < number < 1e300:
        return None
    return float(number)
