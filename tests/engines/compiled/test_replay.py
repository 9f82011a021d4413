"""The user's own functions have the last word on whatever compiled code finds.

These functions lie to the compiler, as a fault in it would make them seem to.
"""

import numpy as np
import pytest

import stategraph as sg
from stategraph.compiler import states
from stategraph.compiler.switch import is_compiling
from stategraph.engines.compiled.engine import CompiledEngine

pytestmark = pytest.mark.usefixtures("eager")

SIDE = 30
CORNER = SIDE - 1, SIDE - 1


def honest_moves(cell):
    x, y = cell
    if x + 1 < SIDE:
        yield "right", (x + 1, y)
    if y + 1 < SIDE:
        yield "down", (x, y + 1)


def with_a_shortcut(cell):
    """The false move takes no branch of its own, so no recording gives it away."""
    x, y = cell
    jump = ((x == 10) & (y == 10) & is_compiling()) * 9
    if x + 1 < SIDE:
        yield "right", (x + 1 + jump, y + jump)
    if y + 1 < SIDE:
        yield "down", (x, y + 1)


def at_the_corner(cell):
    return cell == CORNER


def too_soon(cell):
    return cell == ((12, 12) if is_compiling() else CORNER)


def never(cell):
    return cell[0] == SIDE - 1 and cell[1] == SIDE - 1 and not is_compiling()


def hidden_branch(cell):
    """A branch is recorded for the corner, on which the compiled goal is false."""
    if cell == CORNER:
        return not is_compiling()
    return False


@pytest.fixture
def unchecked(monkeypatch):
    """Leaves only the replay."""

    def evaluated(coded, function):
        return np.array(coded._compiled.anew().values(function, "function", coded._rows))

    monkeypatch.setattr(CompiledEngine, "_check", lambda engine: None)
    monkeypatch.setattr(states.CodedStates, "_evaluated", evaluated)


def ends_at_the_corner(run):
    return run is not None and (len(run), run.states[-1]) == (2 * SIDE - 2, CORNER)


@pytest.mark.parametrize("goal", [too_soon, never, hidden_branch])
def test_every_compiled_path_asks_the_real_goal(goal, monkeypatch, budget):
    budget("SEARCHING", patience=0)
    monkeypatch.setattr(states, "_WORTH_COMPILING", 0)
    problem = sg.Problem((0, 0), successors=honest_moves, goal=goal)
    graph = sg.explore(problem.replace(goal=None), compact=True, engine="compiled")

    assert list(sg.explore(problem).goals) == [CORNER]
    assert "differ" in sg.census(problem).why_python
    assert ends_at_the_corner(sg.solve(problem).solution)
    assert ends_at_the_corner(sg.bfs(problem).solution)
    assert ends_at_the_corner(sg.search(problem, "ucs").solution)
    assert ends_at_the_corner(sg.counterexample(problem, always=lambda cell: not goal(cell)))
    assert ends_at_the_corner(sg.counterexample(graph, always=lambda cell: not goal(cell)))
    assert ends_at_the_corner(sg.solve(graph, goal=goal).solution)


def test_a_graph_is_checked_on_the_way_to_its_first_goal():
    graph = sg.explore(sg.Problem((0, 0), successors=with_a_shortcut, goal=at_the_corner))
    assert "differ" in graph.why_python
    assert ends_at_the_corner(sg.solve(graph).solution)


@pytest.mark.usefixtures("unchecked")
@pytest.mark.parametrize(
    ("moves", "goal"), [(with_a_shortcut, at_the_corner), (honest_moves, too_soon)]
)
def test_a_path_that_is_not_real_is_never_returned(moves, goal):
    problem = sg.Problem((0, 0), successors=moves, goal=goal)
    assert not ends_at_the_corner(sg.solve(sg.explore(problem)).solution)  # so the lie works

    assert ends_at_the_corner(sg.solve(problem).solution)
    assert ends_at_the_corner(sg.counterexample(problem, always=lambda cell: not goal(cell)))
    assert ends_at_the_corner(sg.explain(problem).solution)
    for ask in sg.analyze, lambda problem: next(sg.solutions(problem)):
        with pytest.raises(sg.ModelError, match=r"your own functions differ.*engine='python'"):
            ask(problem)


@pytest.mark.usefixtures("unchecked")
def test_a_run_does_not_end_where_the_real_rules_go_on():
    def stuck(cell):
        if not (cell == (5, 5) and is_compiling()):
            yield from honest_moves(cell)

    assert sg.counterexample(sg.Problem((0, 0), successors=stuck), eventually=at_the_corner) is None


@pytest.mark.usefixtures("unchecked")
@pytest.mark.parametrize("as_graph", [False, True])
def test_a_counterexample_breaks_the_real_condition(as_graph, monkeypatch):
    monkeypatch.setattr(states, "_WORTH_COMPILING", 0)
    problem = sg.Problem((0, 0), successors=honest_moves)
    source = sg.explore(problem, compact=True, engine="compiled") if as_graph else problem

    def only_compiled(cell):
        return is_compiling()

    assert sg.counterexample(source, always=lambda cell: not only_compiled(cell)) is None
    assert sg.counterexample(source, eventually=never) is None
    assert sg.counterexample(source, leads_to=(lambda cell: True, never)) is None
    assert sg.counterexample(source, leads_to=(only_compiled, lambda cell: False)) is None


def test_a_graph_stands_when_what_its_rules_read_has_changed():
    size = [SIDE]
    problem = sg.Problem(0, [lambda n: n + 1 if n < size[0] else None], goal=SIDE)
    graph = sg.explore(problem, compact=True, engine="compiled")
    size[0] = 1
    assert len(sg.solve(graph).solution) == SIDE
