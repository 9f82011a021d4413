"""Boards of lettered pieces, as people type them."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

from stategraph.errors import OptionError

Square = tuple[int, int]
Drawing = str | Iterable[Iterable[object]]
"""A board as text, or as its rows."""
WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def read_rows(name: str, board: object) -> list[str]:
    """The rows of a list, or of text in which a new line or ``/`` ends each. Spaces are dropped."""
    if isinstance(board, str):
        board = re.split(r"[/|\r\n]", board.lstrip("\ufeff"))
    if not isinstance(board, Iterable):
        raise OptionError(f"{name} must be text, or a list of rows, not {board!r}")
    lines = ("".join(map(str, row)) if isinstance(row, Iterable) else str(row) for row in board)
    rows = [row for line in lines if (row := "".join(line.split()))]
    if not rows:
        raise OptionError(f"{name} is empty")
    return rows


def check_width(name: str, rows: Sequence[str], width: int) -> None:
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            size = "1 cell" if len(row) == 1 else f"{len(row)} cells"
            raise OptionError(f"row {number} of {name}, {row!r}, has {size}, not {width}")


def read_pieces(name: str, rows: Sequence[str], width: int) -> dict[str, list[Square]]:
    """The cells of each letter or digit, in reading order. ``.`` is empty, and ``#`` a wall."""
    check_width(name, rows, width)
    pieces: dict[str, list[Square]] = {}
    for cell in product(range(len(rows)), range(width)):
        mark = rows[cell[0]][cell[1]]
        if mark.isalnum():
            pieces.setdefault(mark, []).append(cell)
        elif mark not in ".#":
            raise OptionError(
                f"{name} has {mark!r} at {where(cell)}; "
                "write a letter for a piece, . for an empty cell and # for a wall"
            )
    for mark, cells in pieces.items():
        if apart := sorted(set(cells) - joined(cells[0], cells)):
            raise OptionError(
                f"{name} has {mark} at {where(cells[0])} and, apart from that, at "
                f"{where(apart[0])}; give each piece a letter of its own"
            )
    return dict(sorted(pieces.items()))


def joined(first: Square, cells: Iterable[Square]) -> set[Square]:
    """`first`, and those of `cells` to which steps over them lead from it."""
    left = set(cells) - {first}
    found = [first]
    for row, column in found:
        for cell in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if cell in left:
                left.remove(cell)
                found.append(cell)
    return set(found)


def where(cell: Square) -> str:
    return f"row {cell[0] + 1}, column {cell[1] + 1}"
