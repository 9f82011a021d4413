"""Guessing a form from a sample."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from stategraph.compiler.forms import BitSet, Fixed, Form, Growing, Leaf, Limbs
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import Codes, is_internable
from stategraph.compiler.recording.joins import common_kind
from stategraph.compiler.recording.values import LIMB, WORDS, Char, contents
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.arrays import MOST_CELLS
from stategraph.model.equality import attributes, compares_all, equality
from stategraph.model.freezing import FrozenDict, Record, State, class_of, fields_of
from stategraph.model.text import brief

_DICTS = dict, Counter, defaultdict
_MANY = 0.25
"""A part that has so many different values for each state would gain little from the memo."""
_MOST_PAIRS = 300  # of key and value, for dicts to be compared as sets
_COPYING = {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__getattr__"}


class Guesser:
    """If `keyed`, the states' own equality does not count. If `loose`, the values are twins."""

    def __init__(self, codes: Codes, *, keyed: bool, loose: bool) -> None:
        self._codes = codes
        self._keyed = keyed
        self._loose = loose
        self.members: dict[Hashable, None] = {}
        """Those of the sets."""
        self.has_counters = False
        """Their twins lack the keys whose count is 0."""
        self.exact = True
        """Whether states are equal just if their cells are, where no codes are ambiguous."""

    def form(self, path: str, values: Sequence[State], many: float = 0) -> Form:
        """With more than `many` different values, a string or a sequence is taken apart."""
        classes = set(map(class_of if self._loose else type, values))
        cls = class_of(values[0]) if self._loose else type(values[0])
        first = values[0]
        if self._loose and all(issubclass(each, tuple) for each in classes):
            classes = {tuple}
            cls = tuple
        if classes == {int} and (bits := max(map(int.bit_length, values))) >= LIMB:
            if bits > max(LIMB * self._codes.limbs, LIMB + 2):
                self._codes.widen()
            if self._codes.limbs > 1:
                return Limbs(path, int, self._codes)
        if len(classes) > 1 or cls in WORDS:
            return self._leaf(path, values)
        many = many or -1
        if cls in (set, frozenset):
            self.members.update(dict.fromkeys(chain.from_iterable(values)))
            return BitSet(path, cls, self._codes)
        if cls is np.ndarray:
            return self._array(path, values)
        if cls in (str, tuple, list, deque) or (issubclass(cls, tuple) and hasattr(cls, "_fields")):
            return self._sequence(path, cls, values, many)
        if cls in _DICTS or (cls is FrozenDict and self._loose):
            return self._dict(path, cls, values, many)
        is_record = hasattr(cls, "__dataclass_fields__") or type(first) is Record
        is_users = purity.OPAQUE not in purity.class_traits(cls) and bool(attributes(first))
        if is_record or (is_users and not is_internable(first)):
            return self._object(path, cls, values, many)
        return self._leaf(path, values)

    def _parts(self, paths: list[str], rows: Sequence[Sequence[State]], many: float) -> list[Form]:
        many = many if many > 0 else max(30, _MANY * len(rows))
        columns = zip(*rows, strict=True)
        return [self.form(path, column, many) for path, column in zip(paths, columns, strict=True)]

    def _leaf(self, path: str, values: Sequence[State]) -> Leaf:
        if self._loose:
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
        return Leaf(path, str if common is Char else common, common)

    def _sequence(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        self._check_equality(path, cls, values)
        if any(getattr(value, "maxlen", None) is not None for value in values):
            raise Refusal(f"{path} is a deque with a maxlen", "Use a tuple, and slice it")
        rows = [v if cls in (str, list, deque) else tuple(tuple.__iter__(v)) for v in values]
        sizes = set(map(len, rows))
        if len(sizes) > 1 or cls is str:
            held = rows if cls in (str, tuple) else list(map(tuple, rows))
            are_immutable = cls is str or self._loose or all(map(is_internable, held))
            if are_immutable and (len(set(held)) <= many or (sizes <= {0, 1} and cls is str)):
                return self._leaf(path, values) if held is rows else Leaf(path, cls, tuple, True)
        if len(sizes) > 1:
            return self._growing(path, cls, rows)
        names = [f".{name}" for name in getattr(cls, "_fields", ())]
        paths = [path + name for name in names or map("[{}]".format, range(len(rows[0])))]
        return Fixed(path, cls, self._alike(self._parts(paths, rows, many)))

    def _growing(self, path: str, cls: type, rows: Sequence[Sequence[State]]) -> Growing:
        longest = max(map(len, rows))
        flat = list(chain.from_iterable(rows))
        if longest > MOST_CELLS:
            raise Refusal(f"{path} grows beyond {MOST_CELLS:,} items", "Keep less in the state")
        return Growing(path, cls, self.form(f"{path}[i]", flat, len(flat)), 2 * longest + 6)

    def _alike(self, parts: list[Form]) -> list[Form]:
        """Where one cell of a board has varied in type, the others are likely to."""
        leaves = [part for part in parts if type(part) is Leaf and not part.boxed]
        if len(leaves) == len(parts) > 5 and any(leaf.kind is object for leaf in leaves):
            return [Leaf(leaf.path, object, object) for leaf in leaves]
        return parts

    def _array(self, path: str, values: Sequence[Any]) -> Form:
        dtype, _ = extra = values[0].dtype, values[0].shape
        kinds = sorted(
            map("{0[0]} in the shape {0[1]}".format, {(v.dtype, v.shape) for v in values})
        )
        if dtype.type not in WORDS or not 0 < values[0].size <= MOST_CELLS or len(kinds) > 1:
            raise Refusal(
                f"{path} is a numpy array of {', or of '.join(kinds[:2])}",
                f"Keep to one shape, with at most {MOST_CELLS:,} whole numbers of one dtype",
            )
        cells: list[Form] = [Leaf(path, dtype.type, dtype.type)] * values[0].size
        return Fixed(path, np.ndarray, cells, None, extra)

    def _dict(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        names = tuple(values[0])
        factory = getattr(values[0], "default_factory", None)
        self.has_counters |= cls is Counter
        if (
            self._loose
            and not self.has_counters
            and all(v.keys() == values[0].keys() for v in values)
        ):
            rows = [[value[name] for name in names] for value in values]
        elif self._loose:
            pairs = dict.fromkeys(pair for value in values for pair in value.items())
            if (
                len(set(values)) <= many
                or len(pairs) > _MOST_PAIRS
                or not is_internable(tuple(pairs))
            ):
                return self._leaf(path, values)
            self.members |= pairs
            return BitSet(path, FrozenDict, self._codes)
        elif is_internable(names) and all(repr(tuple(value)) == repr(names) for value in values):
            rows = [list(value.values()) for value in values]
        elif cls is not defaultdict and all(is_internable(contents(value)) for value in values):
            self.exact = False  # the order of its keys does not count
            held = list(map(contents, values))
            if len(set(held)) <= many:
                return Leaf(path, cls, tuple, True)
            return self._growing(path, cls, held)
        else:
            raise Refusal(
                f"{path} is a {cls.__name__} whose keys vary, and that holds what can change",
                "Use a plain dict with all its keys from the start, or with tuples as values",
            )
        parts = self._parts([f"{path}[{brief(name)}]" for name in names], rows, many)
        return Fixed(path, cls, self._alike(parts), names, factory)

    def _object(self, path: str, cls: type, values: Sequence[Any], many: float) -> Form:
        self._check_equality(path, cls, values)
        named = [(self._loose and fields_of(value)) or attributes(value) for value in values]
        names = tuple(named[0])
        if any(each.keys() != named[0].keys() for each in named):
            raise Refusal(
                f"{path} is a {cls.__name__} whose attributes vary", "Set them all in __init__"
            )
        if hooks := purity.class_traits(cls) & _COPYING:
            raise Refusal(f"{path} is a {cls.__name__}, with its own {min(hooks)}", "Remove that")
        rows = [[each[name] for name in names] for each in named]
        return Fixed(path, cls, self._parts([f"{path}.{n}" for n in names], rows, many), names)

    def _check_equality(self, path: str, cls: type, values: Sequence[State]) -> None:
        how = equality(cls)
        are_sequences = issubclass(cls, (tuple, str, list, deque))
        if are_sequences:
            is_exact = cls is str or (how.by == "items" and how.hash != "own")
        elif self._loose:
            is_exact = how.by == "fields" and how.hash != "own"
        else:
            is_exact = compares_all(values[0])
        has_extras = are_sequences and cls is not tuple and any(map(attributes, values[-9:]))
        if has_extras or not (is_exact or (self._keyed and not self._loose)):
            raise Refusal(
                f"{path} is a {cls.__name__}, whose == does not simply compare all that it holds",
                "Make it a dataclass that compares all its fields, or give the Problem a key",
            )
        self.exact &= is_exact
