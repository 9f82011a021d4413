"""Tables outside the state, once they are copied into the machine."""

import enum
import random
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
from both_engines import outcome
from differential import compare_lines

import stategraph as sg
from stategraph.compiler.compiled import Compiled
from stategraph.compiler.recording import codes, tables
from stategraph.compiler.refusal import Refusal

Ground = enum.Enum("Ground", "FLOOR WALL")
Spot = namedtuple("Spot", "x y")


@dataclass(frozen=True)
class Place:
    x: int
    y: int


class Terrain(dict):
    def __missing__(self, place):
        return "void"


class Everything(set):
    def __contains__(self, mark):
        return True

    def __bool__(self):
        return True

    def __copy__(self):
        return self


TABLES = {
    "ROW": [n * n % 7 - 2 for n in range(20)],
    "MIXED": [None, 1, True, 1.0, "a", (1, 2), Ground.WALL, -0.0, 0.0] * 3,
    "TEXT": "the quick brown \N{FOX FACE} jumps",
    "GRID": [[Ground(1 + (x * y) % 2) for x in range(17)] for y in range(17)],
    "LINES": tuple("#." * 9 if y % 2 else "." * (16 + y) for y in range(18)),
    "ARRAY": np.arange(40, dtype=np.uint8).reshape(5, 8),
    "FLOATS": np.linspace(-1, 1, 21),
    "MASK": np.arange(20) % 3 == 0,
    "PAIRS": {(x, y) for x in range(-4, 3) for y in range(6) if (x + y) % 2},
    "SPOTS": {Spot(1, 2), (0, 0), (2,), "ab", 2, None},
    "PLACES": frozenset(Place(x, x) for x in range(4)),
    "TRUTHS": {True: "yes", 0: "no"},
    "WHOLES": {1.0: "one", 2: "two"},
    "COSTS": {(x, y): x - y for x in range(3) for y in range(3)},
    "WORDS": {"aba": [1], "a": [], "": [2, 3]},
    "COUNTS": Counter({1: 4, 2: 0}),
    "LAZY": defaultdict(int, dict.fromkeys(range(-4, 6), 3)),
    "LAND": Terrain({(1, 2): "hill", (0, 0): "plain"}),
    "QUEUE": deque(range(0, 40, 2)),
    "Place": Place,
    "Spot": Spot,
}
READINGS = [
    *("ROW[a]", "ROW[5 * b]", "ROW[6 * a]", "ROW[a > 0]", "ROW[np.int8(n)] + 1"),
    *("MIXED[a + n]", "MIXED[3 * n] == 1", "TEXT[8 * n]", "TEXT[a] == 't'"),
    *("GRID[a][b]", "GRID[n][4 * b] is GRID[1][1]", "LINES[n][17]", "LINES[a][b] == '#'"),
    *("ARRAY[a, b]", "ARRAY[n, 2 * b] * 9", "ARRAY[n][b]", "FLOATS[5 * n]", "MASK[a]"),
    *("(a, b) in PAIRS", "Spot(a, b) in PAIRS", "(a > 0, b) in PAIRS", "[a, b] in PAIRS"),
    *("(a, b) in SPOTS", "pair in SPOTS", "a in SPOTS", "cell in SPOTS", "(a,) not in SPOTS"),
    *("Place(a, n) in PLACES", "(a, n) in PLACES", "TRUTHS[n]", "TRUTHS.get(a > 0)"),
    *("WHOLES.get(a)", "COSTS[a, b]", "COSTS.get((a, b), word)", "COSTS.get((n, cell))"),
    *("WORDS.get(word)", "''.join([*word]) in WORDS", "COUNTS[a]", "LAZY[a]", "LAND[a, b]"),
    *("(a, b) in LAND", "LAND.get((a, b))", "b in ROW", "b in QUEUE", "cell in MIXED"),
]


@pytest.fixture
def copies(monkeypatch):
    """Makes every table count as large, and lists those that are copied."""
    copied = []
    reopened = codes.Codes.reopened
    once = tables.Tables._once

    def with_all_large(self):
        other = reopened(self)
        other.large = Everything()
        return other

    def noting(self, copy, container, *more):
        if address := once(self, copy, container, *more):
            copied.append(container)
        return address

    monkeypatch.setattr(codes.Codes, "reopened", with_all_large)
    monkeypatch.setattr(tables.Tables, "_once", noting)
    return copied


@pytest.mark.parametrize("reading", READINGS)
def test_a_copy_reads_as_its_table_does(reading, copies):
    assert not isinstance(compare_lines(reading, TABLES), Refusal)


@pytest.mark.parametrize(
    "reading",
    [
        *("ROW[a]", "TEXT[n]", "GRID[a][b]", "ARRAY[a, b]", "FLOATS[n]", "(a, b) in PAIRS"),
        *("Place(a, n) in PLACES", "COSTS.get((a, b))", "LAND[a, b]", "b in ROW"),
    ],
)
def test_the_usual_tables_are_copied(reading, copies):
    compare_lines(reading, TABLES)
    assert copies


def maze(is_free, side):
    def moves(place):
        x, y = place
        for name, x2, y2 in ("e", x + 1, y), ("w", x - 1, y), ("s", x, y + 1), ("n", x, y - 1):
            if 0 <= x2 < side and 0 <= y2 < side and is_free(x2, y2):
                yield name, (x2, y2)

    return sg.Problem((0, 0), successors=moves)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["rows", "array", "set"])
def test_a_table_that_is_missed_often_is_copied_and_is_current_at_each_call(kind, monkeypatch):
    side = 50
    dice = random.Random(0)
    rows = [[x + y < 4 or dice.random() > 0.2 for x in range(side)] for y in range(side)]
    array = np.array(rows)
    free = {(x, y) for y in range(side) for x in range(side) if rows[y][x]}
    readers = {
        "rows": lambda x, y: rows[y][x],
        "array": lambda x, y: array[y, x],
        "set": lambda x, y: (x, y) in free,
    }
    problem = maze(readers[kind], side)
    made = []
    once = tables.Tables._once
    monkeypatch.setattr(tables.Tables, "_once", lambda *given: made.append(1) or once(*given))
    before = outcome(problem, engine="compiled")
    assert made and before == outcome(problem, engine="python")

    for x in range(side):
        rows[40][x] = array[40, x] = False
        free.discard((x, 40))
    assert before != outcome(problem, engine="compiled") == outcome(problem, engine="python")


def test_a_short_tuple_that_the_rules_make_is_gone_through(monkeypatch):
    """It is a new object in each program, so to copy it would mean one rebuild after another."""
    first, last = Place(0, 0), Place(39, 39)
    problem = maze(lambda x, y: x == y or Place(x, y) not in (first, last), 40)
    programs = []
    begin = Compiled._begin_program
    monkeypatch.setattr(Compiled, "_begin_program", lambda *given: programs.append(begin(*given)))
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert len(programs) < 5


@pytest.mark.parametrize(("size", "program_count"), [(500, 1), (5000, 2)])
def test_a_table_is_copied_only_if_many_misses_are_left(size, program_count, monkeypatch):
    following = [*range(1, size), 0]
    programs = []
    init = Compiled.__init__
    monkeypatch.setattr(Compiled, "__init__", lambda *given: programs.append(init(*given)))
    assert len(sg.explore(sg.Problem(0, [lambda n: following[n]]), engine="compiled")) == size
    assert len(programs) == program_count + 1  # the graph has one of its own
