"""The compiler's rows as a graph's nodes. A state is built from its row only on demand."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler import budgets
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Compiled, disagreement
from stategraph.compiler.forms import Fixed, Form, FormMismatch, Leaf, is_literal
from stategraph.compiler.packing import unpacked
from stategraph.compiler.recording.recorder import Evaluator
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.errors import ModelError
from stategraph.model.equality import equality
from stategraph.model.freezing import State, freeze, is_immutable
from stategraph.resources import collector_paused
from stategraph.space.decoder import Originals, Rebuilt, Thaw
from stategraph.space.links import Ints
from stategraph.space.packing import MOST_VALUES, PackedStates, Packing, RowIndex, can_pack
from stategraph.space.shape import Shape
from stategraph.space.states import Column, ListedStates, States

_CHUNK = 1 << 12  # rows that are picked out at once
_COLUMN_CHUNK = 1 << 16  # rows from which one cell is read at once
_WORTH_COMPILING = 20_000  # states
_LISTED = 2_000_000
"""Up to so many states are made into objects for good, once look-ups have taken as long as that."""


def _is_one_cell(form: Form) -> bool:
    return type(form) is Leaf and not form.boxed


def _may_be_immutable(form: Form) -> bool:
    is_builtin = issubclass(form.cls, (tuple, str, frozenset, int))
    return _is_one_cell(form) or is_builtin or equality(form.cls).hash == "generated"


class CodedStates(States):
    """The states of a finished compiled run.

    The run's program is left behind, and its codes are closed, so a look-up never adds to them. A
    function that is evaluated on all the states gets a new program, with a copy of the codes.
    """

    def __init__(self, compiled: Compiled, rows: Ints) -> None:
        self._form = compiled.form
        self._codes = compiled.codes
        self._rows = rows
        self._layout = compiled.program.layout
        self._by_cells = compiled.key_form is None
        """Whether a state's own cells are its whole row, so that a row can be looked up."""
        del self._codes.shelves[1:]  # which only the run's program refers to
        self._compiled = compiled.anew()
        self._codes.closed = True
        self._evaluator = Evaluator(self._codes)
        self._index = RowIndex(rows)
        self._look_ups = 0
        self._listed: ListedStates | None = None
        may_be_immutable = all(map(_may_be_immutable, self._form.walk()))
        self._are_immutable = may_be_immutable and is_immutable(self._state(0))
        """Whether the states are their own nodes, and need no freezing."""

    def own(self) -> Iterator[State]:
        """The states, in the user's own types."""
        return self._states(self._rows)

    def take_own(self, numbers: Ints, thaw: Thaw | None = None) -> Iterator[State]:
        return chain.from_iterable(map(self._states, self._chunks(numbers)))

    def _chunks(self, numbers: Ints) -> Iterator[Ints]:
        return (self._rows[numbers[at : at + _CHUNK]] for at in range(0, len(numbers), _CHUNK))

    def _states(self, rows: Ints) -> Iterator[State]:
        return unpacked(self._form, self._codes, self._layout, rows)

    def _state(self, number: int) -> State:
        return next(self._states(self._rows[number][None]))

    def _nodes(self, rows: Ints) -> Iterator[Hashable]:
        return self._states(rows) if self._are_immutable else map(freeze, self._states(rows))

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, number: Any) -> Any:
        if self._listed:
            return self._listed[number]
        if isinstance(number, slice):
            return list(self._nodes(self._rows[number]))
        return next(self._nodes(self._rows[number][None]))

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._listed) if self._listed else self._nodes(self._rows)

    def take(self, numbers: Ints) -> Iterator[Hashable]:
        if self._listed:
            return self._listed.take(numbers)
        return chain.from_iterable(map(self._nodes, self._chunks(numbers)))

    def evaluated(self, function: Callable[[State], int]) -> Ints | None:
        if len(self) < _WORTH_COMPILING:
            return None
        compilation = Compilation(self._compiled.runner, budgets.PREDICATES)
        try:
            with compilation.turn():
                compilation.adopt(self._compiled.anew())
                return self._evaluated(function, compilation)
        except (Refusal, Rebuild):
            return None

    def _evaluated(self, function: Callable[[State], int], compilation: Compilation) -> Ints:
        compiled = compilation.compiled
        found = np.empty(len(self), np.int64)
        done = 0
        while done < len(self):
            # The batches grow, so that a function that compiles badly is given up early.
            rows = self._rows[done : done + min(64 + done // 2, 1 << 15)]
            # The real function checks the last row, and each row that leads to a recording.
            suspects = {len(rows) - 1}
            values = compiled.values(function, "function", rows, suspects)
            for place in suspects:
                state = self._state(done + place)
                if function(state) != values[place]:
                    raise disagreement(state)
            found[done : done + len(rows)] = np.array(values)
            done += len(rows)
            compilation.credit(done)
            compilation.check_budget()
        return found

    def columns(self) -> Iterator[Column] | None:
        if not self._shape:
            return None
        return (self._whole_column(cell, kind) for cell, (_, kind) in enumerate(self._form.cells()))

    def _whole_column(self, cell: int, kind: type) -> Column:
        decode = None if kind is int else partial(self._codes.decode, kind=kind)
        return np.concatenate(list(self._column(cell))), decode

    def find(self, node: Hashable) -> int | None:
        if self._listed is not None:
            return self._listed.find(node)
        self._look_ups += 1
        is_busy = 100 + len(self) // 20 < self._look_ups and len(self) <= _LISTED
        if self._by_cells and not is_busy:
            cells = self._cells(node)
            if cells is not None:
                row = self._layout.pack_one(cells)
                return None if row is None else self._index.find(row)
            if is_literal(node):  # any other may be equal to a state of another shape
                return None
        return self._as_objects().find(node)

    def listed(self) -> States:
        # Tuples are made in less time than it takes to fetch them from all over the memory.
        are_tuples = all(_is_one_cell(part) or part.cls is tuple for part in self._form.walk())
        return self if are_tuples or len(self) > _LISTED else self._as_objects()

    def _as_objects(self) -> ListedStates:
        if not self._listed:
            with collector_paused():
                self._listed = ListedStates(list(self))
        return self._listed

    def _cells(self, node: Hashable) -> list[int] | None:
        try:
            return self._form.store(self._evaluator, node, as_key=True)
        except (FormMismatch, KeyError, Refusal, ModelError):  # closed codes raise the `KeyError`
            return None

    def thaw(self) -> Thaw:
        if self._are_immutable:
            return Originals()
        return self._shape.thaw if self._shape else Rebuilt(self, self._state_of)

    def _state_of(self, node: Hashable) -> State:
        number = self.find(node)
        return node if number is None else self._state(number)

    @cached_property
    def _shape(self) -> Shape | None:
        """The states' `Shape`, if its cells are the form's own."""
        shape = Shape.of(self._state(0))
        are_simple = all(
            type(part) is Fixed if own.kind else _is_one_cell(part)
            for part, own in zip(self._form.walk(), shape.walk(), strict=False)
        )
        return shape if self._by_cells and are_simple and not shape.inexact else None

    def packed(self) -> States:
        return self._packed or self

    @cached_property
    def _packed(self) -> PackedStates | None:
        """The states in the packing of files, which needs none of the compiler's classes."""
        if not self._shape:
            return None
        columns = [self._values_in(cell, kind) for cell, (_, kind) in enumerate(self._form.cells())]
        values = [value for column in columns for value in column.values()]
        if len(set(values)) > MOST_VALUES or not all(map(can_pack, set(map(type, values)))):
            return None
        packing = Packing(len(columns), values)
        rows = np.zeros((len(self), packing.words), np.uint64)
        for cell, column in enumerate(columns):
            word, shift = packing.place(cell)
            words = np.fromiter(column, np.int64)
            codes = np.array([packing.code(value) << shift for value in column.values()], np.uint64)
            for number, chunk in enumerate(self._column(cell)):
                at = number * _COLUMN_CHUNK
                rows[at : at + _COLUMN_CHUNK, word] |= codes[words.searchsorted(chunk)]
        return PackedStates(self._shape, packing, rows)

    def _values_in(self, cell: int, kind: type) -> dict[int, Hashable]:
        """The numbers in a cell, in order, with their values. It stops once there are too many."""
        used = np.unique(np.concatenate([np.unique(chunk) for chunk in self._column(cell)]))
        return {word: self._codes.decode(word, kind) for word in used[: MOST_VALUES + 1].tolist()}

    def _column(self, cell: int) -> Iterator[Ints]:
        """One cell of all the rows, in chunks."""
        word, shift, mask, low = self._layout.places[cell]
        for at in range(0, len(self), _COLUMN_CHUNK):
            yield (self._rows[at : at + _COLUMN_CHUNK, word] >> shift & mask) + low
