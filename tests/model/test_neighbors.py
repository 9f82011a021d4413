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


def around(cell):
    """With a self-loop, and with costs that differ between the moves to one cell."""
    return [(cell, 1), ((cell + 1) % 40, 1 + cell % 2), (3 * cell % 40, 2)]


def stored(problem, suffix, folder):
    sg.save(sg.explore(problem, compact=True), folder / f"graph{suffix}")
    graph = sg.load(folder / f"graph{suffix}")
    return list(graph.edges(data=True)), sg.counterexample(graph, eventually=lambda cell: False)


def failure(problem, run):
    with pytest.raises(sg.ModelError, match="The path to") as caught:
        run(problem.replace(goal=lambda cell: 1 // (cell - 9) > 5))
    return caught.value.path


QUESTIONS = {
    "solve": lambda problem: sg.solve(problem).solution,
    "compiled": lambda problem: sg.solve(problem, engine="compiled").solution,
    "trace": lambda problem: str(sg.search(problem, "ucs", trace=True).trace),
    "tree": lambda problem: list(sg.bfs(problem, trace=True).tree.edges(data=True)),
    "nodes": lambda problem: [node.action for node in sg.traverse(problem)],
    "solutions": lambda problem: list(sg.solutions(problem, optimal=True)),
    "report": lambda problem: str(sg.analyze(problem)),
    "explain": lambda problem: str(sg.explain(problem.replace(forbid=lambda cell: cell > 9))),
    "loop": lambda problem: sg.counterexample(problem, eventually=lambda cell: cell == 7),
    "replay": lambda problem: problem.replay(["1", "3", "3"]),
    "key": lambda problem: sg.solve(problem.replace(key=str)).solution,
    "failed search": lambda problem: failure(problem, sg.bfs),
    "failed explore": lambda problem: failure(problem, sg.explore),
}


def both_forms(weighted):
    if weighted:
        return (
            sg.Problem.from_neighbors(around, 0, 29, weighted=True),
            sg.Problem(0, None, 29, successors=lambda c: [(str(n), n, k) for n, k in around(c)]),
        )
    return (
        sg.Problem.from_neighbors(lambda cell: [n for n, _ in around(cell)], 0, 29),
        sg.Problem(0, None, 29, successors=lambda cell: [(str(n), n) for n, _ in around(cell)]),
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("question", QUESTIONS)
def test_answers_are_those_for_successors_that_names_each_move(question, weighted):
    ours, named = map(QUESTIONS[question], both_forms(weighted))
    assert ours == named


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_files_hold_the_names(suffix, weighted, tmp_path):
    ours, named = (stored(problem, suffix, tmp_path) for problem in both_forms(weighted))
    assert ours == named


def test_a_search_from_both_ends_names_its_moves():
    problem = sg.Problem.from_neighbors(lambda n: [n - 1, n + 1], 0, 5)
    result = sg.search(problem, "bidirectional", backward="same", trace=True)
    assert result.solution.actions == ["1", "2", "3", "4", "5"]
    assert all(action.lstrip("-").isdecimal() for *_, action in result.tree.edges(data="action"))


def test_only_the_names_that_are_asked_for_are_made():
    named = []

    class Count(int):
        def __str__(self):
            named.append(self)
            return f"at {int(self)}"

    problem = sg.Problem.from_neighbors(lambda n: [Count(n + 1), Count(n + 2)], Count(0), 2)
    for run in sg.bfs, sg.solve:
        assert run(problem).solution.actions == ["at 2"]
    assert set(named) == {2}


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
