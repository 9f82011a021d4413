"""A table of heuristic values: a state and a number in each row."""

import re
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.state_names import Finder, by_spelling
from stategraph.formats.tables.cell_text import folded, from_cell, heading
from stategraph.formats.tables.numerals import is_amount
from stategraph.formats.tables.spreadsheet import Spreadsheet, Table, read_sheet
from stategraph.model.costs import Cost, cost_text
from stategraph.model.freezing import State
from stategraph.model.text import brief, describe, nearest

STATES = "state|node|name|city|town|vertex|place|location"
VALUES = "h|heuristic|estimate|hsld|sld|hvalue|heuristicvalue", "value|distance|cost"


def _names_both(cells: list[str]) -> bool:
    found = list(map(heading, cells))
    return all(any(re.fullmatch(role, n) for n in found) for role in (STATES, "|".join(VALUES)))


def _is_first_row(cells: list[str]) -> bool:
    """A header, or else the first row of two plain columns."""
    filled = [cell for cell in cells if cell]
    return _names_both(cells) or (len(filled) == 2 and is_amount(filled[1]))


def _columns(sheet: Spreadsheet) -> tuple[Table, int, int]:
    """The table, and the places of its states and its values."""
    if sheet.header is not None:
        table = sheet.under(sheet.header)
        state = table.column("state", STATES)
        value = table.column("heuristic", *VALUES)
        if state is not None and value is not None:
            return table, state, value
        filled = [place for place, cell in enumerate(table.header.cells) if cell]
        if len(filled) == 2:
            return table._replace(rows=[table.header, *table.rows]), filled[0], filled[1]
    raise FormatError(
        "it has no header that names its columns, and its rows are not just a state and a number; "
        "put a header on line 1, such as state,h"
    )


def read(path: Path, graph: FileGraph) -> dict[State, Cost]:
    table, state, value = _columns(read_sheet(path, _is_first_row))
    arrays = graph.arrays
    finder = Finder(arrays, graph.nodes)
    spellings = by_spelling((folded(describe(node)), n) for n, node in enumerate(arrays.states))
    values: dict[int, Cost] = {}
    unknown: dict[str, int] = {}
    for (line, cells), estimate in zip(table.rows, table.numbers(value, "value"), strict=True):
        name = from_cell(cells[state])
        number = finder.find(name)
        number = spellings.get(folded(name)) if number is None else number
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


def _incomplete(missing: list[State], unknown: dict[str, int]) -> FormatError:
    for name, line in list(unknown.items())[:10]:
        if hint := nearest(name, missing):
            return FormatError(f"line {line}: {brief(name)} is not in the graph{hint}")
    others = f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
    return FormatError(
        f"it has no value for {', '.join(map(brief, missing[:5]))}{others}; add a row for each"
    )
