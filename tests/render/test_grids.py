import base64
import io
import re

import networkx as nx
import numpy as np
import pytest
from picture_tools import Drawn, printed_size
from PIL import Image

import stategraph as sg

PLAN = ["....#", ".##..", "....."]
WALL = "#333333"
GRID = {"view": "grid", "layout": lambda at: at}


def maze(plan=PLAN):
    graph = nx.grid_2d_graph(len(plan[0]), len(plan))
    graph.remove_nodes_from([(x, y) for x, y in list(graph) if plan[y][x] == "#"])
    return sg.Problem.from_graph(graph, (0, 0), (4, 2), heuristic=lambda at: 6 - sum(at))


def cells(drawn, panel=0):
    """The fill and the text of each cell of a map of 5 by 3, by its column and row."""
    patches = [x for x in drawn.marks if x.get("shape") == "box" and x.get("penwidth") == "0.3"]
    words = {x["at"]: x["texts"][0] for x in drawn.marks if x["texts"]}
    own = sorted(patches[15 * panel : 15 * panel + 15], key=lambda x: (-x["at"].imag, x["at"].real))
    return {(n % 5, n // 5): (x["fillcolor"], words.get(x["at"])) for n, x in enumerate(own)}


def test_a_cell_shows_its_distance_and_a_missing_one_is_a_wall():
    found = cells(Drawn(maze(), **GRID))
    distances = sg.goal_distances(maze())
    assert {at: int(text) for at, (_, text) in found.items() if text} == dict(distances)
    assert {at for at, (fill, _) in found.items() if fill == WALL} == {(4, 0), (1, 1), (2, 1)}


def test_searches_side_by_side_tell_walls_from_cells_that_they_did_not_reach():
    results = {name: sg.search(maze(), name, trace=True) for name in ("bfs", "greedy")}
    drawn = Drawn(results, **GRID)
    for panel, result in enumerate(results.values()):
        found = cells(drawn, panel)
        order = {data["state"]: data["order"] for _, data in result.tree.nodes(data=True)}
        assert {at: int(x) for at, (_, x) in found.items() if x} == {
            a: n for a, n in order.items() if n
        }
        assert sum(fill == WALL for fill, _ in found.values()) == 3
    assert any(fill == "#ffffff" for fill, _ in cells(drawn, 1).values())
    step = Drawn(sg.draw(results, **GRID).steps()[2])
    assert sorted(text for _, text in cells(step).values() if text) == ["1", "2"]


def test_a_search_shows_the_goal_that_it_has_not_reached_and_says_that_a_round_is_one():
    unfinished = Drawn(sg.search(maze(), "bfs", trace=True, max_depth=1), **GRID)
    assert "goal" in unfinished.caption
    deepening = Drawn(sg.search(maze(), "iddfs", trace=True), **GRID)
    assert "The round of iddfs with bound" in deepening.caption


def test_where_a_limit_leaves_cells_unknown_none_is_a_wall():
    drawn = Drawn(sg.explore(maze(), max_depth=3), **GRID)
    assert WALL not in {mark.get("fillcolor") for mark in drawn.marks}
    assert "may have no state" in drawn.caption


def test_a_wall_parts_neighbours_that_no_move_joins():
    tree = nx.random_spanning_tree(nx.grid_2d_graph(5, 3), seed=1)
    assert sg.draw(tree, **GRID).dot.count(f'color="{WALL}"') == 22 - tree.number_of_edges()
    tree.add_edge((0, 0), (4, 2))
    assert WALL not in sg.draw(tree, **GRID).dot


def test_styles_fill_cells_and_draw_arrows():
    diagram = sg.draw(
        maze(),
        node_style=lambda at: {"fill": "gold", "label": "+1"} if at == (3, 1) else None,
        edge_style=lambda move: {"color": "blue"} if move.source == (3, 1) else None,
        **GRID,
    )
    assert cells(Drawn(diagram))[3, 1] == ("#ffd700", "+1")
    assert diagram.dot.count('color="#0000ff"') == 3


def test_a_large_grid_is_an_image_with_row_0_on_top():
    graph = nx.grid_2d_graph(100, 30)
    dot = sg.draw(graph, color=lambda at: "red" if at == (99, 0) else "blue", **GRID).dot
    data = base64.b64decode(re.search("base64,([^-]*)", dot)[1])
    pixels = np.array(Image.open(io.BytesIO(data)).convert("RGB").resize((100, 30), 0))
    assert np.argwhere(pixels[..., 0]).tolist() == [[0, 99]]


def test_goals_that_are_too_many_to_mark_are_named():
    diagram = sg.draw(nx.grid_2d_graph(60, 50), start=(0, 0), goal=lambda at: at[0] > 9, **GRID)
    assert "The goals are too many to mark." in Drawn(diagram).caption


def test_a_grid_takes_a_printed_size():
    results = [sg.search(maze(), name, trace=True) for name in ("bfs", "dfs", "greedy", "astar")]
    width, _, text = printed_size(sg.draw(results, width="8cm", **GRID))
    assert (round(width), text >= 7) == (227, True)


@pytest.mark.parametrize(
    ("thing", "options", "fault"),
    [
        (maze(), {"view": "grid"}, "needs a layout"),
        (maze(), GRID | {"layout": lambda at: (at[0] / 2, at[1])}, r"gave \(0.5, 0\) for \(1, 0\)"),
        (maze(), GRID | {"layout": lambda at: (10**9 * at[0], 0)}, "at most 2,000"),
        (sg.bfs(maze()), GRID, "trace=True"),
        ([sg.bfs(maze())] * 2, {}, "only with view='grid'"),
    ],
)
def test_what_is_no_grid_is_refused(thing, options, fault):
    with pytest.raises(sg.RenderError, match=fault):
        sg.draw(thing, **options)
