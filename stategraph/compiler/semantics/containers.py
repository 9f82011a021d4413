"""Reading, copying and building sequences and dicts."""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.codes import no_member
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Bag,
    Boxed,
    Char,
    Dict,
    Dyn,
    Foreign,
    HeapList,
    List,
    Missing,
    Raised,
    Seq,
    Value,
    View,
    Virtual,
    is_constant,
    is_static,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import unknown
from stategraph.compiler.semantics import arrays
from stategraph.compiler.semantics.argument_types import (
    ADeque,
    ADict,
    AList,
    AnArray,
    AnIndex,
    AnIterable,
    Anything,
    ASequence,
    ASlice,
    AStr,
    ATuple,
    names_in,
    names_of,
)
from stategraph.compiler.semantics.comparing import has_separate_items, too_varied_for_memo
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow
from stategraph.compiler.semantics.overloads import (
    Called,
    evaluate,
    implements,
    is_virtual,
    methods,
)
from stategraph.compiler.semantics.protocols import as_bool, branch_on, expand, items, length
from stategraph.compiler.semantics.scalars import (
    arithmetic,
    cast,
    every,
    less_than,
    negate,
    pick,
    plus,
)
from stategraph.compiler.semantics.searching import first_of, matches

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
    if branch_on(r, less_than(r, index, 0), stable=True):
        index = plus(r, index, size)
    if not branch_on(
        r, every(r, [negate(r, less_than(r, index, 0)), less_than(r, index, size)]), stable=True
    ):
        raise Raised(IndexError)
    return index


def is_slice(index: Value) -> bool:
    return type(index) is slice or (type(index) is Seq and index.cls is slice)


def get_item(r: Recorder, held: Value, index: Value) -> Value:
    kind = type(held)
    if type(index) is int and (kind is List or (kind is Seq and held.cls in (tuple, str))):
        if not -len(held.items) <= index < len(held.items):  # the commonest case, done quickly
            raise Raised(IndexError)
        return held.items[index]
    return evaluate(r, operator.getitem, held, index)


@implements(operator.getitem, when=has_separate_items)
def _at_index(r: Recorder, held: ASequence, index: AnIndex, /) -> Value:
    return item_at(r, held, _inside(r, index, length(r, held)))


@implements(operator.getitem, when=has_separate_items)
def _slice_of(r: Recorder, held: AStr | ATuple | AList, index: ASlice, /) -> Value:
    expand(r, held)
    cls = tuple if issubclass(held.cls, tuple) else held.cls
    return make_sequence(cls, checked(operator.getitem, held.items, known_index(r, index)))


def known_index(r: Recorder, index: Value) -> Value:
    """An index or a slice as CPython itself could take it."""
    known = make_static(r, index)
    if isinstance(known, Virtual):
        raise unknown("a slice of something other than numbers")
    return known


def _is_in_static_string(r: Recorder, held: Value, index: Value) -> bool:
    return type(held) is str and type(index) is Dyn


@implements(operator.getitem, when=_is_in_static_string)
def _character(r: Recorder, text: AStr, index: AnIndex, /) -> Value:
    return r.pure(purity.get_char, text, _inside(r, index, len(text)), result=Char)


def is_dict(r: Recorder, held: Value, /, *more: Value) -> bool:
    """The condition for an overload that needs a node for each of a dict's values."""
    return type(held) is Dict


@implements(operator.getitem, when=is_dict)
def _value_for(r: Recorder, table: ADict, key: Anything, /) -> Value:
    if not _lacks(r, place := place_of(r, table, key)):
        return pick(r, place, table.items[1:])
    if table.cls is Counter:
        return 0
    if table.cls is not defaultdict or table.tag is None:
        raise Raised(KeyError)
    value = r.invoke(table.tag)
    r.writing(table)
    insert(r, table, key, value)
    return value


def _is_cell_by_cell(r: Recorder, held: Value, index: Value) -> bool:
    return type(held) is Array or (type(held) is np.ndarray and type(index) in (Array, List))


@implements(operator.getitem, when=_is_cell_by_cell)
def _cells(r: Recorder, array: AnArray, index: arrays.Index, /) -> Value:
    return arrays.get_item(r, arrays.as_array(r, array), index)


@implements(operator.getitem)
def _by_memo(r: Recorder, held: Anything, index: Anything, /) -> Value:
    return r.pure(purity.get_item, held, index)


def item_at(r: Recorder, held: Value, place: Value) -> Value:
    """The item that iterating would give at a place, which is within `held`."""
    kind = type(held)
    if kind is HeapList:
        return heap_lists.item_at(r, held, place)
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
            else make_sequence(tuple, [item_at(r, table.items[0], place), value])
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
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise Raised(type(error)) from None


def place_of(r: Recorder, table: Virtual, key: Value) -> Value:
    """That of a key among a dict's keys, or -1."""
    keys = table.items[0]
    if not is_constant(key):
        raise no_member(key.cls)
    if type(keys) is Seq or too_varied_for_memo(key):
        check_is_key(r, key)
        return first_of(r, matches(r, items(r, keys), key))
    return r.pure(_place_of, keys, key, result=int)


def check_is_key(r: Recorder, key: Value) -> None:
    """Refuse, unless a hash table would find this key just where ``==`` does."""
    if isinstance(key, Virtual):
        has_own = not purity.class_traits(key.cls).isdisjoint({"__eq__", "__hash__"})
        if has_own or key.cls.__hash__ is None or not is_constant(key):
            raise no_member(key.cls)
        for part in key.items:
            check_is_key(r, part)
    elif r.kind(key) is Foreign:
        r.pure(_place_of, (), key, result=int)  # which hashes it


@purity.calling()
def _place_of(keys: tuple[object, ...], key: object) -> int:
    return dict(zip(keys, range(len(keys)), strict=True)).get(key, -1)


def _lacks(r: Recorder, place: Value) -> bool:
    return branch_on(r, less_than(r, place, 0), stable=True)


def insert(r: Recorder, table: Virtual, key: Value, value: Value) -> None:
    """What a display or a comprehension does, and assignment once it may."""
    place = r.specialize(place_of(r, table, key))
    if place >= 0:
        table.items[1 + place] = value
    else:
        table.items[0] = make_sequence(tuple, [*items(r, table.items[0]), key])
        table.items.append(value)


def merge(r: Recorder, table: Virtual, more: Value) -> None:
    """``{**table, **more}``, in a table that is being built."""
    if names_of(class_of(r, more)).isdisjoint(names_in(ADict)):
        raise unknown(f"** on a {class_of(r, more).__name__}")
    if len(table.items) == 1 and type(more) in (Dict, Boxed):
        table.become(copy_of(r, more))
        table.tag = None
        return expand(r, table)
    keys = items(r, more)
    values = more.items[1:] if type(more) is Dict else [get_item(r, more, key) for key in keys]
    for key, value in zip(keys, values, strict=True):
        insert(r, table, key, value)
    return None


@implements(dict.get)
def _get(r: Recorder, table: ADict, key: Anything, default: Anything = None, /) -> Value:
    if type(table) is Dict:
        place = place_of(r, table, key)
        return default if branch_on(r, less_than(r, place, 0)) else pick(r, place, table.items[1:])
    if not isinstance(default, Virtual):
        return r.pure(dict.get, table, key, default)
    found = branch_on(r, as_bool(r, r.pure(operator.contains, table, key)))
    return r.pure(dict.get, table, key) if found else default


@implements(dict.keys, dict.values, dict.items, when=is_virtual)
def _view(r: Recorder, method: Called, table: ADict, /) -> View:
    return View(type(method({})), [table], method.__name__)


@implements(*methods("copy", list, deque, dict, defaultdict, Counter), when=is_virtual)
def _copy(r: Recorder, method: Called, held: AList | ADeque | ADict, /) -> Value:
    # `dict.copy` makes a plain dict of a Counter.
    is_its_own = method is held.cls.copy
    return copy_of(r, held) if is_its_own and type(held) is not Bag else Missing


def copy_of(r: Recorder, held: Virtual) -> Virtual:
    """A shallow copy of a list, a deque or a dict."""
    if type(held) is HeapList:
        expand(r, held)
    return type(held)(held.cls, held.items[:], held.tag if type(held) is Dict else None)


@implements(str.join, when=lambda r, separator, parts: isinstance(parts, Virtual))
def join(r: Recorder, separator: AStr, parts: AnIterable, /) -> Value:
    """It serves for ``+`` too. Strings are taken apart only beside ones that are already."""
    held = [narrow(r, part) for part in items(r, parts)]
    if not all(class_of(r, part) is str for part in held):
        return r.pure(str.join, separator, make_sequence(tuple, held))
    held = [piece for part in held for piece in (separator, part) if piece != ""]
    held = held[separator != "" :]
    coded = [part for part in held if type(part) is Dyn and part.kind is not Char]
    if (
        coded
        and not any(map(too_varied_for_memo, held))
        and len(held) - sum(map(is_static, held)) <= _FEW
    ):
        return (
            r.pure(_joined, *held, result=str) if held[1:] or coded[0].kind is not str else held[0]
        )
    return make_sequence(str, [char for part in held for char in items(r, part)])


@purity.calling()
def _joined(*parts: str) -> str:
    return "".join(parts)
