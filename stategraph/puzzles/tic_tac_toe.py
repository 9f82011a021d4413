"""Tic-tac-toe."""

from collections.abc import Iterator

from stategraph import Board
from stategraph.errors import OptionError
from stategraph.model.games import GameProblem, Side, Value

_LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
_SCORES = {"X": 1, "O": -1}
_FILLS = {"X": "#BFE0F5", "O": "#F6C79B"}


class TicTacToe(GameProblem[str]):
    side_names = "X", "O"

    @staticmethod
    def player(board: str) -> Side:
        return "max" if board.count("X") == board.count("O") else "min"

    @staticmethod
    def score(board: str) -> int:
        for a, b, c in _LINES:
            if board[a] == board[b] == board[c] != ".":
                return _SCORES[board[a]]
        return 0

    @staticmethod
    def outcome(board: str) -> Value | None:
        if TicTacToe.score(board):
            return "loss"
        return None if "." in board else "draw"


def tic_tac_toe(start: str = ".../.../...") -> TicTacToe:
    """Play tic-tac-toe, a game for two. X moves first, and is the maximiser.

    Parameters
    ----------
    start
        The nine cells, row by row: ``X``, ``O``, or ``.`` for an empty one. ``/`` may part rows.

    Returns
    -------
    Problem
        A state is the nine cells as a string, and moves number them from 1. The problem also has
        the functions ``player``, ``outcome`` and ``score``, which is 1 if X has a line, -1 if O
        has, and else 0. `minimax`, `game_values` and `draw` use them.

    Raises
    ------
    ModelError
        If no game can come to that board. It is also a `ValueError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.minimax(tic_tac_toe("XX./OO./...")).action
    'X at 3'
    """
    board = str(start).upper().replace("/", "")
    if len(board) != 9 or not set(board) <= set("XO."):
        raise OptionError(f"start must be nine of X, O and '.', as in 'XO./.X./...', not {start!r}")
    if board.count("X") - board.count("O") not in (0, 1):
        raise OptionError(f"X moves first, so it has as many marks as O or one more, not {start!r}")
    mark = _mark(board)
    if any(board[a] == board[b] == board[c] == mark for a, b, c in _LINES):
        raise OptionError(f"in {start!r}, a move was made after {mark} had won")
    return TicTacToe(board, successors=_moves, show=_show, name="Tic-tac-toe")


def _mark(board: str) -> str:
    return "X" if TicTacToe.player(board) == "max" else "O"


def _moves(board: str) -> Iterator[tuple[str, str]]:
    if TicTacToe.score(board):
        return
    mark = _mark(board)
    for cell in range(9):
        if board[cell] == ".":
            yield f"{mark} at {cell + 1}", board[:cell] + mark + board[cell + 1 :]


def _show(board: str) -> Board:
    return Board([board[:3], board[3:6], board[6:]], colors=_FILLS, labels={".": ""})
