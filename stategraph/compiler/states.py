"""Rows of the compiler's as a graph's nodes."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler import budgets
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Compiled, disagreement
from stategraph.compiler.forms import Fixed, FormMismatch, Leaf, is_literal
from stategraph.compiler.recording.recorder import Evaluator
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.errors import ModelError
from stategraph.limits import collector_paused
from stategraph.model.equality import equality
from stategraph.model.freezing import State, freeze, is_immutable
from stategraph.space.decoder import Originals, Rebuilt, Thaw
from stategraph.space.links import Ints
from stategraph.space.packing import MOST_VALUES, PackedStates, Packing, RowIndex, can_pack
from stategraph.space.shape import Shape
from stategraph.space.states import Column, ListedStates, States

_CHUNK = 1 << 12
_WORTH_COMPILING = 20_000  # states
_LISTED = 2_000_000
"""Up to so many states are made into objects for good, once look-ups have taken as long as that."""


class CodedStates(States):
    """The program is left behind, and the codes are closed. Each function gets a new program."""

    def __init__(self, compiled: Compiled, rows: Ints) -> None:
        self._form = compiled.form
        self._codes = compiled.codes
        self._rows = rows
        self._layout = compiled.program.layout
        self._by_cells = compiled.key_form is None
        self._compiled = compiled.anew()
        self._codes.closed = True
        self._evaluator = Evaluator(self._codes)
        self._index = RowIndex(rows)
        self._look_ups = 0
        self._listed: ListedStates | None = None
        self._plain = all(
            (type(part) is Leaf and not part.boxed)
            or issubclass(part.cls, (tuple, str, frozenset, int))
            or equality(part.cls).hash == "generated"
            for part in self._form.walk()
        ) and is_immutable(next(self._states(rows[:1])))

    def own(self) -> Iterator[State]:
        """The states, in the user's own types."""
        return self._states(self._rows)

    def _states(self, rows: Ints) -> Iterator[State]:
        build = self._form.build
        codes = self._codes
        for at in range(0, len(rows), _CHUNK):
            yield from [
                build(codes, iter(c)) for c in self._layout.unpack(rows[at : at + _CHUNK]).tolist()
            ]

    def _nodes(self, rows: Ints) -> Iterator[Hashable]:
        return self._states(rows) if self._plain else map(freeze, self._states(rows))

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
        chunks = (self._rows[numbers[at : at + _CHUNK]] for at in range(0, len(numbers), _CHUNK))
        return chain.from_iterable(map(self._nodes, chunks))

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
            rows = self._rows[done : done + min(64 + done // 2, 1 << 15)]
            suspects = {len(rows) - 1}
            values = compiled.values(function, "function", rows, suspects)
            for place in suspects:
                [state] = self._states(rows[place : place + 1])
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
        return (
            (
                np.concatenate(list(self._column(cell))),
                None if kind is int else partial(self._codes.decode, kind=kind),
            )
            for cell, (_, kind) in enumerate(self._form.cells())
        )

    def _cells(self, node: Hashable) -> list[int] | None:
        try:
            return self._form.store(self._evaluator, node, True)
        except (FormMismatch, KeyError, Refusal, ModelError):
            return None

    def find(self, node: Hashable) -> int | None:
        self._look_ups += 1
        is_busy = 100 + len(self) // 20 < self._look_ups and len(self) <= _LISTED
        cells = None if self._listed or not self._by_cells else self._cells(node)
        is_unsure = not self._by_cells or (
            cells is None and not self._listed and not is_literal(node)
        )
        if not self._listed and (is_busy or is_unsure):
            with collector_paused():
                self._listed = ListedStates(list(self))
        if self._listed:
            return self._listed.find(node)
        row = None if cells is None else self._layout.pack_one(cells)
        return None if row is None else self._index.find(row)

    def thaw(self) -> Thaw:
        if self._plain:
            return Originals()
        return self._shape.thaw if self._shape else Rebuilt(self, self._state_of)

    def _state_of(self, node: Hashable) -> State:
        if (number := self.find(node)) is None:
            return node
        return next(self._states(self._rows[number][None]))

    @cached_property
    def _shape(self) -> Shape | None:
        """That of the states, if it has the form's own cells."""
        shape = Shape.of(next(self._states(self._rows[:1])))
        parts = list(self._form.walk())
        are_simple = all(
            type(part) is Fixed if own.kind else type(part) is Leaf and not part.boxed
            for part, own in zip(parts, shape.walk(), strict=False)
        )
        return shape if self._by_cells and are_simple and not shape.inexact else None

    def packed(self) -> States:
        return self._packed or self

    @cached_property
    def _packed(self) -> PackedStates | None:
        values: list[dict[int, Hashable]] = []
        for cell, (_, kind) in enumerate(self._form.cells() if self._shape else ()):
            used = np.unique(np.concatenate([np.unique(part) for part in self._column(cell)]))
            values.append(
                {word: self._codes.decode(word, kind) for word in used[: MOST_VALUES + 1].tolist()}
            )
        held = [value for column in values for value in column.values()]
        if (
            not self._shape
            or len(set(held)) > MOST_VALUES
            or not all(map(can_pack, set(map(type, held))))
        ):
            return None
        packing = Packing(len(values), held)
        rows = np.zeros((len(self), packing.words), np.uint64)
        for cell, column in enumerate(values):
            word, shift = packing.place(cell)
            known = np.fromiter(column, np.int64)
            codes = np.array([packing.code(value) << shift for value in column.values()], np.uint64)
            for at, part in enumerate(self._column(cell)):
                rows[at << 16 : at + 1 << 16, word] |= codes[known.searchsorted(part)]
        return PackedStates(self._shape, packing, rows)

    def _column(self, cell: int) -> Iterable[Ints]:
        word, shift, mask, low = self._layout.places[cell]
        starts = range(0, len(self), 1 << 16)
        return ((self._rows[at : at + (1 << 16), word] >> shift & mask) + low for at in starts)
