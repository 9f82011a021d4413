"""Where an edge list's table begins, and whether its first row is a header or an edge.

A row that is taken for a header or a title is an edge lost without a word. So a row is passed over
only on evidence, and a row that could be either is an error that names ``header=``.
"""

import re
from pathlib import Path

from stategraph.errors import FormatError, Hint, OptionError, option
from stategraph.formats.numerals import are_amounts, is_amount
from stategraph.formats.options import ReadOptions
from stategraph.formats.tables.edge_columns import (
    IF_NO_EDGE_LIST,
    ONE_EDGE_A_ROW,
    Ends,
    named_ends,
    names_usual_ends,
)
from stategraph.formats.tables.spreadsheet import Row, Spreadsheet, Table, read_sheet
from stategraph.model.costs import is_cost_name, plain_name
from stategraph.model.text import brief, counted

_SAMPLE_ROWS = 100
_IN_PLACE_OF_NUMBER = re.compile(
    r"(?is)\W*(\d.*|n/?a|nan|null|none|zero|one|two|three|four|five|six|seven|eight|nine|ten|)"
)
_SEPARATORS = re.compile(r"[\s,;|]+")


def read_edge_table(path: Path, options: ReadOptions) -> tuple[Spreadsheet, Table]:
    """All the rows of a file, and the table of edges among them."""
    _, weight, columns, header = options
    if columns is not None and not (isinstance(columns, (tuple, list)) and len(columns) == 2):
        raise OptionError(
            option("columns"),
            " must be the source's column and the target's, each as a heading or a position from "
            f"0, not {brief(columns)}",
        )
    if header is not None and not isinstance(header, bool):
        raise OptionError(f"header must be True, False or None, not {brief(header)}")
    headings = {name for name in (*(columns or ()), weight) if isinstance(name, str)}
    if headings and header is None:
        header = True

    def could_be_header(cells: list[str]) -> bool:
        if header is False:
            return False
        if headings and headings.issubset(cells):
            return True
        return named_ends(cells) is not None and not any(map(is_amount, cells))

    sheet = read_sheet(path, could_be_header)
    if sheet.header is not None:
        if headings or _is_header(sheet.rows, sheet.header):
            return sheet, sheet.under(sheet.header)
        if sheet.rows[sheet.header].line <= len(sheet.top):
            del sheet.rows[sheet.header]  # a comment that is no header is no edge either
    return sheet, _table_by_first_row(sheet, header, may_be_ragged=columns is not None)


def _table_by_first_row(sheet: Spreadsheet, header: bool | None, *, may_be_ragged: bool) -> Table:
    """The table in a file where no row clearly names the ends."""
    rows = sheet.rows
    first = _first_row(rows, header)
    # Shorter lines are a title only above a header. Above an edge they may be edges too.
    full = next(index for index in range(first, len(rows)) if rows[index].width >= rows[-1].width)
    if header is None:
        header = _is_header(rows, full)
    if header is None:
        raise _header_or_edge(rows[full], "a header")
    if header:
        return sheet.under(full)
    if not may_be_ragged:
        _check_widths(rows[first:])
    return sheet.without_header(first)


def _first_row(rows: list[Row], header: bool | None) -> int:
    """The first row with two cells or more, unless it gives the number of edges below it."""
    first = next((index for index, row in enumerate(rows) if len(row.filled) > 1), None)
    if first is None:
        raise FormatError(f"no line has both a source and a target; {ONE_EDGE_A_ROW}")
    row, *below = rows[first:]
    counts = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 12]
    if header or not below or len(counts) != len(row.filled) or len(below) not in counts:
        return first
    if len(counts) < len(below[0].filled):  # it is too short to be an edge
        return first + 1
    counts.remove(len(below))
    states = {cell for edge in below for cell in edge.filled[:2]}
    if header is None and len(states) > 2 and counts[0] in (len(states), len(states) + 1):
        raise _header_or_edge(row, "the numbers of nodes and edges")
    return first


def _is_header(rows: list[Row], index: int) -> bool | None:
    """Whether a row is the header rather than an edge, or `None` if it could be either."""
    row = rows[index]
    below = rows[index + 1 : index + 1 + _SAMPLE_ROWS]
    if below and row.filled == list(map(str, range(len(row.filled)))):
        # pandas numbers the columns that have no names, and leaves a blank above its index.
        has_index = not row.cells[0] and bool(below[0].cells[0])
        return has_index or not any(map(is_amount, below[0].filled[:2]))
    if any(map(is_amount, row.cells)):
        return False
    ends = named_ends(row.cells)
    headings = [cell for column, cell in enumerate(row.cells) if _is_heading(cell, column, below)]
    # These signs hold even if a state has the same name as a column.
    if names_usual_ends(row.cells) or (ends and headings) or any(map(is_cost_name, headings)):
        return True
    names = {row.cells[end] for end in ends} if ends else set(row.filled)
    if any(not names.isdisjoint(other.cells) for other in rows if other.cells != row.cells):
        return False
    if headings or (ends and not _continues_series(names, below)):
        return True
    return None if len(rows) > 1 else False


def _is_heading(cell: str, column: int, below: list[Row]) -> bool:
    """Whether a cell says "action" or "probability", or is a word above a column of numbers."""
    if plain_name(cell) in ("action", "probability"):
        return True
    cells = [row.cell(column) for row in below]
    return not _IN_PLACE_OF_NUMBER.fullmatch(cell) and are_amounts(cells)


def _continues_series(names: set[str], below: list[Row]) -> bool:
    """Whether the rows below go on as ``node3`` does from ``node1`` and ``node2``."""
    stems = {name[:-1] for name in names if name[-1] in "12AB"}
    return any(cell[:-1] in stems for row in below for cell in row.cells)


def _header_or_edge(row: Row, other_reading: str) -> FormatError:
    return FormatError(
        f"line {row.line}: {brief(', '.join(row.filled))} could be {other_reading} or an edge. "
        "If it is an edge, pass ",
        Hint("header=False", "--no-header"),
        "; if not, pass ",
        Hint("header=True", "--header"),
    )


def _check_widths(rows: list[Row]) -> None:
    width = len(rows[0].filled)
    for row in rows:
        if len(row.filled) != width:
            raise FormatError(
                f"line {row.line} has {counted(len(row.filled), 'cell')}, and line {rows[0].line} "
                f"has {width}. {IF_NO_EDGE_LIST}; if not, keep only the edges, and put quotes "
                "round a name that holds the delimiter"
            )


def check_titles(sheet: Spreadsheet, table: Table, ends: Ends) -> None:
    """What is passed over as a title may not be an edge between the table's states."""
    titles = [row for row in sheet.rows[:_SAMPLE_ROWS] if row.line < table.header.line]
    if not titles:
        return
    states = table.distinct(ends[0]) | table.distinct(ends[1])
    for row in titles:
        is_full = len(row.filled) == len(table.header.filled)
        has_an_end = any(row.cell(end) in states for end in ends)
        # An edge that has another delimiter than the rest is all in one cell.
        words = _SEPARATORS.split(" ".join(row.filled))
        begins_with_states = states.issuperset(words[:2]) and not words[0].isdecimal()
        if (is_full and has_an_end) or begins_with_states:
            raise FormatError(
                f"line {row.line} names states, but is not a row of the table below it. "
                f"Delete it or, if it holds edges, {ONE_EDGE_A_ROW}"
            )
