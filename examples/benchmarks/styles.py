"""One small model for each way of writing that is common in public code, against the plain loop.

Each is ``name(size) -> sg.Problem``. Name some to run only those.
"""

import copy
import hashlib
import itertools
import random
import sys
from collections import namedtuple
from enum import Enum
from functools import lru_cache
from statistics import median

import rivals
from harness import QUICK, judge, measure, timed

import stategraph as sg

STEPS = (("e", 1, 0), ("w", -1, 0), ("s", 0, 1), ("n", 0, -1))


def _holes(n):
    dice = random.Random(1)
    return {(x, y) for x in range(n) for y in range(n) if x + y > 4 and dice.random() < 0.2}


def _swapped(row, i):
    return (*row[:i], row[i + 1], row[i], *row[i + 2 :])


class Bare:
    def __init__(self, dials):
        self.dials = dials

    def turns(self):
        for i in range(len(self.dials)):
            dials = self.dials[:]
            dials[i] = (dials[i] + 1) % 4
            yield f"turn {i}", Bare(dials)


def set_of_children(n):
    """The children are gathered in a set. n! states."""
    near = lambda s: {_swapped(s, i) for i in range(n - 1)}
    return sg.Problem(tuple(range(n)), successors=lambda s: [("swap", t) for t in near(s)])


def cached_helper(n):
    """A pure helper under lru_cache."""

    @lru_cache(maxsize=None)
    def lamps(i):
        return 1 << i | 1 << min(i + 1, n - 1)

    return sg.Problem(0, successors=lambda s: [(f"press {i}", s ^ lamps(i)) for i in range(n)])


def local_counter(n):
    """itertools.count and next, inside one call."""

    def moves(s):
        for k in range(s.count(0)):
            rank = itertools.count()
            yield f"light {k}", tuple(1 if x == 0 and next(rank) == k else x for x in s)

    return sg.Problem((0,) * n, successors=moves)


def digest(n):
    """Doors are opened by a hash."""

    def moves(s):
        code = hashlib.md5(f"{s[0]},{s[1]}".encode()).hexdigest()
        for door, (name, dx, dy) in zip(code, STEPS):
            if door > "1" and 0 <= s[0] + dx < n and 0 <= s[1] + dy < n:
                yield name, (s[0] + dx, s[1] + dy)

    return sg.Problem((n // 2, n // 2), successors=moves)


class Terrain(dict):
    def __missing__(self, place):
        return None


def dict_subclass(n):
    """A table outside the state that is a dict with __missing__."""
    land = Terrain({(x, y): 1 + (x * y) % 7 for x in range(n) for y in range(n)})

    def moves(s):
        for name, dx, dy in STEPS:
            if (place := (s[0][0] + dx, s[0][1] + dy)) in land:
                yield name, (place, name), land[place]

    return sg.Problem(((0, 0), "e"), successors=moves)


class Vector(tuple):
    def __add__(self, other):
        return Vector(map(sum, zip(self, other)))

    def around(self, steps):
        return map(self.__add__, steps)


def tuple_subclass(n):
    """A vector class on tuple, with its own +."""
    steps = [Vector(step[1:]) for step in STEPS]

    def moves(s):
        for step in steps:
            t = s + step
            if 0 <= t[0] < n and 0 <= t[1] < n:
                yield "go", t

    return sg.Problem(Vector((0, 0)), successors=moves)


class Ground(str, Enum):
    FLOOR, WALL = ".", "#"


def big_grid(n):
    """A position in a large list of lists."""
    holes = _holes(n)
    rows = [[Ground.WALL if (x, y) in holes else Ground.FLOOR for x in range(n)] for y in range(n)]

    def moves(s):
        for name, dx, dy in STEPS:
            x, y = s[0] + dx, s[1] + dy
            if 0 <= x < n and 0 <= y < n and rows[y][x] != Ground.WALL:
                yield name, (x, y)

    return sg.Problem((0, 0), successors=moves)


Moment = namedtuple("Moment", "time place")


def action_is_state(n):
    """aima's short form, where the action is the next state, over a set of cells for each time."""
    cells = list(itertools.product(range(n), repeat=2))
    free = [{(x, y) for x, y in cells if (3 * x + 5 * y + t) % 7} for t in range(7 * (n // 7))]

    class Storm:
        initial, goal = Moment(1, (0, 0)), Moment(1, (n - 1, n - 1))

        def actions(self, s):
            t, (x, y) = (s.time + 1) % len(free), s.place
            near = [(x, y), *[(x + dx, y + dy) for _, dx, dy in STEPS]]
            return [Moment(t, p) for p in near if p in free[t]]

        def result(self, s, action):
            return action

    return sg.Problem.from_object(Storm())


def string_key(n):
    """Stacks as lists under deepcopy; the key sorts and joins their text."""

    def moves(stacks):
        for i, j in itertools.permutations(range(3), 2):
            if stacks[i]:
                after = copy.deepcopy(stacks)
                after[j].append(after[i].pop())
                yield (i, j), after

    key = lambda stacks: "|".join(sorted("-".join(stack) for stack in stacks))
    return sg.Problem([list("abcdefghij"[:n]), [], []], successors=moves, key=key)


class Panel:
    """== reads the rows, and not the count that follows from them."""

    def __init__(self, rows):
        self.rows, self.lit = rows, sum(map(sum, rows))

    def __eq__(self, other):
        return all(a == b for a, b in zip(self.rows, other.rows))

    def __hash__(self):
        return hash(str(self.rows))

    def presses(self):
        for y, row in enumerate(self.rows):
            if 0 in row:
                rows = [list(r) for r in self.rows]
                rows[y][row.index(0)] = 1
                yield f"row {y}", Panel(rows)


def own_eq(n):
    """A mutable class with a hand-written __eq__ and __hash__. 4**n states."""
    return sg.Problem(Panel([[0] * 3 for _ in range(n)]), successors=Panel.presses)


class Pegs:
    def __init__(self, rows=None):
        self.rows = rows or [[0]]

    def copy(self):
        return Pegs([[cell for cell in row] for row in self.rows])

    def put(self, y, x):
        self.rows[y][x] = 1
        return self


def copy_then_change(n):
    """`state.copy().change()`, where the constructor says `rows or default`. 2**n states."""
    moves = lambda s: [
        ((y, x), s.copy().put(y, x)) for y in range(2) for x in range(n // 2) if not s.rows[y][x]
    ]
    start = Pegs([[0] * (n // 2) for _ in range(2)])
    return sg.Problem(start, successors=moves, key=lambda s: tuple(map(tuple, s.rows)))


def counts_calls(n):
    """The problem object counts its expansions."""

    class Shuffle:
        calls = 0

        def moves(self, s):
            self.calls += 1
            return [(f"swap {i}", _swapped(s, i)) for i in range(n - 1)]

    return sg.Problem(tuple(range(n)), successors=Shuffle().moves)


class Trail:
    def __init__(self, dials, parent=None):
        self.dials, self.parent, self.steps = dials, parent, parent.steps + 1 if parent else 0

    def turns(self):
        for i, dial in enumerate(self.dials):
            if dial < 7:
                yield f"turn {i}", Trail([*self.dials[:i], dial + 1, *self.dials[i + 1 :]], self)


def parent_link(n):
    """The state is a search node: it holds its parent and its depth. 8**n states."""
    return sg.Problem(Trail([0] * n), successors=Trail.turns, key=lambda s: tuple(s.dials))


class Token:
    def __init__(self, name, place):
        self.name, self.place = name, place

    def __eq__(self, other):
        return vars(self) == vars(other)

    def __hash__(self):
        return hash(f"{self.name}@{self.place}")


class Track:
    def __init__(self, tokens):
        self.tokens = tokens

    def __eq__(self, other):
        return self.tokens == other.tokens

    def __hash__(self):
        return hash(frozenset(self.tokens))

    def moves(self):
        for t in self.tokens:
            if t.place < 3:
                yield t.name, Track(self.tokens - {t} | {Token(t.name, t.place + 1)})


def set_of_objects(n):
    """An object that holds a set of objects, each with __eq__ and __hash__. 4**n states."""
    return sg.Problem(Track({Token(f"t{i}", 0) for i in range(n)}), successors=Track.moves)


def keyed_objects(n):
    """A class with no __eq__, and a key."""
    return sg.Problem(Bare([0] * n), successors=Bare.turns, key=lambda s: tuple(s.dials))


class Tally:
    def __init__(self, done, total):
        self.done, self.left, self.total = done, total - done, total

    def moves(self):
        return [
            ("step", Tally(d, self.total))
            for d in (self.done - 1, self.done + 1)
            if 0 <= d < self.total
        ]


def keyed_chain(n):
    """A long narrow space of small objects, with a key, and a goal that is out of reach."""
    return sg.Problem(
        Tally(0, n), successors=Tally.moves, key=lambda s: s.done, goal=lambda s: s.left < 0
    )


def big_set(n):
    """A position, and a large set of obstacles."""
    holes = _holes(n)

    def moves(s):
        for name, dx, dy in STEPS:
            t = s[0] + dx, s[1] + dy
            if 0 <= t[0] < n and 0 <= t[1] < n and t not in holes:
                yield name, t

    return sg.Problem((0, 0), successors=moves)


Game = namedtuple("Game", "turn marks open")


def growing_dict(n):
    """A named tuple of a dict that gains keys and a list that loses items."""

    def run(marks, y, x, dy, dx, who):
        length = 0
        while marks.get((y := y + dy, x := x + dx)) == who:
            length += 1
        return length

    def moves(s):
        for cell in s.open:
            marks, rest = s.marks.copy(), list(s.open)
            marks[cell] = s.turn
            rest.remove(cell)
            ways = (0, 1), (1, 0), (1, 1), (1, -1)
            if all(
                run(marks, *cell, a, b, s.turn) + run(marks, *cell, -a, -b, s.turn) < 3
                for a, b in ways
            ):
                yield cell, Game("ox"[s.turn == "o"], marks, rest)

    return sg.Problem(Game("x", {}, [divmod(i, 4) for i in range(n)]), successors=moves)


SIZES = {
    set_of_children: 9,
    cached_helper: 17,
    local_counter: 17,
    digest: 400,
    dict_subclass: 200,
    tuple_subclass: 400,
    big_grid: 450,
    action_is_state: 56,
    string_key: 7,
    own_eq: 8,
    counts_calls: 9,
    parent_link: 6,
    set_of_objects: 8,
    copy_then_change: 16,
    keyed_objects: 9,
    keyed_chain: 150_000,
    big_set: 450,
    growing_dict: 12,
}
_KEYS = {growing_dict: lambda s: frozenset(s.marks.items())}


def plain(model, size):
    problem = model(size)
    return timed(rivals.plain_loop, problem, None, _KEYS.get(model) or problem.key)


def explore(model, size):
    problem = model(size)

    def work():
        graph = sg.explore(problem, threads=1)
        return len(graph), graph.engine

    return timed(work)


def compare(model, size):
    """Our time over the loop's. Neither includes the making of the model's tables."""
    loop, ours = (
        measure(side, model, size, runs=1, quiet=True).answer for side in (plain, explore)
    )
    states, engine = ours.answer
    assert states == loop.answer
    ratio = ours.seconds / loop.seconds
    print(f"  {model.__name__:18}{states:10,} states {loop.seconds:6.2f} s {ratio:6.2f} {engine}")
    return ratio


def main():
    named = [model for model in SIZES if model.__name__ in sys.argv] or SIZES
    ratios = [
        compare(model, 7 if QUICK else SIZES[model]) for model in ([big_set] if QUICK else named)
    ]
    judge("median time over the loop's", median(ratios), 1, at_most=1)
    judge("worst time over the loop's", max(ratios), 1, at_most=1.75)
    for model in () if QUICK else (big_grid, big_set, dict_subclass):
        if model in named:
            ratio = compare(model, int(SIZES[model] * 10**0.5))
            judge("at ten times the states, speed over the loop's", 1, ratio, at_least=5)


if __name__ == "__main__":
    main()
