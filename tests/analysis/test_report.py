import dataclasses
import enum
import json
import pickle
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import stategraph as sg
from stategraph.puzzles import farmer, pegs, sliding


def report_of(problem, **options):
    return sg.analyze(sg.explore(problem, **options))


def rows(report):
    return dict(line.split("  ", 1) for line in str(report).splitlines() if "  " in line.strip())


def printed(report, label):
    return rows(report)[label].strip()


def doubled_chain(length):
    rules = dict.fromkeys("ab", lambda n: n + 1 if n < length else None)
    return sg.Problem(0, rules, length)


def test_the_farmer_report_prints_in_full():
    assert str(report_of(farmer().replace(show=lambda state: "start", name="Farmer"))) == (
        "Farmer\n"
        "states              10\n"
        "edges               20\n"
        "moves               20\n"
        "layers              1 1 1 2 2 1 1 1\n"
        "in-degrees          1 (2 states), 2 (6 states), 3 (2 states)\n"
        "out-degrees         1 (2 states), 2 (6 states), 3 (2 states)\n"
        "strong components   1\n"
        "strongly connected  yes\n"
        "connected           yes\n"
        "acyclic             no\n"
        "goals               1\n"
        "solvable            yes\n"
        "solution            7 moves: goose; alone; fox; goose; grain; alone; goose\n"
        "optimal solutions   2\n"
        "dead ends           0\n"
        "deadlocks           0\n"
        "doomed              0\n"
        "hardest state       start, at cost 7 from a goal\n"
        "unused rules        none"
    )


@pytest.mark.slow
def test_the_hardest_8_puzzles_are_31_moves_away_by_40_solutions():
    graph = sg.explore(sliding(start="867254301"), compact=True)
    report = sg.analyze(graph)
    assert (report.states, report.edges, report.components) == (181_440, 483_840, 1)
    assert (len(report.solution), report.optimal_solutions) == (31, 40)
    assert (report.hardest, report.hardest_cost) == ((8, 6, 7, 2, 5, 4, 3, 0, 1), 31)
    hardest = [state for state, cost in sg.goal_distances(graph).items() if cost == 31]
    assert hardest == [report.hardest, (6, 4, 7, 8, 5, 0, 3, 2, 1)]


def test_peg_solitaire_has_its_known_traps():
    graph = sg.explore(pegs())
    report = sg.analyze(graph)
    assert (report.optimal_solutions, report.dead_ends, report.doomed) == (29_760, 118, 2_247)
    assert report.acyclic
    assert len(sg.fatal_moves(graph)) == 1_708


def test_counts_of_solutions_are_exact_beyond_64_bits():
    report = report_of(doubled_chain(100))
    assert report.optimal_solutions == 2**100
    assert json.loads(json.dumps(report.to_dict()))["optimal_solutions"] == 2**100


def test_a_count_of_thousands_of_digits_prints_and_goes_to_json():
    report = report_of(doubled_chain(20_000))
    assert printed(report, "optimal solutions") == "about 3.980e+6020"
    assert len(str(report)) < 2_000
    assert repr(report) == str(report)
    assert Decimal(json.loads(json.dumps(report.to_dict()))["optimal_solutions"]) == 2**20_000


def test_float_costs_that_differ_by_rounding_tie():
    roads = {"S": {"A": 0.1, "B": 0.15}, "A": {"G": 0.2}, "B": {"G": 0.15}}
    report = report_of(sg.Problem.from_graph(roads, "S", "G"))
    assert report.optimal_solutions == 2
    assert printed(report, "solution") == "2 moves at cost 0.3: A; G"


def test_a_free_cycle_adds_no_optimal_solution():
    roads = {"S": {"A": 0}, "A": {"S": 0, "G": 1}}
    assert report_of(sg.Problem.from_graph(roads, "S", "G")).optimal_solutions == 1


def test_a_start_that_is_a_goal_is_solved_in_no_moves():
    report = report_of(sg.Problem(0, [lambda n: 1 - n], 0))
    assert (report.solvable, report.optimal_solutions, len(report.solution)) == (True, 1, 0)
    assert printed(report, "solution") == "the start is a goal"


def test_a_long_cycle_is_one_component():
    report = report_of(sg.Problem(0, [lambda n: (n + 1) % 50_000], 49_999))
    assert (report.components, report.hardest_cost) == (1, 49_999)


def test_with_no_goal_nothing_about_goals_is_printed():
    report = report_of(sg.Problem(0, {"up": lambda n: min(n + 1, 2), "never": lambda n: None}))
    about_goals = report.goals, report.solvable, report.doomed, report.optimal_solutions
    assert about_goals == (None,) * 4
    assert (report.dead_ends, report.unused_rules) == (1, ["never"])
    assert not any(word in str(report) for word in ("goal", "sol", "doomed", "hard", "unknown"))


def test_a_truncated_graph_leaves_unknown_what_it_cannot_know():
    report = report_of(sg.Problem(0, [lambda n: n + 1, lambda n: None], -1), max_states=10)
    assert (report.states, report.truncated, printed(report, "states")) == (10, True, "10 found")
    known = {name for name, value in report.to_dict().items() if value is not None}
    assert known == {
        *["states", "edges", "moves", "starts", "layers", "truncated", "classes", "goals_final"]
    }
    assert [text.strip() for text in rows(report).values()].count("unknown") == 16


def test_a_truncated_graph_states_what_it_does_know():
    rules = {"up": lambda n: n + 1, "reset": lambda n: 0}
    report = report_of(sg.Problem(0, rules, 3), max_states=10)
    assert (report.solvable, report.optimal_solutions, len(report.solution)) == (True, 1, 3)
    assert (report.acyclic, report.unused_rules, report.goals) == (False, [], None)


def test_a_solution_is_unknown_while_a_cheaper_one_may_be_hidden():
    roads = {"S": {"G": 10, "A": 1}, "A": {"B": 1}, "B": {"G": 1}}
    report = report_of(sg.Problem.from_graph(roads, "S", "G"), max_depth=1)
    assert (report.solvable, report.solution, report.optimal_solutions) == (True, None, None)
    assert printed(report, "solution") == "unknown"


def test_the_report_says_when_it_counts_classes_and_when_goals_are_final():
    flips = [lambda s, i=i: (*s[:i], 1 - s[i], *s[i + 1 :]) for i in range(3)]
    problem = sg.Problem((0, 0, 0), flips, (1, 1, 1), key=sorted)
    report = report_of(problem, expand_goals=False)
    assert (report.states, report.optimal_solutions, report.truncated) == (4, 6, False)
    assert problem.replay(report.solution.actions).states[-1] == (1, 1, 1)
    assert "classes" in printed(report, "states")
    assert "Goals are final" in str(report)
    assert sg.analyze(pickle.loads(pickle.dumps(sg.explore(problem)))).optimal_solutions == 6


def test_the_hardest_state_comes_in_the_users_type_ready_to_be_a_start():
    def grow(state):
        state["n"] = (state["n"] + 1) % 4
        return state

    problem = sg.Problem({"n": 1}, [grow], {"n": 2})
    report = report_of(problem)
    assert (type(report.hardest), report.hardest) == (dict, {"n": 3})
    assert len(report_of(problem.replace(start=report.hardest)).solution) == report.hardest_cost


def test_an_edited_graph_is_analysed_as_it_stands():
    graph = sg.explore(sg.Problem(0, {"up": lambda n: min(n + 1, 4)}, 4))
    assert len(sg.analyze(graph).solution) == 4
    graph.add_edge(0, 3)
    assert (sg.analyze(graph).layers, sg.bottlenecks(graph)) == ([1, 2, 2], [3])
    graph.remove_node(3)
    report = sg.analyze(graph)
    assert (report.solvable, report.connected, report.doomed) == (False, False, 3)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph, sg.StateGraph])
def test_an_empty_graph_has_a_report(kind):
    report = sg.analyze(kind(), goal=lambda state: True)
    assert (report.states, report.components, report.goals, report.acyclic) == (0, 0, 0, True)
    assert printed(report, "in-degrees") == "none"
    assert (sg.components(kind()), sg.degrees(kind()), sg.dead_ends(kind())) == ([], {}, set())


def test_a_graph_with_goals_and_no_start_still_has_a_hardest_state():
    report = sg.analyze(nx.path_graph(4), goal=3)
    assert (report.hardest, report.layers, report.solvable) == (0, None, None)
    assert "unknown" not in str(report)


class Side(enum.Enum):
    LEFT = 1


@dataclasses.dataclass
class Place:
    at: list


@pytest.mark.parametrize(
    ("state", "data"),
    [
        (((0, 1), frozenset("ba")), [[0, 1], ["a", "b"]]),
        ({1: "a", "1": Side.LEFT}, {"1": "a", "'1'": "LEFT"}),
        (Place([np.int8(1)]), {"at": [1]}),
        (np.array([[0.5]]), [[0.5]]),
        ((float("inf"), b"x", 2j, None), ["inf", "b'x'", "2j", None]),
    ],
)
def test_any_state_and_cost_goes_to_strict_json(state, data):
    rule = sg.Rule("end", lambda s: "end", cost=Fraction(1, 3))
    report = report_of(sg.Problem(state, [rule], lambda s: isinstance(s, str)))
    loaded = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert (loaded["hardest"], loaded["hardest_cost"]) == (data, "1/3")
    assert loaded["solution"] == {"actions": ["end"], "states": [data, "end"], "cost": "1/3"}


def test_users_text_stays_text_in_a_notebook():
    problem = sg.Problem("<s>", {"<a>&": lambda s: "g", "<u>": lambda s: None}, "g", name="<n>")
    page = report_of(problem)._repr_html_()
    for text in "sanu":
        assert f"&lt;{text}&gt;" in page
        assert f"<{text}>" not in page


def test_a_report_survives_a_pickle():
    report = report_of(farmer())
    assert str(pickle.loads(pickle.dumps(report))) == str(report)
