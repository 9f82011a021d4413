"""Values of each type that the compiler's overloads name, as expressions over a state.

The state is ``a, b, n, t, word, pair, cell``. `a` and `b` are small whole numbers of either sign,
and `n` is 0 to 3. The compiler takes the tuple `t` apart, and has one code for the string `word`
and one for the tuple `pair`. The type of `cell` varies. Names in capitals are outside the rule.
"""

import enum
import logging
import math
import operator
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

STATES = [
    (1, 2, 1, (1, 2, 0), "aba", (1, 2), 1),
    (0, 0, 0, (0, 0, 0), "", (), None),
    (-1, 1, 2, (2, -1, 2), " a,b", (2,), "a"),
    (2, -2, 3, (1, 0, 1), "b,aa", (0, 1), None),
    (-4, 5, 1, (2, 1, -1), "a", (1, 1), 2),
    (2, 2, 2, (0, 1, 2), "aba", (2,), 1),
]

Point = namedtuple("Point", "x y")
Level = enum.IntEnum("Level", "LOW MID HIGH", start=0)
Color = enum.Enum("Color", "RED GREEN")
Letter = enum.StrEnum("Letter", "a b")


class Vector(Point):
    def __add__(self, other):
        return Vector(self.x + other[0], self.y - other[1])

    def __rmul__(self, times):
        return Vector(self.x * times, self.y)

    def __gt__(self, other):
        return self.y < other[1]

    __radd__ = __add__


class Short(Point):
    """Its length is not that of its items."""

    def __len__(self):
        return 1


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: int = field(default=0, compare=False)


@dataclass
class Box:
    held: object


class Plain:
    size = 7

    def __init__(self, x):
        self.x = x

    @property
    def missing(self):
        return self.nowhere


class Row:
    def __init__(self, cells):
        self.cells = list(cells)

    def __iter__(self):
        return iter(self.cells)

    def __len__(self):
        return len(self.cells)

    def __getitem__(self, place):
        return self.cells[place]

    def __setitem__(self, place, value):
        self.cells[place] = value

    def __delitem__(self, place):
        del self.cells[place]

    def __contains__(self, value):
        return len(self.cells) - 3


class Named:
    """It has the text of what it holds, which need not be a string."""

    def __init__(self, x):
        self.x = x

    def __repr__(self):
        return self.x if self.x == 2 else f"<{self.x}>"


class Echo:
    """Has every operator, and says which one was called."""

    __hash__ = None


def _echoing(name):
    return lambda self, *others: (name, len(others))


for _name in "add sub mul truediv floordiv mod pow matmul lshift rshift and or xor".split():  # noqa: SIM905
    for _prefix in "", "r", "i":
        setattr(Echo, f"__{_prefix}{_name}__", _echoing(_prefix + _name))
for _name in "eq lt le gt ge neg pos invert abs".split():  # noqa: SIM905
    setattr(Echo, f"__{_name}__", _echoing(_name))


def logged(items, log):
    """Shows how far it has been gone through, and when."""
    for item in items:
        log.append(item)
        yield item


def failing(items):
    for item in items:
        yield 2 // item


def noting(log):
    def note(*arguments):
        log.append(arguments)
        return arguments[-1] if arguments else 0

    return note


def stopping(*arguments):
    return next(iter(()))


NAMES = {
    **{cls.__name__: cls for cls in (Point, Vector, Short, Card, Box, Plain, Row, Named, Echo)},
    **{cls.__name__: cls for cls in (Level, Color, Letter, Counter, defaultdict, deque, Fraction)},
    **{function.__name__: function for function in (logged, failing, noting, stopping)},
    "np": np,
    "LOG": logging.Logger("quiet", logging.ERROR),
    "operator": operator,
    "NAN": math.nan,
    "LIST": [2, 0, 1],
    "LISTS": [[1], [0, 2], []],
    "DICT": {1: 2, "a": 0, 0: 1},
    "ORDERED": OrderedDict({2: 1, 0: 3}),
    "COUNTS": Counter("aab"),
    "SET": {0, 2},
    "DEQUE": deque([1, 2]),
    "MATRIX": np.array([[1, 0, 2], [0, 3, 1]]),
    "BYTES": np.array([3, 250, 0], np.uint8),
    "PLAIN": [Plain(0), Plain(1)],
}

SAMPLES = {
    "None": ["None"],
    "ellipsis": ["..."],
    "int": ["a", "b", "n", "1", "-1", "n - 1", "2", "0"],
    "bool": ["a > 0", "n == 1", "True", "False"],
    "float": ["a / 2", "1.0", "NAN"],
    "numpy integer": ["np.int64(a)", "np.int64(n)", "np.int8(b)", "np.uint8(n)", "np.int64(1)"],
    "numpy bool": ["np.int64(a) > 0", "np.True_"],
    "int subclass": ["Level(n % 3)", "Level.MID"],
    "str": [
        *("''.join([*word, 'a', 'b'])", "''.join([*word])", "word", "'ab,'[n % 3]"),
        *("f'{a},{word}'", "word + word"),
        *("'a'", "'ab'", "''", "'x'", "'missing'", "'size'", "'count'"),
    ],
    "tuple": [
        *("t", "(a, b)", "pair", "(n % 2, 0)", "(1, 2)", "()", "(a, cell, b, n, a)"),
        *("((a, 1), (n, b))", "('a', word)", "([a], [b, n])", "(a, NAN)"),
    ],
    "named tuple": ["Point(a, b)", "Point(n % 2, 1)", "Point(1, 2)", "Vector(a, n)"],
    "list": [
        *("list(t)", "[a, b]", "list(pair)", "[x for x in t if x]", "[n % 2, 0]", "[]", "LIST"),
        *("[[a, 1], [n, b]]", "LISTS[n % 3]", "[*word]", "[a > 0, n, 1.0]", "[(n, a), (1, b)]"),
        "[x for x in set(t)]",
    ],
    "deque": ["deque(t)", "deque(pair)", "deque([x for x in t if x])", "DEQUE"],
    "range": ["range(n)", "range(a, b)", "range(b, a, -2)", "range(1, 3)"],
    "slice": ["slice(a, b)", "slice(n)", "slice(None, None, -1)", "slice(a, None, n)"],
    "dict": [
        *("{1: a, 'a': b}", "{a: 1, n: 2}", "{}", "DICT", "dict.fromkeys(pair, 1)"),
        *("{97: 'bb', 98: None}", "{0: [a], 1: []}"),
    ],
    "Counter": ["Counter(t)", "Counter({1: a, 0: b})", "Counter(word)", "Counter()", "COUNTS"],
    "defaultdict": ["defaultdict(int, {1: a})", "defaultdict(list)", "defaultdict(None, {n: 1})"],
    "dict subclass": ["ORDERED"],
    "dict view": [
        *("{1: a, n: b}.keys()", "{1: a, 2: b}.values()", "{1: a, n: b}.items()"),
        *("DICT.keys()", "dict.fromkeys(pair, 1).items()"),
    ],
    "set": ["set(t)", "{a, 1}", "{n}", "set()", "SET", "{(a, n)}"],
    "frozenset": ["frozenset(t)", "frozenset([n])", "frozenset([0, 1])", "frozenset(pair)"],
    "numpy array": [
        *("np.array(t)", "np.array([t, t[::-1]])", "np.array(t) > 0", "np.array(t)[::-1]"),
        *("np.array([t, t]).T", "np.array(t, np.int8)", "np.array([n % 2, 0])", "np.array(a)"),
        *("MATRIX", "MATRIX[n % 2]", "BYTES"),
    ],
    "dtype": ["np.array(t).dtype", "BYTES.dtype"],
    "iterator": [
        *("logged(t, log)", "iter(t)", "failing(t)", "logged([(a, 1), (n, b)], log)"),
        *("map(abs, t)", "logged(word, log)", "(x % 2 for x in set(t))", "zip(t, pair)"),
        "(len(x0) for _ in t)",  # it reads the first argument
    ],
    "other iterable": ["Row(t)", "Short(a, b)", "bytes([n, 1])", "Color", "Letter.a"],
    "instance": [
        *("Card(a, b)", "Card(1, n)", "Box([a])", "Box(np.int64(n))", "Plain(a)", "PLAIN[n % 2]"),
        *("Row(t)", "Named(a)", "Echo()", "Color(n % 2 + 1)", "Fraction(a, 3)"),
    ],
    "function": [
        *("noting(log)", "abs", "operator.neg", "operator.sub", "lambda x: x % 2", "int"),
        *("lambda *x: 1 // x[-1]", "lambda *x: len(x0)", "stopping", "list", "Box"),
    ],
    "class": ["int", "bool", "np.int8", "Point", "Vector", "tuple", "Color", "Plain"],
}
SAMPLES["anything"] = ["cell", *(sample for samples in SAMPLES.values() for sample in samples)]

PLAIN = ["a", "n", "cell", "1", "word", "'a'", "(a, 1)", "(int, str)"]
"""These suit most builtins, so with them a call is likely to come to something."""
WITH_METHODS = ["Echo()", "Row(t)", "Vector(a, n)"]
WIDE = ["1 << 70 | n", "(a << 65) - 1", "1 << 70"]
"""Only for builtins that come to an end with such numbers."""
