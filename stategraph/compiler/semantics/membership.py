"""``in``, for sequences, dicts and ranges."""

import operator

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.tables import SHORT_TUPLES
from stategraph.compiler.recording.values import Bag, Dict, Dyn, Missing, Seq, Value, is_word
from stategraph.compiler.semantics import tables
from stategraph.compiler.semantics.argument_types import (
    ADeque,
    ADict,
    AList,
    Anything,
    ARange,
    ASet,
    AStr,
    ATuple,
    AView,
    AWhole,
)
from stategraph.compiler.semantics.comparing import family, has_separate_items, too_varied_for_memo
from stategraph.compiler.semantics.containers import check_is_key, is_dict, place_of
from stategraph.compiler.semantics.introspection import user_method
from stategraph.compiler.semantics.overloads import evaluate, implements, is_virtual
from stategraph.compiler.semantics.protocols import as_bool, items, length
from stategraph.compiler.semantics.scalars import arithmetic, less_than, negate, some
from stategraph.compiler.semantics.searching import matches, occurrences

_SHORT = 16  # items that a sequence is compared with one by one, rather than through the memo


@implements(operator.contains, when=has_separate_items)
def _in_string(r: Recorder, text: AStr, part: AStr, /) -> Value:
    return some(r, occurrences(r, text, part))


@implements(operator.contains, when=has_separate_items)
def _within(r: Recorder, container: ATuple | AList | ADeque, wanted: Anything, /) -> Value:
    return some(r, matches(r, items(r, container), wanted))


@implements(operator.contains, when=is_dict)
def _has_key(r: Recorder, table: ADict, key: Anything, /) -> Value:
    return negate(r, less_than(r, place_of(r, table, key), 0))


@implements(operator.contains, when=is_virtual)
def _in_view(r: Recorder, view: AView, wanted: Anything, /) -> Value:
    [table] = view.items
    if view.tag == "keys":
        return evaluate(r, operator.contains, table, wanted)
    if type(table) is not Dict:
        return Missing
    if view.tag == "items":
        if family(r, wanted) is not tuple or length(r, wanted) != 2:
            return Missing
        check_is_key(r, items(r, wanted)[0])
    return _within(r, view, wanted)


@implements(operator.contains, when=lambda r, container, wanted: type(container) is Bag)
def _in_any_order(r: Recorder, bag: ATuple | AList | ADeque, wanted: Anything, /) -> Value:
    return _within(r, bag.items[0], wanted)


@implements(operator.contains, when=lambda r, container, wanted: bool(r.codes.large))
def _in_copy(r: Recorder, container: ASet | ADict | ATuple | AList, wanted: Anything, /) -> Value:
    return tables.contains(r, container, wanted)


def _is_short_table(r: Recorder, container: Value, wanted: Value) -> bool:
    if type(container) in (tuple, list) and user_method(r, wanted, "__eq__"):
        return True  # at any length, since the memo may not call that
    is_table = type(container) in (tuple, list, set, frozenset)
    has_missed_often = type(container) is tuple and SHORT_TUPLES in r.codes.large
    is_varied = has_missed_often or too_varied_for_memo(wanted)
    return is_table and len(container) <= _SHORT and is_varied


@implements(operator.contains, when=_is_short_table)
def _in_table(r: Recorder, container: ATuple | AList | ASet, wanted: Anything, /) -> Value:
    if type(container) in (set, frozenset):
        check_is_key(r, wanted)
    return _within(r, container, wanted)


@implements(operator.contains)
def _in_range(r: Recorder, span: ARange, number: AWhole, /) -> Value:
    if type(span) is Dyn or not is_word(number):
        return Missing
    if type(span) is Seq:
        start, stop, step = span.items
    else:
        start, stop, step = span.start, span.stop, span.step
    if step != 1:
        return _within(r, span, number) if type(span) is Seq else Missing
    has_begun = negate(r, as_bool(r, less_than(r, number, start)))
    return arithmetic(r, operator.and_, has_begun, as_bool(r, less_than(r, number, stop)))
