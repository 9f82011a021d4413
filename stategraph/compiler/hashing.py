"""Whether the user's own hash tells apart states that are equal, as ``hash(str(board))`` may.

Python then takes them for two, where the cells of a key would make them one. So the hash is tried
on *lookalikes*: equal states that differ in the order of sets and dicts, or in the text of numbers.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stategraph.compiler.forms import Constant, Fixed, Form, Leaf, Link
from stategraph.compiler.lineage import names_of
from stategraph.compiler.recording.values import WORDS, Char
from stategraph.model.equality import assemble, equality, named_parts
from stategraph.model.freezing import State, freeze

_TRIED = 16  # states of the sample, and as many of the latest


class _Number(int):
    """It stands for `True` or ``1.0`` beside ``1``."""

    def __repr__(self) -> str:
        return f"{self:d}."


class _Reversed(frozenset[object]):
    def __iter__(self) -> Iterator[object]:
        return reversed(list(super().__iter__()))


class _Lookalikes:
    """They differ only in ways that two states of this form can."""

    def __init__(self, form: Form, *, ambiguous: bool) -> None:
        parts = list(form.walk())
        kinds = {part.kind for part in parts if type(part) is Leaf}
        self._of_numbers = ambiguous and not kinds <= {*WORDS, str, Char}
        self._of_dicts = any(issubclass(p.cls, dict) and type(p) is not Fixed for p in parts)
        self._objects = {p.cls for p in parts if type(p) is Fixed and p.names}
        self._objects |= {p.cls for p in parts if hasattr(p.cls, "_fields")}
        self._without_cells = names_of(form, Link, Constant)

    def of(self, value: State, is_second: bool) -> State:
        """One of a pair."""
        cls = type(value)
        if cls is int and self._of_numbers and is_second:
            return _Number(value)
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
    lookalikes = _Lookalikes(form, ambiguous=ambiguous)
    for state in [*states[:: len(states) // _TRIED + 1], *states[-_TRIED:]]:
        with suppress(Exception):  # as from a method that only a mutable set has
            if hash(freeze(lookalikes.of(state, False))) != hash(
                freeze(lookalikes.of(state, True))
            ):
                return True
    return False
