"""A state shown as a grid."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from stategraph.errors import ModelError
from stategraph.model.display import Bundle, bundle
from stategraph.model.text import brief, describe


@dataclass(frozen=True, init=False)
class Board:
    """A grid of cells, for a problem's `show` to return.

    Parameters
    ----------
    rows
        The rows, top first. A row is any iterable of cells, such as a string. One string is
        split into lines. A cell that is `None` or blank is drawn without text.
    colors
        Maps a cell's value to its fill: a name such as ``"gold"``, or ``"#rrggbb"``.
    labels
        Maps a cell's value to the text that pictures show for it. With ``{"#": ""}``, walls are a
        colour alone. Printed text still has the values.
    pieces
        Outline neighbouring cells of one value as one piece, with one label. A cell is in no piece
        if its value is blank, or if it has neither text nor colour.

    Raises
    ------
    ModelError
        If `rows` are not rows of cells, or `colors` or `labels` is no mapping.

    Examples
    --------
    >>> print(Board([[1, 2], [3, None]], colors={None: "grey"}))
    1 2
    3 .
    """

    rows: tuple[tuple[object, ...], ...]
    colors: Mapping[Any, str]
    # Not fields: a board may be a state, and a saved state must have all the fields of its class.
    labels: ClassVar[Mapping[Any, str] | None] = None
    pieces: ClassVar[bool] = False

    def __init__(
        self,
        rows: Iterable[Iterable[Any]],
        *,
        colors: Mapping[Any, str] | None = None,
        labels: Mapping[Any, str] | None = None,
        pieces: bool = False,
    ) -> None:
        try:
            grid = tuple(map(tuple, rows.splitlines() if isinstance(rows, str) else rows))
        except TypeError as error:
            raise ModelError(
                f"a Board takes rows of cells, such as [[1, 2], [3, 4]], not {brief(rows)}"
            ) from error
        if colors is not None and not isinstance(colors, Mapping):
            raise ModelError(
                f"colors maps cells to fills, as in {{0: 'grey'}}, not {brief(colors)}"
            )
        if labels is not None and not isinstance(labels, Mapping):
            raise ModelError(f"labels maps cells to text, as in {{'#': ''}}, not {brief(labels)}")
        if labels:
            object.__setattr__(self, "labels", dict(labels))
        if pieces:
            object.__setattr__(self, "pieces", True)
        object.__setattr__(self, "rows", grid)
        object.__setattr__(self, "colors", dict(colors or {}))

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self)

    def __str__(self) -> str:
        rows = cell_words(self)
        widths: dict[int, int] = {}
        for row in rows:
            for column, text in enumerate(row):
                widths[column] = max(widths.get(column, 0), len(text))
        return "\n".join(
            " ".join(text.rjust(widths[column]) for column, text in enumerate(row)) for row in rows
        )


def cell_words(board: Board) -> list[list[str]]:
    """The cells as they are printed: on one line each, with a dot for a blank."""
    return [[" ".join(cell_text(cell).split()) or "." for cell in row] for row in board.rows]


def cell_text(cell: object) -> str:
    """What is written in a cell."""
    if cell is None or (isinstance(cell, str) and not cell.strip()):
        return ""
    return describe(cell)
