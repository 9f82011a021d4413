"""A table of places for a picture: a state, its x and its y in each row."""

from pathlib import Path

from stategraph.errors import FormatError
from stategraph.formats.tables.cell_text import from_cell, heading
from stategraph.formats.tables.heuristic_table import STATES
from stategraph.formats.tables.spreadsheet import read_sheet
from stategraph.model.text import brief


def read(path: Path) -> dict[str, tuple[float, float]]:
    sheet = read_sheet(path, _is_header)
    if sheet.header is None:
        raise FormatError("it has no header that names its columns; put state,x,y on line 1")
    table = sheet.under(sheet.header)
    x, y = (table.column(name, name) or 0 for name in "xy")
    others = [place for place, cell in enumerate(table.header.cells) if place not in (x, y)]
    state = table.column("state", STATES + "|id|label")
    if state is None and len(others) != 1:
        raise FormatError(f"line {table.header.line}: name the column of the states 'state'")
    places: dict[str, tuple[float, float]] = {}
    pairs = zip(map(float, table.numbers(x, "x")), map(float, table.numbers(y, "y")), strict=True)
    for (line, cells), place in zip(table.rows, pairs, strict=True):
        name = from_cell(cells[others[0] if state is None else state])
        if places.setdefault(name, place) != place:
            raise FormatError(f"line {line}: {brief(name)} already has the place {places[name]}")
    return places


def _is_header(cells: list[str]) -> bool:
    """Between spaces, `read_sheet` shows only the first two cells."""
    names = list(map(heading, cells))
    return {"x", "y"} <= set(names) or names[1:] == ["x"]
