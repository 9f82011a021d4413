"""The records of the states that a run has not copied. See `records`.

A record stops at two kinds of part, which have records of their own. A *link* is another state,
such as a parent. A *shared* part is a large one that many states hold, such as a map. It
is kept only once, but is checked with each state that holds it: a later rule might undo an edit.
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from operator import call
from types import MethodType
from typing import NoReturn

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.copying import copy_state
from stategraph.model.equality import equality
from stategraph.model.freezing import ATOMS, State, is_atom, is_bare_tuple
from stategraph.model.quick_records import Misfit, quick_noter
from stategraph.model.records import (
    Record,
    attributes_of,
    builtin_base,
    check_entries,
    is_intact,
    items_of,
    restore,
)

Test = Callable[[], bool]
"""Whether a shared part is intact."""

_BUILT_IN = {list, tuple, dict, set, frozenset}
_LARGE = 48  # values
_ROW = 256
"""The most values in a part that some states share and others make anew, as rows of a board are."""
_EAGER_TRIES = 16
_THEN_ONE_IN = 64
"""Shared parts are sought in so many large states in a row, and then only now and then."""
_EXAMPLES = 8
"""After so many states, and each time that their number doubles, their shape is learnt anew."""
_EXPECTED: Record = check_entries, None


class Edited(BaseException):
    """A state that was not copied has changed. No handler of errors may take this for one."""


def _no_shape(state: State) -> NoReturn:
    raise Misfit


class Ledger:
    """A state's record is *open* until the state has been expanded."""

    def __init__(self, *, learns: bool = False, linked: type | None = None) -> None:
        """If it `learns`, it writes a quick function for the states' shape.

        Every object of the class `linked` is a link.
        """
        self._linked = linked
        self.open: dict[int, Record] = {}
        """By the ids of the states, which their records keep alive."""
        self.closed: list[Record] = []
        self._shared: list[Record] = []
        self._tests: dict[int, list[Test]] = {}
        """For each shared part, those of it and of the shared parts in it."""
        self._met: list[Test] = []
        """Those of the shared parts at which the walk at hand has stopped."""
        self._held: dict[int, list[Test]] = {}
        """Those of the shared parts of each open state."""
        self.stops: dict[int, State] = {}
        """The links and the shared parts, by their ids."""
        self.links: set[str] = set()
        """The attributes that have held only links. Later ones there are not among the `stops`."""
        self.is_blind = False
        """Some part is of a class that cannot be looked into, so no state is known to be intact."""
        self.has_odd_class = False
        """Some part has a hash that need not agree with its ``==``, or compares by identity."""
        self._learns = learns
        self._quickly: Callable[[State], Record] = _no_shape
        self._examples = deque[State](maxlen=_EXAMPLES)
        self._first_examples: list[State] = []
        self._misfits = 0
        self._last_large: dict[int, State] = {}
        self._tries = 0

    def note(self, state: State, is_example: bool = True) -> Record:
        """Open a record of the state as it is now."""
        try:
            record = self._quickly(state)
        except Exception:
            record = self._note_misfit(state)
            if is_example and self._learns:
                self._add_example(state)
        earlier = self.open.setdefault(id(state), record)
        if earlier is not record:  # as when a rule gives back the state that it was handed
            if not is_intact(earlier):
                raise self.edited()
            self.open[id(state)] = record
        if self._met:
            self._held[id(state)] = list(dict.fromkeys(self._met))
            self._met.clear()
        return record

    def _note_misfit(self, state: State) -> Record:
        record, parts, size = self._walk(state)
        if size > _LARGE:
            met = self._met.copy()
            if self._sets_aside_shared(parts):
                record, _, _ = self._walk(state)
            else:
                self._met = met
        return record

    def _add_example(self, state: State) -> None:
        self._examples.append(state)
        self._misfits += 1
        if self._misfits >= _EXAMPLES and self._misfits.bit_count() == 1:
            self._first_examples = self._first_examples or list(self._examples)
            self._learn([*self._examples, *self._first_examples])

    def _learn(self, examples: list[State]) -> None:
        named = [getattr(example, "__dict__", {}) for example in examples]
        kind = type(examples[0])
        self.links = set()
        for name in {name for each in named for name in each if type(each[name]) is kind}:
            held = (each.get(name) for each in named)
            if all(part is None or id(part) in self.stops for part in held):
                self.links.add(name)
        met = self._met.copy()  # which the examples must not add to
        atoms = ATOMS | {self._linked} if self._linked else ATOMS
        with suppress(Misfit, RecursionError):
            self._quickly = quick_noter(examples, self._is_stop, self.links, self._is_small, atoms)
        self._met = met

    def _is_small(self, part: State) -> bool:
        _, _, size = self._walk(part)
        return size <= _ROW

    def _is_stop(self, part: State) -> bool:
        if type(part) is self._linked:
            return True
        address = id(part)
        if address in self._tests:
            self._met += self._tests[address]
        elif address in self.open:
            self.stops[address] = part
        return address in self.stops

    def lend(self, state: State) -> State:
        """The state itself, which has an open record."""
        if id(state) not in self.open:
            self.note(state, is_example=False)  # its links may be to states that are not noted
        return state

    def expect(self, copy: State) -> None:
        """Take a state for a link if another holds it, though it has no record yet."""
        self.open[id(copy)] = _EXPECTED

    def forget_expected(self, copy: State) -> bool:
        """Return `False` if it has become a child, and so has a record."""
        is_expected = self.open.get(id(copy)) is _EXPECTED
        if is_expected:
            del self.open[id(copy)]
        return is_expected

    def close(self, state: State, *, keep: bool = True) -> bool:
        """Return whether a state is intact. Unless it is not, `keep` can drop its record."""
        record = self.open.pop(id(state), _EXPECTED)
        intact: bool = record[0](record)
        if self._held:
            intact = intact and all(map(call, self._held.pop(id(state), ())))
        if keep or not intact:
            self.closed.append(record)
        return intact

    def holds_shared(self, state: State) -> bool:
        return id(state) in self._held

    def checker(self, state: State) -> Callable[[], State]:
        """A function that gives the state itself, or raises `Edited`."""
        record = self.open[id(self.lend(state))]
        check = record[0]
        tests = self._held.get(id(state))

        def lend() -> State:
            if not check(record) or (tests and not all(map(call, tests))):
                raise self.edited()
            return state

        return lend

    def is_intact(self) -> bool:
        records = self._shared, self.closed, self.open.values()
        return not self.is_blind and all(r[0](r) for some in records for r in some)

    def edited(self) -> BaseException:
        """What to raise when a state has changed. Linked ones have no copies to fall back on."""
        if self._linked is None:
            return Edited()
        self.restore()
        return ModelError(
            f"objects of class {self._linked.__name__} are linked too deeply to be copied, and one "
            "of your functions seems to change them; leave them as they are, or use their names as "
            "states"
        )

    def restore(self) -> None:
        """Undo all edits. Of several records of one part, the oldest has the last word."""
        for record in reversed([*self._shared, *self.closed, *self.open.values()]):
            if not is_intact(record):
                restore(record)

    def clear(self) -> None:
        for held in (self.open, self.closed, self._shared, self.stops, self._examples):
            held.clear()
        self._tests = {}
        self._held = {}
        self._first_examples = []
        self._last_large = {}
        self._tries = 0

    def _walk(self, state: State) -> tuple[Record, dict[int, State], int]:
        """A record of any state, the parts in it by their ids, and how many values those hold."""
        entries = [check_entries, state]
        parts = {id(state): state}
        queue = [state]
        size = 0
        for part in queue:
            inside = self._enter(part, entries)
            size += part.size if type(part) is np.ndarray else len(inside)
            if not ATOMS.issuperset(map(type, inside)):
                queue += self._new_parts(inside, parts)
        return tuple(entries), parts, size

    def _enter(self, part: State, entries: list[State]) -> list[State]:
        """Add a part's entries to a record, and return all that it holds."""
        kind = type(part)
        if kind is tuple or kind is frozenset:
            return list(part)
        if kind is MethodType:
            return [part.__self__]
        if is_atom(part):
            return []
        base = builtin_base(kind)
        self.is_blind |= base is None
        if base is object and kind.__hash__ is not None and not equality(kind).hash:
            self.has_odd_class = True
        inside = [] if base is None or base is object else items_of(part, base)
        if base not in (None, object, tuple, frozenset):
            entries += part, len(inside), *inside
        if base is not None and base is not kind and (kind.__dictoffset__ or base is not tuple):
            named = attributes_of(part)
            entries += part, tuple(named), *named.values()
            inside += named.values()
        return inside

    def _new_parts(self, inside: Iterable[State], parts: dict[int, State]) -> list[State]:
        """Those of the values that a walk has yet to look into. They are added to its `parts`."""
        new = []
        for part in inside:
            if type(part) not in ATOMS and id(part) not in parts and not self._is_stop(part):
                parts[id(part)] = part
                new.append(part)
        return new

    def _sets_aside_shared(self, parts: dict[int, State]) -> bool:
        """Whether a large state has large parts in common with the last. They become stops."""
        earlier = self._last_large
        self._last_large = parts
        self._tries += 1
        if self._tries > _EAGER_TRIES and self._tries % _THEN_ONE_IN:
            return False
        covered = {next(iter(parts))}  # the state itself
        for address, part in parts.items():
            if address not in earlier or address in covered:
                continue
            self._met = []
            record, within, size = self._walk(part)
            covered.update(within)
            if size > _LARGE:
                self.stops[address] = part
                self._shared.append(record)
                # Linked objects may each hold their whole graph, which is checked only at the end.
                tests = [] if self._linked else [_test(part, record, within.values())]
                self._tests[address] = tests + self._met
                self._tries = 0
        self._met = []
        return not self._tries


def _test(part: State, record: Record, within: Iterable[State]) -> Test:
    """Builtin containers are compared with a copy, which is several times as quick as a record."""
    if all(
        type(each) in _BUILT_IN or is_atom(each) or is_bare_tuple(type(each)) for each in within
    ):
        return partial(_is_equal, part, copy_state(part))
    return partial(is_intact, record)


def _is_equal(part: State, copy: State) -> bool:
    try:
        return bool(part == copy)
    except Exception:  # it has been given something that cannot be compared
        return False
