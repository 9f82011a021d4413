import enum
from dataclasses import dataclass
from fractions import Fraction

import networkx as nx
import pytest
from small_problems import add_or_double, counter

import stategraph as sg
from stategraph.puzzles import farmer


def test_the_farmer_written_the_plainest_way():
    class Cross:
        cargo = ()

        def can_apply(self, state):
            return all(state[item] == state["farmer"] for item in self.cargo)

        def apply(self, state):
            for who in ("farmer", *self.cargo):
                state[who] = not state[who]
            return state

    rules = [type(item, (Cross,), {"cargo": [item]})() for item in ("fox", "goose", "grain")]
    start = dict.fromkeys(["farmer", "fox", "goose", "grain"], False)
    problem = sg.Problem(
        start,
        [*rules, Cross()],
        dict.fromkeys(start, True),
        forbid=lambda s: s["farmer"] != s["goose"] and s["goose"] in (s["fox"], s["grain"]),
    )
    graph = sg.explore(problem)
    assert (len(graph), graph.number_of_edges()) == (10, 20)
    assert sg.bfs(problem).solution.actions[:3] == ["goose", "Cross", "fox"]


def test_rules_are_named_and_clashes_numbered():
    def grow(n):
        return n + 1

    problem = sg.Problem(0, [grow, lambda n: n, sg.Rule("x", grow), grow, sg.Rule("grow 1", grow)])
    assert [rule.name for rule in problem.rules] == ["grow 2", "rule", "x", "grow 3", "grow 1"]


def test_successors_may_give_costs():
    def moves(n):
        if n < 2:
            yield "slow", n + 1, Fraction(1, 3)
            yield "fast", n + 2

    assert sg.search(sg.Problem(0, goal=2, successors=moves), "ucs").solution.cost == Fraction(2, 3)


def test_from_graph_takes_any_networkx_graph():
    graph = nx.MultiGraph([("a", "b", {"weight": 3}), ("a", "b", {"weight": 2}), ("b", "b", {})])
    explored = sg.explore(sg.Problem.from_graph(graph, "b"))
    assert [move[1:] for move in explored.moves("b")] == [
        ("a", "a", 3),
        ("a", "a", 2),
        ("b", "b", 1),
    ]


def test_replace_keeps_the_rest():
    assert sg.bfs(counter(5).replace(start=3)).solution.states == [3, 4, 5]


def test_replay_gives_a_solution():
    solution = add_or_double().replay(["double"])
    assert solution.moves == [sg.Move(2, "double", 4, 5)]
    assert add_or_double().replay([])


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (["goose", "fox"], "action 2, 'fox', does not apply"),
        (["fox"], "action 1, 'fox', leads .* forbidden"),
        (["gose"], "did you mean 'goose'"),
        ("goose", "a list of actions"),
    ],
)
def test_replay_says_which_action_fails_and_why(actions, message):
    with pytest.raises(sg.ModelError, match=message):
        farmer().replay(actions)


@pytest.mark.parametrize("part", ["goal", "forbid", "key", "heuristic", "successors"])
def test_an_exception_names_the_function_and_the_state(part):
    problem = counter(5).replace(start=7, heuristic=lambda n: 0).replace(**{part: lambda n: n / 0})
    with pytest.raises(sg.ModelError, match=f"{part} failed on the state . *:") as error:
        sg.search(problem, "astar")
    assert isinstance(error.value.__cause__, ZeroDivisionError)


def forgets_to_return(state):
    state[0] = 1


def yields(state):
    yield state


def spin(n):
    return (n + 1) % 3


def edits_a_copy(state):
    after = list(state)
    after[0] = 1


def compares(state):
    state == 1  # noqa: B015


@dataclass
class At:
    place: object


@dataclass(frozen=True)
class Unhashed:
    def __hash__(self):
        return self.missing


SLIPS = [
    (lambda: sg.Problem((0,), [edits_a_copy], (1,)), "rule 'edits_a_copy' never returns"),
    (lambda: sg.Problem(0, [spin], compares), "goal can only return None"),
    (lambda: sg.Problem((0,), [lambda s: s], lambda s: (x for x in s)), r"use all\(\)"),
    (lambda: sg.Problem(set(), [lambda s: {1}], {frozenset({1})}), "collection of states"),
    (lambda: sg.Problem({"a": 0}, [lambda s: {"a": 1}], {"a": "1"}), "kind that no state has"),
    (lambda: sg.Problem(At((1, 2)), [lambda s: At((2, 1))], At("21")), "kind that no state has"),
    (lambda: sg.Problem.from_graph({"S": [("G", 1)], "G": []}, "S", "G"), "such as {'G': 1}"),
    (lambda: sg.Problem((), [lambda s: (1, s)], lambda s: False), "nested too deeply"),
    (lambda: sg.Problem(0, [lambda n: Unhashed()], lambda s: False), "__hash__ failed"),
    (lambda: sg.Problem(0, {"split": lambda n: 1 // n}, 5), "rule 'split' failed on the state 0"),
    (lambda: sg.Problem([0], [forgets_to_return], [1]), "never returns"),
    (lambda: sg.Problem(0, [yields], 1), "successors="),
    (lambda: sg.Problem(0, [lambda n: yields(n)], 1), "successors="),
    (lambda: sg.Problem(0, [spin], {1, 2}), "collection of states"),
    (lambda: sg.Problem(0, [spin], [1, 2]), "collection of states"),
    (lambda: sg.Problem((0, 0), [lambda s: (1, 1)], [(1, 1), (2, 2)]), "collection of states"),
    (lambda: sg.Problem(0, [spin], "2"), "of a kind that no state has"),
    (lambda: sg.Problem((0, 0), [lambda s: (1, 1)], (1, 1, 1)), "of a kind that no state has"),
    (lambda: sg.Problem(0, [spin], 1, forbid=lambda n: n == 0), "start 0 is forbidden"),
    (lambda: sg.Problem(0, [sg.Rule("r", spin, cost=lambda n: float("nan"))], 1), "finite number"),
    (lambda: sg.Problem(0, goal=1, successors=lambda n: [n + 1]), r"yield \(action, state\)"),
    (lambda: sg.Problem(0, goal=1, successors=lambda n: [("a", 1, "-2")]), "finite number"),
    (lambda: sg.Problem(0, spin, 1), "in a list"),
    (lambda: sg.Problem(0, goal=1), "either rules or successors"),
    (lambda: sg.Problem(None, [spin], 1), "None cannot be a state"),
    (lambda: sg.Problem.from_graph({"Arad": ["Sibiu"]}, "Arad", "sibu"), "did you mean 'Sibiu'"),
    (lambda: sg.Problem.from_graph({"a": {"b": float("inf")}}, "a", "b"), "finite number"),
    (lambda: counter(1).replace(strat=1), "has no 'strat'"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("make", "message"), SLIPS)
@pytest.mark.parametrize("run", [sg.explore, sg.bfs, lambda p: next(sg.solutions(p, optimal=True))])
def test_a_slip_in_the_model_does_not_pass_for_unsolvable(make, message, run):
    with pytest.raises(sg.ModelError, match=message):
        run(make())


def test_a_goal_that_is_merely_out_of_reach_is_no_slip():
    assert sg.bfs(sg.Problem(0, [spin], 7)).status == "unsolvable"
    assert sg.bfs(sg.Problem(("_", "_"), [lambda s: (1, 3)], (1, 2))).status == "unsolvable"
    assert sg.bfs(sg.Problem(set(), [lambda s: None], {1})).status == "unsolvable"
    assert sg.bfs(sg.Problem((), [lambda s: (*s, 1)[:2]], (2, 2, 2))).status == "unsolvable"


def test_a_solution_prints_each_board_under_its_move():
    problem = counter(1).replace(show=lambda n: sg.Board([[n, None], [10, "x"]]))
    assert str(sg.bfs(problem).solution) == "1. next\n      1 .\n     10 x"


def test_actions_that_hold_enums_keep_apart_from_equal_ones():
    Way = enum.IntEnum("Way", "UP DOWN")
    actions = [(Way.UP, 2), (1, 2), (True, 2), (Way.UP, 2.0)]
    problem = sg.Problem(0, goal=80, successors=lambda n: [(actions[n % 4], n + 1)])
    assert sg.bfs(problem).solution.actions == 20 * [
        "(Way.UP, 2)",
        "(1, 2)",
        "(True, 2)",
        "(Way.UP, 2.0)",
    ]


def test_the_two_zeros_keep_their_names_beside_actions_that_hold_enums():
    Way = enum.Enum("Way", "UP")
    actions = [(Way.UP, 1), (0.0, 1), (-0.0, 1), (Way.UP, 0.0), (Way.UP, -0.0)]
    problem = sg.Problem(0, goal=5, successors=lambda n: [(actions[n % 5], n + 1)])
    names = ["(Way.UP, 1)", "(0.0, 1)", "(-0.0, 1)", "(Way.UP, 0.0)", "(Way.UP, -0.0)"]
    assert sg.bfs(problem).solution.actions == names
