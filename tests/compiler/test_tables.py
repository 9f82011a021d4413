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
from stategraph.compiler.machine.program import Program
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
    "SPARSE": {(1, 2): "near", (0, 10**6): "far", (2, 2): None},
    "CUBES": {(x, (y, z)): x / 2 for x in (-1, 2) for y in range(3) for z in range(1, 3)},
    "EDGE": {-(2**62), 1 - 2**62},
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
    *("SPARSE.get((a, b))", "(a, b) in SPARSE", "CUBES.get((a, (n, b)))", "a in EDGE"),
    *("(a << 58, -b << 58) in PAIRS", "(3, b) in PAIRS", "COSTS.get((n, 2))"),
]


@pytest.fixture
def copies(monkeypatch):
    """Makes every table count as large, and lists those that are copied."""
    copied = []
    reopened = codes.Codes.reopened
    once = tables.Tables._once
    box = tables.Tables.box

    def with_all_large(self):
        other = reopened(self)
        other.large = Everything()
        return other

    def noting(self, copy, container, *more):
        if address := once(self, copy, container, *more):
            copied.append(container)
        return address

    def noting_box(self, container, keyed):
        if found := box(self, container, keyed):
            copied.append(container)
        return found

    monkeypatch.setattr(tables.Tables, "box", noting_box)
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


class Room:
    cost = 1

    def __init__(self, n):
        self.doors = [(n + k) % 20 for k in range(n % 3)]
        self.height = n / 3
        if n % 2:
            self.key = n
            self.cost = 5

    def is_dark(self):
        return self.height > 1

    @property
    def first(self):
        return self.doors[0]


class Vault(Room):
    def __len__(self):
        return 0


class Snob:
    """It equals any key, and to ask it that is a change outside the rule."""

    asked = 0

    def __hash__(self):
        return 1

    def __eq__(self, other):
        Snob.asked += 1
        return True


def edges(n):
    return [((n * k) % 5, n / (k + 1)) for k in range(n % 4)]


TWENTY = range(20)
LIT = [Room(n) for n in TWENTY]
LIT[2].is_dark = lambda: "never"
NESTED = {
    "LISTS": [edges(n) for n in TWENTY],
    "BY_PAIR": {(x, y): tuple(edges(x + 2 * y)) for x in range(-4, 3) for y in range(6)},
    "DICTS": defaultdict(dict, {n: dict(edges(n + 4)) for n in range(-4, 16)}),
    "SETS": {n: {8 * n, 8, 16 * n, 3} for n in TWENTY},
    "RECORDS": [{"wall": n % 2 == 0, "to": [n], "size": 2 ** (40 * (n % 3))} for n in TWENTY],
    "CELLS": [[("#."[x % 2], x * y) for x in TWENTY] for y in TWENTY],
    "SPOTS": [Spot(n, (n, [n])) for n in TWENTY],
    "PLACES": [[Place(n, k) for k in range(n % 3)] for n in TWENTY],
    "NAMES": {n: [f"n{9 * n + k}" for k in range(3)] for n in TWENTY},
    "ROOMS": [Room(n) for n in TWENTY],
    "LIT": LIT,
    "SOME": [[None, Room(n), n, (n, "x"), Ground.WALL, "wall"][n % 6] for n in TWENTY],
    "VAULTS": [(Room, Vault)[n % 2](n) for n in TWENTY],
    "NANS": [(n, float("nan")) for n in TWENTY],
    "SNOBS": [{Snob(): n} for n in TWENTY],
    "Place": Place,
    "Room": Room,
}
ON_SHELVES = [
    *("[w + v for v, w in LISTS[a]]", "LISTS[n][b]", "LISTS[n][-1][0]", "len(LISTS[b])"),
    *("not LISTS[n]", "[*BY_PAIR[a, b]]", "BY_PAIR.get((b, a), ())", "DICTS[a][n]"),
    *("[(k, v) for k, v in DICTS[a].items()]", "[DICTS[b][k] for k in DICTS[b]]", "n in DICTS[a]"),
    *("DICTS[a].get(n, word)", "[k for k in SETS[n]]", "8 * a in SETS[n]", "RECORDS[a]['to'][0]"),
    *("CELLS[a][b][0] == '#'", "CELLS[n][b] < CELLS[b][n]", "SPOTS[a].y[1][0]", "PLACES[n][0].x"),
    *("Place(n, 0) in [p for p in PLACES[n]]", "NAMES[n][b] + word", "ROOMS[a].is_dark()"),
    *("ROOMS[n].first", "SOME[a + n] is None", "isinstance(SOME[n], Room) and SOME[n].doors[:]"),
]
BESIDE_SHELVES = [
    *("LISTS[n][1:]", "LISTS[n] == LISTS[b]", "LISTS[n] is LISTS[a]", "LISTS[n][a > 0]"),
    *("RECORDS[n]['size']", "RECORDS[n]['door']", "ROOMS[n].key", "ROOMS[n].cost", "ROOMS[n][0]"),
    *("LIT[n].is_dark()", "bool(VAULTS[n])", "NANS[n][0]", "SOME[b] == 2", "SOME[b + 3][0]"),
]


@pytest.mark.parametrize("reading", ON_SHELVES + BESIDE_SHELVES)
def test_entries_with_parts_read_as_in_their_table(reading, copies):
    assert not isinstance(compare_lines(reading, NESTED), Refusal)
    assert len(copies) > 1 or reading in BESIDE_SHELVES


@pytest.mark.parametrize(
    "lines", ["LISTS[n].append(1)", "ROOMS[n].cost = 2; 0", "SNOBS[n][1]", "n in SNOBS[n]"]
)
def test_an_entry_is_not_changed_and_runs_no_code_unseen(lines, copies):
    assert isinstance(compare_lines(lines, NESTED), Refusal)
    assert not Snob.asked


def test_a_graph_of_lists_is_copied_and_is_current_at_each_call(monkeypatch):
    size = 5000
    graph = {n: [((n * k + 1) % size, k) for k in range(1, 2 + n % 3)] for n in range(size)}
    problem = sg.Problem.from_neighbors(lambda n: graph[n], 0, weighted=True)
    events = []
    learn = Compiled.learn
    monkeypatch.setattr(Compiled, "learn", lambda *given: events.append(1) or learn(*given))
    for _ in range(2):
        found = sg.explore(problem, engine="compiled")
        assert list(found.edges(data=True)) == list(
            sg.explore(problem, engine="python").edges(data=True)
        )
        graph[size - 1].append((7, 9))
    assert len(events) < size / 2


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
    store = Program.store
    monkeypatch.setattr(Program, "store", lambda *given: made.append(1) or store(*given))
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
