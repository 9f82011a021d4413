"""A solved game, as the explorer's script takes it.

The script knows no game theory. It is told in words how each state stands and what each move leads
to, whether a move passes the turn, and which move is best.
"""

import numpy as np

from stategraph.analysis.games import Referee
from stategraph.analysis.moves import moves_within_class
from stategraph.analysis.solved_games import DRAW, LOSS, WIN, Game, ScoredGame
from stategraph.model.costs import Cost
from stategraph.model.games import MAX, MIN, TURNS, GameProblem
from stategraph.render.scenes.coloring import Coloring, tabulated
from stategraph.render.style import palette
from stategraph.render.style.text import short_score
from stategraph.render.writers.explorer.encoding import first_moves
from stategraph.space.arrays import Arrays
from stategraph.space.links import Mask

_WITHIN_CLASS = -2  # as a best move; the graph may have left such moves out
_FOR_THE_OTHER = np.array([LOSS, WIN, DRAW])
"""Each value, as the other player sees it."""

_Entry = dict[str, object]


def game_data(game: Game | ScoredGame, coloring: Coloring, referee: Referee) -> dict[str, object]:
    """Each state has a place among the *standings*, and each move among the *verdicts*."""
    arrays = game.arrays
    moves = arrays.moves
    size = len(arrays)
    are_moves = ~_is_no_move(arrays)
    sources = moves.sources
    targets = moves.targets
    if arrays.decoder.keyed:  # after the graph's moves, one within each class
        are_moves = np.append(are_moves, np.ones(size, np.bool_))
        sources = np.append(sources, np.arange(size))
        targets = np.append(targets, np.arange(size))

    problem = arrays.decoder.problem
    # What is known of a built-in game holds only with its own functions.
    own = problem if isinstance(problem, GameProblem) and referee.player is problem.player else None
    if game.is_max is None:
        sides = ["first player", "second player"]
        # A state does not tell whose turn it is, so go by the shortest play that leads to it.
        turns = arrays.depth.clip(0) % 2
        passes = are_moves
    else:
        sides = ["max player", "min player"]
        turns = np.where(game.is_max, MAX, MIN)
        passes = turns[sources] != turns[targets]

    # What each move leads to, for the player who makes it.
    values = game.value[targets]
    lengths = game.length[targets]
    lengths = np.where(lengths < 0, -1, lengths + 1)
    words: _WinsAndLosses | _Scores
    if isinstance(game, ScoredGame):
        words = _Scores(game.scores, is_lead=own is not None and referee.score is own.score)
    else:
        words = _WinsAndLosses(names_winner=game.is_max is not None)
        values = np.where(passes, _FOR_THE_OTHER[values], values)

    in_graph = slice(len(moves))
    is_best = are_moves[in_graph] & (values[in_graph] == game.value[moves.sources])
    is_best &= lengths[in_graph] == game.length[moves.sources]
    best = first_moves(moves, is_best)
    best[(best < 0) & (game.length != 0)] = _WITHIN_CLASS

    def verdict(value: int, length: int, side: int, shade: int, passes_turn: int) -> _Entry:
        return words.verdict(value, length, side) | {
            "color": coloring.colors[shade],
            "passesTurn": bool(passes_turn),
            "movesAgain": not passes_turn and length != 1,  # unless that is the end
        }

    # Without a `player`, a state has the colour of its value for the player who moves next.
    shades = values if game.is_max is None else coloring.shades[targets]
    verdicts, of_move = tabulated(verdict, values, lengths, turns[sources], shades, passes)
    no_move = {"words": "counts as no move", "color": palette.FAINT, "passesTurn": False}
    standings, of_state = tabulated(words.standing, game.value, game.length, turns)
    described = {
        "sides": sides,
        "nicknames": None if own is None else own.side_names,
        "turns": turns.tolist(),
        "turnsAreKnown": game.is_max is not None,
        "standings": standings,
        "ofState": of_state,
        "verdicts": [*verdicts, no_move],
        "ofMove": np.where(are_moves, of_move, len(verdicts)).tolist(),
    }
    return {"game": described, "best": best.tolist()}


def _is_no_move(arrays: Arrays) -> Mask:
    """Marks the moves that leave the state as it is. Under a key, a loop may change it."""
    moves = arrays.moves
    is_loop: Mask = moves.sources == moves.targets
    if is_loop.any():
        is_loop[is_loop] = moves_within_class(arrays, moves.sources[is_loop], "the explorer") == 0
    return is_loop


class _WinsAndLosses:
    """The words for a game that is won, lost or drawn. A value is that for the `side` to move."""

    def __init__(self, *, names_winner: bool) -> None:
        self._names_winner = names_winner
        """As the legend does, if the game has a `player`."""

    def verdict(self, value: int, length: int, side: int) -> _Entry:
        if value == DRAW:
            return {"words": "draws", "clause": "which draws"}
        if self._names_winner:
            winner = side if value == WIN else 1 - side
            words = f"{TURNS[winner]} wins in {length:,}"
            clause = f"so that {words}"
        else:
            words = f"{'wins' if value == WIN else 'loses'} in {length:,}"
            clause = f"which {words}"
        footnote = "A win or a loss is counted in the moves of both players."
        return {"words": words, "clause": clause, "footnote": footnote}

    def standing(self, value: int, length: int, side: int) -> _Entry:
        """The script puts the name of the player to move in the place of ``{mover}``."""
        if length == 0:
            winner = {WIN: "mover", LOSS: "other", DRAW: "nobody"}[value]
            return {"words": "game over", "isOver": True, "winner": winner}
        if value == DRAW:
            return {"words": "a draw with best play", "isEndless": length < 0}
        return {"words": f"a {'win' if value == WIN else 'loss'} in {length:,} for {{mover}}"}


class _Scores:
    """The same for a game with a score. A value is a place among the game's scores."""

    def __init__(self, scores: list[Cost], *, is_lead: bool) -> None:
        self._scores = scores
        self._is_lead = is_lead
        """A user's score may count only one side's points, and then its sign names no winner."""

    def verdict(self, value: int, length: int, side: int) -> _Entry:
        score = short_score(self._scores[value])
        return {
            "words": f"score {score}",
            "clause": f"which leads to a score of {score}",
            "footnote": "Each is the final score with best play. Max wants it high, and min low.",
        }

    def standing(self, value: int, length: int, side: int) -> _Entry:
        score = self._scores[value]
        if length != 0:
            return {"words": f"score with best play: {short_score(score)}"}
        winner = None
        if self._is_lead and score == 0:
            winner = "nobody"
        elif self._is_lead:
            winner = "mover" if (score > 0) == (side == MAX) else "other"
        sentence = f"The score for max is {short_score(score)}."
        return {"words": "game over", "isOver": True, "winner": winner, "score": sentence}
