"""What every form can do, and what happens when a value does not fit."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

import numpy as np

from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Value
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.introspection import class_of
from stategraph.model.equality import equality
from stategraph.model.freezing import FrozenDict, Record, State, fields_of
from stategraph.model.parts import parts

Columns = Iterator[list[int]]
"""For each cell, its number in each of some states. That leaves the loops over states to C."""

_LITERALS = int, bool, float, Fraction, str, bytes, range, type(None)


class FormMismatch(Exception):
    """A value does not fit the form at this path."""

    def __init__(self, form: "Form", value: str) -> None:
        self._path = form.path
        self._value = value

    def refusal(self) -> Refusal:
        return Refusal(
            f"{self._path} is {self._value} in a way that cannot be packed",
            "Give it one type and one shape in all states",
        )


def is_literal(frozen: object) -> bool:
    """Whether it is equal only to values of its own shape. If it fits no form, it is then no state.

    That is not so of a `Decimal`, or of an object that may hold more than its ``__eq__`` compares.

    >>> is_literal((1, "a", frozenset([None]), iter(""))), is_literal((1, 2j))
    (True, False)
    """
    cls = type(frozen)
    if cls in _LITERALS or isinstance(frozen, (Enum, np.integer, np.floating, np.bool_)):
        return True
    if cls not in (Record, FrozenDict, frozenset) and equality(cls).by not in ("fields", "items"):
        return equality(cls).by == "identity"
    inside = parts(frozen, fields_of)
    return inside.kind != "leaf" and all(map(is_literal, inside.with_keys()))


@dataclass(eq=False)
class Form(ABC):
    """The layout of one part of a state. `load` and `store` record code, and `build` does not."""

    path: str
    """As a user would write it, such as ``state.boxes[0]``."""
    cls: type

    @abstractmethod
    def cells(self) -> list[tuple[str, type]]:
        """The path and the kind of each cell."""

    @abstractmethod
    def load(self, r: Recorder, cells: Iterator[Value]) -> Value:
        """The value that the next cells hold, for the interpreter."""

    @abstractmethod
    def store(self, r: Recorder, value: Value, as_key: bool) -> list[Value]:
        """The cells for a value, each a `Dyn` or a number. It may raise `FormMismatch`."""

    @abstractmethod
    def build(self, codes: Codes, columns: Columns, count: int) -> Iterable[State]:
        """The real objects that the next columns hold, for `count` states."""

    def walk(self) -> Iterator["Form"]:
        """This form and all those inside it, in preorder."""
        yield self

    def mismatch(self, r: Recorder, value: Value) -> FormMismatch:
        return FormMismatch(self, f"a {class_of(r, value).__name__}")
