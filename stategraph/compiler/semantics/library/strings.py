"""The methods of strings, and of other sequences, that have a value for each item."""

import operator
from collections import deque

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Value
from stategraph.compiler.semantics import containers, protocols, searching
from stategraph.compiler.semantics.argument_types import (
    ABool,
    ADeque,
    AList,
    AnInt,
    ANumpyInteger,
    Anything,
    APlainDict,
    AStr,
    ATuple,
)
from stategraph.compiler.semantics.comparing import has_separate_items
from stategraph.compiler.semantics.library.support import by_memo, select, specialize
from stategraph.compiler.semantics.overloads import Called, Intrinsic, implements, methods
from stategraph.compiler.semantics.scalars import reduce_with

_join = Intrinsic(containers.join)
_search = Intrinsic(searching.search)
_Bound = AnInt | ABool | ANumpyInteger


@implements(str.find, str.rfind, when=has_separate_items)
def _find(
    r: Recorder,
    method: Called,
    text: AStr,
    part: AStr,
    start: _Bound | None = None,
    end: _Bound | None = None,
    /,
) -> Value:
    return searching.search(r, text, part, start, end, method is str.rfind)


@implements(str.index, when=has_separate_items)
def _index_in_string(
    text: AStr, part: AStr, start: _Bound | None = None, end: _Bound | None = None, /
) -> Value:
    return _index(text, part, start, end)


@implements(*methods("index", tuple, list, deque), when=has_separate_items)
def _index(
    items: ATuple | AList | ADeque, wanted: Anything, start: _Bound = None, end: _Bound = None, /
) -> Value:
    # A move that uses the place would soon branch on it anyway.
    place = specialize(_search(items, wanted, start, end, False))
    if place < 0:
        raise ValueError
    return place


@implements(*methods("count", tuple, list, deque), when=has_separate_items)
def _count_items(r: Recorder, items: ATuple | AList | ADeque, wanted: Anything, /) -> Value:
    tests = searching.matches(r, protocols.items(r, items), wanted)
    return reduce_with(r, operator.add, [0, *tests])


_count_characters = Intrinsic(_count_items)


@implements(str.count, when=has_separate_items)
def _count(text: AStr, part: AStr, /) -> Value:
    if len(part) == 1:
        return _count_characters(text, part)
    count = 0
    at = text.find(part)
    while at >= 0:
        count += 1
        at = text.find(part, at + max(len(part), 1))
    return count


@implements(str.startswith, when=has_separate_items)
def _starts_with(text: AStr, part: AStr, start: AnInt = 0, /) -> Value:
    return start <= len(text) and text[start:][: len(part)] == part


@implements(str.endswith, when=has_separate_items)
def _ends_with(text: AStr, part: AStr, /) -> Value:
    return len(part) <= len(text) and text[len(text) - len(part) :] == part


@implements(str.startswith, str.endswith, when=has_separate_items)
def _with_any_of(method: Called, text: AStr, parts: ATuple, /, *bounds: AnInt) -> Value:
    if not parts or not all(type(part) is str for part in parts):
        return by_memo(method, text, parts, *bounds)
    return any([method(text, part, *bounds) for part in parts])  # noqa: C419 (it takes no branch)


@implements(str.replace, when=has_separate_items)
def _replace(text: AStr, old: AStr, new: AStr, count: AnInt = -1, /) -> Value:
    if len(old) == len(new) == 1 and count < 0:
        return _join("", [select(char == old, new[0], char) for char in text])
    if not old:
        return by_memo(str.replace, text, old, new, count)
    done = ""
    while count and (at := text.find(old)) >= 0:
        done += text[:at] + new
        text = text[at + len(old) :]
        count -= 1
    return done + text


@implements(str.lstrip, when=has_separate_items)
def _left_strip(text: AStr, chars: AStr | None = None, /) -> Value:
    while text and not text[0].strip(chars):
        text = text[1:]
    return text


@implements(str.rstrip, when=has_separate_items)
def _right_strip(text: AStr, chars: AStr | None = None, /) -> Value:
    while text and not text[-1].strip(chars):
        text = text[:-1]
    return text


@implements(str.strip, when=has_separate_items)
def _strip(text: AStr, chars: AStr | None = None, /) -> Value:
    return _right_strip(_left_strip(text, chars), chars)


@implements(str.split, when=has_separate_items)
def _split(text: AStr, /, sep: AStr, maxsplit: AnInt = -1) -> Value:
    if not sep:
        return by_memo(str.split, text, sep)  # which raises
    parts: Value = ()
    while maxsplit and (at := text.find(sep)) >= 0:
        parts += (text[:at],)
        text = text[at + len(sep) :]
        maxsplit -= 1
    return [*parts, text]


@implements(str.translate, when=has_separate_items)
def _translate(text: AStr, table: APlainDict, /) -> Value:
    return _join("", [char.translate(table) for char in text])


@implements(str.upper, when=has_separate_items)
def _upper(text: AStr, /) -> Value:
    return _join("", [char.upper() for char in text])
