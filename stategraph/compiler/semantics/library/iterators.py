"""The builtins that make iterators.

Each calls `iter` on its arguments at once, as CPython does, and takes their items only when asked.
"""

import itertools
import operator
from collections.abc import Iterator

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import SEALED, List, Value, make_sequence
from stategraph.compiler.refusal import unknown
from stategraph.compiler.semantics import containers, iteration, protocols
from stategraph.compiler.semantics.argument_types import (
    ABool,
    AClass,
    ADeque,
    ADict,
    AFunction,
    AList,
    AnArray,
    AnIndex,
    AnInt,
    AnIterable,
    AnIterator,
    ANumpyInteger,
    Anything,
    ARange,
    AStr,
    ATuple,
    AView,
)
from stategraph.compiler.semantics.introspection import is_iterator, make_static
from stategraph.compiler.semantics.library.support import Nothing, by_memo
from stategraph.compiler.semantics.overloads import Intrinsic, implements, is_virtual

_MOST_ROWS = 100_000

_index = Intrinsic(containers.as_index)


class _End:
    """What an iterator gives when it has no more."""


@implements(next)
def _next(iterator: AnIterator, default: Anything = Nothing, /) -> Value:
    for item in iterator:
        return item
    if default is Nothing:
        raise StopIteration
    return default


@implements(enumerate)
def _enumerate(iterable: AnIterable, start: AnIndex = 0) -> Iterator[Value]:
    return _numbered(_index(start), iter(iterable))


def _numbered(number: Value, iterator: Value) -> Iterator[Value]:
    for item in iterator:
        yield number, item
        number += 1


@implements(itertools.count)
def _count(start: AnInt = 0, step: AnInt = 1) -> Iterator[Value]:
    return _counted(start, step)


def _counted(number: Value, step: Value) -> Iterator[Value]:
    while True:
        yield number
        number += step


@implements(zip)
def _zip(*iterables: AnIterable, strict: ABool = False) -> Iterator[Value]:
    return _zipped(tuple([iter(iterable) for iterable in iterables]), strict)


@Intrinsic
def _seal_ended_zip(r: Recorder) -> None:
    """Seal a `zip` that has ended, and the builtin iterators around it, such as `enumerate`.

    If CPython's are asked again, they take further items and drop them. `chain` is safe, since it
    lets go of an iterator that has ended.
    """
    for frame in reversed(r.frames):  # type: ignore[attr-defined]
        is_builtin_iterator = is_iterator(frame) and frame.body.is_builtin
        if not is_builtin_iterator or frame.body.code is _chained.__code__:
            return
        frame.mark = SEALED


def _zipped(iterators: Value, strict: bool) -> Iterator[Value]:
    while iterators:
        row: Value = ()
        for iterator in iterators:
            for item in iterator:
                row += (item,)
                break
            else:
                if strict and (row or any(True for rest in iterators[1:] for _ in rest)):
                    raise ValueError
                if row:
                    _seal_ended_zip()
                return
        yield row


@implements(map)
def _map(function: AFunction, first: AnIterable, /, *others: AnIterable) -> Iterator[Value]:
    if not others:
        return (function(item) for item in first)
    return (function(*row) for row in zip(first, *others))  # noqa: B905


@implements(filter)
def _filter(function: AFunction | None, iterable: AnIterable, /) -> Iterator[Value]:
    return (item for item in iterable if (item if function is None else function(item)))


@implements(reversed)
def _reversed(items: AStr | ATuple | AList | ARange | AnArray, /) -> Iterator[Value]:
    return _backwards(items, range(len(items) - 1, -1, -1))


def _backwards(items: Value, places: Value) -> Iterator[Value]:
    for place in places:
        if place >= len(items):  # the list has shrunk
            return
        yield items[place]


@implements(reversed, when=is_virtual)
def _reversed_in_step(items: ADeque | ADict | AView, /) -> Iterator[Value]:
    """It also goes forwards, since that notices a change just as going backwards does."""
    return (tuple(items)[-1 - place] for place, _ in enumerate(items))


@implements(reversed)
def _reversed_by_memo(items: ADeque | ADict | AView | AClass, /) -> Value:
    """These are outside the rule, so they cannot change."""
    return iter(by_memo(_tuple_backwards, items))


def _tuple_backwards(items: Value) -> tuple[object, ...]:
    return tuple(reversed(items))


@implements(itertools.chain)
def _chain(*iterables: AnIterable) -> Iterator[Value]:
    return _chained(iterables)


@implements(itertools.chain.from_iterable)
def _chain_from(iterables: AnIterable, /) -> Iterator[Value]:
    return _chained(iter(iterables))


def _chained(iterables: Value) -> Iterator[Value]:
    for iterable in iterables:
        for item in iterable:  # noqa: UP028 (`yield from` would hide that it may go through a set)
            yield item


@implements(itertools.starmap)
def _starmap(function: AFunction, rows: AnIterable, /) -> Iterator[Value]:
    return (function(*row) for row in rows)


@implements(itertools.compress)
def _compress(data: AnIterable, selectors: AnIterable) -> Iterator[Value]:
    return (item for item, is_kept in zip(data, selectors) if is_kept)  # noqa: B905


@implements(itertools.islice)
def _first(items: AnIterable, stop: AnIndex | None, /) -> Value:
    return _slice(items, 0, stop)


@implements(itertools.islice)
def _slice(
    items: AnIterable, start: AnIndex | None, stop: AnIndex | None, step: AnIndex | None = 1, /
) -> Iterator[Value]:
    start = 0 if start is None else _index(start)
    stop = None if stop is None else _index(stop)
    step = 1 if step is None else _index(step)
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        by_memo(itertools.islice, (), start, stop, step)  # which raises
    return _sliced(iter(items), start, stop, step)


def _sliced(iterator: Value, start: Value, stop: Value, step: Value) -> Iterator[Value]:
    place = 0
    while stop is None or place < max(start, stop):
        if (item := next(iterator, _End)) is _End:
            return
        if place >= start and (place - start) % step == 0:
            yield item
        place += 1


@implements(itertools.accumulate)
def _accumulate(
    iterable: AnIterable, func: AFunction | None = None, *, initial: Anything = None
) -> Iterator[Value]:
    return _accumulated(iter(iterable), operator.add if func is None else func, initial)


def _accumulated(iterator: Value, function: Value, initial: Value) -> Iterator[Value]:
    total = Nothing
    if initial is not None:
        total = initial
        yield total
    for item in iterator:
        total = item if total is Nothing else function(total, item)
        yield total


@implements(itertools.pairwise)
def _pairwise(items: AnIterable, /) -> Iterator[Value]:
    return _paired(iter(items))


def _paired(iterator: Value) -> Iterator[Value]:
    previous = Nothing
    for item in iterator:
        if previous is not Nothing:
            yield previous, item
        previous = item


# These take all their items at once in CPython too.


@Intrinsic
def _arranged(r: Recorder, builtin: Value, pools: Value, /, **named: Value) -> Value:
    """These only arrange their items, so CPython can do it for ours."""
    lists = [protocols.items(r, pool) for pool in protocols.items(r, pools)]
    named = {name: make_static(r, value) for name, value in named.items()}
    arranged = containers.call_on_items(builtin, *lists, **named)
    rows = list(itertools.islice(arranged, _MOST_ROWS + 1))
    if len(rows) > _MOST_ROWS:  # CPython makes them one by one, and the rule may need only a few
        raise unknown(f"{builtin.__name__} with more than {_MOST_ROWS:,} results")
    return iteration.iterate(r, make_sequence(tuple, [make_sequence(tuple, row) for row in rows]))


@implements(itertools.product)
def _product(*iterables: AnIterable, repeat: AnInt | ANumpyInteger = 1) -> Value:
    if repeat < 1:  # CPython then leaves the iterables alone
        return _arranged(itertools.product, (), repeat=repeat)
    return _arranged(itertools.product, [tuple(each) for each in iterables], repeat=repeat)


@implements(itertools.permutations)
def _permutations(iterable: AnIterable, r: AnInt | None = None) -> Value:
    return _arranged(itertools.permutations, [tuple(iterable)], r=r)


@implements(itertools.combinations_with_replacement)
def _multisets(iterable: AnIterable, r: AnInt | ANumpyInteger) -> Value:
    return _arranged(itertools.combinations_with_replacement, [tuple(iterable)], r=r)


@Intrinsic
def _has_fixed_length(r: Recorder, items: Value) -> bool:
    return type(items) is List


@implements(itertools.combinations)
def _combinations(iterable: AnIterable, r: AnInt | ANumpyInteger) -> Value:
    pool = list(iterable)
    if _has_fixed_length(pool) or r < 0:
        return _arranged(itertools.combinations, [pool], r=r)
    return _chosen(pool, r, 0, ())


def _chosen(pool: Value, count: Value, first: Value, chosen: Value) -> Iterator[Value]:
    if not count:
        yield chosen
    else:
        for place in range(first, len(pool)):
            yield from _chosen(pool, count - 1, place + 1, (*chosen, pool[place]))
