import networkx as nx
import numpy as np
import pytest
from picture_tools import ORANGE, Drawn, counting, textbook_puzzle

import stategraph as sg
from stategraph import puzzles
from stategraph.render.layout.layers import tidy


def visible(drawn, style=""):
    nodes = (n for n in drawn.nodes if n["style"] != "invis" and style in n["style"])
    return {node["texts"][0] for node in nodes}


def test_the_tree_and_the_table_use_the_same_numbers():
    result = sg.search(puzzles.romania(), "astar", trace=True)
    drawn = Drawn(result)
    for step in result.trace:
        node = step.node
        sums = f"g={node.cost} h={node.h} f={node.f}"
        assert drawn.node(f"S{node.number}")["texts"][1:] == [f"#{step.number}", node.state, sums]
    assert visible(drawn, "dashed") == {f"S{n.number}" for n in result.trace[-1].frontier[1:]}
    assert len(drawn.marked()) == 5
    assert "pruned children are left out" in drawn.caption
    assert drawn.overlaps() == []


@pytest.mark.parametrize("strategy", ["bfs", "greedy", "idastar"])
def test_children_are_in_rule_order_with_the_pruned_ones_among_them(strategy):
    drawn = Drawn(sg.search(textbook_puzzle(), strategy, trace=True), pruned=True)
    children = {}
    for edge in drawn.edges:
        parent, child = edge["ends"]
        if parent is not child:
            children.setdefault(parent["name"], []).append((child["at"].real, edge["texts"][0]))
    order = ["up", "down", "left", "right"]
    for actions in ([action for _, action in sorted(row)] for row in children.values()):
        assert actions == sorted(actions, key=order.index)
    assert len(children["n1"]) == 3
    assert drawn.overlaps() == []


def test_repeated_and_forbidden_children_are_struck_out():
    tree = sg.search_tree(puzzles.farmer())
    drawn = Drawn(tree, pruned=True)
    struck = [drawn.nodes[number] for number in drawn.lines_over]
    assert sorted(node["texts"][-1] for node in struck) == sorted(p.reason for p in tree.pruned)
    assert {p.reason for p in tree.pruned} == {"repeated", "forbidden"}
    assert sg.draw(tree, pruned=True, show=str).dot.count("<s>") == len(tree.pruned)


@pytest.mark.slow
def test_on_slides_every_node_stays_in_its_place_and_the_frontier_is_the_tables():
    result = sg.search(puzzles.romania(), "astar", trace=True)
    slides = [Drawn(step) for step in sg.draw(result).steps()]
    assert len(slides) == len(result.trace) + 1
    assert len({(slide.size, *(node["at"] for node in slide.nodes)) for slide in slides}) == 1
    for before, step in zip(slides, result.trace, strict=False):
        assert visible(before, "dashed") == {f"S{node.number}" for node in step.frontier}
        assert before.marked() == []
    assert visible(slides[0]) == {"S0"}
    assert slides[-1].marked()


@pytest.mark.slow
def test_a_deep_tree_is_cut_into_columns_and_keeps_its_labels():
    diagram = sg.draw(sg.search(puzzles.sliding(), "greedy", trace=True))
    drawn = Drawn(diagram)
    assert drawn.ratio() < 2
    assert all(edge["texts"] for edge in drawn.edges)
    assert drawn.overlaps() == drawn.crossed() == []
    assert Drawn(diagram.steps()[1]).size == Drawn(diagram.steps()[-1]).size


def test_a_part_of_a_tree_has_its_true_depths():
    result = sg.search(puzzles.romania(), "astar", trace=True)
    drawn = Drawn(result, around="Pitesti", radius=1)
    notes = [node["texts"] for node in drawn.everything if node not in drawn.nodes]
    assert notes == [["depth 2"], ["depth 3"], ["depth 4"]]


def test_the_caption_counts_pruned_children_and_calls_no_leaf_at_a_limit_expanded():
    caption = Drawn(sg.bfs(puzzles.farmer(), max_depth=2, trace=True), pruned=True).caption
    assert "3 nodes, and 4 pruned." in caption
    assert "order of removal from the frontier" in caption


def test_slides_are_saved_under_their_numbers(tmp_path):
    paths = sg.draw(sg.bfs(counting(2), trace=True)).save_steps(tmp_path / "step.dot")
    assert [path.name for path in paths] == [f"step-0{n}.dot" for n in range(4)]
    assert sorted(tmp_path.iterdir()) == paths


def test_too_many_slides_are_refused_and_a_graph_has_none(tmp_path):
    with pytest.raises(sg.RenderError, match="too many"):
        sg.draw(sg.bfs(counting(600), trace=True)).save_steps(tmp_path / "step.dot")
    with pytest.raises(sg.RenderError, match="only a search"):
        sg.draw(puzzles.farmer()).steps()
    assert list(tmp_path.iterdir()) == []


def test_options_name_states_and_not_node_numbers():
    problem = sg.Problem.from_graph({"S": ["A", "B"], "A": ["G"], "B": ["G"]}, "S", "G")
    tree = sg.search_tree(problem, prune="path")
    assert Drawn(tree, highlight={"G"}).marked() == ["G", "G"]
    assert Drawn(tree, highlight=problem.replay(["B", "G"])).marked() == ["S", "B", "G"]
    assert visible(Drawn(tree, around="B", radius=1)) == {"S0", "S2", "S4"}
    assert visible(Drawn(tree, view="solutions")) == {"S0", "S1", "S2", "S3"}
    assert visible(Drawn(tree.subgraph([1, 3]))) == {"S1", "S3"}


@pytest.mark.slow
def test_larger_trees_become_points_and_then_a_summary():
    def caption(states):
        return Drawn(sg.bfs(puzzles.sliding(), max_states=states, trace=True)).caption

    assert "Each point is a node" in caption(800)
    assert "A summary" in caption(10_000)
    assert "A limit cut the search short." in caption(20)


@pytest.mark.parametrize("seed", range(20))
def test_a_tidy_tree_keeps_order_and_room_and_centres_parents(seed):
    rng = np.random.default_rng(seed)
    tails, heads = (
        np.array([rng.integers(max(0, n - 9), n) for n in range(1, 60)]),
        np.arange(1, 60),
    )
    tree = nx.DiGraph(zip(tails.tolist(), heads.tolist(), strict=True))
    rows = np.array([nx.shortest_path_length(tree, 0, node) for node in range(60)])
    breadths = rng.uniform(1, 5, 60)
    x = tidy(rows, tails, heads, breadths.tolist())
    for layer in map(np.array, nx.bfs_layers(tree, 0)):
        assert ((x + breadths / 2)[layer[:-1]] <= (x - breadths / 2)[layer[1:]] + 1e-9).all()
    for parent in set(tails.tolist()):
        children = list(tree[parent])
        assert x[parent] == pytest.approx((x[children[0]] + x[children[-1]]) / 2)


def test_a_part_of_a_tree_names_no_node_for_a_step_outside_it():
    tree = sg.search_tree(puzzles.farmer())
    assert "Step 1 of 3." in sg.draw(tree.subgraph([1, 2])).steps()[1].dot
    assert "The start." in sg.draw(tree.subgraph([])).steps()[0].dot


def test_a_discarded_node_is_struck_out_from_the_step_that_lets_it_go():
    result = sg.search(puzzles.romania(), "beam", width=2, trace=True)
    drawn = Drawn(result)
    assert drawn.node("Zerind")["texts"][-1] == "discarded"
    assert visible(drawn, "dashed") == {f"S{n.number}" for n in result.trace[-1].frontier[1:]}
    second, third = map(Drawn, sg.draw(result).steps()[2:4])
    assert "dashed" in second.node("Oradea")["style"]
    assert third.node("Oradea")["texts"][-1] == "discarded"


@pytest.mark.slow
def test_all_rounds_stand_one_below_another_and_their_steps_run_on():
    result = sg.search(counting(2), "iddfs", trace=True)
    drawn = Drawn(result.rounds)
    assert [node["texts"][-1] for node in drawn.nodes] == list("001012")
    heights = [node["at"].imag for node in drawn.nodes]
    assert heights == sorted(set(heights), reverse=True)
    assert [x["texts"] for x in drawn.everything if x not in drawn.nodes] == [
        [f"bound {n}"] for n in range(3)
    ]
    slides = map(Drawn, sg.draw(result.rounds).steps())
    assert [sum(n["style"] != "invis" for n in s.nodes) for s in slides] == [1, 1, 3, 3, 5, 6, 6]
    assert "(iddfs, bound 1)" in Drawn(result.rounds[1]).caption


def test_the_tree_from_the_goal_has_arrows_that_point_to_it():
    drawn = Drawn(sg.search(puzzles.romania(), "bidirectional", trace=True))
    ways = {(e["ends"][0]["texts"][2], e.get("dir")) for e in drawn.edges if e["color"] == ORANGE}
    assert ways == {("Arad", None), ("Sibiu", None), ("Bucharest", "back"), ("Pitesti", "back")}
    assert "4 moves and costs 418" in drawn.caption
    assert drawn.overlaps() == []


def test_a_discarded_node_keeps_a_cost_of_1_and_a_pruned_one_has_its_own():
    roads, h = {"S": {"A": 1, "G": 3, "S": 5}}, {"S": 2, "A": 1, "G": 0}
    result = sg.search(
        sg.Problem.from_graph(roads, "S", "G", heuristic=h), "hill_climbing", trace=True
    )
    assert [edge["texts"] for edge in Drawn(result, pruned=True).edges] == [["1"], ["3"], ["5"]]
