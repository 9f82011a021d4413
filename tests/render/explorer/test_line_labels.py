import json
import re

import stategraph as sg
from stategraph.puzzles import romania


def test_no_line_to_a_pruned_child_has_a_wrong_cost(tmp_path):
    problem = romania()
    tree = sg.search(problem, "astar", trace=True).tree
    sg.draw(tree, file := tmp_path / "tree.html", pruned=True)
    data = json.loads(
        re.search(r'application/json"[^>]*>(.*?)</script>', file.read_text("utf-8"))[1]
    )
    names = data["states"]
    sources = [node for node, degree in enumerate(data["degrees"]) for _ in range(degree)]
    roads = sg.explore(problem)
    assert any(data["search"]["reasons"])
    for source, target, label in zip(sources, data["targets"], data["labels"], strict=True):
        cost = str(roads[names[source]][names[target]]["weight"])
        is_pruned = bool(data["search"]["reasons"][target])
        assert data["lineLabels"][label] in ((cost, "") if is_pruned else (cost,))
