# ruff: noqa: C416 (a comprehension here is how `list` is defined)
"""The builtins that take all the items of something, and give one result."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    UNORDERED,
    Bag,
    Cursor,
    Missing,
    Set,
    Value,
    is_static,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import Refusal, set_order
from stategraph.compiler.semantics import comparing, floats, operators, ordering, protocols
from stategraph.compiler.semantics.argument_types import (
    ABool,
    ACounter,
    ADeque,
    AFunction,
    AList,
    AnArray,
    AnIndex,
    AnInstance,
    AnInt,
    AnIterable,
    AnIterator,
    Anything,
    ATuple,
    AWhole,
)
from stategraph.compiler.semantics.introspection import class_of, narrow
from stategraph.compiler.semantics.library import sorting
from stategraph.compiler.semantics.library.support import (
    Nothing,
    by_memo,
    is_unordered,
    needs_inlining,
    refuse_order,
    select,
)
from stategraph.compiler.semantics.overloads import (
    Called,
    Intrinsic,
    implements,
    is_virtual,
    varies,
)
from stategraph.compiler.semantics.scalars import Operator
from stategraph.model.text import in_fixed_order, literal

_Addable = AWhole | AnIndex | ATuple | AList | ADeque | ACounter | AnArray | AnInstance

_FEW_MEMBERS = 12  # so that the memo can hold every subset

_equal = Intrinsic(comparing.equal)
_precedes = Intrinsic(ordering.precedes)


@implements(any, when=needs_inlining)
def _any(items: AnIterable, /) -> Value:
    """Through a set it takes all the items, so that their order cannot show."""
    found = False
    iterator = iter(items)
    for item in iterator:
        if is_unordered(iterator):
            found |= bool(item)
        elif item:
            return True
    return found


@implements(all, when=needs_inlining)
def _all(items: AnIterable, /) -> Value:
    found = True
    iterator = iter(items)
    for item in iterator:
        if is_unordered(iterator):
            found &= bool(item)
        elif not item:
            return False
    return found


@implements(operator.contains, when=is_virtual)
def _contains(items: AnIterator | AnInstance, wanted: Anything, /) -> Value:
    return any(_equal(item, wanted) for item in items)


@Intrinsic
def _add_up(r: Recorder, total: Value, error: Value, item: Value, iterator: Value) -> Value:
    """The next total, and its `floats.compensation`."""
    total = narrow(r, total)
    item = narrow(r, item)
    after = narrow(r, operators.binary(r, operator.add, total, item))
    error = floats.compensation(r, error, total, item)
    if iterator.mark == UNORDERED and not is_word(after):
        raise set_order()
    is_rounded = any(issubclass(class_of(r, each), (float, complex)) for each in (total, after))
    if is_rounded and error is None:
        raise Refusal("it uses sum on floats beside other kinds of number", "Add them with +")
    return make_sequence(tuple, [after, error])


@implements(sum, when=needs_inlining)
def _sum(items: AnIterable, /, start: _Addable = 0) -> Value:
    iterator = iter(items)
    error: Value = 0.0 if type(start) is int else None
    for item in iterator:
        start, error = _add_up(start, error, item, iterator)
    return start + error if type(start) is float else start


@implements(math.prod, when=needs_inlining)
def _product(items: AnIterable, /, *, start: Anything = 1) -> Value:
    return functools.reduce(operator.mul, items, start)


@implements(functools.reduce)
def _reduce(function: AFunction, items: AnIterable, start: Anything = Nothing, /) -> Value:
    for item in items:
        start = item if start is Nothing else function(start, item)
    return by_memo(functools.reduce, None, ()) if start is Nothing else start


@implements(divmod, when=varies)
def _divmod(a: AWhole | AnArray, b: AWhole | AnArray, /) -> Value:
    return a // b, a % b


@Intrinsic
def _check_tie(r: Recorder, iterator: Value, a: Value, b: Value) -> None:
    are_members = type(iterator) is Cursor and type(iterator.items[0]) is Set
    if not are_members:  # no two members of a set are equal
        ordering.check_tie(r, a, b)


@implements(min, max, when=needs_inlining)
def _best(
    builtin: Called,
    items: AnIterable,
    /,
    *,
    key: AFunction | None = None,
    default: Anything = Nothing,
) -> Value:
    """`min` or `max`. Through a set, no tie may let the order show."""
    before: Operator = operator.lt if builtin is min else operator.gt
    iterator = iter(items)
    best = rank = Nothing
    for item in iterator:
        own = item if key is None else key(item)
        if best is Nothing:
            best = item
            rank = own
            continue
        if is_unordered(iterator):
            _check_tie(iterator, own, rank)
            is_better = _precedes(before, own, rank)
        else:
            is_better = bool(before(own, rank))
        rank = select(is_better, own, rank)
        best = rank if key is None else select(is_better, item, best)
    if key is not None and is_unordered(iterator):
        refuse_order()
    if best is not Nothing:
        return best
    return by_memo(builtin, ()) if default is Nothing else default


def _vary_or_have_key(r: Recorder, /, *arguments: Value, key: Value = None) -> bool:
    return key is not None or not is_static(*arguments)


@implements(min, max, when=_vary_or_have_key)
def _best_of_several(
    builtin: Called,
    first: Anything,
    second: Anything,
    /,
    *more: Anything,
    key: AFunction | None = None,
) -> Value:
    return _best(builtin, (first, second, *more), key=key)


@Intrinsic
def _sort_by(r: Recorder, keys: Value, values: Value, reverse: Value) -> Value:
    return sorting.sort(r, keys, values, reverse)


@Intrinsic
def _in_any_order(r: Recorder, elements: Value) -> Value:
    """The items of a list that may be in a set's order, for sorting with no key."""
    if type(elements) is not Bag:
        return elements
    for pair in itertools.combinations(protocols.items(r, elements.items[0]), 2):
        ordering.check_tie(r, *pair)
    return elements.items[0]


@Intrinsic
def _has_few_subsets(r: Recorder) -> bool:
    return r.first_members <= _FEW_MEMBERS


@implements(sorted, when=needs_inlining)
def _sorted(
    items: AnIterable, /, *, key: AFunction | None = None, reverse: ABool | AnInt = False
) -> Value:
    if key is not None:
        elements = [item for item in items]
        return _sort_by([key(item) for item in elements], elements, reverse)
    if not isinstance(items, (set, frozenset)):
        return _sort_by(_in_any_order([item for item in items]), None, reverse)
    if _has_few_subsets():
        return by_memo(sorted, items, reverse=bool(reverse))
    return [item for item in _one_by_one(frozenset(items), max if reverse else min)]


def _one_by_one(rest: Value, first: Value) -> Iterator[Value]:
    """Selection sort on a set, where `first` is `min` or `max`."""
    while rest:
        yield (item := first(rest))
        rest -= {item}


@implements(in_fixed_order)
def _in_fixed_order(r: Recorder, items: Anything, /) -> Value:
    """How `from_object` goes through a set of actions, and `from_neighbors` one of states."""
    if class_of(r, items) not in (set, frozenset):
        return Missing if issubclass(class_of(r, items), (set, frozenset)) else items
    if type(items) is Set and len(items.items) > 1:  # too many subsets for the memo
        raise Refusal("it gives its moves as a set that draws on many values", "Give a list")
    return r.pure(_by_text, items)


@purity.calling(text=True)
def _by_text(members: frozenset[object]) -> list[object]:
    if len(set(map(literal, members))) < len(members):
        raise set_order()
    return list(in_fixed_order(members))


ORDER_FREE = {function.__code__ for function in (_any, _all, _sum, _best)}
"""Their loops may go through a set, though they carry variables from round to round."""
