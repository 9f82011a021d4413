"""From a problem to its state space. `explore_arrays` is the one way there."""

import dataclasses
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx

from stategraph import resources
from stategraph.engines.driver import ADVICE, Driver, GiveUp, Reserve
from stategraph.engines.engine import Engine
from stategraph.engines.options import DEFAULT_OPTIONS, EngineChoice, RunOptions
from stategraph.engines.python_engine import PythonEngine
from stategraph.engines.tiered import TieredEngine
from stategraph.errors import (
    Hint,
    LimitError,
    ModelError,
)
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.custody import ALL_COPIES, Custody, with_least_care
from stategraph.model.definition import Definition
from stategraph.model.freezing import S, State
from stategraph.model.ledger import Edited
from stategraph.model.runner import Runner
from stategraph.model.text import brief, counted
from stategraph.resources import collector_paused
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays

if TYPE_CHECKING:
    from concurrent.futures import Executor

_NO_RESERVE = Reserve()

_interrupted: Callable[[], StateGraph] | None = None
"""Makes the graph of the last exploration, if that ended in Ctrl-C."""


def explore(
    problem: Problem[S],
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    expand_goals: bool = True,
    self_loops: bool = False,
    universe: Iterable[S] | None = None,
    compact: bool = False,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    executor: "Executor | None" = None,
    progress: bool | None = None,
) -> StateGraph[S]:
    """Generate a problem's state space, breadth first and in rule order.

    Parameters
    ----------
    problem
        What to explore.
    max_states, max_depth, max_seconds
        Stop there, and give a truncated graph, which always has all the starts. With no limit,
        more than 10 million states plus moves are a `LimitError`. So is running short of memory,
        always. After Ctrl-C, `interrupted` gives the part that was explored.
    expand_goals
        If false, goals are final: no move leaves them.
    self_loops
        Make edges of the moves that leave a state as it is. Otherwise the graph only remembers
        them, for questions about runs.
    universe
        More states to explore from. Those that the start cannot reach have no ``depth``.
    compact
        Give a read-only graph, which never fills networkx's dicts. It has no default limit.
    engine
        ``"python"``, ``"compiled"``, or ``"auto"``, which compiles the rules when it can and the
        space is large. The graph is the same.
    threads
        The most threads for compiled rules. By default, one for each core that the process may
        use. The graph is the same.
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
        If one of your functions fails, the model has a mistake, or ``engine="compiled"`` cannot
        compile the rules.
    LimitError
        If the space is too large, as described under `max_states`.

    Examples
    --------
    >>> graph = explore(Problem(0, {"add 2": lambda n: (n + 2) % 6}))
    >>> list(graph.edges(data="action"))
    [(0, 2, 'add 2'), (2, 4, 'add 2'), (4, 0, 'add 2')]
    """
    guard = Guard.of(max_states, max_depth, max_seconds).part(goals_final=not expand_goals)
    options = RunOptions(engine=engine, threads=threads, executor=executor, progress=progress)
    arrays = explore_arrays(
        problem, guard, options, self_loops=self_loops, universe=universe, compact=compact
    )
    if self_loops:
        arrays.need_self_loops("a graph with its self-loops")
    try:
        return StateGraph._from_arrays(arrays, compact=compact)
    except KeyboardInterrupt as interrupt:
        _keep(interrupt, lambda: arrays)
        raise


def check_problem(problem: object, wanted: str = "a Problem") -> Problem:
    if isinstance(problem, Problem):
        return problem
    if hasattr(problem, "actions"):
        hint = "use Problem.from_object"
    elif callable(problem):
        hint = "call it to get one"
    else:
        hint = "for a graph, use Problem.from_graph"
    given = f"a {type(problem).__name__}" if isinstance(problem, nx.Graph) else brief(problem)
    raise ModelError(f"expected {wanted}, not {given}; {hint}")


def explore_arrays(
    problem: Definition,
    guard: Guard,
    options: RunOptions = DEFAULT_OPTIONS,
    *,
    self_loops: bool = False,
    universe: Iterable[State] | None = None,
    compact: bool = True,
    reserve: Reserve = _NO_RESERVE,
    give_up: GiveUp | None = None,
) -> Arrays:
    """See `explore`. Unless `compact`, the default limit on the size holds."""
    check_problem(problem)
    forget_interrupted()
    guard = guard.part(states=max(guard.limits.states, len(problem.starts)))
    job = _Job(problem, guard, options, self_loops, universe, compact, reserve, give_up)
    with collector_paused():
        # A universe can be gone through only once, and workers have their own states.
        if universe is not None or options.executor is not None:
            return job.run(ALL_COPIES)
        return with_least_care(job.run)


class _Job(NamedTuple):
    """The arguments of `explore_arrays`."""

    problem: Definition
    guard: Guard
    options: RunOptions
    self_loops: bool
    universe: Iterable[State] | None
    compact: bool
    reserve: Reserve
    give_up: GiveUp | None

    def run(self, custody: Custody) -> Arrays:
        guard = self.guard
        is_unbounded = not self.compact and not guard.limits.bounds_size
        most_work = resources.DEFAULT_LIMIT if is_unbounded else sys.maxsize
        with (
            guard.watching("exploring", ADVICE, self.options.progress),
            self._engine(custody) as (engine, runner),
        ):
            driver = Driver(engine, runner, guard, self.give_up, self.reserve, most_work)
            driver.begin(has_universe=self.universe is not None)
            self._drive(driver)
            return _checked(driver.arrays(), runner)

    def _drive(self, driver: Driver) -> None:
        try:
            driver.run()
            if self.universe is not None:
                driver.add_universe(self.universe)
                driver.run()
        except KeyboardInterrupt as interrupt:
            _keep(interrupt, partial(self._cut_short, driver))
            raise
        except LimitError as error:
            level = driver.engine.level
            if self.guard.limits.stop_at_goal and driver.runner.goal_name == "goal" and level:
                least = counted(level, "move")
                raise LimitError(*error.parts, f". A solution takes at least {least}") from None
            raise

    def _cut_short(self, driver: Driver) -> Arrays:
        """The work of a run that was interrupted."""
        custody = driver.runner.custody
        size = driver.engine.size
        try:
            with self.guard.watching("exploring", ADVICE, progress=False), collector_paused():
                driver.stop()
                driver.run()
                arrays = driver.arrays()
                # The last checks on the model would need the workers, and those are gone.
                return arrays if self.options.executor else _verified(arrays, driver.runner)
        except Edited:
            custody.ledger.restore()
        finally:
            custody.end()
        limits = dataclasses.replace(self.guard.limits, states=size)
        return with_least_care(self._replace(guard=Guard(limits)).run)

    @contextmanager
    def _engine(self, custody: Custody) -> Iterator[tuple[Engine, Runner]]:
        options = self.options
        limits = self.guard.limits
        new_runner = partial(
            Runner, self.problem, self_loops=self.self_loops, checked=True, asker=options.asker
        )
        if options.executor is None:
            runner = new_runner(custody=custody)
            runner.gives_graph = options.keep_graph or not limits.stop_at_goal
            if options.may_compile:
                yield TieredEngine(runner, self.guard, options), runner
            else:
                yield PythonEngine(runner, limits), runner
            return
        from stategraph.engines.workers import Workers, WorkersEngine

        with closing(Workers(self.problem, limits, options.executor)) as workers:
            runner = new_runner(examine=workers.examine)
            if runner.explicit:  # a written-out graph has no rules to evaluate
                yield PythonEngine(runner, limits), runner
            else:
                yield WorkersEngine(runner, limits, workers), runner


def _checked(arrays: Arrays, runner: Runner) -> Arrays:
    """Run the checks on the model that must wait for the end."""
    complete = not arrays.truncated
    if arrays.provenance.engine == "compiled" and complete and runner.checks.wants_states:
        # That engine has shown the checks no states.
        runner.checks.see_states(arrays.decoder.classes if arrays.decoder.keyed else arrays.states)
    runner.finish(by_cost=True, complete=complete, solved=bool(arrays.goal.any()))
    return arrays


def _verified(arrays: Arrays, runner: Runner) -> Arrays:
    """Like `_checked`, outside `with_least_care`. It may raise `Edited`."""
    try:
        return _checked(arrays, runner)
    finally:
        runner.custody.verify()


def forget_interrupted() -> None:
    global _interrupted
    _interrupted = None


def _keep(interrupt: KeyboardInterrupt, arrays: Callable[[], Arrays]) -> None:
    global _interrupted
    _interrupted = cache(lambda: StateGraph._from_arrays(arrays()))
    interrupt.add_note(Hint("stategraph.interrupted() gives the part that was explored.", ""))


def interrupted() -> StateGraph:
    """The part of a space that had been explored when you pressed Ctrl-C.

    It is kept until the next exploration or search begins.

    Returns
    -------
    StateGraph
        It is usually truncated.

    Raises
    ------
    ModelError
        If the last exploration was not interrupted.

    Examples
    --------
    >>> def count(n):
    ...     if n == 3:
    ...         raise KeyboardInterrupt  # as Ctrl-C does
    ...     return n + 1
    >>> try:
    ...     explore(Problem(0, [count]))
    ... except KeyboardInterrupt:
    ...     print(list(interrupted()))
    [0, 1, 2, 3]
    """
    if _interrupted is None:
        raise ModelError("the last exploration was not interrupted, so no part of it was kept")
    return _interrupted()
