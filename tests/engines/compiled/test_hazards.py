"""Rules that could mislead a compiler. Each must give Python's graph, or be refused by name."""

import copy
import enum
import functools
import itertools
import math
import operator
import random
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from both_engines import outcome

import stategraph as sg

pytestmark = pytest.mark.usefixtures("eager")


class Color(enum.Enum):
    RED, BLUE = range(2)

    def other(self):
        return Color(1 - self.value)


class Sneaky(enum.Enum):
    ONLY = 0

    def peek(self, cell):
        return type(cell) in [str]


def asking(question, values=(0, 0, None, True, "a", Color.RED, 1)):
    """Turns the cells round, and writes down what `question` says of the first."""
    rules = {"turn": lambda s: (*s[1:-1], s[0], s[-1]), "ask": lambda s: (*s[:-1], question(s[0]))}
    return sg.Problem((*values, False), rules)


def case_true(cell):
    match cell:
        case True:
            return True
    return False


def case_str(cell):
    match cell:
        case str():
            return True
    return False


def case_values(cell):
    match [cell, 0]:
        case [None, _]:
            return "none"
        case [1 | Color.RED, *_]:
            return "one"
    return "other"


def joins(cell):
    try:
        return bool("".join([cell]))
    except TypeError:
        return False


def imports(cell):
    import builtins

    return builtins.isinstance(cell, str)


def by_default(cell, test=isinstance):
    return test(cell, str)


class Asker:
    def __call__(self, cell):
        return self.inner(cell)

    def inner(self, cell):
        return type(cell) in [str]


class Shy:
    def ask(self, cell):
        return cell == 1

    def draw(self):
        print(type(self))


class Heir(Shy):
    def __init__(self):
        super().__init__()
        self.unused = np.zeros(2)

    def __repr__(self):
        return type(self).__name__


class Built:
    def __init__(self, cell):
        self.answer = isinstance(cell, str)

    @classmethod
    def ask(cls, cell):
        return cls(cell).answer


@dataclass
class Shown:
    cell: object

    def __str__(self):
        return type(self.cell).__name__


class Table(dict):
    pass


class Loud:
    def __eq__(self, other):
        return next(COUNTER) < 0

    __hash__ = None


def one_shot(cell):
    backwards = reversed([cell, 2, 3])
    return len([*backwards]) + len([*backwards])


def ties(cell):
    pairs = [(1, "first"), (cell == 1, "second"), (1.0, "third")]
    key = operator.itemgetter(0)
    return (
        min(pairs, key=key)[1] + max(pairs, key=key)[1] + sorted(pairs, key=key, reverse=True)[0][1]
    )


def stops_early(cell):
    return any(1 // divisor for divisor in (1 + (cell == 1) * 0, 0))


def looks_up(cell):
    try:
        return {0: "zero", "a": 5}[cell]
    except KeyError:
        return None
    finally:
        cell = None


def aliases(cell):
    row = [0]
    rows = [row, row]
    rows[cell == 1][0] = 7
    return rows[0][0] + rows[1][0]


def changes_after_listing(cell):
    rows = []
    for value in (0, 1, "a", None):
        if cell != value:
            rows.append([value])
    for row in rows:
        row.append(0)
    return sum(map(len, rows))


def first_of_a_set(cell):
    for member in {0, 8, 16 * (cell == 1)}:
        return member
    return None


def sets_a_global(cell):
    global LAST
    LAST = cell


TABLE, ARRAY, COUNTER = Table(test=type), np.arange(3), itertools.count()
NAN, NEIGHBOURS = math.nan, defaultdict(list, {0: [1], 1: [0]})
LOUD = (Loud(),) * 9
TWO_ORDERS = [frozenset([0, 8]), frozenset([8, 0])]
REFUSED = {
    "class pattern": [case_str],
    "your own __str__": [lambda c: str.format("{}", Shown(c)), lambda c: "%s" % Shown(c)],  # noqa: UP031
    "your own __eq__": [lambda c: c in LOUD],
    "import": [imports],
    "random": [lambda c: random.random() < 2],
    "random.randint": [lambda c: random.randint(1, 1)],
    "a count from outside": [lambda c: next(COUNTER) < 0],
    "print": [lambda c: print(end="")],
    "global variable LAST": [sets_a_global],
    "'is' on two values of type int": [lambda c, big=10**6: (c == 1) * 10**6 is big],
    "62 bits": [
        lambda c: (2**40 + (c == 1)) * 2**40 % 5,
        lambda c: bool(np.int8(100) + np.int8(100 * (c == 1))),
    ],
    "order of a set": [
        first_of_a_set,
        lambda c: list({8, 0, 16 * (c == 1)})[0],  # noqa: RUF015
        lambda c: max({8, 0, 16 * (c == 1)}, key=lambda n: n % 8),
        lambda c: str({8, 16 * (c == 1)}),
        lambda c: len(sorted([frozenset([c == 1]), frozenset([2])])),
        lambda c: next(iter({n: -n for n in {8, 16 * (c == 1)}})),
    ],
    "defaultdict": [lambda c: len(defaultdict(list)) + len(NEIGHBOURS[5 if c == "a" else 0]) * 0],
    "held elsewhere": [changes_after_listing],
    "beside other kinds": [lambda c: sum(n * (c == n) for n in (0.5, np.int8(1)))],
}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    ("cause", "question"), [(cause, q) for cause, questions in REFUSED.items() for q in questions]
)
def test_what_is_not_known_to_be_safe_runs_in_python(cause, question):
    problem = asking(question)
    NEIGHBOURS.pop(5, None)
    message = outcome(problem, engine="compiled")
    NEIGHBOURS.pop(5, None)
    assert f"{sg.explore(problem).why_python}. With engine='auto' it runs in Python" == message
    assert outcome(problem) == outcome(problem, engine="python")
    assert "rule 'ask' cannot be compiled" in message
    assert cause in message
    assert "(test_hazards.py, line" in message


COMPILED = [
    *(case_true, by_default, functools.partial(by_default), joins, Asker(), Built(0).ask),
    *(one_shot, ties, stops_early, looks_up, aliases),
    lambda c: c is Color.RED,
    lambda c: isinstance(c, str),
    lambda c: c.__class__ == str,  # noqa: E721
    lambda c: Sneaky.ONLY.peek(c),
    lambda c: getattr(c, "name", ""),
    lambda c: TABLE["test"](c) is str,
    lambda c: int(ARRAY[1]) == c,
    lambda c: Counter([c])[1],
    lambda c: 0.5 if c == 1 else -0.0 if c else 0.0,
    lambda c: (0, c) if c == 1 else 0,
    lambda c: {0: None, "a": 3}.get(c, "b"),
    lambda c: f"{[(1,), (True,), (1.0,)][len(str(c)) % 3]}",
    lambda c: next(iter(TWO_ORDERS[c == 1])),
    lambda c: all(n % 8 == 0 for n in {8, 0, 16 * (c == 1)}),
    lambda c: next(iter({c == 1})),
    lambda c: (1 + (c == 1) << 70) % 5,
    lambda c: c is None,
    lambda c: "none" if c is None else "some",
    lambda c: c in (NAN,),
    lambda c: c == 1.0,
    lambda c: c in range(1, 3),
    lambda c: c == Color.RED and c.other(),
    lambda c: f"{c!r:>3}"[:3],
    lambda c: "%s" % (c,),  # noqa: UP031
    lambda c: copy.deepcopy([c])[0],
    lambda c: copy.copy(c),
    lambda c: c in (0, 1) and NEIGHBOURS[c][0],
    lambda c: c in (0, 1) and math.floor(2**c + 0.5) - c,
    lambda c: next(itertools.chain([c], [0])),
    lambda c: len(list(filter(None, [c]))),
    {0: "zero", None: "none"}.get,
    lambda c: c == "a" and c in "abc" and "".join([c, c]),
    lambda c: c in range(-5000, 1),
    Shy().ask,
    Heir().ask,
    case_values,
]


@pytest.mark.slow
@pytest.mark.parametrize("question", COMPILED)
def test_what_is_safe_compiles_to_the_same_graph(question):
    problem = asking(question)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert sg.explore(problem).engine == "compiled"


def test_a_type_may_first_appear_late():
    rules = {
        "turn": lambda s: (s[1], s[2], s[0], s[3]),
        "ask": lambda s: (*s[:3], s[0] is None),
        "clear": lambda s: (None, *s[1:]) if s[0] == 3 else None,
    }
    problem = sg.Problem((1, 2, 3, False), rules)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")


def test_multiplying_a_list_in_place_by_a_cell_changes_that_list():
    def rule(state):
        items = alias = [0]
        items *= state[0]
        return (state[1], state[0], state[0] if len(alias) == 2 else state[1])

    problem = sg.Problem((2, 2, 2), [rule, lambda s: (s[0], 3, s[2])])
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")


@dataclass
class Counted:
    at: int
    steps: int = field(default=0, compare=False)


@dataclass
class Twins:
    left: list
    right: list


class Unordered(namedtuple("Unordered", "a b")):
    def __eq__(self, other):
        return sorted(self) == sorted(other)

    def __hash__(self):
        return hash(frozenset(self))


def bump(twins):
    twins.left[0] = (twins.left[0] + 1) % 3
    return twins


class Plain:
    def __init__(self, at):
        self.at = at


class Written:
    def __init__(self, cells):
        self.cells = cells

    def __eq__(self, other):
        return isinstance(other, Written) and self.cells == other.cells

    def __hash__(self):
        return hash(tuple(self.cells))


def turn(state):
    return (*state[1:], state[0])


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (
            sg.Problem([Unordered(0, 1)], [lambda s: [Unordered(s[0].b, 2)]]),
            "state[0] is a Unordered",
        ),
        (
            sg.Problem(Twins([0], [0]), [bump, lambda s: replace(s, right=s.left)]),
            "one list in two",
        ),
        (sg.Problem(0, [lambda s: None if s else [1]]), "is a list in some states"),
        (sg.Problem({"at": np.zeros(2)}, [lambda s: s]), "state['at'] is a numpy array of float64"),
        (sg.Problem(1, [lambda n: n * 3 if n < 3**450 else None]), "62 bits"),
        (
            sg.Problem(frozenset([0, 8]), successors=lambda s: [(str(n), s - {n}) for n in s]),
            "sorted(",
        ),
        (sg.Problem(0, successors=lambda n: {("a", (n + 1) % 3), ("b", 0)}), "order of a set"),
        (sg.Problem.from_graph({0: [1], 1: [2]}, 0), "written-out graph"),
    ],
)
def test_other_models_run_in_python_and_the_cause_is_named(problem, cause):
    assert outcome(problem) == outcome(problem, engine="python")
    assert cause in outcome(problem, engine="compiled")


@pytest.mark.slow
@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem({"a": 0, "b": 1}, [lambda s: {"b": (s["a"] + 1) % 3, "a": s["b"]}]),
        sg.Problem((0, 1, 2), [turn], key=min),
        sg.Problem(Written([0, 1, 2]), [lambda s: Written([*turn(s.cells)])], Written([2, 0, 1])),
        sg.Problem((0.0, -0.0, 1.0), [turn]),
        sg.Problem((enum.IntEnum("N", "A").A, 1, 2), [turn]),
        sg.Problem(((1,), (True,), (1.0,), 0), [turn]),
        sg.Problem((frozenset(), 1), [turn]),
        sg.Problem((0, 1), [lambda s: (not s[1], s[0])], (True, False)),
        sg.Problem(
            Counter(a=2), [lambda c: c + Counter("b") - Counter("a") if c["a"] else None], {"b": 2}
        ),
        sg.Problem(
            Counted(0), [lambda s: Counted((s.at + 1) % 3, s.steps + 1)], key=lambda s: s.at
        ),
        sg.Problem(
            (),
            [
                lambda s, n=n: (*s, n) if len(s) < 3 or (not any(s) and len(s) < 30) else None
                for n in (0, 1)
            ],
        ),
        sg.Problem(frozenset(), [lambda s: s | {len(s)} if len(s) < 200 else None]),
        sg.Problem(1, [lambda n: n << 7 | 1 if n < 2**400 else None, lambda n: n >> 70], 2**70),
        sg.Problem(0, [lambda n: n * -5 + 1 if abs(n) < 2**58 else None]),
    ],
)
def test_states_that_outgrow_the_sample_or_are_equal_in_disguise_compile(problem):
    for compact in (False, True):
        assert outcome(problem, engine="compiled", compact=compact) == outcome(
            problem, engine="python"
        )


def test_a_universe_that_is_cut_short_after_a_new_beginning_leaves_the_graph_truncated():
    problem = sg.Problem((0, 0), [lambda s: (s[0] + 1, 0) if 0 <= s[0] < 5 else None])
    graph = sg.explore(problem, engine="compiled", universe=[(-1, "a"), (-2, "b")], max_states=7)
    assert (len(graph), graph.truncated) == (7, True)


def test_objects_that_compare_by_identity_compile_with_a_key():
    problem = sg.Problem(Plain(0), [lambda s: Plain((s.at + 1) % 4)], key=lambda s: s.at)
    graph = sg.explore(problem, engine="compiled")
    assert [node.at for node in graph] == [0, 1, 2, 3]
    assert graph.node(Plain(2)).at == 2


def forgets(state):
    state[0] = 0


@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem([0, 0, 1], [lambda s: [*s[1:], s[0]], forgets], [1, 1, 1]),
        sg.Problem(5, [lambda n: n - 1, lambda n: 1 // (n - 2) * 0 + n]),
        sg.Problem(5, [sg.Rule("r", lambda n: n - 1, cost=lambda n: n or None)]),
        sg.Problem(5, [lambda n: n - 1], lambda n: 1 // n < 0),
        sg.Problem(5, [lambda n: n - 1], forbid=lambda n: 1 // n < 0),
    ],
)
def test_a_fault_in_the_model_gets_the_same_message_from_both(problem):
    message = outcome(problem, engine="python")
    assert isinstance(message, str)
    assert outcome(problem, engine="compiled") == outcome(problem) == message
