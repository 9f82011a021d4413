import re

import networkx as nx
import pytest
from picture_tools import Drawn, bits, counting, textbook_puzzle

import stategraph as sg
from stategraph import puzzles
from stategraph.render.scenes import views
from stategraph.render.style import palette

TRAP = {"S": ["A", "X"], "A": ["S", "G"], "X": ["Y"], "Y": ["X", "Z"]}


def trap():
    return sg.Problem.from_graph(TRAP, "S", "G")


def names(drawn):
    return {text for node in drawn.nodes for text in node["texts"] if text.isupper()}


@pytest.fixture(scope="module")
def large():
    return sg.explore(puzzles.sliding(2, 4), compact=True)  # 20,160 states


def test_the_solutions_view_has_the_optimal_ones_and_their_neighbours():
    drawn = Drawn(trap(), view="solutions")
    assert names(drawn) == set("SAGX")
    assert "+1 move" in drawn.node("X")["texts"]
    assert "Only 4 are drawn" in drawn.caption


def test_the_components_view_has_a_node_for_each():
    drawn = Drawn(trap(), view="components")
    assert [node["texts"] for node in drawn.nodes] == [
        ["includes start", "S", "and 1 more"],
        ["X", "and 1 more"],
        ["goal", "G"],
        ["dead end", "Z"],
    ]
    assert len(drawn.edges) == 3


def test_a_component_with_a_goal_shows_that_goal():
    drawn = Drawn(trap().replace(goal="Y"), view="components")
    assert drawn.node("Y")["texts"] == ["includes goal", "Y", "and 1 more"]


def test_the_layers_view_has_a_node_for_each_depth():
    drawn = Drawn(puzzles.farmer(), view="layers")
    assert [int(node["texts"][1]) for node in drawn.everything] == [1, 1, 1, 2, 2, 1, 1, 1]


def test_very_many_depths_are_grouped():
    drawn = Drawn(sg.explore(counting(), max_states=20_000, compact=True))
    assert sum(int(node["texts"][1]) for node in drawn.everything) == 20_000
    assert len(drawn.everything) < 60
    assert "not expanded" in drawn.caption


def test_a_large_graph_is_summarised_beside_its_solution(large):
    drawn = Drawn(large)
    assert len(drawn.nodes) == len(sg.bfs(large).solution.states)
    assert "20,160 states" in drawn.caption
    assert "A summary" in drawn.caption
    assert drawn.overlaps() == []


def test_a_summary_takes_colours(large):
    drawn = Drawn(large, view="layers", color=lambda s: s[0] == 0)
    assert re.search("False.*True", drawn.caption)
    assert palette.CATEGORIES[1] in drawn.everything[0]["label"]
    assert palette.CATEGORIES[0] not in drawn.everything[0]["label"]


def test_a_request_that_is_too_large_names_the_views_that_work():
    graph = sg.explore(bits(14), compact=True)
    with pytest.raises(sg.RenderError, match="16,384 nodes") as refusal:
        sg.draw(graph, view="full")
    assert re.findall(r"view='(\w+)'", str(refusal.value)) == ["layers", "components"]


def test_too_many_nodes_are_refused_before_any_is_coloured():
    graph = sg.explore(counting(), max_states=views.MOST_ELEMENTS + 1, compact=True)
    with pytest.raises(sg.RenderError, match="too many"):
        sg.draw(graph, layout="force", color=lambda state: 1 / 0)


@pytest.mark.parametrize(("radius", "expected"), [(0, "X"), (1, "SXY"), (2, "ASXYZ")])
def test_around_takes_what_leads_to_a_state_and_what_it_leads_to(radius, expected):
    assert names(Drawn(trap(), around="X", radius=radius)) == set(expected)


def test_around_takes_a_state_that_is_falsy_or_mutable():
    assert len(Drawn(nx.path_graph(9), around=0).nodes) == 3
    lists = sg.Problem([0], {"add": lambda s: [(s[0] + 1) % 9]})
    assert len(Drawn(lists, around=[4], radius=1).nodes) == 3


@pytest.mark.slow
def test_a_layout_function_keeps_its_proportions():
    graph = sg.explore(puzzles.jugs())
    drawn = Drawn(graph, layout=lambda state: state)
    at = {state: node["at"] for state, node in zip(graph, drawn.nodes, strict=True)}
    unit = (at[1, 0] - at[0, 0]).real
    for state, place in at.items():
        assert place - at[0, 0] == pytest.approx(unit * complex(*state), abs=0.5)
    assert drawn.overlaps() == []


def test_states_that_a_layout_function_puts_together_are_parted():
    assert Drawn(nx.path_graph(4), layout=lambda _: (0, 0)).overlaps() == []


def test_radial_puts_each_depth_on_a_ring():
    graph = sg.explore(puzzles.sliding(), max_depth=8)
    nodes = Drawn(graph, layout="radial").nodes
    radii = [abs(node["at"] - nodes[0]["at"]) for node in nodes]
    depths = [depth for _, depth in graph.nodes(data="depth")]
    assert radii == pytest.approx([radii[1] * depth for depth in depths], abs=1)


def test_every_kind_of_highlight():
    problem = trap()
    assert Drawn(problem).marked() == ["S", "A", "G"]
    assert Drawn(problem, highlight=None).marked() == []
    assert Drawn(problem, highlight=problem.replay(["X", "Y"])).marked() == ["S", "X", "Y"]
    assert Drawn(problem, highlight=sg.doomed(problem)).marked() == ["X", "Y", "Z"]


@pytest.mark.parametrize(
    ("color", "groups", "legend"),
    [
        ("depth", ["AX", "GY", "S", "Z"], "depth: 0 3"),
        ("goal_distance", ["A", "G", "S", "XYZ"], "distance to a goal: 0 2 ■ doomed"),
        ("component", ["G", "SA", "XY", "Z"], "strong component: ■ 2 states"),
        (lambda state: state in "XY", ["SAGZ", "XY"], "value: ■ False ■ True"),
        (lambda state: {"S": 0.5, "A": 7}.get(state), ["A", "S", "XGYZ"], "0.5 7 ■ none"),
    ],
)
def test_colours_tell_values_apart_and_have_a_legend(color, groups, legend):
    drawn, fills = Drawn(trap(), color=color), {}
    for node in drawn.nodes:
        fills[node["fillcolor"]] = fills.get(node["fillcolor"], "") + node["texts"][-1]
    assert sorted(fills.values()) == groups
    assert legend in drawn.caption


def test_a_truncated_graph_calls_no_state_doomed_that_may_not_be():
    graph = sg.explore(counting(3), max_states=6)
    assert "doomed" not in sg.draw(graph, color="goal_distance").dot
    assert "doomed" not in sg.draw(graph, view="layers").dot


def test_users_functions_get_copies_in_their_own_type():
    def spoil(state):
        state["n"] += 100
        return state["n"], 0

    graph = sg.explore(sg.Problem({"n": 0}, {"add": lambda s: {"n": (s["n"] + 1) % 3}}))
    drawn = Drawn(graph, layout=spoil, color=spoil, show=lambda s: spoil(s)[0])
    assert [node["texts"][-1] for node in drawn.nodes] == ["100", "101", "102"]


def test_a_solution_is_a_strip_of_boards():
    result = sg.bfs(textbook_puzzle())
    drawn = Drawn(result.solution)
    assert [edge["texts"][0] for edge in drawn.edges] == result.solution.actions
    assert "".join(drawn.nodes[-1]["texts"]) == "goal" + "12384765"
    assert Drawn(result).nodes[-1]["texts"][0] == "goal"
    assert drawn.overlaps() == []


def test_a_long_strip_wraps_and_says_what_it_skips():
    drawn = Drawn(sg.bfs(counting(1000)).solution)
    assert drawn.nodes[-1]["texts"][-1] == "1000"
    assert "One board in 6 is drawn." in drawn.caption
    assert drawn.ratio() < 2.5


def test_a_solution_with_no_moves_is_one_board():
    assert Drawn(sg.bfs(counting(0))).nodes[0]["texts"] == ["start, goal", "0"]


@pytest.mark.parametrize(
    ("thing", "options", "message"),
    [
        (trap(), {"view": "all"}, "view must be one of auto, full"),
        (trap(), {"layout": "neato"}, "layered, force, radial"),
        (trap(), {"layout": lambda s: s}, r"a place is two numbers, \(x, y\)"),
        (trap(), {"layout": lambda s: 1 / 0}, "layout failed on the state 'S'"),
        (trap(), {"color": "red"}, "depth, goal_distance, component"),
        (trap(), {"highlight": "S"}, "a collection of states"),
        (puzzles.jugs(), {"highlight": (4, 0)}, "put it in a list"),
        (trap(), {"around": "Q"}, "is not in the graph"),
        (trap(), {"around": "S", "radius": -1}, "radius must be"),
        (trap(), {"around": "S", "view": "layers"}, "drop one"),
        (trap(), {"view": "layers", "layout": "force"}, "takes no layout"),
        (trap(), {"pruned": True}, "only to a tree"),
        (trap(), {"start": "X", "view": "solutions"}, "this graph has none"),
        (nx.path_graph(2), {"color": "depth"}, "pass start="),
        (nx.path_graph(2), {"color": "goal_distance"}, "pass goal="),
        (sg.bfs(trap()).solution, {"view": "full"}, "drawn as a strip"),
        (sg.bfs(trap().replace(start="X")), {}, "trace=True"),
        (puzzles.farmer, {}, "call it"),
    ],
)
def test_a_bad_request_names_the_fix(thing, options, message):
    with pytest.raises(sg.StateGraphError, match=message):
        sg.draw(thing, **options)


@pytest.mark.parametrize(
    ("thing", "options"),
    [
        (trap(), {"path": "graph.jpg"}),
        (trap(), {"layout": lambda s: s}),
        (trap(), {"show": "board"}),
        (trap(), {"around": "Q"}),
        (trap(), {"highlight": 3}),
        (trap(), {"highlight": ["Q"]}),
        (trap(), {"highlight": sg.bfs(counting(1)).solution}),
        (trap(), {"start": "X", "view": "solutions"}),
        (sg.search_tree(trap()), {"highlight": ["Q"]}),
        (sg.search_tree(trap()), {"color": "component"}),
        (sg.bfs(trap()).solution, {"view": "full"}),
    ],
)
def test_a_bad_option_is_a_render_error_and_a_value_error(thing, options):
    with pytest.raises(sg.RenderError) as caught:
        sg.draw(thing, **options)
    assert isinstance(caught.value, ValueError)


def test_an_endless_problem_meets_the_guard(monkeypatch):
    monkeypatch.setattr("stategraph.resources.DEFAULT_LIMIT", 1000)
    with pytest.raises(sg.LimitError, match=r"max_states.*sg\.explore"):
        sg.draw(counting())
