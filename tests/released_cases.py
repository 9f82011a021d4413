"""The graphs in tests/formats/samples/0.1.0, which that release saved and pickled.

The samples name these classes, so they must keep their names and their module.
"""

from dataclasses import dataclass, field

from file_cases import CLASSES as USUAL
from file_cases import Boat, Point, Shelf, Side, sample
from small_problems import add_or_double, three_bits

import stategraph as sg


@dataclass
class Noted:
    count: int
    note: str = field(default="", compare=False)


@dataclass(frozen=True)
class Row:
    cells: list


@dataclass
class Dial:
    """0.1.0 told these apart by `turns` too, so its graphs hold states that are equal."""

    at: int
    turns: int = 0

    def __eq__(self, other):
        return self.at == other.at


CLASSES = [*USUAL, Noted, Row, Dial]


def counting(make, count, size):
    rules = {"up": lambda s: make(count(s) + 1) if count(s) + 1 < size else None}
    return sg.Problem(make(0), rules, lambda s: count(s) == size - 1)


def shelves():
    return counting(lambda n: {"on": Shelf([n, Point(n, 0)])}, lambda s: s["on"].books[0], 4)


def boats():
    return counting(lambda n: Boat(Side.LEFT, (n,)), lambda s: s.load[0], 4)


def noted(size):
    return counting(lambda n: Noted(n, f"step {n % 3}"), lambda s: s.count, size)


def dials(size, places):
    return counting(lambda n: Dial(n % places, n), lambda s: s.turns, size)


PICKLED = {
    "everything": sample,
    "parallel": lambda: sg.explore(add_or_double()),
    "compact": lambda: sg.explore(add_or_double(), compact=True),
    "packed": lambda: sg.explore(shelves(), compact=True, engine="compiled"),
    "packed, plain": lambda: sg.explore(boats(), compact=True, engine="compiled"),
    "from packed": lambda: sg.explore(shelves(), engine="compiled"),
    "keyed": lambda: sg.explore(three_bits(key=sorted), expand_goals=False),
    "reversed": lambda: sg.explore(add_or_double()).reverse(),
    "rows": lambda: sg.explore(counting(lambda n: Row([n]), lambda s: s.cells[0], 4)),
}
