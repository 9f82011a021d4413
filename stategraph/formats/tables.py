"""Tables as spreadsheets save them: finding the header, and reading cells and numbers."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stategraph.errors import FormatError
from stategraph.formats.names import Escapes, unescape
from stategraph.formats.reading import MOST_BYTES, read_text
from stategraph.model.costs import Cost
from stategraph.model.text import brief

_DELIMITERS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_MOST_TITLE_ROWS = 50
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"

# Spaces at either end would be trimmed, and a reader that splits at ";" would start a new cell.
_ESCAPES = Escapes(rf"\A[\s{_INVISIBLE}]|[\s{_INVISIBLE}]\Z|(?<=[;\t])[=+@-]")
_FORMULA = re.compile(r"'*(?:[=+@#-]|\Z)")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")


def to_cell(text: str) -> str:
    """Text that a spreadsheet will not run, and that `from_cell` gives back.

    >>> to_cell("=1+1")
    "'=1+1"
    """
    risky = _FORMULA.match(text) and not _NEGATIVE.fullmatch(text)
    return ("'" if risky else "") + _ESCAPES.escape(text)


def from_cell(cell: str) -> str:
    return unescape(cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell)


def folded(name: str) -> str:
    """What is left of a name without its letter case, its spacing and its form of accents."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def heading(cell: str) -> str:
    """A column's name without case, punctuation and unit: "Distance (km)" is "distance"."""
    return re.sub(r"[(\[].*[)\]]|[\W_]", "", folded(cell[:200]))


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    title: list[str]
    """The lines above the header."""
    header: Row
    rows: list[Row]
    """Each is as wide as the header. None is blank."""
    delimiter: str
    ended: bool
    """Whether the last line has its line break."""

    def column(self, role: str, names: tuple[str, ...], *others: str) -> int | None:
        """The place of the one column with any of `names`, else with any of `others`."""
        headings = list(map(heading, self.header.cells))
        for choice in (names, others):
            places = [place for place, name in enumerate(headings) if name in choice]
            if len(places) > 1:
                first, second = (self.header.cells[place] for place in places[:2])
                raise FormatError(
                    f"line {self.header.line}: both {first!r} and {second!r} could be the {role}; "
                    f"keep one, and name it {names[0]}"
                )
            if places:
                return places[0]
        return None

    def numbers(self, place: int, role: str) -> list[Cost]:
        """A column of numbers, with a decimal point or a decimal comma throughout."""
        lines = {row.cells[place]: row.line for row in reversed(self.rows)}
        values = _numbers(dict(sorted(lines.items(), key=lambda x: x[1])), role, self.delimiter)
        return [values[row.cells[place]] for row in self.rows]


def read_table(path: Path, is_header: Callable[[list[str]], bool], example: str) -> Table:
    """The table under the first row that is a header by any of the usual delimiters."""
    text = read_text(path)
    limit = csv.field_size_limit(MOST_BYTES)
    try:
        starts = [(_header_line(text, mark, is_header), mark) for mark in _DELIMITERS]
        found = [(line, mark) for line, mark in starts if line is not None]
        if not found:
            first = text.lstrip()[:80].splitlines()[0]
            raise FormatError(
                f"it has no header that names its columns (it begins {first!r}); "
                f"put one on line 1, such as {example}"
            )
        line, delimiter = min(found, key=lambda start: start[0])
        lines = io.StringIO(text, newline="")
        title = list(islice(lines, line - 1))
        header, *rows = _rows(lines, delimiter, line, strict=True)
    finally:
        csv.field_size_limit(limit)
    return Table(title, header, list(_body(header, rows)), delimiter, text[-1] in "\r\n")


def _header_line(text: str, delimiter: str, is_header: Callable[[list[str]], bool]) -> int | None:
    rows = _rows(io.StringIO(text[: 1 << 20], newline=""), delimiter, 1, strict=False)
    return next((row.line for row in islice(rows, _MOST_TITLE_ROWS) if is_header(row.cells)), None)


def _rows(lines: Iterator[str], delimiter: str, first: int, *, strict: bool) -> Iterator[Row]:
    """The rows that are not blank, with their cells trimmed."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            cells = [cell.strip().strip(_INVISIBLE).strip() for cell in cells]
            if any(cells):
                yield Row(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise FormatError(
            f"line {line}: a quoted cell does not end at its closing quote, or has none ({error})"
        ) from None


def _body(header: Row, rows: list[Row]) -> Iterator[Row]:
    """The rows that are neither comments nor the header again."""
    width = len(header.cells)
    named = max(place for place, cell in enumerate(header.cells) if cell) + 1
    for line, cells in rows:
        lone = cells[0].startswith("#") and not any(cells[1:])
        if lone or cells[0].startswith("# ") or cells == header.cells:
            continue
        if any(cells[named:]):
            raise FormatError(
                f"line {line} has more cells than the header has names; "
                "put quotes round a name or a number that holds the delimiter"
            )
        yield Row(line, cells + [""] * (width - len(cells)))


def _pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '\u2019\xa0\u202f]\d{{3}})+|\d+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?")


_STYLES = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_FRACTION = re.compile(r"\d+/0*[1-9]\d*")
_INFINITE = {"inf", "infinity", "∞"}


def as_number(cell: str, point: str) -> Cost | None:
    """The number in a cell, if there is one with this decimal mark."""
    if len(cell) > 1000:
        return None
    if cell.isdecimal():
        return int(cell)
    cell = cell.replace("\u2212", "-")
    if _FRACTION.fullmatch(cell):
        return Fraction(cell)
    if cell.lower() in _INFINITE:
        return float("inf")
    if not _STYLES[point].fullmatch(cell):
        return None
    plain = re.sub(rf"[^\deE+{point}-]", "", cell).replace(point, ".")
    return int(plain) if plain.lstrip("+-").isdigit() else float(plain)


def is_number(cell: str) -> bool:
    return any(as_number(cell, point) is not None for point in _STYLES)


def _numbers(lines: Mapping[str, int], role: str, delimiter: str) -> dict[str, Cost]:
    """The value of each distinct cell of a column. `lines` says where each first stands."""
    readings: dict[str, dict[str, Cost]] = {point: {} for point in _STYLES}
    for cell, line in lines.items():
        for point in list(readings):
            if (value := as_number(cell, point)) is not None:
                readings[point][cell] = value
            else:
                del readings[point]
        if not readings:
            fault = f"{brief(cell)} is not a number" if cell else "is missing"
            if is_number(cell):
                fault = f"{cell} has another decimal mark than the lines above; use one throughout"
            raise FormatError(f"line {line}: the {role} {fault}")
    first, *others = readings.values()
    for cell, line in lines.items() if others else ():
        # A point is taken at its word, except where semicolons hint at decimal commas.
        if first[cell] != others[0][cell] and ("," in cell or delimiter == ";"):
            low, high = sorted([first[cell], others[0][cell]], key=lambda x: abs(float(x)))
            raise FormatError(
                f"line {line}: the {role} {cell} could be {low} or {high}; write {high} or {cell}0"
            )
    return first
