"""Whether the user's own hash tells apart states that are equal, as ``hash(str(board))`` may.

Python then takes them for two, where the cells of a key would make them one. So the hash is tried
on *lookalikes*: equal states that differ in the order of sets and dicts, or in the text of numbers.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from types import NoneType

from stategraph.compiler.forms import Constant, Either, Fixed, Form, Leaf, Link
from stategraph.compiler.lineage import names_of
from stategraph.compiler.recording.values import WORDS, Char
from stategraph.model.equality import assemble, equality, named_parts
from stategraph.model.freezing import State, freeze

_TRIED = 16  # states of the sample, and as many of the latest


class _Number(int):
    """It stands for `True` or ``1.0`` beside ``1``."""

    def __repr__(self) -> str:
        return f"{self:d}."


class _Real(float):
    """It stands for ``1`` beside ``1.0``, or for ``-0.0`` beside ``0.0``."""

    def __repr__(self) -> str:
        return f"+{float(self)}"


_REWRITTEN = {int: _Number, bool: _Number, float: _Real}


class _Reversed(frozenset[object]):
    def __iter__(self) -> Iterator[object]:
        return reversed(list(super().__iter__()))


class _Lookalikes:
    """They differ only in ways that two states of this form can.

    A cell of any type may have yet to hold a number. So one takes the place of what is `replaced`.
    """

    def __init__(self, form: Form, replaced: tuple[type, ...], *, ambiguous: bool) -> None:
        parts = list(form.walk())
        kinds = {part.kind for part in parts if type(part) is Leaf}
        self._of_numbers = ambiguous and not kinds <= {*WORDS, str, Char}
        # A union keeps 1 and 1.0 in cells of their own, with no codes to be ambiguous.
        unions = [{option.cls for option in p.options} for p in parts if type(p) is Either]
        self._of_numbers |= any(classes >= {int, float} for classes in unions)
        self._replaced = replaced if ambiguous and object in kinds else ()
        self._of_dicts = any(issubclass(p.cls, dict) and type(p) is not Fixed for p in parts)
        self._objects = {p.cls for p in parts if type(p) is Fixed and p.names}
        self._objects |= {p.cls for p in parts if hasattr(p.cls, "_fields")}
        self._without_cells = names_of(form, Link, Constant)

    def of(self, value: State, is_second: bool) -> State:
        """One of a pair."""
        if isinstance(value, self._replaced):
            value = 1
        cls = type(value)
        if cls in _REWRITTEN and self._of_numbers and is_second:
            return _REWRITTEN[cls](value)
        if cls in (set, frozenset):
            members = value if len(value) > 1 else range(2)  # or it would have only one order
            return _Reversed(members) if is_second else frozenset(members)
        if cls in (tuple, list, deque):
            return cls(self.of(item, is_second) for item in value)
        if cls is dict:
            keys = reversed(value) if self._of_dicts and is_second else value
            return {key: self.of(value[key], is_second) for key in keys}
        if cls not in self._objects or issubclass(cls, dict):
            return value
        parts = named_parts(value)
        for name in parts.keys() - self._without_cells:
            parts[name] = self.of(parts[name], is_second)
        return assemble(cls, parts)


def hash_sees_more(form: Form, states: Sequence[State], *, ambiguous: bool) -> bool:
    """Whether it does for one of these. The codes may be `ambiguous`, as in `Codes`."""
    if not any(equality(part.cls).hash == "own" for part in form.walk()):
        return False
    tried = [*states[:: len(states) // _TRIED + 1], *states[-_TRIED:]]
    for replaced in [(), (NoneType, str, Enum)] if ambiguous else [()]:
        lookalikes = _Lookalikes(form, replaced, ambiguous=ambiguous)
        for state in tried:
            with suppress(Exception):  # as from a method that only a mutable set has
                first = freeze(lookalikes.of(state, False))
                second = freeze(lookalikes.of(state, True))
                if hash(first) != hash(second):
                    return True
    return False
