"""Rules that a stand-in could mislead. Each must give Python's graph, or be refused by name."""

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


TABLE, ARRAY = Table(test=type), np.arange(3)
REFUSED = {
    "'is'": [lambda c: c is Color.RED, lambda c: c is True, case_true],
    "'is' ": [lambda c, other=True: c is (other if other else None)],
    "class pattern": [case_str],
    "isinstance": [lambda c: isinstance(c, str), by_default, functools.partial(by_default)],
    "type": [lambda c: type(c) == str, Asker(), lambda c: Sneaky.ONLY.peek(c)],  # noqa: E721
    "isinstance ": [lambda c: Built(c).answer, Built(0).ask],
    "__name__": [lambda c: f"{Shown(c)}", lambda c: "%s" % Shown(c), lambda c: str(Shown(c))],  # noqa: UP031
    "__class__": [lambda c: c.__class__ == str],  # noqa: E721
    "attribute format": [lambda c: "{.__class__}".format(c)],  # noqa: UP032
    "try": [joins],
    "import": [imports],
    "is_": [lambda c: operator.is_(c, None)],
    "getattr": [lambda c: getattr(c, "name", "")],
    "callable": [lambda c: callable(c)],
    "lru_cache": [functools.lru_cache(lambda c: c == 1)],
    "random": [lambda c: random.random() < 2],
    "Table": [lambda c: TABLE["test"](c) == str],  # noqa: E721
    "ndarray": [lambda c: int(ARRAY[1]) == c],
    "Counter": [lambda c: Counter([c])[1]],
    "holds 0.5": [lambda c: 0.5 if c == 1 else 0],
    "holds (0, 0)": [lambda c: (0, 0) if c == 1 else 0],
}


@pytest.mark.parametrize(
    ("cause", "question"), [(cause, q) for cause, questions in REFUSED.items() for q in questions]
)
def test_what_is_not_known_to_be_safe_runs_in_python(cause, question):
    problem = asking(question)
    assert sg.explore(problem).engine == "python"
    assert outcome(problem) == outcome(problem, engine="python")
    message = outcome(problem, engine="compiled")
    assert "rule 'ask' cannot be compiled" in message
    assert cause.strip() in message
    assert "(test_hazards.py, line" in message


NAN, NEIGHBOURS = math.nan, defaultdict(list, {0: [1], 1: [0]})
COMPILED = [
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


@pytest.mark.parametrize("question", COMPILED)
def test_what_is_safe_compiles_to_the_same_graph(question):
    problem = asking(question)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert sg.explore(problem).engine == "compiled"


def test_none_may_first_appear_after_is_none_was_recorded():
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


@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem(Counted(0), [lambda s: Counted((s.at + 1) % 3, s.steps + 1)]),
        sg.Problem(Unordered(0, 1), [lambda s: Unordered(s.b, (s.a + 2) % 4)]),
        sg.Problem(Twins([0], [0]), [bump, lambda s: replace(s, right=s.left)]),
        sg.Problem({"a": 0, "b": 1}, [lambda s: {"b": (s["a"] + 1) % 3, "a": s["b"]}]),
        sg.Problem((0, 1), [lambda s: [s[1], (s[0] + 1) % 3]]),
        sg.Problem((0, 1, 2), [lambda s: (*s[1:], s[0])], key=min),
        sg.Problem((0.0, -0.0, 1.0), [lambda s: (*s[1:], s[0])]),
        sg.Problem((enum.IntEnum("N", "A").A, 1, 2), [lambda s: (*s[1:], s[0])]),
        sg.Problem((frozenset(), 1), [lambda s: s[::-1]]),
        sg.Problem.from_graph({0: [1], 1: [2]}, 0),
    ],
)
def test_states_that_cannot_be_packed_run_in_python(problem):
    assert outcome(problem) == outcome(problem, engine="python")
    assert "cannot be compiled" in outcome(problem, engine="compiled")


def forgets(state):
    state[0] = 0


@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem([0, 0, 1], [lambda s: [*s[1:], s[0]], forgets], [1, 1, 1]),
        sg.Problem(5, [lambda n: n - 1, lambda n: 1 // (n - 2) * 0 + n]),
        sg.Problem(5, [sg.Rule("r", lambda n: n - 1, cost=lambda n: n)]),
        sg.Problem(5, [lambda n: n - 1], lambda n: 1 // n < 0),
        sg.Problem(5, [lambda n: n - 1], forbid=lambda n: 1 // n < 0),
    ],
)
def test_a_fault_in_the_model_gets_the_same_message_from_both(problem):
    message = outcome(problem, engine="python")
    assert isinstance(message, str)
    assert outcome(problem, engine="compiled") == outcome(problem) == message
