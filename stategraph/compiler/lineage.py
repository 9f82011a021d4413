"""States that hold their parent, as search nodes do.

A row has no cells for such a *link*. The rules may set it to the state that they were given, and
may not read it from there. So it is all told by the move that first found a state, and a finished
run puts it back.
"""

from collections.abc import Callable, Iterator

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.forms import Constant, Fixed, Form, Link
from stategraph.compiler.recording.values import Object, Value
from stategraph.model.equality import attributes
from stategraph.model.freezing import State
from stategraph.space.links import Ints, Links


def names_of(form: Form, *kinds: type[Link | Constant]) -> list[str]:
    """The attributes of a state that have one of these forms."""
    parts = form.parts if type(form) is Fixed else []
    return [part.name for part in parts if isinstance(part, kinds)]


def links_of(state: Value, names: list[str]) -> list[Value]:
    """What a state, virtual or real, holds in these attributes."""
    is_virtual = type(state) is Object
    named = dict(zip(state.tag, state.items, strict=True)) if is_virtual else attributes(state)
    return [named.get(name) for name in names]


def unlinked(state: Object, names: list[str]) -> Object:
    """A virtual state with `None` in these attributes."""
    named = zip(state.tag, state.items, strict=True)
    return Object(state.cls, [None if name in names else part for name, part in named], state.tag)


class Lineage:
    """The states of a finished run, each linked to the one from which it was first reached."""

    def __init__(
        self, take: Callable[[Ints], Iterator[State]], names: list[str], moves: Links, starts: int
    ) -> None:
        """`take` builds the states with some numbers, without their links."""
        self._take = take
        self._names = names
        self._moves = moves
        self._starts = starts
        self._built: dict[int, State] = {}

    @cached_property
    def _parents(self) -> Ints:
        # States are numbered as they are found, so the move that found one sets a new record.
        highest = np.maximum.accumulate(self._moves.targets)
        finders = highest.searchsorted(np.arange(len(self._moves.offsets) - 1, dtype=highest.dtype))
        parents: Ints = self._moves.offsets.searchsorted(finders, side="right") - 1
        parents[: self._starts] = -1
        return parents

    def take_own(self, numbers: Ints) -> Iterator[State]:
        built = self._built
        parent_of = self._parents.item
        lacking = set()
        for number in numbers.tolist():
            while number >= 0 and number not in built and number not in lacking:
                lacking.add(number)
                number = parent_of(number)
        in_order = sorted(lacking)  # a parent comes before its children
        for number, state in zip(in_order, self._take(np.array(in_order, np.int64)), strict=True):
            built[number] = state
            for name in self._names:
                object.__setattr__(state, name, built.get(parent_of(number)))
        return map(built.__getitem__, numbers.tolist())
