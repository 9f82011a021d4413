"""Reading the tables that have been copied into the machine. See `recording.tables`.

Each function gives `Missing` where the memo must do the work after all.
"""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity, shelves
from stategraph.compiler.recording.codes import PLACE_BITS
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.tables import (
    SHORT_TUPLES,
    WORD_SHIFT,
    Box,
    Parts,
    Pattern,
    copy_column,
    copy_items,
    copy_keys,
    copy_keys_on,
    copy_row,
    mark_of,
)
from stategraph.compiler.recording.values import (
    SEALED,
    Dyn,
    Foreign,
    Missing,
    Object,
    Raised,
    Seq,
    Value,
    Virtual,
    is_frozen,
    is_static,
    is_word,
    make_sequence,
)
from stategraph.compiler.semantics.argument_types import READING
from stategraph.compiler.semantics.introspection import by_characters, class_of
from stategraph.compiler.semantics.protocols import branch_on
from stategraph.compiler.semantics.scalars import (
    arithmetic,
    cast,
    every,
    less_than,
    negate,
    plus,
    select,
)
from stategraph.model.equality import equality

_KEYED = dict, set, frozenset, list, tuple, deque
_Found = tuple[Value, Callable[[], Value]]
"""A number that is 0 if a key is absent, and what reads its value if it is not."""
_COMPARING = {"__eq__", "__hash__"}


def _base_if_large(r: Recorder, container: Value, key: Value) -> type | None:
    """The builtin class as which a container reads, if it is to be copied."""
    kind = container.kind if type(container) is Dyn else None
    mark = mark_of(container, kind)
    if isinstance(container, Virtual) or mark not in r.codes.large:
        return None
    if mark is SHORT_TUPLES or is_static(container, key):
        return None
    cls = class_of(r, container)
    if not purity.class_traits(cls).isdisjoint(READING):
        return None
    base = purity.builtin_base(cls)
    return dict if base is defaultdict else base


def item(r: Recorder, container: Value, key: Value) -> Value:
    """``container[key]``."""
    if shelf := _shelf_of(r, container):
        return _item_on(r, shelf, container, key)
    base = _base_if_large(r, container, key)
    if base is dict:
        return _value_for(r, container, key)
    if base is np.ndarray and type(container) is np.ndarray and type(key) is Seq:
        is_cell = key.cls is tuple and len(key.items) == container.ndim
        return _cell(r, container, key.items, container.shape) if is_cell else Missing
    is_row = base in (list, tuple, str) or (base is np.ndarray and _is_one_row(r, container))
    return _cell(r, container, [key], None) if is_row else Missing


def _is_one_row(r: Recorder, array: Value) -> bool:
    is_array = class_of(r, array) is np.ndarray
    return is_array and r.specialize(r.pure(getattr, array, "ndim", result=int), stable=True) == 1


def _cell(r: Recorder, rows: Value, indices: list[Value], shape: tuple[int, ...] | None) -> Value:
    # numpy takes a truth value for a mask.
    if not all(is_word(index) and r.kind(index) not in (bool, np.bool_) for index in indices):
        return Missing
    address = r.pure(copy_row, rows, r.tables, result=int)
    if not branch_on(r, address, stable=True):
        return Missing
    place: Value = 0
    for index, size in zip(indices, shape or [r.compute(op.READ, address, op.COUNT)], strict=True):
        index = from_the_front(r, cast(r, index, int), size)
        place = plus(r, arithmetic(r, operator.mul, place, size), index) if shape else index
    return _opened(r, _read(r, address, place))


def from_the_front(r: Recorder, index: Value, size: Value) -> Value:
    """The place that an index means. It checks the bounds."""
    if branch_on(r, less_than(r, index, 0), stable=True):
        index = plus(r, index, size)
    is_within = every(r, [negate(r, less_than(r, index, 0)), less_than(r, index, size)])
    if not branch_on(r, is_within, stable=True):
        raise Raised(IndexError)
    return index


def _read(r: Recorder, address: Value, place: Value) -> Value:
    word = r.compute(op.READ, address, place)
    return r.by_outcome(word.register, r.compute(op.READ, address, op.OUTCOME))


def _value_for(r: Recorder, table: Value, key: Value) -> Value:
    value = get(r, table, key, _Absent)
    if value is not _Absent:
        return value
    cls = class_of(r, table)
    if not hasattr(cls, "__missing__"):
        raise Raised(KeyError)
    return 0 if cls is Counter else Missing


class _Absent:
    """The default that no dict holds."""


def get(r: Recorder, table: Value, key: Value, default: Value) -> Value:
    """``dict.get(table, key, default)``."""
    found = _look_up(r, table, key, with_values=True)
    if found is None:
        return Missing
    is_there, read = found
    return _opened(r, read()) if branch_on(r, is_there) else default


def contains(r: Recorder, container: Value, key: Value) -> Value:
    """``key in container``."""
    found = _look_up(r, container, key, with_values=False)
    return Missing if found is None else cast(r, found[0], bool)


def _look_up(r: Recorder, container: Value, key: Value, *, with_values: bool) -> _Found | None:
    shelf = _shelf_of(r, container)
    if (class_of(r, container) if shelf else _base_if_large(r, container, key)) not in _KEYED:
        return None
    leaves: list[int] = []
    pattern = _pattern(r, key, leaves)
    if pattern is None:
        return None
    keyed = r.keyed(pattern, with_values)
    may_be_boxed = is_static(container) and _is_of_numbers(pattern)
    if may_be_boxed and (box := r.tables.box(container, keyed)):
        return _in_box(r, box, [Dyn(leaf, int) for leaf in leaves])
    copy = copy_keys_on if shelf else copy_keys
    number = r.pure(copy, shelf or container, r.tables, keyed, result=int)
    if not branch_on(r, number, stable=True):
        return None
    owner = r.register(container if shelf else number)
    value = r.instruction(op.LOOK_UP, r.register(True), keyed.table, [owner, *leaves])
    outcome = Dyn(value + 1, int)  # it is one more than its number, or 0 if the key is absent
    return outcome, lambda: r.by_outcome(value, plus(r, outcome, -1))


def _is_of_numbers(pattern: Pattern) -> bool:
    if isinstance(pattern, Parts):
        return bool(pattern.parts) and all(map(_is_of_numbers, pattern.parts))
    return pattern is int


def _in_box(r: Recorder, box: Box, numbers: list[Dyn]) -> _Found:
    """It takes no branch."""
    place: Value = 0
    for number, low, size in zip(numbers, box.lows, box.sizes, strict=True):
        beyond = low + size - 1
        is_within = every(r, [less_than(r, low - 1, number), less_than(r, number, beyond)])
        offset = plus(r, select(r, is_within, number, beyond), -low)
        place = plus(r, arithmetic(r, operator.mul, place, size), offset)
    word = r.compute(op.READ, box.bitmap, r.compute(op.SHIFT_RIGHT, place, WORD_SHIFT))
    shifted = r.compute(op.SHIFT_RIGHT, word, r.compute(op.AND, place, (1 << WORD_SHIFT) - 1))
    return r.compute(op.AND, shifted, 1), lambda: _read(r, box.values, place)


def _pattern(r: Recorder, key: Value, leaves: list[int]) -> Pattern | None:
    """A key's pattern, if its words tell it from all others. Their registers go to `leaves`."""
    key = by_characters(r, r.fold(key))
    if is_word(key):
        leaves.append(r.register(key))
        return int
    if not isinstance(key, Virtual):
        is_code = r.kind(key) is not Foreign and not r.codes.ambiguous
        leaves.append(r.register(key, object) if is_code else 0)
        return object if is_code else None
    values = _compared_parts(key)
    if values is None or (key.cls is str and r.codes.ambiguous):
        return None
    parts = [_pattern(r, part, leaves) for part in values]
    cls = tuple if issubclass(key.cls, tuple) else key.cls
    return None if None in parts else Parts(cls, tuple(filter(None, parts)))


def _compared_parts(key: Virtual) -> list[Value] | None:
    if not purity.class_traits(key.cls).isdisjoint(_COMPARING):
        return None
    if type(key) is Seq and issubclass(key.cls, (tuple, str)):
        return key.items
    how = equality(key.cls)
    if type(key) is Object and is_frozen(key.cls) and how.hash == "generated":
        return [key.items[key.tag.index(name)] for name in how.fields]
    return None


# Entries on shelves. See `recording.shelves`.


def _shelf_of(r: Recorder, value: Value) -> Dyn | None:
    """The number of the shelf that a value is on."""
    if type(value) is not Dyn or value.kind is not Foreign or shelves.SHELVING not in r.codes.large:
        return None
    number = r.compute(op.SHIFT_RIGHT, value, PLACE_BITS)
    return number if branch_on(r, number, stable=True) else None


def _place_of(r: Recorder, entry: Dyn) -> Dyn:
    return r.compute(op.AND, entry, (1 << PLACE_BITS) - 1)


def _in_column(
    r: Recorder, shelf: Dyn, entry: Dyn, function: Callable[..., Value], *more: Value
) -> Value:
    address = r.pure(copy_column, shelf, r.tables, function, *more, result=int)
    return _read(r, address, _place_of(r, entry)) if branch_on(r, address, stable=True) else Missing


def from_shelf(r: Recorder, function: Callable[..., Value], entry: Value, *more: Value) -> Value:
    """What the memo would give for a call, if its first argument is on a shelf."""
    is_reader = function in shelves.READERS and is_static(*more)
    if not (is_reader or function in (type, purity.get_item)) or not (shelf := _shelf_of(r, entry)):
        return Missing
    if function is type:
        return r.pure(shelves.class_on, shelf, r.codes)
    if function is purity.get_item:
        return _item_on(r, shelf, entry, *more)
    value = _in_column(r, shelf, entry, function, *more)
    # The caller of `tuple` goes on to ask the memo about the result.
    return value if function is tuple else _opened(r, value)


def is_shelved_sequence(r: Recorder, value: Value) -> bool:
    """Whether a loop can go through it by place, with no need of a copy."""
    return bool(_shelf_of(r, value)) and class_of(r, value) in (list, tuple)


def has_attribute_in_column(r: Recorder, entry: Value, name: str) -> bool:
    """Whether an object's attribute can be had without knowing which object it is."""
    if not (shelf := _shelf_of(r, entry)):
        return False
    if not hasattr(type(purity.in_class(class_of(r, entry), name)), "__get__"):
        return True
    is_overridden = r.pure(shelves.is_overridden, shelf, r.codes, name, result=bool)
    return not branch_on(r, is_overridden, stable=True)


def _item_on(r: Recorder, shelf: Dyn, entry: Dyn, key: Value) -> Value:
    cls = class_of(r, entry)
    is_sequence = issubclass(cls, (list, tuple))
    # Items in the same place are likelier to have one type than are all the items.
    if type(key) in (int, str) and (is_sequence or cls is dict):
        value = _in_column(r, shelf, entry, purity.get_item, key)
        if value is not Missing:
            return _opened(r, value)
    if cls is dict:
        return _value_for(r, entry, key)
    if not is_sequence or isinstance(key, Virtual) or r.kind(key) is not int:
        return Missing
    address = r.pure(copy_items, shelf, r.tables, result=int)
    if not branch_on(r, address, stable=True):
        return Missing
    place = _place_of(r, entry)
    start = r.compute(op.READ, address, place)
    end = r.compute(op.READ, address, plus(r, place, 1))
    index = from_the_front(r, key, r.compute(op.SUBTRACT, end, start))
    return _opened(r, _read(r, address, plus(r, start, index)))


def _opened(r: Recorder, entry: Value) -> Value:
    """An entry that is known by what it holds, in the form that the rules' own values have."""
    if not (shelf := _shelf_of(r, entry)):
        return entry
    cls = class_of(r, entry)
    if shelves.is_atom(cls):  # it has stood among containers
        atom = _in_column(r, shelf, entry, purity.same)
        return r.pure(purity.same, entry) if atom is Missing else atom
    if not issubclass(cls, tuple) and not is_frozen(cls):
        return entry
    count = r.specialize(r.pure(shelves.part_count, shelf, r.codes, result=int), stable=True)
    if not count:
        return entry
    if issubclass(cls, tuple):
        return make_sequence(cls, [r.pure(purity.get_item, entry, n) for n in range(count)])
    names = equality(cls).fields
    return Object(cls, [r.pure(getattr, entry, name) for name in names], names, SEALED)
