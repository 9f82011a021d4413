"""Proving which attributes a state's own ``__eq__`` compares, where it loops or calls helpers.

The method is symbolic execution. The interpreter follows ``a == b`` on two states of one form,
whose cells are all unknown. The code may do nothing with a cell but ask whether it equals its
*twin* in the other state. If each "no" at once ends in `False`, and "yes" to all ends in `True`,
then ``==`` holds just when the cells that it asked about are equal.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from stategraph.compiler.forms import Constant, Either, Fixed, Form, Growing, Implied, Link
from stategraph.compiler.guessing import Guesser, are_hashed_by, as_constant, unknown_equality
from stategraph.compiler.implied_key import implied_key
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.values import Dyn, Raised, Value
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics.interpreter import Interpreter
from stategraph.model.equality import blanked, parts_in_equality
from stategraph.model.freezing import State, freeze


class _Test(NamedTuple):
    """A truth value that is `if_equal` just when all these cells equal their twins."""

    cells: frozenset[int]
    if_equal: bool


def _are_equal(what: str, a: Value, b: Value) -> bool:
    return True if a == b else False  # noqa: SIM210 (the answer must be a branch)


class _Twins(Interpreter):
    """One path through ``==``. Twins are equal, but at the branch with the number `differing`."""

    def __init__(self, codes: Codes, form: Form, differing: int | None) -> None:
        self._form = form
        self._width = len(form.cells())
        super().__init__(codes, Program(Layout(np.zeros((2, 2 * self._width), np.int64), 0)))
        self._differing = differing
        self._tests: dict[int, _Test] = {}
        self.branches: list[_Test] = []

    def answer(self) -> bool:
        cells = (Dyn(cell, kind) for cell, (_, kind) in enumerate(self._form.cells() * 2))
        states = [self._form.load(self, cells) for _ in range(2)]
        self.frames = [self.bodies.frame(_are_equal, ["==", *states], {})]
        with self.speculating(*states):
            return bool(self.invoke(_are_equal, "==", *states))

    def instruction(self, kind: int, a: int, b: int, listed: Sequence[int] = ()) -> int:
        register = self.program.new_register()
        self._tests[register] = self._test(kind, a, b)
        return register

    def _test(self, kind: int, a: int, b: int) -> _Test:
        first = self._tests.get(a)
        second = self._tests.get(b)
        if kind in (op.EQUAL, op.UNEQUAL, op.FLOAT_EQUAL):
            if abs(a - b) == self._width > min(a, b):
                return _Test(frozenset([min(a, b)]), kind != op.UNEQUAL)
            if first and b == self.program.zero:
                return _Test(first.cells, first.if_equal == (kind == op.UNEQUAL))
        if kind == op.AND and first and second and first.if_equal and second.if_equal:
            return _Test(first.cells | second.cells, True)
        raise Refusal("it does more with a cell than compare it")

    def specialize(self, value: Value, *, stable: bool = False) -> Value:
        if type(value) is not Dyn:
            return value
        test = self._tests.get(value.register)
        if test is None:
            raise Refusal("it branches on a cell")
        differs = len(self.branches) == self._differing
        self.branches.append(test)
        return value.kind(test.if_equal != differs)


def _compared_cells(codes: Codes, form: Form) -> set[int] | None:
    """Those that must be equal for two states to be; `None` if there is no proof."""
    with suppress(Refusal, Raised):
        equal = _Twins(codes, form, None)
        if not equal.answer():
            return None
        for differing in range(len(equal.branches)):
            unequal = _Twins(codes, form, differing)
            if unequal.answer() or len(unequal.branches) > differing + 1:
                return None
        return {cell for test in equal.branches for cell in test.cells}
    return None


def _key_form(codes: Codes, form: Fixed, states: Sequence[State]) -> Fixed | None:
    """The form with only the constants, and the attributes that ``==`` compares whole."""
    # To load a part whose shape varies would take a branch, so ``==`` must leave it unread.
    parts = {
        name: Link(part.path, part.cls, name) if _varies_in_shape(part) else part
        for name, part in zip(form.names or (), form.parts, strict=True)
    }
    compared = _compared_cells(codes, replace(form, parts=list(parts.values())))
    if not compared:
        return None
    numbers = count()
    kept = {}
    for name, part in parts.items():
        cells = set(islice(numbers, len(part.cells())))
        if cells & compared or type(part) is Constant:
            if not cells <= compared:
                return None
            kept[name] = part
    if not are_hashed_by(states, kept):
        return None
    return replace(form, parts=list(kept.values()), names=tuple(kept))


def _varies_in_shape(form: Form) -> bool:
    return any(type(part) in (Growing, Either) for part in form.walk())


def _with_constants(form: Fixed, states: Sequence[State]) -> Fixed:
    """A loop may take its bounds from an attribute, such as the size of the board."""
    parts = []
    for name, part in zip(form.names or (), form.parts, strict=True):
        column = [getattr(state, name) for state in states]
        may_be_bound = part.cls in (int, tuple)
        parts.append((may_be_bound and as_constant(name, column, 0)) or part)
    return replace(form, parts=parts)


def _implied_form(guesser: Guesser, form: Fixed, states: Sequence[State]) -> Implied | None:
    """The form of the key that ``==`` implies, if its cells are equal just when ``==`` holds."""
    key = implied_key(form.cls)
    # If it simply compares attributes, it is here because its hash reads others.
    if key is None or parts_in_equality(states[0]) is not None:
        return None
    try:
        keys = [key(blanked(state, ())) for state in states]  # on copies, as a hash may be cached
        frozen = [(freeze(compared), freeze(hashed)) for compared, hashed in keys]
    except Exception:  # as from arithmetic on hashes, or on a part that `and` would have skipped
        return None
    # Where a hash tells equal objects apart, only its collisions could say which are one.
    if len(set(frozen)) > len(dict(frozen)):
        return None
    part = guesser.form("key", keys)
    return Implied("key", form.cls, key, part) if guesser.exact else None


def prove_equality(
    codes: Codes, form: Form, states: Sequence[State], of_keys: Guesser
) -> tuple[Form, Form]:
    """The forms of some objects that have their own ``__eq__`` and hash, and of their keys."""
    if type(form) is Fixed:
        for attempt in form, _with_constants(form, states):
            if key_form := _key_form(codes, attempt, states):
                return attempt, key_form
        if not codes.ambiguous and (implied := _implied_form(of_keys, form, states)):
            return form, implied
    raise unknown_equality("state", form.cls)
