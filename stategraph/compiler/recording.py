"""Runs the problem's functions on stand-ins, and grows their decision trees."""

import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from stategraph.compiler.cells import Cell, Question, Tape, pinned, place_of
from stategraph.compiler.refusal import Place, Refusal
from stategraph.compiler.vetted import VettedProblem
from stategraph.errors import ModelError
from stategraph.model import Rule
from stategraph.model.freezing import State
from stategraph.model.rules import action_name
from stategraph.model.runner import Runner, checked_iterable
from stategraph.space.shape import OtherShape

GOAL_TREE, FORBID_TREE, FIRST_RULE = 0, 1, 2
"""The numbers of the trees. Each rule has one; `successors` counts as a single rule."""

_MOST_CHILDREN = 10_000
T = TypeVar("T")


class Copy(NamedTuple):
    """A cell of a result that is a copy of one of the input's. Any other is a constant."""

    cell: int


@dataclass
class Leaf:
    holds: bool = False
    """The answer of `goal` or `forbid`."""
    children: list[tuple[int, list[Hashable]]] = field(default_factory=list)
    """Each move's label and cells."""
    then: int = 0
    """The next rule's tree. A leaf also covers the following rules that ask nothing new."""


@dataclass
class Branch:
    question: Question | None
    """`None` above the root."""
    next: "dict[Hashable, Branch | Leaf]" = field(default_factory=dict)
    address: int = 0
    """Where the program keeps it."""


class Recording(NamedTuple):
    """The branch that grew, the answer under which it grew, and all that the new leaf rests on."""

    parent: Branch
    answer: Hashable
    leaf: Leaf
    tape: Tape


class Recorder:
    def __init__(self, runner: Runner, model: VettedProblem) -> None:
        self.runner, self._problem, self.model = runner, runner.problem, model
        self.end = FIRST_RULE + (1 if self._problem.rules is None else len(self._problem.rules))
        self._runs = 0
        self.forget()

    @property
    def work(self) -> int:
        """About how many plain calls of a rule could have been made in the time spent here."""
        return self._runs * (50 + 3 * self.model.shape.size) + self.model.watch.work // 8

    def forget(self) -> None:
        self.trees = [Branch(None) for _ in range(self.end)]

    def record(self, tree: int, values: Sequence[Hashable], *, ahead: bool = True) -> Recording:
        """Add the branch that a state takes. An error in the model is raised as Python would."""
        tape, parent, answer = Tape(values), self.trees[tree], None
        while isinstance(below := parent.next.get(answer), Branch) and below.question:
            parent, answer = below, tape.ask(below.question)
        known = len(tape.answers)
        if tree < FIRST_RULE:
            leaf = Leaf(holds=self._predicate(tree, tape))
        else:
            leaf = Leaf(children=self._moves(tree, tape), then=tree + 1)
            if ahead:
                self._take_in_following(leaf, tape)
        node: Branch | Leaf = leaf
        for question, its_answer in reversed(list(tape.answers.items())[known:]):
            node = Branch(question, {its_answer: node})
        parent.next[answer] = node
        return Recording(parent, answer, leaf, tape)

    def _take_in_following(self, leaf: Leaf, tape: Tape) -> None:
        with suppress(Refusal, ModelError):  # it will be met again, in the rule's own tree
            while leaf.then < self.end:
                children = self._moves(leaf.then, longer := tape.copy())
                if len(longer.answers) > len(tape.answers):
                    break
                leaf.children += children
                leaf.then += 1

    def watched(self, tree: int, run: Callable[[], T]) -> T:
        """Run users' code, and refuse it if it changed anything but its own copy of the state."""
        self._runs += 1
        try:
            return run()
        finally:
            if (changed := self.model.watch.undo()) is not None:
                reason = f"it changes a {type(changed).__name__} outside the state"
                raise Refusal(self.model.places[tree], reason)

    def _predicate(self, tree: int, tape: Tape) -> bool:
        runner, state = self.runner, self.model.shape.build(tape.values)
        if tree == GOAL_TREE:
            plain = self.watched(tree, lambda: runner.is_goal(state, runner.identity(state)))
            function = self.model.goal
        else:
            plain = self.watched(tree, lambda: runner.forbidden(state))
            function = self._problem.forbid or (lambda _: False)
        holds = self._on_stand_ins(tree, tape, lambda fresh: bool(function(fresh())))
        self._confirm(tree, holds == plain)
        return holds

    def _moves(self, tree: int, tape: Tape) -> list[tuple[int, list[Hashable]]]:
        runner, model, place = self.runner, self.model, self.model.places[tree]
        state = model.shape.build(tape.values)
        if self._problem.rules is None:
            plain = self.watched(
                tree, lambda: list(islice(runner.yielded(state), _MOST_CHILDREN + 1))
            )
            if len(plain) > _MOST_CHILDREN:
                raise Refusal(place, f"it gives more than {_MOST_CHILDREN:,} moves from a state")
            run = self._successors
        else:
            rule = self._problem.rules[tree - FIRST_RULE]
            move = self.watched(tree, lambda: runner.apply(rule, state, runner.identity(state)))
            plain = [move] if move else []
            run = partial(self._apply, rule)
        real = [model.cells(child, place) for _, child, _ in plain]
        children = self._on_stand_ins(tree, tape, lambda fresh: list(run(fresh)))
        filled = [[tape.values[c.cell] if type(c) is Copy else c for c in row] for row in children]
        self._confirm(tree, _typed(filled) == _typed(real))
        return [(label, cells) for (label, _, _), cells in zip(plain, children, strict=True)]

    def _apply(self, rule: Rule, fresh: Callable[[], State]) -> Iterator[list[Hashable]]:
        if rule.when is not None and not rule.when(fresh()):
            return
        child = rule.apply(state := fresh())
        if child is not None:
            yield self._outline(child)
            if callable(rule.cost):
                pinned(rule.cost(fresh()))
        elif self.runner.slips.is_mute(rule):
            with suppress(OtherShape):  # the states that it changed need leaves of their own
                _ = self.model.shape.cells(state) == self.model.shape.cells(fresh())

    def _successors(self, fresh: Callable[[], State]) -> Iterator[list[Hashable]]:
        assert self._problem.successors
        items = checked_iterable(self._problem.successors(fresh()), None)
        for action, child, *cost in islice(items, 2 * _MOST_CHILDREN):
            if child is not None:
                action_name(action), list(map(pinned, cost))  # the label is the plain call's
                yield self._outline(child)

    def _outline(self, child: State) -> list[Hashable]:
        cells = self.model.shape.cells(child)
        return [Copy(place_of(cell)) if type(cell) is Cell else cell for cell in cells]

    def _on_stand_ins(self, tree: int, tape: Tape, run: Callable[[Callable[[], State]], T]) -> T:
        """Run until no more cells are pinned, with the pinned ones as their real values.

        So the run that counts never computed with a stand-in: it only compared and moved them.
        """
        every, real = range(len(tape.values)), set()
        if self.model.shows_none:
            real = {cell for cell in every if tape.ask(Question("equals", cell, None))}

        def attempt(tape: Tape, real: set[int]) -> T | Exception:
            cells = [tape.values[at] if at in real else Cell(tape, at) for at in every]
            try:
                return self.watched(tree, lambda: run(partial(self.model.shape.build, cells)))
            except Refusal:
                raise
            except Exception as error:
                return error

        while True:
            real |= tape.pinned
            result = attempt(tape, real)
            if not tape.pinned <= real:
                continue
            if not isinstance(result, Exception):
                return result
            # Something such as `"".join` takes only real values. Find the cells that it needs.
            needed = set(every) - real
            for cell in sorted(needed):
                if not isinstance(attempt(tape.copy(), real | needed - {cell}), Exception):
                    needed.remove(cell)
            if not needed:
                raise _refusal(self.model.places[tree], result) from result
            for cell in sorted(needed):
                tape.pin(cell)

    def _confirm(self, tree: int, agrees: bool) -> None:
        if not agrees:
            raise Refusal(self.model.places[tree], "it gives another result on stand-in cells")


def _typed(rows: list[list[Hashable]]) -> list[list[Hashable]]:
    return [[(type(cell), cell) for cell in row] for row in rows]


def _refusal(place: Place, error: Exception) -> Refusal:
    for frame, line in traceback.walk_tb(error.__traceback__):
        if not frame.f_globals.get("__name__", "").startswith(__package__):
            place = place.at(frame.f_code, line)
    return Refusal(place, f"it fails when it is run again: {error}")
