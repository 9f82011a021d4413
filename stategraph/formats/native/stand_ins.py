"""The classes of saved named tuples, dataclasses and enums, and stand-ins for absent ones.

A file names a class but never imports it. Stand-ins print like the originals, are equal from one
load to the next, survive a pickle, and are saved again as what they stand for.

A pickle of a graph with stand-ins names `_stand_in` and `Member`, with this module. Neither may
move or be renamed unless `stategraph.migration` goes on serving the old name.
"""

import copyreg
import dataclasses
from collections import namedtuple
from enum import Enum, Flag
from functools import cache

from stategraph.errors import FormatError
from stategraph.model.equality import assemble, equality
from stategraph.model.freezing import ATOMS, FrozenDict, Record, freeze


class StandIn(type):
    """The type of the classes that are made from a file."""

    recipe: tuple[str, str, tuple[str, ...]]
    """The tag in the file, the class's name, and its fields."""


@cache
def _stand_in(tag: str, name: str, fields: tuple[str, ...]) -> StandIn:
    bases = (namedtuple(name, fields, rename=True),) if tag == "$namedtuple" else ()
    return StandIn(name, bases, {"__slots__": (), "recipe": (tag, name, fields)})


copyreg.pickle(StandIn, lambda kind: (_stand_in, type.__getattribute__(kind, "recipe")))


class Member:
    """Stands in for a member of an enum. As a dataclass, it would be taken apart like a state."""

    def __init__(self, enum: str, name: str | None, value: object) -> None:
        self.enum = enum
        self.name = name
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Member) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.enum, self.name))

    def __repr__(self) -> str:
        return f"{self.enum}.{self.name}"

    def __str__(self) -> str:
        return str(self.name)


ATOMS.add(Member)


class ClassResolver:
    """Builds objects of the caller's classes, without running their ``__init__``."""

    def __init__(self, named: dict[str, type] | None = None) -> None:
        self._named = named or {}
        self.stood_in = False
        """A dataclass has been asked for that the caller did not pass."""

    def named_tuple(self, name: str, values: dict[str, object]) -> object:
        kind = self._named.get(name) or _stand_in("$namedtuple", name, tuple(values))
        if getattr(kind, "_fields", None) != tuple(values):
            raise _mismatch(name, f"a named tuple of {', '.join(values)}")
        return assemble(kind, values)

    def record(self, tag: str, name: str, values: dict[str, object]) -> object:
        """A dataclass instance or, for the tag ``$twin``, the frozen state of one."""
        kind = self._named.get(name)
        if kind is None:
            self.stood_in = True
            frozen = FrozenDict((part, freeze(value)) for part, value in values.items())
            return Record(_stand_in(tag, name, ()), frozen)
        compared = equality(kind)
        # An object with its own __eq__ is saved only in its frozen form, and need be no dataclass.
        fits = dataclasses.is_dataclass(kind) or (tag == "$twin" and compared.by == "method")
        if not fits or not values.keys() >= set(compared.fields):
            raise _mismatch(name, f"a dataclass of {', '.join(values)}")
        return Record(kind, FrozenDict(values)) if tag == "$twin" else assemble(kind, values)

    def member(self, enum: str, name: str | None, value: object) -> object:
        kind = self._named.get(enum)
        if kind is None:
            return Member(enum, name, value)
        if issubclass(kind, Enum) and name is not None and name in kind.__members__:
            return kind[name]
        if issubclass(kind, Flag):
            return kind(value)
        raise _mismatch(enum, f"an enum with the member {name}")


def _mismatch(name: str, saved: str) -> FormatError:
    return FormatError(f"its {name} is {saved}, unlike the class passed; leave that class out")
