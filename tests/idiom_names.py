"""The classes, tables and generators that the lines in `compiler/idioms` use.

PYTEST_DONT_REWRITE
"""

# ruff: noqa: E722, E741, F401, SIM105, UP042

import bisect
import collections.abc as cabc
import copy
import dataclasses as dc
import enum
import functools as ft
import itertools as it
import math
import operator as op
import types
from collections import (
    ChainMap,
    Counter,
    OrderedDict,
    UserDict,
    UserList,
    defaultdict,
    deque,
    namedtuple,
)
from fractions import Fraction

import numpy as np

P = namedtuple("P", "x y")


class Col(enum.IntEnum):
    R = 0
    G = 1
    B = 2


class Fl(enum.Flag):
    A = 1
    B = 2
    C = 4


@dc.dataclass(frozen=True, order=True)
class D:
    x: int
    y: int = dc.field(default=0, compare=False)


@dc.dataclass(order=True)
class M:
    x: int
    y: list


TAB = {-1: "m", 0: "z", 1: "o", 2: None}
GRID = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
NP = np.array(GRID)
U8 = np.array([250, 3, 7, 128, 0], dtype=np.uint8)


class V:
    def __init__(s, x, y=0):
        s.x = x
        s.y = y

    def __eq__(s, o):
        return isinstance(o, V) and s.x == o.x

    def __hash__(s):
        return hash(s.x)

    def __lt__(s, o):
        return s.x < o.x

    def __add__(s, o):
        return V(s.x + o.x)

    def __radd__(s, o):
        return V(s.x + o + 100)

    def __len__(s):
        return abs(s.x)


class W(V):
    def __eq__(s, o):
        return s.y == o.y

    def __radd__(s, o):
        return V(-77)

    __hash__ = V.__hash__


class NE:
    def __init__(s, x):
        s.x = x

    def __eq__(s, o):
        return s.x == o.x

    def __ne__(s, o):
        return s.x > o.x


class Any:
    def __eq__(s, o):
        return o != 0

    def __hash__(s):
        return 1


ANY = Any()


class Pl:
    def __init__(s, x):
        s.x = x


OBJ = [Pl(0), Pl(1), Pl(2)]


class Vec(namedtuple("Vec", "x y")):
    def __add__(s, o):
        return Vec(s.x + o[0], s.y + o[1])

    def __radd__(s, o):
        return Vec(s.x + o[0], s.y + o[1])

    def __mul__(s, k):
        return Vec(s.x * k, s.y * k)

    __rmul__ = __mul__


class Rank(namedtuple("Rank", "x y")):
    def __lt__(s, o):
        return s.y < o.y


class CI(namedtuple("CI", "x y")):
    def __eq__(s, o):
        return s[0] == o[0]

    def __hash__(s):
        return hash(s[0])


class Dir(enum.Enum):
    N = (0, 1)
    E = (1, 0)
    S = (0, -1)
    W = (-1, 0)

    @property
    def dx(s):
        return s.value[0]

    def back(s):
        return Dir((-s.value[0], -s.value[1]))


class SE(str, enum.Enum):
    A = "a"
    B = "b"


class En(enum.Enum):
    OFF = 0
    ON = 1


@dc.dataclass
class PI:
    x: int
    z: list = dc.field(default_factory=list)

    def __post_init__(s):
        s.x = abs(s.x)


@dc.dataclass(frozen=True)
class Base:
    x: int


@dc.dataclass(frozen=True)
class Sub(Base):
    y: int = 0


@dc.dataclass(eq=False)
class NoEq:
    x: int


@ft.total_ordering
class TO:
    def __init__(s, x):
        s.x = x

    def __eq__(s, o):
        return s.x == o.x

    def __lt__(s, o):
        return s.x < o.x


class Miss(dict):
    def __missing__(s, k):
        return 5


MISS = Miss({0: 1})
OD = OrderedDict(x=1, y=2)
CNT = Counter({0: 2})
DD = defaultdict(int, {0: 1})
LL = [[1], [1], [2]]
FS = [frozenset({0}), frozenset({1}), frozenset({0, 1})]
INF = float("inf")
SS = {0, 1, 5}


def gen(t):
    for v in t:
        if v < 0:
            return 7
        yield v


def deleg(t):
    r = yield from gen(t)
    yield r


def trying(l):
    for i in range(len(l)):
        l[i] += 5
        try:
            yield l
        finally:
            l[i] -= 5


class Bad(ValueError):
    pass


def chk(v):
    if v < 0:
        raise Bad(v)
    assert v != 2, "two"
    return v


class Sq(cabc.Sequence):
    def __init__(s, x):
        s.x = list(x)

    def __getitem__(s, i):
        return s.x[i]

    def __len__(s):
        return len(s.x)


class Mp(cabc.Mapping):
    def __init__(s, **k):
        s.k = k

    def __getitem__(s, i):
        return s.k[i]

    def __iter__(s):
        return iter(s.k)

    def __len__(s):
        return len(s.k)


class NI:
    def __init__(s, x):
        s.x = x

    def __eq__(s, o):
        return s.x == o.x if isinstance(o, NI) else NotImplemented

    def __lt__(s, o):
        return s.x < o.x if isinstance(o, NI) else NotImplemented

    def __add__(s, o):
        return NI(s.x + o) if isinstance(o, int) else NotImplemented

    def __radd__(s, o):
        return NI(s.x - o) if isinstance(o, int) else NotImplemented

    def __iadd__(s, o):
        if not isinstance(o, bool):
            return NotImplemented
        s.x += 100
        return s


class NI2(NI):
    def __radd__(s, o):
        return NI(55)

    def __gt__(s, o):
        return "gt"


class Cnt:
    def __init__(s, x):
        s.x = x
        s.n = 0

    def __eq__(s, o):
        s.n += 1
        return s.x == o.x


class Never:
    def __eq__(s, o):
        return False

    __hash__ = object.__hash__


NEVER = Never()
NAN = float("nan")


class Ln(namedtuple("Ln", "x y")):
    def __len__(s):
        return 1


class It(namedtuple("It", "x y")):
    def __iter__(s):
        yield s.y


class Gi(namedtuple("Gi", "x y")):
    def __getitem__(s, i):
        return 42


class Bo(namedtuple("Bo", "x y")):
    def __bool__(s):
        return s.x > 0


class Al(namedtuple("Al", "x y")):
    __lt__ = tuple.__gt__
    plus = tuple.__add__


class BadB:
    def __bool__(s):
        return 1


class NegL:
    def __init__(s, x):
        s.x = x

    def __len__(s):
        return s.x


class Prop:
    def __init__(s, x):
        s.x = x

    @property
    def p(s):
        if s.x > 0:
            raise AttributeError
        return s.x


class Sl:
    __slots__ = ("x", "y")

    def __init__(s, x):
        if x > 0:
            s.x = x


class Desc:
    def __get__(s, o, c):
        return 9

    def __set__(s, o, v):
        pass


class HasD:
    x = Desc()

    def __init__(s, x):
        s.x = x


class Idx:
    def __init__(s, x):
        s.x = x

    def __index__(s):
        return s.x


class DM:
    def __divmod__(s, o):
        return "dm"

    def __floordiv__(s, o):
        return 1

    def __mod__(s, o):
        return 2

    def __abs__(s):
        return "abs"

    def __round__(s):
        return "r"


class Sh(enum.Enum):
    A = 1
    B = 2

    def __init__(s, v):
        s.w = v * 2

    def __bool__(s):
        return s.value == 1

    def __add__(s, o):
        return s.value + o


Sh.w = 0


class Mi(enum.Enum):
    @classmethod
    def _missing_(c, v):
        return next(iter(c))


class Mi2(Mi):
    X = 1
    Y = 2


class MyErr(Exception):
    def __init__(s, a, b):
        s.a = a


class NoInit:
    pass


class RetI:
    def __init__(s):
        return 1


PD = namedtuple("PD", "x y", defaults=[5])


class Ls(list):
    def __contains__(s, x):
        return True


LS = Ls([1, 2])
UD = UserDict({0: 1, 1: 2})
CM = ChainMap({0: 1}, {1: 2})
MP = types.MappingProxyType({0: 1})


class St(str):
    def __eq__(s, o):
        return True

    __hash__ = str.__hash__


ST = St("q")


def closing(l):
    try:
        yield 1
        yield 2
    except GeneratorExit:
        l.append("closed")
        raise


def bare(l):
    try:
        yield 1
        yield 2
    except:
        l.append("closed")


def guarded(t):
    for v in t:
        try:
            yield 6 // v
        except ZeroDivisionError:
            pass


def outer(l):
    yield from trying(l)


def note(l, t):
    for v in t:
        l.append(v)
        yield v


def kw(x, /, y=1, *, z=2):
    return x + y + z


def stop(v):
    if v > 0:
        raise StopIteration
    return v


@dc.dataclass
class AF:
    x: object


@dc.dataclass(frozen=True)
class FZ:
    x: int


class Le(namedtuple("Le", "x y")):
    def __le__(s, o):
        return s.x <= o.x and s.y <= o.y


class Said:
    def __init__(s, x):
        s.x = x

    def __repr__(s):
        return f"<{s.x}>"


class Told(Said):
    def __str__(s):
        return f"told {s.x}"


class Formatted(Told):
    def __format__(s, spec):
        return f"[{spec}]"
