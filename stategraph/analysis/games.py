"""Who wins a game for two, by retrograde analysis.

A state is won if some move leads to a lost one, and lost if all lead to won ones. So the analysis
begins with the finished games and works back, one length of play at a time. What it never decides
is a draw.
"""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple, TypeAlias, get_args

import networkx as nx
import numpy as np

from stategraph.analysis.moves import changing, moves_within_class
from stategraph.analysis.structure import require_room
from stategraph.caching import cached_property
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import ModelError
from stategraph.guard import Guard, Limits
from stategraph.model import Problem
from stategraph.model.checks.returns import check_returns
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.rules import check_function
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Path
from stategraph.space.states import StateMap

Value = Literal["win", "loss", "draw"]
Outcome: TypeAlias = Callable[[S], Value | str | None]

VALUES: tuple[Value, ...] = get_args(Value)
WIN, LOSS, DRAW, _UNDECIDED = range(4)
_FEW = 24  # states, for which a loop in Python is quicker than numpy


class GameValue(NamedTuple):
    """A state's value for the player to move, and the length of the best play."""

    value: Value
    moves: int | None

    def __repr__(self) -> str:
        return repr(tuple(self))


def game_values(
    graph: Source[S],
    outcome: Outcome[S] | None = None,
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Mapping[S, GameValue]:
    """Solve a game in which two players move in turn. It may have cycles.

    A move that leaves the state as it is counts as no move. To let a player pass, keep whose turn
    it is in the state.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`. Goals do not end a game; `outcome` does.
    outcome
        For a finished game, gives ``"win"``, ``"loss"`` or ``"draw"`` for the player who would
        move next, and otherwise `None`. Unless it says otherwise, a player who cannot move loses.

    Returns
    -------
    mapping
        From node to ``(value, moves)``, for the player to move. `moves` counts both players' moves
        when the winner hurries and the loser delays. A game that can go on for ever is a draw. A
        draw's `moves` are the fewest that end the game with no mistake, or `None` if none do.

    Raises
    ------
    ModelError
        If `outcome` fails, or gives something else.
    LimitError
        If the graph is truncated.

    Examples
    --------
    >>> import stategraph as sg
    >>> nim = sg.Problem(4, {"take 1": lambda n: n - 1, "take 2": lambda n: n - 2},
    ...                  forbid=lambda n: n < 0)
    >>> game_values(nim)
    {4: ('win', 3), 3: ('loss', 2), 2: ('win', 1), 1: ('win', 1), 0: ('loss', 0)}
    """
    if outcome is None or isinstance(graph, nx.Graph):
        arrays = to_arrays(graph, start, goal)
    else:
        problem = with_ends(check_problem(graph, "a networkx graph or a Problem"), start, None)
        arrays = explore_arrays(until_finished(problem, outcome), Guard(Limits(goals_final=True)))
    return StateMap(arrays.subset(arrays.everything()), Game(arrays, outcome).value_of)


def until_finished(problem: Problem, outcome: Outcome) -> Problem:
    """The problem with finished games as its goals. Explored as final, they are not played on."""
    check_function(outcome, "outcome")

    def is_finished(state: State) -> bool:
        return outcome(state) is not None

    vars(is_finished)["stands_for"] = "outcome"  # its name in error messages
    return problem.replace(goal=is_finished)


class Game:
    """Each state's `value`, as a place in `VALUES`, and the `length` of its best play, or -1."""

    def __init__(self, arrays: Arrays, outcome: Outcome | None) -> None:
        check_function(outcome, "outcome")
        require_room(arrays, 32)
        self.arrays = arrays
        self.value = _outcomes(arrays, outcome)
        in_play = self.value == _UNDECIDED
        if in_play.all():
            check_returns(arrays.decoder.problem, outcome, "outcome")
        if arrays.provenance.universe_cut or arrays.open[in_play].any():
            raise arrays.unknown("who wins")
        self._moves = changing(arrays)
        self._untried = self._moves.degrees().astype(np.int32)
        """The moves that are not yet known to give the opponent a win."""
        playing = np.flatnonzero(in_play & arrays.expanded)
        self._untried[playing] += moves_within_class(arrays, playing, "game_values")
        self.value[in_play & (self._untried == 0)] = LOSS
        self.length = np.where(self.value == _UNDECIDED, -1, 0).astype(np.int32)
        self._work_back()
        drawn = np.flatnonzero(self.value == DRAW)
        undecided = self.value == _UNDECIDED
        if len(drawn) and undecided.any():
            # A draw's length is the fewest moves to a drawn end, by way of other draws.
            into = self._moves.reversed
            steps = into.where(undecided[into.targets]).steps(drawn)
            self.length[undecided] = steps[undecided]
        self.value[undecided] = DRAW

    def _work_back(self) -> None:
        """Decide the states in order of their length, so each gets its best at once."""
        layer: Ints | list[int] = np.flatnonzero(self.value < DRAW)
        length = 0
        while len(layer):
            length += 1
            decide = self._decide_parents_of_few if len(layer) <= _FEW else self._decide_parents
            layer = decide(layer, length)

    def _decide_parents(self, layer: Ints | list[int], length: int) -> Ints:
        """Decide the states that those in the last layer settle, and give them."""
        into = self._moves.reversed
        value = self.value
        states = np.asarray(layer)
        won = into.targets[into.rows(states[value[states] == LOSS])]
        tried = into.targets[into.rows(states[value[states] == WIN])]
        won = np.unique(won[value[won] == _UNDECIDED])
        value[won] = WIN
        tried, times = np.unique(tried[value[tried] == _UNDECIDED], return_counts=True)
        self._untried[tried] -= times
        lost = tried[self._untried[tried] == 0]
        value[lost] = LOSS
        self.length[won] = length
        self.length[lost] = length
        return np.append(won, lost)

    @cached_property
    def _views(self) -> tuple[memoryview, ...]:
        """The arrays as memoryviews, which are quicker to index one item at a time."""
        into = self._moves.reversed
        arrays = into.offsets, into.targets, self.value, self._untried, self.length
        return tuple(array.data for array in arrays)

    def _decide_parents_of_few(self, layer: Ints | list[int], length: int) -> list[int]:
        """What `_decide_parents` does, without numpy."""
        offsets, sources, value, untried, lengths = self._views
        decided = []
        for state in layer:
            is_lost = value[state] == LOSS
            for source in sources[offsets[state] : offsets[state + 1]]:
                if value[source] == _UNDECIDED:
                    if is_lost or untried[source] == 1:
                        value[source] = WIN if is_lost else LOSS
                        lengths[source] = length
                        decided.append(source)
                    else:
                        untried[source] -= 1
        return decided

    def value_of(self, number: int) -> GameValue:
        length = self.length.item(number)
        return GameValue(VALUES[self.value.item(number)], None if length < 0 else length)

    def best_play(self, start: int) -> Path:
        """The first best move each time. A draw that never ends has none."""
        moves = self.arrays.moves
        state = start
        path = []
        while self.length[state] > 0:
            opponents_value = (LOSS, WIN, DRAW)[self.value[state]]
            row = moves.row(state)
            targets = moves.targets[row]
            is_best = self.value[targets] == opponents_value
            is_best &= self.length[targets] == self.length[state] - 1
            path.append(row[is_best.argmax()])
            state = moves.targets[path[-1]]
        return Path(start, path)


def _outcomes(arrays: Arrays, outcome: Outcome | None) -> Ints:
    """What `outcome` says of each state, as a place in `VALUES` or `_UNDECIDED`."""
    if outcome is None:
        return np.full(len(arrays), _UNDECIDED, np.int8)
    codes: dict[object, int] = {None: _UNDECIDED} | {name: code for code, name in enumerate(VALUES)}
    found = arrays.states.evaluated(lambda state: codes[outcome(state)])
    if found is not None:
        return found.astype(np.int8)
    decoder = arrays.decoder

    def code(node: State) -> int:
        state = decoder.thaw(node)
        value = decoder.caller.call(outcome, state, "outcome")
        if not (value is None or (isinstance(value, str) and value in codes)):
            raise ModelError(
                f"outcome gave {brief(value)} for {brief(state)}; return 'win', 'loss' or 'draw' "
                "for the player who would move next, or None while the game goes on"
            )
        return codes[value]

    return np.fromiter(map(code, arrays.states), np.int8, len(arrays))
