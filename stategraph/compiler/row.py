"""Where recorded code meets the state: it reads the row's cells, and puts out new rows.

The functions in `routines` call a `Row`'s six intrinsics:

``begin``   branches on the lengths of the state's sequences, and gives a token for the others
``state``   gives the state, as a copy if a function could change it
``move``    puts out a child, with the label of its action and cost
``outcome`` the same for an outcome of a move that is left to chance
``keep``    puts out the state with the cells of its key
``answer``  puts out the state with a value
"""

from collections.abc import Collection
from enum import Enum

import numpy as np

from stategraph.compiler.forms import Constant, Fixed, Form, FormMismatch, Growing, Implied, Link
from stategraph.compiler.lineage import links_of, names_of, unlinked
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.codes import Static
from stategraph.compiler.recording.recorder import Evaluator, Recorder
from stategraph.compiler.recording.snapshots import flatten
from stategraph.compiler.recording.values import (
    INPUT_STATE,
    Dyn,
    HeapList,
    Object,
    Seq,
    Unread,
    Value,
    Virtual,
    Wide,
    is_constant,
    is_static,
    materialize,
)
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.compiler.semantics.comparing import equal
from stategraph.compiler.semantics.copying import deep_copy
from stategraph.compiler.semantics.introspection import class_of, narrow
from stategraph.compiler.semantics.overloads import Intrinsic
from stategraph.compiler.semantics.protocols import branch_on
from stategraph.compiler.semantics.scalars import every
from stategraph.model.chance import Field, Outcome, as_probability
from stategraph.model.equality import blanked
from stategraph.model.freezing import freeze
from stategraph.model.labels import Labeller
from stategraph.model.rules import AFTER_TARGET, action_name
from stategraph.model.text import without_addresses

Lengths = tuple[tuple[int, int], ...]
"""The cells that the lengths of a state's sequences fix, each with its word."""

_name_of = purity.only_writing(action_name)


@purity.calling(text=True)
def _label(action: object, cost: object, labeller: Labeller) -> int:
    return labeller.of_action(action, cost)


@purity.calling(text=True)
def _outcome_label(
    action: object, cost: object, given: object, field: Field, is_first: bool, labeller: Labeller
) -> int:
    name, cost = labeller.labels[labeller.of_action(action, cost)]
    probability = as_probability(given)
    if probability is None or name == AFTER_TARGET:
        raise TypeError  # Python will say what is wrong
    return labeller.of_label(Outcome(name, cost, probability, field, is_first))


def _named(r: Recorder, action: Value) -> Value:
    """An object of the user's as `action_name` writes it. Any other action stays as it is."""
    if type(action) is Dyn and action.kind is object:  # which holds no such object
        return action
    cls = class_of(r, action)
    is_plain = purity.builtin_base(cls) is object and not issubclass(cls, (Enum, Collection))
    if not is_plain or hasattr(cls, "__get__"):
        return action
    written = purity.user_defined(cls, "__str__") or purity.user_defined(cls, "__repr__")
    if written and not hasattr(written, "__wrapped__"):
        return r.pure(without_addresses, r.invoke(str, action), result=str)
    return r.pure(_name_of, action, result=str)


def _is_same(a: Value, b: Value) -> bool:
    """Whether two values are likely to be one object. A tuple loses its identity at a join."""
    if a is b:
        return True
    if type(a) is Dyn:
        return type(b) is Dyn and a.register == b.register
    if type(a) is Seq:
        is_alike = type(b) is Seq and a.cls is b.cls and len(a.items) == len(b.items)
        return is_alike and all(map(_is_same, a.items, b.items))
    return False


def _may_change(cell: int, new: Value, known: dict[int, int]) -> bool:
    """Whether a cell must be written. Each is in the register of its own number."""
    if type(new) is Dyn:
        return new.register != cell
    return bool(new != known.get(cell))


class Row:
    """The row that a routine is running on.

    The token from `begin` has the `Lengths` as its tag, so they are part of the frames' shape.
    Paths then join only if their states have the same lengths.
    """

    def __init__(self, form: Form, key_form: Form | None, label: Labeller) -> None:
        self._form = form
        self._key_form = key_form
        self._labeller = label
        self.links = names_of(form, Link)
        self.without_cells = names_of(form, Link, Constant)
        self._cells = [Dyn(cell, kind) for cell, (_, kind) in enumerate(form.cells())]
        self._kinds = [kind for each in (form, key_form) if each for _, kind in each.cells()]
        self._input_states: dict[Lengths, Value] = {}
        """An immutable state is loaded once, and shared by all paths."""
        self._names: dict[tuple[Program, Static], Value] = {}
        # `copy_state` keeps aliases only inside what it hands to `deepcopy`.
        self._keeps_aliases = any(
            type(part) in (Fixed, Growing)
            and not issubclass(part.cls, (tuple, str, np.ndarray))
            and part.cls not in (list, dict)
            for part in form.walk()
        )
        for name in ("begin", "state", "move", "outcome", "keep", "answer"):
            setattr(self, name, Intrinsic(getattr(self, f"_{name}")))

    def _begin(self, r: Recorder) -> Virtual:
        self._form.load(r, iter(self._cells))
        words = enumerate(map(r.known_word, self._cells))
        lengths = tuple((cell, word) for cell, word in words if word is not None)
        return Virtual(Row, [], lengths)

    def _state(self, r: Recorder, row: Virtual) -> Value:
        if row.tag not in self._input_states:
            for cell, word in row.tag:
                r.assume(self._cells[cell], word)
            state = self._form.load(r, iter(self._cells))
            if not isinstance(state, Virtual) or not is_constant(state):
                return state
            state.mark = INPUT_STATE
            self._input_states[row.tag] = state
        return self._input_states[row.tag]

    def _move(self, r: Recorder, row: Virtual, child: Value, action: Value, cost: Value) -> None:
        changes = self._changes(r, row, child)
        if self._labeller.names_after_targets and _is_same(action, child):
            action = AFTER_TARGET
        label = r.pure(_label, self._name(r, action), cost, self._labeller, result=int)
        self._emit(r, r.register(label), changes)

    def _name(self, r: Recorder, action: Value) -> Value:
        """A static action's ``__str__`` is followed only once, if that needs no instruction."""
        if not is_static(action):
            return _named(r, action)
        key = r.program, r.codes.static(action)
        if self._names.get(key) is not None:
            return self._names[key]
        top = r.program.top
        name = _named(r, action)
        is_free = r.program.top == top and is_static(name)
        self._names.setdefault(key, name if is_free else None)  # a replay writes nothing either
        return name

    def _outcome(self, r: Recorder, row: Virtual, child: Value, *parts: Value) -> None:
        changes = self._changes(r, row, child)
        label = r.pure(_outcome_label, *parts, self._labeller, result=int)
        self._emit(r, r.register(label), changes)

    def _changes(self, r: Recorder, row: Virtual, child: Value) -> list[tuple[int, Value]]:
        """The cells that must be written to make a child of the row, each with its value."""
        known = dict(row.tag)
        own = self._without_parent(r, child, known) if self.links else child
        self.check_aliases(r, own)
        cells = self._stored(r, self._form, own)
        return [(cell, new) for cell, new in enumerate(cells) if _may_change(cell, new, known)]

    def _without_parent(self, r: Recorder, child: Value, known: dict[int, int]) -> Value:
        """Refuse a child unless its links are to the state at hand, as the rules were given it."""
        parents = links_of(child, self.links) if type(child) is Object else [None]
        if not all(self._is_given_state(r, parent, known) for parent in parents):
            raise Refusal(
                f"state.{self.links[0]} does not always hold the state before it, unchanged",
                "Set it to that in every move, or leave it out",
            )
        return unlinked(child, self.links)

    def _is_given_state(self, r: Recorder, value: Value, known: dict[int, int]) -> bool:
        if type(value) is not Object:
            return False
        if any(type(link) is not Unread for link in links_of(value, self.links)):
            return False
        cells = self._stored(r, self._form, unlinked(value, self.links))
        # After a join, the same words may be in other registers.
        tests = [
            equal(r, Dyn(cell, int), Dyn(self._register(r, cell, new), int))
            for cell, new in enumerate(cells)
            if _may_change(cell, new, known)
        ]
        return branch_on(r, every(r, tests), stable=True)

    def _keep(self, r: Recorder, row: Virtual, key: Value) -> None:
        if type(self._key_form) is Implied:
            cells = self._implied_cells(r, self._key_form, key)
        else:
            cells = self._stored(r, self._key_form, key) if self._key_form else []
        self._emit(r, r.program.zero, list(enumerate(cells, len(self._cells))))

    def _implied_cells(self, r: Recorder, form: Implied, key: Value) -> list[Value]:
        try:
            return form.part.store(r, key, as_key=False)
        except FormMismatch:  # the next guess works the key out from this state
            columns = ([r.read(Dyn(cell.register, int))] for cell in self._cells)
            raise Rebuild(list(self._form.build(r.codes, columns, 1))) from None

    def _answer(self, r: Recorder, row: Virtual, value: Value, kind: type) -> None:
        if kind is object or type(value) is Wide:  # the memo puts it in one register
            value = r.pure(purity.same, value, result=kind)
        else:
            value = narrow(r, value)
        self._emit(r, r.register(value, kind), [])

    def _emit(self, r: Recorder, word: int, changes: list[tuple[int, Value]]) -> None:
        listed = [n for cell, value in changes for n in (cell, self._register(r, cell, value))]
        r.instruction(op.EMIT, word, r.program.zero, listed)

    def _register(self, r: Recorder, cell: int, word: Value) -> int:
        """The bits of a static float may be out of range as a whole number."""
        if self._kinds[cell] is float and type(word) is not Dyn:
            return r.program.constant(word)
        return r.register(word)

    def _stored(self, r: Recorder, form: Form, value: Value) -> list[Value]:
        """The cells for a state or a key. One that does not fit the form causes a `Rebuild`."""
        is_key = form is self._key_form
        try:
            return form.store(r, value, is_key)
        except FormMismatch as mismatch:
            real = _real_value(r, value)
            if is_key:
                real = freeze(real)
            try:
                form.store(Evaluator(r.codes), real, is_key)
            except FormMismatch:
                raise (Rebuild(keys=[real]) if is_key else Rebuild([real])) from None
            # The real value fits, so a new guess would be no better.
            raise mismatch.refusal() from None

    def check_aliases(self, r: Recorder, state: Value) -> None:
        """Refuse a state that holds one mutable object twice. Cells would make two of it."""
        if not self._keeps_aliases:
            return
        if self.without_cells and class_of(r, state) is self._form.cls:
            blank = unlinked if type(state) is Object else blanked
            state = blank(r.specialize(state), self.without_cells)
        seen = set()
        parts = [deep_copy(r, state, unshare=True)]
        for part in parts:
            if isinstance(part, Virtual) and not is_constant(part):
                if part in seen:
                    raise Refusal(
                        f"the state holds one {part.cls.__name__} in two places", "Copy it for each"
                    )
                seen.add(part)
                parts += part.items


def _real_value(r: Recorder, value: Value) -> object:
    """What a value is for the state at hand."""
    while True:  # each list that leaves the heap may bring others to light
        in_heap = [each for each in flatten([value], r.codes).virtuals if type(each) is HeapList]
        if not in_heap:
            return materialize(value, r.read)
        heap_lists.move_to_registers(r, in_heap[0])
