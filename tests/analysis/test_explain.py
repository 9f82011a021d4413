import dataclasses
import os
import subprocess
import sys

import numpy as np
import pytest

import stategraph as sg
from stategraph.engines.sources import to_arrays
from stategraph.puzzles import (
    farmer,
    hanoi,
    jugs,
    lights_out,
    missionaries,
    rush_hour,
    sliding,
    sokoban,
)
from stategraph.space.packing import PackedStates, Packing
from stategraph.space.shape import Shape


def meet(counts, gains):
    after = tuple(n + 2 if colour == gains else n - 1 for colour, n in enumerate(counts))
    return after if min(after) >= 0 else None


CHAMELEONS = sg.Problem((13, 15, 17), [lambda s, c=c: meet(s, c) for c in range(3)], (45, 0, 0))
DARK = lights_out(4).replace(start=(1,) + (0,) * 15)


def reasons(problem, max_states=None):
    return sg.explain(problem, max_states).reasons


def recoded(problem, write, read):
    """The same problem with its states written another way."""

    def rule(apply):
        return lambda s: None if (after := apply(read(s))) is None else write(after)

    return sg.Problem(
        write(problem.start), [rule(r.apply) for r in problem.rules], write(problem.goal)
    )


def test_a_swapped_8_puzzle_is_explained_by_parity():
    explanation = sg.explain(sliding(start="213456780"))
    assert (explanation.proved, explanation.states) == (True, 181_440)
    assert explanation.reasons == [
        "The parity of the permutation in state is tied to the position of 0: it is an even "
        "number of swaps from the start whenever 0 is at state[0], state[2], state[4], state[6] "
        "or state[8], and an odd number otherwise. In the goal 0 is at state[8], but the number "
        "is odd."
    ]


@dataclasses.dataclass
class Tray:
    grid: list
    colour: str = "red"


@pytest.mark.parametrize(
    ("write", "read"),
    [
        (tuple, tuple),
        (lambda s: "".join(map(str, s)), lambda s: tuple(map(int, s))),
        (lambda s: np.reshape(s, (2, 2)), lambda s: tuple(s.ravel().tolist())),
        (lambda s: Tray([list(s[:2]), list(s[2:])]), lambda s: (*s.grid[0], *s.grid[1])),
        (lambda s: dict(zip("wxyz", s, strict=True)), lambda s: tuple(s.values())),
        (lambda s: tuple(map(s.index, range(4))), lambda s: tuple(map(s.index, range(4)))),
        (lambda s: (*s, s.index(0) + 10), lambda s: s[:4]),
    ],
)
def test_parity_is_found_however_the_state_is_written(write, read):
    explanation = sg.explain(recoded(sliding(start="2130"), write, read))
    assert explanation.states == 12
    assert "parity" in explanation.reasons[0]


def test_parity_alone_explains_a_puzzle_of_three_cycles():
    turns = [lambda s, i=i: s[:i] + s[i + 1 : i + 3] + s[i] + s[i + 3 :] for i in range(3)]
    assert reasons(sg.Problem("ABCDE", turns, "BACDE")) == [
        "The parity of the permutation in state never changes: it is always an even number of "
        "swaps from the start, but the goal is an odd number."
    ]


def test_jugs_of_6_and_4_never_hold_3():
    assert reasons(jugs((6, 4), (3, 0))) == [
        "state[0] is only ever 0, 2, 4 or 6, but in the goal it is 3.",
        "state[0] is always even, but in the goal it is 3.",
    ]
    assert "always a multiple of 17" in reasons(jugs((51, 34), (3, 0)))[1]


def test_the_chameleons_keep_a_difference_modulo_3():
    assert reasons(CHAMELEONS)[-1] == (
        "state[0] - state[1] is always 1 modulo 3, but in the goal it is a multiple of 3."
    )


def test_a_constant_sum_comes_before_one_that_is_constant_modulo_a_number():
    assert reasons(CHAMELEONS.replace(goal=(10, 10, 10))) == [
        "state[0] + state[1] + state[2] is always 45, but in the goal it is 30."
    ]


def test_a_sum_may_have_weights():
    rules = [lambda s: (s[0] - 1, s[1] + 5) if s[0] else None]
    assert reasons(sg.Problem((9, 0), rules, (3, 5)))[0].startswith("5 * state[0] + state[1] is")


def test_a_sum_modulo_4_is_found_where_modulo_2_shows_nothing():
    rules = [
        lambda s, i=i: tuple((n + (k in (i, i + 1))) % 4 for k, n in enumerate(s)) for i in (0, 1)
    ]
    assert reasons(sg.Problem((0, 0, 0), rules, (2, 0, 0))) == [
        "state[0] - state[1] + state[2] is always a multiple of 4, "
        "but in the goal it is 2 modulo 4."
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("write", "read"),
    [
        (tuple, tuple),
        (lambda s: "".join(".X"[n] for n in s), lambda s: tuple(map(".X".index, s))),
        (
            lambda s: frozenset(n for n, lit in enumerate(s) if lit),
            lambda s: tuple(int(n in s) for n in range(16)),
        ),
        (
            lambda s: sum(n << k for k, n in enumerate(s)),
            lambda s: tuple(s >> k & 1 for k in range(16)),
        ),
    ],
)
def test_lights_out_keeps_the_parity_of_some_lights(write, read):
    problem = recoded(DARK, write, read)
    formula, claim = reasons(problem)[-1].split(" is always ")
    assert formula.count("state") == 8
    odd = claim.startswith("odd")
    code = compile(formula, "reason", "eval")
    assert {eval(code, {"state": write(s)}) % 2 for s in sg.explore(DARK)} == {odd}
    assert eval(code, {"state": problem.goal}) % 2 != odd


def test_a_conserved_collection_is_compared_with_the_goals():
    problem = sg.Problem((1, 1, 2), [lambda s: s[1:] + s[:1]], (1, 2, 2))
    assert reasons(problem) == [
        "The values in state are always 1 (twice) and 2, in some order, "
        "but the goal has 2 in place of 1."
    ]


def test_a_count_over_a_board_is_a_reason():
    def flip(i):
        return lambda s: s[:i] + s[i : i + 2].translate({72: "T", 84: "H"}) + s[i + 2 :]

    assert reasons(sg.Problem("HHHHHHH", list(map(flip, range(6))), "TTTTTTT"))[0] == (
        "The number of cells of state that hold 'T' is always even, but in the goal it is 7."
    )


def test_forbid_closes_every_way_for_four_missionaries():
    problem = missionaries(4)
    explanation = sg.explain(problem)
    assert (explanation.proved, explanation.states) == (True, 11)
    assert explanation.reasons[-1].startswith("forbid closes every way")
    assert f"blocks {len(explanation.blocked)} moves" in explanation.reasons[-1]
    free, graph = sg.explore(problem.replace(forbid=None)), sg.explore(problem)
    leaving = [move for state in graph for move in free.moves(state) if move.target not in graph]
    assert explanation.blocked == leaving


def test_forbid_is_not_blamed_if_the_goal_is_out_of_reach_without_it():
    squares = sg.Problem(2, [lambda n: n * n], 5, forbid=lambda n: n > 1000)
    assert reasons(squares) == ["state is always even, but in the goal it is 5."]
    fragile = sg.Problem(0, [lambda n: [1, 2][n]], 7, forbid=lambda n: n == 2)
    assert "forbid" not in str(sg.explain(fragile))


def test_a_forbidden_goal_is_the_first_reason():
    problem = sg.Problem(0, [lambda n: n + 1], 3, forbid=lambda n: n == 3)
    assert reasons(problem)[0] == "The goal is itself forbidden."


def test_with_a_predicate_it_says_what_all_states_share():
    found = reasons(CHAMELEONS.replace(goal=lambda s: 45 in s))
    assert found[-2:] == [
        "state[0] + state[1] + state[2] is always 45.",
        "state[0] - state[1] is always 1 modulo 3.",
    ]
    assert reasons(rush_hour("............AA.BB......C.....C......"))[0] == (
        "In state, 'A' is only ever at [12], [13], [14] or [15]."
    )
    assert reasons(sokoban("#####|#@$ #|#.  #|#####"))[-1] == (
        "Whatever is in state.boxes is (1, 1), (1, 2) or (1, 3)."
    )


def test_what_a_set_always_or_never_holds_is_said_in_words():
    problem = sg.Problem(frozenset("a"), [lambda s: s | {"b"}])
    assert reasons(problem.replace(goal=frozenset("ac")))[0] == (
        "'c' is never in state, but in the goal it is."
    )
    assert reasons(problem.replace(goal=frozenset("b")))[0] == (
        "'a' is always in state, but in the goal it is not."
    )
    assert reasons(problem.replace(goal=lambda s: False))[0] == "'a' is always in state."


def test_a_sum_with_a_term_for_each_state_is_no_reason():
    problem = sg.Problem((0, "-"), [lambda s: (min(s[0] + 1, 6), "abcdefg"[s[0]])], (9, "z"))
    assert not any("==" in reason for reason in reasons(problem))


def test_walls_are_not_listed_among_the_values_that_keep_to_a_row():
    found = " ".join(reasons(rush_hour("x...........AA.BB......C.....C......")))
    assert ("'B' is only ever" in found, "'x' is only ever" in found) == (True, False)


def test_with_a_key_the_reasons_are_about_keys():
    # state[0] is never 1 in the two states found, but it is in others of their classes.
    problem = sg.Problem((0, 1), [lambda s: ((s[0] + 2) % 4, s[1])], (1, 1), key=sorted)
    found = reasons(problem)
    assert found[0] == "key(state)[0] - key(state)[1] is always -1, but in the goal it is 0."


def test_where_it_finds_nothing_it_says_that_all_states_were_tried():
    explanation = sg.explain(jugs((4, 3), (2, 2)))
    assert explanation.proved
    assert explanation.reasons == ["All 14 reachable states were tried, and none is a goal."]
    assert str(explanation) == explanation.reasons[0]


def test_the_names_in_a_written_out_graph_give_no_reasons():
    problem = sg.Problem.from_graph({0: [2], 2: [4], 5: []}, 0, 5)
    assert reasons(problem) == ["All 3 reachable states were tried, and none is a goal."]


def test_the_14_15_puzzle_gets_a_conjecture_where_a_key_rules_out_a_proof():
    loyd = sliding(start=[*range(1, 14), 15, 14, 0])
    assert sg.explain(loyd, max_states=1000).proved
    explanation = sg.explain(loyd.replace(key=tuple), max_states=1000)
    assert not explanation.proved
    (reason,) = explanation.reasons
    assert reason.startswith("Conjecture (held on all 1,000 states found): The parity")


def test_the_mu_puzzle_gets_a_conjecture():
    def successors(s):
        yield "double", s + s[1:]
        yield "add U", s + "U" if s.endswith("I") else None
        yield "III to U", s.replace("III", "U", 1)
        yield "drop UU", s.replace("UU", "", 1)

    found = reasons(sg.Problem("MI", successors=successors, goal="MU"), 100)
    assert "state.count('I') is never a multiple of 3" in found[-1]


@pytest.mark.parametrize(
    "problem",
    [sliding(4).replace(key=tuple), sg.Problem((0, 0), [lambda s: (s[0] + 1, 0)], (10**6, 0))],
)
def test_a_goal_that_is_merely_far_gets_no_conjecture(problem):
    explanation = sg.explain(problem, max_states=200)
    assert (explanation.proved, explanation.reasons) == (False, [explanation.verdict])


def test_states_that_explode_beyond_the_limit_do_not_hang_it():
    assert not sg.explain(sg.Problem(2, [lambda n: n * n], 5), max_states=4).proved


def test_a_solvable_problem_gets_a_solution_and_no_reasons():
    explanation = sg.explain(farmer())
    assert (explanation.proved, explanation.reasons, len(explanation.solution)) == (False, [], 7)
    assert (
        str(sg.explain(sg.Problem(0, [lambda n: n + 1], 3))) == "A goal can be reached, in 3 moves."
    )


def test_a_mistake_in_the_model_is_not_explained_away():
    with pytest.raises(sg.ModelError, match="no goal"):
        sg.explain(CHAMELEONS.replace(goal=None))
    with pytest.raises(sg.ModelError, match="kind that no state has"):
        sg.explain(CHAMELEONS.replace(goal="45"))


def test_a_graph_is_explained_as_it_stands():
    graph = sg.explore(CHAMELEONS)
    assert reasons(graph) == reasons(CHAMELEONS)
    assert sg.explain(graph, goal=(12, 14, 19)).solution.states == [(13, 15, 17), (12, 14, 19)]
    graph = sg.explore(missionaries(3))
    graph.remove_node(sg.bottlenecks(graph)[3])
    assert sg.explain(graph).proved
    assert "forbid" not in str(sg.explain(graph))


@pytest.mark.parametrize("problem", [CHAMELEONS, DARK, sliding(start="2130"), missionaries(4)])
def test_packed_states_give_the_same_reasons(problem):
    arrays = to_arrays(sg.explore(problem, engine="python"))
    shape = Shape.of(problem.start)
    cells = [cell for state in arrays.states for cell in shape.cells(state)]
    packing = Packing(shape.size, cells[::-1])
    packed = dataclasses.replace(arrays, states=PackedStates(shape, packing, packing.pack(cells)))
    graphs = [sg.StateGraph._from_arrays(each, compact=True) for each in (packed, arrays)]
    assert sg.explain(graphs[0]) == sg.explain(graphs[1])


@pytest.mark.slow
def test_a_fact_that_fails_only_on_the_last_state_is_not_stated():
    def step(s):
        return (s[0] + 1, s[1] - 1 + (s[0] == 69_999)) if s[0] < 70_000 else None

    assert reasons(sg.Problem((0, 0), [step], (5, -4)))[0].startswith("All 70,001")


@pytest.mark.slow
def test_the_reasons_do_not_depend_on_the_hash_seed():
    script = (
        "import stategraph as sg\n"
        "rules = [lambda s, p=p: s ^ set(p) for p in ['ab', 'bc', 'cd', 'xy']]\n"
        "for goal in {'a'}, lambda s: False: print(sg.explain(sg.Problem(set(), rules, goal)))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert b"is always even" in first


@pytest.mark.slow
@pytest.mark.parametrize("discs", [5, 7, 9, 16])
@pytest.mark.parametrize("most", [20, 100, 150, 1000, 2000, 10_000])
def test_cells_whose_turn_has_not_come_give_no_conjecture(discs, most):
    for goal in (hanoi(discs).goal, lambda pegs: set(pegs) == {"C"}):
        why = sg.explain(hanoi(discs).replace(goal=goal), most)
        assert [reason for reason in why.reasons if "Conjecture" in reason] == []
