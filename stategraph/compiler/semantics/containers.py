"""Reading and changing sequences and dicts."""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stategraph.compiler.recording import piles, purity
from stategraph.compiler.recording.codes import no_member
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Boxed,
    Char,
    Dict,
    Dyn,
    Foreign,
    List,
    Node,
    Pile,
    Raised,
    Seq,
    Value,
    View,
    contents,
    is_constant,
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import outside, unknown
from stategraph.compiler.semantics import arrays
from stategraph.compiler.semantics.basics import (
    arithmetic,
    as_bool,
    below,
    cast,
    class_of,
    every,
    holds,
    items,
    length,
    narrow,
    negate,
    own_method,
    pick,
    plus,
    static,
    unbox,
)
from stategraph.compiler.semantics.comparing import first_of, is_spread, matches

_FEW = 4  # parts of a string that one look into the memo may join


def whole(r: Recorder, index: Value) -> Value:
    """An index as an `int`."""
    index = narrow(r, index)
    return (
        cast(r, index, int)
        if is_word(index) and r.kind(index) is not np.bool_
        else r.pure(operator.index, index)
    )


def _inside(r: Recorder, index: Value, size: Value) -> Value:
    """The place that an index means, counted from the front."""
    index = whole(r, index)
    if holds(r, below(r, index, 0), expected=True):
        index = plus(r, index, size)
    if not holds(r, every(r, [negate(r, below(r, index, 0)), below(r, index, size)]), True):
        raise Raised(IndexError)
    return index


def _is_slice(index: Value) -> bool:
    return type(index) is slice or (type(index) is Seq and index.cls is slice)


def get_item(r: Recorder, held: Value, index: Value) -> Value:
    held = r.fold(held)
    kind = type(held)
    if type(index) is int and (kind is List or (kind is Seq and held.cls in (tuple, str))):
        if not -len(held.items) <= index < len(held.items):
            raise Raised(IndexError)
        return held.items[index]
    if method := own_method(r, held, "__getitem__"):
        return r.invoke(method, held, index)
    if kind is Array or (kind is np.ndarray and type(index) in (Array, List)):
        return arrays.get_item(r, arrays.as_array(r, held), index)
    if kind is Dict:
        return _value_for(r, held, index)
    if kind in (Seq, List, Pile) and held.cls is not slice:
        return _from_sequence(r, held, index)
    if kind is str and is_word(index) and not is_static(index := r.fold(index)):
        return r.pure(purity.get_char, held, _inside(r, index, len(held)), result=Char)
    return r.pure(purity.get_item, held, index)


def _from_sequence(r: Recorder, held: Node, index: Value) -> Value:
    if not _is_slice(index):
        return item_at(r, held, _inside(r, index, length(r, held)))
    if held.cls in (deque, range):
        return r.pure(purity.get_item, held, index)
    unbox(r, held)
    cls = tuple if issubclass(held.cls, tuple) else held.cls
    return make(cls, checked(operator.getitem, held.items, static(r, index)))


def item_at(r: Recorder, held: Value, place: Value) -> Value:
    """The item that iterating would give at a place, which is within `held`."""
    kind = type(held)
    if kind is Pile:
        return piles.item_at(r, held, place)
    if kind is Seq and held.cls is range:
        return plus(r, held.items[0], arithmetic(r, operator.mul, place, held.items[2]))
    if kind is Seq or kind is List:
        return pick(r, place, held.items)
    if kind is View and type(table := held.items[0]) is Dict:
        if held.tag == "keys":
            return item_at(r, table.items[0], place)
        value = pick(r, place, table.items[1:])
        return (
            value
            if held.tag == "values"
            else make(tuple, [item_at(r, table.items[0], place), value])
        )
    if kind is View:
        return r.pure(_nth, held, place)
    if kind is Dyn and held.kind in (str, Char):
        return r.pure(purity.get_char, held, place, result=Char)
    return (
        held[place]
        if kind in (tuple, list, str, range) and type(place) is int
        else get_item(r, held, place)
    )


@purity.calling()
def _nth(view: Sequence[object], place: int) -> object:
    return tuple(view)[place]


def checked(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any:
    """A call that moves our own items about, and does not look at them."""
    try:
        return function(*arguments, **keywords)
    except (IndexError, ValueError, TypeError) as error:
        raise Raised(type(error)) from None


def place_of(r: Recorder, table: Dict, key: Value) -> Value:
    """That of a key among a dict's keys, or -1."""
    keys = table.items[0]
    if not is_constant(key):
        raise no_member(key.cls)
    if type(keys) is Seq or is_spread(key):
        return first_of(r, matches(r, items(r, keys), key))
    return r.pure(_place_of, keys, key, result=int)


@purity.calling()
def _place_of(keys: tuple[object, ...], key: object) -> int:
    return keys.index(key) if key in set(keys) else -1


def _lacks(r: Recorder, place: Value) -> bool:
    return holds(r, below(r, place, 0), expected=True)


def _value_for(r: Recorder, table: Dict, key: Value) -> Value:
    if not _lacks(r, place := place_of(r, table, key)):
        return pick(r, place, table.items[1:])
    if table.cls is Counter:
        return 0
    if table.cls is not defaultdict or table.tag is None:
        raise Raised(KeyError)
    set_item(r, table, key, value := r.invoke(table.tag))
    return value


def insert(r: Recorder, table: Dict, key: Value, value: Value) -> None:
    """What a display or a comprehension does, and assignment once it may."""
    place = r.pin(place_of(r, table, key))
    if place >= 0:
        table.items[1 + place] = value
    else:
        table.items[0] = make(tuple, [*items(r, table.items[0]), key])
        table.items.append(value)


def merge(r: Recorder, table: Dict, more: Value) -> None:
    """``{**table, **more}``, in a table that is being built."""
    if not issubclass(class_of(r, more), dict) or purity.class_traits(class_of(r, more)):
        raise unknown(f"** on a {class_of(r, more).__name__}")
    if len(table.items) == 1 and type(more) in (Dict, Boxed):
        table.become(copy_of(r, more))
        table.tag = None
        return unbox(r, table)
    keys = items(r, more)
    values = more.items[1:] if type(more) is Dict else [get_item(r, more, key) for key in keys]
    for key, value in zip(keys, values, strict=True):
        insert(r, table, key, value)
    return None


def set_item(r: Recorder, held: Value, index: Value, value: Value) -> None:
    if method := own_method(r, held, "__setitem__"):
        r.invoke(method, held, index, value)
    elif type(held) is Array:
        arrays.set_item(r, held, index, value)
    else:
        change(r, held, "__setitem__", index, value)


def change(r: Recorder, held: Value, name: str, *arguments: Value) -> Value:
    """Call a method that changes a list, a deque or a dict."""
    if not isinstance(held, Node):
        raise outside(f"a {class_of(r, held).__name__}")
    if not hasattr(held.cls, name):
        raise Raised(TypeError)
    r.writing(held)
    iterates = name == "extendleft" or (name == "__setitem__" and _is_slice(arguments[0]))
    if (
        type(held) is Boxed
        and not iterates
        and all(_fits_a_box(r, argument) for argument in arguments)
    ):
        method = getattr(held.cls, name)
        result = r.pure(_result_of, held, method, *arguments)
        held.items = [r.pure(_contents_after, held, method, *arguments, result=tuple)]
        return result
    if type(held) is Pile and name == "append":
        return piles.append(r, held, *arguments)
    if type(held) is Pile and (name, *arguments) in (("pop",), ("popleft",), ("pop", 0)):
        return _pop_from_pile(r, held, last=(name, *arguments) == ("pop",))
    unbox(r, held)
    if type(held) is Dict:
        return _change_dict(r, held, name, *arguments)
    if type(held) is not List:
        return r.pure(purity.same, held)  # which refuses it by name
    return _change_list(r, held, name, *arguments)


def _fits_a_box(r: Recorder, value: Value) -> bool:
    if isinstance(value, Node):
        return is_constant(value) and not is_spread(value)
    return r.kind(value) is not Foreign or type(value) is slice


@purity.calling("__index__")
def _result_of(copy: object, method: Callable[..., object], *arguments: object) -> object:
    return method(copy, *arguments)


@purity.calling("__index__")
def _contents_after(copy: list[object], method: Callable[..., object], *more: object) -> object:
    method(copy, *more)
    return contents(copy)


def _pop_from_pile(r: Recorder, pile: Pile, *, last: bool) -> Value:
    size = length(r, pile)
    if not holds(r, size, expected=True):
        raise Raised(IndexError)
    item = piles.item_at(r, pile, plus(r, size, -1) if last else 0)
    pile.items[last] = plus(r, pile.items[last], -1 if last else 1)
    return item


def _change_list(r: Recorder, held: List, name: str, *arguments: Value) -> Value:
    given = list(arguments)
    if name == "remove":
        name, given = "__delitem__", [r.pin(first_of(r, matches(r, held.items, *given)))]
        if given[0] < 0:
            raise Raised(ValueError)
    elif name == "extendleft" or (name == "__setitem__" and _is_slice(given[0])):
        given[-1] = items(r, given[-1])
    if given and name not in ("append", "appendleft", "extendleft"):
        given[0] = static(r, given[0])
    changed = held.cls(held.items)
    result = checked(getattr(changed, name), *given)
    held.items = list(changed)
    return result


def _change_dict(r: Recorder, table: Dict, name: str, *arguments: Value) -> Value:
    if name == "__setitem__":
        return insert(r, table, *arguments)
    if name not in ("__delitem__", "pop"):
        raise unknown(f"the method {name} of a {table.cls.__name__}")
    place = r.pin(place_of(r, table, arguments[0]))
    if place < 0:
        if len(arguments) == 1 and (name, table.cls) != ("__delitem__", Counter):
            raise Raised(KeyError)
        return arguments[-1]
    keys = items(r, table.items[0])
    table.items[0] = make(tuple, keys[:place] + keys[place + 1 :])
    return table.items.pop(1 + place)


def get(r: Recorder, table: Value, key: Value, default: Value = None) -> Value:
    """A dict's `get`."""
    if type(table) is Dict:
        place = place_of(r, table, key)
        return default if holds(r, below(r, place, 0)) else pick(r, place, table.items[1:])
    if not isinstance(default, Node):
        return r.pure(dict.get, table, key, default)
    found = holds(r, as_bool(r, r.pure(operator.contains, table, key)))
    return get_item(r, table, key) if found else default


def copy_of(r: Recorder, held: Node) -> Node:
    """A shallow copy of a list, a deque or a dict."""
    if type(held) is Pile:
        unbox(r, held)
    return type(held)(held.cls, held.items[:], held.tag if type(held) is Dict else None)


def join(r: Recorder, separator: Value, parts: Value) -> Value:
    """A string's `join`, and ``+``. Strings are taken apart only beside ones that are already."""
    held = [narrow(r, part) for part in items(r, parts)]
    if not all(issubclass(class_of(r, part), str) for part in held):
        raise Raised(TypeError)
    held = [piece for part in held for piece in (separator, part) if piece != ""]
    held = held[separator != "" :]
    coded = [part for part in held if type(part) is Dyn and part.kind is not Char]
    if coded and not any(map(is_spread, held)) and len(held) - sum(map(is_static, held)) <= _FEW:
        return (
            r.pure(_joined, *held, result=str) if held[1:] or coded[0].kind is not str else held[0]
        )
    return make(str, [char for part in held for char in items(r, part)])


@purity.calling()
def _joined(*parts: str) -> str:
    return "".join(parts)
