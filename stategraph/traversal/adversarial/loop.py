"""Minimax with alpha-beta pruning, as in Russell and Norvig, but with a stack of its own.

The node in hand is in local variables, and each node above it is a frame on the stack. A node gives
back the best value that it has seen, even if that is outside its window (*fail-soft*).
"""

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from marshal import dumps
from typing import NamedTuple, TypeAlias

from stategraph import resources
from stategraph.errors import Hint, LimitError, ModelError, StateGraphError, option
from stategraph.guard import Guard
from stategraph.model import Solution
from stategraph.model.costs import Cost
from stategraph.model.custody import BATCH
from stategraph.model.freezing import State
from stategraph.model.games import CHANCE, MAX, MIN, SIDES, checked_score
from stategraph.model.rules import ITERATORS, NO_MOVES, given_moves
from stategraph.model.solution import add_path
from stategraph.model.text import brief, counted
from stategraph.traversal.adversarial.rules import Given, Lottery, Rules, Step
from stategraph.traversal.adversarial.transpositions import Place, Transpositions
from stategraph.traversal.adversarial.tree import GameTree

_ADVICE = "Pass ", option("depth"), " to say how far to look"

_PLAIN = {*ITERATORS, list}  # what `successors` may give that needs no further look

_Line: TypeAlias = "tuple[Given, State, _Line] | None"
"""A best move, where it leads, and the line from there."""
_Entry: TypeAlias = tuple[Place, int] | None
"""Where a node goes among the `Transpositions`, and the count of nodes when it was entered."""
_Frame: TypeAlias = tuple[
    State, Given, Iterator[Given], int, int, Cost, Cost, Cost | None, _Line, _Entry
]
"""A state, the move in hand, the later moves, turn, depth, alpha, beta, value, line and entry."""


class Pruning(NamedTuple):
    cuts: bool
    cuts_ties: bool


class AlphaBeta:
    """One search. It tells the `tree` of each step, if there is one."""

    def __init__(self, rules: Rules, guard: Guard, pruning: Pruning, tree: GameTree | None) -> None:
        self._rules = rules
        self._guard = guard
        self._pruning = pruning
        self._tree = tree
        self._stack: list[_Frame] = []

    def run(self) -> tuple[Cost, Solution, int]:
        """The start's value, the best line and the number of nodes."""
        rules = self._rules
        with self._guard.watching("searching", _ADVICE, None):
            value, line, visited = self._search()
            steps = []
            state = rules.start
            while line:
                move, child, line = line
                steps.append((state, move, child))
                state = child
            rules.check_line(steps)
        return value, self._solution(steps), visited

    # One function, because a call for each node would take as long as many a game's rules do.
    def _search(self) -> tuple[Cost, _Line, int]:  # noqa: C901
        rules = self._rules
        tree = self._tree
        stack = self._stack
        cuts, cuts_ties = self._pruning
        most_depth = self._guard.limits.depth
        # With no limit on the depth, the line is checked for repeats each time it has doubled.
        horizon = 1 if most_depth == sys.maxsize else most_depth
        moves_of, score, player, usual, forbid, adopt, copy, release = rules.shortcuts()
        visited = 0
        next_tick = 1
        table = Transpositions[tuple[Cost | None, _Line]]()
        known = table.entries
        deepest_known = -1  # nearer the leaves, a look-up would cost more than it spares

        # The start is the only child of a node that stands for the caller.
        state: State = None
        move: Given = ()
        moves = NO_MOVES
        turn = MAX
        depth = -1
        alpha: Cost = -math.inf
        beta: Cost = math.inf
        value: Cost | None = None
        line: _Line = None
        entry: _Entry = None
        child = rules.start
        try:
            while True:
                if child is None:
                    # The node has no more children, so go back up to its parent.
                    if release and turn != CHANCE:
                        release(state)
                    if entry:
                        known[entry[0]] = (value, line), visited - entry[1]
                    child = state
                    result = value
                    onward = line
                    state, move, moves, turn, depth, alpha, beta, value, line, entry = stack.pop()
                else:
                    if visited >= next_tick:
                        next_tick = self._tick(visited)
                        moves_of, score, player, usual, forbid, adopt, copy, release = (
                            rules.shortcuts()
                        )
                        is_useful = not tree and rules.may_transpose and table.pays(visited)
                        deepest_known = most_depth - 2 if is_useful else -1
                    visited += 1
                    if tree and stack:
                        tree._follow(move, child)
                    below = depth if turn == CHANCE else depth + 1
                    place = found = None
                    if below <= deepest_known and type(child) is not Lottery:
                        try:  # a state that can be changed is known by its bytes
                            place = (
                                dumps(child, 2) if release or copy else child,
                                below,
                                alpha,
                                beta,
                            )
                            found = known.get(place)
                        except (TypeError, ValueError):
                            place = None
                    if below == most_depth and type(child) is not Lottery:
                        result = onward = None
                    elif found and table.spares(child, found[1]):
                        result, onward = found[0]
                        visited += found[1]
                    else:
                        # Go down to the child.
                        stack.append(
                            (state, move, moves, turn, depth, alpha, beta, value, line, entry)
                        )
                        entry = place and (place, visited)
                        state = child
                        depth = below
                        child = value = line = None
                        if type(state) is Lottery:
                            turn = CHANCE
                            moves = iter(state.outcomes)
                            alpha = -math.inf
                            beta = math.inf
                        else:
                            if adopt:
                                adopt(state)
                            if depth == horizon:
                                self._check_repeats(state)
                                horizon *= 2
                            try:
                                turn = SIDES[player(state)] if player else depth % 2
                            except Exception:  # the slow way names the fault
                                turn = rules.turn(state, depth)
                            given = moves_of(state)
                            is_plain = type(given) in _PLAIN
                            moves = iter(given if is_plain else given_moves(given, state))
                        if tree:
                            tree._enter(turn, alpha, beta)

                if child is not None:
                    # The child has been searched, and gives the node its result.
                    if result is None:
                        try:
                            result = score(child)
                        except StateGraphError:
                            raise
                        except Exception as error:
                            failure = rules.caller.failure("score", child, error)
                            raise self._with_path(failure, state, (state, move, child)) from error
                        kind = type(result)
                        if kind is not int and (kind is not float or result != result):
                            result = checked_score(result, child)
                    if tree:
                        tree._leave(result)
                    if not stack:
                        return result, onward, visited
                    if turn == MAX:
                        if value is None or result > value:
                            value = result
                            line = move, child, onward
                            if result > alpha:
                                alpha = result
                    elif turn == MIN:
                        if value is None or result < value:
                            value = result
                            line = move, child, onward
                            if result < beta:
                                beta = result
                    else:
                        value = _with_outcome(value, move[0], result, state)
                    if tree:
                        tree._back_up(value, alpha, beta)
                    if alpha >= beta and cuts and (cuts_ties or alpha > beta):
                        if tree:
                            tree._cut(moves)
                        child = None
                        continue

                # Find the node's next child.
                for move in moves:
                    try:
                        child = move[1]
                        is_plain = type(child) in usual and (child == state) is False
                        if is_plain and not (forbid and forbid(child)):
                            if copy:
                                child = copy(child)
                            break
                    except Exception:  # the slow way will tell whether that is a fault
                        pass
                    child = rules.child(move, state)
                    if child is not None:
                        break
                    self._check_time(visited)
                else:
                    child = None
        except StateGraphError as error:
            if error.__cause__:  # it is one that the user's function has raised
                self._with_path(error, state)
            raise
        except Exception as error:
            failure = rules.caller.failure("successors", state, error)
            raise self._with_path(failure, state) from error

    def _tick(self, visited: int) -> int:
        """Check the limits before one more node, and say at which count to do so again."""
        guard = self._guard
        if visited >= guard.limits.states:
            raise self._unknown(visited, option("max_states"))
        if visited >= resources.DEFAULT_LIMIT and not guard.has_limits:
            passed = f"the search passed {resources.DEFAULT_LIMIT:,} nodes, and may never end. "
            raise LimitError(passed, *_ADVICE, ", or ", option("max_states"), " to go on")
        self._check_time(visited)
        return min(visited + min(guard.tick(visited), BATCH), guard.limits.states)

    def _check_time(self, visited: int) -> None:
        if self._guard.expired():
            raise self._unknown(visited, option("max_seconds"))

    def _unknown(self, visited: int, limit: Hint) -> LimitError:
        return LimitError(
            f"the value cannot be known: the search stopped after {counted(visited, 'node')}. "
            "Raise or drop ",
            limit,
            ", or look less far with ",
            option("depth"),
        )

    def _check_repeats(self, last: State) -> None:
        """A search that has come back to a state would go round for ever."""
        seen = set()
        for state in (*(frame[0] for frame in self._stack[1:]), last):
            if type(state) is Lottery:
                continue
            key = self._rules.identity(state)
            if key in seen:
                raise ModelError(
                    f"play can come back to the state {brief(state)}, so the game's tree has no "
                    "end. ",
                    *_ADVICE,
                    Hint(", or solve it with game_values", ""),
                )
            seen.add(key)

    def _with_path(self, error: Exception, state: State, *more: Step) -> Exception:
        """Let an error name the moves to the node in hand, and any `more` from there."""
        if isinstance(error, ModelError) and self._stack:
            frames = self._stack[1:]
            children = [*(frame[0] for frame in frames), state][1:]
            steps = [(*frame[:2], child) for frame, child in zip(frames, children, strict=True)]
            add_path(error, self._solution([*steps, *more]))
        return error

    def _solution(self, steps: Iterable[Step]) -> Solution:
        """A line of play, which ends at the first chance node."""
        rules = self._rules
        states = [rules.start]
        labels = []
        for state, move, child in steps:
            if type(state) is Lottery:
                break
            states.append(child)
            labels.append(rules.label(move, state))
        line = rules.decoder.caller.solution_along(states, labels, solved=False)
        if type(states[-1]) is not Lottery:
            return line
        # The problem's `show` knows only states.
        return replace(line, show=lambda x: "(chance)" if type(x) is Lottery else line.show(x))


def _with_outcome(total: Cost | None, probability: Cost, value: Cost, lottery: Lottery) -> Cost:
    """The expected value so far, with one more outcome."""
    total = probability * value + (total or 0)
    if total != total:
        raise ModelError(
            f"{brief(lottery)} has outcomes worth both infinity and minus infinity, so it has no "
            "expected value; give finite scores"
        )
    return total
