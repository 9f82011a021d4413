"""``.csv``, ``.tsv`` and ``.txt``: a row for each move.

A file that `write` made has the columns ``source_marks`` and ``target_marks``, and its names are
taken exactly. Any other may have been typed, so it is also checked for misspelt names, lists of
neighbours and a second table, unless it says ``# exact names``.
"""

import csv
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError, ModelError
from stategraph.formats.file_graph import FileGraph, FileGraphBuilder, move_label
from stategraph.formats.options import ReadOptions
from stategraph.formats.state_names import distinct_names
from stategraph.formats.tables.cell_text import folded, from_cell, to_cell
from stategraph.formats.tables.edge_columns import (
    ONE_EDGE_A_ROW,
    Ends,
    Roles,
    find_ends,
    find_roles,
)
from stategraph.formats.tables.edge_header import check_titles, read_edge_table
from stategraph.formats.tables.spreadsheet import Table
from stategraph.model.chance import Probability, probability_of
from stategraph.model.costs import NO_WEIGHT, Cost, check_cost, plain_name
from stategraph.model.text import brief, describe

_MOVE_HEADER = "source", "target", "action", "cost"
_MARKS_HEADER = "source_marks", "target_marks"
_MARKS = "start", "goal", "unexpanded"
_EXACT = "# exact names"
_DECLARE = f"put the line {_EXACT!r} above the header"
_LIST_SEPARATORS = re.compile("[,;|]")
_WORD_SEPARATORS = re.compile(r"[\s,;|:/()\[\]{}'\"]+")
_SECOND_HEADER = re.compile(
    "from,to(,.*)?|(state|node|name|city|town|vertex|place),(h|heuristic|estimate|value|distance)"
)
# A row put out of use, a colon, a full stop, or what pandas adds to a column of numbers with a gap
_STRAY_MARK = re.compile(r"\A#|(:|\.0?)\Z")


def write(graph: FileGraph, path: Path, delimiter: str = ",") -> None:
    arrays = graph.arrays
    names = list(map(to_cell, distinct_names(arrays.states)))
    actions = {action: to_cell(action) for action, _ in arrays.table}
    marks = [""] * len(arrays)
    starts = arrays.marking(arrays.starts)
    for mark, members in zip(_MARKS, (starts, arrays.goal, arrays.open), strict=True):
        for number in np.flatnonzero(members).tolist():
            marks[number] = f"{marks[number]} {mark}".lstrip()
    entered = np.bincount(arrays.moves.targets, minlength=len(arrays))
    odds_header = ["probability"] if arrays.provenance.chance else []
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow([*_MOVE_HEADER, *odds_header, *_MARKS_HEADER])
        for source, row in enumerate(graph.rows()):
            name = names[source]
            mark = marks[source]
            for target, label in row:
                move = name, names[target], actions[label.action], label.cost
                odds = [probability_of(label)] if odds_header else []
                writer.writerow([*move, *odds, mark, marks[target]])
            if not row and not entered[source]:  # a state that no move mentions
                writer.writerow([name, "", "", "", *[""] * len(odds_header), mark, ""])


def read(path: Path, options: ReadOptions) -> FileGraph:
    sheet, table = read_edge_table(path, options)
    marks = [table.column("marks", plain_name(name)) for name in _MARKS_HEADER]
    is_export = None not in marks
    if not table.rows and not is_export:
        raise FormatError(f"it has no rows under the header on line {table.header.line}")
    if is_export and not sheet.ends_its_line and len(sheet.rows[-1].cells) < table.header.width:
        raise FormatError("it is cut off within its last line")

    ends = find_ends(table, options.columns)
    check_titles(sheet, table, ends)
    roles = find_roles(table, ends, options)
    is_exact = is_export or any(_EXACT in folded(line) for line in sheet.top)
    if not is_exact:
        _check_it_is_one_table(table)
        has_numbers = roles.cost is not None or roles.probability is not None
        _check_targets_are_not_lists(table, ends, has_numbers=has_numbers)

    builder = FileGraphBuilder()
    numbers = _add_states(builder, table, ends, is_exact)
    starts = set()
    for end, column in zip(ends, marks, strict=True):
        if column is not None:
            starts |= _add_marks(builder, table, end, column, numbers)
            roles.attributes.pop(column, None)
    if is_export:  # a state that no move mentions has a row with no target and no cost
        filled = [column for column in (ends[1], roles.cost) if column is not None]
        table = table._replace(rows=[row for row in table.rows if any(map(row.cell, filled))])
    _add_moves(builder, table, ends, roles, numbers)
    return builder.build(sorted(starts), {})


def _add_states(
    builder: FileGraphBuilder, table: Table, ends: Ends, is_exact: bool
) -> dict[str, int]:
    """Returns the number of the state that each cell names."""
    numbers = {}
    spellings: dict[str, tuple[str, int]] = {}  # each name as it was first written, with its line
    for line, cells in table.rows:
        for end in ends:
            cell = cells[end]
            if cell and cell not in numbers:
                name = from_cell(cell)
                if not is_exact:
                    name = _first_spelling(name, line, spellings)
                numbers[cell] = builder.number(name)
    return numbers


def _first_spelling(name: str, line: int, spellings: dict[str, tuple[str, int]]) -> str:
    """Sibiu beside sibiu is more often a typo than a second state. Only accents' codes may vary."""
    first, first_line = spellings.setdefault(_STRAY_MARK.sub("", folded(name)), (name, line))
    if unicodedata.normalize("NFC", first) != unicodedata.normalize("NFC", name):
        raise FormatError(
            f"line {line}: {brief(name)} differs from {brief(first)} on line {first_line} only in "
            "letter case, spacing, or a mark at one end. Spell them alike or, if they are two "
            f"states, {_DECLARE}"
        )
    return first


def _add_marks(
    builder: FileGraphBuilder, table: Table, end: int, column: int, numbers: dict[str, int]
) -> set[int]:
    """Read the marks in `column`, for the states in the column `end`. Returns the starts."""
    starts = set()
    for line, cells in table.rows:
        if not cells[end]:
            continue
        number = numbers[cells[end]]
        for mark in cells[column].lower().split():
            if mark == "start":
                starts.add(number)
            elif mark == "goal":
                builder.nodes.setdefault(number, {})["goal"] = True
            elif mark == "unexpanded":
                builder.nodes.setdefault(number, {})["expanded"] = False
            else:
                raise FormatError(f"line {line}: {brief(mark)} is none of {', '.join(_MARKS)}")
    return starts


def _add_moves(
    builder: FileGraphBuilder, table: Table, ends: Ends, roles: Roles, numbers: dict[str, int]
) -> None:
    for end, role in zip(ends, ("source", "target"), strict=True):
        for line, cells in table.rows:
            if not cells[end]:
                raise FormatError(f"line {line}: the {role} is missing")
    names = list(map(describe, builder.numbers))
    source_column, target_column = ends
    costs = _costs(table, roles.cost)
    probabilities: Sequence[Probability | None] = [None] * len(costs)
    if roles.probability is not None:
        probabilities = table.probabilities(roles.probability)
    for (_, cells), cost, odds in zip(table.rows, costs, probabilities, strict=True):
        pair = numbers[cells[source_column]], numbers[cells[target_column]]
        pairs = [pair]
        if roles.direction is not None and cells[roles.direction].lower() == "undirected":
            pairs = list(dict.fromkeys([pair, pair[::-1]]))  # a self-loop is one move
        action = "" if roles.action is None else cells[roles.action]
        data = {name: cells[column] for column, name in roles.attributes.items() if cells[column]}
        for source, target in pairs:
            label = move_label(from_cell(action) if action else names[target], cost, odds)
            builder.add_move(source, target, label)
            if data:
                builder.edges.setdefault((source, target), data)


def _costs(table: Table, column: int | None) -> list[Cost]:
    if column is None:
        return [1] * len(table.rows)
    try:
        costs = table.numbers(column, "cost")
        for row, cost in zip(table.rows, costs, strict=True):
            if not -np.inf < cost < np.inf:
                check_cost(cost, f"line {row.line}: the cost")
    except (FormatError, ModelError) as error:
        # A column such as "time" or "value" may have been taken for the costs by its name alone.
        raise FormatError(f"{error}. If that column holds no costs, pass ", NO_WEIGHT) from None
    return costs


def _check_targets_are_not_lists(table: Table, ends: Ends, *, has_numbers: bool) -> None:
    """A target that is no source may be a list of states that are, such as "A, B" or "[A]"."""
    sources = table.distinct(ends[0])
    # Spaces and brackets are common in names, so they count only if no source repeats.
    one_row_a_source = len(sources) == len(table.rows)
    # A row with a number is rarely a list, so there New York may stand beside York.
    enough = all if has_numbers else any
    for line, cells in table.rows:
        target = cells[ends[1]]
        if target in sources:
            continue
        is_list = any(part.strip() in sources for part in _LIST_SEPARATORS.split(target))
        if one_row_a_source and not is_list:
            words = list(filter(None, _WORD_SEPARATORS.split(target)))
            is_list = bool(words) and enough(word in sources for word in words)
        if is_list:
            raise FormatError(
                f"line {line}: the target {brief(target)} looks like a list of neighbours; "
                f"{ONE_EDGE_A_ROW} or, if it is one state, {_DECLARE}"
            )


def _check_it_is_one_table(table: Table) -> None:
    """A sheet may hold a second table under the edges, or a note that passes for a header."""
    for above, row in pairwise([table.header, *table.rows]):
        is_set_apart = row.line > above.line + 1 or (above is table.header and table.has_header)
        if is_set_apart and _SECOND_HEADER.fullmatch(",".join(map(plain_name, row.filled))):
            raise FormatError(
                f"line {row.line} looks like a second header, in the table that begins on line "
                f"{table.header.line}. Keep only the edges or, if it is an edge, {_DECLARE}"
            )
