"""Several starts and several goals, wherever one is taken."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from both_engines import contents
from small_problems import closure, in_every_mode, problem_of, random_system, ring

import stategraph as sg
from stategraph import AnyOf
from stategraph.puzzles import romania, sliding


def every_solution(moves, starts, goals):
    """(cost, length, start, actions) of each loop-free one, best first."""
    found, paths = [], [([start], 0, []) for start in starts]
    for path, cost, actions in paths:
        if path[-1] in goals:
            found.append((cost, len(actions), path[0], actions, path))
        else:
            onward = (move for move in moves if move[0] == path[-1] and move[2] not in path)
            paths += [([*path, t], cost + c, [*actions, a]) for _, a, t, c in onward]
    return sorted(found)


def told(solution):
    return solution.cost, len(solution), solution.start, solution.actions, solution.states


@pytest.mark.slow
def test_analyses_and_listings_agree_with_every_path_from_every_start():
    for seed in range(200):
        moves, starts, goals = random_system(seed, 9, costs=(1,) if seed % 2 else (0, 1, 3))
        goals = goals if seed % 5 == 0 else [g for g in goals if g not in starts] or [99]
        every = every_solution(moves, starts, goals)
        best = [each for each in every if each[:2] == every[0][:2]]
        passed = set.intersection(*(set(each[4]) for each in every)) if every else set()
        for source in in_every_mode(problem_of(moves, starts, goals)):
            assert sorted(map(told, sg.solutions(source))) == every
            assert sorted(map(told, sg.solutions(source, optimal=True))) == best
            report = sg.analyze(source)
            assert (report.optimal_solutions, report.layers[0]) == (len(best), len(starts))
            assert report.connected == nx.is_weakly_connected(sg.explore(problem_of(moves, starts)))
            assert sg.reachable(source) == closure(moves, starts)
            assert set(sg.bottlenecks(source)) == passed - {*starts, *goals}
            assert sg.explain(source).proved == (not every)


STRATEGIES = [
    "bfs",
    "dfs",
    "ucs",
    "greedy",
    "astar",
    "iddfs",
    "idastar",
    "bidirectional",
    "beam",
    "hill_climbing",
]


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_search_begins_at_all_the_starts(strategy):
    for seed, early in itertools.product(range(120), (False, True)):
        moves, starts, goals = random_system(seed, 9, costs=(1, 2, 3))
        every = every_solution(moves, starts, goals)
        graph = nx.MultiDiGraph([(s, t, {"action": a, "weight": c}) for s, a, t, c in moves])
        graph.add_nodes_from(starts + goals)
        problem = sg.Problem.from_graph(graph, AnyOf(*starts), AnyOf(*goals))
        h = {state: 0 if state in goals else state % 2 for state in graph}
        options = {"width": 2} if strategy == "beam" else {}
        options |= {"goal_test": "generate"} if early and strategy != "bidirectional" else {}
        result = sg.search(problem.replace(heuristic=h), strategy, trace=True, **options)
        assert result.trace.to_text() and result.tree.number_of_nodes()
        if not result:
            assert not every or (result.status == "limit" and strategy in STRATEGIES[-2:])
            continue
        assert result.solution.start in starts and result.solution.states[-1] in goals
        if strategy in ("bfs", "iddfs"):
            assert len(result.solution) == min(each[1] for each in every)
        elif strategy in ("ucs", "astar", "idastar", "bidirectional") and not early:
            assert result.solution.cost == every[0][0]


def test_starts_are_ordered_as_children_are_and_are_all_marked():
    result = sg.bfs(romania(), start=AnyOf("Zerind", "Arad"), ties="alphabetical", trace=True)
    assert result.trace.order[:2] == ["Arad", "Zerind"]
    graph = sg.explore(ring(5).replace(start=AnyOf(0, 2)))
    assert sg.draw(graph).dot.count(">start<") == 2
    assert "Every state is a start." in sg.draw(graph, start=AnyOf(*graph)).dot


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"expand_goals": False}, {"max_states": 1700}])
def test_the_engines_make_the_same_graph(options, eager):
    boards = list(itertools.permutations(range(8)))
    problem = sliding(2, 4).replace(
        start=AnyOf(*boards[:3000:2]), goal=AnyOf(*boards[::37], (9,) * 8)
    )
    options = {"max_depth": 2, "universe": boards[-3:], "compact": True} | options
    python, compiled = (sg.explore(problem, engine=e, **options) for e in ("python", "compiled"))
    assert compiled.engine == "compiled" and contents(python) == contents(compiled)
    assert python.starts == compiled.starts == boards[:3000:2]
    assert python.goals == set(boards[::37]) & set(python)


def test_goals_of_many_words_and_predicates_are_told_alike_by_every_engine():
    rules = {
        f"add {i}": lambda s, i=i: (*s[:i], (s[i] + 2**40) % 2**42, *s[i + 1 :]) for i in range(4)
    }
    plain = sg.Problem((0,) * 4, rules)
    states = list(sg.explore(plain))[::7]
    problem = plain.replace(goal=AnyOf(*states, lambda s: s[0] > s[1], lambda s: s[2] > s[3]))
    wanted = {s for s in sg.explore(plain) if s in states or s[0] > s[1] or s[2] > s[3]}
    with ThreadPoolExecutor(1) as pool:
        for options in {"engine": "python"}, {"engine": "compiled"}, {"executor": pool}:
            assert sg.explore(problem, **options).goals == wanted
    assert sg.analyze(sg.explore(plain), goal=problem.goal).goals == len(wanted)


def test_a_graph_keeps_its_starts():
    graph = sg.explore(ring(6).replace(start=AnyOf(4, 1, 4)), max_states=1)
    assert (graph.starts, graph.start, graph.truncated) == ([4, 1], 4, True)
    for copied in graph.copy(), graph.reverse(), pickle.loads(pickle.dumps(graph)):
        assert copied.starts == [4, 1]
    assert nx.relabel_nodes(graph, str).starts == ["4", "1"]
    graph.remove_node(4)
    assert (graph.starts, graph.start) == ([1], 1)


@pytest.mark.parametrize("suffix", ["json", "npz", "csv", "dot", "graphml", "gexf"])
def test_a_file_keeps_the_starts_and_the_goals(suffix, tmp_path):
    path = tmp_path / f"ring.{suffix}"
    sg.save(ring(6), path, start=AnyOf(4, 1), goal=AnyOf(0, 2))
    graph, problem = sg.load(path), sg.load_problem(path)
    assert [set(map(int, ends)) for ends in (graph.starts, graph.goals)] == [{1, 4}, {0, 2}]
    assert list(map(int, sg.bfs(problem).solution.states)) == [1, 2]
    assert list(map(int, sg.load(path, start=AnyOf("3", "5")).starts)) == [3, 5]


def test_aut_has_room_for_one_start(tmp_path):
    with pytest.raises(sg.FormatError, match="holds one start, not 2"):
        sg.save(ring(6), tmp_path / "ring.aut", start=AnyOf(4, 1))


def test_a_problem_keeps_its_starts_and_replays_from_any():
    problem = sg.Problem(AnyOf([0], [5]), {"down": lambda s: [s[0] - 1] if s[0] else None})
    assert problem.replace(goal=[3]).starts == ([0], [5]) and problem.start == [0]
    assert problem.replace(start=AnyOf((1,), (2,))).starts == ([1], [2])
    assert problem.replay(["down"]).states == [[5], [4]]


def test_explain_has_a_reason_for_each_goal():
    reasons = sg.explain(sg.Problem(0, [lambda n: (n + 2) % 10], AnyOf(3, 5))).reasons
    assert [reason.partition(":")[0] for reason in reasons] == ["For the goal 3", "For the goal 5"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (AnyOf, "at least one"),
        (lambda: AnyOf(1, None), "None"),
        (lambda: AnyOf(range(3)), r"AnyOf\(\*states\)"),
        (lambda: sg.explore(ring(3, {1, 2})), r"goal=AnyOf\(\*goals\)"),
        (lambda: sg.explore(ring(3, AnyOf(1, "2"))), "'2' is of a kind that no state has"),
        (lambda: sg.analyze(sg.explore(ring(3)), start={0, 1}), r"start=AnyOf\(\*starts\)"),
        (lambda: sg.explore(sg.Problem({0, 1}, [lambda n: n + 1])), r"start=AnyOf\(\*starts\)"),
        (lambda: sg.explore(ring(3).replace(start=AnyOf(0, 1), forbid=bool)), "1 is forbidden"),
    ],
)
def test_a_slip_is_named(call, said):
    with pytest.raises(sg.ModelError, match=said):
        call()


def test_any_of_compares_by_its_members_and_prints_the_first_ten():
    assert sg.AnyOf(1, sg.AnyOf(2, 3)) == sg.AnyOf(1, 2, 3) != sg.AnyOf(1, 2)
    assert repr(sg.AnyOf(1, "a")) == "AnyOf(1, 'a')"
    assert repr(sg.AnyOf(*range(2000))).endswith("8, 9, ... (2,000 in all))")
