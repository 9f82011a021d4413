import networkx as nx
import pytest
from small_problems import every_solution, random_problem

import stategraph as sg
from stategraph import puzzles

NUMBERS = sg.Problem(
    1, [sg.Rule("add 1", lambda n: n + 1), sg.Rule("double", lambda n: 2 * n, cost=3)], 100
)
UNDO = {"less": lambda n: n - 1 if n > 1 else None, "half": lambda n: n // 2}


def both_ways(problem, **options):
    return sg.search(problem, "bidirectional", **options)


@pytest.mark.slow
@pytest.mark.parametrize("costs", [(1,), (0,), (0, 1, 1, 2, 5), (0.1, 0.2, 0.3)])
def test_it_finds_the_least_cost_or_proves_that_there_is_no_solution(costs):
    for seed in range(250):
        graph, goals, problem = random_problem(seed, costs)
        truth, written = every_solution(graph, goals), sg.explore(problem)
        for source in (written, sg.explore(problem, compact=True)):
            result = both_ways(source, trace=True)
            assert result.status == ("solved" if truth else "unsolvable")
            if truth:
                solution = result.solution
                assert solution.cost == pytest.approx(truth[0][0])
                assert problem.replay(solution.actions) == solution
                assert [state in goals for state in solution.states].index(True) == len(solution)
                assert len(result.tree.solution_path) == len(solution) + 2
            assert nx.is_branching(result.tree)
            assert all(step.frontier[0] is step.node for step in result.trace)
        limited = both_ways(written, max_states=1 + seed % 8)
        assert limited.generated <= 1 + seed % 8
        assert limited.status == "limit" or limited.solution == result.solution


def test_the_first_meeting_need_not_be_the_best():
    roads = {"S": {"M": 6, "A": 3}, "M": {"G": 6}, "A": {"B": 4}, "B": {"G": 3}}
    result = both_ways(sg.Problem.from_graph(roads, "S", "G"), trace=True)
    assert result.solution.states == ["S", "A", "B", "G"]
    assert result.trace.to_csv().splitlines() == [
        "Step,From,Node,g,Open from start (g),Open from goal (g),Best",
        "1,start,S,0,S (0),G (0),",
        '2,goal,G,0,"A (3), M (6)",G (0),M (12)',
        '3,start,A,3,"A (3), M (6)","B (3), M (6)",B (10)',
        '4,goal,B,3,"M (6), B (7)","B (3), M (6)",B (10)',
    ]


@pytest.mark.parametrize("backward", [UNDO, lambda n: [("any", m) for m in (n - 1, n // 2) if m]])
def test_the_forward_rules_name_and_price_the_moves_and_false_ones_are_dropped(backward):
    solution = both_ways(NUMBERS, backward=backward).solution
    assert solution.cost == sg.search(NUMBERS, "ucs").solution.cost
    assert NUMBERS.replay(solution.actions) == solution


@pytest.mark.parametrize("name", ["farmer", "hanoi", "missionaries", "sliding"])
def test_the_same_rules_do_for_a_puzzle_that_can_be_undone(name):
    problem = getattr(puzzles, name)()
    result, plain = both_ways(problem, backward="same"), sg.bfs(problem)
    assert len(result.solution) == len(plain.solution)
    assert problem.replay(result.solution.actions) == result.solution
    assert name != "sliding" or result.expanded < plain.expanded / 10


def test_under_a_key_the_solution_is_made_of_real_moves():
    flips = {f"flip {i}": lambda s, i=i: [*s[:i], 1 - s[i], *s[i + 1 :]] for i in range(6)}
    problem = sg.Problem([0] * 6, flips, (1, 1, 1, 1, 1, 0), key=sorted)
    solution = both_ways(problem, backward="same").solution
    assert len(solution) == 5
    assert problem.replay(solution.actions) == solution


def test_a_goal_that_no_move_leaves_is_not_called_unreachable():
    one_way = sg.Problem(
        0, {"up": lambda n: min(n + 1, 9), "down": lambda n: n - 1 if 0 < n < 9 else None}, 9
    )
    with pytest.raises(sg.ModelError, match="from 8 to 9, but none leads back"):
        both_ways(one_way, backward="same")


@pytest.mark.slow
def test_backward_rules_can_prove_that_an_endless_space_has_no_solution():
    assert both_ways(NUMBERS.replace(start=200), backward=UNDO).status == "unsolvable"


def test_a_truncated_graph_proves_nothing():
    graph = sg.explore(NUMBERS, max_depth=3)
    assert both_ways(graph).status == "limit"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: both_ways(NUMBERS), "needs the moves that lead into a state"),
        (lambda: both_ways(NUMBERS, backward="reverse"), "'same' or rules"),
        (lambda: both_ways(NUMBERS, backward={"less": UNDO["less"]}), "no backward rule undoes"),
        (lambda: both_ways(NUMBERS, backward="same"), "none leads back"),
        (lambda: both_ways(puzzles.jugs(), backward="same"), "is a predicate"),
        (lambda: both_ways(puzzles.romania(), max_depth=3), "takes neither"),
        (lambda: sg.search(NUMBERS, "ucs", backward=UNDO), "only to bidirectional"),
        (lambda: sg.search_tree(puzzles.romania(), "bidirectional"), "two halves meet"),
    ],
)
def test_a_search_that_could_go_wrong_is_refused(call, message):
    with pytest.raises(sg.ModelError, match=message):
        call()
