"""Tables as spreadsheets save them: finding the header, and reading cells and numbers.

`read_sheet` splits the first lines by each delimiter in turn, and keeps the delimiter that shows a
header, or else the one that splits most rows. `csv.Sniffer` would be misled by a title above the
table, and by decimal commas. The result is a `Spreadsheet` of all rows, from which the caller cuts
a `Table`.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from stategraph.errors import Advice, FormatError, Hint
from stategraph.formats.numerals import is_number, read_column, read_probabilities
from stategraph.formats.reading import MOST_BYTES, read_text
from stategraph.formats.tables.cell_text import INVISIBLE, RULE
from stategraph.model.costs import Cost, plain_name

_DELIMITERS = "\t;|,"  # the comma comes last, as it may be a decimal mark
_MOST_TITLE_ROWS = 50
_COMMENTS = "% ", "//"  # only above the table, since an exported name may begin so
_WEIGHT_ONLY = re.compile(r" \{(?:'weight': ([^,{}]+))?\}")  # from networkx's write_edgelist


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return list(filter(None, self.cells))

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not blank."""
        return max(column for column, cell in enumerate(self.cells) if cell) + 1

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    header: Row
    rows: list[Row]
    """Each is at least as wide as the header. None is blank."""
    delimiter: str

    @property
    def has_header(self) -> bool:
        return any(self.header.cells)

    def cells(self, column: int) -> list[str]:
        return [cells[column] for _, cells in self.rows]

    def distinct(self, column: int) -> set[str]:
        """The cells of a column that are not blank."""
        return set(self.cells(column)) - {""}

    def column(self, role: str, *patterns: str, fix: Advice = ()) -> int | None:
        """The position of the one column whose heading fits the first pattern that any fits."""
        columns = matching(self.header.cells, *patterns)
        if len(columns) > 1:
            first, second = (self.header.cells[column] for column in columns[:2])
            raise self.fault(
                f"both {first!r} and {second!r} could be the {role}; ",
                *(fix or [f"keep one, and name it {role}"]),
            )
        return columns[0] if columns else None

    def numbers(self, column: int, role: str) -> list[Cost]:
        """A column of numbers, with one decimal mark and one unit throughout."""
        values = read_column(self._places(column), role, self.delimiter)
        return [values[cell] for cell in self.cells(column)]

    def probabilities(self, column: int) -> list[Cost]:
        values = read_probabilities(self._places(column), self.header.cells[column], self.delimiter)
        return [values[cell] for cell in self.cells(column)]

    def _places(self, column: int) -> dict[str, str]:
        """Where each cell of a column first stands."""
        lines: dict[str, int] = {}
        for line, cells in self.rows:
            lines.setdefault(cells[column], line)
        return {cell: f"line {line}" for cell, line in lines.items()}

    def fault(self, *parts: str | Hint) -> FormatError:
        """An error about the table as a whole, which names its first line."""
        return FormatError(f"line {self.header.line}: ", *parts)


def matching(headings: list[str], *patterns: str) -> list[int]:
    """The positions of the headings that fit the first pattern that any fits."""
    names = list(map(plain_name, headings))
    for pattern in patterns:
        columns = [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]
        if columns:
            return columns
    return []


class Spreadsheet(NamedTuple):
    rows: list[Row]
    """All but comments, blank rows and ruled lines."""
    header: int | None
    """The index of the first row that passed for a header."""
    delimiter: str
    top: list[str]
    """The lines above the table, as they are in the file."""
    ends_its_line: bool
    """Whether the file ends with a line break."""

    def under(self, index: int) -> Table:
        """The table that has this row as its header. Where it stands again, it is dropped."""
        header = self.rows[index]
        width = header.width
        rows = [row for row in self.rows[index + 1 :] if row.cells != header.cells]
        for line, cells in rows:
            if any(cells[width:]):
                raise FormatError(
                    f"line {line} has more cells than the header has names. Put quotes round a "
                    "name or a number that holds the delimiter, and give each neighbour in a list "
                    "a row of its own"
                )
        return self._table(header, rows)

    def without_header(self, index: int) -> Table:
        """The table that begins with this row. Its headings are blank."""
        rows = self.rows[index:]
        width = max(len(row.cells) for row in rows)
        return self._table(Row(rows[0].line, [""] * width), rows)

    def _table(self, header: Row, rows: list[Row]) -> Table:
        width = len(header.cells)
        padded = [
            row if len(row.cells) >= width else Row(row.line, list(map(row.cell, range(width))))
            for row in rows
        ]
        return Table(header, padded, self.delimiter)


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Spreadsheet:
    """The rows of a file, by the delimiter that gives a header or else splits most of them."""
    text = read_text(path)
    usual_limit = csv.field_size_limit(MOST_BYTES)  # a state's name may be longer than csv allows
    try:
        heads = {mark: _head(text[: 1 << 20], mark) for mark in _DELIMITERS + " "}
        delimiter, header = _find_header(heads, is_header) or (_commonest(heads), None)
        head = heads[delimiter]
        first = header or next((row for row in head if len(row.cells) > 1), Row(1, []))
        titles = [row for row in head if row.line < first.line]
        lines = _lines(text, delimiter)
        top = list(islice(lines, first.line - 1))
        rows = list(_rows(lines, delimiter, first.line, strict=True))
        if not header and (header := _commented(top, first, delimiter, is_header)):
            rows.insert(0, header)
    finally:
        csv.field_size_limit(usual_limit)
    header_index = len(titles) if header else None
    return Spreadsheet(titles + rows, header_index, delimiter, top, text[-1] in "\r\n")


def _head(text: str, delimiter: str) -> list[Row]:
    """The first rows. They are read leniently, as a title need not mind its quotes."""
    rows = _rows(_lines(text, delimiter), delimiter, 1, strict=False)
    kept = (row for row in rows if not row.cells[0].startswith(_COMMENTS))
    return list(islice(kept, _MOST_TITLE_ROWS))


def _find_header(
    heads: dict[str, list[Row]], is_header: Callable[[list[str]], bool]
) -> tuple[str, Row] | None:
    """The first row that passes for a header, with the delimiter under which it does."""
    found = [(mark, row) for mark in _DELIMITERS for row in heads[mark] if is_header(row.cells)]
    # A title has spaces too, so with those the header must begin with its two main columns.
    spaced = (row for row in heads[" "] if not set(_DELIMITERS) & set("".join(row.cells[:2])))
    found = found or [(" ", row) for row in spaced if is_header(row.cells[:2])]
    return min(found, key=lambda header: header[1].line, default=None)


def _commonest(heads: dict[str, list[Row]]) -> str:
    """The first delimiter that splits more than half of the rows, or else the space."""

    def alike(mark: str) -> int:
        """The most rows that have their blank cells in the same columns."""
        shapes = Counter(tuple(map(bool, row.cells)) for row in heads[mark])
        return max(shapes.values(), default=0)

    for mark in _DELIMITERS:
        if mark == "," and _are_spaced_edges(heads[" "]):
            return " "
        if 2 * sum(len(row.cells) > 1 for row in heads[mark]) > len(heads[mark]):
            # Tabs that only line the columns up leave blank cells here and there.
            return " " if mark == "\t" and alike(" ") > alike(mark) else mark
    return " "


def _are_spaced_edges(rows: list[Row]) -> bool:
    """Whether each row is two names and a cost, so that any comma is within one of those."""
    return all(
        len(cells) == 3 and is_number(cells[2]) and "," not in (cells[0][-1], cells[1][-1])
        for _, cells in rows
    ) and not {cells[0] for _, cells in rows}.isdisjoint(cells[1] for _, cells in rows)


def _commented(
    top: list[str], first: Row, delimiter: str, is_header: Callable[[list[str]], bool]
) -> Row | None:
    """The header, if it is written as a comment above the first row."""
    for line, text in reversed(list(enumerate(top, 1))):
        for _, cells in _rows(iter([text.lstrip("#%/ ")]), delimiter, line, strict=False):
            main = cells[:2] if delimiter == " " else cells
            if len(cells) == len(first.cells) and is_header(main):
                return Row(line, cells)
    return None


def _lines(text: str, delimiter: str) -> Iterator[str]:
    if delimiter == " ":
        text = _WEIGHT_ONLY.sub(r" \1", text.replace("\t", " ").replace("\xa0", " "))
    return io.StringIO(text, newline="")


def _rows(lines: Iterator[str], delimiter: str, first: int, *, strict: bool) -> Iterator[Row]:
    """The rows that are not blank, comments or ruled lines, with their cells trimmed."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = first
    try:
        for cells in reader:
            cells = [cell.strip().strip(INVISIBLE).strip() for cell in cells]
            if delimiter == " ":  # a comment may follow the cells
                cells = list(takewhile(lambda cell: cell[0] not in "#%", filter(None, cells)))
            whole = "".join(cells)
            # A row such as #,from,to is no comment.
            is_comment = whole[:1] == "#" and (cells[0][:2] == "# " or whole == cells[0])
            if whole and not is_comment and not RULE.fullmatch(whole):
                yield Row(line, cells)
            line = first + reader.line_num
    except csv.Error as error:
        raise FormatError(
            f"line {line}: a quoted cell does not end at its closing quote, or has none ({error})"
        ) from None
