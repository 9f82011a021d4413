import functools
import itertools
import operator
import random
from fractions import Fraction

import networkx as nx
import pytest
from small_problems import closure, counter, in_every_mode, problem_of, random_system

import stategraph as sg
from stategraph.analysis import games, retrograde, settling


def by_rounds(moves, states, outcome):
    """After n rounds, the states that are won or lost within n moves."""
    onward = {s: [t for source, _, t, _ in moves if source == s != t] for s in states}
    known = {s: (outcome(s) or "loss", 0) for s in states if outcome(s) or not onward[s]}
    for wanted in ("decided", "drawn"):
        for length in range(1, len(states)):
            before = {s: value for s, (value, n) in known.items() if n < length}
            for state in states - known.keys():
                values = {before.get(target) for target in onward[state]}
                if wanted == "drawn" and "draw" in values:
                    known[state] = "draw", length
                elif wanted == "decided" and ("loss" in values or values == {"win"}):
                    known[state] = "win" if "loss" in values else "loss", length
    return {state: known.get(state, ("draw", None)) for state in states}


@pytest.mark.slow
@pytest.mark.parametrize("few", [0, 2, 100])
def test_game_values_agree_with_playing_round_by_round(few, monkeypatch):
    monkeypatch.setattr(retrograde, "FEW", few)
    for seed in range(150):
        moves, starts, ends = random_system(seed, 14)
        results = {end: random.Random(seed + end).choice(games.VALUES) for end in ends}
        for outcome in None, results.get:
            expected = by_rounds(moves, closure(moves, starts), outcome or (lambda state: None))
            for source in in_every_mode(problem_of(moves, starts)):
                values = sg.game_values(source, outcome)
                assert dict(values).items() <= expected.items() and set(starts) <= set(values), seed


def in_a_row(width, height, length, falls):
    cells = {(x, y): x * height + y for x in range(width) for y in range(height)}
    ways = (0, 1), (1, 0), (1, 1), (1, -1)
    lines = [[(x + n * a, y + n * b) for n in range(length)] for x, y in cells for a, b in ways]
    lines = [[cells[cell] for cell in line] for line in lines if line[-1] in cells]

    def successors(board):
        mark = 1 + sum(cell != 0 for cell in board) % 2
        for at, cell in enumerate(board):
            if not cell and (not falls or at % height == 0 or board[at - 1]):
                yield f"at {at}", (*board[:at], mark, *board[at + 1 :])

    def outcome(board):
        if any(
            board[line[0]] and all(board[at] == board[line[0]] for at in line) for line in lines
        ):
            return "loss"
        return None if 0 in board else "draw"

    return sg.Problem((0,) * len(cells), successors=successors), outcome


def test_tic_tac_toe_is_a_draw_that_x_mostly_wins_at_random():
    game, outcome = in_a_row(3, 3, 3, falls=False)
    values = sg.game_values(game, outcome)
    assert (len(values), values[game.start]) == (5478, ("draw", 9))
    ending = game.replace(successors=lambda b: [] if outcome(b) else game.successors(b))
    play = sg.random_play(ending, goal=lambda b: outcome(b) == "loss" and b.count(0) % 2 == 0)
    assert play.win_probability == pytest.approx(Fraction(737, 1260), rel=1e-12)


def test_connect_four_on_a_small_board_is_a_draw():
    game, outcome = in_a_row(4, 4, 4, falls=True)
    values = sg.game_values(game, outcome)
    assert (len(values), values[game.start]) == (161_029, ("draw", 16))


@pytest.mark.parametrize("key", [None, sorted])
def test_nim_is_lost_where_the_heaps_cancel(key):
    def take(heaps):
        for at, left in ((at, left) for at, heap in enumerate(heaps) for left in range(heap)):
            yield f"{at} to {left}", (*heaps[:at], left, *heaps[at + 1 :])

    values = sg.game_values(sg.Problem((3, 5, 7), successors=take, key=key))
    for heaps in itertools.product(range(4), range(6), range(8)):
        assert (values[heaps].value == "loss") == (functools.reduce(operator.xor, heaps) == 0)


def test_a_move_within_a_class_counts():
    rules = {"turn": lambda s: s[::-1], "end": lambda s: (0, 0), "stay": lambda s: s}
    plain, outcome = sg.Problem((0, 1), rules, (0, 0)), {(0, 0): "win"}.get
    for problem in plain, plain.replace(key=sorted):
        assert sg.game_values(sg.explore(problem), outcome)[0, 1] == ("draw", None)
        assert sg.random_play(problem).expected_moves == pytest.approx(3)


def test_a_game_is_not_played_past_its_end_and_a_limit_is_no_end():
    assert sg.game_values(counter(), {3: "win"}.get)[0] == ("loss", 3)
    assert sg.game_values(sg.explore(counter(), max_depth=3), {3: "win"}.get)[0] == ("loss", 3)
    for ask in sg.game_values, sg.attractors:
        with pytest.raises(sg.LimitError):
            ask(sg.explore(counter(), max_depth=3))


@pytest.mark.parametrize("result", [True, False, 1, "X", ["win"]])
def test_an_outcome_in_other_words_is_refused(result):
    with pytest.raises(sg.ModelError, match="return 'win', 'loss' or 'draw'"):
        sg.game_values(counter(), lambda state: result)


@pytest.mark.slow
def test_attractors_agree_with_what_each_state_reaches():
    for seed in range(200):
        moves, starts, _ = random_system(seed, 12)
        reach = {state: frozenset(closure(moves, [state])) for state in closure(moves, starts)}
        closed = {ahead for s, ahead in reach.items() if all(s in reach[t] for t in ahead)}
        for source in in_every_mode(problem_of(moves, starts)):
            found = sg.attractors(source)
            assert [len(a.states) for a in found] == sorted(map(len, closed), reverse=True)
            for attractor in found:
                assert attractor.states in closed
                assert attractor.basin == {s for s in reach if attractor.states <= reach[s]}
        arrays = sg.explore(problem_of(moves, starts), compact=True)._arrays
        fates = settling.fates(arrays, settling.attractor_labels(arrays))
        for state, fate in zip(arrays.states, fates, strict=True):
            ends = [n for n, attractor in enumerate(found) if state in attractor.basin]
            assert fate == (ends[0] if len(ends) == 1 else settling.SEVERAL)


def test_small_basins_in_a_large_graph():
    graph = nx.DiGraph([(n, n // 3 * 3) for n in range(3000)] + [(1, 4)])
    basins = [set(attractor.basin) for attractor in sg.attractors(graph)]
    assert basins[:3] == [{0, 1, 2}, {1, 3, 4, 5}, {6, 7, 8}] and len(basins) == 1000
    assert sg.attractors(nx.DiGraph()) == []
