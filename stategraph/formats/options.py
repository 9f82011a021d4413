"""What a user may say about a file that does not explain itself."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from stategraph.errors import OptionError, option
from stategraph.formats.native.stand_ins import ClassResolver

Column: TypeAlias = str | int
"""A column's heading, or its position from 0."""


class ReadOptions(NamedTuple):
    """The options of `load` that a format's reader needs. Each is checked where it is used."""

    classes: ClassResolver
    weight: Column | None
    columns: Sequence[Column] | None
    header: bool | None

    def refuse_weight(self, reason: str) -> None:
        """For a format that leaves no choice of costs."""
        if self.weight is not None:
            raise OptionError(option("weight"), f" does not apply, since {reason}")
