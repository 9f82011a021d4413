"""A compiled search gives the very result of the Python one."""

import itertools
import math
import os
import random
from fractions import Fraction

import numpy as np
import pytest

import stategraph as sg
from stategraph.puzzles import sliding
from stategraph.traversal import strategies
from stategraph.traversal.compiled import search as compiled_search
from stategraph.traversal.compiled.searcher import Searcher

STRATEGIES = "bfs", "dfs", "ucs", "greedy", "astar", "iddfs", "idastar"
FUZZ = int(os.environ.get("STATEGRAPH_FUZZ", "10"))
CALLS = itertools.count()


@pytest.fixture
def both(monkeypatch, eager, budget):
    """Runs a search both ways, and notes whether the compiled one was used."""
    used = []

    class Noted(compiled_search._Finished):
        def __init__(self, *result):
            super().__init__(*result)
            used.append(True)

    def both(*arguments, **options):
        used.clear()
        budget("SEARCHING", patience=0, allowance=60)
        results = []
        for engine in "python", "auto":
            assert not used
            try:
                results.append(sg.search(*arguments, **options, engine=engine))
            except sg.ModelError as error:
                results.append(str(error))
        assert results[0] == results[1]
        return bool(used), results[1]

    monkeypatch.setattr(compiled_search, "_Finished", Noted)
    return both


def random_walk(rng):
    """Whole numbers on a torus, with costs, self-loops and a heuristic that may overestimate."""
    size = rng.randint(3, 9)

    def rule(a, b, c):
        return lambda s: (
            ((s[0] * a + b) % size, (s[1] + c * s[0]) % size) if (s[0] + a) % 4 else None
        )

    rules = [
        sg.Rule(f"r{n}", rule(*rng.choices(range(4), k=3)), cost=rng.choice([0, 1, 1, 2, 5]))
        for n in range(4)
    ]
    points = [(rng.randrange(size), rng.randrange(size + 1)) for _ in range(4)]
    goals = [points[0], sg.AnyOf(*points[:2]), lambda s: s[0] + s[1] == size + 2]
    return sg.Problem(
        sg.AnyOf(*points[2 : rng.choice([3, 3, 4])]),
        rules,
        rng.choice(goals),
        forbid=rng.choice([None, lambda s: s[0] == s[1] and s not in points]),
        heuristic=lambda s: (abs(s[0] - points[0][0]) + s[1] % 3) % size,
    )


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_random_searches_have_the_same_solution_and_counts(strategy, both):
    statuses = []
    for seed in range(70):
        rng = random.Random(seed)
        options = {
            "prune": rng.choice([None, None, None, "none", "path", "seen", "expanded", "best"]),
            "goal_test": rng.choice(["expand", "generate"]),
            "ties": rng.choice(["oldest", "newest"]) if strategy in STRATEGIES[2:5] else "oldest",
            "self_loops": rng.random() < 0.3,
            "max_states": rng.choice([7, 20, 600, 600]),
            "max_depth": rng.choice([None, None, None, 4]),
        }
        compiled, result = both(random_walk(rng), strategy, **options)
        statuses += [result.status] * compiled
    assert len(statuses) > 15 and len(set(statuses)) == 3


def terrain(rng):
    """A grid whose sums of costs often differ by rounding alone, or by about the tolerance."""
    costs = rng.choices([0, 1, 0.1, 0.2, 0.3, 0.7, 0.3 + 2e-10, 0.3 + 4e-10, math.sqrt(2)], k=7)
    costs[0] = 0.1
    scale = rng.choice([1, 1, 1e-12, 1e5])
    estimates = rng.choices([0, 1, -0.0, 0.1, 0.1 + 0.2, 0.3, np.float64(0.5), math.inf], k=5)

    def moves(s):
        for number, (dx, dy) in enumerate([(1, 0), (0, 1), (1, 1), (2, 0), (-1, 0), (1, 0)]):
            x, y = s[0] + dx, s[1] + dy
            if 0 <= x < 9 and y < 9:
                yield number, (x, y), scale * costs[(x * y + number) % 7]

    def heuristic(s):
        return scale * (math.hypot(8 - s[0], 8 - s[1]) / 10 if s[0] < 2 else estimates[sum(s) % 5])

    return sg.Problem((0, 0), successors=moves, goal=(8, 8), heuristic=heuristic)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["ucs", "astar", "greedy"])
def test_searches_by_floats_have_the_same_order_and_ties(strategy, both):
    for seed in range(FUZZ):
        rng = random.Random(seed)
        problem = terrain(rng)
        if strategy == "greedy":  # to which an estimate is only an order
            problem = problem.replace(heuristic=lambda s, h=problem.heuristic: h(s) - 0.3)
        assert both(problem, strategy, ties=rng.choice(["oldest", "newest"]))[0]


@pytest.mark.slow
@pytest.mark.parametrize("as_cost", [lambda cost: cost, lambda cost: int(10 * cost)])
def test_solve_s_search_counts_moves_as_python_does(as_cost, both, monkeypatch):
    monkeypatch.setitem(strategies.STRATEGIES, "ucs", strategies.BY_COST_THEN_MOVES)
    for seed in range(FUZZ):
        problem = terrain(random.Random(seed))

        def moves(s, given=problem.successors):
            return [(name, child, as_cost(cost)) for name, child, cost in given(s)]

        assert both(problem.replace(successors=moves), "ucs")[0]


@pytest.mark.parametrize("late", [2**28, Fraction(1, 3), -0.5])
def test_a_search_by_floats_leaves_other_numbers_to_python(late, both):
    rule = sg.Rule("on", lambda n: n + 1, cost=lambda n: late if n == 40 else 0.5)
    plain = sg.Problem(0, [lambda n: n + 1], 60, heuristic=lambda n: 0.5)
    assert not both(plain.replace(rules=[rule]), "astar")[0]
    assert not both(plain.replace(heuristic=rule.cost), "astar")[0]


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_tables_grow_and_cells_widen(strategy, both):
    rules = {"add": lambda s: (s[0] + 1, s[1]), "mix": lambda s: (s[1] - 3, 3 * s[0] + s[1])}
    endless = sg.Problem((1, 1), rules, (0, 10**9), heuristic=lambda s: s[0] % 3)
    compiled, result = both(endless, strategy, max_states=20_000)
    assert result.status == "limit" and (compiled or strategy in ("dfs", "greedy"))


@pytest.mark.slow
@pytest.mark.parametrize("key", [None, lambda s: s[:4]])
@pytest.mark.parametrize(
    ("strategy", "prune"), [("bfs", None), ("ucs", None), ("dfs", "expanded"), ("dfs", "path")]
)
def test_states_are_still_known_after_the_rows_are_repacked(
    strategy, prune, key, both, monkeypatch
):
    sizes, widen = [], Searcher._widen
    monkeypatch.setattr(
        Searcher, "_widen", lambda self, why: sizes.append(self.job.size) or widen(self, why)
    )

    def moves(s):
        for x, y in (s[0] - 1, s[1]), (s[0], s[1] - 1), (s[0] + 1, s[1]), (s[0], s[1] + 1):
            if 0 <= x < 12 and 0 <= y < 3:
                yield "on", (x, y, 30**x, -(20**x) * y, 25**x)

    problem = sg.Problem((0, 0, 1, 0, 1), successors=moves, goal=lambda s: s[0] == 11, key=key)
    assert both(problem, strategy, prune=prune, max_states=3000)[0] and max(sizes) > 5


@pytest.mark.parametrize("strategy", ["iddfs", "idastar"])
def test_compiled_deepening_keeps_only_the_current_path(strategy, both, monkeypatch):
    sizes, grow = [], Searcher._grow
    monkeypatch.setattr(
        Searcher, "_grow", lambda self, nodes: sizes.append(nodes) or grow(self, nodes)
    )
    tree = sg.Problem(1, [lambda n: 2 * n, lambda n: 2 * n + 1], 2**13 - 1, heuristic=lambda n: 0)
    assert both(tree, strategy)[1].generated > 15_000 and 0 < max(sizes) < 30


def test_under_a_key_each_node_keeps_its_real_state(both):
    rules = {f"add {i}": lambda s, i=i: (*s[:i], s[i] + 1, *s[i + 1 :]) for i in (2, 0, 1)}
    problem = sg.Problem(
        (0, 3, 1), rules, (9, 7, 8), key=sorted, heuristic=lambda s: abs(24 - sum(s)) // 2
    )
    assert all(both(problem, strategy)[0] for strategy in ("bfs", "ucs", "astar"))


def test_a_tree_search_is_told_at_the_same_step_that_there_is_no_solution(both):
    compiled, result = both(sliding(start="213/450"), "iddfs")
    assert compiled and result.status == "unsolvable"


@pytest.mark.slow
def test_a_state_with_very_many_moves(both):
    problem = sg.Problem(
        0,
        goal=20_000,
        successors=lambda n: [("on", n + k) for k in range(1, 5001 if n == 30 else 3)],
    )
    assert both(problem, "bfs")[1].solution.solved


@pytest.mark.parametrize(
    "changes",
    [
        {"heuristic": lambda n: 0.5 if n > 40 else 0},
        {"heuristic": lambda n: 40 - n},
        {"heuristic": lambda n: 1 // (n - 40) * 0},
        {"heuristic": lambda n: next(CALLS) * 0},
        {"rules": [sg.Rule("on", lambda n: n + 1, cost=lambda n: 0.1 if n > 40 else 1)]},
        {"rules": [lambda n: n + 1 + 0 // (n - 40)]},
    ],
)
def test_what_compiled_code_cannot_do_is_left_to_python(changes, both):
    plain = sg.Problem(0, [lambda n: n + 1], 60, heuristic=lambda n: 0)
    assert both(plain, "astar")[0] and not both(plain.replace(**changes), "astar")[0]


def test_a_search_whose_estimates_seldom_repeat_is_compiled(both):
    problem = sg.Problem(sg.AnyOf(*range(0, 600, 3)), [lambda n: n + 1], 9, heuristic=math.sqrt)
    assert both(problem, "astar")[0]
