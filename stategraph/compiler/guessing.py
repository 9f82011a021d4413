"""Inferring a form from a sample of states.

It looks at one part of all the states at a time. The main choice is whether to intern a string or a
sequence whole, in one cell, or to split it into its items. Interning is compact, and operations on
the part are then look-ups in the memo. But each new value costs a call to Python, so a part that
takes many different values is split.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from stategraph.compiler.forms import (
    BitSet,
    Constant,
    Delimited,
    Either,
    Fixed,
    Form,
    Growing,
    Leaf,
    Limbs,
    Link,
    spelt_out,
)
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, is_internable
from stategraph.compiler.recording.joins import common_kind
from stategraph.compiler.recording.values import LIMB, WORDS, Char, contents
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.arrays import MOST_CELLS
from stategraph.model.copying import copy_state
from stategraph.model.equality import (
    attributes,
    compares_all,
    equality,
    hashes_only,
    parts_in_equality,
)
from stategraph.model.freezing import FrozenDict, Record, State, class_of, freeze
from stategraph.model.text import brief

_DICTS = dict, Counter, defaultdict
_VALUES_PER_STATE = 0.25
"""A part with more different values than this, per state, would gain little from the memo."""
_MOST_PAIRS = 300  # of key and value, for dicts to be compared as sets
_DELIMITERS = ",;|/ -_:"
_FEW_ITEMS = 12  # in three stacks. Each way to share them out has paths of its own.
_STACK_DELIMITERS = ";|/])"
_WORD = re.compile(r"\w+")
_MOST_BLANKS = 5  # a board seldom has more, so such a character is taken for a delimiter
_LARGE = 600  # bytes
_HUGE = 4000
_HASHED = 200  # objects of the sample
_COPYING = {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__getattr__"}


class Guesser:
    """Infers the form of states or, if the values are `frozen`, that of their keys.

    If the problem is `keyed`, the states' own equality does not count.
    """

    def __init__(self, codes: Codes, *, keyed: bool, frozen: bool) -> None:
        self._codes = codes
        self._keyed = keyed
        self._frozen = frozen
        self._enclosing: list[type] = []
        """The classes of the objects that hold the part at hand."""
        self.members: dict[Hashable, None] = {}
        """The members of all the sets that it has met."""
        self.has_counters = False
        """A frozen Counter lacks the keys whose count is 0, so a frozen dict's keys may vary."""
        self.splits_stacks = False
        """The states' stacks have a cell for each item, so their keys must not be interned."""
        self.exact = True
        """Whether states are equal just if their cells are, where no codes are ambiguous."""

    def form(self, path: str, values: Sequence[State], many: float = 0) -> Form:
        """The form for the values that one part takes. With more than `many`, it is split."""
        classes = set(map(class_of if self._frozen else type, values))
        if self._frozen and all(issubclass(cls, tuple) for cls in classes):
            classes = {tuple}  # a named tuple is equal to a plain one
        if len(classes) > 1:
            return self._mixed(path, values, many)
        [cls] = classes
        if cls is int and self._needs_limbs(values):
            return Limbs(path, int, self._codes)
        if cls in WORDS:
            return self._leaf(path, values)
        if cls is float and _are_many_floats(values, many):
            return Leaf(path, float, float)
        if cls in (set, frozenset):
            self.members.update(dict.fromkeys(chain.from_iterable(values)))
            return BitSet(path, cls, self._codes)
        if cls is np.ndarray:
            return self._array(path, values)
        if cls in (str, tuple, list, deque) or purity.builtin_base(cls) is tuple:
            return self._sequence(path, cls, values, many)
        if cls in _DICTS or (cls is FrozenDict and self._frozen):
            return self._dict(path, cls, values, many)
        first = values[0]
        is_record = hasattr(cls, "__dataclass_fields__") or type(first) is Record
        is_users = purity.OPAQUE not in purity.class_traits(cls) and bool(attributes(first))
        if is_record or (is_users and not is_internable(first)):
            return self._object(path, cls, values, many)
        return self._leaf(path, values)

    def _mixed(self, path: str, values: Sequence[State], many: float) -> Form:
        """For values of several classes, such as lists and `None`."""
        by_class = defaultdict(list)
        for value in values:
            by_class[type(value)].append(value)
        # A number is often 0 at the start, and then a float.
        needs_word = _are_many_floats(by_class.get(float, []), many) and path != "state"
        are_exact = all(type(n) is float or (type(n) is int and abs(n) < 2**53) for n in values)
        if needs_word and self._frozen and are_exact:
            return Leaf(path, float, float)
        fits_one_cell = self._frozen or (all(map(is_internable, values)) and not needs_word)
        if fits_one_cell or not self._may_mix(path, set(by_class)):
            return self._leaf(path, values)
        self.exact = False  # a list and a tuple may be the same state
        return Either(path, object, [self.form(path, alike, many) for alike in by_class.values()])

    def _may_mix(self, path: str, classes: set[type]) -> bool:
        if path == "state":  # links and constants are looked for in one class only
            return classes <= {tuple, list, set, frozenset}
        if classes == {int, float}:
            return True
        if not classes.isdisjoint(self._enclosing):  # a linked list has no end
            return False
        # The user's own hash may tell a list from a tuple, as a key's cells do not.
        is_hashed = any(equality(cls).hash == "own" for cls in self._enclosing)
        return self._keyed or not is_hashed or len(classes - {NoneType}) == 1

    def _needs_limbs(self, numbers: Sequence[int]) -> bool:
        bits = max(map(int.bit_length, numbers))
        if bits > max(LIMB * self._codes.limbs, LIMB + 2):  # one register holds two bits more
            self._codes.widen()
        return bits >= LIMB and self._codes.limbs > 1

    def _parts(self, paths: list[str], rows: Sequence[Sequence[State]], many: float) -> list[Form]:
        many = many or _many(rows)
        columns = zip(*rows, strict=True)
        are_stacks = _are_stacks(rows)
        if are_stacks and not self._frozen and _are_best_split(rows):
            self.splits_stacks = True
            stacks = list(chain.from_iterable(rows))
            return [self._growing(path, type(stacks[0]), stacks) for path in paths]
        parts = [self.form(path, column, many) for path, column in zip(paths, columns, strict=True)]
        if not are_stacks or not any(type(part) is Leaf for part in parts):
            return parts
        # Paths do not join where lengths differ, and a stack that has yet to change will do so.
        if self._frozen:
            return [Leaf(path, object, object) for path in paths]
        return [Leaf(part.path, part.cls, tuple, boxed=part.cls is not tuple) for part in parts]

    def _leaf(self, path: str, values: Sequence[State]) -> Leaf:
        if self._frozen:
            kind = int if all(type(value) in WORDS for value in values) else object
            return Leaf(path, kind, kind)
        for value in {id(value): value for value in values}.values():
            if is_internable(value):
                continue
            name = type(value).__name__
            if other := next((type(v) for v in values if type(v) is not type(value)), None):
                raise Refusal(
                    f"{path} is a {name} in some states, and a {other.__name__} in others",
                    "Give it one type in all states, the start too",
                )
            raise Refusal(
                f"{path} holds a {name}, {brief(value)}",
                "Keep to numbers, strings, enums, dataclasses, and containers of those",
            )
        kinds = {Char if type(v) is str and len(v) == 1 else type(v) for v in values}
        common = common_kind(kinds) or object
        if common is float:
            return Leaf(path, float, object)
        return Leaf(path, str if common is Char else common, common)

    def _sequence(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        self._check_equality(path, cls, values)
        if any(getattr(value, "maxlen", None) is not None for value in values):
            raise Refusal(f"{path} is a deque with a maxlen", "Use a tuple, and slice it")
        rows = [v if cls in (str, list, deque) else tuple(tuple.__iter__(v)) for v in values]
        sizes = set(map(len, rows))
        if self.splits_stacks and path.startswith("key") and len(sizes) > 1:
            return self._growing(path, cls, rows)
        if len(sizes) > 1 or cls is str:
            is_boxed = cls not in (str, tuple)
            wholes = list(map(tuple, rows)) if is_boxed else rows
            can_intern = cls is str or self._frozen or all(map(is_internable, wholes))
            are_characters = cls is str and sizes <= {0, 1}
            if can_intern and (len(set(wholes)) <= many or are_characters):
                return Leaf(path, cls, tuple, boxed=True) if is_boxed else self._leaf(path, values)
        if cls is str and path.startswith("key") and (delimiter := _between_stacks(values)):
            return self._delimited(path, values, delimiter, many=len(values))
        if cls is str and (delimiter := _between_items(values)):
            return self._delimited(path, values, delimiter, many)
        if len(sizes) > 1:
            return self._growing(path, cls, rows)
        if hasattr(cls, "_fields"):
            paths = [f"{path}.{name}" for name in cls._fields]
        else:
            paths = [f"{path}[{place}]" for place in range(len(rows[0]))]
        return Fixed(path, cls, self._alike(self._parts(paths, rows, many)))

    def _delimited(self, path: str, texts: Sequence[str], delimiter: str, many: float) -> Form:
        fields = [tuple(text.split(delimiter)) for text in texts]
        return Delimited(path, str, delimiter, self.form(path, fields, many))

    def _growing(self, path: str, cls: type, rows: Sequence[Sequence[State]]) -> Growing:
        longest = max(map(len, rows))
        flat = list(chain.from_iterable(rows))
        if longest > MOST_CELLS:
            raise Refusal(f"{path} grows beyond {MOST_CELLS:,} items", "Keep less in the state")
        item = self.form(f"{path}[i]", flat, many=len(flat))
        return Growing(path, cls, item, room=2 * longest + 6)

    def _alike(self, parts: list[Form]) -> list[Form]:
        """Where one cell of a board has varied in type, the others are likely to."""
        leaves = [part for part in parts if type(part) is Leaf and not part.boxed]
        if len(leaves) == len(parts) > 5 and any(leaf.cls is object for leaf in leaves):
            return [Leaf(leaf.path, object, object) for leaf in leaves]
        return parts

    def _array(self, path: str, values: Sequence[Any]) -> Form:
        first = values[0]
        kinds = {(value.dtype, value.shape) for value in values}
        if first.dtype.type not in WORDS or not 0 < first.size <= MOST_CELLS or len(kinds) > 1:
            texts = sorted(f"{dtype} in the shape {shape}" for dtype, shape in kinds)
            raise Refusal(
                f"{path} is a numpy array of {', or of '.join(texts[:2])}",
                f"Keep to one shape, with at most {MOST_CELLS:,} whole numbers of one dtype",
            )
        cells: list[Form] = [Leaf(path, first.dtype.type, first.dtype.type)] * first.size
        return Fixed(path, np.ndarray, cells, extra=(first.dtype, first.shape))

    def _dict(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        names = tuple(values[0])
        self.has_counters |= cls is Counter
        if self._frozen:
            if self.has_counters or any(value.keys() != values[0].keys() for value in values):
                return self._varying_frozen_dict(path, values, many)
        # The texts differ also where the keys are in another order, or are equal as 1 and True are.
        elif not is_internable(names) or any(repr(tuple(value)) != repr(names) for value in values):
            return self._varying_dict(path, cls, values, many)
        rows = [[value[name] for name in names] for value in values]
        parts = self._parts([f"{path}[{brief(name)}]" for name in names], rows, many)
        factory = getattr(values[0], "default_factory", None)
        return Fixed(path, cls, self._alike(parts), names, factory)

    def _varying_frozen_dict(self, path: str, values: Sequence[Any], many: float) -> Form:
        """The order of its pairs must not count, so it is interned whole, or is a set of them."""
        pairs = dict.fromkeys(pair for value in values for pair in value.items())
        if len(set(values)) <= many or len(pairs) > _MOST_PAIRS or not is_internable(tuple(pairs)):
            return self._leaf(path, values)
        self.members |= pairs
        return BitSet(path, FrozenDict, self._codes)

    def _varying_dict(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        rows = list(map(contents, values))
        if cls is defaultdict or not all(map(is_internable, rows)):
            raise Refusal(
                f"{path} is a {cls.__name__} whose keys vary, and that holds what can change",
                "Use a plain dict with all its keys from the start, or with tuples as values",
            )
        self.exact = False  # the cells keep the order of its keys, which ``==`` ignores
        if len(set(rows)) <= many:
            return Leaf(path, cls, tuple, boxed=True)
        return self._growing(path, cls, rows)

    def _object(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        self._check_equality(path, cls, values)
        named = list(map(_compared if self._frozen else attributes, values))
        names = tuple(named[0])
        if any(each.keys() != named[0].keys() for each in named):
            raise Refusal(
                f"{path} is a {cls.__name__} whose attributes vary", "Set them all in __init__"
            )
        if hooks := purity.class_traits(cls) & _COPYING:
            raise Refusal(f"{path} is a {cls.__name__}, with its own {min(hooks)}", "Remove that")
        many = many or _many(values)
        self._enclosing.append(cls)
        parts: list[Form] = []
        try:
            for name in names:
                column = [each[name] for each in named]
                if path == "state" and self._is_uncompared(values[0], name):
                    parts.append(self._uncompared(cls, name, column, many))
                else:
                    parts.append(self.form(f"{path}.{name}", column, many))
        finally:
            self._enclosing.pop()
        self.exact &= not any(type(part) in (Link, Constant) for part in parts)
        return Fixed(path, cls, parts, names)

    def _is_uncompared(self, start: State, name: str) -> bool:
        if self._frozen:
            return False
        return self._keyed or name not in (parts_in_equality(start) or [name])

    def _uncompared(self, cls: type, name: str, column: Sequence[State], many: float) -> Form:
        """An attribute of the state needs no cells, if it holds a parent or a constant."""
        path = f"state.{name}"
        if set(map(type, column)) == {cls, NoneType}:
            return Link(path, cls, name)
        # The first states are copied for the rules, so a small sample may show nothing shared.
        is_shared = len(set(map(id, column))) < len(column)
        if constant := as_constant(name, column, _LARGE if is_shared else _HUGE):
            return constant
        try:
            return self.form(path, column, many)
        except Refusal:  # it has what no cell can hold, such as a function
            if constant := as_constant(name, column, 0):
                return constant
            raise

    def _check_equality(self, path: str, cls: type, values: Sequence[State]) -> None:
        """Refuse a class whose ``==`` is not that of some of its cells, unless a key stands in."""
        how = equality(cls)
        are_sequences = issubclass(cls, (tuple, str, list, deque))
        if are_sequences:
            # A tuple's own hash may tell apart what the cells of a key would take for one.
            is_trusted = how.hash != "own" or (hasattr(cls, "_fields") and not self._frozen)
            is_exact = is_known = cls is str or (how.by == "items" and is_trusted)
        elif type(values[0]) is Record:
            is_exact = is_known = True
        elif self._frozen and self._keyed and how.hash == "own":
            is_exact = is_known = False  # it tells a list from a tuple, as a key's cells do not
        else:
            is_exact = compares_all(values[0])
            is_known = is_exact or is_compared_by_parts(values)
        has_extras = are_sequences and cls is not tuple and any(map(attributes, values[-9:]))
        is_compared = self._frozen or not self._keyed
        if has_extras or (is_compared and not is_known):
            raise unknown_equality(path, cls)
        self.exact &= is_exact


def _are_stacks(rows: Sequence[Sequence[State]]) -> bool:
    """Whether the parts in each row are sequences that pass items to one another."""
    stacks = list(chain.from_iterable(rows))
    if len(rows[0]) < 3 or set(map(type, stacks)) not in ({list}, {tuple}, {deque}):
        return False
    lengths = {tuple(map(len, row)) for row in rows}
    is_total_fixed = len(set(map(sum, lengths))) == 1
    return len(lengths) > 1 and is_total_fixed and all(map(is_internable, map(tuple, stacks)))


def _are_best_split(rows: Sequence[Sequence[State]]) -> bool:
    """Whether stacks have few lengths to branch on, but many values, as in a blocks world."""
    items = list(chain.from_iterable(rows[0]))
    if len(rows[0]) > 3 or len(items) > _FEW_ITEMS:
        return False
    # The text of a key would branch on the length of each word.
    are_characters = all(len(str(item)) == 1 for item in items)
    values = set(map(tuple, chain.from_iterable(rows)))
    take_any_order = len(set(map(frozenset, values))) < len(values)
    return are_characters and take_any_order


def _between_stacks(texts: Sequence[str]) -> str | None:
    """A character that parts a key into sequences of varying length, as in ``"ab||c"``."""
    for delimiter in _STACK_DELIMITERS:
        if not all(delimiter in text for text in texts):
            continue
        rows = [text.split(delimiter) for text in texts]
        words = {tuple(len(_WORD.findall(field)) for field in row) for row in rows}
        widths = {tuple(map(len, row)) for row in rows}
        has_lists = max(map(max, words)) > 1
        if len(words if has_lists else widths) > 1:
            return delimiter
    return None


def _between_items(texts: Sequence[str]) -> str | None:
    """A character that parts all these strings into fields, as in the text of a list."""
    for delimiter in _DELIMITERS:
        widths = {tuple(map(len, text.split(delimiter))) for text in texts}
        counts = set(map(len, widths))
        if len(widths) == 1 or min(counts) == 1 or not all(map(all, widths)):
            continue
        # Any other may be a cell of a board, whose rules are better served by its characters.
        if delimiter == "," or (len(counts) == 1 and min(counts) > _MOST_BLANKS):
            return delimiter
    return None


def as_constant(name: str, column: Sequence[State], least: int) -> Constant | None:
    """If it takes more than `least` bytes, and is the same in all states."""
    first = column[0]
    distinct = {id(value): value for value in column}
    spelling = spelt_out(first)
    if type(first) is str or len(spelling) <= least:
        return None
    if any(spelt_out(value) != spelling for value in distinct.values()):
        return None
    own = copy_state(first)  # since it may be the user's, and a graph keeps it
    return Constant(f"state.{name}", type(first), name, own, distinct | {id(own): own})


def _are_many_floats(floats: Sequence[float], many: float) -> bool:
    """A float that is worked out seldom recurs, so fewer count as many. No cell holds a NaN."""
    return len(set(floats)) > many / 4 and all(map(is_internable, floats))


def _many(states: Sequence[State]) -> float:
    return max(30, _VALUES_PER_STATE * len(states))


def is_compared_by_parts(objects: Sequence[State]) -> bool:
    """Whether some of their attributes, and nothing else, say which of them count as one."""
    compared = parts_in_equality(objects[0])
    if compared is None:
        return False
    return equality(type(objects[0])).hash != "own" or are_hashed_by(objects, compared)


def are_hashed_by(objects: Sequence[State], names: Collection[str]) -> bool:
    """Whether the user's own hash needs no other attributes than these."""
    return all(hashes_only(each, names) for each in objects[:: len(objects) // _HASHED + 1])


def unknown_equality(path: str, cls: type) -> Refusal:
    return Refusal(
        f"{path} is a {cls.__name__}, whose == and hash do not simply compare attributes",
        "Make it a dataclass, or give the Problem a key",
    )


def _compared(frozen: State) -> Mapping[str, State]:
    """The parts of a frozen object. One with its own hash is frozen, though its parts are not."""
    if type(frozen) is Record:
        return frozen._values
    return {name: freeze(part) for name, part in (parts_in_equality(frozen) or {}).items()}
