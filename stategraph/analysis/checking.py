"""Whether a property holds, with a run that breaks it if it does not.

This module explores as much of a problem as an answer takes. `properties` looks for the run.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple

import networkx as nx

from stategraph.analysis import properties
from stategraph.analysis.liveness import Fair
from stategraph.analysis.moves import without_key
from stategraph.caching import cached_property
from stategraph.engines.driver import Reserve
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import LimitError, OptionError, option
from stategraph.guard import Guard
from stategraph.model import Problem, Solution
from stategraph.model.any_of import Predicate
from stategraph.model.caller import truth
from stategraph.model.chance import ChanceError, NegativeCostError
from stategraph.model.checks.returns import check_returns
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.rules import check_function
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.traversal.optimal_part import enough_to_solve

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Find = Callable[[Arrays], Solution | None]

_STAGES = 10_000, 100_000, 1_000_000  # states
_FINDING_LOOPS = Reserve(per_state=2e-7, per_move=1.5e-7)


class _Part(NamedTuple):
    arrays: Arrays
    is_final: bool
    """It is the whole space, or all that the limits on depth and time allow."""


def counterexample(
    graph: Source[S],
    always: Predicate[S] | None = None,
    *,
    eventually: Predicate[S] | None = None,
    leads_to: tuple[Predicate[S], Predicate[S]] | None = None,
    fair: Fair = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    executor: "Executor | None" = None,
) -> Solution[S] | None:
    """A run that breaks a property, or `None` if the property holds. Give one property.

    A run goes on for ever, or ends where no move is left. A move that leaves the state as it is
    counts, so a run may repeat it for ever. A problem is explored only until a counterexample turns
    up, so it may be endless. A `Checker` checks several properties, and explores once.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.
    always
        A predicate that should hold in every state.
    eventually
        A predicate that every run should make true, at the start or later.
    leads_to
        Two predicates. Whenever the first holds, the second should hold then or later.
    fair
        Count only the weakly fair runs, in which nothing that stays able to move is put off for
        ever. `True` asks that of each action. A function of the action gives its process, and asks
        it of each process; where it gives `None`, nothing forces the action.
    max_states, max_depth, max_seconds, engine, threads, executor
        For a problem, as for `explore`.

    Returns
    -------
    Solution or None
        For `always`, an optimal path to a state that breaks it; once chance or a negative cost is
        met, one of the fewest moves. Otherwise a run that ends, or whose moves from its ``loop`` on
        repeat for ever. Each outcome counts as a move, so that run may have probability 0.

    Raises
    ------
    ModelError
        If there is no start, or one of your functions fails. `eventually` and `leads_to` refuse a
        graph that was explored with a ``key``; a problem they explore without it. They also refuse
        one from a file of version 0.2 or older, if the self-loops that it lacks could matter.
    LimitError
        If an unexpanded state could change the answer. If that could only be by a cheaper path,
        the error's ``path`` is the best one found.

    Examples
    --------
    >>> import stategraph as sg
    >>> problem = sg.Problem(1, {"double": lambda n: 2 * n % 7, "clear": lambda n: 0})
    >>> counterexample(problem, always=lambda n: n < 4).states
    [1, 2, 4]
    >>> run = counterexample(problem, eventually=lambda n: n == 0)
    >>> run.states, run.loop
    ([1, 2, 4, 1], 0)
    >>> counterexample(problem, eventually=lambda n: n == 0, fair=True) is None
    True
    """
    given = {"always": always, "eventually": eventually, "leads_to": leads_to}
    if sum(value is not None for value in given.values()) != 1:
        raise OptionError("give one of always, eventually and leads_to, and check one at a time")
    checker = Checker(
        graph,
        start=start,
        goal=goal,
        max_states=max_states,
        max_depth=max_depth,
        max_seconds=max_seconds,
        engine=engine,
        threads=threads,
        executor=executor,
    )
    if always is not None:
        if fair:
            raise OptionError(option("fair"), " applies only to eventually and leads_to")
        return checker.always(always)
    if eventually is not None:
        return checker.eventually(eventually, fair=fair)
    if not isinstance(leads_to, (tuple, list)) or len(leads_to) != 2 or None in leads_to:
        raise OptionError(f"leads_to takes two predicates, as (p, q), not {brief(leads_to)}")
    return checker.leads_to(*leads_to, fair=fair)


class Checker(Generic[S]):
    """Checks several properties of one graph or problem, and shares the exploring among them.

    Each method gives a run that breaks its property, or `None` if the property holds. They raise
    what `counterexample` does. Only `always` explores anew, since it stops at the first state that
    breaks its condition. A graph is read once, so make a new checker after you edit it.

    Parameters
    ----------
    graph, start, goal, max_states, max_depth, engine, threads, executor
        As for `counterexample`.
    max_seconds
        For all the checks together, from now.

    Examples
    --------
    >>> import stategraph as sg
    >>> checker = Checker(sg.Problem(3, {"down": lambda n: n - 1 if n else None}))
    >>> checker.eventually(lambda n: n == 0) is None
    True
    >>> checker.no_deadlocks().states
    [3, 2, 1, 0]
    """

    def __init__(
        self,
        graph: Source[S],
        *,
        start: Start[S] | None = None,
        goal: Goal[S] | None = None,
        max_states: int | None = None,
        max_depth: int | None = None,
        max_seconds: float | None = None,
        engine: EngineChoice = "auto",
        threads: int | None = None,
        executor: "Executor | None" = None,
    ) -> None:
        if isinstance(graph, nx.Graph):
            refuse_limits(max_states=max_states, max_depth=max_depth, max_seconds=max_seconds)
        self._source = graph
        self._start = start
        self._goal = goal
        self._guard = Guard.of(max_states, max_depth, max_seconds)
        self._options = RunOptions(engine=engine, threads=threads, executor=executor)
        self._explored: dict[tuple[bool, EngineChoice], _Part] = {}
        """The largest part of the space so far, by whether a key merged states and by engine."""

    def always(self, condition: Predicate[S]) -> Solution[S] | None:
        """An optimal path to a state in which the condition is false.

        Parameters
        ----------
        condition
            A predicate that should hold in every state.
        """
        _check_arguments("always", False, condition)
        if isinstance(self._source, nx.Graph):
            path = self._check(self._source, partial(properties.against_always, condition))
        else:
            path = self._options.with_fallback(partial(self._always, condition))
        if path is not None and not path.moves:
            problem = self._source if isinstance(self._source, Problem) else None
            check_returns(problem, condition, "always")
        return path

    def eventually(self, condition: Predicate[S], *, fair: Fair = False) -> Solution[S] | None:
        """A run in which the condition is never true.

        Parameters
        ----------
        condition
            A predicate that every run should make true, at the start or later.
        fair
            As for `counterexample`.
        """
        _check_arguments("eventually", fair, condition)
        source = without_key(self._source, "eventually")
        return self._check(source, partial(properties.against_eventually, condition, fair))

    def leads_to(
        self, cause: Predicate[S], effect: Predicate[S], *, fair: Fair = False
    ) -> Solution[S] | None:
        """A run in which the cause holds at some point, and the effect neither then nor later.

        Parameters
        ----------
        cause, effect
            Predicates on a state.
        fair
            As for `counterexample`.
        """
        _check_arguments("leads_to", fair, cause, effect)
        source = without_key(self._source, "leads_to")
        return self._check(source, partial(properties.against_leads_to, cause, effect, fair))

    def no_dead_ends(self) -> Solution[S] | None:
        """A path to a state that is no goal, and that no move leaves."""
        return self._check(self._source, properties.to_dead_end)

    def no_deadlocks(self) -> Solution[S] | None:
        """A path to a state that is no goal and has no move, not even one that changes nothing."""
        return self._check(self._source, properties.to_deadlock)

    @cached_property
    def _whole_graph(self) -> Arrays:
        return to_arrays(self._source, self._start, self._goal)

    def _problem(self, source: Source) -> Problem:
        problem = check_problem(source, "a networkx graph or a Problem")
        return with_ends(problem, self._start, self._goal)

    def _always(self, condition: Predicate, options: RunOptions) -> Solution | None:
        def breaks(state: State) -> bool:
            return not truth(condition(state))

        vars(breaks)["stands_for"] = "always"  # its name in error messages
        problem = self._problem(self._source)
        # As the goal, the condition stops the engine, and is checked on states that are merged.
        refuting = problem.replace(goal=breaks)
        arrays = explore_arrays(refuting, self._guard.part(stop_at_goal=True), options)
        by_cost = True
        if arrays.goal.any() and arrays.has_distances and len(set(arrays.costs)) > 1:
            # The nearest such state may not be the cheapest.
            plain_only = dataclasses.replace(options, asker="the search for the cheapest")
            try:
                wider = enough_to_solve(refuting, self._guard, plain_only)
                if wider.goal.any():
                    arrays = wider
            except (ChanceError, NegativeCostError):  # so no path is the cheapest
                by_cost = False
        path = properties.to_nearest(arrays, arrays.goal, by_cost=by_cost)
        if path is None:
            return None
        runner = Runner(problem)
        last = path.states[-1]
        return dataclasses.replace(path, solved=runner.is_goal(last, runner.identity(last)))

    def _check(self, source: Source, find: _Find) -> Solution | None:
        return self._options.with_fallback(partial(self._in_stages, source, find))

    def _in_stages(self, source: Source, find: _Find, options: RunOptions) -> Solution | None:
        """Ask of ever more of a problem's space, until the answer is certain."""
        if isinstance(source, nx.Graph):
            arrays = self._whole_graph
            if options.engine == "python":
                arrays = dataclasses.replace(arrays, compiles=False)
            return find(arrays)
        problem = self._problem(source)
        most = self._guard.limits.states
        sizes = [size for size in _STAGES if size < most]
        for size in (*sizes, most):
            arrays = self._part(problem, size, options)
            try:
                return find(arrays)
            except LimitError as error:
                can_grow = size < most and len(arrays) >= size and not self._guard.expired()
                if can_grow:
                    continue
                if source is self._source:
                    raise
                raise LimitError(*error.parts, ". This check explores without the key") from None
        raise AssertionError("the last stage answers or raises")

    def _part(self, problem: Problem, size: int, options: RunOptions) -> Arrays:
        """At least so many states, unless the space is smaller or another limit comes first."""
        kind = problem.key is not None, options.engine
        known = self._explored.get(kind)
        if known and (known.is_final or len(known.arrays) >= size):
            return known.arrays
        guard = self._guard.part(states=size)
        arrays = explore_arrays(problem, guard, options, reserve=_FINDING_LOOPS)
        if known and len(arrays) < len(known.arrays):  # time has run out
            arrays = known.arrays
        self._explored[kind] = _Part(arrays, len(arrays) < size or not arrays.truncated)
        return arrays


def _check_arguments(name: str, fair: object, *conditions: Predicate) -> None:
    for condition in conditions:
        check_function(condition, name)
    if not (isinstance(fair, bool) or callable(fair)):
        fault = f" is True, False or a function from an action to its process, not {brief(fair)}"
        raise OptionError(option("fair"), fault)
