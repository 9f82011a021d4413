"""Checking that the rules give the same moves from a state when they are asked again.

A hand-written search often keeps a set of the states seen, and its rules leave those out. We call
rules more than once on a state, so moves would go missing, and a goal might seem out of reach.
"""

import sys
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from stategraph.errors import ModelError
from stategraph.model.caller import Caller
from stategraph.model.checks.behaviour import Examine
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import Child
from stategraph.model.text import brief

_THINNING = 16
"""After so many states, the share of them that is kept falls."""
_IN_PASSING = 16


class _Expansion(NamedTuple):
    state: State
    key: Hashable
    moves: list[Child]
    """Their actions play no part, since they may hold a count of the calls."""


_EVIDENCE: WeakKeyDictionary[object, _Expansion] = WeakKeyDictionary()
"""For each function that has been found to remember, a state from which it first gave more moves.
If it is run again, as in a notebook, its set is full, and it gives the same few each time."""


class RepeatCheck:
    def __init__(self, caller: Caller, problem: Definition) -> None:
        self._caller = caller
        self._culprit = "successors" if problem.rules is None else "the rules"
        self._function = problem.rules[0].apply if problem.rules else problem.successors
        self._sample: list[_Expansion] = []
        self._to_skip = 0
        self._seen = 0

    def see(self, state: State, key: Hashable, moves: list[Child]) -> None:
        """Note what the rules gave, before `forbid` had its say."""
        self._seen += 1
        if self._to_skip:
            self._to_skip -= 1
            return
        self._to_skip = self._seen // _THINNING
        self._sample.append(_Expansion(state, key, moves))

    def check_first(self, examine: Examine) -> None:
        """Ask again about the first state alone."""
        for state, key, moves in self._sample[:1]:
            # The run was given up, so its quick keys may be wrong.
            moves = [(label, child, self._caller.identity(child)) for label, child, _ in moves]
            self._ask_again(examine, [_Expansion(state, key, moves)])

    def finish(self, examine: Examine, *, thorough: bool, is_costly: bool) -> None:
        """Ask again, and end the check. Unless `thorough`, only a few states are asked about."""
        sample = self._sample
        self._sample = []
        self._to_skip = sys.maxsize
        if not thorough:
            is_start_enough = is_costly or len(sample) <= _IN_PASSING
            sample = sample[:1] if is_start_enough else sample[:-1:_IN_PASSING] + sample[-1:]
        elif earlier := self._earlier_evidence(sample):
            sample.insert(0, earlier)
        self._ask_again(examine, sample)

    def _ask_again(self, examine: Examine, sample: list[_Expansion]) -> None:
        answers = examine([(first.state, first.key) for first in sample]) if sample else ()
        for first, again in zip(sample, answers, strict=True):
            if again is None and self._caller.forbidden(first.state):
                raise remembering(f"forbid let {brief(first.state)} pass, and now rejects it")
            if again is not None and not again.goal:
                self._compare(first, {step.key: step.state for step in again.steps})

    def _earlier_evidence(self, sample: list[_Expansion]) -> _Expansion | None:
        """That of an earlier run, if this one has come to the same state."""
        with suppress(KeyError, TypeError):  # not every callable can be a weak key
            earlier = _EVIDENCE[self._function]
            if any(earlier.key == expansion.key for expansion in sample):
                return earlier
        return None

    def _compare(self, first: _Expansion, now: dict[Hashable, State]) -> None:
        children = {key: child for _, child, key in first.moves}
        for key, child in children.items():
            if key not in now and not self._caller.forbidden(child):
                raise self._changed(first, f"no longer gave the move to {brief(child)}")
        for key, child in now.items():
            if key not in children:
                raise self._changed(first, f"gave a new move, to {brief(child)}")

    def _changed(self, first: _Expansion, how: str) -> ModelError:
        self._caller.custody.verify()  # an edit to a state is no evidence against the rules
        with suppress(TypeError):
            _EVIDENCE[self._function] = first
        return remembering(f"when asked again about {brief(first.state)}, {self._culprit} {how}")


def remembering(evidence: str) -> ModelError:
    return ModelError(
        f"{evidence}. A state's moves must depend on the state alone. Remove any set of the states "
        "seen or visited, and give every move each time: stategraph skips known states itself. "
        "Keep in the state whatever else the moves depend on"
    )
