"""States as text, the same whatever ``PYTHONHASHSEED`` is."""

import dataclasses
import difflib
from collections.abc import Callable, Iterable
from decimal import Decimal
from enum import Enum
from itertools import islice
from typing import Any

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.freezing import Record, State, fields_of, is_dataclass_instance


def literal(state: State) -> str:
    """Like `repr`, but with sets in a fixed order and without memory addresses.

    >>> literal((frozenset("ba"), "1", 1))
    "({'a', 'b'}, '1', 1)"
    """
    kind = type(state)
    if kind is int or kind is str:  # Decimal has no limit on digits
        return repr(state) if kind is str or state.bit_length() < 2000 else str(Decimal(state))
    if isinstance(state, Enum):
        return f"{kind.__name__}.{state.name}"
    if isinstance(state, (np.ndarray, np.generic)):
        return literal(state.tolist())
    if isinstance(state, (set, frozenset)):
        return "{" + ", ".join(map(literal, in_fixed_order(state))) + "}"
    if isinstance(state, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in state.items()) + "}"
    if kind is list:
        return "[" + ", ".join(map(literal, state)) + "]"
    if kind is tuple:
        return "(" + ", ".join(map(literal, state)) + ("," if len(state) == 1 else "") + ")"
    fields = _named_parts(state)
    if fields is None:
        return _own_text(repr, state)
    name = (state._class if kind is Record else kind).__name__
    return f"{name}({', '.join(f'{field}={literal(part)}' for field, part in fields.items())})"


def _named_parts(state: State) -> dict[str, Any] | None:
    """The fields of an object whose `repr` its author did not write."""
    written: Any = type(state).__repr__
    if written is object.__repr__:
        return getattr(state, "__dict__", {})
    if isinstance(state, Record):
        return fields_of(state)
    if is_dataclass_instance(state) and hasattr(written, "__wrapped__"):
        return {f.name: getattr(state, f.name) for f in dataclasses.fields(state) if f.repr}
    if hasattr(state, "_fields") and getattr(written, "__module__", "") == "collections":
        return dict(zip(state._fields, state, strict=True))
    return None


def describe(state: State) -> str:
    """A state as people would write it: like `literal`, but strings and enums are bare."""
    if isinstance(state, Enum):
        return str(state.name)
    if isinstance(state, str):
        return state or "''"
    written: Any = type(state).__str__
    if written is object.__str__ or isinstance(state, np.ndarray):
        return literal(state)
    return _own_text(str, state)


def _own_text(convert: Callable[[Any], str], state: State) -> str:
    try:
        return convert(state)
    except Exception as error:
        what = f"{type(state).__name__}.__{convert.__name__}__"
        raise ModelError(f"{what} failed: {type(error).__name__}: {error}") from error


def brief(state: State) -> str:
    """A state, short enough for a message."""
    try:
        text = literal(state)
    except (RecursionError, ModelError):
        return f"an unprintable {type(state).__name__}"
    return text if len(text) <= 200 else text[:197] + "..."


def in_fixed_order(items: Iterable[Any]) -> Iterable[Any]:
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
