"""Whether a property holds, with a run that breaks it if it does not."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Generic

import networkx as nx
import numpy as np

from stategraph.analysis.goals import dead_end_mask, deadlock_mask, path_to_any
from stategraph.analysis.liveness import Fair, Staying
from stategraph.analysis.steps import without_key
from stategraph.analysis.structure import reached_mask, require_room
from stategraph.caching import cached_property
from stategraph.engines.driver import Reserve
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import LimitError, OptionError, option
from stategraph.guard import Guard
from stategraph.model import Problem, Solution
from stategraph.model.any_of import Predicate
from stategraph.model.caller import truth
from stategraph.model.checks import check_returns
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S, State
from stategraph.model.replay import Disagreement
from stategraph.model.rules import check_function
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Mask, Path
from stategraph.space.optimal import Optimal
from stategraph.traversal.optimal_part import enough_to_solve

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Find = Callable[[Arrays], Solution | None]

_STAGES = 10_000, 100_000, 1_000_000  # states
_FINDING_LOOPS = Reserve(per_state=2e-7, per_move=1.5e-7)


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
        For `always`, an optimal path to a state that breaks it. Otherwise a run that ends, or
        whose moves from its ``loop`` on repeat for ever.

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
    what `counterexample` does.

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
        self._explored: dict[tuple[bool, EngineChoice], Arrays] = {}
        """The largest part of the space so far, by whether a key merged states and by engine."""

    def always(self, condition: Predicate[S]) -> Solution[S] | None:
        """An optimal path to a state in which the condition is false.

        Parameters
        ----------
        condition
            A predicate that should hold in every state.
        """
        _check_arguments("always", False, condition)
        check = self._always_in_graph if isinstance(self._source, nx.Graph) else self._always
        path = self._options.with_fallback(partial(check, condition))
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
        return self._check(source, partial(_never, condition, fair))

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
        return self._check(source, partial(_unanswered, cause, effect, fair))

    def no_dead_ends(self) -> Solution[S] | None:
        """A path to a state that is no goal, and that no move leaves."""
        return self._check(self._source, _to_dead_end)

    def no_deadlocks(self) -> Solution[S] | None:
        """A path to a state that is no goal and has no move, not even one that changes nothing."""
        return self._check(self._source, _to_deadlock)

    @cached_property
    def _whole_graph(self) -> Arrays:
        return to_arrays(self._source, self._start, self._goal)

    def _graph(self, options: RunOptions) -> Arrays:
        if options.engine == "python":
            return dataclasses.replace(self._whole_graph, compiles=False)
        return self._whole_graph

    def _problem(self, source: Source) -> Problem:
        problem = check_problem(source, "a networkx graph or a Problem")
        return with_ends(problem, self._start, self._goal)

    def _always_in_graph(self, condition: Predicate, options: RunOptions) -> Solution | None:
        arrays = self._graph(options)
        path = _nearest(arrays, _breaking(arrays, condition))
        if path is not None:
            _confirm(arrays, condition, "always", path.states[-1:], holds=False)
        return path

    def _always(self, condition: Predicate, options: RunOptions) -> Solution | None:
        def breaks(state: State) -> bool:
            return not truth(condition(state))

        vars(breaks)["stands_for"] = "always"
        problem = self._problem(self._source)
        # As the goal, the condition stops the engine, and is checked on states that are merged.
        refuting = problem.replace(goal=breaks)
        arrays = explore_arrays(refuting, self._guard.part(stop_at_goal=True), options)
        if arrays.goal.any() and len({label.cost for label in arrays.table}) > 1:
            # The nearest such state may not be the cheapest.
            wider = enough_to_solve(refuting, self._guard, options)
            if wider.goal.any():
                arrays = wider
        path = _nearest(arrays, arrays.goal)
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
            return find(self._graph(options))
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
        if known is not None and (len(known) >= size or not known.truncated):
            return known
        guard = self._guard.part(states=size)
        larger = explore_arrays(problem, guard, options, reserve=_FINDING_LOOPS)
        if known is None or len(larger) >= len(known):  # or else time has run out
            self._explored[kind] = larger
        return self._explored[kind]


def _to_dead_end(arrays: Arrays) -> Solution | None:
    return _run_to(arrays, dead_end_mask(arrays), "whether there is a dead end")


def _to_deadlock(arrays: Arrays) -> Solution | None:
    question = "whether there is a deadlock"
    run = _run_to(arrays, deadlock_mask(arrays), question)
    if run is not None:
        arrays.need_self_loops(question)
    return run


def _check_arguments(name: str, fair: object, *conditions: Predicate) -> None:
    for condition in conditions:
        check_function(condition, name)
    if not (isinstance(fair, bool) or callable(fair)):
        fault = f" is True, False or a function from an action to its process, not {brief(fair)}"
        raise OptionError(option("fair"), fault)


def _nearest(arrays: Arrays, broken: Mask) -> Solution | None:
    require_room(arrays, 16)
    optimal = Optimal(arrays, broken)
    path = solution_of(arrays, next(optimal.paths())) if optimal.found else None
    if not optimal.certain:
        found = "a state breaks the condition, but the best path to one"
        error = arrays.unknown(found if optimal.found else "whether the condition always holds")
        error.path = path
        raise error
    return path


def _run_to(arrays: Arrays, ends: Mask, question: str) -> Solution | None:
    path = path_to_any(arrays, ends)
    if path is None and arrays.open[reached_mask(arrays)].any():
        raise arrays.unknown(question)
    return path and solution_of(arrays, path)


def _breaking(arrays: Arrays, always: Predicate) -> Mask:
    """Marks reachable states that break the condition, among them all the nearest."""
    numbers = np.flatnonzero(reached_mask(arrays))
    depth = arrays.depth
    if (holding := arrays.tested(always)) is not None:
        return ~holding
    numbers = numbers[np.argsort(depth[numbers], kind="stable")]
    broken = np.zeros(len(arrays), np.bool_)
    nearest_by_depth = Measure(arrays).uniform
    last = len(arrays)
    for number, node in zip(numbers.data, arrays.states.take(numbers), strict=True):
        if depth.item(number) > last:
            break
        if not arrays.decoder.holds(always, node, "always"):
            broken[number] = True
            last = depth.item(number) if nearest_by_depth else last
    return broken


def _never(condition: Predicate, fair: Fair, arrays: Arrays) -> Solution | None:
    reached = reached_mask(arrays)
    lacking = reached & ~arrays.where(condition, "eventually", reached)
    staying = Staying(arrays, lacking, fair)
    starts = [s for s in arrays.starts if lacking[s]]
    question = "whether every run meets the condition"
    found = staying.run(starts)
    if starts and not _is_free_loop(found, fair):
        arrays.need_self_loops(question)
    if found:
        run = _run(staying.arrays, *found)
        _confirm(arrays, condition, "eventually", run.states, holds=False)
        return run
    if arrays.truncated and arrays.open[staying.links.reach(starts)].any():
        raise arrays.unknown(question)
    return None


def _unanswered(cause: Predicate, effect: Predicate, fair: Fair, arrays: Arrays) -> Solution | None:
    reached = reached_mask(arrays)
    lacking = reached & ~arrays.where(effect, "leads_to", reached)
    staying = Staying(arrays, lacking, fair)
    moves = staying.arrays.moves
    question = "whether the one condition always leads to the other"
    origins = arrays.where(cause, "leads_to", staying.origins())
    if origins.any() and (lead := moves.shortest(arrays.starts, origins)):
        found = staying.run([int(moves.along(lead)[-1])])
        assert found
        if not _is_free_loop(found, fair):
            arrays.need_self_loops(question)
        run = _run(staying.arrays, Path(lead.start, lead.moves + found[0].moves), found[1])
        unanswered = run.states[len(lead.moves) :]
        _confirm(arrays, cause, "leads_to", unanswered[:1], holds=True)
        _confirm(arrays, effect, "leads_to", unanswered, holds=False)
        return run
    if arrays.provenance.self_loops_lost and arrays.where(cause, "leads_to", lacking).any():
        arrays.need_self_loops(question)
    if arrays.open[reached].any():
        raise arrays.unknown(question)
    return None


def _confirm(
    arrays: Arrays, condition: Predicate, what: str, states: Iterable[State], *, holds: bool
) -> None:
    """Ask the real condition about the states of a counterexample, as it may have been compiled."""
    for state in states if arrays.compiles and arrays.provenance.engine == "compiled" else ():
        if arrays.decoder.caller.holds(condition, state, what) != holds:
            raise Disagreement(state)


def _is_free_loop(found: tuple[Path, list[int]] | None, fair: Fair) -> bool:
    """Such a run stands whatever other moves there are. One that ends, or is fair, may not."""
    return found is not None and bool(found[1]) and not fair


def _run(arrays: Arrays, path: Path, loop: list[int]) -> Solution:
    run = solution_of(arrays, Path(path.start, path.moves + loop))
    return dataclasses.replace(run, loop=len(path.moves)) if loop else run
