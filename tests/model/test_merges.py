"""States that count as one must behave as one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import InitVar, dataclass, field, replace
from functools import partial

import pytest
from small_problems import three_bits

import stategraph as sg


def on_workers(problem):
    with ThreadPoolExecutor(2) as executor:
        return sg.explore(problem, executor=executor)


RUNS = [
    sg.explore,
    on_workers,
    sg.bfs,
    sg.dfs,
    sg.explain,
    sg.analyze,
    lambda p: sg.search(p, "ucs", trace=True),
    lambda p: sg.search(p, "iddfs"),
    lambda p: next(sg.solutions(p, optimal=True)),
]


@dataclass(order=True)
class Item:
    estimate: int
    at: int = field(compare=False)


@dataclass
class Walker:
    at: int
    has_key = False


@dataclass(frozen=True)
class Frozen:
    at: int
    has_key: bool = field(default=False, compare=False)


class Tagged(list):
    has_key = False


def take(state):
    state.has_key = True
    return state


def walk(state):
    state.at += 1
    return state if state.at <= 9 and (state.has_key or state.at != 5) else None


def push(state):
    state.append(0)
    return state if state.has_key and len(state) < 3 else None


def corridor(door, **options):
    """The key lies at the start, the door further on, and the way round is long."""
    rules = {
        "take": lambda s: (0, True) if s[0] == 0 else None,
        "walk": lambda s: (s[0] + 1, s[1]) if s[0] < door + 20 else None,
        "unlock": lambda s: (door + 20, True) if s == (door, True) else None,
    }
    return sg.Problem((0, False), rules, lambda s: s[0] == door + 20, **options)


def far_turn():
    rules = {"turn": lambda i: Item(int(i.at != 499), i.at + 1)}
    return sg.Problem(Item(1, 0), rules, lambda i: i.at == 500)


def late_key():
    rules = {
        "walk": lambda s: (s[0] + 1, s[1]) if s[0] < 5000 + s[1] else None,
        "take": lambda s: (s[0], True) if s[0] == 5000 else None,
    }
    return sg.Problem((0, False), rules, lambda s: s[0] > 5000, key=lambda s: s[0])


def counting_steps():
    def moves(state):
        x, y, has_key, steps = state
        for place in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
            if 0 <= min(place) <= max(place) < 15:
                yield "walk", (*place, has_key or place == (14, 14), steps + 1)
        if has_key and x == y == 0:
            yield "open", (-1, -1, True, 0)

    start = 0, 0, False, 0
    return sg.Problem(start, None, lambda s: s[0] < 0, successors=moves, key=lambda s: s[:2])


def nested():
    rules = [
        lambda s: (Frozen(0),) if s == () else None,
        lambda s: (replace(s[0], has_key=True),) if s else None,
    ]
    return sg.Problem((), rules, lambda s: bool(s) and s[0].has_key)


def priced():
    rules = [
        sg.Rule("boots", lambda s: (s[0], True)),
        sg.Rule("walk", lambda s: (1, s[1]) if not s[0] else None, cost=lambda s: 1 if s[1] else 9),
    ]
    return sg.Problem((0, False), rules, lambda s: s[0] == 1, key=lambda s: s[0])


UNSOUND = [
    (lambda: corridor(0, key=lambda s: s[0]), r"\(0, False\) and \(0, True\) have the same key"),
    (lambda: corridor(8, key=lambda s: s[0]), r"\(8, False\) and \(8, True\).*'unlock'"),
    (late_key, r"\(5000, False\) and \(5000, True\)"),
    (priced, "at cost 1"),
    (counting_steps, "'open'"),
    (far_turn, "at=0.*at=499.*are equal by =="),
    (nested, "only the second is a goal"),
    (lambda: sg.Problem(Walker(0), [take, walk], Walker(9)), r"\(with has_key=True\)"),
    (lambda: sg.Problem(Tagged(), [take, push], [0, 0]), "has_key=True"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("make", "message"), UNSOUND)
@pytest.mark.parametrize("run", RUNS[:7] + RUNS[8:])
def test_states_that_differ_are_not_merged_in_silence(make, message, run):
    with pytest.raises(sg.ModelError, match=message):
        run(make())


def test_a_dataclass_with_no_fields_is_refused_and_no_error_recommends_one():
    class Dial:
        def __init__(self, at):
            self.at = at

    with pytest.raises(sg.ModelError, match="a field for all that it holds"):
        sg.explore(sg.Problem(Dial(0), [lambda s: s]))
    with pytest.raises(sg.ModelError, match=r"compares no fields.*'at: int'"):
        sg.explore(sg.Problem(dataclass(Dial)(0), [lambda s: s]))


def test_a_goal_is_not_met_by_a_state_that_lacks_its_undeclared_data():
    @dataclass
    class Place:
        x: int
        height: InitVar[int]

        def __post_init__(self, height):
            self.y = height

    problem = sg.Problem(Place(0, 0), [lambda s: Place(s.x + 1, s.y)], Place(2, 5))
    with pytest.raises(sg.ModelError, match="y is not a field"):
        sg.bfs(problem)
    assert len(sg.bfs(problem.replace(goal=Place(2, 0))).solution) == 2


def test_the_universe_is_checked_too():
    problem = sg.Problem((0, 0), [lambda s: (1, 1) if s[1] else None], key=lambda s: s[0])
    with pytest.raises(sg.ModelError, match="same key"):
        sg.explore(problem, universe=[(0, 1)])


@dataclass
class Tracked:
    at: int
    parent: object = field(default=None, compare=False, repr=False)
    children: list = field(default_factory=list, compare=False, repr=False)

    def __post_init__(self):
        self.steps = 0 if self.parent is None else self.parent.steps + 1
        if self.parent:
            self.parent.children.append(self)


SOUND = [
    three_bits(key=sum),
    corridor(3, key=lambda s: s),
    sg.Problem(Tracked(0), [lambda s: Tracked((s.at + 1) % 4, s)], Tracked(3)),
    # What the key forgets grows without end.
    sg.Problem((0, 2), [lambda s: ((s[0] + 1) % 3, s[1] ** 2)], (2, 0), key=lambda s: s[0]),
    # The rules fail on goals, and a forbidden state shares its key with an allowed one.
    sg.Problem(
        (0, 0),
        [lambda s, n=n: (s[0] + 1, n) if s[0] < 2 else None for n in range(3)],
        lambda s: s[0] == 2,
        key=lambda s: s[0],
        forbid=lambda s: s == (1, 0),
    ),
]


@pytest.mark.parametrize("problem", SOUND)
@pytest.mark.parametrize("run", RUNS)
def test_sound_merges_are_let_be(problem, run):
    assert run(problem)


def test_the_check_ends_and_a_small_run_stays_small():
    calls = []

    def step(state):
        calls.append(state)
        return (state[0] + 1) % size, state[1] + 1

    problem = sg.Problem((0, 0), [step], key=lambda s: s[0])
    size = 5
    assert len(sg.explore(problem)) == 5 and len(calls) < 70
    size = 20_000
    assert len(sg.explore(problem)) == size and len(calls) < 1.05 * size


def test_a_goal_may_differ_in_what_is_only_worked_out():
    @dataclass
    class Place:
        x: int

        def __post_init__(self):
            self.left = 3 - self.x

    def step(place):
        place.x += 1
        return place

    assert len(sg.bfs(sg.Problem(Place(0), [step], Place(3))).solution) == 3


def test_objects_that_lead_to_one_another_are_not_examined_again_and_again():
    @dataclass
    class City:
        name: str
        roads: list = field(default_factory=list, compare=False, repr=False)

    def successors(city):
        calls.append(city.name)
        return [(other.name, other) for other in city.roads]

    calls, cities = [], [City(name) for name in "ABC"]
    for city in cities:
        city.roads += [other for other in cities if other is not city]
    assert not sg.bfs(sg.Problem(cities[0], goal=City("D"), successors=successors))
    assert calls[:3] == ["A", "B", "C"]
    assert len(calls) <= 3 * 7  # the checks ask again for each way into a city, and no more


def test_a_long_line_of_uncompared_parents_is_no_trouble():
    @dataclass(frozen=True)
    class Step:
        x: int
        parent: object = field(default=None, compare=False, repr=False)

    rules = [lambda s: Step(s.x + 1, s), lambda s: Step(abs(s.x - 1), s)]
    assert len(sg.bfs(sg.Problem(Step(0), rules, Step(1500))).solution) == 1500


def test_a_condition_is_checked_on_merged_states():
    problem = sg.Problem(Frozen(0), [lambda s: replace(s, has_key=True)])
    with pytest.raises(sg.ModelError, match="has_key=True"):
        sg.counterexample(problem, lambda s: not s.has_key)


def test_the_check_goes_further_before_a_goal_is_called_unreachable():
    rules = {
        "on": lambda s: (s[0] + 1, s[1] or s[0] == 4999) if s[0] < 5000 else None,
        "back": lambda s: (s[0] - 1, s[1]) if s[0] > 0 or s[1] else None,
    }
    with pytest.raises(sg.ModelError, match="same key"):
        sg.bfs(sg.Problem((0, False), rules, lambda s: s[0] < 0, key=lambda s: s[0]))


def late_switch(length):
    """Near the end of a long corridor, a switch that the key leaves out opens the last door."""

    def moves(state):
        at, is_on = state
        if at < length:
            yield "walk", (at + 1, is_on)
        if at == length - 7:
            yield "switch", (at, True)
        if at == length and is_on:
            yield "open", (-1, True)

    return sg.Problem((0, False), None, lambda s: s[0] < 0, successors=moves, key=lambda s: s[0])


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "auto"])
@pytest.mark.parametrize("run", [sg.explore, sg.solve, partial(sg.search, strategy="bfs")])
def test_a_merge_at_the_end_of_a_long_run_does_not_pass_for_unsolvable(run, engine):
    with pytest.raises(sg.ModelError, match="have the same key"):
        run(late_switch(120_000), engine=engine)


def ring(does):
    """Both ways round a ring. The key leaves out a count of the steps, and a copy of the last."""

    def moves(state):
        at, steps, earlier = state
        yield "on", ((at + 1) % 400, steps + 1, steps)
        yield "back", ((at - 1) % 400, steps + 1, steps)
        yield from does(at, earlier)

    return sg.Problem((0, 0, 0), None, lambda s: s[0] < 0, successors=moves, key=lambda s: s[0])


def listed(at, earlier, *, jumps):
    """Moves that are gathered on some paths only, so that compiled code keeps them on its heap."""
    moves = []
    for bit in range(6):
        if at >> bit & 1:
            moves.append(("wait", (at - earlier // 10**6 if jumps else at, earlier, 0)))
    return moves


def test_compiled_rules_need_no_sweep_for_what_they_only_pass_on(monkeypatch):
    monkeypatch.setattr("stategraph.model.checks.merges.sweep", pytest.fail)
    assert sg.solve(ring(lambda at, earlier: []), engine="compiled").status == "unsolvable"


@pytest.mark.parametrize(
    ("does", "has_influence"),
    [
        (lambda at, earlier: [("wait", (at, 0, earlier + 2))], False),
        (lambda at, earlier: [("out", (-1, 0, 0))] if earlier > 10**6 else [], True),
        (lambda at, earlier: [("stay", (at - earlier // 10**6, 0, 0))], True),
        (lambda at, earlier: [("wait", (at, 0, 0), 1 + earlier // 10**6)], True),
        (partial(listed, jumps=False), False),
        (partial(listed, jumps=True), True),
    ],
    ids=["passed on", "a branch", "the key", "a cost", "passed on in a list", "the key in a list"],
)
def test_compiled_rules_are_swept_if_what_the_key_omits_has_influence(
    monkeypatch, does, has_influence
):
    sweeps = []
    monkeypatch.setattr("stategraph.model.checks.merges.sweep", lambda *_: sweeps.append(1) or [])
    assert sg.explore(ring(does), engine="compiled").engine == "compiled"
    assert bool(sweeps) == has_influence
