"""The Python engine's inner loop, for the states whose moves the checks on a model need not see.

It does what `Runner.expand` and `PythonEngine._visit` do together, but it copies, freezes and
checks a child only if that child is new. It recognises a known child in one of two ways:

- An immutable child is its own key, so one `setdefault` both finds it and numbers it.
- Any other is looked up by its *mark*: its `key`, or a cheap stand-in for its frozen state.

A child that is not found so, or that has another type than its parent, goes to the function that
`_adder` makes. That takes the `Runner`'s way, and raises any error that is due.
"""

from collections.abc import Callable, Hashable
from itertools import islice
from types import GeneratorType, NoneType
from typing import NamedTuple

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL
from stategraph.engines.lists import Full, Lists
from stategraph.errors import StateGraphError
from stategraph.guard import Limits
from stategraph.model.caller import truth
from stategraph.model.copying import Marker, copier, marker
from stategraph.model.freezing import State, are_immutable, copy_state, is_immutable
from stategraph.model.labels import Labeller
from stategraph.model.rules import Rule, given_moves
from stategraph.model.runner import MOST_MOVES, Runner, too_many_moves

_FORBIDDEN = -1


class _UnitLabels(dict[str, int]):
    """The label of each action that `successors` gives with no cost."""

    def __init__(self, labeller: Labeller) -> None:
        self._labeller = labeller

    def __missing__(self, action: str) -> int:
        return self.setdefault(action, self._labeller.number(action, 1))


class _NewMoves(NamedTuple):
    """The moves of one batch. Appending to a list is quicker than to the engine's arrays."""

    targets: list[int]
    labels: list[int]
    offsets: list[int]


class FastPath:
    def __init__(self, runner: Runner, lists: Lists, limits: Limits) -> None:
        self._runner = runner
        self._lists = lists
        self._limits = limits
        problem = runner.problem
        self._rules = [
            (rule, rule.when, rule.apply, runner.fixed_label(rule)) for rule in problem.rules or ()
        ]
        self._unit_labels = _UnitLabels(runner.labeller)
        self._marks: dict[Hashable, int] = {}
        """The number of each mutable state, by its mark."""
        self._marker = marker(problem.start)
        runner.monitor.engine_reports_merges = problem.key is None

    def run(self, first: int, last: int, deepest: int) -> None:
        """Visit these states, up to one that is too deep or ends the run. May raise `Full`."""
        lists = self._lists
        new = _NewMoves([], [], [])
        try:
            self._run(first, last, deepest, new)
        except Full:
            lists.flags[-1] -= EXPANDED
            raise
        finally:
            offsets = np.array(new.offsets, np.int64) + len(lists.targets)
            lists.offsets.frombytes(offsets.tobytes())
            lists.targets.fromlist(new.targets)
            lists.labels.fromlist(new.labels)

    def _recognition(self, immutable: bool) -> tuple[dict[Hashable, int], Marker | None]:
        """Where to find a known child's number, and by what; `None` means by the child itself."""
        key = self._runner.problem.key
        numbers = self._lists.numbers
        if key is None:
            return (numbers, None) if immutable else (self._marks, self._marker)
        if not immutable:
            return numbers, lambda state: key(copy_state(state))

        def key_of_hashable(state: State) -> Hashable:
            hash(state)  # if this fails, `key` may need a copy, which the `Runner` gives it
            return key(state)

        return numbers, key_of_hashable

    def _usual_type(self, types: set[type], mark: Marker | None) -> type:
        """That of the children which may be recognised quickly; `NoneType` if none may."""
        monitor = self._runner.monitor
        # `forbid` could tell a child from the known state that it equals.
        must_ask_forbid = monitor.has_uncompared_data and self._runner.problem.forbid
        if len(types) > 1 or must_ask_forbid or not (mark or monitor.trusts_children):
            return NoneType
        return next(iter(types))

    # One function, with the same lines for rules and for successors, because one call for each move
    # made exploring 2 to 7% slower on ten of the benchmarks' models.
    def _run(self, first: int, last: int, deepest: int, new: _NewMoves) -> None:  # noqa: C901
        runner = self._runner
        limits = self._limits
        rules = self._rules
        successors = runner.problem.successors
        unit_labels = self._unit_labels
        label_of = runner.labeller.of_move
        keeps_loops = runner.self_loops
        goal_test = runner.goal_test
        goal_states = runner.goal_states
        checks_want_states = runner.checks.wants_states

        lists = self._lists
        states = lists.states
        keys = lists.keys
        depth = lists.depth
        flags = lists.flags
        loop_labels = lists.new_loops.labels
        loop_ends = lists.new_loops.ends
        targets, labels, offsets = new
        size = len(states)

        # An immutable state's children of its own type are taken to be immutable, and so their own
        # keys. They are looked at more closely when their turn comes.
        batch = states[first:last]
        batch_end = first + len(batch)
        immutable = are_immutable(batch)
        types = set(map(type, batch))
        numbers, mark = self._recognition(immutable)
        find = numbers.get
        find_or_number = numbers.setdefault
        add = self._adder(numbers, mark)
        usual = self._usual_type(types, mark)
        # Up to this size, a new child is stored with no further look.
        room = 0 if mark or runner.problem.forbid else lists.most

        for source in range(first, last):
            if source == batch_end:  # the states from here on were found in this very call
                batch_end = min(size, last)
                batch = states[source:last]
                if set(map(type, batch)) != types or all(map(is_immutable, batch)) != immutable:
                    return
            state = states[source]
            child_depth = depth[source] + 1
            if child_depth > deepest:
                return
            if not immutable:
                copy = copier(state)
                runner.check_own_key(state, keys[source])

            # The goal test
            flag = 0
            if goal_states and (checks_want_states or keys[source] in goal_states):
                flag = GOAL * runner.is_goal(state, keys[source])
            elif goal_test:
                try:
                    met = goal_test(state if immutable else copy())
                    flag = GOAL if met is not False and truth(met) else 0
                except Exception as error:
                    raise runner.failure(runner.goal_name, state, error) from error
            if flag and (limits.goals_final or limits.stop_at_goal):
                flags.append(flag)
                offsets.append(len(targets))
                if limits.stop_at_goal:
                    return
                continue
            flags.append(flag + EXPANDED)

            # The moves, if the problem has rules
            for rule, when, apply, label in rules:
                try:
                    if when is not None:
                        met = when(state if immutable else copy())
                        if met is False or (met is not True and not truth(met)):
                            continue
                    child = apply(state if immutable else copy())
                except Exception as error:
                    raise runner.failure(f"rule {rule.name!r}", state, error) from error
                if child is None:
                    continue
                if label is None:
                    label = runner.priced(rule, state, state if immutable else copy())
                try:
                    if type(child) is not usual:
                        child_mark = target = None
                    elif size < room:
                        target = find_or_number(child, size)
                    else:
                        target = find(child_mark := mark(child) if mark else child)
                except Exception:  # `add` will tell whether that is a fault
                    child_mark = target = None
                if target == size:
                    size += 1
                    states.append(child)
                    keys.append(child)
                    depth.append(child_depth)
                elif target is None:
                    target = add(child, child_mark, rule, state, child_depth)
                    size = len(states)
                    if target == _FORBIDDEN:
                        continue
                if target != source or keeps_loops:
                    targets.append(target)
                    labels.append(label)
                else:
                    loop_labels.append(label)

            # The moves, if it has successors
            if successors:
                try:
                    moves: State = successors(state if immutable else copy())
                    if type(moves) is not GeneratorType:
                        moves = iter(moves if type(moves) is list else given_moves(moves, state))
                    for move in islice(moves, MOST_MOVES):
                        if type(move) is tuple and len(move) == 2 and type(move[0]) is str:
                            action, child = move
                            if child is None:
                                continue
                            label = unit_labels[action]
                        elif (label := label_of(move, state)) is not None:
                            child = move[1]
                        else:
                            continue
                        try:
                            if type(child) is not usual:
                                child_mark = target = None
                            elif size < room:
                                target = find_or_number(child, size)
                            else:
                                target = find(child_mark := mark(child) if mark else child)
                        except Exception:
                            child_mark = target = None
                        if target == size:
                            size += 1
                            states.append(child)
                            keys.append(child)
                            depth.append(child_depth)
                        elif target is None:
                            target = add(child, child_mark, None, state, child_depth)
                            size = len(states)
                            if target == _FORBIDDEN:
                                continue
                        if target != source or keeps_loops:
                            targets.append(target)
                            labels.append(label)
                        else:
                            loop_labels.append(label)
                    for _ in moves:
                        raise too_many_moves(state)
                except (StateGraphError, Full):
                    raise
                except Exception as error:
                    raise runner.failure("successors", state, error) from error

            offsets.append(len(targets))
            if loop_labels:
                loop_ends[source] = len(loop_labels)

    def _adder(
        self, numbers: dict[Hashable, int], mark: Marker | None
    ) -> Callable[[State, Hashable, Rule | None, State, int], int]:
        """A function that numbers a child whose mark is new or `None`, or gives `_FORBIDDEN`."""
        runner = self._runner
        lists = self._lists
        forbid = runner.problem.forbid
        keeps_marks = numbers is self._marks

        def add(
            child: State, child_mark: Hashable, rule: Rule | None, state: State, depth: int
        ) -> int:
            if child_mark is None or mark:
                child, key = runner.received(child, rule, state)
                if forbid and runner.forbidden(child):
                    return _FORBIDDEN
            else:  # it is immutable, and needs no copy
                key = child
                try:
                    if forbid and truth(forbid(child)):
                        return _FORBIDDEN
                except Exception as error:
                    raise runner.failure("forbid", child, error) from error
            number = lists.number(child, key, depth)
            if keeps_marks:
                if lists.states[number] is not child:
                    runner.monitor.see_merge(child, lists.states[number], key)
                if child_mark is not None:
                    numbers[child_mark] = number
            return number

        return add
