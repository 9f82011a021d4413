"""Every engine, look-up and file agrees with Python's ``==``, over generated classes."""

import random
from collections import Counter, namedtuple
from dataclasses import dataclass, field, make_dataclass
from functools import cached_property

import cloudpickle
import numpy as np
import pytest

import stategraph as sg
from stategraph.formats.native import npz_file


def same_place(a, b):
    return type(a) is type(b) and (a.at, a.keys) == (b.at, b.keys)


def random_class(rng):
    """A class of `at`, `keys` and `note`, and whether its ``==`` looks at the note."""
    members = {}
    own = rng.choice(["none", "none", "eq", "eq and hash"])
    if own != "none":
        members["__eq__"] = same_place
    if own == "eq and hash":
        members["__hash__"] = lambda s: hash((s.at, frozenset(s.keys)))
    if rng.random() < 0.5:
        members["twice"] = cached_property(lambda s: [s.at] * 2)
    if rng.random() < 0.35:
        for name in rng.sample(["__len__", "__getitem__", "__iter__"], rng.randint(0, 3)):
            members[name] = lambda s, *_, name=name: 0 if name == "__len__" else iter("x")
        return type("Made", (namedtuple("Made", "at keys note"),), members), own == "none"
    compare, slots = rng.random() < 0.5, "twice" not in members and rng.random() < 0.5
    names = ["at", "keys", ("note", int, field(compare=compare))]
    kind = make_dataclass("Made", names, namespace=members, frozen=rng.random() < 0.6, slots=slots)
    return kind, own == "none" and compare


def random_model(rng):
    kind, noted = random_class(rng)
    size, with_sets = rng.randint(2, 5), rng.random() < 0.6

    def make(at, keys, note):
        state = kind(at, rng.choice([set, frozenset])(keys) if with_sets else "a" * len(keys), note)
        if rng.random() < 0.5:
            getattr(state, "twice", None)
        return state

    if with_sets:
        rules = {
            "go": lambda s: make((s.at + 1) % size, s.keys, 1 - s.note),
            "take": lambda s: make(s.at, "a", 0),
        }
    else:  # these compile
        rules = {
            "go": lambda s: kind((s.at + 1) % size, s.keys, 1 - s.note),
            "take": lambda s: kind(s.at, "a", 0),
        }
    every = [make(a, k, n) for a in range(size + 1) for k in ("", "a") for n in (0, 1)]
    return sg.Problem(make(0, "", 0), rules, rng.choice(every)), every, noted


def by_equality(problem):
    """The reachable states, found with nothing but ``==``."""
    states = [problem.start]
    for state in states:
        for rule in problem.rules:
            if not any((child := rule.apply(state)) == other for other in states):
                states.append(child)
    return states


def graphs(problem, tmp_path):
    for engine in ("python", "auto"):
        for compact in (False, True):
            yield (graph := sg.explore(problem, engine=engine, compact=compact))
    for name in ("a.json", "a.npz"):
        sg.save(graph, tmp_path / name)
        yield sg.load(tmp_path / name, classes=[type(problem.start)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(80))
@pytest.mark.usefixtures("eager")
def test_all_agree_with_pythons_equality(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(npz_file, "_FEWEST", 1)
    problem, every, _ = random_model(random.Random(seed))
    states = by_equality(problem)
    solvable = any(problem.goal == state for state in states)
    for a in every:
        assert [sg.freeze(a) in {sg.freeze(b)} for b in every] == [a == b for b in every]
    for graph in graphs(problem, tmp_path):
        nodes = list(graph)
        assert len(nodes) == len(states) and all(node in graph for node in nodes)
        assert len(graph.goals) == solvable
        for state in every:
            places = [place for place, other in enumerate(states) if other == state]
            assert (state in sg.reachable(graph)) == bool(places)
            assert sg.analyze(graph, goal=state).solvable == bool(places)
            for place in places:
                assert graph.node(state) == nodes[place]
    for strategy in ("bfs", "dfs", "ucs", "iddfs"):
        assert bool(sg.search(problem, strategy)) == solvable
    why = sg.explain(problem)
    assert why.proved != solvable


@pytest.mark.parametrize("seed", range(40))
def test_explain_speaks_only_of_what_is_compared(seed):
    problem, every, noted = random_model(random.Random(seed))
    text = str(sg.explain(problem.replace(goal=every[-1])))
    assert "state.at" in text or type(problem.start).__hash__.__name__ == "<lambda>"
    assert noted or "note" not in text


def test_a_pickle_finds_states_that_have_an_equality_of_their_own():
    kind = make_dataclass("Made", ["at", "keys", "note"], namespace={"__eq__": same_place})
    graph = sg.explore(sg.Problem(kind(0, "", 0), [lambda s: kind(1 - s.at, "", s.note + 1)]))
    assert cloudpickle.loads(cloudpickle.dumps(graph)).node(kind(1, "", 9)).at == 1


@dataclass
class Grid:
    cells: np.ndarray

    def __eq__(self, other):
        return np.array_equal(self.cells, other.cells)


class Bare:
    def __init__(self, cells):
        self.cells, self.seen = cells, object()

    def __eq__(self, other):
        return isinstance(other, Bare) and (self.cells == other.cells).all()


@pytest.mark.parametrize("make", [Grid, Bare])
def test_an_eq_that_compares_attributes_needs_no_hash(make):
    problem = sg.Problem(make(np.arange(3)), [lambda s: make(np.roll(s.cells, 1))])
    assert len(sg.explore(problem)) == 3
    assert len(sg.bfs(problem.replace(goal=make(np.array([1, 2, 0])))).solution) == 2


@pytest.mark.parametrize(
    "equal",
    [
        lambda a, b: a.x % 5 == b.x % 5,
        lambda a, b: {a.x, a.y} == {b.x, b.y},
        lambda a, b: (a.x, a.y) in [(b.x, b.y), (b.y, b.x)],
        lambda a, b: a.x == b.x or a.y == b.y,
        lambda a, b: str(a) == str(b),
        lambda a, b: a.x == b.x and (a.y is None or b.y is None or a.y == b.y),
    ],
)
@pytest.mark.parametrize("frozen", [False, True])
def test_any_other_eq_needs_a_hash(equal, frozen):
    kind = make_dataclass("Pair", "xy", namespace={"__eq__": equal}, frozen=frozen)
    with pytest.raises(sg.ModelError, match="give it a __hash__"):
        sg.explore(sg.Problem(kind(0, 1), [lambda s: kind(s.y, s.x)]))


@dataclass(frozen=True)
class Dial:
    at: int
    turns: int = 0

    def __eq__(self, other):
        return isinstance(other, Dial) and self.at == other.at


def test_such_an_object_may_first_appear_after_the_start():
    rules = [lambda s: (Dial(0, 1),), lambda s: (Dial(0, 2),)]
    problem = sg.Problem((None,), rules, (Dial(0),))
    assert (len(sg.explore(problem)), sg.bfs(problem).status) == (2, "solved")


def test_one_that_appears_late_in_a_list_is_filed_rightly():
    def step(s, turns):
        return [s[0] + 1, None if s[0] < 300 else Dial(0, turns)] if s[0] < 400 else None

    problem = sg.Problem([0, None], [lambda s: step(s, 1), lambda s: step(s, 2)])
    assert len(sg.explore(problem)) == 401


def test_one_that_appears_too_late_to_be_filed_rightly_is_refused():
    rules = [lambda s: (s[0] + 1, None if s[0] < 300 else Dial(0)) if s[0] < 400 else None]
    with pytest.raises(sg.ModelError, match="__hash__ that agrees"):
        sg.explore(sg.Problem((0, None), rules))


def test_a_subclass_that_inherits_eq_compares_only_the_inherited_fields():
    base = make_dataclass("Base", ["at"])
    kind = make_dataclass("More", ["note"], bases=(base,), eq=False)
    assert len(sg.explore(sg.Problem(kind(0, 0), [lambda s: kind(1 - s.at, s.note + 1)]))) == 2


def test_a_list_in_a_goal_matches_a_tuple_in_a_state_on_both_engines():
    row = make_dataclass("Row", ["cells"], frozen=True)
    problem = sg.Problem(row((0, 1)), [lambda s: row(s.cells[::-1])], row([1, 0]))
    assert [len(sg.explore(problem, engine=e).goals) for e in ("python", "compiled")] == [1, 1]


def test_a_state_that_is_not_equal_to_itself_is_refused():
    with pytest.raises(sg.ModelError, match="NaN"):
        sg.bfs(sg.Problem(np.array([1, np.nan]), [lambda s: s[::-1]], np.array([np.nan, 1])))


def test_a_frozen_class_whose_eq_compares_every_field_is_its_own_node():
    members = {"__eq__": lambda a, b: type(a) is type(b) and a.keys == b.keys}
    kind = make_dataclass("Held", ["keys"], namespace=members, frozen=True)
    graph = sg.explore(sg.Problem(kind(frozenset()), [lambda s: kind({"a"})]))
    assert kind(frozenset("a")) in graph and {type(node) for node in graph} == {kind}


def test_an_object_of_a_subclass_may_be_equal():
    sub = type("Sub", (Bare,), {})
    assert sg.bfs(sg.Problem(Bare(np.zeros(1)), [lambda s: sub(np.ones(1))], Bare(np.ones(1))))


def test_a_dict_as_the_goal_matches_a_counter():
    assert sg.bfs(sg.Problem(Counter(a=1), [lambda s: Counter(b=1)], {"a": 0, "b": 1}))
