"""Classes whose ``__eq__`` compares values that it derives, or disagrees with their hash."""

from typing import NamedTuple

import pytest
from both_engines import outcome

import stategraph as sg
from stategraph.compiler.implied_key import implied_key

pytestmark = pytest.mark.usefixtures("eager")


class Dials:
    def __init__(self, dials, turns=0):
        self.dials = dials
        self.turns = turns

    def __str__(self):
        return "|".join(map(str, self.dials))

    def __hash__(self):
        return hash(tuple(sorted(self.dials)))

    @property
    def total(self):
        return sum(self.dials)

    def moves(self):
        left, right = self.dials
        yield "left", type(self)([(left + 1) % 13, right], self.turns + 1)
        yield "right", type(self)([left, (right + 1) % 13], self.turns + 1)


def dials(eq, hashed=Dials.__hash__, **more):
    return type("Own", (Dials,), {"__eq__": eq, "__hash__": hashed, **more})


def problem_of(cls, goal=None):
    return sg.Problem(cls([0, 0]), successors=cls.moves, goal=goal and cls(goal))


def guarded(self, other):
    if self is other:
        return True
    if other is None or not isinstance(other, Dials) or type(self) is not type(other):
        return NotImplemented
    ours = sorted(self.dials)
    if ours != sorted(other.dials):
        return False
    return self.turns % 2 == other.turns % 2 and self.total == other.total


@pytest.mark.parametrize(
    "cls",
    [
        dials(guarded),
        dials(lambda a, b: str(a) == str(b), lambda a: hash(str(a))),
        dials(lambda a, b: a.total == b.total, lambda a: a.total % 5),
        dials(lambda a, b: frozenset(a.dials) == frozenset(b.dials), lambda a: 0),
    ],
)
def test_a_key_in_disguise_compiles(cls):
    problem = problem_of(cls, goal=[11, 1])
    compiled = outcome(problem, engine="compiled")
    assert not isinstance(compiled, str), compiled
    assert compiled == outcome(problem, engine="python")


@pytest.mark.parametrize(
    "eq",
    [
        lambda a, b: a.total == b.turns,
        lambda a, b: a.total == a.total,
        lambda a, b: a.total != b.total,
        lambda a, b: a.total <= b.total,
        lambda a, b: a.total == b.total or a.turns == b.turns,
        lambda a, b: a.total == b.total and a.turns < 5,
        lambda a, b: a.total - b.turns == b.total - a.turns,
        lambda a, b: a.dials[b.turns] == b.dials[b.turns],
        lambda a, b: a.total == b.total if a.turns else True,
        lambda a, b: (a.total == b.total) == (a.turns == b.turns),
        lambda a, b: a.total + 1 == b.total + True,
        lambda a, b: isinstance(b, int) and a.total == b.total,
    ],
)
def test_any_other_comparison_implies_no_key(eq):
    assert implied_key(dials(eq)) is None


def noting(self):
    self.turns = 0
    return self.total


@pytest.mark.parametrize(
    ("cls", "cause"),
    [
        (dials(lambda a, b: hash(a) == hash(b)), "it uses hash"),
        (dials(lambda a, b: a.total == b.total, lambda a: hash(a.total) ^ 1), "do not simply"),
        (dials(lambda a, b: a.key() == b.key(), lambda a: 0, key=noting), "it changes"),
    ],
)
def test_what_is_no_key_is_refused(cls, cause):
    assert cause in outcome(problem_of(cls), engine="compiled")


def by_loop(a, b):
    return all(x == y for x, y in zip(a.dials, b.dials, strict=True))


def late_hash(state):
    return hash((*state.dials, state.turns % 2 if state.dials == [12, 12] else 0))


def late_float(state):
    yield from Dials.moves(state)
    if state.dials == [12, 12]:
        yield "float", type(state)([12.0, 12])


@pytest.mark.parametrize("eq", [lambda a, b: a.dials == b.dials, by_loop])
@pytest.mark.parametrize(
    ("hashed", "moves"), [(late_hash, Dials.moves), (lambda a: hash(str(a)), late_float)]
)
def test_a_hash_that_disagrees_late(eq, hashed, moves):
    def with_pause(state):
        yield from moves(state)
        yield "pause", type(state)(state.dials, state.turns + 1)

    problem = problem_of(dials(eq, hashed, moves=with_pause))
    compiled = outcome(problem, engine="compiled")
    assert "cannot be compiled" in compiled or compiled == outcome(problem, engine="python")


@pytest.mark.parametrize(
    ("usual", "twins"),
    [
        (lambda n: 0.0, (0.0, -0.0)),
        (lambda n: None if n % 2 else "odd", (1, True)),
    ],
)
def test_a_hash_of_text_tells_late_numbers_apart(usual, twins):
    def moves(state):
        if state.turns < 2000:
            yield "on", type(state)(usual(state.turns + 1), state.turns + 1)
        elif state.turns == 2000:
            yield "one", type(state)(twins[0], 2001)
            yield "other", type(state)(twins[1], 2001)

    cls = dials(
        lambda a, b: a.dials == b.dials and a.turns == b.turns,
        lambda a: hash((str(a.dials), a.turns)),
    )
    problem = sg.Problem(cls(usual(0)), successors=moves)
    assert len(sg.explore(problem, engine="python")) == 2003
    assert "tells equal states apart" in outcome(problem, engine="compiled")


@pytest.mark.parametrize("start", [{"a": 0}, frozenset()])
def test_a_hash_that_shows_an_order_is_refused(start):
    def moves(state):
        for key in 16, 24:
            more = {key: 1} if type(start) is dict else {key}
            yield key, type(state)(state.dials | more)

    cls = dials(lambda a, b: a.dials == b.dials, lambda a: hash(tuple(a.dials)))
    problem = sg.Problem(cls(start), successors=moves)
    assert "tells equal states apart" in outcome(problem, engine="compiled")


class Unordered(Dials):
    __hash__ = Dials.__hash__

    def __eq__(self, other):
        return sorted(self.dials) == sorted(other.dials)


def test_a_checkpoint_finds_the_key_again(tmp_path):
    for _ in range(2):
        census = sg.census(problem_of(Unordered), engine="compiled", checkpoint=tmp_path / "file")
        assert (census.states, census.engine) == (13 * 14 // 2, "compiled")


class Rooms(NamedTuple):
    guests: dict

    def __hash__(self):
        return hash(tuple(self.guests.items()))


@pytest.mark.parametrize("keeps_order", [True, False])
def test_a_named_tuple_with_its_own_hash(keeps_order):
    def moves(rooms):
        for room, guests in rooms.guests.items():
            first = {} if keeps_order else {room: 0}
            yield room, Rooms({**first, **rooms.guests, room: (guests + 1) % 3})

    problem = sg.Problem(Rooms({"a": 0, "b": 0}), successors=moves)
    compiled = outcome(problem, engine="compiled")
    if keeps_order:
        assert compiled == outcome(problem, engine="python")
    else:
        assert "cannot be compiled" in compiled


def test_a_negative_literal_keeps_its_brackets():
    cls = dials(lambda a, b: (-1) ** a.turns == (-1) ** b.turns, lambda a: 0)
    compared, _ = implied_key(cls)(cls([0, 0], 2))
    assert compared == (1,)
