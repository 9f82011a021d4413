"""Tables as spreadsheets save them: finding the header, and reading cells and numbers."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from stategraph.errors import FormatError
from stategraph.formats.names import Escapes, unescape
from stategraph.formats.numerals import read_column
from stategraph.formats.reading import MOST_BYTES, read_text
from stategraph.model.costs import Cost

_DELIMITERS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_MOST_TITLE_ROWS = 50
_RULE = re.compile(r"[:-]{6,}")  # as under the header of a table in Markdown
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
    cut: bool
    """Whether the file stops within a row, short of its last cell."""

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
        """A column of numbers, with one decimal mark and one unit throughout."""
        lines: dict[str, int] = {}
        for line, cells in self.rows:
            lines.setdefault(cells[place], line)
        values = read_column(lines, role, self.delimiter)
        return [values[row.cells[place]] for row in self.rows]


def read_table(path: Path, is_header: Callable[[list[str]], bool], example: str) -> Table:
    """The table under the first row that is a header by any of the usual delimiters."""
    text = read_text(path)
    limit = csv.field_size_limit(MOST_BYTES)
    try:
        found = _headers(text, _DELIMITERS, is_header)
        # A title has spaces too, so with those the header must begin with its two main columns.
        found = found or _headers(text, " ", lambda cells: is_header(cells[:2]))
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
    cut = text[-1] not in "\r\n" and any(len(row.cells) < len(header.cells) for row in rows[-1:])
    return Table(title, header, list(_body(header, rows)), delimiter, cut)


def _headers(
    text: str, delimiters: str, is_header: Callable[[list[str]], bool]
) -> list[tuple[int, str]]:
    """The line of the first header by each delimiter that gives one."""
    found = []
    for mark in delimiters:
        rows = _rows(io.StringIO(text[: 1 << 20], newline=""), mark, 1, strict=False)
        lines = (row.line for row in islice(rows, _MOST_TITLE_ROWS) if is_header(row.cells))
        found += [(line, mark) for line in islice(lines, 1)]
    return found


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
    """The rows that are not comments, ruled lines or the header again."""
    width = len(header.cells)
    named = max(place for place, cell in enumerate(header.cells) if cell) + 1
    for line, cells in rows:
        lone = cells[0].startswith("#") and not any(cells[1:])
        if lone or cells[0].startswith("# ") or cells == header.cells:
            continue
        if _RULE.fullmatch("".join(cells)):
            continue
        if any(cells[named:]):
            raise FormatError(
                f"line {line} has more cells than the header has names; "
                "put quotes round a name or a number that holds the delimiter"
            )
        yield Row(line, cells + [""] * (width - len(cells)))
