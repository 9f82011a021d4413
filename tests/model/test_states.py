import enum
import os
import subprocess
import sys
from collections import Counter, OrderedDict, deque, namedtuple
from dataclasses import dataclass, field
from functools import partial
from math import comb

import numpy as np
import pytest
from small_problems import three_bits

import stategraph as sg
from stategraph.model.text import literal

Pair = namedtuple("Pair", "count log")


@dataclass
class Loose:
    count: int
    log: list = field(default_factory=list)


@dataclass(frozen=True)
class Fixed:
    count: int


class Level(enum.Enum):
    LOW, MIDDLE, HIGH = range(3)


class Thing:
    def __init__(self, count):
        self.count = count


FORMS = {
    "number": (lambda n: n, lambda s: s),
    "string": (lambda n: "x" * n, len),
    "tuple": (lambda n: (0,) * n, len),
    "list": (lambda n: [[n]], lambda s: s[0][0]),
    "dict": (lambda n: {"a": {"b": [n]}}, lambda s: s["a"]["b"][0]),
    "set": (lambda n: set(range(n)), len),
    "array": (lambda n: np.array([[n, 0]]), lambda s: int(s[0, 0])),
    "deque": (lambda n: deque([n]), lambda s: s[0]),
    "counter": (lambda n: Counter(a=n), lambda s: s["a"]),
    "ordered": (lambda n: OrderedDict(a=n), lambda s: s["a"]),
    "named tuple": (lambda n: Pair(n, [n]), lambda s: s.count),
    "dataclass": (Loose, lambda s: s.count),
    "frozen dataclass": (Fixed, lambda s: s.count),
    "enum": (Level, lambda s: s.value),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("compact", [False, True])
def test_every_function_is_handed_the_users_own_type(form, compact):
    make, count = FORMS[form]
    handed = set()

    def note(state):
        handed.add(type(state))
        return count(state)

    problem = sg.Problem(
        make(0),
        [sg.Rule("up", lambda s: make(note(s) + 1), when=lambda s: note(s) < 2, cost=note)],
        make(2),
        forbid=lambda s: note(s) < 0,
        heuristic=lambda s: 0 * note(s),
        show=lambda s: str(note(s)),
    )
    graph = sg.explore(problem, compact=compact)
    assert list(graph) == [sg.freeze(make(n)) for n in range(3)]
    assert graph.node(make(1)) == sg.freeze(make(1))
    assert make(2) in graph.goals
    for subject in (problem, graph):
        solution = sg.search(subject, "astar").solution
        assert str(solution) == "1. up  1\n2. up  2"
        assert {type(state) for state in solution.states} == {type(make(0))}
    assert handed == {type(make(0))}


def test_a_rule_may_change_its_state_in_place():
    def add(state):
        if state[0] < 2:
            state[0] += 1
            return state
        return None

    start = [0]
    assert list(sg.explore(sg.Problem(start, [add]))) == [(0,), (1,), (2,)]
    assert start == [0]


def test_successors_may_undo_its_change_after_each_yield():
    def flips(bits):
        for i in range(2):
            bits[i] ^= 1
            yield f"flip {i}", bits
            bits[i] ^= 1

    assert list(sg.explore(sg.Problem([0, 0], successors=flips))) == [
        (0, 0),
        (1, 0),
        (0, 1),
        (1, 1),
    ]


def test_a_class_that_compares_by_identity_needs_a_key():
    problem = sg.Problem(Thing(0), [lambda thing: Thing((thing.count + 1) % 3)], Thing(2))
    with pytest.raises(sg.ModelError, match="key"):
        sg.explore(problem)
    keyed = problem.replace(key=lambda thing: thing.count)
    assert len(sg.explore(keyed)) == 3
    assert [thing.count for thing in sg.bfs(sg.explore(keyed)).solution.states] == [0, 1, 2]


def test_such_a_class_inside_a_tuple_needs_a_key_too():
    with pytest.raises(sg.ModelError, match="key"):
        sg.explore(sg.Problem((0,), [lambda s: (Thing(0),)]), max_states=5)


@pytest.mark.parametrize("falsy", [0, (), "", False, frozenset()])
def test_a_falsy_value_is_an_ordinary_state(falsy):
    problem = sg.Problem(7, [lambda state: falsy], falsy)
    assert sg.bfs(problem).solution.states == [7, falsy]


def test_states_that_python_calls_equal_are_one():
    assert len(sg.explore(sg.Problem((0,), [lambda s: (False,), lambda s: (0.0,)]))) == 1


def test_the_first_state_met_stands_for_its_class():
    graph = sg.explore(three_bits(key=sorted))
    assert list(graph) == [(0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
    assert graph.node((0, 0, 1)) == (1, 0, 0)


def test_an_int_of_any_length_prints():
    assert str(sg.bfs(sg.Problem(0, [lambda n: 10**5000], 10**5000)).solution).count("0") == 5000


def test_a_frozen_dict_is_read_only_and_ignores_order():
    frozen = sg.freeze({"a": 1, "b": 2})
    assert {frozen} == {sg.freeze({"b": 2, "a": 1})}
    with pytest.raises(TypeError, match="read-only"):
        frozen["a"] = 2


@pytest.mark.slow
def test_output_does_not_depend_on_the_hash_seed():
    script = """if True:
        import stategraph as sg
        rules = {c: lambda s, c=c: s | {c} for c in "abcd"}
        problem = sg.Problem(set(), rules, set("abcd"))
        print(sg.dfs(problem, trace=True).trace, sg.bfs(problem).solution)
        print(list(sg.explore(sg.Problem.from_graph({"S": set("abcd")}, "S"))))
        print(list(sg.explore(sg.Problem("", [lambda s: None]), universe=set("abcd"))))
    """
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_callables_and_cycles_in_a_state_print_without_addresses():
    def idle():
        pass

    thing = Thing(idle)
    thing.push, thing.me, thing.lock = partial(setattr, thing, "count", 1), thing, memoryview(b"")
    text = str(sg.Solution(0, [sg.Move(0, "a", (thing, partial(len, thing)), 1)]))
    assert text == "1. a  (Thing(count=idle, me=..., lock=<memory>), partial(len))"


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"ordered"}))
def test_a_frozen_state_may_be_the_start_or_in_the_universe(form):
    make, count = FORMS[form]
    handed = set()

    def up(state):
        handed.add(literal(state))
        return make(count(state) + 1) if count(state) < 2 else None

    problem, frozen = sg.Problem(make(2), [up]), sg.freeze(make(1))
    assert (
        len(sg.reachable(problem, start=frozen)) == len(sg.explore(problem, universe=[frozen])) == 2
    )
    assert handed == {literal(make(1)), literal(make(2))}


def test_a_universe_of_tuples_gives_strings_where_the_states_are_strings():
    graph = sg.explore(sg.Problem("ab", [lambda s: None]), universe=[("a", "b"), ("b", "a")])
    assert list(graph) == ["ab", "ba"]


def test_a_dataclass_that_is_a_dict_prints_its_items():
    @dataclass
    class Bag(dict):
        size: int = 0

    bag = Bag()
    bag["key"] = 1
    assert literal(bag) == "{'key': 1}"


@pytest.mark.parametrize("kind", [dict, OrderedDict])
def test_a_named_tuple_may_hold_a_dict_that_gains_its_keys_in_any_order(kind):
    Game = namedtuple("Game", "marks free")

    def moves(game):
        for cell in game.free:
            # The first states have plain dicts, so their shape is the one that is learnt.
            table = kind if len(game.marks) >= 3 else dict
            rest = [other for other in game.free if other != cell]
            yield str(cell), Game(table(sorted(game.marks.items())) | {cell: 1}, rest)

    problem = sg.Problem(Game({}, list(range(7))), successors=moves)
    # An OrderedDict also tells which of its keys came last.
    ordered = sum(comb(7, size) * (size if size > 3 else 1) for size in range(8))
    assert len(sg.explore(problem, engine="python")) == (2**7 if kind is dict else ordered)
