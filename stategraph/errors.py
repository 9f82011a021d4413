"""The errors that stategraph raises. Each message names the cause and the fix."""

import sys
from collections.abc import Collection
from numbers import Integral
from typing import Any, Self

import networkx as nx

TOO_DEEP = (
    "a state is nested too deeply, or contains itself. Keep its history, such as a parent or a "
    "path, out of it: a search remembers that"
)


class Hint(str):
    """A part of a message that names options. It is Python's spelling, and holds the other.

    Being a `str`, it can also be a note on an exception.
    """

    command: str
    """The spelling on the command line."""

    def __new__(cls, python: str, command: str = "") -> Self:
        hint = super().__new__(cls, python)
        hint.command = command
        return hint


def option(name: str, value: str | int | None = None) -> Hint:
    """The hint for an option whose name is the same on the command line.

    >>> option("view", "layers"), option("view", "layers").command, option("max_states").command
    ("view='layers'", '--view layers', '--max-states')
    """
    flag = "--" + name.replace("_", "-")
    return Hint(name, flag) if value is None else Hint(f"{name}={value!r}", f"{flag} {value}")


LIMITS = Hint("max_states or max_depth", "--max-states or --max-depth")
Advice = tuple[str, ...]


class StateGraphError(Exception):
    """The base of every error that stategraph raises.

    Parameters
    ----------
    *parts
        The pieces of the message. Those that name options are kept apart, so that the command
        line can spell them its own way.

    Attributes
    ----------
    path
        If one of your functions failed during a run, the `Solution` that leads to the state that
        was being expanded or tested. Otherwise usually `None`.

    Examples
    --------
    >>> import stategraph as sg
    >>> try:
    ...     sg.load("missing.json")
    ... except sg.StateGraphError as error:
    ...     print(error)
    cannot read missing.json: No such file or directory
    """

    def __init__(self, *parts: str) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts
        self.path: Any = None  # a Solution, which a later module defines


class ModelError(StateGraphError):
    """The problem, or a question about it, is wrong.

    If one of your functions raised an exception, that is its ``__cause__``. If an option has a
    value that it cannot take, the error is also a `ValueError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.explore(sg.Problem(0, {"invert": lambda n: 1 / n}))
    Traceback (most recent call last):
    stategraph.errors.ModelError: rule 'invert' failed on the state 0: ZeroDivisionError: ...
    """


class LimitError(StateGraphError):
    """A limit on states, depth, time or memory left the answer unknown.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.reachable(sg.explore(sg.Problem(0, [lambda n: n + 1]), max_states=5))
    Traceback (most recent call last):
    stategraph.errors.LimitError: what the start leads to cannot be known: ...
    """


class FormatError(StateGraphError):
    """A file cannot be read or written.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.load("missing.json")
    Traceback (most recent call last):
    stategraph.errors.FormatError: cannot read missing.json: No such file or directory
    """


class RenderError(StateGraphError):
    """A picture cannot be made.

    If an option has a value that it cannot take, the error is also a `ValueError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.draw(42)
    Traceback (most recent call last):
    stategraph.errors.RenderError: draw takes a problem, a graph, ...
    """


class ReadOnlyError(StateGraphError, nx.NetworkXError):  # type: ignore[misc]
    """A compact graph was written to. It is also a `networkx.NetworkXError`.

    Examples
    --------
    >>> import stategraph as sg
    >>> sg.explore(sg.Problem(0, [lambda n: 1 - n]), compact=True).remove_node(1)
    Traceback (most recent call last):
    stategraph.errors.ReadOnlyError: a compact graph is read-only; ...
    """


class OptionError(ModelError, ValueError):
    """An option has a value that it cannot take."""


class RenderOptionError(RenderError, ValueError):
    """An option of a picture has a value that it cannot take."""


def check_limit(name: str, value: object, least: int) -> int:
    """A limit as an `int`, which for `None` is one that is never reached."""
    if value is None:
        return sys.maxsize
    if isinstance(value, float) and value.is_integer():  # people write 1e6
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return min(int(value), sys.maxsize)


def check_choice(
    name: str, value: object, choices: Collection[str], error: type[StateGraphError] = OptionError
) -> None:
    """Raise `error` unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise error(f"{name} must be one of {', '.join(choices)}, not {value!r}")
