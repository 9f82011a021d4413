"""What a value is: its class, and the special methods that the user wrote for it."""

from types import GeneratorType
from typing import Any

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    Char,
    Cursor,
    Dyn,
    Foreign,
    Frame,
    Seq,
    Text,
    Value,
    Virtual,
    Wide,
    make_sequence,
)

_BUILTINS = WORDS | {float, str, tuple, list, set, frozenset, dict, range}
"""The commonest classes, which can have no method of the user's."""


def class_of(r: Recorder, value: Value) -> type:
    """``type(value)``. The path branches on it, if it varies."""
    if type(value) is not Dyn:
        return value.cls if isinstance(value, Virtual) else type(value)
    if value.kind is object or value.kind is Foreign:
        return r.specialize(r.pure(type, value), stable=True)  # type: ignore[no-any-return]
    return str if value.kind is Char else value.kind


def narrow(r: Recorder, value: Value) -> Value:
    """The value, in a register of its own type if its type varies."""
    value = r.fold(value)
    return r.pure(purity.same, value) if type(value) is Dyn and value.kind is object else value


def characters(r: Recorder, text: Value) -> list[Value]:
    """Those of a string. The path branches on the length of each piece that is interned."""
    text = r.fold(text)
    if isinstance(text, Virtual):
        return [char for piece in text.items for char in characters(r, piece)]
    if type(text) is not Dyn:
        return list(text)
    if text.kind is Char:
        return [text]
    size = r.specialize(r.pure(len, text, result=int), stable=True)
    return [r.pure(purity.get_char, text, place, result=Char) for place in range(size)]


def by_characters(r: Recorder, value: Value) -> Value:
    """A `Text` with a value for each character. Anything else stays as it is."""
    return make_sequence(str, characters(r, value)) if type(value) is Text else value


def user_method(r: Recorder, value: Value, name: str) -> Value:
    """The special method of this name, if the user wrote one for the value's class."""
    if type(value) is Dyn and value.kind is object:
        return None
    cls = class_of(r, value)
    return None if cls in _BUILTINS else purity.user_defined(cls, name)


def make_static(r: Recorder, value: Value) -> Any:
    """Branch on all that varies in a number, a tuple or a slice, and return it as it is now."""
    if type(value) in (Seq, Text):
        return make_sequence(value.cls, [make_static(r, item) for item in value.items])
    if type(value) is Wide:
        return value.build(list(map(r.specialize, value.items)))
    return r.specialize(value)


def is_iterator(value: Value) -> bool:
    return type(value) is Cursor or (type(value) is Frame and value.cls is GeneratorType)


def has_user_iteration(r: Recorder, value: Value) -> bool:
    """Whether going through a value runs the user's ``__iter__`` or ``__getitem__``."""
    return bool(user_method(r, value, "__iter__") or user_method(r, value, "__getitem__"))
