"""`Problem.from_neighbors`."""

import pytest

import stategraph as sg

ROADS = {"P": {"R": 9, "Q": 1}, "Q": {"R": 2}, "R": {}}


def flips(stack):
    return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]


@pytest.mark.parametrize("roads", [ROADS.get, lambda city: ROADS[city].items()])
def test_weighted_neighbours_have_costs(roads):
    problem = sg.Problem.from_neighbors(roads, "P", "R", weighted=True)
    solution = sg.search(problem, "ucs").solution
    assert (solution.actions, solution.cost) == (["Q", "R"], 3)
    assert problem.replay(["R"]).cost == 9


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_each_move_is_named_after_its_target(engine):
    problem = sg.Problem.from_neighbors(flips, (0, 1, 2, 3, 4))
    graph = sg.explore(problem, engine=engine)
    assert (len(graph), graph.number_of_edges()) == (120, 480)
    assert all(action == str(target) for _, target, action in graph.edges(data="action"))


def test_other_arguments_are_passed_on():
    problem = sg.Problem.from_neighbors(lambda n: {n + 2, n + 1}, 0, forbid=lambda n: n > 3)
    assert list(sg.explore(problem)) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("neighbors", "more", "message"),
    [
        (ROADS, {}, "use Problem.from_graph"),
        (ROADS.get, {}, "pass weighted=True"),
        (lambda city: "Q", {}, "not a list of states"),
        (lambda city: None, {}, "not a list of states"),
        (lambda city: ["Q"], {"weighted": True}, r"not a pair \(state, cost\)"),
        (lambda city: [(1, "Q")], {"weighted": True}, "a cost must be"),
        (ROADS.get, {"heurstic": len}, "has no 'heurstic'"),
    ],
)
def test_another_form_is_an_error(neighbors, more, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.bfs(sg.Problem.from_neighbors(neighbors, "P", "R", **more))
