"""States as text, the same whatever ``PYTHONHASHSEED`` is."""

import dataclasses
import difflib
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from enum import Enum
from functools import partial
from itertools import chain, islice
from types import BuiltinFunctionType, FunctionType, MethodType
from weakref import WeakSet

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.equality import attributes, named_parts, parts_in_equality
from stategraph.model.freezing import (
    Record,
    State,
    T,
    class_of,
    fields_of,
    is_dataclass_instance,
    iterates_as_tuple,
)
from stategraph.model.parts import parts

_SHOWN_BY_REPR = {str, bool, float, type(None)}
_INTS = {int}
_STRINGS = {str}
_DEEPEST = 40  # objects within objects
_MOST_BITS = 2000  # under 640 digits, the lowest limit that `repr` can be given
_ADDRESS = re.compile(r"(?: at 0x[0-9a-fA-F]{8,}|@\d{9,})(?=[^<]*>)")

LINKED_CLASSES = WeakSet[type]()
"""Those whose objects have been found to form a large graph, which must not be written out."""


def literal(state: State, _within: tuple[int, ...] = ()) -> str:
    """Like `repr`, but with sets in a fixed order and without memory addresses.

    >>> literal((frozenset("ba"), "1", 1, len))
    "({'a', 'b'}, '1', 1, len)"
    """
    cls = type(state)
    if (cls is int and state.bit_length() < _MOST_BITS) or cls in _SHOWN_BY_REPR:
        return repr(state)
    text = partial(literal, _within=_within) if _within else literal
    if cls is list:
        return "[" + ", ".join(map(text, state)) + "]"
    if cls is tuple:
        if _are_shown_by_repr(state):
            return repr(state)
        return "(" + ", ".join(map(text, state)) + ("," if len(state) == 1 else "") + ")"
    if (cls is frozenset or cls is set) and _STRINGS.issuperset(map(type, state)):
        return "{" + ", ".join(sorted(map(repr, state))) + "}"
    if isinstance(state, dict):
        return "{" + ", ".join([f"{text(k)}: {text(v)}" for k, v in state.items()]) + "}"
    if isinstance(state, (set, frozenset)):
        return "{" + ", ".join(map(text, in_fixed_order(state))) + "}"
    kind, names, values = parts(state, shown_parts)
    if kind == "object":
        return _object_literal(state, dict(zip(names, values, strict=True)), _within)
    return _leaf_literal(state, _within)


def _object_literal(state: State, named: dict[str, State], within: tuple[int, ...]) -> str:
    """A line of parents is cut short: at once if ``==`` ignores it, and else where it is long."""
    if id(state) in within or len(within) > _DEEPEST:  # it may refer to itself
        return "..."
    if within and type(state) in LINKED_CLASSES:
        return "..."
    within = (*within, id(state))
    links = {name for name, value in named.items() if type(value) is type(state)}
    if links:
        links.difference_update(parts_in_equality(state) or links)
    fields = [f"{n}={'...' if n in links else literal(v, within)}" for n, v in named.items()]
    return f"{class_of(state).__name__}({', '.join(fields)})"


def _are_shown_by_repr(items: tuple[State, ...]) -> bool:
    kinds = set(map(type, items))
    if kinds == _INTS:
        return max(map(int.bit_length, items)) < _MOST_BITS
    return kinds <= _SHOWN_BY_REPR


def _leaf_literal(state: State, within: tuple[int, ...]) -> str:
    """For a leaf, or a container such as a deque, whose `repr` says more than its items."""
    cls = type(state)
    if cls is int:
        return str(Decimal(state))  # `repr` has a limit on digits
    if isinstance(state, Enum):
        return f"{cls.__name__}.{state.name}"
    if isinstance(state, (np.ndarray, np.generic)):
        return literal(state.tolist())
    if cls in (FunctionType, BuiltinFunctionType, MethodType):
        return str(state.__name__)
    if cls is partial:
        return f"partial({literal(state.func, within)})"
    return _own_text(repr, state)


def shown_parts(state: State) -> Mapping[str, State] | None:
    """The fields to print for an object; `None` if its author wrote its `repr`."""
    written: object = type(state).__repr__
    if written is object.__repr__:  # the callables that a library binds to it are not its data
        named = attributes(state).items()
        return {name: part for name, part in named if not isinstance(part, (partial, MethodType))}
    if isinstance(state, Record):
        return fields_of(state)
    # `dataclasses` wraps the `__repr__` that it generates, to guard against recursion.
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
    """What the state's own ``__repr__`` or ``__str__`` gives, less any memory address."""
    try:
        text = convert(state)
    except Exception as error:
        what = f"{type(state).__name__}.__{convert.__name__}__"
        raise ModelError(f"{what} failed: {type(error).__name__}: {error}") from error
    return without_addresses(text)


def without_addresses(text: str) -> str:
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
    if len(items) < 2:
        return list(items)
    try:
        return sorted(items, key=_quick_sort_key(items) or _sort_key)
    except ValueError:  # from a number that is too long for `repr`
        return sorted(items, key=_sort_key)


def _quick_sort_key(items: Collection[State]) -> Callable[[State], int | str] | None:
    """A builtin that sorts these items as `_sort_key` does, if there is one."""
    kinds = set(map(type, items))
    if kinds == _INTS:
        return int
    are_tuples = all(map(_is_written_as_literal, kinds))
    return repr if kinds == _STRINGS or (are_tuples and _hold_only_literals(items)) else None


def _hold_only_literals(tuples: Iterable[tuple[State, ...]]) -> bool:
    """Whether `repr` gives what `literal` does, for all that some tuples hold at any depth."""
    inside = list(chain.from_iterable(tuples))
    kinds = set(map(type, inside)) - _INTS - _SHOWN_BY_REPR
    if not kinds:
        return True
    inner = [part for part in inside if type(part) in kinds]
    return all(map(_is_written_as_literal, kinds)) and _hold_only_literals(inner)


def _is_written_as_literal(kind: type) -> bool:
    """Whether it is `tuple`, or a named tuple that has left its text and its iteration alone."""
    is_generated = getattr(kind.__repr__, "__module__", "") == "collections"
    return kind is tuple or (issubclass(kind, tuple) and is_generated and iterates_as_tuple(kind))


def _sort_key(item: State) -> tuple[int, float | str]:
    """Numbers come first, by value, and then all else by its text."""
    return (0, item) if isinstance(item, (int, float)) else (1, literal(item))


def nearest(wanted: State, known: Iterable[State]) -> str:
    """A hint such as ``"; did you mean 'Arad'?"``, or nothing if no name is near."""
    names = {describe(state).casefold(): state for state in islice(known, 100_000)}
    close = difflib.get_close_matches(describe(wanted).casefold(), names, n=3)
    choices = " or ".join(brief(names[name]) for name in close)
    return f"; did you mean {choices}?" if close else ""


def counted(number: int, noun: str) -> str:
    """``counted(1, "move")`` is "1 move", and ``counted(1000, "move")`` is "1,000 moves"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
