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
    Text,
    Value,
    View,
    Virtual,
    is_constant,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import unknown
from stategraph.compiler.semantics import arrays, tables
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
    is_a,
)
from stategraph.compiler.semantics.comparing import has_separate_items, too_varied_for_memo
from stategraph.compiler.semantics.introspection import (
    by_characters,
    class_of,
    make_static,
    narrow,
    user_method,
)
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
    less_than,
    pick,
    plus,
)
from stategraph.compiler.semantics.searching import first_of, matches


def as_index(r: Recorder, index: Value) -> Value:
    """``operator.index(index)``."""
    index = narrow(r, index)
    if is_word(index) and r.kind(index) is not np.bool_:
        return cast(r, index, int)
    return r.pure(operator.index, index)


def _place_for(r: Recorder, index: Value, size: Value) -> Value:
    """The place that an index means, counted from the front. It checks the bounds."""
    return tables.from_the_front(r, as_index(r, index), size)


def is_slice(index: Value) -> bool:
    return type(index) is slice or (type(index) is Seq and index.cls is slice)


def get_item(r: Recorder, container: Value, index: Value) -> Value:
    kind = type(container)
    if type(index) is int and (kind is List or (kind is Seq and container.cls in (tuple, str))):
        if (
            not -len(container.items) <= index < len(container.items)
        ):  # the commonest case, done quickly
            raise Raised(IndexError)
        return container.items[index]
    return evaluate(r, operator.getitem, container, index)


@implements(operator.getitem, when=has_separate_items)
def _at_index(r: Recorder, container: ASequence, index: AnIndex, /) -> Value:
    container = by_characters(r, container)
    return item_at(r, container, _place_for(r, index, length(r, container)))


@implements(operator.getitem, when=has_separate_items)
def _slice_of(r: Recorder, container: AStr | ATuple | AList, index: ASlice, /) -> Value:
    cls = tuple if issubclass(container.cls, tuple) else container.cls
    chosen = call_on_items(operator.getitem, items(r, container), known_index(r, index))
    return make_sequence(cls, chosen)


def known_index(r: Recorder, index: Value) -> Value:
    """An index or a slice as CPython itself could take it."""
    known = make_static(r, index)
    if isinstance(known, Virtual):
        raise unknown("a slice of something other than numbers")
    return known


def _is_in_static_string(r: Recorder, container: Value, index: Value) -> bool:
    return type(container) is str and type(index) is Dyn


@implements(operator.getitem, when=_is_in_static_string)
def _character(r: Recorder, text: AStr, index: AnIndex, /) -> Value:
    if (letter := tables.item(r, text, index)) is not Missing:
        return letter
    return r.pure(purity.get_char, text, _place_for(r, index, len(text)), result=Char)


def is_dict(r: Recorder, container: Value, /, *more: Value) -> bool:
    """The condition for an overload that needs a dict's values one by one."""
    return type(container) is Dict


@implements(operator.getitem, when=is_dict)
def _value_for(r: Recorder, table: ADict, key: Anything, /) -> Value:
    place = place_of(r, table, key)
    if not branch_on(r, less_than(r, place, 0), stable=True):
        return pick(r, place, table.values)
    if table.cls is Counter:
        return 0
    if table.cls is not defaultdict or table.tag is None:
        raise Raised(KeyError)
    value = r.invoke(table.tag)
    r.writing(table)
    insert(r, table, key, value)
    return value


def _is_cell_by_cell(r: Recorder, container: Value, index: Value) -> bool:
    return type(container) is Array or (
        type(container) is np.ndarray and type(index) in (Array, List)
    )


@implements(operator.getitem, when=_is_cell_by_cell)
def _cells(r: Recorder, array: AnArray, index: arrays.Index, /) -> Value:
    return arrays.get_item(r, arrays.as_array(r, array), index)


@implements(operator.getitem)
def _by_memo(r: Recorder, container: Anything, index: Anything, /) -> Value:
    if (item := tables.item(r, container, index)) is not Missing:
        return item
    missing = user_method(r, container, "__missing__")
    if missing is None or not is_a(class_of(r, container), ADict):
        return r.pure(purity.get_item, container, index)
    if branch_on(r, evaluate(r, operator.contains, container, index), stable=True):
        return _get(r, container, index)
    return r.invoke(missing, container, index)


def item_at(r: Recorder, container: Value, place: Value) -> Value:
    """The item that iterating would give at a place, which is within `container`."""
    kind = type(container)
    if kind is HeapList:
        return heap_lists.item_at(r, container, place)
    if kind is Seq and container.cls is range:
        start, _, step = container.items
        return plus(r, start, arithmetic(r, operator.mul, place, step))
    if kind is Seq or kind is List:
        return pick(r, place, container.items)
    if kind is View:
        return _item_of_view(r, container, place)
    if kind is Dyn and container.kind in (str, Char):
        return r.pure(purity.get_char, container, place, result=Char)
    if kind in (tuple, list, str, range) and type(place) is int:
        return container[place]
    return get_item(r, container, place)


def _item_of_view(r: Recorder, view: View, place: Value) -> Value:
    [table] = view.items
    if type(table) is not Dict:
        return r.pure(_nth, view, place)
    if view.tag == "keys":
        return item_at(r, table.keys, place)
    value = pick(r, place, table.values)
    if view.tag == "values":
        return value
    return make_sequence(tuple, [item_at(r, table.keys, place), value])


@purity.calling()
def _nth(view: Sequence[object], place: int) -> object:
    return tuple(view)[place]


def call_on_items(function: Callable[..., Any], /, *arguments: object, **keywords: object) -> Any:
    """Let CPython run a function that only moves items about, so that they may be symbolic."""
    try:
        return function(*arguments, **keywords)
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise Raised(type(error)) from None


def place_of(r: Recorder, table: Virtual, key: Value) -> Value:
    """The place of a key among a dict's keys, or -1."""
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


def insert(r: Recorder, table: Virtual, key: Value, value: Value) -> None:
    """``table[key] = value``, with no check that the dict may be changed."""
    place = r.specialize(place_of(r, table, key))
    if place >= 0:
        table.items[1 + place] = value
    else:
        table.items[0] = make_sequence(tuple, [*items(r, table.items[0]), key])
        table.items.append(value)


def merge(r: Recorder, table: Virtual, more: Value) -> None:
    """``{**table, **more}``, in a table that is being built."""
    if not is_a(class_of(r, more), ADict):
        raise unknown(f"** on a {class_of(r, more).__name__}")
    if len(table.items) == 1 and type(more) in (Dict, Boxed):
        table.become(copy_of(r, more))
        table.tag = None
        expand(r, table)
        return
    keys = items(r, more)
    values = more.values if type(more) is Dict else [get_item(r, more, key) for key in keys]
    for key, value in zip(keys, values, strict=True):
        insert(r, table, key, value)


@implements(dict.get)
def _get(r: Recorder, table: ADict, key: Anything, default: Anything = None, /) -> Value:
    if type(table) is Dict:
        place = place_of(r, table, key)
        return default if branch_on(r, less_than(r, place, 0)) else pick(r, place, table.values)
    if (value := tables.get(r, table, key, default)) is not Missing:
        return value
    if not isinstance(default, Virtual):
        return r.pure(dict.get, table, key, default)
    found = branch_on(r, as_bool(r, r.pure(operator.contains, table, key)))
    return r.pure(dict.get, table, key) if found else default


@implements(dict.keys, dict.values, dict.items, when=is_virtual)
def _view(r: Recorder, method: Called, table: ADict, /) -> View:
    return View(type(method({})), [table], method.__name__)


@implements(*methods("copy", list, deque, dict, defaultdict, Counter), when=is_virtual)
def _copy(r: Recorder, method: Called, container: AList | ADeque | ADict, /) -> Value:
    # `dict.copy` makes a plain dict of a Counter.
    is_its_own = method is container.cls.copy
    return copy_of(r, container) if is_its_own and type(container) is not Bag else Missing


def copy_of(r: Recorder, container: Virtual) -> Virtual:
    """A shallow copy of a list, a deque or a dict."""
    if type(container) is HeapList:
        expand(r, container)
    return type(container)(
        container.cls, container.items[:], container.tag if type(container) is Dict else None
    )


@implements(str.join, when=lambda r, separator, parts: isinstance(parts, Virtual))
def join(r: Recorder, separator: AStr, parts: AnIterable, /) -> Value:
    """It serves for ``+`` too. Interned strings stay whole."""
    if type(parts) is Boxed:  # to take it apart would branch on its length
        return r.pure(str.join, separator, parts)
    texts = [narrow(r, part) for part in items(r, parts)]
    if not all(class_of(r, text) is str for text in texts):
        return r.pure(str.join, separator, make_sequence(tuple, texts))
    separated = [piece for text in texts for piece in (separator, text)][1:]
    pieces = [piece for text in separated for piece in pieces_of(text) if piece != ""]
    varying = [piece for piece in pieces if type(piece) is Dyn]
    if all(piece.kind is Char for piece in varying):
        return make_sequence(str, [char for piece in pieces for char in items(r, piece)])
    if len(varying) > 1:  # the memo would need an entry for each combination
        return Text(str, pieces)
    if len(pieces) == 1 and pieces[0].kind is str:
        return pieces[0]
    return r.pure(_joined, *pieces, result=str)


def pieces_of(text: Value) -> list[Value]:
    """The strings, each static or in a register, that make up a string."""
    return text.items if isinstance(text, Virtual) else [text]


@purity.calling()
def _joined(*parts: str) -> str:
    return "".join(parts)
