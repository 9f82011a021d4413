"""Tables with a row for each state: its heuristic value, or its position in a picture."""

from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.numerals import is_amount
from stategraph.formats.state_names import Finder, by_spelling
from stategraph.formats.tables.cell_text import folded, from_cell
from stategraph.formats.tables.spreadsheet import Spreadsheet, Table, matching, read_sheet
from stategraph.model.costs import Cost, cost_text, plain_name
from stategraph.model.freezing import State
from stategraph.model.text import brief, describe, nearest

_STATE = "state|node|name|city|town|vertex|place|location"
_VALUE = "h|heuristic|estimate|hsld|sld|hvalue|heuristicvalue", "value|distance|cost"


def read_heuristic(path: Path, graph: FileGraph) -> dict[State, Cost]:
    table, state, value = _heuristic_columns(read_sheet(path, _begins_heuristic_table))
    arrays = graph.arrays
    finder = Finder(arrays, graph.nodes)
    spellings = by_spelling((folded(describe(node)), n) for n, node in enumerate(arrays.states))
    values: dict[int, Cost] = {}
    unknown: dict[str, int] = {}  # the line of each name that is no state
    for (line, cells), estimate in zip(table.rows, table.numbers(value, "value"), strict=True):
        name = from_cell(cells[state])
        number = finder.find(name)
        if number is None:
            number = spellings.get(folded(name))
        if number is None:
            unknown.setdefault(name, line)
        elif values.setdefault(number, estimate) != estimate:
            raise FormatError(
                f"line {line}: {brief(name)} already has the value {cost_text(values[number])}"
            )
    missing = [n for n in np.flatnonzero(~arrays.goal).tolist() if n not in values]
    if missing:
        raise _incomplete(list(arrays.states.take(np.array(missing))), unknown)
    return {node: values.get(number, 0) for number, node in enumerate(arrays.states)}


def _begins_heuristic_table(cells: list[str]) -> bool:
    """Whether a row is a header, or else the first row of two plain columns."""
    if matching(cells, _STATE) and matching(cells, *_VALUE):
        return True
    filled = list(filter(None, cells))
    return len(filled) == 2 and is_amount(filled[1])


def _heuristic_columns(sheet: Spreadsheet) -> tuple[Table, int, int]:
    """The table, and the columns of its states and its values."""
    if sheet.header is not None:
        table = sheet.under(sheet.header)
        state = table.column("state", _STATE)
        value = table.column("heuristic", *_VALUE)
        if state is not None and value is not None:
            return table, state, value
        filled = [column for column, cell in enumerate(table.header.cells) if cell]
        if len(filled) == 2:  # what passed for the header is the first row
            return table._replace(rows=[table.header, *table.rows]), filled[0], filled[1]
    raise FormatError(
        "it has no header that names its columns, and its rows are not just a state and a number; "
        "put a header on line 1, such as state,h"
    )


def _incomplete(missing: list[State], unknown: dict[str, int]) -> FormatError:
    """The error for states without a row. A row for an unknown state may be a misspelt one."""
    for name, line in list(unknown.items())[:10]:
        if hint := nearest(name, missing):
            return FormatError(f"line {line}: {brief(name)} is not in the graph{hint}")
    others = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
    return FormatError(
        f"it has no value for {', '.join(map(brief, missing[:5]))}{others}; add a row for each"
    )


def read_positions(path: Path) -> dict[str, tuple[float, float]]:
    sheet = read_sheet(path, _names_coordinates)
    no_header = FormatError("it has no header that names its columns; put state,x,y on line 1")
    if sheet.header is None:
        raise no_header
    table = sheet.under(sheet.header)
    x = table.column("x", "x")
    y = table.column("y", "y")
    if x is None or y is None:
        raise no_header
    state = table.column("state", _STATE + "|id|label")
    if state is None:
        others = set(range(len(table.header.cells))) - {x, y}
        if len(others) != 1:
            raise table.fault("name the column of the states 'state'")
        state = others.pop()
    positions: dict[str, tuple[float, float]] = {}
    points = zip(map(float, table.numbers(x, "x")), map(float, table.numbers(y, "y")), strict=True)
    for (line, cells), point in zip(table.rows, points, strict=True):
        name = from_cell(cells[state])
        if positions.setdefault(name, point) != point:
            raise FormatError(f"line {line}: {brief(name)} already has the place {positions[name]}")
    return positions


def _names_coordinates(cells: list[str]) -> bool:
    """Between spaces, `read_sheet` shows only the first two cells."""
    names = list(map(plain_name, cells))
    return {"x", "y"} <= set(names) or names[1:] == ["x"]
