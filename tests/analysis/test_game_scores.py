"""`game_values` with `player`, `score` and `max_depth`."""

import functools
import math
import random
from fractions import Fraction

import pytest
from small_problems import counter, problem_of, random_system, ring

import stategraph as sg
from stategraph.analysis import retrograde
from stategraph.compiler import states
from stategraph.puzzles import kalah, tic_tac_toe

NIM = sg.Problem(7, {"take 1": lambda n: n - 1, "take 2": lambda n: n - 2}, forbid=lambda n: n < 0)


def forcing(onward, outcome, sides):
    """A function that says whether the player to move can force a result within so many moves."""

    @functools.cache
    def forces(state, result, moves):
        if outcome(state) or not onward(state):
            return (outcome(state) or "loss") == result
        other = "loss" if result == "win" else "win"
        moves_again = {t: bool(sides) and sides[t] == sides[state] for t in onward(state)}
        results = (forces(t, result if moves_again[t] else other, moves - 1) for t in moves_again)
        return moves > 0 and (any if result == "win" else all)(results)

    return forces


@pytest.mark.parametrize("few", [0, 100])
def test_wins_agree_with_forcing_lines_and_a_depth_never_changes_a_value(few, monkeypatch):
    monkeypatch.setattr(retrograde, "FEW", few)
    for seed in range(60):
        rng = random.Random(seed)
        moves, starts, ends = random_system(seed, 12)
        outcome = {end: rng.choice(["win", "loss", "draw"]) for end in sorted(ends)}.get
        sides = [rng.choice(["max", "min"]) for _ in range(20)] if seed % 3 else None
        options = {"outcome": outcome, "player": sides and sides.__getitem__}
        forces = forcing(
            lambda s, moves=moves: [t for source, _, t, _ in moves if source == s != t],
            outcome,
            sides,
        )
        problem = problem_of(moves, starts)
        whole = sg.game_values(problem, **options)
        for state, (value, length) in whole.items():
            found = [(x, n) for n in range(14) for x in ("win", "loss") if forces(state, x, n)]
            assert found[:1] == ([] if value == "draw" else [(value, length)]), seed
        for depth in range(4):
            for source in problem, sg.explore(problem), sg.explore(problem, max_depth=depth):
                part = sg.game_values(source, max_depth=depth, **options)
                for state in part.keys() & whole.keys():
                    value, length = part[state]
                    assert value in ("unknown", whole[state].value), seed
                    assert value in ("unknown", "draw") or length == whole[state].moves, seed
                for start in starts:
                    is_forced = forces(start, "win", depth) or forces(start, "loss", depth)
                    assert (part[start].value in ("win", "loss")) == is_forced, seed


@pytest.mark.parametrize("few", [0, 100])
def test_scores_agree_with_minimax(few, monkeypatch):
    monkeypatch.setattr(retrograde, "FEW", few)
    for seed in range(40):
        rng = random.Random(seed)
        onward = {s: [t for t in range(s + 1, 10) if rng.random() < 0.3] for s in range(10)}
        score = [rng.choice([-1, 0, 0.5, Fraction(1, 3), 10**30]) for _ in onward].__getitem__
        player = [rng.choice(["max", "min"]) for _ in onward].__getitem__
        game = sg.Problem.from_graph(onward, 0)
        values = sg.game_values(game, player=player, score=score)
        for state, (value, moves) in values.items():
            assert value == sg.minimax(game.replace(start=state), score, player=player).value
            best = [values[t].moves + 1 for t in onward[state] if values[t].value == value]
            assert moves == min(best, default=0), seed
        for depth in range(3):
            part = sg.game_values(game, player=player, score=score, max_depth=depth)
            assert all(part[s].value in ("unknown", values[s].value) for s in part), seed


def test_a_depth_decides_what_later_moves_cannot_change():
    tree = sg.Problem.from_graph({"S": ["five", "m"], "m": ["three", "on"], "on": ["end"]}, "S")
    scores = {"five": 5, "three": 3, "end": 0}
    values = sg.game_values(
        tree, player=lambda s: "min" if s == "m" else "max", score=scores.get, max_depth=2
    )
    assert (values["S"], values["m"], "end" in values) == ((5, 1), ("unknown", None), False)
    ends = {"five": "draw", "three": "draw"}
    assert sg.game_values(tree, ends.get, max_depth=2)["S"] == ("draw", 1)
    alone = sg.game_values(tree, ends.get, player=lambda s: "max", max_depth=2)
    assert alone["S"] == ("unknown", None)


def test_a_mate_in_three_takes_a_depth_of_five():
    assert [sg.game_values(NIM, max_depth=n)[7] for n in (4, 5)] == [("unknown", None), ("win", 5)]
    game = tic_tac_toe("XO./.../...")
    assert sg.game_values(game, max_depth=4)[game.start].value == "unknown"
    assert sg.game_values(game, max_depth=5)[game.start] == ("win", 5)
    assert sg.game_values(counter(), max_depth=3) == dict.fromkeys(range(4), ("unknown", None))


def test_kalah_has_the_value_that_minimax_finds(monkeypatch):
    game = kalah(3, 2)
    values = sg.game_values(game)
    assert values[game.start].value == sg.minimax(game).value
    assert {sum(position.pits) for position in values} == {12}
    monkeypatch.setattr(states, "_WORTH_COMPILING", 0)
    assert sg.game_values(sg.explore(game, engine="compiled")) == values
    part = sg.game_values(sg.explore(game, engine="compiled", max_depth=7), max_depth=7)
    assert part == sg.game_values(game, max_depth=7)
    assert 0 < sum(value == "unknown" for value, _ in part.values()) < len(part)


def test_kalah_gives_extra_turns_and_captures():
    again, captured = kalah(4, 1).replay(["South 4", "South 3"]).states[1:]
    assert again == ((1, 1, 1, 0, 1, 1, 1, 1, 1, 0), True)
    assert captured == ((1, 1, 0, 0, 3, 0, 1, 1, 1, 0), False)


@pytest.mark.parametrize("start", ["XX", "XX./.../...", "XXX/OO./O..", "XO./.?./..."])
def test_tic_tac_toe_refuses_a_board_that_no_game_comes_to(start):
    with pytest.raises(ValueError, match=start[:2]):
        tic_tac_toe(start)


def always_max(state):
    return "max"


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (NIM, {"score": abs}, "score needs player"),
        (NIM, {"score": abs, "player": always_max, "outcome": abs}, "drop one"),
        (NIM, {"player": lambda n: n % 2}, "player gave 1 for 7; return 'max' or 'min'"),
        (NIM, {"player": always_max, "score": lambda n: math.nan}, "score gave nan for 0"),
        (NIM, {"max_depth": -1}, "max_depth must be a whole number"),
        (sg.Problem(0, [lambda n: sg.Chance.uniform([0, 1])]), {}, "left to chance"),
        (ring(3), {"player": always_max, "score": abs}, "play can come back to the state 0"),
        (
            sg.Problem((0, 1), [lambda s: s[::-1]], key=sorted),
            {"player": always_max, "score": sum},
            r"play can come back to the state \(0, 1\)",
        ),
    ],
)
def test_bad_input_is_named(game, options, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.game_values(game, **options)


def test_a_graph_that_ends_short_of_the_depth_is_not_enough():
    with pytest.raises(sg.LimitError, match="who wins"):
        sg.game_values(sg.explore(counter(), max_depth=2), max_depth=3)
