"""A slippery grid world. By default it is the 4x3 world of Russell and Norvig's textbook."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from stategraph import Chance, Problem
from stategraph.errors import OptionError
from stategraph.model.costs import Cost
from stategraph.puzzles._arguments import number
from stategraph.puzzles._grids import Drawing, check_width, read_rows, where

_WAYS = {"up": (0, 1), "right": (1, 0), "down": (0, -1), "left": (-1, 0)}
_START = "S"
_FLOOR = "."
_WALL = "#"


class Cell(NamedTuple):
    """It equals the plain pair. The names of its fields tell ``view="grid"`` where it is."""

    x: int | None
    y: int | None

    def __repr__(self) -> str:
        return "end" if self.x is None else f"({self.x}, {self.y})"

    def __str__(self) -> str:
        return repr(self)


_END = Cell(None, None)  # only states of one type compile


def grid_world(
    board: Drawing = "...+/.#.-/S...",
    slip: Cost = Fraction(1, 5),
    step_reward: Cost = Fraction(-1, 25),
    exits: Mapping[str, Cost] | None = None,
) -> Problem[Cell]:
    """Walk a slippery grid to its best exit, as in Russell and Norvig's 4x3 world.

    A move goes up, right, down or left, unless it slips to one side. A move into a wall or off the
    board stays where it is. On an exit the only move is "exit", which brings the exit's reward.

    Parameters
    ----------
    board
        Its rows from the top, as a list, or as text in which ``/`` or a new line ends each. ``.``
        is floor, ``#`` a wall, and ``S`` the start.
    slip
        The probability that a move goes at a right angle to its aim, half of it to each side.
    step_reward
        What each move brings, other than "exit".
    exits
        The reward for each other sign on the board. By default, ``{"+": 1, "-": -1}``.

    Returns
    -------
    Problem
        A state is ``(x, y)``, from ``(1, 1)`` at the bottom left, or else the goal, which is
        ``(None, None)`` and is shown as "end". The moves' numbers are for `expected_reward`.

    Raises
    ------
    ModelError
        If the board has no start or an unknown sign, or a number is out of range. It is also a
        `ValueError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> best = sg.expected_reward(grid_world())
    >>> round(best.value, 3), best.policy[3, 1], best.values[4, 2]
    (0.705, 'left', -1.0)
    """
    slip = number("slip", slip)
    if not 0 <= slip <= 1:
        raise OptionError(f"slip is a probability, from 0 to 1, not {slip}")
    step_reward = number("step_reward", step_reward)
    rewards = _rewards({"+": 1, "-": -1} if exits is None else exits)
    rows = read_rows("board", board)
    signs = _signs(rows, rewards)
    starts = [cell for cell, sign in signs.items() if sign == _START]
    if len(starts) != 1:
        raise OptionError(f"board needs one {_START} for the start, and has {len(starts)}")
    exit_rewards = {cell: rewards[sign] for cell, sign in signs.items() if sign in rewards}
    ahead = 1 - slip
    aside = slip * Fraction(1, 2)

    def step(x: int, y: int, dx: int, dy: int) -> Cell:
        neighbour = Cell(x + dx, y + dy)
        return neighbour if neighbour in signs else Cell(x, y)

    def moves(cell: Cell) -> Iterator[tuple[str, Cell | Chance[Cell], Cost]]:
        x, y = cell
        if x is None or y is None:
            return
        if cell in exit_rewards:
            yield "exit", _END, exit_rewards[cell]
            return
        for name, (dx, dy) in _WAYS.items():
            outcomes = [
                (ahead, step(x, y, dx, dy)),
                (aside, step(x, y, -dy, dx)),
                (aside, step(x, y, dy, -dx)),
            ]
            yield name, Chance(outcomes), step_reward

    name = f"{len(rows[0])}x{len(rows)} world"
    return Problem(starts[0], successors=moves, goal=_END, name=name)


def _rewards(exits: object) -> dict[str, Cost]:
    if not isinstance(exits, Mapping):
        raise OptionError(f"exits must be a mapping from sign to reward, not {exits!r}")
    for sign in exits:
        if not isinstance(sign, str) or len(sign) != 1 or sign in (_START, _FLOOR, _WALL):
            raise OptionError(f"an exit's sign is one letter, other than S, . and #, not {sign!r}")
    return {sign: number(f"the reward of {sign}", reward) for sign, reward in exits.items()}


def _signs(rows: list[str], rewards: Mapping[str, Cost]) -> dict[Cell, str]:
    """That of each cell that is no wall."""
    check_width("board", rows, len(rows[0]))
    signs = {}
    for row, line in enumerate(rows):
        for column, sign in enumerate(line):
            if sign not in (_START, _FLOOR, _WALL, *rewards):
                raise OptionError(
                    f"board has {sign!r} at {where((row, column))}; write . for floor, # for a "
                    "wall and S for the start, or give the sign a reward in exits"
                )
            if sign != _WALL:
                signs[Cell(column + 1, len(rows) - row)] = sign
    return signs
