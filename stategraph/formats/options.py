"""What a user may say about a file that does not explain itself."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from stategraph.errors import OptionError, option
from stategraph.model.text import brief

Column: TypeAlias = str | int
"""A column's heading, or its position from 0."""


class ReadOptions(NamedTuple):
    """The options of `load` that a format's reader needs. Each is checked where it is used."""

    classes: dict[str, type]
    weight: Column | None
    columns: Sequence[Column] | None
    header: bool | None

    def refuse_weight(self, reason: str) -> None:
        """For a format that leaves no choice of costs."""
        if self.weight is not None:
            raise OptionError(option("weight"), f" does not apply, since {reason}")


def classes_by_name(classes: Iterable[type]) -> dict[str, type]:
    """The option ``classes``, which may also be one class."""
    is_several = isinstance(classes, Iterable) and not isinstance(classes, (type, str))
    named = {}
    for kind in classes if is_several else [classes]:
        if not isinstance(kind, type):
            raise OptionError(f"classes must be a list of classes, and {brief(kind)} is none")
        named[kind.__name__] = kind
    return named
