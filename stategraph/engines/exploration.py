"""From a problem to its state space. `explore_arrays` is the one way there."""

import dataclasses
import sys
import timeit
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import cache, partial
from typing import TYPE_CHECKING, Literal, get_args

import networkx as nx
import numpy as np

from stategraph import limits as guards
from stategraph.engines.compiled.choice import Choice
from stategraph.engines.driver import WAYS_ON, Driver, GiveUp
from stategraph.engines.engine import Engine, Limits
from stategraph.engines.python_engine import PythonEngine
from stategraph.errors import (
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
from stategraph.model.freezing import S, State
from stategraph.model.repeats import remembering
from stategraph.model.runner import Runner
from stategraph.model.text import brief, counted
from stategraph.space import StateGraph
from stategraph.space.arrays import Arrays

if TYPE_CHECKING:
    from concurrent.futures import Executor

EngineChoice = Literal["auto", "python", "compiled"]

_interrupted: Callable[[], StateGraph] | None = None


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
        Stop there, and give a truncated graph, which always has all the starts. With no limit, an
        ordinary graph of more than 10 million states plus moves is a `LimitError`. So is running
        short of memory, always. After Ctrl-C, `interrupted` gives the part that was explored.
    expand_goals
        If false, goals are final: no move leaves them.
    self_loops
        Make edges of the moves that leave a state as it is. Otherwise the graph only remembers
        them, for questions about runs.
    universe
        More states to explore from. Those that the start cannot reach have no ``depth``.
    compact
        Give a read-only graph over arrays, in a small part of the memory.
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
        Limits.of(
            max_states, max_depth, max_seconds, goals_final=not expand_goals, threads=threads
        ),
        self_loops=self_loops,
        universe=universe,
        compact=compact,
        engine=engine,
        executor=executor,
        progress=progress,
    )
    try:
        return StateGraph._from_arrays(arrays, compact=compact)
    except KeyboardInterrupt as interrupt:
        _keep(interrupt, lambda: arrays)
        raise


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
    forget_interrupted()
    ways_on = WAYS_ON if compact else (*WAYS_ON, Hint(", or compact=True", ""))
    most = sys.maxsize if compact or limits.bounds_size else guards.MOST
    limits = dataclasses.replace(limits, states=max(limits.states, len(problem.starts)))
    with Guard("exploring", ways_on, progress) as guard, collector_paused(), ExitStack() as end:
        chosen, runner = _engine(problem, limits, self_loops, engine, executor, end)
        if limits.is_timed and not compact:
            limits = dataclasses.replace(limits, reserve=_filling_time(runner))
        run = Driver(chosen, runner, limits, guard, give_up, most)
        run.begin(has_universe=universe is not None)
        try:
            run.to_the_end()
            if universe is not None:
                run.add_universe(universe)
                run.to_the_end()
        except KeyboardInterrupt as interrupt:
            _keep(interrupt, partial(_cut_short, run, checked=executor is None))
            raise
        except LimitError as error:
            if limits.stop_at_goal and runner.goal_name == "goal" and chosen.level:
                least = counted(chosen.level, "move")
                raise LimitError(*error.parts, f". A solution takes at least {least}") from None
            raise
        return _checked(run.arrays(), runner)


def _filling_time(runner: Runner) -> tuple[float, float]:
    """About how many seconds an ordinary graph takes to build, for each state and for each move."""
    start = runner.problem.start
    making = min(timeit.repeat(lambda: runner.identity(runner.copy(start)), number=1, repeat=5))
    hashing = min(timeit.repeat(partial(hash, runner.identity(start)), number=1, repeat=5))
    return 2e-6 + 2 * making + 4 * hashing, 1e-6 + 2 * hashing


def _checked(arrays: Arrays, runner: Runner) -> Arrays:
    if (
        arrays.provenance.engine == "compiled"
        and not arrays.truncated
        and runner.checks.wants_states
    ):
        # That engine has shown the checks no states.
        runner.checks.see_states(arrays.decoder.classes if arrays.decoder.keyed else arrays.states)
    solved = bool(arrays.goal.any())
    runner.finish(len(arrays), "answers", complete=not arrays.truncated, solved=solved)
    return arrays


def check_has_all_of(whole: Arrays, part: Arrays) -> None:
    """Before "no solution" rests on a second run, see that it found all that the first one did."""
    beginning = whole.moves.targets[: len(part.moves)]
    if whole.truncated or whole.goal.any() or np.array_equal(beginning, part.moves.targets):
        return
    for state in map(part.decoder.state, part.states):
        if whole.find(state) is None:
            raise remembering(f"the rules led to {brief(state)} once, but not a second time")


def forget_interrupted() -> None:
    global _interrupted
    _interrupted = None


def _keep(interrupt: KeyboardInterrupt, arrays: Callable[[], Arrays]) -> None:
    global _interrupted
    _interrupted = cache(lambda: StateGraph._from_arrays(arrays(), compact=True))
    interrupt.add_note("stategraph.interrupted() gives the part that was explored.")


def _cut_short(run: Driver, *, checked: bool) -> Arrays:
    """The last checks on the model may need the workers, and those are gone."""
    with Guard("exploring", WAYS_ON, progress=False) as run.guard, collector_paused():
        run.is_stopped = True
        run.most = sys.maxsize
        run.to_the_end()
        return _checked(run.arrays(), run.runner) if checked else run.arrays()


def interrupted() -> StateGraph:
    """The part of a space that had been explored when you pressed Ctrl-C.

    It is kept until the next exploration or search begins.

    Returns
    -------
    StateGraph
        A compact graph, which is usually truncated.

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
