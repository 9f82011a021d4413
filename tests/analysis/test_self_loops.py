"""A move that changes nothing counts in questions about runs, however a graph is made or kept."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest
from census_tools import numbers
from file_cases import left_out
from small_problems import closure, problem_of

import stategraph as sg
from stategraph import puzzles
from stategraph.model.problem import ProblemWithSelfLoops

OLD = Path(__file__).parents[1] / "formats" / "samples" / "0.2.0"


def door():
    rules = {"wait": lambda s: s, "enter": lambda s: "in" if s == "out" else None}
    return sg.Problem("out", rules, "in")


def is_in(state):
    return state == "in"


def random_rules(seed, size=6, count=4):
    """A problem whose rules are tables, and its moves as (source, action, target, cost)."""
    rng = random.Random(seed)
    tables = {
        f"{'ab'[n % 2]}{count - n}": tuple(
            rng.choice([None, None, state, rng.randrange(size)]) for state in range(size)
        )
        for n in range(count)
    }
    rules = {name: lambda s, table=table: table[s] for name, table in tables.items()}
    every = [(s, a, t, 1) for a, row in tables.items() for s, t in enumerate(row) if t is not None]
    reached = closure(every, [0])
    problem = sg.Problem(0, rules, lambda s: s == size - 1)
    return problem, [move for move in every if move[0] in reached]


def answers(source):
    report = sg.analyze(source)
    play = sg.random_play(source)
    runs = [
        sg.counterexample(source, eventually=lambda s: s == 2, fair=fair)
        for fair in (False, True, lambda action: action[0])
    ]
    runs.append(sg.counterexample(source, leads_to=(lambda s: s == 1, lambda s: s > 3), fair=True))
    return report.deadlocks, round(play.expected_moves, 9), runs


def saved(graph, path):
    sg.save(graph, path)
    return sg.load(path)


def renamed_and_back(graph, **options):
    renamed = nx.relabel_nodes(graph, str, **options)
    return nx.relabel_nodes(renamed, int, **options)


def graphs_of(problem, folder):
    ordinary = sg.explore(problem)
    compact = sg.explore(problem, compact=True)
    yield sg.explore(problem, self_loops=True)
    with ThreadPoolExecutor(1) as executor:
        yield sg.explore(problem, executor=executor)
    for graph, name in (ordinary, "a.npz"), (compact, "a.json"):
        yield graph
        yield saved(graph, folder / name)
        yield pickle.loads(pickle.dumps(graph))
        yield copy.deepcopy(graph)
        yield graph.subgraph(graph).copy()
        yield graph.reverse().reverse()
        yield renamed_and_back(graph)
    yield sg.StateGraph(ordinary)
    yield renamed_and_back(ordinary.copy(), copy=False)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_a_problem_and_all_its_graphs_give_one_answer(seed, tmp_path):
    problem, _ = random_rules(seed)
    wanted = answers(problem)
    for graph in graphs_of(problem, tmp_path):
        assert answers(graph) == wanted
        assert sg.analyze(graph).unused_rules == sg.analyze(problem).unused_rules
    for name in "a.npz", "a.json":
        walking = sg.load_problem(tmp_path / name)
        assert answers(walking) == answers(sg.explore(walking, self_loops=True)) == wanted
        assert sg.analyze(walking).moves == sg.analyze(problem).moves
        for run in filter(None, wanted[2]):
            assert walking.replay(run.actions).states == run.states


def test_deadlocks_and_unused_rules_agree_with_the_moves():
    found = set()
    for seed in range(100):
        problem, moves = random_rules(seed)
        stuck = closure(moves, [0]) - {move[0] for move in moves} - {5}
        unused = [rule.name for rule in problem.rules if rule.name not in {m[1] for m in moves}]
        report = sg.analyze(problem)
        assert (report.deadlocks, report.unused_rules) == (len(stuck), unused), seed
        found.add((report.deadlocks > 0, report.dead_ends > report.deadlocks, bool(unused)))
    assert len(found) > 5


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_what_is_left_out_is_what_would_be_listed_at_any_limit(engine, tiny):
    for seed, most in enumerate([3, 40, 90, 150, None]):
        problem, _ = random_rules(seed, 200, 5 if seed % 2 else 40)
        graph = sg.explore(problem, max_states=most, engine=engine, compact=True)
        assert graph.engine == engine
        listed = sg.explore(problem, max_states=most, engine="python", self_loops=True)
        loops = {n: [m[1::2] for m in listed.moves(n) if m.target == n] for n in listed}
        assert left_out(graph) == {node: moves for node, moves in loops.items() if moves}


def test_ctrl_c_leaves_the_self_loops_of_whole_states():
    def step(n):
        if n == 700:
            raise KeyboardInterrupt
        return n + 1

    with pytest.raises(KeyboardInterrupt):
        sg.explore(sg.Problem(0, {"wait": lambda n: n, "step": step}), engine="python")
    graph = sg.interrupted()
    expanded = [node for node, is_expanded in graph.nodes(data="expanded") if is_expanded]
    assert len(expanded) > 100 and left_out(graph) == {n: [("wait", 1)] for n in expanded}


def test_they_take_a_few_bytes_a_state_however_many_they_are():
    rules = {n: lambda s: s for n in range(30)} | {"next": lambda s: (s + 1) % 1000}
    loops = sg.explore(sg.Problem(0, rules), compact=True)._arrays.left_out
    assert loops.total == 30_000
    assert loops.counts.nbytes + loops.blocks.nbytes + loops.bits.nbytes == 6000


def test_random_play_has_the_textbooks_means(tmp_path):
    coin = sg.Problem(0, {"heads": lambda n: min(n + 1, 2), "tails": lambda n: 0}, 2)
    assert sg.random_play(coin).expected_moves == pytest.approx(6)
    faces = {f"roll {n}": lambda seen, n=n: seen | {n} for n in range(6)}
    die = sg.Problem(frozenset(), faces, lambda seen: len(seen) == 6)
    unnamed = die.replace(successors=lambda seen: [("roll", seen | {n}) for n in range(6)])
    for problem in die, unnamed, die.replace(key=len):
        for source in problem, saved(problem, tmp_path / "die.json"):
            assert sg.random_play(source).expected_moves == pytest.approx(14.7)


def test_a_move_within_a_class_is_no_deadlock_and_uses_its_rule(tmp_path):
    problem = sg.Problem((0, 1), {"swap": lambda s: s[::-1]}, key=sorted)
    report = sg.analyze(saved(problem, tmp_path / "a.npz"))
    assert (report.moves, report.dead_ends, report.deadlocks, report.unused_rules) == (0, 1, 0, [])
    assert "Left out: 1 move within a class." in sg.draw(problem).dot


def test_an_edited_graph_keeps_those_of_the_nodes_that_it_has():
    graph = sg.explore(door().replace(goal=None))
    graph.nodes["in"]["colour"] = "red"
    graph.add_edge("out", "lost")
    assert (sg.analyze(graph).dead_ends, sg.analyze(graph).deadlocks) == (2, 1)
    graph.remove_node("in")
    graph.add_node("in")
    assert sg.analyze(graph).deadlocks == 2
    joined = nx.compose(graph, sg.explore(sg.Problem("far", {"idle": lambda s: s})))
    assert sg.analyze(joined).deadlocks == 2
    assert left_out(joined) == {"out": [("wait", 1)], "far": [("idle", 1)]}


def test_a_pickle_and_an_export_hold_no_class_and_no_move_of_theirs(tmp_path):
    graph = sg.explore(door())
    assert b"NodeData" not in pickle.dumps(graph) and b"SelfLoops" not in pickle.dumps(graph)
    assert sg.counterexample(saved(graph, tmp_path / "a.graphml"), eventually=is_in) is None


@pytest.mark.parametrize(
    ("moves", "fair", "printed", "drawn"),
    [
        ("0a0", False, "Move 1 changes nothing, and repeats", "1 move, which changes nothing and"),
        ("0a1 1a1", False, "Move 2 changes nothing", "2 moves, of which the last changes nothing"),
        ("0a0 0b0", True, "Moves 1 to 2 change nothing", "ever. 2 of those change nothing."),
        ("0a1 1a0 0b0 1b1", True, "ever. Move 2 changes nothing.", "1 of those changes nothing."),
    ],
)
def test_a_run_that_loops_on_such_a_move_says_so(moves, fair, printed, drawn):
    problem = problem_of([(int(s), a, int(t), 1) for s, a, t in moves.split()], [0])
    run = sg.counterexample(problem, eventually=lambda s: s == 9, fair=fair)
    assert printed in str(run)
    for diagram in sg.draw(run), sg.draw(problem, highlight=run):
        assert drawn in caption(diagram)


def caption(diagram):
    return " ".join(diagram._picture().caption.sentences)


def test_a_picture_draws_them_on_request_and_else_says_that_it_does_not(tmp_path):
    for source in door(), sg.explore(door()), saved(door(), tmp_path / "a.npz"):
        plain, looped = sg.draw(source).dot, sg.draw(source, self_loops=True).dot
        assert "Left out: 2 moves that change nothing." in plain and "wait" not in plain
        assert "2 states and 3 moves." in looped and "Left out" not in looped
        assert looped.count("wait") == 2
    with pytest.raises(sg.RenderError, match="only to a graph or a problem"):
        sg.draw(sg.solve(door()), self_loops=True)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_problem_that_keeps_them_has_them_in_its_counts(engine, tiny):
    for seed in range(3):
        plain, moves = random_rules(seed, 300, 7)
        problem = ProblemWithSelfLoops(0, plain.rules).replace(goal=plain.goal)
        census = sg.census(problem, engine=engine, threads=2)
        assert census.moves == sg.analyze(problem).moves == len(moves)
        assert numbers(census)[2:] == numbers(sg.census(plain, engine="python"))[2:]
        assert census.dead_ends > sg.analyze(problem).deadlocks


@pytest.mark.parametrize("name", puzzles.__all__)
def test_no_built_in_puzzle_has_any(name):
    assert left_out(sg.explore(getattr(puzzles, name)(), max_states=60, engine="python")) == {}


def old_door(name):
    """What version 0.2.0 kept of `door`'s graph."""
    if name.endswith(".pickle"):
        return pickle.loads((OLD / name).read_bytes())
    return sg.load(OLD / name)


@pytest.mark.parametrize("name", ["door.json", "door.npz", "door.pickle", "compact-door.pickle"])
def test_an_older_file_opens_and_gives_no_answer_that_they_could_change(name, tmp_path):
    old = old_door(name)
    again = saved(old, tmp_path / "a.json"), pickle.loads(pickle.dumps(old)), old.copy()
    for graph in old, *again, sg.load_problem(tmp_path / "a.json"):
        report = sg.analyze(graph)
        assert (report.solution.actions, report.dead_ends) == (["enter"], 0)
        assert (report.deadlocks, report.unused_rules) == (None, None)
        assert "explore again" in str(report)
        for ask in (
            sg.random_play,
            lambda x: sg.counterexample(x, eventually=is_in),
            lambda x: sg.counterexample(x, eventually=lambda s: False),
            lambda x: sg.counterexample(x, leads_to=(bool, is_in), fair=True),
            lambda x: sg.draw(x, self_loops=True),
        ):
            with pytest.raises(sg.ModelError, match="explore the problem again"):
                ask(graph)
        assert sg.counterexample(graph, eventually=bool) is None
        assert sg.counterexample(graph, leads_to=(is_in, is_in)) is None
        assert sg.counterexample(graph, always=lambda s: s == "out").actions == ["enter"]


def test_an_older_file_of_a_graph_that_no_engine_made_has_lost_nothing():
    assert sg.random_play(sg.load(OLD / "written.json")).expected_moves == 2
