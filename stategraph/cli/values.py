"""What the text of ``--set``, ``--start`` and ``--goal`` means in Python."""

import ast
import re
import warnings
from contextlib import suppress
from enum import Enum

from stategraph.errors import ModelError
from stategraph.model.any_of import any_of
from stategraph.model.freezing import State
from stategraph.model.text import brief, nearest
from stategraph.space.shape import OtherShape, Shape


def typed_value(text: str) -> State:
    """What a Python literal means; any other text as it is, ``007`` and ``1_0`` too."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    keeps_its_digits = type(value) is not int or str(value) == text.strip()
    return value if keeps_its_digits and value is not ... else text


def typed_argument(text: str, default: object) -> object:
    """What was typed for a parameter. If its default is a tuple or a list, commas part items.

    >>> [typed_argument(text, (0, 0)) for text in ("a, 2", "a", "(a,b),(c,d)", "'a,b'")]
    [('a', 2), ('a',), (('a', 'b'), ('c', 'd')), 'a,b']
    """
    value = typed_value(text)
    is_unmarked = value == text or type(value) in (int, float)
    if not (isinstance(default, tuple | list) and is_unmarked):
        return value
    items = _items(text.strip())
    return list(items) if isinstance(default, list) else items


def _items(text: str) -> tuple[object, ...]:
    parts = [""]
    depth = 0
    for piece in re.findall(r"""\B'[^']*'|"[^"]*"|.""", text, re.DOTALL):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    items = list(map(_item, parts if parts[-1].strip() else parts[:-1]))
    if len(parts) == 1 and items and isinstance(items[0], tuple):  # brackets around the whole
        return items[0]
    return tuple(items)


def _item(text: str) -> object:
    text = text.strip()
    value = typed_value(text)
    return _items(text[1:-1]) if value == text and text[:1] + text[-1:] in ("()", "[]") else value


def typed_state(start: State, text: str, end: str) -> State:
    """What was typed, in the type of the problem's start."""
    value = typed_value(text)
    if isinstance(start, str):
        return value if isinstance(value, str) else text
    if isinstance(start, frozenset | set) and isinstance(value, set | list | tuple):
        return type(start)(value)
    with suppress(OtherShape, KeyError):
        shape = Shape.of(start)
        if isinstance(value, dict) or (shape.kind is None and not isinstance(start, Enum)):
            return value
        if not isinstance(value, tuple | list):  # such as AAB, 0,L or 1203
            value = list(map(typed_value, re.split(r"[\s,]+", text.strip())))
            value = list(map(typed_value, text)) if len(value) < shape.size else value
        cells = Shape.of(value).cells(value)
        if len(cells) == shape.size:
            return shape.build(list(map(_cell_like, shape.cells(start), cells)))
        if type(start) in (tuple, list):
            return type(start)(value)
    raise ModelError(f"--{end} {text} does not look like a state; the start is {brief(start)}")


def typed_markings(start: dict[str, int], texts: tuple[str, ...], end: str) -> State:
    """Markings of a Petri net, typed as they print. A place that is left out is empty.

    >>> typed_markings({"a": 1, "b": 0, "c": 0}, ("b, c=2",), "goal")
    {'a': 0, 'b': 1, 'c': 2}
    """
    markings = [dict.fromkeys(start, 0) for _ in texts]
    for marking, text in zip(markings, texts, strict=True):
        for entry in filter(None, map(str.strip, text.split(","))):
            counted = None if entry in start else re.fullmatch(r"(.*?)\s*[=×]\s*([0-9]+)", entry)
            place = counted[1] if counted else entry
            if place not in start:
                hint = nearest(place, start) or "; write a marking as p,q=2"
                raise ModelError(f"--{end} names {place!r}, which is no place{hint}")
            marking[place] += int(counted[2]) if counted else 1
    return any_of(markings)


def _cell_like(known: State, typed: State) -> State:
    if isinstance(known, Enum):
        return type(known)[typed]
    return type(known)(typed) if type(known) in (str, bool) and type(typed) is int else typed
