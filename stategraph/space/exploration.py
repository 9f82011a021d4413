"""From a problem to its state space."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from stategraph.errors import LimitError, ModelError, check_choice
from stategraph.model import Problem
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief, in_fixed_order
from stategraph.space import guard as guards
from stategraph.space.arrays import Arrays
from stategraph.space.compiled import AutoEngine, compile_or_raise
from stategraph.space.engine import EXPANDED, GOAL, Engine, Limits
from stategraph.space.graph import StateGraph
from stategraph.space.guard import Guard, check_limit, collector_paused
from stategraph.space.links import MOST_STATES
from stategraph.space.origin import Origin
from stategraph.space.python_engine import PythonEngine

if TYPE_CHECKING:
    from concurrent.futures import Executor

_WAYS_ON = "Pass max_states or max_depth for a part of it"


def explore(
    problem: Problem,
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    expand_goals: bool = True,
    self_loops: bool = False,
    universe: Iterable[State] | None = None,
    compact: bool = False,
    engine: str = "auto",
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> StateGraph:
    """Generate a problem's state space, breadth first and in rule order.

    Parameters
    ----------
    max_states, max_depth
        Stop there, and give a truncated graph. With neither, an ordinary graph of more than
        10 million states plus moves is a `LimitError`. So is running short of memory, always.
    expand_goals
        If false, goals are final: no move leaves them.
    self_loops
        Keep moves that leave a state as it is.
    universe
        More states to explore from. Those that the start cannot reach have no ``depth``.
    compact
        Give a read-only graph over arrays, in a small part of the memory.
    engine
        ``"python"``, ``"compiled"``, or ``"auto"``, which compiles the rules when it can and the
        space is large. The graph is the same.
    executor
        Evaluate slow rules on this `concurrent.futures.Executor`. The graph is the same.
    progress
        Show a bar. By default it appears after a second, on a terminal or in a notebook.

    Examples
    --------
    >>> graph = explore(Problem(0, {"add 2": lambda n: (n + 2) % 6}))
    >>> list(graph.edges(data="action"))
    [(0, 2, 'add 2'), (2, 4, 'add 2'), (4, 0, 'add 2')]
    """
    limits = limits_of(max_states, max_depth, goals_final=not expand_goals)
    run = Exploration(problem, limits, self_loops=self_loops, engine=engine, executor=executor)
    if not compact and max_states is None and max_depth is None:
        run.most = guards.MOST
    arrays = run.arrays(universe=universe, progress=progress, compact=compact)
    return StateGraph.from_arrays(arrays, compact=compact)


def limits_of(max_states: int | None, max_depth: int | None, **options: bool) -> Limits:
    return Limits(
        check_limit("max_states", max_states, 1), check_limit("max_depth", max_depth, 0), **options
    )


def check_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        hint = "call it to get one" if callable(problem) else "for a graph, use Problem.from_graph"
        hint = "use Problem.from_object" if hasattr(problem, "actions") else hint
        raise ModelError(f"expected a Problem, not {brief(problem)}; {hint}")


class Exploration:
    """One run of the engines over a problem."""

    def __init__(
        self,
        problem: Problem,
        limits: Limits,
        *,
        self_loops: bool = False,
        engine: str = "auto",
        executor: "Executor | None" = None,
    ) -> None:
        check_problem(problem)
        check_choice("engine", engine, ["auto", "python", "compiled"])
        if executor is not None and engine == "compiled":
            raise ModelError("an executor runs the rules in Python; drop engine='compiled'")
        self.runner = Runner(problem, self_loops=self_loops, checked=True)
        self.limits, self._choice, self._executor = limits, engine, executor
        self.most = sys.maxsize
        """More states plus moves than this are an error."""
        self.give_up: Callable[[int], bool] = lambda size: False
        """Asked now and then, with the number of states, whether to leave the graph truncated."""

    def arrays(
        self,
        *,
        universe: Iterable[State] | None = None,
        progress: bool | None = None,
        compact: bool = True,
    ) -> Arrays:
        ways_on = _WAYS_ON if compact else _WAYS_ON + ", or compact=True"
        with Guard("exploring", ways_on, progress) as guard, collector_paused(), ExitStack() as end:
            self._engine: Engine = self._first_engine(end)
            self._run(guard)
            reached, cut_short = self._engine.size, self.limits.full
            if universe is not None and not cut_short:
                self._add_universe(universe, guard)
                cut_short = self.limits.full
                self._run(guard)
            found = self._engine.found()
            found.depth[reached:] = -1
            origin = self._origin(universe_cut=universe is not None and cut_short, **found.origin)
            goal, expanded = found.flags & GOAL > 0, found.flags & EXPANDED > 0
            table, doubt = self.runner.labels, self.runner.slips.doubt
            arrays = Arrays(
                found.states, found.moves, table, goal, expanded, 0, origin, found.depth
            )
            if doubt and not (arrays.truncated or origin.keyed):  # the kernel showed it no states
                doubt.see_all(arrays.states)
            self.runner.finish(len(arrays), complete=not arrays.truncated, solved=bool(goal.any()))
        return arrays

    def _first_engine(self, end: ExitStack) -> Engine:
        may_switch = self._choice == "auto" and self._executor is None
        engine = (AutoEngine if may_switch else PythonEngine)(self.runner, self.limits)
        if self._executor is not None:
            from stategraph.space.workers import spread

            spread(engine, self._executor, end)
        engine.add_root(self.runner.begin()[0])
        return compile_or_raise(engine) if self._choice == "compiled" else engine

    def _run(self, guard: Guard) -> None:
        while (engine := self._engine).done < engine.size:
            self._engine = engine.advance(guard.tick(engine.size, slack=engine.slack))
            self._check_size()
            if self.give_up(self._engine.size):
                self.limits.depth = 0

    def _add_universe(self, universe: Iterable[State], guard: Guard) -> None:
        if not isinstance(universe, Iterable):
            raise ModelError(f"universe must be an iterable of states, not {brief(universe)}")
        runner, due = self.runner, 0
        for count, state in enumerate(in_fixed_order(universe)):
            if state is None:
                raise ModelError("the universe holds None, which cannot be a state")
            state = runner.explicit.node(state, "state") if runner.explicit else runner.copy(state)
            if not runner.forbidden(state):
                self._engine = self._engine.add_root(state)
            if self.limits.full:
                return
            if count == due:
                due += guard.tick(self._engine.size, slack=self._engine.slack)
                self._check_size()

    def _check_size(self) -> None:
        size, moves = self._engine.size, self._engine.moves
        if size + moves > self.most:
            raise LimitError(
                f"the space passed {self.most:,} states plus moves, and may be endless. "
                f"{_WAYS_ON}, or compact=True if it is finite but large"
            )
        if size >= MOST_STATES:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states. {_WAYS_ON}")

    def _origin(self, **facts: object) -> Origin:
        problem = self.runner.problem
        costs = [0 if callable(rule.cost) else rule.cost for rule in problem.rules or ()]
        return Origin(
            problem,
            name=problem.name,
            rules=None if problem.rules is None else tuple(rule.name for rule in problem.rules),
            has_goal=problem.goal is not None,
            goals_final=self.limits.goals_final,
            keyed=problem.key is not None,
            least_cost=min(costs, default=0),
            **facts,  # type: ignore[arg-type]
        )
