"""Whether a property holds, with a run that breaks it if it does not."""

import dataclasses
import time
from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec

import networkx as nx
import numpy as np

from stategraph.analysis.goals import dead_end_mask, deadlock_mask, path_to_any
from stategraph.analysis.liveness import Fair, Staying
from stategraph.analysis.steps import without_key
from stategraph.analysis.structure import reached_mask, require_room
from stategraph.caching import cached_property
from stategraph.engines.engine import Limits
from stategraph.engines.exploration import EngineChoice, check_problem, explore_arrays
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, refuse_limits, to_arrays, with_ends
from stategraph.errors import LimitError, OptionError, option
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
from stategraph.traversal.listing import enough_to_solve

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Arguments = ParamSpec("_Arguments")

_STAGES = 10_000, 100_000, 1_000_000  # states
_FINDING = 2e-7, 1.5e-7
"""About how many seconds the search for a loop takes, for each state and for each move."""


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
) -> Solution[S] | None:
    """A run that breaks a property, or `None` if the property holds. Give one property.

    A run goes on for ever, or ends where no move is left. A move that leaves the state as it is
    counts, so a run may repeat it for ever. A problem is explored only until a counterexample turns
    up, so it may be endless.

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
    max_states, max_depth, max_seconds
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
    if isinstance(graph, nx.Graph):
        refuse_limits(max_states=max_states, max_depth=max_depth, max_seconds=max_seconds)
    checker = Checker(graph, Limits.of(max_states, max_depth, max_seconds), start, goal)
    if always is not None:
        if fair:
            raise OptionError(option("fair"), " applies only to eventually and leads_to")
        return checker.always(always)
    if eventually is not None:
        return checker.eventually(eventually, fair)
    if not isinstance(leads_to, (tuple, list)) or len(leads_to) != 2 or None in leads_to:
        raise OptionError(f"leads_to takes two predicates, as (p, q), not {brief(leads_to)}")
    return checker.leads_to(*leads_to, fair)


_Check = Callable[Concatenate["Checker", _Arguments], Solution | None]


def _again_in_python(check: _Check[_Arguments]) -> _Check[_Arguments]:
    """If the user's own functions do not bear a counterexample out, they are used throughout."""

    @wraps(check)
    def checked(
        checker: "Checker", /, *arguments: _Arguments.args, **named: _Arguments.kwargs
    ) -> Solution | None:
        try:
            return check(checker, *arguments, **named)
        except Disagreement:
            if checker.engine == "compiled":
                raise
        in_python = dataclasses.replace(checker, engine="python", _explored={})
        return check(in_python, *arguments, **named)

    return checked


@dataclasses.dataclass
class Checker:
    """Checks properties of one graph or problem, within one set of limits."""

    source: Source
    limits: Limits
    start: State = None
    goal: Goal | None = None
    engine: EngineChoice = "auto"
    executor: "Executor | None" = None
    _explored: dict[bool, Arrays] = dataclasses.field(default_factory=dict)
    """The largest part of the problem's space so far, by whether its key merged states."""

    @cached_property
    def _graph(self) -> Arrays:
        arrays = to_arrays(self.source, self.start, self.goal)
        return dataclasses.replace(arrays, compiles=False) if self.engine == "python" else arrays

    def _problem(self, source: Source) -> Problem:
        problem = check_problem(source, "a networkx graph or a Problem")
        return with_ends(problem, self.start, self.goal)

    def _explore(self, problem: Problem, limits: Limits) -> Arrays:
        return explore_arrays(problem, limits, engine=self.engine, executor=self.executor)

    @_again_in_python
    def always(self, condition: Predicate) -> Solution | None:
        _check_arguments("always", False, condition)
        if isinstance(self.source, nx.Graph):
            path = _nearest(self._graph, _breaking(self._graph, condition))
            if path is not None:
                _confirm(self._graph, condition, "always", path.states[-1:], holds=False)
            return path

        def breaks(state: State) -> bool:
            return not truth(condition(state))

        vars(breaks)["stands_for"] = "always"
        problem = self._problem(self.source)
        # As the goal, the condition stops the engine, and is checked on states that are merged.
        refuting = problem.replace(goal=breaks)
        arrays = self._explore(refuting, dataclasses.replace(self.limits, stop_at_goal=True))
        if arrays.goal.any() and len({label.cost for label in arrays.table}) > 1:
            wider = enough_to_solve(
                refuting, self.limits, engine=self.engine, executor=self.executor
            )
            arrays = wider if wider.goal.any() else arrays
        if (path := _nearest(arrays, arrays.goal)) is None:
            return None
        runner = Runner(problem)
        last = path.states[-1]
        return dataclasses.replace(path, solved=runner.is_goal(last, runner.identity(last)))

    @_again_in_python
    def eventually(self, condition: Predicate, fair: Fair) -> Solution | None:
        _check_arguments("eventually", fair, condition)
        source = without_key(self.source, "eventually")
        return self._in_stages(source, partial(_never, condition, fair))

    @_again_in_python
    def leads_to(self, cause: Predicate, effect: Predicate, fair: Fair) -> Solution | None:
        _check_arguments("leads_to", fair, cause, effect)
        source = without_key(self.source, "leads_to")
        return self._in_stages(source, partial(_unanswered, cause, effect, fair))

    @_again_in_python
    def dead_end(self) -> Solution | None:
        def find(arrays: Arrays) -> Solution | None:
            return _run_to(arrays, dead_end_mask(arrays), "whether there is a dead end")

        return self._in_stages(self.source, find)

    @_again_in_python
    def deadlock(self) -> Solution | None:
        def find(arrays: Arrays) -> Solution | None:
            question = "whether there is a deadlock"
            if run := _run_to(arrays, deadlock_mask(arrays), question):
                arrays.need_self_loops(question)
            return run

        return self._in_stages(self.source, find)

    def _in_stages(
        self, source: Source, find: Callable[[Arrays], Solution | None]
    ) -> Solution | None:
        """Ask of ever more of a problem's space, until the answer is certain."""
        if isinstance(source, nx.Graph):
            return find(self._graph)
        problem = self._problem(source)
        limits = dataclasses.replace(self.limits, reserve=_FINDING)
        keyed = problem.key is not None
        for size in (*(size for size in _STAGES if size < limits.states), limits.states):
            arrays = self._explored.get(keyed)
            if arrays is None or (arrays.truncated and len(arrays) < size):
                larger = self._explore(problem, dataclasses.replace(limits, states=size))
                is_larger = arrays is None or len(larger) >= len(arrays)  # time may have run out
                self._explored[keyed] = larger if is_larger or arrays is None else arrays
            arrays = self._explored[keyed]
            try:
                return find(arrays)
            except LimitError as error:
                if (
                    size == limits.states
                    or len(arrays) < size
                    or time.monotonic() > limits.deadline
                ):
                    dropped = ". This check explores without the key" * (source is not self.source)
                    raise LimitError(*error.parts, dropped) from None
        raise AssertionError("the last stage answers or raises")


def _check_arguments(name: str, fair: object, *conditions: Predicate) -> None:
    for condition in conditions:
        check_function(condition, name)
        check_returns(condition, name)
    check_returns(fair, "fair")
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
