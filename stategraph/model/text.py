"""States as text, the same whatever ``PYTHONHASHSEED`` is."""

import dataclasses
import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.equality import attributes, named_parts
from stategraph.model.freezing import Record, State, T, class_of, is_dataclass_instance

_ADDRESS = re.compile(r"(?: at 0x[0-9a-fA-F]{8,}|@\d{9,})(?=[^<]*>)")


def literal(state: State, _within: tuple[int, ...] = ()) -> str:
    """Like `repr`, but with sets in a fixed order and without memory addresses.

    >>> literal((frozenset("ba"), "1", 1, len))
    "({'a', 'b'}, '1', 1, len)"
    """
    kind = type(state)
    if kind is int or kind is str:  # Decimal has no limit on digits
        return repr(state) if kind is str or state.bit_length() < 2000 else str(Decimal(state))
    if isinstance(state, Enum):
        return f"{kind.__name__}.{state.name}"
    if isinstance(state, (np.ndarray, np.generic)):
        return literal(state.tolist())
    text = partial(literal, _within=_within) if _within else literal
    if isinstance(state, (set, frozenset)):
        return "{" + ", ".join(map(text, in_fixed_order(state))) + "}"
    if isinstance(state, dict):
        return "{" + ", ".join(f"{text(k)}: {text(v)}" for k, v in state.items()) + "}"
    if kind is list:
        return "[" + ", ".join(map(text, state)) + "]"
    if kind is tuple:
        return "(" + ", ".join(map(text, state)) + ("," if len(state) == 1 else "") + ")"
    if kind in (FunctionType, BuiltinFunctionType, MethodType):
        return str(state.__name__)
    if kind is partial:
        return f"partial({text(state.func)})"
    fields = shown_parts(state)
    if fields is None:
        return _own_text(repr, state)
    if id(state) in _within:
        return "..."
    parts = (f"{name}={literal(part, (*_within, id(state)))}" for name, part in fields.items())
    return f"{class_of(state).__name__}({', '.join(parts)})"


def shown_parts(state: State) -> Mapping[str, State] | None:
    """The fields of an object whose `repr` its author did not write."""
    written: object = type(state).__repr__
    if written is object.__repr__:  # the callables that a library binds to it are not its data
        held = attributes(state).items()
        return {name: part for name, part in held if not isinstance(part, (partial, MethodType))}
    if isinstance(state, Record):
        return state._values
    if is_dataclass_instance(state) and hasattr(written, "__wrapped__"):
        return {f.name: getattr(state, f.name) for f in dataclasses.fields(state) if f.repr}
    if hasattr(state, "_fields") and getattr(written, "__module__", "") == "collections":
        return named_parts(state)
    return None


def describe(state: State) -> str:
    """A state as people would write it: like `literal`, but strings and enums are bare."""
    if isinstance(state, Enum):
        return str(state.name)
    if isinstance(state, str):
        return state or "''"
    written: object = type(state).__str__
    if written is object.__str__ or isinstance(state, np.ndarray):
        return literal(state)
    return _own_text(str, state)


def _own_text(convert: Callable[[object], str], state: State) -> str:
    try:
        text = convert(state)
    except Exception as error:
        what = f"{type(state).__name__}.__{convert.__name__}__"
        raise ModelError(f"{what} failed: {type(error).__name__}: {error}") from error
    return _ADDRESS.sub("", text) if ">" in text else text


def brief(state: State) -> str:
    """A state, short enough for a message."""
    try:
        text = literal(state)
    except (RecursionError, ModelError):
        return f"an unprintable {type(state).__name__}"
    return text if len(text) <= 200 else text[:197] + "..."


def one_line(text: str) -> str:
    """Text for a cell of a table: its lines parted by slashes, and control characters spelt out."""
    text = " / ".join(line.strip() for line in text.splitlines())
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(letter: str) -> str:
    return letter if letter.isprintable() else ascii(letter)[1:-1]


def in_fixed_order(items: Iterable[T]) -> Iterable[T]:
    """The items as they come, or sorted if they are a set, whose order varies between runs."""
    if not isinstance(items, (set, frozenset)):
        return items
    return sorted(items, key=lambda x: (0, x) if isinstance(x, (int, float)) else (1, literal(x)))


def nearest(wanted: State, known: Iterable[State]) -> str:
    """A hint such as ``"; did you mean 'Arad'?"``, or nothing if no name is near."""
    names = {describe(state).casefold(): state for state in islice(known, 100_000)}
    close = difflib.get_close_matches(describe(wanted).casefold(), names, n=3)
    return f"; did you mean {' or '.join(brief(names[name]) for name in close)}?" if close else ""


def counted(number: int, noun: str) -> str:
    """``counted(1, "move")`` is "1 move", and ``counted(1000, "move")`` is "1,000 moves"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
