"""The Python engine's inner loop, for the states whose moves the checks on a model need not see.

It does what `Runner.expand` and the engine's own loop do together, but it copies, freezes and
checks a child only if that child is new. It is one long function because calls would cost more
than most rules do.
"""

from collections.abc import Callable, Hashable
from itertools import islice
from types import GeneratorType, NoneType

import numpy as np

from stategraph.caching import cached_property
from stategraph.engines.engine import EXPANDED, GOAL, Limits
from stategraph.engines.lists import Full, Lists
from stategraph.errors import StateGraphError
from stategraph.model.caller import truth
from stategraph.model.copying import Marker, copier, marker
from stategraph.model.freezing import State, are_immutable, copy_state, is_immutable
from stategraph.model.rules import Rule
from stategraph.model.runner import MOST_MOVES, Runner, checked_iterable, too_many_moves

_FORBIDDEN = -1


class _Labels(dict[str, int]):
    """For each action that `successors` gives with no cost."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __missing__(self, action: str) -> int:
        return self.setdefault(action, self._runner.label(action, 1))


class FastPath:
    def __init__(self, runner: Runner, lists: Lists, limits: Limits) -> None:
        self._runner = runner
        self._lists = lists
        self._limits = limits
        self._rules = [
            (rule, rule.when, rule.apply, None if callable(c) else runner.label(rule.name, c))
            for rule in runner.problem.rules or ()
            for c in [rule.cost]
        ]
        self._labels = _Labels(runner)
        self._marks: dict[Hashable, int] = {}
        """The number of each state that can change, by its mark."""
        self._marker = marker(runner.problem.start)
        runner.reports_merges = runner.problem.key is None

    @cached_property
    def _mute(self) -> set[str]:
        return {rule.name for rule, *_ in self._rules if self._runner.checks.is_mute(rule)}

    def _recognition(self, plain: bool) -> tuple[dict[Hashable, int], Marker | None]:
        """Where to find a known child's number, and by what; `None` means by the child itself."""
        key = self._runner.problem.key
        numbers = self._lists.numbers
        if key is None:
            return (numbers, None) if plain else (self._marks, self._marker)

        def hashed_key(state: State) -> Hashable:
            hash(state)  # or else it may need a copy, which the careful way gives it
            return key(state)

        return numbers, hashed_key if plain else lambda state: key(copy_state(state))

    def run(self, first: int, last: int, deepest: int) -> None:
        """Deal with these states, up to one that is too deep or ends the run. May raise `Full`."""
        lists = self._lists
        found = (list[int](), list[int](), list[int]())
        try:
            self._run(first, last, deepest, *found)
        except Full:
            lists.flags[-1] -= EXPANDED
            raise
        finally:
            lists.offsets.frombytes((np.array(found[2], np.int64) + len(lists.targets)).tobytes())
            lists.targets.fromlist(found[0])
            lists.labels.fromlist(found[1])

    def _run(
        self,
        first: int,
        last: int,
        deepest: int,
        targets: list[int],
        labels: list[int],
        offsets: list[int],
    ) -> None:
        runner = self._runner
        lists = self._lists
        limits = self._limits
        problem = self._runner.problem
        states = lists.states
        keys = lists.keys
        depth = lists.depth
        batch = lists.states[first:last]
        flags = lists.flags
        left_out = lists.new_loops.labels
        left_out_ends = lists.new_loops.ends
        rules = self._rules
        successors = problem.successors
        named = self._labels
        loops = runner.self_loops
        goal = runner.goal_test
        goal_states = runner.goal_states
        plain = are_immutable(batch)
        doubting = runner.checks.doubts
        size = len(states)
        marks, mark = self._recognition(plain)
        known = marks.get
        number_of = marks.setdefault
        add = self._adder(marks, mark)
        # A plain state's children of its own type are taken to be plain, and so their own keys.
        # They are looked at more closely when their turn comes.
        usual = type(batch[0]) if len(kinds := set(map(type, batch))) == 1 else NoneType
        if (runner.is_hiding and problem.forbid) or not (mark or runner.is_trusting):
            usual = NoneType
        empty: object = () if usual is tuple else ""
        room = 0 if mark or problem.forbid else lists.most  # for children that need no more look
        checked = first + len(batch)
        for source in range(first, last):
            if source == checked:  # the states from here on were found in this very sweep
                checked = min(size, last)
                batch = states[source:last]
                if (
                    not batch
                    or all(map(is_immutable, batch)) != plain
                    or set(map(type, batch)) != kinds
                ):
                    return
            state = states[source]
            if (below := depth[source] + 1) > deepest:
                return
            if not plain:
                copy = copier(state)
                runner.check_twin(state, keys[source])
            flag = 0
            if goal_states and (doubting or keys[source] in goal_states):
                flag = GOAL * runner.is_goal(state, keys[source])
            elif goal:
                try:
                    met = goal(state if plain else copy())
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
            for rule, when, apply, label in rules:
                try:
                    if when is not None:
                        met = when(state if plain else copy())
                        if met is False or (met is not True and not truth(met)):
                            continue
                    child = apply(state) if plain else apply(own := copy())
                except Exception as error:
                    raise runner.failure(f"rule {rule.name!r}", state, error) from error
                if child is None:
                    if not plain and rule.name in self._mute:
                        runner.checks.check_unchanged(rule, state, own)
                    continue
                if label is None:
                    label = runner.priced(rule, state, None if plain else copy)
                try:
                    if type(child) is not usual or child is empty:
                        found = target = None
                    elif size < room:
                        target = number_of(child, size)
                    else:
                        target = known(found := mark(child) if mark else child)
                except Exception:  # the careful way will tell whether that is a fault
                    found = target = None
                if target == size:
                    size += 1
                    states.append(child)
                    keys.append(child)
                    depth.append(below)
                elif target is None:
                    target = add(child, found, rule, state, below)
                    size = len(states)
                    if target == _FORBIDDEN:
                        continue
                if target != source or loops:
                    targets.append(target)
                    labels.append(label)
                else:
                    left_out.append(label)
            if successors:
                try:
                    moves: State = successors(state if plain else copy())
                    if type(moves) is not GeneratorType and type(moves) is not list:
                        moves = checked_iterable(moves, state)
                    for move in islice(moves := iter(moves), MOST_MOVES):
                        if type(move) is tuple and len(move) == 2 and type(move[0]) is str:
                            action, child = move
                            if child is None:
                                continue
                            label = named[action]
                        elif (label := runner.label_of_move(move, state)) is not None:
                            child = move[1]
                        else:
                            continue
                        try:
                            if type(child) is not usual:
                                found = target = None
                            elif size < room:
                                target = number_of(child, size)
                            else:
                                target = known(found := mark(child) if mark else child)
                        except Exception:
                            found = target = None
                        if target == size:
                            size += 1
                            states.append(child)
                            keys.append(child)
                            depth.append(below)
                        elif target is None:
                            target = add(child, found, None, state, below)
                            size = len(states)
                            if target == _FORBIDDEN:
                                continue
                        if target != source or loops:
                            targets.append(target)
                            labels.append(label)
                        else:
                            left_out.append(label)
                    for _ in moves:
                        raise too_many_moves(state)
                except (StateGraphError, Full):
                    raise
                except Exception as error:
                    raise runner.failure("successors", state, error) from error
            offsets.append(len(targets))
            if left_out:
                left_out_ends[source] = len(left_out)

    def _adder(
        self, marks: dict[Hashable, int], mark: Marker | None
    ) -> Callable[[State, Hashable, Rule | None, State, int], int]:
        """Gives the number of a child that was not `found` by its mark, or that has none."""
        runner = self._runner
        lists = self._lists
        forbid = self._runner.problem.forbid

        def add(child: State, found: Hashable, rule: Rule | None, state: State, depth: int) -> int:
            if found is None or mark:
                child, key = runner.received(child, rule, state)
                if forbid and runner.forbidden(child):
                    return _FORBIDDEN
            else:
                key = child
                try:
                    if forbid and truth(forbid(child)):
                        return _FORBIDDEN
                except Exception as error:
                    raise runner.failure("forbid", child, error) from error
            number = lists.number(child, key, depth)
            if marks is self._marks:
                if lists.states[number] is not child:
                    runner.merged(child, lists.states[number], key)
                if found is not None:
                    marks[found] = number
            return number

        return add
