"""Where recorded code meets the state: it reads the row's cells, and puts out new rows."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from stategraph.compiler.forms import Fixed, Form, FormMismatch, Growing
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import heap_lists, purity
from stategraph.compiler.recording.recorder import Evaluator, Recorder
from stategraph.compiler.recording.snapshots import flatten
from stategraph.compiler.recording.values import (
    INPUT_STATE,
    Dyn,
    HeapList,
    Value,
    Virtual,
    Wide,
    is_constant,
    materialize,
)
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.compiler.semantics.copying import deep_copy
from stategraph.compiler.semantics.overloads import Intrinsic
from stategraph.model.freezing import freeze

Labeller = Callable[[object, object], int]
"""Gives the label for an action and a cost."""
Lengths = tuple[tuple[int, int], ...]
"""The cells that the lengths of a state's sequences fix, each with its word."""


@purity.calling(text=True)
def _label(action: object, cost: object, labeller: Labeller) -> int:
    return labeller(action, cost)


class Row:
    """A routine is recorded once for each set of `Lengths` that it meets, which `begin` tells.

    `state` gives a copy that a function may change. `move` puts out a child, `keep` the state with
    the cells of its key, and `answer` the state with a value.
    """

    def __init__(self, form: Form, key_form: Form | None, label: Labeller) -> None:
        self._form = form
        self._key_form = key_form
        self._labeller = label
        self._cells = [Dyn(cell, kind) for cell, (_, kind) in enumerate(form.cells())]
        self._settled: dict[Lengths, Value] = {}
        self._keeps_aliases = any(
            type(part) in (Fixed, Growing)
            and not issubclass(part.cls, (tuple, str, np.ndarray))
            and part.cls not in (list, dict)
            for part in form.walk()
        )
        for name in ("begin", "state", "move", "keep", "answer"):
            setattr(self, name, Intrinsic(getattr(self, f"_{name}")))

    def _begin(self, r: Recorder) -> Virtual:
        self._form.load(r, iter(self._cells))
        known = ((cell.register, r.known_word(cell)) for cell in self._cells)
        return Virtual(Row, [], tuple(pair for pair in known if pair[1] is not None))

    def _state(self, r: Recorder, row: Virtual) -> Value:
        if row.tag not in self._settled:
            for cell, word in row.tag:
                r.assume(self._cells[cell], word)
            state = self._form.load(r, iter(self._cells))
            if not isinstance(state, Virtual) or not is_constant(state):
                return state
            state.mark, self._settled[row.tag] = INPUT_STATE, state
        return self._settled[row.tag]

    def _move(self, r: Recorder, row: Virtual, child: Value, action: Value, cost: Value) -> None:
        self.check_aliases(r, child)
        cells = self._stored(r, self._form, child)
        known = dict(row.tag)
        changes = [
            (cell, value)
            for cell, value in enumerate(cells)
            if (value.register != cell if type(value) is Dyn else known.get(cell) != value)
        ]
        label = r.pure(_label, action, cost, self._labeller, result=int)
        self._emit(r, r.register(label), changes)

    def _keep(self, r: Recorder, row: Virtual, key: Value) -> None:
        cells = self._stored(r, self._key_form, key) if self._key_form else []
        self._emit(r, r.program.zero, list(enumerate(cells, len(self._cells))))

    def _answer(self, r: Recorder, row: Virtual, value: Value, kind: type) -> None:
        is_word = kind is not object and type(value) is not Wide
        value = value if is_word else r.pure(purity.same, value, result=kind)
        self._emit(r, r.register(value, kind), [])

    def _emit(self, r: Recorder, word: int, changes: list[tuple[int, Value]]) -> None:
        listed = [number for cell, value in changes for number in (cell, r.register(value))]
        r.instruction(op.EMIT, word, r.program.zero, listed)

    def _stored(self, r: Recorder, form: Form, value: Value) -> list[Value]:
        is_key = form is self._key_form
        try:
            return form.store(r, value, is_key)
        except FormMismatch as mismatch:
            while heap_list := next(
                (n for n in flatten([value], r.codes).virtuals if type(n) is HeapList), None
            ):
                heap_lists.move_to_registers(r, heap_list)
            found = freeze(materialize(value, r.read)) if is_key else materialize(value, r.read)
            try:
                form.store(Evaluator(r.codes), found, is_key)
            except FormMismatch:
                raise (Rebuild(keys=[found]) if is_key else Rebuild([found])) from None
            raise mismatch.refusal() from None

    def check_aliases(self, r: Recorder, state: Value) -> None:
        """Python's copy of an object keeps two parts that are one as one, and cells cannot."""
        parts = [deep_copy(r, state, unshare=True)] if self._keeps_aliases else []
        uses = Counter[Virtual]()
        for part in parts:
            if isinstance(part, Virtual) and not is_constant(part):
                uses[part] += 1
                if uses[part] > 1:
                    raise Refusal(
                        f"the state holds one {part.cls.__name__} in two places", "Copy it for each"
                    )
                parts += part.items
