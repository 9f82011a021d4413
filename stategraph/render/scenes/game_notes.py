"""What a picture says of the states of a solved game."""

from stategraph.analysis.solved_games import SolvedGame
from stategraph.model.text import counted
from stategraph.render.style.text import short_score


def verdict(game: SolvedGame, state: int) -> str:
    """The words under a state, such as "win in 3" or "max to move: score 2"."""
    value, moves = game.value_of(state)
    if not isinstance(value, str):
        words = f"score {short_score(value)}"
    elif value == "draw":
        words = value
    else:
        words = value if game.is_max is None else f"{_winner(game, state)} wins"
        if moves:
            words += f" in {moves:,}"
    if game.is_max is None or moves == 0:
        return words
    return f"{'max' if game.is_max[state] else 'min'} to move\n{words}"


def result(game: SolvedGame, start: int) -> str:
    """How the game ends with best play, as a clause of the caption."""
    value, moves = game.value_of(start)
    if not isinstance(value, str):
        return f"the score is {short_score(value)}"
    if value == "draw":
        return "it is a draw"
    words = "the first player wins" if value == "win" else "the first player loses"
    if game.is_max is not None:
        words = f"{_winner(game, start)} wins"
    return f"{words} in {counted(moves, 'move')}" if moves else words


def _winner(game: SolvedGame, state: int) -> str:
    assert game.is_max is not None
    mover_wins = game.value_of(state).value == "win"
    return "max" if game.is_max[state] == mover_wins else "min"
