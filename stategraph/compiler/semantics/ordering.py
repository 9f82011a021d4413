"""``<`` and its like on sequences, and sorting. They take no branch."""

import operator
from collections import deque

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import exact_key, is_internable
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    List,
    Missing,
    Seq,
    Value,
    Wide,
    is_static,
    is_word,
)
from stategraph.compiler.refusal import Refusal, set_order
from stategraph.compiler.semantics import floats, wide
from stategraph.compiler.semantics.comparing import ComparedByItems, all_equal, family, side_by_side
from stategraph.compiler.semantics.introspection import class_of, narrow
from stategraph.compiler.semantics.overloads import ORDERS, Called, implements
from stategraph.compiler.semantics.protocols import as_bool, branch_on, items
from stategraph.compiler.semantics.scalars import Operator, arithmetic, select
from stategraph.model.text import brief

_STRICT: dict[Operator, Operator] = {operator.le: operator.lt, operator.ge: operator.gt}
_COMPARING = "__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__iter__", "__len__", "__getitem__"
"""The methods of a user's that would keep two sequences from being compared item by item."""
_SEQUENCES = tuple, str, list, deque


@implements(*ORDERS, when=side_by_side)
def _order_of_sequences(
    r: Recorder, function: Called, a: ComparedByItems, b: ComparedByItems, /
) -> Value:
    if family(r, a) is not family(r, b):
        return Missing
    return _by_items(r, function, items(r, a), items(r, b))


def _by_items(r: Recorder, function: Operator, a: list[Value], b: list[Value]) -> Value:
    """The first items that differ decide. It goes backwards, so as to take no branch."""
    answer = function(len(a), len(b))
    for x, y in reversed(list(zip(a, b, strict=False))):
        if (same := all_equal(r, [x], [y])) is not True:
            answer = select(r, same, answer, _order(r, _STRICT.get(function, function), x, y))
    return answer


def _order(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """``<`` or ``>`` on two items that CPython may never compare. They must be in a total order."""
    a = narrow(r, a)
    b = narrow(r, b)
    if is_word(a) and is_word(b):
        return arithmetic(r, function, a, b)
    if not is_static(a, b) and (answer := floats.compare(r, function, a, b)) is not Missing:
        return answer
    if Wide in (type(a), type(b)) and wide.is_whole(a) and wide.is_whole(b):
        return wide.binary(r, function, a, b)
    if side_by_side(r, a, b) and family(r, a) is family(r, b) and family(r, a) in _SEQUENCES:
        traits = purity.class_traits(class_of(r, a)) | purity.class_traits(class_of(r, b))
        if traits.isdisjoint(_COMPARING):
            return _by_items(r, function, items(r, a), items(r, b))
    return r.pure(_ordered, a, b, function, result=bool)


def precedes(r: Recorder, function: Operator, a: Value, b: Value) -> Value:
    """``<`` or ``>`` on two items that must be in a total order, as a `bool`."""
    return as_bool(r, _order(r, function, a, b))


@purity.calling("__lt__", "__gt__", "__le__", "__ge__", "__ne__")
def _ordered(a: Value, b: Value, function: Operator) -> bool:
    if purity.HOLDS_SET in purity.traits((a, b)):
        raise set_order()
    if a == b:
        return False
    if bool(a < b) == bool(a > b):
        raise Refusal(f"it sorts {brief(a)} and {brief(b)}, of which neither comes first")
    return bool(function(a, b))


def check_tie(r: Recorder, a: Value, b: Value) -> None:
    """Refuse two values that are equal but can be told apart, for a set's order would then show."""
    if type(a) is type(b) and type(a) in (Seq, List) and a.cls is b.cls:
        for pair in zip(a.items, b.items, strict=False):
            check_tie(r, *pair)
        return
    kinds = {class_of(r, narrow(r, value)) for value in (a, b)}
    if len(kinds) == 1 and kinds <= {*WORDS, str}:
        return
    if branch_on(r, r.pure(_is_a_visible_tie, a, b, result=bool), stable=True):
        raise set_order()


@purity.calling()
def _is_a_visible_tie(a: object, b: object) -> bool:
    return bool(a == b) and _exactly(a) != _exactly(b)


def _exactly(value: object) -> object:
    if type(value) is list:
        return list(map(_exactly, value))
    return exact_key(value) if is_internable(value) else id(value)


def sort(r: Recorder, keys: Value, values: Value, reverse: Value) -> Value:
    """Sort `values` by `keys`, or the keys themselves if it is `None`.

    It is insertion sort as a sorting network, so it is stable and takes no branch.
    """
    ranks = items(r, keys)
    function = operator.gt if branch_on(r, reverse) else operator.lt
    columns = [ranks] if values is None else [ranks, items(r, values)]
    for end in range(1, len(ranks)):
        for at in range(end, 0, -1):
            swap = precedes(r, function, ranks[at], ranks[at - 1])
            for column in columns:
                a, b = column[at - 1 : at + 1]
                column[at - 1 : at + 1] = select(r, swap, b, a), select(r, swap, a, b)
    return List(list, columns[-1])
