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
    checked,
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
def _set_at_index(r: Recorder, held: AList | ADeque, index: AnIndex, value: Anything, /) -> None:
    change(r, held, "__setitem__", index, value)


@implements(operator.setitem)
def _set_slice(
    r: Recorder, held: AList, index: ASlice, values: ACollection | AnArray | AnOtherIterable, /
) -> None:
    change(r, held, "__setitem__", index, values)


@implements(operator.setitem)
def _set_value(r: Recorder, table: ADict, key: Anything, value: Anything, /) -> None:
    change(r, table, "__setitem__", key, value)


@implements(operator.delitem)
def _delete_items(r: Recorder, held: AList | ADeque, index: AnIndex | ASlice, /) -> None:
    change(r, held, "__delitem__", index)


@implements(operator.delitem)
def _delete_key(r: Recorder, table: ADict, key: Anything, /) -> None:
    change(r, table, "__delitem__", key)


@implements(*methods("clear reverse pop popleft rotate", list, deque), dict.clear, dict.popitem)
def _change_alone(r: Recorder, method: Called, held: AList | ADeque | ADict, /) -> Value:
    return change(r, held, method.__name__)


@implements(*methods("append appendleft remove", list, deque))
def _change_by_item(r: Recorder, method: Called, held: AList | ADeque, item: Anything, /) -> Value:
    return change(r, held, method.__name__, item)


@implements(list.pop, deque.rotate)
def _change_by_index(r: Recorder, method: Called, held: AList | ADeque, index: AnIndex, /) -> Value:
    return change(r, held, method.__name__, index)


@implements(list.insert, deque.insert)
def _insert_item(r: Recorder, held: AList | ADeque, index: AnIndex, item: Anything, /) -> None:
    change(r, held, "insert", index, item)


@implements(dict.pop)
def _pop_key(r: Recorder, table: ADict, key: Anything, default: Anything = Missing, /) -> Value:
    if default is Missing:
        return change(r, table, "pop", key)
    return change(r, table, "pop", key, default)


def change(r: Recorder, held: Value, name: str, *arguments: Value) -> Value:
    """Call a method that changes a list, a deque or a dict."""
    if not isinstance(held, Virtual):
        raise outside(f"a {class_of(r, held).__name__}")
    r.writing(held)
    if name != "__setitem__":  # a dict's iterators notice a new key by its size
        r.reshaping(held)
    iterates = name == "__setitem__" and is_slice(arguments[0])
    if (
        type(held) is Boxed
        and not iterates
        and all(_fits_a_box(r, argument) for argument in arguments)
    ):
        method = getattr(held.cls, name)
        result = r.pure(_result_of, held, method, *arguments)
        held.items = [r.pure(_contents_after, held, method, *arguments, result=tuple)]
        return result
    if type(held) is HeapList and name == "append":
        return heap_lists.append(r, held, *arguments)
    if type(held) is HeapList and (name, *arguments) in (("pop",), ("popleft",), ("pop", 0)):
        return _pop_from_pile(r, held, last=(name, *arguments) == ("pop",))
    expand(r, held)
    if type(held) is Dict:
        return _change_dict(r, held, name, *arguments)
    if type(held) is not List:
        return r.pure(purity.same, held)  # which refuses it by name
    return _change_list(r, held, name, *arguments)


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


def _pop_from_pile(r: Recorder, heap_list: HeapList, *, last: bool) -> Value:
    size = length(r, heap_list)
    if not branch_on(r, size, stable=True):
        raise Raised(IndexError)
    item = heap_lists.item_at(r, heap_list, plus(r, size, -1) if last else 0)
    heap_list.items[last] = plus(r, heap_list.items[last], -1 if last else 1)
    return item


def _change_list(r: Recorder, held: List, name: str, *arguments: Value) -> Value:
    given = list(arguments)
    if name == "remove":
        name = "__delitem__"
        given = [r.specialize(first_of(r, matches(r, held.items, *given)))]
        if given[0] < 0:
            raise Raised(ValueError)
    elif name == "__setitem__" and is_slice(given[0]):
        given[-1] = items(r, given[-1])
    if given and name not in ("append", "appendleft"):
        given[0] = known_index(r, given[0])
    changed = held.cls(held.items)
    result = checked(getattr(changed, name), *given)
    held.items = list(changed)
    return result


def _change_dict(r: Recorder, table: Dict, name: str, *arguments: Value) -> Value:
    if name == "__setitem__":
        return insert(r, table, *arguments)
    if name == "clear":
        table.items = [()]
        return None
    if name == "popitem":
        if not (keys := items(r, table.items[0])):
            raise Raised(KeyError)
        table.items[0] = make_sequence(tuple, keys[:-1])
        return make_sequence(tuple, [keys[-1], table.items.pop()])
    place = r.specialize(place_of(r, table, arguments[0]))
    if place < 0:
        if len(arguments) == 1 and (name, table.cls) != ("__delitem__", Counter):
            raise Raised(KeyError)
        return arguments[-1]
    keys = items(r, table.items[0])
    table.items[0] = make_sequence(tuple, keys[:place] + keys[place + 1 :])
    return table.items.pop(1 + place)
