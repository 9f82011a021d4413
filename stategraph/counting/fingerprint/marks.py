"""Marks that stand among the parts of a value, and tell the walk how to treat them."""

from collections.abc import Collection
from typing import NamedTuple

DYNAMIC = {
    *("getattr", "hasattr", "attrgetter", "methodcaller", "__getattribute__"),
    *("vars", "dir", "__dict__", "globals", "eval", "exec"),
}
"""Code that mentions one of these may reach an attribute that it does not name."""


class Named(NamedTuple):
    """A value that messages can name, with all that is first reached through it."""

    name: str
    value: object


class Unreadable:
    """Stands for data that may change without a trace in the fingerprint."""


class Incidental(NamedTuple):
    """A value that may matter to the rules, but may also differ between runs of one program."""

    value: object


class Dormant(NamedTuple):
    """A value that the rules can use only if their code `Mentions` one of the triggers.

    So a class may have a method that reads a file, as long as the rules never call it.
    """

    triggers: Collection[object]
    value: object


class Mentions(NamedTuple):
    """Names in some code, or the ids of classes that it can call."""

    triggers: Collection[object]


class ClassOf(NamedTuple):
    """A class that is reached through an instance or a subclass, and so is not called."""

    cls: type


class Library(NamedTuple):
    """A library whose version matters."""

    package: str
