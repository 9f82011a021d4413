"""``.csv`` and ``.tsv``: a row for each move."""

import csv
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError
from stategraph.formats.contents import Builder, Contents
from stategraph.formats.names import distinct_names
from stategraph.formats.numerals import is_amount
from stategraph.formats.tables import Table, folded, from_cell, heading, read_table, to_cell
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief, describe

_NOUNS = "node", "state", "vertex", "city", "town", "station", "place", "id", "nodeid", "name"


def _with_nouns(before: str, after: str) -> tuple[str, ...]:
    """Headings such as "from city" and "node 1"."""
    return tuple(
        name
        for noun in _NOUNS
        for name in [*(word + noun for word in before.split()), *(noun + end for end in after)]
    )


SOURCES = ("source", "from", "src")
TARGETS = ("target", "to", "dst", "dest", "destination")
COSTS = ("cost", "weight")
ACTIONS = ("action",)
# Names that count only if no column has one of those above.
OTHER_SOURCES = (
    *("origin", "start", "parent", "tail", "u", "state", "node"),
    *_with_nouns("source from src origin start parent current", "1a"),
)
OTHER_TARGETS = (
    *("end", "child", "head", "v", "next", "successor", "neighbour", "neighbor"),
    *_with_nouns("target to dst dest destination end child next", "2b"),
)
OTHER_COSTS = (
    *("costs", "distance", "dist", "length", "km", "miles", "time", "minutes", "duration"),
    *("price", "value", "w", "stepcost", "edgecost", "edgeweight", "distancekm", "traveltime"),
)
OTHER_ACTIONS = ("label", "move", "rule", "operator", "event", "transition", "input", "symbol")
_HEADINGS = {
    *(SOURCES + TARGETS + COSTS + ACTIONS),
    *(OTHER_SOURCES + OTHER_TARGETS + OTHER_COSTS + OTHER_ACTIONS),
    *("h", "heuristic"),
}
_LIKE_DATA = {*"uvwh", "start", "end", "next", "source", "target", "dest", *OTHER_ACTIONS}

_HEADER = "source", "target", "action", "cost", "source_marks", "target_marks"
_MARKS = "start", "goal", "unexpanded"
_EXACT = "# exact names"
_DECLARE = f"put the line {_EXACT!r} above the header"
_LIST = re.compile("[,;]")
_SLIP = re.compile(r"\.0?\Z")  # a full stop, or what pandas adds to a column of numbers with a gap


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
        if self.exported and table.cut:
            raise FormatError("it is cut off within its last line")
        if not self.exact:
            self._check_it_is_one_table()
            self._check_targets_are_not_lists()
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
            if not counter and 2 * sum(map(is_amount, cells)) >= len(cells) > 0:
                raise FormatError(
                    f"line {self.table.header.line}: the column {name!r} holds numbers. If they "
                    "are the costs, name it cost; if not, delete it or add a cost column"
                )

    def _check_it_is_one_table(self) -> None:
        """A sheet may hold a second table under the edges, or a note that passes for a header."""
        for above, (line, cells) in pairwise([self.table.header, *self.table.rows]):
            set_apart = line > above.line + 1 or above is self.table.header
            names = {heading(cell) for cell in cells if cell and set_apart}
            if len(names) > 1 and names <= _HEADINGS and not names <= _LIKE_DATA:
                raise FormatError(
                    f"line {line} looks like a second header, after that on line "
                    f"{self.table.header.line}. Keep only the edges or, if it is an edge, "
                    + _DECLARE
                )

    def _check_targets_are_not_lists(self) -> None:
        source, target = self.ends
        sources = {row.cells[source] for row in self.table.rows}
        for line, cells in self.table.rows:
            cell = cells[target]
            if cell not in sources and not sources.isdisjoint(map(str.strip, _LIST.split(cell))):
                raise FormatError(
                    f"line {line}: the target {brief(cell)} looks like a list. Give each target a "
                    f"row of its own or, if it is one state, {_DECLARE}"
                )

    def _number(self, name: str, line: int) -> int:
        """Unless names are exact, Sibiu beside sibiu is more often a slip than a second state."""
        if name in self.builder.numbers or self.exact:
            return self.builder.number(name)
        other, above = self.spellings.setdefault(_SLIP.sub("", folded(name)), (name, line))
        if unicodedata.normalize("NFC", other) != unicodedata.normalize("NFC", name):
            raise FormatError(
                f"line {line}: {brief(name)} differs from {brief(other)} on line {above} only in "
                "letter case, spacing or a final . or .0. Spell them alike or, if they are two "
                f"states, {_DECLARE}"
            )
        return self.builder.number(other)
