import json
import re

import pytest

import stategraph as sg
from stategraph.puzzles import romania

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_recorded", [True, False])
def test_no_line_to_a_pruned_child_has_a_wrong_cost(is_recorded, tmp_path):
    problem = romania()
    tree = sg.search(problem, "astar", trace=True).tree
    if not is_recorded:  # as in an older pickle
        tree.pruned = [child._replace(move_cost=None) for child in tree.pruned]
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
        assert data["lineLabels"][label] == ("" if is_pruned and not is_recorded else cost)
