"""``.csv`` and ``.tsv``: a row for each move."""

import csv
import unicodedata
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.contents import Builder, Contents
from stategraph.formats.names import distinct_names
from stategraph.formats.tables import (
    Table,
    folded,
    from_cell,
    heading,
    is_number,
    read_table,
    to_cell,
)
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief, describe

SOURCES = ("source", "from", "src")
TARGETS = ("target", "to", "dst", "dest", "destination")
COSTS = ("cost", "weight")
ACTIONS = ("action",)
# Names that count only if no column has one of those above.
OTHER_SOURCES = (
    *("origin", "start", "parent", "tail", "u", "state", "node", "node1", "nodea", "city1"),
    *("fromnode", "fromstate", "fromcity", "fromid", "sourcenode", "sourceid", "startnode"),
)
OTHER_TARGETS = (
    *("end", "child", "head", "v", "next", "nextstate", "successor", "neighbour", "neighbor"),
    *("node2", "nodeb", "city2", "tonode", "tostate", "tocity", "toid", "targetnode", "targetid"),
    "endnode",
)
OTHER_COSTS = (
    *("costs", "distance", "dist", "length", "km", "miles", "time", "minutes", "duration"),
    *("price", "value", "w", "stepcost", "edgecost", "edgeweight", "distancekm"),
)
OTHER_ACTIONS = ("label", "move", "rule", "operator", "event", "transition", "input")

_HEADER = "source", "target", "action", "cost", "source_marks", "target_marks"
_MARKS = "start", "goal", "unexpanded"
_EXACT = "# exact names"


def write(contents: Contents, path: Path, delimiter: str = ",") -> None:
    arrays = contents.arrays
    names = list(map(to_cell, distinct_names(arrays.states)))
    actions = {action: to_cell(action) for action, _ in arrays.table}
    marks = [""] * len(arrays)
    starts = np.arange(len(arrays)) == arrays.start
    for mark, members in zip(_MARKS, (starts, arrays.goal, arrays.open), strict=True):
        for number in np.flatnonzero(members).tolist():
            marks[number] = f"{marks[number]} {mark}".lstrip()
    entered = np.bincount(arrays.moves.targets, minlength=len(arrays))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(_HEADER)
        for source, row in enumerate(contents.rows()):
            name, mark = names[source], marks[source]
            writer.writerows((name, names[t], actions[a], c, mark, marks[t]) for t, (a, c) in row)
            if not row and not entered[source]:  # a state that no move mentions
                writer.writerow((name, "", "", "", mark, ""))


def _is_header(cells: list[str]) -> bool:
    found = set(map(heading, cells))
    return bool(found & {*SOURCES, *OTHER_SOURCES} and found & {*TARGETS, *OTHER_TARGETS})


def read(path: Path) -> Contents:
    return _Reader(read_table(path, _is_header, "source,target,cost")).contents()


class _Reader:
    def __init__(self, table: Table) -> None:
        self.table, self.builder = table, Builder()
        source = table.column("source", SOURCES, *OTHER_SOURCES)
        target = table.column("target", TARGETS, *OTHER_TARGETS)
        assert source is not None and target is not None
        self.ends = source, target
        self.action = table.column("action", ACTIONS, *OTHER_ACTIONS)
        self.cost = table.column("cost", COSTS, *OTHER_COSTS)
        self.marks = [table.column("marks", (heading(name),)) for name in _HEADER[-2:]]
        self.exported = None not in self.marks
        self.type = table.column("type", ("type",))  # Gephi's: Directed or Undirected
        known = {*self.ends, self.action, self.cost, *self.marks}
        self.others = {p: name for p, name in enumerate(table.header.cells) if p not in known}
        self.exact = self.exported or any(_EXACT in folded(line) for line in table.title)
        self.spellings: dict[str, tuple[str, int]] = {}  # each name as first written, and where

    def contents(self) -> Contents:
        table, builder = self.table, self.builder
        if not table.rows and not self.exported:
            raise FormatError(f"it has no rows under the header on line {table.header.line}")
        if self.exported and not table.ended:
            raise FormatError("it is cut off within its last line; if not, end that line")
        costs = iter(self._costs())
        for line, cells in table.rows:
            source = self._state(0, line, cells)
            if self.exported and not any(cells[p or 0] for p in (self.ends[1], self.cost)):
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
        return builder.contents()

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
        elif self.builder.start in (None, number):
            self.builder.start = number
        else:
            raise FormatError(f"line {line}: a second state is marked as the start")

    def _costs(self) -> list[Cost]:
        """The cost in each row that has a target."""
        rows, place = [row for row in self.table.rows if row.cells[self.ends[1]]], self.cost
        if place is None or not (self.exported or any(row.cells[place] for row in rows)):
            self._check_no_cost_is_missed()
            return [1] * len(rows)
        costs = self.table._replace(rows=rows).numbers(place, "cost")
        for row, cost in zip(rows, costs, strict=True):
            if not 0 <= cost < np.inf:
                check_cost(cost, f"line {row.line}: the cost")
        return costs

    def _check_no_cost_is_missed(self) -> None:
        for place, name in self.others.items():
            cells = [row.cells[place] for row in self.table.rows if row.cells[place]]
            counter = heading(name) in ("", "id", "no", "index", "row", "key", "unnamed0")
            if cells and not counter and all(map(is_number, cells)):
                raise FormatError(
                    f"line {self.table.header.line}: the column {name!r} holds numbers. If they "
                    "are the costs, name it cost; if not, delete it or add a cost column"
                )

    def _number(self, name: str, line: int) -> int:
        """Unless names are exact, Sibiu beside sibiu is more often a slip than a second state."""
        if name in self.builder.numbers or self.exact:
            return self.builder.number(name)
        other, above = self.spellings.setdefault(folded(name).removesuffix("."), (name, line))
        if unicodedata.normalize("NFC", other) != unicodedata.normalize("NFC", name):
            raise FormatError(
                f"line {line}: {brief(name)} differs from {brief(other)} on line {above} only in "
                "letter case, spacing or a full stop. Spell them alike or, if they are two "
                f"states, put the line {_EXACT!r} above the header"
            )
        return self.builder.number(other)
