"""What a user may say about a file that does not explain itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from stategraph.errors import Hint, OptionError, option
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.model.costs import Weight
from stategraph.model.text import brief

Column: TypeAlias = str | int
"""A column's heading, or its position from 0."""

HEADER = Hint("header=True", "--header")
NO_HEADER = Hint("header=False", "--no-header")


@dataclass(frozen=True)
class ReadOptions:
    """The options of `load` that a format's reader needs."""

    classes: ClassResolver
    weight: Column | None = None
    columns: Sequence[Column] | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if not (self.weight is None or self.weight is False or _is_column(self.weight)):
            raise OptionError(
                option("weight"),
                f" must be a name, a position from 0, or False, not {brief(self.weight)}",
            )
        if self.columns is not None and not _are_two_columns(self.columns):
            raise OptionError(
                option("columns"),
                " must be the source's column and the target's, each as a heading or a position "
                f"from 0, not {brief(self.columns)}",
            )
        if self.header is not None and not isinstance(self.header, bool):
            raise OptionError(f"header must be True, False or None, not {brief(self.header)}")
        if self.header is False and self.headings:
            raise OptionError(
                "with ", NO_HEADER, f" no column is named {self.headings[0]!r}; give its position"
            )

    @property
    def headings(self) -> list[str]:
        """The columns that were given by their headings."""
        given = [*(self.columns or ()), self.weight]
        return [column for column in given if isinstance(column, str)]

    def weight_for_graph(self) -> Weight:
        """The ``weight`` for a format whose edges have attributes, and so no columns."""
        if type(self.weight) is int:
            raise OptionError(option("weight"), " must be a name, since it is not an edge list")
        if self.columns is not None or self.header is not None:
            name = "header" if self.columns is None else "columns"
            raise OptionError(option(name), " is only for edge lists (.csv, .tsv and .txt)")
        return self.weight  # type: ignore[return-value]

    def check_none(self, reason: str) -> None:
        """For a format that leaves nothing to say."""
        if self.weight_for_graph() is not None:
            raise OptionError(option("weight"), f" does not apply, since {reason}")


def _is_column(value: object) -> bool:
    return isinstance(value, str) or (type(value) is int and value >= 0)


def _are_two_columns(value: object) -> bool:
    return isinstance(value, (tuple, list)) and len(value) == 2 and all(map(_is_column, value))
