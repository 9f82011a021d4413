"""Drives an engine from the starts to the arrays, in batches between which limits are checked."""

import dataclasses
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from stategraph.compiler.refusal import Refusal
from stategraph.engines.engine import EXPANDED, GOAL, Engine, Halt, Result
from stategraph.errors import LIMITS, Hint, LimitError, ModelError, OptionError
from stategraph.guard import Guard
from stategraph.model.freezing import State, is_immutable
from stategraph.model.kinds import in_types_of
from stategraph.model.replay import Replay
from stategraph.model.rules import AFTER_TARGET, Label
from stategraph.model.runner import Runner
from stategraph.model.text import brief, in_fixed_order
from stategraph.space.arrays import Arrays
from stategraph.space.links import MOST_STATES
from stategraph.space.outcomes import with_outcomes_gathered
from stategraph.space.provenance import Provenance
from stategraph.space.target_labels import label_by_target, label_loops_by_target

GiveUp = Callable[[Sequence[Label]], bool]
"""Asked now and then, with the kinds of move so far, whether to stop expanding."""

ADVICE = "Pass ", LIMITS, " for a part of it"


class Reserve(NamedTuple):
    """The seconds that the caller needs afterwards, which must also fit before the deadline."""

    per_state: float = 0
    per_move: float = 0


@dataclasses.dataclass
class Driver:
    """One run of an engine. It must be used inside `Guard.watching`."""

    engine: Engine
    runner: Runner
    guard: Guard
    give_up: GiveUp | None
    reserve: Reserve
    most_work: int
    """More states plus moves than this are an error, or with a limit on time the end."""
    _is_stopped: bool = False
    """No more states are to be expanded."""
    _start_count: int = 0
    _reachable_count: int | None = None
    """How many states the starts led to, once the universe has begun."""
    _lacks_universe: bool = False

    def begin(self, *, has_universe: bool) -> None:
        starts = list(self.runner.begin().values())
        self.engine.add_starts(starts)
        self._start_count = len(starts)
        self._lacks_universe = has_universe

    def stop(self) -> None:
        """Expand no more states. `run` must still test those that wait for being goals."""
        self._is_stopped = True
        self.most_work = sys.maxsize

    def run(self) -> None:
        while not self.engine.finished:
            self._advance()

    def _advance(self) -> None:
        if self._is_stopped:
            self.engine.close()  # again and again, since another engine may have taken over
        self.engine.advance(self._tick())
        self._check_limits()

    def add_universe(self, universe: Iterable[State]) -> None:
        if not isinstance(universe, Iterable):
            raise OptionError(f"universe must be an iterable of states, not {brief(universe)}")
        if self._takes_no_more:
            return
        self._reachable_count = self.engine.size
        # Now, since going through the universe may change what the rules read.
        self.runner.check_repeats(thorough=False)
        as_state = self._universe_reader()
        next_tick = 0
        for count, value in enumerate(in_fixed_order(universe)):
            if value is None:
                raise ModelError("the universe holds None, which cannot be a state")
            state = as_state(value)
            if not self.runner.forbidden(state):
                self.engine.add_root(state)
            while self.engine.is_behind:
                self._advance()
            if self._takes_no_more:
                return
            if count == next_tick:
                next_tick += self._tick()
                self._check_limits()
        self._lacks_universe = False

    def _universe_reader(self) -> Callable[[State], State]:
        """A universe may hold the nodes of a graph, which the rules need in the start's types."""
        runner = self.runner
        start = runner.problem.start
        if written := runner.explicit:
            return lambda value: written.node(value, "state")
        if type(start) is tuple and is_immutable(start):  # such a state is its own node
            return runner.copy
        return lambda value: runner.copy(in_types_of(start, value))

    @property
    def _takes_no_more(self) -> bool:
        return self._is_stopped or Halt.FULL in self.engine.halt

    def _tick(self) -> int:
        return self.guard.tick(self.engine.size, slack=self.engine.slack)

    def _check_limits(self) -> None:
        states = self.engine.size
        moves = self.engine.moves
        is_too_large = states + moves > self.most_work
        if is_too_large and not self.guard.is_timed:
            raise LimitError(
                f"the space passed {self.most_work:,} states plus moves, and may be endless. ",
                *ADVICE,
                Hint(", or a large max_states if it is finite", ""),
            )
        if states >= MOST_STATES:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states. ", *ADVICE)
        has_given_up = self.give_up is not None and self.give_up(self.runner.labels)
        reserve = self.reserve.per_state * states + self.reserve.per_move * moves
        if has_given_up or is_too_large or self.guard.expired(reserve):
            self._is_stopped = True

    def arrays(self) -> Arrays:
        """The work so far. The engine is then spent."""
        try:
            result = self.engine.result()
        except Refusal:  # Python leads again, and has some way to go
            self.run()
            result = self.engine.result()
        if self._reachable_count is not None:
            result.depth[self._reachable_count :] = -1
        moves = result.moves
        table: Sequence[Label] = self.runner.labels
        left_out = result.left_out
        if any(label.action == AFTER_TARGET for label in table):
            moves, table = label_by_target(moves, table, result.states, result.decoder.thaw)
            if left_out is not None:
                left_out = label_loops_by_target(left_out, result.states, result.decoder.thaw)
        arrays = Arrays(
            result.states,
            moves,
            table,
            result.flags & GOAL > 0,
            result.flags & EXPANDED > 0,
            list(range(self._start_count)),
            self._provenance(result),
            result.depth,
            result.decoder,
            left_out,
            Replay(self.runner, result.links) if result.engine == "compiled" else None,
        )
        arrays = with_outcomes_gathered(arrays)
        if arrays.provenance.chance != "probability" or self.runner.explicit:
            return arrays
        provenance = dataclasses.replace(arrays.provenance, chance_from_rules=True)
        return dataclasses.replace(arrays, provenance=provenance)

    def _provenance(self, result: Result) -> Provenance:
        problem = self.runner.problem
        written = self.runner.explicit
        costs = [0 if callable(rule.cost) else rule.cost for rule in problem.rules or ()]
        return Provenance(
            name=problem.name,
            engine=result.engine,
            rules=None if problem.rules is None else tuple(rule.name for rule in problem.rules),
            has_goal=problem.goal is not None,
            goals_final=self.guard.limits.goals_final,
            universe_cut=self._lacks_universe,
            least_cost=min(costs, default=0),
            why_python=result.why_python,
            self_loops_lost=written is not None and written.self_loops_lost,
            chance_fault=written.chance_fault if written else None,
        )
