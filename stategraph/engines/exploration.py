"""From a problem to its state space. `explore_arrays` is the one way there."""

import dataclasses
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Literal, get_args

import networkx as nx

from stategraph import limits as guards
from stategraph.engines.compiled.choice import Choice
from stategraph.engines.engine import EXPANDED, GOAL, Engine, Halt, Limits
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import (
    LIMITS,
    Hint,
    LimitError,
    ModelError,
    OptionError,
    check_choice,
    option,
)
from stategraph.limits import Guard, collector_paused
from stategraph.model import Problem
from stategraph.model.definition import Definition
from stategraph.model.freezing import S, State, is_plain
from stategraph.model.kinds import in_types_of
from stategraph.model.rules import Label
from stategraph.model.runner import Runner
from stategraph.model.text import brief, in_fixed_order
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays
from stategraph.space.links import MOST_STATES
from stategraph.space.provenance import Provenance

if TYPE_CHECKING:
    from concurrent.futures import Executor

EngineChoice = Literal["auto", "python", "compiled"]
GiveUp = Callable[[int, Sequence[Label]], bool]
"""Asked now and then, with the states' number and the kinds of move, whether to stop expanding."""

_WAYS_ON = "Pass ", LIMITS, " for a part of it"


def explore(
    problem: Problem[S],
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    expand_goals: bool = True,
    self_loops: bool = False,
    universe: Iterable[S] | None = None,
    compact: bool = False,
    engine: EngineChoice = "auto",
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> StateGraph[S]:
    """Generate a problem's state space, breadth first and in rule order.

    Parameters
    ----------
    problem
        What to explore.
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

    Returns
    -------
    StateGraph
        Every state that was found, and every move between them.

    Raises
    ------
    ModelError
        If one of your functions fails, the model has a slip, or ``engine="compiled"`` cannot
        compile the rules.
    LimitError
        If the space is too large, as described under `max_states`.

    Examples
    --------
    >>> graph = explore(Problem(0, {"add 2": lambda n: (n + 2) % 6}))
    >>> list(graph.edges(data="action"))
    [(0, 2, 'add 2'), (2, 4, 'add 2'), (4, 0, 'add 2')]
    """
    arrays = explore_arrays(
        problem,
        Limits.of(max_states, max_depth, goals_final=not expand_goals),
        self_loops=self_loops,
        universe=universe,
        compact=compact,
        engine=engine,
        executor=executor,
        progress=progress,
    )
    return StateGraph._from_arrays(arrays, compact=compact)


def check_problem(problem: object, wanted: str = "a Problem") -> Problem:
    if isinstance(problem, Problem):
        return problem
    hint = "call it to get one" if callable(problem) else "for a graph, use Problem.from_graph"
    hint = "use Problem.from_object" if hasattr(problem, "actions") else hint
    given = f"a {type(problem).__name__}" if isinstance(problem, nx.Graph) else brief(problem)
    raise ModelError(f"expected {wanted}, not {given}; {hint}")


def explore_arrays(
    problem: Definition,
    limits: Limits,
    *,
    self_loops: bool = False,
    universe: Iterable[State] | None = None,
    compact: bool = True,
    engine: EngineChoice = "auto",
    executor: "Executor | None" = None,
    progress: bool | None = None,
    give_up: GiveUp = lambda size, labels: False,
) -> Arrays:
    """See `explore`. Unless `compact`, the space must be small enough for an ordinary graph."""
    check_problem(problem)
    check_choice("engine", engine, get_args(EngineChoice))
    ways_on = _WAYS_ON if compact else (*_WAYS_ON, Hint(", or compact=True", ""))
    most = sys.maxsize if compact or min(limits.states, limits.depth) < sys.maxsize else guards.MOST
    with Guard("exploring", ways_on, progress) as guard, collector_paused(), ExitStack() as end:
        chosen, runner = _engine(problem, limits, self_loops, engine, executor, end)
        chosen.add_root(runner.begin()[0])
        run = _Strides(chosen, runner, guard, most)
        run.to_the_end(give_up)
        reached, cut_short = run.engine.size, run.is_full
        if universe is not None and not cut_short:
            run.add_universe(universe)
            cut_short = run.is_full
            run.to_the_end(give_up)
        done = run.engine.result()
        done.depth[reached:] = -1
        provenance = dataclasses.replace(
            _provenance(problem, limits),
            engine=done.engine,
            why_python=done.why_python,
            universe_cut=universe is not None and cut_short,
        )
        marks = done.flags & GOAL > 0, done.flags & EXPANDED > 0
        arrays = Arrays(
            done.states, done.moves, runner.labels, *marks, 0, provenance, done.depth, done.decoder
        )
        if runner.slips.doubt and done.engine == "compiled" and not arrays.truncated:
            keys = done.decoder.classes if done.decoder.keyed else arrays.states
            runner.slips.doubt.see_all(keys)  # that engine has shown it none
        runner.finish(
            len(arrays), "answers", complete=not arrays.truncated, solved=bool(arrays.goal.any())
        )
    return arrays


def _engine(
    problem: Definition,
    limits: Limits,
    self_loops: bool,
    engine: EngineChoice,
    executor: "Executor | None",
    end: ExitStack,
) -> tuple[Engine, Runner]:
    if executor is None:
        runner = Runner(problem, self_loops=self_loops, checked=True)
        if engine == "python":
            return PythonEngine(runner, limits), runner
        return Choice(runner, limits, forced=engine == "compiled"), runner
    if engine == "compiled":
        raise OptionError("an executor runs the rules in Python; drop ", option("engine", engine))
    from stategraph.engines.workers import Workers, WorkersEngine

    workers = end.enter_context(closing(Workers(problem, limits, executor)))
    runner = Runner(problem, self_loops=self_loops, checked=True, examine=workers.examine)
    if runner.explicit:  # a written-out graph has no rules to evaluate
        return PythonEngine(runner, limits), runner
    return WorkersEngine(runner, limits, workers), runner


def _provenance(problem: Definition, limits: Limits) -> Provenance:
    costs = [0 if callable(rule.cost) else rule.cost for rule in problem.rules or ()]
    return Provenance(
        name=problem.name,
        rules=None if problem.rules is None else tuple(rule.name for rule in problem.rules),
        has_goal=problem.goal is not None,
        goals_final=limits.goals_final,
        least_cost=min(costs, default=0),
    )


@dataclasses.dataclass
class _Strides:
    """Advances the engines in strides, and looks after the guards between them."""

    engine: Engine
    runner: Runner
    guard: Guard
    most: int
    """More states plus moves than this are an error."""

    @property
    def is_full(self) -> bool:
        return Halt.FULL in self.engine.halt

    def to_the_end(self, give_up: GiveUp) -> None:
        while not self.engine.finished:
            self.engine.advance(self._tick())
            self._check_size()
            if give_up(self.engine.size, self.runner.labels):
                self.engine.close()

    def add_universe(self, universe: Iterable[State]) -> None:
        if not isinstance(universe, Iterable):
            raise OptionError(f"universe must be an iterable of states, not {brief(universe)}")
        runner, due = self.runner, 0
        are_twins = type(start := runner.problem.start) is tuple and is_plain(start)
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
                self.engine.advance(self._tick())
            if self.is_full:
                return
            if count == due:
                due += self._tick()
                self._check_size()

    def _tick(self) -> int:
        return self.guard.tick(self.engine.size, slack=self.engine.slack)

    def _check_size(self) -> None:
        size, moves = self.engine.size, self.engine.moves
        if size + moves > self.most:
            raise LimitError(
                f"the space passed {self.most:,} states plus moves, and may be endless. ",
                *_WAYS_ON,
                Hint(", or compact=True if it is finite but large", ""),
            )
        if size >= MOST_STATES:
            raise LimitError(f"a graph holds fewer than {MOST_STATES:,} states. ", *_WAYS_ON)
