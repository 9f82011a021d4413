"""The options of `solve` and `solutions`. Their answers are tested against brute force."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_problems import counter

import stategraph as sg
from stategraph.puzzles import farmer, hanoi, sliding

LOYD = "1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0"
ENDLESS = sg.Problem(1, {"add 2": lambda n: n + 2, "triple": lambda n: 3 * n})


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_solve_explores_with_the_engine_that_it_is_given(engine):
    result = sg.solve(hanoi(4), engine=engine, threads=2, keep_graph=True)
    assert result.graph.engine == engine
    assert result.solution == sg.solve(hanoi(4)).solution


def test_solve_runs_the_rules_on_an_executor():
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *arguments, **named):
            self.tasks += 1
            return super().submit(*arguments, **named)

    with Counting(2) as executor:
        assert len(sg.solve(hanoi(4), executor=executor).solution) == 15
    assert executor.tasks > 0


def test_the_python_engine_does_without_the_proof_by_the_group():
    assert sg.solve(sliding(start=LOYD), max_states=3000).status == "unsolvable"
    assert sg.solve(sliding(start=LOYD), max_states=3000, engine="python").status == "limit"


def test_a_kept_graph_holds_every_optimal_solution():
    problem = ENDLESS.replace(goal=lambda n: n in (5, 9))
    graph = sg.solve(problem, keep_graph=True).graph
    ends = [solution.states[-1] for solution in sg.solutions(graph, optimal=True)]
    assert sorted(ends) == [5, 5, 9, 9]  # both rules lead from 1 to 3
    assert sg.solve(problem).graph is None


@pytest.mark.parametrize("ask", [sg.solve, sg.solutions])
@pytest.mark.parametrize(
    ("option", "cause"), [({"engine": "fast"}, "engine must be"), ({"threads": 0}, "threads must")]
)
def test_a_bad_run_option_is_refused_at_the_call(ask, option, cause):
    with pytest.raises(ValueError, match=cause):
        ask(farmer(), **option)


@pytest.mark.parametrize("limit", [{"max_states": 50}, {"max_depth": 20}])
def test_solutions_gives_what_is_certain_and_then_names_the_limit(limit):
    found = sg.solutions(ENDLESS.replace(goal=5), **limit)
    assert next(found).states == [1, 3, 5]
    with pytest.raises(sg.LimitError, match="whether there are more solutions"):
        list(found)


def test_solutions_stops_in_an_endless_space_when_its_time_is_up():
    with pytest.raises(sg.LimitError, match="whether there are more solutions"):
        next(sg.solutions(counter().replace(goal=-1), max_seconds=0.05, engine="python"))


def test_with_equal_costs_the_solution_is_the_first_that_is_listed():
    solved = 0
    for seed in range(60):
        pick = random.Random(seed)
        table = [pick.choices(range(30), k=3) for _ in range(30)]
        problem = sg.Problem(
            sg.AnyOf(*pick.sample(range(30), 2)),
            successors=lambda n, table=table: zip("abc", table[n], strict=True),
            goal=sg.AnyOf(*pick.sample(range(30), 2)),
        )
        first = next(sg.solutions(sg.explore(problem), optimal=True), None)
        assert sg.solve(problem).solution == first
        solved += first is not None
    assert solved > 40
