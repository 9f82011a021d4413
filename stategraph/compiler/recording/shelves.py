"""The entries of a large table that are containers or objects, such as a graph's lists of edges.

To give each a code would take a call of Python, and to read each of its parts would take more. So
they are put on *shelves*, a few thousand of one class on each, and an entry's word says where it
stands. Such a word has the kind `Foreign`, and the memo can decode it like any other.

The first time that the rules ask one entry for its length, an item or an attribute, that is worked
out for its whole shelf. The results are a *column*, which `tables` copies into the machine. Those
that are containers go on further shelves. So only what the rules read is ever copied.
"""

import operator
from collections.abc import Callable, Sequence
from enum import Enum
from itertools import chain, islice, repeat

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, is_internable
from stategraph.compiler.recording.values import VIEWS, Value, is_frozen
from stategraph.model.equality import equality

SHELVING = "shelving"
"""The mark in `Codes.large` which says that entries are put on shelves."""
READERS: set[object] = {len, bool, tuple, getattr, dict.keys, dict.values, dict.items}
"""What can be worked out for a whole shelf, beside items."""

_CONTAINERS = {list, tuple, dict, set, frozenset, *VIEWS}
_HOOKS = {
    *("__getattr__", "__getattribute__", "__getitem__", "__iter__", "__len__", "__bool__"),
    *("__call__", purity.OPAQUE),
}
_SAMPLE = 128  # entries
_MOST_ITEMS = 64  # in a container, on average
_MOST_PARTS = 16
"""A longer tuple is not taken apart whenever it is read."""
_MOST_NAMES = 5000
"""Each string needs a code, so a graph with more named nodes is quicker in Python."""


def is_atom(cls: type) -> bool:
    return cls in (type(None), int, bool, float, str) or issubclass(cls, Enum)


def _is_compound(entry: object) -> bool:
    """Whether it is a container or an object that can be read without running the user's code."""
    cls = type(entry)
    if cls in _CONTAINERS:
        return True
    if issubclass(cls, Enum) or not _HOOKS.isdisjoint(purity.class_traits(cls)):
        return False
    if issubclass(cls, tuple):
        return not cls.__dictoffset__
    is_object = purity.builtin_base(cls) is object and entry is not None
    return is_object and (is_frozen(cls) or not is_internable(entry))


def are_varied(entries: Sequence[object]) -> bool:
    """Whether they begin with many different containers or objects. A few are better as codes."""
    sample = entries[:_SAMPLE]
    one_of_each = dict(zip(map(type, sample), sample, strict=True)).values()
    return any(map(_is_compound, one_of_each)) and len(set(map(id, sample))) > len(sample) / 4


def classes_in(table: Value) -> set[type]:
    """Those of a table's first entries, if they would go on shelves."""
    if isinstance(table, dict):
        if len(table) > _MOST_NAMES and type(next(iter(dict.keys(table)))) is str:
            return set()
        table = dict.values(table)
    elif type(table) not in (list, tuple):
        return set()
    sample = list(islice(table, _SAMPLE))
    groups = by_class(sample)
    return set(groups) if are_varied(sample) and all(map(may_hold, groups.values())) else set()


def by_class(entries: Sequence[object]) -> dict[type, Sequence[object]]:
    classes = dict.fromkeys(map(type, entries))
    if len(classes) == 1:
        return dict.fromkeys(classes, entries)
    return {cls: [entry for entry in entries if type(entry) is cls] for cls in classes}


def may_hold(entries: Sequence[Value]) -> bool:
    """Whether a shelf can take these entries, which have one class."""
    first = entries[0]
    if not _is_compound(first):
        return is_atom(type(first))
    sample = entries[:: len(entries) // _SAMPLE + 1]
    return type(first) not in _CONTAINERS or sum(map(len, sample)) <= _MOST_ITEMS * len(sample)


def column(shelf: list[Value], function: Callable[..., Value], *more: Value) -> list[Value] | None:
    """What a function gives for each entry; `None` if it fails, or could run the user's code."""
    if function is purity.get_item:
        if type(shelf[0]) is dict and purity.traits(list(chain.from_iterable(shelf))):
            return None
        function = operator.getitem
    try:
        return list(map(function, shelf, *map(repeat, more)))
    except (AttributeError, LookupError, TypeError):
        return None


# The memo calls these, with the number of a shelf.


@purity.calling()
def class_on(number: int, codes: Codes) -> type:
    return type(codes.shelves[number][0])


@purity.calling()
def part_count(number: int, codes: Codes) -> int:
    """For a shelf of short tuples or of frozen dataclasses, if they are all alike; or else 0."""
    shelf = codes.shelves[number]
    cls = type(shelf[0])
    if issubclass(cls, tuple):
        [size, *others] = set(map(len, shelf))
        return 0 if others or size > _MOST_PARTS else size
    if not is_frozen(cls) or not is_internable(shelf[0]):
        return 0
    names = equality(cls).fields
    has_only_fields = not cls.__dictoffset__ or set(map(tuple, map(vars, shelf))) == {names}
    return len(names) * has_only_fields


@purity.calling()
def is_overridden(number: int, codes: Codes, name: str) -> bool:
    """Whether an object on a shelf has an attribute of its own in place of its class's."""
    shelf = codes.shelves[number]
    return bool(type(shelf[0]).__dictoffset__) and name in chain.from_iterable(map(vars, shelf))
