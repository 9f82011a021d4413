import itertools
import pickle
import random

import networkx as nx
import pytest
from small_problems import (
    closure,
    counter,
    in_every_mode,
    problem_of,
    random_system,
    ring,
    three_bits,
)

import stategraph as sg
from stategraph.puzzles import sliding

FAIRNESS = {
    "none": (False, lambda action: None),
    "actions": (True, lambda action: action),
    "processes": (lambda action: action[0],) * 2,
}


def is_fair(loop, moves, process):
    able = [{process(a) for s, a, _, _ in moves if s == move[0]} for move in loop]
    return set.intersection(*able) - {None} <= {process(move[1]) for move in loop}


def stays_for_good(moves, origins, within, process):
    """Tries every set of moves as a loop."""
    region = closure(moves, origins, within)
    if region - {move[0] for move in moves}:
        return True
    inner = [move for move in moves if {move[0], move[2]} <= region]
    loops = (c for n in range(1, len(inner) + 1) for c in itertools.combinations(inner, n))
    return any(
        nx.is_strongly_connected(nx.DiGraph([move[:3:2] for move in loop]))
        for loop in loops
        if is_fair(loop, moves, process)
    )


def check_run(run, moves, starts, process):
    assert run.start in starts
    assert all(tuple(move) in moves for move in run)
    assert [move.source for move in run] == run.states[:-1]
    if run.loop is None:
        assert all(move[0] != run.states[-1] for move in moves)
    else:
        assert run.states[run.loop] == run.states[-1] and run.loop < len(run)
        assert is_fair(run[run.loop :], moves, process)


@pytest.fixture(scope="module")
def checked_systems():
    """Random systems, each with a checker for every mode. They explore once for all the tests."""
    systems = [random_system(seed)[:2] for seed in range(250)]
    return [(*each, list(map(sg.Checker, in_every_mode(problem_of(*each))))) for each in systems]


@pytest.mark.slow
@pytest.mark.parametrize("fairness", FAIRNESS)
def test_liveness_agrees_with_trying_every_loop(fairness, checked_systems):
    fair, process = FAIRNESS[fairness]
    verdicts = set()
    for seed, (moves, starts, checkers) in enumerate(checked_systems):
        p, q = (set(random.Random(seed + n).sample(range(6), 2)).__contains__ for n in (1, 2))
        lacking = lambda state, q=q: not q(state)  # noqa: E731
        causes = set(filter(p, closure(moves, starts)))
        never, unanswered = (stays_for_good(moves, x, lacking, process) for x in (starts, causes))
        verdicts.add((never, unanswered))
        for checker in checkers:
            run = checker.eventually(q, fair=fair)
            assert bool(run) == never, seed
            if run:
                check_run(run, moves, starts, process)
                assert not any(map(q, run.states))
            run = checker.leads_to(p, q, fair=fair)
            assert bool(run) == unanswered, seed
            if run:
                check_run(run, moves, starts, process)
                last = list(itertools.takewhile(lacking, reversed(run.states)))
                assert any(map(p, last)) and len(last) > len(run) - (run.loop or len(run))
    assert len(verdicts) == 4


@pytest.mark.slow
def test_a_truncated_graph_gives_the_right_verdict_or_none():
    outcomes = set()
    for seed in range(150):
        moves, starts, goals = random_system(seed)
        problem = problem_of(moves, starts)
        q = goals.__contains__
        # Sizes that give the same part are tried once.
        graphs = (sg.explore(problem, max_states=size) for size in (1, 2, 3, 4))
        parts = {(len(part), part.truncated): part for part in graphs}.values()
        for asked in {"always": q}, {"eventually": q}, {"leads_to": (lambda s: s % 2, q)}:
            fair = {} if "always" in asked else {"fair": True}
            expected = bool(sg.counterexample(problem, **asked, **fair))
            for part in parts:
                try:
                    run = sg.counterexample(part, **asked, **fair)
                except sg.LimitError:
                    outcomes.add("unknown")
                    assert part.truncated
                    continue
                assert bool(run) == expected, seed
                outcomes.update([bool(run)] * part.truncated)
                if run and fair:
                    check_run(run, moves, starts, lambda action: action)
    assert outcomes == {True, False, "unknown"}


@pytest.mark.slow
def test_always_gives_an_optimal_path_from_any_start_in_every_mode():
    for seed in range(200):
        moves, starts, bad = random_system(seed, 8, costs=(0, 1, 1, 4))
        graph = nx.MultiDiGraph([(s, t, {"weight": 100 * c + 1}) for s, _, t, c in moves])
        graph.add_nodes_from(starts)
        far = nx.multi_source_dijkstra_path_length(graph, starts)
        best = min((divmod(far[state], 100) for state in bad if state in far), default=None)
        for source in in_every_mode(problem_of(moves, starts)):
            path = sg.counterexample(source, lambda state, bad=bad: state not in bad)
            assert (path and (path.cost, len(path))) == best, seed


@pytest.mark.parametrize("cost", [1, 3])
def test_a_bug_in_an_endless_model_is_found_at_once(cost):
    tried = []
    rules = [lambda n: tried.append(n) or n + 1, sg.Rule("double", lambda n: 2 * n, cost=cost)]
    path = sg.counterexample(sg.Problem(1, rules, goal=6), always=lambda n: n != 6)
    assert (path.states[-1], path.solved, len(tried) < 200) == (6, True, True)
    assert not sg.counterexample(sg.Problem(1, rules), always=lambda n: n != 6).solved


def test_liveness_is_decided_on_an_endless_model_where_a_part_decides_it():
    endless = sg.Problem(0, {"next": lambda n: n + 1, "back": lambda n: 1 if n == 3 else None})
    assert sg.counterexample(endless, eventually=lambda n: n == 2) is None
    run = sg.counterexample(endless, eventually=lambda n: n == 9)
    assert (run.states, run.loop) == ([0, 1, 2, 3, 1], 1)
    with pytest.raises(sg.LimitError, match="cannot be known"):
        sg.counterexample(counter(), eventually=lambda n: n < 0, max_states=20_000)
    with pytest.raises(sg.LimitError, match="max_seconds"):
        sg.counterexample(counter(), always=lambda n: n >= 0, max_seconds=0.05)


def test_a_violation_that_may_not_be_the_cheapest_comes_with_the_error():
    rules = [sg.Rule("jump", lambda n: -1, cost=1000), sg.Rule("step", lambda n: n + 1)]
    with pytest.raises(sg.LimitError, match="best path") as caught:
        sg.counterexample(sg.Problem(0, rules), always=lambda n: n >= 0, max_states=10)
    assert caught.value.path.states == [0, -1]


def peterson(state):
    at, turn = state
    for me in (0, 1):
        may_enter = at[1 - me] == "idle" or turn == me
        onward = {"idle": "asking", "asking": "waiting", "waiting": "inside", "inside": "idle"}
        place = at[me] if at[me] == "waiting" and not may_enter else onward[at[me]]
        after = (*at[:me], place, *at[me + 1 :]), 1 - me if at[me] == "asking" else turn
        yield f"{me} from {at[me]}", after


@pytest.mark.parametrize(
    "source", in_every_mode(sg.Problem((("idle",) * 2, 0), successors=peterson))
)
def test_petersons_lock_with_its_busy_wait(source):
    def at(place):
        return lambda state: state[0][0] == place

    assert sg.counterexample(source, always=lambda s: s[0] != ("inside", "inside")) is None
    by_process = {"fair": lambda action: action[0]}
    assert sg.counterexample(source, leads_to=(at("asking"), at("inside")), **by_process) is None
    assert sg.counterexample(source, eventually=at("inside"), **by_process) is None
    may_rest = {"fair": lambda action: None if "idle" in action else action[0]}
    run = sg.counterexample(source, eventually=at("inside"), **may_rest)
    assert {action[0] for action in run.actions[run.loop :]} == {"1"}


def test_a_key_hides_no_loop():
    passing = {"pass": lambda s: s[-1:] + s[:-1] if 1 in s else None, "drop": lambda s: (0, 0, 0)}
    token = sg.Problem((1, 0, 0), passing, key=sorted)
    run = sg.counterexample(token, eventually=lambda s: 1 not in s)
    assert (run.actions, run.loop) == (["pass"] * 3, 0)
    with pytest.raises(sg.ModelError, match="pass the Problem itself"):
        sg.counterexample(sg.explore(token), eventually=lambda s: 1 not in s)


def test_a_run_replays_prints_and_pickles_with_its_loop():
    problem = sg.Problem(0, {"next": lambda n: n % 3 + 1})
    run = sg.counterexample(problem, eventually=lambda n: n > 3)
    assert problem.replay(run.actions).states == run.states == [0, 1, 2, 3, 1]
    assert str(run).endswith("Moves 2 to 4 repeat for ever.")
    assert pickle.loads(pickle.dumps(run)) == run != problem.replay(run.actions)


def forgetful(state):
    state == 1  # noqa: B015


def test_other_questions_also_notice_a_missing_return():
    with pytest.raises(sg.ModelError, match="outcome can only return None"):
        sg.game_values(ring(3), forgetful)
    with pytest.raises(sg.ModelError, match="goal can only return None"):
        sg.doomed(sg.explore(ring(3)), goal=forgetful)


def test_a_key_that_stands_in_the_way_is_named():
    with pytest.raises(sg.ModelError, match="always tells them apart"):
        sg.counterexample(three_bits(key=sum), always=lambda bits: bits != (0, 0, 1))
    with pytest.raises(sg.LimitError, match="explores without the key"):
        sg.counterexample(counter().replace(key=bool), eventually=lambda n: n < 0, max_states=9)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({}, "give one of"),
        ({"always": bool, "eventually": bool}, "give one of"),
        ({"always": bool, "fair": True}, "fair applies only"),
        ({"leads_to": bool}, "two predicates"),
        ({"eventually": 2}, "eventually must be a function"),
        ({"eventually": bool, "fair": "weak"}, "fair is True, False or a function"),
        ({"eventually": bool, "fair": forgetful}, "fair can only return None"),
        ({"leads_to": (forgetful, bool)}, "leads_to can only return None"),
        ({"always": forgetful}, "always can only return None"),
        ({"eventually": bool, "fair": lambda action: action.process}, "fair failed on the action"),
        ({"always": lambda n: 1 / (n - 2)}, "always failed on the state 2.*path to 2 has 2 moves"),
        ({"always": lambda n: (x for x in [n])}, "generator"),
        ({"eventually": lambda n: 1 / n}, "eventually failed on the state 0"),
    ],
)
def test_a_bad_question_is_named(asked, said):
    with pytest.raises(sg.ModelError, match=said):
        sg.counterexample(ring(3), **asked)


def test_a_condition_that_holds_is_no_sign_of_a_mistake():
    moves = [(5, "a", 6, 1), (1, "b", 7, 2), (2, "c", 7, 3)]  # as states, the costs would lead on
    assert sg.counterexample(problem_of(moves, [5]), always=lambda n: n != 3) is None


def test_a_graph_takes_no_limits():
    with pytest.raises(sg.ModelError, match="drop max_seconds"):
        sg.counterexample(sg.explore(ring(3)), bool, max_seconds=1)


def test_conditions_on_a_large_compiled_graph_give_what_python_gives():
    graph = sg.explore(sliding(2, 4), compact=True, engine="compiled")
    states, seen = graph._arrays.states, []
    for condition in lambda s: s[0] < s[1], lambda s: s.index(0), lambda s: {s[2]} & {1, 99}:
        assert states.tested(condition).tolist() == [bool(condition(s)) for s in graph]
    assert sg.counterexample(graph, lambda s: seen.append(s) is None) is None
    assert seen == list(graph)
    with pytest.raises(sg.ModelError, match=r"always failed.*ZeroDivisionError"):
        sg.counterexample(graph, lambda s: 1 // (s[0] + s[1] - 13))
    with pytest.raises(sg.ModelError, match="generator"):
        sg.counterexample(graph, lambda s: (tile for tile in s))
    assert graph.node(seen[-1]) == seen[-1]


@pytest.mark.slow
def test_the_report_has_a_shortest_path_to_a_dead_end():
    for seed in range(150):
        moves, starts, goals = random_system(seed, 8)
        problem = problem_of(moves, starts, goals[:1])
        graph = sg.explore(problem)
        depths = [graph.nodes[state]["depth"] for state in sg.dead_ends(graph)]
        for source in in_every_mode(problem):
            path = sg.analyze(source).dead_end_path
            assert (path and len(path)) == min(depths, default=None)
            assert not path or path.states[-1] in sg.dead_ends(graph)
        path = sg.analyze(sg.explore(problem, max_states=3)).dead_end_path
        assert not path or len(path) == min(depths)
