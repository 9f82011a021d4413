"""A problem that has passed the checks for being compiled."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from itertools import chain
from operator import eq
from typing import Any

from stategraph.compiler.cells import is_cell_type
from stategraph.compiler.refusal import Place, Refusal
from stategraph.compiler.vetting import MOST_OBJECTS, Vetting
from stategraph.model.freezing import FrozenDict, Record, State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.shape import OtherShape, Shape, parts_of

STATES = Place("the problem")


class VettedProblem:
    """Vets the problem's functions when it is made, and each state that it is shown later."""

    def __init__(self, runner: Runner, start: State, most: int = MOST_OBJECTS) -> None:
        problem = runner.problem
        if runner.explicit:
            raise Refusal(STATES, "its graph is written out, so it has no rules")
        if problem.key is not None:
            raise Refusal(_place("key", problem.key), "states are compared only as they are")
        self._vetting = Vetting(most)
        self.watch = self._vetting.watch
        self._kinds: set[type] = set()
        self.shape = self._shape_of(start)
        kinds = [part.kind for part in self.shape.walk() if part.kind]
        # `fresh` parts what is shared in tuples, lists and dicts, but not in other classes.
        self._may_share = not set(kinds) <= {tuple, list, dict}
        self.cells(start, STATES)

        goal = problem.goal if callable(problem.goal) else self._cells_of_goal(runner.goal_key)
        functions: list[tuple[str, list[Any]]] = [("goal", [goal]), ("forbid", [problem.forbid])]
        if problem.rules is None:
            functions.append(("successors", [problem.successors]))
            self._vetting.makes_text()  # of its actions
        functions += [(f"rule {r.name!r}", [r.apply, r.when, r.cost]) for r in problem.rules or ()]
        self.places = [_place(what, parts[0]) for what, parts in functions]
        """Where each tree's function is."""
        for place, (_, parts) in zip(self.places, functions, strict=True):
            self._vetting.check(tuple(parts), place)
        self._predicate = goal if callable(goal) else None
        self.goal: Callable[[State], object] = (
            goal if callable(goal) else lambda s: goal and all(map(eq, self.shape.cells(s), goal))
        )

    @property
    def shows_none(self) -> bool:
        """Whether cells that hold `None` must be real, since ``is None`` would miss a stand-in."""
        return self._vetting.uses_is_none and type(None) in self._kinds

    @cached_property
    def goal_only_reads(self) -> bool:
        """Whether the goal can be called on many states before the watch takes a look."""
        vetting = Vetting()
        classes = [part.kind for part in self.shape.walk() if part.kind is not FrozenDict]
        classes += self._kinds - {type(None)}
        vetting.check((self._predicate, *classes), self.places[0])
        return not vetting.may_write

    def _shape_of(self, start: State) -> Shape:
        try:
            shape = Shape.of(start)
        except OtherShape:
            raise Refusal(STATES, "its start has attributes that are not fields") from None
        if not shape.size:
            raise Refusal(STATES, "its start has no cells")
        if shape.inexact:
            name = shape.inexact.__name__
            raise Refusal(STATES, f"{name} has an equality of its own, or data that == ignores")
        for part in shape.walk():
            self._vetting.check(part.names, STATES)
            if part.kind and part.kind.__module__ not in ("builtins", Record.__module__):
                self._vetting.check(part.kind, Place(f"the class {part.kind.__name__}"))
            elif part.kind is Record:
                raise Refusal(STATES, "its start is a graph's node, not a state")
        return shape

    def _cells_of_goal(self, goal: Hashable) -> list[Hashable] | None:
        """`None` if no state of this shape can be the goal."""
        try:
            return None if goal is None else self.shape.twin_cells(goal)
        except OtherShape:
            return None

    def cells(self, state: State, place: Place) -> list[Hashable]:
        return self.all_cells([state], place)

    def all_cells(self, states: Sequence[State], place: Place) -> list[Hashable]:
        """The cells of some states, one state after another."""
        try:
            cells = list(chain.from_iterable(map(self.shape.cells, states)))
        except OtherShape:
            raise Refusal(place, "it gives a state of another shape than the start") from None
        if self._may_share and any(map(self._shares_parts, states)):
            raise Refusal(place, "it gives a state in which two parts are one object")
        self.admit(cells, place)
        return cells

    def admit(self, cells: list[Hashable], place: Place) -> None:
        for kind in sorted(set(map(type, cells)) - self._kinds, key=str):
            if not is_cell_type(kind):
                cell = next(cell for cell in cells if type(cell) is kind)
                reason = f"a state holds {brief(cell)}, not an int, str, bool, None or plain Enum"
                raise Refusal(place, reason)
            self._vetting.check(kind if issubclass(kind, Enum) else None, place)
            self._kinds.add(kind)

    def _shares_parts(self, state: State) -> bool:
        parts = [id(part) for part in _changeable(self.shape, state)]
        return len(set(parts)) < len(parts)


def _changeable(shape: Shape, state: State) -> Iterator[State]:
    """The parts of a state that can be changed in place."""
    if shape.plain:
        return
    _, values = parts_of(state) or ((), ())
    yield state
    for part, value in zip(shape.parts, values, strict=True):
        yield from _changeable(part, value)


def _place(what: str, function: Hashable) -> Place:
    code = getattr(function, "__code__", None)
    return Place(what).at(code) if code else Place(what)
