"""A solved game, as the explorer's script takes it.

The script knows no game theory. It is told in words how each state stands and what each move leads
to, whether a move passes the turn, and which move is best.
"""

from collections.abc import Sequence

import numpy as np

from stategraph.analysis.games import DRAW, LOSS, WIN, Game
from stategraph.analysis.moves import moves_within_class
from stategraph.render.scenes.coloring import tabulated
from stategraph.render.style import palette
from stategraph.render.writers.explorer.encoding import first_moves
from stategraph.space.arrays import Arrays
from stategraph.space.links import Mask

_WITHIN_CLASS = -2  # as a best move; the graph may have left such moves out
_FOR_THE_OTHER = np.array([LOSS, WIN, DRAW])
"""Each value, as the other player sees it."""
_FOOTNOTE = "A win or a loss is counted in the moves of both players."

_Entry = dict[str, object]


def game_data(game: Game, colors: Sequence[str]) -> dict[str, object]:
    """`colors` are those of a win, a loss and a draw.

    Each state has a place among the *standings*, and each move among the *verdicts*.
    """
    arrays = game.arrays
    moves = arrays.moves
    size = len(arrays)
    are_moves = ~_is_no_move(arrays)
    targets = moves.targets
    if arrays.decoder.keyed:  # after the graph's moves, one within each class
        are_moves = np.append(are_moves, np.ones(size, np.bool_))
        targets = np.append(targets, np.arange(size))

    # What each move leads to, for the player who makes it.
    passes = are_moves  # the players take turns
    values = game.value[targets]
    values = np.where(passes, _FOR_THE_OTHER[values], values)
    lengths = game.length[targets]
    lengths = np.where(lengths < 0, -1, lengths + 1)

    in_graph = slice(len(moves))
    is_best = are_moves[in_graph] & (values[in_graph] == game.value[moves.sources])
    is_best &= lengths[in_graph] == game.length[moves.sources]
    best = first_moves(moves, is_best)
    best[(best < 0) & (game.length != 0)] = _WITHIN_CLASS

    def verdict(value: int, length: int, is_move: int, passes_turn: int) -> _Entry:
        return {
            "words": _result(value, length) if is_move else "counts as no move",
            "color": colors[value] if is_move else palette.FAINT,
            "passesTurn": bool(passes_turn),
            "footnote": _FOOTNOTE if is_move and value != DRAW else "",
        }

    standings, of_state = tabulated(_standing, game.value, game.length)
    verdicts, of_move = tabulated(verdict, values, lengths, are_moves, passes)
    described = {
        "sides": ["first player", "second player"],
        # Where a state does not tell whose turn it is, go by the shortest play that leads to it.
        "turns": (arrays.depth.clip(0) % 2).tolist(),
        "standings": standings,
        "ofState": of_state,
        "verdicts": verdicts,
        "ofMove": of_move,
    }
    return {"game": described, "best": best.tolist()}


def _is_no_move(arrays: Arrays) -> Mask:
    """Marks the moves that leave the state as it is. Under a key, a loop may change it."""
    moves = arrays.moves
    is_loop: Mask = moves.sources == moves.targets
    if is_loop.any():
        is_loop[is_loop] = moves_within_class(arrays, moves.sources[is_loop], "the explorer") == 0
    return is_loop


def _result(value: int, length: int) -> str:
    if value == DRAW:
        return "draws"
    return f"{'wins' if value == WIN else 'loses'} in {length:,}"


def _standing(value: int, length: int) -> _Entry:
    """The script puts the name of the player to move in the place of ``{mover}``."""
    if length == 0:
        winner = {WIN: "mover", LOSS: "other", DRAW: None}[value]
        return {"words": "game over", "isOver": True, "winner": winner}
    if value == DRAW:
        return {"words": "a draw with best play", "isEndless": length < 0}
    return {"words": f"a {'win' if value == WIN else 'loss'} in {length:,} for {{mover}}"}
