"""The reasons why Python must run the rules."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from stategraph.dependencies import is_known_python
from stategraph.errors import StateGraphError


class Place(NamedTuple):
    """Whom a message blames: one of the problem's functions, and a line that it reaches."""

    what: str = "the problem"
    code: CodeType | None = None
    line: int | None = None

    @property
    def where(self) -> str:
        return f"{Path(self.code.co_filename).name}, line {self.line}" if self.code else ""


class Refusal(Exception):
    """The rules cannot be compiled, so Python must run them.

    `rewrite` says what would compile. A `lasting` cause lies in the installation, not in the model.
    """

    def __init__(self, reason: str, rewrite: str = "", *, lasting: bool = False) -> None:
        self.reason = reason
        self.rewrite = rewrite
        self.lasting = lasting
        self.place: Place | None = None

    def at(self, place: Place) -> "Refusal":
        """Name the place, unless that has been done."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        place = self.place or Place()
        where = f" ({place.where})" if place.code else ""
        rewrite = f". {self.rewrite}" if self.rewrite else ""
        return f"{place.what} cannot be compiled: {self.reason}{where}{rewrite}"


class SuspectedError(Refusal):
    """The model seems to fail on the state at hand. It is for Python to find that, and say so."""


class Rebuild(Exception):
    """The program rests on something that has proved untrue, so a new one must be recorded.

    What was learnt is kept in the `Codes`, or else it is a state or a key for the sample.
    """

    def __init__(self, states: Sequence[object] = (), keys: Sequence[object] = ()) -> None:
        self.states = states
        self.keys = keys


class Unfinished(Rebuild):
    """A path has taken too long to record, for what the run has cost so far."""

    def __init__(self) -> None:
        super().__init__()
        self.refusal = Refusal(
            "it would be slower than Python, since one state takes so long a way through the code",
            "Work long loops out before exploring, as a table",
        )


_INTENDED = Refusal, Rebuild, StateGraphError, MemoryError
"""The exceptions that are no sign of a bug in the compiler."""


@contextmanager
def compiling(*expected: type[Exception]) -> Iterator[None]:
    """All use of the compiler is inside this, so that whatever goes wrong there costs only speed.

    It turns a failure into a `Refusal`. The caller's own `expected` exceptions pass through.
    """
    if not is_known_python():
        python = f"{sys.implementation.name} {'.'.join(map(str, sys.version_info[:2]))}"
        raise Refusal(f"the compiler does not know this release of Python, {python}", lasting=True)
    passing: tuple[type[Exception], ...] = *_INTENDED, *expected
    try:
        yield
    except passing:
        raise
    except ImportError as error:
        raise Refusal(f"the compiler cannot be loaded ({error})", lasting=True) from error
    except Exception as error:
        raise Refusal(f"the compiler has failed ({error!r})") from error


def unknown(what: str) -> Refusal:
    """For a function or a feature that the compiler cannot follow."""
    return Refusal(
        f"it uses {what}",
        "Work that out before exploring and look it up in a table, or write it in plain Python",
    )


def set_order() -> Refusal:
    """For a result that may depend on the order in which a set is iterated."""
    return Refusal(
        "the order of a set's members could show, and only Python knows that order",
        "Go through sorted(...) of the set, with no key",
    )


def outside(what: str) -> Refusal:
    """For a side effect on something outside the rule."""
    return Refusal(
        f"it changes {what}, which is not its own",
        "Change a copy, and keep in the state all that the moves depend on",
    )


def too_large() -> Refusal:
    return Refusal(
        "a whole number outgrows its numpy type, or 62 bits in arithmetic, or 480 as a bitboard",
        "Split it into a tuple of smaller numbers, or use a frozenset in place of its bits",
    )
