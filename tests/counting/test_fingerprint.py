"""No change in what the rules can reach passes for no change."""

import functools
import sys
import types

import pytest

from stategraph.counting.fingerprint import fingerprint

IMPORTS = """
import abc, argparse, array, builtins, collections, contextvars, ctypes, dataclasses, datetime
import enum, fractions, functools, io, itertools, logging, math, mmap, operator, os, pathlib
import random, re, sqlite3, sys, threading, time, types, typing, weakref
import networkx as nx, numpy as np
class Thing: pass
"""


def taken(source, n=1):
    """The fingerprint of `rule`, or else of a rule that uses `x`. `#N` stands for a number."""
    names = {"__name__": "model"}
    exec(f"{IMPORTS}def rule(): return x\n{source.replace('#N', str(n))}", names)
    return fingerprint(names["rule"])


READABLE = [
    "x = {#N: 0}.keys()",
    "x = {0: #N}.values()",
    "x = collections.OrderedDict(a=#N).items()",
    "x = types.MappingProxyType(collections.ChainMap({}, {0: #N}))",
    "x = collections.OrderedDict.fromkeys([#N, 3 - #N])",
    "x = collections.deque([0], maxlen=#N)",
    "x = collections.defaultdict(lambda: #N)",
    "x = {0: #N}.get",
    "x = [#N].__contains__",
    "x = slice(#N), bytearray(2)",
    "x = array.array('b', [#N])",
    "x = iter([#N])",
    "x = re.compile('#N').match",
    "x = operator.itemgetter(#N)",
    "x = functools.partial(max, #N)",
    "x = functools.partial(max); x.wall = #N",
    "x = functools.cache(lambda: 0); x.wall = #N",
    "x = functools.wraps(math.floor)(lambda n: #N)",
    "x = functools.singledispatch(lambda n: 0); x.register(int, lambda n: #N)",
    "x = argparse.Namespace(wall=#N)",
    "x = random.Random(#N)",
    "x = np.random.default_rng(#N)",
    "x = np.zeros(1, [('f#N', int)])",
    "x = np.ma.array([0, 0, 0], mask=np.arange(3) == #N)",
    "x = np.vectorize(lambda n: #N)",
    "x = nx.path_graph(#N)",
    "x = fractions.Fraction(#N)",
    "import pandas; x = pandas.DataFrame({'a': [#N]})",
    "import pandas; x = pandas.DataFrame(); x.wall = #N",
    "x = pathlib.Path('#N')",
    "x = io.StringIO('#N')",
    "x = datetime.date(2000, 1, #N)",
    "thing = Thing(); thing.wall = #N; x = weakref.ref(thing)",
    "thing = Thing(); thing.wall = #N; x = weakref.WeakValueDictionary(a=thing)",
    *(
        f"class Own({base}): pass\nx = Own(); x.wall = #N"
        for base in [
            "dict",
            "list",
            "set",
            "tuple",
            "int",
            "float",
            "str",
            "bytes",
            "fractions.Fraction",
            "nx.Graph",
        ]
    ),
    "class Own(float): pass\nx = Own(#N)",
    "class Own(list):\n def __iter__(self): return iter(())\nx = Own([#N])",
    "class Own(dict):\n def __reduce__(self): return dict, ()\nx = Own(a=#N)",
    "class Own: __slots__ = 'wall'\nx = Own(); x.wall = #N",
    "class x: _wall_ = #N",
    "class x: __call__ = functools.partial(max, #N)",
    "class Meta(type): wall = #N\nclass x(metaclass=Meta): pass",
    "class x: wall = property(None, lambda self, value: #N)",
    "class x(enum.Enum): A = 0\nx.A.wall = #N",
    "x = dataclasses.make_dataclass('x', [], namespace={'wall': #N})",
    "@dataclasses.dataclass\nclass x: a: int = dataclasses.field(metadata={0: #N})",
    "class x(typing.NamedTuple): wall: int = #N",
    "x = types.ModuleType('config'); x.__wall__ = #N",
    "__builtins__ = vars(builtins) | {'x': #N}\ndef rule(): return x",
]


@pytest.mark.parametrize("source", READABLE)
def test_data_is_read_whole(source):
    first = taken(source)
    assert not first.unreadable
    assert first.hashes == taken(source).hashes != taken(source, 2).hashes


@pytest.mark.parametrize(
    "source",
    [
        "x = dict.fromkeys([#N, 3 - #N])",
        "x = collections.Counter([#N, 3 - #N]).keys()",
        "class Own: wall = functools.cached_property(lambda self: 0)\nx = Own(); x.wall = #N",
    ],
)
def test_what_may_vary_between_runs_is_hashed_apart(source):
    first, second = taken(source), taken(source, 2)
    assert first.hashes == second.hashes
    assert taken(source).incidental == first.incidental != second.incidental


LEVEL = """
class Level:
    def __init__(self, name): self.rows = open(name).readlines()
    def reload(self): self.rows = self.path.read_text()
    def moves(self): return self.rows
x = Level.__new__(Level)
x.path = pathlib.Path("level.txt")
"""


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("x = (n for n in [1])", "x"),
        ("x = threading.local()", "x"),
        ("x = contextvars.ContextVar('x')", "x"),
        ("x = [mmap.mmap(-1, 1)]", "x"),
        ("x = memoryview(b'')", "x"),
        ("x = (ctypes.c_int * 2)()", "x"),
        ("x = np.frompyfunc(lambda n: n, 1, 1)", "x"),
        ("class Own(functools.partial): pass\nx = Own(max)", "x"),
        ("x = os.environ", "x"),
        ("from PIL._imagingmath import unop as x", "x"),
        ("def rule(): return open('level')", "open"),
        ("def rule(): return input()", "input"),
        ("def rule(): return np.loadtxt('level')", "np.loadtxt"),
        ("def rule():\n import numpy\n return numpy.load('level')", "numpy"),
        ("def rule():\n from sqlite3 import connect", "sqlite3.connect"),
        ("def rule(): return random.random()", "random.random"),
        ("def rule(): return np.random.rand()", "np.random.rand"),
        ("def rule(): return datetime.date.today()", "datetime.date"),
        ("def rule(): return sys.modules['config'].N", "sys.modules"),
        ("def rule(n): return os.environ['WALL' + n]", "os.environ"),
        ("def rule(n): return os.getenv(n)", "os.getenv"),
        ("def rule(): return Thing.__doc__", "__doc__"),
        (LEVEL + "def rule(): return x.reload()", "x"),
        (LEVEL + "def rule(): return Level('other')", "open"),
        (LEVEL + "def rule(): return type(x)('other')", "open"),
        (LEVEL + "def rule(name): return getattr(x, name)()", "open"),
    ],
)
def test_what_cannot_be_read_whole_is_named(source, named):
    assert named in taken(source).unreadable


@pytest.mark.parametrize(
    "source",
    [
        "x = threading.Lock(), threading.RLock(), logging.getLogger('rules')",
        "def rule(): print(time.perf_counter(), file=sys.stderr)",
        "def rule(): return os.environ['A'], os.environ.get('B', 1), os.getenv('C')",
        "def rule(): return np.add, np.sort, np.int8, np.random.default_rng, nx.shortest_path",
        "T = typing.TypeVar('T')\nclass Own(abc.ABC, typing.Generic[T]): pass\nx = Own()",
        "@dataclasses.dataclass(frozen=True)\nclass x: a: list[int] | None; b: 'typing.Any'",
        "class x(enum.Flag): A = 1; B = 2",
        LEVEL + "def rule(): return x.moves()",
    ],
)
def test_what_brings_no_data_from_outside_is_no_obstacle(source):
    assert taken(source).unreadable == []
    assert taken(source)[:2] == taken(source)[:2]


def test_a_users_module_may_have_the_name_of_one_of_pythons(monkeypatch):
    def marked(step):
        module = types.ModuleType("wave")
        module.__file__ = "/home/me/wave.py"
        monkeypatch.setitem(sys.modules, "wave", module)
        exec(f"def move(n): return n + {step}", vars(module))
        return fingerprint(module.move).hashes

    assert marked(1) == marked(1) != marked(2)


def test_a_long_chain_of_objects_has_a_fingerprint():
    def chain(last):
        return functools.reduce(lambda rest, n: types.SimpleNamespace(rest=rest), range(5000), last)

    assert fingerprint(chain(1)) == fingerprint(chain(1)) != fingerprint(chain(2))
