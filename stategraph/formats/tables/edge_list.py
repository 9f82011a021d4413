"""``.csv`` and ``.tsv``: a row for each move."""

import csv
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.file_graph import FileGraph, FileGraphBuilder
from stategraph.formats.state_names import distinct_names
from stategraph.formats.tables.cell_text import folded, from_cell, heading, to_cell
from stategraph.formats.tables.cost_columns import find_costs
from stategraph.formats.tables.edge_columns import (
    ACTION,
    ONE_EDGE_A_ROW,
    SOURCE,
    TARGET,
    edge_table,
    names_both_ends,
    names_only_roles,
)
from stategraph.formats.tables.spreadsheet import Spreadsheet, read_sheet
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief, describe

_HEADER = "source", "target", "action", "cost", "source_marks", "target_marks"
_MARKS = "start", "goal", "unexpanded"
_EXACT = "# exact names"
_DECLARE = f"put the line {_EXACT!r} above the header"
_LIST = re.compile("[,;|]")
_WORDS = re.compile(r"[\s,;|:/()\[\]{}'\"]+")
# A row put out of use, a colon, a full stop, or what pandas adds to a column of numbers with a gap
_SLIP = re.compile(r"\A#|(:|\.0?)\Z")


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


def read(path: Path) -> FileGraph:
    return _Reader(read_sheet(path, names_both_ends)).graph()


class _Reader:
    def __init__(self, sheet: Spreadsheet) -> None:
        self.table = table = edge_table(sheet)
        self.builder = FileGraphBuilder()
        self.starts: set[int] = set()
        source, target = table.column("source", *SOURCE), table.column("target", *TARGET)
        assert source is not None and target is not None
        self.ends = source, target
        self.marks = [table.column("marks", heading(name)) for name in _HEADER[-2:]]
        self.exported = None not in self.marks
        if self.exported and not sheet.ends_its_line and len(sheet.rows[-1].cells) < len(_HEADER):
            raise FormatError("it is cut off within its last line")
        self.type = table.column("type", "type")  # Gephi's: Directed or Undirected
        action = table.column("action", *ACTION)
        label = table.column("label", "label")
        known = {*self.ends, action, *self.marks} - {label}
        names = {p: name for p, name in enumerate(table.header.cells) if p not in known}
        self.cost = find_costs(names, table.cells, label if label == action else None)
        self.action = None if action == self.cost else action
        self.others = {p: name for p, name in names.items() if p not in (action, self.cost)}
        self.exact = self.exported or any(_EXACT in folded(line) for line in sheet.top)
        self.spellings: dict[str, tuple[str, int]] = {}  # each name as first written, and where

    def graph(self) -> FileGraph:
        table = self.table
        builder = self.builder
        if not table.rows and not self.exported:
            raise FormatError(f"it has no rows under the header on line {table.header.line}")
        if not self.exact:
            self._check_it_is_one_table()
            self._check_targets_are_not_lists()
        costs = iter(self._costs())
        for line, cells in table.rows:
            source = self._state(0, line, cells)
            if self.exported and not cells[self.ends[1]] and not (self.cost and cells[self.cost]):
                continue
            target = self._state(1, line, cells)
            named = self.action is not None and cells[self.action]
            action = from_cell(named) if named else describe(from_cell(cells[self.ends[1]]))
            builder.add_move(source, target, action, cost := next(costs))
            own = {name: cells[p] for p, name in self.others.items() if name and cells[p]}
            if own:
                builder.edges.setdefault((source, target), own)
            if self.type is not None and folded(cells[self.type]) == "undirected":
                back = action if named else describe(from_cell(cells[self.ends[0]]))
                if source != target:
                    builder.add_move(target, source, back, cost)
                    builder.edges.setdefault((target, source), own)
        return builder.build(sorted(self.starts), {})

    def _state(self, end: int, line: int, cells: list[str]) -> int:
        cell = cells[self.ends[end]]
        if not cell:
            raise FormatError(f"line {line}: the {_HEADER[end]} is missing")
        number = self._number(from_cell(cell), line)
        place = self.marks[end]
        for mark in () if place is None else cells[place].lower().split():
            self._mark(number, mark, line)
        return number

    def _mark(self, number: int, mark: str, line: int) -> None:
        if mark not in _MARKS:
            raise FormatError(f"line {line}: {brief(mark)} is none of {', '.join(_MARKS)}")
        if mark != "start":
            data = self.builder.nodes.setdefault(number, {})
            data.update({"goal": True} if mark == "goal" else {"expanded": False})
        else:
            self.starts.add(number)

    def _costs(self) -> list[Cost]:
        """The cost in each row that has a target."""
        rows = [row for row in self.table.rows if row.cells[self.ends[1]]]
        place = self.cost
        if place is None:
            return [1] * len(rows)
        costs = self.table._replace(rows=rows).numbers(place, "cost")
        for row, cost in zip(rows, costs, strict=True):
            if not 0 <= cost < np.inf:
                check_cost(cost, f"line {row.line}: the cost")
        return costs

    def _check_it_is_one_table(self) -> None:
        """A sheet may hold a second table under the edges, or a note that passes for a header."""
        for above, (line, cells) in pairwise([self.table.header, *self.table.rows]):
            set_apart = line > above.line + 1 or above is self.table.header
            if set_apart and names_only_roles(cells):
                raise FormatError(
                    f"line {line} looks like a second header, in the table that begins on line "
                    f"{self.table.header.line}. Keep only the edges or, if it is an edge, "
                    + _DECLARE
                )

    def _check_targets_are_not_lists(self) -> None:
        """Spaces and brackets are common in names, so they count only if no source repeats.

        A row with a cost is rarely a list, so there New York may stand beside York.
        """
        sources, targets = map(self.table.cells, self.ends)
        known = set(sources)
        enough = any if self.cost is None else all
        for (line, _), cell in zip(self.table.rows, targets, strict=True):
            if cell in known:
                continue
            words = list(filter(None, _WORDS.split(cell))) if len(known) == len(sources) else []
            parts = map(str.strip, _LIST.split(cell))
            if not known.isdisjoint(parts) or (words and enough(map(known.__contains__, words))):
                raise FormatError(
                    f"line {line}: the target {brief(cell)} looks like a list of neighbours; "
                    f"{ONE_EDGE_A_ROW} or, if it is one state, {_DECLARE}"
                )

    def _number(self, name: str, line: int) -> int:
        """Unless names are exact, Sibiu beside sibiu is more often a slip than a second state."""
        if name in self.builder.numbers or self.exact:
            return self.builder.number(name)
        other, above = self.spellings.setdefault(_SLIP.sub("", folded(name)), (name, line))
        if unicodedata.normalize("NFC", other) != unicodedata.normalize("NFC", name):
            raise FormatError(
                f"line {line}: {brief(name)} differs from {brief(other)} on line {above} only in "
                "letter case, spacing, or a mark at one end. Spell them alike or, if they are two "
                f"states, {_DECLARE}"
            )
        return self.builder.number(other)
