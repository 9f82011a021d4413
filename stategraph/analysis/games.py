"""Who wins a game for two, or with what score. `solved_games` has the method."""

from collections.abc import Mapping
from typing import NamedTuple

import networkx as nx

from stategraph.analysis.solved_games import (
    DRAW,
    LOSS,
    VALUES,
    WIN,
    Game,
    GameValue,
    ScoredGame,
)
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import OptionError, option
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.games import GameProblem, Outcome, Player, Score
from stategraph.model.rules import check_function
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.states import StateMap

__all__ = ["DRAW", "LOSS", "VALUES", "WIN", "Game", "Referee", "game_values", "until_finished"]


def game_values(
    graph: Source[S],
    outcome: Outcome[S] | None = None,
    *,
    player: Player[S] | None = None,
    score: Score[S] | None = None,
    max_depth: int | None = None,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> Mapping[S, GameValue]:
    """Solve a game for two players: give the value of every state, with best play of both.

    A move that leaves the state as it is counts as no move. To let a player pass, keep whose turn
    it is in the state. A built-in game needs no `outcome`, `player` or `score`.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`. Goals do not end a game; `outcome` does.
    outcome
        For a finished game, gives ``"win"``, ``"loss"`` or ``"draw"`` for the player who would
        move next, and otherwise `None`. Unless it says otherwise, a player who cannot move loses.
    player
        Gives ``"max"`` or ``"min"`` for the side that moves in a state, which allows extra turns.
        By default the players move in turn.
    score
        In place of `outcome`: gives the maximiser's number for a state that has no move. It needs
        `player`, and a game without cycles.
    max_depth
        Look only so many single moves from the start, so a mate in three needs 5. The mapping has
        the states within that depth. A value that depends on later moves is ``"unknown"``, and so
        is a win or a loss whose best play would go past the limit.

    Returns
    -------
    mapping
        From node to ``(value, moves)``. The value is for the player to move, or with `score` the
        maximiser's number. `moves` counts both players' moves when the winner hurries and the
        loser delays. A game that can go on for ever is a draw. For a draw or a score, `moves` are
        the fewest that are known to end the game with no mistake, or `None` if none are.

    Raises
    ------
    ModelError
        If one of your functions fails or gives something else, or a game with a `score` has a
        cycle. A bad option is also a `ValueError`.
    LimitError
        If the graph is truncated, other than at `max_depth`.

    Examples
    --------
    >>> import stategraph as sg
    >>> nim = sg.Problem(4, {"take 1": lambda n: n - 1, "take 2": lambda n: n - 2},
    ...                  forbid=lambda n: n < 0)
    >>> game_values(nim)
    {4: ('win', 3), 3: ('loss', 2), 2: ('win', 1), 1: ('win', 1), 0: ('loss', 0)}
    >>> game_values(nim, max_depth=2)[4]
    ('unknown', None)
    """
    referee = Referee(outcome, player, score).of(graph)
    guard = Guard.of(None, max_depth, None)
    if isinstance(graph, nx.Graph):
        arrays = to_arrays(graph, start, goal)
    else:
        problem = with_ends(check_problem(graph, "a networkx graph or a Problem"), start, goal)
        if referee.outcome is not None:
            problem = until_finished(problem, referee.outcome)
            guard = guard.part(goals_final=True)
        arrays = explore_arrays(problem, guard)
    game = referee.solve(arrays, None if max_depth is None else guard.limits.depth)
    return StateMap(arrays.subset(game.within), game.value_of)


class Referee(NamedTuple):
    """The functions that say whose turn it is, and how a game has ended."""

    outcome: Outcome | None = None
    player: Player | None = None
    score: Score | None = None

    def of(self, source: Source) -> "Referee":
        """The same, checked, and with those of a built-in game where none is given."""
        for name, function in self._asdict().items():
            check_function(function, name)
        outcome, player, score = self
        problem = source._source._decoder.problem if isinstance(source, StateGraph) else source
        if isinstance(problem, GameProblem):
            player = player or problem.player
            if outcome is None and score is None:
                outcome = getattr(problem, "outcome", None)
                score = None if outcome else problem.score
        if score is not None and outcome is not None:
            fault = " each say how a game ends; drop one"
            raise OptionError(option("score"), " and ", option("outcome"), fault)
        if score is not None and player is None:
            fault = ", a function that gives 'max' or 'min' for the side that moves in a state"
            raise OptionError(option("score"), " needs ", option("player"), fault)
        return Referee(outcome, player, score)

    def solve(self, arrays: Arrays, max_depth: int | None = None) -> Game | ScoredGame:
        if self.score is None:
            return Game(arrays, self.outcome, self.player, max_depth)
        assert self.player is not None
        return ScoredGame(arrays, self.score, self.player, max_depth)


def until_finished(problem: Problem, outcome: Outcome) -> Problem:
    """The problem with finished games as its goals. Explored as final, they are not played on."""
    check_function(outcome, "outcome")

    def is_finished(state: State) -> bool:
        return outcome(state) is not None

    vars(is_finished)["stands_for"] = "outcome"  # its name in error messages
    return problem.replace(goal=is_finished)
