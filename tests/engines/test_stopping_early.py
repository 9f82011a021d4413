"""What is left when time, Ctrl-C or a failing rule ends a run."""

import itertools
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_problems import counter, ring

import stategraph as sg
from stategraph.engines.compiled.store import Store
from stategraph.puzzles import romania, sliding


def check_is_a_beginning(part, whole):
    assert list(part) == list(whole)[: len(part)]
    for node, data in part.nodes(data=True):
        assert data["goal"] == whole.nodes[node]["goal"]
        assert part.moves(node) == (whole.moves(node) if data["expanded"] else [])


@pytest.mark.parametrize("options", [{}, {"engine": "python"}, {"engine": "compiled"}])
def test_time_truncates_a_graph(options):
    part = sg.explore(sliding(4, 4), max_seconds=0.02, **options)
    assert part.truncated
    check_is_a_beginning(part, sg.explore(sliding(4, 4), max_states=4 * len(part), compact=True))
    assert not sg.explore(ring(5), max_seconds=600, **options).truncated


def test_time_ends_an_endless_universe():
    graph = sg.explore(sg.Problem(0, [lambda n: n]), universe=itertools.count(), max_seconds=0.05)
    assert graph.truncated


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["bfs", "dfs", "astar", "iddfs", "idastar", "bidirectional"])
def test_time_ends_a_search_with_nothing_proved(strategy):
    rules = [lambda n: n + 2, lambda n: n - 2]
    options = {"backward": "same"} if strategy == "bidirectional" else {}
    endless = sg.Problem(0, rules, 1, heuristic=lambda n: 0)
    assert sg.search(endless, strategy, max_seconds=0.03, trace=True, **options).status == "limit"
    assert sg.search(romania(), strategy, max_seconds=600).status == "solved"


def test_time_ends_the_other_walks():
    assert not sg.explain(counter(-1), max_seconds=0.03).proved
    assert sg.search_tree(counter(), max_seconds=0.01).truncated
    assert list(sg.traverse(counter(), max_seconds=0.01))


@pytest.mark.parametrize("seconds", [0, -1, "5", True, float("nan")])
def test_bad_seconds_are_refused(seconds):
    with pytest.raises(ValueError, match="max_seconds must be a number above 0"):
        sg.explore(ring(3), max_seconds=seconds)


@pytest.mark.slow
def test_ctrl_c_in_any_line_of_the_python_engine_leaves_a_true_part():
    problem = sliding(2, 3)
    whole, sizes = sg.explore(problem), set()
    for due in range(197, 14_000, 97):
        lines = itertools.count()

        def interrupt(frame, event, argument, due=due, lines=lines):
            if "engines" not in frame.f_code.co_filename:
                return None
            if event == "line" and next(lines) == due:
                raise KeyboardInterrupt
            return interrupt

        before = sys.gettrace()
        with pytest.raises(KeyboardInterrupt, match=r"interrupted\(\)"):
            sys.settrace(interrupt)
            try:
                sg.explore(problem, engine="python")
            finally:
                sys.settrace(before)
        check_is_a_beginning(sg.interrupted(), whole)
        sizes.add(len(sg.interrupted()))
    assert max(sizes) > 150
    sg.explore(ring(3))
    with pytest.raises(sg.ModelError, match="was not interrupted"):
        sg.interrupted()


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_waits_once_for_the_compiled_engine(presses, monkeypatch, eager):
    make_room = Store._make_room

    def interrupted_while_growing(store, more):
        for _ in range(presses * (store.run.size > 3000)):
            signal.raise_signal(signal.SIGINT)
        make_room(store, more)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "_make_room", interrupted_while_growing)
        sg.explore(sliding(2, 4))
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    part = sg.interrupted()
    assert part.truncated and (len(part) > 3000) == (presses == 1)
    check_is_a_beginning(part, sg.explore(sliding(2, 4)))


def fragile(start=(0, 0)):
    rules = {"right": lambda s: (s[0] + 1, s[1]), "up": lambda s: (s[0], s[1] + 1)}
    rules["divide"] = lambda s: s if 1 // (abs(s[0] - 150) + abs(s[1] - 2)) else None
    return sg.Problem(start, rules, (-1, -1))


def with_workers(problem):
    with ThreadPoolExecutor(1) as pool:
        sg.explore(problem, executor=pool)


RUNS = [
    *(lambda problem, e=e: sg.explore(problem, engine=e) for e in ("python", "compiled")),
    *(with_workers, sg.bfs, sg.analyze),
]


@pytest.mark.parametrize("run", RUNS)
def test_an_exception_in_a_rule_comes_with_a_path_that_replays(run):
    said = r"ZeroDivisionError.* The path to \(150, 2\) has 102 moves from \(50, 0\): right; right"
    with pytest.raises(sg.ModelError, match=said) as caught:
        run(fragile(sg.AnyOf((0, 0), (50, 0))))
    path = caught.value.path
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert path == fragile((50, 0)).replay(path.actions) and path.states[-1] == (150, 2)
