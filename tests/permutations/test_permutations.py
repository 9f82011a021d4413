"""Counting, refuting, estimating and solving without visiting the states."""

import itertools
import math
import random
from collections import Counter
from decimal import Decimal

import pytest
from piece_puzzles import (
    SOLVED,
    STYLES,
    as_tuple,
    pancakes,
    random_puzzle,
    rubiks_cube,
    shifting,
    swapped,
    top_spin,
)
from small_problems import counter

import stategraph as sg
from stategraph import resources
from stategraph.engines.options import DEFAULT_OPTIONS
from stategraph.guard import Guard
from stategraph.model.costs import cheaper
from stategraph.permutations import databases, deepening, glance
from stategraph.puzzles import hanoi, lights_out, pocket_cube, romania, sliding
from stategraph.traversal import permutation_search, solving

pytestmark = pytest.mark.slow

LOYD = (*range(1, 14), 15, 14, 0)
SCRAMBLED = 2, 5, 13, 12, 1, 0, 3, 15, 9, 7, 14, 6, 10, 11, 8, 4


@pytest.fixture
def by_pieces(monkeypatch):
    """No space is small enough to explore."""
    for name in "SMALL", "_SMALL_IN_PYTHON":
        monkeypatch.setattr(permutation_search, name, 0)
    monkeypatch.setattr(solving, "SMALL", 0)
    monkeypatch.setattr(glance, "GLANCE", 1)
    monkeypatch.setattr(permutation_search, "_NODES_A_STATE", 2000)
    monkeypatch.setattr(deepening, "FIRST_WORK", 60)


def analyses(seeds):
    for seed in seeds:
        problem = random_puzzle(seed)
        if analysis := glance.Glance(problem, Guard.of(1, None, None), DEFAULT_OPTIONS).analysis:
            yield seed, problem, analysis


def test_counts_and_verdicts_agree_with_exploring_wherever_they_are_given():
    told = Counter()
    for seed, problem, analysis in analyses(range(300)):
        graph, count, reachable = (
            sg.explore(problem),
            analysis.group.count(),
            analysis.verdict.reachable,
        )
        assert count in (None, len(graph)) and len(graph) <= analysis.group.most_states, seed
        assert reachable in (None, bool(graph.goals)), seed
        assert bool(analysis.verdict.reasons) == (reachable is False)
        told.update([("count", count is not None), reachable])
    assert len(told) == 5 and min(told.values()) > 5 and told["count", True] > 150


def test_every_database_is_admissible(monkeypatch):
    kinds, turns = Counter(), itertools.count()
    monkeypatch.setattr(databases, "strongest", lambda built: built[next(turns) % len(built)])
    for seed, problem, analysis in analyses(range(60)):
        if not analysis.puzzle.goals:
            continue
        rng, values = (
            random.Random(seed),
            sorted({analysis.puzzle.value_of(k) for k in analysis.puzzle.goals[0].pieces}),
        )
        rng.shuffle(values)
        graph = sg.explore(problem, universe=itertools.permutations(problem.start))
        for groups in [values[:1], values[1:3]], [values[:2], values[1:3]], [values], []:
            h = sg.pattern_database(problem, *groups)
            check = sg.check_heuristic(graph, h)
            assert check.admissible, (seed, groups, check)
            kinds[h.additive] += h(problem.start) > 0
    assert min(kinds.values()) > 30


def test_a_database_of_all_the_pieces_is_the_distance():
    puzzle = sliding(2, 3)
    h, distances = sg.pattern_database(puzzle, range(6)), sg.goal_distances(puzzle)
    assert all(
        h(state) == distances.get(state, math.inf) for state in itertools.permutations(range(6))
    )


def test_databases_add_up_and_serve_the_teaching_searches():
    puzzle = sliding(start="867254301")
    singles = sg.pattern_database(puzzle, *([tile] for tile in range(1, 9)))
    assert singles.additive and singles(puzzle.start) >= puzzle.heuristic(puzzle.start) == 21
    informed = puzzle.replace(heuristic=sg.pattern_database(puzzle, [1, 2, 3, 4], [5, 6, 7, 8]))
    for strategy in "astar", "idastar":
        result = sg.search(informed, strategy, trace=True)
        assert len(result.solution) == 31 and result.expanded < 2000


def test_solutions_are_as_good_as_those_of_exploring(by_pieces, monkeypatch):
    runs, run = [], deepening.Deepening.run
    monkeypatch.setattr(deepening.Deepening, "run", lambda self: runs.append(self) or run(self))
    for seed in range(250):
        problem = random_puzzle(seed)
        best, result = sg.analyze(problem).solution, sg.solve(problem)
        assert result.status == ("solved" if best else "unsolvable"), seed
        if best:
            found = result.solution
            assert not cheaper(best.cost, found.cost) and len(found) == len(best), seed
            assert found == best or len({rule.cost for rule in problem.rules}) > 1, seed
            assert problem.replace(start=found.start).replay(found.actions).solved
    assert sum(each.route is not None for each in runs) > 60


def test_a_lower_bound_is_never_above_the_optimum(by_pieces):
    bounds = set()
    for seed, most in itertools.product(range(80), (3, 20, 100)):
        problem = random_puzzle(seed)
        best, result = sg.analyze(problem).solution, sg.solve(problem, max_states=most)
        assert result.status in ("limit", "solved" if best else "unsolvable")
        if best and result.status == "limit":
            assert not cheaper(best.cost, result.lower_bound), seed
            bounds.add(result.lower_bound)
    assert len(bounds) > 8


@pytest.mark.parametrize(
    ("problem", "count"),
    [
        (sliding(4, 4), 10_461_394_944_000),
        (sliding(5, 5), math.factorial(25) // 2),
        (top_spin(range(20)), math.factorial(20)),
        (top_spin(range(19)), math.factorial(19) // 2),
        (rubiks_cube(), 43_252_003_274_489_856_000),
        (pancakes("aaaabbbbccccddddeeee"), math.factorial(20) // 24**5),
        (rubiks_cube(colours=True), 43_252_003_274_489_856_000),
        (pocket_cube(), 3_674_160),
        (hanoi(8), 3**8),
        (lights_out(4), 2**12),
        (romania(), 20),
    ],
)
def test_known_sizes(problem, count):
    assert sg.count_states(problem, max_states=10_000) == count


@pytest.mark.parametrize("style", STYLES)
def test_the_fifteen_puzzle_however_it_is_written(style):
    assert sg.count_states(style(SCRAMBLED), max_states=10_000) == 10_461_394_944_000
    result = sg.solve(style(SCRAMBLED), max_states=10**7)
    assert result.solution.solved and len(result.solution) == 48
    why = sg.explain(style(LOYD))
    assert why.proved and "10,461,394,944,000" in why.verdict and "parity" in why.reasons[0]
    assert sg.solve(style(LOYD)).status == "unsolvable"


def test_the_scrambled_board_takes_as_many_moves_with_manhattan_distance():
    assert len(sg.search(sliding(start=SCRAMBLED), "idastar", max_states=10**8).solution) == 48


def test_pancakes_and_top_spin_agree_with_exploring(by_pieces):
    for make, seed in itertools.product((pancakes, top_spin), range(2)):
        problem = make(random.Random(seed).sample(range(8), 8))
        assert sg.solve(problem).solution == next(sg.solutions(problem, optimal=True))


@pytest.mark.parametrize(
    ("goal", "said"),
    [
        (
            LOYD,
            "is tied to the position of 0: with that as in the goal, every reachable",
        ),
        ((*range(1, 15), 99, 0), "only rearrange the start's values"),
        (sg.AnyOf(LOYD, (2, 1, *SOLVED[2:])), "From (1, 2, 3,"),
    ],
)
def test_a_proof_has_its_reason(goal, said):
    why = sg.explain(as_tuple(SOLVED), goal=goal)
    assert why.proved and said in why.reasons[0]


def test_each_swap_of_two_stickers_of_a_cube_is_refuted():
    cube, reasons = rubiks_cube(), set()
    for other in 1, 6:  # of another corner, and of an edge
        goal = tuple(swapped(cube.start, 0, other))
        reasons.add(sg.explain(cube, goal=goal).reasons[0].partition(" state")[0])
    assert reasons == {
        f"The moves make at most {sg.count_states(cube):,} arrangements, and not the goal's.",
        "The values in",
    }


def test_a_cube_of_colours_with_two_stickers_swapped_is_refuted():
    cube = rubiks_cube(colours=True)
    assert sg.explain(cube, goal=tuple(swapped(cube.start, 0, 1))).proved
    turned = cube.replay([rule.name for rule in cube.rules] * 5).states[-1]
    assert "can be reached" in sg.explain(cube, 100, goal=turned).verdict


def test_a_goal_beyond_the_limit_is_not_conjectured_away():
    why = sg.explain(as_tuple(SCRAMBLED), max_states=3000)
    assert (why.proved, why.reasons) == (False, []) and "can be reached" in why.verdict


def test_a_goal_that_is_written_wrongly_is_no_proof():
    with pytest.raises(sg.ModelError, match="of a kind that no state has"):
        sg.solve(as_tuple(SCRAMBLED), goal="123456789")


def swap(at, when):
    return lambda s: (*s[:at], s[at + 1], s[at], *s[at + 2 :]) if when(s[at], s[at + 1]) else None


@pytest.mark.parametrize(
    "when",
    [
        lambda a, b: a > b,
        lambda a, b: (a + b) % 3,
        lambda a, b: abs(a - b) != 4,
        lambda a, b: str(a) < str(b + 5),
    ],
)
def test_rules_that_compare_the_values_are_refused_and_explored(when):
    problem = sg.Problem(
        (6, 4, 5, 2, 3, 1, 0), [swap(at, when) for at in range(6)], tuple(range(7))
    )
    with pytest.raises(sg.ModelError, match="no value of this problem can be hidden"):
        sg.pattern_database(problem, [1, 2])
    assert sg.count_states(problem) == len(sg.explore(problem))


def test_a_rare_value_that_the_rules_ask_about_is_never_hidden():
    rules = [swap(at, lambda a, b, at=at: at != 2 or 7 not in (a, b)) for at in range(9)]
    problem = sg.Problem(tuple(range(10)), rules, tuple(range(10))[::-1])
    assert sg.count_states(problem) == 7 * math.factorial(9)
    assert sg.solve(problem).status == "unsolvable"
    assert "no moves lead to" in sg.explain(problem).reasons[0]


def test_costs_that_depend_on_the_piece_are_underestimated_and_not_searched_by(by_pieces):
    plain = pancakes([3, 1, 4, 0, 5, 2])
    heavy = plain.replace(
        rules=[sg.Rule(r.name, r.apply, cost=lambda s: 1 + s[0]) for r in plain.rules]
    )
    assert sg.check_heuristic(heavy, sg.pattern_database(heavy)).admissible
    assert sg.solve(heavy).solution == sg.analyze(heavy).solution


class Stack:
    def __init__(self, order):
        self.order = order

    def __eq__(self, other):
        return self.order == other.order

    def __hash__(self):
        return hash(self.order)


def test_a_goal_that_is_equal_to_a_state_but_built_otherwise_is_met(eager, monkeypatch, budget):
    monkeypatch.setattr(glance, "GLANCE", 1)
    budget("SEARCHING", patience=0)
    plain, labelled = pancakes([3, 1, 5, 0, 2, 4]), Stack(tuple(range(6)))
    labelled.label = "sorted"
    rules = {rule.name: lambda s, flip=rule.apply: Stack(flip(s.order)) for rule in plain.rules}
    numbers = (plain.replace(goal=tuple(map(kind, range(6)))) for kind in (Decimal, complex))
    for problem in sg.Problem(Stack(plain.start), rules, labelled), *numbers:
        assert (
            sg.solve(problem).solution.actions
            == sg.bfs(problem).solution.actions
            == sg.bfs(plain).solution.actions
        )
        assert len(sg.explore(problem).goals) == 1
        graph = sg.explore(problem.replace(goal=None), engine="compiled", compact=True)
        assert graph.engine == "compiled" and sg.analyze(graph, goal=problem.goal).solvable


@pytest.mark.parametrize("dear", [3, 100.5, 20_000, 1e9])
def test_costs_far_apart_do_not_blur_those_near_together(dear, by_pieces):
    rules = [
        sg.Rule(f"{at} at {cost}", swap(at, max), cost=cost)
        for cost in (1.1234, 1.0123)
        for at in range(4)
    ]
    problem = sg.Problem(
        (2, 1, 4, 3, 6, 5), [*rules, sg.Rule("last", swap(4, max), cost=dear)], (1, 2, 3, 4, 5, 6)
    )
    assert sg.solve(problem).solution.cost == pytest.approx(dear + 2 * 1.0123, rel=1e-12)


@pytest.mark.parametrize("cost", [2**0.5, 0.1 + 0.2, 0.0005])
def test_one_cost_for_all_moves_is_as_good_as_none(cost):
    plain = sliding(start=SCRAMBLED)
    priced = plain.replace(
        rules=[sg.Rule(rule.name, rule.apply, cost=cost) for rule in plain.rules]
    )
    assert len(sg.solve(priced, max_depth=60, max_states=10**7).solution) == 48


def test_rules_with_a_side_effect_prove_nothing():
    calls, turn = [], shifting([*range(1, 12), 0])
    problem = pancakes(range(12)).replace(
        rules=[lambda s: calls.append(1) or turn(s), shifting([1, 0, *range(2, 12)])]
    )
    with pytest.raises(sg.LimitError, match="number of states"):
        sg.count_states(problem, max_states=3000)


@pytest.mark.parametrize(
    ("groups", "said"),
    [
        ([1, 2], "collection of values"),
        ([[1, 99]], "names 99"),
        ([[0]], "no value that could be hidden"),
        ([range(16)], "smaller groups"),
    ],
)
def test_a_bad_group_is_named(groups, said):
    with pytest.raises(sg.StateGraphError, match=said):
        sg.pattern_database(sliding(4, 4), *groups)


def test_tables_are_reused_for_other_starts_and_for_nothing_else():
    deepening.precomputed.cache_clear()
    for start in SCRAMBLED, (5, 2, 13, 12, 1, 3, 0, 15, 9, 7, 14, 6, 10, 11, 4, 8):
        assert sg.solve(as_tuple(start))
    assert deepening.precomputed.cache_info()[:2] == (1, 1)
    assert len(sg.solve(as_tuple(SOLVED), goal=SCRAMBLED).solution) == 48


@pytest.mark.parametrize("limit", [{"max_states": 50_000}, {"max_depth": 47}, {"max_seconds": 1.5}])
def test_a_limit_gives_a_lower_bound(limit):
    problem = sliding(5, 5) if "max_seconds" in limit else as_tuple(SCRAMBLED)
    result = sg.solve(problem, **limit)
    assert result.status == "limit" and f"No solution costs less than {result.lower_bound}." in str(
        result
    )
    assert result.lower_bound == 48 if "max_depth" in limit else result.lower_bound >= 8
    assert sg.solve(as_tuple(SCRAMBLED), max_depth=48)


def test_a_heuristic_is_trusted_only_when_asked():
    grid = {
        "right": lambda p: (p[0] + 1, p[1]),
        "up": lambda p: (p[0], p[1] + 1),
        "leap": lambda p: (p[0] + 2, p[1]),
    }
    misled = sg.Problem(
        (0, 0), grid, (60, 60), heuristic=lambda p: 0 if p[1] or p[0] < 2 else 10**6
    )
    assert len(sg.solve(misled).solution) == 90
    guided = misled.replace(heuristic=lambda p: abs(60 - p[0]) // 2 + abs(60 - p[1]))
    assert sg.solve(guided, trust_heuristic=True).generated < sg.solve(guided).generated / 2
    with pytest.raises(sg.ModelError, match="trust_heuristic needs a heuristic"):
        sg.solve(counter(3), trust_heuristic=True)


def test_running_out_of_memory_says_how_far_a_goal_must_be(monkeypatch):
    monkeypatch.setattr(resources, "memory_left", lambda: 0)
    with pytest.raises(sg.LimitError, match=r"A solution takes at least \d"):
        sg.solve(counter(-1))


def test_a_graph_is_solved_as_it_stands():
    assert sg.solve(sg.explore(romania())).solution.cost == sg.solve(romania()).solution.cost == 418
    assert sg.solve(sg.explore(counter(9), max_states=4)).lower_bound == 4
