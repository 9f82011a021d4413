"""`Checker`, and the options that say how `counterexample` runs the rules."""

from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from small_problems import closure, counter, in_every_mode, problem_of, random_system, ring

import stategraph as sg
from stategraph.analysis import checking
from stategraph.puzzles import sliding

QUESTIONS = [
    {"always": lambda s: s[0] != 3},
    {"always": lambda s: len(s) == 4},
    {"eventually": lambda s: s[0] == 3},
    {"eventually": lambda s: s[0] == 3, "fair": True},
    {"leads_to": (lambda s: s[0] == 3, lambda s: s[1] == 3)},
]


@pytest.fixture
def explorations(monkeypatch):
    """The options and the arrays of each exploration that a check makes."""
    made = []
    explore = checking.explore_arrays

    def noting(problem, guard, options, **more):
        made.append((options, explore(problem, guard, options, **more)))
        return made[-1][1]

    monkeypatch.setattr(checking, "explore_arrays", noting)
    return made


def test_one_checker_answers_as_a_call_for_each_property_does():
    verdicts = set()
    for seed in range(25):
        moves, starts, goals = random_system(seed)
        p, q = (lambda state: state % 2), goals.__contains__
        for source in in_every_mode(problem_of(moves, starts))[:2]:
            checker = sg.Checker(source)
            runs = checker.always(q), checker.eventually(q, fair=True), checker.leads_to(p, q)
            assert runs == (
                sg.counterexample(source, always=q),
                sg.counterexample(source, eventually=q, fair=True),
                sg.counterexample(source, leads_to=(p, q)),
            )
            verdicts.update(enumerate(map(bool, runs)))
    assert len(verdicts) == 6


def test_dead_ends_and_deadlocks_agree_with_the_list_of_moves():
    verdicts = set()
    for seed in range(40):
        moves, starts, goals = random_system(seed)
        reached = closure(moves, starts) - {goals[0]}
        dead_ends = reached - {source for source, _, target, _ in moves if source != target}
        deadlocks = reached - {source for source, *_ in moves}
        verdicts.add((bool(dead_ends), bool(deadlocks)))
        for source in in_every_mode(problem_of(moves, starts, goals[:1])):
            checker = sg.Checker(source)
            for run, ends in (
                (checker.no_dead_ends(), dead_ends),
                (checker.no_deadlocks(), deadlocks),
            ):
                assert run.states[-1] in ends if ends else run is None, seed
    assert verdicts == {(True, True), (True, False), (False, False)}


def test_several_checks_explore_once(explorations):
    checker = sg.Checker(ring(5))
    assert checker.eventually(lambda n: n == 4) is None
    assert checker.leads_to(lambda n: n == 1, lambda n: n == 9).loop == 1
    assert checker.no_dead_ends() is checker.no_deadlocks() is None
    assert len(explorations) == 1


@pytest.mark.parametrize("limit", [{"max_states": 4}, {"max_depth": 3}])
def test_a_limit_leaves_a_check_open_and_the_others_their_answers(limit, explorations):
    checker = sg.Checker(counter(), **limit)
    with pytest.raises(sg.LimitError, match="whether there is a deadlock cannot be known"):
        checker.no_deadlocks()
    assert checker.eventually(lambda n: n == 2) is None
    assert len(explorations) == 1


def test_a_check_explores_further_only_while_it_must(explorations, monkeypatch):
    monkeypatch.setattr(checking, "_STAGES", (10, 100, 1000))
    checker = sg.Checker(counter())
    assert checker.eventually(lambda n: n == 50) is None
    assert checker.eventually(lambda n: n == 5) is None
    assert [len(arrays) for _, arrays in explorations] == [10, 100]


def test_a_part_with_merged_states_is_not_used_for_loops():
    checker = sg.Checker(ring(4).replace(key=lambda n: n % 2))
    assert checker.no_deadlocks() is None
    assert checker.eventually(lambda n: n == 9).states == [0, 1, 2, 3, 0]


@pytest.mark.parametrize(
    "source", [nx.DiGraph(["ab", "bc"]), sg.Problem.from_graph({"a": ["b"], "b": ["c"]}, "a")]
)
def test_a_checker_takes_a_start_and_a_goal(source):
    assert sg.Checker(source, start="b").no_deadlocks().states == ["b", "c"]
    assert sg.Checker(source, start="b", goal="c").no_deadlocks() is None


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_each_engine_runs_when_asked_and_gives_the_same_run(engine, explorations):
    puzzle = sliding(2, 2)
    runs = [sg.counterexample(puzzle, **asked, engine=engine, threads=2) for asked in QUESTIONS]
    used = {(arrays.provenance.engine, options.threads) for options, arrays in explorations}
    assert used == {(engine, 2)}
    assert runs == [sg.counterexample(sg.explore(puzzle), **asked) for asked in QUESTIONS]


def test_an_executor_runs_the_rules_and_gives_the_same_run():
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *args, **kwargs):
            self.tasks += 1
            return super().submit(*args, **kwargs)

    puzzle = sliding(2, 2)
    for asked in QUESTIONS:
        with Counting(2) as executor:
            run = sg.counterexample(puzzle, **asked, executor=executor)
        assert executor.tasks > 0
        assert run == sg.counterexample(puzzle, **asked)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"engine": "fast"}, "engine"),
        ({"threads": 0}, "threads"),
        ({"executor": 4}, "executor must be"),
        ({"executor": ThreadPoolExecutor(1), "engine": "compiled"}, "runs the rules in Python"),
    ],
)
def test_a_bad_option_is_named(options, said):
    with pytest.raises(sg.ModelError, match=said):
        sg.counterexample(ring(3), bool, **options)


def test_rules_that_do_not_compile_are_an_error_only_if_they_must():
    calls = []
    problem = sg.Problem(0, {"next": lambda n: calls.append(n) or (n + 1) % 3})
    assert sg.counterexample(problem, eventually=lambda n: n == 2) is None
    with pytest.raises(sg.ModelError, match="cannot be compiled"):
        sg.counterexample(problem, eventually=lambda n: n == 2, engine="compiled")
