# ruff: noqa: C416 (a comprehension here is how `list` is defined)
"""Making lists, sets and dicts from their items, and the methods that take items one by one."""

import operator
from collections import Counter, deque

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Dict, List, Value, Virtual
from stategraph.compiler.refusal import outside, unknown
from stategraph.compiler.semantics import sets
from stategraph.compiler.semantics.argument_types import (
    ABool,
    ACounter,
    ADeque,
    ADict,
    AFunction,
    AList,
    AMutableSet,
    AnInt,
    AnIterable,
    AnIterator,
    Anything,
    ASlice,
)
from stategraph.compiler.semantics.introspection import class_of, is_iterator
from stategraph.compiler.semantics.library.support import as_class, needs_inlining, refuse
from stategraph.compiler.semantics.overloads import Called, Intrinsic, implements

_Pairs = AnIterable
"""A dict, or pairs of key and value."""


@implements(list, when=needs_inlining)
def _list(items: AnIterable, /) -> Value:
    return [item for item in items]


@implements(tuple, when=needs_inlining)
def _tuple(items: AnIterable, /) -> Value:
    return as_class(tuple, [item for item in items])


@implements(deque)
def _deque(iterable: AnIterable = ()) -> Value:
    return as_class(deque, [item for item in iterable])


@implements(set, frozenset, when=needs_inlining)
def _set(cls: Called, items: AnIterable, /) -> Value:
    return as_class(cls, {item for item in items})


@implements(dict, when=needs_inlining)
def _dict(items: _Pairs = (), /, **more: Anything) -> Value:
    if _is_mapping(items):
        return {**items, **more}
    return {**{key: value for key, value in items}, **more}


@Intrinsic
def _is_mapping(r: Recorder, items: Value) -> bool:
    """Whether `dict` would take it by its keys."""
    cls = class_of(r, items)
    if "__getattr__" in purity.class_traits(cls):
        raise unknown(f"the __getattr__ of class {cls.__name__}")
    return hasattr(cls, "keys")


@Intrinsic
def _new_counter(r: Recorder) -> Value:
    return Dict(Counter, [()])


@implements(Counter, when=needs_inlining)
def _counter(items: AnIterable = (), /, **more: Anything) -> Value:
    if _is_mapping(items) and not more:
        return as_class(Counter, {**items})
    counts = _new_counter()
    _count(counts, items, **more)
    return counts


@implements(Counter.update)
def _count(counts: ACounter, items: AnIterable = (), /, **more: Anything) -> None:
    if not _is_mapping(items):
        for item in items:
            counts[item] += 1
    elif counts:
        for key, count in {**items}.items():
            counts[key] = count + counts[key]
    else:
        dict.update(counts, items)
    if more:
        _count(counts, more)


@implements(Counter.subtract)
def _subtract(counts: ACounter, items: AnIterable, /) -> None:
    if _is_mapping(items):
        for key, count in {**items}.items():
            counts[key] = counts[key] - count
    else:
        for item in items:
            counts[item] = counts[item] - 1


@implements(dict.update)
def _update(table: ADict, items: _Pairs = (), /, **more: Anything) -> None:
    for key, value in {**items}.items() if _is_mapping(items) else items:
        table[key] = value
    for key, value in more.items():
        table[key] = value


@implements(dict.setdefault)
def _set_default(table: ADict, key: Anything, default: Anything = None, /) -> Value:
    if key not in table:
        table[key] = default
    return table[key]


def _reads_the_set(r: Recorder, target: Value, members: Value) -> bool:
    return sets.sees(r, members, target)


@implements(set.update, when=_reads_the_set, first=True)
def _add_each(target: AMutableSet, members: AnIterator, /) -> None:
    for member in members:
        target.add(member)


@implements(list.extend, deque.extend, deque.extendleft)
def _extend(method: Called, target: AList | ADeque, items: AnIterable, /) -> None:
    add = target.appendleft if _is_leftwards(method) else target.append
    for item in tuple(items) if items is target else items:
        add(item)


@implements(operator.setitem, when=lambda r, target, index, items: is_iterator(items))
def _assign_to_slice(target: AList, index: ASlice, items: AnIterator, /) -> None:
    size = len(target)
    target[index]  # CPython finds any fault in the slice first
    new = [item for item in items]
    if len(target) != size:
        refuse("an iterator that changes the list to which it is assigned")
    target[index] = new


@Intrinsic
def _is_leftwards(r: Recorder, method: Value) -> bool:
    return method is deque.extendleft


@Intrinsic
def _take_items(r: Recorder, target: Value) -> Value:
    """Empty a list, and give a new one with what it had."""
    if not isinstance(target, Virtual):
        raise outside("a list")
    r.writing(target)
    taken = type(target)(list, target.items)
    target.become(List(list, []))
    return taken


@Intrinsic
def _put_items(r: Recorder, target: Virtual, new: Virtual) -> None:
    target.become(new)


@implements(list.sort)
def _sort(
    target: AList, /, *, key: AFunction | None = None, reverse: ABool | AnInt = False
) -> None:
    items = _take_items(target)  # CPython empties a list while it sorts it, and `key` can see that
    try:
        items = sorted(items, key=key, reverse=reverse)
    except Exception:
        refuse("a sort that fails half way")
    if target:
        refuse("a list that changes while it is sorted")
    _put_items(target, items)
