"""Showing a run's moves to the three checks on a model, at a cost that the run hardly notices.

`signs` looks for common mistakes, `repeats` for rules that remember, and `merges` for states that
count as one but differ. All three see the first states. After that the monitor looks at fewer and
fewer, but it looks until the run ends. If states may hold *uncompared data*, which is more than
their keys show, it looks at more of them. An engine may deal with those in between as it likes.
"""

from collections.abc import Hashable, Sequence

from stategraph.model.caller import Caller
from stategraph.model.checks import SAMPLED_STATES
from stategraph.model.checks.merges import MergeCheck
from stategraph.model.checks.repeats import RepeatCheck
from stategraph.model.checks.signs import Checks
from stategraph.model.checks.sweep import OtherMoves
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.rules import Child, Label
from stategraph.model.uncompared import may_hold_uncompared

# The most states in a row that go unwatched. With one more they are primes, so that a pattern in
# the space cannot keep in step with them.
_MOST_UNWATCHED = 250
_UNWATCHED_IN_MERGES = 60
_ALL_THE_REST = 1 << 29

_EARLY_MOVES = 5000
_EARLY_MERGES = 300
"""With uncompared data, every state is watched until there have been so many moves or merges."""
CLOSE_MOVES = 300_000
"""The same, for a run that asks for it with `Monitor.close_moves`."""
_MOVES_A_LOOK = 256


class Monitor:
    def __init__(self, caller: Caller, problem: Definition, labels: Sequence[Label]) -> None:
        self._is_explicit = caller.explicit is not None
        self.checks = Checks(caller, problem, labels)
        self.repeats = RepeatCheck(caller, problem)
        self.merges: MergeCheck | None = None
        """A run sets this if its answer rests on the states' keys."""
        self._watched = 0
        self.unwatched = 0
        """How many of the next states the checks need not see."""
        self._visited = 0
        self._moves = 0
        self._recent: list[tuple[State, Hashable]] = []
        """The states that the merge check has yet to see, with their keys."""
        self.has_uncompared_data = problem.key is not None
        self.close_moves = 0
        """So many moves are watched without a gap, in a run that cannot be swept at its end."""

    @property
    def is_busy(self) -> bool:
        """Whether the checks still need each state's moves, which compiled code cannot show."""
        needs_more = self.has_uncompared_data and self._moves < self.close_moves
        return self._watched < SAMPLED_STATES or needs_more

    def watch(self, state: State, key: Hashable, moves: list[Child]) -> None:
        """Show the checks all of a state's moves, if they are due."""
        if self.unwatched:
            self.unwatched -= 1
            return
        self._watched += 1
        if not self._is_explicit:
            self.checks.see_moves(state, key, moves)
            self.repeats.see(state, key, moves)
        if self.merges is None:
            self.unwatched = _ALL_THE_REST
            return
        # It looks at earlier states only, since the run has yet to take in this one's children.
        if len(self._recent) >= _MOVES_A_LOOK or self._watched == SAMPLED_STATES:
            self._look(self.merges)
        self._moves += len(moves)
        self._recent.append((state, key))
        self._recent += [move[1:] for move in moves]
        if self._watched > SAMPLED_STATES:
            self.unwatched = self._gap(self.merges)
        self._visited += 1 + self.unwatched

    def _gap(self, merges: MergeCheck) -> int:
        thinning = self._watched - SAMPLED_STATES
        if not self.has_uncompared_data:
            return min(thinning, _MOST_UNWATCHED)
        is_early = self._moves < _EARLY_MOVES and merges.met < _EARLY_MERGES
        return 0 if is_early or self.is_busy else min(thinning, _UNWATCHED_IN_MERGES)

    def _look(self, merges: MergeCheck) -> None:
        recent = self._recent
        self._recent = []
        if not self.has_uncompared_data:
            self.has_uncompared_data = may_hold_uncompared(tuple([state for state, _ in recent]))
        if self.has_uncompared_data:
            merges.meet(recent)
            merges.advance(self._visited)

    def see_root(self, state: State, key: Hashable) -> None:
        """Have a state that no move led to checked against others of its key."""
        if self.merges and (self.has_uncompared_data or may_hold_uncompared(state)):
            self.has_uncompared_data = True
            self.merges.meet([(state, key)])

    def finish_merges(self, other_moves: OtherMoves | None, *, thorough: bool) -> None:
        """See `MergeCheck.finish`."""
        if self.merges:
            self._look(self.merges)
            if self.has_uncompared_data:
                self.merges.finish(other_moves, thorough=thorough)
            self.merges.kept = None  # which frees the run's states
