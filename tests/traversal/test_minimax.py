import itertools
import math
import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from small_problems import counter, ring

import stategraph as sg
from stategraph import Chance, resources
from stategraph.puzzles import kalah, tic_tac_toe

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


def test_the_textbooks_tree():
    result = sg.minimax(TEXTBOOK, trace=True)
    assert (result.value, result.action, result.visited) == (3, "0", 11)
    assert (result.line.states, result.tree.pruned) == ([TEXTBOOK, [3, 12, 8], 3], [4, 6])
    assert sg.minimax(TEXTBOOK, prune=False).visited == 13
    assert sg.minimax(np.array(TEXTBOOK)).value == 3


@pytest.mark.parametrize(("prune_ties", "pruned"), [(True, [0]), (False, [])])
def test_a_tie_is_pruned_only_if_asked(prune_ties, pruned):
    result = sg.minimax([[10], [10, 0]], prune_ties=prune_ties, trace=True)
    assert (result.value, result.action, result.tree.pruned) == (10, "0", pruned)


def test_the_known_counts_of_tic_tac_toe():
    game = tic_tac_toe()
    assert (sg.minimax(game).value, sg.minimax(game).visited) == (0, 18_297)
    assert sg.minimax(game, prune_ties=False).visited == 146_120

    def centre_first(board):
        return sorted(game.successors(board), key=lambda move: "513792468".index(move[0][-1]))

    assert sg.minimax(game.replace(successors=centre_first)).visited == 7275


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.randrange(5)
    below = [random_tree(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    return Chance.uniform(below) if rng.random() < 0.15 else below


def by_recursion(node, depth, player, cuts, seen, alpha=-math.inf, beta=math.inf):
    """The value and the best line. `cuts` says whether a window is closed."""
    seen.append(node)
    if isinstance(node, Chance):
        values = (p * by_recursion(x, depth, player, cuts, seen)[0] for p, x in node.outcomes)
        return sum(values), []
    if not isinstance(node, list):
        return node, []
    sign = 1 if (player(node) == "max" if player else depth % 2 == 0) else -1
    best = None
    for place, child in enumerate(node):
        value, line = by_recursion(child, depth + 1, player, cuts, seen, alpha, beta)
        if best is None or sign * value > sign * best[0]:
            best = value, [str(place), *line]
        alpha, beta = (max(alpha, value), beta) if sign > 0 else (alpha, min(beta, value))
        if cuts(alpha, beta):
            break
    return best


RULES = [
    ({"prune": False}, lambda alpha, beta: False),
    ({}, lambda alpha, beta: alpha >= beta),
    ({"prune_ties": False}, lambda alpha, beta: alpha > beta),
]


@pytest.mark.parametrize("player", [None, lambda node: "max" if len(node) > 1 else "min"])
def test_it_agrees_with_plain_recursion_and_its_bounds_hold(player):
    def of_any(node):
        return player(node) if isinstance(node, list) else "max"

    for seed in range(150):
        tree = [random_tree(random.Random(3 * seed + n), 3) for n in range(3)]
        exact = by_recursion(tree, 0, player, RULES[0][1], [])
        for (options, cuts), trace in itertools.product(RULES, (False, True)):
            seen = []
            by_recursion(tree, 0, player, cuts, seen)
            result = sg.minimax(tree, player=player and of_any, trace=trace, **options)
            assert (result.value, result.line.actions, result.visited) == (*exact, len(seen)), seed
            for node in result.tree.root.walk() if trace else ():
                true, _ = by_recursion(node.state, node.depth, player, RULES[0][1], [])
                assert node.low <= true <= node.high, seed
                assert node.is_pruned or node.value in (node.low, node.high), seed


def test_the_table_in_each_form():
    trace = sg.minimax(TEXTBOOK, trace=True).trace
    assert trace.to_csv().splitlines()[8] == '8,C,min,2,2,2,3,2,"4, 6"'
    assert (len(trace), trace[7].alpha, trace[7].beta) == (14, 3, 2)
    assert trace.to_csv(blank=True).splitlines()[8] == "8,,,,,,,,"
    some = trace[7:8].to_csv(entries="paths", columns=["child", "pruned"], max_entries=1)
    assert some.splitlines()[1] == '1 > 0,"1 > 1, ... (2 in all)"'
    assert r"-{}$\infty$" in trace.to_latex() and "| Alpha" in trace.to_markdown()
    assert "4, 6" not in trace.to_latex(blank=["pruned"]) and "<table>" in trace._repr_html_()
    assert "Alpha" not in str(sg.minimax(TEXTBOOK, prune=False, trace=True).trace)
    with pytest.raises(ValueError, match="each of columns must be one of step, node, player"):
        trace.to_text(columns=["open"])


def test_a_long_table_is_printed_short():
    trace = sg.minimax(counter(), lambda n: n, depth=600, trace=True).trace
    assert str(trace).endswith("Shortened: 50 of 1,200 steps. to_text() gives the whole table.")


def test_a_search_scores_only_the_leaves_that_it_visits():
    scored = []
    sg.minimax(TEXTBOOK, lambda leaf: scored.append(leaf) or leaf, trace=True)
    assert scored == [3, 12, 8, 2, 14, 5, 2]


def test_depth_counts_single_moves_and_goals_play_no_part():
    for depth in range(4):
        result = sg.minimax(counter(goal=1), lambda n: n, depth=depth)
        assert (result.value, len(result.line), result.visited) == (depth, depth, depth + 1)
    assert sg.minimax(TEXTBOOK, max, depth=1).value == 14


def test_a_move_that_changes_nothing_or_is_forbidden_is_no_move():
    rules = {"wait": lambda n: n, "take 1": lambda n: n - 1, "never": lambda n: None}
    result = sg.minimax(sg.Problem(40, rules, forbid=lambda n: n < 0), lambda n: n)
    assert (result.value, result.visited) == (0, 41)


def test_a_chance_takes_no_turn_and_no_depth_and_its_outcomes_are_merged():
    def moves(n):
        yield "stay", n + 2
        yield "roll", Chance([(Fraction(1, 4), n + 9), (0, -1), (0.5, n), (0.25, n + 9)])

    game = sg.Problem(0, successors=moves, forbid=lambda n: n < 0, show=lambda n: "x" * n)
    result = sg.minimax(game, lambda n: n, depth=1)
    assert (result.value, result.action, result.visited) == (4.5, "roll", 5)
    assert isinstance(result.line.states[-1], Chance) and str(result.line) == "1. roll  (chance)"
    assert sg.minimax(game, lambda n: n, depth=2).value == 6.5  # the minimiser stays
    assert sg.minimax(Chance.uniform([[1, 2], 4])).value == 3


def test_a_long_game_meets_no_limit_on_recursion():
    game = sg.Problem(0, [lambda n: n + 1 if n < 5000 else None])
    result = sg.minimax(game, lambda n: n, trace=True)
    assert (result.value, len(result.line), len(result.trace)) == (5000, 5000, 10_000)
    tree = 7
    for _ in range(2000):
        tree = [tree]
    assert sg.minimax(tree).visited == 2001


def test_a_game_that_repeats_a_state_needs_a_depth():
    endless = []
    endless.append(endless)
    for game in ring(2), ring(77), endless, sg.Problem([0], [lambda s: [1 - s[0]]]):
        with pytest.raises(sg.ModelError, match=r"play can come back to the state .* Pass depth"):
            sg.minimax(game, lambda state: 0)
    assert sg.minimax(ring(2), lambda n: n, depth=5).value == 1


def test_limits_leave_the_value_unknown(monkeypatch):
    assert sg.minimax(TEXTBOOK, max_states=11).value == 3
    with pytest.raises(sg.LimitError, match=r"after 10 nodes\. Raise or drop max_states"):
        sg.minimax(TEXTBOOK, max_states=10)
    with pytest.raises(sg.LimitError, match="max_seconds"):
        sg.minimax(kalah(), max_seconds=0.01)
    with pytest.raises(sg.LimitError, match="truncated"):
        sg.minimax(sg.Problem.from_graph(sg.explore(counter(), max_depth=2), 0), lambda n: n)
    monkeypatch.setattr(resources, "DEFAULT_LIMIT", 100)
    with pytest.raises(sg.LimitError, match="passed 100 nodes, and may never end"):
        sg.minimax(counter(), lambda n: n)


def free(board):
    return [cell for cell in range(len(board)) if not board[cell]]


def mark(board):
    return 1 + len(free(board))


def weighed(board):
    return sum((cell * 7 % 5 - 2) * each**2 for cell, each in enumerate(board)) % 23


def pure(board):
    for cell in free(board):
        yield cell, [*board[:cell], mark(board), *board[cell + 1 :]]


def taking_back(give):
    def moves(board):
        for cell in free(board):
            board[cell] = mark(board)
            yield cell, give(board)
            board[cell] = 0

    return moves


def late(moves):
    """The first states show no sign of it."""
    return lambda board: moves(board) if board[0] != 7 else pure(board)


def spoiling(board):
    children = list(pure(board))
    board.clear()
    return children


def reusing(board):
    buffer = []
    for cell, child in pure(board):
        buffer[:] = child
        yield cell, buffer


def on_one_board(board, shared=[]):  # noqa: B006
    shared[:] = board
    for cell in range(len(board)):
        if not shared[cell]:
            yield cell, [*shared[:cell], mark(shared), *shared[cell + 1 :]]


EDITING = [taking_back(list), taking_back(lambda board: board), spoiling, reusing]


@pytest.mark.parametrize("moves", [*EDITING, *map(late, EDITING), on_one_board])
@pytest.mark.parametrize("depth", [None, 4])
def test_rules_may_edit_their_states(moves, depth):
    expected = sg.minimax(sg.Problem([0] * 6, successors=pure), weighed, depth=depth)
    assert sg.minimax(sg.Problem([0] * 6, successors=moves), weighed, depth=depth) == expected


def test_so_may_a_score_a_player_and_a_rule_whose_state_turns_mutable():
    def editing(function):
        def edit(board):
            answer = function(board)
            if board[0] != 7:
                board[:] = [1] * 6
            return answer

        return edit

    def player(board):
        return "max" if board[1] else "min"

    game = sg.Problem([0] * 6, successors=pure)
    expected = sg.minimax(game, weighed, player=player)
    assert sg.minimax(game, editing(weighed), player=player) == expected
    assert sg.minimax(game, weighed, player=editing(player)) == expected

    def grow(state):
        count, held = state
        held = held or [0]
        held[0] += 1
        return (count + 1, held if count > 20 else None) if count < 24 else None

    twice = sg.Problem((0, None), {"a": lambda s: grow(s) if s[0] > 21 else None, "b": grow})
    assert sg.minimax(twice, lambda s: s[1][0], prune=False).value == 3


def test_an_object_has_no_moves_once_its_game_is_over():
    class Race:
        initial = 0

        def actions(self, n):
            return [1, 2]

        def result(self, n, step):
            return n + step

        def terminal_test(self, n):
            return n >= 3

    assert sg.minimax(sg.Problem.from_object(Race()), lambda n: n).line.states == [0, 1, 3]


def giving(child, **more):
    return sg.Problem(0, {"go": lambda n: None if n else child}, **more)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ([[1], []], {}, "an empty list"),
        ([1, None], {}, "holds None"),
        ([1, "two"], {}, "the leaf 'two' is no number"),
        ([1, math.nan], {}, "the leaf nan is no number"),
        ([[1]], {"depth": 1}, "needs a score that takes a list"),
        ([1], {"depth": -1}, "depth must be a whole number"),
        ([1], {"prune": "none"}, "prune must be True or False"),
        ([Chance([(0.5, 1)])], {}, "add up to 0.5, not 1"),
        ([Chance.uniform([math.inf, -math.inf])], {}, "no expected value"),
        (nx.DiGraph([(0, 1)]), {}, "use Problem.from_graph"),
        (sg.Problem.from_graph({0: {1: {"probability": 1}}}, 0), {}, "edges have probabilities"),
        (giving(1), {}, "needs a score"),
        (giving(1), {"score": lambda n: None}, "score gave None for 1"),
        (giving(1), {"score": lambda n: 1 // 0}, "score failed on the state 1.* 1 move from 0: go"),
        (giving(1), {"score": abs, "player": lambda n: "X"}, "player gave 'X' for 0"),
        (giving(1), {"score": abs, "player": lambda n: n.turn}, "player failed on the state 0"),
        (giving(False), {"score": abs}, "rule 'go' returned False"),
        (giving(sg.Rates({1: 2})), {"score": abs}, "'go' from 0 gives Rates"),
        (giving(Chance({1: 1}), forbid=bool), {"score": abs}, "outcome 1, which is forbidden"),
        (giving(1).replace(start=sg.AnyOf(0, 1)), {"score": abs}, "needs one start"),
        (sg.Problem("a", successors=lambda s: ["bc"]), {"score": len}, "successors gave 'bc'"),
        (
            sg.Problem(0, successors=lambda n: [("go", n + 1 + 0 // (9 - n))]),
            {"score": abs},
            "successors failed on the state 9.* has 9 moves",
        ),
    ],
)
def test_bad_input_is_named(game, options, message):
    with pytest.raises(sg.ModelError, match=message):
        sg.minimax(game, **options)


@pytest.mark.parametrize("kind", [tuple, list])
@pytest.mark.parametrize("prune", [True, False])
def test_a_state_that_comes_again_is_searched_once_with_the_same_result(kind, prune):
    def moves(heaps):
        for i, heap in enumerate(heaps):
            if heap:
                yield f"heap {i}", kind([*heaps[:i], heap - 1, *heaps[i + 1 :]])

    scored = []

    def score(heaps):
        scored.append(heaps)
        return sum(heap * weight for heap, weight in zip(heaps, (7, 3, 11), strict=True)) % 5

    game = sg.Problem(kind([3, 3, 3]), successors=moves)
    whole = sg.minimax(game, score, depth=7, prune=prune, trace=True)
    calls = len(scored)
    assert sg.minimax(game, score, depth=7, prune=prune) == whole
    assert len(scored) - calls < calls * 0.8
