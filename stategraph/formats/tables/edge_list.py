"""``.csv`` and ``.tsv``: a row for each move."""

import csv
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import FileGraph, FileGraphBuilder
from stategraph.formats.options import ReadOptions
from stategraph.formats.state_names import distinct_names
from stategraph.formats.tables.cell_text import folded, from_cell, to_cell
from stategraph.formats.tables.edge_columns import ONE_EDGE_A_ROW, find_ends, find_roles
from stategraph.formats.tables.edge_header import check_titles, edge_table, read_edge_sheet
from stategraph.formats.tables.spreadsheet import Row, Table
from stategraph.model.costs import Cost, check_cost, plain_name
from stategraph.model.text import brief, describe

_HEADER = "source", "target", "action", "cost", "source_marks", "target_marks"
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
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(_HEADER)
        for source, row in enumerate(graph.rows()):
            name = names[source]
            mark = marks[source]
            writer.writerows((name, names[t], actions[a], c, mark, marks[t]) for t, (a, c) in row)
            if not row and not entered[source]:  # a state that no move mentions
                writer.writerow((name, "", "", "", mark, ""))


def read(path: Path, options: ReadOptions) -> FileGraph:
    return _Reader(path, options).graph()


class _Reader:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        sheet = read_edge_sheet(path, options)
        self.table = table = edge_table(sheet, options)
        self.marks = [table.column("marks", plain_name(name)) for name in _HEADER[-2:]]
        self.exported = None not in self.marks
        if not table.rows and not self.exported:
            raise FormatError(f"it has no rows under the header on line {table.header.line}")
        if self.exported and not sheet.ends_its_line and len(sheet.rows[-1].cells) < len(_HEADER):
            raise FormatError("it is cut off within its last line")
        self.ends = find_ends(table, options)
        check_titles(sheet, table, self.ends)
        self.roles = find_roles(table, self.ends, options)
        self.attributes = [
            (column, name)
            for column, name in self.roles.attributes.items()
            if column not in self.marks
        ]
        self.exact = self.exported or any(_EXACT in folded(line) for line in sheet.top)
        self.builder = FileGraphBuilder()
        self.starts: set[int] = set()
        self.spellings: dict[str, tuple[str, int]] = {}
        """Each name as it was first written, and on which line."""

    def graph(self) -> FileGraph:
        if not self.exact:
            _check_it_is_one_table(self.table)
            self._check_targets_are_not_lists()
        costs = iter(self._costs())
        for row in self.table.rows:
            source = self._state(0, row)
            if not (self.exported and self._has_only_a_state(row.cells)):
                self._add_edge(row.cells, source, self._state(1, row), next(costs))
        return self.builder.build(sorted(self.starts), {})

    def _has_only_a_state(self, cells: list[str]) -> bool:
        cost = self.roles.cost
        return not cells[self.ends[1]] and (cost is None or not cells[cost])

    def _add_edge(self, cells: list[str], source: int, target: int, cost: Cost) -> None:
        self._add_move(cells, source, target, cells[self.ends[1]], cost)
        direction = self.roles.direction
        if direction is not None and cells[direction].lower() == "undirected" and source != target:
            self._add_move(cells, target, source, cells[self.ends[0]], cost)

    def _add_move(
        self, cells: list[str], source: int, target: int, target_cell: str, cost: Cost
    ) -> None:
        column = self.roles.action
        if column is not None and cells[column]:
            action = from_cell(cells[column])
        else:
            action = describe(from_cell(target_cell))
        self.builder.add_move(source, target, action, cost)
        if self.attributes:
            data = {name: cells[column] for column, name in self.attributes if cells[column]}
            if data:
                self.builder.edges.setdefault((source, target), data)

    def _state(self, end: int, row: Row) -> int:
        """The number of a row's source if `end` is 0, or of its target if it is 1."""
        line, cells = row
        cell = cells[self.ends[end]]
        if not cell:
            raise FormatError(f"line {line}: the {_HEADER[end]} is missing")
        number = self._number(from_cell(cell), line)
        column = self.marks[end]
        if column is not None:
            for mark in cells[column].lower().split():
                self._mark(number, mark, line)
        return number

    def _mark(self, number: int, mark: str, line: int) -> None:
        if mark == "start":
            self.starts.add(number)
        elif mark == "goal":
            self.builder.nodes.setdefault(number, {})["goal"] = True
        elif mark == "unexpanded":
            self.builder.nodes.setdefault(number, {})["expanded"] = False
        else:
            raise FormatError(f"line {line}: {brief(mark)} is none of {', '.join(_MARKS)}")

    def _number(self, name: str, line: int) -> int:
        """Unless names are exact, Sibiu beside sibiu is more often a typo than a second state."""
        if name in self.builder.numbers or self.exact:
            return self.builder.number(name)
        other, above = self.spellings.setdefault(_STRAY_MARK.sub("", folded(name)), (name, line))
        if unicodedata.normalize("NFC", other) != unicodedata.normalize("NFC", name):
            raise FormatError(
                f"line {line}: {brief(name)} differs from {brief(other)} on line {above} only in "
                "letter case, spacing, or a mark at one end. Spell them alike or, if they are two "
                f"states, {_DECLARE}"
            )
        return self.builder.number(other)

    def _costs(self) -> list[Cost]:
        """The cost in each row that has a target."""
        rows = [row for row in self.table.rows if row.cells[self.ends[1]]]
        if self.roles.cost is None:
            return [1] * len(rows)
        costs = self.table._replace(rows=rows).numbers(self.roles.cost, "cost")
        for row, cost in zip(rows, costs, strict=True):
            if not 0 <= cost < np.inf:
                check_cost(cost, f"line {row.line}: the cost")
        return costs

    def _check_targets_are_not_lists(self) -> None:
        """A target that is no source may be a list of states that are, such as "A, B" or "[A]"."""
        sources, targets = map(self.table.cells, self.ends)
        known = set(sources)
        # Spaces and brackets are common in names, so they count only if no source repeats.
        one_row_a_source = len(known) == len(sources)
        # A row with a cost is rarely a list, so there New York may stand beside York.
        enough = any if self.roles.cost is None else all
        for row, cell in zip(self.table.rows, targets, strict=True):
            if cell in known:
                continue
            is_list = any(part.strip() in known for part in _LIST_SEPARATORS.split(cell))
            if one_row_a_source and not is_list:
                words = list(filter(None, _WORD_SEPARATORS.split(cell)))
                is_list = bool(words) and enough(word in known for word in words)
            if is_list:
                raise FormatError(
                    f"line {row.line}: the target {brief(cell)} looks like a list of neighbours; "
                    f"{ONE_EDGE_A_ROW} or, if it is one state, {_DECLARE}"
                )


def _check_it_is_one_table(table: Table) -> None:
    """A sheet may hold a second table under the edges, or a note that passes for a header."""
    for above, row in pairwise([table.header, *table.rows]):
        is_set_apart = row.line > above.line + 1 or (above is table.header and any(above.cells))
        if is_set_apart and _SECOND_HEADER.fullmatch(",".join(map(plain_name, row.filled))):
            raise FormatError(
                f"line {row.line} looks like a second header, in the table that begins on line "
                f"{table.header.line}. Keep only the edges or, if it is an edge, {_DECLARE}"
            )
