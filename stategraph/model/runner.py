"""One run over a problem, from the checks on its starts to those that wait for its end.

The moves themselves come from `expander.py`. Here they are asked for again, as the checks need.
"""

import copy
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from weakref import proxy

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.checks.behaviour import Behaviour, Examine, Successor, successors_of
from stategraph.model.checks.merges import MergeCheck
from stategraph.model.custody import ALL_COPIES, Custody
from stategraph.model.definition import Definition
from stategraph.model.expander import Expander, IsWanted, Known
from stategraph.model.freezing import State
from stategraph.model.labels import Labeller
from stategraph.model.objects import ObjectMoves
from stategraph.model.rules import Child
from stategraph.model.text import brief


class Runner(Expander):
    """One run over a problem: gives successors, and checks the model as it goes.

    With `checked`, the run is one whose answer rests on the states' keys, so its merges are
    checked: by `examine` on workers, if that is given, or else here.
    """

    def __init__(
        self,
        problem: Definition,
        *,
        self_loops: bool = False,
        checked: bool = False,
        examine: Examine | None = None,
        custody: Custody = ALL_COPIES,
        asker: str | None = None,
    ) -> None:
        super().__init__(problem, self_loops=self_loops, custody=custody, asker=asker)
        self._remembers = checked
        if checked and not (self.explicit and self._keyless):
            here = partial(Runner._examine, proxy(self))
            self.monitor.merges = MergeCheck(
                examine or here, keyed=not self._keyless, goal=self.goal_name
            )
        self.gives_graph = False
        """The user gets the run's own states, and not only copies of those along a path."""
        self._examine_on_workers = examine
        self._has_begun = False

    # The beginning and the end of a run

    def begin(self) -> dict[Hashable, State]:
        """Check the starts and the goals, and return the distinct starts by their keys."""
        starts: dict[Hashable, State] = {}
        for start in map(self.copy, self.problem.starts):
            key = self.identity(start)
            if self.forbidden(start):
                raise ModelError(f"the start {brief(start)} is forbidden; change start or forbid")
            first = starts.setdefault(key, start)
            if first is not start:
                self.monitor.see_root(first, key)
                self.monitor.see_root(start, key)
        if not self._has_begun:
            self.checks.begin(starts, self.goal_states)
            self.begin_with(list(starts.values()))
        self._has_begun = True
        return starts

    def keep_little(self) -> None:
        """The run forgets most of its states, so its memory must not grow with their number."""
        self._remembers = False
        if self.custody is not ALL_COPIES and not self.explicit:
            self.custody.forgets = True

    def begin_with(self, states: list[State]) -> None:
        """Make ready for states like these. Until then, every child takes the slow way."""
        successors = self.problem.successors
        has_several_calls = successors is None or type(successors) is ObjectMoves
        self.custody.begin(states, has_several_calls, before_repeat=self._check_start_again)
        self._learn(states[0])

    def finish(self, *, by_cost: bool, complete: bool, solved: bool) -> None:
        """End a run, with a `ModelError` for a mistake in the model that shows only now.

        `by_cost` says that a path to a goal would be chosen by its cost, and `complete` that the
        run has seen the whole space.
        """
        if self.linked:  # this custody is the runner's own
            self.custody.verify()
            self.custody.ledger.clear()
        found_nothing = complete and not solved
        is_unsolvable = found_nothing and self.problem.goal is not None
        if complete or not self._examine_on_workers:  # or it would wait for work that is not needed
            self.check_repeats(thorough=is_unsolvable)
        sweep = None if self._examine_on_workers else self._other_moves
        self.monitor.finish_merges(sweep, thorough=is_unsolvable)
        # Another test than the goal may well never hold, as when an invariant is never broken.
        is_own_goal = self.goal_name == "goal"
        self.checks.finish(
            by_cost=by_cost and solved and is_own_goal,
            complete=complete,
            unsolved=found_nothing and is_own_goal,
        )

    # Running them again, for the checks

    def check_repeats(self, *, thorough: bool) -> None:
        """Raise a `ModelError` if the rules now give other moves than they did."""
        on_workers = self._examine_on_workers
        examine = on_workers or self._ask_again
        self.monitor.repeats.finish(examine, thorough=thorough, is_costly=on_workers is not None)

    def _check_start_again(self) -> None:
        """Rules that remember would hide this run's states from one that begins again."""
        if not self._examine_on_workers:
            self.monitor.repeats.check_first(self._ask_again)

    @cached_property
    def _spare(self) -> "Runner":
        """For the states that the run itself does not expand, whose moves must leave no trace."""
        spare = copy.copy(self)
        spare.self_loops = spare._restores_loops = True
        spare.open = set()
        spare.labeller = Labeller(self.problem)
        spare.labels = spare.labeller.labels
        return spare

    def _other_moves(
        self, state: State, key: Hashable, known: Known, is_wanted: IsWanted
    ) -> list[Child] | None:
        """See `merges.Sweep`."""
        spare = self._spare
        if known[key] is not state and spare.is_goal(state, key):
            return None
        return spare._allowed(spare._generate(state, key, True, known, is_wanted))

    def _examine(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        spare = self._spare
        return (spare.behaviour(state, key, spare._steps) for state, key in states)

    def _ask_again(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        """Like `_examine`, but the goal is not tested."""
        for state, key in states:
            yield (
                None if self.forbidden(state) else Behaviour(False, self._spare._steps(state, key))
            )

    def _steps(self, state: State, key: Hashable) -> list[Successor]:
        return successors_of(self.moves(state, key), self.labels)

    def behaviour(
        self,
        state: State,
        key: Hashable,
        steps: Callable[[State, Hashable], list[Successor] | None],
    ) -> Behaviour | None:
        """See `merges.Examine`. The rules need not work on states that a run would not expand."""
        try:
            if self.forbidden(state):
                return None
            if self.is_goal(state, key):
                return Behaviour(True, [])
            found = steps(state, key)
        except ModelError:
            return None
        return None if found is None else Behaviour(False, found)
