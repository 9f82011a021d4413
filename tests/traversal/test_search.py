import gc
import math
import tracemalloc
from itertools import islice

import networkx as nx
import pytest
from small_problems import add_or_double, counter, ring, six_states, three_bits

import stategraph as sg
from stategraph import resources
from stategraph.puzzles import hanoi, romania, sliding

STRATEGIES = ["bfs", "dfs", "ucs", "greedy", "astar", "iddfs", "idastar"]
every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


def blind(problem):
    return problem.replace(heuristic=lambda state: 0)


@every_strategy
@pytest.mark.parametrize("goal_test", ["expand", "generate"])
def test_a_start_that_is_the_goal_is_solved_in_no_moves(strategy, goal_test):
    result = sg.search(blind(counter(0)), strategy, goal_test=goal_test, trace=True)
    assert result.status == "solved"
    assert result.solution
    assert result.solution.states == [0]
    assert result.tree.solution_path == [0]


@every_strategy
def test_states_are_never_compared_for_order(strategy):
    problem = sg.Problem.from_graph({"S": [1, "x"], "x": [()]}, "S", ())
    assert sg.search(blind(problem), strategy).solution.states == ["S", "x", ()]


@pytest.mark.parametrize("strategy", ["astar", "idastar"])
def test_an_inconsistent_heuristic_still_gives_the_least_cost(strategy):
    roads = {"S": {"A": 1, "B": 3}, "A": {"B": 1}, "B": {"G": 3}}
    problem = sg.Problem.from_graph(roads, "S", "G", heuristic=lambda s: 4 * (s == "A"))
    assert sg.search(problem, strategy).solution.cost == 5


@pytest.mark.parametrize("strategy", ["greedy", "astar", "idastar"])
def test_an_infinite_estimate_is_tried_last_and_proves_nothing(strategy):
    problem = six_states().replace(heuristic=lambda s: math.inf if s in "AB" else 0)
    assert sg.search(problem, strategy).status == "solved"


@every_strategy
def test_a_cycle_that_costs_nothing_is_no_trap(strategy):
    problem = sg.Problem.from_graph({"S": {"A": 0}, "A": {"S": 0, "G": 1}}, "S", "G")
    assert sg.search(blind(problem), strategy).solution.states == ["S", "A", "G"]


def test_floats_that_differ_only_by_rounding_tie():
    roads = {"S": {"A": 0.1, "B": 0.15}, "A": {"G": 0.2}, "B": {"G": 0.15}}
    assert sg.search(sg.Problem.from_graph(roads, "S", "G"), "ucs").solution.actions == ["A", "G"]


@pytest.mark.parametrize(("ties", "order"), [("oldest", "SABCDG"), ("newest", "SBACG")])
def test_ties_break_by_order_of_generation(ties, order):
    trace = sg.search(six_states(), "ucs", ties=ties, trace=True).trace
    assert "".join(step.node.state for step in trace) == order
    assert all(step.frontier[0] is step.node for step in trace)


def test_depth_first_is_true_preorder():
    problem = sg.Problem.from_graph({"A": ["B", "C"], "B": ["C", "D"]}, "A")
    assert ["".join(node.path) for node in sg.traverse(problem, "dfs")] == ["A", "AB", "ABC", "ABD"]
    tree = sg.search_tree(problem, "dfs")
    names = dict(tree.nodes(data="state"))
    assert [names[a] + names[b] for a, b in tree.edges] == ["AB", "BC", "BD"]


@every_strategy
def test_a_solution_within_the_depth_limit_is_found(strategy):
    problem = blind(sg.Problem.from_graph({"A": ["B", "C"], "B": ["C"], "C": ["D"]}, "A", "D"))
    assert sg.search(problem, strategy, max_depth=2).solution.states == ["A", "C", "D"]
    assert sg.search(problem, strategy, max_depth=1).status == "limit"


@every_strategy
def test_a_limit_that_cuts_nothing_off_leaves_the_proof_whole(strategy):
    assert sg.search(blind(ring(4, -1)), strategy, max_depth=3).status == "unsolvable"
    assert sg.search(blind(ring(4, -1)), strategy, max_depth=2).status == "limit"


@every_strategy
def test_max_states_stops_an_endless_search(strategy):
    result = sg.search(blind(counter(-1)), strategy, max_states=10)
    assert (result.status, result.solution, result.generated) == ("limit", None, 10)
    assert not result


@every_strategy
def test_a_search_that_would_never_end_meets_the_guard(strategy, monkeypatch):
    monkeypatch.setattr(resources, "DEFAULT_LIMIT", 2000)
    with pytest.raises(sg.LimitError, match="max_states or max_depth"):
        sg.search(blind(ring(3, -1)), strategy, prune="none")
    assert gc.isenabled()


@pytest.mark.parametrize("strategy", ["iddfs", "idastar"])
def test_deepening_ends_on_an_unsolvable_puzzle(strategy):
    assert sg.search(sliding(start="2130"), strategy).status == "unsolvable"


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["iddfs", "idastar"])
def test_deepening_keeps_only_the_current_path(strategy, monkeypatch, budget):
    monkeypatch.setattr(resources, "memory_left", lambda: 1 << 40)  # reading it allocates
    budget("SEARCHING", patience=float("inf"))
    problem = sg.Problem(
        1, [lambda n: 2 * n, lambda n: 2 * n + 1], 2**14 - 1, heuristic=lambda n: 0
    )
    sg.search(problem, strategy)  # loads what the guard needs
    tracemalloc.start()
    result = sg.search(problem, strategy)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.generated > 30_000
    assert peak < 15 * result.generated  # a node takes over 100 bytes; the lookout keeps a few


@pytest.mark.slow
@pytest.mark.parametrize("prune", ["path", "expanded"])
def test_nothing_recurses_on_depth(prune):
    assert len(sg.dfs(counter(50_000), prune=prune).solution) == 50_000


def test_traverse_is_lazy_and_passes_goals():
    assert [node.state for node in islice(sg.traverse(counter(1), "dfs"), 4)] == [0, 1, 2, 3]


def test_a_limited_breadth_first_traversal_gives_the_states_that_explore_does():
    states = [node.state for node in sg.traverse(hanoi(4), max_states=20)]
    assert states == list(sg.explore(hanoi(4), max_states=20))


def test_a_solution_through_classes_replays_from_the_real_start():
    problem = three_bits(key=sorted)
    for subject in (problem, sg.explore(problem), sg.explore(problem, compact=True)):
        solution = sg.bfs(subject).solution
        assert len(set(solution.actions)) == 3
        assert problem.replay(solution.actions) == solution


@every_strategy
@pytest.mark.parametrize("compact", [False, True])
def test_a_graph_is_searched_like_its_problem(strategy, compact):
    graph = sg.explore(romania(), compact=compact)
    assert sg.search(graph, strategy) == sg.search(romania(), strategy)


def test_a_truncated_graph_proves_nothing():
    assert sg.bfs(sg.explore(counter(-1), max_states=5)).status == "limit"


def test_the_solution_of_a_graph_is_in_the_users_own_type():
    problem = sg.Problem([0], {"add": lambda s: [s[0] + 1] if s[0] < 2 else None}, [2])
    assert sg.bfs(sg.explore(problem)).solution.states == [[0], [1], [2]]


def test_of_parallel_moves_ucs_takes_the_cheaper():
    problem = add_or_double()
    assert sg.search(problem.replace(rules=problem.rules[::-1]), "ucs").solution.cost == 1


class Beam:
    def __init__(self, width):
        self.width, self.nodes = width, []

    def add(self, nodes):
        self.nodes = sorted([*self.nodes, *nodes], key=lambda node: node.h)[: self.width]

    def pop(self):
        return self.nodes.pop(0)

    def __len__(self):
        return len(self.nodes)

    def __iter__(self):
        return iter(self.nodes)


def test_a_frontier_of_ones_own_runs_on_the_same_loop():
    own = sg.search(romania(), Beam(100), trace=True)
    greedy = sg.search(romania(), "greedy", trace=True)
    assert own == greedy
    numbers = [[[n.number for n in step.frontier] for step in r.trace] for r in (own, greedy)]
    assert numbers[0] == numbers[1]
    assert [n.number for n in own.trace[1].frontier] == numbers[1][1]


def test_a_frontier_that_discards_nodes_proves_nothing():
    problem = blind(sg.Problem.from_graph({"S": ["A", "G"]}, "S", "G"))
    assert sg.search(problem, Beam(1)).status == "limit"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sg.bfs(counter()), "needs a goal"),
        (lambda: sg.search(counter(1), "astar"), "needs a heuristic"),
        (lambda: sg.search(counter(1), "BFS"), "must be one of bfs"),
        (lambda: sg.search(counter(1), Beam), r"pass Beam\(\)"),
        (lambda: sg.search(counter(1), []), "or a frontier"),
        (lambda: sg.bfs(counter(1), prune="all"), "prune must be one of"),
        (lambda: sg.bfs(counter(1), goal_test="late"), "goal_test must be"),
        (lambda: sg.bfs(counter(1), ties="newest"), "cannot be 'newest'"),
        (lambda: sg.bfs(counter(1), max_depth=-1), "max_depth must be"),
        (lambda: sg.bfs(nx.path_graph(2)), "pass start="),
        (lambda: sg.bfs({0: [1]}), "Problem.from_graph"),
        (lambda: sg.traverse(hanoi), "call it"),
        (lambda: sg.search(counter(1).replace(heuristic=lambda n: -1), "astar"), "0 or more"),
        (lambda: sg.search(counter(1).replace(heuristic={0: 1}), "greedy"), "no value for"),
    ],
)
def test_a_wrong_call_names_its_cause(call, message):
    with pytest.raises(sg.ModelError, match=message):
        call()


def open_grid(side):
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    rules = [lambda s, d=d: (s[0] + d[0], s[1] + d[1]) for d in steps]
    inside = range(side)
    return sg.Problem((0, 0), rules, (-1, -1), forbid=lambda s: not set(s) <= set(inside))


@pytest.mark.slow
@pytest.mark.parametrize("problem", [sliding(2, 3, start=[2, 1, 3, 4, 5, 0]), open_grid(30)])
@pytest.mark.parametrize(
    ("strategy", "prune"), [("iddfs", None), ("idastar", None), ("iddfs", "none"), ("dfs", "path")]
)
def test_a_search_that_forgets_states_settles_a_small_space(problem, strategy, prune):
    problem = problem.replace(heuristic=problem.heuristic or (lambda _: 0))
    result = sg.search(problem, strategy, prune=prune)
    assert result.status == "unsolvable" and result.expanded <= 16_000


def forks(penalty, count, direct):
    """One dear move, then a choice again and again between a direct move and two that cost 1."""
    roads = {"S": {0: penalty}}
    for n in range(count):
        roads[n], roads[n, "via"] = {n + 1: direct, (n, "via"): 1}, {n + 1: 1}
    return sg.Problem.from_graph(roads, "S", count, heuristic=lambda _: 0)


@pytest.mark.slow
@pytest.mark.parametrize(("penalty", "direct"), [(1e9, 3), (1e12, 3), (1e6, 2.0005)])
def test_the_tolerance_of_floats_does_not_add_up_along_a_path(penalty, direct):
    problem = forks(penalty, 300, direct)
    found = [
        *(sg.search(problem, strategy).solution for strategy in ("ucs", "astar")),
        sg.search(problem, "ucs", max_depth=700).solution,
        sg.search(problem, "ucs", prune="expanded").solution,
        sg.analyze(problem).solution,
        *sg.solutions(problem, optimal=True),
    ]
    assert [solution.cost for solution in found] == [penalty + 600] * 6


@pytest.mark.parametrize("strategy", ["bfs", "ucs"])
def test_a_new_state_is_hashed_no_more_often_than_by_a_loop_with_a_set(strategy, monkeypatch):
    monkeypatch.setattr("stategraph.model.checks.monitor._EARLY_MOVES", 0)
    hashed = []

    class Step:
        def __init__(self, at):
            self.at = at

        def __eq__(self, other):
            return self.at == other.at

        def __hash__(self):
            hashed.append(self.at)
            return self.at

    problem = sg.Problem(Step(0), [lambda s: Step(s.at + 1)], lambda s: s.at == 3000)
    assert len(sg.search(problem, strategy, engine="python").solution) == 3000
    assert len(hashed) < 2.3 * 3000
