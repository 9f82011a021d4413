import enum
import gc
import itertools
import random
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import networkx as nx
import pytest
from both_engines import outcome
from generated_programs import Writer
from small_problems import add_or_double, counter, random_problem, ring

import stategraph as sg
from stategraph import resources
from stategraph.engines.python_engine import PythonEngine
from stategraph.model.checks import monitor
from stategraph.puzzles import farmer


def test_the_graph_is_what_networkx_finds_on_random_graphs():
    for seed in range(200):
        source, goals, problem = random_problem(seed)
        graph = sg.explore(problem)
        depths = nx.single_source_shortest_path_length(source, 0)
        assert list(graph.nodes(data="depth")) == list(depths.items())
        assert graph.goals == goals & depths.keys()
        assert set(graph.edges) == set(source.subgraph(depths).edges())
        for a, b, weight in graph.edges(data="weight"):
            assert weight == min(edge["weight"] for edge in source[a][b].values())
        assert sum(len(graph.moves(state)) for state in graph) == source.subgraph(depths).size()


def test_parallel_moves_share_the_edge_of_the_cheapest():
    problem = add_or_double()
    graph = sg.explore(problem.replace(rules=problem.rules[::-1]))
    assert list(graph.edges(data=True)) == [(2, 4, {"action": "add 2", "weight": 1})]
    assert [move.action for move in graph.moves(2)] == ["double", "add 2"]


def test_a_move_that_changes_nothing_is_an_edge_only_on_request():
    problem = sg.Problem(0, {"fill": lambda n: 3, "empty": lambda n: 0})
    assert nx.number_of_selfloops(sg.explore(problem)) == 0
    assert nx.number_of_selfloops(sg.explore(problem, self_loops=True)) == 2


@pytest.mark.parametrize("limit", [{"max_states": 10}, {"max_depth": 9}])
def test_a_limit_gives_a_truncated_graph(limit):
    graph = sg.explore(counter(), **limit)
    assert graph.truncated
    assert list(graph.nodes(data="expanded")) == [(n, n < 9) for n in range(10)]


def test_a_limit_that_is_only_just_enough_truncates_nothing():
    assert not sg.explore(ring(10), max_states=10).truncated


def test_final_goals_are_no_truncation():
    graph = sg.explore(counter(3), expand_goals=False)
    assert (list(graph), graph.truncated) == ([0, 1, 2, 3], False)


def test_a_universe_adds_what_the_start_cannot_reach():
    graph = sg.explore(
        sg.Problem(0, [lambda n: n // 2], forbid=lambda n: n == 5), universe=[5, 6, 0]
    )
    assert list(graph.nodes(data="depth")) == [(0, 0), (6, None), (3, None), (1, None)]


def test_the_farmer_reaches_all_that_is_allowed():
    problem = farmer()
    everything = map(problem.start._make, itertools.product([False, True], repeat=4))
    assert list(sg.explore(problem, universe=everything)) == list(sg.explore(problem))


def test_a_universe_without_end_is_truncated_by_max_states():
    graph = sg.explore(sg.Problem(0, [lambda n: None]), universe=itertools.count(), max_states=5)
    assert (len(graph), graph.truncated) == (5, True)


def test_an_endless_space_meets_the_guard(monkeypatch):
    monkeypatch.setattr(resources, "DEFAULT_LIMIT", 1000)
    with pytest.raises(sg.LimitError, match=r"max_states or max_depth.*a large max_states"):
        sg.explore(counter())
    assert gc.isenabled()


@pytest.mark.parametrize("run", [lambda p: sg.explore(p, compact=True), sg.bfs])
def test_short_memory_ends_in_an_error(run, monkeypatch):
    monkeypatch.setattr(resources, "memory_left", lambda: 0)
    with pytest.raises(sg.LimitError, match="memory"):
        run(counter(-1))


def test_the_bar_goes_to_stderr_and_only_when_wanted(capsys):
    sg.explore(ring(10))
    assert capsys.readouterr() == ("", "")
    sg.explore(ring(10), progress=True)
    out, err = capsys.readouterr()
    assert (out, "states" in err) == ("", True)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_ctrl_c_stops_a_run(engine):
    script = f"""if True:
        import signal, stategraph as sg, stategraph.puzzles as puzzles
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sg.explore(puzzles.sliding(2, 2), engine="{engine}")
        print(flush=True)
        sg.explore(puzzles.sliding(4, 4), compact=True, engine="{engine}")
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        try:
            assert "KeyboardInterrupt" in child.communicate(timeout=20)[1].splitlines()[-2:]
            assert child.returncode == -signal.SIGINT
        finally:
            child.kill()


@pytest.mark.parametrize(
    "options",
    [{"max_states": 0}, {"max_states": "5"}, {"max_depth": 1.5}, {"engine": "c"}, {"universe": 3}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(sg.ModelError, match=next(iter(options))):
        sg.explore(ring(3), **options)


def test_importing_loads_no_heavy_dependency():
    heavy = {"scipy", "numba", "matplotlib", "pydot", "pygraphviz", "click", "tqdm", "tabulate"}
    heavy |= {"sympy", "pandas", "llvmlite"}
    script = "import sys, stategraph; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not heavy & set(loaded)


@dataclass
class Walker:
    at: int


def test_an_attribute_that_first_hides_something_deep_in_a_run_is_noticed():
    def sneak(walker):
        if walker.at == 700:
            walker.at, walker.has_key = 701, True
            return walker
        return Walker(-1) if hasattr(walker, "has_key") else None

    rules = [lambda walker: Walker(walker.at + 1) if 0 <= walker.at < 900 else None, sneak]
    with pytest.raises(sg.ModelError, match="has_key"):
        sg.explore(sg.Problem(Walker(0), rules, Walker(-1)), engine="python")


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::SyntaxWarning")
def test_the_fast_path_gives_what_the_runner_does(seed, monkeypatch):
    names = {"__name__": __name__}
    exec(Writer(random.Random(seed)).program(), names)
    options = {
        "engine": "python",
        "max_states": 150,
        "self_loops": seed % 2,
        "expand_goals": seed % 3,
    }
    monkeypatch.setattr(monitor, "SAMPLED_STATES", 0)
    quick = outcome(names["problem"], **options)
    monkeypatch.setattr(PythonEngine, "takes_fast_path", False)
    assert quick == outcome(names["problem"], **options)


@pytest.mark.parametrize("endless", [0, 500], ids=["in the runner", "on the fast path"])
def test_a_state_with_endless_moves_is_an_error(endless, monkeypatch):
    for module in "model.expander", "engines.fast_path":
        monkeypatch.setattr(f"stategraph.{module}.MOST_MOVES", 100)

    def moves(n):
        return itertools.repeat(("up", n + 1), sys.maxsize if n == endless else 1)

    with pytest.raises(sg.LimitError, match=f"more than 100 moves from {endless};"):
        sg.explore(sg.Problem(0, successors=moves), engine="python")


def test_a_compiled_graph_finds_a_state_by_its_key():
    rules = {"add": lambda s: (s[1], (s[0] + 1) % 30), "add too": lambda s: ((s[1] + 1) % 30, s[0])}
    problem = sg.Problem((0, 0), rules, key=lambda s: (min(s), max(s)))
    graph = sg.explore(problem, engine="compiled", compact=True)
    assert graph.engine == "compiled" and len(graph) == 465
    assert all(graph.node(node[::-1]) == node for node in graph)


def test_enum_actions_and_costs_of_several_types_keep_their_labels():
    ways = enum.Enum("Way", "WALK RIDE")
    costs = 1, 1.0, 1.5

    def moves(n):
        return [(way, n + way.value, costs[n % 3]) for way in ways if n < 600]

    graph = sg.explore(sg.Problem(0, successors=moves), engine="python")
    for n in range(600):
        found = [(move.action, repr(move.cost)) for move in graph.moves(n)]
        assert found == [("WALK", repr(costs[n % 3])), ("RIDE", repr(costs[n % 3]))]
