"""The reason why Python must run the rules."""

from pathlib import Path
from types import CodeType
from typing import NamedTuple

from stategraph.errors import ModelError, option


class Place(NamedTuple):
    """One of the problem's functions, and a line that it reaches."""

    what: str
    file: str = ""
    line: int | None = None

    def at(self, code: CodeType, line: int | None = None) -> "Place":
        return Place(self.what, Path(code.co_filename).name, line or code.co_firstlineno)


class Refusal(Exception):
    def __init__(self, place: Place, reason: str) -> None:
        line = f" ({place.file}, line {place.line})" if place.file else ""
        super().__init__(f"{place.what} cannot be compiled: {reason}{line}")

    def as_error(self) -> ModelError:
        """What the user is told, having asked for the compiled engine."""
        return ModelError(f"{self}. With ", option("engine", "auto"), " it runs in Python")
