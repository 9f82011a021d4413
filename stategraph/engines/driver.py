"""One run of an engine, from the starts to the arrays."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Sequence

from stategraph.compiler.refusal import Refusal
from stategraph.engines.engine import EXPANDED, GOAL, Engine, Halt, Limits
from stategraph.errors import LIMITS, Hint, LimitError, ModelError, OptionError
from stategraph.limits import Guard
from stategraph.model.freezing import State, is_immutable
from stategraph.model.kinds import in_types_of
from stategraph.model.replay import Replay
from stategraph.model.rules import Label
from stategraph.model.runner import Runner
from stategraph.model.text import brief, in_fixed_order
from stategraph.space.arrays import Arrays
from stategraph.space.links import MOST_STATES
from stategraph.space.provenance import Provenance

GiveUp = Callable[[int, Sequence[Label]], bool]
"""Asked now and then, with the states' number and the kinds of move, whether to stop expanding."""

WAYS_ON = "Pass ", LIMITS, " for a part of it"


@dataclasses.dataclass
class Driver:
    """Advances an engine in strides, and looks after the guards between them."""

    engine: Engine
    runner: Runner
    limits: Limits
    guard: Guard
    give_up: GiveUp
    most: int
    """More states plus moves than this are an error, or with a limit on time the end."""
    is_stopped: bool = False
    """No more states are to be expanded."""
    _starts: int = 0
    _reached: int | None = None
    """How many states the starts led to, once the universe has begun."""
    _lacks_universe: bool = False

    def begin(self, *, has_universe: bool) -> None:
        starts = list(self.runner.begin().values())
        self.engine.add_starts(starts)
        self._starts = len(starts)
        self._lacks_universe = has_universe

    @property
    def _takes_no_more(self) -> bool:
        return self.is_stopped or Halt.FULL in self.engine.halt

    def to_the_end(self) -> None:
        while not self.engine.finished:
            self._stride()

    def _stride(self) -> None:
        if self.is_stopped:
            self.engine.close()  # again and again, since another engine may have taken over
        self.engine.advance(self._tick())
        self._check_limits()

    def add_universe(self, universe: Iterable[State]) -> None:
        if not isinstance(universe, Iterable):
            raise OptionError(f"universe must be an iterable of states, not {brief(universe)}")
        if self._takes_no_more:
            return
        runner = self.runner
        due = 0
        self._reached = self.engine.size
        runner.check_repeats(thorough=False)  # now, as the universe may change what the rules read
        are_twins = type(start := runner.problem.start) is tuple and is_immutable(start)
        for count, state in enumerate(in_fixed_order(universe)):
            if state is None:
                raise ModelError("the universe holds None, which cannot be a state")
            if runner.explicit:
                state = runner.explicit.node(state, "state")
            else:
                state = runner.copy(state if are_twins else in_types_of(start, state))
            if not runner.forbidden(state):
                self.engine.add_root(state)
            while self.engine.is_behind:
                self._stride()
            if self._takes_no_more:
                return
            if count == due:
                due += self._tick()
                self._check_limits()
        self._lacks_universe = False

    def _tick(self) -> int:
        return self.guard.tick(self.engine.size, slack=self.engine.slack)

    def _check_limits(self) -> None:
        size = self.engine.size
        work = self.engine.size + self.engine.moves
        if work > self.most and not self.limits.is_timed:
            raise LimitError(
                f"the space passed {self.most:,} states plus moves, and may be endless. ",
                *WAYS_ON,
                Hint(", or compact=True if it is finite but large", ""),
            )
        if size >= MOST_STATES:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states. ", *WAYS_ON)
        a_state, a_move = self.limits.reserve
        is_late = time.monotonic() + a_state * size + a_move * (work - size) > self.limits.deadline
        self.is_stopped |= self.give_up(size, self.runner.labels) or is_late or work > self.most

    def arrays(self) -> Arrays:
        """The work so far. The engine is then spent."""
        try:
            done = self.engine.result()
        except Refusal:
            self.to_the_end()
            done = self.engine.result()
        problem = self.runner.problem
        if self._reached is not None:
            done.depth[self._reached :] = -1
        costs = [0 if callable(rule.cost) else rule.cost for rule in problem.rules or ()]
        graph = self.runner.explicit
        provenance = Provenance(
            name=problem.name,
            engine=done.engine,
            rules=None if problem.rules is None else tuple(rule.name for rule in problem.rules),
            has_goal=problem.goal is not None,
            goals_final=self.limits.goals_final,
            universe_cut=self._lacks_universe,
            least_cost=min(costs, default=0),
            why_python=done.why_python,
            self_loops_lost=graph is not None and graph.self_loops_lost,
            has_probabilities=graph is not None and graph.has_probabilities,
        )
        marks = done.flags & GOAL > 0, done.flags & EXPANDED > 0, list(range(self._starts))
        labels = self.runner.labels
        return Arrays(
            done.states,
            done.moves,
            labels,
            *marks,
            provenance,
            done.depth,
            done.decoder,
            done.left_out,
            Replay(self.runner) if done.engine == "compiled" else None,
        )
