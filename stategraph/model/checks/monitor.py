"""Showing a run's moves to the three checks on a model, at a cost that the run hardly notices.

`signs` looks for common mistakes, `repeats` for rules that remember, and `merges` for states that
count as one but differ. All three see the first states. After that the monitor looks at fewer and
fewer, unless states may hold *uncompared data*, which is more than their keys show. Then it sees
every state, until the merge check has had its fill. An engine may deal with the states in between
as it likes.
"""

from collections.abc import Hashable, Sequence

from stategraph.model.caller import Caller
from stategraph.model.checks import SAMPLED_STATES
from stategraph.model.checks.merges import MergeCheck
from stategraph.model.checks.repeats import RepeatCheck
from stategraph.model.checks.signs import Checks
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, is_immutable
from stategraph.model.rules import Child, Label
from stategraph.model.uncompared import all_data, may_hold_uncompared, opened

_MOST_UNWATCHED = 255  # states in a row
_ALL_THE_REST = 1 << 29


class Monitor:
    def __init__(
        self,
        caller: Caller,
        problem: Definition,
        labels: Sequence[Label],
        merges: MergeCheck | None,
    ) -> None:
        """`merges` is `None` in a run whose answer does not rest on the states' keys."""
        self._caller = caller
        self._is_keyed = problem.key is not None
        self.checks = Checks(caller, problem, labels)
        self.repeats = RepeatCheck(caller, problem)
        self.merges = merges
        self._watched = 0
        self.unwatched = 0
        """How many of the next states the checks need not see."""
        self.has_uncompared_data = self._is_keyed
        self.trusts_children = merges is not None
        """Whether an immutable state's children of the same type are taken to be immutable too."""
        self.engine_reports_merges = False
        """The engine tells objects apart by all their attributes, and calls `see_merge`."""

    @property
    def _open_merges(self) -> MergeCheck | None:
        return None if self.merges is None or self.merges.is_over else self.merges

    @property
    def is_busy(self) -> bool:
        """Whether the checks still need each state's moves, which compiled code cannot show."""
        return self._watched < SAMPLED_STATES or (self._is_keyed and self._open_merges is not None)

    def watch(self, state: State, key: Hashable, moves: list[Child]) -> list[Child]:
        """Show the checks all of a state's moves, if they are due, and return those moves."""
        if self.unwatched:
            self.unwatched -= 1
            return moves
        self._watched += 1
        if not self.has_uncompared_data and self._finds_uncompared_data(state, moves):
            self.has_uncompared_data = True
            if any(child is own_key and not is_immutable(child) for _, child, own_key in moves):
                # A child was trusted to be its own key, and is not.
                self.trusts_children = False
                moves = [(label, child, self._caller.identity(child)) for label, child, _ in moves]
        if not self._caller.explicit:
            self.checks.see_moves(state, key, moves)
            self.repeats.see(state, key, moves)
        merges = self._open_merges
        if merges is None:
            self.unwatched = _ALL_THE_REST
        elif self.has_uncompared_data:
            merges.meet([(state, key), *[move[1:] for move in moves]])
        else:
            self.unwatched = min(max(self._watched - SAMPLED_STATES, 0), _MOST_UNWATCHED)
        return moves

    def _finds_uncompared_data(self, state: State, moves: list[Child]) -> bool:
        states = (state, *[child for _, child, _ in moves])
        if self.engine_reports_merges:
            states = tuple(map(opened, states))
        return may_hold_uncompared(states)

    def see_merge(self, state: State, first: State, key: Hashable) -> None:
        """Begin to check merges, if this state holds something else than the first of its key."""
        merges = self._open_merges
        if merges and all_data(state) != all_data(first):
            self.has_uncompared_data = True
            self.unwatched = 0
            merges.meet([(first, key), (state, key)])

    def see_root(self, state: State, key: Hashable) -> None:
        """Have a state that no move led to checked against others of its key."""
        merges = self._open_merges
        if merges and (self.has_uncompared_data or may_hold_uncompared(state)):
            merges.meet([(state, key)])
