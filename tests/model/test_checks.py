"""A mistake in a model gets an error that names the right form, and a correct model its answer."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial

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
    (1, lambda n: NUMBERED.get(n, []), 5),
    (1, lambda n: NUMBERED[n], 5),
    (0, {0: [(1, 2), (2, 1)], 1: [(0, 2), (3, 1)], 2: [(0, 1), (3, 2)], 3: []}.get, 3),
    (0, lambda n: [("up", 1, n + 1)] if n < 3 else [], 3),
    (1, lambda n: {1: [(2, 4), (3, 2)]}.get(n, []), 3),
    (1, lambda n: [("walk", 1, n + 1), ("tram", 2, 2 * n)], 9),
    ((0, 0), lambda s: [(n, (n[0] - s[0], n[1] - s[1])) for n in near(s)], (2, 2)),
    (1, lambda n: [(m, c) for m, c in [(n + 1, 1), (2 * n, 2)] if m < 20], 9),
    (0, lambda n: [(n + k, k) for k in (1, 2, 3)], 21),
    (40, lambda n: [(n - 1, 1), (n // 2, 2)] if n > 1 else [], 1),
]


@pytest.mark.parametrize(("start", "successors", "goal"), SUCCESSORS)
@pytest.mark.parametrize("run", RUNS)
def test_successors_in_another_order_is_told_the_right_one(start, successors, goal, run):
    with pytest.raises(sg.ModelError, match=FORM):
        run(sg.Problem(start, goal=goal, successors=successors))


def test_costs_are_not_taken_for_steps_between_numbers():
    problem = sg.Problem(1, goal=20, successors=lambda n: [(1, n + 1), (5, 2 * n)])
    with pytest.raises(sg.ModelError, match=FORM):
        sg.search(problem, "ucs")


@pytest.mark.parametrize("strategy", ["ucs", "astar", "idastar"])
def test_a_search_by_cost_does_not_take_costs_for_actions(strategy):
    problem = sg.Problem("P", None, "R", successors=cheapest_first, heuristic=lambda city: 0)
    assert sg.bfs(problem).solution.states == ["P", "R"]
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


def knapsack(load):
    for weight in 3, 5:
        if load + weight <= 11:
            yield weight, load + weight


def slide(row):
    gap = row.index(0)
    for place in (gap + 1, gap - 1):
        if 0 <= place < len(row):
            tile = row[place]
            yield tile, tuple({0: tile, tile: 0}.get(cell, cell) for cell in row)


def hanoi(pegs):
    for disk, peg in reversed(list(enumerate(pegs, 1))):
        for other in "ABC".replace(peg, ""):
            if not {peg, other} & set(pegs[: disk - 1]):
                yield disk, pegs[: disk - 1] + other + pegs[disk:]


@pytest.mark.parametrize(
    ("start", "successors", "goal", "moves"),
    [
        (0, knapsack, 11, 3),
        ((7, 20, 0, 4), slide, (0, 7, 20, 4), 2),
        ("AAA", hanoi, "CCC", 7),
        (0, lambda n: [(step, (n + step) % 7) for step in (3, 5)], 1, 2),
        (0, lambda n: [(step, (n + step) % 12) for step in (4, 9)], 1, 2),
        (1, lambda n: [(k, n * k) for k in (1, 10, 100) if n * k < 5000], 1000, 2),
        (1, lambda rest: [(digit, (10 * rest + digit) % 37) for digit in (3, 7)], 0, 6),
        (0, lambda n: [(digit, 10 * n + digit) for digit in (4, 7) if n < 999], 747, 3),
        (0, lambda bits: [(mask, bits ^ mask) for mask in (12, 6, 3)], 15, 2),
        (
            {"a": 0, "b": 0},
            lambda s: [(c, s | {"b": s["b"] + c}) for c in (25, 10) if s["b"] < 50],
            {"a": 0, "b": 45},
            3,
        ),
    ],
)
@pytest.mark.parametrize("run", [sg.solve, lambda problem: sg.search(problem, "ucs")])
def test_numbers_that_the_moves_bear_out_are_actions(start, successors, goal, moves, run):
    assert len(run(sg.Problem(start, goal=goal, successors=successors)).solution) == moves


def test_an_unsolvable_puzzle_of_strings_may_have_text_for_actions():
    def flips(coins):
        for at in range(len(coins) - 1):
            yield f"flip {at}", coins[:at] + coins[at : at + 2].swapcase() + coins[at + 2 :]

    problem = sg.Problem("hhhhH", successors=flips, goal=lambda coins: "H" not in coins)
    assert sg.solve(problem).status == "unsolvable"


@pytest.mark.parametrize("goal", [(1, 3, 2), (1, 1), (1, 1, 1, 1), "won", {(1, 3, 2)}])
@pytest.mark.parametrize("form", ["rules", "successors"])
def test_rules_are_called_only_on_real_states(form, goal):
    asked = set()

    def turned(state):
        asked.add(state)
        return turn(state)

    moves = [turned] if form == "rules" else lambda state: [((3, 2, 1), turned(state))]
    with suppress(sg.ModelError):
        sg.bfs(sg.Problem((1, 2, 3), goal=goal, **{form: moves}))
    assert asked <= {(1, 2, 3), (2, 3, 1), (3, 1, 2)}


def without_source(text):
    names = {}
    exec(text, names)
    return names["function"]


def is_sorted(text):  # noqa: RET503
    if text == "abc":
        return True


@pytest.mark.parametrize(
    "goal",
    [
        lambda text: re.match("abc", text),
        re.compile("abc").match,
        is_sorted,
        without_source("def function(text):\n    if text == 'abc': return True"),
    ],
)
def test_a_goal_may_say_no_with_none(goal):
    assert sg.bfs(sg.Problem("bac", [turn], goal)).status == "unsolvable"


def test_states_may_be_bools():
    assert list(sg.explore(sg.Problem(False, [lambda state: not state]))) == [False, True]


def swap(row):
    return row[1], row[0], *row[2:]


def forgetful(row):
    row == ()  # noqa: B015


def priced(price):
    return lambda row: [(price(row), turn(row)), (40, swap(row))]


ROW = tuple(range(6))
LAST = (1, 0, 5, 4, 3, 2)
SHUFFLING = sg.Problem(ROW, [turn, swap], LAST)
MISTAKES = {
    "goal can only": SHUFFLING.replace(goal=forgetful),
    "forbid can only": SHUFFLING.replace(goal=(9,) * 6, forbid=forgetful),
    "rule 'forgetful' never": sg.Problem(ROW, [turn, swap, forgetful], (9,) * 6),
    "when of rule": sg.Problem(ROW, [turn, swap, sg.Rule("x", turn, when=forgetful)], (9,) * 6),
    "goal '105432' is of a kind": SHUFFLING.replace(goal="105432"),
    "goal 'bc' is of a kind": SHUFFLING.replace(start=tuple("abcdef"), goal="bc"),
    "4, 5. is of a kind": SHUFFLING.replace(goal=ROW[1:]),
    "5, 6. is of a kind": SHUFFLING.replace(goal=(*ROW, 6)),
    "collection of states": SHUFFLING.replace(goal=[ROW, LAST]),
    "such as .70,": SHUFFLING.replace(successors=priced(lambda row: 70)),
    "begin with a number": SHUFFLING.replace(
        goal=None, successors=priced(lambda row: 0.5 if row == LAST else 1)
    ),
}


def verdicts(problem):
    for engine in "python", "compiled":
        yield partial(sg.explore, problem, engine=engine)
        yield partial(sg.census, problem, engine=engine)
    yield partial(sg.search, problem.replace(goal=problem.goal or (9,) * 6), "ucs")


@pytest.mark.slow
@pytest.mark.parametrize("message", MISTAKES)
def test_every_engine_finds_the_same_mistake(message, budget):
    budget(patience=0, allowance=60)
    for run in verdicts(MISTAKES[message]):
        with pytest.raises(sg.ModelError, match=f"{message}.*check=False"):
            run()


@pytest.mark.parametrize("message", MISTAKES)
def test_the_signs_can_be_turned_off(message):
    assert len(sg.explore(MISTAKES[message].replace(check=False), engine="python")) == 720


def test_compiled_rules_do_not_take_false_for_a_state(eager):
    problem = sg.Problem(ROW, [turn, swap, lambda row: False if row == LAST else None])
    with pytest.raises(sg.ModelError, match="returned False"):
        sg.explore(problem)


def test_with_the_signs_off_a_bool_is_a_state():
    problem = sg.Problem("open", [lambda state: state == "shut"], check=False)
    assert list(sg.explore(problem)) == ["open", False]


@pytest.mark.parametrize("goal", [{"a": 1}, {"a": 1, "B": 0}])
def test_a_goal_needs_all_the_keys(goal):
    with pytest.raises(sg.ModelError, match="kind that no state has"):
        sg.bfs(sg.Problem({"a": 0, "b": 0}, [lambda state: state | {"a": 1}], goal))


def test_a_lost_change_is_refused_though_other_rules_reach_the_goal():
    with pytest.raises(sg.ModelError, match="never returns"):
        sg.bfs(sg.Problem([0], [bump, lambda state: [state[0] + 2]], [4]))


def test_neighbours_with_costs_are_told_of_weighted():
    roads = {"P": [("Q", 1)], "Q": [("R", 2)]}
    for neighbors in roads.__getitem__, lambda city: roads.get(city, []):
        with pytest.raises(sg.ModelError, match="weighted=True"):
            sg.bfs(sg.Problem.from_neighbors(neighbors, "P", "R"))


def tram(stop):
    return [(cost, to) for cost, to in [(1, stop + 1), (2, 2 * stop)] if to <= 100]


@pytest.mark.parametrize(
    ("neighbors", "start", "goal"), [(tram, 1, 100), (lambda _: [(4, (0, 1))], (0, 0), (0, 1))]
)
def test_neighbours_with_the_cost_first_are_told_the_order(neighbors, start, goal):
    with pytest.raises(sg.ModelError, match=r"\(state, cost\)"):
        sg.solve(sg.Problem.from_neighbors(neighbors, start, goal, weighted=True))


def diagonal(cell):
    x, y = cell
    return [(a + b, (x + a, y + b)) for a, b in [(1, 0), (0, 1), (1, 1)] if max(x + a, y + b) < 4]


def teleport(n):
    return [(cost, to) for cost, to in [(0, 2 * n), (1, n + 1), (1, n - 1)] if 0 <= to < 40]


@pytest.mark.parametrize(
    ("start", "moves", "goal"), [((0, 0), diagonal, (3, 3)), (5, teleport, 17)]
)
def test_small_costs_that_two_moves_share_are_not_taken_for_actions(start, moves, goal):
    with pytest.raises(sg.ModelError, match=FORM):
        sg.solve(sg.Problem(start, goal=goal, successors=moves))


def test_a_goal_that_leaves_out_a_part_is_refused():
    def cross(banks):
        left, right, boat = banks
        return [("row", (left - 1, right + 1, 1 - boat))] if left else []

    with pytest.raises(sg.ModelError, match="kind that no state has"):
        sg.solve(sg.Problem((3, 0, 0), goal=(0, 3), successors=cross))
