"""Sorting strings, tuples and lists that are interned whole, such as the tubes of a ball sort.

To compare two codes is a look-up in the memo, which would need an entry for each pair. So a short
sequence gets a *rank*: a number whose digits are its items, and that sorts as it does.
"""

import operator

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import SEALED, UNMARKED, Boxed, Dyn, List, Value
from stategraph.compiler.semantics import ordering
from stategraph.compiler.semantics.protocols import branch_on, items
from stategraph.compiler.semantics.scalars import arithmetic, less_than, reduce_with

_DIGITS = 8
_BASE = 128
# The last two bits of a rank tell what the items are, since numbers and characters have no order.
_NUMBERS = 1
_CHARACTERS = 2
_UNRANKED = _NUMBERS | _CHARACTERS
_FEW_LISTS = 3  # which have so few orders that each can have a path


@purity.calling()
def _rank(sequence: str | tuple[object, ...]) -> int:
    if len(sequence) > _DIGITS:
        return _UNRANKED
    number = 0
    kinds = 0
    for item in sequence:
        if type(item) is int and 0 <= item < _BASE - 1:
            kinds |= _NUMBERS
            digit = item
        elif type(item) is str and len(item) == 1 and ord(item) < _BASE - 1:
            kinds |= _CHARACTERS
            digit = ord(item)
        else:
            return _UNRANKED
        number = number * _BASE + digit + 1  # 0 pads a shorter sequence, which so comes first
    padding: int = _BASE ** (_DIGITS - len(sequence))
    return number * padding << 2 | kinds


def sort(r: Recorder, keys: Value, values: Value, reverse: Value) -> Value:
    """Like `ordering.sort`."""
    listed = items(r, keys)
    if values is None and _are_boxed_lists(listed):
        return _sort_lists(r, listed, reverse)
    kinds = {key.kind if type(key) is Dyn else None for key in listed}
    if len(listed) > 2 and kinds in ({str}, {tuple}):
        ranks = [r.pure(_rank, key, result=int) for key in listed]
        held = arithmetic(r, operator.and_, reduce_with(r, operator.or_, ranks), _UNRANKED)
        if branch_on(r, less_than(r, held, _UNRANKED), stable=True):
            return ordering.sort(r, List(list, ranks), keys if values is None else values, reverse)
    return ordering.sort(r, keys, values, reverse)


def _are_boxed_lists(values: list[Value]) -> bool:
    are_boxed = all(type(value) is Boxed and value.cls is list for value in values)
    return are_boxed and len(values) > _FEW_LISTS


def _sort_lists(r: Recorder, lists: list[Boxed], reverse: Value) -> Value:
    """No path knows which list has come to which place, so none may be changed from now on."""
    for boxed in lists:
        if boxed.mark == UNMARKED:
            boxed.mark = SEALED
    contents = sort(r, List(list, [boxed.items[0] for boxed in lists]), None, reverse)
    return List(list, [Boxed(list, [code], mark=SEALED) for code in contents.items])
