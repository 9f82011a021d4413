"""Changing lists, deques and dicts in place."""

import operator
from collections import Counter, deque
from collections.abc import Callable

from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Boxed,
    Dict,
    Foreign,
    HeapList,
    List,
    Missing,
    Raised,
    Value,
    Virtual,
    contents,
    is_constant,
    make_sequence,
)
from stategraph.compiler.refusal import outside
from stategraph.compiler.semantics.argument_types import (
    ACollection,
    ADeque,
    ADict,
    AList,
    AnArray,
    AnIndex,
    AnOtherIterable,
    Anything,
    ASlice,
)
from stategraph.compiler.semantics.comparing import too_varied_for_memo
from stategraph.compiler.semantics.containers import (
    call_on_items,
    insert,
    is_slice,
    known_index,
    place_of,
)
from stategraph.compiler.semantics.introspection import class_of
from stategraph.compiler.semantics.overloads import Called, implements, methods
from stategraph.compiler.semantics.protocols import branch_on, expand, items, length
from stategraph.compiler.semantics.scalars import plus
from stategraph.compiler.semantics.searching import first_of, matches


@implements(operator.setitem)
def _set_at_index(r: Recorder, target: AList | ADeque, index: AnIndex, value: Anything, /) -> None:
    change(r, target, "__setitem__", index, value)


@implements(operator.setitem)
def _set_slice(
    r: Recorder, target: AList, index: ASlice, values: ACollection | AnArray | AnOtherIterable, /
) -> None:
    change(r, target, "__setitem__", index, values)


@implements(operator.setitem)
def _set_value(r: Recorder, table: ADict, key: Anything, value: Anything, /) -> None:
    change(r, table, "__setitem__", key, value)


@implements(operator.delitem)
def _delete_items(r: Recorder, target: AList | ADeque, index: AnIndex | ASlice, /) -> None:
    change(r, target, "__delitem__", index)


@implements(operator.delitem)
def _delete_key(r: Recorder, table: ADict, key: Anything, /) -> None:
    change(r, table, "__delitem__", key)


@implements(*methods("clear reverse pop popleft rotate", list, deque), dict.clear, dict.popitem)
def _change_alone(r: Recorder, method: Called, target: AList | ADeque | ADict, /) -> Value:
    return change(r, target, method.__name__)


@implements(*methods("append appendleft remove", list, deque))
def _change_by_item(
    r: Recorder, method: Called, target: AList | ADeque, item: Anything, /
) -> Value:
    return change(r, target, method.__name__, item)


@implements(list.pop, deque.rotate)
def _change_by_index(
    r: Recorder, method: Called, target: AList | ADeque, index: AnIndex, /
) -> Value:
    return change(r, target, method.__name__, index)


@implements(list.insert, deque.insert)
def _insert_item(r: Recorder, target: AList | ADeque, index: AnIndex, item: Anything, /) -> None:
    change(r, target, "insert", index, item)


@implements(dict.pop)
def _pop_key(r: Recorder, table: ADict, key: Anything, default: Anything = Missing, /) -> Value:
    if default is Missing:
        return change(r, table, "pop", key)
    return change(r, table, "pop", key, default)


def change(r: Recorder, target: Value, name: str, *arguments: Value) -> Value:
    """Call a method that changes a list, a deque or a dict."""
    if not isinstance(target, Virtual):
        raise outside(f"a {class_of(r, target).__name__}")
    r.writing(target)
    if name != "__setitem__":  # a dict's iterators notice a new key by its size
        r.reshaping(target)
    iterates = name == "__setitem__" and is_slice(arguments[0])
    if type(target) is Boxed and not iterates and all(_fits_a_box(r, each) for each in arguments):
        # The memo changes a copy: once for the result, and once for the new contents.
        method = getattr(target.cls, name)
        cannot_fail = name == "append" or (name == "insert" and r.kind(arguments[0]) is int)
        result = None if cannot_fail else r.pure(_result_of, target, method, *arguments)
        target.items = [r.pure(_contents_after, target, method, *arguments, result=tuple)]
        return result
    if type(target) is HeapList and name == "append":
        return heap_lists.append(r, target, *arguments)
    if type(target) is HeapList and (name, *arguments) in (("pop",), ("popleft",), ("pop", 0)):
        return _pop_from_heap(r, target, last=(name, *arguments) == ("pop",))
    expand(r, target)
    if type(target) is Dict:
        return _change_dict(r, target, name, *arguments)
    if type(target) is not List:
        return r.pure(purity.same, target)  # which refuses it by name
    return _change_list(r, target, name, *arguments)


def _fits_a_box(r: Recorder, value: Value) -> bool:
    if isinstance(value, Virtual):
        return is_constant(value) and not too_varied_for_memo(value)
    return r.kind(value) is not Foreign or type(value) is slice


@purity.calling("__index__")
def _result_of(copy: object, method: Callable[..., object], *arguments: object) -> object:
    return method(copy, *arguments)


@purity.calling("__index__")
def _contents_after(copy: list[object], method: Callable[..., object], *more: object) -> object:
    method(copy, *more)
    return contents(copy)


def _pop_from_heap(r: Recorder, heap_list: HeapList, *, last: bool) -> Value:
    size = length(r, heap_list)
    if not branch_on(r, size, stable=True):
        raise Raised(IndexError)
    item = heap_lists.item_at(r, heap_list, plus(r, size, -1) if last else 0)
    start, end, _ = heap_list.items
    if last:
        heap_list.items[1] = plus(r, end, -1)
    else:
        heap_list.items[0] = plus(r, start, 1)
    return item


def _change_list(r: Recorder, target: List, name: str, *arguments: Value) -> Value:
    """Let CPython make the change, on a real list of the values."""
    given = list(arguments)
    if name == "remove":
        name = "__delitem__"
        given = [r.specialize(first_of(r, matches(r, target.items, *given)))]
        if given[0] < 0:
            raise Raised(ValueError)
    elif name == "__setitem__" and is_slice(given[0]):
        given[-1] = items(r, given[-1])
    if given and name not in ("append", "appendleft"):
        given[0] = known_index(r, given[0])
    changed = target.cls(target.items)
    result = call_on_items(getattr(changed, name), *given)
    target.items = list(changed)
    return result


def _change_dict(r: Recorder, table: Dict, name: str, *arguments: Value) -> Value:
    if name == "__setitem__":
        return insert(r, table, *arguments)
    if name == "clear":
        table.items = [()]
        return None
    if name == "popitem":
        keys = items(r, table.keys)
        if not keys:
            raise Raised(KeyError)
        table.items[0] = make_sequence(tuple, keys[:-1])
        return make_sequence(tuple, [keys[-1], table.items.pop()])
    place = r.specialize(place_of(r, table, arguments[0]))
    if place < 0:
        has_default = len(arguments) > 1
        is_ignored = name == "__delitem__" and table.cls is Counter
        if not has_default and not is_ignored:
            raise Raised(KeyError)
        return arguments[-1]
    keys = items(r, table.keys)
    table.items[0] = make_sequence(tuple, keys[:place] + keys[place + 1 :])
    return table.items.pop(1 + place)
