"""Records of states like some examples, made by a function that is written for their shape.

A general walk asks what each part is, and takes longer than most rules do. For objects that hold a
list of numbers and a parent, the function that is written here comes to this::

    def note(v0):
        if type(v0) is not c0: raise Misfit
        if len(v0.__dict__) != 2: raise Misfit
        v1 = v0.board
        v2 = v0.parent
        if type(v1) is not c1: raise Misfit
        if not are_atoms(map(type, v1)) and not need_none(v1): raise Misfit
        if type(v2) is not c0 and v2 is not None: raise Misfit
        return (check, v0, v0, ("board", "parent"), v1, v2, v1, len(v1), *v1)

The check is the same function without its guards, and compares what it makes with the record.
"""

import gc
import keyword
from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from types import CodeType

import numpy as np

from stategraph.model.equality import attributes, has_only_attributes
from stategraph.model.freezing import State, are_flat, are_immutable, is_bare_tuple, is_immutable
from stategraph.model.records import Record, attributes_of, builtin_base, items_of

_DEEPEST = 12  # levels of indentation
_MOST_EXAMPLES = 400  # of one part
_MOST_LINES = 300
_MOST_REMEMBERED = 1000  # immutable parts
_SHORT = 32  # items; a longer tuple may be shared, and is then known by its identity
_ROWS = list, tuple, dict, set
_GUARD = ": raise Misfit  # guard"


class Misfit(Exception):
    """A state is not of the examples' shape, or they have none that can be written down."""


def quick_noter(
    examples: Sequence[State],
    is_stop: Callable[[State], bool],
    links: Collection[str],
    is_small: Callable[[State], bool],
    atoms: set[type],
) -> Callable[[State], Record]:
    """It may raise `Misfit`.

    `is_stop` tells the parts that have records of their own. The attributes named in `links` hold
    such a part whenever they hold an object of the state's class. Where some parts are stops,
    only small others are looked into: a large one may be shared too, which a walk finds out.
    Parts whose classes are among the `atoms` are never looked into.
    """

    def needs_none(part: State) -> bool:
        return is_stop(part) or is_immutable(part)

    # States tend to hold the very same parts, such as the squares of a board.
    immutable_parts: list[State] = []  # which keeps their ids in use
    immutable_ids: set[int] = set()

    def need_none(parts: Collection[State]) -> bool:
        if immutable_ids.issuperset(map(id, parts)):
            return True
        if not (are_flat(parts, atoms) or are_immutable(parts)):
            return all(map(needs_none, parts))
        if len(immutable_ids) < _MOST_REMEMBERED:
            immutable_parts.extend(part for part in parts if id(part) not in immutable_ids)
            immutable_ids.update(map(id, parts))
        return True

    writer = _Writer(examples, is_stop, links, is_small, atoms)
    writer.value("v0", examples, 2)
    lines = writer.lines
    record = writer.whole()
    source = "\n".join(
        [
            *("def note(v0):", "    if True:", *lines, f"        return {record}"),
            *("def check(record):", "    v0 = record[1]", "    try:"),
            *(line for line in lines if not line.endswith(_GUARD)),
            *(
                f"        return {record} == record",
                "    except Exception:",
                "        return False",
            ),
        ]
    )
    names: dict[str, State] = {
        "ATOMS": atoms,
        "Misfit": Misfit,
        "are_atoms": atoms.issuperset,
        "get_referents": gc.get_referents,
        "is_immutable": is_immutable,
        "need_none": need_none,
        "needs_none": needs_none,
        "stops": writer.stops,
        **writer.classes,
    }
    exec(_compiled(source), names)
    return names["note"]  # type: ignore[no-any-return]


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<record>", "exec")


class _Writer:
    """Each method writes the lines for the value in a variable, from examples of that value."""

    def __init__(
        self,
        states: Sequence[State],
        is_stop: Callable[[State], bool],
        links: Collection[str],
        is_small: Callable[[State], bool],
        atoms: set[type],
    ) -> None:
        self._atoms = atoms
        self._states = set(map(id, states))
        self._is_stop = is_stop
        self._is_small = is_small
        self.stops: dict[int, State] = {}
        """Those among parts that are looked into. They are fixed, so that a check agrees with its
        record."""
        self._links = links
        self.classes: dict[str, type] = {}
        self.lines: list[str] = []
        self._variables = (f"v{number}" for number in count(1))
        self._pending = ["check", "v0"]
        """The next values of the record. One expression for many is quicker than a line each."""
        self._has_list = False

    def _write(self, depth: int, line: str) -> None:
        if depth > _DEEPEST or len(self.lines) > _MOST_LINES:
            raise Misfit
        self.lines.append("    " * depth + line)

    def _flush(self, depth: int) -> None:
        """Add the pending values to the list `out`, as a loop or a branch needs."""
        values = ", ".join(self._pending)
        if not self._has_list:
            self._write(depth, f"out = [{values}]")
        else:
            self._write(depth, f"out += ({values},)" if values else "pass")
        self._has_list = True
        self._pending = []

    def whole(self) -> str:
        """The expression for the record."""
        return f"({', '.join(['*out'] * self._has_list + self._pending)},)"

    def _class(self, kind: type) -> str:
        name = f"c{len(self.classes)}"
        self.classes[name] = kind
        return name

    def _mutable(self, examples: Sequence[State]) -> list[State]:
        """Those that need entries. A part may point back at its state, which has its own."""
        parts = [each for each in examples if not are_flat([each], self._atoms)]
        stops = {id(each): each for each in parts if self._is_stop(each)}
        self.stops |= stops
        classes = set(map(type, stops.values()))
        return [
            each
            for each in parts
            if id(each) not in stops and id(each) not in self._states and not is_immutable(each)
            if type(each) not in classes or (type(each) in _ROWS and self._is_small(each))
        ]

    def value(self, name: str, examples: Sequence[State], depth: int) -> None:
        mutable = examples if name == "v0" else self._mutable(examples)
        by_class: dict[type, list[State]] = {}
        for each in mutable:
            by_class.setdefault(type(each), []).append(each)
        if len(by_class) == 1 and len(mutable) == len(examples):
            self._write(depth, f"if type({name}) is not {self._class(type(mutable[0]))}{_GUARD}")
            self._entries(name, mutable, depth)
            return
        if by_class:
            self._flush(depth)
        word = "if"
        for kind, alike in by_class.items():
            may_be_stop = name != "v0" and kind in map(type, self.stops.values())
            unless = f" and id({name}) not in stops" if may_be_stop else ""
            self._write(depth, f"{word} type({name}) is {self._class(kind)}{unless}:")
            self._entries(name, alike, depth + 1)
            self._flush(depth + 1)
            word = "elif"
        is_excused = self._excuse(name, examples)
        self._write(depth, f"{word} type({name}) not in ATOMS and not ({is_excused}){_GUARD}")

    def _excuse(self, name: str, examples: Sequence[State]) -> str:
        """The test that a value which is no atom needs no entries, the likeliest case first."""
        if name == "v0":
            return "is_immutable(v0)"
        general = f"{name} is v0 or needs_none({name})"
        for each in examples:
            kind = type(each)
            if (kind is frozenset or is_bare_tuple(kind)) and len(each) <= _SHORT:
                is_flat = f"are_atoms(map(type, {name}))"
                return f"type({name}) is {self._class(kind)} and {is_flat} or {general}"
        return general

    def _entries(self, name: str, alike: Sequence[State], depth: int) -> None:
        kind = type(alike[0])
        base = builtin_base(kind)
        if base is object:
            self._attributes(name, alike, depth)
        elif kind is np.ndarray:
            self._write(depth, f"if {name}.dtype.hasobject{_GUARD}")
            self._pending += name, "2", f"{name}.shape", f"{name}.tobytes()"
        elif base in (list, set, dict, deque, tuple, frozenset) and _iterates_as(kind, base):
            self._items(name, base, alike, depth)
            if base is not kind and (kind.__dictoffset__ or attributes_of(alike[0])):
                self._attributes(name, alike, depth)
        else:
            raise Misfit

    def _attributes(self, name: str, alike: Sequence[State], depth: int) -> None:
        example = alike[0]
        kind = type(example)
        names = tuple(attributes_of(example))
        has_hook = kind.__getattribute__ is not builtin_base(kind).__getattribute__
        if has_hook or not all(_is_plain_attribute(example, each) for each in names):
            raise Misfit
        if kind.__dictoffset__:  # this is no guard, since the check needs it too
            self._write(depth, f"if {_count_differs(name, example)}: raise Misfit")
        variables = dict(zip(names, self._variables, strict=False))
        for attribute, variable in variables.items():
            self._write(depth, f"{variable} = {name}.{attribute}")
        self._pending += name, repr(names), *variables.values()
        for attribute, variable in variables.items():
            if name == "v0" and attribute in self._links:
                test = f"type({variable}) is not {self._class(kind)} and {variable} is not None"
                self._write(depth, f"if {test}{_GUARD}")
            else:
                self.value(variable, [getattr(each, attribute, None) for each in alike], depth)

    def _items(self, name: str, base: type, alike: Sequence[State], depth: int) -> None:
        values = f"(*{name}, *{name}.values())" if base is dict else name
        if base is dict:
            self._pending += name, f"2 * len({name})", f"*{name}", f"*{name}.values()"
        elif base not in (tuple, frozenset):
            self._pending += name, f"len({name})", f"*{name}"
        held = chain.from_iterable(items_of(each, base) for each in alike)
        examples = list(islice(held, _MOST_EXAMPLES))
        if not self._mutable(examples):
            are_atoms = self._atoms.issuperset(map(type, examples))
            quick_test = f"not are_atoms(map(type, {values})) and " if are_atoms else ""
            self._write(depth, f"if {quick_test}not need_none({values}){_GUARD}")
            return
        self._flush(depth)
        item = next(self._variables)
        self._write(depth, f"for {item} in {values}:")
        self.value(item, examples, depth + 1)
        self._flush(depth + 1)


def _count_differs(name: str, example: State) -> str:
    """The test that an object has more or fewer attributes than the example.

    CPython makes an object's ``__dict__`` only when that is asked for, and from then on reads its
    attributes more slowly, also in the user's code. Until then, the object refers to its class and
    to each value. Afterwards it refers to two things, so a single attribute cannot be counted so.
    """
    size = len(vars(example))
    test = f"len({name}.__dict__) != {size}"
    if size > 1 and has_only_attributes(type(example)):
        return f"len(get_referents({name})) != {size + 1} and {test}"
    return test


def _iterates_as(kind: type, base: type) -> bool:
    names = "__iter__", "__len__", "values"
    return all(getattr(kind, name, None) is getattr(base, name, None) for name in names)


def _is_plain_attribute(example: State, name: str) -> bool:
    """Whether it can be written after a dot, and reading it there runs none of the user's code."""
    if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
        return False
    is_slot = name in attributes(example) and name not in getattr(example, "__dict__", ())
    is_hidden = hasattr(type(getattr(type(example), name, None)), "__set__") and not is_slot
    return not keyword.iskeyword(name) and not is_hidden
