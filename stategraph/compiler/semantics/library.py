# ruff: noqa: C416 (a comprehension here is how `list` is defined)
"""Builtins and methods in plain Python, which the interpreter follows like the user's own code.

So a builtin may be given generators and functions, and paths can join inside it. Each must do what
the real one does, in the same order. None is ever called by Python itself.
"""

import functools
import itertools
import math
import operator
from collections import Counter, deque
from collections.abc import Callable, Iterator
from typing import Any

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    UNORDERED,
    WORDS,
    Bag,
    Dict,
    Frame,
    List,
    Node,
    Object,
    Raised,
    Set,
    Value,
    is_word,
    make,
)
from stategraph.compiler.refusal import Refusal, set_order
from stategraph.compiler.semantics import basics, comparing, containers, iteration, operators
from stategraph.compiler.semantics.basics import Intrinsic
from stategraph.model.copying import copier
from stategraph.model.freezing import fresh

_FEW_MEMBERS = 12  # so that the memo can hold every subset

select, join, sort_by = (
    Intrinsic(basics.select),
    Intrinsic(containers.join),
    Intrinsic(comparing.sort),
)
search, equal, order = (
    Intrinsic(comparing.search),
    Intrinsic(comparing.equal),
    Intrinsic(comparing.order),
)
pin = Intrinsic(lambda r, value: r.pin(value))
whole = Intrinsic(
    lambda r, function, *arguments, **named: r.pure(function, *arguments, named=named)
)
"""Calls a builtin through the memo."""


class _End:
    """What an iterator gives when it has no more."""


class _Nothing:
    """An argument that was not given."""


@Intrinsic
def is_unordered(r: Recorder, iterator: Value) -> bool:
    return bool(iterator.mark == UNORDERED)


@Intrinsic
def refuse_order(r: Recorder) -> None:
    raise set_order()


@Intrinsic
def truth(r: Recorder, answer: Value) -> Value:
    """What a predicate's answer means."""
    if type(answer) is Frame:
        raise Raised(TypeError)
    return basics.as_bool(r, answer)


@Intrinsic
def in_any_order(r: Recorder, held: Value) -> Value:
    return held.items[0] if type(held) is Bag else held


@Intrinsic
def as_class(r: Recorder, cls: type, held: Value) -> Value:
    """A new list, set or dict as one of a related class."""
    if cls is tuple and type(held) is not Bag:
        return make(tuple, basics.items(r, held))
    held.cls = cls
    return held


@Intrinsic
def add_up(r: Recorder, total: Value, item: Value, iterator: Value) -> Value:
    total = basics.narrow(r, operators.binary(r, operator.add, total, item))
    if isinstance(total, Node) or r.kind(total) not in WORDS:
        if iterator.mark == UNORDERED:
            raise set_order()
        if issubclass(basics.class_of(r, total), (float, complex)):
            raise Refusal("it uses sum on floats, which rounds in its own way", "Add them with +")
    return total


@Intrinsic
def has_few_subsets(r: Recorder) -> bool:
    return r.members <= _FEW_MEMBERS


@Intrinsic
def blank(r: Recorder, cls: type) -> Object:
    return Object(cls, [], ())


@Intrinsic
def replace_items(r: Recorder, held: Node, new: Value) -> None:
    r.writing(held)
    held.become(new)


@Intrinsic
def refill(r: Recorder, generator: Frame, held: Value) -> None:
    generator.items = [held]


@Intrinsic
def new_dict(r: Recorder, cls: type) -> Value:
    return Dict(cls, [()])


@Intrinsic
def is_fixed(r: Recorder, held: Value) -> bool:
    return type(held) is List


@Intrinsic
def is_set(r: Recorder, value: Value) -> bool:
    return type(value) is Set


@Intrinsic
def count_in(r: Recorder, held: Value, wanted: Value) -> Value:
    return comparing.count_of(r, comparing.matches(r, basics.items(r, held), wanted))


def drain(generator: Value) -> None:
    """See `Undrained`. It leaves nothing on its caller's stack."""
    refill(generator, [item for item in generator])


def extended(first: Value, more: Value) -> Value:
    """``[*first, *more]``."""
    return [item for part in (first, more) for item in part]


def count_ones(number: Value) -> Value:
    return number.bit_count() if type(number) is int else whole(bin, number).count("1")


def construct(cls: Value, /, *arguments: Value, **keywords: Value) -> Value:
    made = blank(cls)
    cls.__init__(made, *arguments, **keywords)
    return made


def _any(items: Value) -> Value:
    found, iterator = False, iter(items)
    for item in iterator:
        if is_unordered(iterator):
            found |= bool(item)
        elif item:
            return True
    return found


def _all(items: Value) -> Value:
    found, iterator = True, iter(items)
    for item in iterator:
        if is_unordered(iterator):
            found &= bool(item)
        elif not item:
            return False
    return found


def is_in(wanted: Value, items: Value, negated: int) -> Value:
    return any(equal(item, wanted) for item in items) != bool(negated)


def _sum(items: Value, start: Value = 0) -> Value:
    iterator = iter(items)
    for item in iterator:
        start = add_up(start, item, iterator)
    return start


def _best(before: Value, given: Value, key: Value, default: Value) -> Value:
    iterator = iter(given[0] if len(given) == 1 else given)
    best = rank = _Nothing
    for item in iterator:
        own = item if key is None else key(item)
        if best is _Nothing:
            best, rank = item, own
        else:
            better = bool(order(before, own, rank, total=True))
            rank = select(better, own, rank)
            best = rank if key is None else select(better, item, best)
    if key is not None and is_unordered(iterator):
        refuse_order()
    if best is _Nothing and default is _Nothing:
        raise ValueError
    return default if best is _Nothing else best


def _min(*given: Value, key: Value = None, default: Value = _Nothing) -> Value:
    return _best(operator.lt, given, key, default)


def _max(*given: Value, key: Value = None, default: Value = _Nothing) -> Value:
    return _best(operator.gt, given, key, default)


def _sorted(items: Value, *, key: Value = None, reverse: Value = False) -> Value:
    if key is not None:
        held = [item for item in items]
        return sort_by([key(item) for item in held], held, reverse)
    if not is_set(items):
        return sort_by(in_any_order([item for item in items]), None, reverse)
    if has_few_subsets():
        return whole(sorted, items, reverse=bool(reverse))
    return [item for item in _one_by_one(frozenset(items), max if reverse else min)]


def _one_by_one(rest: Value, first: Value) -> Iterator[Value]:
    while rest:
        yield (item := first(rest))
        rest -= {item}


def _sort(held: Value, *, key: Value = None, reverse: Value = False) -> None:
    replace_items(held, sorted(held, key=key, reverse=reverse))


def _next(iterator: Value, default: Value = _Nothing) -> Value:
    if iter(iterator) is not iterator:
        raise TypeError
    for item in iterator:
        return item
    if default is _Nothing:
        raise StopIteration
    return default


def _enumerate(iterable: Value, start: Value = 0) -> Iterator[Value]:
    return _numbered(iter(iterable), start)


def _numbered(iterator: Value, number: Value) -> Iterator[Value]:
    for item in iterator:
        yield number, item
        number += 1


def _zip(*iterables: Value, strict: bool = False) -> Iterator[Value]:
    return _zipped(tuple([iter(iterable) for iterable in iterables]), strict)


def _zipped(iterators: Value, strict: bool) -> Iterator[Value]:
    while iterators:
        row: Value = ()
        for iterator in iterators:
            for item in iterator:
                row += (item,)
                break
            else:
                if strict and (row or any(True for rest in iterators for _ in rest)):
                    raise ValueError
                return
        yield row


def _map(function: Value, *iterables: Value) -> Iterator[Value]:
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*row) for row in zip(*iterables))  # noqa: B905


def _filter(function: Value, iterable: Value) -> Iterator[Value]:
    return (item for item in iterable if (item if function is None else function(item)))


def _reversed(held: Value) -> Value:
    if not isinstance(held, (list, tuple, str, range)):
        return iter(whole(_backwards, held))
    return (held[place] for place in range(len(held) - 1, -1, -1) if place < len(held))


def _backwards(held: Value) -> tuple[object, ...]:
    return tuple(reversed(held))


def _list(items: Value = ()) -> Value:
    return [item for item in items]


def _tuple(items: Value) -> Value:
    return as_class(tuple, [item for item in items])


def _set(items: Value) -> Value:
    return {item for item in items}


def _dict(items: Value = (), /, **more: Value) -> Value:
    if isinstance(items, dict):
        return {**items, **more}
    return {**{key: value for key, value in items}, **more}


def _update(table: Value, items: Value = (), /, **more: Value) -> None:
    if isinstance(table, Counter):
        for key, count in Counter(items, **more).items():
            table[key] += count
    else:
        for key, value in dict(items, **more).items():
            table[key] = value


def _set_default(table: Value, key: Value, default: Value = None) -> Value:
    if key not in table:
        table[key] = default
    return table[key]


def _counter(items: Value = ()) -> Value:
    if isinstance(items, dict):
        return as_class(Counter, {**items})
    counts = new_dict(Counter)
    for item in items:
        counts[item] += 1
    return counts


def _extend(held: Value, items: Value) -> None:
    for item in tuple(items) if items is held else items:
        held.append(item)


def _index(held: Value, wanted: Value, start: Value = None, end: Value = None) -> Value:
    place = pin(search(held, wanted, start, end, False))  # as using it for a move soon would
    if place < 0:
        raise ValueError
    return place


def _count(held: Value, wanted: Value) -> Value:
    if not isinstance(held, str) or (isinstance(wanted, str) and len(wanted) == 1):
        return count_in(held, wanted)
    count, at = 0, held.find(wanted)
    while at >= 0:
        count, at = count + 1, held.find(wanted, at + max(len(wanted), 1))
    return count


def _starts_with(text: Value, part: Value, start: Value = 0) -> Value:
    if isinstance(part, tuple):
        return any([text.startswith(one, start) for one in part])  # noqa: C419
    return start <= len(text) and text[start:][: len(part)] == part


def _ends_with(text: Value, part: Value) -> Value:
    if isinstance(part, tuple):
        return any([text.endswith(one) for one in part])  # noqa: C419
    return len(part) <= len(text) and text[len(text) - len(part) :] == part


def _replace(text: Value, old: Value, new: Value, count: Value = -1) -> Value:
    if len(old) == len(new) == 1 and count < 0:
        return join("", [select(char == old, new[0], char) for char in text])
    if not old:
        return whole(str.replace, text, old, new, count)
    done = ""
    while count and (at := text.find(old)) >= 0:
        done, text, count = done + text[:at] + new, text[at + len(old) :], count - 1
    return done + text


def _left_strip(text: Value, chars: Value = None) -> Value:
    while text and not text[0].strip(chars):
        text = text[1:]
    return text


def _right_strip(text: Value, chars: Value = None) -> Value:
    while text and not text[-1].strip(chars):
        text = text[:-1]
    return text


def _split(text: Value, separator: Value = None) -> Value:
    if not separator:
        return whole(str.split, text, separator)
    parts: Value = ()
    while (at := text.find(separator)) >= 0:
        parts, text = (*parts, text[:at]), text[at + len(separator) :]
    return [*parts, text]


def _chain(iterables: Value) -> Iterator[Value]:
    return (item for iterable in iterables for item in iterable)


def _product(*iterables: Value, repeat: int = 1) -> Value:
    return _combined(itertools.product, *[tuple(each) for each in iterables], repeat=repeat)


@Intrinsic
def _combined(r: Recorder, function: Callable[..., Any], /, *given: Value, **named: Value) -> Value:
    """These only arrange their items, so Python can do it for ours."""
    given = tuple(basics.narrow(r, x) for x in given)
    pools = [r.pin(x) if is_word(x) or x is None else basics.items(r, x) for x in given]
    rows = function(*pools, **{name: r.pin(value) for name, value in named.items()})
    return iteration.iterate(r, make(tuple, [make(tuple, row) for row in rows]))


def _combinations(iterable: Value, r: Value) -> Value:
    pool = list(iterable)
    if is_fixed(pool) or r < 0:
        return _combined(itertools.combinations, pool, r)
    return _chosen(pool, r, 0, ())


def _chosen(pool: Value, count: Value, first: Value, chosen: Value) -> Iterator[Value]:
    if not count:
        yield chosen
    else:
        for place in range(first, len(pool)):
            yield from _chosen(pool, count - 1, place + 1, (*chosen, pool[place]))


def _arranging(function: Value) -> Callable[..., Value]:
    return lambda items, *more, **named: _combined(function, items, *more, **named)


def _slice(items: Value, *limits: Value) -> Iterator[Value]:
    start, stop, step = (*((0,) if len(limits) == 1 else ()), *limits, 1)[:3]
    return _sliced(iter(items), start or 0, stop, step or 1)


def _sliced(iterator: Value, start: Value, stop: Value, step: Value) -> Iterator[Value]:
    place = 0
    while stop is None or place < max(start, stop):
        if (item := next(iterator, _End)) is _End:
            return
        if place >= start and (place - start) % step == 0:
            yield item
        place += 1


def _accumulate(items: Value, func: Value = None) -> Iterator[Value]:
    total = _Nothing
    for item in items:
        total = item if total is _Nothing else (func or operator.add)(total, item)
        yield total


def _reduce(function: Value, items: Value, start: Value = _Nothing) -> Value:
    for item in items:
        start = item if start is _Nothing else function(start, item)
    if start is _Nothing:
        raise TypeError
    return start


def get_attributes(names: Value, value: Value) -> Value:
    """What an `attrgetter` does."""
    found = [functools.reduce(getattr, name.split("."), value) for name in names]
    return found[0] if len(found) == 1 else tuple(found)


ORDER_FREE = {function.__code__ for function in (_any, _all, _sum, _best)}
"""Their loops may go through a set, though they carry variables from round to round."""

LAZY: dict[object, Callable[..., Value]] = {
    next: _next,
    copier: lambda state: lambda: fresh(state),
    hasattr: lambda value, name: getattr(value, name, _Nothing) is not _Nothing,
    enumerate: _enumerate,
    zip: _zip,
    map: _map,
    filter: _filter,
    reversed: _reversed,
    divmod: lambda a, b: (a // b, a % b),
    functools.reduce: _reduce,
    functools.partial: lambda f, /, *a, **k: lambda *b, **more: f(*a, *b, **{**k, **more}),
    itertools.chain: lambda *iterables: _chain(iterables),
    itertools.chain.from_iterable: _chain,
    itertools.islice: _slice,
    itertools.accumulate: _accumulate,
    itertools.starmap: lambda function, rows: (function(*row) for row in rows),
    itertools.compress: lambda items, tests: (x for x, test in _zip(items, tests) if test),
    itertools.product: _product,
    itertools.combinations: _combinations,
    itertools.combinations_with_replacement: _arranging(itertools.combinations_with_replacement),
    itertools.permutations: _arranging(itertools.permutations),
    itertools.pairwise: _arranging(itertools.pairwise),
    deque: lambda items=(): as_class(deque, [item for item in items]),
}
"""These are always followed."""
EAGER: dict[object, Callable[..., Value]] = {
    any: _any,
    all: _all,
    sum: _sum,
    min: _min,
    max: _max,
    sorted: _sorted,
    list: _list,
    tuple: _tuple,
    set: _set,
    frozenset: lambda items: as_class(frozenset, _set(items)),
    dict: _dict,
    Counter: _counter,
    math.prod: lambda items, start=1: _reduce(operator.mul, items, start),
}
"""These are followed unless the memo can be asked about their argument as a whole."""
METHODS: dict[str, Callable[..., Value]] = {
    "index": _index,
    "count": _count,
    "find": lambda text, part, start=None, end=None: search(text, part, start, end, False),
    "rfind": lambda text, part, start=None, end=None: search(text, part, start, end, True),
    "startswith": _starts_with,
    "endswith": _ends_with,
    "replace": _replace,
    "lstrip": _left_strip,
    "rstrip": _right_strip,
    "strip": lambda text, chars=None: _right_strip(_left_strip(text, chars), chars),
    "split": _split,
    "translate": lambda text, table: join("", [char.translate(table) for char in text]),
    "upper": lambda text: join("", [char.upper() for char in text]),
}
"""Those of sequences that are taken apart."""
WRITERS: dict[str, Callable[..., Value]] = {
    "sort": _sort,
    "extend": _extend,
    "update": _update,
    "setdefault": _set_default,
}
