"""Models in other libraries' conventions work, or get an error that names the right form."""

from collections import defaultdict
from dataclasses import make_dataclass
from functools import partial

import networkx as nx
import numpy as np
import pytest

import stategraph as sg

FORM = r"\(action, state, cost\)"
ROADS = {"P": {"R": 9, "Q": 1}, "Q": {"R": 2}, "R": {}}
RUNS = [sg.explore, sg.bfs, sg.explain, lambda p: next(sg.solutions(p, optimal=True), None)]


def near(cell):
    x, y = cell
    return [(a, b) for a, b in [(x + 1, y), (x, y + 1)] if a < 3 and b < 3]


def cheapest_first(city):
    for other, cost in ROADS[city].items():
        yield cost, other


def take(count, nothing):
    return lambda n: n - count if n >= count else nothing


def swap_or(nothing):
    return lambda s: nothing if s[0] > s[1] else s[::-1]


GRID = defaultdict(list, {(0, 0): [(0, 1)], (0, 1): [(1, 1)]})
NUMBERED = {1: [(2, 70), (3, 90)], 2: [(4, 15)], 3: [(4, 11), (5, 12)]}

SUCCESSORS = [
    ((0, 0), near, (2, 2)),
    ((0, 0), lambda s: GRID[s], (1, 1)),
    (
        (0, 0, 1),
        lambda s: [(s[0] + 1, 0, 1)] if isinstance(s, tuple) and s[0] < 3 else [],
        (3, 0, 1),
    ),
    ((0, 0), lambda s: [(n, 1) for n in near(s)], (2, 2)),
    ((0, 0), lambda s: [(n, "go") for n in near(s)], (2, 2)),
    ((0, 0), lambda s: [(n, "go", 1) for n in near(s)], (2, 2)),
    ((0, 0), lambda s: [("go", 1, n) for n in near(s)], (2, 2)),
    ("P", lambda s: ROADS[s], "R"),
    ("P", lambda s: ROADS.get(s, {}).items(), "R"),
    ("P", lambda s: list(ROADS[s]), "R"),
    ("P", lambda s: [(t, f"to {t}") for t in ROADS.get(s, ())], "R"),
    ("P", lambda s: [(t, f"to {t}") for t in ROADS[s]], "R"),
    ("P", lambda s: [(c / 2, t) for t, c in ROADS[s].items()], "R"),
    ("P", cheapest_first, "R"),
    (1, lambda n: NUMBERED.get(n, []), 5),
    (1, lambda n: NUMBERED[n], 5),
    (0, {0: [(1, 4), (2, 1), (3, 2)], 1: [(4, 1)], 2: [(1, 2)], 3: [(4, 9)], 4: []}.get, 4),
    (0, lambda n: [("up", 1, n + 1)] if n < 3 else [], 3),
    (1, lambda n: {1: [(2, 4), (3, 2)]}.get(n, []), 4),
    ((0, 0), lambda s: [(n, (n[0] - s[0], n[1] - s[1])) for n in near(s)], (2, 2)),
    (1, lambda n: [(m, c) for m, c in [(n + 1, 1), (2 * n, 2)] if m < 20], 9),
    (40, lambda n: [(n - 1, 1), (n // 2, 2)] if n > 1 else [], 1),
]


@pytest.mark.parametrize(("start", "successors", "goal"), SUCCESSORS)
@pytest.mark.parametrize("run", RUNS)
def test_successors_in_another_order_is_told_the_right_one(start, successors, goal, run):
    with pytest.raises(sg.ModelError, match=FORM):
        run(sg.Problem(start, goal=goal, successors=successors))


@pytest.mark.parametrize("strategy", ["ucs", "astar", "idastar"])
def test_a_search_by_cost_does_not_take_costs_for_actions(strategy):
    table = {city: [(cost, to) for to, cost in ROADS[city].items()] for city in ROADS}
    problem = sg.Problem("P", goal="R", successors=table.get, heuristic={"P": 3, "Q": 2, "R": 0})
    with pytest.raises(sg.ModelError, match=FORM):
        sg.search(problem, strategy)


RISK = [[1, 1, 6], [1, 3, 8], [2, 1, 3]]


@pytest.mark.parametrize(
    "successors",
    [
        lambda s: [(RISK[y][x], (x, y)) for x, y in near(s)],
        {
            (0, 0): [(1, (0, 1)), (2, (1, 0)), (3, (1, 1))],
            (0, 1): [(50, (2, 2))],
            (1, 0): [(9, (2, 2))],
            (1, 1): [],
            (2, 2): [],
        }.get,
        {(0, 0): [(9, (2, 2)), (2, (1, 1))], (1, 1): [(3, (2, 2))], (2, 2): []}.get,
    ],
)
@pytest.mark.parametrize("run", [*RUNS[2:], sg.analyze, lambda p: sg.search(p, "astar")])
def test_no_optimal_answer_takes_costs_for_actions(successors, run):
    with pytest.raises(sg.ModelError, match=FORM):
        run(sg.Problem((0, 0), None, (2, 2), successors=successors, heuristic=lambda s: s < (2, 2)))


class Trusting:
    def __init__(self, at):
        self.at = at

    def __eq__(self, other):
        return self.at == other.at

    def __hash__(self):
        return self.at


def halve(n):
    while n % 2 == 0:  # for ever, on the action 0
        n //= 2
    yield 0, n


@pytest.mark.parametrize(
    ("start", "successors", "goal", "moves"),
    [
        (7, lambda n: [(k, n - k) for k in (3, 5) if k <= n], 3, None),
        (9, lambda n: [(k, n - k) for k in (1, 2, 3) if k <= n], 0, 3),
        (0, lambda r: [(d, (10 * r + d) % 3) for d in range(10)], 2, 1),
        (60, lambda n: [(d, n // d) for d in range(2, n + 1) if n % d == 0], 7, None),
        (12, halve, 5, None),
        (9, lambda n: {k: n - k for k in (2, 7) if k <= n}, 0, 2),
        (9, lambda n: enumerate([n - 1, n - 2, n - 3][: 10 - n] if n > 2 else []), 3, 3),
        (9, lambda n: [(i, m) for i, m in enumerate([0, n - 2, 0, n - 5]) if m > 0], 2, 2),
        (5, lambda n: [(k, n - k) for k in (3, 4, 5) if k <= n], 3, None),
        (0, {0: {0: 0, 1: 0}, 1: {0: 1, 1: 0}}.get, 1, None),
        (Trusting(0), lambda s: [("turn", Trusting(1 - s.at))], Trusting(5), None),
        ("P", lambda s: [(t, t) for t in ROADS[s]], "X", None),
        ("start", lambda s: [("deal", (1, 2))] if s == "start" else [("turn", s[::-1])], (2, 1), 2),
        ((0, 0), lambda s: [((n[0] - s[0], n[1] - s[1]), n) for n in near(s)], (5, 5), None),
    ],
)
def test_actions_that_look_like_states_are_let_be(start, successors, goal, moves):
    problem = sg.Problem(start, goal=goal, successors=successors)
    solution = sg.bfs(problem).solution
    assert (solution and len(solution)) == moves
    assert bool(sg.explore(problem).goals) == bool(moves)


def test_numbered_actions_may_be_searched_by_cost():
    def flips(stack):
        return [(k, stack[:k][::-1] + stack[k:]) for k in range(2, 5)]

    assert sg.search(sg.Problem((3, 1, 4, 2), goal=(1, 2, 3, 4), successors=flips), "ucs")
    coins = sg.Problem(0, goal=11, successors=lambda n: [(c, n + c) for c in (1, 2, 5)])
    assert sg.search(coins, "ucs").solution.cost == 3


@pytest.mark.parametrize(
    ("start", "rule", "goal"),
    [
        *((7, take(5, nothing), 0) for nothing in (False, np.False_, [], (), "")),
        (7, lambda n: n >= 5 and n - 5, 0),
        *(([1, 2], swap_or(nothing), [3, 3]) for nothing in (False, [], 0, -1)),
        ((1, 2), swap_or(()), (3, 3)),
        ("ab", swap_or(""), "cc"),
        ([1, 2], lambda s: [] if s[0] > 1 else s[::-1], lambda s: all(n > 5 for n in s)),
        ((1, 2), lambda s: s[0] < s[1], (2, 1)),
    ],
)
@pytest.mark.parametrize("run", RUNS)
def test_a_rule_with_another_word_for_no_move_is_told_of_none(start, rule, goal, run):
    with pytest.raises(sg.ModelError, match="None"):
        run(sg.Problem(start, [rule], goal))


def test_successors_is_told_of_none_too():
    with pytest.raises(sg.ModelError, match="None"):
        sg.bfs(sg.Problem(7, goal=0, successors=lambda n: [("take", take(5, False)(n))]))


@pytest.mark.parametrize(
    "rule", [near, lambda s: [s[::-1], s[1:] + s[:1]] if isinstance(s, tuple) else None]
)
def test_a_rule_that_lists_neighbours_is_told_of_successors(rule):
    with pytest.raises(sg.ModelError, match="successors="):
        sg.bfs(sg.Problem((0, 1), [rule], (1, 1)))


def add(amount, state):
    state[0] += amount
    return state if state[0] <= 3 else None


def add_five(state):
    return add(5, state)


def sell(stock):
    if stock["gem"] > 0:
        stock["gem"] -= 1
        return stock
    return None


def cancel(s):
    return s[2:] if len(s) > 1 and s[0] == s[1] else None


def turn(s):
    return s[1:] + s[:1]


@pytest.mark.parametrize(
    ("problem", "states"),
    [
        (sg.Problem([0], [partial(add, 1), partial(add, 5), add_five], [9]), 4),
        (sg.Problem(defaultdict(int, gold=0), [sell], lambda s: False), 1),
        (sg.Problem((1, 2, 3, 4), [turn, cancel], ()), 4),
        (sg.Problem([1, 2, 3, 4], [turn, cancel], [3, 4]), 4),
        (sg.Problem((1, 2, 3), [lambda s: cancel(s) or turn(s)], (3,)), 3),
        (
            sg.Problem(
                (1, 2, 3), goal=(3,), successors=lambda s: [("a", turn(s)), ("b", cancel(s))]
            ),
            3,
        ),
        (sg.Problem((1, 2), [turn, lambda s: "won" if s == (1, 1) else None], "won"), 2),
        (
            sg.Problem(
                {"a": 0},
                [lambda s: {"a": 1}, lambda s: s | {"b": 0} if s["a"] > 1 else None],
                {"a": 1, "b": 0},
            ),
            2,
        ),
        (sg.Problem([1, 2], [lambda s: s[1:] if s else None], [5]), 3),
        (sg.Problem([], [lambda s: [] if len(s) == 2 else [*s, 1]], [5]), 3),
        (sg.Problem(0, [lambda s: not s], 5), 2),
        (
            sg.Problem(
                {"a": 0},
                None,
                {"a": 1, "b": 1},
                successors=lambda s: [("x", s | {"b": 1} if s["a"] > 1 else {"a": 1})],
            ),
            2,
        ),
    ],
)
def test_a_correct_model_that_resembles_a_slip_gets_its_answer(problem, states):
    assert (len(sg.explore(problem)), sg.bfs(problem).status) == (states, "unsolvable")


def bump(state):
    state[0] += 1


class Stack(list):
    def push(self):
        self.append(0)


@pytest.mark.parametrize(
    "rule",
    [
        bump,
        partial(bump),
        lambda s: bump(s),
        lambda s: s.push(),
        lambda s: s.append(1) if len(s) < 3 else None,
    ],
)
def test_a_rule_that_cannot_return_what_it_changed_is_still_refused(rule):
    with pytest.raises(sg.ModelError, match="never returns"):
        sg.bfs(sg.Problem(Stack([0]), [rule], [1]))


def multigraph():
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from([("P", "R", 9), ("P", "Q", 4), ("P", "Q", 1), ("Q", "R", 2)])
    return graph


@pytest.mark.parametrize(
    "graph",
    [
        nx.to_dict_of_dicts(multigraph()),
        *(
            {a: {b: {name: cost} for b, cost in ROADS[a].items()} for a in ROADS}
            for name in ("weight", "cost", "Distance")
        ),
        nx.DiGraph([(a, b, {"cost": cost}) for a in ROADS for b, cost in ROADS[a].items()]),
    ],
)
def test_from_graph_finds_the_costs(graph):
    assert sg.search(sg.Problem.from_graph(graph, "P", "R"), "ucs").solution.cost == 3


@pytest.mark.parametrize(
    "graph",
    [
        {"P": [("R", 4)]},
        {"P": [(4, "R")], "R": []},
        {"P": [("go", "R")], "R": []},
        {"P": [["R", "go", 4]], "R": []},
        {"P": [{"to": "R", "cost": 4}], "R": []},
        {"P": {("R", "go"): 4}, "R": []},
        {"P": {"go": "R"}, "R": {}},
        {"P": {"R": ("go", 4)}},
        {0: {"go": 1}, 1: {}},
        {0: [(1, 4)], 1: []},
        {(0, 0): [((0, 1), 4)]},
        {"P": {"R": {"toll": 4}}},
        {"P": [{"R": 4}], "R": []},
        {"P": [make_dataclass("Road", ["to", "km"], frozen=True)("R", 4)]},
        {(0, 0): [(0, 1, 4)], (0, 1): []},
        {"P": [0, 4], "R": [4, 0]},
        {0: [0, 1, 0], 1: [0, 0, 1], 2: [0, 0, 0]},
        {"P": {"Q": True, "R": False}},
        {"0": [1], "1": []},
    ],
)
def test_from_graph_names_the_right_form(graph):
    with pytest.raises(sg.ModelError, match=r"as a mapping|weight='toll'|write them alike"):
        sg.Problem.from_graph(graph, next(iter(graph)), lambda state: False)


class Trip:
    def actions(self, city):
        return set(ROADS[city])

    def result(self, city, action):
        return action


class Problem:
    def goal_test(self, state):
        return state == self.goal


class ThirdEdition(Trip, Problem):
    initial, goal = "P", "R"

    def path_cost(self, so_far, city, action, other):
        return so_far + ROADS[city][other]

    def h(self, node):
        return int(node.state != "R")


class FourthEdition(ThirdEdition):
    def action_cost(self, city, action, other):
        return ROADS[city][other]


class Simple(Trip):
    initial_state = "P"

    def is_goal(self, state):
        return state == "R"

    def cost(self, city, action, other):
        return ROADS[city][other]

    def heuristic(self, state):
        return 0


class Homemade(Trip):
    goal_state = "R"

    def initial_state(self):
        return "P"

    def step_cost(self, city, action):
        return ROADS[city][action]

    def h(self, city):
        return {"P": 1, "Q": 1, "R": 0}[city]


@pytest.mark.parametrize("kind", [ThirdEdition, FourthEdition, Simple, Homemade])
def test_from_object_takes_each_librarys_names(kind):
    solution = sg.search(sg.Problem.from_object(kind()), "astar").solution
    assert (solution.actions, solution.cost) == (["Q", "R"], 3)


def test_from_object_takes_overrides_for_what_the_object_has_or_lacks():
    bare = sg.Problem.from_object(Trip(), start="P", goal="R", name="trip")
    assert (sg.bfs(bare).solution.actions, bare.name) == (["R"], "trip")
    changed = sg.Problem.from_object(Simple(), goal="Q", heuristic=None)
    assert (sg.bfs(changed).solution.actions, changed.heuristic) == (["Q"], None)
    with pytest.raises(ValueError, match="has no 'initial'"):
        sg.Problem.from_object(Trip(), initial="P")


def test_from_object_lets_result_change_its_state():
    class Bits:
        initial = [0, 0]  # noqa: RUF012

        def actions(self, bits):
            return (place for place in range(2) if not bits[place])

        def result(self, bits, place):
            bits[place] = 1
            return bits

    assert list(sg.explore(sg.Problem.from_object(Bits()))) == [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"goal": None}, "needs a goal"),
        ({"path_cost": None, "road_cost": lambda *_: 2}, "if road_cost gives the cost"),
        ({"initial": None}, "has no start"),
        ({"result": None}, "lacks one"),
        ({"result": lambda *_: None}, "result returned None"),
        ({"actions": lambda *_: None}, "actions returned None"),
        ({"path_cost": lambda _, so_far, *move: max(so_far, 2)}, "must add"),
    ],
)
def test_from_object_says_what_is_wrong(changes, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.bfs(sg.Problem.from_object(type("Odd", (ThirdEdition,), changes)()))


@pytest.mark.parametrize(
    ("members", "cost"),
    [
        ({"cost": lambda _, city, next_city: ROADS[city][next_city]}, 3),
        ({"cost": lambda _, action: {"Q": 1, "R": 4}[action]}, 4),
        ({"step_cost": 5}, 5),
    ],
)
def test_from_object_hands_a_cost_method_what_it_names(members, cost):
    members = members | {"initial": "P", "goal": "R", "actions": lambda _, city: ROADS[city]}
    problem = sg.Problem.from_object(type("Other", (Trip,), members)())
    assert sg.search(problem, "ucs").solution.cost == cost


def test_moves_that_were_undone_before_they_were_returned_are_refused():
    def successors(state):
        state[0] += 1
        moves = [("up", state)]
        state[0] -= 1
        return moves

    with pytest.raises(sg.ModelError, match="copy each state"):
        sg.bfs(sg.Problem([0], goal=[3], successors=successors))


def test_a_rule_that_lists_neighbours_only_later_is_told_too():
    with pytest.raises(sg.ModelError, match="successors="):
        sg.bfs(sg.Problem("a", [lambda s: "b" if s == "a" else ["c"] if s == "b" else None], "c"))
