"""A game's graph with the value of each state, by retrograde analysis.

Under a limit on the depth, the states at the limit that have moves are *open*. A value is known
only if it would be the same whatever those are worth.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

import numpy as np

from stategraph.analysis.moves import changing, moves_within_class
from stategraph.analysis.retrograde import WinsAndLosses, backed_up, round_numbers, rounds
from stategraph.analysis.structure import require_room
from stategraph.errors import ModelError, option
from stategraph.model import Problem
from stategraph.model.checks.returns import check_returns
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.games import (
    MAX,
    SIDES,
    Outcome,
    Player,
    Score,
    Value,
    checked_score,
    checked_side,
)
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask, Path
from stategraph.traversal.adversarial.rules import ProblemRules

VALUES: tuple[Value, ...] = get_args(Value)
WIN, LOSS, DRAW, UNKNOWN = range(4)
_OUTCOMES: dict[object, int] = {None: UNKNOWN} | {name: code for code, name in enumerate(VALUES)}
_FEW_ENDS = 16  # if fewer than one state in so many is an end, compiling the score saves nothing


class GameValue(NamedTuple):
    """A state's value for the player to move or else its score, and the length of the best play."""

    value: Value | Literal["unknown"] | Cost
    moves: int | None

    def __repr__(self) -> str:
        return repr(tuple(self))


class SolvedGame(ABC):
    value: Ints
    """For each state, a number that stands for its value."""
    length: Ints
    """That of each state's best play, or -1."""

    def __init__(
        self, arrays: Arrays, in_play: Mask, player: Player | None, max_depth: int | None
    ) -> None:
        arrays.need_no_chance("game_values")
        require_room(arrays, 32)
        self.arrays = arrays
        self.is_max: Mask | None = None
        """Marks the states in which the maximiser moves. Without a `player`, turns alternate."""
        if player is not None:
            self.is_max = _coded(arrays, player, "player", SIDES, checked_side) == MAX
        self.within = arrays.everything()
        """Marks the states that are not deeper than the limit."""
        at_limit = arrays.marking([])
        if max_depth is not None:
            arrays.need_starts()
            self.within = (arrays.depth >= 0) & (arrays.depth <= max_depth)
            at_limit = in_play & (arrays.depth == max_depth)
        playing = in_play & self.within & ~at_limit
        if arrays.provenance.universe_cut or arrays.open[playing].any():
            raise arrays.unknown("who wins")

        self._moves = changing(arrays)
        self._choices = self._moves.degrees() * in_play
        """How many moves each state has, with those to another state of its class."""
        if arrays.decoder.keyed:
            expanded = np.flatnonzero(in_play & self.within & arrays.expanded)
            self._choices[expanded] += moves_within_class(arrays, expanded, "game_values")
        self._open = at_limit & (self._choices > 0)
        unsure = np.flatnonzero(at_limit & arrays.open & ~self._open)
        self._open[unsure] = _may_move(arrays, unsure)
        self._choices *= playing
        self._stuck = in_play & self.within & ~self._open & (self._choices == 0)
        """Marks the states in play that have no move."""

    @abstractmethod
    def value_of(self, number: int) -> GameValue: ...

    @abstractmethod
    def keeps_value(self, state: int, targets: Ints) -> Mask:
        """Marks the targets of a state's moves that are worth to its player what the state is."""

    def _length_of(self, number: int) -> int | None:
        length: int = self.length.item(number)
        return None if length < 0 else length

    def best_play(self, start: int) -> Path:
        """The first best move each time. A draw that never ends has none."""
        moves = self.arrays.moves
        state = start
        path = []
        while self.length[state] > 0:
            row = moves.row(state)
            targets = moves.targets[row]
            is_best = self.keeps_value(state, targets)
            is_best &= self.length[targets] == self.length[state] - 1
            path.append(row[is_best.argmax()])
            state = moves.targets[path[-1]]
        return Path(start, path)


class Game(SolvedGame):
    """Its `value` is a place in `VALUES`, for the player to move, or else `UNKNOWN`."""

    def __init__(
        self,
        arrays: Arrays,
        outcome: Outcome | None,
        player: Player | None = None,
        max_depth: int | None = None,
    ) -> None:
        self.value = value = np.full(len(arrays), UNKNOWN, np.int8)
        if outcome is not None:
            value[:] = _coded(arrays, outcome, "outcome", _OUTCOMES, _checked_outcome)
        in_play = value == UNKNOWN
        if in_play.all():
            check_returns(arrays.decoder.problem, outcome, "outcome")
        super().__init__(arrays, in_play, player, max_depth)
        value[self._stuck] = LOSS
        drawn_ends = np.flatnonzero(value == DRAW)

        solver = WinsAndLosses(self._moves, self._choices, self.is_max)
        won = value == WIN
        lost = value == LOSS
        to_win, to_lose = solver.lengths(won, lost)
        self.length = np.maximum(to_win, to_lose)
        is_drawn = self.length < 0
        if self._open.any():
            # It is a draw if neither player could win, even if each open state went their way.
            is_drawn = np.maximum(*solver.lengths(won | self._open, lost | self._open)) < 0
        value[to_win > 0] = WIN
        value[to_lose > 0] = LOSS
        value[is_drawn] = DRAW
        if max_depth is not None:
            # A quicker win might lie beyond the limit, so the length of a later one is not known.
            is_late = self.length + arrays.depth > max_depth
            value[is_late & ~is_drawn] = UNKNOWN
            self.length[is_late] = -1
        if len(drawn_ends):
            # A draw's length is the fewest moves to a drawn end, by way of other draws.
            into = self._moves.reversed
            on_the_way = is_drawn & (self._choices > 0)
            steps = into.where(on_the_way[into.targets]).steps(drawn_ends)
            self.length[is_drawn] = steps[is_drawn]

    def value_of(self, number: int) -> GameValue:
        value = self.value.item(number)
        return GameValue("unknown" if value == UNKNOWN else VALUES[value], self._length_of(number))

    def keeps_value(self, state: int, targets: Ints) -> Mask:
        own = self.value[state]
        opponents = (LOSS, WIN, DRAW, UNKNOWN)[own]
        moves_again = self.is_max is not None and self.is_max[targets] == self.is_max[state]
        return np.asarray(self.value[targets] == np.where(moves_again, own, opponents))


class ScoredGame(SolvedGame):
    """Its `value` is a place in `scores`, or -1 if it is unknown.

    Places compare as the scores do, and so stand for numbers of any type and size.
    """

    is_max: Mask

    def __init__(
        self, arrays: Arrays, score: Score, player: Player, max_depth: int | None = None
    ) -> None:
        super().__init__(arrays, arrays.everything(), player, max_depth)
        moves = self._moves
        ends = np.flatnonzero(self._stuck)
        is_settled = self._choices == 0
        needed = self._choices.astype(np.int32)
        order = list(rounds(moves.reversed, needed, np.flatnonzero(is_settled)))[1:]
        if (needed > 0).any():
            raise self._cycle(needed > 0)

        self.scores, places = _ranked(arrays, score, ends)
        """The distinct scores in rising order, from minus infinity to infinity."""
        at_ends = np.zeros(len(arrays), np.min_scalar_type(-len(self.scores)))
        at_ends[ends] = places
        self.value = backed_up(moves, self.is_max, order, at_ends)
        if self._open.any():  # they have just been taken for the least, and now for the most
            at_ends[self._open] = len(self.scores) - 1
            self.value[self.value != backed_up(moves, self.is_max, order, at_ends)] = -1
        self.value[~self.within] = -1

        into = moves.reversed
        is_best = self.value[into.targets] == into.leaving(self.value)
        self.length = round_numbers(into.where(is_best), np.ones(len(arrays), np.int32), ends)

    def _cycle(self, unsettled: Mask) -> ModelError:
        """Each unsettled state leads to another, or else has a move within its class."""
        moves = self._moves
        state = int(unsettled.argmax())
        seen = set()
        while state not in seen:
            seen.add(state)
            targets = moves.targets[moves.row(state)]
            state = next(iter(targets[unsettled[targets]].tolist()), state)
        return ModelError(
            f"play can come back to the state {brief(self.arrays.states[state])}, and a game that "
            "never ends has no score. Count the moves in the state, or use ",
            option("outcome"),
            ", under which such a game is a draw",
        )

    def value_of(self, number: int) -> GameValue:
        place = self.value.item(number)
        return GameValue("unknown" if place < 0 else self.scores[place], self._length_of(number))

    def keeps_value(self, state: int, targets: Ints) -> Mask:
        return np.asarray(self.value[targets] == self.value[state])


def _coded(
    arrays: Arrays,
    function: Callable[[State], object],
    what: str,
    codes: Mapping[object, int],
    checked: Callable[[object, State], int],
) -> Ints:
    """The code of what a function gives for each state. `checked` gives it too, or an error."""
    found = arrays.states.evaluated(lambda state: codes[function(state)])
    if found is not None:
        return found
    answers = arrays.values(function, what)
    with suppress(KeyError, TypeError):
        return np.fromiter(map(codes.__getitem__, answers), np.int8, len(arrays))
    states = arrays.own_states(np.arange(len(arrays)))
    return np.fromiter(map(checked, answers, states), np.int8, len(arrays))


def _checked_outcome(given: object, state: State) -> int:
    if not (given is None or (isinstance(given, str) and given in _OUTCOMES)):
        raise ModelError(
            f"outcome gave {brief(given)} for {brief(state)}; return 'win', 'loss' or 'draw' "
            "for the player who would move next, or None while the game goes on"
        )
    return _OUTCOMES[given]


def _ranked(arrays: Arrays, score: Score, ends: Ints) -> tuple[list[Cost], Ints]:
    """The ends' distinct scores and both infinities, in order, and the place of each end's."""

    def whole_score(state: State) -> int:
        number = score(state)
        if type(number) is not int:
            raise TypeError  # which sends it back to Python
        return number

    are_many = _FEW_ENDS * len(ends) > len(arrays)
    if are_many and (found := arrays.states.evaluated(whole_score)) is not None:
        distinct, places = np.unique(found[ends], return_inverse=True)
        return [-math.inf, *distinct.tolist(), math.inf], places + 1
    given = list(arrays.decoder.caller.each(score, arrays.own_states(ends), "score"))
    numbers: list[Cost] = given  # type: ignore[assignment]
    if not {int}.issuperset(map(type, given)):
        numbers = list(map(checked_score, given, arrays.own_states(ends)))
    scores = sorted({*numbers, -math.inf, math.inf})
    place_of = {number: place for place, number in enumerate(scores)}
    return scores, np.fromiter(map(place_of.__getitem__, numbers), np.int64, len(ends))


def _may_move(arrays: Arrays, unexpanded: Ints) -> Mask:
    """Marks those of some states that are not known to have no move.

    To ask the rules for one move is far less work than to explore another layer.
    """
    problem = arrays.decoder.problem
    if not (len(unexpanded) and isinstance(problem, Problem)):
        return np.ones(len(unexpanded), np.bool_)
    # The compiled test makes no copies, so it is only for states that cannot be edited.
    if arrays.decoder.states_are_nodes and (found := arrays.tested(_mover(problem))) is not None:
        return found[unexpanded]
    rules = ProblemRules(problem, score=lambda state: 0, player=None)
    firsts = (next(rules.children(state), None) for state in arrays.own_states(unexpanded))
    return np.fromiter((first is not None for first in firsts), np.bool_, len(unexpanded))


def _mover(problem: Problem) -> Callable[[State], bool]:
    """The test that a state has a move, in code that is plain enough for the compiler."""
    successors = problem.successors
    rules = tuple((rule.when, rule.apply) for rule in problem.rules or ())
    forbid = problem.forbid

    def has_move(state: State) -> bool:
        if successors is None:
            children = (apply(state) for when, apply in rules if when is None or when(state))
        else:
            moves = successors(state)
            children = (move[1] for move in (moves.items() if isinstance(moves, dict) else moves))
        others = (child for child in children if child is not None and child != state)
        return any(forbid is None or not forbid(child) for child in others)

    return has_move
