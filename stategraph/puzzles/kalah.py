"""Kalah, the best known of the mancala games."""

from collections.abc import Iterator
from typing import NamedTuple

from stategraph import Board
from stategraph.model.games import GameProblem, Side
from stategraph.puzzles._arguments import whole


class Position(NamedTuple):
    pits: tuple[int, ...]
    """In the order of sowing: South's houses, South's store, North's houses, North's store."""
    south_moves: bool


class Kalah(GameProblem[Position]):
    side_names = "South", "North"

    @staticmethod
    def player(position: Position) -> Side:
        return "max" if position.south_moves else "min"

    @staticmethod
    def score(position: Position) -> int:
        pits = position.pits
        return pits[len(pits) // 2 - 1] - pits[-1]


def kalah(houses: int = 6, seeds: int = 4) -> Kalah:
    """Play Kalah, a game for two with extra turns. South moves first, and is the maximiser.

    A move empties one of the player's houses, and sows its seeds one by one into the next pits,
    but not into the opponent's store. If the last seed falls into the player's store, they move
    again. If it falls into an empty house of theirs, it goes to their store with any seeds
    opposite. Once either side is empty, each player stores the seeds on their own side.

    Parameters
    ----------
    houses
        How many each player has, from 1 to 12.
    seeds
        How many each house starts with, from 1 to 12.

    Returns
    -------
    Problem
        A state has ``pits`` and ``south_moves``. The pits are South's houses and store, and then
        North's. The problem also has the functions ``player`` and ``score``, which is South's
        store less North's. `minimax`, `game_values` and `draw` use them.

    Raises
    ------
    ModelError
        If a number is out of range. It is also a `ValueError`.

    Examples
    --------
    >>> kalah(houses=2, seeds=2).replay(["South 1"]).states[-1]
    Position(pits=(0, 3, 1, 2, 2, 0), south_moves=True)
    """
    side = (whole("seeds", seeds, 1, 12),) * whole("houses", houses, 1, 12) + (0,)
    return Kalah(Position(side * 2, True), successors=_moves, show=_show, name="Kalah")


def _moves(position: Position) -> Iterator[tuple[str, Position]]:
    pits, south_moves = position
    half = len(pits) // 2
    first = 0 if south_moves else half
    name = "South" if south_moves else "North"
    for house in range(half - 1):
        if pits[first + house]:
            yield f"{name} {house + 1}", _sown(position, first, first + house)


def _sown(position: Position, first: int, pit: int) -> Position:
    """After a move from a pit, by the player whose houses begin at `first`."""
    pits = list(position.pits)
    size = len(pits)
    half = size // 2
    store = first + half - 1
    other_store = (store + half) % size
    in_hand = pits[pit]
    pits[pit] = 0
    while in_hand:
        pit = (pit + 1) % size
        if pit != other_store:
            pits[pit] += 1
            in_hand -= 1
    if first <= pit < store and pits[pit] == 1:
        opposite = size - 2 - pit
        pits[store] += 1 + pits[opposite]
        pits[pit] = 0
        pits[opposite] = 0
    if not (any(pits[: half - 1]) and any(pits[half:-1])):
        empty = [0] * (half - 1)
        pits = [*empty, sum(pits[:half]), *empty, sum(pits[half:])]
    moves_again = pit == store
    return Position(tuple(pits), position.south_moves == moves_again)


def _show(position: Position) -> Board:
    """North's houses run from right to left along the top, so that seeds go anticlockwise."""
    pits = position.pits
    half = len(pits) // 2
    north = [*reversed(pits[half:]), "" if position.south_moves else "N"]
    south = ["S" if position.south_moves else "", *pits[:half]]
    return Board([north, south], colors={"N": "#F6C79B", "S": "#BFE0F5"})
