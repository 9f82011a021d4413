"""The Python engine's inner loop, for the states whose moves the checks on a model need not see.

It does what `Runner.expand` and `PythonEngine._visit` do together, without a list of each state's
moves. One `setdefault` on a child's key both finds the child and numbers it, and only a new child
is taken into custody.

A child for which that fails, or is not enough, goes to `_add`. That takes the `Runner`'s way, and
raises any error that is due.
"""

from collections.abc import Callable, Hashable
from itertools import islice
from marshal import dumps
from struct import Struct
from types import NoneType
from typing import NamedTuple

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL
from stategraph.engines.lists import Full, Lists
from stategraph.errors import StateGraphError
from stategraph.guard import Limits
from stategraph.model.caller import truth
from stategraph.model.chance import Outcomes
from stategraph.model.custody import Care
from stategraph.model.expander import MOST_MOVES, too_many_moves
from stategraph.model.freezing import State, are_immutable
from stategraph.model.rules import ITERATORS, NO_MOVES, given_moves
from stategraph.model.runner import Runner

_NO_MOVE = -1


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
        self._trusts = False
        """Whether the children of this batch may be kept as they are."""
        self._recognition: tuple[type, Callable[[Hashable], int | None]] = NoneType, _never_found
        """The type of the children that may be looked up at once in this batch, and how."""

    def run(self, first: int, last: int, deepest: int) -> None:
        """Visit these states, up to one that is too deep or ends the run. May raise `Full`."""
        lists = self._lists
        custody = self._runner.custody
        presumes = custody.care is Care.NONE
        new = _NewMoves([], [], [])
        try:
            self._run(first, last, deepest, new)
        except Full:
            lists.flags[-1] -= EXPANDED
            raise
        finally:
            offsets = np.array(new.offsets, np.int64) + len(lists.targets)
            lists.offsets.frombytes(offsets.tobytes())
            lists.targets.frombytes(_as_ints(new.targets))
            lists.labels.frombytes(_as_ints(new.labels))
            if presumes:
                custody.presumed += lists.states[first : len(lists.flags)]
                custody.check_presumed()
        if self._runner.problem.key and None in lists.numbers:
            self._runner.identity(lists.states[lists.numbers[None]])  # which refuses that key

    # One function, with the same lines for rules and for successors, because one call for each move
    # made exploring 2 to 7% slower on ten of the benchmarks' models.
    def _run(self, first: int, last: int, deepest: int, new: _NewMoves) -> None:  # noqa: C901
        runner = self._runner
        problem = runner.problem
        limits = self._limits
        rules = runner.rules
        successors = runner.successors
        action_type, has_costs, usual_labels = runner.labeller.usual or (None, False, {})
        find_label: Callable[[State], int | None] = usual_labels.get
        spells = action_type is tuple
        label_of = runner.labeller.of_unusual if action_type else runner.labeller.of_move
        keeps_loops = runner.self_loops
        goal_test = runner.goal_test
        goal_states = runner.goal_states
        checks_want_states = runner.checks.wants_states

        lists = self._lists
        states = lists.states
        keys = lists.keys
        depth = lists.depth
        flags = lists.flags
        find: Callable[[Hashable], int | None] = lists.numbers.get
        find_or_number = lists.numbers.setdefault
        loop_labels = lists.new_loops.labels
        loop_ends = lists.new_loops.ends
        targets, labels, offsets = new
        size = len(states)

        custody = runner.custody
        care = custody.care
        # A run that cannot begin again spares immutable states their copies too, batch by batch.
        batch_end = min(size, last) if care is Care.ALL else last
        immutable = care is Care.NONE or (care is Care.ALL and are_immutable(states[first:last]))
        lend = None if immutable or care is Care.NOTES else custody.for_tests
        lender = None if immutable else custody.for_rules
        note = None if immutable else custody.adopt
        noted = custody.ledger.open if note else ()
        trusts = self._trusts = immutable or note is not None
        release = runner.release if note else None
        identify = runner.identify
        add = self._add
        # `forbid` could tell a child from the known state that it equals.
        must_ask_forbid = problem.forbid and runner.monitor.has_uncompared_data
        usual = NoneType if must_ask_forbid and not trusts else runner.usual_type
        if must_ask_forbid:
            find = _never_found
        self._recognition = usual, find
        # Up to this size, a new child is stored with no further look.
        room = lists.most if trusts and not problem.forbid else 0

        for source in range(first, last):
            if source == size:
                return
            if source == batch_end:  # the states from here on were found in this very call
                batch_end = min(size, last)
                if custody.care is not care or are_immutable(states[source:last]) != immutable:
                    return
            state = states[source]
            child_depth = depth[source] + 1
            if child_depth > deepest:
                return
            if not trusts:
                runner.check_own_key(state, keys[source])
            elif note and id(state) not in noted:  # it was found during the trial
                custody.ledger.lend(state)

            # The goal test
            flag = 0
            if goal_states and (checks_want_states or keys[source] in goal_states):
                flag = GOAL * runner.is_goal(state, keys[source])
            elif goal_test:
                given = lend(state) if lend else state
                try:
                    met = goal_test(given)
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
            copy = lender(state) if lender else None

            # The moves, if the problem has rules
            for rule, when, apply, label in rules:
                try:
                    if when is not None:
                        met = when(copy() if copy else state)
                        if met is False or (met is not True and not truth(met)):
                            continue
                    child = apply(copy() if copy else state)
                except Exception as error:
                    raise runner.failure(f"rule {rule.name!r}", state, error) from error
                if child is None:
                    continue
                if label is None:
                    cost = runner.price(rule, state, copy() if copy else state)
                    label = runner.labeller.of_action(rule.name, cost, state)
                try:
                    if type(child) is usual:
                        key = identify(child) if identify else child
                        target = find_or_number(key, size) if size < room else find(key)
                    else:
                        key = target = None
                except Exception:  # `add` will tell whether that is a fault
                    key = target = None
                if target == size:
                    size += 1
                    states.append(child)
                    keys.append(key)
                    depth.append(child_depth)
                    if note:
                        note(child)
                elif target is None:
                    target = add(child, key, label, source, new)
                    size = len(states)
                    if custody.care is not care:
                        batch_end = source + 1
                    if target == _NO_MOVE:
                        continue
                if target != source or keeps_loops:
                    targets.append(target)
                    labels.append(label)
                else:
                    loop_labels.append(label)

            # The moves, if it has successors
            if successors:
                try:
                    moves = runner.given(state, copy) if copy else successors(state)
                    if type(moves) is list:
                        rest = NO_MOVES
                    else:
                        is_iterator = type(moves) in ITERATORS
                        rest = moves if is_iterator else iter(given_moves(moves, state))
                        moves = islice(rest, MOST_MOVES)
                    for move in moves:
                        try:
                            if has_costs:
                                action, child, cost = move
                            else:
                                action, child = move
                            spelling = dumps(action, 2) if spells else action
                            if type(action) is not action_type:
                                label = None
                            elif has_costs:
                                label = find_label((spelling, cost, type(cost)))
                            else:
                                label = find_label(spelling)
                        except (TypeError, ValueError):
                            label = None
                        if label is None or child is None:
                            if (label := label_of(move, state)) is None:
                                continue
                            child = move[1]
                        try:
                            if type(child) is usual:
                                key = identify(child) if identify else child
                                target = find_or_number(key, size) if size < room else find(key)
                            else:
                                key = target = None
                        except Exception:
                            key = target = None
                        if target == size:
                            size += 1
                            states.append(child)
                            keys.append(key)
                            depth.append(child_depth)
                            if note:
                                note(child)
                        elif target is None:
                            target = add(child, key, label, source, new)
                            size = len(states)
                            if custody.care is not care:
                                batch_end = source + 1
                            if target == _NO_MOVE:
                                continue
                        if target != source or keeps_loops:
                            targets.append(target)
                            labels.append(label)
                        else:
                            loop_labels.append(label)
                    for _ in rest:
                        raise too_many_moves(state)
                except (StateGraphError, Full):
                    raise
                except Exception as error:
                    raise runner.failure("successors", state, error) from error

            if release:
                release(state, keys[source])
            offsets.append(len(targets))
            if loop_labels:
                loop_ends[source] = len(loop_labels)

    def _add(self, child: State, key: Hashable, label: int, source: int, new: _NewMoves) -> int:
        """The number of a child, whose `key` is `None` if that is yet to be made.

        It is `_NO_MOVE` if the child is forbidden, or is a `Chance`, whose moves are made here.
        """
        if isinstance(child, Outcomes):
            self._add_outcomes(child, label, source, new)
            return _NO_MOVE
        runner = self._runner
        custody = runner.custody
        state = self._lists.states[source]
        if key is None or not self._trusts:
            child, key = runner.received(child, label, state, key)
        elif custody.watches and custody.adopt:
            custody.adopt(child)
        if runner.problem.forbid and runner.rejects(label, child):
            number = _NO_MOVE
        else:
            number = self._lists.number(child, key, self._lists.depth[source] + 1)
        if custody.watches and (number == _NO_MOVE or self._lists.states[number] is not child):
            custody.drop(child)
        return number

    def _add_outcomes(self, given: Outcomes, own: int, source: int, new: _NewMoves) -> None:
        runner = self._runner
        lists = self._lists
        usual, find = self._recognition
        identify = runner.identify
        labels, children = runner.labeller.of_chance(own, given, lists.states[source])
        for label, child in zip(labels, children):  # noqa: B905
            if label is None:
                continue
            key = target = None
            if type(child) is usual:
                try:
                    key = identify(child) if identify else child
                    target = find(key)
                except Exception:  # `_add` will tell whether that is a fault
                    key = None
            elif isinstance(child, Outcomes):
                runner.received(child, label, lists.states[source])  # which refuses it
            if target is None:
                target = self._add(child, key, label, source, new)
            if target != source or runner.self_loops:
                new.targets.append(target)
                new.labels.append(label)
            else:
                lists.new_loops.labels.append(label)


def _as_ints(numbers: list[int]) -> bytes:
    """This is twice as fast as an array's own `fromlist`."""
    return Struct(f"{len(numbers)}i").pack(*numbers)


def _never_found(key: Hashable) -> None:
    hash(key)  # which may fail
