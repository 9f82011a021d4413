"""A graph that was loaded without its classes is as good as the original."""

import pytest
from file_cases import Side

import stategraph as sg


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_it_is_saved_again_with_nothing_lost_and_reported_alike(suffix, tmp_path):
    rules = [lambda s: ((s[0] + 1) % 1500, Side.RIGHT)]
    graph = sg.explore(sg.Problem((0, Side.LEFT), rules, lambda s: s[0] == 3))
    sg.save(graph, tmp_path / f"a{suffix}")
    bare = sg.load(tmp_path / f"a{suffix}")
    assert sg.analyze(bare).to_dict() == sg.analyze(graph).to_dict()
    sg.save(bare, tmp_path / "b.npz")
    assert set(sg.load(tmp_path / "b.npz", classes=[Side])) == set(graph)
