"""Numbers as people write them: with a decimal comma, in groups of three, or with a unit."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import inf

from stategraph.errors import FormatError
from stategraph.model.costs import Cost
from stategraph.model.text import brief


def _pattern(point: str, group: str) -> re.Pattern[str]:
    """A number with this decimal mark. `group`, a space or an apostrophe may part its thousands."""
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '\u2019\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?")


_STYLES = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_FRACTION = re.compile(r"-?\d+/0*[1-9]\d*")
_UNIT = "[$€£¥]|km|Km|KM|m|mi|miles?|h|hrs?|hours?|mins?|minutes?|m?s|secs?|seconds?|days?"
_AMOUNT = re.compile(rf"([$€£¥]|(?i:cost|weight|w) ?[=:])?\s*(-?\d(?:[\d.,'\s]*\d)?)\s*({_UNIT})?")
_INFINITE = {"inf", "infinity", "∞"}


def parse_number(cell: str, point: str) -> Cost | None:
    """The number in a cell, if there is one with this decimal mark."""
    if len(cell) > 1000:  # int() raises an error on several thousand digits
        return None
    if cell.isdecimal():
        return int(cell)
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _FRACTION.fullmatch(cell):
        return Fraction(cell)
    if cell.lower() in _INFINITE:
        return inf
    if not _STYLES[point].fullmatch(cell):
        return None
    plain = re.sub(rf"[^\deE+{point}-]", "", cell).replace(point, ".")
    return int(plain) if plain.lstrip("+-").isdigit() else float(plain)


def is_number(cell: str) -> bool:
    return any(parse_number(cell, point) is not None for point in _STYLES)


def _split(cell: str) -> tuple[str, str]:
    """The number in a cell, and its unit."""
    found = _AMOUNT.fullmatch(cell) if len(cell) < 100 else None
    if not found:
        return cell, ""
    prefix, number, suffix = found.groups("")
    return number, prefix + suffix


def is_amount(cell: str) -> bool:
    """Whether a cell holds a number, with or without a unit."""
    return is_number(_split(cell)[0])


def are_amounts(cells: list[str]) -> bool:
    """Whether most of the cells that are not blank are numbers, with or without a unit."""
    amounts = set(filter(is_amount, set(cells)))
    return 2 * sum(map(amounts.__contains__, cells)) > sum(map(bool, cells))


def without_unit(cells: Iterable[str]) -> dict[str, str]:
    """Each cell's number if all have the same unit, else the cell as it is.

    >>> without_unit(["5 km", "2km"]), without_unit(["5 km", "2 m"])
    ({'5 km': '5', '2km': '2'}, {'5 km': '5 km', '2 m': '2 m'})
    """
    parts = {cell: _split(cell) for cell in cells}
    shared = len({unit for _, unit in parts.values()}) == 1
    return {cell: number if shared else cell for cell, (number, _) in parts.items()}


def read_column(places: Mapping[str, str], role: str, delimiter: str) -> dict[str, Cost]:
    """The value of each distinct cell of a column. `places` says where each stands, as "line 2".

    The column is read with each decimal mark at once, and a reading ends at the first cell that
    does not fit it. If both last to the end and differ, the column is ambiguous.
    """
    readings: dict[str, dict[str, Cost]] = {point: {} for point in _STYLES}
    bare = without_unit(places)
    for cell, place in places.items():
        for point in list(readings):
            if (value := parse_number(bare[cell], point)) is not None:
                readings[point][cell] = value
            else:
                del readings[point]
        if not readings:
            raise FormatError(f"{place}: the {role} {_why_no_number(cell, bare[cell])}")
    if len(readings) == 1:
        return readings.popitem()[1]
    for cell, place in places.items():
        values = readings["."][cell], readings[","][cell]
        # A point is taken at its word, except where semicolons hint at decimal commas.
        if values[0] != values[1] and ("," in cell or delimiter == ";"):
            low, high = sorted(values, key=lambda value: abs(float(value)))
            raise FormatError(
                f"{place}: the {role} {cell} could be {low} or {high}; "
                f"write {high} or {bare[cell]}0"
            )
    return readings["."]


def read_probabilities(places: Mapping[str, str], name: str, delimiter: str) -> dict[str, Cost]:
    """Like `read_column`, with percentages. A blank is 1. `name` may be "Probability (%)".

    >>> read_probabilities(dict.fromkeys(["12,5 %", "0,5", "3/8"], ""), "probability", ";")
    {'12,5 %': Fraction(1, 8), '0,5': 0.5, '3/8': Fraction(3, 8)}
    """
    bare = {cell: _without_percent(cell) or "1" for cell in places}
    values = read_column({bare[cell]: places[cell] for cell in places}, "probability", delimiter)
    found = {}
    for cell in places:
        value = values[bare[cell]]
        is_percentage = cell.endswith("%") or (cell and "%" in name)
        # By way of its text, 0.1% is one in a thousand, and not the float nearest to that.
        found[cell] = Fraction(str(value)) / 100 if is_percentage and value < inf else value
    return found


def are_probabilities(cells: list[str]) -> bool:
    """Whether they are numbers on the whole, and not words such as "likely"."""
    return are_amounts(list(map(_without_percent, cells)))


def _without_percent(cell: str) -> str:
    return cell.removesuffix("%").rstrip() or cell


def _why_no_number(cell: str, bare: str) -> str:
    if is_number(bare):
        return f"{cell} has another decimal mark than the lines above; use one throughout"
    if is_amount(cell):
        return f"{cell} is not in the same unit as all the others; write plain numbers"
    return f"{brief(cell)} is not a number" if cell else "is missing"
