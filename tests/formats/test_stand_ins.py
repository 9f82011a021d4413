"""A graph that was loaded without its classes is as good as the original."""

import pickle

import pytest
from file_cases import Side, facts, sample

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


def test_pickles_name_the_module_that_must_not_move(tmp_path):
    sg.save(sample(), tmp_path / "a.json")
    bare = sg.load(tmp_path / "a.json")
    data = pickle.dumps(bare, protocol=0)
    for name in (b"_stand_in", b"Member"):
        assert b"stategraph.formats.native.stand_ins\n" + name + b"\n" in data
    assert facts(pickle.loads(data)) == facts(bare)


def test_a_goal_of_the_real_class_asks_for_the_classes(tmp_path):
    sg.save(sg.Problem((0, Side.LEFT), [lambda s: (1, Side.RIGHT)]), tmp_path / "a.npz")
    with pytest.raises(sg.ModelError, match="pass its classes"):
        sg.analyze(sg.load(tmp_path / "a.npz"), goal=(1, Side.RIGHT))
