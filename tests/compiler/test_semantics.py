"""Code that the generated programs do not write. Each function's value ends up in the state.

PYTEST_DONT_REWRITE, or the `assert` in a rule would call pytest.
"""

# ruff: noqa: C408, RUF005, UP032
import bisect
import copy
import functools
import itertools
import math
import operator
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, Flag, IntEnum
from fractions import Fraction
from types import SimpleNamespace
from typing import ClassVar, NamedTuple

import numpy as np
import pytest
from both_engines import outcome

import stategraph as sg


class Vector(NamedTuple):
    x: int
    y: int = 0

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __neg__(self):
        return Vector(-self.x, -self.y)

    @classmethod
    def unit(cls, sign):
        return cls(sign, sign)


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = "s"
    SUITS: ClassVar[str] = "shd"

    @staticmethod
    def top():
        return 3


@dataclass(slots=True)
class Hand:
    cards: list = field(default_factory=list)
    size: int = field(init=False)

    def __post_init__(self):
        self.size = len(self.cards)


class Grid:
    def __init__(self, cells):
        self._cells = list(cells)

    def __getitem__(self, place):
        return self._cells[place]

    def __setitem__(self, place, value):
        self._cells[place] = value

    def __len__(self):
        return len(self._cells)

    def __iter__(self):
        yield from self._cells

    def __contains__(self, value):
        return value in self._cells

    def __eq__(self, other):
        return self._cells == other._cells

    def __iadd__(self, value):
        self._cells.append(value)
        return self

    @property
    def first(self):
        return self._cells[0]

    @first.setter
    def first(self, value):
        self._cells[0] = value


class Way(Enum):
    UP, DOWN = (0, 1), (0, -1)

    def __init__(self, dx, dy):
        self.dx, self.dy = dx, dy


Level, Rights = IntEnum("Level", "LOW MID HIGH"), Flag("Rights", "READ WRITE RUN")
MATRIX, WORDS = np.array([[1, 0, 2], [0, 3, 1]]), {"ab": 1, "ba": 2}
SETTINGS, GRIDS = SimpleNamespace(limit=2, names=["p", "q", "r"]), [Grid([1, 2]), Grid([3])]


def grid_changes(a, b, word):
    grid = Grid([a, b])
    grid[1] = a + 1
    grid.first += 2
    grid += b
    return *grid, len(grid), bool(grid), 3 in grid, grid == Grid([2, 1, 0]), sum(grid)


def grouped(a, b, word):
    groups = defaultdict(list)
    for place, letter in enumerate(word):
        groups[letter].append(place)
    return tuple((letter, *places) for letter, places in groups.items())


def queued(a, b, word):
    waiting, order = deque([a]), []
    while waiting and len(order) < 6:
        order.append(at := waiting.popleft() if b else waiting.pop())
        waiting.extend(n for n in (at + 1, at * 2) if n < 5)
    return tuple(order)


def grows_while_read(a, b, word):
    found = [a]
    for n in found:
        if n + b + 1 < 6:
            found.append(n + b + 1)
    return len(found), found[-1], tuple(found[1:3])


def counts(a, b, word):
    total = 0

    def add(n):
        nonlocal total
        total += n

    for letter in word:
        if letter == "a":
            add(a)
    return total


def dict_changes(a, b, word):
    table = {a: "x", b: "y", 9: "z"}
    del table[9]
    table |= {7: word[0]}
    try:
        for key in table:
            if key == 2:
                table[8] = ""
    except RuntimeError:
        return "changed"
    return tuple(table.items()), table.pop(1, None), len(table.keys() & {0, 1})


def raises(a, b, word):
    try:
        assert a != 1, "one"
        if a == 2:
            raise KeyError(word)
        first, second = word[:b]
    except (AssertionError, KeyError) as error:
        return isinstance(error, LookupError)
    except ValueError:
        return None
    return second + first


def array_changes(a, b, word):
    board = np.zeros((2, 3), int)
    board[a % 2, [0, b % 3]] = a + 1
    row = board[1]
    row += MATRIX[0]
    board.T[0] = b
    return tuple(board.flatten().tolist()), int(board.max()), tuple(board.min(axis=1).tolist())


FUNCTIONS = [
    *(grid_changes, grouped, queued, grows_while_read, counts, dict_changes, raises, array_changes),
    lambda a, b, word: -(Vector(a) + Vector.unit(b)),
    lambda a, b, word: Vector._make([a, b]) == (1, 2),
    lambda a, b, word: (
        Card(a) < Card(b, "h"),
        max(Card(a), Card(b)),
        Card.top(),
        Card.SUITS[a % 3],
    ),
    lambda a, b, word: Card(a, word[0]) in {Card(1, "a"), Card(2, "b")},
    lambda a, b, word: (Hand([a] * b).size, Hand().cards == [], Hand([a]) == Hand([b])),
    lambda a, b, word: (list(Way)[a % 2].dy, Way((0, 1 - a % 2 * 2)).name, Way["UP"].value[b % 2]),
    lambda a, b, word: (Level(a % 3 + 1) + b, Level(b % 3 + 1) > a, Rights(a) | Rights.RUN),
    lambda a, b, word: (
        SETTINGS.names[a % 3],
        a < SETTINGS.limit,
        len(GRIDS[b % 2]),
        GRIDS[a % 2].first,
    ),
    lambda a, b, word: (WORDS.get(word[:2]), word[1:] in WORDS, word.title(), word.zfill(5)),
    lambda a, b, word: (word.partition("b"), tuple(word.split("b")), word.center(b + 3), word * b),
    lambda a, b, word: (
        "{}-{x}".format(a, x=word[0]),
        f"{a:02d}{b!s:>2}",
        "-".join(map(str, [a, b])),
    ),
    lambda a, b, word: (Fraction(a, b + 1) + 1, a / (b + 1), math.isqrt(a), pow(a, b, 5), 2**-b),
    lambda a, b, word: (a in range(0, 4, 2), tuple(range(a, 9, b + 1)), len(range(5, a, -2))),
    lambda a, b, word: (bisect.bisect([1, 2, 4], a), math.prod([a, b]), int(word[0], 16)),
    lambda a, b, word: tuple(Counter(word).most_common(1)),
    lambda a, b, word: (
        tuple(sorted(Counter(word).values())),
        len(set(word)),
        "".join(dict.fromkeys(word)),
    ),
    lambda a, b, word: tuple(itertools.product(range(a % 2 + 1), word[:1], repeat=2)),
    lambda a, b, word: tuple(itertools.pairwise(word)) + tuple(itertools.starmap(max, [(a, b)])),
    lambda a, b, word: tuple(itertools.combinations([n for n in range(4) if n != a], b)),
    lambda a, b, word: tuple(zip(word, range(a), strict=a == 3)),
    lambda a, b, word: (
        functools.partial(divmod, 7)(b + 1) + operator.attrgetter("y", "x")(Vector(a, b))
    ),
    lambda a, b, word: tuple(sorted([n for n in range(4) if n != a], reverse=b == 1)),
    lambda a, b, word: (word[(1 << 70 | a) & 1 :], [a, b].pop((1 << 70 | b) & 1)),
    lambda a, b, word: (complex(a, b) * 1j + 1, (a + 1j).real, abs(b * 1j), word.encode()[a % 3]),
    lambda a, b, word, then=Card.top: then and WORDS.get and then() + a,
    lambda a, b, word: max(Vector(a, 1), Vector(b, 2), key=operator.itemgetter(0)),
    lambda a, b, word: (lambda *, result=0, **more: result + more["function"])(
        **dict(result=a, function=b)
    ),
    lambda a, b, word: (*sorted({*word, "c"}, reverse=True), len([*{a, b}])),
    lambda a, b, word: tuple(copy.deepcopy(SETTINGS.names) + [word])[a:],
    lambda a, b, word: ([[1], [2, 3]][a % 2] + [b])[-1] if [a][:b] else hasattr(word, "upper"),
    lambda a, b, word: int((MATRIX @ np.array([a, b, 1]))[a % 2] + MATRIX[b % 2, a % 3]),
    lambda a, b, word: tuple(
        np.concatenate([MATRIX[a % 2], [b]]).reshape(2, 2).sum(axis=0).tolist()
    ),
    lambda a, b, word: (
        b in np.array([a, 1]),
        tuple((-np.array([a, b])).tolist()),
        bool(~np.bool_(a)),
    ),
    lambda a, b, word: tuple(int(x[0]) for x in np.where(np.array([[a, 9], [9, b]]) == min(a, b))),
    lambda a, b, word: int(np.abs(np.array([a, b]) - 2).astype(np.uint8).sum()),
]


WAYS = {
    "as it is": lambda a, b, word: (a, b, word),
    "the string split": lambda a, b, word: (a, b, "".join([*word])),
    "types that may vary": lambda *state: [[part, None, part][state[0] % 2 * 2] for part in state],
}
"""Each gives the same arguments, which the compiler then holds in another form."""


def problem_of(function):
    rules = {
        "a": lambda s: ((s[0] + 1) % 4, s[1], s[2], None),
        "b": lambda s: (s[0], (s[1] + 1) % 3, s[2], None),
        "turn": lambda s: (s[0], s[1], s[2][1:] + s[2][0], None),
        "flip": lambda s: (s[0], s[1], ("a" if s[2][0] == "b" else "b") + s[2][1:], None),
        "ask": lambda s: (*s[:3], function(*s[:3])),
    }
    return sg.Problem((0, 0, "aab", None), rules)


@pytest.mark.slow
@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda f: f"line {f.__code__.co_firstlineno}")
def test_it_compiles_to_what_python_does(function):
    wanted = outcome(problem_of(function), engine="python")
    assert not isinstance(wanted, str), wanted
    for name, way in WAYS.items():
        problem = problem_of(lambda *state, way=way: function(*way(*state)))
        found = outcome(problem, engine="compiled")
        assert found == wanted, (name, found[:300])
